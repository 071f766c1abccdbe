package ndimage

import (
	"math"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// eachWindow calls body for each row of out. Element x of window[k] is what offset k finds from column x.
func eachWindow[T uint8 | float](out, in *gpu.Array, n [3]int, f footprint, body func(row []T, window [][]T)) {
	dst, src, width, pad := raw.Slice[T](out), raw.Slice[T](in), n[2], f.reach[2]
	parallel.For(n[0]*n[1], 8*taskElements/(width*len(f.offsets))+16, func(lo, hi int) {
		window := make([][]T, len(f.offsets))
		var padded [][]T
		for row := lo; row < hi; row++ {
			used := 0
			for k, o := range f.offsets {
				// Offsets that share a row follow each other, and share its padded copy.
				if k == 0 || o[0] != f.offsets[k-1][0] || o[1] != f.offsets[k-1][1] {
					if used++; used > len(padded) {
						padded = append(padded, make([]T, width+2*pad))
					}
					z, y := ir.Reflect.Inside(row/n[1]+int(o[0]), n[0]), ir.Reflect.Inside(row%n[1]+int(o[1]), n[1])
					line, to := src[(z*n[1]+y)*width:][:width], padded[used-1]
					copy(to[pad:], line)
					for x := range pad {
						to[x], to[pad+width+x] = line[ir.Reflect.Inside(x-pad, width)], line[ir.Reflect.Inside(width+x, width)]
					}
				}
				window[k] = padded[used-1][pad+int(o[2]):][:width]
			}
			body(dst[row*width:][:width], window)
		}
	})
}

func (cpuKernels) windowExtreme(out, in *gpu.Array, n [3]int, f footprint, greatest bool) {
	switch in.DType() {
	case gpu.Uint8:
		if greatest || !erodeMask(raw.Bytes(out), raw.Bytes(in), n, f) {
			eachWindow(out, in, n, f, extremes[uint8](greatest))
		}
	case gpu.Float32:
		eachWindow(out, in, n, f, extremes[float32](greatest))
	default:
		eachWindow(out, in, n, f, extremes[float64](greatest))
	}
}

func extremes[T uint8 | float](greatest bool) func(row []T, window [][]T) {
	return func(row []T, window [][]T) {
		copy(row, window[0])
		for _, line := range window[1:] {
			if line = line[:len(row)]; greatest {
				for x, v := range line {
					row[x] = max(row[x], v)
				}
			} else {
				for x, v := range line {
					row[x] = min(row[x], v)
				}
			}
		}
	}
}

func (cpuKernels) windowMedian(out, in *gpu.Array, n [3]int, f footprint) {
	if in.DType() == gpu.Float32 {
		eachWindow(out, in, n, f, medians[float32])
	} else {
		eachWindow(out, in, n, f, medians[float64])
	}
}

func medians[T float](row []T, window [][]T) {
	values := make([]T, len(window))
	for x := range row {
		undefined := false
		for k, line := range window {
			values[k], undefined = line[x], undefined || math.IsNaN(float64(line[x]))
		}
		if row[x] = T(math.NaN()); !undefined {
			row[x] = selectRank(values, len(values)/2)
		}
	}
}

// selectRank returns the value that sorting would put at rank. Its partition has no branch on the data to mispredict.
func selectRank[T float](values []T, rank int) T {
	for {
		pivot, below, equal := values[len(values)/2], 0, 0
		for i, v := range values {
			var less, same int
			if v < pivot {
				less = 1
			}
			if v == pivot {
				same = 1
			}
			values[i], values[below] = values[below], v
			below, equal = below+less, equal+same
		}
		if rank < below {
			values = values[:below]
			continue
		}
		if rank -= below + equal; rank < 0 {
			return pivot
		}
		above := 0
		for _, v := range values[below:] {
			var more int
			if v > pivot {
				more = 1
			}
			values[above], above = v, above+more
		}
		values = values[:above]
	}
}
