// From each line's motion over time to the speed of a shear wave: the spline, the Radon sum and the quality.
#include "block.cuh"

// A natural cubic spline's curvatures solve M[i-1] + 4M[i] + M[i+1] = bend(i), with M = 0 at both ends.
template <class T> INLINE T bend(const T *y, int i, int n) { return i > 0 && i < n - 1 ? 6 * (y[i - 1] - 2 * y[i] + y[i + 1]) : 0; }

// Parallel cyclic reduction, a block for each trace. For each round, factors has the multiples of the rows before and
// after that each row takes in; then it has the reciprocals of the last diagonal.
//cuda:kernel threads=128 shared T=floats
template <class T> __device__ void arfiReduce(T *curvatures, const T *traces, const T *factors, int n, int rounds) {
  const int64 first = int64(blockIdx.x) * n;
  T *now = static_cast<T *>(dynamicShared()), *next = now + n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) now[i] = bend(traces + first, i, n);
  for (int round = 0; round < rounds; round++, factors += 2 * n) {
    __syncthreads();
    const int stride = 1 << round;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
      next[i] = now[i] + factors[i] * now[max(i - stride, 0)] + factors[n + i] * now[min(i + stride, n - 1)];
    T *done = now;
    now = next, next = done;
  }
  for (int i = threadIdx.x; i < n; i += blockDim.x) curvatures[first + i] = now[i] * factors[i];
}

// The same by LU, a thread for each trace. factors has the reciprocals of the pivots.
//cuda:kernel threads=32 T=floats
template <class T> __device__ void arfiEliminate(T *curvatures, const T *traces, const T *factors, int n, int64 count) {
  for (int64 trace = firstItem(); trace < count; trace += itemStride()) {
    T *m = curvatures + trace * n, last = 0;
    for (int i = 0; i < n; i++) m[i] = last = (bend(traces + trace * n, i, n) - last) * factors[i];
    for (int i = n - 2; i > 0; i--) m[i] = last = m[i] - factors[i] * last;
  }
}

//cuda:kernel threads=256 T=floats
template <class T> __device__ void arfiInterpolate(T *fine, const T *traces, const T *curvatures, int n, int factor, int64 count) {
  const int points = (n - 1) * factor + 1;
  for (int64 item = firstItem(); item < count * points; item += itemStride()) {
    const int point = item % points, i = min(point / factor, n - 2);
    const T *y = traces + item / points * n + i, *m = curvatures + item / points * n + i;
    const T t = T(point - i * factor) / factor, s = 1 - t;
    fine[item] = s * y[0] + t * y[1] + ((s * s * s - s) * m[0] + (t * t * t - t) * m[1]) / 6;
  }
}

//cuda:export
struct ARFIPaths {
  int64 boxes;
  int lines;
  int points;   // of a trace
  int shortest; // delay from the first line to the last, in points
  int delays;
  float64 pace; // speed times delay
};

// sums[box][delay] is the largest sum along a straight path with that delay. A warp takes all the starts.
//cuda:kernel threads=128 T=floats
template <class T> __device__ void arfiRadon(T *sums, const T *traces, const ARFIPaths &p) {
  const int gaps = p.lines - 1;
  for (int64 item = firstItem() / 32; item < p.boxes * p.delays; item += itemStride() / 32) {
    const int delay = p.shortest + item % p.delays, whole = delay / gaps, part = delay % gaps;
    const T *box = traces + item / p.delays * p.lines * p.points, share = T(1) / gaps;
    T best = -INFINITY;
    for (int start = threadIdx.x % 32; start + delay < p.points; start += 32) {
      const T *y = box + start;
      T sum = 0;
      for (int line = 0, rest = 0; line <= gaps; line++) {
        sum += rest ? y[0] * ((gaps - rest) * share) + y[1] * (rest * share) : y[0];
        y += p.points + whole, rest += part;
        if (rest >= gaps) y++, rest -= gaps;
      }
      best = max(best, sum);
    }
    best = warpReduce(best, [](T a, T b) { return max(a, b); });
    if (threadIdx.x % 32 == 0) sums[item] = best;
  }
}

// The speed at the vertex of a parabola through the first of the largest sums. A block takes a box.
//cuda:kernel threads=128 T=floats
template <class T> __device__ void arfiCrest(T *speeds, const T *sums, const T *traces, const ARFIPaths &p) {
  struct Crest { T sum; int at; };
  const int64 box = blockIdx.x, values = int64(p.lines) * p.points;
  int broken = 0;
  for (int64 i = threadIdx.x; i < values; i += blockDim.x) broken |= !std::isfinite(traces[box * values + i]);
  broken = __syncthreads_or(broken);
  const T *g = sums + box * p.delays;
  Crest c{-INFINITY, 0};
  for (int i = threadIdx.x; i < p.delays; i += blockDim.x)
    if (g[i] > c.sum) c = {g[i], i};
  c = blockReduce(c, [](Crest a, Crest b) { return b.sum > a.sum || (b.sum == a.sum && b.at < a.at) ? b : a; });
  if (threadIdx.x > 0) return;
  if (broken || c.at == 0 || c.at == p.delays - 1) {
    speeds[box] = NAN;
    return;
  }
  const float64 before = g[c.at - 1], after = g[c.at + 1];
  speeds[box] = p.pace / (p.shortest + c.at + (before - after) / (2 * (before - 2 * float64(c.sum) + after)));
}

// likeness[box][line - 1] is Pearson's correlation of the first line with a later one, moved back by the wave's delay.
//cuda:kernel threads=128 T=floats
template <class T> __device__ void arfiLikeness(T *likeness, const T *traces, const T *speeds, const ARFIPaths &p) {
  struct Sums { float64 x, y, xx, yy, xy; };
  const int gaps = p.lines - 1;
  for (int64 item = firstItem() / 32; item < p.boxes * gaps; item += itemStride() / 32) {
    const int line = 1 + item % gaps;
    const float64 delay = std::rint(p.pace / speeds[item / gaps] * line / gaps);
    const int n = delay >= 0 && delay < p.points ? p.points - int(delay) : 0;
    const T *first = traces + item / gaps * p.lines * p.points, *other = first + int64(line + 1) * p.points - n;
    Sums s{};
    for (int i = threadIdx.x % 32; i < n; i += 32) {
      const float64 x = float64(first[i]) - first[0], y = float64(other[i]) - other[0];
      s = {s.x + x, s.y + y, s.xx + x * x, s.yy + y * y, s.xy + x * y};
    }
    s = warpReduce(s, [](Sums a, Sums b) { return Sums{a.x + b.x, a.y + b.y, a.xx + b.xx, a.yy + b.yy, a.xy + b.xy}; });
    const float64 r = (n * s.xy - s.x * s.y) / std::sqrt((n * s.xx - s.x * s.x) * (n * s.yy - s.y * s.y));
    if (threadIdx.x % 32 == 0) likeness[item] = std::isfinite(r) ? r : 0;
  }
}
