package gpu

import "slices"

// Reshape returns the same elements with another shape, without copying. One length may be -1, for whatever fits.
func (a *Array) Reshape(shape ...int) *Array {
	want := slices.Clone(shape)
	if i := slices.Index(want, -1); i >= 0 {
		want[i] = 1
		want[i] = a.Len() / max(countElements(want), 1)
	}
	if countElements(want) != a.Len() {
		failf("cannot reshape %v to %v", a.shape, shape)
	}
	return a.alias(a.dtype, want)
}

// gather copies a strided part of the array.
func (a *Array) gather(offset int, shape, stride []int) *Array {
	out := a.device.empty(a.dtype, shape...)
	if v := a.strided(offset, shape, stride); out.n > 0 {
		a.device.kernels.copyView(out, v)
	}
	return out
}

// position resolves an index that may count from the end.
func (a *Array) position(axis, i int) int {
	n := a.shape[axis]
	if i < -n || i >= n {
		failf("index %d is out of range for axis %d of shape %v", i, axis, a.shape)
	}
	return (i + n) % n
}

// Slice returns the part from index start up to, but not including, end along an axis. Negative indices count from the end.
func (a *Array) Slice(axis, start, end int) *Array { return a.SliceStep(axis, start, end, 1) }

// SliceStep is [Array.Slice] that keeps every step-th element from start. The step is positive; Flip reverses.
func (a *Array) SliceStep(axis, start, end, step int) *Array {
	axis = a.axis(axis)
	n, lo, hi := a.shape[axis], start, end
	if lo < 0 {
		lo += n
	}
	if hi < 0 {
		hi += n
	}
	if lo < 0 || hi < lo || hi > n {
		failf("%d:%d is out of range for axis %d of shape %v", start, end, axis, a.shape)
	}
	if step < 1 {
		failf("the step of a slice must be positive, have %d", step)
	}
	step = min(step, max(n, 1))
	shape, stride := a.Shape(), a.strides()
	offset := lo * stride[axis]
	shape[axis], stride[axis] = ceilDiv(hi-lo, step), stride[axis]*step
	return a.gather(offset, shape, stride)
}

// Index returns the part at index i along an axis, without that axis: Index(0, 10) is plane 10 of a volume.
func (a *Array) Index(axis, i int) *Array {
	axis = a.axis(axis)
	stride := a.strides()
	offset := a.position(axis, i) * stride[axis]
	return a.gather(offset, slices.Delete(a.Shape(), axis, axis+1), slices.Delete(stride, axis, axis+1))
}

// Flip returns the array reversed along an axis.
func (a *Array) Flip(axis int) *Array {
	axis = a.axis(axis)
	stride := a.strides()
	offset := (a.shape[axis] - 1) * stride[axis]
	stride[axis] = -stride[axis]
	return a.gather(offset, a.shape, stride)
}

// Take returns the parts at the given integer indices along an axis, whose place the axes of indices take.
// So table.Take(0, labels) looks each label up in a table. Negative indices count from the end.
func (a *Array) Take(axis int, indices *Array) *Array {
	axis = a.axis(axis)
	sameDevice(a, indices)
	if !indices.dtype.isInteger() {
		failf("Take wants integer indices, have %v", indices.dtype)
	}
	_, n, inner := a.around(axis)
	if indices.n > 0 {
		for _, bound := range []*Array{indices.Min(), indices.Max()} {
			a.position(axis, int(min(bound.Item(), 1<<62)))
			bound.Free()
		}
	}
	index := indices.As(Int64)
	defer index.Free()
	out := a.device.empty(a.dtype, slices.Concat(a.shape[:axis], indices.shape, a.shape[axis+1:])...)
	a.device.kernels.take(out, a, index, n, inner)
	return out
}

// Transpose returns the array with its axes in the given order, or reversed if none is given.
func (a *Array) Transpose(axes ...int) *Array {
	rank := len(a.Shape())
	order := make([]int, rank)
	for i := range order {
		if order[i] = rank - 1 - i; len(axes) == rank {
			order[i] = a.axis(axes[i])
		}
	}
	if len(axes) != 0 && len(axes) != rank || len(slices.Compact(slices.Sorted(slices.Values(order)))) != rank {
		failf("Transpose wants each axis of shape %v once, have %v", a.shape, axes)
	}
	shape, stride, from := make([]int, rank), make([]int, rank), a.strides()
	for i, axis := range order {
		shape[i], stride[i] = a.shape[axis], from[axis]
	}
	// Most transposes come down to swapping the last two axes of a batch, which has a kernel of its own.
	const narrow = 8
	switch v := a.strided(0, shape, stride); {
	case v.shape == nil:
		return a.alias(a.dtype, shape)
	case a.n > 0 && len(v.shape) <= 3 && v.stride[1] == 1 && v.stride[0] == v.shape[1] && min(v.shape[0], v.shape[1]) >= narrow:
		out := a.device.empty(a.dtype, shape...)
		a.device.kernels.swapAxes(out, a, a.n/(v.shape[0]*v.shape[1]), v.shape[0], v.shape[1])
		return out
	}
	return a.gather(0, shape, stride)
}

// Concat returns the arrays joined along an existing axis. Their other lengths must match.
// Arrays of different types are widened as for arithmetic.
func Concat(axis int, arrays ...*Array) *Array {
	if len(arrays) == 0 {
		failf("Concat wants at least one array")
	}
	first := arrays[0]
	axis = first.axis(axis)
	shape, t := first.Shape(), first.dtype
	shape[axis] = 0
	for _, a := range arrays {
		sameDevice(first, a)
		if len(a.shape) != len(shape) || !slices.Equal(a.shape[:axis], shape[:axis]) || !slices.Equal(a.shape[axis+1:], shape[axis+1:]) {
			failf("cannot join shapes %v and %v along axis %d", first.shape, a.shape, axis)
		}
		shape[axis] += a.shape[axis]
		t = commonType(t, a.dtype)
	}
	out := first.device.empty(t, shape...)
	_, n, inner := out.around(axis)
	offset := 0
	for _, a := range arrays {
		part, width := a.As(t), a.shape[axis]*inner
		out.device.kernels.place(out, offset, part, width, n*inner)
		part.Free()
		offset += width
	}
	return out
}

// Stack returns arrays of one shape joined along a new axis: Stack(0, slices...) makes a volume of slices.
func Stack(axis int, arrays ...*Array) *Array {
	if len(arrays) == 0 {
		failf("Stack wants at least one array")
	}
	shape := arrays[0].Shape()
	if axis < -len(shape)-1 || axis > len(shape) {
		failf("cannot stack shape %v along a new axis %d", shape, axis)
	}
	axis = (axis + len(shape) + 1) % (len(shape) + 1)
	parts := make([]*Array, len(arrays))
	for i, a := range arrays {
		if !slices.Equal(a.Shape(), shape) {
			failf("cannot stack shapes %v and %v", shape, a.shape)
		}
		parts[i] = a.Reshape(slices.Insert(a.Shape(), axis, 1)...)
		defer parts[i].Free()
	}
	return Concat(axis, parts...)
}

// commonType is the type of a result whose elements are copied from arrays of a and b.
func commonType(a, b DType) DType {
	if a == b {
		return a
	}
	return widen(a, b)
}
