package volume

import (
	"reflect"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Get is gpu.Array's Get for an index of integers, spans, the ellipsis and new axes, and keeps each voxel in its place
// in the world. In a cell it is written v[index]. A new axis is not in space.
func (v *Volume) Get(index ...any) *Volume {
	g := gridOf(v)
	if slices.ContainsFunc(index, picks) {
		raw.Failf("volume: what a mask or a list of indices selects has no grid; use Pick")
	}
	data := v.Data.Get(index...)
	return &Volume{data, Geometry(g.cut(index).Geometry)}
}

// picks reports whether a part of an index is a mask or a list.
func picks(part any) bool {
	switch part := part.(type) {
	case *gpu.Array:
		return len(part.Shape()) > 0
	case *Volume:
		return true
	}
	kind := reflect.ValueOf(part).Kind()
	return kind == reflect.Slice || kind == reflect.Array
}

// cut returns the grid that an index leaves. It has no masks or lists, and has been checked.
func (g grid) cut(index []any) grid {
	axis := 0
	for k, part := range index {
		span, isSpan := part.(gpu.Span)
		switch {
		case isNewAxis(part):
			g.shape, g.Spacing, g.Direction = slices.Insert(g.shape, axis, 1), slices.Insert(g.Spacing, axis, 1), slices.Insert(g.Direction, axis, [3]float64{})
			axis++
		case part == gpu.Ellipsis:
			axis = len(g.shape) - len(slices.DeleteFunc(slices.Clone(index[k+1:]), isNewAxis))
		case isSpan:
			first, count, step := span.Indices(g.shape[axis])
			if g.move(axis, float64(first)); step < 0 {
				g.Direction[axis] = dense.Add([3]float64{}, -1, g.Direction[axis])
			}
			g.shape[axis], g.Spacing[axis] = count, g.Spacing[axis]*float64(max(step, -step))
			axis++
		default:
			i, _, _ := gpu.Span{Start: part}.Indices(g.shape[axis])
			g.drop(axis, i)
		}
	}
	return g
}

func isNewAxis(part any) bool { return part == nil || part == gpu.NewAxis }

// Pick is gpu.Array's Get for an index with masks or lists, whose result has no grid. In a cell it is written v[index].
// A volume in the index is brought onto v's grid, as by [Volume.AlignTo].
func (v *Volume) Pick(index ...any) *gpu.Array {
	index, free := v.plain(index)
	defer free()
	return v.Data.Get(index...)
}

// Among is gpu.Array's Among, for a mask that is a volume or an array.
func (v *Volume) Among(mask any) gpu.Selection {
	index, _ := v.plain([]any{mask}) // the selection keeps it
	a, ok := index[0].(*gpu.Array)
	if !ok {
		raw.Failf("volume: Among wants a volume or an array, have %T", mask)
	}
	return v.Data.Among(a)
}

// plain returns an index with arrays in place of its volumes, and the function that frees those.
func (v *Volume) plain(given []any) (index []any, free func()) {
	g := gridOf(v)
	var own []*gpu.Array
	for _, part := range given {
		if w, ok := part.(*Volume); ok && len(gridOf(w).shape) == 0 {
			part = w.Data
		} else if ok {
			own = append(own, w.turned(gridOf(w).mustTurnOnto(g)).Data)
			part = own[len(own)-1]
		}
		index = append(index, part)
	}
	return index, func() {
		for _, a := range own {
			a.Free()
		}
	}
}

// With is gpu.Array's With, on the same grid. In a cell, v[index] = value is v = v.With(value, index).
// A volume in the index is brought onto v's grid, and one that is the value onto the grid of the part that it replaces.
func (v *Volume) With(value any, index ...any) *Volume {
	index, free := v.plain(index)
	defer free()
	if w, ok := value.(*Volume); ok {
		if value = w.Data; len(gridOf(w).shape) > 0 && !slices.ContainsFunc(index, picks) {
			part := v.Get(index...)
			defer part.Data.Free()
			aligned := w.AlignTo(part).Data
			defer aligned.Free()
			value = aligned
		}
	}
	return &Volume{v.Data.With(value, index...), Geometry(gridOf(v).Geometry)}
}
