package show

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/format/dense"
	"github.com/gopherscope/gopherscope/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A view is one slice, and how it lies on the screen.
type view struct {
	title        string
	across, down screenAxis
	channels     int
	values       []float64
	labels       []int // nil if there are none
}

// A screenAxis is the axis of a slice that runs to the right, or downwards.
type screenAxis struct {
	n, stride int     // its voxels, and the pixels of the slice between two of them
	spacing   float64 // mm
	flipped   bool
	marks     string // the anatomical letters at its start and its end, or ""
}

func (a screenAxis) length() float64 { return float64(a.n) * a.spacing }

// offset returns the place in the slice of the i-th voxel on the screen.
func (a screenAxis) offset(i int) int {
	if i = min(max(i, 0), a.n-1); a.flipped {
		i = a.n - 1 - i
	}
	return i * a.stride
}

// A block is a volume as three axes in space and one of colour.
type block struct {
	data     *gpu.Array
	shape    [3]int
	channels int
	steps    [3][3]float64 // in the world, along each axis
	axes     int           // how many of the three the volume really has
}

// newBlock takes the first index of each axis that is neither in space nor colour. The caller frees the data.
func newBlock(v *volume.Volume) *block {
	if v == nil || v.Data == nil || v.Data.Len() == 0 {
		raw.Failf("show: want a volume with voxels, have %v", v)
	}
	shape := v.Data.Shape()
	g, err := dense.Geometry(v.Geometry).Filled(len(shape))
	if err != nil {
		raw.Failf("show: %v", err)
	}
	b := &block{shape: [3]int{1, 1, 1}, channels: 1, axes: len(g.SpaceAxes())}
	for k, step := range g.Basis() {
		b.steps[2-k] = step
	}
	for k, axis := range g.SpaceAxes() {
		b.shape[2-k] = shape[axis]
	}
	b.data = v.Data.Reshape(shape...)
	replace := func(next *gpu.Array) {
		b.data.Free()
		b.data = next
	}
	for axis, n := range slices.Backward(shape) {
		if axis == len(shape)-1 && g.HasChannels() && (n == 3 || n == 4) {
			b.channels = n
		} else if !g.InSpace(axis) {
			replace(b.data.Index(axis, 0))
		}
	}
	if dense.IsComplex(b.data.DType()) {
		replace(b.data.Abs())
	}
	replace(b.data.Reshape(b.shape[0], b.shape[1], b.shape[2], b.channels))
	return b
}

// worldAxes returns the axis of the block that runs most nearly along each of x, y and z.
func (b *block) worldAxes() (best [3]int) {
	most := -1.0
	for _, order := range [][3]int{{2, 1, 0}, {2, 0, 1}, {1, 2, 0}, {1, 0, 2}, {0, 2, 1}, {0, 1, 2}} {
		sum := 0.0
		for k, axis := range order {
			sum += math.Abs(dense.Unit(b.steps[axis])[k])
		}
		if sum > most {
			best, most = order, sum
		}
	}
	return best
}

// centre returns the voxel to cut through: the middle one, unless the labels are so small that it would miss them.
func (b *block) centre(labels *block) [3]int {
	at := [3]int{b.shape[0] / 2, b.shape[1] / 2, b.shape[2] / 2}
	if labels == nil {
		return at
	}
	// The fullest plane, its fullest row, and the middle labelled voxel of that.
	mask := labels.data.NotEqual(0)
	defer mask.Free()
	counts := mask.Sum(2, 3)
	defer counts.Free()
	rows, planes, total := counts.Ints(), make([]int, b.shape[0]), 0
	for i, n := range rows {
		planes[i/b.shape[1]] += n
		total += n
	}
	if total == 0 || total > mask.Len()/20 {
		return at
	}
	at[0] = slices.Index(planes, slices.Max(planes))
	rows = rows[at[0]*b.shape[1]:][:b.shape[1]]
	at[1] = slices.Index(rows, slices.Max(rows))
	plane := mask.Index(0, at[0])
	defer plane.Free()
	left := (rows[at[1]] + 1) / 2
	for x, set := range plane.Ints()[at[1]*b.shape[2]:][:b.shape[2]] {
		if left -= set; left == 0 {
			at[2] = x
			break
		}
	}
	return at
}

// planes lists the axial, coronal and sagittal planes by the world's axes that cross them and run to the right and down.
var planes = []struct {
	name                  string
	through, across, down int
}{{"axial", 2, 0, 1}, {"coronal", 1, 0, 2}, {"sagittal", 0, 1, 2}}

// cut returns the slices to show.
func cut(v, labelVolume *volume.Volume, index []int) (views []view) {
	b := newBlock(v)
	defer b.data.Free()
	var labels *block
	if labelVolume != nil {
		labels = newBlock(labelVolume)
		defer labels.data.Free()
		if labels.shape != b.shape || labels.channels > 1 {
			raw.Failf("show: labels of the shape %v do not fit a volume of the shape %v", labelVolume.Data.Shape(), v.Data.Shape())
		}
	}
	at := b.choose(index, labels)
	world, flat := b.worldAxes(), slices.Index(b.shape[:], 1)
	for _, p := range planes {
		through := world[p.through]
		if flat >= 0 && through != flat {
			continue
		}
		w := view{channels: b.channels}
		w.across, w.down = b.screenAxis(world[p.across], through, p.across), b.screenAxis(world[p.down], through, p.down)
		if v.Frame == "" {
			p.name, w.across.marks, w.down.marks = []string{"plane", "row", "column"}[through], "", ""
		}
		if flat < 0 {
			w.title = fmt.Sprintf("%s %d", p.name, at[through])
		}
		slice := b.data.Index(through, at[through])
		w.values = slice.Float64s()
		slice.Free()
		if labels != nil {
			slice = labels.data.Index(through, at[through])
			w.labels = slice.Ints()
			slice.Free()
		}
		views = append(views, w)
	}
	return views
}

// choose returns the voxel that the user gave, or else the centre.
func (b *block) choose(index []int, labels *block) (at [3]int) {
	if index == nil {
		return b.centre(labels)
	}
	shape := b.shape[3-b.axes:]
	if !slices.EqualFunc(index, shape, func(i, n int) bool { return i >= 0 && i < n }) {
		raw.Failf("show: At is %v, which is no voxel of the shape %v", index, shape)
	}
	copy(at[3-b.axes:], index)
	return at
}

// screenAxis lays an axis of a slice along the world's axis k. x and y grow to the right or down, and z grows upwards.
func (b *block) screenAxis(axis, through, k int) screenAxis {
	a := screenAxis{n: b.shape[axis], stride: 1, spacing: dense.Length(b.steps[axis]), marks: []string{"RL", "AP", "SI"}[k]}
	if other := 3 - axis - through; other > axis {
		a.stride = b.shape[other]
	}
	a.flipped = b.steps[axis][k] < 0 != (k == 2)
	return a
}
