// The median of a cube of 3 or 5, on padded input as in window.cuh. There is no NaN. Neighbours along z share most of
// their planes, so a thread sorts each plane's square once, and merges those that two neighbours share once.
#include "extent.cuh"

// Values in registers.
template <int n> struct Values {
  float32 at[n ? n : 1];

  template <int first, int count, int step> INLINE Values<count> part() const {
    Values<count> some = {};
#pragma unroll
    for (int i = 0; i < count; i++) some.at[i] = at[first + i * step];
    return some;
  }
};

// Batcher's odd-even merge of two sorted lists. The compiler drops what leads to no value that is used.
template <int m, int n> INLINE Values<m + n> merged(const Values<m> &a, const Values<n> &b) {
  if constexpr (m == 0) return b;
  else if constexpr (n == 0) return a;
  else if constexpr (m + n == 2) return {{fmin(a.at[0], b.at[0]), fmax(a.at[0], b.at[0])}};
  else {
    constexpr int pairs = (m + n - 1) / 2;
    const auto evens = merged(a.template part<0, (m + 1) / 2, 2>(), b.template part<0, (n + 1) / 2, 2>());
    const auto odds = merged(a.template part<1, m / 2, 2>(), b.template part<1, n / 2, 2>());
    Values<m + n> all;
    all.at[0] = evens.at[0];
#pragma unroll
    for (int i = 0; i < pairs; i++) all.at[2 * i + 1] = fmin(odds.at[i], evens.at[i + 1]), all.at[2 * i + 2] = fmax(odds.at[i], evens.at[i + 1]);
    if constexpr (m % 2 == 1 && n % 2 == 1) all.at[m + n - 1] = evens.at[pairs + 1];
    if constexpr (m % 2 == 0 && n % 2 == 0) all.at[m + n - 1] = odds.at[pairs];
    return all;
  }
}

template <int n> INLINE Values<n> sorted(const Values<n> &a) {
  if constexpr (n == 1) return a;
  else return merged(sorted(a.template part<0, n / 2, 1>()), sorted(a.template part<n / 2, n - n / 2, 1>()));
}

// The median of two sorted lists: the least top of all the ways to take the lower half from both.
template <int m, int n> INLINE float32 middle(const Values<m> &many, const Values<n> &few) {
  float32 least = many.at[(m + n) / 2];
#pragma unroll
  for (int j = 0; j < n; j++) least = fmin(least, fmax(many.at[(m + n) / 2 - 1 - j], few.at[j]));
  return least;
}

// A thread goes through so many planes, two at a time.
//cuda:kernel threads=128 Side=3,5
template <int side> __device__ void medianOfCube(float32 *out, const float32 *in, Extent n, Extent padded, int planes) {
  const Extent groups = {(n.z + planes - 1) / planes, n.y, n.x};
  if (firstItem() >= voxels(groups)) return;
  const Extent p = positionOf(groups, firstItem());
  auto square = [&](int z) {
    const float32 *corner = in + offsetOf(padded, min(z, padded.z - 1), p.y, p.x);
    Values<side * side> values;
#pragma unroll
    for (int k = 0; k < side * side; k++) values.at[k] = (corner + int64(k / side) * padded.x)[k % side];
    return sorted(values);
  };
  int z = p.z * planes;
  const int end = min(z + planes, n.z);
  auto finish = [&](const auto &shared, const auto &oldest, auto &newest) {
    out[offsetOf(n, z, p.y, p.x)] = middle(shared, oldest);
    newest = square(z + side);
    if (z + 1 < end) out[offsetOf(n, z + 1, p.y, p.x)] = middle(shared, newest);
  };
  auto oldest = square(z), newest = square(z + 1);
  if constexpr (side == 3) {
    for (; z < end; z += 2) {
      const auto next = square(z + 2);
      finish(merged(newest, next), oldest, newest);
      oldest = next;
    }
  } else {
    auto centre = square(z + 2);
    auto older = merged(newest, centre);
    for (newest = square(z + 3); z < end; z += 2) {
      const auto next = square(z + 4);
      const auto newer = merged(newest, next);
      finish(merged(older, newer), oldest, newest);
      oldest = centre, centre = next, older = newer;
    }
  }
}
