// The sparse product, and the steps that conjugate gradients and BiCGStab are made of. The scalars stay on the
// device: the last block of a launch to finish adds up the blocks' sums, in a fixed order, and works out what follows.
#include "block.cuh"

//cuda:export
struct SparseShape {
  int rows;
  int size;  // of a block
  int lanes; // threads that share a row: a power of two up to 32
};

// How columns are kept. Near ones are int16 steps from the diagonal, and are for matrices too large for the cache: these
// are read past it, which leaves it to the vectors.
//cuda:export
enum SparseLayout { SparsePlain, SparseBlocked, SparseNear };

// The value of one row, in the first of its lanes. Every thread of the warp calls it.
template <int layout, class T>
INLINE T rowProduct(int64 row, const int32 *starts, const int32 *columns, const T *values, const T *x, const SparseShape &m) {
  T sum = 0;
  int lane = threadIdx.x & (m.lanes - 1);
  if (row < m.rows && layout == SparseBlocked) {
    int r = int(row) / m.size, within = int(row) % m.size;
    for (int64 k = starts[r] + lane; k < starts[r + 1]; k += m.lanes)
      for (int c = 0; c < m.size; c++) sum += values[(k * m.size + within) * m.size + c] * x[columns[k] * m.size + c];
  } else if (row < m.rows) {
    // All of a batch's loads are issued before any is used.
    constexpr int batch = 4;
    for (uint32 k = starts[row] + lane, end = starts[row + 1]; k < end; k += batch * m.lanes) {
      int column[batch];
      T value[batch];
      for (int j = 0; j < batch; j++) {
        bool in = k + j * m.lanes < end;
        if (layout == SparseNear) {
          const int step = in ? __ldcs(reinterpret_cast<const int16 *>(columns) + k + j * m.lanes) : -1 - int(row);
          column[j] = int(row) + step, value[j] = in ? __ldcs(values + k + j * m.lanes) : 0;
        } else {
          column[j] = in ? columns[k + j * m.lanes] : -1, value[j] = in ? values[k + j * m.lanes] : 0;
        }
      }
      for (int j = 0; j < batch; j++) sum += value[j] * (column[j] < 0 ? 0 : x[column[j]]);
    }
  }
  for (int delta = m.lanes / 2; delta > 0; delta /= 2) sum += __shfl_down_sync(allLanes, sum, delta);
  return sum;
}

template <int layout, class T, class F>
INLINE void eachRow(const int32 *starts, const int32 *columns, const T *values, const T *x, const SparseShape &m, F use) {
  int shift = 31 - __clz(m.lanes);
  for (int64 first = int64(blockIdx.x) * blockDim.x; first >> shift < m.rows; first += itemStride()) {
    int64 row = (first + threadIdx.x) >> shift;
    T sum = rowProduct<layout>(row, starts, columns, values, x, m);
    if (row < m.rows && (threadIdx.x & (m.lanes - 1)) == 0) use(row, sum);
  }
}

// y = A x for each vector of a batch
//cuda:kernel threads=256 blocks=8 T=floats Blocked=0,1
template <class T, int blocked>
__device__ void sparseMultiply(T *y, const int32 *starts, const int32 *columns, const T *values, const T *x, const SparseShape &m, int64 length, int batch) {
  for (int64 b = blockIdx.y; b < batch; b += gridDim.y)
    eachRow<blocked>(starts, columns, values, x + b * length, m, [&](int64 row, T sum) { y[b * m.rows + row] = sum; });
}

// steps = each column less its row. far is set if one does not fit.
//cuda:kernel threads=256 T=int16
template <class T>
__device__ void sparseSteps(T *steps, int32 *far, const int32 *starts, const int32 *columns, const SparseShape &m) {
  for (int64 item = firstItem(); item / m.lanes < m.rows; item += itemStride())
    for (int64 row = item / m.lanes, k = starts[row] + item % m.lanes; k < starts[row + 1]; k += m.lanes) {
      steps[k] = columns[k] - row;
      if (steps[k] != columns[k] - row) *far = 1;
    }
}

constexpr int largestBlock = 8;

// inverse = the inverses of the diagonal blocks of the given size, by Gauss-Jordan elimination with pivoting.
// faults[0] falls to the first row with a singular block, and faults[1] to the first whose diagonal is not positive.
//cuda:kernel threads=128 T=floats
template <class T>
__device__ void sparseInvertDiagonal(T *inverse, int32 *faults, const int32 *starts, const int32 *columns, const T *values, const SparseShape &m, int size) {
  for (int64 first = firstItem() * size; first < m.rows; first += itemStride() * size) {
    float64 a[largestBlock][2 * largestBlock];
    for (int i = 0; i < size; i++) {
      int row = first + i;
      for (int j = 0; j < 2 * size; j++) a[i][j] = j == size + i;
      for (int64 k = starts[row / m.size]; k < starts[row / m.size + 1]; k++)
        for (int c = 0; c < m.size; c++) {
          int64 j = columns[k] * m.size + c - first;
          if (j >= 0 && j < size) a[i][j] = values[(k * m.size + row % m.size) * m.size + c];
        }
      if (!(a[i][i] > 0)) atomicMin(&faults[1], row);
    }
    for (int i = 0; i < size; i++) {
      int pivot = i;
      for (int r = i + 1; r < size; r++)
        if (fabs(a[r][i]) > fabs(a[pivot][i])) pivot = r;
      float64 scale = a[pivot][i];
      if (scale == 0) atomicMin(&faults[0], int(first));
      for (int j = 0; j < 2 * size; j++) {
        float64 v = a[pivot][j] / scale;
        a[pivot][j] = a[i][j], a[i][j] = v;
      }
      for (int r = 0; r < size; r++) {
        float64 factor = r == i ? 0 : a[r][i];
        for (int j = 0; j < 2 * size; j++) a[r][j] -= factor * a[i][j];
      }
    }
    for (int e = 0; e < size * size; e++) inverse[first * size + e] = a[e / size][size + e % size];
  }
}

// What a launch's two sums are for.
//cuda:export
enum KrylovPhase { PhaseStart, PhaseCurvature, PhaseConjugate, PhaseAlpha, PhaseHalf, PhaseOmega, PhaseStabilise };

//cuda:export
enum KrylovStatus { KrylovRunning, KrylovConverged, KrylovExhausted, KrylovIndefinite, KrylovBrokeDown };

//cuda:export
struct KrylovState {
  float64 rho;
  float64 alpha;
  float64 beta;
  float64 omega;
  float64 step;   // what krylovUpdate moves by: alpha or omega
  float64 target; // the squared residual to reach
  int iteration;
  int limit;
  KrylovStatus status;
  int finished; // blocks of the launch in progress
};

// history is a ring of the squared residuals, which the host empties in time.
constexpr int historyLength = 64;

INLINE void advance(KrylovState &s, float64 *history, KrylovPhase phase, float64 a, float64 b) {
  switch (phase) {
    case PhaseCurvature:
      if (a <= 0 || s.rho <= 0) s.status = KrylovIndefinite;
      s.step = s.alpha = s.rho / a;
      break;
    case PhaseAlpha: s.step = s.alpha = s.rho / a; break;
    case PhaseOmega: s.step = s.omega = a / b; break;
    case PhaseHalf:
      if (b > s.target) return;
      [[fallthrough]];
    default:
      s.beta = phase == PhaseStart ? 0 : a / s.rho * (phase == PhaseStabilise ? s.alpha / s.omega : 1);
      s.rho = a;
      s.iteration += phase != PhaseStart;
      history[s.iteration % historyLength] = b;
      if (b <= s.target) s.status = KrylovConverged;
      else if (s.iteration >= s.limit) s.status = KrylovExhausted;
  }
  if (s.status == KrylovRunning && !(fabs(s.step) < INFINITY && fabs(s.beta) < INFINITY)) s.status = KrylovBrokeDown;
}

INLINE void finish(KrylovState *s, float64 *history, complex128 *sums, KrylovPhase phase, float64 a, float64 b) {
  complex128 pair = blockSum(complex128{a, b});
  bool last = false;
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = pair;
    __threadfence();
    last = atomicAdd(&s->finished, 1) == int(gridDim.x) - 1;
  }
  if (!__syncthreads_or(last)) return;
  __threadfence();
  pair = {};
  for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x) pair = pair + complex128{__ldcg(&sums[i].re), __ldcg(&sums[i].im)};
  pair = blockSum(pair);
  if (threadIdx.x == 0) s->finished = 0, advance(*s, history, phase, pair.re, pair.im);
}

// y = A x, with the sums y.u and y.y
//cuda:kernel threads=256 blocks=6 T=floats Layout=0,1,2
template <class T, int layout>
__device__ void krylovMultiply(T *y, const int32 *starts, const int32 *columns, const T *values, const T *x, const T *u, const SparseShape &m,
                               KrylovState *s, float64 *history, complex128 *sums, KrylovPhase phase) {
  if (s->status != KrylovRunning) return;
  float64 a = 0, b = 0;
  eachRow<layout>(starts, columns, values, x, m, [&](int64 row, T sum) {
    y[row] = sum;
    a += float64(sum) * u[row], b += float64(sum) * sum;
  });
  finish(s, history, sums, phase, a, b);
}

// Row i of the block that starts at first, of the preconditioner times v.
template <class T> INLINE T precondition(const T *inverse, const T *v, int64 first, int64 i, int64 end, int size) {
  T sum = 0;
  for (int64 j = first; j < end; j++) sum += inverse[i * size + j - first] * v[j];
  return sum;
}

// x += step d; r -= step q; z = M r, if there is a z; with the sums r.w, or r.z if there is no w, and r.r
//cuda:kernel threads=256 T=floats
template <class T>
__device__ void krylovUpdate(T *x, T *r, T *z, const T *d, const T *q, const T *w, const T *inverse, int size, int n,
                             KrylovState *s, float64 *history, complex128 *sums, KrylovPhase phase) {
  if (s->status != KrylovRunning) return;
  T step = s->step;
  float64 a = 0, b = 0;
  auto account = [&](int64 i, T residual, T preconditioned) {
    if (z) z[i] = preconditioned;
    a += float64(residual) * (w ? w[i] : preconditioned), b += float64(residual) * residual;
  };
  if (size == 1) {
#pragma unroll 2
    for (int64 i = firstItem(); i < n; i += itemStride()) {
      T position = x[i] + step * d[i], residual = r[i] - step * q[i], scale = inverse[i];
      x[i] = position, r[i] = residual;
      account(i, residual, scale * residual);
    }
  } else if (size == 2 || size == 4) {
    // A thread for each row, and a block's threads pass their residuals round.
    for (int64 first = int64(blockIdx.x) * blockDim.x; first < n; first += itemStride()) {
      int64 i = first + threadIdx.x;
      T residual = 0, factors[4] = {};
      if (i < n) {
        for (int j = 0; j < 4; j++) factors[j] = j < size ? inverse[i * size + ((i ^ j) & (size - 1))] : 0;
        T position = x[i] + step * d[i];
        residual = r[i] - step * q[i];
        x[i] = position, r[i] = residual;
      }
      T preconditioned = factors[0] * residual;
      for (int j = 1; j < 4; j++)
        if (j < size) preconditioned += factors[j] * __shfl_xor_sync(allLanes, residual, j);
      if (i < n) account(i, residual, preconditioned);
    }
  } else {
    for (int64 first = firstItem() * size; first < n; first += itemStride() * size) {
      int64 end = first + size;
      for (int64 i = first; i < end; i++) x[i] += step * d[i], r[i] -= step * q[i];
      for (int64 i = first; i < end; i++) account(i, r[i], precondition(inverse, r, first, i, end, size));
    }
  }
  finish(s, history, sums, phase, a, b);
}

// p = base + beta p; or if there is a v, p = base + beta (p - omega v) and y = M p
//cuda:kernel threads=256 T=floats
template <class T> __device__ void krylovTurn(T *p, T *y, const T *base, const T *v, const T *inverse, int size, int n, const KrylovState *s) {
  if (s->status != KrylovRunning) return;
  T beta = s->beta, omega = s->omega;
  if (!v) {
#pragma unroll 2
    for (int64 i = firstItem(); i < n; i += itemStride()) p[i] = base[i] + beta * p[i];
    return;
  }
  for (int64 first = firstItem() * size; first < n; first += itemStride() * size) {
    int64 end = first + size;
    for (int64 i = first; i < end; i++) p[i] = base[i] + beta * (p[i] - omega * v[i]);
    for (int64 i = first; i < end; i++) y[i] = precondition(inverse, p, first, i, end, size);
  }
}
