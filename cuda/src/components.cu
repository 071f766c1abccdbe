// Connected components by union-find. A parent always comes before its child, so each root is its component's first
// voxel, whatever order the threads run in.
#include "block.cuh"
#include "extent.cuh"

INLINE int rootOf(const int32 *parents, int p) {
  for (int above; (above = __ldcg(&parents[p])) != p;) p = above;
  return p;
}

// Each voxel of the mask starts as a child of the first of its run, within a row and a warp; the others get -1.
//cuda:kernel threads=256
__device__ void componentsBegin(int32 *parents, const uint8 *mask, Extent n) {
  int lane = threadIdx.x % 32;
  for (int64 i = firstItem(); i - lane < voxels(n); i += itemStride()) {
    bool in = i < voxels(n) && mask[i];
    unsigned starts = __ballot_sync(allLanes, !in || lane == 0 || int(i) % n.x == 0 || !mask[i - 1]);
    if (i < voxels(n)) parents[i] = in ? i - __clz(starts << (31 - lane)) : -1;
  }
}

// Joins each voxel to its earlier neighbours that differ on at most reach axes.
//cuda:kernel threads=256
__device__ void componentsJoin(int32 *parents, const uint8 *mask, Extent n, int reach) {
  for (int64 i = firstItem(); i < voxels(n); i += itemStride()) {
    if (!mask[i]) continue;
    Extent p = positionOf(n, i);
    for (int k = 0; k < 13; k++) {
      int dz = k / 9 - 1, dy = k / 3 % 3 - 1, dx = k % 3 - 1, z = p.z + dz, y = p.y + dy, x = p.x + dx;
      if (dz * dz + dy * dy + dx * dx > reach || z < 0 || unsigned(y) >= unsigned(n.y) || unsigned(x) >= unsigned(n.x)) continue;
      int64 j = offsetOf(n, z, y, x);
      // Where both runs go on to the left, the voxels there make the join.
      if (!mask[j] || (k < 12 && p.x > 0 && x > 0 && mask[i - 1] && mask[j - 1])) continue;
      for (int a = rootOf(parents, i), b = rootOf(parents, j); a != b;) {
        int high = max(a, b), low = min(a, b), was = atomicMin(&parents[high], low);
        a = was == high ? low : rootOf(parents, was), b = low;
      }
    }
  }
}

// Points each voxel at its root, and marks the roots.
//cuda:kernel threads=256
__device__ void componentsFlatten(int32 *parents, uint8 *roots, int n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    int root = parents[i] < 0 ? -1 : rootOf(parents, i);
    parents[i] = root, roots[i] = root == i;
  }
}

// labels = the number of each voxel's root, from the running sum of the marks; sizes[label] += 1
//cuda:kernel threads=256
__device__ void componentsNumber(int32 *labels, uint64 *sizes, const int32 *parents, const int64 *numbers, int n) {
  int lane = threadIdx.x % 32;
  for (int64 i = firstItem(); i - lane < n; i += itemStride()) {
    int label = i >= n ? -1 : parents[i] < 0 ? 0 : numbers[parents[i]];
    if (i < n) labels[i] = label;
    // The last lane of each run of one label counts for all of it. The background is what the others leave.
    int before = __shfl_sync(allLanes, label, lane - 1);
    unsigned starts = __ballot_sync(allLanes, lane == 0 || label != before);
    if (label > 0 && (lane == 31 || starts >> (lane + 1) & 1)) atomicAdd(&sizes[label], uint64(1 + __clz(starts << (31 - lane))));
  }
}
