package format

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dicom"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// findSeries returns the DICOM series in a folder. If it holds no pictures either, it looks in the folders below,
// where discs and archives keep their files.
func findSeries(dir string) ([]*dicom.Series, error) {
	files, folders, err := input.Entries(dir)
	if err != nil {
		return nil, err
	}
	all, err := dicom.Scan(files)
	if err != nil || all != nil || len(folders) == 0 || len(findSlices(files)) > 1 {
		return all, err
	}
	const mostFiles = 1 << 18
	for files = nil; len(folders) > 0; folders = folders[1:] {
		more, below, err := input.Entries(folders[0])
		if err != nil {
			return nil, err
		}
		if files, folders = append(files, more...), append(folders, below...); len(files)+len(folders) > mostFiles {
			return nil, fmt.Errorf("it holds more than %d files; give the folder of one study", mostFiles)
		}
	}
	return dicom.Scan(files)
}

// severalSeries is the error of a folder from which a series must be chosen.
type severalSeries struct{ all []*dicom.Series }

func (e *severalSeries) Error() string {
	return fmt.Sprintf("it holds %d DICOM series; name the series to read: %s", len(e.all), list(e.all))
}

func readSeries(all []*dicom.Series, options Options) (*dense.File, error) {
	if options.Series == "" && len(all) == 1 {
		return all[0].Read(options.Exact)
	} else if options.Series == "" {
		return nil, &severalSeries{all}
	}
	named := slices.DeleteFunc(slices.Clone(all), func(s *dicom.Series) bool { return !s.Is(options.Series) })
	if len(named) == 0 {
		return nil, fmt.Errorf("it has no series %q; it has %s", options.Series, list(all))
	} else if len(named) > 1 && named[1].Shape()[0] >= min(2, named[0].Shape()[0]) {
		return nil, &severalSeries{named} // else the rest are its scout views
	}
	return named[0].Read(options.Exact)
}

// A slice is a file that may be one plane of a volume.
type slice struct {
	path string
	kind kind
}

// findSlices returns the files of the formats that hold one array.
func findSlices(files []string) (found []slice) {
	for _, path := range files {
		k, header, _ := detect(path)
		if _, ext := input.Ext(path); k == kindUnknown {
			k = byExtension[ext] // a slice that is empty or damaged must not be passed over
		}
		if openers[k] != nil && header == path {
			found = append(found, slice{path, k})
		}
	}
	return found
}

func openFolder(dir string, options Options) (*dense.File, error) {
	if all, err := findSeries(dir); err != nil {
		return nil, err
	} else if all != nil {
		return readSeries(all, options)
	} else if options.Series != "" {
		return nil, fmt.Errorf("it holds no DICOM files, so it has no series %q", options.Series)
	}
	files, err := input.Files(dir)
	if err != nil {
		return nil, err
	}
	found := findSlices(files)
	if found == nil {
		return nil, errors.New("it is a folder with no DICOM files and no slices in it")
	}
	return stack(found)
}

// stack opens slices as one array. The commonest extension sets the shape; a file with another extension and
// another shape, such as a preview, is left out.
func stack(found []slice) (*dense.File, error) {
	counts, usual := map[string]int{}, ""
	for _, s := range found {
		_, ext := input.Ext(s.path)
		if counts[ext]++; counts[ext] > counts[usual] {
			usual = ext
		}
	}
	isUsual := func(s slice) bool {
		_, ext := input.Ext(s.path)
		return ext == usual
	}
	model := found[slices.IndexFunc(found, isUsual)]
	first, err := openers[model.kind](model.path)
	if err != nil {
		return nil, input.Failure(model.path, err)
	}
	if model.kind == kindTIFF && len(first.Sources) > 0 {
		return whole(first, model, found)
	}
	defer first.Close()
	first.Exact = true
	g, err := first.Filled(len(first.Shape))
	if err != nil {
		return nil, input.Failure(model.path, err)
	}
	if len(g.SpaceAxes()) == 3 && model.kind != kindTIFF && model.kind != kindNPY {
		return nil, fmt.Errorf("it is a folder of whole volumes, not of slices; give one of them, such as %s", filepath.Base(model.path))
	}
	body := &sliceBody{model: model.path, header: dense.Header{Type: first.ValueType(), Shape: first.Shape}}
	body.header.Spacing = first.Spacing
	f := &dense.File{Header: body.header, Format: "folder of " + first.Format, Body: body}
	for _, s := range found {
		if !isUsual(s) {
			if _, err := body.read(s); err != nil {
				f.Warnf("skipped %s, which is not like the other slices", Printable(filepath.Base(s.path)))
				continue
			}
		}
		body.slices = append(body.slices, s)
	}
	for _, s := range body.slices {
		ledger.Read(s.path) // its content is read later
	}
	if body.each, err = body.header.Size(); err != nil {
		return nil, err
	}

	f.Header = dense.Header{Type: f.Type, Shape: first.Shape, Geometry: g}.With(0, len(body.slices), 1, [3]float64{})
	if len(g.SpaceAxes()) == 2 {
		if err := setGap(f, body.slices, first.Spacing != nil); err != nil {
			return nil, err
		}
	}
	if first.Spacing == nil {
		f.Spacing = nil
	}
	_, err = f.Size()
	return f, err
}

// setGap sets the step between slices: from their own positions, else from the thickness of the first.
func setGap(f *dense.File, files []slice, measured bool) error {
	step, known := f.Only(dense.InOrder(len(f.Shape))[1:]).Basis()[2], f.Normal != [3]float64{}
	var origins [][3]float64
	for _, s := range files {
		if s.kind == kindTIFF || s.kind == kindPicture || s.kind == kindNPY {
			continue // they have no positions
		}
		one, err := openers[s.kind](s.path)
		if err != nil {
			return input.Failure(s.path, err)
		}
		origins = append(origins, one.Origin)
		one.Close()
	}
	if n := len(origins); n > 1 && n == len(files) && math.Abs(dense.Dot(dense.Add(origins[n-1], -1, origins[0]), dense.Unit(step))) > 1e-6 {
		step, known, f.Origin = dense.Scale(dense.Add(origins[n-1], -1, origins[0]), 1/float64(n-1)), true, origins[0]
		for k, origin := range origins {
			if dense.Length(dense.Add(dense.Add(f.Origin, float64(k), step), -1, origin)) > dense.Length(step)/10 {
				return fmt.Errorf("its slices are not evenly spaced in the order of their names, from %s on", Printable(filepath.Base(files[k].path)))
			}
		}
	}
	f.Spacing[0], f.Direction[0], f.Normal = dense.Tidy(dense.Length(step)), dense.Unit(step), [3]float64{}
	if measured && !known {
		f.Warnf("slices in separate files do not give the gap between them, which is taken to be 1 mm")
	}
	return nil
}

// whole returns the OME-TIFF image that a file of a folder describes, unless the folder holds others too.
func whole(f *dense.File, model slice, found []slice) (*dense.File, error) {
	f.Sources = append(f.Sources, model.path)
	names := map[string]bool{}
	for _, path := range f.Sources {
		names[filepath.Base(path)] = true
	}
	for _, s := range found {
		if s.kind == kindTIFF && !names[filepath.Base(s.path)] {
			f.Close()
			return nil, fmt.Errorf("it holds several OME-TIFF images; give a file of one, such as %s", Printable(filepath.Base(model.path)))
		}
	}
	return f, nil
}

// A sliceBody reads one file for each index of the first axis, and keeps the last.
type sliceBody struct {
	model  string
	header dense.Header // of every slice
	slices []slice
	each   int64
	kept   int64
	data   []byte
}

func (b *sliceBody) read(s slice) ([]byte, error) {
	f, err := openers[s.kind](s.path)
	if err != nil {
		return nil, input.Failure(s.path, err)
	}
	defer f.Close()
	if f.Exact = true; f.ValueType() != b.header.Type || !slices.Equal(f.Shape, b.header.Shape) {
		return nil, fmt.Errorf("its slices differ: %s is %v %v, and %s is %v %v",
			filepath.Base(b.model), b.header.Type, b.header.Shape, filepath.Base(s.path), f.ValueType(), f.Shape)
	}
	if f.Spacing != nil && b.header.Spacing != nil && !slices.EqualFunc(f.Spacing, b.header.Spacing, func(a, b float64) bool { return math.Abs(a-b) <= 1e-3*a }) {
		return nil, fmt.Errorf("its slices differ: %s has the spacing %v, and %s has %v", filepath.Base(b.model), b.header.Spacing, filepath.Base(s.path), f.Spacing)
	}
	a, err := f.All()
	if err != nil {
		return nil, input.Failure(s.path, err)
	}
	return a.Data, nil
}

func (b *sliceBody) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		i := (offset + int64(n)) / b.each
		if i >= int64(len(b.slices)) {
			return n, io.EOF
		}
		if b.data == nil || i != b.kept {
			if b.data, err = b.read(b.slices[i]); err != nil {
				return n, err
			}
			b.kept = i
		}
		n += copy(p[n:], b.data[(offset+int64(n))%b.each:])
	}
	return n, nil
}
