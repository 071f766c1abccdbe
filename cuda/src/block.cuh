// Reductions across a warp and a block, in a fixed order.
#pragma once
#include "types.cuh"

constexpr unsigned allLanes = ~0u;

template <class T> INLINE T shuffleDown(T v, int delta) {
  uint32 words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &v, sizeof v);
  for (uint32 &w : words) w = __shfl_down_sync(allLanes, w, delta);
  memcpy(&v, words, sizeof v);
  return v;
}

// warpReduce leaves the result in lane 0.
template <class T, class F> INLINE T warpReduce(T v, F combine) {
  for (int delta = 16; delta > 0; delta /= 2) v = combine(v, shuffleDown(v, delta));
  return v;
}

// warpScan returns the sum over this lane and those before it.
INLINE int warpScan(int v) {
  for (int delta = 1; delta < 32; delta *= 2) {
    const int before = __shfl_sync(allLanes, v, threadIdx.x - delta);
    if (int(threadIdx.x % 32) >= delta) v += before;
  }
  return v;
}

// blockReduce leaves the result in thread 0. Every thread of the block calls it.
template <class T, class F> INLINE T blockReduce(T v, F combine) {
  __shared__ T warps[32];
  v = warpReduce(v, combine);
  __syncthreads();
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x == 0)
    for (unsigned w = 1; w < blockDim.x / 32; w++) v = combine(v, warps[w]);
  return v;
}

template <class T> INLINE T blockSum(T v) {
  return blockReduce(v, [](T a, T b) { return a + b; });
}
