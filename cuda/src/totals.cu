// Sums of values at given places. Integers add up alike in any order, so floats are added as integers too: as two digits
// of 31 bits, below the largest exponent among the values of their place.
#include "types.cuh"

//cuda:kernel threads=256
__device__ void addWhole(uint64 *sums, const int64 *places, const uint64 *values, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) atomicAdd(&sums[places[i]], values[i]);
}

struct Digits {
  uint64 scale; // the largest biased exponent
  uint64 high, low;
};

constexpr int digitBits = 31, notFinite = 0x7ff;

INLINE int exponentOf(float64 x) { return bitCast<uint64>(x) >> 52 & notFinite; }

//cuda:kernel threads=256 T=floats
template <class T> __device__ void findScales(Digits *digits, const int64 *places, const T *values, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    uint64 exponent = exponentOf(values[i]), *scale = &digits[places[i]].scale;
    if (exponent > __ldcg(scale)) atomicMax(scale, exponent);
  }
}

// A place with an infinity or a NaN needs only those, and their sum does not depend on the order either.
//cuda:kernel threads=256 T=floats
template <class T> __device__ void addDigits(float64 *sums, Digits *digits, const int64 *places, const T *values, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    Digits *d = &digits[places[i]];
    float64 x = values[i];
    if (exponentOf(x) == notFinite) atomicAdd(&sums[places[i]], x);
    if (d->scale == notFinite) continue;
    float64 scaled = ldexp(x, digitBits + 1022 - int(d->scale)), high = trunc(scaled);
    int64 low = llrint(ldexp(scaled - high, digitBits));
    atomicAdd(&d->high, uint64(int64(high)));
    if (low) atomicAdd(&d->low, uint64(low));
  }
}

//cuda:kernel threads=256
__device__ void joinDigits(float64 *sums, const Digits *digits, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    Digits d = digits[i];
    if (d.scale != notFinite) sums[i] = ldexp(float64(int64(d.high)) + ldexp(float64(int64(d.low)), -digitBits), int(d.scale) - 1022 - digitBits);
  }
}
