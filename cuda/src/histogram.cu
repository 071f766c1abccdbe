// Counts of values in bins, and of the digits of their keys, from which percentiles are found.
#include "types.cuh"

// The first Near bins are counted in shared memory, of which 7168 bins still leave room for a full load of blocks.
template <int Near, class T, class F> INLINE void count(uint64 *counts, int bins, const T *in, int64 n, F binOf) {
  __shared__ uint32 local[Near];
  const int near = min(bins, Near);
  for (int b = threadIdx.x; b < near; b += 256) local[b] = 0;
  __syncthreads();
  constexpr int batch = 8; // of loads that are issued before any is used
  for (int64 first = int64(blockIdx.x) * 256 * batch + threadIdx.x; first < n; first += itemStride() * batch) {
    const int left = min(n - first, int64(256 * batch));
    T values[batch];
#pragma unroll
    for (int j = 0; j < batch; j++) values[j] = 256 * j < left ? in[first + 256 * j] : 0;
#pragma unroll
    for (int j = 0; j < batch; j++) {
      int b = 256 * j < left ? binOf(values[j]) : -1;
      if (b >= 0 && b < near) atomicAdd(&local[b], 1u);
      else if (b >= 0) atomicAdd(&counts[b], 1ull);
    }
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
  using Key = std::conditional_t<sizeof(T) == 8, uint64, uint32>;
  constexpr int spare = 64 - 8 * sizeof(Key);
  const Key mask = ~(~0ull >> known) >> spare, wanted = prefix >> spare;
  count<4096>(counts, 4096, in, n, [&](T x) {
    Key key = keyOf(x) >> spare;
    return (key & mask) == wanted ? int(key << known >> (52 - spare)) : -1;
  });
}
