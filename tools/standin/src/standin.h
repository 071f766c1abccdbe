// Lets a host C++ compiler build the project's CUDA kernels. driver.cc runs a block's threads in turn on one
// OS thread, and switches between them at barriers and shuffles.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __shared__ static
#define __launch_bounds__(...)

struct Dim3 { unsigned x, y, z; };
extern Dim3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();
int __syncthreads_or(int predicate);
void __syncwarp(unsigned mask = ~0u);
void *dynamicShared();
inline void __threadfence() {}

// warpValues returns what each lane of this thread's warp passed to the same call.
const uint64_t *warpValues(uint64_t mine);

template <class T> T __shfl_sync(unsigned, T v, int lane) {
  uint64_t bits = 0;
  memcpy(&bits, &v, sizeof v);
  memcpy(&v, &warpValues(bits)[lane & 31], sizeof v);
  return v;
}

template <class T> T __shfl_down_sync(unsigned mask, T v, int delta) {
  int lane = threadIdx.x % 32;
  return __shfl_sync(mask, v, lane + delta < 32 ? lane + delta : lane);
}

template <class T> T __shfl_xor_sync(unsigned mask, T v, int flip) { return __shfl_sync(mask, v, threadIdx.x ^ flip); }

inline unsigned __ballot_sync(unsigned, int predicate) {
  const uint64_t *votes = warpValues(predicate != 0);
  unsigned ballot = 0;
  for (int lane = 0; lane < 32; lane++) ballot |= unsigned(votes[lane]) << lane;
  return ballot;
}

template <class T> T min(T a, T b) { return b < a ? b : a; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
template <class T> T atomicExch(T *p, T v) { return std::exchange(*p, v); }
template <class T> T atomicAdd(T *p, T v) { return std::exchange(*p, *p + v); }
template <class T> T atomicOr(T *p, T v) { return std::exchange(*p, *p | v); }
template <class T> T atomicXor(T *p, T v) { return std::exchange(*p, *p ^ v); }
template <class T> T atomicMin(T *p, T v) { return std::exchange(*p, min(*p, v)); }
template <class T> T atomicMax(T *p, T v) { return std::exchange(*p, max(*p, v)); }
template <class T> T __ldg(const T *p) { return *p; }
template <class T> T __ldcg(const T *p) { return *p; }
template <class T> T __ldcs(const T *p) { return *p; }
inline int __popc(unsigned v) { return __builtin_popcount(v); }
inline int __clz(unsigned v) { return v ? __builtin_clz(v) : 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
template <class T> T rsqrt(T x) { return 1 / std::sqrt(x); }
#define __sincosf sincosf
inline double cospi(double x) { return std::cos(M_PI * x); }

// inverse returns where a rising function has a value, by halving.
template <class F> double inverse(F f, double y) {
  double low = -30, high = 30;
  if (!(y > f(low) && y < f(high))) return y == f(low) ? -INFINITY : y == f(high) ? INFINITY : NAN;
  for (int i = 0; i < 200; i++) (f((low + high) / 2) < y ? low : high) = (low + high) / 2;
  return high;
}
inline double erfinv(double y) { return inverse([](double x) { return std::erf(x); }, y); }
inline double erfcinv(double y) { return inverse([](double x) { return -std::erfc(x); }, -y); }

// An Entry is a kernel as the driver sees it.
struct Entry {
  void (*run)(void **args);
  int count;
  const size_t *sizes;             // of the arguments
  struct Interpreted *interpreted; // in place of all that, if it was written at run time
};
void runGrid(Entry entry, Dim3 grid, unsigned blockThreads, unsigned sharedBytes, void **args);
Interpreted *parsePTX(const char *text);
void freePTX(Interpreted *program);
bool runPTX(Interpreted *program, Dim3 grid, unsigned blockThreads, unsigned sharedBytes, void *words);
bool findAllocation(const void *p, size_t bytes, char **low, char **high);
bool registerEntry(const char *name, Entry entry);

template <class... A, size_t... I> void spreadArguments(void (*kernel)(A...), void **args, std::index_sequence<I...>) {
  kernel(*static_cast<A *>(args[I])...);
}

template <auto kernel, class... A> Entry entryOf(void (*)(A...)) {
  static const size_t sizes[] = {sizeof(A)..., 0};
  return {[](void **args) { spreadArguments(kernel, args, std::index_sequence_for<A...>{}); }, sizeof...(A), sizes};
}

#define REGISTER(name) static bool name##Registered = registerEntry(#name, entryOf<entries::name>(entries::name));
