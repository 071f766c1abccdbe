// Interprets the PTX that packages compiler/ptx and fft write. Calls go to the host's build of cuda/src/math.cu.
// Each access to device memory is checked to be aligned, and within an allocation.
#include "standin.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <limits>
#include <map>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

namespace {

using Word = uint64_t;

// An operand's value is its register's plus a constant. Register 0 holds 0.
struct Operand {
  int reg = 0;
  Word constant = 0;
};

enum Special { Zero, Thread, Block, Words, Local, Dynamic, FirstRegister };

struct Instruction;
using Action = void (*)(Instruction &, Word *);

struct Instruction {
  Action action = nullptr; // null for a branch
  int guard = 0;
  bool unless = false, global = false;
  int count = 1, target = 0;
  Operand o[5];
  void *function = nullptr;
  char *low = nullptr, *high = nullptr; // the allocation that it last used
};

template <class T> T get(const Instruction &i, const Word *r, int k) {
  Word bits = r[i.o[k].reg] + i.o[k].constant;
  T v;
  memcpy(&v, &bits, sizeof v);
  return v;
}

template <class T> void set(const Instruction &i, Word *r, T v, int k = 0) {
  Word bits = 0;
  if constexpr (std::is_integral_v<T>) bits = v;
  else memcpy(&bits, &v, sizeof v);
  r[i.o[k].reg] = bits;
}

bool faulted;

char *address(Instruction &i, Word *r, int k, size_t bytes) {
  alignas(16) static char nowhere[16];
  char *p = get<char *>(i, r, k);
  bool inside = !i.global || (p >= i.low && p + bytes <= i.high) || findAllocation(p, bytes, &i.low, &i.high);
  return inside && Word(p) % bytes == 0 ? p : (faulted = true, nowhere);
}

template <class To, class From> To convert(From x) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (x != x) return sizeof(To) + sizeof(From) > 8 ? To(Word(1) << (8 * sizeof(To) - 1)) : 0;
    return x >= From(Limits::max()) ? Limits::max() : x <= From(Limits::min()) ? Limits::min() : To(x);
  } else {
    return To(x);
  }
}

template <class F> Action byType(const std::string &t, F f) {
  if (t == "s8") return f(int8_t());
  if (t == "u8") return f(uint8_t());
  if (t == "s16") return f(int16_t());
  if (t == "u16") return f(uint16_t());
  if (t == "s32") return f(int32_t());
  if (t == "u32" || t == "b32" || t == "pred") return f(uint32_t());
  if (t == "s64") return f(int64_t());
  if (t == "u64" || t == "b64") return f(uint64_t());
  if (t == "f32") return f(float());
  return t == "f64" ? f(double()) : nullptr;
}

#define ACTION(...) return [](Instruction &i, Word *r) { __VA_ARGS__; }
#define RULE(text, value) \
  if (name == text) ACTION(T a = get<T>(i, r, 1), b = get<T>(i, r, 2), c = get<T>(i, r, 3); set(i, r, value))

template <class T> Action integerAction(const std::string &name) {
  constexpr unsigned bits = 8 * sizeof(T);
  RULE("add", T(Word(a) + Word(b)));
  RULE("sub", T(Word(a) - Word(b)));
  RULE("mul.lo", T(Word(a) * Word(b)));
  RULE("mad.lo", T(Word(a) * Word(b) + Word(c)));
  RULE("mad.hi", T((Word(a) * Word(b) >> 32) + Word(c)));
  RULE("mad.wide", Word(a) * Word(b) + get<Word>(i, r, 3));
  RULE("div", T(b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 77 : a / b)); // any value, so that its use shows
  RULE("rem", T(b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 77 : a % b));
  RULE("min", min(a, b));
  RULE("max", max(a, b));
  RULE("and", T(a & b));
  RULE("or", T(a | b));
  RULE("xor", T(a ^ b));
  RULE("not", T(~a));
  RULE("shl", T(uint32_t(b) < bits ? Word(a) << uint32_t(b) : 0));
  RULE("shr", T(uint32_t(b) < bits ? a >> uint32_t(b) : a < 0 ? -1 : 0));
  RULE("bfe", T(T(Word(a) << (bits - b - c)) >> (bits - c)));
  if (name == "bfi") ACTION(Word mask = ((Word(1) << i.o[4].constant) - 1) << i.o[3].constant;
                            set(i, r, T((get<Word>(i, r, 2) & ~mask) | (get<Word>(i, r, 1) << i.o[3].constant & mask))));
  if (name == "red.global.min") ACTION(atomicMin((T *)address(i, r, 0, sizeof(T)), get<T>(i, r, 1)));
  return nullptr;
}

template <class T> Action floatAction(const std::string &name) {
  RULE("add.rn", a + b);
  RULE("sub.rn", a - b);
  RULE("mul.rn", a * b);
  RULE("div.rn", a / b);
  RULE("sqrt.rn", std::sqrt(a));
  RULE("fma.rn", std::fma(a, b, c));
  RULE("neg", -a);
  RULE("abs", std::fabs(a));
  RULE("min", a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b));
  RULE("max", a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b));
  RULE("cvt.rmi", std::floor(a));
  RULE("cvt.rpi", std::ceil(a));
  RULE("cvt.rzi", std::trunc(a));
  RULE("cvt.rni", std::rint(a));
  RULE("setp.nan", -int(a != a || b != b));
  RULE("setp.neu", -int(a != b));
  RULE("setp.ltu", -int(!(a >= b)));
  RULE("setp.gtu", -int(!(a <= b)));
  if (name == "call") ACTION(set(i, r, ((T(*)(T, T))i.function)(get<T>(i, r, 2), get<T>(i, r, 3))));
  return nullptr;
}

template <class T> Action typedAction(const std::string &name) {
  RULE("mov", a);
  RULE("cvta.to.global", a);
  RULE("selp", get<uint32_t>(i, r, 3) ? a : b);
  RULE("setp.eq", -int(a == b));
  RULE("setp.ne", -int(a < b || a > b));
  RULE("setp.lt", -int(a < b));
  RULE("setp.le", -int(a <= b));
  RULE("setp.gt", -int(a > b));
  RULE("shfl.sync.bfly", __shfl_xor_sync(~0u, a, get<int>(i, r, 2)));
  RULE("shfl.sync.idx", __shfl_sync(~0u, a, get<int>(i, r, 2)));
  RULE("shfl.sync.up", __shfl_sync(~0u, a, int(threadIdx.x % 32) >= get<int>(i, r, 2) ? threadIdx.x - get<int>(i, r, 2) : threadIdx.x));
  if (name.rfind("ld.", 0) == 0) ACTION(T *p = (T *)address(i, r, i.count, i.count * sizeof(T)); for (int k = 0; k < i.count; k++) set(i, r, p[k], k));
  if (name.rfind("st.", 0) == 0) ACTION(T *p = (T *)address(i, r, 0, i.count * sizeof(T)); for (int k = 0; k < i.count; k++) p[k] = get<T>(i, r, 1 + k));
  if constexpr (std::is_integral_v<T>) return integerAction<T>(name);
  else return floatAction<T>(name);
}

template <class To> Action conversion(const std::string &from) {
  return byType(from, [](auto zero) -> Action { ACTION(set(i, r, convert<To>(get<decltype(zero)>(i, r, 1)))); });
}

std::string cutSuffix(std::string &name) {
  size_t dot = name.rfind('.');
  std::string suffix = dot == name.npos ? "" : name.substr(dot + 1);
  name = name.substr(0, dot);
  return suffix;
}

// actionOf takes an instruction's name and its text.
Action actionOf(std::string name, const std::string &line) {
  if (name == "bar.sync") ACTION(__syncthreads());
  if (name == "mov.b64" && line.find("mov.b64 {") != line.npos) ACTION(Word x = get<Word>(i, r, 2); set(i, r, uint32_t(x)); set(i, r, x >> 32, 1));
  if (name == "mov.b64" && line.find('{') != line.npos) ACTION(set(i, r, get<uint32_t>(i, r, 1) | get<Word>(i, r, 2) << 32));
  std::string type = name != "call" ? cutSuffix(name) : line.find("_float32") != line.npos ? "f32" : "f64";
  if (name.rfind("cvt.", 0) == 0) {
    if (std::string to = cutSuffix(name); to != type) return byType(to, [&](auto zero) { return conversion<decltype(zero)>(type); });
  }
  return byType(type, [&](auto zero) { return typedAction<decltype(zero)>(name); });
}

} // namespace

struct Interpreted {
  std::vector<Instruction> code;
  std::map<std::string, Operand> names{{"%tid.x", {Thread}}, {"%ctaid.x", {Block}}, {"words", {Words}}, {"tile", {Dynamic}}};
  std::vector<std::vector<Word>> shared;
  size_t registers = FirstRegister, localBytes = 0;

  Operand operand(const std::string &word) {
    if (size_t plus = word.find('+'); plus != word.npos) {
      Operand base = operand(word.substr(0, plus));
      return {base.reg, base.constant + std::stoull(word.substr(plus + 1))};
    }
    if (word[0] == '%' && !names.count(word)) names[word] = {int(registers++)};
    if (names.count(word)) return names[word];
    bool isFloat = word[0] == '0' && (word[1] == 'f' || word[1] == 'd');
    return {Zero, isFloat ? strtoull(word.c_str() + 2, nullptr, 16) : strtoull(word.c_str(), nullptr, 0)};
  }

  void declare(const std::string &line) {
    char name[64];
    size_t bytes;
    if (sscanf(line.c_str(), ".shared .align 16 .b8 %63[^[][%zu]", name, &bytes) == 2) {
      names[name] = {Zero, Word(shared.emplace_back(bytes / 8 + 1).data())};
    } else if (sscanf(line.c_str(), ".local .align 8 .b8 %63[^[][%zu]", name, &bytes) == 2) {
      names[name] = {Local, localBytes}, localBytes += bytes;
    }
  }

  bool parse(const std::string &text) {
    std::istringstream lines(text.substr(text.find("{\n") + 2));
    std::map<std::string, int> labels;
    std::map<int, std::string> branches;
    for (std::string line; getline(lines, line) && line != "}";) {
      if (line[0] == '.') declare(line);
      if (line.back() == ':') labels[line.substr(0, line.size() - 1)] = code.size();
      if (line[0] == '.' || line.back() == ':') continue;
      std::string spaced = line, name;
      for (char &c : spaced) c = strchr(",;{}[]()", c) ? ' ' : c;
      std::istringstream words(spaced);
      Instruction i;
      if (words >> name; name[0] == '@') {
        i.unless = name[1] == '!', i.guard = operand(name.substr(1 + i.unless)).reg;
        words >> name;
      }
      std::vector<std::string> operands;
      for (std::string word; words >> word;) operands.push_back(word);
      if (name == "bra" || name == "ret") {
        branches[code.size()] = name == "ret" ? "end" : operands[0];
      } else {
        for (size_t k = 0; k < operands.size(); k++) i.o[k] = operand(operands[k]);
        i.global = name.find(".global") != name.npos, i.count = name.find(".v4") != name.npos ? 4 : name.find(".v2") != name.npos ? 2 : 1;
        i.function = name == "call" ? ownSymbol(operands[1].c_str()) : nullptr;
        if (!(i.action = actionOf(name, line)) || (name == "call" && !i.function)) return fprintf(stderr, "stand-in: unknown PTX: %s\n", line.c_str()), false;
      }
      code.push_back(i);
    }
    labels["end"] = code.size();
    for (auto &[at, label] : branches) code[at].target = labels.at(label);
    return true;
  }

  static void *ownSymbol(const char *name) {
    Dl_info self;
    dladdr(&faulted, &self);
    return dlsym(dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD), name);
  }

  void run(void *words) {
    static std::vector<Word> memory[1024];
    auto &mine = memory[threadIdx.x];
    if (mine.size() < registers + localBytes / 8) mine.resize(registers + localBytes / 8);
    Word *r = mine.data();
    r[Zero] = 0, r[Thread] = threadIdx.x, r[Block] = blockIdx.x, r[Words] = Word(words), r[Local] = Word(r + registers);
    r[Dynamic] = Word(dynamicShared());
    for (Instruction *first = code.data(), *end = first + code.size(), *i = first; i < end;) {
      if (i->guard && !uint32_t(r[i->guard]) != i->unless) i++;
      else if (i->action) i->action(*i, r), i++;
      else i = first + i->target;
    }
  }
};

Interpreted *parsePTX(const char *text) {
  auto *program = new Interpreted;
  return program->parse(text) ? program : (delete program, nullptr);
}

void freePTX(Interpreted *program) { delete program; }

bool runPTX(Interpreted *program, Dim3 grid, unsigned blockThreads, unsigned sharedBytes, void *words) {
  for (Instruction &i : program->code) i.low = i.high = nullptr;
  void *args[] = {program, words};
  faulted = false;
  runGrid({[](void **args) { static_cast<Interpreted *>(args[0])->run(args[1]); }}, grid, blockThreads, sharedBytes, args);
  return !faulted;
}
