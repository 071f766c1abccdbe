package mixture

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cpuKernels struct{}

const partSamples = 1 << 12

// logTerms sets the logarithm of each weighted component at x, and returns the first of the largest.
func (m model) logTerms(terms []float64, x []float32) (which int) {
	var y [mostDimensions]float64
	for k := range terms {
		c, sum := m.component(k), 0.0
		for i, v := range x {
			y[i] = float64(v) - c[i]
			z := 0.0
			for j, w := range c[m.d+i*m.d:][:i+1] {
				z += w * y[j]
			}
			sum += z * z
		}
		if terms[k] = c[len(c)-1] - sum/2; terms[k] > terms[which] {
			which = k
		}
	}
	return which
}

// relative turns logarithms into multiples of the largest, and returns their sum.
func relative(terms []float64, which int) (sum float64) {
	const negligible = -40
	top := terms[which]
	for k, t := range terms {
		switch {
		case k == which:
			terms[k] = 1
		case t-top < negligible:
			terms[k] = 0
		default:
			terms[k] = math.Exp(t - top)
		}
		sum += terms[k]
	}
	return sum
}

func (cpuKernels) density(out, labels, samples *gpu.Array, m model) {
	xs := raw.Slice[float32](samples)
	parallel.For(len(xs)/m.d, partSamples, func(lo, hi int) {
		terms := make([]float64, m.components)
		if labels != nil {
			for i, dst := lo, raw.Slice[int32](labels); i < hi; i++ {
				dst[i] = int32(m.logTerms(terms, xs[i*m.d:][:m.d]))
			}
			return
		}
		for i, dst := lo, raw.Slice[float32](out); i < hi; i++ {
			which := m.logTerms(terms, xs[i*m.d:][:m.d])
			top := terms[which]
			dst[i] = float32(top + math.Log(relative(terms, which)))
		}
	})
}

// eachPart returns size numbers for each part of the samples. visit gets them, and each sample of the part that has weight.
func (m model) eachPart(samples, weights *gpu.Array, size int, visit func(out, terms []float64, which, i int, x []float32, weight float64)) []float64 {
	xs, ws := raw.Slice[float32](samples), raw.Slice[float32](weights)
	chunk := max(partSamples, len(ws)/1024)
	all := make([]float64, (len(ws)+chunk-1)/chunk*size)
	parallel.For(len(ws), chunk, func(lo, hi int) {
		out, terms := make([]float64, size), make([]float64, m.components)
		for i := lo; i < hi; i++ {
			if x := xs[i*m.d:][:m.d]; ws[i] != 0 {
				visit(out, terms, m.logTerms(terms, x), i, x, float64(ws[i]))
			}
		}
		copy(all[lo/chunk*size:], out)
	})
	return all
}

func (m model) add(out []float64, k int, x []float32, r float64) {
	var y [mostDimensions]float64
	sums, mean := out[k*m.moments():], m.component(k)
	products := sums[1+m.d:]
	sums[0] += r
	for a, v := range x {
		y[a] = float64(v) - mean[a]
		sums[1+a] += r * y[a]
		for b := range a + 1 {
			products[b] += r * y[a] * y[b]
		}
		products = products[a+1:]
	}
}

func (cpuKernels) moments(samples, weights *gpu.Array, m model, hard bool) []float64 {
	return m.eachPart(samples, weights, m.components*m.moments(), func(out, terms []float64, which, _ int, x []float32, weight float64) {
		if hard {
			m.add(out, which, x, weight)
			return
		}
		weight /= relative(terms, which)
		for k, t := range terms {
			if t != 0 {
				m.add(out, k, x, weight*t)
			}
		}
	})
}

func (cpuKernels) farthest(samples, weights *gpu.Array, m model) []float64 {
	// The index is stored from the end, which tells a part that has found something from one that has not.
	n := weights.Len()
	return m.eachPart(samples, weights, 2+m.d, func(best, terms []float64, which, i int, x []float32, weight float64) {
		if score := -2 * terms[which] * weight; score > best[0] || best[1] == 0 {
			best[0], best[1] = score, float64(i-n)
			for a, v := range x {
				best[2+a] = float64(v)
			}
		}
	})
}
