package framefilter

import (
	"image"
	"math"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A scorer judges the frames of one clip in turn.
type scorer struct {
	Options
	device *gpu.Device
	k      kernels
	given  picture // Options.Field

	plan    *plan
	field   *field
	tracker tracker
}

// A judgement is what is found of one frame.
type judgement struct {
	score       float64
	informative bool
	passes      func(block int) bool // nil if the method has no blocks
	field       *field
}

func newScorer(d *gpu.Device, o Options) (*scorer, error) {
	o, err := o.settled()
	if err != nil {
		return nil, err
	}
	s := &scorer{Options: o, device: d, k: kernelsFor(d)}
	if o.Field != nil {
		var temp raw.Scope
		defer temp.Free()
		s.given = frameOf(&temp, temp.Keep(temp.Keep(temp.Keep(o.Field.To(gpu.CPU())).NotEqual(0)).As(gpu.Uint8))).picture(0)
		s.given.bytes = append([]byte{}, s.given.bytes...)
	}
	return s, nil
}

func (s *scorer) free() {
	s.plan.free()
	s.field.free()
}

func (s *scorer) setView(view bitmap, margin int) {
	s.field.free()
	s.field = newField(s.device, s.plan, view, margin, s.Ignore)
}

// tracks reports whether the field is found from the frames.
func (s *scorer) tracks() bool { return s.Mode == Tissue && s.Field == nil }

// prepare makes the plan for frames of a size, and their field if it does not depend on them.
func (s *scorer) prepare(size image.Point) {
	if s.plan != nil && s.plan.source == size {
		return
	}
	s.free()
	s.plan, s.field, s.tracker = newPlan(size, s.Size, s.BlockSize), nil, tracker{}
	switch {
	case s.Field != nil:
		s.setView(s.given.markAbove(newBitmap(s.plan.work), 0), leastMargin)
	case s.Mode == WholeFrame && len(s.Ignore) == 0:
		s.field = wholeFrame(s.plan)
	case s.Mode == WholeFrame:
		s.setView(picture{image.Pt(1, 1), 1, []byte{1}}.markAbove(newBitmap(s.plan.work), 0), leastMargin)
	}
}

// score judges a batch. If its frames are unrelated, each has a field of its own.
func (s *scorer) score(b batch, unrelated bool) (found []judgement) {
	s.prepare(b.size)
	placed, owner := b, s.k // the field is found from the colours, wherever they are
	if b.host != nil {
		placed, owner = s.k.place(b), cpuKernels{}
		defer placed.device.Free()
	}
	if !s.tracks() {
		return s.judge(placed)
	}
	defer func() { placed.scaled.Free() }()
	hits := owner.rays(b, s.plan)
	for i := range b.count {
		own := hits[i*rayCount:][:rayCount]
		if wider, moved := s.tracker.compare(own); wider || moved || unrelated {
			frame := owner.survey(b.part(i, i+1), s.plan)
			placed = s.k.ahead(placed, s.plan)
			found = append(found, s.judge(placed.part(len(found), i))...)
			s.tracker.add(s.plan, frame, own, moved || unrelated)
			s.setView(s.tracker.view, s.tracker.margin)
		}
	}
	return append(found, s.judge(placed.part(len(found), b.count))...)
}

const mostWork, mostFloats = 1 << 28, 1 << 24 // pixels at once, which bounds the memory

// judge scores frames that share the present field.
func (s *scorer) judge(b batch) []judgement {
	limit := mostWork
	if s.Method == IFF1 {
		limit = mostFloats
	}
	if half := b.count / 2; half > 0 && b.count*pitchOf(s.plan.work.X)*s.plan.work.Y > limit {
		return append(s.judge(b.part(0, half)), s.judge(b.part(half, b.count))...)
	} else if b.count == 0 {
		return nil
	}
	found := make([]judgement, b.count)
	switch s.Method {
	case IFF2:
		s.connectedBlocks(found, b)
	case IFF1:
		s.isolatedPixels(found, b)
	case Laplacian:
		s.laplacianVariance(found, b)
	}
	for i := range found {
		if found[i].field = s.field; s.Threshold > 0 {
			found[i].informative = found[i].score >= s.Threshold
		}
	}
	return found
}

// edges returns the bits of the method's edge pixels.
func (s *scorer) edges(b batch) *gpu.Array {
	if s.Method != IFF1 {
		return s.k.edges(b, s.plan, s.field.mask, edgeLimit(s.EdgeThreshold))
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
	return s.k.canny(smooth, s.plan, s.field.mask, leastGradient*leastGradient)
}

func (s *scorer) connectedBlocks(found []judgement, b batch) {
	bits := s.edges(b)
	defer bits.Free()
	all, limit := s.k.tally(bits, s.plan, s.plan.blocks, launch.FrameLinks), int32(square(s.BlockThreshold))
	for i := range found {
		sums, passed := all[i*len(s.field.counted):], 0
		for block, counted := range s.field.counted {
			if counted && sums[block] > limit {
				passed++
			}
		}
		found[i] = judgement{score: float64(passed) / float64(max(s.field.blocks, 1)), passes: func(block int) bool { return sums[block] > limit }}
	}
}

func (s *scorer) isolatedPixels(found []judgement, b batch) {
	const clearBelow, blurredAbove = 2, 5 // percent of the edge pixels that are isolated
	bits := s.edges(b)
	defer bits.Free()
	columns, wide := s.plan.blocks.columns, s.plan.blocks.widened()
	allEdges, allIsolated := s.k.tally(bits, s.plan, wide, launch.FrameEdgePixels), s.k.tally(bits, s.plan, wide, launch.FrameIsolatedPixels)
	within := func(block int) int { return (block/columns+1)*wide.columns + block%columns + 1 }
	for i := range found {
		edges, isolated := allEdges[i*wide.count():][:wide.count()], allIsolated[i*wide.count():][:wide.count()]
		passes := func(block int) bool { return 100*int(isolated[within(block)]) < clearBelow*int(edges[within(block)]) }
		lead := 0 // of the clear blocks over the others that have edges
		for block := range s.field.counted {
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
		found[i] = judgement{score: 100 - ratio, informative: ratio < clearBelow || ratio <= blurredAbove && lead > 0, passes: passes}
	}
}

func (s *scorer) laplacianVariance(found []judgement, b batch) {
	grey := s.k.grey(b, s.plan)
	defer grey.Free()
	rows, n := s.k.laplacian(grey, s.plan, s.field.mask), float64(max(s.field.pixels, 1))
	for i := range found {
		var sum, squares int64
		for y := i * s.plan.work.Y; y < (i+1)*s.plan.work.Y; y++ {
			sum, squares = sum+rows[2*y], squares+rows[2*y+1]
		}
		mean := float64(sum) / n
		found[i].score = max(0, float64(squares)/n-mean*mean)
	}
}

// warmUp has the driver compile the kernels, for which a live clip's first frame would wait. Which ones run depends on
// whether the width is a multiple of 16.
func (s *scorer) warmUp() {
	side := pitchOf(s.BlockSize)
	for _, width := range []int{side, side + 1} {
		s.score(batch{count: 1, channels: 3, size: image.Pt(width, side), host: [][]byte{make([]byte, 3*width*side)}}, true)
	}
	s.free()
	s.plan, s.field = nil, nil
}

// try is score for a clip, whose error must say where it stopped.
func (s *scorer) try(b batch, unrelated bool) (found []judgement, err error) {
	defer raw.Catch(&err)
	return s.score(b, unrelated), nil
}
