package arfi

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// MapField returns the shear speed at each depth and column of a displacement field, which is as [MeasureField] takes it.
//
// At each place it correlates the motion half of FieldOptions.Span before it with that as far beyond, and averages those
// correlations over half a Span. Their peak gives the delay, and its height the quality. Each delay is judged by the times that
// both traces have, so a record that cuts the pulse does not shorten it. With a DepthStep it does the same in depth,
// so that a wave which slants is not taken for a faster one. Places in the push, near the sides, or whose span the wave's crest
// does not cross within the record are invalid. Method is not used.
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
	step := max(batchWork/(16*2*m.upsampling*length(field, -2)*(end-first)), 2*halo, 1)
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
	r := &Result{Quality: v.doubted(s.Keep(gpu.Concat(0, qualities.Scope...)), m.down)}
	r.Speed = Gate(s.Keep(gpu.Concat(0, speeds.Scope...)), r.Quality, o)
	r.Modulus = Modulus(r.Speed, o)
	return r, nil
}

type mapper struct {
	FieldOptions
	period, sign float64
	upsampling   int       // the delays to a frame that are compared, before a parabola finds the peak between them
	across, down int       // half the span, in columns and in depths
	ways         []float64 // for each column 1 or -1, as the wave runs there, or 0 where it is not followed
}

func (f FieldOptions) mapper(v *view, period float64) *mapper {
	f.Span = cmp.Or(f.Span, 2*min(1, 8*f.Pitch))
	within("Span", f.Span, 0, 1e4*f.Pitch, " mm")
	within("DepthStep", f.DepthStep, 0, 1e3, " mm")
	columns, push := len(v.smooth), v.push()
	m := &mapper{FieldOptions: f, period: period, sign: v.sign, across: min(max(1, int(math.Round(f.Span/2/f.Pitch))), (columns-1)/2)}
	const delaysPerCycle = 8
	m.upsampling = int(math.Ceil(delaysPerCycle / max(2, period)))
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
	c := correlate(&s, k(Spline(traces, Options{Upsampling: m.upsampling})), m.down|1, m.across|1)
	slowness := func(axis, half int, step float64) (inSecondsPerMetre, likeness *gpu.Array) {
		delays, likeness := c.delays(axis, half)
		return k(delays.Mul(1e3 / (float64(m.upsampling) * m.FrameRate * step * 2 * float64(half)))), likeness
	}

	sideways, likeness := slowness(1, m.across, m.Pitch)
	sideways = k(sideways.Mul(ways))
	total := sideways
	if m.down > 0 {
		downwards, _ := slowness(0, m.down, m.DepthStep)
		total = k(sideways.Hypot(downwards))
	}
	// A wave runs from the push, more across than down, and not so fast that it is the whole organ's motion.
	sound := k(k(k(sideways.Mul(2)).Greater(total)).And(k(k(sideways.Mul(2 * float64(m.across) * m.Pitch * 1e-3 * m.FrameRate)).Greater(0.5))))
	// The record holds the crest all along the span. The flanks alone of a pulse that spreads have other speeds.
	traces = k(ndimage.Uniform(k(traces.Mul(m.sign)), m.down|1, 1, 1))
	held := k(k(k(traces.ArgMax(-1)).Less(float64(frames) - max(3, 2*m.period))).And(k(clearOfCrest(&s, traces, 0).And(clearOfCrest(&s, traces, frames-1)))))
	sound = k(sound.And(k(ndimage.Erode(held, k(ndimage.Box(1, 2*m.across+1))))))
	return gpu.Where(sound, k(total.Pow(-1)), math.NaN()).Compute(), gpu.Where(sound, likeness, 0).Compute()
}
