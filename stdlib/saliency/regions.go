package saliency

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// A hue is a colour as brightness, red against green, and yellow against blue. The last two are stretched, since light
// and shade change them less.
type hue [3]float32

func hueOf(rgb []uint8) hue {
	r, g, b := float32(rgb[0]), float32(rgb[1]), float32(rgb[2])
	return hue{0.3*r + 0.6*g + 0.1*b, chromaGain * (r - g), chromaGain * ((r+g)/2 - b)}
}

func (c hue) squaredDistance(d hue) float32 {
	l, a, b := c[0]-d[0], c[1]-d[1], c[2]-d[2]
	return l*l + a*a + b*b
}

// A region is a few dozen neighbouring pixels of like colour. All but area and onEdge are means over them.
type region struct {
	colour  hue
	x, y    float32
	texture [2]float32 // the change of brightness to the next pixel across, and down
	area    float32
	onEdge  bool // of the frame
}

// A mosaic is a frame cut into regions, on the host. There is one for each cell of a grid, and it may be empty.
type mosaic struct {
	h, w          int
	rows, columns int     // of the grid
	labels        []int32 // the region of each pixel
	regions       []region
}

// newMosaic cuts a frame into regions by k-means on colour and place, as SLIC does (Achanta and others, 2012).
func newMosaic(frame *gpu.Array) *mosaic {
	h, w := size(frame)
	m := &mosaic{h: h, w: w, rows: (h + regionSide - 1) / regionSide, columns: (w + regionSide - 1) / regionSide, labels: make([]int32, h*w)}
	rgb, hues := frame.ToSlice().([]uint8), make([]hue, h*w)
	parallel.For(h, taskPixels/w, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			for x := range w {
				hues[y*w+x], m.labels[y*w+x] = hueOf(rgb[3*(y*w+x):]), int32(y/regionSide*m.columns+x/regionSide)
			}
		}
	})
	// Every other row and column is enough to place the centres.
	for _, step := range []int{2, 2, 1} {
		m.measure(hues, 2)
		m.assign(hues, step)
	}
	m.measure(hues, 1)
	return m
}

// measure describes the regions by their pixels on a grid of the given step.
func (m *mosaic) measure(hues []hue, step int) {
	m.regions = make([]region, m.rows*m.columns)
	for y := 0; y < m.h; y += step {
		for x := 0; x < m.w; x += step {
			c, r := hues[y*m.w+x], &m.regions[m.labels[y*m.w+x]]
			across, down := c[0]-hues[y*m.w+min(x+1, m.w-1)][0], c[0]-hues[min(y+1, m.h-1)*m.w+x][0]
			r.colour = hue{r.colour[0] + c[0], r.colour[1] + c[1], r.colour[2] + c[2]}
			r.texture = [2]float32{r.texture[0] + float32(math.Abs(float64(across))), r.texture[1] + float32(math.Abs(float64(down)))}
			r.x, r.y, r.area = r.x+float32(x), r.y+float32(y), r.area+1
			r.onEdge = r.onEdge || x == 0 || y == 0 || x == m.w-1 || y == m.h-1
		}
	}
	for i := range m.regions {
		r := &m.regions[i]
		for _, sum := range []*float32{&r.colour[0], &r.colour[1], &r.colour[2], &r.texture[0], &r.texture[1], &r.x, &r.y} {
			*sum /= max(r.area, 1)
		}
	}
}

// around calls visit with each region that is not empty, and whose cell is within so many rows and columns of a cell.
func (m *mosaic) around(cell, reach int, visit func(int)) {
	row, column := cell/m.columns, cell%m.columns
	for j := max(row-reach, 0); j <= min(row+reach, m.rows-1); j++ {
		for i := j*m.columns + max(column-reach, 0); i <= j*m.columns+min(column+reach, m.columns-1); i++ {
			if m.regions[i].area > 0 {
				visit(i)
			}
		}
	}
}

// assign gives each pixel on a grid of the given step to the nearest region of its own cell and the eight round it.
func (m *mosaic) assign(hues []hue, step int) {
	parallel.For(len(m.regions), 64, func(lo, hi int) {
		near := make([]int, 0, 9)
		for cell := lo; cell < hi; cell++ {
			near = near[:0]
			m.around(cell, 1, func(i int) { near = append(near, i) })
			top, left := cell/m.columns*regionSide, cell%m.columns*regionSide
			for y := top; y < min(top+regionSide, m.h); y += step {
				for x := left; x < min(left+regionSide, m.w); x += step {
					c, least, best := hues[y*m.w+x], float32(math.MaxFloat32), cell
					for _, i := range near {
						r := &m.regions[i]
						dx, dy := r.x-float32(x), r.y-float32(y)
						if d := c.squaredDistance(r.colour) + compactness*compactness*(dx*dx+dy*dy); d < least {
							least, best = d, i
						}
					}
					m.labels[y*m.w+x] = int32(best)
				}
			}
		}
	})
}
