// Dense optical flow. A field is two pictures: the motion along columns, then along rows.
#include "plane.cuh"

// out(y, x) = in((y, x) + field), or 0 if that is more than half a pixel outside. Channels are the last axis.
//cuda:kernel threads=256
__device__ void flowWarp(float32 *out, const float32 *in, const float32 *field, int channels, int h, int w) {
  eachPixel(1, h, w, [&](int i, int, int y, int x) {
    float toX = x + field[i], toY = y + field[h * w + i];
    bool inside = toX >= -0.5f && toY >= -0.5f && toX <= w - 0.5f && toY <= h - 0.5f;
    toX = inside ? min(max(toX, 0.f), w - 1.f) : 0, toY = inside ? min(max(toY, 0.f), h - 1.f) : 0;
    int y0 = toY, x0 = toX, right = x0 < w - 1 ? channels : 0, down = y0 < h - 1 ? w * channels : 0;
    for (int c = 0; c < channels; c++) {
      const float *p = in + (y0 * w + x0) * channels + c;
      float above = p[0] + (toX - x0) * (p[right] - p[0]), below = p[down] + (toX - x0) * (p[down + right] - p[down]);
      out[i * channels + c] = inside ? above + (toY - y0) * (below - above) : 0;
    }
  });
}

// terms = Ix, Iy of a, and It = b((y, x) + field) - a, which is 0 where that is outside.
//cuda:kernel threads=256
__device__ void flowTerms(float32 *terms, const float32 *a, const float32 *b, const float32 *field, int h, int w) {
  eachPixel(1, h, w, [&](int i, int, int y, int x) {
    Plane from{a, h, w}, to{b, h, w};
    float toX = x + field[i], toY = y + field[h * w + i];
    terms[i] = (from.at(y, x + 1) - from.at(y, x - 1)) / 2, terms[h * w + i] = (from.at(y + 1, x) - from.at(y - 1, x)) / 2;
    terms[2 * h * w + i] = to.holds(toY, toX) ? to.bilinear(toY, toX) - a[i] : 0;
  });
}

INLINE float withinOne(float v) { return v > 1 ? 1 : v < -1 ? -1 : v == v ? v : 0; }

// out = field, less the least-squares step over each 5x5 window.
//cuda:kernel threads=256
__device__ void flowStep(float32 *out, const float32 *field, const float32 *terms, int h, int w) {
  eachPixel(1, h, w, [&](int i, int, int y, int x) {
    float xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
    for (int dy = -2; dy <= 2; dy++)
      for (int dx = -2; dx <= 2; dx++) {
        float ix = planeOf(terms, 0, h, w).at(y + dy, x + dx), iy = planeOf(terms, 1, h, w).at(y + dy, x + dx), it = planeOf(terms, 2, h, w).at(y + dy, x + dx);
        xx += ix * ix, xy += ix * iy, yy += iy * iy, xt += ix * it, yt += iy * it;
      }
    xx += 25e-4f, yy += 25e-4f;
    float det = xx * yy - xy * xy;
    out[i] = field[i] - withinOne((yy * xt - xy * yt) / det), out[h * w + i] = field[h * w + i] - withinOne((xx * yt - xy * xt) / det);
  });
}

// The patch search. Patch (j, i) is centred between pixels, on (4 j + 1.5, 4 i + 1.5), but hangs over an edge by at most 2.
// The constants are those of match.go.
constexpr int patchSide = 8, patchStride = 4, patchSteps = 3;
constexpr float meanShare = 0.97f, lostCost = 0.08f, stiffness = 0.0007f, tear = 3, sameMotion = 0.2f, damping = 2e-5f;

struct Motion {
  float u, v;
};

struct Fit {
  float cost;
  Motion better;
};

// The RMS difference between a patch of a and the place in b that m takes it to, and the Gauss-Newton step from m.
// It is not inlined, since it has many callers.
__device__ __noinline__ static Fit fitPatch(const float *a, const float *b, int h, int w, int top, int left, Motion m) {
  float floorU = floorf(m.u), floorV = floorf(m.v), fx = m.u - floorU, fy = m.v - floorV;
  int du = floorU, dv = floorV;
  int x0 = max(left, max(0, -du)), x1 = min(left + patchSide, min(w, w - 1 - du));
  int y0 = max(top, max(0, -dv)), y1 = min(top + patchSide, min(h, h - 1 - dv));
  if (x1 - x0 < 3 || y1 - y0 < 3) return {lostCost, m};
  float t = 0, tt = 0, gx = 0, gy = 0, xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
  for (int y = y0; y < y1; y++) {
    const float *above = b + (y + dv) * w + du, *below = above + w;
    float first = above[x0] + fy * (below[x0] - above[x0]);
#pragma unroll 4
    for (int x = x0; x < x1; x++) {
      float second = above[x + 1] + fy * (below[x + 1] - above[x + 1]), it = first + fx * (second - first) - a[y * w + x];
      float ix = a[(h + y) * w + x], iy = a[(2 * h + y) * w + x];
      first = second, t += it, tt += it * it, gx += ix, gy += iy, xx += ix * ix, xy += ix * iy, yy += iy * iy, xt += ix * it, yt += iy * it;
    }
  }
  float n = (x1 - x0) * (y1 - y0), k = meanShare / n;
  xx += damping * n - k * gx * gx, yy += damping * n - k * gy * gy, xy -= k * gx * gy, xt -= k * gx * t, yt -= k * gy * t;
  float det = xx * yy - xy * xy;
  return {sqrtf(max(tt - k * t * t, 0.f) / n), {m.u - withinOne((yy * xt - xy * yt) / det), m.v - withinOne((xx * yt - xy * xt) / det)}};
}

// Each patch takes the best of its own motion, those of the patches 1 and reach away, and all whole motions up to radius,
// and refines it. a is the grey picture and its two gradients.
//cuda:kernel threads=64
__device__ void flowSearch(float32 *out, const float32 *patches, const float32 *a, const float32 *b, int h, int w, int reach, int radius) {
  int rows = (h + patchStride - 1) / patchStride, columns = (w + patchStride - 1) / patchStride;
  eachPixel(1, rows, columns, [&](int p, int, int j, int i) {
    auto motionAt = [&](int j, int i) { return Motion{planeOf(patches, 0, rows, columns).at(j, i), planeOf(patches, 1, rows, columns).at(j, i)}; };
    auto apart = [](Motion m, Motion n) { return fabsf(m.u - n.u) + fabsf(m.v - n.v); };
    const Motion near[4] = {motionAt(j, i - 1), motionAt(j, i + 1), motionAt(j - 1, i), motionAt(j + 1, i)};
    Motion best = motionAt(j, i), next = best;
    float least = INFINITY;
    auto attempt = [&](Motion m) {
      Fit fit = fitPatch(a, b, h, w, min(j * patchStride - 2, h - 6), min(i * patchStride - 2, w - 6), m);
      for (Motion n : near) fit.cost += stiffness * min(apart(m, n), tear);
      if (!(fit.cost < least)) return false;
      least = fit.cost, best = m, next = fit.better;
      return true;
    };
    auto consider = [&](Motion m) {
      if (apart(m, best) > sameMotion) attempt(m);
    };
    attempt(best);
    for (Motion n : near) consider(n);
    consider(motionAt(j, i - reach)), consider(motionAt(j, i + reach)), consider(motionAt(j - reach, i)), consider(motionAt(j + reach, i));
    for (int v = -radius; v <= radius; v++)
      for (int u = -radius; u <= radius; u++) consider({float(u), float(v)});
    for (int step = 0; step < patchSteps && attempt(next);) step++;
    out[p] = best.u, out[rows * columns + p] = best.v;
  });
}

// Each pixel blends the motions of the four patches over it, by how well each matches its colour.
//cuda:kernel threads=256
__device__ void flowBlend(float32 *field, const float32 *patches, const float32 *a, const float32 *b, int planes, int h, int w) {
  int rows = (h + patchStride - 1) / patchStride, columns = (w + patchStride - 1) / patchStride;
  eachPixel(1, h, w, [&](int p, int, int y, int x) {
    float sumU = 0, sumV = 0, total = 0;
    for (int k = 0; k < 4; k++) {
      int j = (y + 2) / patchStride - k / 2, i = (x + 2) / patchStride - k % 2;
      float u = planeOf(patches, 0, rows, columns).at(j, i), v = planeOf(patches, 1, rows, columns).at(j, i), misfit = 0;
      for (int c = 0; c < planes; c++) {
        float d = planeOf(b, c, h, w).bilinear(y + v, x + u) - a[c * h * w + p];
        misfit += d * d;
      }
      float weight = 1 / (1e-4f + (misfit < planes ? misfit / planes : 1));
      sumU += weight * u, sumV += weight * v, total += weight;
    }
    field[p] = sumU / total, field[h * w + p] = sumV / total;
  });
}
