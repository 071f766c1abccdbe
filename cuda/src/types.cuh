// Element types under their Go names, and the conversions between them.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#define INLINE __device__ __forceinline__

using int8 = int8_t;
using uint8 = uint8_t;
using int16 = int16_t;
using uint16 = uint16_t;
using int32 = int32_t;
using uint32 = uint32_t;
using int64 = long long;
using uint64 = unsigned long long;
using float32 = float;
using float64 = double;

template <class R> struct alignas(2 * sizeof(R)) Complex {
  R re, im;
  INLINE Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  INLINE Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  INLINE Complex operator*(Complex b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
  INLINE Complex operator*(R s) const { return {re * s, im * s}; }
  INLINE bool operator==(Complex b) const { return re == b.re && im == b.im; }
  INLINE Complex conj() const { return {re, -im}; }
};
using complex64 = Complex<float32>;
using complex128 = Complex<float64>;

enum Type { Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float32, Float64, Complex64, Complex128 };

template <class T> constexpr bool isComplex = std::is_same_v<T, complex64> || std::is_same_v<T, complex128>;
template <class T> constexpr bool isFloat = std::is_floating_point_v<T>;
template <class T> constexpr bool isInteger = std::is_integral_v<T>;

// An entry point's untyped argument, on its way to a kernel's typed parameter.
struct AnyPointer {
  void *p;
  template <class T> INLINE operator T *() const { return static_cast<T *>(p); }
};

// convert is gpu.Array.As: integers wrap; floats are cut toward zero and saturate, with NaN as 0.
template <class To, class From> INLINE To convert(From v) {
  if constexpr (isComplex<To> && isComplex<From>) {
    return {decltype(To::re)(v.re), decltype(To::re)(v.im)};
  } else if constexpr (isComplex<To>) {
    return {decltype(To::re)(v), 0};
  } else if constexpr (isComplex<From>) {
    return convert<To>(v.re);
  } else if constexpr (isInteger<To> && isFloat<From>) {
    constexpr To top = To(~uint64(0) >> (64 - 8 * sizeof(To) + std::is_signed_v<To>));
    constexpr To bottom = std::is_signed_v<To> ? To(~top) : 0;
    return v != v ? 0 : v >= From(top) ? top : v <= From(bottom) ? bottom : To(v);
  } else {
    return To(v);
  }
}

template <class To, class From> INLINE To bitCast(From v) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &v, sizeof to);
  return to;
}

// The first item of this thread in a grid-stride loop, and the stride.
INLINE int64 firstItem() { return int64(blockIdx.x) * blockDim.x + threadIdx.x; }
INLINE int64 itemStride() { return int64(gridDim.x) * blockDim.x; }

// mirror folds i into [0, n) about the end samples: -1 is 1, and n is n - 2.
INLINE int mirror(int i, int n) {
  if (n == 1) return 0;
  while (i < 0 || i >= n) i = i < 0 ? -i : 2 * (n - 1) - i;
  return i;
}

// mix is SplitMix64's output for the i-th step from seed: random bits that need no state.
INLINE uint64 mix(uint64 seed, uint64 i) {
  uint64 z = seed + (i + 1) * 0x9e3779b97f4a7c15ull;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ull;
  z = (z ^ z >> 27) * 0x94d049bb133111ebull;
  return z ^ z >> 31;
}

// settled hides how an address was made. Adding a 32-bit offset to it is then one instruction, and not four.
template <class T> INLINE T *settled(T *p) {
#ifdef __CUDACC__
  asm("" : "+l"(p));
  __builtin_assume(__isGlobal(p));
#endif
  return p;
}

#ifdef __CUDACC__
INLINE void *dynamicShared() {
  extern __shared__ __align__(16) char memory[];
  return memory;
}
#endif
