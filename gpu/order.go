package gpu

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/gpu/internal/sorting"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Sort returns the elements in rising order along an axis, with NaN last. An axis has fewer than 2^31 elements.
func (a *Array) Sort(axis int) *Array { return a.sorted("Sort", axis, false) }

// ArgSort returns the int64 indices that sort the elements along an axis. Equal ones keep their order.
func (a *Array) ArgSort(axis int) *Array { return a.sorted("ArgSort", axis, true) }

func (a *Array) sorted(name string, axis int, indices bool) *Array {
	lines := a.MoveAxis(axis, -1)
	defer lines.Free()
	result := sortedLines(name, lines, indices)
	defer result.Free()
	x := movedAxis(result.node(), len(result.Shape())-1, axisOf(a.node(), axis))
	if indices {
		x = as(x, Int64)
	}
	return hand(x)
}

// sortedLines sorts along the last axis, and gives indices as uint32.
func sortedLines(name string, lines *Array, indices bool) *Array {
	shape := lines.Shape()
	if needReal(name, lines.DType()); shape[len(shape)-1] > math.MaxInt32 {
		failf("%s takes up to %d elements along an axis, have shape %v", name, math.MaxInt32, shape)
	}
	return (*Array)(sorting.Sort(lines.core(), indices))
}

// Median returns the middle value over the given axes, or over all. It is [Array.Quantile] of 0.5.
func (a *Array) Median(axes ...int) *Array { return a.Quantile(0.5, axes...) }

// Quantile returns the value below which the share q of the elements lies, over the given axes or over all, interpolated
// linearly between the two nearest. It is NaN if any element is, or there is none. Integers give float64.
func (a *Array) Quantile(q float64, axes ...int) *Array {
	if needReal("Quantile", a.DType()); !(q >= 0 && q <= 1) {
		failf("a quantile lies from 0 to 1, have %g", q)
	}
	t := a.DType().meanType()
	var h held
	defer h.Free()
	return a.reduced(axes, func(x node, axes []int) node {
		r := over(x, axes)
		switch {
		case x.Len == 0:
			return full(x.Device, t, math.NaN(), r.shape)
		case r.n == x.Len: // selection needs no sorting
			return full(x.Device, t, a.Percentiles(100 * q)[0], r.shape)
		}
		sorted := h.Keep(r.sorted()).node()
		rank, fraction := math.Modf(q * float64(r.n-1))
		at := func(i int) node { return as(indexed(sorted, 1, min(i, r.n-1)), Float64) }
		value := between(at(int(rank)), at(int(rank)+1), fraction)
		return core.Reshape(as(where(binary(opEqual, at(r.n-1), at(r.n-1)), value, math.NaN()), t), r.shape)
	})
}

// sorted returns a reduction's lines, each in rising order, as the rows of a matrix.
func (r reduction) sorted() *Array {
	lines := hand(core.Reshape(permuted(core.Reshape(r.x, []int{r.outer, r.n, r.inner}), []int{0, 2, 1}), []int{r.outer * r.inner, r.n}))
	defer lines.Free()
	return sortedLines("Quantile", lines, false)
}

// between interpolates, and leaves an infinity that is not mixed with anything as it is.
func between(low, high node, fraction any) node {
	mixed := binary(opAdd, binary(opMul, low, binary(opSub, full(low.Device, Float64, 1, nil), fraction)), binary(opMul, high, fraction))
	return where(binary(opOr, binary(opEqual, low, high), binary(opEqual, full(low.Device, Float64, 0, nil), fraction)), low, mixed)
}

// Unique returns the different values of all elements, in rising order, with one NaN for any.
func (a *Array) Unique() *Array {
	sorted, starts := a.runs()
	defer sorted.Free()
	defer starts.Free()
	return hand(gather(sorted.node(), starts.node())).Compute()
}

// UniqueCounts returns what [Array.Unique] does, and the int64 number of elements that have each value.
// values.SearchSorted(a) says which value each element has.
func (a *Array) UniqueCounts() (values, counts *Array) {
	sorted, starts := a.runs()
	defer sorted.Free()
	defer starts.Free()
	first := starts.node()
	ends := along(concat(0, first, full(first.Device, Int64, a.Len(), []int{1})), 0, first.Len, ir.Line(1, 1))
	values, counts = hand(gather(sorted.node(), first)), hand(binary(opSub, ends, first))
	Compute(values, counts)
	return values, counts
}

// runs returns all elements in rising order, and where each run of equal ones starts.
func (a *Array) runs() (sorted, starts *Array) {
	flat := a.Reshape(a.Len())
	defer flat.Free()
	sorted = sortedLines("Unique", flat, false)
	x := sorted.node()
	if x.Len == 0 {
		return sorted, a.Device().Zeros(Int64, 0)
	}
	before := extended(x, 0, -1, x.Len, Replicate, 0)
	isFirst := x.Device.Count(Uint8.core(), x.Shape, core.Axis{From: 0, Path: ir.Path{{Base: 1}, {From: 1}}.Tidy(x.Len)})
	differs := core.Apply(opNotEqual.Operation, Uint8.core(), core.AsTheyAre, x.Shape, x, before)
	return sorted, nonzero(binary(opOr, isFirst, binary(opAnd, differs, binary(opEqual, before, before))))
}

// SearchSorted returns, for each of some values, the int64 number of elements of a sorted vector that are less: the first
// place at which it could go in. values is an *Array or a number. NaN counts as the largest.
func (a *Array) SearchSorted(values any) *Array { return a.search(values, false) }

// SearchSortedRight is [Array.SearchSorted] that also counts the equal elements, and so gives the last place.
func (a *Array) SearchSortedRight(values any) *Array { return a.search(values, true) }

func (a *Array) search(values any, right bool) *Array {
	x, sought := a.node(), operandOf(values)
	t := resultType(operandOf(x), sought)
	if sought.node != nil {
		sameDevice(x, sought.node)
		t = commonType(typeOf(x), sought.dtype)
	}
	if needReal("SearchSorted", t); len(x.Shape) != 1 {
		failf("SearchSorted wants a sorted vector, have shape %v", x.Shape)
	}
	v := sought.on(x.Device, t)
	if x.Len == 0 {
		return hand(full(x.Device, Int64, 0, v.Shape))
	}
	op := searches()[numeric.Bit(right)][bits.Len(uint(x.Len))]
	return hand(core.Apply(op, Int64.core(), core.AsTheyAre, v.Shape, as(x, t), as(v, t), operandOf(x.Len).on(x.Device, Int64)))
}

// searches has the binary searches, to the left and to the right, by their number of steps. Each takes a value and the
// vector's length.
var searches = sync.OnceValue(func() (all [2][64]*core.Operation) {
	for right := range all {
		for steps := range all[right] {
			all[right][steps] = core.Define("SearchSorted", 12*steps, func(w writer, x ...number) number {
				less := func(a, b *ir.Value) *ir.Value {
					return w.Apply(ir.AndNot, w.Apply(ir.Equal, a, a), w.Apply(ir.LessEqual, b, a))
				}
				sought, n, count := x[0][0], x[1][0], w.Int(0)
				for step := range slices.Backward(make([]struct{}, steps)) {
					further := w.Apply(ir.Min, w.Apply(ir.Add, count, w.Int(1<<step)), n)
					element := w.Gather(sought.Type, w.Buffers[0], w.Apply(ir.Sub, further, w.Int(1)))
					before := less(element, sought)
					if right == 1 {
						before = w.Not(less(sought, element))
					}
					count = w.Apply(ir.Select, before, further, count)
				}
				return number{count}
			}).Reading(1)
		}
	}
	return all
})
