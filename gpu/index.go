package gpu

import (
	"math"
	"reflect"
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A Span is Start:Stop:Step in an index, as in Python. Each is an integer, or nil if it is left out.
// The zero Span is a whole axis.
type Span struct{ Start, Stop, Step any }

// Indices returns the first index, the number of indices and the step that the span takes along an axis of length n.
// Negative ends count from n, and ends that lie outside are moved in.
func (s Span) Indices(n int) (first, count, step int) {
	step = 1
	if s.Step != nil {
		if step = min(max(wholeOf(s.Step), -n-1), n+1); step == 0 {
			failf("the step of a slice cannot be 0")
		}
	}
	least, most := 0, n
	if step < 0 {
		least, most = -1, n-1
	}
	end := func(given any, last bool) int {
		switch {
		case given == nil && last == (step > 0):
			return most
		case given == nil:
			return least
		}
		i := wholeOf(given)
		if i < 0 {
			i += n
		}
		return min(max(i, least), most)
	}
	first = end(s.Start, false)
	if count = (end(s.Stop, true) - first) * (step / max(step, -step)); count <= 0 {
		return 0, 0, step
	}
	return first, numeric.CeilDiv(count, max(step, -step)), step
}

// A Marker is a part of an index that selects nothing itself.
type Marker int

// The markers. In a cell they are written ... and nil.
const (
	Ellipsis Marker = iota // as many whole axes as the rest of the index leaves
	NewAxis                // one more axis, of length 1
)

// wholeOf returns an integer of any type, or the one in an array with no axes.
func wholeOf(value any) int {
	switch a, isArray := value.(*Array); {
	case isArray && len(a.header().Shape) == 0 && a.DType().isInteger():
		return int(min(a.Item(), 1<<62))
	case isArray:
		failf("want an integer in an index, have a %v array of shape %v", a.DType(), a.Shape())
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return int(v.Int())
	case v.CanUint():
		return int(min(v.Uint(), math.MaxInt))
	}
	failf("want an integer in an index, have the %T %v", value, value)
	return 0
}

// An index is one for an array, in parts that are each an int, a Span, NewAxis, Ellipsis, or a node of a mask or of indices.
// The Ellipsis has been written out as spans, and stays only as a mark between its neighbours.
type index struct {
	*core.Header
	parts []any
	held  // what is made for it
}

func indexOf(a *Array, given []any) *index {
	x, axes, dots := &index{Header: a.header(), parts: make([]any, 0, len(given)+1)}, 0, -1
	for _, part := range given {
		if part = x.part(part); part == Ellipsis && dots >= 0 {
			failf("an index can have only one ...")
		} else if part == Ellipsis {
			dots = len(x.parts)
		}
		x.parts, axes = append(x.parts, part), axes+axesOf(part)
	}
	if axes > len(x.Shape) {
		failf("the index has %d axes, but shape %v has %d%s", axes, x.Shape, len(x.Shape), x.maskAdvice())
	}
	if dots < 0 {
		dots = len(x.parts)
	}
	x.parts = slices.Insert(x.parts, dots, slices.Repeat([]any{Span{}}, len(x.Shape)-axes)...)
	return x
}

func (x *index) part(given any) any {
	switch part := given.(type) {
	case nil:
		return NewAxis
	case int, Span:
		return given
	case Marker:
		if part == NewAxis || part == Ellipsis {
			return part
		}
	case bool:
		failf("an index cannot be a bool; if it is from a == b, which compares two pointers, write a.Equal(b)")
	case *Array:
		switch t, rank := part.DType(), len(part.header().Shape); {
		case !t.isInteger():
			failf("an index wants a mask or integers, have %v; use As(gpu.Int64), or compare", t)
		case t == Uint8 && rank == 0 && len(x.Shape) > 0:
			failf("a single uint8 may be a mask or an index; for an index use As(gpu.Int32)")
		case t != Uint8 && rank == 0:
			return wholeOf(part)
		}
		sameDevice(&core.Node{Header: *x.Header}, part.node())
		return part.node()
	}
	if kind := reflect.TypeOf(given).Kind(); kind != reflect.Slice && kind != reflect.Array {
		return wholeOf(given)
	}
	list := (*Device)(x.Device).FromSlice(given)
	if flat, _ := flatten(given); reflect.TypeOf(flat).Elem().Kind() == reflect.Uint8 { // unlike bools, they are numbers
		defer list.Free()
		list = list.As(Int32)
	}
	x.Keep(list)
	return x.part(list)
}

func isMask(part any) bool {
	n, ok := part.(node)
	return ok && typeOf(n) == Uint8
}

// axesOf returns how many of the array's axes a part stands for.
func axesOf(part any) int {
	if _, ok := part.(Marker); ok {
		return 0
	} else if isMask(part) {
		return len(part.(node).Shape)
	}
	return 1
}

func (x *index) maskAdvice() string {
	if slices.ContainsFunc(x.parts, isMask) {
		return "; a uint8 array is a mask, so for indices use As(gpu.Int32)"
	}
	return ""
}

// checkMask fails unless a mask has the shape of the axes from one on.
func (x *index) checkMask(mask node, axis int) {
	if want := x.Shape[axis:][:len(mask.Shape)]; !slices.Equal(mask.Shape, want) {
		failf("the mask has shape %v where the array of shape %v has %v%s", mask.Shape, x.Shape, want, x.maskAdvice())
	}
}

// element returns the place in row-major order of the one element that an index of integers names.
func (x *index) element() (place int, ok bool) {
	for axis, part := range x.parts {
		i, ok := part.(int)
		if !ok {
			return 0, false
		}
		place = place*x.Shape[axis] + position(x.Shape, axis, i)
	}
	return place, true
}

// A region is the elements that an index selects.
type region struct {
	shape []int
	axes  []core.Axis // for each of the array's; those that picks go along stay at 0
	picks []pick
}

// A pick is integers that broadcast to a region, as indices along some neighbouring axes taken as one.
type pick struct {
	indices        node
	length, stride int
}

func (x *index) region() (r region) {
	var together []int // the shape of the picks
	first, last, apart := -1, 0, false
	for k, part := range x.parts {
		axis := len(r.axes)
		switch part := part.(type) {
		case Marker:
			if part == NewAxis {
				r.shape = append(r.shape, 1)
			}
			continue
		case Span:
			start, count, step := part.Indices(x.Shape[axis])
			r.axes, r.shape = append(r.axes, core.Axis{From: len(r.shape), Path: ir.Line(start, step)}), append(r.shape, count)
			continue
		case int:
			r.axes = append(r.axes, core.Axis{From: -1, Path: ir.Line(position(x.Shape, axis, part), 0)})
		case node:
			p := x.pick(part, axis)
			r.axes = append(r.axes, slices.Repeat([]core.Axis{{From: -1, Path: ir.Line(0, 0)}}, axesOf(part))...)
			r.picks, together = append(r.picks, p), stretch(together, p.indices.Shape)
		}
		if first < 0 {
			first, last = len(r.shape), k
		}
		apart, last = apart || k > last+1, k
	}
	// As in NumPy, the picks' axes take the place of the arrays and integers if those are side by side, and else come first.
	if apart || first < 0 {
		first = 0
	}
	after := slices.Repeat([]int{1}, len(r.shape)-first)
	r.shape = checked(slices.Insert(r.shape, first, together...))
	for k := range r.axes {
		if r.axes[k].From >= first {
			r.axes[k].From += len(together)
		}
	}
	for k, p := range r.picks {
		if len(after) > 0 {
			r.picks[k].indices = core.Reshape(p.indices, slices.Concat(p.indices.Shape, after))
		}
	}
	return r
}

func (x *index) pick(part node, axis int) pick {
	end := axis + axesOf(part)
	p := pick{part, countElements(x.Shape[axis:end]), countElements(x.Shape[end:])}
	if isMask(part) {
		x.checkMask(part, axis)
		p.indices = x.Keep(nonzero(part)).node()
	} else {
		checkIndices(x.Shape, axis, part)
	}
	return p
}

// checkIndices fails unless all of some integers are indices along an axis.
func checkIndices(shape []int, axis int, indices node) {
	if indices.Len == 0 {
		return
	}
	bounds := hand(concat(0, core.Reshape(extreme("Min", ir.Least, indices, nil), []int{1}), core.Reshape(extreme("Max", ir.Most, indices, nil), []int{1})))
	defer bounds.Free()
	for _, bound := range bounds.Float64s() {
		position(shape, axis, int(min(bound, 1<<62)))
	}
}

// reach returns the places between which a region lies. It has elements.
func (x *index) reach(r region) (reach core.Reach) {
	if r.picks != nil {
		return core.Reach{Last: x.Len - 1}
	}
	for k, a := range r.axes {
		first, last := a.Path.At(0), a.Path.At(r.count(k)-1)
		reach.First, reach.Last = reach.First*x.Shape[k]+min(first, last), reach.Last*x.Shape[k]+max(first, last)
	}
	return reach
}

// count returns how many indices a region with no picks has along one of the array's axes.
func (r region) count(axis int) int {
	if from := r.axes[axis].From; from >= 0 {
		return r.shape[from]
	}
	return 1
}

// A region of so few elements, such as a pixel's colours, is written one element at a time, and then read so.
const fewElements = 16

// few returns the places of a region's elements if it has few and no picks, and else nil.
func (x *index) few(r region) []int {
	if r.picks != nil || countElements(r.shape) > fewElements {
		return nil
	}
	places := []int{0}
	for k, a := range r.axes {
		var next []int
		for _, place := range places {
			for i := range r.count(k) {
				next = append(next, place*x.Shape[k]+a.Path.At(i))
			}
		}
		places = next
	}
	return places
}

// elementsAt returns an array of the elements at some places.
func (a *Array) elementsAt(places []int, shape ...int) *Array {
	var bytes []byte
	for _, place := range places {
		e := a.core().Element(place)
		bytes = append(bytes, e[:a.DType().Size()]...)
	}
	out := a.Device().empty(a.DType(), shape...)
	out.core().Write(bytes)
	return out
}

// places returns where each element of a region lies in the array's row-major order.
func (x *index) places(r region) node {
	var paths []core.Axis
	for k, a := range r.axes {
		stride := countElements(x.Shape[k+1:])
		paths = append(paths, core.Axis{From: a.From, Path: ir.Line(a.Path[0].Base*stride, a.Path[0].Stride*stride)})
	}
	places := x.Device.Count(Int64.core(), r.shape, paths...)
	whole := func(n int) node { return operandOf(n).on(x.Device, Int64) }
	for _, p := range r.picks {
		places = core.Apply(opPlace, Int64.core(), Int64.core(), r.shape, p.indices, whole(p.length), whole(p.stride), places)
	}
	return places
}

// Get returns the elements that an index selects, by NumPy's rules. In a cell it is written a[index].
//
// Each part of the index is an integer, which may count from the end; a [Span]; [Ellipsis]; [NewAxis] or nil; a mask, which
// is a uint8 array or a slice of bool and stands for as many axes as it has; or an array or a slice of other integers.
// Axes that are left over are taken whole. One element is an array with no axes: Item gives its number.
func (a *Array) Get(index ...any) *Array {
	x := indexOf(a, index)
	defer x.Free()
	if place, ok := x.element(); ok {
		return a.elementsAt([]int{place})
	}
	r := x.region()
	if slices.Contains(r.shape, 0) {
		return a.Device().Zeros(a.DType(), r.shape...)
	} else if places := x.few(r); places != nil && a.core().IsDraft() {
		return a.elementsAt(places, r.shape...)
	}
	from := x.Keep((*Array)(a.core().Unwritten(x.reach(r)))).node()
	if r.picks == nil {
		return hand(core.Move(from, r.shape, r.axes))
	}
	return hand(gather(from, x.places(r)))
}
