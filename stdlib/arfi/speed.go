package arfi

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// paths are the straight tracks of a wave through traces. A delay is from the first line to the last, in points.
type paths struct {
	boxes, lines, points int
	shortest, delays     int
	pace                 float64 // speed times delay
}

// pathsIn returns the paths within the range of speeds.
func (o Options) pathsIn(traces *gpu.Array) paths {
	const slack = 1e-9 // keeps a delay that is whole but for rounding
	p := paths{lines: length(traces, -2), points: length(traces, -1)}
	p.boxes = traces.Len() / p.lines / p.points
	p.pace = 1e-3 * o.Pitch * float64(p.lines-1) * o.FrameRate * float64(o.Upsampling)
	p.shortest = int(max(1, math.Ceil(p.pace/o.MaxSpeed-slack)))
	p.delays = int(min(p.pace/o.MinSpeed+slack, float64(p.points-1))) - p.shortest + 1
	return p
}

func checkTraces(s *raw.Scope, function string, traces *gpu.Array) *gpu.Array {
	return inPrecision(s, function, traces, axis{"lines", 2}, axis{"times", 4})
}

// Radon returns the shear speed in each box, in m/s: that of the straight path through its traces with the largest sum.
//
// checkTraces has the axes (..., lines, times), as [Spline] returns them, with Options.Upsampling points to a frame. The wave
// runs from the first line to the last. The speed is NaN if the best path is at either end of the range of speeds, or
// if a trace is not finite.
func Radon(traces *gpu.Array, o Options) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	o, traces = o.settled(), checkTraces(&s, "Radon", traces)
	p := o.pathsIn(traces)
	if p.delays < 3 {
		raw.Failf("arfi: %d lines %g mm apart, with %d points in time at %g Hz, cannot tell speeds from %g to %g m/s apart; check the units and the order of the axes",
			p.lines, o.Pitch, p.points, o.FrameRate*float64(o.Upsampling), o.MinSpeed, o.MaxSpeed)
	}
	return radon(traces, p)
}

func radon(traces *gpu.Array, p paths) *gpu.Array {
	speeds := raw.Empty(traces.Device(), traces.DType(), ending(traces, 2)...)
	kernelsOf(traces).radon(speeds, traces, p)
	return speeds
}

// TimeToPeak returns the shear speed in each box, in m/s, from a least-squares line through the times of its traces' peaks.
// It takes what [Radon] takes, and one bad line disturbs it more. The speed is NaN if it is outside the range of speeds,
// if a peak lies at an end of its trace, or if a trace is not finite.
func TimeToPeak(traces *gpu.Array, o Options) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	o, traces = o.settled(), checkTraces(&s, "TimeToPeak", traces)
	speeds := s.Keep(timeToPeak(traces, o.pathsIn(traces)))
	return gpu.Where(s.Keep(speeds.Equal(s.Keep(speeds.Clamp(o.MinSpeed, o.MaxSpeed)))), speeds, math.NaN()).Compute()
}

func timeToPeak(traces *gpu.Array, p paths) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	d, t, n := traces.Device(), traces.DType(), float64(p.lines)
	times := s.Keep(s.Keep(traces.ArgMax(-1)).As(t))
	sound := s.Keep(s.Keep(times.Equal(s.Keep(times.Clamp(1, p.points-2)))).And(s.Keep(s.Keep(traces.Sum(-1)).IsFinite())))
	times = s.Keep(gpu.Where(sound, times, math.NaN()))
	// Whole weights keep the sum exact, so peaks that all coincide give no speed.
	weights := table(&s, d, t, numeric.Tabulate(p.lines, func(line int) float64 { return 2*float64(line) - (n - 1) }))
	delays := s.Keep(s.Keep(s.Keep(times.Mul(weights)).Sum(-1)).Mul(6 / (n * (n + 1))))
	return gpu.Where(s.Keep(delays.Greater(0)), s.Keep(s.Keep(d.Full(t, p.pace)).Div(delays)), math.NaN())
}

// fewestCycles of the filter's cutoff must be compared: over less, noise too often looks like a wave.
const fewestCycles = 4

// Quality returns how well a wave of the given speed explains each box, from -1 to 1. It is the least of Pearson's
// correlations between the first line's trace and each other line's, moved back by the wave's delay.
//
// It takes the traces that gave the speeds. It is 0 where the speed is NaN, where a line is still, where the delay
// leaves under 4 cycles of Options.Cutoff to compare, and where the record misses the crest on the first line or the last.
func Quality(traces, speeds *gpu.Array, o Options) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	o, traces, speeds = o.settled(), checkTraces(&s, "Quality", traces), inPrecision(&s, "Quality", speeds)
	if !slices.Equal(speeds.Shape(), ending(traces, 2)) || speeds.Device() != traces.Device() {
		raw.Failf("arfi: Quality wants a speed for each box, of shape %v on %v; have %v on %v",
			ending(traces, 2), traces.Device(), speeds.Shape(), speeds.Device())
	}
	p := o.pathsIn(traces)
	least := s.Keep(s.Keep(likeness(traces, s.Keep(speeds.As(traces.DType())), p)).Min(-1))
	longestDelay := max(0, float64(p.points-1)-fewestCycles*o.framesPerCycle()*float64(o.Upsampling))
	return gpu.Where(s.Keep(s.Keep(speeds.GreaterEqual(p.pace/longestDelay)).And(p.holdCrests(&s, traces))), least, 0).Compute()
}

// holdCrests returns the boxes whose record starts before the crest reaches the first line, and ends after it has left the last.
// Otherwise the best path is pressed against an end, and so too fast, while the flanks that are left look alike.
// Of many lines a sixteenth at each end may miss it, since the rest hold the path.
func (p paths) holdCrests(s *raw.Scope, traces *gpu.Array) *gpu.Array {
	k, spare := s.Keep, p.lines/16
	return k(clearOfCrest(s, k(traces.Index(-2, spare)), 0).And(clearOfCrest(s, k(traces.Index(-2, p.lines-1-spare)), p.points-1)))
}

// clearOfCrest returns the traces that at one time are not at their crest, nor on its brow.
func clearOfCrest(s *raw.Scope, traces *gpu.Array, time int) *gpu.Array {
	const brow = 0.9
	return s.Keep(s.Keep(traces.Index(-1, time)).LessEqual(s.Keep(s.Keep(traces.Max(-1)).Mul(brow))))
}

// likeness returns the correlation of each line after the first.
func likeness(traces, speeds *gpu.Array, p paths) *gpu.Array {
	out := raw.Empty(traces.Device(), traces.DType(), ending(traces, 2, p.lines-1)...)
	kernelsOf(traces).likeness(out, traces, speeds, p)
	return out
}

// Modulus returns Young's modulus in kPa for shear speeds in m/s: E = 3ρc². That holds for tissue that is
// incompressible, isotropic and elastic. The shear modulus is a third of it.
func Modulus(speeds *gpu.Array, o Options) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	speeds = inPrecision(&s, "Modulus", speeds)
	return s.Keep(speeds.Mul(speeds)).Mul(3e-3 * o.settled().Density).Compute()
}

// Gate returns values with NaN wherever their [Quality] is below Options.MinQuality.
func Gate(values, quality *gpu.Array, o Options) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	return gpu.Where(s.Keep(inPrecision(&s, "Gate", quality).GreaterEqual(o.settled().MinQuality)), inPrecision(&s, "Gate", values), math.NaN()).Compute()
}
