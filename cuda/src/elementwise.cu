// Element-wise operations with broadcasting. T is the type computed in; operands are converted as they are read.
//cuda:flags --fmad=false
#include "types.cuh"

//cuda:export
enum Op {
  OpAdd, OpSub, OpMul, OpMinimum, OpMaximum, OpComplex,  // arithmetic
  OpDiv, OpPow, OpMod, OpAtan2,                          // binaryMath
  OpLess, OpLessEqual, OpEqual, OpNotEqual, OpAnd, OpOr, // compare
  OpNeg, OpAbs, OpSign, OpFloor, OpCeil, OpRound, OpSqrt, OpConj, OpAngle,
  OpExp, OpLog, OpLog10, OpSin, OpCos, OpTan, OpAsin, OpAcos, OpAtan, OpTanh
};

// A View says where element i of the result lies in an operand.
//cuda:export
struct View {
  int type;
  int rank;         // 0 for the constant; -1 where element i is at i
  int64 shape[8];   // of the result, fastest axis first
  int64 stride[8];
  uint64 constant[2];
};

// Each thread takes this many elements at a time, so that several loads are in flight.
constexpr int batch = 4;
constexpr int threads = 256;

template <class I> INLINE int64 offsetIn(const View &view, I i) {
  int64 offset = 0;
#pragma unroll 1
  for (int a = 0; a < view.rank - 1; a++) {
    I rest = i / I(view.shape[a]);
    offset += int64(i - rest * I(view.shape[a])) * view.stride[a];
    i = rest;
  }
  return offset + int64(i) * view.stride[view.rank - 1];
}

// Arrays of 2^32 elements are rare, and 64-bit division is a lot of code.
static __device__ __noinline__ int64 offsetInHuge(const View &view, int64 i) { return offsetIn(view, uint64(i)); }

INLINE void locate(int64 (&at)[batch], const View &view, int64 first, int64 n) {
  for (int k = 0; k < batch; k++) at[k] = min(first + k * threads, n - 1);
  if (view.rank < 0) return;
  for (int k = 0; k < batch; k++) at[k] = n >> 32 ? offsetInHuge(view, at[k]) : offsetIn(view, uint32(at[k]));
}

template <class From, class T> INLINE void gather(T (&v)[batch], const void *data, const int64 (&at)[batch]) {
  for (int k = 0; k < batch; k++) v[k] = convert<T>(static_cast<const From *>(data)[at[k]]);
}

template <class T> INLINE void load(T (&v)[batch], const void *data, const View &view, int64 first, int64 n) {
  if (view.rank == 0) {
    uint64 constant[2] = {view.constant[0], view.constant[1]};
    for (T &x : v) memcpy(&x, constant, sizeof x);
    return;
  }
  int64 at[batch];
  locate(at, view, first, n);
  switch (view.type) {
    case Int8: return gather<int8>(v, data, at);
    case Uint8: return gather<uint8>(v, data, at);
    case Int16: return gather<int16>(v, data, at);
    case Uint16: return gather<uint16>(v, data, at);
    case Int32: return gather<int32>(v, data, at);
    case Uint32: return gather<uint32>(v, data, at);
    case Int64: return gather<int64>(v, data, at);
    case Uint64: return gather<uint64>(v, data, at);
    case Float32: return gather<float32>(v, data, at);
    case Float64: return gather<float64>(v, data, at);
  }
  if constexpr (isComplex<T>) view.type == Complex64 ? gather<complex64>(v, data, at) : gather<complex128>(v, data, at);
}

// Where both operands lie as the result does and have its type, all their loads are in flight together.
template <class T> INLINE void loadBoth(T (&x)[batch], const void *a, const View &va, T (&y)[batch], const void *b, const View &vb, int64 first, int64 n) {
  constexpr int type = std::is_same_v<T, float32> ? Float32 : std::is_same_v<T, float64> ? Float64 : std::is_same_v<T, int32> ? Int32 : -1;
  if (type >= 0 && va.rank < 0 && vb.rank < 0 && va.type == type && vb.type == type && first + (batch - 1) * threads < n) {
    for (int k = 0; k < batch; k++) x[k] = static_cast<const T *>(a)[first + k * threads], y[k] = static_cast<const T *>(b)[first + k * threads];
    return;
  }
  load(x, a, va, first, n);
  load(y, b, vb, first, n);
}

template <class T, class F> INLINE void store(T *out, int64 first, int64 n, F value) {
#pragma unroll
  for (int k = 0; k < batch; k++)
    if (first + k * threads < n) out[first + k * threads] = value(k);
}

#define EACH_BATCH(first) \
  for (int64 first = int64(blockIdx.x) * batch * threads + threadIdx.x; first < n; first += itemStride() * batch)

//cuda:kernel threads=256 T=stored
template <class T> __device__ void copyView(T *out, const void *a, const View &va, int64 n) {
  EACH_BATCH(first) {
    T x[batch];
    load(x, a, va, first, n);
    store(out, first, n, [&](int k) { return x[k]; });
  }
}

// out = mask != 0 ? a : b
//cuda:kernel threads=256 T=sizes
template <class T>
__device__ void choose(T *out, const uint8 *mask, const View &vm, const T *a, const View &va, const T *b, const View &vb, int64 n) {
  EACH_BATCH(first) {
    int64 im[batch], ia[batch], ib[batch];
    locate(im, vm, first, n);
    locate(ia, va, first, n);
    locate(ib, vb, first, n);
    T x[batch];
    for (int k = 0; k < batch; k++) x[k] = mask[im[k]] ? a[ia[k]] : b[ib[k]];
    store(out, first, n, [&](int k) { return x[k]; });
  }
}

// Integers wrap as they do in Go, which C++ promises only of unsigned types.
template <class T> INLINE auto wrapping(T v) {
  if constexpr (isInteger<T>) return std::make_unsigned_t<T>(v);
  else return v;
}

template <class T> INLINE T arithmeticOf(Op op, T x, T y) {
  if (op == OpAdd) return T(wrapping(x) + wrapping(y));
  if (op == OpSub) return T(wrapping(x) - wrapping(y));
  if (op == OpMul) return T(wrapping(x) * wrapping(y));
  if constexpr (isComplex<T>) return {x.re, y.re};
  else return x != x || (op == OpMinimum ? x < y : x > y) ? x : y;
}

//cuda:kernel threads=256 T=computed
template <class T> __device__ void arithmetic(Op op, T *out, const void *a, const View &va, const void *b, const View &vb, int64 n) {
  EACH_BATCH(first) {
    T x[batch], y[batch];
    loadBoth(x, a, va, y, b, vb, first, n);
    store(out, first, n, [&](int k) { return arithmeticOf(op, x[k], y[k]); });
  }
}

template <class R> INLINE Complex<R> complexExp(Complex<R> z) {
  return Complex<R>{std::cos(z.im), std::sin(z.im)} * std::exp(z.re);
}

template <class R> INLINE Complex<R> complexLog(Complex<R> z) {
  return {std::log(std::hypot(z.re, z.im)), std::atan2(z.im, z.re)};
}

// Smith's division, which does not overflow on the way.
template <class R> INLINE Complex<R> complexDiv(Complex<R> x, Complex<R> y) {
  if (y.re == 0 && y.im == 0) return {x.re / y.re, x.im / y.re};
  if (std::fabs(y.re) < std::fabs(y.im)) x = {x.im, -x.re}, y = {y.im, -y.re};
  R ratio = y.im / y.re, scale = y.re + ratio * y.im;
  return {(x.re + x.im * ratio) / scale, (x.im - x.re * ratio) / scale};
}

template <class R> INLINE Complex<R> complexSqrt(Complex<R> z) {
  R root = std::sqrt(std::hypot(z.re, z.im) / 2 + std::fabs(z.re) / 2);
  if (root == 0) return {0, z.im};
  return z.re >= 0 ? Complex<R>{root, z.im / (2 * root)} : Complex<R>{std::fabs(z.im) / (2 * root), std::copysign(root, z.im)};
}

template <class T> INLINE T binaryMathOf(Op op, T x, T y) {
  if constexpr (isInteger<T>) {
    return y == 0 || y == -1 ? 0 : x % y;
  } else if constexpr (isComplex<T>) {
    if (op == OpDiv) return complexDiv(x, y);
    if (x == T{}) return y == T{} ? T{1, 0} : y.re < 0 ? T{INFINITY, 0} : T{};
    return complexExp(complexLog(x) * y);
  } else {
    return op == OpDiv ? x / y : op == OpPow ? std::pow(x, y) : op == OpMod ? std::fmod(x, y) : std::atan2(x, y);
  }
}

//cuda:kernel threads=256 T=computed
template <class T> __device__ void binaryMath(Op op, T *out, const void *a, const View &va, const void *b, const View &vb, int64 n) {
  EACH_BATCH(first) {
    T x[batch], y[batch];
    loadBoth(x, a, va, y, b, vb, first, n);
    store(out, first, n, [&](int k) { return binaryMathOf(op, x[k], y[k]); });
  }
}

template <class T> INLINE bool compareOf(Op op, T x, T y) {
  if constexpr (!isComplex<T>) {
    if (op == OpLess) return x < y;
    if (op == OpLessEqual) return x <= y;
  }
  if (op == OpAnd) return !(x == T{} || y == T{});
  if (op == OpOr) return !(x == T{} && y == T{});
  return (x == y) == (op == OpEqual);
}

//cuda:kernel threads=256 T=computed
template <class T> __device__ void compare(Op op, uint8 *out, const void *a, const View &va, const void *b, const View &vb, int64 n) {
  EACH_BATCH(first) {
    T x[batch], y[batch];
    loadBoth(x, a, va, y, b, vb, first, n);
    store(out, first, n, [&](int k) { return compareOf(op, x[k], y[k]); });
  }
}

template <class T> INLINE T unaryOf(Op op, T x) {
  if constexpr (isInteger<T>) {
    return op == OpSign ? (x > 0) - (x < 0) : op == OpNeg || (op == OpAbs && x < 0) ? T(0 - wrapping(x)) : x;
  } else if constexpr (isComplex<T>) {
    switch (op) {
      case OpNeg: return {-x.re, -x.im};
      case OpConj: return x.conj();
      case OpSqrt: return complexSqrt(x);
      case OpExp: return complexExp(x);
      default: return complexLog(x);
    }
  } else {
    switch (op) {
      case OpNeg: return -x;
      case OpAbs: return std::fabs(x);
      case OpSign: return x > 0 ? 1 : x < 0 ? -1 : x;
      case OpFloor: return std::floor(x);
      case OpCeil: return std::ceil(x);
      case OpRound: return std::rint(x);
      case OpSqrt: return std::sqrt(x);
      case OpExp: return std::exp(x);
      case OpLog: return std::log(x);
      case OpLog10: return std::log10(x);
      case OpSin: return std::sin(x);
      case OpCos: return std::cos(x);
      case OpTan: return std::tan(x);
      case OpAsin: return std::asin(x);
      case OpAcos: return std::acos(x);
      case OpAtan: return std::atan(x);
      default: return std::tanh(x);
    }
  }
}

//cuda:kernel threads=256 T=computed
template <class T> __device__ void unary(Op op, T *out, const void *a, const View &va, int64 n) {
  EACH_BATCH(first) {
    T x[batch];
    load(x, a, va, first, n);
    store(out, first, n, [&](int k) { return unaryOf(op, x[k]); });
  }
}

// out = |a| or the angle of a
//cuda:kernel threads=256 T=floats
template <class T> __device__ void polar(Op op, T *out, const Complex<T> *a, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    Complex<T> z = a[i];
    out[i] = op == OpAbs ? std::hypot(z.re, z.im) : std::atan2(z.im, z.re);
  }
}
