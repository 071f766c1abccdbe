package simd

import (
	"math"
	"slices"
	"testing"
)

func TestClipGivesTheSameBits(t *testing.T) {
	cells, rays := make([]Cell, 50), make([]Ray, 500)
	for i := range cells {
		v := randoms[float32](i, 16)
		cells[i] = Cell{X: [4]float32(v), Y: [4]float32(v[4:]), Z: [4]float32(v[8:]), Offset: [4]float32{9, 9, 9, v[12]}}
	}
	for i := range rays {
		v := randoms[float32](-i, 6)
		rays[i] = Ray{At: [3]float32(v), Direction: [3]float32(v[3:]), Cell: int32(i % len(cells)), Length: []float32{0.5, 2, float32(math.Inf(1))}[i%3]}
	}
	plain, vector := bothForms(t, func() []Ray {
		clipped := slices.Clone(rays)
		Clip(clipped, cells)
		return clipped
	})
	seen := map[int32]bool{}
	for i := range plain {
		if seen[plain[i].Plane] = true; plain[i] != vector[i] {
			t.Fatalf("ray %d gives %v and %v", i, plain[i], vector[i])
		}
	}
	if len(seen) != NoPlane+1 {
		t.Errorf("the rays ended only at %v", seen)
	}
}
