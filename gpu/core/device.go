package core

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/cpu"
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/compiler/ptx"
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// A Device is the CPU or one GPU.
type Device struct {
	stream *cuda.Stream // nil for the CPU
	fail   func(error)
	id     int
	total  func() int
}

var devices struct {
	sync.Mutex
	all []*Device
}

// NewDevice returns the GPU of a stream, or for nil the CPU. Failures are passed to fail, which must not return.
func NewDevice(s *cuda.Stream, fail func(error)) *Device {
	devices.Lock()
	defer devices.Unlock()
	d := &Device{s, fail, len(devices.all), sync.OnceValue(func() int { _, total := memory.Host(); return total })}
	if s != nil {
		d.total = s.Total
	}
	devices.all = append(devices.all, d)
	return d
}

// Opened reports whether NewDevice made d.
func (d *Device) Opened() bool { return d.fail != nil }

// Stream returns the queue of a GPU, or nil for the CPU.
func (d *Device) Stream() *cuda.Stream { return d.stream }

// Tidy takes back the device memory of unreachable arrays, if there may be much. Call it between cells.
func Tidy() {
	devices.Lock()
	defer devices.Unlock()
	for _, d := range devices.all {
		if d.stream != nil {
			d.stream.Tidy()
		}
	}
}

// Wait computes all results that nothing has used, and returns when the device is idle.
func (d *Device) Wait() {
	Flush()
	d.sync()
}

func (d *Device) sync() {
	if d.stream != nil {
		d.stream.Wait()
	}
}

// clock counts the bytes that have been allocated. It tells which arrays are newer than some pending work, and by how much.
var clock atomic.Int64

func (d *Device) allocate(bytes int) (b *Block, err error) {
	if d.stream == nil {
		b, err = NewHost(bytes)
	} else {
		b = &Block{}
		b.Device, err = d.stream.TryAlloc(bytes)
	}
	if err == nil {
		b.born = clock.Add(int64(bytes) + 1)
	}
	return b, err
}

// Below this, an array surely fits.
const checkedBytes = 64 << 20

// checkRoom refuses at once an array that could never be stored.
func (d *Device) checkRoom(bytes int) {
	if bytes >= checkedBytes && bytes > d.total() {
		where := map[bool]string{true: "host", false: "device"}[d.stream == nil]
		d.fail(fmt.Errorf("out of %s memory: %s wanted, of %s in all", where, numeric.ByteSize(bytes), numeric.ByteSize(d.total())))
	}
}

func (d *Device) storedNode(t Type, shape []int) *Node {
	if _, err := Elements(shape); err != nil {
		d.fail(err)
	}
	return d.node(stored, t, shape)
}

// Empty returns an array with arbitrary contents, for its maker to fill.
func (d *Device) Empty(t Type, shape []int) *Array {
	n := d.storedNode(t, shape)
	if n.Bytes() >= large {
		relieve()
	}
	var err error
	if n.block, err = d.allocate(n.Bytes()); err != nil {
		d.fail(err)
	}
	return Hand(n)
}

// Zeros returns stored zeros, for its maker to change.
func (d *Device) Zeros(t Type, shape []int) *Array {
	a := d.Empty(t, shape)
	if b := a.Block(); d.stream != nil {
		d.stream.Zero(b.Device, a.header.Bytes())
	} else {
		parallel.For(len(b.Host), large, func(lo, hi int) { clear(b.Host[lo:hi]) })
	}
	return a
}

// Wrap returns an array on host memory that it does not own. d is the CPU.
func (d *Device) Wrap(t Type, shape []int, host []byte) *Array {
	n := d.storedNode(t, shape)
	if n.Bytes() != len(host) {
		d.fail(fmt.Errorf("%d elements do not fill shape %v", len(host)/t.Size(), shape))
	}
	n.block = &Block{Host: host, born: clock.Add(int64(len(host)) + 1)}
	return Hand(n)
}

func copyBytes(dst, src []byte) {
	const taskBytes = 1 << 19
	if len(src) <= taskBytes {
		copy(dst, src)
		return
	}
	parallel.For(len(src), taskBytes, func(lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
}

// Write fills an array from Empty.
func (a *Array) Write(src []byte) {
	if s := a.header.Device.stream; s != nil {
		s.Upload(a.Block().Device, src)
	} else {
		copyBytes(a.Block().Host, src)
	}
}

// Read fills dst from the array's bytes, starting at an offset.
func (a *Array) Read(dst []byte, offset int) {
	switch s, b := a.header.Device.stream, a.Block(); {
	case len(dst) == 0:
	case s != nil:
		s.Download(dst, b.Device.At(offset))
	default:
		copyBytes(dst, b.Host[offset:offset+len(dst)])
	}
}

// Split returns how the device goes along lines, in a fold or a scan.
func (d *Device) Split(outer, n, inner int, scan bool) ir.Lines {
	if d.stream != nil {
		return ptx.Split(outer, n, inner, scan)
	}
	return cpu.Split(outer, n, inner, scan)
}

func (d *Device) expander() ir.Expander {
	if d.stream != nil {
		return nil
	}
	return cpu.Expand
}

// A runner runs a kernel on some blocks.
type runner func(blocks []*Block, arguments []uint64) *ir.Fault

func (d *Device) prepare(kernels []*ir.Kernel) (runners []runner) {
	if d.stream != nil {
		for _, loop := range ptx.Prepare(d.stream, kernels) {
			runners = append(runners, func(blocks []*Block, arguments []uint64) *ir.Fault {
				buffers := make([]cuda.Buffer, 0, 8)
				for _, b := range blocks {
					buffers = append(buffers, b.Device)
				}
				return loop.Run(buffers, arguments)
			})
		}
		return runners
	}
	for _, k := range kernels {
		loop := cpu.Prepare(k)
		runners = append(runners, func(blocks []*Block, arguments []uint64) *ir.Fault {
			buffers := make([]unsafe.Pointer, len(blocks))
			for i, b := range blocks {
				buffers[i] = unsafe.Pointer(unsafe.SliceData(b.Host))
			}
			return loop.Run(buffers, arguments)
		})
	}
	return runners
}

// Compilations returns the number of programs that have been compiled, for all devices.
func Compilations() int { return cpu.Compilations() + ptx.Compilations() }
