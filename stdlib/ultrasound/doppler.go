package ultrasound

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A Filter is a way to remove clutter: the strong echoes of tissue that hardly moves.
type Filter int

// The filters.
const (
	Polynomial Filter = iota // each pixel loses its best polynomial in time; one term is its mean
	SVD                      // the frames lose their strongest singular components, which follow tissue that moves as a whole
)

const mostEnsemble = 2048 // frames; a filter's matrix has their square

// RemoveClutter returns complex images, with the axes (frames, ...), without so many terms of a filter.
func RemoveClutter(iq *gpu.Array, filter Filter, terms int) *gpu.Array {
	if iq == nil || !dense.IsComplex(iq.DType()) || len(iq.Shape()) == 0 || iq.Len() == 0 {
		raw.Failf("ultrasound: RemoveClutter wants complex images with the axes (frames, ...), have %.80v", iq)
	}
	frames := iq.Shape()[0]
	within("the number of frames", float64(frames), 1, mostEnsemble, "; take them in runs")
	within("the number of terms of clutter", float64(terms), 0, float64(frames-1), ", which is one under the frames")
	within("the filter", float64(filter), 0, float64(SVD), ": Polynomial or SVD")
	if terms == 0 {
		return raw.Share(iq)
	}
	var s raw.Scope
	defer s.Free()
	x := s.Keep(iq.Reshape(frames, -1))
	var basis *gpu.Array
	if filter == SVD {
		basis = s.Keep(strongest(x, terms))
	} else {
		basis = s.Keep(polynomials(frames, terms))
	}
	basis = s.Keep(s.Keep(basis.As(iq.DType())).To(iq.Device()))
	clutter := s.Keep(basis.MatMul(s.Keep(s.Keep(s.Keep(basis.T()).Conj()).MatMul(x))))
	return s.Keep(x.Sub(clutter)).Reshape(iq.Shape()...).Compute()
}

// polynomials returns orthonormal columns that span those of so many terms.
func polynomials(frames, terms int) *gpu.Array {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(mat.NewDense(frames, terms, numeric.Tabulate(frames*terms, func(i int) float64 {
		return math.Cos(float64(i%terms) * math.Acos(2*float64(i/terms)/float64(frames-1)-1)) // Chebyshev's are well conditioned
	})))
	qr.QTo(&q)
	return raw.Wrap(numeric.Tabulate(frames*terms, func(i int) float64 { return q.At(i/terms, i%terms) }), frames, terms)
}

// strongest returns columns B such that B·Bᴴ projects onto the first left singular vectors of x.
//
// They come from the real form of x·xᴴ, which has each eigenvalue twice, with vectors that differ by a factor of i.
// The product is taken in double precision, since it squares the range of the singular values.
func strongest(x *gpu.Array, terms int) *gpu.Array {
	const piece = 1 << 22
	n, pixels := x.Shape()[0], x.Shape()[1]
	product := mat.NewSymDense(2*n, nil)
	for first := 0; first < pixels; first += piece / n {
		var s raw.Scope
		some := s.Keep(s.Keep(x.Slice(1, first, min(first+piece/n, pixels))).As(gpu.Complex128))
		values := s.Keep(some.MatMul(s.Keep(s.Keep(some.T()).Conj()))).Complex128s()
		s.Free()
		for k, z := range values {
			i, j := k/n, k%n
			if product.SetSym(n+i, j, product.At(n+i, j)+imag(z)); i <= j {
				product.SetSym(i, j, product.At(i, j)+real(z))
				product.SetSym(n+i, n+j, product.At(i, j))
			}
		}
	}
	var eigen mat.EigenSym
	if trace := product.Trace(); math.IsNaN(trace-trace) || !eigen.Factorize(product, true) {
		raw.Failf("ultrasound: the images hold NaN or infinity, so they have no singular values")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	return raw.Wrap(numeric.Tabulate(n*2*terms, func(k int) complex128 {
		i, column := k/(2*terms), 2*n-1-k%(2*terms)
		return complex(vectors.At(i, column), vectors.At(n+i, column)) / math.Sqrt2
	}), n, 2*terms)
}

// DopplerOptions say how to find flow.
type DopplerOptions struct {
	Filter  Filter
	Clutter int // the terms of the filter to remove first; 0 for none, and 2 or 3 suit blood
	Window  int // the side of the square of pixels that are averaged; 5 by default, and 1 for none
}

// A Flow has a value for each pixel.
type Flow struct {
	Velocity *gpu.Array // along depth, in m/s; positive away from the probe
	Power    *gpu.Array // the mean squared envelope that the filter leaves

	// Coherence is how alike each frame is to the next, from 0 for noise to 1. Show the velocity where it and the power are high.
	Coherence *gpu.Array

	Nyquist float64 // the speed beyond which the velocity wraps round, m/s
}

// Doppler returns colour and power Doppler, from the correlation of each frame with the next (Kasai et al., 1985).
// The images need at least 2 frames, and their setup a PRF.
func Doppler(m *Images, options ...DopplerOptions) *Flow {
	o := raw.Options(options)
	if m == nil || m.IQ == nil || len(m.IQ.Shape()) == 0 || m.IQ.Shape()[0] < 2 {
		raw.Failf("ultrasound: Doppler wants images of 2 frames or more")
	}
	o.Window = cmp.Or(o.Window, 5)
	within("the window", float64(o.Window), 1, 255, " pixels")
	within("the PRF", m.Setup.PRF, 20, 1e6, " Hz (not kHz)")
	var s raw.Scope
	defer s.Free()
	iq, frames := m.IQ, m.IQ.Shape()[0]
	if o.Clutter != 0 {
		iq = s.Keep(RemoveClutter(iq, o.Filter, o.Clutter))
	}
	mean := func(a *gpu.Array) *gpu.Array {
		return s.Keep(ndimage.Uniform(s.Keep(a.Mean(0)), slices.Repeat([]int{o.Window}, len(a.Shape())-1)...))
	}
	turn := s.Keep(s.Keep(iq.Slice(0, 0, frames-1)).Mul(s.Keep(s.Keep(iq.Slice(0, 1, frames)).Conj())))
	re, im := mean(s.Keep(turn.Real())), mean(s.Keep(turn.Imag()))
	f := &Flow{Power: raw.Share(mean(s.Keep(s.Keep(iq.Mul(s.Keep(iq.Conj()))).Real()))), Nyquist: 1e-3 * m.Setup.Wavelength() * m.Setup.FrameRate() / 4}
	f.Velocity = s.Keep(im.Atan2(re)).Mul(f.Nyquist / math.Pi).Compute()
	f.Coherence = s.Keep(s.Keep(re.Hypot(im)).Div(s.Keep(f.Power.Maximum(math.SmallestNonzeroFloat32)))).Minimum(1).Compute()
	return f
}
