// The least or the greatest value in a window, or NaN if there is one.
#include "block.cuh"
#include "lines.cuh"
#include "window.cuh"

// Extreme loads values as integers of which the least is the one that is wanted.
template <class T> struct Extreme {
  using K = std::conditional_t<sizeof(T) == 8, int64, int32>;
  static constexpr K top = ~uint64(0) >> (65 - 8 * sizeof(K));
  K flip; // all ones for the greatest

  static INLINE K ordered(K bits) { return bits < 0 ? bits ^ top : bits; }

  INLINE K load(T v) const {
    if constexpr (isFloat<T>) return v != v ? ~top : ordered(bitCast<K>(v)) ^ flip;
    else return v ^ flip;
  }

  INLINE T store(K key) const {
    if constexpr (isFloat<T>) return bitCast<T>(ordered(key ^ flip));
    else return key ^ flip;
  }

  // Each group of neighbours shares what all their windows cover, and adds a running minimum on either side of it.
  template <int group, int run, class F> static INLINE void inGroups(K (&best)[run], int taps, F at) {
#pragma unroll
    for (int g = group - 1; g < run; g += group) best[g] = top;
    for (int k = 0; k <= taps - group; k++)
#pragma unroll
      for (int g = group - 1; g < run; g += group) best[g] = min(best[g], at(g + k));
#pragma unroll
    for (int g = 0; g < run; g += group) {
      K after = top;
#pragma unroll
      for (int j = group - 2; j >= 0; j--) best[g + j] = min(best[g + j + 1], at(g + j));
#pragma unroll
      for (int j = 1; j < group; j++) after = min(after, at(g + taps + j - 1)), best[g + j] = min(best[g + j], after);
    }
  }

  template <int run, class F> INLINE void make(K (&best)[run], int taps, F at) const {
    if (taps >= run) inGroups<run>(best, taps, at);
    else if (taps >= 4) inGroups<4>(best, taps, at);
    else inGroups<2>(best, taps, at);
  }
};

// out[i] = the extreme of in[i - before] and what follows it along one axis, at least 2 taps in all
//cuda:kernel threads=256 shared T=uint8,float32,float64 Tiled=0,1
template <class T, int tiled>
__device__ void extremeAlong(T *out, const T *in, int taps, int before, int greatest, int64 outer, int n, int64 inner) {
  using K = typename Extreme<T>::K;
  if constexpr (tiled) overTiles<K>(out, in, Extreme<T>{-greatest}, taps, before, Replicate, outer, n, inner);
  else overLines<16, K>(out, in, Extreme<T>{-greatest}, taps, before, Replicate, outer, n, inner);
}

// out = the extreme of what lies at the offsets
//cuda:kernel threads=256 T=uint8,float32,float64
template <class T> __device__ void windowExtreme(T *out, const T *in, const int64 *offsets, int count, int greatest, Extent n, Extent padded) {
  using K = typename Extreme<T>::K;
  const Extreme<T> extreme = {-greatest};
  auto make = [&](auto &best, auto &corners) {
    for (K &b : best) b = Extreme<T>::top;
#pragma unroll 4
    for (int k = 0; k < count; k++)
      for (int r = 0; r < 4; r++) best[r] = min(best[r], extreme.load(corners[r][offsets[k]]));
  };
  overWindows<K>(out, in, n, padded, make, [&](K key) { return extreme.store(key); });
}

// bits = whether each voxel is not 0, or with invert whether it is, 32 to a word, padded by Reflect and then by zeros.
// If a voxel is above 1, it sets grey, which may be null. A warp makes 32 words, one at a time.
//cuda:kernel threads=256
__device__ void packBits(uint32 *bits, int32 *grey, const uint8 *mask, Extent n, Extent pad, Extent words, int invert) {
  constexpr int batch = 16;
  const int lane = threadIdx.x % 32;
  for (int64 w = firstItem(); w - lane < voxels(words); w += itemStride()) {
    const Extent p = positionOf(words, min(w, voxels(words) - 1));
    const int64 row = offsetOf(n, inside(p.z - pad.z, n.z, Reflect), inside(p.y - pad.y, n.y, Reflect), 0);
    uint32 mine = 0, seen = 0;
    for (int first = 0; first < 32; first += batch) {
      uint32 v[batch];
#pragma unroll
      for (int j = 0; j < batch; j++) {
        const int64 from = __shfl_sync(allLanes, row, first + j);
        const int x = __shfl_sync(allLanes, p.x, first + j) * 32 + lane - pad.x;
        v[j] = x < n.x + pad.x ? mask[from + inside(x, n.x, Reflect)] : invert;
      }
#pragma unroll
      for (int j = 0; j < batch; j++) {
        const uint32 word = __ballot_sync(allLanes, v[j]);
        if (seen |= v[j]; lane == first + j) mine = word;
      }
    }
    if (w < voxels(words)) bits[w] = invert ? ~mine : mine;
    if (grey && seen > 1) *grey = 1;
  }
}

// out = whether any bit under the footprint is set, or with invert whether none is. The footprint is groups of chords:
// the first bit that they cover, their length, their number, and then the offset of each in words. None crosses a word.
//cuda:kernel threads=256
__device__ void spreadBits(uint8 *out, const uint32 *bits, const int64 *chords, int size, Extent n, Extent padded, int invert) {
  const int lane = threadIdx.x % 32;
  const Extent words = {n.z, n.y, (n.x + 31) / 32};
  for (int64 w = firstItem(); w - lane < voxels(words); w += itemStride()) {
    const Extent p = positionOf(words, min(w, voxels(words) - 1));
    const uint32 *corner = bits + offsetOf(padded, p.z, p.y, p.x);
    uint32 any = 0;
    for (int k = 0; k < size;) {
      const int shift = chords[k], length = chords[k + 1], end = k + 3 + chords[k + 2];
      uint32 low = 0, high = 0;
#pragma unroll 4
      for (k += 3; k < end; k++) low |= corner[chords[k]], high |= corner[chords[k] + 1];
      uint64 both = (uint64(high) << 32 | low) >> shift;
      for (int covered = 1; covered < length; covered *= 2) both |= both >> min(covered, length - covered);
      any |= uint32(both);
    }
    const int64 start = offsetOf(n, p.z, p.y, p.x * 32);
    const int count = w < voxels(words) ? n.x - p.x * 32 : 0;
#pragma unroll 8
    for (int j = 0; j < 32; j++) {
      const int64 to = __shfl_sync(allLanes, start, j);
      const uint32 word = __shfl_sync(allLanes, any, j);
      if (lane < __shfl_sync(allLanes, count, j)) out[to + lane] = (word >> lane & 1) ^ invert;
    }
  }
}
