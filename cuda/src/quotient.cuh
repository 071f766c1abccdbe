// The correctly rounded quotient and root, without the branches for numbers near the ends of the range.
#pragma once
#include "types.cuh"

#ifdef __CUDACC__
INLINE float32 quotient(float32 a, float32 b) {
  float32 r;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(b));
  r = fmaf(r, fmaf(-b, r, 1), r);
  return fmaf(r, fmaf(-b, a * r, a), a * r);
}
INLINE float32 root(float32 a) {
  float32 r;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(a));
  return fmaf(fmaf(-a * r, a * r, a), 0.5f * r, a * r);
}
#else
INLINE float32 quotient(float32 a, float32 b) { return a / b; }
INLINE float32 root(float32 a) { return sqrtf(a); }
#endif
