package ndimage

import (
	"slices"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// sweeps reports whether one sweep does better than a pass for each axis: short windows along several, on rows that fill vectors.
func (b box) sweeps(n [3]int) bool {
	const longest = 21
	most := slices.Max(b.taps[:])
	return most <= longest && b.taps[0]*b.taps[1]*b.taps[2] > most && n[2] >= 32 && n[1] >= 2*b.taps[1] && n[0] > 0
}

func (cpuKernels) correlateAtOnce(in *gpu.Array, weights [][]float64, border Border) *gpu.Array {
	if len(weights) > 3 {
		return nil
	}
	var b box
	var all [3][]float64
	copy(all[3-len(weights):], weights)
	for axis, w := range all {
		if len(w) == 0 {
			all[axis] = []float64{1}
		}
		b.taps[axis], b.before[axis] = len(all[axis]), len(w)/2
	}
	n := extentOf("Separable", in.Shape())
	if !b.sweeps(n) {
		return nil
	} else if in.DType() == gpu.Float32 {
		return sweepWeights[float32](in, n, b, all, border)
	}
	return sweepWeights[float64](in, n, b, all, border)
}

func sweepWeights[T float](in *gpu.Array, n [3]int, b box, weights [3][]float64, border Border) *gpu.Array {
	var rounded [3][]T
	for axis, all := range weights {
		for _, w := range all {
			rounded[axis] = append(rounded[axis], T(w))
		}
	}
	return sweep(in, n, b, border, func(axis int, dst, src []T, offsets []int) { simd.WeightedSum(dst, src, offsets, rounded[axis]) })
}

func (cpuKernels) extremeAtOnce(in *gpu.Array, n [3]int, b box, greatest bool) *gpu.Array {
	if !b.sweeps(n) {
		return nil
	}
	return extremesOf(in.DType(), greatest).sweep(in, n, b)
}

func (pick picker[T]) sweep(in *gpu.Array, n [3]int, b box) *gpu.Array {
	return sweep(in, n, b, Replicate, func(_ int, dst, src []T, offsets []int) { pick(dst, src, offsets) })
}

// sweep filters along x, y and z in one pass over memory. A task takes a tile through some planes: it filters each
// plane's tile both ways into a ring that stays in the cache, and then across the ring.
func sweep[T ordered](a *gpu.Array, n [3]int, b box, border Border, filter func(axis int, dst, src []T, offsets []int)) *gpu.Array {
	result, inside := like(a), ir.Border(border).Inside
	in, out := raw.Slice[T](a), raw.Slice[T](result)
	var tiles, size [3]int
	for axis, most := range [3]int{32 * b.taps[0], max(16, 4*b.taps[1]), 18 * stepOf[T]()} {
		size[axis] = numeric.CeilDiv(n[axis], numeric.CeilDiv(n[axis], most))
		tiles[axis] = numeric.CeilDiv(n[axis], size[axis])
	}
	pitch := numeric.CeilDiv(size[2]+b.taps[2]-1, 8) * 8
	area := (size[1] + b.taps[1] - 1) * pitch
	scratch, alongX, alongY := make([][]T, parallel.Workers()), multiples(nil, b.taps[2], 1), multiples(nil, b.taps[1], pitch)
	parallel.ForWorker(tiles[0]*tiles[1]*tiles[2], 1, func(worker, task, _ int) {
		if scratch[worker] == nil {
			scratch[worker] = make([]T, (2+b.taps[0])*area)
		}
		padded, across, ring := scratch[worker][:area], scratch[worker][area:2*area], scratch[worker][2*area:]
		z0, y0, x0 := task/tiles[2]/tiles[1]*size[0], task/tiles[2]%tiles[1]*size[1], task%tiles[2]*size[2]
		rows, width, alongZ := min(size[1], n[1]-y0), min(size[2], n[2]-x0), make([]int, b.taps[0])
		for k := range min(size[0], n[0]-z0) + b.taps[0] - 1 {
			z := inside(z0+k-b.before[0], n[0])
			for r := range rows + b.taps[1] - 1 {
				if y, row := inside(y0+r-b.before[1], n[1]), padded[r*pitch:][:width+b.taps[2]-1]; z < 0 || y < 0 {
					clear(row)
				} else {
					extend(row, in[(z*n[1]+y)*n[2]:][:n[2]], x0-b.before[2], border)
				}
			}
			filter(2, across[:(rows+b.taps[1]-2)*pitch+width], padded, alongX)
			filter(1, ring[k%b.taps[0]*area:][:(rows-1)*pitch+width], across, alongY)
			if first := k + 1 - b.taps[0]; first >= 0 {
				for j := range alongZ {
					alongZ[j] = (first + j) % b.taps[0] * area
				}
				for r := range rows {
					filter(0, out[((z0+first)*n[1]+y0+r)*n[2]+x0:][:width], ring[r*pitch:], alongZ)
				}
			}
		}
	})
	return result
}

// extend fills dst with a line from the index first on, and with its border. They overlap.
func extend[T ordered](dst, line []T, first int, border Border) {
	from := max(-first, 0)
	to := from + copy(dst[from:], line[first+from:])
	for _, part := range [2][2]int{{0, from}, {to, len(dst)}} {
		for x := part[0]; x < part[1]; x++ {
			dst[x] = 0
			if i := ir.Border(border).Inside(first+x, len(line)); i >= 0 {
				dst[x] = line[i]
			}
		}
	}
}
