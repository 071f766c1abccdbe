package fft

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Forward returns the complex Fourier transform of a real or complex array.
func Forward(a *gpu.Array, axes ...int) *gpu.Array {
	return along(inexact(a), axesOf(a, axes), nil, false, false)
}

// Inverse returns the complex inverse Fourier transform.
func Inverse(a *gpu.Array, axes ...int) *gpu.Array {
	return along(inexact(a), axesOf(a, axes), nil, true, false)
}

// ForwardReal returns the half of a real array's transform that the other half mirrors: along the last of the axes,
// only the n/2 + 1 frequencies from 0 up.
func ForwardReal(a *gpu.Array, axes ...int) *gpu.Array {
	if isComplex(a) {
		raw.Failf("fft: ForwardReal wants real numbers, have %v; use Forward", a.DType())
	}
	return forwardReal(inexact(a), axesOf(a, axes), a.Shape())
}

// InverseReal undoes [ForwardReal]. It needs the length n that the last of the axes had, since an odd length gives as
// many frequencies as the even one before it.
func InverseReal(a *gpu.Array, n int, axes ...int) *gpu.Array {
	axes = axesOf(a, axes)
	if have := a.Shape()[axes[len(axes)-1]]; n < 1 || have != n/2+1 {
		raw.Failf("fft: a length of %d has %d frequencies, but shape %v has %d", n, n/2+1, a.Shape(), have)
	}
	return inverseReal(a.As(complexType(a)), axes, n)
}

// The functions below free their input.

// along transforms each axis in turn, after padding it to its length in shape, if that is not nil. It may
// overwrite an array that is owned.
func along(a *gpu.Array, axes, shape []int, inverse, owned bool) *gpu.Array {
	if shape == nil {
		shape = a.Shape()
	}
	for _, axis := range slices.Backward(axes) {
		a, owned = pass{axis: axis, n: shape[axis], keep: shape[axis], inverse: inverse, owned: owned}.run(a), true
	}
	return a
}

func forwardReal(a *gpu.Array, axes, shape []int) *gpu.Array {
	last := axes[len(axes)-1]
	return along(pass{axis: last, n: shape[last], keep: shape[last]/2 + 1}.run(a), axes[:len(axes)-1], shape, false, true)
}

func inverseReal(a *gpu.Array, axes []int, n int) *gpu.Array {
	return pass{axis: axes[len(axes)-1], n: n, keep: n, inverse: true, real: true}.run(along(a, axes[:len(axes)-1], nil, true, false))
}

func isComplex(a *gpu.Array) bool { return a.DType() >= gpu.Complex64 }

func complexType(a *gpu.Array) gpu.DType {
	if t := a.DType(); t.Size() <= 2 || t == gpu.Float32 || t == gpu.Complex64 {
		return gpu.Complex64
	}
	return gpu.Complex128
}

func realType(a *gpu.Array) gpu.DType { return complexType(a) - gpu.Complex64 + gpu.Float32 }

// inexact returns a as floats or complex numbers, for the caller to free.
func inexact(a *gpu.Array) *gpu.Array { return a.As(max(a.DType(), realType(a))) }

// axesOf returns the axes counted from 0, or all if there are none.
func axesOf(a *gpu.Array, axes []int) (resolved []int) {
	shape := a.Shape()
	if len(axes) == 0 {
		for axis := range max(len(shape), 1) {
			axes = append(axes, axis)
		}
	}
	for _, axis := range axes {
		if axis < -len(shape) || axis >= len(shape) {
			raw.Failf("fft: shape %v has no axis %d", shape, axis)
		}
		axis = (axis + len(shape)) % len(shape)
		if slices.Contains(resolved, axis) {
			raw.Failf("fft: axis %d of shape %v is named twice", axis, shape)
		}
		if shape[axis] == 0 {
			raw.Failf("fft: axis %d of shape %v is empty", axis, shape)
		}
		resolved = append(resolved, axis)
	}
	return resolved
}

// Shift returns a spectrum with frequency 0 moved to the middle of the given axes, or of all, for looking at.
func Shift(a *gpu.Array, axes ...int) *gpu.Array { return roll(a, axes, 1) }

// InverseShift undoes [Shift].
func InverseShift(a *gpu.Array, axes ...int) *gpu.Array { return roll(a, axes, 0) }

func roll(a *gpu.Array, axes []int, roundUp int) *gpu.Array {
	axes, a = axesOf(a, axes), a.As(a.DType())
	for _, axis := range axes {
		n := a.Shape()[axis]
		head, tail := a.Slice(axis, 0, (n+roundUp)/2), a.Slice(axis, (n+roundUp)/2, n)
		a = raw.Then(a, raw.Then(head, raw.Then(tail, gpu.Concat(axis, tail, head))))
	}
	return a
}

// Frequencies returns the frequency of each of the n results of [Forward], in cycles per unit, for samples that are
// step units apart: 0 and the positive ones, then the negative ones. They are float64, on the default device.
func Frequencies(n int, step float64) *gpu.Array {
	if n < 1 {
		raw.Failf("fft: want a positive length, have %d", n)
	}
	f := raw.Empty(gpu.CPU(), gpu.Float64, n)
	for k, values := 0, raw.Slice[float64](f); k < n; k++ {
		values[k] = float64((k+n/2)%n-n/2) / (float64(n) * step)
	}
	return raw.Then(f, f.To(gpu.Default()))
}

// FastLength returns the least length from n up whose only prime factors are 2, 3 and 5.
func FastLength(n int) int {
	const longest = 1 << 56
	if n > longest {
		raw.Failf("fft: the length %d is too great", n)
	}
	best := 4 * longest
	for fives := 1; fives < best; fives *= 5 {
		for length := fives; length < best; length *= 3 {
			doubled := length
			for doubled < n {
				doubled *= 2
			}
			best = min(best, doubled)
		}
	}
	return best
}
