// What lies beyond the ends of an axis. The order is that of ndimage.Border.
#pragma once
#include "types.cuh"

enum { Reflect, Mirror, Replicate, Wrap, Zero };

// inside returns the index in [0, n) that stands for i, or -1 for a zero.
INLINE int inside(int i, int n, int border) {
  if (unsigned(i) < unsigned(n)) return i;
  if (border == Zero) return -1;
  if (border == Replicate || n == 1) return i < 0 ? 0 : n - 1;
  int period = border == Wrap ? n : border == Mirror ? 2 * n - 2 : 2 * n;
  i %= period;
  if (i < 0) i += period;
  return i < n ? i : period - i - (border == Reflect);
}
