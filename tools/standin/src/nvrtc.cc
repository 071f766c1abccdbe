// The calls of NVRTC that package cuda makes. A program is compiled for the host, and joins the stand-in's kernels.
#include "standin.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

extern const char standinHeader[];

namespace {

struct Program {
  std::string source, log, image;
  std::vector<std::string> expressions, names;
};

// A kernel's name holds its mangled name, as a real one does, after one of its own for each program.
const char additions[] = R"(
#include <typeinfo>
#include <cstdio>
using std::isfinite, std::isinf, std::signbit;
struct alignas(8) float2 { float x, y; };
struct alignas(16) double2 { double x, y; };
template <auto kernel> struct Named {};
template <auto kernel> const char *standinRegister(const char *prefix) {
  char *name = new char[1024];
  snprintf(name, 1024, "%s%s", prefix, typeid(Named<kernel>).name());
  registerEntry(name, entryOf<kernel>(kernel));
  return name;
}
)";

int fetch(const std::string &text, char *to) { return memcpy(to, text.c_str(), text.size() + 1), 0; }

} // namespace

extern "C" {

int nvrtcVersion(int *major, int *minor) { return *major = 12, *minor = 4, 0; }
int nvrtcCreateProgram(Program **p, const char *source, const char *, int, void *, void *) { return *p = new Program{source}, 0; }
int nvrtcDestroyProgram(Program **p) { return delete *p, 0; }
int nvrtcAddNameExpression(Program *p, const char *expression) { return p->expressions.push_back(expression), 0; }

int nvrtcCompileProgram(Program *p, int, const char **) {
  const int compilationFailed = 6;
  std::string text = std::string(standinHeader) + additions + p->source + "\nextern \"C\" void standinNames(const char *prefix, const char **names) {\n";
  for (auto &e : p->expressions) text += "*names++ = standinRegister<&" + e + ">(prefix);\n";
  text += "}\n";

  Dl_info self;
  dladdr(standinHeader, &self);
  std::string prefix = "p" + std::to_string(std::hash<std::string>()(text)), library = self.dli_fname;
  std::string target = library + "." + prefix, own = target + "." + std::to_string(getpid());
  if (access(target.c_str(), R_OK)) {
    std::ofstream(own + ".cc") << text;
    // The paths go by way of the environment, so that they stay text.
    setenv("STANDIN_OWN", own.c_str(), 1), setenv("STANDIN_LIBRARY", library.c_str(), 1);
    int status = system(R"(${CXX:-c++} -std=c++17 -fPIC -ffp-contract=off -fno-strict-aliasing -fno-gnu-unique -w -shared "$STANDIN_OWN.cc" \
      "$STANDIN_LIBRARY" -o "$STANDIN_OWN" 2>"$STANDIN_OWN.log")");
    p->log = (std::stringstream() << std::ifstream(own + ".log").rdbuf()).str();
    unlink((own + ".cc").c_str()), unlink((own + ".log").c_str());
    if (status || rename(own.c_str(), target.c_str())) return compilationFailed;
  }
  void *handle = dlopen(target.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) return p->log = dlerror(), compilationFailed;
  std::vector<const char *> names(p->expressions.size());
  reinterpret_cast<void (*)(const char *, const char **)>(dlsym(handle, "standinNames"))(prefix.c_str(), names.data());
  for (auto name : names) p->names.push_back(name), p->image += ".entry " + p->names.back() + "(\n";
  return 0;
}

int nvrtcGetLoweredName(Program *p, const char *expression, const char **name) {
  for (size_t i = 0; i < p->names.size(); i++)
    if (p->expressions[i] == expression) return *name = p->names[i].c_str(), 0;
  return 1;
}

int nvrtcGetProgramLogSize(Program *p, size_t *size) { return *size = p->log.size() + 1, 0; }
int nvrtcGetProgramLog(Program *p, char *to) { return fetch(p->log, to); }
int nvrtcGetCUBINSize(Program *p, size_t *size) { return *size = p->image.size() + 1, 0; }
int nvrtcGetCUBIN(Program *p, char *to) { return fetch(p->image, to); }
int nvrtcGetPTXSize(Program *p, size_t *size) { return nvrtcGetCUBINSize(p, size); }
int nvrtcGetPTX(Program *p, char *to) { return nvrtcGetCUBIN(p, to); }
}
