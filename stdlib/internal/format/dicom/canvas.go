package dicom

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A canvas is a grid on which outlines are filled. Its axes count from the fastest.
type canvas struct {
	n, strides     [3]int
	voxels         int
	origin         [3]float64
	gradients      [3][3]float64 // of each index
	slicesAt       []float64     // along the slowest axis, or nil if each plane is a slice
	drawn, outside int           // outlines
	runs           int
}

// A run is some voxels in a line.
type run struct{ first, count, stride int }

func newCanvas(h dense.Header, slicesAt []float64) (*canvas, error) {
	g, err := h.Filled(len(h.Shape))
	if err != nil {
		return nil, err
	}
	c, steps := &canvas{n: [3]int{1, 1, 1}, origin: g.Origin, slicesAt: slicesAt}, g.Basis()
	volume := dense.Dot(dense.Cross(steps[0], steps[1]), steps[2])
	if len(g.SpaceAxes()) != len(h.Shape) || len(h.Shape) < 2 || volume == 0 || !h.Placed() {
		return nil, fmt.Errorf("its scan, of the shape %v, is not a volume with a place in space", h.Shape)
	}
	copy(c.n[:], dense.Reversed(h.Shape))
	size, err := input.Product(c.n[0], c.n[1], c.n[2], 4)
	if err != nil {
		return nil, err
	}
	for axis := range 3 {
		c.gradients[axis] = dense.Scale(dense.Cross(steps[(axis+1)%3], steps[(axis+2)%3]), 1/volume)
	}
	c.strides, c.voxels = [3]int{1, c.n[0], c.n[0] * c.n[1]}, int(size/4)
	return c, input.Check(size)
}

// A layer is the outlines, in indices, at one height along an axis.
type layer struct {
	height   float64
	outlines []outline
}

// fill returns the voxels within a structure's outlines. An outline within another on the same slice is a hole.
func (c *canvas) fill(outlines []outline) (runs []run, err error) {
	var widest [3]float64
	outlines = slices.Clone(outlines)
	for i, corners := range outlines {
		outlines[i] = make(outline, len(corners))
		for k, p := range corners {
			for axis, gradient := range c.gradients {
				outlines[i][k][axis] = dense.Dot(gradient, dense.Add(p, -1, c.origin))
				widest[axis] = max(widest[axis], math.Abs(outlines[i][k][axis]-outlines[i][0][axis]))
			}
		}
	}
	const flat = 0.5 // voxels
	axis := 2
	if !(widest[axis] < flat) {
		if axis = slices.IndexFunc(widest[:], func(width float64) bool { return width < flat }); axis < 0 {
			return nil, errors.New("is not drawn in the planes of this scan; give the scan on which it was drawn")
		}
	}
	layers := map[int]layer{}
	for _, corners := range outlines {
		height := corners[0][axis]
		slice, at := c.slice(axis, height)
		if slice < 0 {
			c.outside++
			continue
		}
		const same = 0.05 // voxels, by which rounding may part two outlines of one slice
		if l, known := layers[slice]; known && math.Abs(l.height-height) < same {
			layers[slice] = layer{l.height, append(l.outlines, corners)}
		} else if !known || math.Abs(height-at) < math.Abs(l.height-at) {
			layers[slice] = layer{height, []outline{corners}}
		}
		c.drawn++
	}
	for plane := range c.n[axis] {
		slice, _ := c.slice(axis, float64(plane))
		if runs, err = c.fillPlane(runs, layers[slice].outlines, axis, plane); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// slice returns the slice that is nearest to a height, and its own height; or -1 outside the grid.
func (c *canvas) slice(axis int, height float64) (int, float64) {
	if !(height > -0.5 && height < float64(c.n[axis])-0.5) {
		return -1, 0
	} else if axis != 2 || c.slicesAt == nil {
		return int(math.Round(height)), math.Round(height)
	}
	k, _ := slices.BinarySearch(c.slicesAt, height)
	if k == len(c.slicesAt) || k > 0 && height-c.slicesAt[k-1] < c.slicesAt[k]-height {
		k--
	}
	return k, c.slicesAt[k]
}

// fillPlane appends the runs between every second crossing of a row with the outlines, and the next.
func (c *canvas) fillPlane(runs []run, outlines []outline, axis, plane int) ([]run, error) {
	if outlines == nil {
		return runs, nil
	}
	along, down := (axis+1)%3, (axis+2)%3
	next := func(x float64, axis int) int { return int(math.Ceil(min(max(x, 0), float64(c.n[axis])))) }
	crossings := make([][]float64, c.n[down])
	for _, corners := range outlines {
		for k, a := range corners {
			b := corners[(k+1)%len(corners)]
			if !dense.Finite(a[along] - b[along] + a[down] - b[down]) {
				return nil, errors.New("has a corner at no finite place")
			}
			first, end := next(min(a[down], b[down]), down), next(max(a[down], b[down]), down)
			for row := first; row < end; row++ {
				crossings[row] = append(crossings[row], a[along]+(float64(row)-a[down])/(b[down]-a[down])*(b[along]-a[along]))
			}
			if c.runs += end - first; c.runs > 8*c.voxels+1<<20 {
				return nil, errors.New("has more edges than the scan can show")
			}
		}
	}
	for row, places := range crossings {
		slices.Sort(places)
		for pair := range slices.Chunk(places, 2) {
			first, end := next(pair[0], along), next(pair[1], along)
			runs = append(runs, run{plane*c.strides[axis] + row*c.strides[down] + first*c.strides[along], end - first, c.strides[along]})
		}
	}
	return runs, nil
}
