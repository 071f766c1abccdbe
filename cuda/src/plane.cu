// Smoothing and scaling stacks of pictures.
#include "border.cuh"
#include "plane.cuh"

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

// Scales count pictures down their columns or ACROSS their rows. Place i of the result is the sum over t < taps of
// weights[i][t] / 2^14 times place starts[i] + t, rounded. Rows are pitch bytes apart, and repeat their last pixel up to that.
//cuda:kernel threads=256 ACROSS=0,1
template <int ACROSS>
__device__ void planeRescale(uint8 *out, const uint8 *in, const int32 *starts, const int16 *weights, int taps, int count,
                             int h, int w, int pitch, int outH, int outW, int outPitch) {
  for (int row = blockIdx.x; row < count * outH; row += gridDim.x) {
    int y = row % outH, last = (ACROSS ? w : h) - 1, step = ACROSS ? 1 : pitch;
    const uint8 *picture = in + int64(row / outH) * h * pitch;
    for (int x = threadIdx.x; x < outPitch; x += blockDim.x) {
      int i = ACROSS ? min(x, outW - 1) : y, start = starts[i], sum = 1 << 13;
      const uint8 *line = picture + (ACROSS ? y * pitch : x);
      for (int t = 0; t < taps; t++) sum += weights[i * taps + t] * line[min(start + t, last) * step];
      out[int64(row) * outPitch + x] = sum >> 14;
    }
  }
}
