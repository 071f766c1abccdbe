// Matrices in the factored form of sparse.Kronecker, whose Pattern names these arrays.
#include "krylov.cu"

// out += the block of an entry
INLINE void addBlock(float64 *out, complex128 weights, const float64 *blocks, int kind, int size) {
  const float64 *d = blocks + int64(kind) * (size + size * size), *c = d + size;
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) out[i * size + j] += weights.im * c[i * size + j] + (i == j ? weights.re * d[i] : 0);
}

// Adds the block of each entry to its own place in values, or if diagonal is set, those on the diagonal to their row's.
//cuda:kernel threads=256
__device__ void kroneckerExpand(float64 *values, const int32 *rows, const int32 *runs, const int32 *kinds, const complex128 *weights,
                                const float64 *blocks, int size, int diagonal, int64 n) {
  constexpr int lanes = 4;
  for (int64 item = firstItem(); item < n * lanes; item += itemStride()) {
    int64 row = item / lanes, lane = item % lanes;
    for (int run = rows[row]; run < rows[row + 1]; run++)
      for (int64 e = runs[run] + lane, end = diagonal ? runs[run] + 1 : runs[run + 1]; e < end; e += lanes)
        addBlock(values + (diagonal ? row : e) * size * size, weights[e], blocks, kinds[run], size);
  }
}

// y = A x for n block rows; and if there is a state, with the sum y.x. Four threads share a block row.
//cuda:kernel threads=256 blocks=4 Size=2,4
template <int size>
__device__ void kroneckerMultiply(float64 *y, const int32 *rows, const int32 *runs, const int32 *kinds, const int32 *columns,
                                  const complex128 *weights, const float64 *blocks, const float64 *x, int64 n, KrylovState *s,
                                  float64 *history, complex128 *sums) {
  if (s && s->status != KrylovRunning) return;
  constexpr int lanes = 4, pairs = size / 2;
  const complex128 *xPairs = reinterpret_cast<const complex128 *>(x);
  int lane = threadIdx.x % lanes;
  float64 dot = 0;
  for (int64 first = int64(blockIdx.x) * blockDim.x; first < n * lanes; first += itemStride()) {
    int64 row = (first + threadIdx.x) / lanes;
    float64 total[size] = {};
    for (int run = row < n ? rows[row] : 0, last = row < n ? rows[row + 1] : 0; run < last; run++) {
      const float64 *d = blocks + int64(kinds[run]) * (size + size * size), *c = d + size;
      float64 u[size] = {}, v[size] = {};
      // Two entries at a time, so that their loads overlap.
      for (int e = runs[run] + lane, end = runs[run + 1]; e < end; e += 2 * lanes) {
        int other = e + lanes < end ? e + lanes : e;
        int64 column[2] = {columns[e], columns[other]};
        complex128 w[2] = {weights[e], other == e ? complex128{} : weights[other]};
        for (int k = 0; k < 2; k++)
          for (int p = 0; p < pairs; p++) {
            complex128 pair = xPairs[column[k] * pairs + p];
            u[2 * p] += w[k].re * pair.re, u[2 * p + 1] += w[k].re * pair.im;
            v[2 * p] += w[k].im * pair.re, v[2 * p + 1] += w[k].im * pair.im;
          }
      }
      for (int i = 0; i < size; i++) {
        total[i] += d[i] * u[i];
        for (int p = 0; p < pairs; p++) {
          complex128 pair = reinterpret_cast<const complex128 *>(c)[i * pairs + p];
          total[i] += pair.re * v[2 * p] + pair.im * v[2 * p + 1];
        }
      }
    }
    // Each exchange halves what a thread holds, which leaves row i of the block in lane i.
    bool upper = lane & 2, odd = lane & 1;
    for (int i = 0; i < 2; i++) {
      float64 low = total[i], high = total[size - 2 + i];
      total[i] = (upper ? high : low) + __shfl_xor_sync(allLanes, upper ? low : high, 2);
    }
    float64 sum = (odd ? total[1] : total[0]) + __shfl_xor_sync(allLanes, odd ? total[0] : total[1], 1);
    if (row < n && lane < size) y[row * size + lane] = sum, dot += sum * x[row * size + lane];
  }
  if (s) finish(s, history, sums, PhaseCurvature, dot, 0);
}
