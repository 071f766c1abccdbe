// The informative-frame filter. From the grey picture to the block sums everything is in integers.
// Edges and masks are bitmaps, and each picture's mask lies maskStep elements after the last one's.
#include "block.cuh"
#include "frame.cuh"
#include "stretch.cuh"

// Square blocks from a corner. They may reach beyond the picture.
//cuda:export
struct FrameBlocks {
  int32 top;
  int32 left;
  int32 size;
  int32 rows;
  int32 columns;
};

//cuda:export
enum FrameCounted { FrameLinks, FrameEdgePixels, FrameIsolatedPixels };

// out = (299 R + 587 G + 114 B + 500) / 1000, or a copy of a picture that is grey. A block takes a row at a time.
//cuda:kernel threads=256
__device__ void frameGrey(uint8 *out, const uint8 *in, int channels, FrameShape s) {
  for (int64 row = blockIdx.x; row < int64(s.count) * s.height; row += gridDim.x)
    for (int x = threadIdx.x; x < s.pitch; x += blockDim.x) {
      const uint8 *p = in + (row * s.width + min(x, s.width - 1)) * channels;
      out[row * s.pitch + x] = channels == 1 ? p[0] : (299u * p[0] + 587u * p[1] + 114u * p[2] + 500) / 1000;
    }
}

// A thread of frameEdges walks down a strip of so many rows.
constexpr int stripHeight = 16;

// bits = Gx² + Gy² > limit, by Sobel's masks on the grey picture with its border repeated, wherever mask allows it.
// mask may be null. The rows of in are pitch pixels apart, a multiple of stripWidth. The grid's y is the picture.
//cuda:kernel threads=128 blocks=5 CHANNELS=1,3
template <int CHANNELS>
__device__ void frameEdges(uint16 *bits, const uint8 *in, const uint16 *mask, int maskStep, int limit, FrameShape s) {
  int halves = 2 * s.words, strips = s.pitch / stripWidth, item = firstItem();
  int strip = item % strips, top = item / strips * stripHeight, bottom = min(top + stripHeight, s.height);
  if (top >= s.height) return;
  bool first = strip == 0, last = strip == strips - 1;
  uint32 inside = (1u << min(s.width - strip * stripWidth, stripWidth)) - 1;
  in += (int64(blockIdx.y) * s.height * s.pitch + strip * stripWidth) * CHANNELS;
  bits += int64(blockIdx.y) * s.height * halves, mask += int64(blockIdx.y) * maskStep;

  auto load = [&](int y) { return Stretch<CHANNELS>(in + min(max(y, 0), s.height - 1) * s.pitch * CHANNELS, first, last); };
  auto toGrey = [&](int *row, const Stretch<CHANNELS> &bytes) {
#pragma unroll
    for (int x = -1; x <= stripWidth; x++) row[1 + x] = bytes.grey(x);
    if (first) row[0] = row[1];
    if (last) row[stripWidth + 1] = row[stripWidth];
  };
  int above[stripWidth + 2], here[stripWidth + 2], below[stripWidth + 2];
  toGrey(above, load(top - 1));
  toGrey(here, load(top));
  Stretch<CHANNELS> next = load(top + 1);
#pragma unroll 2
  for (int y = top; y < bottom; y++) {
    toGrey(below, next);
    next = load(min(y + 2, bottom)); // it arrives while this row is worked on
    auto sum = [&](int i) { return above[i] + 2 * here[i] + below[i]; };
    auto rise = [&](int i) { return below[i] - above[i]; };
    uint32 found = 0;
#pragma unroll
    for (int i = stripWidth; i > 0; i--) {
      int gx = sum(i + 1) - sum(i - 1), gy = rise(i - 1) + 2 * rise(i) + rise(i + 1);
      found = __funnelshift_l(gx * gx + gy * gy + ~limit, found, 1); // the sign is set where there is no edge
    }
    bits[y * halves + 2 + strip] = ~found & (mask ? mask[y * halves + 2 + strip] : inside);
#pragma unroll
    for (int i = 0; i < stripWidth + 2; i++) above[i] = here[i], here[i] = below[i];
  }
  for (int y = top; first && y < bottom; y++) {
    bits[y * halves] = bits[y * halves + 1] = 0;
    for (int half = 2 + strips; half < halves; half++) bits[y * halves + half] = 0;
  }
}

// A Window is 32 pixels of a row of bits, and the same moved by one pixel each way.
struct Window { uint32 left, middle, right; };

INLINE Window windowAt(const uint32 *picture, int y, int x, FrameShape s) {
  if (y < 0 || y >= s.height) return {};
  const uint32 *p = picture + y * s.words + (x + 31) / 32;
  int by = (x + 31) % 32;
  uint64 run = (uint64(p[1]) << 32 | p[0]) >> by | uint64(p[2]) << 32 << (32 - by - 1) << 1;
  return {uint32(run), uint32(run >> 1), uint32(run >> 2)};
}

// So many threads share the rows of a block.
constexpr int blockParts = 8;

// sums = for each block of each picture, its connectivity, its edge pixels, or those with no edge among their 8 neighbours.
// The connectivity of an edge pixel is 1 for an edge to its right, 1 for one below, and 2 for each diagonally below.
//cuda:kernel threads=128 COUNTED=0,1,2
template <int COUNTED> __device__ void frameTally(int32 *sums, const uint32 *bits, FrameBlocks b, FrameShape s) {
  int block = firstItem() / blockParts, part = threadIdx.x % blockParts, blocks = b.rows * b.columns, sum = 0;
  const uint32 *picture = bits + int64(blockIdx.y) * s.height * s.words;
  int top = b.top + block / b.columns * b.size, left = b.left + block % b.columns * b.size, right = min(left + b.size, s.width);
  int from = max(top + part * b.size / blockParts, 0), to = min(top + (part + 1) * b.size / blockParts, s.height);
  for (int x = max(left, 0); x < right && block < blocks; x += 32) {
    uint32 own = ~0u >> max(32 - (right - x), 0);
    Window above = COUNTED == FrameIsolatedPixels ? windowAt(picture, from - 1, x, s) : Window{}, here = windowAt(picture, from, x, s);
#pragma unroll 4
    for (int y = from; y < to; y++) {
      Window below = windowAt(picture, y + 1, x, s);
      uint32 e = here.middle & own;
      if (COUNTED == FrameLinks) sum += __popc(e & here.right) + __popc(e & below.middle) + 2 * (__popc(e & below.left) + __popc(e & below.right));
      if (COUNTED == FrameEdgePixels) sum += __popc(e);
      if (COUNTED == FrameIsolatedPixels)
        sum += __popc(e & ~(above.left | above.middle | above.right | here.left | here.right | below.left | below.middle | below.right));
      above = here, here = below;
    }
  }
  for (int flip = 1; flip < blockParts; flip *= 2) sum += __shfl_xor_sync(allLanes, sum, flip);
  if (part == 0 && block < blocks) sums[int64(blockIdx.y) * blocks + block] = sum;
}

INLINE bool bitAt(const uint32 *bits, int y, int x, FrameShape s) { return bits[y * s.words + 1 + x / 32] >> x % 32 & 1; }

// out = the bits of one picture, as bytes
//cuda:kernel threads=256
__device__ void frameUnpack(uint8 *out, const uint32 *bits, FrameShape s) {
  for (int64 i = firstItem(); i < s.height * s.width; i += itemStride()) out[i] = bitAt(bits, i / s.width, i % s.width, s);
}

struct Gradient {
  float32 x, y;
  INLINE float32 square() const { return x * x + y * y; }
};

// gradientAt is Sobel's, with the border repeated. It is 0 outside the picture.
INLINE Gradient gradientAt(const float32 *picture, int y, int x, FrameShape s) {
  if (y < 0 || y >= s.height || x < 0 || x >= s.width) return {};
  const float32 *a = picture + max(y - 1, 0) * s.pitch, *b = picture + y * s.pitch, *c = picture + min(y + 1, s.height - 1) * s.pitch;
  int l = max(x - 1, 0), r = min(x + 1, s.width - 1);
  return {(a[r] - a[l]) + 2 * (b[r] - b[l]) + (c[r] - c[l]), (c[l] - a[l]) + 2 * (c[x] - a[x]) + (c[r] - a[r])};
}

// bits = where the squared gradient of smooth exceeds limit and is a ridge along its own direction, and mask allows it.
// A warp takes a word.
//cuda:kernel threads=256
__device__ void frameCanny(uint32 *bits, const float32 *smooth, const uint32 *mask, int maskStep, float32 limit, FrameShape s) {
  int word = firstItem() / 32, y = word / s.words, x = (word % s.words - 1) * 32 + threadIdx.x % 32;
  if (y >= s.height) return;
  const float32 *picture = smooth + int64(blockIdx.y) * s.height * s.pitch;
  Gradient g = gradientAt(picture, y, x, s);
  bool edge = g.square() > limit;
  if (edge) {
    constexpr float32 slope = 0.41421356f; // of 22.5 degrees
    int dy = fabsf(g.y) > slope * fabsf(g.x), dx = !dy ? 1 : fabsf(g.x) < slope * fabsf(g.y) ? 0 : g.x * g.y > 0 ? 1 : -1;
    edge = g.square() > gradientAt(picture, y + dy, x + dx, s).square() && g.square() >= gradientAt(picture, y - dy, x - dx, s).square();
  }
  uint32 found = __ballot_sync(allLanes, edge);
  if (threadIdx.x % 32 == 0) bits[int64(blockIdx.y) * s.height * s.words + word] = mask ? found & mask[int64(blockIdx.y) * maskStep + word] : found;
}

// sums = for each row, the sum of the 4-neighbour Laplacian and that of its square, where mask allows. A warp takes a row.
//cuda:kernel threads=256
__device__ void frameLaplacian(int64 *sums, const uint8 *grey, const uint32 *mask, int maskStep, FrameShape s) {
  int y = firstItem() / 32;
  if (y >= s.height) return;
  int64 row = int64(blockIdx.y) * s.height + y, sum = 0, squares = 0;
  const uint8 *here = grey + row * s.pitch, *above = y > 0 ? here - s.pitch : here, *below = y + 1 < s.height ? here + s.pitch : here;
  for (int x = threadIdx.x % 32; x < s.width; x += 32)
    if (!mask || bitAt(mask + int64(blockIdx.y) * maskStep, y, x, s)) {
      int l = above[x] + below[x] + here[max(x - 1, 0)] + here[min(x + 1, s.width - 1)] - 4 * here[x];
      sum += l, squares += l * l;
    }
  auto add = [](int64 a, int64 b) { return a + b; };
  sum = warpReduce(sum, add), squares = warpReduce(squares, add);
  if (threadIdx.x % 32 == 0) sums[2 * row] = sum, sums[2 * row + 1] = squares;
}
