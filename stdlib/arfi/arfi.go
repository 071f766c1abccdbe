package arfi

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Result is a stiffness image. Its arrays have a value for each box, on the device of the RF.
type Result struct {
	Modulus *gpu.Array // Young's, kPa; NaN where the box is invalid
	Speed   *gpu.Array // of the shear wave, m/s; NaN where the box is invalid
	Quality *gpu.Array // see [Quality]
}

// String returns a summary on one line.
func (r *Result) String() string {
	valid := finite(r.Modulus.Float64s())
	if len(valid) == 0 {
		return fmt.Sprintf("0 of %d boxes valid", r.Modulus.Len())
	}
	return fmt.Sprintf("%d of %d boxes valid, from %.3g to %.3g kPa; median %.3g kPa",
		len(valid), r.Modulus.Len(), slices.Min(valid), slices.Max(valid), median(valid))
}

// Measure returns the stiffness of each box, computed on the device that holds the RF.
//
// rf has the axes (..., lines, frames, samples), with the line nearest the push first. It is real RF, its analytic
// signal, or IQ data if Options.Demodulation is set. A box with no wave in it, or with a dead line, is invalid.
func Measure(ctx context.Context, rf *gpu.Array, o Options) (_ *Result, err error) {
	defer raw.Catch(&err)
	o = o.settled()
	checkAxes("Measure", rf, axis{"lines", 2}, axis{"frames", 3 + int(fewestCycles*o.framesPerCycle())}, axis{"samples", o.Window + 2*o.Lags})
	if rf.Len() == 0 {
		return nil, fmt.Errorf("arfi: there are no boxes in shape %v", rf.Shape())
	}
	w := o.windowsIn("Measure", rf)
	inBox := o.boxWindows(w.count)
	w.first, w.count = w.first+(w.count-inBox)/2*w.hop, inBox

	var s raw.Scope
	defer s.Free()
	boxes := s.Keep(rf.Reshape(-1, length(rf, -3), length(rf, -2), length(rf, -1)))
	parts, err := inBatches(ctx, "elastography", "boxes", boxes, rf.Len()/boxes.Shape()[0], func(batch *gpu.Array) (speeds, quality *gpu.Array) {
		return o.measure(batch, w)
	})
	if err != nil {
		return nil, err
	}
	r := &Result{Quality: s.Keep(parts[1]).Reshape(ending(rf, 3)...).Compute()}
	r.Speed = Gate(s.Keep(s.Keep(parts[0]).Reshape(ending(rf, 3)...)), r.Quality, o)
	r.Modulus = Modulus(r.Speed, o)
	return r, nil
}

func (o Options) measure(rf *gpu.Array, w windows) (speeds, quality *gpu.Array) {
	var s raw.Scope
	defer s.Free()
	shifts, coefficients := o.track(rf, w)
	coefficients.Free()
	traces := s.Keep(Spline(s.Keep(LowPass(s.Keep(Motion(s.Keep(shifts), o)), o)), o))
	if o.Method == PeakTime {
		speeds = TimeToPeak(traces, o)
	} else {
		speeds = Radon(traces, o)
	}
	return speeds, Quality(traces, speeds, o)
}

// batchWork bounds the scratch memory, and the wait for an interrupt. It holds the paper's 100 boxes.
const batchWork = 1 << 25

// inBatches joins the two results of work on parts of an array's first axis. Each index of that has the given cost.
func inBatches(ctx context.Context, label, unit string, a *gpu.Array, cost int, work func(*gpu.Array) (x, y *gpu.Array)) (joined [2]*gpu.Array, err error) {
	total, step := a.Shape()[0], max(1, batchWork/cost)
	task := progress.Start(ctx, label, unit, total)
	defer task.Finish()
	var xs, ys raw.Scope
	defer xs.Free()
	defer ys.Free()
	for first := 0; first < total; first += step {
		if ctx.Err() != nil {
			return joined, context.Cause(ctx)
		}
		if step >= total {
			joined[0], joined[1] = work(a)
			task.Set(total)
			return joined, nil
		}
		batch := a.Slice(0, first, min(first+step, total))
		x, y := work(batch)
		xs.Scope, ys.Scope = append(xs.Scope, x), append(ys.Scope, y)
		batch.Free()
		a.Device().Wait()
		task.Set(min(first+step, total))
	}
	return [2]*gpu.Array{gpu.Concat(0, xs.Scope...), gpu.Concat(0, ys.Scope...)}, nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func finite(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !isFinite(x) })
}

// quantile returns that of the finite values, or NaN if there are none.
func quantile(values []float64, share float64) float64 {
	values = finite(values)
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	at, part := math.Modf(share * float64(len(values)-1))
	return (1-part)*values[int(at)] + part*values[min(int(at)+1, len(values)-1)]
}

func median(values []float64) float64 { return quantile(values, 0.5) }
