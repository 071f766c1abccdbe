package ndimage

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Dice returns 2|A∩B| / (|A| + |B|), where A and B are the voxels of a and of b that are not zero. Two empty masks give 1.
//
// A mask has one value besides 0, which may be any. If a and b each have several, they are labels, and a voxel is in
// A∩B only where they agree, as in SimpleITK's overall Dice coefficient; for one label, compare Equal(label) of each.
// It panics on a mask beside labels, and on labels that are not whole numbers.
func Dice(a, b *gpu.Array) float64 {
	both, sizes := overlap("Dice", a, b)
	if sizes == 0 {
		return 1
	}
	return 2 * both / sizes
}

// IoU returns |A∩B| / |A∪B|, the Jaccard index, of two masks or of two arrays of labels, as [Dice] takes them.
func IoU(a, b *gpu.Array) float64 {
	both, sizes := overlap("IoU", a, b)
	if sizes == 0 {
		return 1
	}
	return both / (sizes - both)
}

// overlap returns |A∩B| and |A| + |B|.
func overlap(name string, a, b *gpu.Array) (both, sizes float64) {
	if !slices.Equal(a.Shape(), b.Shape()) {
		raw.Failf("ndimage: %s wants equal shapes, have %v and %v", name, a.Shape(), b.Shape())
	}
	and := a.And(b)
	defer and.Free()
	inA, aLabelled := census(name, a)
	inB, bLabelled := census(name, b)
	switch {
	case aLabelled && bLabelled:
		same := a.Equal(b)
		return count(raw.Then(same, same.And(and))), inA + inB
	case aLabelled != bLabelled && inA > 0 && inB > 0:
		raw.Failf("ndimage: %s has a mask and an array of several labels; make that a mask, with Equal(label) or NotEqual(0)", name)
	}
	return raw.Item(and.Sum()), inA + inB
}

// census returns the number of voxels that are not 0, and whether they have several values.
func census(name string, a *gpu.Array) (size float64, labelled bool) {
	if size = count(a.NotEqual(0)); size == 0 {
		return 0, false
	}
	for _, extreme := range []func(...int) *gpu.Array{a.Max, a.Min} {
		if value := extreme(); value.Item() == 0 {
			value.Free()
		} else if count(raw.Then(value, a.Equal(value))) == size {
			return size, false
		}
	}
	if a.DType() >= gpu.Float32 {
		if whole := a.Round(); count(raw.Then(whole, whole.NotEqual(a))) > 0 {
			raw.Failf("ndimage: %s wants masks or labels, have fractions or NaN; make a mask with Greater", name)
		}
	}
	return size, true
}

// count returns the number of ones in a mask, which it frees.
func count(mask *gpu.Array) float64 { return raw.Item(raw.Then(mask, mask.Sum())) }
