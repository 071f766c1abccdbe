// Package ptx runs kernels on NVIDIA GPUs. It writes each as PTX, which the driver compiles, so nothing else need be
// installed. The PTX is of version 7.0, for compute capability 7.0 or 8.0.
package ptx

import (
	"cmp"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// code is a program compiled for any kernel with its structure.
//
// It takes one array of words: the address of each buffer and of the fault, the arguments, and then the numbers.
type code struct {
	function *cuda.Function
	numbers  []func(*layout) int
	far      bool // there are more words than a kernel can take, so it takes their address
}

// mostWords keeps a kernel's parameters within the 4 kB that every GPU allows.
const mostWords = 500

const mostCodes = 1024

type codeKey struct {
	stream    *cuda.Stream
	structure string
}

var (
	codes, _ = lru.New[codeKey, *code](mostCodes)
	compiled atomic.Int64
)

// Compilations returns the number of programs that have been compiled.
func Compilations() int { return int(compiled.Load()) }

// A Loop is a kernel that is ready to run, on any goroutine.
type Loop struct {
	*code
	stream  *cuda.Stream
	kernel  *ir.Kernel
	blocks  int
	numbers []uint64
}

// Prepare returns the loop of each kernel. It compiles each structure once, and those that are new on all cores.
func Prepare(s *cuda.Stream, kernels []*ir.Kernel) []*Loop {
	layouts, loops := make([]*layout, len(kernels)), make([]*Loop, len(kernels))
	var modules []*module
	fresh := map[codeKey]*code{}
	for i, k := range kernels {
		layouts[i] = newLayout(k)
		key := codeKey{s, string(layouts[i].key())}
		c, ok := codes.Get(key)
		if !ok && fresh[key] == nil {
			if len(modules) < parallel.Workers() {
				modules = append(modules, &module{})
			}
			fresh[key] = modules[len(fresh)%len(modules)].add(layouts[i], s.Info().Major)
		}
		loops[i] = &Loop{code: cmp.Or(c, fresh[key]), stream: s, kernel: k, blocks: layouts[i].blocks}
		for _, number := range loops[i].code.numbers {
			loops[i].numbers = append(loops[i].numbers, uint64(number(layouts[i])))
		}
	}
	parallel.For(len(modules), 1, func(k, _ int) {
		m := modules[k]
		for i, f := range s.Load(m.text(s.Info().Major), m.entries) {
			m.codes[i].function = f
		}
	})
	for key, c := range fresh {
		compiled.Add(1)
		codes.Add(key, c)
	}
	return loops
}

// Run queues the kernel, with the given values for its arguments. If it has checks, Run waits for them.
func (l *Loop) Run(buffers []cuda.Buffer, arguments []uint64) *ir.Fault {
	s := l.stream
	var fault cuda.Buffer
	if l.kernel.Checks {
		fault = s.Alloc(8)
		defer fault.Free()
		s.Upload(fault, numeric.Cast[byte]([]uint64{ir.NoFault}))
	}
	words := make([]uint64, 0, len(buffers)+1+len(arguments)+len(l.numbers))
	for _, b := range buffers {
		words = append(words, uint64(b.Address()))
	}
	words = append(append(append(words, uint64(fault.Address())), arguments...), l.numbers...)
	if l.far {
		there := s.Alloc(8 * len(words))
		defer there.Free()
		s.Upload(there, numeric.Cast[byte](words))
		words, buffers = []uint64{uint64(there.Address())}, append(slices.Clip(buffers), there)
	}
	l.function.Launch(l.blocks, threads, words, buffers)
	if !l.kernel.Checks {
		return nil
	}
	code := make([]uint64, 1)
	s.Download(numeric.Cast[byte](code), fault)
	return l.kernel.Fault(code[0])
}
