package fft

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// compose makes a transform that no kernel does directly out of ones that it does. It frees a, an (outer, length, inner) array.
func (p pass) compose(k kernels, a *gpu.Array) *gpu.Array {
	if p.real && p.n%2 == 0 {
		return p.toPairs(a)
	}
	if p.real {
		negative := a.Slice(1, 1, (p.n+1)/2)
		negative = raw.Then(negative, negative.Flip(1))
		negative = raw.Then(negative, negative.Conj())
		a = raw.Then(a, raw.Then(negative, gpu.Concat(1, a, negative)))
	}
	if shape := a.Shape(); shape[1] < p.n {
		zeros := a.Device().Zeros(a.DType(), shape[0], p.n-shape[1], shape[2])
		a = raw.Then(a, raw.Then(zeros, gpu.Concat(1, a, zeros)))
	}
	if !isComplex(a) && p.keep == p.n/2+1 && p.n%2 == 0 {
		return p.fromPairs(k, a)
	}
	if first := firstStep(p.n, k); first > 1 {
		a = p.inSteps(a, first)
	} else {
		a = p.byChirp(a)
	}
	if p.keep < p.n {
		a = raw.Then(a, a.Slice(1, 0, p.keep))
	}
	if p.real {
		a = raw.Then(a, a.Real())
	}
	return a
}

// Longer columns leave room for too few at a time, which costs more than another step.
const longestStep = 1024

// firstStep returns the length of the first of the fewest steps, about equal, that make a transform of length n. It returns
// 1 if the factors that have no butterfly are too much for one step.
func firstStep(n int, k kernels) int {
	rough := radix.Rough(n, k.largestPrime())
	if rough > longestStep {
		return 1
	}
	steps := max(2, math.Ceil(math.Log2(float64(n))/math.Log2(float64(2*longestStep))))
	first := min(max(int(math.Pow(float64(n), 1/steps)+0.5), k.largestPrime()), longestStep)
	for n/rough%first != 0 {
		first--
	}
	return first
}

// inSteps lays each line out as a matrix with the given number of rows, and transforms its columns and then its rows.
func (p pass) inSteps(a *gpu.Array, rows int) *gpu.Array {
	outer, rest, inner := a.Shape()[0], p.n/rows, a.Shape()[2]
	a = pass{axis: 1, n: rows, keep: rows, inverse: p.inverse, rest: rest, pairs: p.pairs}.run(raw.Then(a, a.Reshape(outer, rows, -1)))
	a = pass{axis: 1, n: rest, keep: rest, inverse: p.inverse, owned: true}.run(raw.Then(a, a.Reshape(outer, rest, rows*inner)))
	return raw.Then(a, a.Reshape(outer, p.n, inner))
}

// byChirp is Bluestein's method: jk = (j² + k² - (k-j)²)/2 turns the transform into a convolution, of any length that holds it.
func (p pass) byChirp(a *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	padded := convolutionLength(p.n)
	chirp, spectrum := chirps(a, p.n, padded)
	chirp, spectrum = s.Keep(chirp.Reshape(p.n, 1)), s.Keep(spectrum.Reshape(padded, 1))
	if p.inverse {
		a = raw.Then(a, a.Conj())
	}
	a = pass{axis: 1, n: padded, keep: padded}.run(raw.Then(a, a.Mul(chirp)))
	a = raw.Then(a, a.Mul(spectrum))
	a = pass{axis: 1, n: padded, keep: padded}.run(raw.Then(a, a.Conj()))
	a = raw.Then(a, a.Slice(1, 0, p.n))
	a = raw.Then(a, a.Conj())
	if a = raw.Then(a, a.Mul(chirp)); p.inverse {
		a = raw.Then(a, a.Conj())
		a = raw.Then(a, a.Div(float64(p.n)))
	}
	return a
}

// untangle returns frequencies 0 to n/2 of a real line, from as many of the transform of its pairs, of which the last is
// the first again. It is also its own inverse, between conjugates.
func untangle(s *raw.Scope, z *gpu.Array, n int) *gpu.Array {
	mirror := s.Keep(s.Keep(z.Flip(1)).Conj())
	odd := s.Keep(s.Keep(z.Sub(mirror)).Mul(s.Keep(halves(z, n).Reshape(-1, 1))))
	return s.Keep(s.Keep(z.Add(mirror)).Mul(0.5)).Add(odd)
}

// fromPairs gives half the spectrum of real lines of even length, by a complex transform of half that length.
func (p pass) fromPairs(k kernels, a *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	half := pass{axis: 1, n: p.n / 2, keep: p.n / 2}
	var z *gpu.Array
	if first := firstStep(half.n, k); first > 1 && a.Shape()[2] == 1 {
		half.pairs = true
		z = s.Keep(half.inSteps(a, first))
	} else {
		z = s.Keep(half.run(raw.Then(a, gpu.Complex(s.Keep(a.SliceStep(1, 0, p.n, 2)), s.Keep(a.SliceStep(1, 1, p.n, 2))))))
	}
	return untangle(&s, s.Keep(gpu.Concat(1, z, s.Keep(z.Slice(1, 0, 1)))), p.n)
}

// toPairs undoes fromPairs.
func (p pass) toPairs(a *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	half, shape := p.n/2, s.Keep(a).Shape()
	end := func(k int) *gpu.Array { return s.Keep(s.Keep(s.Keep(a.Slice(1, k, k+1)).Real()).As(a.DType())) }
	z := s.Keep(gpu.Concat(1, end(0), s.Keep(s.Keep(a.Slice(1, 1, half)).Conj()), end(half)))
	z = s.Keep(s.Keep(untangle(&s, z, p.n)).Slice(1, 0, half))
	z = s.Keep(pass{axis: 1, n: half, keep: half, inverse: true}.run(z.Conj()))
	return s.Keep(gpu.Stack(2, s.Keep(z.Real()), s.Keep(z.Imag()))).Reshape(shape[0], p.n, shape[2])
}
