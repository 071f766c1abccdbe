// The minimum cut of a grid by lock-step push-relabel with global relabelling.
//
// Direction d ^ 1 is the opposite of d. Arrays over arcs are (direction, node); an arc that leaves the grid has
// capacity 0. A height equal to the number of nodes means "cut off".
#include "block.cuh"
#include "extent.cuh"

//cuda:export
struct CutGrid {
  Extent n;
  int nodes;
  int directions;
  int dz[8];
  int dy[8];
  int dx[8];
  int offset[8];
  Extent tile; // of 1024 nodes, for the search
};

constexpr int threads = 256, each = 4, tileNodes = threads * each;

INLINE bool stays(const CutGrid &g, Extent p, int d) {
  return unsigned(p.z + g.dz[d]) < unsigned(g.n.z) && unsigned(p.y + g.dy[d]) < unsigned(g.n.y) && unsigned(p.x + g.dx[d]) < unsigned(g.n.x);
}

INLINE Extent nodeAt(const CutGrid &g, int p) { return {p / g.n.x / g.n.y, p / g.n.x % g.n.y, p % g.n.x}; }

// The capacities of the arcs from p in direction d, and back to p. Links and backs are (direction / 2, node).
INLINE void capacities(int &out, int &in, const int32 *links, const int32 *backs, const CutGrid &g, int p, int d) {
  int64 at = int64(d / 2) * g.nodes + (d % 2 ? p + g.offset[d] : p);
  out = (d % 2 ? backs : links)[at], in = (d % 2 ? links : backs)[at];
}

INLINE void addTo(int64 *total, int64 v) {
  v = blockSum(v);
  if (threadIdx.x == 0 && v) atomicAdd(reinterpret_cast<uint64 *>(total), uint64(v));
}

// terminals = the given ones, or where hard is 1 or -1, that times 1 + the node's capacities.
// sums[0] += the terminals; sums[1] += the nodes whose total would overflow.
//cuda:kernel threads=256
__device__ void cutTerminals(int32 *terminals, int64 *sums, const int32 *given, const int8 *hard, const int32 *links, const int32 *backs, const CutGrid &g) {
  int64 sum = 0, overflows = 0;
  for (int64 p = firstItem(); p < g.nodes; p += itemStride()) {
    Extent at = nodeAt(g, p);
    int64 total = 0;
    for (int d = 0, out, in; d < g.directions; d++)
      if (stays(g, at, d)) capacities(out, in, links, backs, g, p, d), total += max(out, in);
    int64 t = hard && hard[p] ? hard[p] * (1 + total) : given[p];
    terminals[p] = t, sum += t, overflows += max(t, -t) + total >= 1 << 30;
  }
  addTo(&sums[0], sum), addTo(&sums[1], overflows);
}

// The flow of nothing: excess = sign * terminals, and residuals = the capacities.
//cuda:kernel threads=256
__device__ void cutBegin(int32 *excess, int32 *residuals, const int32 *terminals, const int32 *links, const int32 *backs, int sign, const CutGrid &g) {
  for (int64 p = firstItem(); p < g.nodes; p += itemStride()) {
    Extent at = nodeAt(g, p);
    excess[p] = sign * terminals[p];
    for (int d = 0; d < g.directions; d++) {
      int out = 0, in;
      if (stays(g, at, d)) capacities(out, in, links, backs, g, p, d);
      residuals[int64(d) * g.nodes + p] = out;
    }
  }
}

// Starts a search. Heights are 0 at deficits, and bit d of open is set where flow can go on in direction d.
// Or with fromExcess, heights are 0 at excesses, and open shows where flow can come from.
//cuda:kernel threads=256
__device__ void cutSeed(int32 *heights, uint8 *open, const int32 *excess, const int32 *residuals, int fromExcess, const CutGrid &g) {
  for (int64 p = firstItem(); p < g.nodes; p += itemStride()) {
    bool seed = fromExcess ? excess[p] > 0 : excess[p] < 0;
    int bits = 0;
    for (int d = 0; d < g.directions && !seed; d++) {
      // A row that wraps does no harm: the arc from there to here leaves the grid too.
      int64 q = fromExcess ? p + g.offset[d] : p;
      if (q >= 0 && q < g.nodes) bits |= (residuals[int64(d ^ fromExcess) * g.nodes + q] > 0) << d;
    }
    heights[p] = seed ? 0 : g.nodes, open[p] = bits;
  }
}

// One round of the search: each tile that was woken in the last round lowers its heights until they settle, and wakes
// the tiles beside any that fell. woken[0] is the last round that woke a tile, and woken[1 + t] that which woke tile t.
// A height read from a tile that is at work may be old or new; either way that tile wakes this one again.
//cuda:kernel threads=256
__device__ void cutRelax(int32 *heights, int32 *woken, const uint8 *open, int round, const CutGrid &g) {
  __shared__ int near[1800]; // the tile with a halo: 34 x 34 or 10 x 10 x 18
  __shared__ int waking;
  const Extent t = g.tile, tiles{(g.n.z + t.z - 1) / t.z, (g.n.y + t.y - 1) / t.y, (g.n.x + t.x - 1) / t.x};
  const int deep = t.z > 1, row = t.x + 2, plane = row * (t.y + 2);
  for (int tile = blockIdx.x; tile < voxels(tiles); tile += gridDim.x) {
    if (!__syncthreads_or(woken[1 + tile] >= round - 1)) continue;
    const Extent place{tile / tiles.x / tiles.y, tile / tiles.x % tiles.y, tile % tiles.x};
    const int z0 = place.z * t.z, y0 = place.y * t.y, x0 = place.x * t.x;
    auto isInside = [&](int z, int y, int x) { return unsigned(z) < unsigned(g.n.z) && unsigned(y) < unsigned(g.n.y) && unsigned(x) < unsigned(g.n.x); };
    if (threadIdx.x == 0) waking = 0;
    for (int i = threadIdx.x; i < plane; i += threads) {
      int y = y0 + i / row - 1, x = x0 + i % row - 1;
#pragma unroll 5
      for (int k = 0; k < t.z + 2 * deep; k++)
        near[k * plane + i] = isInside(z0 + k - deep, y, x) ? heights[offsetOf(g.n, z0 + k - deep, y, x)] : g.nodes;
    }
    Extent at[each];
    int home[each], ways[each], before[each], height[each];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < each; k++) {
      int i = k * threads + threadIdx.x, xBits = 31 - __clz(t.x), yBits = 31 - __clz(t.y);
      at[k] = {i >> xBits >> yBits, i >> xBits & (t.y - 1), i & (t.x - 1)};
      home[k] = (at[k].z + deep) * plane + (at[k].y + 1) * row + at[k].x + 1;
      ways[k] = isInside(z0 + at[k].z, y0 + at[k].y, x0 + at[k].x) ? open[offsetOf(g.n, z0 + at[k].z, y0 + at[k].y, x0 + at[k].x)] : 0;
      before[k] = height[k] = near[home[k]];
    }
    for (;;) {
      int fell = 0;
#pragma unroll
      for (int d = 0; d < 8; d++) {
        if (d >= g.directions) break;
        int step = g.dz[d] * plane + g.dy[d] * row + g.dx[d];
#pragma unroll
        for (int k = 0; k < each; k++)
          if (ways[k] >> d & 1 && near[home[k] + step] + 1 < height[k]) height[k] = near[home[k] + step] + 1, fell = 1;
      }
      if (!__syncthreads_or(fell)) break;
#pragma unroll
      for (int k = 0; k < each; k++) near[home[k]] = height[k];
      __syncthreads();
    }
    int sides = 0;
#pragma unroll
    for (int k = 0; k < each; k++) {
      if (height[k] == before[k]) continue;
      heights[offsetOf(g.n, z0 + at[k].z, y0 + at[k].y, x0 + at[k].x)] = height[k];
      for (int d = 0; d < g.directions; d++) {
        auto side = [](int i, int length) { return i < 0 ? 0 : i < length ? 1 : 2; };
        sides |= 1 << (9 * side(at[k].z + g.dz[d], t.z) + 3 * side(at[k].y + g.dy[d], t.y) + side(at[k].x + g.dx[d], t.x));
      }
    }
    sides = warpReduce(sides, [](int a, int b) { return a | b; });
    if (threadIdx.x % 32 == 0 && sides) atomicOr(&waking, sides);
    __syncthreads();
    int b = threadIdx.x;
    unsigned z = place.z + b / 9 - 1, y = place.y + b / 3 % 3 - 1, x = place.x + b % 3 - 1;
    if (b < 27 && b != 13 && waking >> b & 1 && z < unsigned(tiles.z) && y < unsigned(tiles.y) && x < unsigned(tiles.x))
      woken[0] = woken[1 + offsetOf(tiles, z, y, x)] = round;
  }
}

// Sweeps go by runs of 1024 nodes. busy[0] is the last sweep at which a search left an active node, and busy[1 + r] the last that
// touched run r; a run is visited in that sweep and the next, which brings both copies of its heights up to date.
template <class F> INLINE void eachBusyNode(const int32 *busy, int sweep, int nodes, F body) {
  for (int run = blockIdx.x; int64(run) * tileNodes < nodes; run += gridDim.x) {
    if (busy[1 + run] < sweep - 1) continue;
#pragma unroll
    for (int k = 0; k < each; k++)
      if (int64 p = int64(run) * tileNodes + k * threads + threadIdx.x; p < nodes) body(run, int(p));
  }
}

// After a search, marks the runs that hold an active node as touched in the given sweep, and copies the heights.
//cuda:kernel threads=256
__device__ void cutActive(int32 *busy, int32 *copy, const int32 *heights, const int32 *excess, int sweep, int nodes) {
  for (int64 p = firstItem(); p < nodes; p += itemStride()) {
    copy[p] = heights[p];
    if (excess[p] > 0 && heights[p] < nodes) busy[0] = busy[1 + p / tileNodes] = sweep;
  }
}

// Each active node sends what it can downhill. Only the higher end of a link touches its two residuals, and integer
// additions commute, so the result does not depend on the order of threads.
//cuda:kernel threads=256
__device__ void cutPush(int32 *excess, int32 *arriving, int32 *residuals, int32 *busy, const int32 *heights, int sweep, const CutGrid &g) {
  eachBusyNode(busy, sweep, g.nodes, [&](int run, int p) {
    int left = excess[p], height = heights[p];
    if (left <= 0 || height >= g.nodes) return;
    int room[8];
#pragma unroll
    for (int d = 0; d < 8; d++) {
      unsigned q = unsigned(p) + g.offset[d];
      room[d] = d < g.directions && q < unsigned(g.nodes) && heights[q] == height - 1 ? residuals[int64(d) * g.nodes + p] : 0;
    }
#pragma unroll
    for (int d = 0; d < 8; d++) {
      int sent = min(left, room[d]), q = p + g.offset[d];
      if (sent == 0) continue;
      left -= sent;
      residuals[int64(d) * g.nodes + p] = room[d] - sent;
      atomicAdd(&residuals[int64(d ^ 1) * g.nodes + q], sent);
      atomicAdd(&arriving[q], sent);
      busy[1 + q / tileNodes] = sweep;
    }
    excess[p] = left, busy[1 + run] = sweep;
  });
}

// Gathers what was sent, and lifts each active node to one above its lowest open neighbour.
//cuda:kernel threads=256
__device__ void cutRelabel(int32 *lifted, int32 *excess, int32 *arriving, const int32 *heights, const int32 *residuals, const int32 *busy, int sweep, const CutGrid &g) {
  eachBusyNode(busy, sweep, g.nodes, [&](int, int p) {
    int arrived = arriving[p], e = excess[p] + arrived, height = heights[p];
    if (arrived) arriving[p] = 0, excess[p] = e;
    if (e > 0 && height < g.nodes) {
      height = g.nodes;
#pragma unroll
      for (int d = 0; d < 8; d++)
        if (d < g.directions && residuals[int64(d) * g.nodes + p] > 0) height = min(height, heights[p + g.offset[d]] + 1);
    }
    lifted[p] = height;
  });
}

// The certificate, from the problem and the residuals alone. The flow runs against the links if sign is -1.
// sums[0] += the flow's value; sums[1] += the energy of object; sums[2] += the arcs whose flow is impossible.
//cuda:kernel threads=256
__device__ void cutCertify(int64 *sums, const uint8 *object, const int32 *residuals, const int32 *terminals, const int32 *links, const int32 *backs, int sign, const CutGrid &g) {
  int64 flow = 0, energy = 0, faults = 0;
  for (int64 p = firstItem(); p < g.nodes; p += itemStride()) {
    Extent at = nodeAt(g, p);
    int64 t = terminals[p], left = sign * t;
    energy += max(object[p] ? -t : t, 0ll);
    for (int d = 0, out, in; d < g.directions; d++) {
      int64 r = residuals[int64(d) * g.nodes + p], q = p + g.offset[d];
      if (!stays(g, at, d)) {
        faults += r != 0;
        continue;
      }
      capacities(out, in, links, backs, g, p, d);
      faults += r < 0 || r + residuals[int64(d ^ 1) * g.nodes + q] != int64(out) + in;
      left -= (sign > 0 ? out : in) - r;
      energy += object[p] && !object[q] ? out : 0;
    }
    flow += max(sign * t, 0ll) - max(left, 0ll);
  }
  addTo(&sums[0], flow), addTo(&sums[1], energy), addTo(&sums[2], faults);
}
