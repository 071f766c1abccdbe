// What the level set does once: find the first codes, and the totals and labels of the last ones.
// A voxel's code has bit i set where field i is positive.
//cuda:flags --fmad=false
#include "block.cuh"
#include "extent.cuh"

// out = the rounded mean of the 3 x 3 x 3 voxels around. A thread goes down 8 planes.
//cuda:kernel threads=256
__device__ void levelsetBoxMean(uint8 *out, const uint8 *image, Extent n) {
  Extent columns{(n.z + 7) / 8, n.y, n.x};
  for (int64 t = firstItem(); t < voxels(columns); t += itemStride()) {
    Extent p = positionOf(columns, t);
    int xs[3] = {mirror(p.x - 1, n.x), p.x, mirror(p.x + 1, n.x)}, ys[3] = {mirror(p.y - 1, n.y), p.y, mirror(p.y + 1, n.y)};
    auto plane = [&](int z) {
      int sum = 0;
      for (int y : ys)
        for (int x : xs) sum += image[offsetOf(n, z, y, x)];
      return sum;
    };
    int z = 8 * p.z, below = plane(mirror(z - 1, n.z)), here = plane(z);
    for (; z < min(8 * p.z + 8, n.z); z++) {
      int above = plane(mirror(z + 1, n.z));
      out[offsetOf(n, z, p.y, p.x)] = (below + here + above + 13) / 27;
      below = here, here = above;
    }
  }
}

// Each field is positive in a ball of radius 3.2 in each cell of 8^3 voxels, centred at random in the cell's middle half.
// The codes are those of a brick of size n, at an origin in the whole volume.
//cuda:kernel threads=256
__device__ void levelsetSeeds(uint8 *codes, Extent n, Extent origin, Extent whole, int fields, uint64 seed) {
  for (int64 i = firstItem(); i < voxels(n); i += itemStride()) {
    Extent p = positionOf(n, i);
    p = {p.z + origin.z, p.y + origin.y, p.x + origin.x};
    int64 cell = offsetOf({0, (whole.y + 7) / 8, (whole.x + 7) / 8}, p.z / 8, p.y / 8, p.x / 8);
    int code = 0;
    for (int f = 0; f < fields; f++) {
      uint64 bits = mix(seed, 4 * cell + f);
      // In 1/256 of a voxel.
      auto square = [&](int at, int length, int shift) {
        int d = length == 1 ? 0 : at % 8 * 256 + 128 - 512 - int(bits >> shift & 1023);
        return d * d;
      };
      code |= (square(p.x, whole.x, 0) + square(p.y, whole.y, 10) + square(p.z, whole.z, 20) < 819 * 819) << f;
    }
    codes[i] = code;
  }
}

// totals[block][0][q] and [1][q] = the count of code q, and the sum of its values, among the block's voxels.
// Codes above 15 are left out. Each value is rounded by adding coarse and taking it away.
//cuda:kernel threads=128 T=uint8,float32
template <class T> __device__ void levelsetTotals(float64 *totals, const T *values, const uint8 *codes, float64 coarse, int64 n) {
  __shared__ float64 sums[16][128];
  __shared__ int counts[16][128];
  int t = threadIdx.x;
  for (int q = 0; q < 16; q++) sums[q][t] = counts[q][t] = 0;
#pragma unroll 4
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    float64 value = (values[i] + coarse) - coarse;
    if (codes[i] < 16) sums[codes[i]][t] += value, counts[codes[i]][t]++;
  }
  __syncthreads();
  if (t >= 32) return;
  float64 total = 0;
  for (int k = 0; k < 128; k++) total += t < 16 ? counts[t][(k + t) % 128] : sums[t - 16][(k + t) % 128];
  totals[blockIdx.x * 32 + t] = total;
}

//cuda:export
struct LevelsetTable {
  uint8 to[256];
};

// out = table[in]
//cuda:kernel threads=256
__device__ void levelsetLookUp(uint8 *out, const uint8 *in, const LevelsetTable &table, int64 n) {
  __shared__ uint8 to[256];
  to[threadIdx.x] = table.to[threadIdx.x];
  __syncthreads();
#pragma unroll 4
  for (int64 i = firstItem(); i < n; i += itemStride()) out[i] = to[in[i]];
}
