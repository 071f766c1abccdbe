// The shear wave of a push on a staggered grid, and the echoes of the scatterers that it moves.
#include "types.cuh"

namespace arfi {

constexpr int columns = 144, rows = 64, nodes = rows * columns;

// A plane's fields. The velocity is split by direction for the absorbing layer.
template <class T> struct Plane { T v[nodes], vx[nodes], vy[nodes], strainX[nodes], strainY[nodes], stressX[nodes], stressY[nodes]; };

// A step takes a value to keep * value + gain * difference. There is a Layer for x and one for y, on nodes and between them.
template <class T> struct Layer { T keep[columns], gain[columns]; };

constexpr int samples = 512, cellSamples = 16, margin = 32, cells = (samples + 2 * margin) / cellSamples;
constexpr int phases = 64, pulseSamples = 40, pulseLead = 19;

// Its depth is in samples from the top of its cell, its place in nodes, and its gain in samples for 1 µm of the wave.
template <class T> struct alignas(16) Scatterer { T depth, amplitude, place, gain; };

} // namespace arfi

//cuda:kernel threads=256 T=floats
template <class T> __device__ void arfiAccelerate(arfi::Plane<T> *planes, const arfi::Layer<T> *layers, const T *push, float64 strength, int64 count) {
  using namespace arfi;
  for (int64 item = firstItem(); item < count * nodes; item += itemStride()) {
    Plane<T> &p = planes[item / nodes];
    const int i = item % nodes, x = i % columns, y = i / columns;
    if (x == 0 || x == columns - 1 || y == rows - 1) continue;
    const T below = y > 0 ? p.stressY[i - columns] : -p.stressY[i];
    const T vx = layers[0].keep[x] * p.vx[i] + layers[0].gain[x] * (p.stressX[i] - p.stressX[i - 1] + T(strength) * push[i]) + T(1e-20);
    const T vy = layers[1].keep[y] * p.vy[i] + layers[1].gain[y] * (p.stressY[i] - below) + T(1e-20);
    p.vx[i] = vx, p.vy[i] = vy, p.v[i] = vx + vy;
  }
}

// moduli has each plane's shear moduli between columns, then between rows. The displacement is that of row 0.
//cuda:kernel threads=256 T=floats
template <class T> __device__ void arfiStrain(arfi::Plane<T> *planes, T *displacement, const arfi::Layer<T> *layers, const T *moduli, float64 drag, float64 step, int64 count) {
  using namespace arfi;
  for (int64 item = firstItem(); item < count * nodes; item += itemStride()) {
    const int64 plane = item / nodes;
    Plane<T> &p = planes[plane];
    const int i = item % nodes, x = i % columns, y = i / columns;
    if (x == columns - 1 || y == rows - 1) continue;
    const T *mu = moduli + 2 * plane * nodes + i, v = p.v[i];
    const T ex = layers[2].keep[x] * p.strainX[i] + layers[2].gain[x] * (p.v[i + 1] - v) + T(1e-20);
    const T ey = layers[3].keep[y] * p.strainY[i] + layers[3].gain[y] * (p.v[i + columns] - v) + T(1e-20);
    p.stressX[i] = mu[0] * ex + T(drag) * (ex - p.strainX[i]), p.stressY[i] = mu[nodes] * ey + T(drag) * (ey - p.strainY[i]);
    p.strainX[i] = ex, p.strainY[i] = ey;
    if (y == 0) displacement[plane * columns + x] += T(step) * v;
  }
}

//cuda:export
struct ARFISpeckle {
  int boxes;
  int lines;
  int frames;
  int reach;      // no scatterer moves so many samples
  int pulsePitch; // from one phase of the pulse to the next
  int pulseStart; // of its samples, among the zeros of a row
};

// A thread adds up the pulses that reach one sample. starts has, for each line, where each cell's scatterers begin, and their end.
//cuda:kernel threads=256 T=floats
template <class T> __device__ void arfiEcho(T *rf, const T *waves, const arfi::Scatterer<T> *scatterers, const int *starts, const T *pulses, const ARFISpeckle &s) {
  using namespace arfi;
  for (int64 item = firstItem(); item < int64(s.boxes) * s.lines * s.frames * samples; item += itemStride()) {
    const int n = item % samples + margin, frame = item / samples % s.frames, line = item / samples / s.frames;
    const T *wave = waves + (int64(line / s.lines) * s.frames + frame) * columns;
    const int *start = starts + line * (cells + 1), last = min((n + pulseLead + s.reach) / cellSamples, cells - 1);
    T sum = 0;
    for (int cell = max(n - pulseLead - 1 - s.reach, 0) / cellSamples; cell <= last; cell++) {
      for (int i = start[cell]; i < start[cell + 1]; i++) {
        const Scatterer<T> c = scatterers[i];
        const int node = c.place;
        const T depth = c.depth + c.gain * (wave[node] + (c.place - node) * (wave[node + 1] - wave[node]));
        const T fine = (depth + s.reach) * phases;
        const int steps = fine, t = n - cell * cellSamples - (steps / phases - s.reach) + pulseLead;
        if (t < 0 || t >= pulseSamples) continue;
        const T *pulse = pulses + steps % phases * s.pulsePitch + s.pulseStart + t, late = c.amplitude * (fine - steps);
        sum += (c.amplitude - late) * pulse[0] + late * pulse[s.pulsePitch];
      }
    }
    rf[item] = sum;
  }
}
