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

// A Patch is a thread's sums.
template <class T, int Side> struct Patch {
  static constexpr int tile = 16 * Side, groups = Side / 4;
  using Slice = Four<T>[slice][tile / 4 + 1];
  const int x = threadIdx.x % 8 + threadIdx.x / 32 % 2 * 8, y = threadIdx.x / 8 % 4 + threadIdx.x / 64 * 4; // a warp is 8 by 4, and so reads few different groups
  T sums[Side][Side] = {};

  INLINE void add(const Slice &left, const Slice &right) {
#pragma unroll
    for (int i = 0; i < slice; i++) {
      Four<T> p[groups], q[groups];
#pragma unroll
      for (int g = 0; g < groups; g++) p[g] = left[i][16 * g + y], q[g] = right[i][16 * g + x];
#pragma unroll
      for (int r = 0; r < Side; r++)
#pragma unroll
        for (int c = 0; c < Side; c++) sums[r][c] += p[r / 4].of[r % 4] * q[c / 4].of[c % 4];
    }
  }

  // store writes to a matrix of so many rows and columns, in which the tile starts at (row, column).
  INLINE void store(T *out, int64 row, int64 column, int64 rows, int64 columns) const {
#pragma unroll
    for (int r = 0; r < Side; r++) {
#pragma unroll
      for (int g = 0; g < groups; g++) {
        int64 i = row + r / 4 * 64 + 4 * y + r % 4, j = column + 64 * g + 4 * x;
        if (i >= rows) continue;
        T *to = out + i * columns + j;
        Four<T> four = {{sums[r][4 * g], sums[r][4 * g + 1], sums[r][4 * g + 2], sums[r][4 * g + 3]}};
        if (columns % 4 == 0 && j < columns) *reinterpret_cast<Four<T> *>(to) = four;
#pragma unroll
        for (int c = 0; c < 4; c++)
          if (columns % 4 != 0 && j + c < columns) to[c] = four.of[c];
      }
    }
  }
};

// A TensorPatch is a Patch of float64 on the tensor cores of compute capability 9.0. They multiply 16 by 8 and 8 by 8 at
// a time, and a warp takes half the tile's rows and a quarter of its columns.
template <int Side> struct TensorPatch {
  static constexpr int tile = 16 * Side, each = Side / 2;
  using Slice = Four<float64>[slice][tile / 4 + 1];
  const int line = threadIdx.x % 32 / 4, member = threadIdx.x % 4, y = threadIdx.x / 128 * tile / 2 + line, x = threadIdx.x / 32 % 4 * tile / 4;
  float64 sums[each][each][4] = {};

  // A lane has a at the rows line and line + 8 and then b at the column line, each at the depths member and member + 4.
  // Its sums are at those rows, and the columns 2 member and 2 member + 1.
  INLINE void multiplyAdd(float64 (&c)[4], const float64 (&a)[4], const float64 (&b)[2]) const {
#ifdef __CUDACC__
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
    float64 lanes[6][32];
    for (int i = 0; i < 6; i++) memcpy(lanes[i], warpValues(bitCast<uint64>(i < 4 ? a[i] : b[i - 4])), sizeof lanes[i]);
    for (int i = 0; i < 4; i++)
      for (int k = 0; k < 8; k++) c[i] += lanes[i / 2 + k / 4 * 2][4 * line + k % 4] * lanes[4 + k / 4][4 * (2 * member + i % 2) + k % 4];
#endif
  }

  INLINE void add(const Slice &left, const Slice &right) {
    const float64 *p = left[0][0].of + member * (tile + 4) + y, *q = right[0][0].of + member * (tile + 4) + x + line;
    constexpr int deeper = 4 * (tile + 4);
#pragma unroll
    for (int r = 0; r < each; r++)
#pragma unroll
      for (int c = 0; c < each; c++) multiplyAdd(sums[r][c], {p[16 * r], p[16 * r + 8], p[16 * r + deeper], p[16 * r + 8 + deeper]}, {q[8 * c], q[8 * c + deeper]});
  }

  INLINE void store(float64 *out, int64 row, int64 column, int64 rows, int64 columns) const {
#pragma unroll
    for (int e = 0; e < each * each * 4; e++) {
      const int r = e / 4 / each, c = e / 4 % each;
      const int64 i = row + y + 16 * r + e % 4 / 2 * 8, j = column + x + 8 * c + 2 * member + e % 2;
      if (i < rows && j < columns) out[i * columns + j] = sums[r][c][e % 4];
    }
  }
};

// out[part][batch] = a[batch] b[batch], over one part of the depth. starts has the offsets of each batch's two operands.
template <class P, class T>
INLINE void multiply(T *out, const T *a, const Factor &fa, const T *b, const Factor &fb, const int64 *starts, int64 batches, int64 depth, int span) {
  constexpr int tile = P::tile;
  __shared__ typename P::Slice memory[2][2];
  const uint32 across = (fb.lines + tile - 1) / tile, down = (fa.lines + tile - 1) / tile, matrix = blockIdx.x / across / down;
  const int64 row = int64(blockIdx.x / across % down) * tile, column = int64(blockIdx.x % across) * tile, first = matrix / batches * span;
  const int length = min(int64(span), depth - first);
  Fetcher<T, tile> left(a + starts[2 * (matrix % batches)] + first * fa.step, fa, row), right(b + starts[2 * (matrix % batches) + 1] + first * fb.step, fb, column);
  P patch;
  left.fetch(0, length), right.fetch(0, length);
  for (int k = 0, turn = 0; k < length; k += slice, turn ^= 1) {
    left.put(memory[turn][0]), right.put(memory[turn][1]);
    __syncthreads();
    left.fetch((k + slice) * fa.step, length - k - slice), right.fetch((k + slice) * fb.step, length - k - slice);
    patch.add(memory[turn][0], memory[turn][1]);
  }
  patch.store(out + matrix * fa.lines * fb.lines, row, column, fa.lines, fb.lines);
}

//cuda:kernel threads=256 blocks=2 Side=4,8
template <int Side>
__device__ void multiplySingle(float32 *out, const float32 *a, const Factor &fa, const float32 *b, const Factor &fb, const int64 *starts, int64 batches, int64 depth, int span) {
  multiply<Patch<float32, Side>>(out, a, fa, b, fb, starts, batches, depth, span);
}

//cuda:kernel threads=256 Side=4,8
template <int Side>
__device__ void multiplyDouble(float64 *out, const float64 *a, const Factor &fa, const float64 *b, const Factor &fb, const int64 *starts, int64 batches, int64 depth, int span) {
  multiply<Patch<float64, Side>>(out, a, fa, b, fb, starts, batches, depth, span);
}

//cuda:kernel threads=256 Side=4,8
template <int Side>
__device__ void multiplyOnTensorCores(float64 *out, const float64 *a, const Factor &fa, const float64 *b, const Factor &fb, const int64 *starts, int64 batches, int64 depth, int span) {
  multiply<TensorPatch<Side>>(out, a, fa, b, fb, starts, batches, depth, span);
}
