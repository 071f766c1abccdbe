package dicom

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Read decodes the series into memory, and applies each frame's tables, slope and intercept.
// Whole numbers stay whole; other results are float32, or float64 if exact is set or the stored type has over 16 bits.
func (s *Series) Read(exact bool) (f *dense.File, err error) {
	first := s.frames[0].object
	stored, _, _ := first.grid()
	f = &dense.File{Format: "DICOM", Stored: stored.t.String(), Header: dense.Header{Type: s.t}}
	places := s.places(s.frames)
	if places == nil {
		places = s.unplaced(f)
	}
	var data []byte
	if s.frames[0].segment > 0 && !first.isFractional() {
		s.arrange(f, places, 1)
		data, _, err = s.paint(places)
	} else {
		s.arrange(f, places, len(places[0]))
		f.Type, data, err = s.decode(places, exact)
	}
	if err == nil {
		data, err = s.even(f, data, places)
	}
	if err != nil {
		return nil, err
	}
	f.SetData(data)
	if first.isNegative() {
		f.Warnf("the image is MONOCHROME1, so its values were turned over: the highest is white")
	}
	if s.copies > 0 {
		f.Warnf("skipped %d of the files as copies of others", s.copies)
	}
	return f, nil
}

// unplaced returns frames that have no positions as one place, if their times differ, and otherwise as a stack.
func (s *Series) unplaced(f *dense.File) [][]*frame {
	first, last := s.frames[0], s.frames[len(s.frames)-1]
	time := func(f *frame) float64 { return f.object.group(f.index, frameContent).binary(temporalIndex, 0) }
	xRays := first.object == last.object && (s.Modality == "XA" || s.Modality == "RF")
	if last.milliseconds > first.milliseconds || time(last)-time(first) == float64(len(s.frames)-1) || xRays {
		return [][]*frame{s.frames}
	} else if first.object != last.object {
		f.Warnf("the slices give no positions, so they are in the order in which they were taken")
	}
	return slices.Collect(slices.Chunk(s.frames, 1))
}

func (s *Series) alloc(planes int) ([]byte, error) {
	size, err := input.Product(planes, s.bytes())
	if err != nil {
		return nil, err
	}
	return input.Alloc(size)
}

// decode returns the values of the frames, time after time.
func (s *Series) decode(places [][]*frame, exact bool) (gpu.DType, []byte, error) {
	var frames []*frame
	plane := map[*frame]int{}
	for time := range places[0] {
		for _, place := range places {
			plane[place[time]], frames = len(frames), append(frames, place[time])
		}
	}
	data, err := s.alloc(len(frames))
	if err != nil {
		return s.t, nil, err
	}
	if err := s.decodeFrames(frames, func(f *frame, values []byte) { copy(data[plane[f]*s.bytes():], values) }); err != nil {
		return s.t, nil, err
	}
	return s.rescale(data, frames, exact)
}

func (s *Series) rescale(data []byte, frames []*frame, exact bool) (gpu.DType, []byte, error) {
	if !slices.ContainsFunc(frames, func(f *frame) bool { return f.slope != 1 || f.intercept != 0 }) {
		return s.t, data, nil
	}
	scratch := make([][]float64, parallel.Workers())
	each := func(visit func(i int, values []float64)) {
		parallel.ForWorker(len(frames), 1, func(worker, i, _ int) {
			values := slices.Grow(scratch[worker][:0], s.values())[:s.values()]
			scratch[worker] = values
			dense.Convert(values, data[i*s.bytes():][:s.bytes()], s.t)
			slope, intercept := frames[i].slope, frames[i].intercept
			for k, x := range values {
				values[k] = float64(x*slope) + intercept
			}
			visit(i, values)
		})
	}
	if err := input.Check(8 * int64(s.values()) * int64(min(len(frames), len(scratch)))); err != nil {
		return s.t, nil, err
	}
	t := gpu.Float64
	if !exact && s.t.Size() <= 2 {
		t = gpu.Float32
	}
	fractional := func(f *frame) bool { return f.slope != math.Trunc(f.slope) || f.intercept != math.Trunc(f.intercept) }
	if !dense.IsFloat(s.t) && !slices.ContainsFunc(frames, fractional) {
		reach := make([]float64, len(frames)) // of each frame's values from -0.5, the middle of a signed range
		each(func(i int, values []float64) { reach[i] = max(slices.Max(values)+0.5, -0.5-slices.Min(values)) })
		switch most := slices.Max(reach); {
		case most < 1<<15:
			t = gpu.Int16
		case most < 1<<31:
			t = gpu.Int32
		default:
			t = gpu.Float64
		}
	}
	out := data
	if t.Size() != s.t.Size() {
		var err error
		if out, err = input.Alloc(int64(len(frames) * s.values() * t.Size())); err != nil {
			return t, nil, err
		}
	}
	each(func(i int, values []float64) { dense.Store(out[i*s.values()*t.Size():], t, values) })
	return t, out, nil
}
