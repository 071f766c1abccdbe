// Speckle tracking: the shift of each window from one frame to the next.
#include "block.cuh"

template <class T> INLINE Complex<T> fromLaneAcross(Complex<T> v, int flip) {
  return {__shfl_xor_sync(allLanes, v.re, flip), __shfl_xor_sync(allLanes, v.im, flip)};
}

//cuda:export
enum ARFIEstimator { ARFICorrelation, ARFIKasai, ARFILoupas };

//cuda:export
struct ARFIWindows {
  int64 pairs; // of neighbouring frames, in all lines
  int frames;  // of a line
  int samples; // of a frame
  int first;   // where the first window starts
  int count;
  int length;
  int hop;
  int lags;    // each way
  int estimator;
  float64 carrier; // radians a sample
};

template <class T> INLINE T wrapped(T angle) {
  constexpr T circle = 6.283185307179586476925;
  return angle - circle * std::rint(angle * (1 / circle));
}

template <class T> INLINE T phaseOf(Complex<T> z) { return std::atan2(z.im, z.re); }

// sum += conj(a) * b, and its real part alone, as fused multiply-adds.
template <class T> INLINE void addReal(T &sum, Complex<T> a, Complex<T> b) { sum += a.re * b.re, sum += a.im * b.im; }
template <class T> INLINE void addProduct(Complex<T> &sum, Complex<T> a, Complex<T> b) {
  addReal(sum.re, a, b);
  sum.im += a.re * b.im, sum.im -= a.im * b.re;
}

// A Match is a window's correlation at its best lag and on both sides, and its energy in the two frames.
template <class T> struct Match {
  Complex<T> before, at, after;
  T energyA, energyB;

  INLINE void add(Complex<T> a, Complex<T> earlier, Complex<T> b, Complex<T> later) {
    addProduct(before, a, earlier), addProduct(at, a, b), addProduct(after, a, later);
    addReal(energyA, a, a), addReal(energyB, b, b);
  }

  // The mean slope of the phase from the lag to its zero, on a parabola through the three phases.
  INLINE T slope() const {
    const T phase = phaseOf(at), up = wrapped(phaseOf(after) - phase), down = wrapped(phase - phaseOf(before)), mean = (up + down) / 2;
    return mean + (up - down) / 2 * max(T(-1), min(T(1), -phase / mean));
  }

  // The shift is where the phase, rising by slope a sample, crosses zero.
  INLINE void store(T *shift, T *coefficient, int lag, T slope) const {
    Complex<T> unit = at * (1 / (std::sqrt(energyA) * std::sqrt(energyB)));
    T size = std::sqrt(unit.re * unit.re + unit.im * unit.im);
    bool valid = slope > 0 && size > 0;
    *shift = valid ? lag - phaseOf(at) / slope : T(NAN);
    *coefficient = valid ? size : 0;
  }
};

template <class T> INLINE const Complex<T> *earlierFrame(const Complex<T> *signal, int64 pair, const ARFIWindows &w) {
  return signal + (pair + pair / (w.frames - 1)) * w.samples;
}

// Any estimator and any windows: a team of 8 threads takes one window.
//cuda:kernel threads=128 T=floats
template <class T> __device__ void arfiTrack(T *shifts, T *coefficients, const Complex<T> *signal, const ARFIWindows &w) {
  using C = Complex<T>;
  constexpr int team = 8;
  const int member = threadIdx.x % team;
  const int64 items = w.pairs * w.count, item = min(firstItem() / team, items - 1);
  const C *a = earlierFrame(signal, item / w.count, w) + w.first + item % w.count * w.hop, *b = a + w.samples;
  int lag = 0;
  if (w.estimator == ARFICorrelation) {
    T best = -INFINITY;
    for (int q = 1 - w.lags + member; q < w.lags; q += team) {
      T sum = 0, energy = 0;
#pragma unroll 4
      for (int n = 0; n < w.length; n++) addReal(sum, a[n], b[n + q]), addReal(energy, b[n + q], b[n + q]);
      if (T score = sum / std::sqrt(energy); score > best) best = score, lag = q;
    }
    for (int flip = 1; flip < team; flip *= 2) {
      T score = __shfl_xor_sync(allLanes, best, flip);
      int q = __shfl_xor_sync(allLanes, lag, flip);
      if (score > best || (score == best && q < lag)) best = score, lag = q;
    }
  }

  Match<T> m{};
  for (int n = member; n < w.length; n += team) {
    if (w.estimator == ARFICorrelation) {
      m.add(a[n], b[n + lag - 1], b[n + lag], b[n + lag + 1]);
      continue;
    }
    addProduct(m.at, a[n], b[n]), addReal(m.energyA, a[n], a[n]), addReal(m.energyB, b[n], b[n]);
    if (w.estimator == ARFILoupas && n + 1 < w.length) addProduct(m.after, a[n], a[n + 1]), addProduct(m.after, b[n], b[n + 1]);
  }
  for (int flip = 1; flip < team; flip *= 2) {
    m.before = m.before + fromLaneAcross(m.before, flip), m.at = m.at + fromLaneAcross(m.at, flip);
    m.after = m.after + fromLaneAcross(m.after, flip);
    m.energyA += __shfl_xor_sync(allLanes, m.energyA, flip), m.energyB += __shfl_xor_sync(allLanes, m.energyB, flip);
  }
  if (member != 0 || firstItem() / team != item) return;
  T slope = w.carrier;
  if (w.estimator == ARFICorrelation) slope = m.slope();
  if (w.estimator == ARFILoupas) slope += wrapped(phaseOf(m.after) - slope);
  m.store(shifts + item, coefficients + item, lag, slope);
}

// Correlation for windows of 8 hops. A warp takes up to 56 windows of one pair of frames. Each lane keeps a strip of two
// hops of the earlier frame in registers and slides the later frame past it, so a product is made once for all the
// windows that share it. The search needs only real parts. In shared memory a gap after each strip spreads the banks.
//cuda:kernel threads=32 shared T=floats Hop=2,4,8
template <class T, int hop> __device__ void arfiSlide(T *shifts, T *coefficients, const Complex<T> *signal, const ARFIWindows &w) {
  using C = Complex<T>;
  constexpr int strip = 2 * hop, pitch = strip + 1, most = 56;
  const int lane = threadIdx.x, tiles = (w.count + most - 1) / most;
  const int64 pair = blockIdx.x / tiles;
  const int skipped = blockIdx.x % tiles * most, count = min(most, w.count - skipped), start = w.first + skipped * hop;
  const int top = (count - 1) / 2, rounds = (2 * w.lags + strip - 1) / strip; // top is the last lane that has a window
  C *const earlier = static_cast<C *>(dynamicShared()), *const later = earlier + (top + 5) * pitch;
  T *const weights = reinterpret_cast<T *>(later + (top + 5 + rounds) * pitch);

  // All of a batch's loads are issued before any is used.
  auto load = [&](C *to, const C *frame, int from, int strips) {
    constexpr int batch = 18;
    for (int first = lane; first < strips * strip; first += 32 * batch) {
      C v[batch];
#pragma unroll
      for (int j = 0; j < batch; j++) v[j] = frame[min(from + first + 32 * j, w.samples - 1)];
#pragma unroll
      for (int j = 0; j < batch; j++)
        if (first + 32 * j < strips * strip) to[first + unsigned(first) / strip + j * (32 + 32 / strip)] = v[j];
    }
  };
  load(earlier, earlierFrame(signal, pair, w), start, top + 5);
  load(later, earlierFrame(signal, pair, w) + w.samples, start - w.lags, top + 5 + rounds);
  __syncthreads();

  // One over the root of the energy of a window at each sample: the end of a strip, three whole ones, the start of a fifth.
  for (int s = lane; s <= top + rounds; s += 32) {
    const C *from = later + s * pitch;
    T tails[strip], sum = 0, head = 0;
#pragma unroll
    for (int i = 4 * strip - 1; i >= 0; i--) {
      addReal(sum, from[i + i / strip], from[i + i / strip]);
      if (i < strip) tails[i] = sum;
    }
#pragma unroll
    for (int i = 0; i < strip; i++) {
      weights[s * pitch + i] = rsqrt(tails[i] + head);
      addReal(head, from[4 * pitch + i], from[4 * pitch + i]);
    }
  }
  __syncthreads();

  const int mine = min(lane, top + 4) * pitch;
  const T *weight = weights + min(lane, top) * pitch;
  C a[strip], b[strip];
  T pending[hop], best[2] = {-INFINITY, -INFINITY};
  int place[2] = {1, 1}; // the lag plus w.lags
#pragma unroll
  for (int i = 0; i < strip; i++) a[i] = earlier[mine + i], b[i] = later[mine + i];
#pragma unroll
  for (int i = 0; i < hop; i++) pending[i] = weight[i];
#pragma unroll 1
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int u = 0; u < strip; u++) {
      T low = 0, high = 0;
#pragma unroll
      for (int i = 0; i < hop; i++) addReal(low, a[i], b[(i + u) % strip]), addReal(high, a[hop + i], b[(hop + i + u) % strip]);
      b[u] = later[mine + (round + 1) * pitch + u];
      const T whole = low + high, next = __shfl_down_sync(allLanes, whole, 1);
      const T middle = next + __shfl_down_sync(allLanes, whole + next, 2);
      const T ahead = weight[round * pitch + u + hop + (u + hop) / strip];
      const T scores[2] = {(whole + middle) * pending[u % hop], (high + middle + __shfl_down_sync(allLanes, low, 4)) * ahead};
      pending[u % hop] = ahead;
      const int k = round * strip + u;
#pragma unroll
      for (int j = 0; j < 2; j++)
        if (k > 0 && k < 2 * w.lags && scores[j] > best[j]) best[j] = scores[j], place[j] = k;
    }
  }

#pragma unroll 1
  for (int j = 0; j < 2 && 2 * lane + j < count; j++) {
    const unsigned k = j ? place[1] : place[0], from = (2 * lane + j) * hop;
    auto padded = [](unsigned i) { return i + i / strip; };
    Match<T> m{};
    C before = later[padded(from + k - 1)], at = later[padded(from + k)];
    const C *a = earlier + padded(from), *b = later + padded(from + k + 1);
    const int gap = strip - (from + k + 1) % strip; // the samples before b meets one
#pragma unroll 2
    for (int s = 0; s < 4; s++, a += pitch, b += pitch)
#pragma unroll
      for (int n = 0; n < strip; n++) {
        const C after = (n < gap ? b : b + 1)[n];
        m.add((n < hop ? a : a + j)[n], before, at, after);
        before = at, at = after;
      }
    const int64 item = pair * w.count + skipped + 2 * lane + j;
    m.store(shifts + item, coefficients + item, int(k) - w.lags, m.slope());
  }
}
