package levelset

import (
	"math"
	"math/bits"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A window is the intensities that map to 0 and 255.
type window struct {
	low, high float64
	// Where float32 cannot hold the input, it holds its place in the window. The input is offset + unit*values.
	shifted      bool
	offset, unit float64
}

func newWindow(t gpu.DType, low, high float64) window {
	if width := high - low; t.Size() > 2 && (t != gpu.Float32 || width <= 1e-30 || width >= 1e30) {
		return window{0, 255, true, low, width / 255}
	}
	return window{low, high, false, 0, 1}
}

// values returns the input as float32.
func (w window) values(data *gpu.Array) *gpu.Array {
	if !w.shifted {
		return data.As(gpu.Float32)
	}
	return chain(data, as(gpu.Float64), func(a *gpu.Array) *gpu.Array { return a.Sub(w.offset) },
		func(a *gpu.Array) *gpu.Array { return a.Div(w.unit) }, as(gpu.Float32))
}

// level returns the place of an intensity on the scale from 0 to 255.
func (w window) level(intensity float64) float64 {
	return ((intensity-w.offset)/w.unit - w.low) / (w.high - w.low) * 255
}

// coarse returns a number to add to each of n values and take away again. That rounds them just enough for their sum
// to be exact, and so the same in any order, unless they lie far outside the window.
func (w window) coarse(n int) float64 {
	const headroom = 2
	_, exponent := math.Frexp(max(math.Abs(w.low), math.Abs(w.high)))
	return math.Ldexp(1.5, exponent+bits.Len(uint(n))+headroom)
}

// readMask makes the mask 0 or 1, and returns the intensity of some voxel in it.
func (j *job) readMask() (sample float64) {
	if j.mask == nil {
		j.inside = j.voxels()
		return 0
	}
	j.mask = j.mapped(0, func(p part) *gpu.Array {
		mask := p.in[0].NotEqual(0)
		if count := int(brick.Item(mask.Sum())); count > 0 {
			flat := p.in[1].Reshape(mask.Len())
			defer flat.Free()
			j.inside, sample = j.inside+count, flat.At(int(brick.Item(mask.ArgMax())))
		}
		return mask
	}, j.mask, j.data)
	if j.inside == 0 {
		failf("the mask is 0 everywhere")
	}
	return sample
}

// filled returns the input, with fill outside the mask.
func (j *job) filled(fill float64) brick.Parts {
	return j.parts(func(p part) *gpu.Array { return masked(p.in[0], p.in[1], fill) }, j.data, j.mask)
}

// bounds returns the intensities that map to 0 and 255.
func (j *job) bounds() (low, high float64) {
	values, where := j.filled(j.readMask()), "the volume"
	if j.mask != nil {
		where = "within the mask the volume"
	}
	least, most, err := values.Range()
	switch {
	case must(math.IsNaN(least) || math.IsInf(least, 0) || math.IsInf(most, 0), err):
		finite := 0.0
		must(0, j.filled(0)(func(a *gpu.Array) {
			finite += brick.Item(chain(a, (*gpu.Array).IsFinite, func(a *gpu.Array) *gpu.Array { return a.Sum() }))
		}))
		failf("%s holds NaN or infinity in %.0f of its %d voxels; replace them with gpu.Where, or leave them out with Mask",
			where, float64(j.voxels())-finite, j.inside)
	case least == most:
		failf("%s is constant: every voxel is %g", where, least)
	case j.o.Low == j.o.High:
		return j.usualBounds(least, most)
	case j.o.High <= least || j.o.Low >= most:
		failf("the window %g to %g misses the volume's values, %g to %g", j.o.Low, j.o.High, least, most)
	}
	return j.o.Low, j.o.High
}

// usualBounds leaves out a thousandth of the voxels at each end, where that leaves a window which holds the user's start.
func (j *job) usualBounds(least, most float64) (low, high float64) {
	percents := []float64{0.1, 99.9}
	for i := 0; j.mask != nil && i < len(percents); i++ {
		// The voxels outside the mask come first.
		percents[i] = (100*float64(j.voxels()-j.inside) + percents[i]*float64(j.inside-1)) / float64(j.voxels()-1)
	}
	p := must(j.filled(least).Percentiles(j.data.Type, j.voxels(), percents...))
	if low, high = p[0], p[1]; low >= high {
		return least, most
	}
	for _, cut := range j.o.cuts() {
		if cut <= low {
			low = least
		} else if cut >= high {
			high = most
		}
	}
	return low, high
}

// quantise returns the input as whole numbers from 0 to 255.
func (j *job) quantise() *brick.Store {
	low, high := j.bounds()
	for _, cut := range j.o.cuts() {
		if cut <= low || cut > high {
			failf("the start divides two classes at %g, outside the intensities from %g to %g", cut, low, high)
		}
	}
	w := newWindow(j.data.Type, low, high)
	j.window = w
	return j.mapped(0, func(p part) *gpu.Array {
		var s raw.Scope
		defer s.Free()
		levels := s.Keep(s.Keep(s.Keep(w.values(p.in[0])).Sub(w.low)).Mul(255 / (w.high - w.low)))
		return s.Keep(levels.Add(0.5)).As(gpu.Uint8).Compute() // which saturates
	}, j.data)
}
