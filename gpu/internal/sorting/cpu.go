package sorting

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

type key interface {
	uint8 | uint16 | uint32 | uint64
}

// items are keys, and unless that is nil the index of each.
type items[K key] struct {
	keys []K
	at   []uint32
}

func (s items[K]) part(lo, hi int) items[K] {
	if s.keys = s.keys[lo:hi]; s.at != nil {
		s.at = s.at[lo:hi]
	}
	return s
}

func newItems[K key](n int, indices bool) (s items[K]) {
	if s.keys = make([]K, n); indices {
		s.at = make([]uint32, n)
	}
	return s
}

// toKeys is keyOf in sort.cu, and counts the indices from first.
func (s items[K]) toKeys(in []K, order launch.Ordering, first int) {
	width := 8 * unsafe.Sizeof(K(0))
	top, infinity := K(1)<<(width-1), K(map[uintptr]uint64{32: 0xff << 23, 64: math.Float64bits(math.Inf(1))}[width])
	keys := s.keys[:len(in)]
	if flip := top * K(order); order != launch.OrderFloat {
		for i, x := range in {
			keys[i] = x ^ flip
		}
	} else {
		lowest := K(numeric.Bit(s.at != nil)) // with indices, the zeros are equal
		for i, x := range in {
			keys[i] = x ^ (-(x >> (width - 1)) | top)
			if size := x &^ top; size-lowest > infinity-lowest {
				keys[i] = top | -min(size, 1) // zero or NaN
			}
		}
	}
	for i := range s.at {
		s.at[i] = uint32(first + i)
	}
}

// deliver writes sorted items as a job's result, from an element on.
func (s items[K]) deliver(j *job, first int) {
	if j.indices {
		copy(numeric.Cast[uint32](j.out.Host)[first:], s.at)
		return
	}
	last := 8*unsafe.Sizeof(K(0)) - 1
	out, top, float := numeric.Cast[K](j.out.Host)[first:], K(1)<<last, K(j.order/launch.OrderFloat)
	out, flip := out[:len(s.keys)], top*K(min(j.order, 1))
	for i, x := range s.keys {
		out[i] = x ^ (-(^x >> last & float) | flip)
	}
}

// spread moves items by a digit, in their order, to the places that next holds for each digit.
func (s items[K]) spread(to items[K], next []uint32, shift int) {
	mask := uint64(len(next) - 1)
	if s.at == nil {
		for _, x := range s.keys {
			digit := uint64(x) >> (shift & 63) & mask
			place := next[digit]
			to.keys[place], next[digit] = x, place+1
		}
		return
	}
	for i, x := range s.keys {
		digit := uint64(x) >> (shift & 63) & mask
		to.keys[next[digit]], to.at[next[digit]] = x, s.at[i]
		next[digit]++
	}
}

func (s items[K]) count(counts []uint32, shift int) {
	clear(counts)
	for _, x := range s.keys {
		counts[uint64(x)>>(shift&63)&uint64(len(counts)-1)]++
	}
}

// widestDigit keeps the places that a pass writes to within the first cache.
const widestDigit = 11

// sort sorts by the low bits of the keys, stably, and returns s or spare, whichever then holds the items.
func (s items[K]) sort(spare items[K], low int) items[K] {
	const few = 40
	n := len(s.keys)
	if n <= few {
		s.insert()
		return s
	}
	var room [1 << widestDigit]uint32
	width := numeric.CeilDiv(low, numeric.CeilDiv(max(low, 1), min(max(bits.Len(uint(n))-2, 6), widestDigit)))
	for shift := 0; shift < low; shift += width {
		next := room[:1<<width]
		if s.count(next, shift); slices.Contains(next, uint32(n)) {
			continue
		}
		sum := uint32(0)
		for digit, count := range next {
			next[digit], sum = sum, sum+count
		}
		s.spread(spare, next, shift)
		s, spare = spare, s
	}
	return s
}

func (s items[K]) insert() {
	for i, x := range s.keys {
		k := i
		for ; k > 0 && s.keys[k-1] > x; k-- {
			s.keys[k] = s.keys[k-1]
		}
		if s.keys[k] = x; s.at != nil {
			at := s.at[i]
			copy(s.at[k+1:], s.at[k:i])
			s.at[k] = at
		}
	}
}

const taskElements = 1 << 16

func onCPU[K key](j *job) {
	in, width := numeric.Cast[K](j.in.Host), 8*j.Type.Size()
	if j.suitsNetwork() {
		sideBySide(j, in)
		return
	}
	if j.n > 4*taskElements {
		pooled := func() (s items[K]) {
			if s.keys = numeric.Cast[K](j.buffer(j.Type, j.n).Host); j.indices {
				s.at = numeric.Cast[uint32](j.buffer(indexType, j.n).Host)
			}
			return s
		}
		all, spare := pooled(), pooled()
		for first := 0; first < j.Len; first += j.n {
			long(j, in[first:][:j.n], all, spare, first)
		}
		return
	}
	parallel.For(j.Len/j.n, numeric.CeilDiv(taskElements, j.n), func(lo, hi int) {
		line, spare := newItems[K](j.n, j.indices), newItems[K](j.n, j.indices)
		for first := lo * j.n; first < hi*j.n; first += j.n {
			line.toKeys(in[first:][:j.n], j.order, 0)
			line.sort(spare, width).deliver(j, first)
		}
	})
}

// long sorts one line on all cores: into buckets by the highest digit in which keys differ, and then each bucket in its cache.
func long[K key](j *job, in []K, all, spare items[K], first int) {
	const run = 4 * taskElements
	counts, differences := make([][1 << widestDigit]uint32, numeric.CeilDiv(len(in), run)), make([]K, numeric.CeilDiv(len(in), run))
	all.part(0, 1).toKeys(in[:1], j.order, 0)
	reference, differ := all.keys[0], K(0)
	parallel.For(len(in), run, func(lo, hi int) {
		all.part(lo, hi).toKeys(in[lo:hi], j.order, lo)
		var own K
		for _, x := range all.keys[lo:hi] {
			own |= x ^ reference
		}
		differences[lo/run] = own
	})
	for _, d := range differences {
		differ |= d
	}
	shift := max(bits.Len64(uint64(differ))-widestDigit, 0)
	parallel.For(len(in), run, func(lo, hi int) { all.part(lo, hi).count(counts[lo/run][:], shift) })
	starts := make([]int, 1<<widestDigit+1)
	for digit := range 1 << widestDigit {
		starts[digit+1] = starts[digit]
		for r := range counts {
			counts[r][digit], starts[digit+1] = uint32(starts[digit+1]), starts[digit+1]+int(counts[r][digit])
		}
	}
	parallel.For(len(in), run, func(lo, hi int) { all.part(lo, hi).spread(spare, counts[lo/run][:], shift) })
	parallel.For(1<<widestDigit, 1, func(digit, _ int) {
		lo, hi := starts[digit], starts[digit+1]
		spare.part(lo, hi).sort(all.part(lo, hi), shift).deliver(j, first+lo)
	})
}
