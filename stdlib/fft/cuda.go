package fft

import (
	"sync"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/fft/internal/ptx"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct{ s *cuda.Stream }

// A program is a transform's kernel, which is compiled when it is first launched.
type program struct {
	*ptx.Plan // nil if the transform does not fit
	sync.Mutex
	function *cuda.Function
}

type programKey struct {
	s *cuda.Stream
	ptx.Transform
}

var programs cache[programKey, *program]

func (cudaKernels) largestPrime() int { return ptx.LargestPrime }

func (k cudaKernels) program(in *gpu.Array, p pass, l lines) *program {
	size := complexType(in).Size()
	key := programKey{k.s, ptx.Transform{
		N: p.n, Length: l.length, Keep: p.keep, Size: size, Inverse: p.inverse, RealIn: !isComplex(in) && !p.pairs, RealOut: p.real,
		Aligned: int(raw.Buffer(in).Address())%size == 0, ColumnsIn: l.inner > 1, ColumnsOut: p.written(l).inner > 1, Rest: p.rest,
	}}
	key.Core, key.Padded = p.lengths(in, k)
	return programs.get(key, func() *program { return &program{Plan: ptx.NewPlan(key.Transform, k.s.Info().SharedMemory)} })
}

func (k cudaKernels) fits(in *gpu.Array, p pass, l lines) bool {
	return k.program(in, p, l).Plan != nil
}

// prepare compiles the kernel, and returns its twiddles. They are kept with the other tables, whose size is bounded.
func (g *program) prepare(in *gpu.Array) *gpu.Array {
	g.Lock()
	defer g.Unlock()
	write := sync.OnceValues(g.Write)
	if g.function == nil {
		text, _ := write()
		g.function = raw.Stream(in.Device()).LoadSharing(text, ptx.Entry, g.SharedBytes())
	}
	return table(tableKey{device: in.Device(), dtype: complexType(in), plan: g.Plan}, func() any {
		_, twiddles := write()
		return twiddles
	})
}

func (k cudaKernels) transform(out, in *gpu.Array, p pass, l lines) {
	g := k.program(in, p, l)
	arrays := [ptx.Lines]*gpu.Array{ptx.Out: out, ptx.In: in, ptx.Twiddles: g.prepare(in)}
	if g.Padded > g.Core {
		arrays[ptx.Chirp], arrays[ptx.Spectrum] = chirps(in, g.Core, g.Padded)
	}
	if g.Core < g.N {
		arrays[ptx.Halves] = halves(in, g.N)
	}
	count := l.outer * l.inner
	words := [ptx.Words]uint64{ptx.Lines: uint64(count), ptx.InnerIn: uint64(l.inner), ptx.InnerOut: uint64(p.written(l).inner)}
	var buffers [len(arrays)]cuda.Buffer
	for i, a := range arrays {
		if a != nil {
			buffers[i] = raw.Buffer(a)
			words[i] = uint64(buffers[i].Address())
		}
	}
	g.function.Launch((count-1)/g.Width+1, g.Threads(), words[:], buffers[:])
}
