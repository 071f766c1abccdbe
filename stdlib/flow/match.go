package flow

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// The patch search. Costs are RMS differences of brightness. cuda/flow.cu has the same constants.
const (
	patchSide   = 8
	patchStride = 4
	patchSteps  = 3      // of Gauss-Newton, at most, in one pass
	meanShare   = 0.97   // of a difference in mean brightness that is forgiven
	lostCost    = 0.08   // of a motion that leaves the picture
	stiffness   = 0.0007 // the cost of differing from a neighbour by a pixel,
	tear        = 3      // up to so many pixels
	sameMotion  = 0.2    // a motion within so many pixels of the best is not tried
	damping     = 2e-5   // keeps a step short along an edge
)

// Match returns the field from one picture to another by a search for patches, from coarse to fine. It follows motions
// of a quarter of the shorter side or more, keeps the edges of moving things, and bears changes of brightness.
//
// On each level every 8x8 patch tries its neighbours' motions and none at all, which keeps hold of a small thing that
// the camera follows, and refines the best. Each pixel then blends the patches over it by how well they match its colour.
// The scheme is that of Kroeger, Timofte, Dai and Van Gool (2016), with a cost for roughness in place of their variational step.
func Match(from, to *gpu.Array) *gpu.Array {
	const smallestSide, firstRadius = 12, 4
	var s raw.Scope
	defer s.Free()
	a, b := pair(&s, "Match", from, to)
	_, h, w := plane.Size(a)
	levels := 1
	for min(h, w)>>levels >= smallestSide {
		levels++
	}
	as, bs := s.KeepAll(ndimage.Pyramids(a, levels)), s.KeepAll(ndimage.Pyramids(b, levels))
	greyAs, greyBs := s.KeepAll(ndimage.Pyramids(grey(&s, a), levels)), s.KeepAll(ndimage.Pyramids(grey(&s, b), levels))
	k, d, slope := kernelsFor(a), a.Device(), []float64{-0.5, 0, 0.5}
	var field *gpu.Array
	for level := levels - 1; level >= 0; level-- {
		_, h, w := plane.Size(as[level])
		rows, columns, radius := (h+patchStride-1)/patchStride, (w+patchStride-1)/patchStride, 0
		var patches *gpu.Array
		if field == nil {
			patches, radius = s.Keep(d.Zeros(gpu.Float32, 2, rows, columns)), firstRadius
		} else {
			patches = s.Keep(s.Keep(ndimage.Stretch(field, rows, columns)).Mul(2))
		}
		g := greyAs[level]
		template := s.Keep(gpu.Concat(0, g,
			s.Keep(ndimage.Separable(g, ndimage.Replicate, nil, nil, slope)), s.Keep(ndimage.Separable(g, ndimage.Replicate, nil, slope, nil))))
		next := s.Keep(plane.Like(patches, rows, columns))
		for _, reach := range []int{5, 3, 2} {
			k.search(next, patches, template, greyBs[level], reach, radius)
			patches, next, radius = next, patches, 0
		}
		field = s.Keep(raw.Empty(d, gpu.Float32, 2, h, w))
		k.blend(field, patches, as[level], bs[level])
	}
	return raw.Share(field)
}
