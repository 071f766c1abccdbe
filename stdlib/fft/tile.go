package fft

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/fft/internal/avx2"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

type float interface{ float32 | float64 }

// A row of a tile is one element of each of a few lines.
type row = [simd.RowBytes / 8]uint64

func sizeOf[T float]() int      { return int(unsafe.Sizeof(T(0))) }
func tileWidth[T float]() int   { return simd.RowBytes / 2 / sizeOf[T]() }
func bytesAt[T any](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }

// forPrecision chooses between two forms of a loop.
func forPrecision[T float, F any](single, double F) F {
	if sizeOf[T]() == 4 {
		return single
	}
	return double
}

// aligned returns rows that each fill one cache line.
func aligned(n int) []row {
	bytes := make([]byte, (n+1)*simd.RowBytes)
	return numeric.Cast[row](bytes[-uintptr(unsafe.Pointer(&bytes[0]))%simd.RowBytes:])[:n]
}

// A bundle is where a tile's lines lie in an array of floats. Element i of line j has its real part at starts[j] + i*step,
// and its imaginary part so far after that, or none if imaginary is 0. The last line of an array repeats to fill its tile.
type bundle[T float] struct {
	array           []T
	starts          [simd.RowBytes / 8]int
	step, imaginary int
	adjacent        bool // the lines lie side by side, as in a tile
}

// inVectors returns how many of n elements the loops that transpose can take, and in how many turns.
func (b *bundle[T]) inVectors(n int) (elements, turns int) {
	if !simd.UseAVX2 || b.step != 2 || b.imaginary != 1 {
		return 0, 0
	}
	each := 8 / sizeOf[T]()
	return n / each * each, n / each
}

// load fills rows from the elements that begin at first.
func (b *bundle[T]) load(rows []row, first int) {
	array, width := b.array[first*b.step:], tileWidth[T]()
	if b.adjacent && simd.UseAVX2 {
		avx2.GatherRows(bytesAt(&rows[0]), bytesAt(&array[b.starts[0]]), b.step*sizeOf[T](), len(rows))
		return
	}
	done, turns := b.inVectors(len(rows))
	if turns > 0 {
		forPrecision[T](avx2.GatherLines32, avx2.GatherLines64)(bytesAt(&rows[0]), bytesAt(&array[0]), &b.starts, turns)
	}
	pairs := numeric.Cast[[2]T](rows)
	for line, start := range b.starts[:width] {
		for i, at := done*width+line, start+done*b.step; i < len(pairs); i, at = i+width, at+b.step {
			if pairs[i] = [2]T{array[at]}; b.imaginary > 0 {
				pairs[i][1] = array[at+b.imaginary]
			}
		}
	}
}

// store writes the rows that places names, times scale, as the elements that begin at first.
func (b *bundle[T]) store(tile []row, places []int32, first int, scale *T) {
	array, width := b.array[first*b.step:], tileWidth[T]()
	if b.adjacent && simd.UseAVX2 {
		forPrecision[T](avx2.ScatterRows32, avx2.ScatterRows64)(
			bytesAt(&array[b.starts[0]]), bytesAt(&tile[0]), b.step*sizeOf[T](), &places[0], bytesAt(scale), len(places))
		return
	}
	done, turns := b.inVectors(len(places))
	if turns > 0 {
		forPrecision[T](avx2.ScatterLines32, avx2.ScatterLines64)(bytesAt(&array[0]), bytesAt(&tile[0]), &b.starts, &places[0], bytesAt(scale), turns)
	}
	pairs, by := numeric.Cast[[2]T](tile), *scale
	for line, start := range b.starts[:width] {
		at := start + done*b.step
		for _, place := range places[done:] {
			z := pairs[int(place)*width+line]
			array[at+b.imaginary] = z[1] * by
			array[at] = z[0] * by
			at += b.step
		}
	}
}

func times[T float](a, b [2]T) [2]T { return [2]T{a[0]*b[0] - a[1]*b[1], a[0]*b[1] + a[1]*b[0]} }

// A blend makes each row of a tile from one row of another times a factor. If it is mirrored, it takes two places and
// factors for each, and adds the second row's conjugate times its factor. Its two forms agree to rounding only.
type blend[T float] struct {
	places   []int32
	factors  [][2]T
	mirrored bool
}

func (b *blend[T]) add(place int, factor complex128) {
	b.places, b.factors = append(b.places, int32(place)), append(b.factors, [2]T{T(real(factor)), T(imag(factor))})
}

func (b *blend[T]) apply(out, tile []row) {
	terms, loop := 1, forPrecision[T](avx2.Weigh32, avx2.Weigh64)
	if b.mirrored {
		terms, loop = 2, forPrecision[T](avx2.Mix32, avx2.Mix64)
	}
	out = out[:len(b.places)/terms]
	if simd.UseAVX2 {
		loop(bytesAt(&out[0]), bytesAt(&tile[0]), &b.places[0], bytesAt(&b.factors[0]), len(out))
		return
	}
	to, from, width := numeric.Cast[[2]T](out), numeric.Cast[[2]T](tile), tileWidth[T]()
	for i := range to {
		k, line := i/width*terms, i%width
		if to[i] = times(from[int(b.places[k])*width+line], b.factors[k]); b.mirrored {
			z := from[int(b.places[k+1])*width+line]
			z = times([2]T{z[0], -z[1]}, b.factors[k+1])
			to[i] = [2]T{to[i][0] + z[0], to[i][1] + z[1]}
		}
	}
}
