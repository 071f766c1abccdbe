// The driver calls that package cuda makes, carried out on the host. Queued work is done as late as a GPU may do it,
// when something waits for it, so that a missing wait gives a wrong result.
#include "standin.h"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

enum Status { Success = 0, InvalidValue = 1, OutOfMemory = 2, Unavailable = 46, InvalidDevice = 101, InvalidContext = 201, InvalidPTX = 218, NewerPTX = 222, InvalidHandle = 400, NotFound = 500, IllegalAddress = 700 };

constexpr size_t totalMemory = size_t(2) << 30, guardBytes = 256;
constexpr unsigned sharedLimit = 64 << 10; // that of the smallest supported GPU

struct Stream;

// A context is the address of its Device.
struct Device {
  size_t used;
  std::vector<Stream *> streams;
};

struct Stream {
  Device *device;
  std::deque<std::function<int()>> queue;
  size_t done;
  int fault; // of work that is done, until a wait reports it

  size_t end() const { return done + queue.size(); }

  void advance(size_t until) {
    for (; done < until; done++, queue.pop_front())
      if (int status = queue.front()()) fault = status;
  }

  int wait(size_t until) { return advance(until), std::exchange(fault, Success); }

  int add(std::function<int()> work) {
    constexpr size_t longest = 1024;
    if (queue.push_back(std::move(work)); queue.size() > longest) advance(done + 1);
    return Success;
  }
};

struct Event {
  Device *device;
  Stream *stream;
  size_t after;
};

struct Allocation {
  Device *device;
  size_t size;
  char guard; // differs between neighbours, or copying one's guard over another's would pass
};

struct Module {
  Device *device;
  std::string ptx;
  std::map<std::string, Entry> written;
  std::deque<size_t> wordBytes; // the size of the one argument of each of those
};

struct Launch {
  Entry *entry;
  Dim3 grid, block;
  unsigned sharedBytes;
  void **args;
};

// A Node is a launch with its own copy of the arguments.
struct Node {
  Launch launch;
  std::vector<std::vector<char>> values;

  explicit Node(const Launch &l) : launch(l) {
    for (int i = 0; i < l.entry->count; i++) values.emplace_back((char *)l.args[i], (char *)l.args[i] + l.entry->sizes[i]);
  }
};
using Graph = std::vector<Node>;

std::mutex lock;
std::map<char *, Allocation> allocations;
std::map<char *, size_t> pinned;
Device devices[16];
thread_local Device *current;
std::map<Entry *, Device *> owners; // of the entries that were written at run time

// models has a letter for each device: a for the usual one, b for another model, and x for a usual one that is busy.
const std::string &models() {
  static std::string all = std::string(getenv("GOPHERSCOPE_STANDIN_DEVICES") ?: "a").substr(0, std::size(devices));
  return all;
}

std::map<std::string, Entry> &entries() {
  static std::map<std::string, Entry> all;
  return all;
}

// holder returns the allocation that the bytes at p lie in, or null.
std::pair<char *const, Allocation> *holder(const void *p, size_t bytes) {
  auto after = allocations.upper_bound((char *)p);
  if (after == allocations.begin()) return nullptr;
  auto &found = *--after;
  return (char *)p + bytes <= found.first + found.second.size ? &found : nullptr;
}

bool isOnDevice(const void *p, size_t bytes) { return holder(p, bytes); }

// isForeign reports whether p lies in the memory of another device than the current one.
bool isForeign(const void *p) {
  auto *found = holder(p, 1);
  return found && found->second.device != current;
}

bool isPinned(const void *p) {
  auto after = pinned.upper_bound((char *)p);
  return after != pinned.begin() && (--after, p < after->first + after->second);
}

// checkGuards reports whether the bytes around a launch's buffers are as they were, and mends them for the next one.
bool checkGuards(const Launch &l) {
  bool whole = true;
  for (int i = 0; i < l.entry->count; i++) {
    auto *found = l.entry->sizes[i] == sizeof(void *) ? holder(*(void **)l.args[i], 1) : nullptr;
    if (!found) continue;
    auto [start, a] = *found;
    for (char *g : {start - guardBytes, start + a.size})
      if (g[0] != a.guard || memcmp(g, g + 1, guardBytes - 1)) whole = false, memset(g, a.guard, guardBytes);
  }
  return whole;
}

int run(Node &node) {
  std::vector<void *> args;
  for (auto &value : node.values) args.push_back(value.data());
  Launch l = node.launch;
  l.args = args.data();
  if (l.entry->interpreted) return runPTX(l.entry->interpreted, l.grid, l.block.x, l.sharedBytes, l.args[0]) ? Success : IllegalAddress;
  for (int i = 0; i < l.entry->count; i++)
    if (l.entry->sizes[i] == sizeof(void *) && isForeign(*(void **)l.args[i])) return IllegalAddress;
  runGrid(*l.entry, l.grid, l.block.x, l.sharedBytes, l.args);
  return checkGuards(l) ? Success : IllegalAddress;
}

int launch(Stream *stream, Node node) {
  const Launch &l = node.launch;
  if (!l.grid.x || !l.grid.y || l.grid.y > 65535 || !l.block.x || l.block.x > 1024 || l.sharedBytes > sharedLimit) return InvalidValue;
  if (l.entry->interpreted && owners[l.entry] != current) return InvalidHandle;
  return stream->add([node = std::move(node)]() mutable { return run(node); });
}

// inContext also checks that a stream, an event or a module belongs to the current device.
template <class F> int inContext(F call, Device *owner = nullptr) {
  std::lock_guard<std::mutex> held(lock);
  return !current ? InvalidContext : owner && owner != current ? InvalidHandle : int(call());
}

// finishAll is what the calls that give something back do first.
void finishAll() {
  for (Stream *stream : current->streams) stream->advance(stream->end());
}

// The driver takes ordinary memory before it returns, and fills it before it returns. Pinned memory it leaves to the queue.
int copy(char *to, const char *from, size_t bytes, bool toDevice, bool fromDevice, Stream *stream) {
  return inContext([&]() -> int {
    if (isOnDevice(to, bytes) != toDevice || isOnDevice(from, bytes) != fromDevice || isForeign(to) || isForeign(from)) return InvalidValue;
    if (!fromDevice && !isPinned(from)) return stream->add([to, taken = std::string(from, bytes)] { return taken.copy(to, taken.size()), Success; });
    stream->add([=] { return memmove(to, from, bytes), Success; });
    return toDevice || isPinned(to) ? Success : stream->wait(stream->end());
  }, stream->device);
}

// setting lets a test pose as another machine.
int setting(const char *name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }
int driverVersion() { return setting("GOPHERSCOPE_STANDIN_DRIVER", 12040); }

int nothing() {
  return inContext([] { return Success; });
}

} // namespace

bool findAllocation(const void *p, size_t bytes, char **low, char **high) {
  auto *found = holder(p, bytes);
  return found && found->second.device == current && (*low = found->first, *high = found->first + found->second.size, true);
}

bool registerEntry(const char *name, Entry entry) { return entries().emplace(name, entry).second; }

extern "C" {

int cuGetErrorName(int status, const char **name) {
  *name = status == IllegalAddress ? "CUDA_ERROR_ILLEGAL_ADDRESS"
          : status == InvalidPTX   ? "CUDA_ERROR_INVALID_PTX"
          : status == NewerPTX     ? "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"
          : status == NotFound     ? "CUDA_ERROR_NOT_FOUND"
          : status == Unavailable  ? "CUDA_ERROR_DEVICE_UNAVAILABLE"
          : status == InvalidHandle ? "CUDA_ERROR_INVALID_HANDLE"
          : status == InvalidValue ? "CUDA_ERROR_INVALID_VALUE"
                                   : "CUDA_ERROR_INVALID_CONTEXT";
  return Success;
}

int cuInit(unsigned) { return setting("GOPHERSCOPE_STANDIN_INIT", Success); }
int cuDriverGetVersion(int *version) { return *version = driverVersion(), Success; }
int cuDeviceGetCount(int *count) { return *count = models().size(), Success; }
int cuDeviceGet(int *device, int index) { return size_t(index) < models().size() ? (*device = index, Success) : InvalidDevice; }
int cuDeviceGetName(char *name, int size, int device) { return snprintf(name, size, models()[device] == 'b' ? "other stand-in" : "host stand-in"), Success; }

int cuDeviceGetAttribute(int *value, int attribute, int) {
  int capability = setting("GOPHERSCOPE_STANDIN_CAPABILITY", 75);
  const std::map<int, int> known = {{16, 2}, {75, capability / 10}, {76, capability % 10}, {97, sharedLimit}};
  return known.count(attribute) ? (*value = known.at(attribute), Success) : InvalidValue;
}

int cuDevicePrimaryCtxRetain(Device **context, int device) { return models()[device] == 'x' ? Unavailable : (*context = &devices[device], Success); }
int cuCtxSetCurrent(Device *context) { return current = context, Success; }

int cuMemGetInfo_v2(size_t *free, size_t *total) {
  return inContext([&] { return *free = totalMemory - current->used, *total = totalMemory, Success; });
}

int cuMemAlloc_v2(char **p, size_t size) {
  return inContext([&] {
    if (size > totalMemory - current->used) return OutOfMemory;
    static int count;
    Allocation a{current, size, char(0x40 + count++ % 61)};
    *p = (char *)aligned_alloc(guardBytes, (size + 3 * guardBytes - 1) / guardBytes * guardBytes) + guardBytes;
    memset(*p - guardBytes, a.guard, guardBytes);
    memset(*p + size, a.guard, guardBytes);
    allocations[*p] = a, current->used += size;
    return Success;
  });
}

int cuMemFree_v2(char *p) {
  return inContext([&] {
    if (!allocations.count(p) || isForeign(p)) return InvalidValue;
    finishAll();
    current->used -= allocations[p].size;
    allocations.erase(p);
    free(p - guardBytes);
    return Success;
  });
}

int cuMemHostRegister_v2(char *p, size_t size, unsigned) {
  return inContext([&] { return pinned[p] = size, Success; });
}

int cuMemHostUnregister(char *p) {
  return inContext([&] { return finishAll(), pinned.erase(p) ? Success : InvalidValue; });
}

int cuMemAllocHost_v2(char **p, size_t size) { return (*p = (char *)malloc(size)) ? cuMemHostRegister_v2(*p, size, 0) : OutOfMemory; }
int cuMemcpyHtoDAsync_v2(char *to, char *from, size_t bytes, Stream *stream) { return copy(to, from, bytes, true, false, stream); }
int cuMemcpyDtoHAsync_v2(char *to, char *from, size_t bytes, Stream *stream) { return copy(to, from, bytes, false, true, stream); }
int cuMemcpyDtoDAsync_v2(char *to, char *from, size_t bytes, Stream *stream) { return copy(to, from, bytes, true, true, stream); }

int cuMemsetD8Async(void *p, unsigned char value, size_t bytes, Stream *stream) {
  return inContext([&]() -> int {
    return isOnDevice(p, bytes) && !isForeign(p) ? stream->add([=] { return memset(p, value, bytes), Success; }) : InvalidValue;
  }, stream->device);
}

// The PTX of a kernel that was compiled into this library is read only to see that it has the entry asked for.
// What was written at run time is interpreted, and is also left in the folder that GOPHERSCOPE_STANDIN_PTX names.
int cuModuleLoadData(Module **module, const char *ptx) {
  int major, minor; // CUDA 12.0 brought PTX 8.0, and so on
  if (const char *v = strstr(ptx, ".version "); v && sscanf(v, ".version %d.%d", &major, &minor) == 2 && 1000 * (major + 4) + 10 * minor > driverVersion())
    return NewerPTX;
  *module = new Module{current, ptx};
  if (!strstr(ptx, ".entry loop0(") && !strstr(ptx, ".entry fft(")) return nothing();
  if (const char *folder = getenv("GOPHERSCOPE_STANDIN_PTX"))
    std::ofstream(std::string(folder) + "/" + std::to_string(std::hash<std::string>()(ptx)) + ".ptx") << ptx;
  return nothing();
}

int cuModuleUnload(Module *module) {
  return inContext([&] {
    finishAll();
    for (auto &[name, entry] : module->written) freePTX(entry.interpreted), owners.erase(&entry);
    return delete module, Success;
  }, module->device);
}

// A library is the module of the context that made it.
int cuLibraryLoadData(Module **library, const char *ptx) { return cuModuleLoadData(library, ptx); }
int cuLibraryGetModule(Module **module, Module *library) { return *module = library, nothing(); }
int cuLibraryUnload(Module *library) { return cuModuleUnload(library); }

int cuModuleGetFunction(Entry **entry, Module *module, const char *name) {
  size_t start = module->ptx.find(std::string(".entry ") + name + "(");
  if (start == std::string::npos) return NotFound;
  if (entries().count(name)) return *entry = &entries().at(name), nothing();
  size_t &bytes = module->wordBytes.emplace_back(atoi(strstr(module->ptx.c_str() + start, "words[") + strlen("words[")));
  *entry = &(module->written[name] = {nullptr, 1, &bytes});
  if (!((*entry)->interpreted = parsePTX(module->ptx.c_str() + start))) return InvalidPTX;
  return inContext([&] { return owners[*entry] = current, Success; }, module->device);
}

int cuFuncSetAttribute(Entry *, int, int) { return nothing(); }

int cuLaunchKernel(Entry *entry, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned sharedBytes, Stream *stream, void **args, void **) {
  return inContext([&] { return launch(stream, Node({entry, {gx, gy, gz}, {bx, by, bz}, sharedBytes, args})); }, stream->device);
}

int cuStreamCreate(Stream **stream, unsigned) {
  return inContext([&] { return *stream = current->streams.emplace_back(new Stream{current}), Success; });
}

int cuStreamSynchronize(Stream *stream) {
  return inContext([&] { return stream->wait(stream->end()); }, stream->device);
}

int cuEventCreate(Event **event, unsigned) { return *event = new Event{current}, nothing(); }

int cuEventRecord(Event *event, Stream *stream) {
  return inContext([&] { return event->device == current ? (*event = {current, stream, stream->end()}, Success) : InvalidHandle; }, stream->device);
}

int cuEventSynchronize(Event *event) {
  return inContext([&] { return event->stream ? event->stream->wait(event->after) : Success; }, event->device);
}

int cuGraphCreate(Graph **graph, unsigned) { return *graph = new Graph, nothing(); }
int cuGraphInstantiateWithFlags(Graph **exec, Graph *graph, unsigned long long) { return *exec = new Graph(*graph), nothing(); }
int cuGraphDestroy(Graph *graph) { return delete graph, nothing(); }
int cuGraphExecDestroy(Graph *exec) { return delete exec, nothing(); }

// Launch has the layout of CUDA_KERNEL_NODE_PARAMS.
int cuGraphAddKernelNode(void **node, Graph *graph, void **, size_t, const Launch *launch) {
  return graph->emplace_back(*launch), *node = graph, nothing();
}

int cuGraphLaunch(Graph *exec, Stream *stream) {
  return inContext([&]() -> int {
    for (Node &node : *exec)
      if (int status = launch(stream, node)) return status;
    return Success;
  }, stream->device);
}
}
