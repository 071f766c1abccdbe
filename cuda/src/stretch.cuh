// Reading 16 pixels of a row at once, as grey.
#pragma once
#include "types.cuh"

#ifndef __CUDACC__
inline uint32 __dp2a_lo(uint32 a, uint32 b, uint32 c) { return c + (a & 0xffff) * (b & 255) + (a >> 16) * (b >> 8 & 255); }
inline uint32 __dp2a_hi(uint32 a, uint32 b, uint32 c) { return __dp2a_lo(a, b >> 16, c); }
#endif

constexpr int stripWidth = 16;

struct alignas(16) Quad { uint32 words[4]; };

// A Stretch is the bytes of one row of a strip, between the words before and after them.
template <int CHANNELS> struct Stretch {
  static constexpr int own = stripWidth * CHANNELS / 4;
  uint32 words[own + 2];

  INLINE Stretch(const uint8 *start, bool first, bool last) {
#pragma unroll
    for (int k = 0; k < CHANNELS; k++) {
      Quad q = reinterpret_cast<const Quad *>(start)[k];
#pragma unroll
      for (int i = 0; i < 4; i++) words[1 + 4 * k + i] = q.words[i];
    }
    const uint32 *p = reinterpret_cast<const uint32 *>(start);
    words[0] = first ? 0 : p[-1], words[own + 1] = last ? 0 : p[own];
  }

  // pair returns sum plus a and b times the bytes 2 half and 2 half + 1.
  INLINE uint32 pair(int half, uint32 a, uint32 b, uint32 sum) const {
    return half % 2 ? __dp2a_hi(a | b << 16, words[half / 2], sum) : __dp2a_lo(a | b << 16, words[half / 2], sum);
  }

  // grey returns pixel x, from -1 to stripWidth.
  INLINE int grey(int x) const {
    int byte = 4 + CHANNELS * x, half = byte / 2;
    if (CHANNELS == 1) return words[byte / 4] >> byte % 4 * 8 & 255;
    uint32 sum = byte % 2 ? pair(half + 1, 587, 114, pair(half, 0, 299, 500)) : pair(half + 1, 114, 0, pair(half, 299, 587, 500));
    return __umulhi(sum, 4294968); // sum / 1000, for any sum below 6 million
  }
};
