package dicom

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// ErrStructures is the error of [File] for an RT structure set, which [ReadStructures] reads.
var ErrStructures = errors.New("it is an RT structure set")

// Structures are the outlines that were drawn on a scan.
type Structures struct {
	Names    []string // the first has the label 1
	outlines [][]outline
	series   []string // the UIDs of the scans that it names
	space    string   // the UID of its coordinates
}

// An outline is a closed polygon: x, y and z of each corner.
type outline [][3]float64

// ReadStructures reads an RT structure set. Points and open lines enclose nothing, and are left out.
func ReadStructures(path string) (*Structures, error) {
	o, err := parse(path, 0)
	if err != nil {
		return nil, err
	}
	listed := o.dataset[structureList].items
	if _, whole := o.dataset[structureContours]; !whole {
		return nil, fmt.Errorf("%w before its contours", input.ErrCutOff)
	} else if len(listed) == 0 || len(listed) > math.MaxUint16 {
		return nil, fmt.Errorf("it lists %d structures", len(listed))
	}
	s := &Structures{outlines: make([][]outline, len(listed)), space: listed[0].text(structureSpace)}
	for _, study := range o.item(referencedSpaces, 0)[referencedStudies].items {
		for _, series := range study[referencedSeries].items {
			s.series = append(s.series, series.text(seriesUID))
		}
	}
	places, taken := map[float64]int{}, map[string]bool{}
	for k, d := range listed {
		name := d.text(structureName)
		if o.text(characterSet) != "ISO_IR 192" {
			name, _ = charmap.ISO8859_1.NewDecoder().String(name) // every byte has a meaning
		}
		if name = strings.ToValidUTF8(name, "?"); name == "" || taken[name] {
			name = strings.TrimSpace(fmt.Sprint(name, " #", k+1))
		}
		s.Names, taken[name], places[d.number(structureNumber, 0)] = append(s.Names, name), true, k
	}
	for _, d := range o.dataset[structureContours].items {
		k, known := places[d.number(contourOwner, 0)]
		for _, contour := range d[contours].items {
			if !strings.HasPrefix(contour.text(contourKind), "CLOSED") {
				continue
			}
			values := contour.numbers(contourData, 3)
			if !known || values == nil || len(values)%3 != 0 {
				return nil, errors.New("one of its contours is damaged, or belongs to no structure")
			}
			s.outlines[k] = append(s.outlines[k], dense.View[[3]float64](values))
		}
	}
	return s, nil
}

// DrawnOn returns those of the series that the structures name, or if they name none of them, that have their coordinates.
func (s *Structures) DrawnOn(all []*Series) (named, alike []*Series) {
	for _, series := range all {
		if o := series.frames[0].object; slices.Contains(s.series, series.uid) && series.frames[0].placed {
			named = append(named, series)
		} else if s.space != "" && o.text(space) == s.space && series.frames[0].placed {
			alike = append(alike, series)
		}
	}
	return named, alike
}

// Grid returns the shape and geometry in space that [Series.Read] gives. Where that resamples uneven slices, it also returns
// the place of each slice among the planes.
func (s *Series) Grid() (h dense.Header, slicesAt []float64) {
	f, places := new(dense.File), s.places(s.frames)
	s.arrange(f, places, 1)
	slicesAt = spread(f, places)
	if s.samples > 1 {
		return f.Without(len(f.Shape) - 1), slicesAt
	}
	return f.Header, slicesAt
}

// Labels returns the voxels of a grid whose centres are within the outlines: a mask of the named structure, or with no name
// the labels of all. slicesAt is as [Series.Grid] gives it.
func (s *Structures) Labels(h dense.Header, slicesAt []float64, name string) (*dense.File, error) {
	chosen := dense.InOrder(len(s.Names))
	if name != "" {
		k := slices.Index(s.Names, name)
		if k < 0 {
			return nil, fmt.Errorf("it has no structure %q; it has %.500q", name, s.Names)
		}
		chosen = []int{k}
	}
	f := &dense.File{Format: "DICOM RT structure set", Header: h}
	if f.Type = gpu.Uint8; len(chosen) > math.MaxUint8 {
		f.Type = gpu.Uint16
	}
	c, err := newCanvas(h, slicesAt)
	if err != nil {
		return nil, err
	}
	runs, sizes := make([][]run, len(s.Names)), make([]int, len(s.Names))
	for _, k := range chosen {
		if runs[k], err = c.fill(s.outlines[k]); err != nil {
			return nil, fmt.Errorf("its structure %.64q %w", s.Names[k], err)
		}
		for _, r := range runs[k] {
			sizes[k] += r.count
		}
	}
	if c.drawn == 0 && c.outside > 0 {
		return nil, errors.New("its contours all lie outside the scan")
	} else if c.outside > 0 {
		f.Warnf("%d of its contours lie outside the scan", c.outside)
	}
	// Structures nest, as an organ lies in the body. So the smallest is painted last.
	slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	labels, overlap := make([]uint16, c.voxels), false
	for _, k := range chosen {
		label := uint16(min(k+1, len(chosen)))
		for _, r := range runs[k] {
			for i := range r.count {
				at := r.first + i*r.stride
				overlap, labels[at] = overlap || labels[at] != 0, label
			}
		}
	}
	if overlap {
		f.Warnf("its structures overlap, and a voxel has the label of the smallest that holds it; name one as the variable to get all of it")
	}
	data := make([]byte, len(labels)*f.Type.Size())
	dense.Store(data, f.Type, labels)
	f.SetData(data)
	return f, nil
}
