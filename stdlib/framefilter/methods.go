package framefilter

import (
	"math"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// judge scores frames within their fields.
func (s *scorer) judge(b batch, f fields) []judgement {
	if b.count == 0 {
		return nil
	}
	found := make([]judgement, b.count)
	switch s.Method {
	case IFF2:
		s.connectedBlocks(found, b, f)
	case IFF1:
		s.isolatedPixels(found, b, f)
	case Laplacian:
		s.laplacianVariance(found, b, f)
	}
	if s.Threshold > 0 {
		for i := range found {
			found[i].informative = found[i].score >= s.Threshold
		}
	}
	return found
}

// edges returns the bits of the method's edge pixels.
func (s *scorer) edges(b batch, mask *gpu.Array) *gpu.Array {
	if s.Method != IFF1 {
		return s.k.edges(b, s.plan, mask, edgeLimit(s.EdgeThreshold))
	}
	const radius, leastGradient = 3, 10
	bell, total := make([]float64, 2*radius+1), 0.0
	for i := range bell {
		bell[i] = math.Exp(-float64((i-radius)*(i-radius)) / 2)
		total += bell[i]
	}
	for i := range bell {
		bell[i] /= total
	}
	var temp raw.Scope
	defer temp.Free()
	smooth := temp.Keep(ndimage.Separable(temp.Keep(s.k.grey(b, s.plan)), ndimage.Replicate, nil, bell, bell))
	return s.k.canny(smooth, s.plan, mask, leastGradient*leastGradient)
}

func (s *scorer) connectedBlocks(found []judgement, b batch, f fields) {
	bits := s.edges(b, f.mask)
	defer bits.Free()
	all, limit := s.k.tally(bits, s.plan, s.plan.blocks, launch.FrameLinks), int32(square(s.BlockThreshold))
	for i := range found {
		field, sums, passed := f.of(i), all[i*s.plan.blocks.count():], 0
		for block, counted := range field.counted {
			if counted && sums[block] > limit {
				passed++
			}
		}
		found[i] = judgement{score: float64(passed) / float64(max(field.blocks, 1)), passes: func(block int) bool { return sums[block] > limit }, field: field}
	}
}

func (s *scorer) isolatedPixels(found []judgement, b batch, f fields) {
	const clearBelow, blurredAbove = 2, 5 // percent of the edge pixels that are isolated
	bits := s.edges(b, f.mask)
	defer bits.Free()
	columns, wide := s.plan.blocks.columns, s.plan.blocks.widened()
	allEdges, allIsolated := s.k.tally(bits, s.plan, wide, launch.FrameEdgePixels), s.k.tally(bits, s.plan, wide, launch.FrameIsolatedPixels)
	within := func(block int) int { return (block/columns+1)*wide.columns + block%columns + 1 }
	for i := range found {
		edges, isolated := allEdges[i*wide.count():][:wide.count()], allIsolated[i*wide.count():][:wide.count()]
		passes := func(block int) bool { return 100*int(isolated[within(block)]) < clearBelow*int(edges[within(block)]) }
		lead := 0 // of the clear blocks over the others that have edges
		for block := range s.plan.blocks.count() {
			if passes(block) {
				lead++
			} else if edges[within(block)] > 0 {
				lead--
			}
		}
		ratio := 100.0
		if n := sumOf(edges); n > 0 {
			ratio = 100 * float64(sumOf(isolated)) / float64(n)
		}
		found[i] = judgement{score: 100 - ratio, informative: ratio < clearBelow || ratio <= blurredAbove && lead > 0, passes: passes, field: f.of(i)}
	}
}

func (s *scorer) laplacianVariance(found []judgement, b batch, f fields) {
	grey := s.k.grey(b, s.plan)
	defer grey.Free()
	rows := s.k.laplacian(grey, s.plan, f.mask)
	for i := range found {
		var sum, squares int64
		for y := i * s.plan.work.Y; y < (i+1)*s.plan.work.Y; y++ {
			sum, squares = sum+rows[2*y], squares+rows[2*y+1]
		}
		found[i].field = f.of(i)
		n := float64(max(found[i].field.pixels, 1))
		mean := float64(sum) / n
		found[i].score = max(0, float64(squares)/n-mean*mean)
	}
}
