// Sums of values at given places. Integers add up alike in any order, so floats are added as integers too: as two digits
// of 31 bits, below the largest exponent among the values of their place.
#include "types.cuh"

// A Run holds back what a thread adds while the target stays the same, as it mostly does among labels.
struct Run {
  uint64 *target = nullptr, sum = 0;

  INLINE void add(uint64 *to, uint64 value) {
    if (to != target && sum) atomicAdd(target, sum);
    sum = (to == target ? sum : 0) + value, target = to;
  }
  INLINE void end() { add(nullptr, 0); }
};

//cuda:kernel threads=256
__device__ void addWhole(uint64 *sums, const int64 *places, const uint64 *values, int64 n) {
  Run run;
  for (int64 i = firstItem(); i < n; i += itemStride()) run.add(&sums[places[i]], values[i]);
  run.end();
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
    uint64 exponent = exponentOf(values[i]), *scale = &digits[places[i]].scale; // a stale one only costs an atomic
    if (exponent > *scale) atomicMax(scale, exponent);
  }
}

// A place with an infinity or a NaN needs only those, and their sum does not depend on the order either.
//cuda:kernel threads=256 T=floats
template <class T> __device__ void addDigits(float64 *sums, Digits *digits, const int64 *places, const T *values, int64 n) {
  Run highs, lows;
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    Digits *d = &digits[places[i]];
    float64 x = values[i];
    if (exponentOf(x) == notFinite) atomicAdd(&sums[places[i]], x);
    if (d->scale == notFinite) continue;
    float64 scaled = ldexp(x, digitBits + 1022 - int(d->scale)), high = trunc(scaled);
    int64 low = llrint(ldexp(scaled - high, digitBits));
    highs.add(&d->high, int64(high)), lows.add(&d->low, low);
  }
  highs.end(), lows.end();
}

//cuda:kernel threads=256
__device__ void joinDigits(float64 *sums, const Digits *digits, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    Digits d = digits[i];
    if (d.scale != notFinite) sums[i] = ldexp(float64(int64(d.high)) + ldexp(float64(int64(d.low)), -digitBits), int(d.scale) - 1022 - digitBits);
  }
}
