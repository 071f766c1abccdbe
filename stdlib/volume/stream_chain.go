package volume

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Chain is [Apply] for streams and numbers, and for a function of each voxel by itself: Chain((*gpu.Array).Sub, s, 40),
// which a cell writes s - 40. It reads nothing. The voxels are computed when the result is read or written, in one pass
// however many calls have been chained, so the operands must stay open until then. The streams must be stored alike:
// see [Stream.AlignTo]. The result works where the first does.
func Chain(f any, operands ...any) *Stream {
	var first *Stream
	samples := slices.Clone(operands)
	for i, operand := range operands {
		switch s := operand.(type) {
		case *Stream:
			first = cmp.Or(first, s)
			t := gridOf(s).mustTurnOnto(gridOf(first))
			if !slices.Equal(s.Shape(), first.Shape()) || !t.keepsOrder(s.Shape()) {
				raw.Failf("volume: want streams of one shape and order, have %v and %v; use AlignTo", gridOf(first), gridOf(s))
			}
			samples[i] = brick.PlaceOf(first).Device.Zeros(s.DType(), slices.Repeat([]int{0}, len(s.Shape()))...)
		case *Volume:
			raw.Failf("volume: a stream cannot be combined with a volume; make a stream of that with NewStream")
		case *gpu.Array:
			if len(s.Shape()) > 0 {
				raw.Failf("volume: a stream cannot be combined with an array of shape %v; use MapBricks", s.Shape())
			}
		}
	}
	if first == nil {
		raw.Failf("volume: Chain wants a stream among the operands")
	}
	c := &chain{shape: brick.Squeeze(first.Shape()), place: brick.PlaceOf(first)}
	c.step.Store(&step{f, slices.Clone(operands)})
	// A call on no voxels finds the type, and any mistake.
	store := brick.OfSource(call(f, samples).DType(), c).Reshaped(first.Shape()...)
	return brick.Attach(&Stream{Geometry: Geometry(gridOf(first).Geometry), chain: c}, store, c.place)
}

// A chain is the source of a stream that is computed as it is read.
type chain struct {
	shape []int
	place brick.Place
	step  atomic.Pointer[step] // nil once the stream has been stored or closed
}

type step struct {
	f        any
	operands []any
}

func (c *chain) Shape() []int { return c.shape }

func (c *chain) Close() error {
	c.step.Store(nil)
	return nil
}

// chainBytes is the device memory that a chain works in, if there is no budget.
const chainBytes = 256 << 20

func (c *chain) Planes(lo, hi int) (_ *gpu.Array, err error) {
	defer raw.Catch(&err)
	plane := workBytes
	for _, n := range c.shape[1:] {
		plane *= n
	}
	var parts []*gpu.Array
	for thickness := max(cmp.Or(c.place.Budget/2, chainBytes)/plane, 1); lo < hi; lo += thickness {
		part, err := c.slab(lo, min(lo+thickness, hi))
		if err != nil {
			return nil, err
		}
		defer part.Free()
		parts = append(parts, part)
	}
	return gpu.Concat(0, parts...).Compute(), nil
}

// slab returns some planes on the CPU. It reads each stream once, however often the chain names it.
func (c *chain) slab(lo, hi int) (*gpu.Array, error) {
	known := map[*Stream]*gpu.Array{}
	defer func() {
		for _, a := range known {
			a.Free()
		}
	}()
	var evaluate func(*step) (*gpu.Array, error)
	read := func(s *Stream) (*gpu.Array, error) {
		if s.chain != nil {
			if next := s.chain.step.Load(); next != nil {
				return evaluate(next)
			}
		}
		planes, err := s.contents().Squeezed().Planes(lo, hi)
		if err != nil {
			return nil, err
		}
		defer planes.Free()
		return planes.To(c.place.Device), nil
	}
	evaluate = func(next *step) (_ *gpu.Array, err error) {
		args := slices.Clone(next.operands)
		for i, operand := range args {
			s, ok := operand.(*Stream)
			if !ok {
				continue
			} else if known[s] == nil {
				if known[s], err = read(s); err != nil {
					return nil, err
				}
			}
			args[i] = known[s]
		}
		return call(next.f, args), nil
	}
	result, err := evaluate(c.step.Load())
	if err != nil {
		return nil, err
	}
	defer result.Free()
	return result.To(gpu.CPU()).Compute(), nil
}
