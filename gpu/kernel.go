package gpu

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/cuda/cudac"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A Launch is the threads that run a CUDA kernel. Axes are x, y and z, as in CUDA, and a length of 0 counts as 1.
type Launch struct {
	Blocks, Threads [3]int // Threads is the size of a block
	Shared          int    // bytes of dynamic shared memory
}

// Threads returns a launch with at least a thread for each element of a shape of up to three axes, whose last is x.
// The kernel must skip the threads that lie beyond it.
func Threads(shape ...int) (l Launch) {
	if len(shape) < 1 || len(shape) > 3 || slices.Min(shape) < 1 {
		failf("Threads wants one to three positive lengths, have %v", shape)
	}
	l.Threads = [][3]int{{256, 1, 1}, {32, 8, 1}, {32, 4, 2}}[len(shape)-1]
	for axis := range shape {
		l.Blocks[axis] = numeric.CeilDiv(shape[len(shape)-1-axis], l.Threads[axis])
	}
	return l
}

// A Kernel is a __global__ function in CUDA C++. A %%cuda cell makes a Go function of each of its own.
type Kernel struct {
	device *Device
	kernel *cudac.Kernel
}

// Compile returns the kernel of the given name in some CUDA C++, for the GPU. It needs NVRTC, and compiles a source once.
// The kernel's parameters must be numbers, and pointers to numbers, float2 or double2.
func Compile(source, name string) (*Kernel, error) {
	d, err := Open("cuda")
	if Default().stream() != nil {
		d, err = Default(), nil
	}
	if err != nil {
		return nil, err
	}
	kernels, err := cudac.Compile(d.stream(), source)
	if err != nil {
		return nil, fmt.Errorf("gpu: %w", err)
	}
	var names []string
	for _, k := range kernels {
		if names = append(names, k.Name); k.Name == name {
			return &Kernel{d, k}, nil
		}
	}
	return nil, fmt.Errorf("gpu: the source has no kernel %q, only %q", name, names)
}

// Run launches the kernel, waits for it, and returns an array for each pointer parameter that is not const.
//
// Arrays never change, so the kernel writes to a copy of the argument, and that is what comes back. An array must have the
// pointer's element type, and a number must fit its parameter. Nothing checks the kernel's own indices: one out of range
// can spoil the GPU's context, and every array on it, until the program is started again.
func (k *Kernel) Run(l Launch, args ...any) (written []*Array) {
	if k == nil || k.kernel == nil {
		failf("the kernel is nil; use Compile")
	}
	name, params := k.kernel.Name, k.kernel.Params
	if len(args) != len(params) {
		failf("%s wants %d arguments, have %d", name, len(params), len(args))
	}
	k.check(&l)
	words := make([]any, len(args))
	for i, p := range params {
		t := DType(p.Type)
		if !p.Pointer {
			words[i] = scalarBits(args[i], p, name)
			continue
		}
		a, ok := args[i].(*Array)
		switch {
		case !ok:
			failf("%s wants an array for %s, have %T", name, p.Name, args[i])
		case a.DType() != t || a.Device() != k.device:
			failf("%s wants a %v array on cuda for %s, have %v on %s; use As or To", name, t, p.Name, a.DType(), a.Device().Kind())
		case p.Written:
			own := k.device.empty(t, a.Shape()...)
			k.device.stream().Copy(own.core().Block().Device, a.core().Block().Device, a.Bytes())
			a, written = own, append(written, own)
		}
		words[i] = a.core().Block().Device
	}
	k.kernel.Launch(l.Blocks, l.Threads, l.Shared, words...)
	k.device.stream().Wait()
	return written
}

func (k *Kernel) check(l *Launch) {
	const mostThreads, mostDeep, mostBlocks = 1024, 64, 65535
	ok := l.Shared >= 0 && l.Shared <= k.device.stream().Info().SharedMemory
	for axis, most := range []int{math.MaxInt32, mostBlocks, mostBlocks} {
		ok = ok && l.Blocks[axis] >= 0 && l.Blocks[axis] <= most && l.Threads[axis] >= 0 && l.Threads[axis] <= mostThreads
	}
	given := *l
	for axis := range 3 {
		l.Blocks[axis], l.Threads[axis] = max(l.Blocks[axis], 1), max(l.Threads[axis], 1)
	}
	if !ok || l.Threads[0]*l.Threads[1]*l.Threads[2] > mostThreads || l.Threads[2] > mostDeep {
		failf("%s cannot run as %+v: the limits are %d threads in a block and %d along its z, %d blocks along y and z, and %d shared bytes",
			k.kernel.Name, given, mostThreads, mostDeep, mostBlocks, k.device.stream().Info().SharedMemory)
	}
}

func scalarBits(arg any, p cudac.Param, kernel string) uint64 {
	v, t := reflect.ValueOf(arg), DType(p.Type)
	switch {
	case p.Bool && v.Kind() == reflect.Bool:
		return ir.AppendBits(nil, v)[0]
	case p.Bool:
		failf("%s wants a bool for %s, have %T", kernel, p.Name, arg)
	case t.isInteger() && (v.CanInt() || v.CanUint()) && (t == Uint64 && v.CanUint() || operandOf(arg).fits(t)),
		!t.isInteger() && (v.CanInt() || v.CanUint() || v.CanFloat()):
		return ir.AppendBits(nil, v.Convert(numeric.Types[t]))[0]
	}
	failf("%s wants a number that fits %v for %s, have %T %v", kernel, t, p.Name, arg, arg)
	return 0
}
