package spn

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
)

// The equations of order N couple K = (N + 1) / 2 fields u, the composite moments:
//
//	-div(D grad u) + C u = s Q    inside, where the fluence is s·u
//	D ∂u/∂ν + B u = 0             on the skin, where the exitance is (row 0 of B)·u
const mostFields = 4

type (
	vector = [mostFields]float64
	block  = [mostFields]vector
)

// evenMoments gives the even Legendre moments of the radiance from u. It is the inverse of the matrix that has
// 2i + 1 on its diagonal and 2i + 2 beside it.
var evenMoments = block{{1, -2. / 3, 8. / 15, -16. / 35}, {0, 1. / 3, -4. / 15, 8. / 35}, {0, 0, 1. / 5, -6. / 35}, {0, 0, 0, 1. / 7}}

// fluenceOf is s.
var fluenceOf = evenMoments[0]

// volumeTerms returns the diagonal of D, and C.
func volumeTerms(t Tissue, fields int) (d vector, c block) {
	dOf, cOf := complexTerms(t, fields, 0, 0)
	return dOf[0], cOf[0]
}

// complexTerms returns the real and imaginary parts of [volumeTerms], with imaginary parts added to μa and μs.
func complexTerms(t Tissue, fields int, absorption, scattering float64) (d [2]vector, c [2]block) {
	attenuation := func(l int) complex128 {
		turned := 1 - math.Pow(t.Anisotropy, float64(l))
		return complex(t.Absorption+t.Scattering*turned, absorption+scattering*turned)
	}
	for l, row := range evenMoments[:fields] {
		diffusion := 1 / (complex(float64(4*l+3), 0) * attenuation(2*l+1))
		d[0][l], d[1][l] = real(diffusion), imag(diffusion)
		weight := complex(float64(4*l+1), 0) * attenuation(2*l)
		for i := range fields {
			for j := range fields {
				c[0][i][j] += real(weight) * (row[i] * row[j])
				c[1][i][j] += imag(weight) * (row[i] * row[j])
			}
		}
	}
	return d, c
}

// fresnel returns the reflectance of unpolarised light that meets a surface at the given cosine, and the cosine of what
// goes through. ratio is the refractive index before the surface over that beyond.
func fresnel(cosine, ratio float64) (reflected, beyond float64) {
	square := 1 - ratio*ratio*(1-cosine*cosine)
	switch {
	case ratio == 1:
		return 0, cosine
	case square <= 0:
		return 1, 0
	}
	t := math.Sqrt(square)
	a, b := (ratio*cosine-t)/(ratio*cosine+t), (cosine-ratio*t)/(cosine+ratio*t)
	return (a*a + b*b) / 2, t
}

// abscissas and weights are a Gauss-Legendre rule on [0, 1].
var abscissas, weights = func() (x, w [64]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	return x, w
}()

func oddLegendre(x float64) (odd vector) {
	before, p := 1.0, x
	for l := 1.0; l < 2*mostFields; l++ {
		if int(l)%2 == 1 {
			odd[int(l)/2] = p
		}
		before, p = p, ((2*l+1)*x*p-l*before)/(l+1)
	}
	return odd
}

// marshak returns B for the condition that what comes in at the skin is what Fresnel's law reflects, tested against the
// odd Legendre polynomials.
func marshak(index float64, fields int) (b block) {
	f, g := mat.NewDense(fields, fields, nil), mat.NewDense(fields, fields, nil)
	add := func(cosine, weight float64) {
		r, _ := fresnel(cosine, index)
		p := oddLegendre(cosine)
		for i := range fields {
			for j := range fields {
				f.Set(i, j, f.At(i, j)+weight*(1-r)*p[i]*p[j]/cosine)
				g.Set(i, j, g.At(i, j)+weight*(1+r)*p[i]*p[j])
			}
		}
	}
	critical := math.Sqrt(1 - 1/(index*index))
	for k, x := range abscissas {
		// Squaring x smooths the reflectance's kink at the critical angle.
		add(critical+(1-critical)*x*x, 2*(1-critical)*x*weights[k])
		if critical > 0 {
			add(critical*x, critical*weights[k])
		}
	}
	var solved mat.Dense
	_ = solved.Solve(g, f) // g lies between the polynomials' Gram matrix, which is diagonal, and twice that
	for i := range fields {
		for j := range fields {
			b[i][j] = solved.At(i, j) / float64(4*i+3)
		}
	}
	return b
}

// skinTerm returns the symmetric part of B.
func skinTerm(index float64, fields int) block {
	b := marshak(index, fields)
	for i := range fields {
		for j := range i {
			b[i][j] = (b[i][j] + b[j][i]) / 2
			b[j][i] = b[i][j]
		}
	}
	return b
}
