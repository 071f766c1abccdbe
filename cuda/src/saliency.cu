// Salient objects. A frame is h x w x 3 bytes, and a map is a stack of float32 pictures.
#include "block.cuh"
#include "plane.cuh"

// out = the brightness, the red-green opponent and the blue-yellow one.
//cuda:kernel threads=256
__device__ void salientOpponents(float32 *out, const uint8 *frame, int n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    float r = frame[3 * i], g = frame[3 * i + 1], b = frame[3 * i + 2], top = max(r, max(g, b)), scale = top >= 25.5f ? 1 / top : 0;
    out[i] = (0.299f * r + 0.587f * g + 0.114f * b) / 255, out[n + i] = (r - g) * scale, out[2 * int64(n) + i] = (b - min(r, g)) * scale;
  }
}

// out(angle) = the magnitude of the first picture of in under that angle's pair of 9x9 filters.
//cuda:kernel threads=256
__device__ void salientGabor(float32 *out, const float32 *in, const float32 *filters, int h, int w) {
  eachPixel(4, h, w, [&](int i, int angle, int y, int x) {
    float even = 0, odd = 0;
    for (int dy = 0; dy < 9; dy++)
      for (int dx = 0; dx < 9; dx++) {
        float v = Plane{in, h, w}.at(y + dy - 4, x + dx - 4);
        even += v * filters[162 * angle + 9 * dy + dx], odd += v * filters[162 * angle + 81 + 9 * dy + dx];
      }
    out[i] = sqrtf(even * even + odd * odd);
  });
}

template <class T, class F> INLINE T everywhere(T v, F combine) {
  __shared__ T result;
  v = blockReduce(v, combine);
  if (threadIdx.x == 0) result = v;
  __syncthreads();
  return result;
}

struct Span {
  float low, high;
};

struct Peaks {
  double sum, count;
};

// Itti's N: each picture is stretched, by no more than 1 / its floor, and weakened if it has many peaks. One block takes a picture.
//cuda:kernel threads=256
__device__ void salientNormalize(float32 *out, const float32 *in, const float32 *floors, int h, int w) {
  const Plane p = planeOf(in, blockIdx.x, h, w);
  Span span{INFINITY, -INFINITY};
  for (int i = threadIdx.x; i < h * w; i += blockDim.x) span = {min(span.low, p.values[i]), max(span.high, p.values[i])};
  span = everywhere(span, [](Span a, Span b) { return Span{min(a.low, b.low), max(a.high, b.high)}; });
  const float range = span.high - span.low;
  Peaks peaks{};
  for (int i = threadIdx.x; i < h * w; i += blockDim.x) {
    float v = p.values[i], top = v;
    if (!(v - span.low > 0.1f * range)) continue;
    for (int k = 0; k < 9; k++) top = max(top, p.at(i / w + k / 3 - 1, i % w + k % 3 - 1));
    if (v == top) peaks.sum += (v - span.low) / range, peaks.count++;
  }
  peaks = everywhere(peaks, [](Peaks a, Peaks b) { return Peaks{a.sum + b.sum, a.count + b.count}; });
  float lead = peaks.count > 1 ? 1 - (peaks.sum - 1) / (peaks.count - 1) : 1, scale = lead * lead / max(range, floors[blockIdx.x]);
  for (int i = threadIdx.x; i < h * w; i += blockDim.x) out[int64(blockIdx.x) * h * w + i] = (p.values[i] - span.low) * scale;
}

constexpr int chanceSteps = 64;

// The standard score, for a cell of the given mean, of a step of the integral.
INLINE double score(int step, float mean, float top, double deviation) { return (double(top) - mean) / deviation + 10.0 * step / (chanceSteps - 1) - 5; }

INLINE double normalBelow(double z) { return 0.5 * erfc(-z * 0.70710678118654752); }

// all(step) = the logarithm of the chance that every cell lies below that step. One block takes a step.
//cuda:kernel threads=256
__device__ void salientBelow(float64 *all, const float32 *means, const float32 *top, float64 deviation, int n) {
  double sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += log(normalBelow(score(blockIdx.x, means[i], *top, deviation)));
  if (sum = blockSum(sum); threadIdx.x == 0) all[blockIdx.x] = sum;
}

// out = the chance that a cell is the largest, up to a common factor.
//cuda:kernel threads=64
__device__ void salientChance(float64 *out, const float64 *all, const float32 *means, const float32 *top, float64 deviation, int n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    double sum = 0;
    for (int step = 0; step < chanceSteps; step++)
      if (double z = score(step, means[i], *top, deviation); all[step] > -60) sum += exp(all[step] - z * z / 2) / normalBelow(z);
    out[i] = sum;
  }
}

INLINE double uniform(uint64 seed, uint64 i) { return (mix(seed, i) >> 11) * 0x1p-53; }

// The first of n rising sums that exceeds the given share of the last.
INLINE int searchSums(const float64 *sums, int n, double share) {
  int low = 0, high = n - 1;
  while (low < high) {
    if (int middle = (low + high) / 2; sums[middle] > share * sums[n - 1]) high = middle;
    else low = middle + 1;
  }
  return low;
}

// picks = n indices drawn by the running sums of their weights: each alone, or if systematic, evenly from one random start.
//cuda:kernel threads=64
__device__ void salientDraw(int32 *picks, const float64 *sums, int count, int systematic, uint64 seed, int n) {
  for (int64 i = firstItem(); i < n; i += itemStride())
    picks[i] = searchSums(sums, count, systematic ? (i + uniform(seed, 0)) / n : uniform(seed, i));
}

// Each particle (x, y, active) changes its mode, steps, and takes the chance of its cell as its weight.
// lengths has the running sums of 256 step lengths for each mode.
//cuda:kernel threads=64
__device__ void salientMove(float32 *out, float64 *weights, const float32 *particles, const float64 *chance, const float64 *lengths, int h, int w, uint64 seed, int n) {
  const int rows = (h + 7) / 8, columns = (w + 7) / 8;
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    int active = uniform(seed, 3 * i) < (particles[3 * i + 2] != 0 ? 0.2 : 0.05);
    double length = sqrt(double(h) * h + double(w) * w) * (searchSums(lengths + 256 * active, 256, uniform(seed, 3 * i + 1)) + 0.5) / 256;
    double turn = 2 * uniform(seed, 3 * i + 2);
    float x = particles[3 * i] + length * cospi(turn), y = particles[3 * i + 1] + length * cospi(turn - 0.5);
    out[3 * i] = x, out[3 * i + 1] = y, out[3 * i + 2] = active;
    weights[i] = Plane{nullptr, h, w}.holds(y, x) ? chance[min(int(y / 8 + 0.5f), rows - 1) * columns + min(int(x / 8 + 0.5f), columns - 1)] : 0;
  }
}

// bins = each pixel's colour, at 5 bits a channel.
//cuda:kernel threads=256
__device__ void salientBins(int32 *bins, const uint8 *frame, int n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) bins[i] = frame[3 * i] >> 3 << 10 | frame[3 * i + 1] >> 3 << 5 | frame[3 * i + 2] >> 3;
}

// sums(bin) += the weights of the pixels in the bin, in units of 2^-20. Sums of integers do not depend on their order.
//cuda:kernel threads=256
__device__ void salientTally(int64 *sums, const int32 *bins, const float32 *weights, int n) {
  for (int64 i = firstItem(); i < n; i += itemStride())
    if (weights[i] > 0) atomicAdd(reinterpret_cast<uint64 *>(sums + bins[i]), uint64(weights[i] * 0x1p20f));
}

// out = (least + most * exp(-falloff * d)) / distance for the neighbour at (dy, dx), where d is the squared difference
// of brightness, or if colour, the mean of those of the channels.
//cuda:kernel threads=256
__device__ void salientLinks(int32 *out, const uint8 *frame, int h, int w, int dy, int dx, int colour, float32 least, float32 most, float32 falloff) {
  eachPixel(1, h, w, [&](int i, int, int y, int x) {
    const uint8 *p = frame + 3 * int64(i), *q = frame + 3 * (int64(min(y + dy, h - 1)) * w + min(max(x + dx, 0), w - 1));
    int r = p[0] - q[0], g = p[1] - q[1], b = p[2] - q[2];
    double grey = (299 * r + 587 * g + 114 * b) / 1000.0, d = colour ? (r * r + g * g + b * b) / 3.0 : grey * grey;
    out[i] = (least + most * exp(-falloff * d / (255 * 255))) * (dy && dx ? 0.70710678118654752 : 1) + 0.5;
  });
}

// out = the mean of the frame over the area of each larger pixel. Places are counted in whole parts of a pixel, so it is exact.
//cuda:kernel threads=256
__device__ void salientShrink(uint8 *out, const uint8 *frame, int h, int w, int outH, int outW) {
  eachPixel(1, outH, outW, [&](int i, int, int y, int x) {
    const int64 top = int64(y) * h, left = int64(x) * w, area = int64(h) * w;
    int64 sums[3] = {};
    for (int64 j = top / outH; j * outH < top + h; j++)
      for (int64 k = left / outW; k * outW < left + w; k++) {
        int64 share = (min((j + 1) * outH, top + h) - max(j * outH, top)) * (min((k + 1) * outW, left + w) - max(k * outW, left));
        for (int c = 0; c < 3; c++) sums[c] += share * frame[3 * (j * w + k) + c];
      }
    for (int c = 0; c < 3; c++) out[3 * i + c] = (sums[c] + area / 2) / area;
  });
}

// One sweep each way along the rows, or the columns, of the minimum barrier transform. Each pixel holds the least and
// greatest value on its best path from the edge so far, and takes its neighbour's path if that spans less.
//cuda:kernel threads=32
__device__ void salientBarrier(float32 *lows, float32 *highs, const float32 *values, int planes, int h, int w, int down) {
  const int lines = down ? w : h, length = down ? h : w;
  for (int64 line = firstItem(); line < planes * lines; line += itemStride()) {
    int at = line / lines * h * w + line % lines * (down ? 1 : w), step = down ? w : 1;
    for (int way = 0; way < 2; way++, step = -step) {
      float low = lows[at], high = highs[at];
      // Loads go out in runs, so that their waits overlap.
      constexpr int run = 8;
      for (int done = 1; done < length; done += run) {
        float v[run], l[run], u[run];
#pragma unroll
        for (int k = 0; k < run; k++)
          if (int p = at + (k + 1) * step; done + k < length) v[k] = values[p], l[k] = lows[p], u[k] = highs[p];
#pragma unroll
        for (int k = 0; k < run; k++) {
          if (done + k >= length) break;
          at += step, low = min(low, v[k]), high = max(high, v[k]);
          if (high - low < u[k] - l[k]) lows[at] = low, highs[at] = high;
          else low = l[k], high = u[k];
        }
      }
    }
  }
}

// out = the mean of values over 5x5 pixels that lie a stride apart, weighted by likeness(their summed colour difference).
//cuda:kernel threads=256
__device__ void salientVote(float32 *out, const float32 *values, const uint8 *frame, const float32 *likeness, int h, int w, int stride) {
  eachPixel(1, h, w, [&](int i, int, int y, int x) {
    float sum = 0, total = 0;
    for (int j = y - 2 * stride; j <= y + 2 * stride; j += stride)
      for (int k = x - 2 * stride; k <= x + 2 * stride; k += stride) {
        if (j < 0 || k < 0 || j >= h || k >= w) continue;
        const uint8 *p = frame + 3 * i, *q = frame + 3 * (j * w + k);
        float weight = likeness[abs(p[0] - q[0]) + abs(p[1] - q[1]) + abs(p[2] - q[2])];
        sum += weight * values[j * w + k], total += weight;
      }
    out[i] = sum / total;
  });
}
