// Building block CSR matrices. A plain CSR matrix has blocks of size 1.
#include "types.cuh"

// A key is a triplet's block column above its number, so that sorting keys orders duplicates too.
INLINE uint32 columnOf(uint64 key) { return key >> 32; }

// counts[1 + r] += the triplets in block row r
//cuda:kernel threads=256
__device__ void sparseCount(int32 *counts, const int32 *rows, int size, int64 n) {
  for (int64 t = firstItem(); t < n; t += itemStride()) atomicAdd(&counts[1 + rows[t] / size], 1);
}

// Puts each triplet's key among those of its block row, in any order. filled starts as zeros.
//cuda:kernel threads=256
__device__ void sparseScatter(uint64 *keys, int32 *filled, const int64 *starts, const int32 *rows, const int32 *columns, int size, int64 n) {
  for (int64 t = firstItem(); t < n; t += itemStride()) {
    int row = rows[t] / size;
    keys[starts[row] + atomicAdd(&filled[row], 1)] = uint64(columns[t] / size) << 32 | t;
  }
}

// Sorts each row's keys by counting the smaller ones, and marks the first of each column.
//cuda:kernel threads=256
__device__ void sparseSort(uint64 *sorted, uint8 *leads, const uint64 *keys, const int64 *starts, const int32 *rows, int size, int64 n) {
  for (int64 slot = firstItem(); slot < n; slot += itemStride()) {
    uint64 key = keys[slot];
    int row = rows[uint32(key)] / size;
    int64 place = starts[row];
    bool lead = true;
    for (int64 k = starts[row]; k < starts[row + 1]; k++)
      if (keys[k] < key) place++, lead &= columnOf(keys[k]) != columnOf(key);
    sorted[place] = key, leads[place] = lead;
  }
}

// Adds the triplets of each block into blocks, which starts as zeros. numbers is the running sum of leads.
//cuda:kernel threads=256 T=floats
template <class T>
__device__ void sparseMerge(int32 *blockColumns, T *blocks, const uint64 *sorted, const int64 *numbers, const int32 *rows,
                            const int32 *columns, const T *values, int size, int64 n) {
  for (int64 slot = firstItem(); slot < n; slot += itemStride()) {
    int64 block = numbers[slot] - 1;
    if (slot > 0 && numbers[slot - 1] - 1 == block) continue;
    blockColumns[block] = columnOf(sorted[slot]);
    for (int64 k = slot; k < n && numbers[k] - 1 == block; k++) {
      uint32 t = sorted[k];
      blocks[(block * size + rows[t] % size) * size + columns[t] % size] += values[t];
    }
  }
}

// The row and column of each stored value.
//cuda:kernel threads=256
__device__ void sparsePositions(int32 *rows, int32 *columns, const int32 *starts, const int32 *blockColumns, int size, int blockRows) {
  for (int64 row = firstItem(); row < blockRows; row += itemStride())
    for (int64 k = starts[row]; k < starts[row + 1]; k++)
      for (int e = 0; e < size * size; e++)
        rows[k * size * size + e] = row * size + e / size, columns[k * size * size + e] = blockColumns[k] * size + e % size;
}

// The terms of a product: each triplet of a times the row of b that its column names, a plain CSR matrix.
// ends is the running sum of those rows' lengths.
//cuda:kernel threads=256 T=floats
template <class T>
__device__ void sparseTerms(int32 *rows, int32 *columns, T *values, const int64 *ends, const int32 *aRows, const int32 *aColumns,
                            const T *aValues, const int32 *bStarts, const int32 *bColumns, const T *bValues, int64 n) {
  for (int64 t = firstItem(); t < n; t += itemStride()) {
    int first = bStarts[aColumns[t]], last = bStarts[aColumns[t] + 1];
    for (int64 k = first, to = ends[t] - (last - first); k < last; k++, to++)
      rows[to] = aRows[t], columns[to] = bColumns[k], values[to] = aValues[t] * bValues[k];
  }
}
