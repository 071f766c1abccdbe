// Linear filters along one axis of an (outer, n, inner) array. Without fused multiply-add, they give the CPU's bits.
//cuda:flags --fmad=false
#include "border.cuh"

// Each thread makes this many neighbouring outputs, which share their inputs.
constexpr int outputs = 4;

template <class T, class F> INLINE void slide(T (&sums)[outputs], const T *weights, int taps, F at) {
  T x[outputs];
  for (int j = 1; j < outputs; j++) x[j] = at(j - 1);
#pragma unroll 4
  for (int k = 0; k < taps; k++) {
    for (int j = 1; j < outputs; j++) x[j - 1] = x[j];
    x[outputs - 1] = at(k + outputs - 1);
    T w = weights[k];
    for (int j = 0; j < outputs; j++) sums[j] += w * x[j];
  }
}

// out[i] = sum over k of weights[k] * in[i + k - taps / 2]
//cuda:kernel threads=256 T=floats
template <class T> __device__ void correlate(T *out, const T *in, const T *weights, int taps, int border, int64 outer, int n, int64 inner) {
  int groups = (n + outputs - 1) / outputs;
  for (int64 t = firstItem(); t < outer * groups * inner; t += itemStride()) {
    int64 row = t / inner, o = row / groups, base = o * n * inner + (t - row * inner);
    int first = int(row - o * groups) * outputs, from = first - taps / 2;
    T sums[outputs] = {};
    if (from >= 0 && from + taps + outputs - 1 <= n) {
      const T *p = in + base + from * inner;
      slide(sums, weights, taps, [&](int k) { return p[k * inner]; });
    } else {
      slide(sums, weights, taps, [&](int k) {
        int i = inside(from + k, n, border);
        return i < 0 ? T(0) : in[base + i * inner];
      });
    }
    for (int j = 0; j < outputs; j++)
      if (first + j < n) out[base + (first + j) * inner] = sums[j];
  }
}
