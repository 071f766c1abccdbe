// What the CUDA C++ of a program starts with: Go's meaning of the operations where that of C++ differs.
typedef signed char int8;
typedef unsigned char uint8;
typedef short int16;
typedef unsigned short uint16;
typedef int int32;
typedef unsigned uint32;
typedef long long int64;
typedef unsigned long long uint64;
typedef float float32;
typedef double float64;

#define INLINE __device__ __forceinline__

template <class To, class From> INLINE To bitCast(From v) {
  To to;
  memcpy(&to, &v, sizeof to);
  return to;
}

template <class T> INLINE T quotient(T a, T b) { return b == 0 ? 0 : T(-1) < 0 && b == T(-1) ? T(0 - uint64(a)) : T(a / b); }
template <class T> INLINE T modulus(T a, T b) { return b == 0 || (T(-1) < 0 && b == T(-1)) ? 0 : T(a % b); }
template <class T> INLINE T shiftLeft(T a, uint64 n) { return n < 8 * sizeof a ? T(uint64(a) << n) : 0; }
template <class T> INLINE T shiftRight(T a, uint64 n) { return n < 8 * sizeof a ? T(a >> n) : T(a < 0 ? -1 : 0); }

// NVRTC 13.0 turns a 64-bit sum of small products into a dot product that wraps at 32 bits. It cannot see through this.
template <class T> INLINE T opaque(T product) {
#ifdef __CUDACC_RTC__
  asm("" : "+l"(product));
#endif
  return product;
}

// NaN wins, and -0 is less than 0.
template <class T> INLINE T least(T a, T b) { return a < b || a != a ? a : a == b && signbit(float64(a)) ? a : b; }
template <class T> INLINE T most(T a, T b) { return a > b || a != a ? a : a == b && signbit(float64(b)) ? a : b; }

// A float that does not fit becomes what it does on amd64.
template <class F> INLINE int32 whole32(F x) { return x >= F(-2147483648.) && x < F(2147483648.) ? int32(x) : -2147483647 - 1; }
template <class F> INLINE int64 whole64(F x) {
  return x >= F(-9223372036854775808.) && x < F(9223372036854775808.) ? int64(x) : -9223372036854775807ll - 1;
}
template <class F> INLINE uint64 wholeUnsigned(F x) {
  const F top = F(9223372036854775808.);
  return x < top ? uint64(whole64(x)) : uint64(whole64(x - top)) | 1ull << 63;
}

enum Border { Reflect, Mirror, Replicate, Wrap, Zero };

// The index in [0, n) that stands for i, where i is less than n beyond the ends. For Zero it is any index.
template <int border> INLINE int32 near(int32 i, int32 n) {
  if (border == Reflect) return i < 0 ? -1 - i : i < n ? i : n - 1 - (i - n);
  if (border == Mirror) return i < 0 ? -i : i < n ? i : n - 2 - (i - n);
  if (border == Wrap) return i < 0 ? i + n : i < n ? i : i - n;
  return i < 0 ? 0 : i < n ? i : n - 1;
}

// The same for any i.
template <int border> INLINE int32 far(int64 i, int32 n) {
  if (uint64(i) < uint64(n)) return int32(i);
  if (n == 1 || border == Replicate || border == Zero) return i < 0 ? 0 : n - 1;
  int64 period = border == Wrap ? n : border == Mirror ? 2ll * n - 2 : 2ll * n;
  i = (i % period + period) % period;
  return int32(i < n ? i : period - i - (border == Reflect));
}

// The address so many strides on. With a stride of 32 bits that is one instruction, which the compiler would take apart.
template <class T> INLINE T *step(T *from, uint32 count, uint64 stride) { return from + count * stride; }
template <class T> INLINE T *step(T *from, uint32 count, uint32 stride) {
#ifdef __CUDACC_RTC__
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(from) : "r"(count), "r"(stride * uint32(sizeof(T))));
  return from;
#else
  return from + uint64(count) * stride;
#endif
}

// An index that the compiler knows nothing of, so that it folds equal ones in the same way, and loads from them once.
INLINE int32 hidden(int32 i) {
#ifdef __CUDACC_RTC__
  asm("" : "+r"(i));
#endif
  return i;
}

template <class T, int n> struct alignas(n * sizeof(T) < 16 ? n * sizeof(T) : 16) Vector { T of[n]; };
