package loops

import (
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestAVX2GivesTheSameBits(t *testing.T) {
	for _, n := range []int{1, 2, 8, 9, 10, 17, 64, 97} {
		src, force, image := simdtest.Randoms[float32](n, 9*n), simdtest.Randoms[float32](-n, n), make([]uint8, n)
		r := &Row{Length: n}
		for i := range r.Starts {
			r.Starts[i] = i * n
		}
		for i := range image {
			image[i] = uint8(37 * i)
		}
		others, means := &[3][]float32{src, src[n:], src[2*n:]}, &Means{{1, 20, 30, 44, 5, 6, 70, 8}, {9, 8, 200, 6, 55, 4, 3, 2}}
		for name, run := range map[string]func(dst []float32){
			"Interface": func(dst []float32) {
				Interface(dst, src, r, 0, n, 0)
				Interface(dst[n:], src, r, 0, n, 1.6)
			},
			"Chamfer":   func(dst []float32) { Chamfer(dst, src, dst[8*n:], r, n/5, n) },
			"HardForce": func(dst []float32) { HardForce(dst[:n], image, others, means) },
			"SoftForce": func(dst []float32) { SoftForce(dst[:n], image, others, means, 1<<(n%4)) },
			"Heaviside": func(dst []float32) { Heaviside(dst, src[:n]) },
			"Step": func(dst []float32) {
				for i := range 4 {
					m := &Motion{Spline: i&1 != 0, Mu: 3, Rate: 0.1, Focus: 3, Uneven: i&2 != 0, Scales: [9]float32{1, 1, 1, 1, 1, 1, 1, 1, 1}}
					if m.Uneven {
						m.Scales = [9]float32{0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1}
					}
					if Step(dst[i*n:], src, src, force, r, 0, n, m) {
						dst[i] = 1
					}
				}
			},
		} {
			simdtest.Same(t, &simd.UseAVX2, name, slices.Repeat([]float32{3}, 9*n), run)
		}
	}
}

func TestHeavisideMatchesAtan(t *testing.T) {
	src := append(simdtest.Randoms[float32](1, 1000), 1, -1, 1e6, -1e6)
	dst := make([]float32, len(src))
	Heaviside(dst, src)
	for i, z := range src {
		if want := 0.5 + math.Atan(float64(z))/math.Pi; math.Abs(float64(dst[i])-want) > 2e-7 { // three roundings
			t.Errorf("H(%v) = %v, want %v", z, dst[i], want)
		}
	}
}
