// Euclidean and geodesic distances.
//cuda:flags --fmad=false
#include "types.cuh"

// out[i] = the least of in[j] + (spacing * (i - j))^2 along one axis, and which[i] = that j, or -1 if all are infinite.
// j never falls as i rises. So a launch does every stride'th place, and searches only between the answers of the
// launch before, whose stride was coarse. In the first, coarse is 0.
//cuda:kernel threads=256
__device__ void nearestAlong(float64 *out, int32 *which, const float64 *in, float64 spacing, int stride, int coarse, int64 outer, int n, int64 inner) {
  const int places = (n + stride - 1) / stride;
  for (int64 t = firstItem(); t < outer * places * inner; t += itemStride()) {
    const int64 row = t / inner, o = row / places, base = o * n * inner + (t - row * inner);
    const int i = int(row - o * places) * stride, left = i & -coarse;
    int low = 0, high = n - 1, found = -1;
    if (coarse) {
      if (left == i) continue;
      const int a = which[base + left * inner], b = coarse < n - left ? which[base + (left + coarse) * inner] : high;
      low = min(a, b), high = max(a, b); // rounding can swap two that tie
    }
    float64 best = INFINITY;
    auto consider = [&](int j) {
      const float64 step = spacing * (i - j), square = step * step;
      if (square >= best) return false;
      if (float64 sum = in[base + j * inner] + square; sum < best) best = sum, found = j;
      return true;
    };
    if (low >= 0) {
      const int middle = min(max(i, low), high);
      consider(middle), consider(low), consider(high);
      for (int j = middle - 1; j > low && consider(j);) j--;
      for (int j = middle + 1; j < high && consider(j);) j++;
    }
    out[base + i * inner] = best, which[base + i * inner] = found;
  }
}

// The steps to a voxel's neighbours in a flat array, and half their lengths.
//cuda:export
struct GeodesicSteps {
  float64 halves[26];
  int32 offsets[26];
  int32 count;
  int32 reach; // the largest offset
};

// Lowers each distance to the least by way of a neighbour, if that is within the limit, and then sets *changed.
// It works in place, since any order ends at the same distances. Voxels within the reach of either end are walls.
//cuda:kernel threads=256 T=floats
template <class T> __device__ void geodesicStep(T *d, int32 *changed, const T *costs, const GeodesicSteps &steps, float64 limit, int n) {
  for (int64 i = firstItem() + steps.reach; i < n - steps.reach; i += itemStride()) {
    const T own = costs[i], before = d[i];
    T best = before;
#pragma unroll
    for (int k = 0; k < 26; k++)
      if (k < steps.count) best = fmin(best, (d + i)[steps.offsets[k]] + (__ldg(costs + i + steps.offsets[k]) + own) * T(steps.halves[k]));
    if (best < before && best <= T(limit)) d[i] = best, *changed = 1;
  }
}
