package dicom

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// A Series is frames that make one volume, or one volume at each of several times.
type Series struct {
	Name     string // the series number, with ".2" and so on where that is not enough
	Modality string
	sort
	frames []*frame
	copies int // files left out as copies of others
}

// String describes the series in a few words.
func (s *Series) String() string {
	return fmt.Sprintf("%s (%s, %d of %dx%d)", s.Name, s.Modality, len(s.frames), s.rows, s.columns)
}

// Shape returns the number of frames, and their rows and columns.
func (s *Series) Shape() []int { return []int{len(s.frames), s.rows, s.columns} }

// Is reports whether name is the series's name or its Series Instance UID.
func (s *Series) Is(name string) bool { return name == s.Name || name != "" && name == s.uid }

// File returns the series of a single file.
func File(path string) ([]*Series, error) {
	o, err := parse(path, 0)
	switch {
	case err != nil:
		return nil, err
	case o.text(modality) == "RTSTRUCT":
		return nil, ErrStructures
	case !o.hasPixels:
		return nil, errors.New("it is a DICOM file with no image in it; for a DICOMDIR, give its folder")
	}
	frames, err := o.frames()
	if err != nil {
		return nil, err
	}
	return gather(frames), nil
}

var code = regexp.MustCompile(`^[A-Z0-9_]{1,16}$`)

// gather sorts frames into series, by rising series number.
func gather(frames []*frame) (list []*Series) {
	byKin, exactly := map[kin][]*Series{}, map[sort]*Series{}
	var sorts []*Series
	for _, f := range frames {
		s := exactly[f.sort]
		if s == nil {
			const recent = 64 // bounds the search where every frame faces another way
			others := byKin[f.kin][max(0, len(byKin[f.kin])-recent):]
			if k := slices.IndexFunc(others, func(s *Series) bool { return s.near(f.sort) }); k >= 0 {
				s = others[k]
			} else {
				s = &Series{sort: f.sort, Modality: cmp.Or(code.FindString(f.object.text(modality)), "OT")}
				sorts, byKin[f.kin] = append(sorts, s), append(byKin[f.kin], s)
			}
			exactly[f.sort] = s
		}
		_, _, normal := s.axes()
		f.height, s.frames = dense.Dot(f.position, normal), append(s.frames, f)
	}
	for _, s := range sorts {
		slices.SortStableFunc(s.frames, func(a, b *frame) int { return slices.Compare(a.moment, b.moment) })
		for _, part := range s.split(s.frames) {
			list = append(list, &Series{Modality: s.Modality, sort: s.sort, frames: part})
		}
	}
	name(list)
	return list
}

// partition groups frames by a number, from the lowest.
func partition(frames []*frame, key func(*frame) float64) (parts [][]*frame) {
	groups := map[float64][]*frame{}
	for _, f := range frames {
		groups[key(f)] = append(groups[key(f)], f)
	}
	for _, k := range slices.Sorted(maps.Keys(groups)) {
		parts = append(parts, groups[k])
	}
	return parts
}

// split returns the frames of one sort as the fewest parts that it can find that are each a volume.
func (s *Series) split(frames []*frame) (parts [][]*frame) {
	if frames[0].segment > 0 && s.segmentsClash(frames) {
		return partition(frames, func(f *frame) float64 { return float64(f.segment) })
	} else if s.isVolume(frames) {
		return [][]*frame{frames}
	}
	for _, t := range []tag{echoNumber, acquisitionNumber, temporalPosition} {
		parts = partition(frames, func(f *frame) float64 { return f.object.number(t, 0) })
		if 2*len(parts) <= len(frames) && !slices.ContainsFunc(parts, func(p []*frame) bool { return !s.isVolume(p) }) {
			return parts
		}
	}
	parts = nil
	for _, column := range s.columnsOf(frames) {
		// The first frames at each place are one layer, the second another. Layers with the same places go together.
		places, reach := s.places(column), map[*frame]float64{}
		layers := make([]float64, len(column))
		for _, place := range places {
			for k := range place {
				layers[k]++
			}
		}
		for _, place := range places {
			for k, f := range place {
				reach[f] = -layers[k]
			}
		}
		parts = append(parts, partition(column, func(f *frame) float64 { return reach[f] })...)
	}
	return parts
}

// columnsOf groups frames that lie in one line. Those that have no position are a group too.
func (s *Series) columnsOf(frames []*frame) (columns [][]*frame) {
	if s.inLine(frames) {
		return [][]*frame{frames}
	}
	_, _, normal := s.axes()
	for _, f := range frames {
		k := slices.IndexFunc(columns, func(column []*frame) bool {
			aside := dense.Add(dense.Add(f.position, -1, column[0].position), column[0].height-f.height, normal)
			return f.placed == column[0].placed && dense.Length(aside) <= s.pixel()/2
		})
		if k < 0 {
			k, columns = len(columns), append(columns, nil)
		}
		columns[k] = append(columns[k], f)
	}
	return columns
}

// pixel returns the shorter side of a pixel.
func (s *Series) pixel() float64 { return cmp.Or(min(s.spacing[0], s.spacing[1]), 1) }

// inLine reports whether the frames' corners lie on one line, which a tilted gantry turns away from the normal.
func (s *Series) inLine(frames []*frame) bool {
	byHeight := func(a, b *frame) int { return cmp.Compare(a.height, b.height) }
	low, high := slices.MinFunc(frames, byHeight), slices.MaxFunc(frames, byHeight)
	_, _, slant := s.axes()
	if rise := high.height - low.height; rise > s.samePlace(low) {
		slant = dense.Scale(dense.Add(high.position, -1, low.position), 1/rise)
	}
	const steepest = 2 // the secant of 60°, which is twice what a gantry tilts
	return dense.Length(slant) < steepest && !slices.ContainsFunc(frames, func(f *frame) bool {
		return f.placed != low.placed || dense.Length(dense.Add(dense.Add(low.position, f.height-low.height, slant), -1, f.position)) > s.pixel()/2
	})
}

// isVolume reports whether the frames lie in line, with as many at each place.
func (s *Series) isVolume(frames []*frame) bool {
	places := s.places(frames)
	return s.inLine(frames) && (frames[0].segment > 0 || !slices.ContainsFunc(places, func(p []*frame) bool { return len(p) != len(places[0]) }))
}

// samePlace returns how far apart, in mm, rounding may put two frames that were taken at one place.
func (s *Series) samePlace(f *frame) float64 {
	const tenth = 0.11 // some scanners write one decimal
	if f.gap() > 0 {
		return min(tenth, f.gap()/15)
	}
	return min(tenth, s.pixel()/10)
}

// places returns the frames at each height, from the lowest, in their order. It is nil unless they have positions.
func (s *Series) places(frames []*frame) (places [][]*frame) {
	if slices.ContainsFunc(frames, func(f *frame) bool { return !f.placed }) {
		return nil
	}
	order, tolerance := dense.InOrder(len(frames)), s.samePlace(frames[0])
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(frames[a].height, frames[b].height) })
	for len(order) > 0 {
		n := 1
		for n < len(order) && frames[order[n]].height-frames[order[0]].height < tolerance {
			n++
		}
		var place []*frame
		for _, i := range slices.Sorted(slices.Values(order[:n])) {
			place = append(place, frames[i])
		}
		places, order = append(places, place), order[n:]
	}
	return places
}

func name(list []*Series) {
	number := func(s *Series) float64 { return s.frames[0].object.number(seriesNumber, 1) }
	size := func(s *Series) int {
		if s.frames[0].segment > 0 {
			return -s.frames[0].segment // so that they are named in the order of their segments
		}
		return len(s.frames)
	}
	slices.SortStableFunc(list, func(a, b *Series) int {
		return cmp.Or(cmp.Compare(number(a), number(b)), size(b)-size(a), cmp.Compare(a.uid, b.uid))
	})
	used := map[float64]int{}
	for _, s := range list {
		n := math.Trunc(number(s))
		s.Name = strconv.FormatFloat(n, 'f', 0, 64)
		if used[n]++; used[n] > 1 {
			s.Name += "." + strconv.Itoa(used[n])
		}
	}
}
