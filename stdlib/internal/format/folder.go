package format

import (
	"errors"
	"fmt"
	"io"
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
	i := slices.IndexFunc(all, func(s *dicom.Series) bool { return s.Is(options.Series) })
	if i < 0 {
		return nil, fmt.Errorf("it has no series %q; it has %s", options.Series, list(all))
	}
	return all[i].Read(options.Exact)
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

	normal := [3]float64{}
	if len(g.SpaceAxes()) == 2 {
		normal = dense.Unit(g.Basis()[2])
	}
	f.Shape, f.Geometry = slices.Insert(slices.Clone(first.Shape), 0, len(body.slices)), g
	f.Spacing, f.Direction, f.Normal = slices.Insert(g.Spacing, 0, 1), slices.Insert(g.Direction, 0, normal), [3]float64{}
	if first.Spacing == nil {
		f.Spacing = nil
	} else {
		f.Warnf("slices in separate files do not give the gap between them, which is taken to be 1 mm")
	}
	_, err = f.Size()
	return f, err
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
