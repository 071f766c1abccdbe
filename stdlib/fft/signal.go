package fft

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/hilbert"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Analytic returns the analytic signal of a real array along an axis: the array plus i times its Hilbert transform.
// Its Abs is the envelope and its Angle the phase. It matches SciPy's signal.hilbert.
func Analytic(a *gpu.Array, axis int) *gpu.Array {
	if isComplex(a) {
		raw.Failf("fft: Analytic wants real numbers, have %v", a.DType())
	}
	axis = axesOf(a, []int{axis})[0]
	n := a.Shape()[axis]
	const fewestLines = 16 // which repay a plan that is made for each call
	if axis == len(a.Shape())-1 && a.Len() >= fewestLines*n {
		in := inexact(a)
		defer in.Free()
		if out := hilbert.Analytic(in, true); out != nil {
			return out
		}
	}
	gain := table(tableKey{name: "analytic", device: a.Device(), dtype: realType(a), n: n}, func() any {
		return tabulate(n/2+1, func(k int) float64 {
			if k == 0 || 2*k == n {
				return 1
			}
			return 2
		})
	}).Reshape(append([]int{-1}, slices.Repeat([]int{1}, len(a.Shape())-1-axis)...)...)
	defer gain.Free()
	half := forwardReal(inexact(a), []int{axis}, a.Shape())
	return pass{axis: axis, n: n, keep: n, inverse: true}.run(raw.Then(half, half.Mul(gain)))
}

// A Mode says which part of a convolution to keep, for lengths n and m along an axis.
type Mode int

// The modes are SciPy's.
const (
	Full  Mode = iota // all n + m - 1 results
	Same              // the middle n, so that the result lines up with the first array
	Valid             // the |n - m| + 1 that no padding reaches; one array must be at least as long as the other on every axis
)

// Convolve returns the convolution of a with b along the given axes, or along all, with zeros beyond their ends.
// The two have the same number of axes; along the others they broadcast. The result is real if both are.
func Convolve(a, b *gpu.Array, mode Mode, axes ...int) *gpu.Array {
	full, kernel := a.Shape(), b.Shape()
	if len(full) != len(kernel) {
		raw.Failf("fft: cannot convolve shapes %v and %v, which differ in their number of axes; use Reshape", full, kernel)
	}
	if mode < Full || mode > Valid {
		raw.Failf("fft: %d is not a Mode", mode)
	}
	axes = axesOf(b, axesOf(a, axes))
	padded := a.Shape()
	if mode == Valid && slices.ContainsFunc(axes, func(axis int) bool { return kernel[axis] > full[axis] }) {
		if slices.ContainsFunc(axes, func(axis int) bool { return kernel[axis] < full[axis] }) {
			raw.Failf("fft: Valid wants one shape within the other, have %v and %v", full, kernel)
		}
		return Convolve(b, a, mode, axes...)
	}
	// first returns how many results a mode drops at the start. Those may as well be spoilt by the end wrapping round.
	first := func(axis int) int {
		return [...]int{Full: 0, Same: (kernel[axis] - 1) / 2, Valid: kernel[axis] - 1}[mode]
	}
	for i, axis := range axes {
		full[axis] += kernel[axis] - 1
		least := max(full[axis]-first(axis), kernel[axis])
		if padded[axis] = FastLength(least); i == len(axes)-1 && least > 1 {
			padded[axis] = 2 * FastLength((least+1)/2) // real lines of even length are half the work
		}
	}

	var out *gpu.Array
	if isComplex(a) || isComplex(b) {
		t := max(complexType(a), complexType(b))
		x, y := along(a.As(t), axes, padded, false, false), along(b.As(t), axes, padded, false, false)
		out = along(raw.Then(x, raw.Then(y, x.Mul(y))), axes, nil, true, false)
	} else {
		t := max(realType(a), realType(b))
		x, y := forwardReal(a.As(t), axes, padded), forwardReal(b.As(t), axes, padded)
		out = inverseReal(raw.Then(x, raw.Then(y, x.Mul(y))), axes, padded[axes[len(axes)-1]])
	}
	for _, axis := range axes {
		out = raw.Then(out, out.Slice(axis, first(axis), first(axis)+full[axis]-int(mode)*(kernel[axis]-1)))
	}
	return out.Compute()
}

// Correlate returns the cross-correlation of a with b, as [Convolve] with b reversed and conjugated.
// With Full, element k along an axis is for b moved by k - (m-1), where m is the length of b.
func Correlate(a, b *gpu.Array, mode Mode, axes ...int) *gpu.Array {
	flips := axesOf(b, axes)
	b = b.Conj()
	for _, axis := range flips {
		b = raw.Then(b, b.Flip(axis))
	}
	defer b.Free()
	return Convolve(a, b, mode, axes...)
}
