package format

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dicom"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// openDICOM opens the images of a DICOM file, or the labels of an RT structure set.
func openDICOM(path string, options Options) (*dense.File, error) {
	series, err := dicom.File(path)
	switch {
	case errors.Is(err, dicom.ErrStructures):
		return openStructures(path, options)
	case err != nil:
		return nil, err
	case options.Variable != "" || options.Scan != "":
		return nil, errors.New("it is a DICOM image, and only an RT structure set has variables and a scan")
	}
	return readSeries(series, options)
}

func openStructures(path string, options Options) (*dense.File, error) {
	s, err := dicom.ReadStructures(path)
	if err != nil {
		return nil, err
	}
	var candidates []*dicom.Series
	if options.Scan == "" {
		candidates = seriesNear(path, s)
	} else if k, _, err := detect(options.Scan); err == nil && k == kindFolder {
		if candidates, err = findSeries(options.Scan); err != nil {
			return nil, input.Failure(options.Scan, err)
		}
	}
	if options.Scan != "" && candidates == nil {
		scan, err := Open(options.Scan, Options{Series: options.Series})
		if err != nil {
			return nil, err
		}
		defer scan.Close()
		return s.Labels(scan.Only(dense.Reversed(scan.SpaceAxes())), nil, options.Variable)
	}
	named, alike := s.DrawnOn(candidates)
	switch {
	case options.Series != "":
		named = slices.DeleteFunc(append(named, alike...), func(s *dicom.Series) bool { return !s.Is(options.Series) })
	case named == nil && len(alike) > 1:
		return nil, fmt.Errorf("it is an RT structure set that suits several scans; name the series: %s", list(alike))
	case named == nil:
		named = alike
	}
	if len(named) == 0 {
		return nil, errNoScan
	}
	h, slicesAt := named[0].Grid()
	return s.Labels(h, slicesAt, options.Variable)
}

var errNoScan = errors.New("it is an RT structure set, and the scan on which it was drawn is not found; put it in that scan's folder, or give that as the option Scan, or with --scan")

// seriesNear returns the series in the first folder that has the scan of a structure set: its own, one in that, or one beside it.
func seriesNear(path string, s *dicom.Structures) (fallback []*dicom.Series) {
	const mostFolders = 64 // in a larger folder than a study's, nothing is searched
	own := filepath.Dir(path)
	folders := []string{own}
	for _, dir := range []string{own, filepath.Join(own, "..")} {
		if _, below, err := input.Entries(dir); err == nil && len(below) <= mostFolders {
			folders = append(folders, below...)
		}
	}
	for _, dir := range folders {
		files, _ := input.Files(dir) // a folder that cannot be read is not known to hold the scan
		all, _ := dicom.Scan(files)
		if named, alike := s.DrawnOn(all); named != nil {
			return all
		} else if alike != nil && fallback == nil {
			fallback = all
		}
	}
	return fallback
}

func isStructures(path string) bool {
	_, err := dicom.File(path)
	return errors.Is(err, dicom.ErrStructures)
}

// describeStructures gives the label of each structure, and the array too where the scan is found.
func describeStructures(path string, options Options) (Facts, error) {
	s, err := dicom.ReadStructures(path)
	if err != nil {
		return nil, err
	}
	var labels Facts
	for k, name := range s.Names {
		labels = append(labels, Fact{name, k + 1})
	}
	facts := Facts{{"format", "DICOM RT structure set"}, {"labels", labels}}
	f, err := openStructures(path, options)
	if errors.Is(err, errNoScan) {
		return facts, nil
	} else if err != nil {
		return nil, err
	}
	more, err := describeArray(f)
	return append(facts, more...), err
}

// dicomNames returns the structures of an RT structure set, or the series of a file that has several.
func dicomNames(path string) ([]string, error) {
	all, err := dicom.File(path)
	if errors.Is(err, dicom.ErrStructures) {
		s, err := dicom.ReadStructures(path)
		if err != nil {
			return nil, err
		}
		return s.Names, nil
	} else if len(all) < 2 {
		return nil, err
	}
	return seriesNames(all), nil
}

func seriesNames(all []*dicom.Series) (names []string) {
	for _, series := range all {
		names = append(names, series.Name)
	}
	return names
}
