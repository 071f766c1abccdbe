// Package matrix multiplies batches of matrices of float32 or float64, on both devices.
package matrix

import (
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A Factor is one operand of each product. Its lines are the rows of the left one, or the columns of the right.
type Factor struct {
	Data               *core.Array
	Lines, Apart, Step int // Apart is from one line to the next, and Step along one
}

// A Product is the work of multiplying. None of its lengths is 0.
type Product struct {
	Left, Right Factor
	Depth       int
	Starts      *core.Array // int64: where the two operands of each product start
}

var tensorMajor = cuda.TensorMajor // tests change it

// Parts returns the products over each of some parts of the depth, in the shape (parts, products, rows, columns).
// There are several where the tiles of the result would leave the device idle. That depends on the shapes alone.
func (p Product) Parts() *core.Array {
	const shortestPart, longestPart = 1024, 1 << 30
	h, batches := p.Left.Data.Header(), p.Starts.Header().Len/2
	tiles := func(side int) int {
		return batches * numeric.CeilDiv(p.Left.Lines, side) * numeric.CeilDiv(p.Right.Lines, side)
	}
	side, wanted, s := 128, 256, h.Device.Stream()
	if s == nil {
		wanted = 16
	} else if tiles(side) < wanted/2 || 2*tiles(side/2) <= 4*tiles(side) {
		side /= 2
	}
	span := min(numeric.CeilDiv(p.Depth, max(min(wanted/tiles(side), p.Depth/shortestPart), 1)), longestPart)
	parts := numeric.CeilDiv(p.Depth, span)
	a, b, starts := p.Left.Data.Block(), p.Right.Data.Block(), p.Starts.Block()
	out := h.Device.Empty(h.Type, []int{parts, batches, p.Left.Lines, p.Right.Lines})
	switch single := h.Type.Part() == ir.Float32; {
	case s == nil && single:
		onCPU[float32](p, out.Block().Host, numeric.Cast[int](starts.Host), span)
	case s == nil:
		onCPU[float64](p, out.Block().Host, numeric.Cast[int](starts.Host), span)
	default:
		multiply := launch.MultiplyDouble
		if single {
			multiply = launch.MultiplySingle
		} else if s.Info().Major == tensorMajor {
			multiply = launch.MultiplyOnTensorCores
		}
		multiply(s, cuda.Grid{X: parts * tiles(side), Y: 1}, side/16, out.Block().Device, a.Device, p.Left.onDevice(), b.Device, p.Right.onDevice(),
			starts.Device, batches, p.Depth, span)
	}
	return out
}

func (f Factor) onDevice() launch.Factor {
	return launch.Factor{Lines: int64(f.Lines), Apart: int64(f.Apart), Step: int64(f.Step)}
}
