// Counts of values in bins, and of the digits of their keys, from which percentiles are found.
#include "types.cuh"

// The first Near bins are counted in shared memory, of which 7168 bins still leave room for a full load of blocks.
template <int Near, class T, class F> INLINE void count(uint64 *counts, int bins, const T *in, int64 n, F binOf) {
  __shared__ uint32 local[Near];
  const int near = min(bins, Near);
  for (int b = threadIdx.x; b < near; b += 256) local[b] = 0;
  __syncthreads();
#pragma unroll 4
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    int b = binOf(in[i]);
    if (b >= 0 && b < near) atomicAdd(&local[b], 1u);
    else if (b >= 0) atomicAdd(&counts[b], 1ull);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < near; b += 256)
    if (local[b]) atomicAdd(&counts[b], uint64(local[b]));
}

// counts += the histogram of in over equal bins from low to high, both included
//cuda:kernel threads=256 T=reals
template <class T> __device__ void histogram(uint64 *counts, int bins, const T *in, int64 n, float64 low, float64 high) {
  count<7168>(counts, bins, in, n, [&](T x) {
    float64 v = x;
    return v >= low && v <= high ? min(int((v - low) * bins / (high - low)), bins - 1) : -1;
  });
}

// A key is a value's bits, moved to the top and changed so that keys sort as the values do.
template <class T> INLINE uint64 keyOf(T x) {
  constexpr uint64 top = 1ull << 63;
  if constexpr (isFloat<T>) {
    uint64 bits = uint64(bitCast<std::conditional_t<sizeof(T) == 4, uint32, uint64>>(x)) << (64 - 8 * sizeof(T));
    return bits & top ? ~bits : bits | top;
  } else {
    return uint64(x) << (64 - 8 * sizeof(T)) ^ (std::is_signed_v<T> ? top : 0);
  }
}

// counts += the histogram of the 12 bits that follow the first known bits, among keys that start as prefix does
//cuda:kernel threads=256 T=reals
template <class T> __device__ void countDigits(uint64 *counts, const T *in, int64 n, uint64 prefix, int known) {
  count<4096>(counts, 4096, in, n, [&](T x) {
    uint64 key = keyOf(x);
    return known == 0 || (key ^ prefix) >> (64 - known) == 0 ? int(key << known >> 52) : -1;
  });
}
