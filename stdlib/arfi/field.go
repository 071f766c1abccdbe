package arfi

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/fft"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Field returns the displacement in µm from the first frame, with the axes (..., depths, lines, frames), of what [Track]
// takes with the axes (..., lines, frames, samples). There is a depth for each window, averaged with its neighbours over
// Options.BoxDepth.
func Field(signal *gpu.Array, o Options) *gpu.Array {
	checkAxes("Field", signal, axis{"lines", 1}, axis{"frames", 2}, axis{"samples", 1})
	var s raw.Scope
	defer s.Free()
	o = o.settled()
	shifts, coefficients := o.track(signal, o.windowsIn("Field", signal))
	coefficients.Free()
	mean := s.Keep(smooth(s.Keep(shifts), -1, slices.Repeat([]float64{1}, o.boxWindows(length(shifts, -1)|1))))
	n := len(mean.Shape()) - 3
	return o.accumulate(s.Keep(mean.Transpose(append(numeric.Tabulate(n, func(i int) int { return i }), n+2, n, n+1)...)))
}

// FieldDepths returns the depths of what [Field] gives for the same arguments, in mm from the first sample, as float64 on the CPU.
func FieldDepths(signal *gpu.Array, o Options) *gpu.Array {
	o = o.settled()
	w := o.windowsIn("FieldDepths", signal)
	return raw.Wrap(numeric.Tabulate(w.count, func(i int) float64 { return (float64(w.first+i*w.hop) + float64(w.length-1)/2) * o.sampleDepth() }))
}

// Directional returns the part of a field, with the axes (..., lateral, time), that travels towards later columns, or
// with a direction of -1 towards earlier ones. The two parts add up to the field. It removes reflections, and needs tens
// of columns. The field is padded with zeros, and the mask on its spectrum is tapered.
func Directional(field *gpu.Array, direction int) *gpu.Array {
	if direction != 1 && direction != -1 {
		raw.Failf("arfi: Directional wants a direction of 1 or -1, have %d", direction)
	}
	var s raw.Scope
	defer s.Free()
	field = inPrecision(&s, "Directional", field, axis{"lateral", 2}, axis{"time", 2})
	d, t, columns, frames := field.Device(), field.DType(), length(field, -2), length(field, -1)
	wide, long := fft.FastLength(2*columns), fft.FastLength(2*frames)
	field = s.Keep(gpu.Concat(-1, field, s.Keep(d.Zeros(t, ending(field, 1, long-frames)...))))
	field = s.Keep(gpu.Concat(-2, field, s.Keep(d.Zeros(t, ending(field, 2, wide-columns, long)...))))
	// sign is that of frequency k of n, eased over one bin of the unpadded field at 0 and at the highest.
	sign := func(k, n int) float64 {
		const taper = 2
		from := max(-taper, min(taper, float64(n)/(2*math.Pi)*math.Asin(math.Sin(2*math.Pi*float64(k)/float64(n)))))
		return math.Sin(math.Pi / 2 * from / taper)
	}
	half := long/2 + 1
	mask := table(&s, d, t, numeric.Tabulate(wide*half, func(i int) float64 { return (1 - float64(direction)*sign(i/half, wide)*sign(i%half, long)) / 2 }))
	spectrum := s.Keep(s.Keep(fft.ForwardReal(field, -2, -1)).Mul(s.Keep(mask.Reshape(wide, half))))
	return s.Keep(s.Keep(fft.InverseReal(spectrum, long, -2, -1)).Slice(-2, 0, columns)).Slice(-1, 0, frames).Compute()
}

// FieldOptions describe a displacement field, and how to find its speed. Pitch and FrameRate must be given.
type FieldOptions struct {
	Pitch     float64 // from column to column, mm
	FrameRate float64 // Hz
	Density   float64 // kg/m³; 1000 by default

	// From and To are where to follow the wave, in mm from the first column. From is the end nearer the push, so it is the
	// larger for a wave that runs backwards. If both are 0, the stretch starts clear of the strongest motion, on the side
	// where the wave can be followed further, and ends where the wave fades or leaves the record.
	From, To float64

	Mode        Mode
	Method      Method
	Directional bool // first remove waves that run the other way

	// Cutoff is that of the low-pass filter in time, in Hz, or negative for none. By default it is 1000, but at
	// least a tenth of the FrameRate, and 8 cycles to the record.
	Cutoff float64

	MinQuality float64 // below it a depth is invalid; 0.7 by default, and -1 for no gate

	// DepthStep, in mm, and Span are for [MapField]. Span is the distance over which a speed is measured: 2 mm by default, and at most
	// 16 columns. A longer one has less noise, and blurs more.
	DepthStep, Span float64
}

// A FieldResult is the shear speed in a displacement field.
type FieldResult struct {
	// Speed, in m/s, is the median over the valid depths among those where the wave is strong, and Quality the median
	// over all of those. Speed is NaN unless at least half of them are valid.
	Speed, Quality float64

	// Modulus is Young's, in kPa. It is NaN if Speed is NaN, is no speed of soft tissue, or varies much with depth.
	Modulus float64

	// Speeds and Qualities have a value for each depth. A quality is the mean of the correlations that [Quality] takes
	// the least of. At a depth that moves under a third as much as the strong ones, other waves rival the shear wave, and
	// the quality is that mean's tenth power. It is 0 where the record misses the crest, and where a speed 1.3 times as fast or as
	// slow fits better. An invalid speed is NaN.
	Speeds, Qualities *gpu.Array

	Depths   []int   // where the wave is strong
	From, To float64 // the stretch that was used, in mm from the first column

	// Plane is the median of the field over Depths, with the axes (lateral, time), for a space-time plot.
	// The wave's crest in it passes From at the time Arrival, in ms.
	Plane   *gpu.Array
	Arrival float64

	Warnings []string // what to know before trusting the speed; a notebook shows them unasked
}

// String returns a summary on one line.
func (r *FieldResult) String() string {
	if math.IsNaN(r.Speed) {
		return fmt.Sprintf("no shear speed from %.3g to %.3g mm: quality %.2f", r.From, r.To, r.Quality)
	}
	modulus := "in doubt"
	if !math.IsNaN(r.Modulus) {
		modulus = fmt.Sprintf("%.3g kPa", r.Modulus)
	}
	return fmt.Sprintf("shear speed %.4g m/s (%s) from %.3g to %.3g mm; quality %.2f", r.Speed, modulus, r.From, r.To, r.Quality)
}

// The speeds of soft tissue, from fat to a tendon at rest, with room to spare.
const slowestTissue, fastestTissue = 0.3, 20.0

// MeasureField returns the shear speed at each depth of a displacement field, and overall.
//
// field has the axes (depth, lateral, time), or (lateral, time) for one depth, in any unit and of either sign. Each
// column is scaled to the same peak, so that the far ones count as much as the near. Every speed that the samples can
// show is searched, and one that no soft tissue has draws a warning about units. A depth that holds NaN is invalid.
func MeasureField(ctx context.Context, field *gpu.Array, f FieldOptions) (_ *FieldResult, err error) {
	defer raw.Catch(&err)
	var s raw.Scope
	defer s.Free()
	field = inPrecision(&s, "MeasureField", field, axis{"lateral", 3}, axis{"time", 12})
	if len(field.Shape()) > 3 || field.Len() == 0 {
		return nil, fmt.Errorf("arfi: MeasureField wants the axes (depth, lateral, time), have shape %v", field.Shape())
	}
	o, period := f.settled(length(field, -1))
	field = s.Keep(field.Reshape(-1, length(field, -2), length(field, -1)))
	v, err := survey(field, period)
	if err != nil {
		return nil, err
	}
	from, to := f.stretch(v)
	r := &FieldResult{Depths: v.depths, From: f.Pitch * float64(from), To: f.Pitch * float64(to)}
	columns := max(from, to) - min(from, to) + 1
	if !f.Directional { // else the crests may be those of the wave that is to be removed
		first, end := v.passage(from, to)
		field = s.Keep(field.Slice(-1, first, end))
	}
	// The Radon sum's work grows with the square of the record.
	cost := columns * length(field, -1) * o.Upsampling * max(1, length(field, -1)/16)
	parts, err := inBatches(ctx, "shear speed", "depths", field, cost, func(batch *gpu.Array) (speeds, qualities *gpu.Array) {
		return f.follow(batch, from, to, v.sign, o, period)
	})
	if err != nil {
		return nil, err
	}
	r.Qualities = v.doubted(s.Keep(s.Keep(parts[1]).Mul(numeric.Bit(!v.cutShort))), 0)
	r.Speeds = Gate(s.Keep(parts[0]), r.Qualities, o)
	r.Plane = field.Device().FromSlice(v.plane)
	r.Arrival = 1e3 * float64(v.crest(from)) / f.FrameRate
	r.summarise(f, o.Density)
	return r, nil
}

// settled returns the options of the stages, and the filter's period in frames. The pitch and the frame rate are not
// held to limits, so that a wrong unit shows in the speed.
func (f FieldOptions) settled(frames int) (o Options, period float64) {
	if !(f.Pitch > 0 && f.FrameRate > 0 && isFinite(f.Pitch*f.FrameRate)) {
		raw.Failf("arfi: MeasureField needs a positive Pitch in mm and FrameRate in Hz, have %g and %g", f.Pitch, f.FrameRate)
	}
	o = Options{Density: f.Density, Mode: f.Mode, Method: f.Method, Cutoff: f.Cutoff, MinQuality: f.MinQuality}.settled()
	if period = f.FrameRate / o.Cutoff; f.Cutoff == 0 {
		period = min(period, 10, float64(frames)/8)
	}
	within("FrameRate over Cutoff", max(0, period), 0, 1e4, "")
	return o, period
}

// stretch returns the columns between which to follow the wave.
func (f FieldOptions) stretch(v *view) (from, to int) {
	if f.From == 0 && f.To == 0 {
		return v.stretch()
	}
	width := f.Pitch * float64(len(v.smooth)-1)
	within("From", f.From, 0, width*(1+1e-6), " mm")
	within("To", f.To, 0, width*(1+1e-6), " mm")
	if from, to = int(math.Round(f.From/f.Pitch)), int(math.Round(f.To/f.Pitch)); max(from, to)-min(from, to) < 2 {
		raw.Failf("arfi: from %g to %g mm there are under 3 columns, %g mm apart", f.From, f.To, f.Pitch)
	}
	return from, to
}

// follow returns the speed and the quality at each depth.
func (f FieldOptions) follow(field *gpu.Array, from, to int, sign float64, o Options, period float64) (speeds, qualities *gpu.Array) {
	var s raw.Scope
	defer s.Free()
	if frames := length(field, -1); f.Mode == Velocity {
		field = s.Keep(s.Keep(field.Slice(-1, 1, frames)).Sub(s.Keep(field.Slice(-1, 0, frames-1))))
	}
	if last := length(field, -2) - 1; from > to {
		field, from, to = s.Keep(field.Flip(-2)), last-from, last-to
	}
	if f.Directional {
		field = s.Keep(Directional(field, 1))
	}
	traces := s.Keep(lowPass(s.Keep(s.Keep(field.Slice(-2, from, to+1)).Mul(sign)), period))
	peaks := s.Keep(s.Keep(s.Keep(traces.Abs()).Max(-1)).Reshape(ending(traces, 1, 1)...))
	traces = s.Keep(Spline(s.Keep(traces.Div(s.Keep(gpu.Where(s.Keep(peaks.Equal(0)), 1, peaks)))), o))
	p := paths{boxes: length(traces, -3), lines: to - from + 1, points: length(traces, -1), shortest: 1}
	p.delays, p.pace = p.points-1, 1e-3*f.Pitch*float64(to-from)*f.FrameRate*float64(o.Upsampling)
	if f.Method == PeakTime {
		speeds = s.Keep(timeToPeak(traces, p))
	} else {
		speeds = s.Keep(radon(traces, p))
	}
	// Motion that crosses the stretch within two frames is that of the probe or of the whole organ, and no wave.
	speeds = gpu.Where(s.Keep(speeds.Less(p.pace/float64(2*o.Upsampling))), speeds, math.NaN())
	alike := func(factor float64) *gpu.Array {
		return s.Keep(s.Keep(likeness(traces, s.Keep(speeds.Mul(factor)), p)).Mean(-1))
	}
	// Noise moves a broad crest far, and over few columns the pulses still look alike. Then another speed fits them better.
	const rival = 1.3
	mean := alike(1)
	sound := s.Keep(s.Keep(mean.GreaterEqual(s.Keep(alike(rival).Maximum(alike(1 / rival))))).And(p.holdCrests(&s, traces)))
	// As in Quality, but for the middle column, since a wave is followed until it leaves the record.
	longestDelay := 2 * max(0, float64(p.points-1)-fewestCycles*max(2, period)*float64(o.Upsampling))
	return speeds, gpu.Where(s.Keep(s.Keep(speeds.GreaterEqual(p.pace/longestDelay)).And(sound)), mean, 0)
}

func (r *FieldResult) summarise(f FieldOptions, density float64) {
	strong := func(a *gpu.Array) []float64 {
		values := a.Float64s()
		return numeric.Tabulate(len(r.Depths), func(i int) float64 { return values[r.Depths[i]] })
	}
	warn := func(format string, args ...any) {
		r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
		output.Warn(r.Warnings[len(r.Warnings)-1])
	}
	valid := finite(strong(r.Speeds))
	r.Speed, r.Quality, r.Modulus = median(valid), median(strong(r.Qualities)), math.NaN()
	low, high := quantile(valid, 0.25), quantile(valid, 0.75)
	switch {
	case 2*len(valid) < len(r.Depths):
		r.Speed = math.NaN()
		warn("no clear shear wave: %d of %d depths are valid; check that there was a push, that the record lasts until the wave has passed, that the columns span a few mm, and that the axes are depth, lateral, time",
			len(valid), len(r.Depths))
	case r.Speed < slowestTissue || r.Speed > fastestTissue:
		warn("%.3g m/s is no shear speed of soft tissue (%g to %g m/s); check the units: the columns were given as %g mm apart, and the frames as %g ms",
			r.Speed, slowestTissue, fastestTissue, f.Pitch, 1e3/f.FrameRate)
	case high-low > r.Speed/4:
		warn("the speed varies with depth, with quartiles of %.3g and %.3g m/s, so no one modulus is given", low, high)
	default:
		r.Modulus = 3e-3 * density * r.Speed * r.Speed
	}
}
