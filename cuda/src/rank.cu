// The value of a given rank under a footprint, as in window.cuh. There is no NaN.
#include "extent.cuh"

// Batcher's merge exchange, from its pass (p, q, r, d) on: Knuth, The Art of Computer Programming, 5.2.2 M.
template <int top, int p, int q, int r, int d, class T, int size> INLINE void mergeExchange(T (&v)[size]) {
#pragma unroll
  for (int i = 0; i < size - d; i++)
    if ((i & p) == r) {
      T low = fmin(v[i], v[i + d]);
      v[i + d] = fmax(v[i], v[i + d]), v[i] = low;
    }
  if constexpr (q != p) mergeExchange<top, p, q / 2, p, q - p>(v);
  else if constexpr (p > 1) mergeExchange<top, p / 2, top, 0, p / 2>(v);
}

// Sorts a voxel's values in registers. So many places that are left over get the least value, and the rest the greatest.
// A thread takes one voxel: with a loop, the compiler would keep all the offsets in registers.
template <class T, int size> INLINE void sortWindow(T (&v)[size], const T *in, const int64 *offsets, int count, int lows, Extent n, Extent padded) {
  constexpr int top = size > 64 ? 64 : size > 32 ? 32 : size > 16 ? 16 : size > 8 ? 8 : 4;
  const Extent p = positionOf(n, firstItem());
  const T *corner = in + offsetOf(padded, p.z, p.y, p.x);
  if (count == size) {
#pragma unroll
    for (int k = 0; k < size; k++) v[k] = corner[offsets[k]];
  } else {
#pragma unroll
    for (int k = 0; k < size; k++) {
      T found = corner[offsets[min(k, count - 1)]];
      v[k] = k < count ? found : k < count + lows ? -INFINITY : INFINITY;
    }
  }
  mergeExchange<top, top, top, 0, top>(v);
}

// For a rank with at most size / 2 values on either side. It is brought to the middle, and the compiler keeps only the
// part of the network that leads there.
//cuda:kernel threads=128 T=floats Size=5,9,15,27,49,81,125
template <class T, int size> __device__ void rankByNetwork(T *out, const T *in, const int64 *offsets, int count, int rank, Extent n, Extent padded) {
  if (firstItem() >= voxels(n)) return;
  T v[size];
  sortWindow(v, in, offsets, count, size / 2 - rank, n, padded);
  out[firstItem()] = v[size / 2];
}

// For any rank of at most size values.
//cuda:kernel threads=128 T=floats Size=49,81,125
template <class T, int size> __device__ void rankBySorting(T *out, const T *in, const int64 *offsets, int count, int rank, Extent n, Extent padded) {
  if (firstItem() >= voxels(n)) return;
  T v[size];
  sortWindow(v, in, offsets, count, 0, n, padded);
  T found = v[0];
#pragma unroll
  for (int k = 1; k < size; k++) found = k <= rank ? v[k] : found;
  out[firstItem()] = found;
}

// By halving the range that holds the value, and pulling its ends in to values that occur.
//cuda:kernel threads=256 T=floats
template <class T> __device__ void rankByHalving(T *out, const T *in, const int64 *offsets, int count, int rank, Extent n, Extent padded) {
  for (int64 i = firstItem(); i < voxels(n); i += itemStride()) {
    const Extent p = positionOf(n, i);
    const T *corner = in + offsetOf(padded, p.z, p.y, p.x);
    T low = INFINITY, high = -INFINITY;
    for (int k = 0; k < count; k++) low = fmin(low, corner[offsets[k]]), high = fmax(high, corner[offsets[k]]);
    while (low < high) {
      T guess = low / 2 + high / 2, below = low, above = high;
      if (!(guess >= low && guess < high)) guess = low;
      int upTo = 0;
#pragma unroll 4
      for (int k = 0; k < count; k++) {
        if (T v = corner[offsets[k]]; v <= guess) upTo++, below = fmax(below, v);
        else above = fmin(above, v);
      }
      if (upTo > rank) high = below;
      else low = above;
    }
    out[i] = low;
  }
}
