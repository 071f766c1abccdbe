// Light in a mesh of tetrahedra: the finite elements' weights, and the walk of photons.
//cuda:flags --use_fast_math
#include "block.cuh"

template <class T> struct Vector {
  T x, y, z;
  INLINE Vector operator+(Vector b) const { return {x + b.x, y + b.y, z + b.z}; }
  INLINE Vector operator-(Vector b) const { return {x - b.x, y - b.y, z - b.z}; }
  INLINE Vector operator*(T s) const { return {x * s, y * s, z * s}; }
  INLINE T dot(Vector b) const { return x * b.x + y * b.y + z * b.z; }
  INLINE Vector cross(Vector b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
};

// weights = the integrals of grad(a).grad(b) and of a b over the cells of each run, where a is the hat function of the
// run's node and b that of an entry's. A cell is the places in the run of its other corners; a triangle's third is 0.
// If lumped is set, the second integrals are all moved to the diagonal.
//cuda:kernel threads=128
__device__ void spnAssemble(complex128 *weights, const int32 *runs, const int32 *columns, const int32 *firstCells, const uint16 *cells,
                            const Vector<float64> *nodes, int lumped, int64 n) {
  for (int64 run = firstItem(); run < n; run += itemStride()) {
    complex128 *w = weights + runs[run], own = {firstCells[run] == firstCells[run + 1] ? 1. : 0., 0};
    const int32 *column = columns + runs[run];
    for (int e = 1; e < runs[run + 1] - runs[run]; e++) w[e] = {};
    Vector<float64> origin = nodes[column[0]];
    for (int64 cell = firstCells[run]; cell < firstCells[run + 1]; cell++) {
      int a = cells[3 * cell], b = cells[3 * cell + 1], c = cells[3 * cell + 2];
      Vector<float64> ea = nodes[column[a]] - origin, eb = nodes[column[b]] - origin, nc = ea.cross(eb);
      if (c == 0) {
        float64 mass = sqrt(nc.dot(nc)) / 24;
        own.im += 2 * mass, w[a].im += mass, w[b].im += mass;
        continue;
      }
      Vector<float64> ec = nodes[column[c]] - origin, na = eb.cross(ec), nb = ec.cross(ea), sum = na + nb + nc;
      float64 det = fabs(ec.dot(nc)), scale = 1 / (6 * det), mass = det * (1. / 120);
      complex128 wa = w[a], wb = w[b], wc = w[c];
      own = own + complex128{sum.dot(sum) * scale, 2 * mass};
      w[a] = wa + complex128{-sum.dot(na) * scale, mass};
      w[b] = wb + complex128{-sum.dot(nb) * scale, mass};
      w[c] = wc + complex128{-sum.dot(nc) * scale, mass};
    }
    for (int e = 1; lumped && e < runs[run + 1] - runs[run]; e++) own.im += w[e].im, w[e].im = 0;
    w[0] = own;
  }
}

// planes gives each corner's barycentric coordinate, and a little more (see cellOf in package spn): the four factors
// of x, those of y and of z, and the four offsets.
// next is, for the face opposite each corner, -1 on the skin, or twice the neighbour, plus 1 if its tissue differs.
//cuda:export
struct PhotonCell {
  float32 planes[16];
  int next[4];
  int runs[4];
};

//cuda:export
struct PhotonTissue {
  float32 absorption;
  float32 scattering;
  float32 anisotropy;
  float32 index;
};

// Photons start at the first corner, or if the source is spread, anywhere between the four.
//cuda:export
struct PhotonEmitter {
  float32 corners[12];
  float32 shares[3]; // the running sum of the density at the corners, over its total
  int cell;
};

//cuda:export
struct PhotonRun {
  uint64 seed;
  float32 direction[3]; // zero for all directions
  float32 perLength;    // the tallies' units in a mm
  int spread;
  int emitters;
  int runs;
  int batches; // a power of two
  int patience; // the steps after which a photon is given up
};

using Point = Vector<float32>;

// A Quad is read by one instruction, and stays in registers whatever its index.
template <class T> struct alignas(16) Quad {
  T v[4];
  INLINE T operator[](int i) const { return i < 2 ? (i == 0 ? v[0] : v[1]) : (i == 2 ? v[2] : v[3]); }
};

template <class T> INLINE Quad<T> quadAt(const T *p) { return *reinterpret_cast<const Quad<T> *>(p); }

constexpr float32 perWeight = 4294967296.f; // the tallies' units in a photon
constexpr float32 lightest = 0.02f;         // below this weight a photon plays roulette

#ifdef __CUDACC__
// Keeps a warp in step, so that a thread takes a new photon without waiting for the others' to end.
INLINE bool anyLane(bool mine) { return __any_sync(allLanes, mine); }
#else
INLINE bool anyLane(bool mine) { return mine; }
#endif

// uniform returns a number above 0 and below 1 from the lowest 21 bits.
INLINE float32 uniform(uint64 bits) { return (float32(uint32(bits) & 0x1fffff) + 0.5f) * (1.f / 0x200000); }

// deflect returns the direction at the given cosine from d, and the given share of a turn round it.
INLINE Point deflect(Point d, float32 cosine, float32 turn) {
  float32 sine = sqrtf(fmaxf(0, 1 - cosine * cosine)), s, c;
  sincosf(6.2831853f * (turn - 0.5f), &s, &c);
  float32 sign = copysignf(1, d.z), a = -1 / (sign + d.z), b = d.x * d.y * a;
  Point across = {1 + sign * d.x * d.x * a, sign * b, -sign * d.x}, along = {b, sign + d.y * d.y * a, -d.y};
  d = d * cosine + across * (sine * c) + along * (sine * s);
  return d * (1.5f - 0.5f * d.dot(d));
}

// The Henyey-Greenstein cosine for a number h from -1 to 1, in a form that loses no digits when g is small.
INLINE float32 scatteringCosine(float32 g, float32 h) {
  float32 t = (h + g) / (1 + g * h);
  return fmaxf(-1, fminf(1, t + 0.5f * g * (1 - t * t)));
}

// Reflects or refracts d at a face, and returns whether it went through. ratio is the index before over that beyond.
INLINE bool transmit(Point &d, Point inward, float32 ratio, float32 chance) {
  if (ratio == 1) return true;
  inward = inward * (1 / sqrtf(inward.dot(inward)));
  float32 m = -d.dot(inward), square = 1 - ratio * ratio * (1 - m * m), t = sqrtf(fmaxf(square, 0));
  float32 a = (ratio * m - t) / (ratio * m + t), b = (m - ratio * t) / (m + ratio * t);
  bool through = square > 0 && chance > 0.5f * (a * a + b * b);
  d = through ? d * ratio + inward * (ratio * m - t) : d + inward * (2 * m);
  return through;
}

// The mean of exp(-x t) for t from 0 to 1, and the mean of t weighted by that.
struct Decay { float32 mean, middle; };

INLINE Decay decayOver(float32 x) {
  if (x < 0.25f) return {1 - x * (1.f / 2 - x * (1.f / 6 - x * (1.f / 24 - x * (1.f / 120 - x * (1.f / 720))))), 0.5f - x * (1.f / 12)};
  float32 left = expf(-x);
  return {(1 - left) / x, 1 / x - left / (1 - left)};
}

INLINE Point cornerOf(const PhotonEmitter &e, int k) { return {e.corners[3 * k], e.corners[3 * k + 1], e.corners[3 * k + 2]}; }

// Walks the photons from first up to end. Each adds, in its batch's part of tallies, its weighted path to the runs of
// the cells that it crosses, and its weight to a run of the skin where it leaves. The last tally counts those given up.
// Tallies are integers, so the order of the additions does not matter.
//cuda:kernel threads=128 blocks=8
__device__ void spnPhotons(uint64 *tallies, const PhotonCell *cells, const PhotonTissue *tissues, const int32 *kinds,
                           const PhotonEmitter *emitters, const uint64 *thresholds, const PhotonRun &run, int64 first, int64 end) {
  Point at = {}, d = {};
  PhotonTissue tissue = {};
  float32 weight = 0, depth = 0;
  uint64 key = 0, *tally = tallies;
  int cell = 0, draws = 0;
  for (int64 photon = first + firstItem(); anyLane(weight > 0 || photon < end);) {
    if (weight == 0 && photon < end) {
      key = mix(run.seed, photon), draws = 4, tally = tallies + (photon & (run.batches - 1)) * run.runs;
      photon += itemStride();
      int low = 0;
      for (int high = run.emitters - 1; low < high;) {
        int middle = (low + high) / 2;
        if (mix(key, 0) >> 1 < thresholds[middle]) high = middle;
        else low = middle + 1;
      }
      const PhotonEmitter &e = emitters[low];
      at = cornerOf(e, 0), cell = e.cell;
      if (run.spread) {
        uint64 some = mix(key, 1), more = mix(key, 2);
        float32 u = uniform(more >> 21), sum = 0;
        int favoured = (u > e.shares[0]) + (u > e.shares[1]) + (u > e.shares[2]);
        Point offset = {};
        for (int k = 0; k < 4; k++) {
          float32 share = -logf(uniform(k < 3 ? some >> 21 * k : more) * (k == favoured ? uniform(more >> 42) : 1));
          offset = offset + (cornerOf(e, k) - at) * share, sum += share;
        }
        at = at + offset * (1 / sum);
      }
      uint64 bits = mix(key, 3);
      d = {run.direction[0], run.direction[1], run.direction[2]};
      if (d.dot(d) == 0) d = deflect({0, 0, 1}, 2 * uniform(bits) - 1, uniform(bits >> 21));
      weight = 1, depth = -logf(uniform(bits >> 42)), tissue = tissues[kinds[cells[cell].runs[0]] / 2];
    }
    if (weight > 0) {
      const PhotonCell &c = cells[cell];
      Quad<float32> x = quadAt(c.planes), y = quadAt(c.planes + 4), z = quadAt(c.planes + 8), offset = quadAt(c.planes + 12);
      Quad<int> next = quadAt(c.next), runs = quadAt(c.runs);
      float32 height[4], slope[4], length = tissue.scattering > 0 ? depth / tissue.scattering : INFINITY;
      int face = -1;
      for (int k = 0; k < 4; k++) {
        Point normal = {x[k], y[k], z[k]};
        height[k] = normal.dot(at) + offset[k], slope[k] = normal.dot(d);
        float32 reach = fmaxf(height[k], 0) / -slope[k];
        if (slope[k] < 0 && reach < length) length = reach, face = k;
      }
      // A tally goes to one corner, drawn by the barycentric coordinates of the point at the given distance.
      auto corner = [&](float32 distance, float32 u) {
        float32 a = height[0] + distance * slope[0], b = a + height[1] + distance * slope[1], c = b + height[2] + distance * slope[2];
        return (u > a) + (u > b) + (u > c);
      };
      uint64 bits = mix(key, draws++);
      Decay decay = decayOver(tissue.absorption * length);
      float32 path = weight * length * decay.mean;
      atomicAdd(&tally[runs[corner(length * decay.middle, uniform(bits))]], uint64(path * run.perLength + 0.5f));
      weight = fmaxf(weight - tissue.absorption * path, 0), at = at + d * length;

      if (face < 0) {
        uint64 more = mix(key, draws++);
        d = deflect(d, scatteringCosine(tissue.anisotropy, 2 * uniform(more) - 1), uniform(more >> 21));
        depth = -logf(uniform(more >> 42));
      } else {
        depth = fmaxf(depth - length * tissue.scattering, 0);
        int beyond = next[face];
        if ((beyond & 1) == 0) {
          cell = beyond / 2;
        } else {
          PhotonTissue other = beyond < 0 ? PhotonTissue{0, 0, 0, 1} : tissues[kinds[cells[beyond / 2].runs[0]] / 2];
          bool through = transmit(d, {x[face], y[face], z[face]}, tissue.index == other.index ? 1 : tissue.index / other.index, uniform(bits >> 21));
          if (through && beyond >= 0) cell = beyond / 2, tissue = other;
          if (through && beyond < 0) {
            int k = corner(length, uniform(bits >> 42));
            // A node's run of skin follows that of the tissue under it.
            atomicAdd(&tally[runs[k == face ? (k + 1) % 4 : k] + 1], uint64(weight * perWeight + 0.5f));
            weight = 0;
          }
        }
      }
      if (weight < lightest) weight = bits >> 63 ? 2 * weight : 0;
      if (draws > run.patience && weight > 0) atomicAdd(&tallies[int64(run.batches) * run.runs], uint64(1)), weight = 0;
    }
  }
}
