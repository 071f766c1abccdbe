// Package brick passes volumes that are too large for a device through it, a brick at a time.
//
// Bricks cut the first three axes of a volume. Each has a core, and round it a halo of true neighbours, except at the
// volume's own faces. So an operation that reaches no farther than the halo gives, in the cores, what it gives on the whole.
package brick

import (
	"math"
	"slices"
)

// A Box is the voxels from Lo up to Hi.
type Box struct{ Lo, Hi [3]int }

// Size returns the length of each axis.
func (b Box) Size() [3]int { return [3]int{b.Hi[0] - b.Lo[0], b.Hi[1] - b.Lo[1], b.Hi[2] - b.Lo[2]} }

// Holds reports whether a voxel lies in the box.
func (b *Box) Holds(z, y, x int) bool {
	return z >= b.Lo[0] && z < b.Hi[0] && y >= b.Lo[1] && y < b.Hi[1] && x >= b.Lo[2] && x < b.Hi[2]
}

func product(n [3]int) int { return n[0] * n[1] * n[2] }

// A Brick is a part of a volume, in the volume's coordinates. The cores of a plan cover the volume once.
type Brick struct{ Outer, Core Box }

// extent returns the three axes of a shape that bricks cut, and the number of elements in the other axes.
func extent(shape []int) (n [3]int, rest int) {
	n, rest = [3]int{1, 1, 1}, 1
	cut := copy(n[max(3-len(shape), 0):], shape)
	for _, length := range shape[cut:] {
		rest *= length
	}
	return n, rest
}

// OnAxes returns a value for each axis of a shape: those of cut for the axes that bricks cut, and else the shape's own.
func OnAxes(shape []int, cut [3]int) []int {
	values := slices.Clone(shape)
	copy(values, cut[max(3-len(shape), 0):])
	return values
}

// What one more run of memory costs, in voxels, where bricks cut rows and where they cut planes.
const rowCost, planeCost = 512, 2048

// plan returns the cheapest bricks of at most the given number of voxels, or none if no brick can be that small.
// With a halo they all have the same size, so that their memory can be used again.
func plan(n [3]int, halo, most int) []Brick {
	length := func(axis, parts int) int { return (n[axis] + 2*halo*(parts-1) + parts - 1) / parts }
	mostParts := func(axis int) int { return max(n[axis]-2*halo, 1) }
	next := func(axis, parts int) int { return min(parts+1+parts/16, max(mostParts(axis), parts+1)) }
	var size [3]int
	least := math.Inf(1)
	for kx := 1; kx <= mostParts(2); kx = next(2, kx) {
		for ky := 1; ky <= mostParts(1); ky = next(1, ky) {
			y, x, kz := length(1, ky), length(2, kx), 1
			if z := most / (y * x); z < n[0] {
				if z <= 2*halo {
					continue
				}
				kz = (n[0] - 2*halo + z - 2*halo - 1) / (z - 2*halo)
			}
			z := length(0, kz)
			each := z * (y*(x+min(kx-1, 1)*rowCost) + min(ky-1, 1)*planeCost)
			if cost := float64(kz) * float64(ky) * float64(kx) * float64(each); cost < least {
				size, least = [3]int{z, y, x}, cost
			}
		}
	}
	if size[0] == 0 {
		return nil
	}
	bricks := []Brick{{}}
	for axis := range n {
		var finer []Brick
		for _, b := range bricks {
			for lo := 0; b.Core.Hi[axis] < n[axis]; lo += size[axis] - 2*halo {
				b.Outer.Lo[axis], b.Outer.Hi[axis] = lo, lo+size[axis]
				b.Core.Lo[axis], b.Core.Hi[axis] = b.Core.Hi[axis], lo+size[axis]-halo
				if b.Outer.Hi[axis] >= n[axis] {
					b.Outer.Hi[axis], b.Core.Hi[axis] = n[axis], n[axis]
					if halo > 0 {
						b.Outer.Lo[axis] = n[axis] - size[axis]
					}
				}
				finer = append(finer, b)
			}
		}
		bricks = finer
	}
	return bricks
}

// smallest returns the voxels in the smallest brick that is worth moving: one whose core is as thick as its halo.
func smallest(n [3]int, halo int) int {
	side := max(3*halo, 8)
	return min(n[0], side) * min(n[1], side) * min(n[2], side)
}
