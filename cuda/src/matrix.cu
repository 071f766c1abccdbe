// Matrix products. A block takes a square tile of the result, and a thread Side by Side elements of that, in groups of 4.
// While it multiplies one slice of the operands from shared memory, it fetches the next.
#include "types.cuh"

// A Factor says where an operand's elements are. A line is a row of the left operand, or a column of the right.
//cuda:export
struct Factor {
  int64 lines;
  int64 apart; // from one line to the next
  int64 step;  // along a line
};

template <class T> struct alignas(16) Four { T of[4]; };

constexpr int slice = 8;

// A Fetcher brings a thread's share of each slice of a tile's lines. Neighbouring threads go whichever way memory does.
template <class T, int Tile> struct Fetcher {
  static constexpr int each = Tile * slice / 256;
  const T *from[each];
  int line, k, lineStep, kStep;
  T held[each];

  INLINE Fetcher(const T *data, const Factor &f, int64 first) {
    const int t = threadIdx.x;
    if (f.step == 1) line = t / slice, k = t % slice, lineStep = 256 / slice, kStep = 0;
    else line = t % Tile, k = t / Tile, lineStep = 0, kStep = 256 / Tile;
#pragma unroll
    for (int i = 0; i < each; i++) from[i] = data + min(first + line + i * lineStep, f.lines - 1) * f.apart + (k + i * kStep) * f.step;
  }

  INLINE void fetch(int64 offset, int left) {
#pragma unroll
    for (int i = 0; i < each; i++) held[i] = k + i * kStep < left ? from[i][offset] : T(0);
  }

  INLINE void put(Four<T> (*memory)[Tile / 4 + 1]) const {
    T *to = memory[0][0].of;
#pragma unroll
    for (int i = 0; i < each; i++) to[(k + i * kStep) * (Tile + 4) + line + i * lineStep] = held[i];
  }
};

// out[part][batch] = a[batch] b[batch], over one part of the depth. starts has the offsets of each batch's two operands.
template <class T, int Side>
INLINE void multiply(T *out, const T *a, const Factor &fa, const T *b, const Factor &fb, const int64 *starts, int64 batches, int64 depth, int span) {
  constexpr int tile = 16 * Side, groups = Side / 4;
  __shared__ Four<T> memory[2][2][slice][tile / 4 + 1];
  const uint32 across = (fb.lines + tile - 1) / tile, down = (fa.lines + tile - 1) / tile, matrix = blockIdx.x / across / down;
  const int64 row = int64(blockIdx.x / across % down) * tile, column = int64(blockIdx.x % across) * tile, first = matrix / batches * span;
  const int length = min(int64(span), depth - first), t = threadIdx.x;
  const int x = t % 8 + t / 32 % 2 * 8, y = t / 8 % 4 + t / 64 * 4; // a warp is 8 by 4, and so reads few different groups
  Fetcher<T, tile> left(a + starts[2 * (matrix % batches)] + first * fa.step, fa, row), right(b + starts[2 * (matrix % batches) + 1] + first * fb.step, fb, column);
  T sums[Side][Side] = {};
  left.fetch(0, length), right.fetch(0, length);
  for (int k = 0, turn = 0; k < length; k += slice, turn ^= 1) {
    left.put(memory[turn][0]), right.put(memory[turn][1]);
    __syncthreads();
    left.fetch((k + slice) * fa.step, length - k - slice), right.fetch((k + slice) * fb.step, length - k - slice);
#pragma unroll
    for (int i = 0; i < slice; i++) {
      Four<T> p[groups], q[groups];
#pragma unroll
      for (int g = 0; g < groups; g++) p[g] = memory[turn][0][i][16 * g + y], q[g] = memory[turn][1][i][16 * g + x];
#pragma unroll
      for (int r = 0; r < Side; r++)
#pragma unroll
        for (int c = 0; c < Side; c++) sums[r][c] += p[r / 4].of[r % 4] * q[c / 4].of[c % 4];
    }
  }
#pragma unroll
  for (int r = 0; r < Side; r++) {
#pragma unroll
    for (int g = 0; g < groups; g++) {
      int64 i = row + r / 4 * 64 + 4 * y + r % 4, j = column + 64 * g + 4 * x;
      if (i >= fa.lines) continue;
      T *to = out + (matrix * fa.lines + i) * fb.lines + j;
      Four<T> four = {{sums[r][4 * g], sums[r][4 * g + 1], sums[r][4 * g + 2], sums[r][4 * g + 3]}};
      if (fb.lines % 4 == 0 && j < fb.lines) *reinterpret_cast<Four<T> *>(to) = four;
#pragma unroll
      for (int c = 0; c < 4; c++)
        if (fb.lines % 4 != 0 && j + c < fb.lines) to[c] = four.of[c];
    }
  }
}

//cuda:kernel threads=256 blocks=2 Side=4,8
template <int Side>
__device__ void multiplySingle(float32 *out, const float32 *a, const Factor &fa, const float32 *b, const Factor &fb, const int64 *starts, int64 batches, int64 depth, int span) {
  multiply<float32, Side>(out, a, fa, b, fb, starts, batches, depth, span);
}

//cuda:kernel threads=256 Side=4,8
template <int Side>
__device__ void multiplyDouble(float64 *out, const float64 *a, const Factor &fa, const float64 *b, const Factor &fb, const int64 *starts, int64 batches, int64 depth, int span) {
  multiply<float64, Side>(out, a, fa, b, fb, starts, batches, depth, span);
}
