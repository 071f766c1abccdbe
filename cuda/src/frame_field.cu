// The field of view of a video that is on the GPU, followed there without waiting for the host. Its twin is the tracker in Go.
//
// A view is a bitmap with rows of zeros after it, up to a multiple of viewRows. A batch has one for each frame, and
// before them the one that it took over from the last batch.
#include "frame.cuh"
#include "solid.cuh"

constexpr int viewRows = 8, rayCount = 128;

INLINE int viewWords(FrameShape s) { return (s.height + viewRows - 1) / viewRows * viewRows * s.words; }

// nearest is the place, among so many, that holds the centre of place i of n. A loop then divides only once.
// The half keeps rounding from crossing a whole number, while n * among is under 2^49.
INLINE int nearest(int i, int n, int among) { return (float64(2 * i + 1) * among + 0.5) * (0.5 / n); }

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

// Eight threads share a ray. overRay gives each the combination of their values.
template <class F> INLINE int overRay(int v, F combine) {
  for (int flip = 1; flip < 8; flip *= 2) v = combine(v, __shfl_xor_sync(allLanes, v, flip));
  return v;
}
INLINE int leastOverRay(int v) { return overRay(v, [](int a, int b) { return min(a, b); }); }

// stepsInto returns the steps of a ray to a view, or all its steps.
INLINE int stepsInto(const uint32 *view, const Ray &ray, FrameShape from, FrameShape to) {
  constexpr int each = 8;
  const int origin = 32 + (ray.across ? 32 * to.words * nearest(ray.line, from.height, to.height) : nearest(ray.line, from.width, to.width));
  const int stride = ray.across ? 1 : 32 * to.words, places = ray.across ? to.width : to.height;
  int steps = ray.steps;
  for (int first = threadIdx.x % 8; first < steps; first += 8 * each)
#pragma unroll
    for (int k = 0; k < each; k++) {
      const uint32 bit = origin + stride * nearest(ray.along(first + 8 * k), ray.length, places);
      if (view[bit / 32] >> bit % 32 & 1) steps = min(steps, first + 8 * k);
    }
  return leastOverRay(steps);
}

// Goes through a batch in one block. Where a frame widens the view or starts a new one, its own view of what is lit
// becomes that. chosen = each frame's view and margin. older holds the last batch's views, and may be null.
//cuda:kernel threads=1024
__device__ void frameFollow(int32 *chosen, FrameTracker *tracker, uint32 *views, int32 *room, const uint32 *older, const int32 *hits, const uint8 *in,
                            int channels, FrameRules rules, FrameShape from, FrameShape to) {
  enum Change { none, wider, moved };
  __shared__ int changes[solidThreads / 32], enters[rayCount], lit[rayCount], rims[rayCount], median;
  const int t = threadIdx.x, lane = t % 32, number = t / 8, words = viewWords(to);
  const Ray ray(rules.step, from, number);
  int view = 0, margin = tracker->margin;
  if (t < rayCount) enters[t] = tracker->enters[t], lit[t] = tracker->lit[t];
  for (int i = t; older && i < words; i += solidThreads) views[i] = older[int64(tracker->view) * words + i];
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
    if (!afresh) {
      for (int i = t; i < words / 4; i += solidThreads) {
        Quad both = reinterpret_cast<Quad *>(own)[i], last = reinterpret_cast<Quad *>(views + int64(view) * words)[i];
        for (int k = 0; k < 4; k++) both.words[k] |= last.words[k];
        reinterpret_cast<Quad *>(own)[i] = both;
      }
      __syncthreads();
    }
    makeSolid(own, words / 4, to.words, room);
    const int hit = hits[2 * (frame * rayCount + number)], steps = stepsInto(own, ray, from, to);
    auto light = [&](int i) { return ray.light(in + int64(frame) * from.height * from.width * channels, channels, from.width, steps + i); };
    int rises = t % 8;
    while (light(rises + 1) - light(rises) > rules.rising) rises += 8;
    rises = leastOverRay(rises);
    if (t % 8 == 0) {
      const int least = afresh ? ray.steps : lit[number];
      enters[number] = steps, lit[number] = hit >= 0 ? min(least, hit) : least;
      rims[number] = steps > 0 && steps < ray.steps ? int(rises * rules.pixels) : -1;
    }
    if (t == 0) median = 0;
    __syncthreads();
    int lead = 0; // of the rims that are narrower than this one, over the others
    for (int i = t % 8; i < rayCount; i += 8) lead += rims[i] < 0 ? 0 : rims[i] < rims[number] ? 1 : -1;
    if (overRay(lead, [](int a, int b) { return a + b; }) <= 0 && t % 8 == 0) atomicMax(&median, rims[number]);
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
