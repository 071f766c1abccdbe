// Connected components by union-find over runs. A thread takes a block of 32 voxels of a row, as a word of bits.
// Runs are numbered in reading order, and ends[w] counts those that start up to the end of word w.
#include "block.cuh"
#include "extent.cuh"
#include "forest.cuh"

INLINE uint32 startsOf(uint32 word) { return word & ~(word << 1); }
INLINE int runAt(uint32 word, int end, int bit) { return end - 1 - __popc(startsOf(word) >> bit >> 1); }

// counts = the number of runs that start in each word
//cuda:kernel threads=256
__device__ void componentsCount(uint8 *counts, const uint32 *bits, Extent words) {
  for (int64 w = firstItem(); w < voxels(words); w += itemStride())
    counts[w] = __popc(startsOf(bits[w]) & ~(int(w) % words.x ? bits[w - 1] >> 31 : 0));
}

// Adds up the length of each run, and joins it to those of earlier rows that differ on at most reach axes.
//cuda:kernel threads=256
__device__ void componentsJoin(int32 *parents, int32 *lengths, const uint32 *bits, const int64 *ends, Extent words, int reach) {
  for (int64 w = firstItem(); w < voxels(words); w += itemStride()) {
    const uint32 mine = bits[w];
    if (!mine) continue;
    const int end = ends[w];
    int run = end;
    for (uint32 rest = mine; rest;) {
      const uint32 earlier = rest & ((1u << (31 - __clz(startsOf(rest)))) - 1);
      atomicAdd(&lengths[--run], __popc(rest ^ earlier));
      rest = earlier;
    }
    const Extent p = positionOf(words, w);
    for (int k = 3; k >= 0; k--) {
      const int dz = k / 3 - 1, dy = k % 3 - 1, spare = reach - dz * dz - dy * dy;
      if (spare < 0 || p.z + dz < 0 || unsigned(p.y + dy) >= unsigned(words.y)) continue;
      const int64 o = offsetOf(words, p.z + dz, p.y + dy, p.x);
      const uint32 other = bits[o];
      for (int dx = -min(spare, 1); dx <= min(spare, 1); dx++) {
        uint32 touching = mine & other;
        if (dx < 0) touching = mine & ~other & (other << 1 | (p.x > 0 ? bits[o - 1] >> 31 : 0));
        if (dx > 0) touching = mine & ~other & (other >> 1 | (p.x + 1 < words.x ? bits[o + 1] << 31 : 0));
        for (uint32 rest = startsOf(touching); rest;) {
          const int bit = 31 - __clz(rest);
          const int64 there = o + ((bit + dx) >> 5);
          unite(parents, runAt(mine, end, bit), runAt(bits[there], ends[there], (bit + dx) & 31));
          rest ^= 1u << bit;
        }
      }
    }
  }
}

// Points each run at its root, and marks the roots.
//cuda:kernel threads=256
__device__ void componentsFlatten(int32 *parents, uint8 *roots, int runs) {
  for (int64 i = firstItem(); i < runs; i += itemStride()) {
    int root = rootOf(parents, i);
    parents[i] = root, roots[i] = root == i;
  }
}

// Replaces each run's root by its label, from the running sum of the marks, and adds its length to sizes[label].
// Labels compete for a block's counters, which keep a large component's additions from queueing at one address.
//cuda:kernel threads=256
__device__ void componentsNumber(int32 *parents, uint64 *sizes, const int32 *lengths, const int64 *numbers, int runs) {
  __shared__ int32 owners[256], counters[256];
  for (int64 i = firstItem(); i - threadIdx.x < runs; i += itemStride()) {
    const int label = i < runs ? numbers[parents[i]] : 0, slot = label % 256;
    owners[threadIdx.x] = counters[threadIdx.x] = 0;
    __syncthreads();
    atomicMax(&owners[slot], label);
    __syncthreads();
    if (label) {
      parents[i] = label;
      if (owners[slot] == label) atomicAdd(&counters[slot], lengths[i]);
      else atomicAdd(&sizes[label], uint64(lengths[i]));
    }
    __syncthreads();
    if (counters[threadIdx.x]) atomicAdd(&sizes[owners[threadIdx.x]], uint64(counters[threadIdx.x]));
  }
}

// labels = the label of each voxel's run. A warp writes its 32 words one at a time.
//cuda:kernel threads=256
__device__ void componentsPaint(int32 *labels, const int32 *ofRuns, const uint32 *bits, const int64 *ends, Extent words, int width) {
  constexpr int batch = 8;
  const int lane = threadIdx.x % 32;
  for (int64 w = firstItem(); w - lane < voxels(words); w += itemStride()) {
    const int own = min(w, voxels(words) - 1), x = own % words.x * 32, start = own / words.x * width + x;
    const int count = own == w ? width - x : 0, end = ends[own];
    const uint32 mine = bits[own];
    for (int first = 0; first < 32; first += batch) {
      int found[batch];
#pragma unroll
      for (int j = 0; j < batch; j++) {
        const uint32 word = __shfl_sync(allLanes, mine, first + j);
        const int run = runAt(word, __shfl_sync(allLanes, end, first + j), lane);
        found[j] = word >> lane & 1 ? ofRuns[run] : 0;
      }
#pragma unroll
      for (int j = 0; j < batch; j++) {
        const int to = __shfl_sync(allLanes, start, first + j);
        if (lane < __shfl_sync(allLanes, count, first + j)) labels[to + lane] = found[j];
      }
    }
  }
}
