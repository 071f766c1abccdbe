// Pyramids of stacks of pictures.
#include "plane.cuh"

// out = in, blurred by (1, 4, 6, 4, 1)/16 both ways, at every step-th row and column.
//cuda:kernel threads=256
__device__ void planeBlur(float32 *out, const float32 *in, int planes, int h, int w, int step) {
  eachPixel(planes, (h + step - 1) / step, (w + step - 1) / step, [&](int i, int c, int y, int x) {
    Plane p = planeOf(in, c, h, w);
    y *= step, x *= step;
    auto column = [&](int x) { return p.at(y - 2, x) + p.at(y + 2, x) + 4 * (p.at(y - 1, x) + p.at(y + 1, x)) + 6 * p.at(y, x); };
    out[i] = (column(x - 2) + column(x + 2) + 4 * (column(x - 1) + column(x + 1)) + 6 * column(x)) / 256;
  });
}

// out(y, x) = in((y + shift) * stepY - shift, (x + shift) * stepX - shift).
//cuda:kernel threads=256
__device__ void planeSample(float32 *out, const float32 *in, int planes, int h, int w, int outH, int outW, float32 stepY, float32 stepX, float32 shift) {
  eachPixel(planes, outH, outW, [&](int i, int c, int y, int x) {
    out[i] = planeOf(in, c, h, w).bilinear((y + shift) * stepY - shift, (x + shift) * stepX - shift);
  });
}
