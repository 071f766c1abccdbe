package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// A Device is where arrays live and compute: the CPU, or one NVIDIA GPU. Any goroutine may use it.
type Device core.Device

func fail(err error) { failf("%v", err) }

func (d *Device) core() *core.Device {
	if d == nil || !(*core.Device)(d).Opened() {
		failf("the device is nil; use gpu.Default, gpu.CPU or gpu.Open")
	}
	return (*core.Device)(d)
}

// stream returns nil for the CPU.
func (d *Device) stream() *cuda.Stream { return (*core.Device)(d).Stream() }

// empty returns an array with arbitrary contents.
func (d *Device) empty(t DType, shape ...int) *Array {
	return (*Array)(d.core().Empty(t.core(), slices.Clone(shape)))
}

var (
	cpu           = (*Device)(core.NewDevice(nil, fail))
	warned        atomic.Bool // of a GPU that is not used
	defaultDevice atomic.Pointer[Device]
)

// CPU returns the device that computes on all of the host's cores.
func CPU() *Device { return cpu }

// Open returns the device named "cpu" or "cuda", or for "auto" CUDA where it works and otherwise the CPU.
// CUDA is the first GPU that CUDA_VISIBLE_DEVICES lists: for the others, see [GPUs]. Opening a device again returns the same one.
func Open(name string) (*Device, error) {
	switch name {
	case "cpu":
		return cpu, nil
	case "cuda":
		return openCUDA()
	case "auto":
		d, err := openCUDA()
		if err == nil {
			return d, nil
		}
		if cuda.Wasted(err) && !warned.Swap(true) {
			output.Warn("this machine's NVIDIA GPU is not used, and arrays are on the CPU: " + errors.Unwrap(err).Error())
		}
		return cpu, nil
	}
	return nil, fmt.Errorf("gpu: unknown device %q; want auto, cpu or cuda", name)
}

// Default returns the device that new arrays are made on. Until [SetDefault] is called, that is the one named by
// the environment variable GOPHERSCOPE_DEVICE, or "auto". It panics if that device cannot be opened.
func Default() *Device {
	if defaultDevice.Load() == nil {
		d, err := Open(cmp.Or(os.Getenv("GOPHERSCOPE_DEVICE"), "auto"))
		if err != nil {
			panic(&Error{Message: err.Error() + ", which GOPHERSCOPE_DEVICE asks for"})
		}
		defaultDevice.CompareAndSwap(nil, d)
	}
	return defaultDevice.Load()
}

// SetDefault makes d the device of new arrays. Existing arrays stay where they are.
func SetDefault(d *Device) { defaultDevice.Store(d) }

// Kind returns "cpu" or "cuda".
func (d *Device) Kind() string {
	if d.stream() == nil {
		return "cpu"
	}
	return "cuda"
}

// String returns the kind and the hardware, such as "cuda (NVIDIA H100 80GB HBM3)". A GPU after the first has its number too.
func (d *Device) String() string {
	if d.stream() == nil {
		return fmt.Sprintf("cpu (%s, %d threads)", runtime.GOARCH, parallel.Workers())
	}
	if info := d.stream().Info(); info.Index > 0 {
		return fmt.Sprintf("cuda (%s, GPU %d)", info.Name, info.Index)
	}
	return "cuda (" + d.stream().Info().Name + ")"
}

// Wait returns when all work that has been asked of the device is done, even that whose result nothing has read.
// It is needed only for timing.
func (d *Device) Wait() { d.core().Wait() }

// Memory is the state of a device's memory, in bytes.
type Memory struct {
	InUse    int // held by reachable arrays; on the CPU, by the whole Go heap
	Reserved int // taken from the driver or the system, InUse included
	Total    int // the size of the device
}

// String returns the three sizes on one line.
func (m Memory) String() string {
	return fmt.Sprintf("%s in use, %s reserved, of %s", numeric.ByteSize(m.InUse), numeric.ByteSize(m.Reserved), numeric.ByteSize(m.Total))
}

// Memory collects unreachable arrays and returns what is left.
func (d *Device) Memory() (m Memory) {
	core.Flush()
	if d.stream() != nil {
		m.InUse, m.Reserved, m.Total = d.stream().Memory()
		return m
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	_, total := memory.Host()
	return Memory{int(stats.HeapAlloc), int(stats.HeapSys - stats.HeapReleased), total}
}
