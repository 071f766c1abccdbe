package phantom

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// NucleiOptions are the settings of [Nuclei].
type NucleiOptions struct {
	Count int // from 1 to 1000; 40 by default
	Seed  int
}

// Nuclei returns a noisy uint8 picture of bright, round nuclei on the default device, and their true int32 labels.
// Their radii are from 8 to 11 pixels, and many overlap a neighbour by up to a fifth of the distance between their centres.
func Nuclei(options ...NucleiOptions) (image, truth *volume.Volume) {
	o := raw.Options(options)
	count := cmp.Or(o.Count, 40)
	if count < 1 || count > 1000 {
		raw.Failf("phantom: want 1 to 1000 nuclei, have %d", count)
	}
	type disc struct{ y, x, radius, level float64 }
	n, random := 30+int(30*math.Sqrt(float64(count))), rand.New(rand.NewPCG(uint64(o.Seed), 0))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	var discs []disc
	for len(discs) < count {
		d := disc{between(12, float64(n-13)), between(12, float64(n-13)), between(8, 11), between(150, 200)}
		if !slices.ContainsFunc(discs, func(e disc) bool { return math.Hypot(d.y-e.y, d.x-e.x) < (d.radius+e.radius)/1.2 }) {
			discs = append(discs, d)
		}
	}
	labels, levels, depths := make([]int32, n*n), make([]uint8, n*n), make([]float64, n*n)
	for k, d := range discs {
		for y := int(d.y - d.radius); y <= int(d.y+d.radius); y++ {
			for x := int(d.x - d.radius); x <= int(d.x+d.radius); x++ {
				if depth := d.radius - math.Hypot(float64(y)-d.y, float64(x)-d.x); depth > depths[y*n+x] {
					labels[y*n+x], depths[y*n+x] = int32(k+1), depth
				}
			}
		}
	}
	for i, label := range labels {
		level := 40.0
		if label > 0 {
			level = discs[label-1].level
		}
		levels[i] = uint8(min(max(math.Round(level+12*random.NormFloat64()), 0), 255))
	}
	return volume.New(gpu.FromSlice(levels, n, n)), volume.New(gpu.FromSlice(labels, n, n))
}
