package ndimage

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Connectivity says which voxels touch.
type Connectivity int

// Voxels touch if they share at least so much.
const (
	Faces   Connectivity = iota // 4 neighbours in an image, 6 in a volume
	Edges                       // 8 and 18
	Corners                     // 8 and 26
)

// Components are the connected parts of a mask.
type Components struct {
	// Labels is int32: 0 outside the mask, and else from 1 up, in the row-major order of each part's first voxel.
	Labels *gpu.Array
	// Sizes has the number of voxels with each label, 0 included.
	Sizes []int
}

// Count returns the number of parts.
func (c *Components) Count() int { return len(c.Sizes) - 1 }

// BySize returns the labels of the parts, the largest first.
func (c *Components) BySize() []int {
	labels := make([]int, c.Count())
	for i := range labels {
		labels[i] = i + 1
	}
	slices.SortStableFunc(labels, func(a, b int) int { return c.Sizes[b] - c.Sizes[a] })
	return labels
}

// String returns a summary on one line.
func (c *Components) String() string {
	if c.Count() < 1 {
		return "no components"
	}
	return fmt.Sprintf("%d components of %d to %d voxels", c.Count(), slices.Min(c.Sizes[1:]), slices.Max(c.Sizes[1:]))
}

// Label returns the connected parts of the voxels that are not zero, of which there are fewer than 2^31.
// It numbers them as SciPy's label does.
func Label(mask *gpu.Array, touching Connectivity) *Components {
	n := extentOf("Label", mask.Shape())
	if touching < Faces || touching > Corners || mask.Len() >= math.MaxInt32 {
		raw.Failf("ndimage: Label wants Faces, Edges or Corners and under 2^31 voxels, have %d and shape %v", touching, mask.Shape())
	}
	in := raw.Share(mask)
	if mask.DType() != gpu.Uint8 {
		in = raw.Then(in, mask.NotEqual(0))
	}
	defer in.Free()
	c := &Components{raw.Empty(mask.Device(), gpu.Int32, mask.Shape()...), []int{0}}
	if mask.Len() > 0 {
		c.Sizes = kernelsFor(mask).components(c.Labels, in, n, int(touching)+1)
	}
	c.Sizes[0] = mask.Len()
	for _, size := range c.Sizes[1:] {
		c.Sizes[0] -= size
	}
	return c
}

// Otsu returns the threshold that splits the values of a into two classes with the least variance within them:
// a.Greater(threshold) is the bright one. For a constant array it is that constant.
func Otsu(a *gpu.Array) float64 { return MultiOtsu(a, 2)[0] }

// MultiOtsu returns the rising thresholds that split the values of a into 2 to 32 classes, as [Otsu] does into two.
// The split is the best for a histogram of 256 bins, or of one for each value of an integer array that spans fewer
// than 1024. If there are too few levels, the last thresholds are the maximum. NaN or infinity panics.
func MultiOtsu(a *gpu.Array, classes int) []float64 {
	const mostClasses, mostValues = 32, 1024
	checkReal("Otsu", a)
	if classes < 2 || classes > mostClasses {
		raw.Failf("ndimage: MultiOtsu wants 2 to %d classes, have %d", mostClasses, classes)
	}
	low, high, bins := raw.Item(a.Min()), raw.Item(a.Max()), 256
	if !(high-low < math.Inf(1)) {
		raw.Failf("ndimage: Otsu wants finite values, have %g to %g; replace the others with gpu.Where", low, high)
	}
	thresholds := slices.Repeat([]float64{high}, classes-1)
	if low == high {
		return thresholds
	}
	if a.DType() < gpu.Float32 && high-low < mostValues {
		bins, low, high = int(high-low)+1, low-0.5, high+0.5
	}
	histogram := a.Histogram(bins, low, high)
	defer histogram.Free()
	for i, cut := range OtsuCuts(histogram.Ints(), classes) {
		thresholds[i] = low + (high-low)*float64(cut)/float64(bins)
	}
	return thresholds
}
