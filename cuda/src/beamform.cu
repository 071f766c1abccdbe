// Delay-and-sum of ultrasound channels. Its twin is stdlib/ultrasound/cpu.go. Lengths are in mm.
#include "block.cuh"
#include "lines.cuh"

namespace beam {

// An element's weight rises from 0 at edge elements from centre, over 1/slope elements.
struct Pixel { float32 x, z, centre, edge, slope, gain; };

// A wave leaves (x, z) along (dx, dz), once sound has gone as far as lead. A focused one is a cone of the given slope, with a waist.
struct Wave { float32 x, z, dx, dz, focus, slope, waist, lead; };

struct alignas(16) Four { float32 v[4]; };

// path returns how far sound has gone when a wave reaches a pixel.
INLINE float32 path(const Wave &w, const Pixel &p, float32 &weight) {
  const float32 along = (p.x - w.x) * w.dx + (p.z - w.z) * w.dz - w.focus;
  float32 across = fabsf((p.x - w.x) * w.dz - (p.z - w.z) * w.dx);
  weight = 1;
  if (w.focus == 0) return w.lead + along;
  if (w.focus > 0) {
    const float32 cone = fabsf(along) * w.slope, share = across / fmaxf(cone, w.waist);
    weight = fmaxf(0, 1 - share * share), across = fminf(across, cone);
  }
  return w.lead + w.focus + copysignf(sqrtf(along * along + across * across), along);
}

INLINE complex64 turn(float32 turns) {
  complex64 z;
  __sincosf(6.2831853f * (turns - rintf(turns)), &z.im, &z.re);
  return z;
}

} // namespace beam

//cuda:export
struct BeamLayout {
  int pixels;
  int frames;
  int waves;
  int elements;
  int samples;
  int adds;      // whether the images hold the sum of other waves
  float32 rate;    // samples in a mm of path
  float32 start;   // the sample at a path of 0
  float32 cycles;  // of the carrier in a mm
};

// iq = the low-passed product of mixer and rf less each trace's mean. rf has the axes (samples, elements, frames, waves), and mixer
// (samples, 2). A block makes 2048/G samples of one group's traces, and shared memory holds those with the filter's margins.
//cuda:kernel threads=256 shared T=int16,float32 G=4,16
template <class T, int G> __device__ void beamDemodulate(float32 *iq, const T *rf, const float32 *mixer, const float32 *weights, int taps, const BeamLayout &l) {
  constexpr int run = 16, length = 2048 / G, rows = 256 / G;
  float32 *mixed = static_cast<float32 *>(dynamicShared());
  const int pieces = (l.samples + length - 1) / length, trace = blockIdx.x / pieces, first = blockIdx.x % pieces * length;
  const int row = threadIdx.x / G, member = threadIdx.x % G, frame = trace / l.elements / l.waves * G + member;
  const int64 step = int64(l.elements) * l.frames * l.waves;
  rf += (int64(trace % l.elements) * l.frames + min(frame, l.frames - 1)) * l.waves + trace / l.elements % l.waves;

  const float32 offset = rf[0]; // which keeps the sums small
  float32 sum = 0, mean = 0;
#pragma unroll 8
  for (int i = row; i < l.samples; i += rows) sum += rf[i * step] - offset;
  mixed[threadIdx.x] = sum;
  __syncthreads();
  for (int r = 0; r < rows; r++) mean += mixed[r * G + member];
  mean /= l.samples;
  __syncthreads();
#pragma unroll 8
  for (int k = row; k < length + taps - 1; k += rows) {
    const int i = first + k - taps / 2, nearest = min(max(i, 0), l.samples - 1);
    const float32 value = rf[nearest * step] - offset - mean;
    for (int part = 0; part < 2; part++) mixed[(2 * k + part) * G + member] = i == nearest ? value * mixer[2 * nearest + part] : 0;
  }
  __syncthreads();

  const int start = threadIdx.x / (2 * G) * run, column = threadIdx.x % (2 * G);
  if (first + start >= l.samples) return;
  float32 sums[run];
  Weighted<float32>{weights}.make(sums, taps, [&](int k) { return mixed[(start + k) * 2 * G + column]; });
#pragma unroll
  for (int j = 0; j < run; j++)
    if (first + start + j < l.samples) iq[((int64(trace) * G / 2 + column / 4) * l.samples + first + start + j) * 4 + column % 4] = sums[j];
}

// images[frame, pixel] = gain · Σ over waves and elements of weight · iq(path) · exp(2πi·cycles·(path - 2z)).
// iq has the axes (groups of G frames, waves, elements, 2, G/4, samples, 4). So a thread works out each delay once for G frames,
// and neighbours that want other samples find them in one line of the cache.
//cuda:kernel threads=128 blocks=8 G=4,16
template <int G> __device__ void beamSum(complex64 *images, const beam::Four *iq, const beam::Pixel *pixels, const beam::Wave *waves, const complex64 *elements, const BeamLayout &l) {
  using namespace beam;
  constexpr int part = G / 4;
  const int64 items = int64(l.pixels) * ((l.frames + G - 1) / G);
  for (int64 item = firstItem(); item - threadIdx.x % 32 < items; item += itemStride()) {
    const int pixel = min(item, items - 1) % l.pixels, group = min(item, items - 1) / l.pixels;
    const Pixel p = pixels[pixel];
    const int first = fmaxf(0, ceilf(p.centre - p.edge)), last = fminf(l.elements - 1, floorf(p.centre + p.edge));
    // Neighbours take the same element at the same time, and so read few lines of the cache.
    const int earliest = __shfl_sync(allLanes, warpReduce(first, [](int a, int b) { return min(a, b); }), 0);
    complex64 sums[G] = {};
    for (int wave = 0; wave < l.waves; wave++) {
      float32 strength;
      const float32 out = path(waves[wave], p, strength);
      for (int e = earliest; e <= last && strength > 0; e++) {
        const float32 dx = p.x - elements[e].re, dz = p.z - elements[e].im, back = sqrtf(dx * dx + dz * dz);
        const float32 at = back * l.rate + (out * l.rate + l.start);
        if (!(e >= first && at > 0 && at < l.samples - 1)) continue;
        const float32 rise = (p.edge - fabsf(p.centre - e)) * p.slope, share = at - int(at);
        const float32 weight = rise >= 1 ? 1 : 0.5f - 0.5f * turn(0.5f * fmaxf(rise, 0)).re;
        const complex64 factor = turn((back + (out - 2 * p.z)) * l.cycles) * (weight * strength * p.gain);
        const Four *row = iq + (((int64(group) * l.waves + wave) * l.elements + e) * 2 * part * l.samples + int(at));
#pragma unroll
        for (int k = 0; k < part; k++) {
          const Four *real = row + k * l.samples, *imaginary = row + (part + k) * l.samples;
          const Four re = real[0], im = imaginary[0], nextRe = real[1], nextIm = imaginary[1];
#pragma unroll
          for (int i = 0; i < 4; i++) {
            const complex64 value = {re.v[i] + share * (nextRe.v[i] - re.v[i]), im.v[i] + share * (nextIm.v[i] - im.v[i])};
            complex64 &sum = sums[4 * k + i];
            sum = {sum.re + value.re * factor.re - value.im * factor.im, sum.im + value.re * factor.im + value.im * factor.re};
          }
        }
      }
    }
#pragma unroll
    for (int i = 0; i < G; i++) {
      if (group * G + i >= l.frames || item >= items) break;
      complex64 &image = images[int64(group * G + i) * l.pixels + pixel];
      image = l.adds ? image + sums[i] : sums[i];
    }
  }
}
