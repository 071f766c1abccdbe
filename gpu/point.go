package gpu

import (
	"slices"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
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

func (a application) grids(inputs []*Array) (grids []*grid) {
	const longest = 1 << 30
	for _, input := range inputs {
		g := &grid{Grid: ir.Grid{Data: input.start(), N: lastThree(input.shape, 1), Border: ir.Border(a.border)}, dtype: input.dtype, reach: -1}
		if g.size = g.N; a.brick != nil {
			g.origin, g.size, g.reach = lastThree(a.brick.Origin, 0), lastThree(a.brick.Shape, 1), a.brick.Reach
		}
		if slices.Max(g.N[:]) > longest {
			failf("Stencil takes axes of up to %d elements, have shape %v", longest, input.shape)
		}
		grids = append(grids, g)
	}
	return grids
}

func (g *grid) point(b *ir.Builder, array int) *ir.Point {
	p := &ir.Point{Array: array, Type: ir.Type(g.dtype)}
	for axis := range p.Origin {
		p.Origin[axis], p.Size[axis] = b.Argument(ir.Int64, uint64(g.origin[axis])), b.Argument(ir.Int64, uint64(g.size[axis]))
	}
	if g.reach >= 0 {
		p.Reach = b.Int(g.reach)
	}
	return p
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
