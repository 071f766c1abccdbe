package simd

import "math"

// A Cell is a tetrahedron: the inside of four planes.
type Cell struct {
	X, Y, Z, Offset [4]float32 // of each plane
	Links           [2][4]int32
}

// A Ray starts in a cell.
type Ray struct {
	At, Direction [3]float32
	Cell          int32
	Length        float32 // not negative

	// Heights and Slopes are each plane's value at the start, and its change along the ray.
	Heights, Slopes [4]float32
	Plane           int32 // by which the ray leaves, or NoPlane
	_               [3]int32
}

// NoPlane is the Plane of a ray that ends inside its cell.
const NoPlane = 4

// Clip cuts each ray short where it leaves its cell, whose index is trusted to be in range.
func Clip(rays []Ray, cells []Cell) {
	if useAVX2 && len(rays) > 0 {
		clipAVX2(&rays[0].At[0], &cells[0].X[0], len(rays))
		return
	}
	for i := range rays {
		r, c := &rays[i], &cells[rays[i].Cell]
		// A distance's bits rise with it, and those of one that lies behind are higher still.
		nearest := uint64(math.Float32bits(r.Length))<<3 | NoPlane
		for k := range 4 {
			h := mul(c.X[k], r.At[0]) + mul(c.Y[k], r.At[1]) + mul(c.Z[k], r.At[2]) + c.Offset[k]
			s := mul(c.X[k], r.Direction[0]) + mul(c.Y[k], r.Direction[1]) + mul(c.Z[k], r.Direction[2])
			r.Heights[k], r.Slopes[k] = h, s
			nearest = min(nearest, uint64(math.Float32bits(max(h, 0)/-s))<<3|uint64(k))
		}
		r.Length, r.Plane = math.Float32frombits(uint32(nearest>>3)), int32(nearest&7)
	}
}
