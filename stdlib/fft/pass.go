package fft

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A pass is a transform of length n along one axis. A shorter input is padded with zeros.
type pass struct {
	axis, n int
	keep    int // the results to keep, from the first
	inverse bool
	real    bool // the input is half a spectrum, and the output real
}

// lines views an array as (outer, length, inner).
type lines struct{ outer, length, inner int }

// kernels is what a device does for this package.
type kernels interface {
	// radices returns the stages of a direct transform, or nil if n is too long or has too large a factor.
	radices(n int, t gpu.DType, columns bool) []int
	transform(out, in *gpu.Array, p pass, l lines, radices []int)
}

func kernelsFor(d *gpu.Device) kernels {
	if s := raw.Stream(d); s != nil {
		return cudaKernels{s}
	}
	return cpuKernels{}
}

func (p pass) scale() float64 {
	if p.inverse {
		return 1 / float64(p.n)
	}
	return 1
}

func (p pass) sign() float64 {
	if p.inverse {
		return 1
	}
	return -1
}

// run frees a, which is of a float or complex type.
func (p pass) run(a *gpu.Array) *gpu.Array {
	defer a.Free()
	shape, l := a.Shape(), lines{1, a.Shape()[p.axis], 1}
	for _, n := range shape[:p.axis] {
		l.outer *= n
	}
	for _, n := range shape[p.axis+1:] {
		l.inner *= n
	}
	shape[p.axis] = p.keep
	k, t := kernelsFor(a.Device()), complexType(a)
	radices := k.radices(p.n, t, l.inner > 1)
	if radices == nil && a.Len() > 0 {
		out := p.compose(a.Reshape(l.outer, l.length, l.inner))
		return raw.Then(out, out.Reshape(shape...)).Compute()
	}
	if p.real {
		t = realType(a)
	}
	out := raw.Empty(a.Device(), t, shape...)
	if out.Len() > 0 {
		k.transform(out, a, p, l, radices)
	}
	return out
}

// compose makes a transform that no kernel does directly out of ones that it does. It frees a, an (outer, length, inner) array.
func (p pass) compose(a *gpu.Array) *gpu.Array {
	if p.real {
		negative := a.Slice(1, 1, (p.n+1)/2)
		negative = raw.Then(negative, negative.Flip(1))
		negative = raw.Then(negative, negative.Conj())
		a = raw.Then(a, raw.Then(negative, gpu.Concat(1, a, negative)))
	}
	if shape := a.Shape(); shape[1] < p.n {
		zeros := a.Device().Zeros(a.DType(), shape[0], p.n-shape[1], shape[2])
		a = raw.Then(a, raw.Then(zeros, gpu.Concat(1, a, zeros)))
	}
	if isSmooth(p.n) {
		a = p.inTwoSteps(a)
	} else {
		a = p.byChirp(a)
	}
	if p.keep < p.n {
		a = raw.Then(a, a.Slice(1, 0, p.keep))
	}
	if p.real {
		a = raw.Then(a, a.Real())
	}
	return a
}

func isSmooth(n int) bool {
	for factor := 2; factor <= 13; factor++ {
		for n%factor == 0 {
			n /= factor
		}
	}
	return n == 1
}

// inTwoSteps lays each line out as a matrix, and transforms its columns and then its rows.
func (p pass) inTwoSteps(a *gpu.Array) *gpu.Array {
	rows := int(math.Sqrt(float64(p.n)))
	for p.n%rows != 0 {
		rows--
	}
	outer, columns, inner := a.Shape()[0], p.n/rows, a.Shape()[2]
	twiddles := table(tableKey{"twiddles", a.Device(), complexType(a), p.n, p.inverse}, func() any {
		return tabulate(p.n, func(i int) complex128 { return turn(p.sign(), i/columns*(i%columns), p.n) })
	})
	a = pass{axis: 1, n: rows, keep: rows, inverse: p.inverse}.run(raw.Then(a, a.Reshape(outer, rows, columns, inner)))
	factors := twiddles.Reshape(rows, columns, 1)
	a = pass{axis: 2, n: columns, keep: columns, inverse: p.inverse}.run(raw.Then(a, raw.Then(factors, a.Mul(factors))))
	a = raw.Then(a, a.Transpose(0, 2, 1, 3))
	return raw.Then(a, a.Reshape(outer, p.n, inner))
}

// byChirp is Bluestein's method: jk = (j² + k² - (k-j)²)/2 turns the transform into a convolution, of any length that holds it.
func (p pass) byChirp(a *gpu.Array) *gpu.Array {
	padded := FastLength(2*p.n - 1)
	chirp := func(j int, sign float64) complex128 { return turn(sign, int(uint64(j)*uint64(j)%uint64(2*p.n)), 2*p.n) }
	key := tableKey{"chirp", a.Device(), complexType(a), p.n, p.inverse}
	factors := table(key, func() any { return tabulate(p.n, func(j int) complex128 { return chirp(j, p.sign()) }) }).Reshape(p.n, 1)
	key.name = "chirp spectrum"
	spectrum := table(key, func() any {
		wrapped := make([]complex128, padded)
		for j := range p.n {
			wrapped[j] = chirp(j, -p.sign()) * complex(p.scale(), 0)
			wrapped[(padded-j)%padded] = wrapped[j]
		}
		return Forward(raw.Wrap(wrapped)).ToSlice()
	}).Reshape(padded, 1)
	defer factors.Free()
	defer spectrum.Free()
	a = pass{axis: 1, n: padded, keep: padded}.run(raw.Then(a, a.Mul(factors)))
	a = pass{axis: 1, n: padded, keep: p.n, inverse: true}.run(raw.Then(a, a.Mul(spectrum)))
	return raw.Then(a, a.Mul(factors))
}

// factorise returns the fewest radices whose product is n, as even as can be and the largest first, or nil if there are none.
func factorise(n int, radices []int) []int {
	best := map[int][]int{1: {}}
	var of func(n int) []int
	of = func(n int) []int {
		if known, ok := best[n]; ok {
			return known
		}
		var found []int
		for _, r := range radices {
			if n%r != 0 || of(n/r) == nil {
				continue
			}
			stages := append([]int{r}, of(n/r)...)
			if found == nil || len(stages) < len(found) || len(stages) == len(found) && slices.Min(stages) > slices.Min(found) {
				found = stages
			}
		}
		best[n] = found
		return found
	}
	if n == 1 {
		return []int{1}
	}
	stages := of(n)
	slices.Sort(stages)
	slices.Reverse(stages)
	return stages
}

// placeOf returns where result k lies after the stages, with the parts of the first stage pitch apart.
func placeOf(k, n, pitch int, radices []int) (place int) {
	for s, r := range radices {
		if n /= r; s > 0 {
			pitch = n
		}
		place, k = place+k%r*pitch, k/r
	}
	return place
}
