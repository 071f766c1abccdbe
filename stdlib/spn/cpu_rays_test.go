package spn

import (
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestClipGivesTheSameBits(t *testing.T) {
	cells, rays := make([]rayCell, 50), make([]ray, 500)
	for i := range cells {
		v := simdtest.Randoms[float32](i, 16)
		cells[i] = rayCell{X: [4]float32(v), Y: [4]float32(v[4:]), Z: [4]float32(v[8:]), Offset: [4]float32{9, 9, 9, v[12]}}
	}
	for i := range rays {
		v := simdtest.Randoms[float32](-i, 6)
		rays[i] = ray{At: [3]float32(v), Direction: [3]float32(v[3:]), Cell: int32(i % len(cells)), Length: []float32{0.5, 2, float32(math.Inf(1))}[i%3]}
	}
	plain, vector := simdtest.BothForms(t, &simd.UseAVX2, func() []ray {
		clipped := slices.Clone(rays)
		clip(clipped, cells)
		return clipped
	})
	seen := map[int32]bool{}
	for i := range plain {
		if seen[plain[i].Plane] = true; plain[i] != vector[i] {
			t.Fatalf("ray %d gives %v and %v", i, plain[i], vector[i])
		}
	}
	if len(seen) != noPlane+1 {
		t.Errorf("the rays ended only at %v", seen)
	}
}
