// One iteration of the multi-phase level set: schedule, step, and two launches that rebuild the distances.
// Work goes by tiles, and only where an interface is near; docs/levelset.md says why that is exact.
// Without fused multiply-add, and with the same order of operations as its loops in Go, it gives the CPU's bits.
//cuda:flags --fmad=false
#include "block.cuh"
#include "extent.cuh"

constexpr int tileX = 16, tileY = 8, tileZ = 8;
constexpr int threads = 256;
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
  int64 changed; // voxels whose class changed in the last step
  float32 means[16];
};

// A job is a tile's number times 16, plus a bit for each field to work on there.
struct Job {
  int tile, fields, z, y, x;
  INLINE Job(uint32 job, Extent n) : tile(job / 16), fields(job % 16) {
    int across = (n.x + tileX - 1) / tileX, down = (n.y + tileY - 1) / tileY;
    x = tile % across * tileX, y = tile / across % down * tileY, z = tile / across / down * tileZ;
  }
};

// Lists the tiles that a neighbour wakes, and updates the means. Bit 9(dz+1) + 3(dy+1) + dx+1 of wakes[tile][field] is
// set if the tile wakes the one at that offset. count must be 0; levelsetSchedule clears next for the next iteration.
//cuda:kernel threads=256
__device__ void levelsetSchedule(uint32 *jobs, int *count, int *next, const uint32 *wakes, LevelsetTally *tally, const LevelsetModel &model) {
  Extent tiles{(model.n.z + tileZ - 1) / tileZ, (model.n.y + tileY - 1) / tileY, (model.n.x + tileX - 1) / tileX};
  int tile = firstItem(), lane = threadIdx.x % 32, fields = 0;
  if (tile < 16 && tally->counts[tile] > 0) tally->means[tile] = float64(tally->sums[tile]) / float64(tally->counts[tile]);
  if (tile == 0) tally->changed = *next = 0;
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

// A Box is a tile with a halo, in shared memory.
template <int halo> struct Box {
  static constexpr int nx = tileX + 2 * halo, ny = tileY + 2 * halo, nz = tileZ + 2 * halo;
  float32 v[nz][ny][nx];

  // A thread fetches one column.
  INLINE void load(const float32 *field, Extent n, const Job &job) {
    int x = threadIdx.x % nx, y = threadIdx.x / nx;
    if (y >= ny) return;
    // What lies beyond the halo of the last voxel is never used.
    auto fold = [](int i, int length) { return max(0, min(i < 0 ? -i : i < length ? i : 2 * (length - 1) - i, length - 1)); };
    auto place = [&](int i, int length) { return length > halo ? fold(i, length) : length == 1 ? 0 : i & 1; };
    const float32 *column = field + offsetOf(n, 0, place(job.y + y - halo, n.y), place(job.x + x - halo, n.x));
    int64 plane = int64(n.y) * n.x;
    float32 fetched[nz];
    if (job.z >= halo && job.z + tileZ + halo <= n.z) {
      column += (job.z - halo) * plane;
#pragma unroll
      for (int z = 0; z < nz; z++) fetched[z] = column[z * plane];
    } else {
#pragma unroll
      for (int z = 0; z < nz; z++) fetched[z] = column[place(job.z + z - halo, n.z) * plane];
    }
#pragma unroll
    for (int z = 0; z < nz; z++) v[z][y][x] = fetched[z];
  }
};

// Of the tile itself, a thread takes half a column.
constexpr int depth = tileZ / 2;
struct Column {
  int x = threadIdx.x % tileX, y = threadIdx.x / tileX % tileY, z = threadIdx.x / (tileX * tileY) * depth;
  INLINE int64 offset(Extent n, const Job &job) const { return offsetOf(n, job.z + z, job.y + y, job.x + x); }
  // How many of its voxels are inside the volume, if positive.
  INLINE int length(Extent n, const Job &job) const { return job.x + x < n.x && job.y + y < n.y ? n.z - job.z - z : 0; }
};

// The three 3-tap filters: a sample itself or its B-spline value, and the first and second differences.
template <int spline> INLINE float32 filter(int order, float32 before, float32 here, float32 after) {
  if (order == 1) return (after - before) * 0.5f;
  if (order == 2) return (before + after) - (here + here);
  return spline ? ((before + after) + 4 * here) * (1.f / 6) : here;
}

// The curvature times the length of the gradient, limited to 2 either way.
// With uneven spacing, gain is how much of a move along the normal, in the finest voxels, shows in the field.
template <int spline, int uneven> INLINE float32 curvature(const Box<1> &box, int z, int y, int x, const float32 *scales, float32 &gain) {
  auto d = [&](int inX, int inY, int inZ) {
    auto row = [&](int k, int j) { return filter<spline>(inX, box.v[k][j][x], box.v[k][j][x + 1], box.v[k][j][x + 2]); };
    auto plane = [&](int k) { return filter<spline>(inY, row(k, y), row(k, y + 1), row(k, y + 2)); };
    return filter<spline>(inZ, plane(z), plane(z + 1), plane(z + 2));
  };
  auto s = [&](int i, float32 derivative) { return uneven ? derivative * scales[i] : derivative; };
  float32 px = d(1, 0, 0), py = d(0, 1, 0), pz = d(0, 0, 1);
  float32 gx = s(0, px), gy = s(1, py), gz = s(2, pz), x2 = gx * gx, y2 = gy * gy, z2 = gz * gz;
  float32 straight = s(3, d(2, 0, 0)) * (y2 + z2) + s(4, d(0, 2, 0)) * (x2 + z2) + s(5, d(0, 0, 2)) * (x2 + y2);
  float32 mixed = gx * gy * s(6, d(1, 1, 0)) + gx * gz * s(7, d(1, 0, 1)) + gy * gz * s(8, d(0, 1, 1));
  float32 norm = x2 + y2 + z2 + 1e-8f, top = straight - (mixed + mixed);
  gain = uneven ? sqrtf(norm / (px * px + py * py + pz * pz + 1e-8f)) : 1;
  // Dividing zero takes the slow path of an exact division, and flat places are common.
  return top == 0 ? 0 : fminf(fmaxf(top / norm, -2), 2);
}

// 1/2 + atan(z)/pi, by the polynomial of simd.Heaviside.
INLINE float32 heaviside(float32 z) {
  float32 size = fabsf(z), t = fminf(size, 1) / fmaxf(size, 1), p = 0;
  for (float32 c : {-0.00129060622f, 0.00695918687f, -0.0177974347f, 0.0306920595f, -0.0442725383f, 0.0634918883f, -0.106092244f, 0.318309665f}) p = p * (t * t) + c;
  p *= t;
  return 0.5f + copysignf(size > 1 ? 0.5f - p : p, z);
}

// The gain in misfit if field f is positive, where the other fields give code q. Codes that are no class exert nothing.
INLINE float32 misfit(float32 intensity, const float32 *means, int allowed, int q, int f) {
  int q0 = q & ~(1 << f), q1 = q | 1 << f;
  float32 e1 = intensity - means[q1], e0 = intensity - means[q0];
  return allowed >> q0 & allowed >> q1 & 1 ? e1 * e1 - e0 * e0 : 0;
}

INLINE float32 softForce(float32 intensity, const float32 *means, const float32 *phi, int f, const LevelsetModel &model) {
  float32 h[3] = {}, force = 0;
  for (int p = 0; p < 3; p++)
    if (p < model.fields - 1) h[p] = heaviside(phi[(p + (p >= f)) * voxels(model.n)]);
#pragma unroll 1
  for (int k = 0; k < 1 << (model.fields - 1); k++) {
    float32 term = misfit(intensity, means, model.allowed, 2 * k - k % (1 << f), f);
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
// Where a mask is 0 there is no force, and nothing is tallied; it may be null.
//cuda:kernel threads=256 blocks=4 Spline=0,1 Soft=0,1 Uneven=0,1
template <int spline, int soft, int uneven>
__device__ void levelsetStep(float32 *out, const float32 *phi, const float32 *shape, const uint8 *image, const uint8 *mask,
                             LevelsetTally *tally, const uint32 *jobs, const int *count, const LevelsetModel &model) {
  __shared__ Box<1> box;
  __shared__ float32 means[16];
  __shared__ int moved[33]; // the changes to the tally's counts, sums and changed
  const Extent n = model.n;
  const int64 plane = int64(n.y) * n.x, size = voxels(n);
  const Column c;
  if (threadIdx.x < 33) moved[threadIdx.x] = 0;
  if (threadIdx.x < 16) means[threadIdx.x] = tally->means[threadIdx.x];
  for (int j = blockIdx.x; j < *count; j += gridDim.x) {
    Job job(jobs[j], n);
    int64 at = c.offset(n, job);
    int length = c.length(n, job), before[depth] = {}, after[depth], intensity[depth] = {};
    for (int k = 0; k < depth; k++)
      if (k < length) intensity[k] = mask && !mask[at + k * plane] ? -1 : image[at + k * plane];
#pragma unroll 2
    for (int f = 0; f < model.fields; f++)
      for (int k = 0; k < depth; k++)
        if (k < length) before[k] |= (phi[f * size + at + k * plane] > 0) << f;
    for (int k = 0; k < depth; k++) after[k] = before[k];
#pragma unroll 1
    for (int f = 0; f < model.fields; f++) {
      if (!(job.fields >> f & 1)) continue;
      __syncthreads();
      box.load(shape + f * size, n, job);
      __syncthreads();
#pragma unroll
      for (int k = 0; k < depth; k++) {
        float32 gain, bend = curvature<spline, uneven>(box, c.z + k, c.y, c.x, model.scales, gain);
        if (k >= length) continue;
        int64 i = at + k * plane;
        float32 v = spline ? phi[f * size + i] : box.v[c.z + k + 1][c.y + 1][c.x + 1];
        float32 force = soft ? softForce(intensity[k], means, phi + i, f, model) : misfit(intensity[k], means, model.allowed, before[k], f);
        v += model.rate * model.mu * bend - model.rate / (1 + v * v * model.focus) * ((intensity[k] < 0 ? 0 : force) * gain);
        out[f * size + i] = v;
        after[k] = (after[k] & ~(1 << f)) | (v > 0) << f;
      }
    }
#pragma unroll
    for (int k = 0; k < depth; k++) {
      if (after[k] == before[k]) continue;
      if (model.allowed >> after[k] & 1) {
        if (intensity[k] < 0 || !inCore(model, job.z + c.z + k, job.y + c.y, job.x + c.x)) continue;
        atomicAdd(&moved[before[k]], -1), atomicAdd(&moved[16 + before[k]], -intensity[k]);
        atomicAdd(&moved[after[k]], 1), atomicAdd(&moved[16 + after[k]], intensity[k]);
        atomicAdd(&moved[32], 1);
        continue;
      }
#pragma unroll 1
      for (int f = 0; f < model.fields; f++)
        if ((after[k] ^ before[k]) >> f & 1) out[f * size + at + k * plane] = phi[f * size + at + k * plane];
    }
  }
  __syncthreads();
  if (threadIdx.x < 33 && moved[threadIdx.x]) atomicAdd(reinterpret_cast<uint64 *>(tally) + threadIdx.x, uint64(int64(moved[threadIdx.x])));
}

// A voxel's own value if that is smaller than keep and has about the slope of a distance. Otherwise the distance to the
// interface of a voxel next to it, and the band's width for any other, with the voxel's sign.
INLINE float32 interfaceDistance(const Box<2> &box, int z, int y, int x, float32 keep) {
  float32 v = box.v[z][y][x], size = fabsf(v), slope = 0;
  const float32 sides[3][2] = {
      {box.v[z][y][x - 1], box.v[z][y][x + 1]}, {box.v[z][y - 1][x], box.v[z][y + 1][x]}, {box.v[z - 1][y][x], box.v[z + 1][y][x]}};
  float32 lowest = v, highest = v;
  for (auto &s : sides) lowest = fminf(lowest, fminf(s[0], s[1])), highest = fmaxf(highest, fmaxf(s[0], s[1]));
  float32 d = band;
  bool beside = lowest <= 0 && highest > 0;
  if (beside || size < keep) {
    for (auto &s : sides) {
      float32 across = v > 0 ? fminf(s[0], s[1]) : fmaxf(s[0], s[1]);
      float32 g = (across > 0) != (v > 0) ? size + fabsf(across) : (s[1] - s[0]) * 0.5f;
      slope += g * g;
    }
    if (size < keep && slope > flattest && slope < steepest) d = size;
    else if (beside) d = size / sqrtf(slope);
    d = fmaxf(d, 1e-6f);
  }
  return v > 0 ? d : -d;
}

// One chamfer pass over a column of voxels: each takes the least of its distance and its 26 neighbours' plus the way there.
template <int length, class B, class F> INLINE void chamfer(const B &box, int z, int y, int x, F emit) {
  float32 centre[length + 2], own[length + 2], next[length + 2]; // the best from a plane, for itself and for the planes beside it
#pragma unroll
  for (int k = 0; k < length + 2; k++) {
    auto at = [&](int dy, int dx) { return fabsf(box.v[z + k - 1][y + dy][x + dx]); };
    float32 edge = fminf(fminf(at(0, -1), at(0, 1)), fminf(at(-1, 0), at(1, 0)));
    float32 corner = fminf(fminf(at(-1, -1), at(-1, 1)), fminf(at(1, -1), at(1, 1)));
    centre[k] = box.v[z + k - 1][y][x];
    own[k] = fminf(at(0, 0), fminf(edge + 1, corner + 1.41421356f));
    next[k] = fminf(at(0, 0) + 1, fminf(edge + 1.41421356f, corner + 1.73205081f));
  }
#pragma unroll
  for (int k = 0; k < length; k++) emit(k, copysignf(fminf(own[k + 1], fminf(next[k], next[k + 2])), centre[k + 1]));
}

// Bit 0, 1 and 2 for the tiles before, here and after that a voxel at i is felt in, spread step bits apart.
INLINE uint32 felt(int i, int length, int step) { return (i < margin) | 1 << step | (i >= length - margin) << 2 * step; }

// Two of the four passes that rebuild the distances: the interface and a chamfer pass, or the last two chamfer passes,
// which also note whom the tile wakes.
//cuda:kernel threads=256 blocks=5 Last=0,1
template <int last>
__device__ void levelsetDistances(float32 *out, const float32 *in, uint32 *wakes, const uint32 *jobs, const int *count, float32 keep,
                                  const LevelsetModel &model) {
  __shared__ Box<2> wide;
  __shared__ Box<1> narrow;
  const Extent n = model.n;
  const int64 plane = int64(n.y) * n.x;
  const Column c;
  for (int j = blockIdx.x; j < *count; j += gridDim.x) {
    Job job(jobs[j], n);
#pragma unroll 1
    for (int f = 0; f < model.fields; f++) {
      if (!(job.fields >> f & 1)) continue;
      if (last && threadIdx.x == 0) wakes[4 * job.tile + f] = 0;
      wide.load(in + f * voxels(n), n, job);
      __syncthreads();
      int x = threadIdx.x % narrow.nx, y = threadIdx.x / narrow.nx;
      if (y < narrow.ny && last) {
        chamfer<Box<1>::nz>(wide, 1, y + 1, x + 1, [&](int z, float32 d) { narrow.v[z][y][x] = d; });
      } else if (y < narrow.ny) {
#pragma unroll
        for (int z = 0; z < narrow.nz; z++) narrow.v[z][y][x] = interfaceDistance(wide, z + 1, y + 1, x + 1, keep);
      }
      __syncthreads();
      float32 *column = out + f * voxels(n) + c.offset(n, job);
      int length = c.length(n, job);
      bool mobile = false;
      chamfer<depth>(narrow, c.z + 1, c.y + 1, c.x + 1, [&](int k, float32 d) {
        if (k < length) column[k * plane] = d, mobile |= fabsf(d) <= model.reach;
      });
      if (last && __ballot_sync(allLanes, mobile)) {
        uint32 bits = mobile ? felt(c.x, tileX, 1) * felt(c.y, tileY, 3) * felt(c.z, tileZ, 9) : 0;
        bits = warpReduce(bits, [](uint32 a, uint32 b) { return a | b; });
        if (threadIdx.x % 32 == 0) atomicOr(&wakes[4 * job.tile + f], bits);
      }
    }
  }
}
