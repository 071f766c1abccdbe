// The largest part of a bitmap with its holes filled, found by one block. Each row of the bitmap starts with a zero.
#pragma once
#include "block.cuh"
#include "forest.cuh"
#include "stretch.cuh"

constexpr int solidThreads = 1024;

// findSpans cuts a bitmap, read as one string of bits, where its value changes. The first span is dark, as is every
// second one. It returns their number, and writes their starts and the string's length.
INLINE int findSpans(int32 *starts, const uint32 *bits, int quads) {
  constexpr int each = 4; // loads in flight
  __shared__ int totals[each][solidThreads / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int count = 1;
  for (int first = threadIdx.x; first < quads + int(threadIdx.x); first += each * solidThreads) {
    uint32 changes[each][4];
    int before[each];
#pragma unroll
    for (int k = 0; k < each; k++) {
      const int q = min(first + k * solidThreads, quads - 1);
      const Quad quad = reinterpret_cast<const Quad *>(bits)[q];
      uint32 previous = bits[max(4 * q - 1, 0)];
      before[k] = 0;
#pragma unroll
      for (int i = 0; i < 4; i++) {
        changes[k][i] = first + k * solidThreads < quads ? quad.words[i] ^ __funnelshift_l(previous, quad.words[i], 1) : 0;
        before[k] += __popc(changes[k][i]), previous = quad.words[i];
      }
    }
#pragma unroll
    for (int k = 0; k < each; k++) {
      const int upTo = warpScan(before[k]);
      if (lane == 31) totals[k][warp] = upTo;
      before[k] = upTo - before[k];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < each; k++) {
      const int upTo = warpScan(totals[k][lane]);
      int at = count + before[k] + __shfl_sync(allLanes, upTo - totals[k][lane], warp);
      count += __shfl_sync(allLanes, upTo, 31);
#pragma unroll
      for (int i = 0; i < 4; i++)
        for (uint32 left = changes[k][i]; left; left &= left - 1) starts[at++] = 128 * (first + k * solidThreads) + 32 * i + 31 - __clz(left & -left);
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) starts[0] = 0, starts[count] = 128 * quads;
  __syncthreads();
  return count;
}

// Spans are those of a bitmap. Two of them touch if one follows the other, or lies above or below its start.
struct Spans {
  const int32 *starts;
  int32 *parents, *marks;
  int count, row; // row is in bits

  // each calls body for all spans, or with a step of 2 for those that are lit.
  template <int step = 1, class F> INLINE void each(F body) const {
    for (int i = step * threadIdx.x + step - 1; i < count; i += step * solidThreads) body(i);
    __syncthreads();
  }

  // eachTouch calls body for the members that touch. Beyond the first row and the last lies span 0, which is outside.
  template <int step, class M, class F> INLINE void eachTouch(M member, F body) const {
    each<step>([&](int i) {
      if (!member(i)) return;
      const int up = starts[i] - row, down = starts[i] + row < starts[count] ? starts[i] + row : -1;
      int above = 0, below = 0;
      for (int jump = 1 << (31 - __clz(count)); jump; jump /= 2) {
        if (starts[min(above + jump, count)] <= up) above += jump;
        if (starts[min(below + jump, count)] <= down) below += jump;
      }
      if (member(above)) body(i, above);
      if (member(below)) body(i, below);
      if (i > 0 && member(i - 1)) body(i, i - 1);
    });
  }

  // join makes a tree of each part. A part's spans form a chain as long as it is high, which a lone thread is slow to
  // follow. So each span first takes one parent, and all shorten their paths at once.
  template <int step, class M> INLINE void join(M member) const {
    each<step>([&](int i) { parents[i] = i; });
    eachTouch<step>(member, [&](int a, int b) { atomicMin(&parents[max(a, b)], min(a, b)); });
    each<step>([&](int i) { atomicMin(&parents[i], rootOf(parents, i)); });
    eachTouch<step>(member, [&](int a, int b) { unite(parents, a, b); });
  }

  // markLargest marks the largest 4-connected part that is lit, or the first of several.
  INLINE void markLargest() const {
    __shared__ int most, largest;
    if (threadIdx.x == 0) most = 0, largest = count;
    each([&](int i) { marks[i] = 0; });
    join<2>([](int i) { return i & 1; });
    each<2>([&](int i) { atomicAdd(&marks[rootOf(parents, i)], starts[i + 1] - starts[i]); });
    each<2>([&](int i) { if (marks[i]) atomicMax(&most, marks[i]); });
    each<2>([&](int i) { if (marks[i] == most) atomicMin(&largest, i); });
    each<2>([&](int i) { marks[i] = rootOf(parents, i) == largest; });
  }

  // makeSolid leaves lit what cannot reach span 0 without crossing the largest part.
  INLINE void makeSolid(uint32 *bits) const {
    markLargest();
    join<1>([&](int i) { return !marks[i]; });
    each([&](int i) {
      if ((rootOf(parents, i) != 0) == (i & 1)) return;
      for (int word = starts[i] / 32; 32 * word < starts[i + 1]; word++) {
        auto below = [&](int bit) { return uint32((1ull << min(max(bit - 32 * word, 0), 32)) - 1); };
        atomicXor(&bits[word], below(starts[i + 1]) & ~below(starts[i]));
      }
    });
  }
};

// makeSolid changes a bitmap of so many quads, in rows of so many words. room has three numbers for each bit, of which only
// the spans' starts are used unless there are many.
INLINE void makeSolid(uint32 *bits, int quads, int words, int32 *room) {
  constexpr int few = 3584;
  __shared__ int32 near[3][few];
  const int count = findSpans(room, bits, quads);
  if (count >= few) return Spans{room, room + count + 1, room + 2 * count + 1, count, 32 * words}.makeSolid(bits);
  for (int i = threadIdx.x; i <= count; i += solidThreads) near[0][i] = room[i];
  Spans{near[0], near[1], near[2], count, 32 * words}.makeSolid(bits);
}
