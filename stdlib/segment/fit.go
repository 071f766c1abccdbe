package segment

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A region is a field on a box of the scan's voxels, which is positive within a label.
type region struct {
	box
	field *gpu.Array
}

func (r *region) Free() { r.field.Free() }

// pull returns how far values are on the inside of the middle between two local means, where contrast is the inner less
// the outer. It fades where that is lost in the noise, and never outweighs a neighbourhood that is all of one side.
func pull(values, middle, contrast raw.Term) raw.Term {
	const faint, strength = 2, 0.9
	return values.Sub(middle).Mul(contrast).Div(contrast.Square().Add(faint*faint)).Clamp(-0.5, 0.5).Mul(strength)
}

// fit moves the border of a growth to where the image changes, by threshold dynamics with local means.
func (s *Segmenter) fit(v *view, g *growth, label int, m marks) *region {
	const (
		steps      = 5
		outwards   = 3    // of them may add any cell, and the rest only those on the slope of an edge
		margin     = 6    // units that the border and the means reach beyond the growth
		meansReach = 2    // the standard deviation of their window
		markReach  = 1.2  // the same, of a mark's own sway over its neighbours,
		markSway   = 0.35 // and its height
	)
	var temp raw.Scope
	defer temp.Free()
	var rivals []int
	for other, cells := range m {
		if other != label {
			rivals = append(rivals, cells...)
		}
	}
	own := v.mask(&temp, m[label])
	inside := own.Maximum(g.inside).Compute()
	low, high := ndimage.Bounds(inside.A)
	var cells box
	part := window{cell: v.cell}
	for k, n := range v.shape() {
		reach := int(math.Ceil(margin / v.Steps[k]))
		cells.low[k], cells.high[k] = max(low[k]-reach, 0), min(high[k]+reach, n)
		part.low[k], part.high[k] = v.low[k]+cells.low[k]*v.cell[k], min(v.low[k]+cells.high[k]*v.cell[k], v.high[k])
	}
	own, inside = cells.of(own), cells.of(inside)
	rival, image := cells.of(v.mask(&temp, rivals)), cells.of(temp.Borrow(v.image).Add(v.smoothed)).Div(2).Compute()
	sway := v.Blur(own.Sub(rival), markReach).Mul(markSway*math.Pow(math.Sqrt(2*math.Pi)*markReach, v.Rank())).Clamp(-markSway, markSway)
	all, sloping := v.Blur(image, meansReach), cells.of(temp.Borrow(v.crossing)).Greater(2*leastBeside)
	var lean, middle, contrast, field raw.Term
	for step := range steps {
		share, sum := v.Blur(inside, meansReach), v.Blur(inside.Mul(image), meansReach)
		// Where a side has no cells, its mean is that of all.
		const little = 1e-3
		inner, outer := sum.Add(all.Mul(little)).Div(share.Add(little)), sum.Sub(all.Mul(1+little)).Div(share.Sub(1+little))
		lean, middle, contrast = v.Blur(inside, 1).Sub(0.5).Add(sway), inner.Add(outer).Div(2), inner.Sub(outer)
		if field = lean.Add(pull(image, middle, contrast)); step >= outwards {
			field = field.Minimum(inside.Maximum(sloping))
		}
		field.Compute()
		inside = field.Greater(0).As(gpu.Float32).Sub(rival).Maximum(own).Compute()
	}
	joined := temp.Term(ndimage.Reconstruct(own.A, inside.A, ndimage.ReconstructOptions{Touching: ndimage.Corners}))
	islands := inside.Greater(joined)
	if product(v.cell) == 1 {
		return &region{part.box, islands.Choose(0, field).Out()}
	}
	values := s.values(&temp, part).Div(v.noise)
	fine := func(t raw.Term) raw.Term { return temp.Term(ndimage.Resize(t.A, ndimage.Linear, values.A.Shape()...)) }
	// A voxel is noisier than a cell.
	var sigmas []float64
	for _, n := range v.cell {
		sigmas = append(sigmas, float64(n-1)/4)
	}
	values = temp.Term(ndimage.Gaussian(values.A, sigmas...))
	field = fine(islands.Choose(-0.5, lean)).Add(pull(values, fine(middle), fine(contrast)))
	return &region{part.box, field.Crop(make([]int, 3), []int{part.high[0] - part.low[0], part.high[1] - part.low[1], part.high[2] - part.low[2]}).Out()}
}
