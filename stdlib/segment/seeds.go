package segment

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/space"
)

// A Seed says that a voxel has a label. Label 0 is the background. The indices are the array's own, slowest first and
// from 0; in a picture Z is 0.
type Seed struct{ Label, Z, Y, X int }

// Seeds are marked voxels. Their order and their repeats change no result.
//
// The methods return new seeds and leave the old as they were, so to undo a mark is to keep the value from before it.
// What they add replaces any seed that was on the same voxel.
type Seeds []Seed

// mostLabel is the highest label, which fits the 16 bits of common label files.
const mostLabel = math.MaxUint16

func (s Seed) at() [3]int { return [3]int{s.Z, s.Y, s.X} }

func seedAt(label int, p [3]int) Seed { return Seed{label, p[0], p[1], p[2]} }

// Click returns the seeds with one more.
func (s Seeds) Click(label, z, y, x int) Seeds { return s.with(Seeds{{label, z, y, x}}) }

// Stroke returns the seeds with an unbroken line, one voxel wide, through points that are each {z, y, x}.
func (s Seeds) Stroke(label int, points ...[3]int) Seeds {
	var line Seeds
	for i, to := range points {
		from, steps := points[max(i-1, 0)], 1
		for k := range to {
			steps = max(steps, to[k]-from[k], from[k]-to[k])
		}
		for step := range steps + 1 {
			var p [3]int
			for k := range p {
				p[k] = from[k] + int(math.Round(float64(step)*float64(to[k]-from[k])/float64(steps)))
			}
			line = raw.Append(line, seedAt(label, p))
		}
	}
	return s.with(line)
}

// Box returns the seeds with a box round one object that fills its middle: the label on a cross through the middle third,
// and background on a wall a tenth of its size outside it, as far as an array of the given shape has room.
// The corners are {z, y, x}, in any order, and belong to the box.
//
// A box that is one voxel thick, as drawn on one plane of a volume, is closed only within that plane. Seeds that are there
// already stay as they are. Since the wall is background for every label, mark an object that it would cross in another way.
func (s Seeds) Box(label int, corner, opposite [3]int, shape []int) Seeds {
	if len(shape) != 2 && len(shape) != 3 {
		raw.Failf("segment: Box wants the shape of a picture or a volume, have %v", shape)
	}
	// The viewer's seeds.js has the same rule, for pages that have no kernel.
	n := space.Three(shape, 1)
	var low, high, centre [3]int
	for k := range n {
		low[k], high[k] = max(min(corner[k], opposite[k]), 0), min(max(corner[k], opposite[k]), n[k]-1)
		if centre[k] = (low[k] + high[k]) / 2; low[k] > high[k] {
			raw.Failf("segment: the box from %v to %v is outside the shape %v", corner, opposite, shape)
		}
	}
	var box Seeds
	for k := range n {
		from, to, size := centre, centre, high[k]-low[k]+1
		from[k], to[k] = from[k]-size/6, to[k]+size/6
		box = box.Stroke(label, from, to)
		low[k], high[k] = max(low[k]-size/10, 0), min(high[k]+size/10, n[k]-1)
	}
	for k := range n {
		a, b := (k+1)%3, (k+2)%3
		for _, wall := range []int{low[k] - 1, high[k] + 1} {
			if corner[k] == opposite[k] || wall < 0 || wall >= n[k] {
				continue
			}
			var p [3]int
			for p[k], p[a] = wall, low[a]; p[a] <= high[a]; p[a]++ {
				for p[b] = low[b]; p[b] <= high[b]; p[b]++ {
					box = raw.Append(box, seedAt(0, p))
				}
			}
		}
	}
	return box.with(s)
}

// with returns the seeds, less those on the voxels of others, and then each of the others once.
func (s Seeds) with(others Seeds) Seeds {
	taken := make(map[[3]int]bool, len(others))
	var added Seeds
	for _, seed := range others {
		if !taken[seed.at()] {
			taken[seed.at()], added = true, append(added, seed)
		}
	}
	return append(slices.DeleteFunc(slices.Clone(s), func(seed Seed) bool { return taken[seed.at()] }), added...)
}

// Labels returns the labels in use, rising, without the background's.
func (s Seeds) Labels() []int {
	var labels []int
	for _, seed := range s {
		if i, found := slices.BinarySearch(labels, seed.Label); !found && seed.Label != 0 {
			labels = slices.Insert(labels, i, seed.Label)
		}
	}
	return labels
}

// checked returns each seed once, in the order of the voxels, or the first fault.
func (s Seeds) checked(shape []int) (Seeds, error) {
	n := space.Three(shape, 1)
	for i, seed := range s {
		if seed.Label < 0 || seed.Label > mostLabel {
			return nil, fmt.Errorf("segment: seed %d has the label %d; want 0 for the background, or 1 to %d", i+1, seed.Label, mostLabel)
		}
		for k, index := range seed.at() {
			if index < 0 || index >= n[k] {
				return nil, fmt.Errorf("segment: seed %d, at z,y,x = %d,%d,%d, is outside the volume of shape %v: %c runs from 0 to %d",
					i+1, seed.Z, seed.Y, seed.X, shape, "zyx"[k], n[k]-1)
			}
		}
	}
	sorted := slices.Compact(slices.SortedFunc(slices.Values(s), func(a, b Seed) int {
		return cmp.Or(a.Z-b.Z, a.Y-b.Y, a.X-b.X, a.Label-b.Label)
	}))
	for i := 1; i < len(sorted); i++ {
		if a, b := sorted[i-1], sorted[i]; a.at() == b.at() {
			return nil, fmt.Errorf("segment: the voxel at z,y,x = %d,%d,%d has two labels, %d and %d; keep one of the seeds", a.Z, a.Y, a.X, a.Label, b.Label)
		}
	}
	return sorted, nil
}
