// Writing elements at given places, and listing the places of a mask.
#include "types.cuh"

// owner[places[i]] = 0
//cuda:kernel threads=256
__device__ void clearOwners(uint64 *owner, const int64 *places, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) atomicMin(&owner[places[i]], 0ull);
}

// owner[p] = the last i with places[i] = p
//cuda:kernel threads=256
__device__ void claimPlaces(uint64 *owner, const int64 *places, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) atomicMax(&owner[places[i]], uint64(i));
}

// out[places[i]] = values[i], where i is the owner of that place. With no owners, the places all differ.
//cuda:kernel threads=256 T=sizes
template <class T> __device__ void scatter(T *out, const int64 *places, const T *values, const uint64 *owner, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride())
    if (!owner || owner[places[i]] == uint64(i)) out[places[i]] = values[i];
}

// places = each i at which the running count of a mask rises
//cuda:kernel threads=256
__device__ void listPlaces(int64 *places, const int64 *counts, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    int64 before = i > 0 ? counts[i - 1] : 0;
    if (counts[i] > before) places[before] = i;
  }
}
