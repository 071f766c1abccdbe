package fft

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// cpuKernels copies a few lines at a time side by side into a tile, so that one vector holds the same element of each.
type cpuKernels struct{}

const (
	longestDirect = 1 << 13 // its tile is 512 KiB
	taskElements  = 1 << 15
)

func (cpuKernels) radices(n int, _ gpu.DType, _ bool) []int {
	if n > longestDirect {
		return nil
	}
	return factorise(n, simd.Radices())
}

func (cpuKernels) transform(out, in *gpu.Array, p pass, l lines, radices []int) {
	if complexType(in) == gpu.Complex64 {
		transform[float32](out, in, p, l, radices)
	} else {
		transform[float64](out, in, p, l, radices)
	}
}

// A row is one element of each of a tile's lines.
type row = [simd.RowBytes / 8]uint64

// A bundle is where a tile's lines lie in an array: element i of line j is at first + j*across + i*along.
type bundle struct{ first, lines, across, along int }

type job[T float32 | float64] struct {
	pass
	width  int // lines in a tile
	length int // of the input's lines
	places []int32
}

func transform[T float32 | float64](out, in *gpu.Array, p pass, l lines, radices []int) {
	j := job[T]{p, simd.RowBytes / complexType(in).Size(), l.length, raw.Slice[int32](places(gpu.CPU(), p.n, p.n/radices[0], radices))}
	src, dst := numeric.Cast[T](raw.Bytes(in)), numeric.Cast[T](raw.Bytes(out))
	twiddles := numeric.Cast[[2]T](raw.Bytes(stageTwiddles(in, p.n, radices)))
	strips, count := (l.inner+j.width-1)/j.width, (l.outer+j.width-1)/j.width
	if l.inner > 1 {
		count = l.outer * strips
	}
	bundleOf := func(index, length int) bundle {
		if l.inner == 1 {
			return bundle{index * j.width * length, min(j.width, l.outer-index*j.width), length, 1}
		}
		column := index % strips * j.width
		return bundle{index/strips*length*l.inner + column, min(j.width, l.inner-column), 1, l.inner}
	}
	// Neighbouring strips of columns are copied together, so that whole runs of each far-apart row are used at once.
	together := 1
	if l.inner > 1 {
		together = min(strips, 8, max(1, longestDirect/p.n))
	}
	scratch := make([][]row, parallel.Workers())
	parallel.ForWorker(count, together*max(1, taskElements/(together*j.width*p.n)), func(worker, lo, hi int) {
		// The odd rows between tiles keep them from sharing cache sets.
		if scratch[worker] == nil {
			scratch[worker] = aligned(together * (p.n + 1))
		}
		for ; lo < hi; lo += together {
			n := min(together, hi-lo)
			tile := func(k int) []row { return scratch[worker][k*(p.n+1):][:p.n] }
			inPieces(n, p.n, func(k, first, last int) { j.load(tile(k), src, bundleOf(lo+k, l.length), isComplex(in), first, last) })
			for k := range n {
				stride, factors := p.n, twiddles
				for _, r := range radices {
					stride /= r
					simd.Butterflies(numeric.Cast[T](tile(k)), factors, r, stride)
					factors = factors[stride*(r-1):]
				}
			}
			inPieces(n, p.keep, func(k, first, last int) { j.store(dst, tile(k), bundleOf(lo+k, p.keep), first, last) })
		}
	})
}

// aligned returns rows that each fill one cache line.
func aligned(n int) []row {
	bytes := make([]byte, (n+1)*simd.RowBytes)
	return numeric.Cast[row](bytes[-uintptr(unsafe.Pointer(&bytes[0]))%simd.RowBytes:])[:n]
}

// inPieces visits a few rows of every tile in turn, then the next few.
func inPieces(tiles, rows int, visit func(tile, first, last int)) {
	piece := 16
	if tiles == 1 {
		piece = 256
	}
	for first := 0; first < rows; first += piece {
		for tile := range tiles {
			visit(tile, first, min(first+piece, rows))
		}
	}
}

// load fills rows first to last of a tile.
func (j *job[T]) load(tile []row, src []T, b bundle, isComplex bool, first, last int) {
	pairs, from, width := numeric.Cast[[2]T](tile), numeric.Cast[[2]T](src), j.width
	if b.lines < width || last > j.length {
		clear(tile[first:last])
	}
	have := min(last, j.length)
	if isComplex && b.across == 1 && b.lines == width {
		for i := first; i < have; i++ {
			tile[i] = *(*row)(unsafe.Pointer(&from[b.first+i*b.along:][:width][0]))
		}
	} else {
		for line := range b.lines {
			at := b.first + line*b.across + first*b.along
			for i := first*width + line; isComplex && i < have*width; i, at = i+width, at+b.along {
				pairs[i] = from[at]
			}
			for i := first*width + line; !isComplex && i < have*width; i, at = i+width, at+b.along {
				pairs[i] = [2]T{src[at], 0}
			}
		}
	}
	for i := max(first, have); j.real && i < last; i++ {
		for line, z := range pairs[(j.n-i)*width:][:width] {
			pairs[i*width+line] = [2]T{z[0], -z[1]}
		}
	}
}

// store writes results first to last. The inverse transform is the forward one read backwards.
func (j *job[T]) store(dst []T, tile []row, b bundle, first, last int) {
	pairs, to, width, scale := numeric.Cast[[2]T](tile), numeric.Cast[[2]T](dst), j.width, T(j.scale())
	var buffer [256]int32
	places := j.places[first:last]
	if j.inverse {
		places = buffer[:last-first]
		for i := range places {
			places[i] = j.places[(j.n-first-i)%j.n]
		}
	}
	b.first += first * b.along
	if !j.inverse && b.across == 1 && b.lines == width {
		for i, place := range places {
			*(*row)(unsafe.Pointer(&to[b.first+i*b.along:][:width][0])) = tile[place]
		}
		return
	}
	for line := range b.lines {
		at, column := b.first+line*b.across, pairs[line:]
		switch {
		case j.real:
			for i, place := range places {
				dst[at+i*b.along] = column[int(place)*width][0] * scale
			}
		case j.inverse:
			for i, place := range places {
				z := &column[int(place)*width]
				to[at+i*b.along] = [2]T{z[0] * scale, z[1] * scale}
			}
		default:
			for i, place := range places {
				to[at+i*b.along] = column[int(place)*width]
			}
		}
	}
}
