// One iteration of the multi-phase level set: schedule, step, and two launches that rebuild the distances.
// Work goes by tiles, and only where an interface is near; docs/levelset.md says why that is exact.
// Without fused multiply-add, and with the same order of operations as its loops in Go, it gives the CPU's bits.
//cuda:flags --fmad=false
#include "block.cuh"
#include "quotient.cuh"
#include "tile.cuh"

constexpr int margin = 4; // how far a voxel that changes sign is felt
constexpr float32 band = 4;
constexpr float32 flattest = 0.75 * 0.75, steepest = 1.6 * 1.6; // the squared slopes between which a field counts as a distance

//cuda:export
struct LevelsetModel {
  Extent n;
  int fields;
  int allowed;   // bit q is set if code q is a class
  float32 mu;
  float32 rate;  // dt / pi
  float32 focus; // 1 / eps^2, where the force has halved at eps from the interface
  float32 reach; // a voxel farther than this from an interface can neither change sign in one step nor keep its value
  Extent coreLo; // the tally follows the voxels from here
  Extent coreHi; // up to here
  float32 scales[9]; // for uneven spacing, of the derivatives x, y, z, xx, yy, zz, xy, xz and yz
};

//cuda:export
struct LevelsetTally {
  int64 counts[16];
  int64 sums[16];
  int64 changed[5]; // voxels whose class changed in each of the last steps, the latest first
  float32 means[16];
};

// Lists the tiles that a neighbour wakes, and updates the means. Bit 9(dz+1) + 3(dy+1) + dx+1 of wakes[tile][field] is
// set if the tile wakes the one at that offset. count must be 0; levelsetSchedule clears next for the next iteration.
//cuda:kernel threads=256
__device__ void levelsetSchedule(uint32 *jobs, int *count, int *next, const uint32 *wakes, LevelsetTally *tally, const LevelsetModel &model) {
  Extent tiles{(model.n.z + tileZ - 1) / tileZ, (model.n.y + tileY - 1) / tileY, (model.n.x + tileX - 1) / tileX};
  int tile = firstItem(), lane = threadIdx.x % 32, fields = 0;
  if (tile < 16 && tally->counts[tile] > 0) tally->means[tile] = float64(tally->sums[tile]) / float64(tally->counts[tile]);
  if (tile == 0) {
    for (int i = 4; i > 0; i--) tally->changed[i] = tally->changed[i - 1];
    tally->changed[0] = *next = 0;
  }
  if (tile < voxels(tiles)) {
    int x = tile % tiles.x, y = tile / tiles.x % tiles.y, z = tile / tiles.x / tiles.y;
    struct alignas(16) Wakes { uint32 of[4]; };
#pragma unroll
    for (int b = 0; b < 27; b++) {
      unsigned fromZ = z + 1 - b / 9, fromY = y + 1 - b / 3 % 3, fromX = x + 1 - b % 3;
      if (fromZ >= unsigned(tiles.z) || fromY >= unsigned(tiles.y) || fromX >= unsigned(tiles.x)) continue;
      Wakes w = reinterpret_cast<const Wakes *>(wakes)[offsetOf(tiles, fromZ, fromY, fromX)];
      for (int f = 0; f < 4; f++) fields |= (w.of[f] >> b & 1) << f;
    }
    fields &= (1 << model.fields) - 1;
  }
  unsigned awake = __ballot_sync(allLanes, fields);
  int first = __shfl_sync(allLanes, lane == 0 && awake ? atomicAdd(count, __popc(awake)) : 0, 0);
  if (fields) jobs[first + __popc(awake & ((1u << lane) - 1))] = uint32(tile) * 16 + fields;
}

// The three 3-tap filters: a sample itself or its B-spline value, twice the first difference, and the second.
// Powers of two round nothing, so they may be fused, or left for later.
template <int spline> INLINE float32 filter(int order, float32 before, float32 here, float32 after) {
  if (order == 1) return after - before;
  if (order == 2) return fmaf(-2, here, before + after);
  return spline ? fmaf(4, here, before + after) * (1.f / 6) : here;
}

// The curvature times the length of the gradient, limited to 2 either way.
// With uneven spacing, gain is how much of a move along the normal, in the finest voxels, shows in the field.
// around holds three planes of a thread's rows and the two beside them, at three x.
template <int spline, int uneven> INLINE float32 curvature(const float32 (&around)[3][rows + 2][3], int y, const float32 *scales, float32 &gain) {
  auto d = [&](int inX, int inY, int inZ) {
    auto row = [&](int k, int j) { return filter<spline>(inX, around[k][j][0], around[k][j][1], around[k][j][2]); };
    auto plane = [&](int k) { return filter<spline>(inY, row(k, y), row(k, y + 1), row(k, y + 2)); };
    return filter<spline>(inZ, plane(0), plane(1), plane(2));
  };
  auto s = [&](int i, float32 derivative) { return uneven ? derivative * scales[i] : derivative; };
  float32 px = d(1, 0, 0), py = d(0, 1, 0), pz = d(0, 0, 1);
  float32 gx = s(0, px), gy = s(1, py), gz = s(2, pz), x2 = gx * gx, y2 = gy * gy, z2 = gz * gz;
  float32 straight = s(3, d(2, 0, 0)) * (y2 + z2) + s(4, d(0, 2, 0)) * (x2 + z2) + s(5, d(0, 0, 2)) * (x2 + y2);
  float32 mixed = gx * gy * s(6, d(1, 1, 0)) + gx * gz * s(7, d(1, 0, 1)) + gy * gz * s(8, d(0, 1, 1));
  constexpr float32 least = 4 * 1e-8f;
  float32 norm = x2 + y2 + z2 + least;
  gain = uneven ? root(quotient(norm, px * px + py * py + pz * pz + least)) : 1;
  return fminf(fmaxf(quotient(fmaf(-0.5f, mixed, straight), norm), -2), 2);
}

// 1/2 + atan(z)/pi, by the polynomial of simd.Heaviside.
INLINE float32 heaviside(float32 z) {
  float32 size = fabsf(z), t = fminf(size, 1) / fmaxf(size, 1), p = 0;
  for (float32 c : {-0.00129060622f, 0.00695918687f, -0.0177974347f, 0.0306920595f, -0.0442725383f, 0.0634918883f, -0.106092244f, 0.318309665f}) p = p * (t * t) + c;
  p *= t;
  return 0.5f + copysignf(size > 1 ? 0.5f - p : p, z);
}

// The means that a field chooses between. They are equal, and so exert nothing, if a code is no class.
struct alignas(8) Choice {
  float32 negative, positive;

  // The gain in misfit if the field is positive.
  INLINE float32 misfit(float32 intensity) const {
    float32 e1 = intensity - positive, e0 = intensity - negative;
    return e1 * e1 - e0 * e0;
  }
};

INLINE float32 softForce(float32 intensity, const Choice *choices, const float32 *phi, int f, const LevelsetModel &model) {
  float32 h[3] = {}, force = 0;
  for (int p = 0; p < 3; p++)
    if (p < model.fields - 1) h[p] = heaviside(phi[(p + (p >= f)) * voxels(model.n)]);
#pragma unroll 1
  for (int k = 0; k < 1 << (model.fields - 1); k++) {
    float32 term = choices[2 * k - k % (1 << f)].misfit(intensity);
    for (int p = 0; p < 3; p++) term *= k >> p & 1 ? h[p] : 1 - h[p];
    force += term;
  }
  return force;
}

INLINE bool inCore(const LevelsetModel &model, int z, int y, int x) {
  const Extent &lo = model.coreLo, &hi = model.coreHi;
  return z >= lo.z && z < hi.z && y >= lo.y && y < hi.y && x >= lo.x && x < hi.x;
}

// out = phi + rate * (mu * curvature of shape - force / (1 + focus * phi^2)), and the tally follows the voxels that change class.
// Where a mask is 0 there is no force, and nothing is tallied; it may be null. Shared memory holds four sheets for each field.
//cuda:kernel threads=128 blocks=7 shared Spline=0,1 Soft=0,1 Uneven=0,1
template <int spline, int soft, int uneven>
__device__ void levelsetStep(float32 *out, const float32 *phi, const float32 *shape, const uint8 *image, const uint8 *mask,
                             LevelsetTally *tally, const uint32 *jobs, const int *count, const LevelsetModel &model) {
  using Plane = Sheet<1, float32>;
  constexpr int outside = 16; // the code of a voxel that the mask leaves out
  __shared__ Choice choices[4][outside + 1]; // by field and code
  __shared__ int moved[33];                  // the changes to the tally's counts, sums and changed
  if (int(blockIdx.x) >= *count) return;
  const Extent n = model.n;
  const int64 size = voxels(n);
  const Job job(jobs[blockIdx.x], n);
  const Share<1> c(job, n);
  auto sheet = [&](int f, int z) -> Plane & { return static_cast<Plane *>(dynamicShared())[4 * f + (z & 3)]; };

  if (threadIdx.x < 33) moved[threadIdx.x] = 0;
  if (int f = threadIdx.x / 32, q = threadIdx.x % 32, q0 = q & ~(1 << f), q1 = q | 1 << f; q <= outside)
    choices[f][q] = model.allowed >> q0 & model.allowed >> q1 & 1 ? Choice{tally->means[q0], tally->means[q1]} : Choice{};
  int asleep = 0; // the signs of the other fields, which have no interface here
#pragma unroll 1
  for (int f = 0; f < model.fields; f++) {
    if (!(job.fields >> f & 1)) {
      asleep |= (phi[f * size + offsetOf(n, job.z, job.y, job.x)] > 0) << f;
      continue;
    }
    float32 first[3][c.cells];
#pragma unroll
    for (int i = 0; i < 3; i++) c.fetch(first[i], shape + f * size, i - 1);
#pragma unroll
    for (int i = 0; i < 3; i++) c.put(sheet(f, i - 1), [&](int k) { return first[i][k]; });
  }

#pragma unroll 1
  for (int z = 0; z < job.depth; z++) {
    const int64 at = c.corners[z];
    int intensity[rows], before[rows], flips = 0; // flips has 4 bits for each row
#pragma unroll
    for (int k = 0; k < rows; k++) intensity[k] = __ldg(settled(image + at) + c.offset[k]), before[k] = asleep;
    if (mask)
      for (int k = 0; k < rows; k++) before[k] |= mask[at + c.offset[k]] ? 0 : outside;
    __syncthreads();
    auto value = [&](int f, int k) { return spline ? __ldg(phi + f * size + at + c.offset[k]) : *sheet(f, z).at(c.y[k], c.x[k]); };
#pragma unroll
    for (int f = 0; f < 4; f++)
      if (job.fields >> f & 1)
        for (int k = 0; k < rows; k++)
          if (value(f, k) > 0) before[k] |= 1 << f;

#pragma unroll 1
    for (int left = job.fields; left; left &= left - 1) {
      const int f = 31 - __clz(left & -left);
      float32 next[c.cells], v[rows], least = band;
      c.fetch(next, shape + f * size, z + 2);
#pragma unroll
      for (int k = 0; k < rows; k++) v[k] = value(f, k), least = fminf(least, fabsf(v[k]));
      // The distances read nothing but the sign of a voxel that is more than two beyond the reach.
      if (least < model.reach + 2.01f) {
        float32 around[3][rows + 2][3];
#pragma unroll
        for (int i = 0; i < 3 * (rows + 2) * 3; i++) {
          int dz = i / 3 / (rows + 2), dy = i / 3 % (rows + 2), dx = i % 3;
          around[dz][dy][dx] = *sheet(f, z + dz - 1).at(c.y[0] + dy - 1, c.x[0] + dx - 1);
        }
#pragma unroll
        for (int k = 0; k < rows; k++) {
          float32 gain, bend = curvature<spline, uneven>(around, k, model.scales, gain), old = v[k];
          float32 force = !soft                 ? choices[f][min(before[k], outside)].misfit(intensity[k])
                          : before[k] < outside ? softForce(intensity[k], choices[f], phi + at + c.offset[k], f, model) : 0;
          v[k] += model.rate * model.mu * bend - quotient(model.rate, 1 + old * old * model.focus) * (force * gain);
          if ((v[k] > 0) != (old > 0)) flips |= 1 << 4 * k << f;
        }
      }
#pragma unroll
      for (int k = 0; k < rows; k++)
        if (k < c.length) settled(out + f * size + at)[c.offset[k]] = v[k];
      c.put(sheet(f, z + 2), [&](int k) { return next[k]; });
    }

    if (!flips) continue;
#pragma unroll
    for (int k = 0; k < rows; k++) {
      const int flipped = flips >> 4 * k & 15, from = before[k] % outside, to = from ^ flipped;
      if (!flipped || k >= c.length) continue;
      if (model.allowed >> to & 1) {
        if (before[k] >= outside || !inCore(model, job.z + z, job.y + c.y[k], job.x + c.x[k])) continue;
        atomicAdd(&moved[from], -1), atomicAdd(&moved[16 + from], -intensity[k]);
        atomicAdd(&moved[to], 1), atomicAdd(&moved[16 + to], intensity[k]);
        atomicAdd(&moved[32], 1);
        continue;
      }
#pragma unroll 1
      for (int f = 0; f < model.fields; f++)
        if (flipped >> f & 1) out[f * size + at + c.offset[k]] = value(f, k);
    }
  }
  __syncthreads();
  if (threadIdx.x < 33 && moved[threadIdx.x]) atomicAdd(reinterpret_cast<uint64 *>(tally) + threadIdx.x, uint64(int64(moved[threadIdx.x])));
}

// An Edge is a voxel on its way to a first distance: its size if that is smaller than keep and has about the slope of a
// distance. Otherwise that is the distance to the interface of a voxel next to it, and the band's width for any other.
struct Edge {
  float32 distance, size, slope;
  bool open; // it is next to the interface, and its distance is still to be found

  Edge() = default;
  INLINE Edge(float32 v, const float32 (&sides)[3][2], float32 keep) : size(fabsf(v)) {
    const float32 sign = v > 0 ? 1 : -1, across = bitCast<float32>(int32(v > 0)); // what is less lies across; 0 counts as negative
    float32 lowest = 0;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
      const float32 *s = sides[axis], low = fminf(s[0] * sign, s[1] * sign), g = low < across ? size - low : (s[1] - s[0]) * 0.5f;
      slope = axis ? slope + g * g : g * g, lowest = axis ? fminf(lowest, low) : low;
    }
    const bool kept = size < keep & slope > flattest & slope < steepest;
    distance = kept ? size : band, open = lowest < across & !kept;
  }
};

// Only the first fields can have any size, and so need the slow root and quotient.
template <int first, int count> INLINE void closeEdges(int32 *distances, Edge (&edges)[count]) {
  bool any = false;
#pragma unroll
  for (Edge &e : edges) any |= e.open;
  if (any)
#pragma unroll
    for (Edge &e : edges) e.distance = !e.open ? e.distance : first ? e.size / sqrtf(e.slope) : quotient(e.size, root(e.slope));
#pragma unroll
  for (int k = 0; k < count; k++) distances[k] = bitCast<int32>(fmaxf(edges[k].distance, 1e-6f));
}

// A Chamfer is one pass over some rows: each voxel takes the least of its distance and its 26 neighbours' plus the way there.
// Distances are compared as integers, of which newer GPUs take the least of three at once.
template <int length> struct Chamfer {
  int32 best[length] = {}, offered[length] = {}; // for the last plane so far, and from it for the next

  static INLINE int32 least(int32 a, int32 b, int32 c) { return min(min(a, b), c); }
  static INLINE int32 plus(int32 d, float32 way) { return bitCast<int32>(bitCast<float32>(d) + way); }

  // push takes a plane, in which the rows start at p and hold own, and gives the results for the plane before it.
  INLINE void push(int32 *results, const int32 *own, const int32 *p, int pitch) {
    int32 middle[length + 2], beside[length + 2];
#pragma unroll
    for (int j = -1; j <= length; j++) {
      middle[j + 1] = j >= 0 && j < length ? own[j] : p[j * pitch];
      beside[j + 1] = min(p[j * pitch - 1], p[j * pitch + 1]);
    }
#pragma unroll
    for (int k = 0; k < length; k++) {
      const int32 edge = least(middle[k], middle[k + 2], beside[k + 1]), corner = min(beside[k], beside[k + 2]);
      const int32 next = least(plus(own[k], 1), plus(edge, 1.41421356f), plus(corner, 1.73205081f));
      results[k] = min(best[k], next);
      best[k] = min(least(own[k], plus(edge, 1), plus(corner, 1.41421356f)), offered[k]), offered[k] = next;
    }
  }
};

// Bit 0, 1 and 2 for the tiles before, here and after that a voxel at i is felt in, spread step bits apart.
INLINE uint32 felt(int i, int length, int step) { return (i < margin) | 1 << step | (i >= length - margin) << 2 * step; }

// Two of the four passes that rebuild the distances. Stage 0 is the interface and a chamfer pass, and 2 the same for first fields.
// Stage 1 is the last two chamfer passes, which also note whom the tile wakes. The grid's y is the field.
//cuda:kernel threads=128 blocks=6 Stage=0,1,2
template <int stage>
__device__ void levelsetDistances(float32 *out, const float32 *in, uint32 *wakes, const uint32 *jobs, const int *count, float32 keep,
                                  const LevelsetModel &model) {
  constexpr bool last = stage == 1;
  __shared__ Sheet<2, int32> wide;
  __shared__ Sheet<1, int32> narrow;
  if (int(blockIdx.x) >= *count) return;
  const Extent n = model.n;
  const Job job(jobs[blockIdx.x], n);
  if (!(job.fields >> blockIdx.y & 1)) return;
  const Share<2> c(job, n);
  in += blockIdx.y * voxels(n), out += blockIdx.y * voxels(n), wakes += 4 * job.tile + blockIdx.y;
  if (last && threadIdx.x == 0) *wakes = 0;

  Chamfer<rows> first, second;
  Chamfer<1> ring;
  float32 below[c.cells] = {}, here[c.cells] = {}, above[c.cells], next[c.cells];
  uint32 woken = 0;
  c.fetch(next, in, -2);
#pragma unroll 4
  for (int z = -4; z < job.depth; z++) { // the plane to finish, which is below
    int32 own[c.cells], half[rows + 1], done[rows];
#pragma unroll
    for (int k = 0; k < c.cells; k++) above[k] = next[k], own[k] = bitCast<int32>(last ? fabsf(above[k]) : here[k]);
    c.fetch(next, in, z + 3);
    c.put(wide, [&](int k) { return own[k]; });
    __syncthreads();
    if (last) {
      first.push(half, own, wide.at(c.y[0], c.x[0]), wide.pitch);
      ring.push(half + rows, own + rows, wide.at(c.y[rows], c.x[rows]), wide.pitch);
    } else if (z >= -2) {
      Edge edges[rows + 1];
#pragma unroll
      for (int k = 0; k <= rows; k++) {
        auto at = [&](int dy, int dx) { return k < rows && !dx && k + dy >= 0 && k + dy < rows ? here[k + dy] : bitCast<float32>(*wide.at(c.y[k] + dy, c.x[k] + dx)); };
        edges[k] = Edge(here[k], {{at(0, -1), at(0, 1)}, {at(-1, 0), at(1, 0)}, {below[k], above[k]}}, keep);
      }
      closeEdges<stage == 2>(half, edges);
    }
    if (z >= -2) c.put(narrow, [&](int k) { return half[k]; });
    __syncthreads();
    if (z >= -2) second.push(done, half, narrow.at(c.y[0], c.x[0]), narrow.pitch);
    if (z >= 0) {
      int32 nearest = done[0];
#pragma unroll
      for (int k = 0; k < rows; k++) {
        const float32 d = bitCast<float32>(done[k]);
        if (k < c.length) settled(out + c.corners[z])[c.offset[k]] = last ? copysignf(d, below[k]) : below[k] > 0 ? d : -d;
        nearest = min(nearest, done[k]);
      }
      if (last && bitCast<float32>(nearest) <= model.reach) woken |= felt(z, tileZ, 9);
    }
#pragma unroll
    for (int k = 0; k < c.cells; k++) below[k] = here[k], here[k] = above[k];
  }
  if (!last) return;
  static_assert(rows == margin);
  woken = warpReduce(c.length > 0 ? woken * felt(c.x[0], tileX, 1) * felt(c.y[0], tileY, 3) : 0, [](uint32 a, uint32 b) { return a | b; });
  if (threadIdx.x % 32 == 0 && woken) atomicOr(wakes, woken);
}
