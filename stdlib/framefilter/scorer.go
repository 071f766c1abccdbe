package framefilter

import (
	"image"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A scorer judges the frames of one clip in turn.
type scorer struct {
	Options
	device *gpu.Device
	k      kernels
	given  picture // Options.Field

	plan    *plan
	fields  fields // those that frames share, unless onGPU follows them
	tracker tracker
	onGPU   *cudaTracker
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
	s.fields.mask.Free()
	s.onGPU.free()
}

func (s *scorer) setView(view bitmap, margin int) {
	s.fields.mask.Free()
	s.fields = sharedField(s.device, s.plan, view, margin, s.Ignore)
}

// tracks reports whether the field is found from the frames.
func (s *scorer) tracks() bool { return s.Mode == Tissue && s.Field == nil }

// prepare makes the plan for frames of a size, and their field if it does not depend on them.
func (s *scorer) prepare(size image.Point) {
	if s.plan != nil && s.plan.source == size {
		return
	}
	s.free()
	s.plan, s.fields, s.tracker, s.onGPU = newPlan(size, s.Size, s.BlockSize), fields{}, tracker{}, nil
	switch {
	case s.Field != nil:
		s.setView(s.given.markAbove(newBitmap(s.plan.work), 0), leastMargin)
	case s.Mode == WholeFrame && len(s.Ignore) == 0:
		s.fields = wholeFrame(s.plan)
	case s.Mode == WholeFrame:
		s.setView(fullBitmap(s.plan.work), leastMargin)
	}
}

// score judges a batch. If its frames are unrelated, each has a field of its own; they must then be in host memory.
func (s *scorer) score(b batch, unrelated bool) (found []judgement) {
	s.prepare(b.size)
	most := 1 << 28 // pixels at once, which bounds the memory
	if s.Method == IFF1 {
		most = 1 << 24
	}
	step := max(1, most/(pitchOf(s.plan.work.X)*s.plan.work.Y))
	for lo := 0; lo < b.count; lo += step {
		if part := b.part(lo, min(lo+step, b.count)); b.host != nil {
			found = append(found, s.scoreFromHost(part, unrelated)...)
		} else {
			found = append(found, s.scoreOnGPU(part)...)
		}
	}
	return found
}

// scoreFromHost finds fields on the host, since a GPU is sent no colours.
func (s *scorer) scoreFromHost(b batch, unrelated bool) (found []judgement) {
	placed := s.k.place(b)
	defer placed.device.Free()
	if !s.tracks() {
		return s.judge(placed, s.fields)
	}
	hits := hitsOf(b, s.plan)
	for i := range b.count {
		own := hits[i*rayCount:][:rayCount]
		if wider, moved := s.tracker.compare(own); wider || moved || unrelated {
			found = append(found, s.judge(placed.part(len(found), i), s.fields)...)
			s.tracker.add(s.plan, b.picture(i), own, moved || unrelated)
			s.setView(s.tracker.view, s.tracker.margin)
		}
	}
	return append(found, s.judge(placed.part(len(found), b.count), s.fields)...)
}

func (s *scorer) scoreOnGPU(b batch) []judgement {
	if !s.tracks() {
		return s.judge(b, s.fields)
	}
	if s.onGPU == nil {
		s.onGPU = newCUDATracker(s.k.(cudaKernels), s.plan, s.Ignore)
	}
	var temp raw.Scope
	defer temp.Free()
	return s.judge(b, s.onGPU.follow(&temp, b, s.Method == Laplacian))
}

// warmUp has the driver compile the kernels, for which a live clip's first frame would wait. Which ones run depends on
// whether the width is a multiple of 16.
func (s *scorer) warmUp() {
	side := pitchOf(s.BlockSize)
	for _, width := range []int{side, side + 1} {
		s.score(batch{count: 1, channels: 3, size: image.Pt(width, side), host: [][]byte{make([]byte, 3*width*side)}}, true)
	}
	s.free()
	s.plan, s.fields = nil, fields{}
}

// try is score for a clip, whose error must say where it stopped.
func (s *scorer) try(b batch, unrelated bool) (found []judgement, err error) {
	defer raw.Catch(&err)
	return s.score(b, unrelated), nil
}
