package dicom

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// arrange sets the file's shape and geometry. places has the frames at each height, at each of so many times.
func (s *Series) arrange(f *dense.File, places [][]*frame, times int) {
	across, down, normal := s.axes()
	first := places[0][0]
	if s.cosines != [6]float64{} {
		f.Frame = "scanner"
	}
	f.Shape, f.Spacing, f.Direction = []int{s.rows, s.columns}, []float64{cmp.Or(s.spacing[0], 1), cmp.Or(s.spacing[1], 1)}, [][3]float64{down, across}
	f.Origin, f.FileDetails = first.position, dense.Details{}
	step := dense.Scale(normal, cmp.Or(first.gap(), 1))
	if len(places) == 1 {
		f.Normal = step
	} else {
		if first.placed {
			step = dense.Scale(dense.Add(places[len(places)-1][0].position, -1, first.position), 1/float64(len(places)-1))
			// The step need not be along the normal: a tilted gantry gives a shear. Rounding alone gives none.
			const rounding = 0.015 // mm
			if upright := dense.Scale(normal, dense.Dot(step, normal)); dense.Length(dense.Add(step, -1, upright))*float64(len(places)-1) < min(rounding, s.pixel()/20) {
				step = upright
			}
		}
		f.Header = f.With(0, len(places), roundSpacing(dense.Length(step)), dense.Unit(step))
	}
	if times > 1 {
		f.Header = f.With(0, times, 1, [3]float64{})
		if interval := interval(places[0]); interval > 0 {
			f.Spacing[0], f.TimeUnit = interval, "ms"
		}
	}
	if s.samples > 1 {
		f.Header = f.With(len(f.Shape), s.samples, 1, [3]float64{})
	}
	switch located := len(places) > 1 && first.placed && first.alone == nil; {
	case s.measured || located:
		f.FileUnit = "mm"
	case s.spacing == [2]float64{} && f.TimeUnit == "":
		f.Spacing = nil
	}
}

// interval returns the mean milliseconds between the frames at one place, or 0 unless they rise about evenly.
func interval(frames []*frame) float64 {
	mean := (frames[len(frames)-1].milliseconds - frames[0].milliseconds) / float64(len(frames)-1)
	for i, f := range frames {
		if !(math.Abs(f.milliseconds-frames[0].milliseconds-float64(i)*mean) < mean/2) {
			return 0
		}
	}
	return roundSpacing(mean)
}

// roundSpacing removes the noise that subtracting decimal positions leaves.
func roundSpacing(x float64) float64 { return math.Round(x*1e10) / 1e10 }

// evenPlanes returns how many evenly spaced planes the places need: as many as they are, if only rounding makes their
// gaps differ, and otherwise enough to keep the narrowest gap. It returns the narrowest and the widest too.
func evenPlanes(places [][]*frame) (planes int, least, most float64) {
	first, n := places[0][0], len(places)
	span := places[n-1][0].height - first.height
	mean, stray, rounding := span/float64(n-1), 0.0, 0.1
	least = math.Inf(1)
	for k := 1; k < n; k++ {
		f := places[k][0]
		gap := f.height - places[k-1][0].height
		least, most, stray = min(least, gap), max(most, gap), max(stray, math.Abs(f.height-first.height-float64(k)*mean))
		if slices.ContainsFunc(f.position[:], func(x float64) bool { return math.Abs(10*x-math.Round(10*x)) > 1e-6 }) {
			rounding = 0.011 // mm; they have more than one decimal, and scanners often write two
		}
	}
	narrowest := least
	if first.object.isSegmentation() { // it leaves out its empty planes
		if declared := math.Abs(first.object.group(first.index, pixelMeasures).number(sliceSpacing, 0)); declared > 0 && declared < 1.1*least {
			narrowest = declared
		}
		if narrowest < 0.75*mean || stray > mean/4 {
			return int(min(math.Round(span/narrowest), math.MaxUint16)) + 1, least, most
		}
	}
	if stray <= min(rounding, mean/5)+mean/100 {
		return n, least, most
	}
	const finest = 16 // planes for each slice, where two nearly coincide
	return max(n+1, int(min(math.Round(span/narrowest)+1, finest*float64(n)))), least, most
}

// spread gives a file whose slices have uneven gaps the shape of evenly spaced planes, and returns the place of each slice
// among those. It returns nil if the gaps are even.
func spread(f *dense.File, places [][]*frame) (at []float64) {
	n := len(places)
	if n < 2 || !places[0][0].placed {
		return nil
	}
	planes, _, _ := evenPlanes(places)
	if planes == n {
		return nil
	}
	axis := f.SpaceAxes()[2]
	f.Shape[axis], f.Spacing[axis] = planes, roundSpacing(f.Spacing[axis]*float64(n-1)/float64(planes-1))
	for _, place := range places {
		at = append(at, (place[0].height-places[0][0].height)/(places[n-1][0].height-places[0][0].height)*float64(planes-1))
	}
	return at
}

// even puts the slices of a file whose gaps differ on evenly spaced planes, by linear interpolation. The slices of a
// segmentation go to the nearest planes instead, and the rest stay empty.
func (s *Series) even(f *dense.File, data []byte, places [][]*frame) ([]byte, error) {
	n, at := len(places), spread(f, places)
	if at == nil {
		return data, nil
	}
	planes, least, most := evenPlanes(places)
	size := s.values() * f.Type.Size()
	times := len(data) / size / n
	out, err := input.Alloc(int64(times) * int64(planes) * int64(size))
	if err != nil {
		return nil, err
	}
	below, above := make([]float64, s.values()), make([]float64, s.values())
	for time := range times {
		from, to := data[time*n*size:], out[time*planes*size:]
		if places[0][0].object.isSegmentation() {
			for k := range n {
				copy(to[int(math.Round(at[k]))*size:][:size], from[k*size:])
			}
			continue
		}
		for plane, k := 0, 0; plane < planes; plane++ {
			for k < n-2 && at[k+1] <= float64(plane) {
				k++
			}
			dense.Convert(below, from[k*size:], f.Type)
			dense.Convert(above, from[(k+1)*size:], f.Type)
			weight := roundSpacing((float64(plane) - at[k]) / (at[k+1] - at[k]))
			for i := range below {
				if below[i] = (1-weight)*below[i] + weight*above[i]; !dense.IsFloat(f.Type) {
					below[i] = math.Round(below[i])
				}
			}
			dense.Store(to[plane*size:], f.Type, below)
		}
	}
	if !places[0][0].object.isSegmentation() {
		f.Warnf("the gaps between its %d slices are uneven, from %.4g to %.4g mm, so a slice may be missing; they were resampled to %d planes, %.4g mm apart",
			n, least, most, planes, f.Spacing[f.SpaceAxes()[2]])
	}
	return out, nil
}
