package dicom

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Read decodes the series into memory, and applies each frame's slope and intercept.
// Whole numbers stay whole; other results are float32, or float64 if exact is set or the stored type has over 16 bits.
func (s *Series) Read(exact bool) (*dense.File, error) {
	f := &dense.File{Format: "DICOM", Stored: s.t.String()}
	size, err := input.Product(s.frames, s.bytes())
	stored := int64(0)
	for _, o := range s.objects {
		stored += o.size
	}
	const perFrame = 256 // bytes of bookkeeping
	if err = cmp.Or(err, input.CheckExpansion(size, stored), input.Check(size+int64(s.frames)*perFrame)); err != nil {
		return nil, err
	}
	frames, err := s.arrange(f)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if err := s.decode(data, frames); err != nil {
		return nil, err
	}
	if f.Type, data, err = s.rescale(data, frames, exact); err != nil {
		return nil, err
	}
	f.SetData(data)

	first := s.objects[0]
	if scaling := first.number(doseScaling, 1); scaling != 1 {
		f.Warnf("the values are as stored; multiply them by %v, the dose grid scaling, for doses", scaling)
	}
	switch first.text(photometric) {
	case "MONOCHROME1":
		f.Warnf("the image is MONOCHROME1: its lowest values are meant to show as white")
	case "PALETTE COLOR":
		f.Warnf("the values are indices into a palette, which is not applied")
	}
	if s.repeated > 0 {
		f.Warnf("skipped %d of the files as copies of others", s.repeated)
	}
	return f, nil
}

// decode fills data with the frames, reading each file once.
func (s *Series) decode(data []byte, frames []frame) error {
	places := map[*object][]int{}
	for i, f := range frames {
		places[f.object] = append(places[f.object], i)
	}
	one := func(listed *object) error {
		o, err := parse(listed.path, true)
		if err != nil {
			return err
		}
		g, count, err := o.grid()
		if err != nil || g != s.grid || count != len(places[listed]) {
			return errors.New("it changed while it was being read")
		}
		decode, err := o.decoder(g, count)
		for _, i := range places[listed] {
			if err == nil {
				err = decode(data[i*g.bytes():][:g.bytes()], frames[i].index)
			}
		}
		return err
	}
	if len(s.objects) == 1 {
		return one(s.objects[0])
	}
	errs := make([]error, len(s.objects))
	parallel.For(len(s.objects), 1, func(i, _ int) { errs[i] = input.Failure(s.objects[i].path, one(s.objects[i])) })
	return cmp.Or(errs...)
}

func (s *Series) rescale(data []byte, frames []frame, exact bool) (gpu.DType, []byte, error) {
	if !slices.ContainsFunc(frames, func(f frame) bool { return f.slope != 1 || f.intercept != 0 }) {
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
	fractional := func(f frame) bool { return f.slope != math.Trunc(f.slope) || f.intercept != math.Trunc(f.intercept) }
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
