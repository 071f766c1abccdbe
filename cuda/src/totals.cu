// Sums of values at given places. Integers add up alike in any order, so floats are added as integers too: as two digits
// of 31 bits, below the largest exponent among the values of their place.
#include "types.cuh"

// Sums adds to every stride'th word of an array. It holds back what a thread adds while the place stays the same, as it
// mostly does among labels, and a block gathers what goes to the first near places in shared memory.
template <int near> struct Sums {
  struct Halves { uint32 low, high; }; // since only atomics of 32 bits are quick there
  uint64 *words;
  int stride;
  int64 place = 0;
  uint64 held = 0;

  static INLINE Halves *gathered() {
    __shared__ Halves all[near + 1];
    return all;
  }

  INLINE Sums(uint64 *words, int stride) : words(words), stride(stride) {
    for (int i = threadIdx.x; i < near; i += blockDim.x) gathered()[i] = {};
    __syncthreads();
  }

  INLINE void add(int64 to, uint64 value) {
    if (to != place && held && (!near || place >= near)) {
      atomicAdd(words + place * stride, held);
    } else if (to != place && held) {
      const uint32 low = held, high = (held >> 32) + (atomicAdd(&gathered()[place].low, low) > ~low);
      if (high) atomicAdd(&gathered()[place].high, high);
    }
    held = (to == place ? held : 0) + value, place = to;
  }

  INLINE void end() {
    add(-1, 0);
    __syncthreads();
    for (int i = threadIdx.x; i < near; i += blockDim.x)
      if (uint64 sum = bitCast<uint64>(gathered()[i])) atomicAdd(words + i * stride, sum);
  }
};

constexpr int nearPlaces = 6000;

// eachPair calls f with this thread's places and values. All of a batch's loads are issued before any is used.
template <class T, class F> INLINE void eachPair(const int64 *places, const T *values, int64 n, F f) {
  constexpr int batch = 4;
  for (int64 i = firstItem(); i < n; i += batch * itemStride()) {
    int64 place[batch];
    T value[batch];
#pragma unroll
    for (int j = 0; j < batch; j++) place[j] = places[min(i + j * itemStride(), n - 1)], value[j] = values[min(i + j * itemStride(), n - 1)];
#pragma unroll
    for (int j = 0; j < batch; j++)
      if (i + j * itemStride() < n) f(place[j], value[j]);
  }
}

//cuda:kernel threads=512
__device__ void addWhole(uint64 *sums, const int64 *places, const uint64 *values, int64 n) {
  Sums<nearPlaces> all(sums, 1);
  eachPair(places, values, n, [&](int64 place, uint64 value) { all.add(place, value); });
  all.end();
}

struct Digits {
  uint64 scale; // the largest biased exponent
  uint64 high, low;
};

constexpr int digitBits = 31, notFinite = 0x7ff;

INLINE int exponentOf(float64 x) { return bitCast<uint64>(x) >> 52 & notFinite; }

//cuda:kernel threads=512 T=floats
template <class T> __device__ void findScales(Digits *digits, const int64 *places, const T *values, int64 n) {
  eachPair(places, values, n, [&](int64 place, float64 x) {
    uint64 exponent = exponentOf(x), *scale = &digits[place].scale; // a stale one only costs an atomic
    if (exponent > *scale) atomicMax(scale, exponent);
  });
}

// A place with an infinity or a NaN needs only those, and their sum does not depend on the order either.
// Few values of float32 have a low digit.
//cuda:kernel threads=512 T=floats
template <class T> __device__ void addDigits(float64 *sums, Digits *digits, const int64 *places, const T *values, int64 n) {
  constexpr int nearLows = sizeof(T) == 8 ? nearPlaces / 2 - 1 : 0;
  Sums<nearPlaces - nearLows> highs(&digits->high, 3);
  Sums<nearLows> lows(&digits->low, 3);
  eachPair(places, values, n, [&](int64 place, float64 x) {
    const int scale = __ldg(&digits[place].scale);
    if (exponentOf(x) == notFinite) atomicAdd(&sums[place], x);
    if (scale == notFinite) return;
    float64 scaled = ldexp(x, digitBits + 1022 - scale), high = trunc(scaled);
    highs.add(place, int64(high)), lows.add(place, llrint((scaled - high) * (1ll << digitBits)));
  });
  highs.end(), lows.end();
}

//cuda:kernel threads=256
__device__ void joinDigits(float64 *sums, const Digits *digits, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    Digits d = digits[i];
    if (d.scale != notFinite) sums[i] = ldexp(float64(int64(d.high)) + ldexp(float64(int64(d.low)), -digitBits), int(d.scale) - 1022 - digitBits);
  }
}
