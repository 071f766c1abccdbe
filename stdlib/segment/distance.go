package segment

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A source is marked cells that grow together, and their intensities.
type source struct {
	cells   []int
	tissues []float32
}

// distance returns the geodesic distance of each cell from a source.
func (s *Segmenter) distance(v *view, from source) *gpu.Array {
	const (
		mostUnlike = 16 // so that uneven brightness is cheaper to cross than an edge
		beside     = 20 // how fast an edge nearby comes to count, as the tissue grows unlike
	)
	type key struct {
		window
		cells digest
	}
	return recall(&s.kept, key{v.window, marks{0: from.cells}.digest()}, func() *gpu.Array {
		var temp raw.Scope
		defer temp.Free()
		// All of a thin part is beside an edge. So only crossing one is dear, where the tissue is the source's own.
		unlike := v.unlikeness(&temp, from.tissues).Compute()
		cost := unlike.Mul(beside).Add(v.crossing).Minimum(v.cost).Add(unlike.Minimum(mostUnlike))
		shape, steps := []int{1}, []float64{1}
		if len(v.Axes) > 0 {
			shape = numeric.Tabulate(len(v.Axes), func(k int) int { return v.shape()[v.Axes[k]] })
			steps = numeric.Tabulate(len(v.Axes), func(k int) float64 { return v.Steps[v.Axes[k]] })
		}
		far := ndimage.Geodesic(cost.Reshape(shape...).A, v.mask(&temp, from.cells).Reshape(shape...).A, ndimage.GeodesicOptions{Spacing: steps})
		return temp.Term(far).Reshape(v.image.Shape()...).Out()
	})
}

func (s source) with(cell int, tissue float32) source {
	return source{append(s.cells, cell), append(s.tissues, tissue)}
}

// sources returns what a label grows from. The background is one source, of any number of tissues. Another label has one
// for each of a few very different tissues, so that a click on a second does not spoil the first. A mark that is on an
// edge and unlike the calmest is in doubt: it may only mend the border, and would flood the tissue beyond it.
func (v *view) sources(label int, cells []int) (sources []source, doubtful source) {
	const rougher, calm, unlike, apart, most = 1.5, 0.1, 1.5, 6, 3
	var temp raw.Scope
	defer temp.Free()
	roughness, values := valuesAt(&temp, v.roughness, cells), valuesAt(&temp, v.smoothed, cells)
	if label == 0 {
		return []source{{cells, values}}, doubtful
	}
	var all source
	calmest := slices.Index(roughness, slices.Min(roughness))
	for i, cell := range cells {
		if roughness[i] <= rougher*(roughness[calmest]+calm) || math.Abs(float64(values[i]-values[calmest])) < unlike {
			all = all.with(cell, values[i])
		} else {
			doubtful = doubtful.with(cell, values[i])
		}
	}
	sorted := slices.Sorted(slices.Values(all.tissues))
	var gaps [][2]float32
	for i, above := range sorted[1:] {
		if above-sorted[i] > apart {
			gaps = append(gaps, [2]float32{sorted[i], above})
		}
	}
	slices.SortStableFunc(gaps, func(a, b [2]float32) int { return cmp.Compare(b[1]-b[0], a[1]-a[0]) })
	gaps = gaps[:min(len(gaps), most-1)]
	sources = make([]source, len(gaps)+1)
	for i, tissue := range all.tissues {
		k := 0
		for _, gap := range gaps {
			if tissue > gap[0] {
				k++
			}
		}
		sources[k] = sources[k].with(all.cells[i], tissue)
	}
	return sources, doubtful
}

func valuesAt(temp *raw.Scope, a *gpu.Array, cells []int) []float32 {
	return temp.Borrow(a).Pick(temp.Term(a.Device().FromSlice(cells))).A.Float32s()
}

// beyond returns the marks that are too far from a region to be meant for its border.
func (v *view) beyond(temp *raw.Scope, marks source, inside *gpu.Array) (far source) {
	const reach, trace = 2, 0.02
	if len(marks.cells) == 0 {
		return far
	}
	for i, share := range valuesAt(temp, v.Blur(temp.Borrow(inside), reach).A, marks.cells) {
		if share < trace {
			far = far.with(marks.cells[i], marks.tissues[i])
		}
	}
	return far
}

// unlikeness returns the squared difference between each cell and the nearest of some intensities.
func (v *view) unlikeness(temp *raw.Scope, tissues []float32) raw.Term {
	sorted, image := temp.Term(v.image.Device().FromSlice(slices.Sorted(slices.Values(tissues)))), temp.Borrow(v.smoothed)
	above := temp.Term(sorted.A.SearchSorted(v.smoothed))
	below := sorted.Pick(above.Maximum(1).Sub(1))
	return image.Sub(below).Square().Minimum(image.Sub(sorted.Pick(above.Minimum(len(tissues) - 1))).Square())
}
