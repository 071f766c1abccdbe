// Union-find by many threads at once, in global or shared memory. A parent always comes before its child, so each root is
// its tree's first node, whatever order the threads run in.
#pragma once
#include "types.cuh"

// rootOf halves the path that it follows.
INLINE int rootOf(int32 *parents, int p) {
  const volatile int32 *latest = parents;
  for (;;) {
    const int above = latest[p];
    if (above == p) return p;
    const int next = latest[above];
    if (next == above) return above;
    atomicMin(&parents[p], next);
    p = next;
  }
}

INLINE void unite(int32 *parents, int a, int b) {
  for (a = rootOf(parents, a), b = rootOf(parents, b); a != b;) {
    int high = max(a, b), low = min(a, b), was = atomicMin(&parents[high], low);
    a = was == high ? low : rootOf(parents, was), b = low;
  }
}
