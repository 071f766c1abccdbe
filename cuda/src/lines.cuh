// Windows that slide along one axis of an (outer, n, inner) array. A filter says how to load an element as its own
// type K, how to make a run of neighbouring results from what lies at 0, 1, 2... from the first one's window, and how
// to store one.
#pragma once
#include "border.cuh"

// Weighted is the linear filter.
template <class T> struct Weighted {
  const T *weights;

  INLINE T load(T v) const { return v; }
  INLINE T store(T v) const { return v; }

  // Neighbouring sums share their inputs, which go round a ring of registers.
  template <int run, class F> INLINE void make(T (&sums)[run], int taps, F at) const {
    T ring[run];
#pragma unroll
    for (int j = 0; j < run; j++) sums[j] = 0, ring[j] = j < run - 1 ? at(j) : 0;
    for (int first = 0; first < taps; first += run) {
#pragma unroll
      for (int k = 0; k < run; k++) {
        if (first + k >= taps) break;
        ring[(k + run - 1) % run] = at(first + k + run - 1);
        T w = weights[first + k];
#pragma unroll
        for (int j = 0; j < run; j++) sums[j] += w * ring[(k + j) % run];
      }
    }
  }
};

// overLines has each thread make a run straight from memory. It takes any shape and window.
template <int run, class K, class T, class F>
INLINE void overLines(T *out, const T *in, F filter, int taps, int before, int border, int64 outer, int n, int64 inner) {
  int groups = (n + run - 1) / run;
  for (int64 t = firstItem(); t < outer * groups * inner; t += itemStride()) {
    int64 row = t / inner, o = row / groups, base = o * n * inner + (t - row * inner);
    int first = int(row - o * groups) * run, from = first - before;
    K results[run];
    if (from >= 0 && from + taps + run - 1 <= n) {
      const T *p = in + base + from * inner;
      filter.make(results, taps, [&](int k) { return filter.load(p[k * inner]); });
    } else {
      filter.make(results, taps, [&](int k) {
        int i = inside(from + k, n, border);
        return filter.load(i < 0 ? T(0) : in[base + i * inner]);
      });
    }
#pragma unroll
    for (int j = 0; j < run; j++)
      if (first + j < n) out[base + (first + j) * inner] = filter.store(results[j]);
  }
}

// overTiles has a block of 256 threads copy 128 places of 32 lines, with their border, to shared memory, which holds
// 33 * (127 + taps) of K. Each lane then works on one line, whichever way the lines lie in memory.
template <class K, class T, class F>
INLINE void overTiles(T *out, const T *in, F filter, int taps, int before, int border, int64 outer, int n, int64 inner) {
  constexpr int run = 16, length = 128, pitch = 33, batch = 8; // a batch of loads is in flight at once
  K *tile = static_cast<K *>(dynamicShared());
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, pieces = (n + length - 1) / length;
  const int64 lines = outer * inner;
  for (int64 b = blockIdx.x; b < (lines + 31) / 32 * pieces; b += gridDim.x) {
    const int64 group = b / pieces, line = min(group * 32 + lane, lines - 1);
    const int first = int(b - group * pieces) * length, count = min(length, n - first), span = (count + run - 1) / run * run + taps - 1;
    const int64 base = inner == 1 ? 0 : line / inner * (n - 1) * inner + line;
    T v[batch];
    if (inner == 1) {
      const T *rows[4];
#pragma unroll
      for (int r = 0; r < 4; r++) rows[r] = in + min(group * 32 + warp * 4 + r, lines - 1) * n;
      for (int k = lane; k < span; k += 64) {
        const int i[2] = {inside(first - before + k, n, border), k + 32 < span ? inside(first - before + k + 32, n, border) : -1};
#pragma unroll
        for (int j = 0; j < batch; j++) v[j] = i[j / 4] < 0 ? T(0) : rows[j % 4][i[j / 4]];
#pragma unroll
        for (int j = 0; j < batch; j++)
          if (k + j / 4 * 32 < span) tile[(k + j / 4 * 32) * pitch + warp * 4 + j % 4] = filter.load(v[j]);
      }
    } else {
      for (int k = warp * batch; k < span; k += 8 * batch) {
        if (int from = first - before + k; from >= 0 && from + batch <= n) {
          const T *p = in + base + from * inner;
#pragma unroll
          for (int j = 0; j < batch; j++) v[j] = p[j * inner];
        } else {
#pragma unroll
          for (int j = 0; j < batch; j++) {
            int i = k + j < span ? inside(from + j, n, border) : -1;
            v[j] = i < 0 ? T(0) : in[base + i * inner];
          }
        }
#pragma unroll
        for (int j = 0; j < batch; j++)
          if (k + j < span) tile[(k + j) * pitch + lane] = filter.load(v[j]);
      }
    }
    __syncthreads();
    K results[run], *mine = tile + warp * run * pitch + lane;
    const bool active = warp * run < count;
    if (active) filter.make(results, taps, [&](int k) { return mine[k * pitch]; });
    __syncthreads();
    if (inner == 1) {
#pragma unroll
      for (int j = 0; j < run; j++)
        if (active) mine[j * pitch] = results[j];
      __syncthreads();
#pragma unroll
      for (int j = 0; j < run; j++) {
        int r = warp * 4 + j / 4, k = j % 4 * 32 + lane;
        if (group * 32 + r < lines && k < count) out[(group * 32 + r) * n + first + k] = filter.store(tile[k * pitch + r]);
      }
      __syncthreads();
    } else if (group * 32 + lane < lines) {
      T *p = out + base + (first + warp * run) * inner;
#pragma unroll
      for (int j = 0; j < run; j++)
        if (warp * run + j < count) p[j * inner] = filter.store(results[j]);
    }
  }
}
