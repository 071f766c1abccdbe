package arfi

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// kernels is the arithmetic of one device in one precision. Real echoes are int16 or of that precision.
type kernels interface {
	// track takes real echoes or an analytic signal.
	track(shifts, coefficients, signal *gpu.Array, w windows)

	reduce(curvatures, traces *gpu.Array, factors []float64) (fits bool)
	eliminate(curvatures, traces *gpu.Array, factors []float64)
	interpolate(fine, traces, curvatures *gpu.Array, factor int)
	radon(speeds, traces *gpu.Array, p paths)
	likeness(out, traces, speeds *gpu.Array, p paths)

	// propagate returns the displacement along each plane's first row, as (planes, frames, gridColumns).
	propagate(m *medium, interrupted func() bool) *gpu.Array
	echo(rf, waves *gpu.Array, s *speckle)
}

func kernelsFor(d *gpu.Device, t gpu.DType) kernels {
	if s := raw.Stream(d); s != nil {
		return cudaKernels{d, s, t}
	} else if t == gpu.Float32 {
		return cpuKernels[float32]{t}
	}
	return cpuKernels[float64]{t}
}

func kernelsOf(a *gpu.Array) kernels { return kernelsFor(a.Device(), precision(a)) }

// precision returns the real type that an array is worked on in.
func precision(a *gpu.Array) gpu.DType {
	if t := a.DType(); t.Size() <= 2 || t == gpu.Float32 || t == gpu.Complex64 {
		return gpu.Float32
	}
	return gpu.Float64
}

// table puts a slice on a device, as type t.
func table(s *raw.Scope, d *gpu.Device, t gpu.DType, values any) *gpu.Array {
	return s.Keep(s.Keep(raw.Wrap(values).As(t)).To(d))
}

// inPrecision returns a real array in its precision, after checking that it ends in the named axes.
func inPrecision(s *raw.Scope, function string, a *gpu.Array, axes ...axis) *gpu.Array {
	if checkAxes(function, a, axes...); dense.IsComplex(a.DType()) {
		raw.Failf("arfi: %s wants real numbers, have %v", function, a.DType())
	}
	return s.Keep(a.As(precision(a)))
}

// An axis is the meaning of one of an array's axes, and the least length that makes sense.
type axis struct {
	name  string
	least int
}

// longestAxis keeps indices within a frame or a trace inside 32 bits, even after upsampling.
const longestAxis = 1 << 22

func checkAxes(function string, a *gpu.Array, axes ...axis) {
	if a == nil {
		raw.Failf("arfi: %s was given nil", function)
	}
	shape, names := a.Shape(), "..."
	for _, x := range axes {
		names += ", " + x.name
	}
	if len(shape) < len(axes) {
		raw.Failf("arfi: %s wants the axes (%s), have shape %v", function, names, shape)
	}
	for i, x := range axes {
		if n := shape[len(shape)-len(axes)+i]; n < x.least || n > longestAxis {
			raw.Failf("arfi: %s wants the axes (%s) with %d to %d %s, have shape %v; if the order differs, use Transpose",
				function, names, x.least, longestAxis, x.name, shape)
		}
	}
}

// length returns the length of an axis, counted from the last as -1.
func length(a *gpu.Array, axis int) int { return a.Shape()[len(a.Shape())+axis] }

// ending returns an array's shape with its last few lengths replaced.
func ending(a *gpu.Array, few int, lengths ...int) []int {
	return slices.Concat(a.Shape()[:len(a.Shape())-few], lengths)
}
