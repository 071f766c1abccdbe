package show

import (
	"image"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A stack is data and what lies over them, from which the blocks of any frame can be made again.
type stack struct {
	data, labels, tints *datum // the last two may be nil
}

// A datum is an array, with its geometry if it came as a volume. Without strong, it lasts only as long as the notebook has it.
type datum struct {
	geometry *volume.Geometry
	strong   atomic.Pointer[gpu.Array]
	weak     weak.Pointer[gpu.Array]
	bytes    int
	onCPU    bool
}

// newStack holds the caller's own arrays, so that their Free still gives the memory back. With shared it outlasts that.
func newStack(data, labels, tints any, shared bool) *stack {
	s := &stack{data: newDatum(data, shared)}
	if !isNil(labels) {
		s.labels = newDatum(labels, shared)
	}
	if tints != nil {
		s.tints = newDatum(tints, shared)
	}
	return s
}

func newDatum(data any, shared bool) *datum {
	var (
		d datum
		a *gpu.Array
	)
	switch v := data.(type) {
	case *gpu.Array:
		a = v
	case *volume.Volume:
		if v != nil {
			g := v.Geometry
			g.Spacing, g.Direction = slices.Clone(g.Spacing), slices.Clone(g.Direction)
			a, d.geometry = v.Data, &g
		}
	case image.Image:
		d.geometry = &volume.Geometry{Direction: dense.Axes(3, true)}
	}
	if a == nil {
		a = realArray(data).Array
	} else if shared {
		a = raw.Share(a)
	}
	d.strong.Store(a)
	d.weak, d.bytes, d.onCPU = weak.Make(a), a.Bytes(), a.Device() == gpu.CPU()
	return &d
}

// value returns the array or the volume.
func (d *datum) value() any {
	a := d.weak.Value()
	if a == nil {
		raw.Failf("show: the notebook no longer has the data")
	}
	if d.geometry == nil {
		return a
	}
	return &volume.Volume{Data: a, Geometry: *d.geometry}
}

// all returns the data last, since they are the likeliest to be in a variable.
func (s *stack) all() []*datum {
	return slices.DeleteFunc([]*datum{s.labels, s.tints, s.data}, func(d *datum) bool { return d == nil })
}

// layers are the blocks of one frame, which all lie alike.
type layers struct {
	*block
	labels, tints *block // may be nil
}

// at returns the layers of a frame, or of the first if there is no such frame. Its block is nil if there are no values.
// The caller frees them.
func (s *stack) at(frame []int) (y layers) {
	data := s.data.value()
	if y.block = newBlock(data, true, frame...); y.block == nil {
		return y
	}
	if !slices.ContainsFunc(y.axes[:], func(a axis) bool { return a.n == 1 }) {
		y.toGray()
	}
	if s.labels != nil {
		labels, free := alignedTo(data, s.labels.value())
		defer free()
		y.labels = y.over(data, labels)
		if y.labels == nil || !slices.Equal(y.labels.data.Shape(), append(y.data.Shape()[:3], 1)) {
			raw.Failf("show: labels of %s do not fit data of %s", y.labels.description(), y.summary)
		}
	}
	if s.tints != nil {
		if y.tints = y.over(data, s.tints.value()); y.tints == nil || y.tints.rank != y.rank || y.tints.channels != 1 {
			raw.Failf("show: Tint wants values with as many axes in space as the picture, have %s over %s", y.tints.description(), y.summary)
		}
	}
	return y
}

func (b *block) description() string {
	if b == nil {
		return "no values"
	}
	return b.summary
}

// over returns a block that lies as b does, which was made of data.
func (b *block) over(data, values any) *block {
	if v, ok := data.(*volume.Volume); ok {
		if a, ok := values.(*gpu.Array); ok && b.channels == 1 && slices.Equal(a.Shape(), v.Data.Shape()) {
			values = &volume.Volume{Data: a, Geometry: v.Geometry} // so that its time is not taken for space
		}
	}
	over := newBlock(values, false, b.frame...)
	if over == nil {
		return nil
	}
	if len(over.series) > 0 && len(b.series) > 0 && !slices.EqualFunc(over.series, b.series, func(a, b seriesAxis) bool { return a.Length == b.Length }) {
		raw.Failf("show: the series of %s does not fit that of %s", over.summary, b.summary)
	}
	for k, a := range b.axes {
		a.n = over.data.Shape()[a.source]
		over.axes[k] = a
	}
	return over
}

func (y layers) free() {
	y.block.free()
	y.labels.free()
	y.tints.free()
}

// tintsAt returns the lattice of the tints that lie over the voxels of another.
func (y layers) tintsAt(l lattice) (own lattice) {
	for k, indices := range l {
		for _, i := range indices {
			own[k] = append(own[k], (2*i+1)*y.tints.axes[k].n/(2*y.axes[k].n))
		}
	}
	return own
}
