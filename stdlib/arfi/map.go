package arfi

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/fft"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// MapField returns the shear speed at each depth and column of a displacement field, which is as [MeasureField] takes it.
//
// At each place it correlates the motion half of FieldOptions.Span before it with that as far beyond, and averages those
// correlations over half a Span. Their peak gives the delay, and its height the quality. With a DepthStep it does the same in depth,
// so that a wave which slants is not taken for a faster one. Places in the push, near the sides, or that the wave does not pass
// within the record are invalid. Method is not used.
func MapField(ctx context.Context, field *gpu.Array, f FieldOptions) (_ *Result, err error) {
	defer raw.Catch(&err)
	var s, speeds, qualities raw.Scope
	defer s.Free()
	defer speeds.Free()
	defer qualities.Free()
	field = inPrecision(&s, "MapField", field, axis{"lateral", 3}, axis{"time", 12})
	if len(field.Shape()) > 3 || field.Len() == 0 {
		return nil, fmt.Errorf("arfi: MapField wants the axes (depth, lateral, time), have shape %v", field.Shape())
	}
	o, period := f.settled(length(field, -1))
	field = s.Keep(field.Reshape(-1, length(field, -2), length(field, -1)))
	v, err := survey(field, period)
	if err != nil {
		return nil, err
	}
	m := f.mapper(v, period)
	depths, first, end := field.Shape()[0], 0, length(field, -1)
	if !f.Directional && f.From == f.To {
		_, to := v.stretch()
		first, end = v.passage(v.push(), to)
	}
	task := progress.Start(ctx, "speed map", "depths", depths)
	defer task.Finish()
	halo := 2 * m.down
	step := max(batchWork/(16*2*lagPoints*length(field, -2)*(end-first)), 2*halo, 1)
	for top := 0; top < depths; top += step {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		bottom := min(top+step, depths)
		above := min(top, halo)
		speed, quality := m.rows(s.Keep(s.Keep(field.Slice(0, top-above, min(bottom+halo, depths))).Slice(2, first, end)))
		speeds.Keep(raw.Then(speed, speed.Slice(0, above, above+bottom-top)))
		qualities.Keep(raw.Then(quality, quality.Slice(0, above, above+bottom-top)))
		task.Set(bottom)
	}
	r := &Result{Quality: v.doubted(s.Keep(gpu.Concat(0, qualities.Scope...)))}
	r.Speed = Gate(s.Keep(gpu.Concat(0, speeds.Scope...)), r.Quality, o)
	r.Modulus = Modulus(r.Speed, o)
	return r, nil
}

// lagPoints to a frame are compared, before a parabola finds the peak between them.
const lagPoints = 4

type mapper struct {
	FieldOptions
	period, sign float64
	across, down int       // half the span, in columns and in depths
	ways         []float64 // for each column 1 or -1, as the wave runs there, or 0 where it is not followed
}

func (f FieldOptions) mapper(v *view, period float64) *mapper {
	f.Span = cmp.Or(f.Span, 2*min(1, 8*f.Pitch))
	within("Span", f.Span, 0, 1e4*f.Pitch, " mm")
	within("DepthStep", f.DepthStep, 0, 1e3, " mm")
	columns, push := len(v.smooth), v.push()
	m := &mapper{FieldOptions: f, period: period, sign: v.sign, across: min(max(1, int(math.Round(f.Span/2/f.Pitch))), (columns-1)/2)}
	if f.DepthStep > 0 {
		m.down = int(min(max(1, math.Round(f.Span/2/f.DepthStep)), float64((len(v.faint)-1)/2)))
	}
	from, to := f.stretch(v)
	margin := min(max(from-push, push-from), v.pushWidth(push))
	m.ways = numeric.Tabulate(columns, func(x int) float64 {
		switch {
		case x < m.across || x >= columns-m.across || v.cutShort:
			return 0
		case x-m.across >= min(from, to) && x+m.across <= max(from, to):
			return math.Copysign(1, float64(to-from))
		case f.From == f.To && max(x-push, push-x)-m.across >= margin:
			return math.Copysign(1, float64(x-push))
		}
		return 0
	})
	return m
}

// rows returns the speed and the quality in some depths.
func (m *mapper) rows(field *gpu.Array) (speed, quality *gpu.Array) {
	var s raw.Scope
	defer s.Free()
	k, d, t := s.Keep, field.Device(), field.DType()
	if m.Mode == Velocity {
		field = k(field.Diff(-1))
	}
	field = k(gpu.Where(k(field.IsFinite()), field, 0))
	ways, frames := table(&s, d, t, m.ways), length(field, -1)
	if m.Directional {
		onwards := k(Directional(field, 1))
		field = k(gpu.Where(k(k(ways.Reshape(-1, 1)).Less(0)), k(field.Sub(onwards)), onwards))
	}
	traces := k(lowPass(field, m.period))
	traces = k(traces.Sub(k(k(traces.Mean(-1)).Reshape(ending(traces, 1, 1)...))))
	norms, long := k(k(traces.Norm(-1)).Reshape(ending(traces, 1, 1)...)), 2*fft.FastLength(frames)
	spectra := k(fft.ForwardReal(k(k(traces.Div(k(gpu.Where(k(norms.Equal(0)), 1, norms)))).PadWith(0, 0, 0, 0, 0, 0, long-frames)), -1))

	sideways, likeness := m.slowness(&s, spectra, 1, m.across, m.Pitch)
	sideways = k(sideways.Mul(ways))
	total := sideways
	if m.down > 0 {
		downwards, _ := m.slowness(&s, spectra, 0, m.down, m.DepthStep)
		total = k(sideways.Hypot(downwards))
	}
	crests := k(k(k(ndimage.Uniform(k(traces.Mul(m.sign)), m.down|1, 3, 1)).ArgMax(-1)).As(t))
	crests = k(ndimage.Dilate(crests, k(ndimage.Box(1, 2*m.across+1))))
	// A wave runs from the push, more across than down, and not so fast that it is the whole organ's motion.
	sound := k(k(k(sideways.Mul(2)).Greater(total)).And(k(k(sideways.Mul(2 * float64(m.across) * m.Pitch * 1e-3 * m.FrameRate)).Greater(0.5))))
	sound = k(sound.And(k(crests.Less(float64(frames) - max(3, 2*m.period)))))
	return gpu.Where(sound, k(total.Pow(-1)), math.NaN()).Compute(), gpu.Where(sound, likeness, 0).Compute()
}

// slowness returns the delay along an axis in s/m, from places so many steps before and after each, and how alike they are.
func (m *mapper) slowness(s *raw.Scope, spectra *gpu.Array, axis, half int, step float64) (slowness, likeness *gpu.Array) {
	k, n := s.Keep, spectra.Shape()[axis]
	cross := k(k(k(spectra.Slice(axis, 0, n-2*half)).Conj()).Mul(k(spectra.Slice(axis, 2*half, n))))
	cross = k(cross.Pad(gpu.Replicate, (1-axis)*half, axis*half, 0))
	mean := func(a *gpu.Array) *gpu.Array { return k(ndimage.Uniform(k(a), m.down|1, m.across|1, 1)) }
	bins := length(cross, -1)
	points := lagPoints * 2 * (bins - 1)
	cross = k(k(gpu.Complex(mean(cross.Real()), mean(cross.Imag()))).PadWith(0, 0, 0, 0, 0, 0, points/2+1-bins))
	correlations := k(k(fft.InverseReal(cross, points, -1)).Roll(-1, points/2))
	best := k(k(k(correlations.ArgMax(-1)).Clamp(1, points-2)).Reshape(ending(correlations, 1, 1)...))
	at := func(offset int) *gpu.Array { return k(correlations.TakeAlong(-1, k(best.Add(offset)))) }
	early, peak, late := at(-1), at(0), at(1)
	lag := k(k(k(early.Sub(late)).Div(k(k(k(early.Add(late)).Sub(k(peak.Mul(2)))).Mul(2)))).Add(k(k(best.As(peak.DType())).Sub(points / 2))))
	shape, scale := spectra.Shape()[:2], 1e3/(lagPoints*m.FrameRate*step*2*float64(half))
	return k(k(lag.Reshape(shape...)).Mul(scale)), k(k(k(peak.Reshape(shape...)).Mul(lagPoints)).Minimum(1))
}
