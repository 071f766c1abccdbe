package spn

import (
	"math"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/spn/internal/avx2"
)

// A rayCell is a tetrahedron: the inside of four planes.
type rayCell struct {
	X, Y, Z, Offset [4]float32 // of each plane
	Links           [2][4]int32
}

// A ray starts in a cell.
type ray struct {
	At, Direction [3]float32
	Cell          int32
	Length        float32 // not negative

	// Heights and Slopes are each plane's value at the start, and its change along the ray.
	Heights, Slopes [4]float32
	Plane           int32 // by which the ray leaves, or noPlane
	_               [3]int32
}

// noPlane is the Plane of a ray that ends inside its cell.
const noPlane = 4

// clip cuts each ray short where it leaves its cell, whose index is trusted to be in range.
func clip(rays []ray, cells []rayCell) {
	if simd.UseAVX2 && len(rays) > 0 {
		avx2.Clip(&rays[0].At[0], &cells[0].X[0], len(rays))
		return
	}
	for i := range rays {
		r, c := &rays[i], &cells[rays[i].Cell]
		// A distance's bits rise with it, and those of one that lies behind are higher still.
		nearest := uint64(math.Float32bits(r.Length))<<3 | noPlane
		for k := range 4 {
			h := simd.Mul(c.X[k], r.At[0]) + simd.Mul(c.Y[k], r.At[1]) + simd.Mul(c.Z[k], r.At[2]) + c.Offset[k]
			s := simd.Mul(c.X[k], r.Direction[0]) + simd.Mul(c.Y[k], r.Direction[1]) + simd.Mul(c.Z[k], r.Direction[2])
			r.Heights[k], r.Slopes[k] = h, s
			nearest = min(nearest, uint64(math.Float32bits(max(h, 0)/-s))<<3|uint64(k))
		}
		r.Length, r.Plane = math.Float32frombits(uint32(nearest>>3)), int32(nearest&7)
	}
}
