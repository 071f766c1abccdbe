package gpu

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/gpu/core"
)

// maxAxes is the size of View's arrays in elementwise.cu.
const maxAxes = 8

// An Array is a contiguous, row-major block of numbers on one device, with up to 8 axes. It never changes.
type Array struct {
	device *Device
	dtype  DType
	shape  []int
	n      int
	block  atomic.Pointer[core.Block] // nil after Free
}

func newArray(d *Device, t DType, shape []int, block *core.Block) *Array {
	a := &Array{device: d, dtype: t, shape: slices.Clone(shape), n: countElements(shape)}
	a.block.Store(block)
	return a
}

func countElements(shape []int) int {
	if len(shape) > maxAxes {
		failf("shape %v has more than %d axes", shape, maxAxes)
	}
	n, empty := 1, false
	for _, length := range shape {
		switch {
		case length < 0:
			failf("shape %v has a negative length", shape)
		case length == 0:
			empty = true
		case n > math.MaxInt64>>5/length:
			failf("shape %v has too many elements", shape)
		default:
			n *= length
		}
	}
	if empty {
		return 0
	}
	return n
}

// empty returns an array with arbitrary contents.
func (d *Device) empty(t DType, shape ...int) *Array {
	if d == nil || d.kernels == nil {
		failf("the device is nil; use gpu.Default, gpu.CPU or gpu.Open")
	}
	bytes := countElements(shape) * t.Size()
	if d.stream != nil {
		return newArray(d, t, shape, &core.Block{Device: d.stream.Alloc(bytes)})
	}
	block, err := core.NewHost(bytes)
	if err != nil {
		failf("%v", err)
	}
	return newArray(d, t, shape, block)
}

// wrap returns a CPU array on memory that it does not own.
func wrap(t DType, shape []int, block *core.Block) *Array {
	if n := len(block.Host) / t.Size(); n != countElements(shape) {
		failf("%d elements do not fill shape %v", n, shape)
	}
	return newArray(cpu, t, shape, block)
}

func (a *Array) checkNil() {
	if a == nil || a.device == nil {
		failf("the array is nil")
	}
}

func (a *Array) memory() *core.Block {
	a.checkNil()
	block := a.block.Load()
	if block == nil {
		failf("the %v array of shape %v was used after Free", a.dtype, a.shape)
	}
	return block
}

// alias returns an array of its own, to Free, on the same memory.
func (a *Array) alias(t DType, shape []int) *Array {
	return newArray(a.device, t, shape, a.memory().Share())
}

// Shape returns the length of each axis, slowest first. It is empty for a single number.
func (a *Array) Shape() []int { a.checkNil(); return append([]int{}, a.shape...) }

// Len returns the number of elements.
func (a *Array) Len() int { a.checkNil(); return a.n }

// Bytes returns the size of the elements together.
func (a *Array) Bytes() int { return a.Len() * a.dtype.Size() }

// DType returns the element type.
func (a *Array) DType() DType { a.checkNil(); return a.dtype }

// Device returns where the array lives.
func (a *Array) Device() *Device { a.checkNil(); return a.device }

// Free gives the array's memory back at once; any later use of the array panics. Other arrays are never affected,
// even those that Reshape, As or To made from it. Freeing nil, or freeing twice, does nothing.
func (a *Array) Free() {
	if a == nil {
		return
	}
	if block := a.block.Swap(nil); block != nil {
		block.Release()
	}
}

// To returns the array on device d. It copies nothing if the array is there already.
func (a *Array) To(d *Device) *Array {
	from := a.memory()
	switch {
	case d == a.device:
		return a.alias(a.dtype, a.shape)
	case a.device == cpu:
		out := d.empty(a.dtype, a.shape...)
		d.kernels.write(out, from.Host)
		return out
	case d == cpu:
		out := d.empty(a.dtype, a.shape...)
		a.device.kernels.read(out.memory().Host, a)
		return out
	}
	host := a.To(cpu)
	defer host.Free()
	return host.To(d)
}

// As returns the elements converted to type t. Between integer types they wrap, as in Go. Floats become integers by
// dropping the fraction and saturating, with NaN as 0. A complex array cannot become real: use Real, Imag or Abs.
func (a *Array) As(t DType) *Array {
	if a.DType() == t {
		return a.alias(t, a.shape)
	}
	if a.dtype.isComplex() && !t.isComplex() {
		failf("cannot convert %v to %v; use Real, Imag or Abs", a.dtype, t)
	}
	out := a.device.empty(t, a.shape...)
	a.device.kernels.copyView(out, a.whole())
	return out
}

// consume frees a and returns what f makes of it, for the steps of a chain.
func (a *Array) consume(f func(*Array) *Array) *Array {
	defer a.Free()
	return f(a)
}

// into is As for an array that is no longer needed.
func (a *Array) into(t DType) *Array {
	defer a.Free()
	return a.As(t)
}

// axis resolves an axis that may count from the end.
func (a *Array) axis(axis int) int {
	a.checkNil()
	if axis < -len(a.shape) || axis >= len(a.shape) {
		failf("shape %v has no axis %d", a.shape, axis)
	}
	return (axis + len(a.shape)) % len(a.shape)
}

func sameDevice(a, b *Array) {
	if a.Device() != b.Device() {
		failf("one array is on %v and another on %v; move one with To", a.device, b.device)
	}
}
