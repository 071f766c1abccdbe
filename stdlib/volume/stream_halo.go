package volume

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A haloCheck applies a function to bricks, and finds out whether it looks farther than the halo: a plane with just the halo
// on each side must then come out as it does in the middle of the brick.
type haloCheck struct {
	f      func(*gpu.Array) *gpu.Array
	halo   int
	whole  func() []int
	passed int // bricks that were not flat
}

func (c *haloCheck) apply(b Brick) *gpu.Array {
	const enough = 3
	shape, whole := b.Data.Shape(), c.whole()
	alone := make([]*gpu.Array, len(shape))
	defer raw.Free(alone...)
	for axis, n := range shape {
		if c.passed < enough && n < whole[axis] && n > 2*c.halo+1 {
			alone[axis] = c.middleAlone(b.Data, axis)
		}
	}
	result := c.f(b.Data)
	if result == nil || !slices.Equal(result.Shape(), shape) {
		return result // the pass says what is wrong with it
	}
	telling := false
	for axis, plane := range alone {
		if plane == nil {
			continue
		}
		differs, flat := compare(result.Index(axis, shape[axis]/2), plane)
		if differs {
			raw.Failf("volume: the function looks farther than the halo of %d along axis %d, so bricks would be wrong at their seams; "+
				"give a larger halo, or if it needs the whole volume, Load that", c.halo, axis)
		}
		telling = telling || !flat
	}
	if telling {
		c.passed++
	}
	return result
}

// middleAlone returns what the function makes of a brick's middle plane from its halo alone, or nil if it takes no such shape.
func (c *haloCheck) middleAlone(data *gpu.Array, axis int) (plane *gpu.Array) {
	middle := data.Shape()[axis] / 2
	part := data.Slice(axis, middle-c.halo, middle+c.halo+1)
	defer part.Free()
	_ = gpu.Try(func() {
		if result := c.f(part); result != nil && slices.Equal(result.Shape(), part.Shape()) {
			plane = result.Index(axis, c.halo)
		}
	})
	return plane
}

// compare reports whether two planes differ by more than rounding, and whether the first, which it frees, has one value.
func compare(a, b *gpu.Array) (differs, flat bool) {
	const rounding = 1e-5 // of the largest value: an FFT's depends on its length
	defer a.Free()
	largest := func(x *gpu.Array) float64 {
		x = raw.Then(x, x.Abs())
		finite := x.IsFinite()
		x = raw.Then(x, raw.Then(finite, gpu.Where(finite, x, 0)))
		return brick.Item(raw.Then(x, x.Max()))
	}
	mean := a.Mean()
	return largest(a.Sub(b)) > rounding*largest(a.As(a.DType())), largest(raw.Then(mean, a.Sub(mean))) == 0
}
