package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randoms[T float32 | float64](seed, n int) []T {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	values := make([]T, n)
	for i := range values {
		if random.IntN(20) > 0 { // and some exact zeros
			values[i] = T(2 * random.NormFloat64())
		}
	}
	return values
}

// bothForms returns what run gives in plain Go and with AVX2.
func bothForms[T any](t *testing.T, run func() T) (plain, vector T) {
	if !useAVX2 {
		t.Skip("this processor has no AVX2")
	}
	useAVX2 = false
	plain = run()
	useAVX2 = true
	return plain, run()
}

func TestAVX2GivesTheSameBits(t *testing.T) {
	for _, n := range []int{1, 2, 8, 9, 10, 17, 64, 97} {
		src, force, image := randoms[float32](n, 9*n), randoms[float32](-n, n), make([]uint8, n)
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
			"WeightedSum": func(dst []float32) {
				WeightedSum(dst[:n], src, []int{3, 0, 8 * n}, []float32{0.3, -2, 1.7})
			},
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
			plain, vector := bothForms(t, func() []float32 {
				dst := slices.Repeat([]float32{3}, 9*n)
				run(dst)
				return dst
			})
			if !slices.Equal(plain, vector) {
				t.Errorf("%s of %d:\n%v\n%v", name, n, plain, vector)
			}
		}
	}
}

func TestHeavisideMatchesAtan(t *testing.T) {
	src := append(randoms[float32](1, 1000), 1, -1, 1e6, -1e6)
	dst := make([]float32, len(src))
	Heaviside(dst, src)
	for i, z := range src {
		if want := 0.5 + math.Atan(float64(z))/math.Pi; math.Abs(float64(dst[i])-want) > 2e-7 { // three roundings
			t.Errorf("H(%v) = %v, want %v", z, dst[i], want)
		}
	}
}

func TestBothButterfliesAgree(t *testing.T) {
	for _, radix := range []int{2, 3, 4, 5, 7, 11, 13} {
		for _, stride := range []int{1, 3} {
			twiddles := make([][2]float64, stride*(radix-1))
			for i := range twiddles {
				twiddles[i][1], twiddles[i][0] = math.Sincos(float64(i))
			}
			plain, vector := bothForms(t, func() []float64 {
				tile := randoms[float64](radix, 2*radix*stride*RowBytes/8)
				Butterflies(tile, twiddles, radix, stride)
				return tile
			})
			if !slices.EqualFunc(plain, vector, func(a, b float64) bool { return math.Abs(a-b) < 1e-13 }) {
				t.Errorf("radix %d, stride %d:\n%v\n%v", radix, stride, plain, vector)
			}
		}
	}
}
