package fft

import (
	"math/cmplx"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// cpuKernels copies a few lines at a time side by side into a tile, so that one vector holds the same element of each.
type cpuKernels struct{}

const (
	longestDirect = 1 << 13 // its tile is 512 KiB
	mostTogether  = 8
	taskElements  = 1 << 15
)

func (cpuKernels) largestPrime() int { return 13 }

func (k cpuKernels) fits(in *gpu.Array, p pass, _ lines) bool {
	_, padded := p.lengths(in, k)
	return padded <= longestDirect
}

func (cpuKernels) transform(out, in *gpu.Array, p pass, l lines) {
	if complexType(in) == gpu.Complex64 {
		transform[float32](out, in, p, l)
	} else {
		transform[float64](out, in, p, l)
	}
}

// A side is the input or the output of a pass.
type side[T float] struct {
	lines
	array  []T
	parts  int  // floats in an element of the array
	paired bool // two real elements are one complex number
}

func sideOf[T float](a *gpu.Array, l lines, halved bool) side[T] {
	return side[T]{l, numeric.Cast[T](raw.Bytes(a)), a.DType().Size() / sizeOf[T](), halved && !isComplex(a)}
}

// find sets b to the lines of the tile with the given number.
func (s *side[T]) find(b *bundle[T], tile int) {
	width := tileWidth[T]()
	b.array, b.step, b.imaginary = s.array, s.parts*s.inner, s.parts-1
	if s.paired {
		b.step, b.imaginary = 2*s.inner, s.inner
	}
	outer, column := tile*width/s.inner, tile*width%s.inner
	b.adjacent = s.parts == 2 && column+width <= s.inner
	for line := range width {
		if outer == s.outer {
			b.starts[line] = b.starts[line-1]
			continue
		}
		b.starts[line] = (outer*s.length*s.inner + column) * s.parts
		if column++; column == s.inner {
			outer, column = outer+1, 0
		}
	}
}

// A bench is a worker's scratch.
type bench[T float] struct {
	memory  *[]row
	tiles   [mostTogether + 1][]row // and a spare one
	bundles [mostTogether]bundle[T]
}

var scratch = sync.Pool{New: func() any { return new([]row) }}

func (b *bench[T]) prepare(tiles, rows int) {
	rows |= 1 // which keeps the tiles from sharing cache sets
	if b.memory = scratch.Get().(*[]row); len(*b.memory) < tiles*rows {
		*b.memory = aligned(tiles * rows)
	}
	for k := range tiles {
		b.tiles[k] = (*b.memory)[k*rows:][:rows]
	}
}

func transform[T float](out, in *gpu.Array, p pass, l lines) {
	r, width := recipeFor[T](in, p), tileWidth[T]()
	from, to := sideOf[T](in, l, r.core < p.n), sideOf[T](out, p.written(l), r.core < p.n)
	if p.pairs {
		from.parts = 2
	}
	count, whole, filled := (l.outer*l.inner-1)/width+1, l.length, l.length
	if from.paired {
		whole, filled = l.length/2, (l.length+1)/2
	}
	// Neighbouring strips of columns are copied together, so that whole runs of each far-apart row are used at once.
	together := 1
	if l.inner > 1 {
		together = min(count, mostTogether, max(1, longestDirect/r.padded))
	}
	var between [][2]T
	if p.rest > 0 {
		between = numeric.Cast[[2]T](raw.Bytes(stepFactors(in, p)))
	}
	benches := make([]*bench[T], parallel.Workers())
	parallel.ForWorker(count, together*max(1, taskElements/(together*width*r.padded)), func(worker, lo, hi int) {
		if benches[worker] == nil {
			benches[worker] = new(bench[T])
			benches[worker].prepare(together+1, max(r.padded, filled, len(r.places)))
		}
		tiles, bundles := &benches[worker].tiles, &benches[worker].bundles
		for ; lo < hi; lo += together {
			n := min(together, hi-lo)
			for k := range n {
				from.find(&bundles[k], lo+k)
			}
			inPieces(n, whole, from.inner, func(k, first, last int) { bundles[k].load(tiles[k][first:last], first) })
			for k := range n {
				if bundles[k].imaginary = 0; filled > whole {
					bundles[k].load(tiles[k][whole:filled], whole)
				}
				if p.real {
					dropImaginary[T](tiles[k], p.n)
				}
				tiles[k], tiles[together] = r.cook(tiles[k], tiles[together], filled)
				if between != nil {
					to.weigh(tiles[k], lo+k, r.places, between)
				}
				to.find(&bundles[k], lo+k)
			}
			inPieces(n, len(r.places), to.inner, func(k, first, last int) { bundles[k].store(tiles[k], r.places[first:last], first, &r.scale) })
		}
	})
	for _, b := range benches {
		if b != nil {
			scratch.Put(b.memory)
		}
	}
}

// inPieces visits a few rows of every tile of columns in turn, then the next few.
func inPieces(tiles, rows, inner int, visit func(tile, first, last int)) {
	piece := 16
	if tiles == 1 || inner == 1 {
		piece = 256
	}
	for first := 0; first < rows; first += piece {
		for tile := range tiles {
			visit(tile, first, min(first+piece, rows))
		}
	}
}

// dropImaginary makes real the frequencies of half a spectrum that are their own mirrors.
func dropImaginary[T float](tile []row, n int) {
	pairs, width := numeric.Cast[[2]T](tile), tileWidth[T]()
	for line := range width {
		if pairs[line][1] = 0; n%2 == 0 {
			pairs[n/2*width+line][1] = 0
		}
	}
}

// stepFactors returns what the (rest, n) results of a first step are multiplied by.
func stepFactors(in *gpu.Array, p pass) *gpu.Array {
	at := func(i int) complex128 { return radix.Turn(i/p.n*(i%p.n), p.n*p.rest) }
	if p.inverse {
		return complexTable(in, "inverse step", p.n*p.rest, p.n, func(i int) complex128 { return cmplx.Conj(at(i)) })
	}
	return complexTable(in, "step", p.n*p.rest, p.n, at)
}

// weigh multiplies the results in the tile with the given number by their [stepFactors].
func (s *side[T]) weigh(tile []row, number int, places []int32, factors [][2]T) {
	const piece = 256 // rows that stay in the first cache
	pairs, width := numeric.Cast[[2]T](tile), tileWidth[T]()
	for first := 0; first < len(places); first += piece {
		places := places[first:min(first+piece, len(places))]
		for line := range width {
			outer := min((number*width+line)/s.inner, s.outer-1)
			own := factors[outer*s.length%len(factors)+first:][:len(places)]
			for k, place := range places {
				z, w := &pairs[int(place)*width+line], &own[k]
				z[0], z[1] = z[0]*w[0]-z[1]*w[1], z[0]*w[1]+z[1]*w[0]
			}
		}
	}
}
