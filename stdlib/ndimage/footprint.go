package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

const largestFootprint = 1 << 20

// Box returns a footprint of ones with the given length along each axis, for [Median], [Erode], [Dilate] and their kin.
//
// A single length stands for all the axes of the array that is filtered: Box(3) is a square in a picture and a cube in
// a volume, and Box(1, 3) a line along the rows of either. Such a footprint has the shape (1, 1, 1, length).
func Box(shape ...int) *gpu.Array {
	if len(shape) == 1 {
		shape = profileShape(shape[0])
	}
	return gpu.Full(gpu.Uint8, 1, shape...)
}

// Ball returns a footprint that is 1 within an ellipse or ellipsoid with the given radius along each axis:
// Ball(1, 1) is a pixel and its four neighbours, and Ball(2, 2, 2) a ball in a volume.
//
// A single radius stands for all the axes of the array that is filtered, as in [Box]. That result is only
// a footprint; for a ball as a mask, give every radius.
func Ball(radius ...float64) *gpu.Array {
	sum, size := gpu.Zeros(gpu.Float64), 1.0
	for axis, r := range radius {
		if size *= 2*math.Floor(r) + 1; !(r >= 0) || size > largestFootprint {
			raw.Failf("ndimage: Ball wants radii from 0 up that span at most %d voxels, have %v", largestFootprint, radius)
		}
		shape := slices.Repeat([]int{1}, len(radius))
		shape[axis] = 2*int(r) + 1
		sum = sum.Add(gpu.Arange(gpu.Float64, shape[axis]).Sub(int(r)).Div(max(r, 1)).Pow(2).Reshape(shape...))
	}
	if len(radius) == 1 {
		return sum.Neg().Add(2).Reshape(profileShape(sum.Len())...)
	}
	return sum.LessEqual(rim)
}

// rim is where a ball ends, so that rounding drops no voxel that lies on it.
const rim = 1 + 1e-12

// profileShape is the shape of a footprint for any number of axes: no other has four. It holds a profile along one axis.
// A voxel is in it if, over all axes, the profile's falls from its peak add up to no more than 1.
func profileShape(length int) []int { return []int{1, 1, 1, length} }

// spelledOut returns the shape and the values of a footprint for an array with so many axes.
func spelledOut(name string, mask *gpu.Array, rank int) (shape []int, values []float64) {
	shape, size := mask.Shape(), float64(mask.Len())
	isProfile := mask.Len() > 0 && slices.Equal(shape, profileShape(mask.Len()))
	if isProfile {
		shape, size = slices.Repeat([]int{mask.Len()}, rank), math.Pow(size, float64(rank))
	}
	if len(shape) > rank || size > largestFootprint {
		raw.Failf("ndimage: %s wants a footprint with at most the array's %d axes and %d voxels, have %v", name, rank, largestFootprint, shape)
	}
	if !isProfile {
		return shape, mask.Float64s()
	}
	profile, values := mask.Float64s(), make([]float64, int(size))
	peak := slices.Max(profile)
	for i := range values {
		fall := 0.0
		for axis, rest := 0, i; axis < rank; axis, rest = axis+1, rest/len(profile) {
			fall += peak - profile[rest%len(profile)]
		}
		if fall <= rim {
			values[i] = 1
		}
	}
	return shape, values
}

// boxOf returns the planes, rows and columns of a footprint that is a whole box, without spelling it out.
func boxOf(name string, mask *gpu.Array, rank int) (n [3]int, ok bool) {
	const cheapToRead = 1 << 12
	switch shape := mask.Shape(); {
	case mask.Len() == 0:
		return n, false
	case slices.Equal(shape, profileShape(mask.Len())):
		profile := mask.Float64s()
		return extentOf(name, slices.Repeat([]int{mask.Len()}, rank)), slices.Min(profile) == slices.Max(profile)
	case len(shape) > rank:
		return n, false
	case mask.Len() <= cheapToRead:
		return extentOf(name, shape), !slices.Contains(mask.Float64s(), 0)
	default:
		return extentOf(name, shape), mask.All()
	}
}

// A footprint is a list of offsets from a voxel, in reading order or its reverse.
type footprint struct {
	offsets [][3]int
	reach   [3]int
}

// pad returns a with all that the footprint reaches from it.
func (f footprint) pad(a *gpu.Array, border Border) *gpu.Array {
	return a.Pad(border, f.reach[3-len(a.Shape()):]...)
}

// A window is a footprint on a padded array: its offsets in elements, from the corner of a voxel's reach.
type window struct {
	n, padded [3]int
	offsets   []int
}

func (f footprint) window(n [3]int) window {
	w := window{n: n, offsets: make([]int, len(f.offsets))}
	for axis, reach := range f.reach {
		w.padded[axis] = n[axis] + 2*reach
		for k, o := range f.offsets {
			w.offsets[k] = w.offsets[k]*w.padded[axis] + o[axis] + reach
		}
	}
	return w
}

// chords splits the footprint into runs along the rows, and returns for each length the footprint of their first voxels.
// A run also ends where a multiple of cut from the corner begins, unless cut is 0.
func (f footprint) chords(cut int) map[int]footprint {
	byLength := map[int]footprint{}
	offsets := slices.SortedFunc(slices.Values(f.offsets), func(a, b [3]int) int { return slices.Compare(a[:], b[:]) })
	for len(offsets) > 0 {
		first, n := offsets[0], 1
		for n < len(offsets) && offsets[n] == [3]int{first[0], first[1], first[2] + n} && (cut == 0 || (first[2]+n+f.reach[2])%cut != 0) {
			n++
		}
		byLength[n], offsets = footprint{append(byLength[n].offsets, first), f.reach}, offsets[n:]
	}
	return byLength
}

// extentOf returns the planes, rows and columns of an array with up to three axes.
func extentOf(name string, shape []int) (n [3]int) {
	if len(shape) < 1 || len(shape) > 3 {
		raw.Failf("ndimage: %s wants one to three axes, have shape %v", name, shape)
	}
	n = [3]int{1, 1, 1}
	copy(n[3-len(shape):], shape)
	return n
}

func footprintOf(name string, a, mask *gpu.Array, sign int) footprint {
	shape, values := spelledOut(name, mask, len(a.Shape()))
	f := nonzeroOf(extentOf(name, shape), values, sign)
	if f.offsets == nil {
		raw.Failf("ndimage: the footprint of %s is empty", name)
	}
	return f
}

// nonzeroOf returns where values of the extent n are not 0, from their centre; reversed if sign is -1.
func nonzeroOf(n [3]int, values []float64, sign int) footprint {
	f := footprint{reach: [3]int{n[0] / 2, n[1] / 2, n[2] / 2}}
	for i, v := range values {
		if v != 0 {
			z, y, x := i/n[2]/n[1]-n[0]/2, i/n[2]%n[1]-n[1]/2, i%n[2]-n[2]/2
			f.offsets = append(f.offsets, [3]int{sign * z, sign * y, sign * x})
		}
	}
	return f
}
