package bitmask

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMasksAgreeWithPlainBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		size := image.Pt([]int{1 + random.IntN(130), 32, 64}[random.IntN(3)], 1+random.IntN(20))
		m, want := New(size), make([]byte, size.X*size.Y)
		for i := range 4 * size.Y {
			y, lo, hi, value := random.IntN(size.Y), random.IntN(size.X), random.IntN(size.X+1), byte(random.IntN(2))
			if i < size.Y {
				y, lo, hi, value = i, 0, size.X, 1
			}
			m.Fill(y, lo, hi, value == 1)
			for x := lo; x < hi; x++ {
				want[y*size.X+x] = value
			}
		}
		if !slices.Equal(m.Bytes(), want) {
			t.Fatalf("%v: filled %v, want %v", size, m.Bytes(), want)
		}
		reach, others := image.Pt(random.IntN(4), random.IntN(4)), New(size)
		eroded := Erode(m.Runs(true), size, reach)
		others.Add(m.Runs(false), func(int32) bool { return true })
		for i, value := range want {
			at, whole := image.Pt(i%size.X, i/size.X), true
			for dy := -reach.Y; dy <= reach.Y; dy++ {
				for dx := -reach.X; dx <= reach.X; dx++ {
					p := at.Add(image.Pt(dx, dy))
					whole = whole && p.In(image.Rectangle{Max: size}) && want[p.Y*size.X+p.X] == 1
				}
			}
			if eroded.At(at.X, at.Y) != whole || others.At(at.X, at.Y) != (value == 0) {
				t.Fatalf("%v: at %v the erosion by %v, or the runs of zeros, are wrong", size, at, reach)
			}
		}
	}
}
