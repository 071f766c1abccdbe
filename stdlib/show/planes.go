package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

const (
	tallestSlice = 340
	trialVoxels  = 400_000 // are packed first, to learn how well a volume compresses
	mostVoxels   = 1 << 24 // go to a viewer with the default budget, however well they compress

	// The levels of a volume that fits whole, which keep a CT's values exact, and of one that does not.
	fineLevels, coarseLevels = 4096, 256
	bytesPerLevel            = 15 // about, in a codebook's table
)

// fractions returns the fraction of a block's voxels to try first in a viewer, and the most that it should hold.
func (b *block) fractions(o Options) (first, most float64) {
	n := float64(b.voxels())
	return trialVoxels / n, min(1, max(mostVoxels, float64(o.MaxBytes))/n)
}

func planesFigure(b, labels *block, o Options) *Figure {
	b.toGray()
	at := b.chosen(o.At, labels)
	first, most := b.fractions(o)
	trial := b.lattice(first, longestSide)
	values := append(b.sample(trial), b.extremes(o.Log)...)
	var (
		present  []int32
		censuses []census
	)
	if labels != nil {
		censuses = []census{labels.census("labels")}
		if present = censuses[0].labels(); first < 1 || o.MaxBytes < defaultBytes {
			if pieces, ok := labels.pieces(); ok {
				defer pieces.free()
				censuses = append(censuses, pieces)
			}
		}
	}
	var cuts []slice
	for _, p := range planes {
		s := cut(b, labels, p, at[b.axes[p.through].source], longestSide)
		cuts, values = append(cuts, s), append(values, s.values...)
	}
	scale := o.scale(values, Gray, outlierTail)

	var (
		panels []paint.Panel
		ways   []viewer.Settings
	)
	for i, p := range planes {
		p = p.of(b)
		panels = append(panels, paint.Panel{
			Title: fmt.Sprint(p.name, " ", at[b.axes[p.through].source]), Picture: cuts[i].picture(scale, o.Opacity),
			Width: b.axes[p.across].length, Height: b.axes[p.down].length, Marks: p.marks,
		})
		ways = append(ways, viewer.Settings{"name": p.name, "through": p.through, "across": p.across, "down": p.down, "marks": p.marks})
	}
	frame := paint.Frame{Title: o.Title, Bar: scale, Legend: legend(o.Names, present), Note: b.note}
	f := newFigure("slices of "+describe(b, scale), frame.Around(paint.Row(tallestSlice, panels...)), pageWidth, o)

	// Levels span the data, and not only the window, which the reader may change.
	span := *scale
	span.Low, span.High = paint.Range(values, scale.Log, outlierTail)
	span.Low, span.High = min(span.Low, scale.Low), max(span.High, scale.High)
	windows := presets(values, scale)
	return f.withViewer(viewer.Planes, frame, first, most, func(fraction float64) (viewer.Settings, string) {
		k, lost := newKeeper(b, b.lattice(fraction, longestSide)), ""
		if k.pin(at); b.reduction(k.lattice) != "" {
			lost = k.keep(censuses...)
		}
		l := k.lattice
		s := viewer.Settings{"planes": ways, "presets": windows, "names": o.Names, "opacity": o.Opacity}
		s["axes"], s["at"] = k.settings(at)
		room := o.MaxBytes / 2 // for packed bytes, beside the still pictures and before base64
		if labels != nil {
			packed := viewer.Pack(labels.sampleLabels(l), 1)
			s["labels"], room = packed, room-len(packed.Data)
		}
		values, reduction := b.sample(l), b.reduction(l)
		if reduction == "" {
			if book := viewer.Encode(values, span, fineLevels); len(book.Codes.Data)+bytesPerLevel*len(book.Table) <= room {
				s["values"] = book
				return s, ""
			}
		}
		book := viewer.Encode(values, span, coarseLevels)
		if s["values"] = book; !book.Exact {
			reduction = strings.TrimPrefix(fmt.Sprint(reduction, " and ", coarseLevels, " levels"), " and ")
		}
		return s, strings.TrimSuffix(reduction+", "+lost, ", ")
	})
}

// settings returns the lattice as the viewer reads it, and the place in it of a voxel that is pinned.
func (k *keeper) settings(at [3]int) (axes []viewer.Settings, place [3]int) {
	for i, a := range k.axes {
		place[i], _ = k.find(i, at[a.source])
		axes = append(axes, viewer.Settings{"index": k.lattice[i], "source": a.source, "length": a.length})
	}
	return axes, place
}

// presets returns the windows to choose from, with those of CT if the values look like Hounsfield units.
func presets(values []float64, scale *paint.Scale) []viewer.Settings {
	window := func(name string, low, high float64) viewer.Settings {
		return viewer.Settings{"name": name, "low": low, "high": high}
	}
	least, greatest := paint.Range(values, scale.Log, 0)
	list := []viewer.Settings{window("default", scale.Low, scale.High), window("full range", least, greatest)}
	if !scale.Log && (scale.Unit == "HU" || least >= -4000 && least <= -900 && greatest >= 100 && greatest < 40000) {
		list = append(list, window("lung", -1350, 150), window("soft tissue", -160, 240), window("bone", -500, 1300), window("brain", 0, 80))
	}
	return list
}

// chosen returns the voxel that the user gave, or else the centre, as indices of the block's data.
func (b *block) chosen(index []int, labels *block) (at [3]int) {
	if index == nil {
		return b.center(labels)
	}
	shape := b.data.Shape()[3-b.rank : 3]
	if !slices.EqualFunc(index, shape, func(i, n int) bool { return i >= 0 && i < n }) {
		raw.Failf("show: At is %v, which is no voxel of the shape %v", index, shape)
	}
	copy(at[3-b.rank:], index)
	return at
}

// center returns the voxel to cut through: the middle one, unless the labels are so small that it would miss them.
func (b *block) center(labels *block) [3]int {
	shape := b.data.Shape()
	at := [3]int{shape[0] / 2, shape[1] / 2, shape[2] / 2}
	if labels == nil {
		return at
	}
	// The fullest plane, its fullest row, and the middle labelled voxel of that.
	mask := labels.data.NotEqual(0)
	defer mask.Free()
	counts := mask.Sum(2, 3)
	defer counts.Free()
	rows, totals, total := counts.Ints(), make([]int, shape[0]), 0
	for i, n := range rows {
		totals[i/shape[1]] += n
		total += n
	}
	if total == 0 || total > mask.Len()/20 {
		return at
	}
	at[0] = slices.Index(totals, slices.Max(totals))
	rows = rows[at[0]*shape[1]:][:shape[1]]
	at[1] = slices.Index(rows, slices.Max(rows))
	fullest := mask.Index(0, at[0])
	defer fullest.Free()
	left := (rows[at[1]] + 1) / 2
	for x, set := range fullest.Ints()[at[1]*shape[2]:][:shape[2]] {
		if left -= set; left == 0 {
			at[2] = x
			break
		}
	}
	return at
}
