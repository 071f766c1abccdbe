// Sorting along lines: short ones by a bitonic network, and long ones by their bytes, lowest first.
// K is an unsigned type of the elements' size. With Indexed the result is the indices that sort, and is stable.
#include "block.cuh"

//cuda:export
enum Ordering { OrderUnsigned, OrderSigned, OrderFloat };

template <class K> constexpr K topBit = K(1) << (8 * sizeof(K) - 1);

// A key is an element's bits, changed so that keys sort as the elements do. NaN is last; with oneZero, -0 is 0.
template <class K> INLINE K keyOf(K bits, Ordering order, bool oneZero) {
  if (sizeof(K) < 4 || order != OrderFloat) return order == OrderSigned ? bits ^ topBit<K> : bits;
  K size = bits & ~topBit<K>, infinity = K(sizeof(K) == 4 ? 0x7f800000ull : 0x7ffull << 52);
  return size > infinity ? K(~K(0)) : bits & topBit<K> && !(oneZero && size == 0) ? K(~bits) : K(bits | topBit<K>);
}

template <class K> INLINE K bitsOf(K key, Ordering order) {
  return order == OrderUnsigned ? key : order == OrderSigned || key & topBit<K> ? K(key ^ topBit<K>) : K(~key);
}

template <class K, int Indexed> struct Item {
  K key;
  uint32 at;
  INLINE bool operator<(Item b) const { return key < b.key || (key == b.key && at < b.at); }
};

template <class K> struct Item<K, 0> {
  K key;
  INLINE bool operator<(Item b) const { return key < b.key; }
};

template <class T> INLINE T shuffleAcross(T v, int flip) {
  uint32 words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &v, sizeof v);
  for (uint32 &w : words) w = __shfl_xor_sync(allLanes, w, flip);
  memcpy(&v, words, sizeof v);
  return v;
}

// A block sorts 2048 places: lines of n elements, each filled up to 2^shift with the largest key. A thread holds 8 neighbours.
//cuda:kernel threads=256 K=uint8,uint16,uint32,uint64 Indexed=0,1
template <class K, int Indexed> __device__ void sortShort(K *values, uint32 *indices, const K *in, Ordering order, int n, int shift, int64 lines) {
  constexpr int each = 8;
  using I = Item<K, Indexed>;
  __shared__ I far[each][256];
  I v[each];
  const int t = threadIdx.x, padded = 1 << shift;
  const int64 first = (int64(blockIdx.x) * 256 + t) * each;
#pragma unroll
  for (int j = 0; j < each; j++) {
    int64 line = (first + j) >> shift;
    int k = (first + j) & (padded - 1);
    v[j].key = line < lines && k < n ? keyOf(in[line * n + k], order, Indexed) : K(~K(0));
    if constexpr (Indexed) v[j].at = k;
  }
  for (int size = 2; size <= padded; size *= 2) {
    const int falling = size & (padded - 1); // the bit of a place that says which way its run goes
    for (int apart = size / each / 2; apart > 0; apart /= 2) {
      const bool keepsLess = !(t & apart) == !(t * each & falling);
      if (apart >= 32) {
        __syncthreads();
#pragma unroll
        for (int j = 0; j < each; j++) far[j][t] = v[j];
        __syncthreads();
      }
#pragma unroll
      for (int j = 0; j < each; j++) {
        I other = apart >= 32 ? far[j][t ^ apart] : shuffleAcross(v[j], apart);
        if ((other < v[j]) == keepsLess) v[j] = other;
      }
    }
#pragma unroll
    for (int apart = each / 2; apart > 0; apart /= 2) {
#pragma unroll
      for (int j = 0; j < each; j++) {
        if (j & apart || apart >= size) continue;
        I a = v[j], b = v[j + apart];
        bool swap = (b < a) == !((t * each + j) & falling);
        v[j] = swap ? b : a, v[j + apart] = swap ? a : b;
      }
    }
  }
#pragma unroll
  for (int j = 0; j < each; j++) {
    int64 line = (first + j) >> shift;
    int k = (first + j) & (padded - 1);
    if (line >= lines || k >= n) continue;
    if constexpr (Indexed) indices[line * n + k] = v[j].at;
    else values[line * n + k] = bitsOf(v[j].key, order);
  }
}

constexpr int tileEach = 16, tileElements = 256 * tileEach;

// Between the first pass and the last, elements are kept as keys, which are unsigned.
// loadKeys fetches a thread's elements of a tile. What lies beyond its end gets the largest key, and so stays there.
template <class K> INLINE void loadKeys(K (&v)[tileEach], const K *tile, int first, int step, int length, Ordering order, bool oneZero) {
  if (length == tileElements) {
#pragma unroll
    for (int j = 0; j < tileEach; j++) v[j] = (tile + first)[j * step];
  } else {
#pragma unroll
    for (int j = 0; j < tileEach; j++) v[j] = first + j * step < length ? tile[first + j * step] : bitsOf(K(~K(0)), order);
  }
  if (order == OrderUnsigned) return;
#pragma unroll
  for (int j = 0; j < tileEach; j++) v[j] = keyOf(v[j], order, oneZero);
}

// counts[line][digit][tile] = the elements of a tile that have the digit
//cuda:kernel threads=256 K=uint8,uint16,uint32,uint64
template <class K> __device__ void countBytes(int32 *counts, const K *in, Ordering order, int indexed, int shift, int n, int tiles) {
  __shared__ uint32 own[8][256];
  const int t = threadIdx.x, tile = blockIdx.x % tiles, length = min(n - tile * tileElements, tileElements);
  const int64 line = blockIdx.x / tiles;
  K v[tileEach];
  loadKeys(v, in + line * n + tile * tileElements, t, 256, length, order, indexed);
  for (int w = 0; w < 8; w++) own[w][t] = 0;
  __syncthreads();
#pragma unroll
  for (int j = 0; j < tileEach; j++) atomicAdd(&own[t / 32][v[j] >> shift & 255], 1u);
  __syncthreads();
  uint32 sum = 0;
  for (int w = 0; w < 8; w++) sum += own[w][t];
  counts[(line * 256 + t) * tiles + tile] = t == 255 ? sum - (tileElements - length) : sum;
}

// agreeing returns the lanes in which a value is zero, or is not, as it is in this one.
INLINE uint32 agreeing(int value) {
#ifdef __CUDACC__
  uint32 lanes; // the compiler would test it twice
  asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.ballot.sync.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0;}" : "=r"(lanes) : "r"(value));
  return lanes;
#else
  return __ballot_sync(allLanes, value) ^ (value ? 0 : allLanes);
#endif
}

// Moves a tile's elements to their places by one digit, in their order. ends is the running sum of a line's counts.
// They are put in order in shared memory first, so that each digit's are written together. Null indices count from 0.
//cuda:kernel threads=256 blocks=4 K=uint8,uint16,uint32,uint64 Indexed=0,1
template <class K, int Indexed>
__device__ void spreadBytes(K *out, uint32 *outIndices, const K *in, const uint32 *indices, const int32 *ends, Ordering order, Ordering outOrder, int shift, int n, int tiles) {
  __shared__ uint16 before[8][256]; // by warp and digit
  __shared__ int32 target[256], warpTotals[8];
  __shared__ std::conditional_t<sizeof(K) == 8, uint64, uint32> staged[tileElements];
  const int t = threadIdx.x, warp = t / 32, lane = t % 32, tile = blockIdx.x % tiles, length = min(n - tile * tileElements, tileElements);
  const int64 line = blockIdx.x / tiles, start = line * n + tile * tileElements;
  const int own = warp * 32 * tileEach + lane;
  K v[tileEach];
  int place[tileEach];
  loadKeys(v, in + start, own, 32, length, order, Indexed);
  for (int w = 0; w < 8; w++) before[w][t] = 0;
  __syncthreads();
#pragma unroll
  for (int j = 0; j < tileEach; j++) {
    const int digit = v[j] >> shift & 255;
    uint32 alike = allLanes;
#pragma unroll
    for (int bit = 1; bit < 256; bit *= 2) alike &= agreeing(digit & bit);
    int earlier = before[warp][digit];
    int ahead = __popc(alike & ((1u << lane) - 1));
    place[j] = (earlier + ahead) * 256 + digit;
    __syncwarp();
    if (ahead == 0) before[warp][digit] = earlier + __popc(alike);
    __syncwarp();
  }
  __syncthreads();
  int count = 0;
  for (int w = 0; w < 8; w++) count += before[w][t];
  int upTo = count;
  for (int apart = 1; apart < 32; apart *= 2) {
    int other = __shfl_sync(allLanes, upTo, lane - apart);
    if (lane >= apart) upTo += other;
  }
  if (lane == 31) warpTotals[warp] = upTo;
  __syncthreads();
  for (int w = 0; w < warp; w++) upTo += warpTotals[w];
  target[t] = ends[(line * 256 + t) * tiles + tile] - min(upTo, length);
  for (int w = 0, next = upTo - count; w < 8; w++) {
    int some = before[w][t];
    before[w][t] = next, next += some;
  }
  __syncthreads();
#pragma unroll
  for (int j = 0; j < tileEach; j++) staged[place[j] = (place[j] >> 8) + before[warp][place[j] & 255]] = v[j];
  __syncthreads();
  uint32 to[tileEach];
#pragma unroll
  for (int j = 0, i = t; j < tileEach; j++, i += 256) v[j] = staged[i], to[j] = target[v[j] >> shift & 255] + i;
  if (outOrder != OrderUnsigned)
#pragma unroll
    for (int j = 0; j < tileEach; j++) v[j] = bitsOf(v[j], outOrder);
  out = settled(out + line * n);
#pragma unroll
  for (int j = 0, i = t; j < tileEach; j++, i += 256)
    if (i < length) out[to[j]] = v[j];
  if constexpr (Indexed) {
    __syncthreads();
#pragma unroll
    for (int j = 0; j < tileEach; j++) staged[place[j]] = indices ? indices[start + min(own + 32 * j, length - 1)] : tile * tileElements + own + 32 * j;
    __syncthreads();
#pragma unroll
    for (int j = 0, i = t; j < tileEach; j++, i += 256)
      if (i < length) outIndices[line * n + to[j]] = staged[i];
  }
}
