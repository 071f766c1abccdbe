// Package phantom makes synthetic data whose right answer is known.
package phantom

import (
	"cmp"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// ChestOptions are the settings of [Chest].
type ChestOptions struct {
	Size  int     // voxels along each axis; 64 by default
	Noise float64 // the standard deviation of the Gaussian noise, in grey levels
	Seed  int     // of the noise
}

// Chest returns a uint8 cube of four tissues on the default device, and their true labels. Voxels are 1 mm.
//
// Label 0 is the background, at grey level 30; 1 is an ellipsoidal body, at 90; 2 is two lungs, at 150; and 3, at 220,
// is a spine and a ball in each lung. Noise is added, then the levels are rounded and clipped to 0..255.
func Chest(o ChestOptions) (image, truth *volume.Volume) {
	n := cmp.Or(o.Size, 64)
	if n < 0 || !(o.Noise >= 0) {
		raw.Failf("phantom: want a positive size and noise, have %d and %g", n, o.Noise)
	}
	labels, levels := raw.Empty(gpu.CPU(), gpu.Uint8, n, n, n), raw.Empty(gpu.CPU(), gpu.Uint8, n, n, n)
	noise := gpu.CPU().Normal(gpu.Float32, o.Seed, n, n, n)
	defer labels.Free()
	defer levels.Free()
	defer noise.Free()
	label, level, draws := raw.Slice[uint8](labels), raw.Slice[uint8](levels), raw.Slice[float32](noise)
	at := func(i int) float64 { return 2*(float64(i)+0.5)/float64(n) - 1 }
	parallel.For(n*n, n, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			for x := range n {
				i := row*n + x
				label[i] = chestTissue(at(x), at(row%n), at(row/n))
				grey := [...]float64{30, 90, 150, 220}[label[i]] + o.Noise*float64(draws[i])
				level[i] = uint8(min(max(math.RoundToEven(grey), 0), 255))
			}
		}
	})
	return volume.New(levels.To(gpu.Default())), volume.New(labels.To(gpu.Default()))
}

// chestTissue returns the label at a point of the cube from -1 to 1.
func chestTissue(x, y, z float64) uint8 {
	within := func(a, b, c float64) bool { return a*a+b*b+c*c < 1 }
	side := math.Abs(x) - 0.38
	switch {
	case within(x/0.14, (y-0.45)/0.14, 0) && math.Abs(z) < 0.55, within(side/0.15, (y+0.1)/0.15, z/0.15):
		return 3
	case within(side/0.26, (y+0.1)/0.36, z/0.55):
		return 2
	case within(x/0.85, y/0.7, z/0.9):
		return 1
	}
	return 0
}
