package dicom

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// A frame is one picture of a series.
type frame struct {
	object           *object
	index            int // within the object
	position         [3]float64
	placed           bool
	height           float64 // along the normal
	slope, intercept float64
}

// samePlace is how near two slices are, in mm, if they are the same slice at two times.
const samePlace = 1e-4

// list returns the frames in the order of acquisition.
func (s *Series) list(normal [3]float64) []frame {
	objects := slices.Clone(s.objects)
	for _, t := range []tag{instanceNumber, echoNumber, temporalPosition} {
		slices.SortStableFunc(objects, func(a, b *object) int { return cmp.Compare(a.number(t, 0), b.number(t, 0)) })
	}
	var frames []frame
	for _, o := range objects {
		_, count, _ := o.grid()
		offsets := o.numbers(frameOffsets, count)
		for i := range count {
			scale := o.group(i, valueTransform)
			f := frame{object: o, index: i, slope: cmp.Or(scale.number(rescaleSlope, 1), 1), intercept: scale.number(rescaleIntercept, 0)}
			if p := o.group(i, planePosition).numbers(position, 3); p != nil {
				f.position, f.placed = [3]float64(p), true
			} else if z := o.numbers(sliceLocation, 1); z != nil && len(objects) > 1 {
				f.position, f.placed = dense.Scale(normal, z[0]), true
			}
			if offsets != nil {
				f.position = dense.Add(f.position, offsets[i]-offsets[0], normal)
			}
			f.height = dense.Dot(f.position, normal)
			frames = append(frames, f)
		}
	}
	return frames
}

// arrange sets the file's shape and geometry, and returns the frames in the order of the array.
func (s *Series) arrange(f *dense.File) ([]frame, error) {
	across, down := [3]float64{1, 0, 0}, [3]float64{0, 1, 0}
	if c := s.cosines; c != nil && math.Abs(dense.Length(dense.Cross([3]float64(c), [3]float64(c[3:])))-1) < 0.5 {
		across, down, f.Frame = dense.Unit([3]float64(c)), dense.Unit([3]float64(c[3:])), "scanner"
	}
	normal := dense.Unit(dense.Cross(across, down))
	frames := s.list(normal)
	first := frames[0].object
	measures := first.group(0, pixelMeasures)
	spacing := measures.numbers(pixelSpacing, 2)
	if spacing == nil {
		spacing = first.numbers(imagerSpacing, 2)
	}
	measured := spacing != nil && min(spacing[0], spacing[1]) > 0
	if !measured {
		spacing = []float64{1, 1}
	}
	f.Shape, f.Spacing, f.Direction = []int{s.rows, s.columns}, spacing[:2], [][3]float64{down, across}
	prepend := func(n int, spacing float64, direction [3]float64) {
		f.Shape, f.Spacing, f.Direction = slices.Insert(f.Shape, 0, n), slices.Insert(f.Spacing, 0, spacing), slices.Insert(f.Direction, 0, direction)
	}
	thickness := math.Abs(cmp.Or(measures.number(sliceSpacing, 0), measures.number(sliceThickness, 0), 1))

	places := group(frames)
	if slices.ContainsFunc(places, func(p []frame) bool { return len(p) != len(places[0]) }) {
		if len(s.objects) > 1 {
			return nil, fmt.Errorf("its %d slices lie at %d positions, some with more than others, so they make no volume", len(frames), len(places))
		}
		f.Warnf("the frames make no regular volume, so they are in the order of the file")
		places = nil
	}
	switch {
	case len(frames) == 1:
		f.Normal = dense.Scale(normal, thickness)
	case len(places) <= 1:
		if places == nil && len(s.objects) > 1 {
			f.Warnf("the slices give no positions, so they are in the order of their instance numbers")
		}
		prepend(len(frames), thickness, normal)
	default:
		times := len(places[0])
		frames = frames[:0]
		for time := range times {
			for _, place := range places {
				frames = append(frames, place[time])
			}
		}
		// The step need not be along the normal: a tilted gantry gives a shear.
		step := dense.Scale(dense.Add(frames[len(places)-1].position, -1, frames[0].position), 1/float64(len(places)-1))
		prepend(len(places), roundSpacing(dense.Length(step)), dense.Unit(step))
		checkGaps(f, frames[:len(places)], step)
		if times > 1 {
			prepend(times, 1, [3]float64{})
		}
		measured = true
	}
	f.Origin = frames[0].position
	if s.samples > 1 {
		f.Shape, f.Spacing, f.Direction = append(f.Shape, s.samples), append(f.Spacing, 1), append(f.Direction, [3]float64{})
	}
	if f.FileUnit = "mm"; !measured {
		f.Spacing, f.FileUnit = nil, ""
	}
	return frames, nil
}

// roundSpacing removes the noise that subtracting decimal positions leaves.
func roundSpacing(x float64) float64 { return math.Round(x*1e10) / 1e10 }

// group returns the frames at each height, from the lowest, or nil unless every frame has a position.
func group(frames []frame) (places [][]frame) {
	if slices.ContainsFunc(frames, func(f frame) bool { return !f.placed }) {
		return nil
	}
	order := make([]int, len(frames))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(frames[a].height, frames[b].height) })
	for len(order) > 0 {
		n := 1
		for n < len(order) && frames[order[n]].height-frames[order[0]].height < samePlace {
			n++
		}
		var place []frame
		for _, i := range slices.Sorted(slices.Values(order[:n])) {
			place = append(place, frames[i])
		}
		places, order = append(places, place), order[n:]
	}
	return places
}

func checkGaps(f *dense.File, frames []frame, step [3]float64) {
	least, most, stray := math.Inf(1), 0.0, 0.0
	for i := 1; i < len(frames); i++ {
		gap := dense.Add(frames[i].position, -1, frames[i-1].position)
		least, most = min(least, dense.Length(gap)), max(most, dense.Length(gap))
		stray = max(stray, dense.Length(dense.Add(gap, -1, step)))
	}
	const rounding = 0.011 // mm; scanners often write positions to two decimals
	if mean := dense.Length(step); max(stray, most-least) > min(rounding, 0.1*mean)+0.01*mean {
		f.Warnf("the gaps between slices are uneven, from %.4g to %.4g mm, so a slice may be missing; the mean, %.4g mm, is used", least, most, mean)
	}
}
