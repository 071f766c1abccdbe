package format

import (
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tiff"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// Names returns what can be chosen in a container: the arrays of one with variables, or the series of a
// folder of DICOM files, or of a DICOM or TIFF file that has several. It returns nil for anything else.
func Names(path string) ([]string, error) {
	names, err := containerNames(path)
	return names, input.Failure(path, err)
}

func containerNames(path string) (names []string, err error) {
	k, _, err := detect(path)
	if err != nil {
		return nil, err
	}
	switch k {
	case kindMAT, kindHDF5, kindZarr, kindNPZ:
		t, err := containers[k](path)
		if err != nil {
			return nil, err
		}
		defer t.Close()
		return arrayNamesIn(t)
	case kindTIFF:
		return tiff.Names(path)
	case kindDICOM:
		return dicomNames(path)
	case kindFolder:
		all, err := findSeries(path)
		return seriesNames(all), err
	}
	return nil, nil
}

func arrayNamesIn(t *tree.Tree) (names []string, err error) {
	arrays, err := arraysIn(&t.Node)
	for _, n := range arrays {
		if n.Name != "" && n.Class != "link" {
			names = append(names, n.Name)
		}
	}
	return names, err
}
