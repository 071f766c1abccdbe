// The size of a volume, and the place of a voxel in it.
#pragma once
#include "types.cuh"

// cuda.Extent has the same layout.
struct Extent {
  int z;
  int y;
  int x;
};

INLINE int64 voxels(Extent n) { return int64(n.z) * n.y * n.x; }
INLINE int64 offsetOf(Extent n, int z, int y, int x) { return (int64(z) * n.y + y) * n.x + x; }

INLINE Extent positionOf(Extent n, int64 i) {
  int64 row = i / n.x;
  int z = int(row / n.y);
  return {z, int(row - int64(z) * n.y), int(i - row * n.x)};
}
