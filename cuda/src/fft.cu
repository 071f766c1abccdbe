// Fourier transforms along the middle axis of an (outer, n, inner) array, for an n that fits in shared memory.
//
// A block takes a few lines through every stage of a decimation in frequency, in place. That leaves the results in
// digit-reversed order, which costs nothing: the last stage gathers from shared memory so as to write in order.
#include "types.cuh"

//cuda:export
struct FFTPlan {
  int64 outer;
  int64 inner;
  int n;
  int inLength;  // the input's: it is cut, padded with zeros, or extended by symmetry to n
  int outLength; // the output's: the first so many results
  int realIn;
  int realOut;   // the input is half a spectrum
  int inverse;
  float64 scale;
  int width;     // the lines that a block takes: columns if inner > 1, or else rows
  int shift;     // for columns, width is 1 << shift
  int pitch;     // from one part of the first stage to the next in shared memory; odd, to spread the banks
  int stages;
  int radix[8];
  int stride[8];        // between a butterfly's elements
  int twiddles[8];      // where the stage's factors begin
  uint32 perStride[8];  // reciprocals, for quotient, of stride
  uint32 perLine[8];    // of the butterflies in a line
  uint32 perPart[8];    // and of the groups in a part
  uint32 perLength;     // of n
};

// For i and the divisor below 2^16. The reciprocal is 2^32 / divisor rounded up, which for 1 wraps to 0.
INLINE int quotient(int i, uint32 reciprocal) { return reciprocal ? __umulhi(i, reciprocal) : i; }

// cos and sin of 2 pi k / n, for the compiler to work out.
__host__ __device__ constexpr float64 cosine(int k, int n, int first = 0) {
  k %= n;
  float64 x = 6.283185307179586476925 * (2 * k > n ? k - n : k) / n, term = first ? x : 1, sum = 0;
  for (int i = first; i < 40; i += 2) sum += term, term *= -x * x / ((i + 1) * (i + 2));
  return sum;
}

template <int n> struct Circle {
  float64 cos[n] = {}, sin[n] = {};
  __host__ __device__ constexpr Circle() {
    for (int k = 0; k < n; k++) cos[k] = cosine(k, n), sin[k] = cosine(k, n, 1);
  }
};

template <class R> INLINE Complex<R> timesMinusI(Complex<R> z) { return {z.im, -z.re}; }

// The forward transform of r values in registers.
template <int r, class R> INLINE void butterfly(Complex<R> (&v)[r]) {
  using C = Complex<R>;
  constexpr Circle<r> circle;
  if constexpr (r % 2 == 0) {
    C even[r / 2], odd[r / 2];
#pragma unroll
    for (int k = 0; k < r / 2; k++) even[k] = v[2 * k], odd[k] = v[2 * k + 1];
    butterfly(even), butterfly(odd);
#pragma unroll
    for (int k = 0; k < r / 2; k++) {
      C turned = k == 0 ? odd[k] : 4 * k == r ? timesMinusI(odd[k]) : odd[k] * C{R(circle.cos[k]), R(-circle.sin[k])};
      v[k] = even[k] + turned, v[k + r / 2] = even[k] - turned;
    }
  } else if constexpr (r > 1) {
    C sums[r / 2], differences[r / 2], first = v[0];
#pragma unroll
    for (int j = 1; j <= r / 2; j++) sums[j - 1] = v[j] + v[r - j], differences[j - 1] = v[j] - v[r - j], v[0] = v[0] + sums[j - 1];
#pragma unroll
    for (int k = 1; k <= r / 2; k++) {
      C along = first + sums[0] * R(circle.cos[k]), across = differences[0] * R(circle.sin[k]);
#pragma unroll
      for (int j = 2; j <= r / 2; j++)
        along = along + sums[j - 1] * R(circle.cos[j * k % r]), across = across + differences[j - 1] * R(circle.sin[j * k % r]);
      v[k] = along + timesMinusI(across), v[r - k] = along - timesMinusI(across);
    }
  }
}

// A Tile is a block's lines. Element i of line l lies at l * lineStep + i * step.
template <class R, int columns> struct Tile {
  using C = Complex<R>;
  const FFTPlan &plan;
  const C *twiddles;
  const int *places; // of each result in shared memory, after the last stage
  C *shared;
  int64 outerIndex, column;
  int lines; // that are inside the array

  INLINE int64 start(int length, int line) const {
    return columns ? outerIndex * length * plan.inner + column + line : (outerIndex + line) * length;
  }
  INLINE int64 step() const { return columns ? plan.inner : 1; }
  INLINE int sharedStep() const { return columns ? 1 << plan.shift : 1; }
  INLINE C *inShared(int line, int place) const {
    return shared + (columns ? (place << plan.shift) + line : line * plan.radix[0] * plan.pitch + place);
  }

  // Neighbouring threads take what lies side by side in memory.
  template <class F> INLINE void each(int count, uint32 reciprocal, F body) const {
    for (int t = threadIdx.x; t < count * plan.width; t += blockDim.x) {
      int line = columns ? t & ((1 << plan.shift) - 1) : quotient(t, reciprocal);
      if (line < lines) body(line, columns ? t >> plan.shift : t - line * count);
    }
  }

  // Uses shared memory, unless it is told to read from in or write to out.
  template <int r> INLINE void stage(int s, bool writes, C *out, bool reads, const C *in) const {
    const int stride = plan.stride[s], count = plan.n / r;
    const bool last = s == plan.stages - 1;
    const R flip = plan.inverse ? -1 : 1, scale = plan.scale;
    each(count, plan.perLine[s], [&](int line, int b) {
      int i = b, place = b, apart = s == 0 ? plan.pitch : stride;
      if (last) {
        place = places[b];
      } else if (s > 0) {
        int group = quotient(b, plan.perStride[s]);
        i = b - group * stride;
        place = group * stride * r + i + quotient(group, plan.perPart[s]) * (plan.pitch - plan.stride[0]);
      }
      C v[r], *home = inShared(line, place);
      apart *= sharedStep();
      if (reads) {
        const C *from = in + start(plan.n, line) + b * step();
#pragma unroll
        for (int j = 0; j < r; j++) v[j] = from[j * count * step()];
#pragma unroll
        for (int j = 0; j < r; j++) v[j].im *= flip;
      } else {
#pragma unroll
        for (int j = 0; j < r; j++) v[j] = home[j * apart];
      }
      butterfly(v);
      if (!last) {
        const C *factors = twiddles + plan.twiddles[s] + i;
#pragma unroll
        for (int j = 1; j < r; j++) v[j] = v[j] * factors[(j - 1) * stride];
      }
      if (writes) {
        C *to = out + start(plan.n, line) + b * step();
#pragma unroll
        for (int j = 0; j < r; j++) to[j * count * step()] = {v[j].re * scale, v[j].im * (scale * flip)};
      } else {
#pragma unroll
        for (int j = 0; j < r; j++) home[j * apart] = v[j];
      }
    });
  }

  INLINE void load(const C *in) const {
    each(plan.n, plan.perLength, [&](int line, int i) {
      bool mirrored = plan.realOut && 2 * i > plan.n;
      int k = mirrored ? plan.n - i : i;
      int64 at = start(plan.inLength, line) + k * step();
      C v = k >= plan.inLength ? C{} : plan.realIn ? C{reinterpret_cast<const R *>(in)[at], 0} : in[at];
      *inShared(line, i + quotient(i, plan.perStride[0]) * (plan.pitch - plan.stride[0])) = mirrored != (plan.inverse != 0) ? v.conj() : v;
    });
  }

  INLINE void store(C *out) const {
    each(plan.n, plan.perLength, [&](int line, int k) {
      if (k >= plan.outLength) return;
      C v = *inShared(line, places[k]) * R(plan.scale);
      int64 at = start(plan.outLength, line) + k * step();
      if (plan.realOut) reinterpret_cast<R *>(out)[at] = v.re;
      else out[at] = plan.inverse ? v.conj() : v;
    });
  }
};

template <class R, int columns>
INLINE void transform(Complex<R> *out, const Complex<R> *in, const Complex<R> *twiddles, const int *places, const FFTPlan &plan) {
  Tile<R, columns> tile{plan, twiddles, places, static_cast<Complex<R> *>(dynamicShared())};
  if (columns) {
    uint32 across = ((plan.inner - 1) >> plan.shift) + 1;
    tile.outerIndex = blockIdx.x / across, tile.column = int64(blockIdx.x % across) << plan.shift;
  } else {
    tile.outerIndex = int64(blockIdx.x) * plan.width;
  }
  tile.lines = min(int64(plan.width), columns ? plan.inner - tile.column : plan.outer - tile.outerIndex);
  const bool plainIn = plan.inLength == plan.n && !plan.realIn && !plan.realOut, plainOut = plan.outLength == plan.n && !plan.realOut;
  if (!plainIn) tile.load(in);
#pragma unroll 1
  for (int s = 0; s < plan.stages; s++) {
    const bool reads = s == 0 && plainIn, writes = s == plan.stages - 1 && plainOut;
    if (!reads) __syncthreads();
    switch (plan.radix[s]) {
#define RADIX(r) case r: tile.template stage<r>(s, writes, out, reads, in); break;
      RADIX(1) RADIX(2) RADIX(3) RADIX(4) RADIX(5) RADIX(6) RADIX(7) RADIX(8) RADIX(9) RADIX(10) RADIX(11) RADIX(12) RADIX(13) RADIX(16)
    }
  }
  if (plainOut) return;
  __syncthreads();
  tile.store(out);
}

// The two differ only in the registers that they may use.
//cuda:kernel threads=256 blocks=4 shared Columns=0,1
template <int columns> __device__ void fftSingle(complex64 *out, const complex64 *in, const complex64 *twiddles, const int *places, const FFTPlan &plan) {
  transform<float32, columns>(out, in, twiddles, places, plan);
}

//cuda:kernel threads=256 blocks=2 shared Columns=0,1
template <int columns> __device__ void fftDouble(complex128 *out, const complex128 *in, const complex128 *twiddles, const int *places, const FFTPlan &plan) {
  transform<float64, columns>(out, in, twiddles, places, plan);
}
