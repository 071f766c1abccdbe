package arfi

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// Motion returns each line's trace over time, from the shifts of [Track] averaged over the windows within Options.BoxDepth.
// In the mode Velocity it is in mm/s, with the axes (..., frames-1). In the mode Displacement it is in µm from the
// first frame, with the axes (..., frames).
func Motion(shifts *gpu.Array, o Options) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	o, shifts = o.settled(), inPrecision(&s, "Motion", shifts, axis{"pairs of frames", 1}, axis{"windows", 1})
	if count := length(shifts, -1); o.boxWindows(count) < count {
		skipped := (count - o.boxWindows(count)) / 2
		shifts = s.Keep(shifts.Slice(-1, skipped, count-skipped))
	}
	mean := s.Keep(shifts.Mean(-1))
	if o.Mode == Velocity {
		return mean.Mul(o.sampleDepth() * o.FrameRate).Compute()
	}
	return o.accumulate(mean)
}

// accumulate turns shifts along the last axis into displacements.
func (o Options) accumulate(shifts *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	start := s.Keep(shifts.Device().Zeros(shifts.DType(), ending(shifts, 1, 1)...))
	return s.Keep(gpu.Concat(-1, start, s.Keep(shifts.CumSum(-1)))).Mul(1e3 * o.sampleDepth()).Compute()
}

// LowPass returns traces filtered along their last axis, which is time, with no delay. The filter is a sinc under a
// Hamming window, reaching FrameRate/Cutoff frames each way, and the end values repeat. A Cutoff from half the
// FrameRate up changes nothing.
func LowPass(traces *gpu.Array, o Options) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	return lowPass(inPrecision(&s, "LowPass", traces, axis{"frames", 1}), o.settled().framesPerCycle())
}

func lowPass(traces *gpu.Array, period float64) *gpu.Array {
	if period <= 2 {
		return traces.As(traces.DType())
	}
	radius := math.Round(period)
	return smooth(traces, -1, numeric.Tabulate(2*int(radius)+1, func(i int) float64 {
		n := float64(i) - radius
		if n == 0 {
			return 1
		}
		x := 2 * math.Pi * n / period
		return math.Sin(x) / x * (0.54 + 0.46*math.Cos(math.Pi*n/radius))
	}))
}

// smooth filters along an axis, counted from the last as -1, with weights that it scales to add up to 1.
func smooth(a *gpu.Array, axis int, weights []float64) *gpu.Array {
	var sum float64
	for _, w := range weights {
		sum += w
	}
	all := make([][]float64, len(a.Shape()))
	all[len(all)+axis] = numeric.Tabulate(len(weights), func(i int) float64 { return weights[i] / sum })
	return ndimage.Separable(a, ndimage.Replicate, all...)
}

// Spline returns the natural cubic spline through traces along their last axis, at Options.Upsampling points to a frame:
// n values become (n-1)*Upsampling + 1. On CUDA, a trace too long for a block's shared memory is solved by LU.
func Spline(traces *gpu.Array, o Options) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	o, traces = o.settled(), inPrecision(&s, "Spline", traces, axis{"frames", 2})
	k, n := kernelsOf(traces), length(traces, -1)
	curvatures := s.Keep(raw.Empty(traces.Device(), traces.DType(), traces.Shape()...))
	if o.Solver == LU || !k.reduce(curvatures, traces, reductionFactors(n)) {
		k.eliminate(curvatures, traces, eliminationFactors(n))
	}
	fine := raw.Empty(traces.Device(), traces.DType(), ending(traces, 1, (n-1)*o.Upsampling+1)...)
	k.interpolate(fine, traces, curvatures, o.Upsampling)
	return fine
}

// eliminationFactors returns the reciprocals of the pivots of the rows (1, 4, 1), and 0 for the ends.
func eliminationFactors(n int) []float64 {
	factors := make([]float64, n)
	for i := 1; i < n-1; i++ {
		factors[i] = 1 / (4 - factors[i-1])
	}
	return factors
}

// reductionFactors does the part of parallel cyclic reduction that all traces share, since they have one matrix. For each
// round it returns the multiples of the rows before, and after, that each row takes in; then the diagonal's reciprocals.
func reductionFactors(n int) (factors []float64) {
	// Each round squares the coupling between rows, and after 5 it is 0.268^32, below float64's rounding.
	const longestStride = 16
	type row struct{ before, on, after float64 }
	rows := slices.Repeat([]row{{1, 4, 1}}, n)
	rows[0], rows[n-1] = row{on: 1}, row{on: 1}
	for stride := 1; stride < n && stride <= longestStride; stride *= 2 {
		next, round := make([]row, n), make([]float64, 2*n)
		for i, r := range rows {
			above, below := rows[max(i-stride, 0)], rows[min(i+stride, n-1)]
			a, b := -r.before/above.on, -r.after/below.on
			next[i], round[i], round[n+i] = row{a * above.before, r.on + a*above.after + b*below.before, b * below.after}, a, b
		}
		rows, factors = next, append(factors, round...)
	}
	return append(factors, numeric.Tabulate(n, func(i int) float64 { return 1 / rows[i].on })...)
}
