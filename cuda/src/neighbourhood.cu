// Filters over a footprint, which is a list of (plane, row, column) offsets, with the border Reflect.
#include "border.cuh"
#include "extent.cuh"

template <class T> struct Window {
  const T *in;
  const int32 *offsets;
  Extent n, at;
  bool interior;

  INLINE Window(const T *in, const int32 *offsets, Extent n, Extent reach, int64 i) : in(in), offsets(offsets), n(n), at(positionOf(n, i)) {
    interior = at.z >= reach.z && at.z < n.z - reach.z && at.y >= reach.y && at.y < n.y - reach.y && at.x >= reach.x && at.x < n.x - reach.x;
  }

  INLINE T operator[](int k) const {
    int z = at.z + offsets[3 * k], y = at.y + offsets[3 * k + 1], x = at.x + offsets[3 * k + 2];
    if (!interior) z = inside(z, n.z, Reflect), y = inside(y, n.y, Reflect), x = inside(x, n.x, Reflect);
    return in[offsetOf(n, z, y, x)];
  }
};

// out = the least or the greatest value under the footprint, or NaN if there is one
//cuda:kernel threads=256 T=uint8,float32,float64
template <class T> __device__ void windowExtreme(T *out, const T *in, const int32 *offsets, int count, Extent n, Extent reach, int greatest) {
  for (int64 i = firstItem(); i < voxels(n); i += itemStride()) {
    Window<T> window(in, offsets, n, reach, i);
    T best = window[0];
    for (int k = 1; k < count; k++)
      if (T v = window[k]; v != v || (greatest ? v > best : v < best)) best = v;
    out[i] = best;
  }
}

// The value of rank count / 2. It halves the range that holds that value, and pulls the ends in to values that occur.
template <class T, class F> INLINE T middle(int count, F each) {
  T low = INFINITY, high = -INFINITY;
  bool undefined = false;
  each([&](T v) { low = fmin(low, v), high = fmax(high, v), undefined |= v != v; });
  while (low < high && !undefined) {
    T guess = low / 2 + high / 2, below = low, above = high;
    if (!(guess >= low && guess < high)) guess = low;
    int upTo = 0;
    each([&](T v) {
      if (v <= guess) upTo++, below = fmax(below, v);
      else above = fmin(above, v);
    });
    if (upTo > count / 2) high = below;
    else low = above;
  }
  return undefined ? NAN : low;
}

// out = the median under the footprint, or NaN if there is one. A footprint of up to 27 is kept in registers.
//cuda:kernel threads=256 T=floats
template <class T> __device__ void windowMedian(T *out, const T *in, const int32 *offsets, int count, Extent n, Extent reach) {
  constexpr int kept = 27;
  for (int64 i = firstItem(); i < voxels(n); i += itemStride()) {
    Window<T> window(in, offsets, n, reach, i);
    if (count > kept) {
      out[i] = middle<T>(count, [&](auto visit) {
        for (int k = 0; k < count; k++) visit(window[k]);
      });
      continue;
    }
    T values[kept];
#pragma unroll
    for (int k = 0; k < kept; k++) values[k] = k < count ? window[k] : 0;
    out[i] = middle<T>(count, [&](auto visit) {
#pragma unroll
      for (int k = 0; k < kept; k++)
        if (k < count) visit(values[k]);
    });
  }
}
