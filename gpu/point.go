package gpu

import (
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A Border says what lies beyond the ends of an axis.
type Border int

// The borders, shown for the samples a b c d. SciPy calls Replicate "nearest" and Zero "constant".
const (
	Reflect   Border = iota // b a | a b c d | d c
	Mirror                  // c b | a b c d | c b
	Replicate               // a a | a b c d | d d
	Wrap                    // c d | a b c d | a b
	Zero                    // 0 0 | a b c d | 0 0
)

// A Point is a voxel of an array, as the function of a [Stencil] gets it. A picture has one plane.
type Point struct {
	grid             *grid
	element, z, y, x int
}

// At returns the element that lies so many planes, rows and columns away, converted to float32.
func (p Point) At(dz, dy, dx int) float32 { return neighbour[float32](p, dz, dy, dx) }

// Float64At is [Point.At] in float64.
func (p Point) Float64At(dz, dy, dx int) float64 { return neighbour[float64](p, dz, dy, dx) }

// IntAt is [Point.At] for whole numbers, such as labels.
func (p Point) IntAt(dz, dy, dx int) int { return int(neighbour[int64](p, dz, dy, dx)) }

// Position returns the point's plane, row and column. In a stream they are those in the whole volume.
func (p Point) Position() (z, y, x int) {
	return p.grid.origin[0] + p.z, p.grid.origin[1] + p.y, p.grid.origin[2] + p.x
}

// Size returns the numbers of planes, rows and columns.
func (p Point) Size() (planes, rows, columns int) {
	return p.grid.size[0], p.grid.size[1], p.grid.size[2]
}

// A grid is one array of a stencil.
type grid struct {
	ir.Grid
	dtype        DType
	origin, size [3]int
	reach        int // the most that an offset may be, or -1
}

// lastThree returns the last three values, with fill before them if there are fewer.
func lastThree(values []int, fill int) [3]int {
	return [3]int(append([]int{fill, fill, fill}, values...)[len(values):])
}

// placed returns where arrays of the call's shape lie in the whole volume, its size, and the reach or -1.
func (a application) placed() (origin, size [3]int, reach int) {
	if a.region == nil {
		return origin, lastThree(a.shape, 1), -1
	}
	return lastThree(a.region.Origin, 0), lastThree(a.region.Shape, 1), a.region.Reach
}

// grid returns an array on the CPU as a compiled function sees it.
func (a application) grid(x *Array) *grid {
	data := unsafe.Pointer(unsafe.SliceData(x.core().Block().Host))
	g := &grid{Grid: ir.Grid{Data: data, N: lastThree(a.shape, 1), Border: ir.Border(a.border)}, dtype: x.DType()}
	g.origin, g.size, g.reach = a.placed()
	return g
}

// point returns an array as a function that is written out sees it.
func (c *call) point(x node) *ir.Point {
	origin, size, reach := c.placed()
	p, known := &ir.Point{}, map[[3]int]*ir.Value{}
	// index returns that along one of the last three axes, from a given start.
	index := func(axis, start int) *ir.Value {
		return c.input(x.Device.Count(Int64.core(), x.Shape, core.Axis{From: max(len(x.Shape)-3+axis, -1), Path: ir.Line(start, 1)}))[0]
	}
	for axis := range p.Size {
		p.Size[axis] = c.Argument(ir.Int64, uint64(size[axis]))
	}
	if reach >= 0 {
		p.Reach = c.Int(reach)
	}
	p.Position = func(axis int) *ir.Value { return index(axis, origin[axis]) }
	anywhere := sync.OnceValue(func() func([3]*ir.Value) *ir.Value {
		var position, own [3]*ir.Value
		for axis, n := range lastThree(x.Shape, 1) {
			position[axis], own[axis] = index(axis, 0), c.input(operandOf(n).on(x.Device, Int64))[0]
		}
		element := c.input(core.Reshape(x.Device.Count(Int64.core(), []int{x.Len}, core.Identity(1)...), x.Shape))[0]
		return func(offsets [3]*ir.Value) *ir.Value {
			return c.Neighbour(x.Type.Part(), c.buffer(x), ir.Border(c.border), element, offsets, position, own)
		}
	})
	p.At = func(offsets [3]*ir.Value) *ir.Value {
		var d [3]int
		for axis, offset := range offsets {
			bits, fixed := offset.Constant()
			if d[axis] = int(bits); !fixed || d[axis] != int(int32(bits)) {
				return anywhere()(offsets)
			}
		}
		if known[d] == nil {
			known[d] = c.input(shifted(x, c.border, d))[0]
		}
		return known[d]
	}
	return p
}

// shifted returns the elements that lie at offsets along the last three axes from those of x.
func shifted(x node, border Border, offsets [3]int) node {
	for i, d := range offsets {
		switch axis := len(x.Shape) - 3 + i; {
		case d == 0 || x.Len == 0:
		case axis >= 0:
			x = extended(x, axis, d, x.Shape[axis], border, 0)
		case border == Zero:
			return full(x.Device, typeOf(x), 0, x.Shape)
		}
	}
	return x
}

func elementAt[To, From numeric.Real](data unsafe.Pointer, i int) To {
	return To(*(*From)(unsafe.Add(data, i*int(unsafe.Sizeof(From(0))))))
}

func neighbour[T float32 | float64 | int64](p Point, dz, dy, dx int) T {
	g := p.grid
	if g.reach >= 0 && max(dz, -dz, dy, -dy, dx, -dx) > g.reach {
		failf("Stencil: %s", ir.BeyondReach)
	}
	offset, ok := g.Offset(p.z, p.y, p.x, dz, dy, dx)
	if !ok {
		return 0
	}
	switch i := p.element + offset; g.dtype {
	case Float32:
		return elementAt[T, float32](g.Data, i)
	case Float64:
		return elementAt[T, float64](g.Data, i)
	case Int8:
		return elementAt[T, int8](g.Data, i)
	case Uint8:
		return elementAt[T, uint8](g.Data, i)
	case Int16:
		return elementAt[T, int16](g.Data, i)
	case Uint16:
		return elementAt[T, uint16](g.Data, i)
	case Int32:
		return elementAt[T, int32](g.Data, i)
	case Uint32:
		return elementAt[T, uint32](g.Data, i)
	case Int64:
		return elementAt[T, int64](g.Data, i)
	default:
		return elementAt[T, uint64](g.Data, i)
	}
}
