// Reading a float32 picture of h rows and w columns, whose border pixels repeat.
#pragma once
#include "types.cuh"

struct Plane {
  const float *values;
  int h, w;

  INLINE float at(int y, int x) const { return values[min(max(y, 0), h - 1) * w + min(max(x, 0), w - 1)]; }

  INLINE bool holds(float y, float x) const { return y >= 0 && x >= 0 && y <= h - 1 && x <= w - 1; }

  INLINE float bilinear(float y, float x) const {
    y = y > 0 ? min(y, float(h - 1)) : 0, x = x > 0 ? min(x, float(w - 1)) : 0;
    int y0 = y, x0 = x, y1 = min(y0 + 1, h - 1), x1 = min(x0 + 1, w - 1);
    float fy = y - y0, fx = x - x0, a = values[y0 * w + x0], b = values[y1 * w + x0];
    a += fx * (values[y0 * w + x1] - a), b += fx * (values[y1 * w + x1] - b);
    return a + fy * (b - a);
  }
};

// The c-th of a stack of pictures.
INLINE Plane planeOf(const float *stack, int c, int h, int w) { return {stack + int64(c) * h * w, h, w}; }

// Calls body(i, c, y, x) for this thread's elements of a stack of pictures.
template <class F> INLINE void eachPixel(int planes, int h, int w, F body) {
  for (int64 i = firstItem(); i < int64(planes) * h * w; i += itemStride()) {
    unsigned row = unsigned(i) / w;
    body(int(i), int(row / h), int(row % h), int(unsigned(i) % w));
  }
}
