package show

import (
	"fmt"
	"maps"
	"math"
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

	// The levels of a volume of fractions that fits whole, and of one that does not.
	fineLevels, coarseLevels = 4096, 1024
	bytesPerLevel            = 15 // about, in a codebook's table

	fewestFrames, mostSeriesFrames = 8, 500 // that a viewer keeps of a long series
)

// fractions returns the fraction of a block's voxels to try first in a viewer, and the most that it should hold.
func (b *block) fractions(budget int) (first, most float64) {
	n := float64(b.voxels())
	return trialVoxels / n, min(1, max(mostVoxels, float64(budget))/n)
}

// settings returns what planes.js reads, but for the voxels.
func (v *view) settings() viewer.Settings {
	s, b := viewer.Common(v.frame, v.palette()), &v.outline
	var axes, ways []viewer.Settings
	var at [3]int
	for k, a := range b.axes {
		axes = append(axes, viewer.Settings{"n": a.n, "source": a.source, "flipped": a.flipped, "length": a.length, "step": a.step})
		at[k] = a.turn(v.at[a.source])
	}
	for _, p := range v.planes {
		p = p.of(b)
		ways = append(ways, viewer.Settings{"name": p.name, "through": p.through, "across": p.across, "down": p.down, "marks": p.marks})
	}
	maps.Copy(s, viewer.Settings{
		"axes": axes, "planes": ways, "rank": b.rank, "channels": b.channels, "series": append([]seriesAxis{}, b.series...), "unit": b.unit(),
		"at": at, "frame": b.frame, "scale": viewer.Scale(v.scale), "presets": v.presets, "note": b.note, "width": v.width(0),
		"names": v.Names, "opacity": v.Opacity, "outline": v.Outline, "scaleBar": v.ScaleBar, "labelled": v.stack.labels != nil,
	})
	if v.tintScale != nil {
		s["tintScale"] = viewer.Scale(v.tintScale)
	}
	return s
}

// turn converts an index of the data to the screen's order, or back.
func (a axis) turn(index int) int {
	if a.flipped {
		return a.n - 1 - index
	}
	return index
}

// packing returns how to give the viewer its voxels, with more settings. The caller calls done when it has packed them.
func (v *view) packing(budget int, more viewer.Settings) (_ packing, done func()) {
	y := v.stack.at(v.outline.frame)
	frames := float64(y.frames())
	all := frames * float64(y.voxels())
	first, most := trialVoxels/all, min(1, max(mostVoxels, float64(budget))/all)
	var scope raw.Scope
	var censuses []census
	if y.labels != nil {
		censuses = []census{{y.labels, v.labelVoxels, "labels"}}
	}
	searched := y.labels == nil
	return packing{viewer.Planes, v.frame, first, most, func(fraction float64) (viewer.Settings, string) {
		kept := y.keptFrames(fraction)
		k, lost := newKeeper(y.block, y.lattice(fraction*frames/float64(len(kept)), longestSide)), ""
		if k.pin(v.at); y.reduction(k.lattice) != "" {
			if !searched {
				if pieces, ok := y.labels.pieces(); ok {
					censuses = append(censuses, pieces)
					scope.Keep(pieces.data)
				}
				searched = true
			}
			lost = k.keep(censuses...)
		}
		var losses []string
		if len(kept) < y.frames() {
			losses = append(losses, fmt.Sprintf("%d of %d frames", len(kept), y.frames()))
		}
		if reduction := y.reduction(k.lattice); reduction != "" {
			losses = append(losses, reduction)
		}
		held, rounded := v.held(k.lattice, kept, len(losses) == 0, budget/2) // the rest is for the still pictures and base64
		if rounded {
			losses = append(losses, fmt.Sprint(coarseLevels, " levels"))
		}
		s := v.settings()
		s["held"] = held
		maps.Copy(s, more)
		return s, strings.TrimSuffix(strings.Join(losses, " and ")+", "+lost, ", ")
	}}, func() { y.free(); scope.Free() }
}

// keptFrames returns the numbers of the frames for a fraction of a series, which loses as much along it as along an axis in space.
func (b *block) keptFrames(fraction float64) []int {
	n := b.frames()
	kept := axis{n: n}.spread(min(n, mostSeriesFrames, max(fewestFrames, int(float64(n)*math.Pow(fraction, 1/float64(b.rank+1))))))
	own := 0
	for i, a := range b.series {
		own = own*a.Length + b.frame[i]
	}
	kept[own*len(kept)/n] = own
	return slices.Compact(slices.Sorted(slices.Values(kept)))
}

// held returns the voxels of a lattice in some frames, as voxels.js reads them, and whether it has had to round them coarsely.
func (v *view) held(l lattice, frames []int, whole bool, room int) (_ viewer.Settings, rounded bool) {
	var values, tints []float64
	var labels []int32
	for _, number := range frames {
		y := v.stack.at(v.outline.frameAt(number))
		if len(frames) == 1 {
			values = y.sample(l)
		} else {
			values = append(values, y.sample(l)...)
		}
		if labels = append(labels, y.labels.sampleLabels(l)...); y.tints != nil {
			tints = append(tints, y.tints.sample(y.tintsAt(l))...)
		}
		y.free()
	}
	var index [3][]int
	for k, a := range v.outline.axes {
		for _, i := range l[k] {
			index[k] = append(index[k], a.turn(i))
		}
	}
	s := viewer.Settings{"index": index, "frames": frames}
	if labels != nil {
		packed := viewer.Pack(labels, 1)
		s["labels"], room = packed, room-len(packed.Data)
	}
	if tints != nil {
		book := viewer.Encode(tints, *v.tintScale, coarseLevels)
		s["tints"], room = book, room-len(book.Codes.Data)
	}
	if whole {
		if book := viewer.Encode(values, v.span, fineLevels); book.Table == nil || len(book.Codes.Data)+bytesPerLevel*len(book.Table) <= room {
			s["values"] = book
			return s, false
		}
	}
	book := viewer.Encode(values, v.span, coarseLevels)
	s["values"] = book
	return s, !book.Exact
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
func (b *block) chosen(index []int, p Plane, labels *block) (at [3]int) {
	if index == nil {
		return b.center(labels)
	}
	if p != 0 && len(index) == 1 {
		a := b.axes[planes[p-1].through]
		if index[0] < 0 || index[0] >= a.n {
			raw.Failf("show: At is %v, and the %s slices run from 0 to %d", index, planes[p-1].name, a.n-1)
		}
		at[a.source] = index[0]
		return at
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
	// Labels that are thin and everywhere, as bone is, are best seen from the middle too.
	meets := func(axis int) bool {
		var scope raw.Scope
		defer scope.Free()
		return scope.Keep(mask.Index(axis, at[axis])).CountNonzero() > 0
	}
	if meets(0) && meets(1) && meets(2) {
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
