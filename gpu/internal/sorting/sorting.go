// Package sorting sorts the lines of arrays, on both devices.
package sorting

import (
	"math/bits"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Sort returns a real array in rising order along its last axis, with NaN last, or the uint32 indices that sort it stably.
func Sort(a *core.Array, indices bool) *core.Array {
	h, in, t := a.Header(), a.Block(), a.Header().Type
	if indices {
		t = indexType
	}
	order := launch.OrderUnsigned
	if part := h.Type.Part(); part.IsFloat() {
		order = launch.OrderFloat
	} else if part.IsSigned() {
		order = launch.OrderSigned
	}
	out := h.Device.Empty(t, h.Shape)
	j := &job{h, h.Shape[len(h.Shape)-1], order, indices, in, out.Block(), nil}
	defer j.scratch.Free()
	switch {
	case h.Len == 0:
	case h.Device.Stream() == nil:
		[...]func(*job){1: onCPU[uint8], 2: onCPU[uint16], 4: onCPU[uint32], 8: onCPU[uint64]}[h.Type.Size()](j)
	case j.n <= blockPlaces:
		shift, lines := bits.Len(uint(j.n-1)), h.Len/j.n
		launch.SortShort(h.Device.Stream(), cuda.Grid{X: numeric.CeilDiv(lines<<shift, blockPlaces), Y: 1}, j.keyType(), numeric.Bit(j.indices),
			j.out.Device, j.out.Device, in.Device, order, j.n, shift, lines)
	default:
		j.byBytes()
	}
	return out
}

type job struct {
	*core.Header
	n       int // the length of a line
	order   launch.Ordering
	indices bool
	in, out *core.Block
	scratch core.Scope[*core.Array]
}

const indexType = core.Type(ir.Uint32)

// buffer returns memory that lasts until the scratch is freed.
func (j *job) buffer(t core.Type, n int) *core.Block {
	return j.scratch.Keep(j.Device.Empty(t, []int{n})).Block()
}

// The sizes of sort.cu.
const (
	blockPlaces  = 2048
	tileElements = 4096
)

func (j *job) keyType() cuda.Type { return cuda.Type(2*bits.Len(uint(j.Type.Size())) - 1) }

// byBytes sorts on a GPU by one byte after another, between two sets of buffers, so that the last pass ends in out.
func (j *job) byBytes() {
	d, lines, tiles, passes := j.Device, j.Len/j.n, numeric.CeilDiv(j.n, tileElements), j.Type.Size()
	buffer := func(t core.Type, n int) cuda.Buffer { return j.buffer(t, n).Device }
	values, indices := [2]cuda.Buffer{j.out.Device, buffer(j.Type, j.Len)}, [2]cuda.Buffer{}
	if j.indices {
		values[0], indices = buffer(j.Type, j.Len), [2]cuda.Buffer{j.out.Device, buffer(indexType, j.Len)}
	}
	from, fromIndices, grid := j.in.Device, cuda.Buffer{}, cuda.Grid{X: lines * tiles, Y: 1}
	for pass := range passes {
		order, outOrder := launch.OrderUnsigned, launch.OrderUnsigned
		if pass == 0 {
			order = j.order
		}
		if pass == passes-1 {
			outOrder = j.order
		}
		counts := d.Empty(core.Type(ir.Int32), []int{lines, 256 * tiles})
		launch.CountBytes(d.Stream(), grid, j.keyType(), counts.Block().Device, from, order, numeric.Bit(j.indices), 8*pass, j.n, tiles)
		ends := core.Hand(core.RunningSums(counts.Header().Type, core.Converted(counts.Node(), core.Type(ir.Int64)), lines, 256*tiles, 1))
		j.scratch = append(j.scratch, counts, ends)
		to := (passes - 1 - pass) % 2
		launch.SpreadBytes(d.Stream(), grid, j.keyType(), numeric.Bit(j.indices), values[to], indices[to], from, fromIndices, ends.Block().Device, order, outOrder, 8*pass, j.n, tiles)
		from, fromIndices = values[to], indices[to]
	}
}
