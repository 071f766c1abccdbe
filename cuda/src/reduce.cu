// Reductions of the middle axis of an (outer, n, inner) array into (outer, parts, inner). The caller reduces the parts
// again until one is left, so the order of additions depends on the shape alone.
#include "block.cuh"

// Wide is the type that sums of T are kept in.
template <class T>
using Wide = std::conditional_t<isComplex<T>, complex128, std::conditional_t<isFloat<T> || std::is_same_v<T, uint64>, float64, int64>>;
template <class T> using Inexact = std::conditional_t<isComplex<T>, complex128, float64>;

template <class T> INLINE T add(T a, T b) {
  if constexpr (isInteger<T>) return T(uint64(a) + uint64(b));
  else return a + b;
}

// A reducer turns element x, number k of its line and at offset at, into a State for result r; states combine.
template <class S> struct Adding {
  using State = S;
  S *out;
  INLINE S identity() const { return {}; }
  INLINE S operator()(S a, S b) const { return add(a, b); }
  INLINE void store(int64 i, S s) const { out[i] = s; }
};

template <class S> struct Summing : Adding<S> {
  template <class T> INLINE S of(T x, int64, int64, int64) const { return convert<S>(x); }
};

template <class T> struct Squaring : Adding<float64> {
  const Inexact<T> *centre;
  INLINE float64 of(T x, int64, int64, int64 r) const {
    Inexact<T> d = convert<Inexact<T>>(x) - centre[r];
    if constexpr (isComplex<T>) return d.re * d.re + d.im * d.im;
    else return d * d;
  }
};

template <class T> struct Multiplying : Adding<Wide<T>> {
  const T *other;
  INLINE Wide<T> of(T x, int64, int64 at, int64) const {
    if constexpr (isInteger<T>) return int64(uint64(x) * uint64(other[at]));
    else return convert<Wide<T>>(x) * convert<Wide<T>>(other[at]);
  }
};

// The first NaN wins, or else the first of the extreme values.
template <class T> struct Choosing {
  struct State { T value; int64 position; };
  T *values;
  int64 *positions;
  const int64 *earlier; // the positions of the input's elements, if it holds parts
  bool largest;
  INLINE State identity() const { return {T(), -1}; }
  INLINE State of(T x, int64 k, int64 at, int64) const { return {x, earlier ? earlier[at] : k}; }
  INLINE bool beats(T a, T b) const { return (largest ? a > b : a < b) || (a != a && b == b); }
  INLINE State operator()(State a, State b) const {
    if (b.position < 0) return a;
    return a.position < 0 || beats(b.value, a.value) || (!beats(a.value, b.value) && b.position < a.position) ? b : a;
  }
  INLINE void store(int64 i, State s) const { values[i] = s.value, positions[i] = s.position; }
};

//cuda:export
struct Lines {
  int64 outer;
  int64 n;
  int64 inner;
  int64 parts;
  int64 span; // if not 0, inner is 1 and a block takes each run of span elements; else a thread takes every parts-th
};

template <class T> struct alignas(16) Pack { T v[16 / sizeof(T)]; };

template <class T, class R> INLINE void reduceRuns(const R &r, const T *in, const Lines &l) {
  constexpr int width = 16 / sizeof(T);
  for (int64 b = blockIdx.x; b < l.outer * l.parts; b += gridDim.x) {
    int64 line = b / l.parts, base = line * l.n, lo = base + b % l.parts * l.span, hi = min(lo + l.span, base + l.n);
    int64 first = min((lo + width - 1) / width * width, hi), packs = (hi - first) / width;
    auto s = r.identity();
    auto visit = [&](T x, int64 at) { s = r(s, r.of(x, at - base, at, line)); };
    const Pack<T> *packed = reinterpret_cast<const Pack<T> *>(in + first);
#pragma unroll(width > 4 ? 1 : 4)
    for (int64 p = threadIdx.x; p < packs; p += 256) {
      Pack<T> pack = packed[p];
#pragma unroll
      for (int k = 0; k < width; k++) visit(pack.v[k], first + p * width + k);
    }
    // The few elements before and after the aligned packs.
    int64 at = lo + threadIdx.x;
    if (at >= first) at += packs * width;
    if (at < hi) visit(in[at], at);
    s = blockReduce(s, r);
    if (threadIdx.x == 0) r.store(b, s);
  }
}

template <class T, class R> INLINE void reduce(const R &r, const T *in, const Lines &l) {
  if (l.span) return reduceRuns(r, in, l);
  for (int64 t = firstItem(); t < l.outer * l.parts * l.inner; t += itemStride()) {
    int64 i = t % l.inner, o = t / l.inner / l.parts;
    auto s = r.identity();
#pragma unroll 4
    for (int64 k = t / l.inner % l.parts; k < l.n; k += l.parts) {
      int64 at = (o * l.n + k) * l.inner + i;
      s = r(s, r.of(in[at], k, at, o * l.inner + i));
    }
    r.store(t, s);
  }
}

//cuda:kernel threads=256 T=stored
template <class T> __device__ void sum(Wide<T> *out, const T *in, const Lines &lines) {
  reduce(Summing<Wide<T>>{{out}}, in, lines);
}

// out = the sum of |in - centre|^2
//cuda:kernel threads=256 T=stored
template <class T> __device__ void sumSquares(float64 *out, const T *in, const Inexact<T> *centre, const Lines &lines) {
  reduce(Squaring<T>{{out}, centre}, in, lines);
}

//cuda:kernel threads=256 T=computed
template <class T> __device__ void sumProducts(Wide<T> *out, const T *in, const T *other, const Lines &lines) {
  reduce(Multiplying<T>{{out}, other}, in, lines);
}

//cuda:kernel threads=256 T=reals
template <class T> __device__ void extreme(T *values, int64 *positions, const T *in, const int64 *earlier, int largest, const Lines &lines) {
  reduce(Choosing<T>{values, positions, earlier, largest != 0}, in, lines);
}

// Running sums along the middle axis. With runs, totals holds the sum of each run.
//cuda:kernel threads=256 T=int64,float32,float64,complex64,complex128
template <class T> __device__ void cumulate(T *out, const T *in, const Wide<T> *totals, const Lines &l) {
  using W = Wide<T>;
  if (!l.span) {
    for (int64 t = firstItem(); t < l.outer * l.inner; t += itemStride()) {
      W s{};
      for (int64 k = 0, at = t / l.inner * l.n * l.inner + t % l.inner; k < l.n; k++, at += l.inner)
        out[at] = convert<T>(s = add(s, convert<W>(in[at])));
    }
    return;
  }
  constexpr int each = 8;
  __shared__ W sums[2][256];
  __shared__ W start;
  int t = threadIdx.x;
  for (int64 b = blockIdx.x; b < l.outer * l.parts; b += gridDim.x) {
    int64 part = b % l.parts, base = b / l.parts * l.n, hi = min(base + (part + 1) * l.span, base + l.n);
    W carry{};
    for (int64 p = t; p < part; p += 256) carry = add(carry, totals[b - part + p]);
    carry = blockReduce(carry, Adding<W>{});
    if (t == 0) start = carry;
    __syncthreads();
    carry = start;
    for (int64 lo = base + part * l.span; lo < hi; lo += 256 * each) {
      W v[each], s{};
      for (int k = 0; k < each; k++) v[k] = s = add(s, lo + t * each + k < hi ? convert<W>(in[lo + t * each + k]) : W{});
      // After the eight rounds of doubling, sums[0] holds the running sum over threads.
      sums[0][t] = s;
      __syncthreads();
      for (int round = 0; round < 8; round++) {
        const W *from = sums[round % 2];
        sums[1 - round % 2][t] = t >> round ? add(from[t - (1 << round)], from[t]) : from[t];
        __syncthreads();
      }
      W before = t ? add(carry, sums[0][t - 1]) : carry;
      carry = add(carry, sums[0][255]);
      for (int k = 0; k < each; k++)
        if (lo + t * each + k < hi) out[lo + t * each + k] = convert<T>(add(before, v[k]));
      __syncthreads();
    }
  }
}

// Counts go through shared memory where there are no more bins than this.
constexpr int sharedBins = 4096;

template <class T, class F> INLINE void count(uint64 *counts, int bins, const T *in, int64 n, F binOf) {
  __shared__ uint32 local[sharedBins];
  bool near = bins <= sharedBins;
  for (int b = threadIdx.x; near && b < bins; b += 256) local[b] = 0;
  __syncthreads();
#pragma unroll 4
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    int b = binOf(in[i]);
    if (b >= 0 && near) atomicAdd(&local[b], 1u);
    else if (b >= 0) atomicAdd(&counts[b], 1ull);
  }
  __syncthreads();
  for (int b = threadIdx.x; near && b < bins; b += 256)
    if (local[b]) atomicAdd(&counts[b], uint64(local[b]));
}

// counts += the histogram of in over equal bins from low to high, both included
//cuda:kernel threads=256 T=reals
template <class T> __device__ void histogram(uint64 *counts, int bins, const T *in, int64 n, float64 low, float64 high) {
  count(counts, bins, in, n, [&](T x) {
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
  count(counts, sharedBins, in, n, [&](T x) {
    uint64 key = keyOf(x);
    return known == 0 || (key ^ prefix) >> (64 - known) == 0 ? int(key << known >> 52) : -1;
  });
}
