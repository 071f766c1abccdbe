// The field of view of a video that is on the GPU, followed there without waiting for the host. Its twin is the tracker in Go.
//
// A view is a bitmap with rows of zeros after it, up to a multiple of viewRows. A batch has one for each frame, and
// before them the one that it took over from the last batch.
#include "block.cuh"
#include "forest.cuh"
#include "frame.cuh"
#include "stretch.cuh"

constexpr int viewRows = 8, rayCount = 128, followers = 1024;

INLINE int viewWords(FrameShape s) { return (s.height + viewRows - 1) / viewRows * viewRows * s.words; }

// nearest is the place, among so many, that holds the centre of place i of n.
INLINE int nearest(int i, int n, int among) { return (2ull * i + 1) * among / (2ull * n); }

INLINE int brightest(const uint8 *pixel, int channels) { return channels == 1 ? pixel[0] : max(max(int(pixel[0]), int(pixel[1])), int(pixel[2])); }

// A Ray is one of 32 that cross a picture from each of its sides.
struct Ray {
  int step, across, back, length, steps, line;

  INLINE Ray(int step, FrameShape s, int i)
      : step(step), across(i < 64), back(i / 32 % 2), length(across ? s.width : s.height), steps((length - 1) / step + 1),
        line(nearest(i % 32, 32, across ? s.height : s.width)) {}

  INLINE int along(int i) const {
    const int from = min(max(i, 0), steps - 1) * step;
    return back ? length - 1 - from : from;
  }

  INLINE int light(const uint8 *picture, int channels, int width, int i) const {
    return brightest(picture + (across ? int64(line) * width + along(i) : int64(along(i)) * width + line) * channels, channels);
  }
};

// hits = for each ray of each picture, the steps to the first pixel with a channel above dark, or -1, and how much the
// light rises from one step before it to one step after. A warp takes a ray, and the grid's y is the picture.
//cuda:kernel threads=128
__device__ void frameRays(int32 *hits, const uint8 *in, int channels, int step, int dark, FrameShape s) {
  int number = firstItem() / 32, lane = threadIdx.x % 32, i = 0;
  const Ray ray(step, s, number);
  auto light = [&](int i) { return ray.light(in + int64(blockIdx.y) * s.height * s.width * channels, channels, s.width, i); };
  for (uint32 lit = 0; i < ray.steps && !lit; i += lit ? 31 - __clz(lit & -lit) : 32) lit = __ballot_sync(allLanes, light(i + lane) > dark);
  if (lane > 0) return;
  int32 *hit = hits + 2 * (blockIdx.y * rayCount + number);
  hit[0] = i < ray.steps ? i : -1, hit[1] = light(i + 1) - light(i - 1);
}

// views = where the nearest pixel of each picture has a channel above dark. A warp takes a word of viewRows rows.
//cuda:kernel threads=256 CHANNELS=1,3
template <int CHANNELS> __device__ void frameLit(uint32 *views, const uint8 *in, int dark, FrameShape from, FrameShape to) {
  const int item = firstItem() / 32, lane = threadIdx.x % 32, top = item / to.words * viewRows, word = item % to.words, x = (word - 1) * 32 + lane;
  if (top >= to.height) return;
  const int y = top + lane % viewRows, row = nearest(min(y, to.height - 1), to.height, from.height);
  in += (int64(blockIdx.y) * from.height * from.width + nearest(min(max(x, 0), to.width - 1), to.width, from.width)) * CHANNELS;
  int light[viewRows];
#pragma unroll
  for (int k = 0; k < viewRows; k++) light[k] = brightest(in + __shfl_sync(allLanes, row, k) * from.width * CHANNELS, CHANNELS);
  uint32 own = 0;
#pragma unroll
  for (int k = 0; k < viewRows; k++) {
    const uint32 found = __ballot_sync(allLanes, x >= 0 && x < to.width && light[k] > dark);
    if (lane == k && y < to.height) own = found;
  }
  if (lane < viewRows) views[int64(blockIdx.y) * viewWords(to) + y * to.words + word] = own;
}

// findSpans cuts the union of two views, read as one string of bits, where its value changes. The first span is dark, as
// is every second one. It returns their number, and writes their starts and the string's length.
INLINE int findSpans(int32 *starts, const uint32 *view, const uint32 *other, int quads) {
  constexpr int each = 4; // loads in flight
  __shared__ int totals[each][followers / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int count = 1;
  for (int first = 0; first < quads; first += each * followers) {
    uint32 changes[each][4];
    int before[each];
#pragma unroll
    for (int k = 0; k < each; k++) {
      const int q = min(first + k * followers + int(threadIdx.x), quads - 1), last = max(4 * q - 1, 0);
      const Quad a = reinterpret_cast<const Quad *>(view)[q], b = reinterpret_cast<const Quad *>(other)[q];
      uint32 previous = view[last] | other[last];
      before[k] = 0;
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const uint32 word = a.words[i] | b.words[i];
        changes[k][i] = first + k * followers + int(threadIdx.x) < quads ? word ^ __funnelshift_l(previous, word, 1) : 0;
        before[k] += __popc(changes[k][i]), previous = word;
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
        for (uint32 left = changes[k][i]; left; left &= left - 1) starts[at++] = 128 * (first + k * followers + threadIdx.x) + 32 * i + 31 - __clz(left & -left);
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) starts[0] = 0, starts[count] = 128 * quads;
  __syncthreads();
  return count;
}

// Spans are those of a view. Two of them touch if one lies above or below the other's start.
struct Spans {
  const int32 *starts;
  int32 *parents, *marks;
  int count, row; // row is in bits

  INLINE int at(int bit) const {
    int i = 0;
    for (int step = 1 << (31 - __clz(count)); step; step /= 2)
      if (starts[min(i + step, count)] <= bit) i += step;
    return i;
  }

  // Beyond the first row and the last lies span 0, which is outside the picture.
  INLINE int beside(int i, int rows) const {
    const int bit = starts[i] + rows * row;
    return bit < 0 || bit >= starts[count] ? 0 : at(bit);
  }

  template <class F> INLINE void each(F body) const {
    for (int i = threadIdx.x; i < count; i += followers) body(i);
    __syncthreads();
  }
  template <class F> INLINE void eachLit(F body) const {
    for (int i = 2 * threadIdx.x + 1; i < count; i += 2 * followers) body(i);
    __syncthreads();
  }

  // markLargest marks the largest 4-connected part that is lit, or the first of several.
  INLINE void markLargest() const {
    __shared__ int most, largest;
    if (threadIdx.x == 0) most = 0, largest = count;
    each([&](int i) { parents[i] = i, marks[i] = 0; });
    eachLit([&](int i) {
      const int above = beside(i, -1), below = beside(i, 1);
      if (above % 2) unite(parents, i, above);
      if (below % 2) unite(parents, i, below);
    });
    eachLit([&](int i) { atomicAdd(&marks[rootOf(parents, i)], starts[i + 1] - starts[i]); });
    eachLit([&](int i) { if (marks[i]) atomicMax(&most, marks[i]); });
    eachLit([&](int i) { if (marks[i] == most) atomicMin(&largest, i); });
    eachLit([&](int i) { marks[i] = rootOf(parents, i) == largest; });
  }

  // markHoles also marks what cannot reach span 0 without crossing a marked one.
  INLINE void markHoles() const {
    each([&](int i) { parents[i] = i > 0 && !marks[i] && !marks[i - 1] ? i - 1 : i; });
    each([&](int i) {
      if (marks[i]) return;
      const int above = beside(i, -1), below = beside(i, 1);
      if (!marks[above]) unite(parents, i, above);
      if (!marks[below]) unite(parents, i, below);
    });
    each([&](int i) { marks[i] = rootOf(parents, i) != 0; });
  }

  // solid writes the largest part with its holes filled.
  INLINE void solid(uint32 *view) const {
    markLargest();
    markHoles();
    for (int q = threadIdx.x; q < starts[count] / 128; q += followers) {
      Quad out{};
      for (int i = at(128 * q); starts[i] < 128 * (q + 1); i++) {
        if (!marks[i]) continue;
        auto below = [](int bits) { return uint32((1ull << min(max(bits, 0), 32)) - 1); };
#pragma unroll
        for (int k = 0; k < 4; k++) out.words[k] |= below(starts[i + 1] - 128 * q - 32 * k) & ~below(starts[i] - 128 * q - 32 * k);
      }
      reinterpret_cast<Quad *>(view)[q] = out;
    }
    __syncthreads();
  }
};

// view = the largest 4-connected part of its union with another, with the holes filled. room has three numbers for each
// bit of a view, of which only the spans' starts are used unless there are many.
INLINE void makeSolid(uint32 *view, const uint32 *other, int32 *room, FrameShape s) {
  constexpr int few = 3584;
  __shared__ int32 near[3][few];
  const int count = findSpans(room, view, other, viewWords(s) / 4);
  if (count >= few) return Spans{room, room + count + 1, room + 2 * count + 1, count, 32 * s.words}.solid(view);
  for (int i = threadIdx.x; i <= count; i += followers) near[0][i] = room[i];
  Spans{near[0], near[1], near[2], count, 32 * s.words}.solid(view);
}

// The constants of the tracker in Go, which explains them.
//cuda:export
struct FrameRules {
  int32 step;
  int32 slack;
  int32 sharp;
  int32 fewestLit;
  int32 fewestRim;
  int32 leastMargin;
  int32 mostMargin;
  float64 rising; // levels a step
  float64 pixels; // of the working size, in a step
};

// It is all zeros before the first frame.
//cuda:export
struct FrameTracker {
  int32 view; // its place in the batch
  int32 margin;
  int32 enters[128];
  int32 lit[128];
};

// stepsInto returns the steps of a ray to a view, or all its steps. Eight threads share a ray.
INLINE int stepsInto(const uint32 *view, const Ray &ray, FrameShape from, FrameShape to) {
  constexpr int each = 4;
  const int line = ray.across ? nearest(ray.line, from.height, to.height) : nearest(ray.line, from.width, to.width);
  int steps = ray.steps;
  for (int first = threadIdx.x % 8; first < steps; first += 8 * each)
#pragma unroll
    for (int k = 0; k < each; k++) {
      const int i = first + 8 * k, place = nearest(ray.along(i), ray.length, ray.across ? to.width : to.height);
      const int x = ray.across ? place : line, y = ray.across ? line : place;
      if (view[y * to.words + 1 + x / 32] >> x % 32 & 1) steps = min(steps, i);
    }
  for (int flip = 1; flip < 8; flip *= 2) steps = min(steps, __shfl_xor_sync(allLanes, steps, flip));
  return steps;
}

// Goes through a batch in one block. Where a frame widens the view or starts a new one, its own view of what is lit
// becomes that. chosen = each frame's view and margin. older holds the last batch's views, and may be null.
//cuda:kernel threads=1024
__device__ void frameFollow(int32 *chosen, FrameTracker *tracker, uint32 *views, int32 *room, const uint32 *older, const int32 *hits, const uint8 *in,
                            int channels, FrameRules rules, FrameShape from, FrameShape to) {
  enum Change { none, wider, moved };
  __shared__ int changes[followers / 32], enters[rayCount], lit[rayCount], rims[rayCount], median;
  const int t = threadIdx.x, lane = t % 32, number = t / 8, words = viewWords(to);
  const Ray ray(rules.step, from, number);
  int view = 0, margin = tracker->margin;
  if (t < rayCount) enters[t] = tracker->enters[t], lit[t] = tracker->lit[t];
  for (int i = t; older && i < words; i += followers) views[i] = older[int64(tracker->view) * words + i];
  __syncthreads();

  for (int frame = 0; frame < from.count;) {
    // Each warp compares one of the next frames.
    int newlyLit = 0, rim = 0;
#pragma unroll
    for (int i = lane; i < rayCount; i += 32) {
      const int32 *hit = hits + 2 * (min(frame + t / 32, from.count - 1) * rayCount + i);
      newlyLit += __popc(__ballot_sync(allLanes, hit[0] >= 0 && hit[0] < lit[i] - rules.slack));
      rim += __popc(__ballot_sync(allLanes, hit[0] > enters[i] + rules.slack && hit[1] > rules.sharp));
    }
    if (lane == 0) changes[t / 32] = rim >= rules.fewestRim || margin == 0 ? moved : newlyLit >= rules.fewestLit ? wider : none;
    __syncthreads();
    const uint32 changed = __ballot_sync(allLanes, changes[lane] != none);
    const int alike = changed ? 31 - __clz(changed & -changed) : 32;
    const bool afresh = changed && changes[alike] == moved;
    if (t < alike && frame + t < from.count) chosen[2 * (frame + t)] = view, chosen[2 * (frame + t) + 1] = margin;
    frame += alike;
    __syncthreads();
    if (!changed) continue;

    uint32 *own = views + int64(frame + 1) * words;
    makeSolid(own, afresh ? own : views + int64(view) * words, room, to);
    const int steps = stepsInto(own, ray, from, to);
    if (t % 8 == 0) {
      const int hit = hits[2 * (frame * rayCount + number)], least = afresh ? ray.steps : lit[number];
      enters[number] = steps, lit[number] = hit >= 0 ? min(least, hit) : least;
      auto light = [&](int i) { return ray.light(in + int64(frame) * from.height * from.width * channels, channels, from.width, steps + i); };
      int rises = 0;
      while (light(rises + 1) - light(rises) > rules.rising) rises++;
      rims[number] = steps > 0 && steps < ray.steps ? int(rises * rules.pixels) : -1;
    }
    if (t == 0) median = 0;
    __syncthreads();
    if (t < rayCount && rims[t] >= 0) {
      int all = 0, less = 0;
      for (int other : rims) all += other >= 0, less += other >= 0 && other < rims[t];
      if (less <= all / 2) atomicMax(&median, rims[t]);
    }
    __syncthreads();
    view = frame + 1, margin = min(max(afresh ? rules.leastMargin : margin, median), rules.mostMargin);
    if (t == 0) chosen[2 * frame] = view, chosen[2 * frame + 1] = margin;
    frame++;
  }
  if (t < rayCount) tracker->enters[t] = enters[t], tracker->lit[t] = lit[t];
  if (t == 0) tracker->view = view, tracker->margin = margin;
}

// tissue = each frame's view where allowed, which may be null, and masks = that without its margin. The grid's y is the frame.
//cuda:kernel threads=256
__device__ void frameFields(uint32 *tissue, uint32 *masks, const uint32 *views, const int32 *chosen, const uint32 *allowed, FrameShape s) {
  const int word = firstItem(), y = word / s.words, column = word % s.words, margin = chosen[2 * blockIdx.y + 1];
  if (y >= s.height) return;
  views += int64(chosen[2 * blockIdx.y]) * viewWords(s);
  auto at = [&](int i) { return allowed ? views[i] & allowed[i] : views[i]; };
  uint32 inner = y >= margin && y + margin < s.height && column > 0 ? at(word) : 0, left = ~0u, right = ~0u;
  if (inner) {
#pragma unroll 4
    for (int i = word - margin * s.words; i <= word + margin * s.words; i += s.words) left &= at(i - 1), inner &= at(i), right &= at(i + 1);
    const uint32 middle = inner;
    for (int by = 1; by <= margin; by++) inner &= __funnelshift_l(left, middle, by) & __funnelshift_l(middle, right, 32 - by);
  }
  const int64 place = int64(blockIdx.y) * s.height * s.words + word;
  tissue[place] = at(word), masks[place] = inner;
}
