package show

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A block is data as three axes in space and one of colour.
// Its methods number the axes as they run on the screen: head to foot, front to back, and the patient's right to left.
type block struct {
	data     *gpu.Array // (plane, row, column, channel)
	axes     [3]axis
	channels int
	rank     int  // how many axes in space the data really have
	oriented bool // the file said which way the patient lay
	metric   bool // its lengths are in mm, and not in pixels
	summary  string
	note     string // what was left out

	series []seriesAxis // of the whole that it is a part of
	frame  []int        // its index along each
}

// A seriesAxis is an axis that is neither in space nor colour, and is longer than 1.
type seriesAxis struct {
	Name   string `json:"name"`
	Length int    `json:"n"`
}

// An axis is one of a block's, as it lies on the screen.
type axis struct {
	source  int // of the block's data
	n       int
	flipped bool
	length  float64    // in mm
	step    [3]float64 // in the world, from a voxel to the next in the data
	start   float64    // the world's coordinate along the axis, at the edge that is left or on top
}

// isColor reports whether an array with no geometry is a picture with red, green, blue and perhaps alpha along its last axis.
func isColor(shape []int) bool {
	return len(shape) >= 3 && (shape[len(shape)-1] == 3 || shape[len(shape)-1] == 4) && shape[len(shape)-2] > 4
}

// newBlock takes a frame of a series, or the first if it has no such frame. It returns nil if there are no values.
// Unless mayBeColor is set, a bare array's last axis is in space however short it is. The caller frees the block.
func newBlock(data any, mayBeColor bool, frame ...int) *block {
	a := realArray(data)
	if a.Len() == 0 {
		a.Free()
		return nil
	}
	b := &block{channels: 1, summary: fmt.Sprintf("%v %v", a.DType(), a.Shape())}
	for len(a.Shape()) < 2 {
		a.set(a.Reshape(append([]int{1}, a.Shape()...)...))
	}
	shape := a.Shape()
	_, isPicture := data.(image.Image)
	g := dense.Geometry{Direction: dense.Axes(len(shape), isPicture || mayBeColor && isColor(shape))}
	if v, ok := data.(*volume.Volume); ok && len(v.Data.Shape()) >= 2 {
		g, b.oriented = dense.Geometry(v.Geometry), v.Frame != ""
		b.metric = b.oriented || v.FileUnit != "" || slices.ContainsFunc(v.Spacing, func(x float64) bool { return x != 1 })
	}
	g, err := g.Filled(len(shape))
	if err != nil {
		a.Free()
		raw.Failf("show: %v", err)
	}
	_, isVolume := data.(*volume.Volume)
	// Three planes have no colours, so a volume's channels are a series, unless they are of 8 bits as a photograph's are.
	isSolid := len(g.SpaceAxes()) == 3 && !slices.ContainsFunc(g.SpaceAxes(), func(k int) bool { return shape[k] == 1 })
	hasColors := !isVolume || !isSolid || a.DType() == gpu.Uint8
	var others []int
	for k, n := range shape {
		if k == len(shape)-1 && g.HasChannels() && (n == 3 || n == 4) && hasColors {
			b.channels = n
		} else if !g.InSpace(k) && n > 1 {
			others = append(others, k)
			b.series = append(b.series, seriesAxis{seriesName(g, k, len(b.series) == 0), n})
		}
	}
	if b.frame = make([]int, len(others)); b.hasFrame(frame) {
		copy(b.frame, frame)
	}
	for i, k := range slices.Backward(others) {
		a.set(a.Index(k, b.frame[i]))
	}
	sizes := [3]int{1, 1, 1}
	for k, source := range g.SpaceAxes() {
		sizes[2-k] = shape[source]
	}
	a.set(a.Reshape(sizes[0], sizes[1], sizes[2], b.channels))
	b.data, b.rank = a.Array, len(g.SpaceAxes())
	b.metric = b.metric || isVolume && b.rank == 3 // as package volume takes it; only a picture may have no unit
	b.orient(g.Basis(), g.Origin, sizes)
	return b
}

func seriesName(g dense.Geometry, axis int, isFirst bool) string {
	var letter byte
	if letters := g.Details().Letters; len(letters) == len(g.Direction) {
		letter = letters[axis]
	}
	switch {
	case letter == 'C' || axis == len(g.Direction)-1:
		return "channel"
	case letter == 'T' || isFirst && g.TimeUnit != "":
		return "time"
	case axis == 0:
		return "frame"
	}
	return fmt.Sprint("axis ", axis)
}

func (b *block) hasFrame(frame []int) bool {
	return slices.EqualFunc(frame, b.series, func(i int, a seriesAxis) bool { return i >= 0 && i < a.Length })
}

// checkFrame fails unless the user's Frame is nil or the block's.
func (b *block) checkFrame(frame []int) {
	if len(frame) > 0 && !b.hasFrame(frame) {
		raw.Failf("show: Frame is %v, and %s has the series %v", frame, b.summary, b.series)
	}
}

// frames returns how many frames the series has, and frameAt the index of one of them, counted with the last axis fastest.
func (b *block) frames() int {
	n := 1
	for _, a := range b.series {
		n *= a.Length
	}
	return n
}

func (b *block) frameAt(number int) []int {
	frame := make([]int, len(b.series))
	for i, a := range slices.Backward(b.series) {
		frame[i], number = number%a.Length, number/a.Length
	}
	return frame
}

// stillNote says what a picture of the block leaves out.
func (b *block) stillNote() string {
	var parts []string
	for i, a := range b.series {
		parts = append(parts, fmt.Sprintf("%s %d of %d", a.Name, b.frame[i], a.Length))
	}
	if len(parts) == 0 {
		return b.note
	}
	return strings.TrimSpace("This is " + strings.Join(parts, ", ") + ". " + b.note)
}

func (b *block) unit() string {
	if b.metric {
		return "mm"
	}
	return "pixels"
}

func (b *block) free() {
	if b != nil {
		b.data.Free()
	}
}

// orient gives each axis of the screen the axis of the data that runs most nearly along it. steps are fastest first.
func (b *block) orient(steps [3][3]float64, origin [3]float64, sizes [3]int) {
	most := -1.0
	for _, sources := range [][3]int{{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}} {
		var (
			axes      [3]axis
			alignment float64
		)
		for k, source := range sources {
			step := steps[2-source]
			along := dense.Unit(step)[2-k]
			alignment += math.Abs(along)
			// x and y grow to the right or down, and z grows upwards.
			a := axis{source: source, n: sizes[source], flipped: along < 0 != (k == 0), step: step}
			a.length = float64(a.n) * dense.Length(step)
			edge := -0.5
			if a.flipped {
				edge += float64(a.n)
			}
			a.start = math.Copysign(1, along) * (dense.Dot(origin, dense.Unit(step)) + edge*dense.Length(step))
			axes[k] = a
		}
		if alignment > most {
			b.axes, most = axes, alignment
		}
	}
}

// A lattice picks voxels of a block: for each axis of the screen, the data's indices in the screen's order.
type lattice [3][]int

func (l lattice) shape() [3]int { return [3]int{len(l[0]), len(l[1]), len(l[2])} }

// spread returns n indices spread evenly along the axis.
func (a axis) spread(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		if indices[i] = (2*i + 1) * a.n / (2 * n); a.flipped {
			indices[i] = a.n - 1 - indices[i]
		}
	}
	return indices
}

func (b *block) voxels() int { return b.axes[0].n * b.axes[1].n * b.axes[2].n }

// lattice returns about the given fraction of the voxels, with no more than longest along an axis.
// It thins the finest axes first.
func (b *block) lattice(fraction float64, longest int) (l lattice) {
	for spacing := min(b.axes[0].spacing(), b.axes[1].spacing(), b.axes[2].spacing()); ; spacing *= 1.01 {
		var counts [3]int
		for k, a := range b.axes {
			counts[k] = max(1, int(min(float64(min(a.n, longest)), math.Round(a.length/spacing))))
		}
		if total := counts[0] * counts[1] * counts[2]; total == 1 || float64(total) <= fraction*float64(b.voxels()) {
			for k, a := range b.axes {
				l[k] = a.spread(counts[k])
			}
			return l
		}
	}
}

func (a axis) spacing() float64 { return a.length / float64(a.n) }

// sample returns the values at a lattice, in the screen's order, with a voxel's channels together.
// Only they leave the device.
func (b *block) sample(l lattice) []float64 {
	a := b.pick(l)
	defer a.Free()
	return a.Float64s()
}

// pick is sample as an array, which the caller frees.
func (b *block) pick(l lattice) *gpu.Array {
	a := &scratch{b.data.Reshape(b.data.Shape()...)}
	order := []int{0, 1, 2}
	slices.SortFunc(order, func(i, j int) int { return len(l[i])*b.axes[j].n - len(l[j])*b.axes[i].n }) // the most thinning first
	for _, k := range order {
		if len(l[k]) != b.axes[k].n || b.axes[k].flipped {
			indices := b.data.Device().FromSlice(l[k])
			a.set(a.Take(b.axes[k].source, indices))
			indices.Free()
		}
	}
	if sources := []int{b.axes[0].source, b.axes[1].source, b.axes[2].source, 3}; !slices.IsSorted(sources) {
		a.set(a.Transpose(sources...))
	}
	return a.Array
}

// sampleLabels is sample for labels, which are rounded. What is not finite is label 0. A nil block has none.
func (b *block) sampleLabels(l lattice) []int32 {
	if b == nil {
		return nil
	}
	return asLabels(b.sample(l))
}

func asLabels(values []float64) []int32 {
	labels := make([]int32, len(values))
	for i, x := range values {
		if math.Abs(x) <= math.MaxInt32 {
			labels[i] = int32(math.Round(x))
		}
	}
	return labels
}

// toGray replaces colours with the mean of red, green and blue.
func (b *block) toGray() {
	if b.channels > 1 {
		a := &scratch{b.data}
		shape := a.Shape()
		a.set(a.Slice(3, 0, 3))
		a.set(a.Mean(3))
		a.set(a.Reshape(shape[0], shape[1], shape[2], 1))
		b.data, b.channels, b.note = a.Array, 1, "The mean of red, green and blue is shown."
	}
}

// reduction says how a lattice falls short of the block, in the order of the data's axes, or returns "".
func (b *block) reduction(l lattice) string {
	var kept, all [3]int
	for k, a := range b.axes {
		kept[a.source], all[a.source] = len(l[k]), a.n
	}
	if kept == all {
		return ""
	}
	return fmt.Sprintf("%d × %d × %d of %d × %d × %d voxels", kept[0], kept[1], kept[2], all[0], all[1], all[2])
}
