package saliency

import (
	"math"
	"sort"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

func normalBelow(z float64) float64 { return 0.5 * math.Erfc(-z/math.Sqrt2) }

func (cpuKernels) chance(out, meanArray, topArray *gpu.Array, deviation float64) {
	// A step at which all cells lie below with a chance under e^-60 adds nothing.
	const negligible = 8.75651076269652e-27
	dst, means, top := raw.Slice[float64](out), floats(meanArray), float64(floats(topArray)[0])
	score := func(step int, mean float32) float64 {
		return (top-float64(mean))/deviation + 10*float64(step)/(chanceSteps-1) - 5
	}
	var all [chanceSteps]float64
	parallel.For(chanceSteps, 1, func(step, _ int) {
		product := 1.0
		for i := 0; i < len(means) && product > negligible; i++ {
			product *= normalBelow(score(step, means[i]))
		}
		all[step] = product
	})
	parallel.For(len(means), 256, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			dst[i] = 0
			for step, product := range all {
				if z := score(step, means[i]); product > negligible {
					dst[i] += product * math.Exp(-z*z/2) / normalBelow(z)
				}
			}
		}
	})
}

func uniform(seed uint64, i int) float64 {
	return float64(numeric.SplitMix(seed, uint64(i))>>11) * 0x1p-53
}

// searchSums returns the first of some rising sums that exceeds the given share of the last.
func searchSums(sums []float64, share float64) int {
	return sort.Search(len(sums)-1, func(i int) bool { return sums[i] > share*sums[len(sums)-1] })
}

func (cpuKernels) draw(picks, sums *gpu.Array, systematic bool, seed uint64) {
	dst, rising := raw.Slice[int32](picks), raw.Slice[float64](sums)
	for i := range dst {
		share := uniform(seed, i)
		if systematic {
			share = (float64(i) + uniform(seed, 0)) / float64(len(dst))
		}
		dst[i] = int32(searchSums(rising, share))
	}
}

func (cpuKernels) move(out, weightArray, particles, chanceArray, lengthArray *gpu.Array, h, w int, seed uint64) {
	dst, src, weights := floats(out), floats(particles), raw.Slice[float64](weightArray)
	chance, lengths, frame := raw.Slice[float64](chanceArray), raw.Slice[float64](lengthArray), plane.Plane{H: h, W: w}
	rows, columns := size(chanceArray)
	for i := range weights {
		active := numeric.Bit(uniform(seed, 3*i) < [2]float64{0.05, 0.2}[int(src[3*i+2])])
		bin := searchSums(lengths[active*lengthBins:][:lengthBins], uniform(seed, 3*i+1))
		length := diagonal(h, w) * (float64(bin) + 0.5) / lengthBins
		sin, cos := math.Sincos(2 * math.Pi * uniform(seed, 3*i+2))
		x, y := float32(float64(src[3*i])+length*cos), float32(float64(src[3*i+1])+length*sin)
		dst[3*i], dst[3*i+1], dst[3*i+2], weights[i] = x, y, float32(active), 0
		if frame.Holds(y, x) {
			weights[i] = chance[min(int(y/cell+0.5), rows-1)*columns+min(int(x/cell+0.5), columns-1)]
		}
	}
}
