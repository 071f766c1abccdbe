package gpu

import "slices"

// A reduction is an array arranged as (outer, n, inner), whose middle axis goes.
type reduction struct {
	in              *Array
	outer, n, inner int
	shape           []int // of the result
}

// over arranges the reduction of the given axes, or of all if there are none. The caller frees r.in.
func (a *Array) over(axes []int) reduction {
	a.memory()
	var kept, gone []int
	for _, axis := range axes {
		if slices.Contains(gone, a.axis(axis)) {
			failf("axis %d of shape %v is named twice", axis, a.shape)
		}
		gone = append(gone, a.axis(axis))
	}
	slices.Sort(gone)
	r := reduction{outer: 1, n: 1, inner: 1}
	adjacent := len(gone) == 0 || gone[len(gone)-1]-gone[0] == len(gone)-1
	for axis, length := range a.shape {
		switch {
		case len(axes) == 0 || slices.Contains(gone, axis):
			r.n *= length
			continue
		case adjacent && axis > gone[0]:
			r.inner *= length
		default:
			r.outer *= length
		}
		kept, r.shape = append(kept, axis), append(r.shape, length)
	}
	if adjacent {
		r.in = a.As(a.dtype)
	} else {
		r.in = a.Transpose(append(kept, gone...)...)
	}
	return r
}

// total runs the first pass of a sum, which leaves parts of type t, and then adds the parts up.
func (r reduction) total(t DType, first func(out *Array, l lines)) *Array {
	d := r.in.device
	if r.in.n == 0 {
		return d.Zeros(t, r.shape...)
	}
	l := d.kernels.split(r.outer, r.n, r.inner)
	parts := d.empty(t, r.outer, l.parts, r.inner)
	defer parts.Free()
	first(parts, l)
	if l.parts == 1 {
		return parts.Reshape(r.shape...)
	}
	r.in, r.n = parts, l.parts
	return r.sum()
}

func (r reduction) sum() *Array {
	return r.total(r.in.dtype.wide(), func(out *Array, l lines) { r.in.device.kernels.sum(out, r.in, l) })
}

func (r reduction) mean() *Array {
	return r.sum().consume(func(sum *Array) *Array { return sum.Div(r.n) })
}

// squares returns the sums of |x - centre|², and frees centre.
func (r reduction) squares(centre *Array) *Array {
	defer centre.Free()
	return r.total(Float64, func(out *Array, l lines) { r.in.device.kernels.sumSquares(out, r.in, centre, l) })
}

func (r reduction) variance() *Array {
	return r.squares(r.mean()).consume(func(sum *Array) *Array { return sum.Div(r.n) })
}

// sumType is the type of a sum of t.
func (t DType) sumType() DType {
	if t.isInteger() {
		return t.wide()
	}
	return t
}

// meanType is the type of a mean of t.
func (t DType) meanType() DType {
	if t.isInteger() {
		return Float64
	}
	return t
}

// Sum returns the sum over the given axes, or over all if there are none. Those axes are dropped from the shape.
// Integers give int64 (uint64 gives float64). Floats keep their type, but are added in float64.
// Like every reduction, it adds in a fixed order, so a rerun on the same kind of device gives the same bits.
func (a *Array) Sum(axes ...int) *Array {
	r := a.over(axes)
	defer r.in.Free()
	return r.sum().into(a.dtype.sumType())
}

// Mean returns the mean over the given axes, or over all. Integers give float64. The mean of nothing is NaN.
func (a *Array) Mean(axes ...int) *Array {
	r := a.over(axes)
	defer r.in.Free()
	return r.mean().into(a.dtype.meanType())
}

// Variance returns the mean of |a - mean|² over the given axes, or over all: it divides by n, not by n - 1.
// Integers give float64.
func (a *Array) Variance(axes ...int) *Array {
	r := a.over(axes)
	defer r.in.Free()
	return r.variance().into(a.dtype.meanType().part())
}

// Std returns the square root of [Array.Variance].
func (a *Array) Std(axes ...int) *Array {
	r := a.over(axes)
	defer r.in.Free()
	return r.variance().consume((*Array).Sqrt).into(a.dtype.meanType().part())
}

// Norm returns the square root of the sum of |a|² over the given axes, or over all. Integers give float64.
func (a *Array) Norm(axes ...int) *Array {
	r := a.over(axes)
	defer r.in.Free()
	origin := a.device.Zeros(a.dtype.inexact().wide(), r.shape...)
	return r.squares(origin).consume((*Array).Sqrt).into(a.dtype.meanType().part())
}

// Dot returns the sum of a * b over the given axes, or over all. The shapes must be equal.
// It does not conjugate, and it is not a matrix product.
func (a *Array) Dot(b *Array, axes ...int) *Array {
	sameDevice(a, b)
	if !slices.Equal(a.shape, b.shape) {
		failf("Dot wants equal shapes, have %v and %v", a.shape, b.shape)
	}
	t := widen(a.dtype, b.dtype)
	var r [2]reduction
	for i, x := range []*Array{a, b} {
		x = x.As(t)
		defer x.Free()
		r[i] = x.over(axes)
		defer r[i].in.Free()
	}
	products := func(out *Array, l lines) { a.device.kernels.sumProducts(out, r[0].in, r[1].in, l) }
	return r[0].total(t.wide(), products).into(t.sumType())
}

// Min returns the smallest element over the given axes, or over all, in the array's own type. It is NaN if any is.
func (a *Array) Min(axes ...int) *Array { return keepFirst(a.extreme("Min", false, axes)) }

// Max returns the largest element over the given axes, or over all, in the array's own type. It is NaN if any is.
func (a *Array) Max(axes ...int) *Array { return keepFirst(a.extreme("Max", true, axes)) }

// ArgMin returns the int64 position of the first [Array.Min]. Over several axes, or all, it counts through them in row-major order.
func (a *Array) ArgMin(axes ...int) *Array {
	values, positions := a.extreme("ArgMin", false, axes)
	return keepFirst(positions, values)
}

// ArgMax returns the int64 position of the first [Array.Max]. Over several axes, or all, it counts through them in row-major order.
func (a *Array) ArgMax(axes ...int) *Array {
	values, positions := a.extreme("ArgMax", true, axes)
	return keepFirst(positions, values)
}

func keepFirst(first, second *Array) *Array {
	second.Free()
	return first
}

func (a *Array) extreme(name string, largest bool, axes []int) (values, positions *Array) {
	needReal(name, a.DType())
	r, d := a.over(axes), a.device
	defer r.in.Free()
	if r.n == 0 {
		failf("%s of no elements: the shape is %v", name, a.shape)
	}
	if a.n == 0 {
		return d.empty(a.dtype, r.shape...), d.empty(Int64, r.shape...)
	}
	for values = r.in; positions == nil || r.n > 1; {
		l := d.kernels.split(r.outer, r.n, r.inner)
		in, earlier := values, positions
		values, positions = d.empty(a.dtype, r.outer, l.parts, r.inner), d.empty(Int64, r.outer, l.parts, r.inner)
		defer values.Free()
		defer positions.Free()
		d.kernels.extreme(values, positions, in, earlier, largest, l)
		r.n = l.parts
	}
	return values.Reshape(r.shape...), positions.Reshape(r.shape...)
}

// CumSum returns the running sums along an axis, in the type of [Array.Sum].
func (a *Array) CumSum(axis int) *Array {
	outer, n, inner := a.around(a.axis(axis))
	d, in := a.device, a.As(a.dtype.sumType())
	defer in.Free()
	out := d.empty(in.dtype, a.shape...)
	if a.n == 0 {
		return out
	}
	l := d.kernels.split(outer, n, inner)
	var totals *Array
	if l.span == 0 {
		l.parts = 1
	} else if l.parts > 1 {
		totals = d.empty(in.dtype.wide(), outer, l.parts, inner)
		defer totals.Free()
		d.kernels.sum(totals, in, l)
	}
	d.kernels.cumulate(out, in, totals, l)
	return out
}
