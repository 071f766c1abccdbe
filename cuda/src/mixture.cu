// Mixtures of Gaussians in D dimensions.
//
// A model has, for each component, its mean, the D x D lower triangle that whitens it, and the logarithm of its weighted peak.
#include "types.cuh"

constexpr int mixtureThreads = 64;

template <int D> INLINE double logTerm(const float64 *model, int k, const float32 *x) {
  const float64 *c = model + k * (D + D * D + 1);
  double sum = 0;
  for (int i = 0; i < D; i++) {
    double z = 0;
    for (int j = 0; j <= i; j++) z += c[D + i * D + j] * (x[j] - c[j]);
    sum += z * z;
  }
  return c[D + D * D] - sum / 2;
}

template <int D> INLINE double largestTerm(const float64 *model, int components, const float32 *x, int &which) {
  double top = logTerm<D>(model, which = 0, x);
  for (int k = 1; k < components; k++)
    if (double t = logTerm<D>(model, k, x); t > top) top = t, which = k;
  return top;
}

template <int D> INLINE double logDensity(const float64 *model, int components, const float32 *x) {
  int which;
  double top = largestTerm<D>(model, components, x, which), sum = 0;
  for (int k = 0; k < components; k++) sum += exp(logTerm<D>(model, k, x) - top);
  return top + log(sum);
}

//cuda:kernel threads=256 D=1,2,3,4,5,6,7,8
template <int D> __device__ void mixtureDensity(float32 *out, int32 *labels, const float32 *samples, const float64 *model, int components, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    if (out) out[i] = logDensity<D>(model, components, samples + i * D);
    if (labels) largestTerm<D>(model, components, samples + i * D, labels[i]);
  }
}

// sums(block, component) = the block's sums of r, r y and the lower triangle of r y y', where y is a sample less the
// component's mean and r its weight times its responsibility, which is 0 or 1 if hard. blockIdx.y is the component.
//cuda:kernel threads=64 D=1,2,3,4,5,6,7,8
template <int D> __device__ void mixtureMoments(float64 *sums, const float32 *samples, const float32 *weights, const float64 *model, int hard, int64 n) {
  constexpr int count = 1 + D + D * (D + 1) / 2;
  __shared__ double all[count][mixtureThreads + 1];
  const int k = blockIdx.y, components = gridDim.y;
  double mine[count] = {};
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    double r = weights[i], y[D];
    if (r == 0) continue;
    const float32 *x = samples + i * D;
    if (int which; hard) {
      if (largestTerm<D>(model, components, x, which); which != k) continue;
    } else {
      r *= exp(logTerm<D>(model, k, x) - logDensity<D>(model, components, x));
    }
    mine[0] += r;
#pragma unroll
    for (int a = 0; a < D; a++) {
      y[a] = x[a] - model[k * (D + D * D + 1) + a], mine[1 + a] += r * y[a];
#pragma unroll
      for (int b = 0; b <= a; b++) mine[1 + D + a * (a + 1) / 2 + b] += r * y[a] * y[b];
    }
  }
#pragma unroll
  for (int m = 0; m < count; m++) all[m][threadIdx.x] = mine[m];
  __syncthreads();
  if (threadIdx.x >= count) return;
  double sum = 0;
  for (int t = 0; t < mixtureThreads; t++) sum += all[threadIdx.x][t];
  sums[(blockIdx.x * components + k) * count + threadIdx.x] = sum;
}

// best(block) = the block's largest weight times squared distance to the nearest mean, the first sample that has it, and
// that sample's place. The model's components are all alike but for their means.
//cuda:kernel threads=64 D=1,2,3,4,5,6,7,8
template <int D> __device__ void mixtureFarthest(float64 *best, const float32 *samples, const float32 *weights, const float64 *model, int components, int64 n) {
  __shared__ double scores[mixtureThreads];
  __shared__ int64 indices[mixtureThreads];
  double score = -1;
  int64 index = 0;
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    int which;
    if (weights[i] == 0) continue;
    if (double s = -2 * largestTerm<D>(model, components, samples + i * D, which) * weights[i]; s > score) score = s, index = i;
  }
  scores[threadIdx.x] = score, indices[threadIdx.x] = index;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int t = 1; t < mixtureThreads; t++)
    if (scores[t] > score || scores[t] == score && indices[t] < index) score = scores[t], index = indices[t];
  best += blockIdx.x * (2 + D);
  best[0] = score, best[1] = index;
  for (int a = 0; a < D; a++) best[2 + a] = samples[index * D + a];
}
