package show

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Tint returns a picture or a volume with values laid over it in colour, such as stiffness over a B-mode image, or dose over a CT.
// It is otherwise as [Image]: a volume has a viewer, or with Options.Plane a picture of one slice.
//
// Both have as many axes in space. The values are stretched to cover the picture, so they may be coarser, and NaN is left clear.
// Two volumes that have places in the world must cover the same box, in any orientation.
// The window, the colour map and the colour bar are those of the values, and Options.Under is the picture's window.
// Options.Opacity is 0.6 by default.
func Tint(picture, values any, options ...Options) *Figure {
	o := settle(options)
	if o.Opacity = cmp.Or(raw.Options(options).Opacity, 0.6); isNil(values) {
		raw.Failf("show: Tint wants values, and has nil")
	}
	return layered(picture, nil, turnedLike(picture, values), o, options)
}

// turnedLike returns the values with the picture's orientation, if both are volumes with a place.
func turnedLike(picture, values any) any {
	under, _ := picture.(*volume.Volume)
	v, _ := values.(*volume.Volume)
	if under == nil || v == nil {
		return values
	}
	g, err := dense.Geometry(under.Geometry).Filled(len(under.Data.Shape()))
	own, ownErr := dense.Geometry(v.Geometry).Filled(len(v.Data.Shape()))
	if err != nil || ownErr != nil || !g.Placed() || !own.Placed() || len(g.SpaceAxes()) != len(own.SpaceAxes()) {
		return values
	}
	var shape, whole []int // the values' lengths along the picture's axes in space, and the picture's own
	for _, k := range slices.Backward(g.SpaceAxes()) {
		along := func(axis int) float64 { return math.Abs(dense.Dot(own.Direction[axis], g.Direction[k])) }
		nearest := slices.MaxFunc(own.SpaceAxes(), func(a, b int) int { return cmp.Compare(along(a), along(b)) })
		shape, whole = append(shape, v.Data.Shape()[nearest]), append(whole, under.Data.Shape()[k])
	}
	if !slices.Equal(shape, whole) {
		under = under.Resize(ndimage.Nearest, shape...)
		defer under.Data.Free()
	}
	return v.AlignTo(under)
}
