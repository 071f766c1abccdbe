package ndimage

import (
	"maps"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Erode returns the least value of a under a footprint, as for [Median]. It shrinks a mask, but not from the array's faces.
// A box takes one pass for each axis, whatever its size. Another footprint costs by its runs along the rows.
func Erode(a, footprint *gpu.Array) *gpu.Array { return extreme("Erode", a, footprint, 1, false) }

// Dilate returns the greatest value of a under the reversed footprint, as for [Erode]. It grows a mask.
func Dilate(a, footprint *gpu.Array) *gpu.Array { return extreme("Dilate", a, footprint, -1, true) }

// Open returns a eroded and then dilated, which removes the bright specks that the footprint does not fit into.
// It matches SciPy's grey_opening.
func Open(a, footprint *gpu.Array) *gpu.Array {
	eroded := extreme("Open", a, footprint, 1, false)
	return raw.Then(eroded, Dilate(eroded, footprint))
}

// Close returns a dilated and then eroded, which fills the dark gaps that the footprint does not fit into.
// It matches SciPy's grey_closing.
func Close(a, footprint *gpu.Array) *gpu.Array {
	dilated := extreme("Close", a, footprint, -1, true)
	return raw.Then(dilated, Erode(dilated, footprint))
}

// WhiteTopHat returns what [Open] removes: small bright things without their background. The type is that of a,
// except that int8 and int16 widen, as in a difference.
func WhiteTopHat(a, footprint *gpu.Array) *gpu.Array {
	opened := Open(a, footprint)
	return raw.Then(opened, excess(a, opened))
}

// BlackTopHat returns what [Close] adds: the depth of small dark things. The type is as for [WhiteTopHat].
func BlackTopHat(a, footprint *gpu.Array) *gpu.Array {
	closed := Close(a, footprint)
	return raw.Then(closed, excess(closed, a))
}

// excess returns how far a lies above b. It can lie below at the border, under a lopsided footprint, and that gives 0.
func excess(a, b *gpu.Array) *gpu.Array {
	out := a.Maximum(b)
	if out = raw.Then(out, out.Sub(b)); a.DType() == gpu.Uint8 || a.DType() == gpu.Uint16 {
		out = raw.Then(out, out.As(a.DType()))
	}
	return out.Compute()
}

// FillHoles returns the mask of the voxels that are not zero, and of the zeros that have no path through zeros to
// the array's faces. A path steps across the faces of voxels. It matches SciPy's binary_fill_holes.
func FillHoles(mask *gpu.Array) *gpu.Array {
	extentOf("FillHoles", mask.Shape())
	var temp raw.Scope
	defer temp.Free()
	// A frame of zeros joins all that is outside into the first component, and on a line into the last as well.
	framed := temp.Keep(temp.Keep(mask.Equal(0)).PadWith(1, 1))
	parts := Label(framed, Faces)
	filled := temp.Keep(parts.Labels).NotEqual(1)
	if len(mask.Shape()) == 1 {
		filled = raw.Then(filled, filled.And(temp.Keep(parts.Labels.NotEqual(parts.Count()))))
	}
	for axis, n := range mask.Shape() {
		filled = raw.Then(filled, filled.Slice(axis, 1, n+1))
	}
	return filled.Compute()
}

// extreme returns the least or the greatest value under a footprint, which is reversed if sign is -1.
func extreme(name string, a, mask *gpu.Array, sign int, greatest bool) *gpu.Array {
	checkReal(name, a)
	n := extentOf(name, a.Shape())
	lengths, isBox := boxOf(name, mask, len(a.Shape()))
	var f footprint
	if !isBox {
		f = footprintOf(name, a, mask, sign)
	}
	out := a.As(pickingType(a))
	switch {
	case a.Len() == 0:
	case isBox:
		out = raw.Then(out, extremeOfBox(out, n, lengths, sign, greatest))
	default:
		out = raw.Then(out, extremeByChords(out, n, f, greatest))
	}
	return raw.Then(out, out.As(a.DType())).Compute()
}

// A box is the taps of a window along each axis, and how many of them lie before its voxel.
type box struct{ taps, before [3]int }

func extremeOfBox(a *gpu.Array, n, lengths [3]int, sign int, greatest bool) *gpu.Array {
	var b box
	for axis, length := range lengths {
		// What Reflect shows to a box is in the box already, so the box may end where the array does.
		before, after := min(length/2, n[axis]-1), min((length-1)/2, n[axis]-1)
		if b.taps[axis], b.before[axis] = before+1+after, before; sign < 0 {
			b.before[axis] = after
		}
	}
	if out := kernelsFor(a).extremeAtOnce(a, n, b, greatest); out != nil {
		return out
	}
	out := raw.Share(a)
	for axis, taps := range b.taps {
		out = raw.Then(out, extremeAlong(out, taps, b.before[axis], greatest, linesOf(n[:], axis)))
	}
	return out
}

func extremeAlong(a *gpu.Array, taps, before int, greatest bool, l lines) *gpu.Array {
	if taps == 1 {
		return raw.Share(a)
	}
	out := like(a)
	kernelsFor(a).extremeAlong(out, a, taps, before, greatest, l)
	return out
}

// extremeByChords finds the extreme of every run of a length once, and then reads one value for each of the footprint's
// runs of that length. Runs that would not repay such a pass are covered by those of a shorter length.
func extremeByChords(a *gpu.Array, n [3]int, f footprint, greatest bool) (out *gpu.Array) {
	const passCost = 48 // in readings of a voxel
	k := kernelsFor(a)
	if a.DType() == gpu.Uint8 {
		if out = k.spreadBits(a, n, f, greatest); out != nil {
			return out
		}
	}
	chords, tables, table := f.chords(0), map[int][][3]int{}, 1
	for _, length := range slices.Sorted(maps.Keys(chords)) {
		if starts := chords[length].offsets; len(starts)*(numeric.CeilDiv(length, table)-1) > passCost {
			table = length
		}
		for _, o := range chords[length].offsets {
			for x := 0; x < length; x += table {
				tables[table] = append(tables[table], [3]int{o[0], o[1], o[2] + min(x, length-table)})
			}
		}
	}
	padded := f.pad(a, Reflect)
	defer padded.Free()
	for _, length := range slices.Sorted(maps.Keys(tables)) {
		w := footprint{tables[length], f.reach}.window(n)
		runs, part := extremeAlong(padded, length, 0, greatest, linesOf(w.padded[:], 2)), like(a)
		k.windowExtreme(part, runs, w, greatest)
		runs.Free()
		switch {
		case out == nil:
			out = raw.Share(part)
		case greatest:
			out = raw.Then(out, out.Maximum(part))
		default:
			out = raw.Then(out, out.Minimum(part))
		}
		part.Free()
	}
	return out
}
