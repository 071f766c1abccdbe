// Smoothing and scaling stacks of pictures.
#include "border.cuh"
#include "plane.cuh"
#include "stretch.cuh"

// out = in, blurred by (1, 4, 6, 4, 1)/16 both ways, at every step-th row and column.
//cuda:kernel threads=256
__device__ void planeBinomial(float32 *out, const float32 *in, int planes, int h, int w, int border, int step) {
  eachPixel(planes, (h + step - 1) / step, (w + step - 1) / step, [&](int i, int c, int y, int x) {
    int rows[5], columns[5];
#pragma unroll
    for (int k = 0; k < 5; k++) rows[k] = (c * h + inside(y * step + k - 2, h, border)) * w, columns[k] = inside(x * step + k - 2, w, border);
    auto column = [&](int k) {
      const float32 *p = in + columns[k];
      return p[rows[0]] + p[rows[4]] + 4 * (p[rows[1]] + p[rows[3]]) + 6 * p[rows[2]];
    };
    out[i] = (column(0) + column(4) + 4 * (column(1) + column(3)) + 6 * column(2)) / 256;
  });
}

// One axis of a scaling of count pictures. Place i of the result is the sum over t < taps of weights[i][t] / 2^14 times
// place starts[i] + t, rounded. Rows are pitch pixels apart, and repeat their last pixel up to that.
//cuda:export
struct PlaneScaling {
  int count;
  int taps;
  int from; // places
  int to;
  int pitch;
};

// Scales down the columns, and turns colours to grey. With CHANNELS a thread takes an aligned strip, and with 0 a pixel of grey.
//cuda:kernel threads=128 CHANNELS=0,1,3
template <int CHANNELS> __device__ void planeScaleDown(uint8 *out, const uint8 *in, const int32 *starts, const int32 *weights, PlaneScaling s) {
  constexpr int each = CHANNELS ? stripWidth : 1, channels = CHANNELS ? CHANNELS : 1;
  for (int row = blockIdx.x; row < s.count * s.to; row += gridDim.x) {
    const int y = row % s.to, start = starts[y];
    for (int x = threadIdx.x * each; x < s.pitch; x += blockDim.x * each) {
      uint32 sums[each];
      for (uint32 &sum : sums) sum = 1 << 13;
#pragma unroll 2
      for (int t = 0; t < s.taps; t++) {
        const int weight = weights[y * s.taps + t];
        if (!weight) continue;
        const uint8 *p = in + ((int64(row / s.to) * s.from + start + t) * s.pitch + x) * channels;
        if constexpr (CHANNELS) {
          const Stretch<channels> bytes(p, true, true);
#pragma unroll
          for (int i = 0; i < each; i++) sums[i] += weight * bytes.grey(i);
        } else {
          sums[0] += weight * *p;
        }
      }
      uint8 *to = out + int64(row) * s.pitch + x;
      if constexpr (CHANNELS) {
        Quad packed{};
#pragma unroll
        for (int i = 0; i < each; i++) packed.words[i / 4] |= sums[i] >> 14 << i % 4 * 8;
        *reinterpret_cast<Quad *>(to) = packed;
      } else {
        *to = sums[0] >> 14;
      }
    }
  }
}

// Scales across count rows. A block takes 8 of them at a time.
//cuda:kernel threads=256
__device__ void planeScaleAcross(uint8 *out, const uint8 *in, const int32 *starts, const int32 *weights, PlaneScaling s, int outPitch) {
  constexpr int each = 8;
  for (int64 row = blockIdx.x * each; row < s.count; row += gridDim.x * each)
    for (int x = threadIdx.x; x < outPitch; x += blockDim.x) {
      const int i = min(x, s.to - 1), rows = min(int64(each), s.count - row);
      uint32 sums[each];
      for (uint32 &sum : sums) sum = 1 << 13;
#pragma unroll 2
      for (int t = 0; t < s.taps; t++) {
        const uint8 *p = in + row * s.pitch + min(starts[i] + t, s.from - 1);
        const int weight = weights[i * s.taps + t];
#pragma unroll
        for (int k = 0; k < each; k++) sums[k] += weight * (k < rows ? p[int64(k) * s.pitch] : 0);
      }
#pragma unroll
      for (int k = 0; k < each; k++)
        if (k < rows) out[(row + k) * outPitch + x] = sums[k] >> 14;
    }
}
