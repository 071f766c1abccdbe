// Package cudac compiles a user's CUDA C++, and finds its kernels and their parameters.
package cudac

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/cuda"
)

// A Param is a kernel's parameter.
type Param struct {
	Name    string
	Type    int // a gpu.DType: of the number, or of what it points to
	Bool    bool
	Pointer bool
	Written bool // it points to what is not const
}

// A Kernel is a __global__ function.
type Kernel struct {
	Name   string
	Params []Param

	module     *cuda.Module
	expression int
	line       int
}

// Launch queues the kernel, with arguments as [cuda.Module.Launch] takes them.
func (k *Kernel) Launch(blocks, threads [3]int, shared int, args ...any) {
	k.module.Launch(k.expression, blocks, threads, shared, args...)
}

// A Fault is something wrong at a line of the source, counting from 1, or at 0 if the line is not known.
type Fault struct {
	Line    int
	Message string
}

// Faults is the error of source that does not compile.
type Faults []Fault

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fmt.Sprintf("line %d: %s", fault.Line, fault.Message)
	}
	return strings.Join(lines, "\n")
}

// The compiler says what each parameter's type is, through the name that it gives to an instance of the template "kind".
// So typedefs and macros need no parsing here.
const epilogue = `
namespace gopherscope {
template <class T> struct Code { static const int value = 99; };
#define CODE(T, n) template <> struct Code<T> { static const int value = n; };
CODE(char, 0) CODE(signed char, 0) CODE(unsigned char, 1) CODE(short, 2) CODE(unsigned short, 3) CODE(int, 4) CODE(unsigned, 5)
CODE(long, 6) CODE(long long, 6) CODE(unsigned long, 7) CODE(unsigned long long, 7) CODE(float, 8) CODE(double, 9)
CODE(float2, 10) CODE(double2, 11) CODE(bool, 12)
template <class T> struct Code<T *> { static const int value = 100 + Code<T>::value; };
template <class T> struct Code<const T *> { static const int value = 1000 + Code<T>::value; };
template <int i, class F> struct Param { static const int value = 99; };
template <class A, class... B> struct Param<0, void (*)(A, B...)> { static const int value = Code<A>::value; };
template <int i, class A, class... B> struct Param<i, void (*)(A, B...)> { static const int value = Param<i - 1, void (*)(B...)>::value; };
template <class F> struct Count;
template <class... A> struct Count<void (*)(A...)> { static const int value = sizeof...(A); };
template <int n> __global__ void kind() {}
}
`

// prologue stands for stdint.h, which NVRTC does not have.
const prologue = `typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long uint64_t;
#line 1 "cell"
`

var (
	ignored   = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"`)
	notBreak  = regexp.MustCompile(`[^\n]`)
	bounds    = `(?:__launch_bounds__\s*\([^)]*\)\s*)?`
	heading   = regexp.MustCompile(`(template\s*<[^;{}]*>\s*)?(?:__global__\s+` + bounds + `void|void\s+__global__)\s+` + bounds + `(\w+)\s*\(([^)]*)\)\s*\{`)
	lastWord  = regexp.MustCompile(`(\w+)\s*(?:\[[^\]]*\]\s*)?$`)
	instance  = regexp.MustCompile(`kindILi(\d+)E`)
	complaint = regexp.MustCompile(`(?m)^(\S+?)[(:](\d+)(?:\)|:\d+): (?:catastrophic |fatal )?error[^:]*: (.*)$`)
)

func declared(source string) (kernels []*Kernel, err error) {
	code := ignored.ReplaceAllStringFunc(source, func(text string) string { return notBreak.ReplaceAllString(text, " ") })
	for _, at := range heading.FindAllStringSubmatchIndex(code, -1) {
		k := &Kernel{Name: code[at[4]:at[5]], line: 1 + strings.Count(code[:at[4]], "\n")}
		if at[2] >= 0 {
			return nil, Faults{{k.line, "the kernel " + k.Name + " is a template; make it a __device__ function, and call that from a plain kernel"}}
		}
		if list := strings.TrimSpace(code[at[6]:at[7]]); list != "" && list != "void" {
			for i, declaration := range strings.Split(list, ",") {
				name := "argument" + strconv.Itoa(i+1)
				if word := lastWord.FindStringSubmatch(declaration); word != nil && strings.TrimSpace(declaration) != word[1] {
					name = word[1]
				}
				k.Params = append(k.Params, Param{Name: name})
			}
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

// Compile returns the kernels of some source. If that is at fault, the error is [Faults].
func Compile(s *cuda.Stream, source string) ([]*Kernel, error) {
	kernels, err := declared(source)
	if err != nil {
		return nil, err
	}
	var expressions []string
	for _, k := range kernels {
		k.expression = len(expressions)
		expressions = append(expressions, k.Name, fmt.Sprintf("gopherscope::kind<gopherscope::Count<decltype(&%s)>::value>", k.Name))
		for i := range k.Params {
			expressions = append(expressions, fmt.Sprintf("gopherscope::kind<gopherscope::Param<%d, decltype(&%s)>::value>", i, k.Name))
		}
	}
	module, err := s.Compile(prologue+source+"\n#line 1 \"end\""+epilogue, "source", expressions)
	if log := new(cuda.CompileError); errors.As(err, &log) {
		return nil, faultsOf(log.Log)
	} else if err != nil {
		return nil, err
	} else if len(kernels) == 0 {
		return nil, Faults{{1, "there is no kernel; write one as __global__ void name(...) { ... }"}}
	}
	for _, k := range kernels {
		if err := k.learnTypes(module); err != nil {
			return nil, err
		}
	}
	return kernels, nil
}

func (k *Kernel) learnTypes(module *cuda.Module) error {
	const firstComplex, boolean, written, read = 10, 12, 100, 1000
	code := func(expression int) (n int) {
		if found := instance.FindStringSubmatch(module.Names[k.expression+expression]); found != nil {
			n, _ = strconv.Atoi(found[1]) // it is all digits
		}
		return n
	}
	if k.module = module; code(1) != len(k.Params) {
		return Faults{{k.line, "the parameters of " + k.Name + " must be written out, without a macro that stands for several"}}
	}
	for i := range k.Params {
		p, n := &k.Params[i], code(2+i)
		if p.Pointer, p.Written = n >= written, n >= written && n < read; p.Written {
			n -= written
		} else if p.Pointer {
			n -= read
		}
		if p.Type, p.Bool = n, n == boolean; p.Bool {
			p.Type = 1
		} else if n > boolean || n >= firstComplex && !p.Pointer {
			return Faults{{k.line, fmt.Sprintf("the parameter %s of %s must be a number, or a pointer to numbers, float2 or double2", p.Name, k.Name)}}
		}
	}
	return nil
}

// faultsOf reads a compiler's log. What it says beyond the user's own lines only follows from what it says of them.
func faultsOf(log string) (faults Faults) {
	var other Faults
	for _, found := range complaint.FindAllStringSubmatch(log, -1) {
		if line, _ := strconv.Atoi(found[2]); found[1] == "cell" {
			faults = append(faults, Fault{line, found[3]})
		} else {
			other = append(other, Fault{0, "after the end of the source, as if a bracket were left open: " + found[3]})
		}
	}
	if faults == nil {
		faults = append(other, Fault{0, strings.TrimSpace(log)})[:1]
	}
	return faults
}
