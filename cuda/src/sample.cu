// Interpolation of a volume, with the border Mirror.
//cuda:flags --fmad=false
#include "border.cuh"
#include "extent.cuh"

// The samples along one axis that a position draws on, and their weights.
template <class T, int taps> struct Taps {
  int index[taps];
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
    for (int k = 0; k < taps; k++) index[k] = inside(int(base) + k - taps / 4, n, Mirror);
  }
};

// out = in at the given positions, an array of (axes, voxels of shape), or 0 more than slack outside it. Without
// positions, voxel i of out lies at (i + shift) * step - shift, and replicate makes the border Replicate.
// With 4 taps, in holds B-spline coefficients.
//cuda:kernel threads=256 T=floats Taps=1,2,4
template <class T, int taps>
__device__ void sample(T *out, const T *in, Extent n, const float64 *positions, float64 slack, int axes, Extent shape,
                       float64 stepZ, float64 stepY, float64 stepX, float64 shift, int replicate) {
  const int64 count = voxels(shape);
  const float64 steps[3] = {stepZ, stepY, stepX};
  for (int64 i = firstItem(); i < count; i += itemStride()) {
    Extent to = positionOf(shape, i);
    const int lengths[3] = {n.z, n.y, n.x}, indices[3] = {to.z, to.y, to.x};
    float64 p[3];
    bool within = true;
    for (int a = 0; a < 3; a++) {
      p[a] = !positions ? (indices[a] + shift) * steps[a] - shift : a < 3 - axes ? 0 : positions[(a - 3 + axes) * count + i];
      if (positions) within &= p[a] >= -slack && p[a] <= lengths[a] - 1 + slack;
      if (positions || replicate) p[a] = fmin(fmax(p[a], 0.0), lengths[a] - 1.0);
    }
    T sum = 0;
    if (within) {
      Taps<T, taps> z(p[0], n.z), y(p[1], n.y), x(p[2], n.x);
      for (int a = 0; a < taps; a++)
        for (int b = 0; b < taps; b++)
          for (int c = 0; c < taps; c++)
            if (T w = z.weight[a] * y.weight[b] * x.weight[c]; w != 0) sum += w * in[offsetOf(n, z.index[a], y.index[b], x.index[c])];
    }
    out[i] = sum;
  }
}
