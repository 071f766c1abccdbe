// Filters over a footprint. Their input is padded, so a footprint is a list of offsets from the corner of a voxel's window.
#pragma once
#include "extent.cuh"

// overWindows has each thread make the results of 4 rows, which share the reading of the offsets.
// make(results, corners) gets the corner of each one's window.
template <class K, class T, class F, class S> INLINE void overWindows(T *out, const T *in, Extent n, Extent padded, F make, S store) {
  constexpr int rows = 4;
  const Extent groups = {n.z, (n.y + rows - 1) / rows, n.x};
  for (int64 t = firstItem(); t < voxels(groups); t += itemStride()) {
    const Extent p = positionOf(groups, t);
    const T *corners[rows];
    K results[rows];
    for (int r = 0; r < rows; r++) corners[r] = in + offsetOf(padded, p.z, min(p.y * rows + r, n.y - 1), p.x);
    make(results, corners);
    for (int r = 0; r < rows; r++)
      if (p.y * rows + r < n.y) out[offsetOf(n, p.z, p.y * rows + r, p.x)] = store(results[r]);
  }
}
