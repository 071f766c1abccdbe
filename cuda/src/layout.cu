// Kernels that make arrays, or move elements without looking at them.
#include "types.cuh"

//cuda:export
enum Sequence { SequenceIndex, SequenceUniform, SequenceNormal };

// out[i] = i, or the i-th random number from seed
//cuda:kernel threads=256 T=int64,float32,float64
template <class T> __device__ void generate(Sequence kind, T *out, uint64 seed, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    if (kind == SequenceIndex) {
      out[i] = T(i);
    } else if (kind == SequenceUniform) {
      out[i] = sizeof(T) == 4 ? T(mix(seed, i) >> 40) * T(0x1p-24) : T(mix(seed, i) >> 11) * T(0x1p-53);
    } else {
      float64 u = float64((mix(seed, 2 * i) >> 11) + 1) * 0x1p-53, v = float64(mix(seed, 2 * i + 1) >> 11) * 0x1p-53;
      out[i] = T(std::sqrt(-2 * std::log(u)) * cospi(2 * v));
    }
  }
}

// out[r * pitch + c] = in[r * width + c]
//cuda:kernel threads=256 T=sizes
template <class T> __device__ void place(T *out, const T *in, int64 width, int64 pitch, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) out[i / width * pitch + i % width] = in[i];
}

// out[b][c][r] = in[b][r][c], through 32 x 32 tiles so that both sides are read or written along rows.
//cuda:kernel threads=256 T=sizes
template <class T> __device__ void swapAxes(T *out, const T *in, int64 batches, int64 rows, int64 columns) {
  __shared__ T tile[32][33];
  int64 across = (columns + 31) / 32, down = (rows + 31) / 32;
  int x = threadIdx.x % 32;
  for (int64 t = blockIdx.x; t < batches * down * across; t += gridDim.x) {
    int64 c0 = t % across * 32, r0 = t / across % down * 32, base = t / across / down * rows * columns;
#pragma unroll
    for (int k = 0; k < 4; k++) {
      int y = threadIdx.x / 32 + 8 * k;
      if (r0 + y < rows && c0 + x < columns) tile[y][x] = in[base + (r0 + y) * columns + c0 + x];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 4; k++) {
      int y = threadIdx.x / 32 + 8 * k;
      if (c0 + y < columns && r0 + x < rows) out[base + (c0 + y) * rows + r0 + x] = tile[x][y];
    }
    __syncthreads();
  }
}

// out[o][k][i] = in[o][index[k]][i]; the indices are in range, and count from the end if negative.
//cuda:kernel threads=256 T=sizes
template <class T> __device__ void take(T *out, const T *in, const int64 *index, int64 count, int64 length, int64 inner, int64 n) {
  for (int64 i = firstItem(); i < n; i += itemStride()) {
    int64 line = i / inner, k = index[line % count];
    out[i] = in[(line / count * length + (k < 0 ? k + length : k)) * inner + i % inner];
  }
}
