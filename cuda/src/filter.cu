// Linear filters. Without fused multiply-add, they give the CPU's bits.
//cuda:flags --fmad=false
#include "lines.cuh"
#include "window.cuh"

// out[i] = sum over k of weights[k] * in[i + k - taps / 2], along one axis
//cuda:kernel threads=256 shared T=floats Tiled=0,1
template <class T, int tiled>
__device__ void correlate(T *out, const T *in, const T *weights, int taps, int border, int64 outer, int n, int64 inner) {
  if constexpr (tiled) overTiles<T>(out, in, Weighted<T>{weights}, taps, taps / 2, border, outer, n, inner);
  else overLines<4, T>(out, in, Weighted<T>{weights}, taps, taps / 2, border, outer, n, inner);
}

// Three weights for each axis of a volume.
//cuda:export
struct Triples {
  float64 weights[9];
};

// correlate along x, y and z in one pass. A thread takes 4 rows through so many planes.
//cuda:kernel threads=128 T=floats Axes=2,3
template <class T, int axes> __device__ void correlateTriples(T *out, const T *in, Triples triples, int border, Extent n, int planes) {
  constexpr int rows = 4, halo = axes - 2;
  T w[9];
  for (int k = 0; k < 9; k++) w[k] = triples.weights[k];
  auto sum = [&](int axis, T a, T b, T c) { return T(0) + w[3 * axis] * a + w[3 * axis + 1] * b + w[3 * axis + 2] * c; };
  const Extent groups = {(n.z + planes - 1) / planes, (n.y + rows - 1) / rows, n.x};
  for (int64 t = firstItem(); t < voxels(groups); t += itemStride()) {
    const Extent p = positionOf(groups, t);
    const int left = inside(p.x - 1, n.x, border), right = inside(p.x + 1, n.x, border), first = p.z * planes;
    int ys[rows + 2];
#pragma unroll
    for (int r = 0; r < rows + 2; r++) ys[r] = inside(p.y * rows + r - 1, n.y, border);
    T older[rows] = {}, old[rows] = {};
    for (int z = first - halo; z < min(first + planes, n.z) + halo; z++) {
      const int from = inside(z, n.z, border);
      const T *plane = in + offsetOf(n, max(from, 0), 0, 0);
      T v[rows + 2][3], across[rows + 2];
#pragma unroll
      for (int r = 0; r < rows + 2; r++) {
        const T *row = plane + int64(max(ys[r], 0)) * n.x;
        v[r][0] = row[max(left, 0)], v[r][1] = row[p.x], v[r][2] = row[max(right, 0)];
      }
#pragma unroll
      for (int r = 0; r < rows + 2; r++) across[r] = (from | ys[r]) < 0 ? 0 : sum(2, left < 0 ? 0 : v[r][0], v[r][1], right < 0 ? 0 : v[r][2]);
#pragma unroll
      for (int r = 0; r < rows; r++) {
        T now = sum(1, across[r], across[r + 1], across[r + 2]);
        if (z - halo >= first && p.y * rows + r < n.y) out[offsetOf(n, z - halo, p.y * rows + r, p.x)] = halo ? sum(0, older[r], old[r], now) : now;
        older[r] = old[r], old[r] = now;
      }
    }
  }
}

// out = the sum over k of weights[k] * what lies at offsets[k]
//cuda:kernel threads=256 T=floats
template <class T> __device__ void windowSum(T *out, const T *in, const int64 *offsets, const T *weights, int count, Extent n, Extent padded) {
  auto make = [&](auto &sums, auto &corners) {
    for (T &sum : sums) sum = 0;
#pragma unroll 4
    for (int k = 0; k < count; k++)
      for (int r = 0; r < 4; r++) sums[r] += weights[k] * corners[r][offsets[k]];
  };
  overWindows<T>(out, in, n, padded, make, [](T v) { return v; });
}
