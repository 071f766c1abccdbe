package translate_test

import (
	"cmp"
	"math"
	"math/cmplx"

	"github.com/gopherscope/gopherscope/gpu"
)

// This file is compiled into the test, and is also run as a cell. Both forms of each function must agree.

type settings struct {
	name   string
	gain   float32
	levels []vector
}

type vector struct{ x, y float32 }

func (v vector) dot(w vector) float32 { return float32(v.x*w.x) + float32(v.y*w.y) }

func (v *vector) turn() { v.x, v.y = -v.y, v.x }

var (
	chosen = &settings{"some", 1.5, []vector{{1, 2}, {3, -4}, {0.5, 0}}}
	steps  = [4]int{3, 1, 4, 1}
)

func twice[T int | float32](f func(T) T, x T) T { return f(f(x)) }

func scaling(by float32) func(float32) float32 { return func(x float32) float32 { return by * x } }

func total(values ...float32) (sum float32) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func escapes(re, im float64) int {
	c, z := complex(re, im)/4, 0i
	for n := range 200 {
		if z = z*z + c; real(z) > 2 || imag(z) > 2 {
			return n
		}
	}
	return -1
}

func search(x float32) (found int) {
rows:
	for i := 1; i < 6; i++ {
		for j := i; ; j++ {
			switch product := float32(i * j); {
			case product > 3*x+12:
				continue rows
			case product > x*x && j > 2:
				found = 10*i + j
				break rows
			}
		}
	}
	return found
}

var samples = map[string]any{
	"closure":      scaling(3),
	"method value": vector{2, 3}.length,
	"higher order": func(x float32) float32 {
		return twice(scaling(chosen.gain), x) + float32(twice(func(n int) int { return n * n }, int(x)))
	},
	"structs": func(x, y float32) float32 {
		v := vector{x, y}
		if v.turn(); v == (vector{}) || x > y {
			v = chosen.levels[int(x+16)%len(chosen.levels)]
		}
		return v.dot(chosen.levels[1])
	},
	"slices": func(x, y float32) float32 {
		list := []float32{x, y, 7, x - y}
		for i, step := range steps {
			list[i] += float32(step * steps[int(y+16)%4])
		}
		return total(list[int(x+16)%3:]...) + total()
	},
	"shared variable": func(x float32) float32 {
		sum := x
		add := func(v float32) { sum += v }
		for sum < 5 {
			add(1.25)
		}
		return sum
	},
	"fibonacci": func(n int8) int64 {
		a, b := int64(0), int64(1)
		for range 10 * int(n) {
			a, b = b, a+b
		}
		return a
	},
	"maths in a loop": func(x float64) float64 {
		for {
			y := 2 * math.Floor(x)
			if x += 3; y > 7 {
				return y
			}
		}
	},
	"escapes": escapes,
	"search":  search,
	"bool":    func(x float32, y int16) bool { return cmp.Compare(x, float32(y)) > 0 != math.Signbit(float64(x)) },
	"complex": func(z complex64, w complex128) complex64 {
		return z*z/(z+3i) - complex64(cmplx.Conj(w)/complex(real(w), 2))
	},
	"parts": func(x float64) float64 {
		whole, part := math.Modf(x)
		fraction, exponent := math.Frexp(x)
		return whole - 3*part + math.Ldexp(fraction, exponent+2) + float64(math.Float32bits(float32(x))&7)
	},
}

func (v vector) length(by float32) float32 { return by * v.dot(v) }

func median(p gpu.Point) float32 {
	var window [9]float32
	n := 0
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			i, v := n, p.At(0, dy, dx)
			for ; i > 0 && window[i-1] > v; i-- {
				window[i] = window[i-1]
			}
			window[i] = v
			n++
		}
	}
	return window[4]
}

func laplacian(p gpu.Point) float32 {
	return p.At(0, 0, 1) + p.At(0, 0, -1) + p.At(0, 1, 0) + p.At(0, -1, 0) + p.At(1, 0, 0) + p.At(-1, 0, 0) - 6*p.At(0, 0, 0)
}

func wander(p, q gpu.Point) int {
	z, y, x := p.Position()
	_, rows, _ := p.Size()
	read := func(dx int) int { return p.IntAt(q.IntAt(0, 0, 0)%3, y-rows, dx) }
	return read(q.IntAt(2, -2, 0)) + 100*z + int(p.Float64At(0, 0, steps[2])) + 1000*x
}
