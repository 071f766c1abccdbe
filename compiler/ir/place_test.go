package ir

import (
	"math/rand/v2"
	"testing"
)

func TestBordersAsPaths(t *testing.T) {
	for b := Reflect; b < Zero; b++ {
		for n := 1; n < 7; n++ {
			for first := -15; first < 15; first++ {
				path := b.Path(first, 20, n)
				for i := range 20 {
					if got, want := path.At(i), b.Inside(first+i, n); got != want {
						t.Fatalf("border %d of %d from %d: index %d goes to %d, want %d", b, n, first, i, got, want)
					}
				}
			}
		}
	}
}

func TestPathsComposeAndAdd(t *testing.T) {
	const n = 12
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (f Path) {
		for from := 0; from < n; from += 1 + random.IntN(6) {
			f = append(f, Piece{from, random.IntN(21) - 10, random.IntN(7) - 3})
		}
		return f
	}
	for range 2000 {
		f, g, shape := draw(), draw(), []int{n}
		composed, sum := f.After(g, n), Along(shape, 0, f).Plus(shape, -2, Along(shape, 0, g))
		for i := range n {
			if composed.At(i) != f.At(g.At(i)) || sum.At([]int{i}) != f.At(i)-2*g.At(i) {
				t.Fatalf("%v and %v give %v and %v, which are wrong at %d", f, g, composed, sum, i)
			}
		}
	}
}
