package dense

import (
	"bytes"
	"io"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// SpaceAxesKey is the field in which a header notes how many axes in space an array had before [Header.WithDepth].
const SpaceAxesKey = "gopherscope_space_axes"

// OtherAxes returns the axes that are not in space, slowest first. Those that are stored faster than an axis in
// space come before the rest: channels are slower than time in the formats that put both before space.
func (g Geometry) OtherAxes() (axes []int) {
	var leading []int
	for axis := range g.Direction {
		switch {
		case g.InSpace(axis):
		case axis == len(leading):
			leading = append(leading, axis)
		default:
			axes = append(axes, axis)
		}
	}
	return append(axes, leading...)
}

// LacksDepth reports whether the array is a slice or a line that ITK places rightly only as a volume of one plane:
// it leaves the plane z = 0, or has a thickness in a patient, or has a slower axis that would be taken for depth.
func (g Geometry) LacksDepth() bool {
	axes := g.SpaceAxes()
	if len(axes) == 0 || len(axes) == 3 {
		return false
	}
	for _, v := range append(slices.Clone(g.Direction), g.Origin) {
		if slices.ContainsFunc(v[len(axes):], func(x float64) bool { return x != 0 }) {
			return true
		}
	}
	return g.Frame != "" && g.Normal != [3]float64{} && !g.Details().Flat || axes[len(axes)-1] > 0
}

// With returns a copy that has one more axis, at the given place.
func (h Header) With(axis, n int, spacing float64, direction [3]float64) Header {
	h.Shape, h.Direction = slices.Insert(slices.Clone(h.Shape), axis, n), slices.Insert(slices.Clone(h.Direction), axis, direction)
	h.Spacing = slices.Insert(slices.Clone(h.Spacing), axis, spacing)
	return h
}

// Only returns a copy with the given axes, in their order.
func (h Header) Only(axes []int) Header {
	h.Shape, h.Spacing, h.Direction = pick(h.Shape, axes), pick(h.Spacing, axes), pick(h.Direction, axes)
	return h
}

// Without returns a copy that lacks an axis.
func (h Header) Without(axis int) Header {
	return h.Only(slices.Delete(InOrder(len(h.Shape)), axis, axis+1))
}

// InOrder returns the numbers from 0 up to n.
func InOrder(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

func pick[T any](s []T, axes []int) (picked []T) {
	for _, axis := range axes {
		if s != nil {
			picked = append(picked, s[axis])
		}
	}
	return picked
}

// WithDepth returns a copy whose axes in space are made up to three by axes of length 1.
func (h Header) WithDepth() Header {
	steps := h.Basis()
	for axes := h.SpaceAxes(); len(axes) == 1 || len(axes) == 2; axes = h.SpaceAxes() {
		step := steps[len(axes)]
		h = h.With(axes[len(axes)-1], 1, Tidy(Length(step)), Unit(step))
	}
	return h
}

// Flatten undoes [Header.WithDepth] for an array that had n axes in space. It leaves any other alone.
func (h *Header) Flatten(n int) {
	for axes := h.SpaceAxes(); n > 0 && len(axes) > n && h.Spacing != nil && h.Shape[axes[len(axes)-1]] == 1; axes = h.SpaceAxes() {
		if len(axes) == 3 {
			h.Normal = h.Step(axes[2])
		}
		*h = h.Without(axes[len(axes)-1])
	}
}

// moves reports whether putting the axes in an order moves any value.
func moves(shape, order []int) bool {
	return !slices.IsSorted(slices.DeleteFunc(slices.Clone(order), func(axis int) bool { return shape[axis] == 1 }))
}

// permute returns the values of an array with its axes in the given order.
func permute(data []byte, h Header, order []int) []byte {
	strides, run := make([]int, len(order)), h.Type.Size()
	for axis, stride := len(order)-1, run; axis >= 0; axis-- {
		strides[axis], stride = stride, stride*h.Shape[axis]
	}
	for len(order) > 0 && order[len(order)-1] == len(order)-1 {
		order, run = order[:len(order)-1], run*h.Shape[len(order)-1]
	}
	out := make([]byte, 0, len(data))
	var walk func(axes []int, at int)
	walk = func(axes []int, at int) {
		if len(axes) == 0 {
			out = append(out, data[at:at+run]...)
			return
		}
		for i := range h.Shape[axes[0]] {
			walk(axes[1:], at+i*strides[axes[0]])
		}
	}
	walk(order, 0)
	return out
}

// Reorder has the values stored with their axes in the given order, and returns the header of what is stored.
func (l *Layout) Reorder(h Header, order []int) Header {
	if moves(h.Shape, order) {
		l.Rework = append(l.Rework, func(data []byte) []byte { return permute(data, h, order) })
	}
	return h.Only(order)
}

// Reorder puts the file's axes in the given order.
func (f *File) Reorder(order []int) {
	h := f.Header
	if moves(h.Shape, order) {
		f.Rework(func(data []byte) []byte { return permute(data, h, order) })
	}
	f.Header = h.Only(order)
}

// Rework has the values pass through change, all at once, when the first is read.
func (f *File) Rework(change func([]byte) []byte) {
	stored := *f
	stored.Slope, f.BigEndian = 0, false
	f.SetBody(&reworked{File: &stored, change: change})
}

type reworked struct {
	*File
	change func([]byte) []byte
	values io.ReaderAt
}

func (b *reworked) ReadAt(p []byte, offset int64) (int, error) {
	if b.values == nil {
		size, _ := b.Size()
		if err := input.Check(2 * size); err != nil {
			return 0, err
		}
		a, err := b.All()
		if err != nil {
			return 0, err
		}
		b.values = bytes.NewReader(b.change(a.Data))
	}
	return b.values.ReadAt(p, offset)
}
