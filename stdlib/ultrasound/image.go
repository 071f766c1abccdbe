package ultrasound

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// BMode returns the envelope of one frame in dB below its brightest pixel, and no lower than -dynamicRange, with true lengths
// as [Images.Place] gives them. Negative frames count from the last.
func (m *Images) BMode(frame int, dynamicRange float64) *volume.Volume {
	within("the dynamic range", dynamicRange, 1, 300, " dB")
	var s raw.Scope
	defer s.Free()
	envelope := s.Keep(s.Keep(m.IQ.Index(0, frame)).Abs())
	brightest := s.Keep(s.Keep(envelope.Max()).Maximum(math.SmallestNonzeroFloat32))
	return m.Place(s.Keep(s.Keep(s.Keep(envelope.Div(brightest)).Log10()).Mul(20)).Maximum(-dynamicRange).Compute())
}

// Place returns values with the axes (depth, lateral) or (frames, depth, lateral) as a volume whose x is lateral and whose y
// is depth, so that pictures and files have true lengths. It panics unless the grid is an even rectangle.
func (m *Images) Place(values *gpu.Array) *volume.Volume {
	shape, want := values.Shape(), m.Grid.shape()
	if len(shape) < 2 || len(shape) > 3 || !slices.Equal(shape[len(shape)-2:], want) {
		raw.Failf("ultrasound: Place wants a value for each of %v pixels, in one or more frames; have shape %v", want, shape)
	}
	v := &volume.Volume{Data: values, Geometry: volume.Geometry{FileUnit: "mm"}}
	if len(shape) == 3 {
		if v.Spacing, v.Direction = []float64{1}, make([][3]float64, 1); m.Setup.PRF > 0 {
			v.Spacing[0], v.TimeUnit = 1e3/m.Setup.FrameRate(), "ms"
		}
	}
	for k, axis := range []*gpu.Array{m.Grid.Depth, m.Grid.Lateral} {
		places, step, direction := axis.Float64s(), 1.0, [3]float64{}
		if last := len(places) - 1; last > 0 {
			step = (places[last] - places[0]) / float64(last)
		}
		for i, place := range places {
			if !m.Grid.isRectangle() || !(math.Abs(place-places[0]-float64(i)*step) < math.Abs(step)/100) {
				raw.Failf("ultrasound: only a rectangle of evenly spaced pixels has true lengths; beamform onto one, as from Setup.Cover")
			}
		}
		direction[1-k], v.Origin[1-k] = math.Copysign(1, step), places[0]
		v.Spacing, v.Direction = append(v.Spacing, math.Abs(step)), append(v.Direction, direction)
	}
	return v
}
