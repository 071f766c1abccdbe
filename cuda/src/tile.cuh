// How the level set's kernels go through a tile, with the volume mirrored at its faces.
#pragma once
#include "extent.cuh"

// A block takes one plane after another. In a plane, a thread has a few rows at one x.
constexpr int tileX = 32, tileY = 16, tileZ = 16, rows = 4;

// A job is a tile's number times 16, plus a bit for each field to work on there.
struct Job {
  int tile, fields, z, y, x, depth;
  INLINE Job(uint32 job, Extent n) : tile(job / 16), fields(job % 16) {
    int across = (n.x + tileX - 1) / tileX, down = (n.y + tileY - 1) / tileY;
    x = tile % across * tileX, y = tile / across % down * tileY, z = tile / across / down * tileZ, depth = min(tileZ, n.z - z);
  }
};

// A Sheet is one plane of a tile, with a halo, in shared memory. Its odd width spreads a column over the banks.
template <int halo, class T> struct Sheet {
  static constexpr int pitch = tileX + 2 * halo + 1;
  T v[(tileY + 2 * halo) * pitch];
  INLINE T *at(int y, int x) { return v + (y + halo) * pitch + x + halo; }
};

// A Share is the cells of a sheet that a thread fetches: its own rows, and then one of each ring of the halo.
template <int halo> struct Share {
  static constexpr int cells = rows + halo, lead = 2; // the planes by which the cache is ahead
  int y[cells], x[cells];
  uint32 offset[cells]; // from the corner
  uint32 sample;        // one of those, to prefetch; between them a warp's threads touch all its rows
  int length;           // its rows that are in the volume, if positive
  const int64 *corners; // by plane, from the tile's first

  // What lies beyond the halo of the last voxel is never used.
  static INLINE int fold(int i, int length) { return max(0, min(i < 0 ? -i : i < length ? i : 2 * (length - 1) - i, length - 1)); }
  static INLINE int place(int i, int length) { return length > halo ? fold(i, length) : i & (length - 1); }
  static INLINE int ringLength(int ring) { return 2 * (tileX + tileY) + 8 * ring - 4; }

  // Threads that a ring has no cell for repeat its last.
  INLINE Share(const Job &job, Extent n) {
    __shared__ int64 starts[tileZ + 2 * halo + 1 + lead];
#pragma unroll
    for (int k = 0; k < cells; k++) {
      int ring = k - rows + 1, width = tileX + 2 * ring, t = min(int(threadIdx.x), ringLength(ring) - 1), side = t - 2 * width;
      if (k < rows) y[k] = threadIdx.x / tileX * rows + k, x[k] = threadIdx.x % tileX;
      else if (side < 0) y[k] = t < width ? -ring : tileY - 1 + ring, x[k] = (t < width ? t : t - width) - ring;
      else y[k] = side / 2 + 1 - ring, x[k] = side % 2 ? tileX - 1 + ring : -ring;
    }
    int top = max(job.y - tileY - halo, 0);
    if (int t = threadIdx.x; t <= tileZ + 2 * halo + lead) starts[t] = offsetOf(n, place(job.z + min(t - halo, tileZ + halo - 1), n.z), top, 0);
    corners = starts + halo;
#pragma unroll
    for (int k = 0; k < cells; k++) offset[k] = uint32(place(job.y + y[k], n.y) - top) * n.x + place(job.x + x[k], n.x);
    sample = threadIdx.x & 2 ? (threadIdx.x & 1 ? offset[3] : offset[2]) : (threadIdx.x & 1 ? offset[1] : offset[0]);
    length = job.x + x[0] < n.x ? n.y - job.y - y[0] : 0;
    __syncthreads();
  }

  INLINE void fetch(float32 *to, const float32 *field, int z) const {
    const float32 *from = settled(field + corners[z]);
#pragma unroll
    for (int k = 0; k < cells; k++) to[k] = __ldg(from + offset[k]);
#ifdef __CUDACC__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(field + corners[z + lead] + sample));
#endif
  }

  // put writes f of each cell that the sheet has room for.
  template <int wide, class T, class F> INLINE void put(Sheet<wide, T> &sheet, F f) const {
#pragma unroll
    for (int k = 0; k < rows + wide; k++) *sheet.at(y[k], x[k]) = f(k);
  }
};
