package fft

import (
	"math/cmplx"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// A recipe is what the CPU does to a tile: a forward transform in place, which leaves its results in digit-reversed
// order, among blends. The tables of those hold all else: the order, the pairing of real numbers, Bluestein's factors,
// and that an inverse is the forward transform read backwards.
type recipe[T float] struct {
	core, padded           int
	radices                []int
	twiddles               [][2]T // of each stage in turn: stride*(radix-1)
	before, between, after blend[T]
	places                 []int32 // of the results
	scale                  T
}

type recipeKey struct {
	pass
	dtype   gpu.DType // of the input
	vectors bool
}

var recipes cache[recipeKey, any]

func recipeFor[T float](in *gpu.Array, p pass) *recipe[T] {
	p.axis, p.owned = 0, false
	return recipes.get(recipeKey{p, in.DType(), simd.UseAVX2}, func() any { return newRecipe[T](in, p) }).(*recipe[T])
}

func newRecipe[T float](in *gpu.Array, p pass) *recipe[T] {
	r := &recipe[T]{scale: 1}
	r.core, r.padded = p.lengths(in, cpuKernels{})
	r.radices = radix.Stages(r.padded, simd.Radices())
	n := r.padded
	for _, size := range r.radices {
		for k := range n / size * (size - 1) {
			w := radix.Turn(k/(size-1)*(1+k%(size-1)), n)
			r.twiddles = append(r.twiddles, [2]T{T(real(w)), T(imag(w))})
		}
		n /= size
	}
	if p.inverse {
		r.scale = T(1 / float64(p.n))
	}

	// Result k of the complex transform is row place(k) times gain(k).
	place, gain := r.placeOf, func(int) complex128 { return 1 }
	if r.padded > r.core {
		chirp, spectrum := chirps(raw.Wrap([]complex128{}), r.core, r.padded)
		for k, factor := range raw.Slice[complex128](spectrum) {
			r.between.add(r.placeOf(k), factor)
		}
		factors := raw.Slice[complex128](chirp)
		place, gain = func(k int) int { return r.placeOf((r.padded - k) % r.padded) }, func(k int) complex128 { return factors[k] }
	}
	r.begin(p, gain)
	r.end(p, place, gain)
	return r
}

// placeOf returns where result k lies after the stages.
func (r *recipe[T]) placeOf(k int) (place int) {
	n := r.padded
	for _, size := range r.radices {
		n /= size
		place, k = place+k%size*n, k/size
	}
	return place
}

// begin makes the blend that gives the complex transform its input.
func (r *recipe[T]) begin(p pass, gain func(k int) complex128) {
	r.before.mirrored = p.real
	for k := range r.core {
		switch {
		case p.real && r.core < p.n:
			odd := 1i * radix.Turn(p.n-k, p.n)
			r.before.add(k, (1+odd)*gain(k))
			r.before.add(r.core-k, (1-odd)*gain(k))
		case p.real && 2*k < p.n:
			r.before.add(k, gain(k))
			r.before.add(k, 0)
		case p.real:
			r.before.add(p.n-k, 0)
			r.before.add(p.n-k, gain(k))
		case r.padded > r.core:
			r.before.add(k, gain(k))
		}
	}
}

// end finds the pass's results among those of the complex transform.
func (r *recipe[T]) end(p pass, place func(k int) int, gain func(k int) complex128) {
	n, keep := p.n, p.keep
	if p.real {
		n, keep = r.core, r.core
	}
	r.after.mirrored = r.core < n
	for i := range keep {
		k, at := i, i
		if p.inverse {
			k = (n - i) % n
		}
		switch {
		case r.after.mirrored:
			odd, own, mirror := -0.5i*radix.Turn(k, n), k%r.core, (n-k)%r.core
			r.after.add(place(own), (0.5+odd)*gain(own))
			r.after.add(place(mirror), (0.5-odd)*cmplx.Conj(gain(mirror)))
		case r.padded > r.core:
			r.after.add(place(k), gain(k))
		default:
			at = place(k)
		}
		r.places = append(r.places, int32(at))
	}
}

// cook transforms a tile, whose rows from the given one on count as zero. The results are in it or in the spare one, and
// it returns that one first.
func (r *recipe[T]) cook(tile, spare []row, filled int) (results, other []row) {
	through := func(b *blend[T]) {
		if b.places != nil {
			b.apply(spare, tile)
			tile, spare = spare, tile
		}
	}
	clear(tile[min(filled, r.core):r.core])
	through(&r.before)
	clear(tile[r.core:r.padded])
	butterflies(tile[:r.padded], r.radices, r.twiddles)
	if through(&r.between); r.padded > r.core {
		butterflies(tile[:r.padded], r.radices, r.twiddles)
	}
	through(&r.after)
	return tile, spare
}

// butterflies finishes each part that fits in the first cache before it goes on to the next.
func butterflies[T float](tile []row, radices []int, twiddles [][2]T) {
	const cachedRows = 512
	stride := len(tile)
	for s, size := range radices {
		stride /= size
		simd.Butterflies(numeric.Cast[T](tile), twiddles, size, stride)
		twiddles = twiddles[stride*(size-1):]
		if len(tile) > cachedRows {
			for part := range size {
				butterflies(tile[part*stride:][:stride], radices[s+1:], twiddles)
			}
			return
		}
	}
}
