package core

import (
	"math"
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// counters are the CPU's twins of the kernels of histogram.cu, for one real type.
type counters interface {
	histogram(counts, in *Array, low, high float64)
	countDigits(counts, in *Array, prefix uint64, known int)
	appendWith(kept []byte, in *Array, key digits) []byte
}

type countersOf[T numeric.Real] struct{}

var countersByType = [...]counters{
	countersOf[int8]{}, countersOf[uint8]{}, countersOf[int16]{}, countersOf[uint16]{}, countersOf[int32]{}, countersOf[uint32]{},
	countersOf[int64]{}, countersOf[uint64]{}, countersOf[float32]{}, countersOf[float64]{},
}

func elements[T any](a *Array) []T { return numeric.Cast[T](a.Block().Host) }

const int64Type = Type(ir.Int64)

// countingGrid gives each block enough elements to pay for its private counts, and too few to overflow them.
func countingGrid(n int) cuda.Grid { return cuda.Blocks(n, min(max(n/2048, 1<<13), 1<<30)) }

// Histogram returns the int64 counts of a real array's elements in equal bins from low to high.
func (a *Array) Histogram(bins int, low, high float64) *Array {
	h, in := a.header, a.Block()
	counts := h.Device.Zeros(int64Type, []int{bins})
	if s := h.Device.stream; s != nil {
		launch.Histogram(s, countingGrid(h.Len), cuda.Type(h.Type), counts.Block().Device, bins, in.Device, h.Len, low, high)
	} else {
		countersByType[h.Type].histogram(counts, a, low, high)
	}
	return counts
}

// countDigits adds to sums the counts of the digit that follows the known ones, among the keys that start with those.
func (a *Array) countDigits(sums []int, key digits) {
	h, in := a.header, a.Block()
	counts := h.Device.Zeros(int64Type, []int{len(sums)})
	defer counts.Free()
	if s := h.Device.stream; s != nil {
		launch.CountDigits(s, countingGrid(h.Len), cuda.Type(h.Type), counts.Block().Device, in.Device, h.Len, key.prefix, key.known)
	} else {
		countersByType[h.Type].countDigits(counts, a, key.prefix, key.known)
	}
	own := make([]int, len(sums))
	counts.Read(numeric.Cast[byte](own), 0)
	for digit, count := range own {
		sums[digit] += count
	}
}

// count gives each task bins of its own, and adds them to counts.
func count[T any](counts *Array, src []T, tally func(bins []int64, run []T)) {
	var lock sync.Mutex
	total := elements[int64](counts)
	parallel.For(len(src), max(1<<18, 16*len(total)), func(lo, hi int) {
		bins := make([]int64, len(total))
		tally(bins, src[lo:hi])
		lock.Lock()
		defer lock.Unlock()
		for i, n := range bins {
			total[i] += n
		}
	})
}

func (countersOf[T]) histogram(counts, in *Array, low, high float64) {
	count(counts, elements[T](in), func(bins []int64, run []T) {
		for _, x := range run {
			if v := float64(x); v >= low && v <= high {
				bins[min(int((v-low)*float64(len(bins))/(high-low)), len(bins)-1)]++
			}
		}
	})
}

func (countersOf[T]) countDigits(counts, in *Array, prefix uint64, known int) {
	mask := ^(^uint64(0) >> known)
	count(counts, elements[T](in), func(bins []int64, run []T) {
		for _, x := range run {
			if key := keyOf(x); key&mask == prefix {
				bins[key<<known>>(64-digitBits)]++
			}
		}
	})
}

// appendWith appends the elements whose keys start with some digits, in any order.
func (countersOf[T]) appendWith(kept []byte, in *Array, key digits) []byte {
	var lock sync.Mutex
	all, mask := elements[T](in), ^(^uint64(0) >> key.known)
	parallel.For(len(all), 1<<18, func(lo, hi int) {
		var own []T
		for _, x := range all[lo:hi] {
			if keyOf(x)&mask == key.prefix {
				own = append(own, x)
			}
		}
		lock.Lock()
		defer lock.Unlock()
		kept = append(kept, numeric.Cast[byte](own)...)
	})
	return kept
}

// keyOf returns a value's bits, moved to the top and changed so that keys sort as the values do.
func keyOf[T numeric.Real](x T) uint64 {
	var zero T
	var bits uint64
	switch spare := 64 - 8*unsafe.Sizeof(x); {
	case T(1)/2 == 0 && zero-1 > 0:
		return uint64(x) << spare
	case T(1)/2 == 0:
		return uint64(x)<<spare ^ topBit
	case spare > 0:
		bits = uint64(math.Float32bits(float32(x))) << spare
	default:
		bits = math.Float64bits(float64(x))
	}
	return bits ^ (uint64(int64(bits)>>63) | topBit)
}
