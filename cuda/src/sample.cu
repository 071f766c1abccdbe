// Interpolation of a volume, with the border Mirror. With 4 taps, the volume holds B-spline coefficients.
//cuda:flags --fmad=false
#include "border.cuh"
#include "extent.cuh"

// The samples along one axis that a position draws on, and their weights.
template <class T, int taps> struct Taps {
  int first, index[taps];
  T weight[taps];

  // A position that is known to lie within the axis needs no more of the border than one reflection.
  INLINE Taps(float64 position, int n, bool within) {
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
      const int i = first + k, folded = max(i, -i);
      index[k] = !within ? inside(i, n, Mirror) : taps < 4 ? min(i, n - 1) : max(min(folded, 2 * n - 2 - folded), 0);
      if (n == 1 && (taps == 4 || !within)) weight[k] = k == 0;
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
// positions, they are where affine takes each voxel. A thread takes one column of so many rows.
//cuda:kernel threads=256 T=floats Taps=1,2,4
template <class T, int taps>
__device__ void sample(T *out, const T *in, Extent n, const float64 *positions, Affine affine, float64 slack, int axes, Extent shape, int rows) {
  const int64 count = voxels(shape);
  const Extent groups = {shape.z, (shape.y + rows - 1) / rows, shape.x};
  const float64 last[3] = {n.z - 1.0, n.y - 1.0, n.x - 1.0};
  for (int64 t = firstItem(); t < voxels(groups); t += itemStride()) {
    const Extent to = positionOf(groups, t);
    float64 starts[3], row = to.y * rows;
#pragma unroll
    for (int a = 0; a < 3; a++) starts[a] = affine.rows[4 * a] * to.z + affine.rows[4 * a + 2] * to.x + affine.rows[4 * a + 3];
    int64 i = offsetOf(shape, to.z, to.y * rows, to.x);
    for (int left = min(rows, shape.y - to.y * rows); left > 0; left--, row++, i += shape.x) {
      float64 p[3];
      bool within = true;
#pragma unroll
      for (int a = 0; a < 3; a++) p[a] = starts[a] + affine.rows[4 * a + 1] * row;
      if (positions) {
#pragma unroll
        for (int a = 0; a < 3; a++) p[a] = a < 3 - axes ? 0 : positions[(a - 3 + axes) * count + i];
      }
#pragma unroll
      for (int a = 0; a < 3; a++) within &= (p[a] >= 0) & (p[a] <= last[a]);
      if (!within) {
        within = true;
#pragma unroll
        for (int a = 0; a < 3; a++) within &= (p[a] >= -slack) & (p[a] <= last[a] + slack), p[a] = p[a] < 0 ? 0 : p[a] > last[a] ? last[a] : p[a];
      }
      T sum = 0;
      if (within) {
        const Taps<T, taps> z(p[0], n.z, true), y(p[1], n.y, true), x(p[2], n.x, true);
        auto plane = [&](int a) { return z.weight[a] * blend(in + offsetOf(n, z.index[a], 0, 0), n.x, y, x); };
        if (taps == 2 && z.weight[0] != 0 && z.weight[taps - 1] != 0) {
          sum = plane(0) + plane(taps - 1); // with no branch between them, all the loads are in flight at once
        } else {
#pragma unroll
          for (int a = 0; a < taps; a++)
            if (z.weight[a] != 0) sum += plane(a);
        }
      }
      out[i] = sum;
    }
  }
}

// Voxel i of out is in at (i + shift) * step - shift, and replicate makes the border Replicate. A thread takes two
// voxels through so many planes, and keeps the blends that the next plane also draws on. A block finds their taps once.
//cuda:kernel threads=256 T=floats Taps=1,2,4
template <class T, int taps>
__device__ void resize(T *out, const T *in, Extent n, Extent shape, float64 stepZ, float64 stepY, float64 stepX, float64 shift, int replicate, int planes) {
  constexpr int mostPlanes = 32;
  __shared__ int firsts[mostPlanes], indices[mostPlanes][taps];
  __shared__ T weights[mostPlanes][taps];
  auto tapsAt = [&](int i, float64 step, int length) {
    const float64 p = (i + shift) * step - shift;
    return Taps<T, taps>(replicate ? fmin(fmax(p, 0.0), length - 1.0) : p, length, false);
  };
  const int64 area = int64(shape.y) * shape.x, pieces = (area + 511) / 512;
  for (int64 b = blockIdx.x; b < (shape.z + planes - 1) / planes * pieces; b += gridDim.x) {
    const int from = b / pieces * planes, count = min(planes, shape.z - from);
    const int64 i = b % pieces * 512 + threadIdx.x, other = min(i + 256, area - 1);
    __syncthreads();
    if (int(threadIdx.x) < count) {
      const auto z = tapsAt(from + threadIdx.x, stepZ, n.z);
      firsts[threadIdx.x] = z.first;
      for (int a = 0; a < taps; a++) indices[threadIdx.x][a] = z.index[a], weights[threadIdx.x][a] = z.weight[a];
    }
    __syncthreads();
    if (i >= area) continue;
    const Taps<T, taps> y[2] = {tapsAt(i / shape.x, stepY, n.y), tapsAt(other / shape.x, stepY, n.y)};
    const Taps<T, taps> x[2] = {tapsAt(i % shape.x, stepX, n.x), tapsAt(other % shape.x, stepX, n.x)};
    T blends[2][taps] = {};
    for (int k = 0; k < count; k++) {
      for (int fresh = k ? min(firsts[k] - firsts[k - 1], taps) : taps; fresh > 0; fresh--) {
        const T *plane = in + offsetOf(n, indices[k][taps - fresh], 0, 0);
#pragma unroll
        for (int v = 0; v < 2; v++) {
          for (int a = 1; a < taps; a++) blends[v][a - 1] = blends[v][a];
          blends[v][taps - 1] = blend(plane, n.x, y[v], x[v]);
        }
      }
#pragma unroll
      for (int v = 0; v < 2; v++) {
        T sum = 0;
        for (int a = 0; a < taps; a++) sum += weights[k][a] != 0 ? weights[k][a] * blends[v][a] : 0;
        if (i + 256 * v < area) out[(from + k) * area + i + 256 * v] = sum;
      }
    }
  }
}
