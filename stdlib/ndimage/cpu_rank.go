package ndimage

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/ndimage/internal/avx2"
)

func (cpuKernels) windowRank(out, in *gpu.Array, w window, rank int) {
	switch in.DType() {
	case gpu.Uint8:
		windowRank(out, in, w, rank, avx2.Network8)
	case gpu.Float32:
		windowRank(out, in, w, rank, avx2.Network32)
	default:
		windowRank(out, in, w, rank, avx2.Network64)
	}
}

// windowRank runs a selection network on vectors of neighbouring voxels, or else selects for one voxel at a time.
func windowRank[T ordered](out, in *gpu.Array, w window, rank int, network func(dst, src *T, offsets *int, taps int, wires *byte, pairs *[2]uint32, count, result, n int)) {
	const mostWires = 2048 // beyond this, a network has too many pairs
	count := len(w.offsets)
	var pairs [][2]uint32
	if simd.UseAVX2 && count <= mostWires {
		pairs = selectionNetwork(count, rank)
	}
	scratch := make([][]byte, parallel.Workers())
	eachSpan(out, in, w, func(worker int, dst, src []T) {
		if pairs != nil && len(dst) >= stepOf[T]() {
			if scratch[worker] == nil {
				scratch[worker] = make([]byte, (count+1)*stepBytes)
			}
			aligned := &scratch[worker][-uintptr(unsafe.Pointer(&scratch[worker][0]))%stepBytes]
			network(&dst[0], &src[0], &w.offsets[0], count, aligned, &pairs[0], len(pairs), rank*stepBytes, len(dst))
			return
		}
		values := make([]T, count)
		for i := range dst {
			for k, offset := range w.offsets {
				values[k] = src[i+offset]
			}
			dst[i] = selectRank(values, rank)
		}
	})
}

// selectionNetwork returns the pairs of wires, by their offsets in bytes, to put in order so that one of n holds its rank.
// They are those of Batcher's merge exchange that lead to it: Knuth, The Art of Computer Programming, 5.2.2 M.
func selectionNetwork(n, rank int) (pairs [][2]uint32) {
	var all [][2]int
	top := 1 << (bits.Len(uint(n-1)) - 1)
	for p := top; p > 0; p /= 2 {
		for q, r, d := top, 0, p; d > 0; q, r, d = q/2, p, q-p {
			for i := range n - d {
				if i&p == r {
					all = append(all, [2]int{i, i + d})
				}
			}
		}
	}
	needed := make([]bool, n)
	needed[rank] = true
	for _, pair := range slices.Backward(all) {
		if a, b := pair[0], pair[1]; needed[a] || needed[b] {
			needed[a], needed[b] = true, true
			pairs = append(pairs, [2]uint32{uint32(a * stepBytes), uint32(b * stepBytes)})
		}
	}
	slices.Reverse(pairs)
	return pairs
}

// selectRank returns the value that sorting would put at rank. Its partition has no branch on the data to mispredict.
func selectRank[T ordered](values []T, rank int) T {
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
