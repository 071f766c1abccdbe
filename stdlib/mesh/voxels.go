package mesh

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A voxelGrid is where the voxels of a 3D volume lie.
type voxelGrid struct {
	n       [3]int
	origin  tetra.Point    // of the first voxel
	steps   [3]tetra.Point // along each axis
	inverse [3]tetra.Point // the gradient of each index
}

// A figure is the part of a label volume that holds the body, with a margin, and the body's smoothed shape.
type figure struct {
	voxelGrid
	labels []int32
	shape  []float32     // above a half inside the body
	filled int           // voxels that are not 0
	counts map[int32]int // of each label but 0
}

const (
	blur   = 1.6 // in voxels: enough to hide their steps
	margin = 6   // voxels, in which the blur dies away
)

func gridOf(v *volume.Volume) (*voxelGrid, error) {
	if v == nil || v.Data == nil {
		return nil, errors.New("the volume is nil")
	}
	shape := v.Data.Shape()
	var axes, n []int
	for axis, length := range shape {
		if length > 1 || len(shape) == 3 {
			axes, n = append(axes, axis), append(n, length)
		}
	}
	if len(axes) != 3 || v.Data.Len() == 0 || v.Data.DType() >= gpu.Complex64 {
		return nil, fmt.Errorf("want a 3D volume of labels, have %v of shape %v", v.Data.DType(), shape)
	}
	f, index := &voxelGrid{n: [3]int(n)}, make([]float64, len(shape))
	f.origin = v.Position(index...)
	for k, axis := range axes {
		index[axis] = 1
		f.steps[k], index[axis] = tetra.Sub(v.Position(index...), f.origin), 0
	}
	frame := tetra.Tet{{}, f.steps[0], f.steps[1], f.steps[2]}
	if frame.Flat() {
		return nil, fmt.Errorf("the voxels have no volume: their sides are %v", f.steps)
	}
	gradients := frame.Gradients()
	f.inverse = [3]tetra.Point(gradients[1:])
	return f, nil
}

func (f *voxelGrid) offset(i, j, k int) int { return (i*f.n[1]+j)*f.n[2] + k }

func (f *voxelGrid) position(offset int) tetra.Point {
	p := dense.Add(dense.Add(f.origin, float64(offset/f.n[2]/f.n[1]), f.steps[0]), float64(offset/f.n[2]%f.n[1]), f.steps[1])
	return dense.Add(p, float64(offset%f.n[2]), f.steps[2])
}

func newFigure(v *volume.Volume) (*figure, error) {
	whole, err := gridOf(v)
	if err != nil {
		return nil, err
	}
	f := &figure{voxelGrid: *whole, counts: map[int32]int{}}
	labels, err := wholeNumbers(v.Data)
	if err != nil {
		return nil, err
	}
	defer labels.Free()
	if f.crop(raw.Slice[int32](labels), whole.n); f.filled == 0 {
		return nil, errors.New("every voxel has the label 0, which is outside the body")
	}
	f.smooth()
	return f, nil
}

// wholeNumbers returns the labels as int32 on the CPU.
func wholeNumbers(data *gpu.Array) (*gpu.Array, error) {
	labels := data.As(gpu.Int32)
	defer labels.Free()
	changed := labels.NotEqual(data)
	first := changed.ArgMax()
	defer changed.Free()
	defer first.Free()
	flat := data.Reshape(data.Len())
	defer flat.Free()
	if value := flat.At(int(first.Item())); value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
		return nil, fmt.Errorf("a voxel holds %g, which is no label; labels are whole numbers, so segment a scan first", value)
	}
	return labels.To(gpu.CPU()), nil
}

func (f *figure) crop(labels []int32, n [3]int) {
	low, high := n, [3]int{}
	for row := range n[0] * n[1] {
		for column, label := range labels[row*n[2]:][:n[2]] {
			if label != 0 {
				f.filled++
				f.counts[label]++
				for axis, i := range [3]int{row / n[1], row % n[1], column} {
					low[axis], high[axis] = min(low[axis], i), max(high[axis], i+1)
				}
			}
		}
	}
	if f.filled == 0 {
		return
	}
	for axis := range 3 {
		f.n[axis], f.origin = high[axis]-low[axis]+2*margin, dense.Add(f.origin, float64(low[axis]-margin), f.steps[axis])
	}
	f.labels = raw.Make[int32](f.n[0] * f.n[1] * f.n[2])
	for i := low[0]; i < high[0]; i++ {
		for j := low[1]; j < high[1]; j++ {
			copy(f.labels[f.offset(i-low[0]+margin, j-low[1]+margin, margin):], labels[(i*n[1]+j)*n[2]:][low[2]:high[2]])
		}
	}
}

// smooth blurs the mask. A blur lowers it at a curved skin in proportion to the blur's width, which would shrink the
// body; so the widths of one blur and of two, 1 and √2, are extrapolated to none.
func (f *figure) smooth() {
	f.shape = raw.Make[float32](len(f.labels))
	for i, label := range f.labels {
		if label != 0 {
			f.shape[i] = 1
		}
	}
	once := ndimage.Gaussian(raw.Wrap(f.shape, f.n[:]...), blur, blur, blur)
	defer once.Free()
	twice := ndimage.Gaussian(once, blur, blur, blur)
	defer twice.Free()
	second := raw.Slice[float32](twice)
	for i, first := range raw.Slice[float32](once) {
		f.shape[i] = (math.Sqrt2*first - second[i]) / (math.Sqrt2 - 1)
	}
}

func (f *figure) voxelVolume() float64 {
	return math.Abs(dense.Dot(dense.Cross(f.steps[0], f.steps[1]), f.steps[2]))
}

func (f *figure) volume() float64 { return float64(f.filled) * f.voxelVolume() }

func (f *figure) organs() int { return len(f.counts) }

func (f *figure) specks(volume float64) (points []tetra.Point) {
	most, last, small := volume/f.voxelVolume(), int32(0), false
	for i, label := range f.labels {
		if label != last {
			last, small = label, label != 0 && float64(f.counts[label]) < most
		}
		if small {
			points = raw.Append(points, f.position(i))
		}
	}
	return points
}

// bounds returns a box round the body's voxels, and one more on each side.
func (f *figure) bounds() tetra.Box {
	var corners []tetra.Point
	for corner := range 8 {
		p := f.origin
		for axis, step := range f.steps {
			p = dense.Add(p, margin-1.5+float64((corner>>axis&1)*(f.n[axis]-2*margin+2)), step)
		}
		corners = raw.Append(corners, p)
	}
	return tetra.Bounds(corners, [][4]int{{0, 1, 2, 3}, {4, 5, 6, 7}})
}

// index returns the voxel before p along each axis, and how far p is towards the next; or false in the margin's rim.
func (f *figure) index(p tetra.Point) (at [3]int, rest [3]float64, ok bool) {
	for axis, gradient := range f.inverse {
		x := dense.Dot(gradient, tetra.Sub(p, f.origin))
		if !(x >= 0 && x < float64(f.n[axis]-1)) {
			return at, rest, false
		}
		at[axis], rest[axis] = int(x), x-math.Floor(x)
	}
	return at, rest, true
}

// inside reports whether p is under the smoothed skin.
func (f *figure) inside(p tetra.Point) bool {
	at, rest, ok := f.index(p)
	if !ok {
		return false
	}
	sum := 0.0
	for i, a := range [2]float64{1 - rest[0], rest[0]} {
		for j, b := range [2]float64{1 - rest[1], rest[1]} {
			pair := f.shape[f.offset(at[0]+i, at[1]+j, at[2]):]
			sum += a * b * ((1-rest[2])*float64(pair[0]) + rest[2]*float64(pair[1]))
		}
	}
	return sum > 0.5
}

// labelAt returns the label of the voxel that holds p, or if that is 0, of the nearest that is not.
func (f *figure) labelAt(p tetra.Point) int {
	var at [3]int
	x, y, z := p[0]-f.origin[0], p[1]-f.origin[1], p[2]-f.origin[2]
	for axis := range at {
		g := &f.inverse[axis]
		at[axis] = min(max(int(g[0]*x+g[1]*y+g[2]*z+0.5), 0), f.n[axis]-1)
	}
	label := f.labels[f.offset(at[0], at[1], at[2])]
	for reach := 1; label == 0 && reach < 2*slices.Max(f.n[:]); reach *= 2 {
		nearest := math.Inf(1)
		for i := max(at[0]-reach, 0); i <= min(at[0]+reach, f.n[0]-1); i++ {
			for j := max(at[1]-reach, 0); j <= min(at[1]+reach, f.n[1]-1); j++ {
				row := dense.Add(dense.Add(f.origin, float64(i), f.steps[0]), float64(j), f.steps[1])
				for k := max(at[2]-reach, 0); k <= min(at[2]+reach, f.n[2]-1); k++ {
					if d := tetra.Distance(dense.Add(row, float64(k), f.steps[2]), p); d < nearest && f.labels[f.offset(i, j, k)] != 0 {
						nearest, label = d, f.labels[f.offset(i, j, k)]
					}
				}
			}
		}
	}
	return int(label)
}
