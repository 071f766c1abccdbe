package gpu

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu/core"
)

// An Array is a row-major block of numbers on one device, with up to 8 axes. It never changes.
type Array core.Array

// A node is an array's values, or the work that gives them. Operations are written on nodes, which need no freeing,
// and hand out only their result.
type node = *core.Node

func hand(n node) *Array { return (*Array)(core.Hand(n)) }

func (a *Array) core() *core.Array { return (*core.Array)(a) }

func (a *Array) header() *core.Header {
	if a == nil || a.core().Header().Device == nil {
		failf("the array is nil")
	}
	return a.core().Header()
}

func (a *Array) node() node {
	h := a.header()
	n := a.core().Node()
	if n == nil {
		failf("the %v array of shape %v was used after Free", h.Type, h.Shape)
	}
	return n
}

func typeOf(n node) DType { return DType(n.Type) }

// checked returns a shape that is the caller's own, if an array can have it.
func checked(shape []int) []int {
	countElements(shape)
	return slices.Clone(shape)
}

func countElements(shape []int) int {
	n, err := core.Elements(shape)
	if err != nil {
		fail(err)
	}
	return n
}

// Shape returns the length of each axis, slowest first. It is empty for a single number.
func (a *Array) Shape() []int { return append([]int{}, a.header().Shape...) }

// Len returns the number of elements.
func (a *Array) Len() int { return a.header().Len }

// Bytes returns the size of the elements together.
func (a *Array) Bytes() int { return a.header().Bytes() }

// DType returns the element type.
func (a *Array) DType() DType { return DType(a.header().Type) }

// Device returns where the array lives.
func (a *Array) Device() *Device { return (*Device)(a.header().Device) }

// Compute returns a, once its values are in memory or, on CUDA, queued. Nothing needs it to be right: values are computed
// when they are read. It makes a failure, or the time that the work takes, happen here.
func (a *Array) Compute() *Array {
	a.node()
	core.Compute(a.core())
	return a
}

// Compute is [Array.Compute] for several arrays, which share the passes and the work that they can.
func Compute(arrays ...*Array) {
	all := make([]*core.Array, len(arrays))
	for i, a := range arrays {
		a.node()
		all[i] = a.core()
	}
	core.Compute(all...)
}

// Free gives the array's memory back, at once unless pending work has yet to read it; any later use of the array panics.
// Other arrays are never affected, even those that were made from it. Freeing nil, or freeing twice, does nothing.
func (a *Array) Free() {
	if a != nil {
		a.core().Free()
	}
}

// To returns the array on device d. It copies nothing if the array is there already.
func (a *Array) To(d *Device) *Array {
	switch n := a.node(); {
	case d == a.Device():
		return hand(n)
	case a.Device() == cpu:
		host := a.core().Block().Host
		out := d.empty(typeOf(n), n.Shape...)
		out.core().Write(host)
		return out
	case d == cpu:
		out := d.empty(typeOf(a.Compute().node()), n.Shape...)
		a.core().Read(out.core().Block().Host, 0)
		return out
	}
	host := a.To(cpu)
	defer host.Free()
	return host.To(d)
}

// As returns the elements converted to type t. Between integer types they wrap, as in Go. Floats become integers by
// dropping the fraction and saturating, with NaN as 0. A complex array cannot become real: use Real, Imag or Abs.
func (a *Array) As(t DType) *Array { return hand(as(a.node(), t)) }

func as(x node, t DType) node {
	if t.Size(); typeOf(x) == t {
		return x
	} else if typeOf(x).isComplex() && !t.isComplex() {
		failf("cannot convert %v to %v; use Real, Imag or Abs", x.Type, t)
	}
	return core.Converted(x, core.Type(t))
}

// axisOf resolves an axis that may count from the end.
func axisOf(x node, axis int) int {
	if axis < -len(x.Shape) || axis >= len(x.Shape) {
		failf("shape %v has no axis %d", x.Shape, axis)
	}
	return (axis + len(x.Shape)) % len(x.Shape)
}

func sameDevice(a, b node) {
	if a.Device != b.Device {
		failf("one array is on %v and another on %v; move one with To", (*Device)(a.Device), (*Device)(b.Device))
	}
}

// held has the arrays that an operation makes on its way. A node that is used again after something has been computed
// from it must be among them, or it may have been let go.
type held struct{ core.Scope[*Array] }

func (h *held) keep(x node) node { return h.Keep(hand(x)).node() }
