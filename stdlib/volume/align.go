package volume

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// AlignTo returns v on the grid of another volume or stream, by flipping and swapping axes, so that equal indices are the
// same place. No value changes, and axes that are not in space stay as they are. Whatever takes two volumes does this itself.
//
// It panics unless every voxel of v lies within a tenth of a voxel of one of the other's; [Volume.ResampleOnto] takes any grid.
// A volume that says nothing of its place, such as one from [New] or from a .npy file, goes by index.
func (v *Volume) AlignTo(other Source) *Volume {
	return v.turned(gridOf(v).mustTurnOnto(gridOf(other)))
}

func (v *Volume) turned(t turn) *Volume {
	if t.keepsOrder(v.Data.Shape()) {
		return &Volume{v.Data.Reshape(t.onto.shape...), Geometry(t.onto.Geometry)}
	}
	a := t.apply(v.Data)
	return &Volume{raw.Then(a, a.Reshape(t.onto.shape...)), Geometry(t.onto.Geometry)}
}

// apply flips and transposes an array.
func (t turn) apply(a *gpu.Array) *gpu.Array {
	a = a.As(a.DType())
	for _, axis := range t.flips {
		a = raw.Then(a, a.Flip(axis))
	}
	return raw.Then(a, a.Transpose(t.order...))
}

// AlignTo is [Volume.AlignTo] for a stream. If it is on that grid already, the result shares the stream's
// contents, and closing either closes both.
func (s *Stream) AlignTo(ctx context.Context, other Source) (_ *Stream, err error) {
	defer raw.Catch(&err)
	aligned, _, err := s.alignTo(ctx, other)
	return aligned, err
}

func (s *Stream) alignTo(ctx context.Context, other Source) (_ *Stream, copied bool, err error) {
	t, store := gridOf(s).mustTurnOnto(gridOf(other)), brick.StoreOf(s)
	if copied = !t.keepsOrder(store.Shape) || !slices.Equal(store.Shape, t.onto.shape); copied {
		if store, err = brick.PlaceOf(s).Turn(ctx, store, t.apply, slices.Index(t.order, 0), slices.Contains(t.flips, 0)); err != nil {
			return nil, false, failure(err)
		}
	}
	return brick.Attach(&Stream{Geometry: Geometry(t.onto.Geometry)}, store.Reshaped(t.onto.shape...), brick.PlaceOf(s)), copied, nil
}

// sides has the letters for -x, +x, -y, +y, -z and +z.
const sides = "RLAPIS"

// Orientation returns a letter for each axis in space, fastest first as in SimpleITK and nibabel: the side of the patient
// towards which it runs most nearly. An axial DICOM series is "LPS", and most NIfTI files are "RAS" or "LAS".
func (g Geometry) Orientation() string {
	filled := g.filled(max(len(g.Spacing), len(g.Direction)))
	code, most := "", -1.0
	for _, world := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		letters, alignment := []byte{}, 0.0
		for k, axis := range filled.SpaceAxes() {
			along := dense.Unit(filled.Direction[axis])[world[k]]
			letter := sides[2*world[k]]
			if along >= 0 {
				letter = sides[2*world[k]+1]
			}
			letters, alignment = append(letters, letter), alignment+math.Abs(along)
		}
		if alignment > most {
			code, most = string(letters), alignment
		}
	}
	return code
}

// Reorient returns v with its axes flipped and swapped to have an [Geometry.Orientation] such as "LPS" or "RAS".
// Every voxel keeps its value and its place, so an oblique scan stays oblique. A slice heeds only the letters of its own plane.
func (v *Volume) Reorient(orientation string) *Volume {
	g := gridOf(v)
	have, space := Geometry(g.Geometry).Orientation(), g.SpaceAxes()
	t := turn{order: g.axesWhere(func(int) bool { return true })}
	var named [3]bool
	placed := 0
	for _, letter := range strings.ToUpper(orientation) {
		side := strings.IndexRune(sides, letter)
		if side < 0 || named[side/2] {
			placed = -1
			break
		}
		named[side/2] = true
		if k := strings.IndexAny(have, sides[side/2*2:][:2]); k >= 0 {
			if rune(have[k]) != letter {
				g.flip(space[k])
				t.flips = append(t.flips, space[k])
			}
			t.order[space[placed]] = space[k]
			placed++
		}
	}
	if placed != len(space) {
		raw.Failf("volume: want an orientation with one of R and L, of A and P, and of I and S, such as LPS; have %q", orientation)
	}
	g.shape, g.Spacing, g.Direction = numeric.Pick(g.shape, t.order), numeric.Pick(g.Spacing, t.order), numeric.Pick(g.Direction, t.order)
	t.onto = g
	return v.turned(t)
}
