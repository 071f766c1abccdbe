// The analytic signal of each frame, with or without its mean.
#include "block.cuh"

template <class T> INLINE Complex<T> fromLaneAcross(Complex<T> v, int flip) {
  return {__shfl_xor_sync(allLanes, v.re, flip), __shfl_xor_sync(allLanes, v.im, flip)};
}

template <class T> struct alignas(16) TwoSamples { Complex<T> even, odd; };
struct alignas(4) TwoShorts { int16 even, odd; };

// The Hilbert transform of an even length has only odd taps, so it is one real filter on the even samples and on the
// odd ones: a complex convolution of half the length. A warp does a frame of 64 * each samples in its registers.
// turns[h + i] is exp(-i pi i/h), and gains is the filter's spectrum in bit-reversed order.
//cuda:kernel threads=128 T=floats Each=4,8,16,32
template <class T, int each> __device__ void hilbertAnalytic(TwoSamples<T> *out, const void *in, int isInt16, int withMean, const Complex<T> *turns, const Complex<T> *gains, int64 frames) {
  using C = Complex<T>;
  const int lane = threadIdx.x % 32;
  const int64 frame = firstItem() / 32, first = frame * 32 * each + lane;
  if (frame >= frames) return;
  C x[each], v[each];
  if (isInt16) {
#pragma unroll
    for (int j = 0; j < each; j++) {
      TwoShorts s = static_cast<const TwoShorts *>(in)[first + 32 * j];
      x[j] = {T(s.even), T(s.odd)};
    }
  } else {
#pragma unroll
    for (int j = 0; j < each; j++) x[j] = static_cast<const C *>(in)[first + 32 * j];
  }
  const T offset = __shfl_sync(allLanes, x[0].re, 0); // so that a constant frame gives exact zeros
#pragma unroll
  for (int j = 0; j < each; j++) v[j] = x[j] = x[j] - C{offset, offset};

#pragma unroll
  for (int h = each / 2; h > 0; h /= 2) {
#pragma unroll
    for (int j = 0; j < each; j++) {
      if (j & h) continue;
      C a = v[j], b = v[j | h];
      v[j] = a + b, v[j | h] = (a - b) * turns[32 * (h + j % h) + lane];
    }
  }
#pragma unroll
  for (int h = 16; h > 0; h /= 2) {
    const C turn = lane & h ? turns[h + lane % h] : C{1, 0};
    const T sign = lane & h ? -1 : 1;
#pragma unroll
    for (int j = 0; j < each; j++) v[j] = (fromLaneAcross(v[j], h) + v[j] * sign) * turn;
  }
  const T mean = withMean ? -offset : __shfl_sync(allLanes, v[0].re + v[0].im, 0) / (64 * each);
#pragma unroll
  for (int j = 0; j < each; j++) v[j] = v[j] * gains[32 * j + lane];
#pragma unroll
  for (int h = 1; h < 32; h *= 2) {
    const C turn = lane & h ? turns[h + lane % h].conj() : C{1, 0};
    const T sign = lane & h ? -1 : 1;
#pragma unroll
    for (int j = 0; j < each; j++) {
      C turned = v[j] * turn;
      v[j] = fromLaneAcross(turned, h) + turned * sign;
    }
  }
#pragma unroll
  for (int h = 1; h < each; h *= 2) {
#pragma unroll
    for (int j = 0; j < each; j++) {
      if (j & h) continue;
      C a = v[j], b = v[j | h] * turns[32 * (h + j % h) + lane].conj();
      v[j] = a + b, v[j | h] = a - b;
    }
  }

#pragma unroll
  for (int j = 0; j < each; j++) {
    T before = __shfl_sync(allLanes, lane == 31 ? v[(j + each - 1) % each].im : v[j].im, (lane + 31) % 32);
    out[first + 32 * j] = {{x[j].re - mean, before}, {x[j].im - mean, v[j].re}};
  }
}
