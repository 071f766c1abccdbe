package sorting

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/gopherscope/gopherscope/gpu/internal/sorting/avx2"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// Short lines of narrow keys go through a sorting network side by side, one in each lane of the processor's vectors.
const (
	lanes       = 16
	mostWires   = 2048
	bytesOfWire = 4 * lanes
)

func (j *job) suitsNetwork() bool {
	return cpu.X86.HasAVX2 && !j.indices && j.Type.Size() <= 4 && j.n > 1 && j.n <= mostWires && j.Len/j.n >= 2*lanes
}

// network returns the comparators of Batcher's merge exchange for n wires.
func network(n int) (pairs [][2]uint32) {
	top := 1 << (bits.Len(uint(n-1)) - 1)
	for p := top; p > 0; p /= 2 {
		for q, r, d := top, 0, p; d > 0; q, r, d = q/2, p, q-p {
			for i := range n - d {
				if i&p == r {
					pairs = append(pairs, [2]uint32{uint32(i * bytesOfWire), uint32((i + d) * bytesOfWire)})
				}
			}
		}
	}
	return pairs
}

func sideBySide[K key](j *job, in []K) {
	pairs := network(j.n)
	parallel.For(j.Len/j.n, lanes*numeric.CeilDiv(taskElements, lanes*j.n), func(lo, hi int) {
		room, all := make([]uint32, lanes*(j.n+1)), newItems[K](lanes*j.n, false)
		wires := room[-uintptr(unsafe.Pointer(&room[0]))%bytesOfWire/4:]
		for line := lo; line < hi; line += lanes {
			some := all.part(0, min(lanes, hi-line)*j.n)
			some.toKeys(in[line*j.n:][:len(some.keys)], j.order, 0)
			for lane := range len(some.keys) / j.n {
				for i, x := range some.keys[lane*j.n:][:j.n] {
					wires[i*lanes+lane] = uint32(x)
				}
			}
			avx2.Exchange(&wires[0], &pairs[0], len(pairs))
			for lane := range len(some.keys) / j.n {
				keys := some.keys[lane*j.n:][:j.n]
				for i := range keys {
					keys[i] = K(wires[i*lanes+lane])
				}
			}
			some.deliver(j, line*j.n)
		}
	})
}
