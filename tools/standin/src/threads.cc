// Runs the threads of a launch, one block at a time, each thread on a stack of its own.
#include "standin.h"

#ifndef __x86_64__
#include <ucontext.h>
#endif

Dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

enum State { Runnable, InWarpBarrier, InBlockBarrier, Finished };

#ifdef __x86_64__
// swapcontext makes a system call, which would be most of the time. This saves just what a callee must.
struct Context { void *stackPointer; };
extern "C" void standinSwitch(Context *from, Context *to) asm("standinSwitch");
asm(R"(
  .text
standinSwitch:
  .irp r, rbx, rbp, r12, r13, r14, r15
  push %\r
  .endr
  mov %rsp, (%rdi)
  mov (%rsi), %rsp
  .irp r, r15, r14, r13, r12, rbp, rbx
  pop %\r
  .endr
  pop %rax
  jmp *%rax
)");

void prepare(Context *c, char *stack, size_t size, void (*start)()) {
  void **top = reinterpret_cast<void **>(stack + size);
  top[-2] = reinterpret_cast<void *>(start);
  c->stackPointer = top - 2 - 6;
}
#else
using Context = ucontext_t;
void standinSwitch(Context *from, Context *to) { swapcontext(from, to); }

void prepare(Context *c, char *stack, size_t size, void (*start)()) {
  getcontext(c);
  c->uc_stack.ss_sp = stack, c->uc_stack.ss_size = size;
  makecontext(c, start, 0);
}
#endif

struct Thread {
  alignas(64) char stack[64 << 10];
  Context context;
  State state;
  unsigned exchanges;
};

Thread threads[1024];
Context scheduler;
Entry running;
void **arguments;
alignas(16) char sharedMemory[96 << 10];
uint64_t posted[2][1024]; // two sets in turn, so that one barrier is enough for an exchange
int pendingVotes, votes;

void yield(State state) {
  Thread &t = threads[threadIdx.x];
  t.state = state;
  standinSwitch(&t.context, &scheduler);
}

void threadMain() {
  running.run(arguments);
  yield(Finished);
}

// runWarp runs a warp until all its threads have finished or wait for the block, and reports whether any waits.
bool runWarp(unsigned first, unsigned last) {
  for (bool again = true; again;) {
    again = false;
    for (threadIdx.x = first; threadIdx.x < last; threadIdx.x++) {
      Thread &t = threads[threadIdx.x];
      if (t.state > InWarpBarrier) continue;
      standinSwitch(&scheduler, &t.context);
      again |= t.state == InWarpBarrier;
    }
  }
  bool waiting = false;
  for (unsigned i = first; i < last; i++)
    if (threads[i].state == InBlockBarrier) threads[i].state = Runnable, waiting = true;
  return waiting;
}

void runBlock(unsigned sharedBytes) {
  memset(sharedMemory, 0xff, sharedBytes);
  for (unsigned i = 0; i < blockDim.x; i++) {
    prepare(&threads[i].context, threads[i].stack, sizeof threads[i].stack, threadMain);
    threads[i].state = Runnable, threads[i].exchanges = 0;
  }
  // Every other block runs its warps backwards, so that a missing barrier shows whichever way data flows.
  unsigned warps = (blockDim.x + 31) / 32;
  for (bool waiting = true; waiting;) {
    waiting = false;
    for (unsigned i = 0; i < warps; i++) {
      unsigned w = blockIdx.x % 2 ? warps - 1 - i : i;
      waiting |= runWarp(32 * w, min(32 * w + 32, blockDim.x));
    }
    votes = std::exchange(pendingVotes, 0);
  }
}

} // namespace

void __syncthreads() { yield(InBlockBarrier); }
void __syncwarp(unsigned) { yield(InWarpBarrier); }
void *dynamicShared() { return sharedMemory; }

int __syncthreads_or(int predicate) {
  pendingVotes |= predicate != 0;
  __syncthreads();
  return votes;
}

const uint64_t *warpValues(uint64_t mine) {
  uint64_t *set = posted[threads[threadIdx.x].exchanges++ % 2];
  set[threadIdx.x] = mine;
  __syncwarp();
  return set + threadIdx.x / 32 * 32;
}

void runGrid(Entry entry, Dim3 grid, unsigned blockThreads, unsigned sharedBytes, void **args) {
  running = entry, arguments = args, gridDim = grid, blockDim = {blockThreads, 1, 1};
  for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
    for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++) runBlock(sharedBytes);
}
