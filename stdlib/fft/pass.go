package fft

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A pass is a transform of length n along one axis. A shorter input is padded with zeros.
type pass struct {
	axis, n int
	keep    int // the results to keep, from the first
	inverse bool
	real    bool // the input is half a spectrum, and the output real
	owned   bool // the input is the result of another pass, which may be overwritten

	// If rest is not 0, this is the first step of a transform of length n*rest. It takes (outer, n, rest, inner) to
	// (outer, rest, n, inner), times the factors that leave only a transform along the axis of length rest to be done.
	rest  int
	pairs bool // a first step takes neighbours on the last axis of a real input as complex numbers
}

// lines views an array as (outer, length, inner).
type lines struct{ outer, length, inner int }

// kernels is what a device does for this package.
type kernels interface {
	largestPrime() int // that has a butterfly
	// fits reports whether transform can do the pass, in one trip through memory.
	fits(in *gpu.Array, p pass, l lines) bool
	transform(out, in *gpu.Array, p pass, l lines)
}

func kernelsFor(d *gpu.Device) kernels {
	if s := raw.Stream(d); s != nil {
		return cudaKernels{s}
	}
	return cpuKernels{}
}

// written returns the lines of the output, for those of the input.
func (p pass) written(l lines) lines {
	rest := max(p.rest, 1)
	return lines{l.outer * rest, p.keep, l.inner / rest}
}

// lengths returns the length of the complex transform within the pass, which is half where real numbers can be taken
// in pairs; and the length of the butterflies that do it, which is greater where it takes Bluestein's convolution.
func (p pass) lengths(in *gpu.Array, k kernels) (core, padded int) {
	core = p.n
	if (p.real || !isComplex(in)) && p.n%2 == 0 && p.rest == 0 {
		core /= 2
	}
	if radix.Rough(core, k.largestPrime()) > 1 {
		return core, convolutionLength(core)
	}
	return core, core
}

// convolutionLength holds the convolution of n elements with a chirp, and has few stages.
func convolutionLength(n int) int {
	unit := 16
	for unit*64 < n {
		unit *= 2
	}
	return unit * FastLength((2*n-2)/unit+1)
}

// run frees a, which is of a float or complex type.
func (p pass) run(a *gpu.Array) *gpu.Array {
	defer a.Free()
	shape, l := a.Shape(), lines{1, a.Shape()[p.axis], 1}
	if p.pairs {
		shape[len(shape)-1] /= 2
	}
	for _, n := range shape[:p.axis] {
		l.outer *= n
	}
	for _, n := range shape[p.axis+1:] {
		l.inner *= n
	}
	shape[p.axis] = p.keep
	k, t := kernelsFor(a.Device()), complexType(a)
	if a.Len() > 0 && !k.fits(a, p, l) {
		out := p.compose(k, a.Reshape(l.outer, l.length, l.inner))
		return raw.Then(out, out.Reshape(shape...)).Compute()
	}
	if p.real {
		t = realType(a)
	}
	if p.owned && a.Len() > 0 && l.length == p.keep && a.DType() == t {
		k.transform(a, a, p, l)
		return raw.Share(a)
	}
	out := raw.Empty(a.Device(), t, shape...)
	if out.Len() > 0 {
		k.transform(out, a, p, l)
	}
	return out
}
