package segment

import (
	"crypto/sha256"
	"maps"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// marks are the cells of a window that hold seeds: for each label, their flat indices, rising.
type marks map[int][]int

func (w window) marksOf(seeds Seeds) marks {
	m, n := marks{}, w.shape()
	for _, seed := range seeds {
		cell, inside := 0, true
		for k, i := range seed.at() {
			cell, inside = cell*n[k]+(i-w.low[k])/w.cell[k], inside && i >= w.low[k] && i < w.high[k]
		}
		if inside {
			m[seed.Label] = append(m[seed.Label], cell)
		}
	}
	for label, cells := range m {
		slices.Sort(cells)
		m[label] = slices.Compact(cells)
	}
	return m
}

type digest [sha256.Size]byte

func (m marks) digest() digest {
	var all []int
	for _, label := range slices.Sorted(maps.Keys(m)) {
		all = append(append(all, label, len(m[label])), m[label]...)
	}
	return sha256.Sum256(numeric.Cast[byte](all))
}

// mask returns float32 ones at the cells, and zeros elsewhere.
func (v *view) mask(temp *raw.Scope, cells []int) raw.Term {
	ones := make([]uint8, v.image.Len())
	for _, cell := range cells {
		ones[cell] = 1
	}
	return temp.Term(v.image.Device().FromSlice(ones, v.image.Shape()...)).As(gpu.Float32)
}

// A growth is the region that a label grows to in a window.
type growth struct {
	inside   *gpu.Array
	voxels   float64
	openness float64 // the share of its border that is no edge
	cut      bool    // it reaches a face of the window that is not the scan's
}

func (g *growth) Free() { g.inside.Free() }

const (
	mostOpenness = 0.5  // of an object that a wider window need not look at
	noBorder     = 0.75 // the openness of a patch of noise
	flood        = 4    // times a region's size, which marks that it already comes near cannot have asked for
	rings        = 128  // of distance, of which the last holds what other labels have won
	ringsPerE    = 8    // each is so many times as far as the last: e^(1/8)
)

func (s *Segmenter) grow(v *view, label int, m marks) *growth {
	type key struct {
		window
		label int
		marks digest
	}
	// The distances are wanted even if the growth is known, so that they are kept for the next click.
	var rivals []*gpu.Array
	var own []source
	var doubtful source
	for _, other := range slices.Sorted(maps.Keys(m)) {
		sources, rest := v.sources(other, m[other])
		if other == label {
			own, doubtful = sources, rest
		}
		for _, from := range sources {
			if distance := s.distance(v, from); other != label {
				rivals = append(rivals, distance)
			}
		}
	}
	return recall(&s.kept, key{v.window, label, m.digest()}, func() *growth {
		var temp raw.Scope
		defer temp.Free()
		r := race{s, v, &temp, rivals}
		g := r.spread(own...)
		if fewer, enough := r.sparing(label, own); enough && g.voxels > flood*fewer.voxels {
			g = fewer
		}
		if far := v.beyond(&temp, doubtful, g.inside); len(far.cells) > 0 {
			g = g.with(&temp, r.spread(far))
		} else if len(doubtful.cells) > 1 {
			g = r.coat(g, doubtful)
		}
		g.inside = raw.Share(g.inside.Compute())
		low, high := ndimage.Bounds(g.inside)
		for k, n := range v.shape() {
			g.cut = g.cut || low[k] == 0 && v.low[k] > 0 || high[k] == n && v.high[k] < s.shape[k]
		}
		return &g
	})
}

// outdoes reports whether a growth is better than that in a wider window, whose cells are so many times as large.
// A well-bordered part is not given up for a scrap, as coarse cells make of a textured organ, nor a whole one for a flood that is hardly better bordered.
func (g *growth) outdoes(wider *growth, cell float64) bool {
	const fair, hardly = 0.6, 0.7
	size := wider.voxels * cell / g.voxels
	return g.openness < mostOpenness && size < 0.5 || !g.cut && g.openness < fair && wider.openness > hardly*g.openness && size > flood
}

func (g growth) with(temp *raw.Scope, other growth) growth {
	return growth{inside: temp.Keep(g.inside.Or(other.inside)), voxels: g.voxels + other.voxels, openness: max(g.openness, other.openness)}
}

// A race is one label's growing in a window, against the distances from the other labels.
type race struct {
	*Segmenter
	view   *view
	temp   *raw.Scope
	rivals []*gpu.Array
}

// ringsOf returns the ring of each cell by a measure that grows from 0, or the last where a rival is nearer than a source.
func (r race) ringsOf(measure raw.Term, from source) raw.Term {
	ring := measure.Do((*gpu.Array).Log1p).Mul(ringsPerE).Do((*gpu.Array).Floor).Minimum(rings - 2)
	for _, rival := range r.rivals {
		ring = r.temp.Borrow(r.distance(r.view, from)).Greater(rival).Choose(rings-1, ring)
	}
	return ring.Compute()
}

// spread returns the best region round each source, together.
func (r race) spread(sources ...source) growth {
	g := growth{inside: r.temp.Keep(r.view.image.Device().Zeros(gpu.Uint8))}
	for _, from := range sources {
		g = g.with(r.temp, r.bestRing(r.temp, r.view, r.ringsOf(r.temp.Borrow(r.distance(r.view, from)), from), from.tissues, math.Inf(1)))
	}
	return g
}

// sparing returns a growth from only some of the marks, and whether that comes near all the others. Those may be meant
// to mend its border, and yet have the tissue beyond it.
func (r race) sparing(label int, sources []source) (growth, bool) {
	const rounds = 2
	var all source
	for _, from := range sources {
		all = source{append(all.cells, from.cells...), append(all.tissues, from.tissues...)}
	}
	roughness := valuesAt(r.temp, r.view.roughness, all.cells)
	some := []int{all.cells[slices.Index(roughness, slices.Min(roughness))]}
	for round := 0; round < rounds && len(some) < len(all.cells); round++ {
		sources, _ := r.view.sources(label, some)
		g := r.spread(sources...)
		far := r.view.beyond(r.temp, all, g.inside)
		if len(far.cells) == 0 {
			return g, true
		}
		some = slices.Sorted(slices.Values(append(some, far.cells...)))
	}
	return growth{}, false
}

// coat adds to a region the layer that some marks beside it lie in, such as a lesion's bright rim, if there is one. All of a
// thin layer is far by geodesic distance, so it is found by a threshold. It must stand out from both sides, as an edge does not.
func (r race) coat(core growth, marks source) growth {
	const (
		thickest     = 8 // times the core's size
		seam, trace  = 1.5, 0.1
		inner, outer = 3, 1.5 // the least contrasts
	)
	v := r.view
	level := r.ringsOf(v.unlikeness(r.temp, marks.tissues), marks)
	ring := ndimage.Reconstruct(v.mask(r.temp, marks.cells).Choose(level, rings-1).A, level.A, ndimage.ReconstructOptions{Erode: true})
	layer := r.bestRing(r.temp, v, r.temp.Term(ring), marks.tissues, thickest*core.voxels)
	if layer.openness > mostOpenness {
		return core
	}
	near := func(g growth) raw.Term { return v.Blur(r.temp.Borrow(g.inside), seam).Greater(trace).Compute() }
	mean := func(mask *gpu.Array) float64 { return raw.Item(v.smoothed.Among(mask).Mean()) }
	nearCore, nearLayer, own := near(core), near(layer), mean(layer.inside)
	in, out := own-mean(core.inside), own-mean(nearLayer.Greater(nearCore.Maximum(layer.inside)).A)
	if standsOut := in > inner && out > outer || in < -inner && out < -outer; !standsOut {
		return core
	}
	layer.inside = nearCore.And(nearLayer).Maximum(layer.inside).A
	return core.with(r.temp, layer)
}
