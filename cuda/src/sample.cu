// Interpolation of a volume, with the border Mirror. With 4 taps, the volume holds B-spline coefficients.
//cuda:flags --fmad=false
#include "border.cuh"
#include "extent.cuh"

// The samples along one axis that a position draws on, and their weights.
template <class T, int taps> struct Taps {
  int first, index[taps];
  T weight[taps];

  INLINE Taps(float64 position, int n) {
    float64 base = floor(taps == 1 ? position + 0.5 : position);
    T t = position - base, s = 1 - t;
    if constexpr (taps == 1) weight[0] = 1;
    if constexpr (taps == 2) weight[0] = s, weight[1] = t;
    if constexpr (taps == 4) {
      weight[0] = s * s * s / 6, weight[1] = (4 - 3 * t * t * (1 + s)) / 6;
      weight[2] = (4 - 3 * s * s * (1 + t)) / 6, weight[3] = t * t * t / 6;
    }
    first = int(base) - taps / 4;
    for (int k = 0; k < taps; k++) {
      index[k] = inside(first + k, n, Mirror);
      if (n == 1) weight[k] = k == 0;
    }
  }
};

// The sum over a plane of what two axes draw on. A weight of 0 keeps NaN and infinity out.
template <class T, int taps> INLINE T blend(const T *plane, int width, const Taps<T, taps> &y, const Taps<T, taps> &x) {
  T sum = 0;
#pragma unroll
  for (int b = 0; b < taps; b++) {
    const T *row = plane + int64(y.index[b]) * width;
    T along = 0;
#pragma unroll
    for (int c = 0; c < taps; c++) {
      const T v = row[x.index[c]];
      along += x.weight[c] != 0 ? x.weight[c] * v : 0;
    }
    sum += y.weight[b] != 0 ? y.weight[b] * along : 0;
  }
  return sum;
}

// Three rows of four, which take (z, y, x, 1) to a position.
//cuda:export
struct Affine {
  float64 rows[12];
};

// out = in at the given positions, an array of (axes, voxels of shape), or 0 more than slack outside it. Without
// positions, they are where affine takes each voxel.
//cuda:kernel threads=256 T=floats Taps=1,2,4
template <class T, int taps>
__device__ void sample(T *out, const T *in, Extent n, const float64 *positions, Affine affine, float64 slack, int axes, Extent shape) {
  const int64 count = voxels(shape);
  for (int64 i = firstItem(); i < count; i += itemStride()) {
    const Extent to = positions ? Extent{} : positionOf(shape, i);
    const int lengths[3] = {n.z, n.y, n.x};
    float64 p[3];
    bool within = true;
#pragma unroll
    for (int a = 0; a < 3; a++) {
      if (positions) p[a] = a < 3 - axes ? 0 : positions[(a - 3 + axes) * count + i];
      else p[a] = affine.rows[4 * a] * to.z + affine.rows[4 * a + 1] * to.y + affine.rows[4 * a + 2] * to.x + affine.rows[4 * a + 3];
      within &= p[a] >= -slack && p[a] <= lengths[a] - 1 + slack;
      p[a] = fmin(fmax(p[a], 0.0), lengths[a] - 1.0);
    }
    T sum = 0;
    if (within) {
      const Taps<T, taps> z(p[0], n.z), y(p[1], n.y), x(p[2], n.x);
#pragma unroll
      for (int a = 0; a < taps; a++)
        if (z.weight[a] != 0) sum += z.weight[a] * blend(in + offsetOf(n, z.index[a], 0, 0), n.x, y, x);
    }
    out[i] = sum;
  }
}

// Voxel i of out is in at (i + shift) * step - shift, and replicate makes the border Replicate. A thread goes through
// so many planes, and keeps the blends that the next one also draws on. A block finds the taps of those planes once.
//cuda:kernel threads=256 T=floats Taps=1,2,4
template <class T, int taps>
__device__ void resize(T *out, const T *in, Extent n, Extent shape, float64 stepZ, float64 stepY, float64 stepX, float64 shift, int replicate, int planes) {
  constexpr int mostPlanes = 32;
  __shared__ int firsts[mostPlanes], indices[mostPlanes][taps];
  __shared__ T weights[mostPlanes][taps];
  auto tapsAt = [&](int i, float64 step, int length) {
    const float64 p = (i + shift) * step - shift;
    return Taps<T, taps>(replicate ? fmin(fmax(p, 0.0), length - 1.0) : p, length);
  };
  const int64 area = int64(shape.y) * shape.x, pieces = (area + 255) / 256;
  for (int64 b = blockIdx.x; b < (shape.z + planes - 1) / planes * pieces; b += gridDim.x) {
    const int from = b / pieces * planes, count = min(planes, shape.z - from);
    const int64 i = b % pieces * 256 + threadIdx.x;
    __syncthreads();
    if (int(threadIdx.x) < count) {
      const auto z = tapsAt(from + threadIdx.x, stepZ, n.z);
      firsts[threadIdx.x] = z.first;
      for (int a = 0; a < taps; a++) indices[threadIdx.x][a] = z.index[a], weights[threadIdx.x][a] = z.weight[a];
    }
    __syncthreads();
    if (i >= area) continue;
    const auto y = tapsAt(i / shape.x, stepY, n.y), x = tapsAt(i % shape.x, stepX, n.x);
    T blends[taps] = {};
    for (int k = 0; k < count; k++) {
      for (int fresh = k ? min(firsts[k] - firsts[k - 1], taps) : taps; fresh > 0; fresh--) {
        for (int a = 1; a < taps; a++) blends[a - 1] = blends[a];
        blends[taps - 1] = blend(in + offsetOf(n, indices[k][taps - fresh], 0, 0), n.x, y, x);
      }
      T sum = 0;
      for (int a = 0; a < taps; a++) sum += weights[k][a] != 0 ? weights[k][a] * blends[a] : 0;
      out[(from + k) * area + i] = sum;
    }
  }
}
