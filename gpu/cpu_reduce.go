package gpu

import (
	"math"
	"sync"
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// A piece is the work of one part of some neighbouring lines: rows first to last of the middle axis, width wide.
type piece struct {
	at          int // of its first element in the input
	first, last int
	width       int
	result      int // of its first line, among the lines
	out         int // of its first part, among the parts
}

const pieceWidth = 1024

func (cpuKernels) split(outer, n, inner int) lines {
	span := max(64, 2*taskElements/min(inner, pieceWidth))
	return lines{outer, n, inner, ceilDiv(n, span), span}
}

func (l lines) each(body func(p piece)) {
	strips := ceilDiv(l.inner, pieceWidth)
	parallel.For(l.outer*l.parts*strips, taskElements/(min(l.n, l.span)*min(l.inner, pieceWidth)), func(lo, hi int) {
		for task := lo; task < hi; task++ {
			i, part, o := task%strips*pieceWidth, task/strips%l.parts, task/strips/l.parts
			first := part * l.span
			body(piece{
				at: (o*l.n+first)*l.inner + i, first: first, last: min(l.n, first+l.span), width: min(pieceWidth, l.inner-i),
				result: o*l.inner + i, out: (o*l.parts+part)*l.inner + i,
			})
		}
	})
}

// reducers are the reductions of one element type.
type reducers interface {
	sum(out, in *Array, l lines)
	sumSquares(out, in, centre *Array, l lines)
	sumProducts(out, in, other *Array, l lines)
	cumulate(out, in, totals *Array, l lines)
}

type orderedReducers interface {
	extreme(values, positions, in, earlier *Array, largest bool, l lines)
	histogram(counts, in *Array, low, high float64)
	countDigits(counts, in *Array, prefix uint64, known int)
}

// realReducers keeps sums of T in Wide.
type realReducers[T, Wide numeric.Real] struct{}

type complexReducers[T complexNumber, Part numeric.Float] struct{}

var reducersByType = [...]reducers{
	realReducers[int8, int64]{}, realReducers[uint8, int64]{}, realReducers[int16, int64]{}, realReducers[uint16, int64]{},
	realReducers[int32, int64]{}, realReducers[uint32, int64]{}, realReducers[int64, int64]{}, realReducers[uint64, float64]{},
	realReducers[float32, float64]{}, realReducers[float64, float64]{},
	complexReducers[complex64, float32]{}, complexReducers[complex128, float64]{},
}

func (cpuKernels) sum(out, in *Array, l lines) { reducersByType[in.dtype].sum(out, in, l) }

func (cpuKernels) sumSquares(out, in, centre *Array, l lines) {
	reducersByType[in.dtype].sumSquares(out, in, centre, l)
}

func (cpuKernels) sumProducts(out, in, other *Array, l lines) {
	reducersByType[in.dtype].sumProducts(out, in, other, l)
}

func (cpuKernels) cumulate(out, in, totals *Array, l lines) {
	reducersByType[in.dtype].cumulate(out, in, totals, l)
}

func (cpuKernels) extreme(values, positions, in, earlier *Array, largest bool, l lines) {
	reducersByType[in.dtype].(orderedReducers).extreme(values, positions, in, earlier, largest, l)
}

func (cpuKernels) histogram(counts, in *Array, low, high float64) {
	reducersByType[in.dtype].(orderedReducers).histogram(counts, in, low, high)
}

func (cpuKernels) countDigits(counts, in *Array, prefix uint64, known int) {
	reducersByType[in.dtype].(orderedReducers).countDigits(counts, in, prefix, known)
}

func (realReducers[T, Wide]) sum(out, in *Array, l lines) {
	dst, src := elements[Wide](out), elements[T](in)
	l.each(func(p piece) {
		if l.inner == 1 {
			dst[p.out] = sumRun[Wide](src[p.at:][:p.last-p.first])
			return
		}
		sums := dst[p.out:][:p.width]
		clear(sums)
		for k := range p.last - p.first {
			for i, v := range src[p.at+k*l.inner:][:len(sums)] {
				sums[i] += Wide(v)
			}
		}
	})
}

// sumRun keeps four sums, since each addition waits for the last.
func sumRun[Wide, T numeric.Real](run []T) Wide {
	var a, b, c, d Wide
	for ; len(run) >= 4; run = run[4:] {
		a, b, c, d = a+Wide(run[0]), b+Wide(run[1]), c+Wide(run[2]), d+Wide(run[3])
	}
	for _, v := range run {
		a += Wide(v)
	}
	return (a + b) + (c + d)
}

// accumulate sets each part of out to the sum of term over its elements. Term is given an element's place and its line's.
func accumulate[Sum numeric.Number](out *Array, l lines, term func(at, result int) Sum) {
	dst := elements[Sum](out)
	l.each(func(p piece) {
		sums := dst[p.out:][:p.width]
		clear(sums)
		for k := range p.last - p.first {
			for i := range sums {
				sums[i] += term(p.at+k*l.inner+i, p.result+i)
			}
		}
	})
}

func (realReducers[T, Wide]) sumSquares(out, in, centre *Array, l lines) {
	dst, src, centres := elements[float64](out), elements[T](in), elements[float64](centre)
	if l.inner > 1 {
		accumulate(out, l, func(at, result int) float64 {
			d := float64(src[at]) - centres[result]
			return d * d
		})
		return
	}
	l.each(func(p piece) {
		sum, c := 0.0, centres[p.result]
		for _, v := range src[p.at:][:p.last-p.first] {
			sum += (float64(v) - c) * (float64(v) - c)
		}
		dst[p.out] = sum
	})
}

func (realReducers[T, Wide]) sumProducts(out, in, other *Array, l lines) {
	dst, x, y := elements[Wide](out), elements[T](in), elements[T](other)
	if l.inner > 1 {
		accumulate(out, l, func(at, _ int) Wide { return Wide(x[at]) * Wide(y[at]) })
		return
	}
	l.each(func(p piece) {
		var sum Wide
		for at := p.at; at < p.at+p.last-p.first; at++ {
			sum += Wide(x[at]) * Wide(y[at])
		}
		dst[p.out] = sum
	})
}

func (realReducers[T, Wide]) cumulate(out, in, totals *Array, l lines) {
	dst, src, before := elements[T](out), elements[T](in), elements[Wide](totals)
	l.each(func(p piece) {
		sums := make([]Wide, p.width)
		for part := p.first / l.span; part > 0; part-- {
			for i := range sums {
				sums[i] += before[p.out-part*l.inner+i]
			}
		}
		for k := range p.last - p.first {
			for i, at := 0, p.at+k*l.inner; i < len(sums); i++ {
				sums[i] += Wide(src[at+i])
				dst[at+i] = T(sums[i])
			}
		}
	})
}

// Sums of complex numbers are those of their parts, side by side.
func (l lines) ofParts() lines {
	l.inner *= 2
	return l
}

func (complexReducers[T, Part]) sum(out, in *Array, l lines) {
	realReducers[Part, float64]{}.sum(out, in, l.ofParts())
}

func (complexReducers[T, Part]) cumulate(out, in, totals *Array, l lines) {
	realReducers[Part, float64]{}.cumulate(out, in, totals, l.ofParts())
}

func (complexReducers[T, Part]) sumSquares(out, in, centre *Array, l lines) {
	src, centres := elements[T](in), elements[complex128](centre)
	accumulate(out, l, func(at, result int) float64 {
		d := complex128(src[at]) - centres[result]
		return real(d)*real(d) + imag(d)*imag(d)
	})
}

func (complexReducers[T, Part]) sumProducts(out, in, other *Array, l lines) {
	x, y := elements[T](in), elements[T](other)
	accumulate(out, l, func(at, _ int) complex128 { return complex128(x[at]) * complex128(y[at]) })
}

// beats reports whether v replaces best, which came before it.
func beats[T numeric.Real](v, best T, largest bool) bool {
	if largest && v <= best || !largest && v >= best {
		return false
	}
	return !math.IsNaN(float64(best))
}

func (realReducers[T, Wide]) extreme(values, positions, in, earlier *Array, largest bool, l lines) {
	dst, where, src, before := elements[T](values), elements[int64](positions), elements[T](in), elements[int64](earlier)
	l.each(func(p piece) {
		best, rows := dst[p.out:][:p.width], where[p.out:][:p.width]
		copy(best, src[p.at:])
		clear(rows)
		if l.inner == 1 {
			value, row := best[0], 0
			for k, v := range src[p.at:][:p.last-p.first] {
				if beats(v, value, largest) {
					value, row = v, k
				}
			}
			best[0], rows[0] = value, int64(row)
		}
		for k := 1; l.inner > 1 && k < p.last-p.first; k++ {
			for i, v := range src[p.at+k*l.inner:][:len(best)] {
				if beats(v, best[i], largest) {
					best[i], rows[i] = v, int64(k)
				}
			}
		}
		for i, k := range rows {
			if rows[i] += int64(p.first); before != nil {
				rows[i] = before[p.at+int(k)*l.inner+i]
			}
		}
	})
}

// count gives each task bins of its own, and adds them to counts.
func count[T any](counts *Array, src []T, tally func(bins []int64, run []T)) {
	var lock sync.Mutex
	total := elements[int64](counts)
	parallel.For(len(src), max(8*taskElements, 16*len(total)), func(lo, hi int) {
		bins := make([]int64, len(total))
		tally(bins, src[lo:hi])
		lock.Lock()
		defer lock.Unlock()
		for i, n := range bins {
			total[i] += n
		}
	})
}

func (realReducers[T, Wide]) histogram(counts, in *Array, low, high float64) {
	count(counts, elements[T](in), func(bins []int64, run []T) {
		for _, x := range run {
			if v := float64(x); v >= low && v <= high {
				bins[min(int((v-low)*float64(len(bins))/(high-low)), len(bins)-1)]++
			}
		}
	})
}

func (realReducers[T, Wide]) countDigits(counts, in *Array, prefix uint64, known int) {
	mask := ^(^uint64(0) >> known)
	count(counts, elements[T](in), func(bins []int64, run []T) {
		for _, x := range run {
			if key := keyOf(x); key&mask == prefix {
				bins[key<<known>>(64-digitBits)]++
			}
		}
	})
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
