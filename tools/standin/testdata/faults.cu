// One kernel that reverses each block's values, and has the fault that it is asked for.
#include "../../../cuda/src/types.cuh"

enum { None, Overrun, NoBarrier };

//cuda:kernel threads=64
__device__ void reverse(int32 *values, int fault) {
  __shared__ int32 tile[64];
  tile[threadIdx.x] = values[firstItem()];
  if (fault != NoBarrier) __syncthreads();
  values[firstItem() + (fault == Overrun)] = tile[63 - threadIdx.x];
}
