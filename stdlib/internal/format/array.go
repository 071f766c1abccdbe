package format

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/csvfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/metaimage"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nifti"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/npy"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nrrd"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tiff"
)

// Options say what a file cannot say itself.
type Options struct {
	Variable string // of a MAT-file, an HDF5 file, a Zarr store or a .npz archive
	Series   string // of DICOM files, or of a TIFF file
	Scan     string // the file or folder on which an RT structure set was drawn
	Exact    bool   // rescale to float64, whatever the stored type

	// A file is raw if Shape is set.
	Shape     []int
	Type      gpu.DType
	Offset    int64 // dense.AtEnd if the values end the file
	BigEndian bool
}

// openers open the kinds of file that hold one array.
var openers = map[kind]func(path string) (*dense.File, error){
	kindNIfTI: nifti.Open, kindNRRD: nrrd.Open, kindMetaImage: metaimage.Open, kindNPY: npy.Open,
	kindTIFF: tiff.Open, kindPicture: picture.Open,
}

// Open opens the array in a file or a folder. The caller closes it.
func Open(path string, options Options) (*dense.File, error) {
	f, err := open(path, options)
	if err != nil {
		return nil, input.Failure(path, err)
	}
	f.Exact = options.Exact
	if _, err := f.Filled(len(f.Shape)); err != nil {
		f.Close()
		return nil, input.Failure(path, err)
	}
	return f, nil
}

func open(path string, options Options) (*dense.File, error) {
	if options.Shape != nil {
		return openRaw(path, options)
	}
	k, header, err := detect(path)
	switch {
	case err != nil:
		return nil, err
	case options.Variable != "" && containers[k] == nil && k != kindDICOM:
		return nil, fmt.Errorf("it is %s, which has no variable %q", k, options.Variable)
	case options.Scan != "" && k != kindDICOM:
		return nil, fmt.Errorf("it is %s, and only an RT structure set has a scan", k)
	case options.Series != "" && k != kindFolder && k != kindDICOM && k != kindTIFF:
		return nil, fmt.Errorf("it is %s, which has no series %q", k, options.Series)
	case containers[k] != nil:
		return openContainer(k, path, options.Variable)
	case k == kindTIFF:
		return tiff.OpenSeries(path, options.Series)
	case openers[k] != nil:
		f, err := openers[k](header)
		if err == nil && header != path {
			f.Sources = append(f.Sources, header)
		}
		return f, err
	}
	switch k {
	case kindFolder:
		return openFolder(path, options)
	case kindDICOM:
		return openDICOM(path, options)
	case kindMatrix:
		m, err := mtx.Read(path)
		if err != nil {
			return nil, err
		}
		return openMatrix(m, "Matrix Market")
	case kindTable:
		return csvfile.OpenArray(path)
	case kindUnknown:
		return nil, errors.New("it is in no format that is known; if it is raw values, give its shape and type")
	}
	return nil, fmt.Errorf("it is %s, not an array", k)
}

func openRaw(path string, options Options) (*dense.File, error) {
	f := &dense.File{Header: dense.Header{Type: options.Type, Shape: options.Shape}, Format: "raw", BigEndian: options.BigEndian}
	size, err := f.Size()
	if err != nil {
		return nil, err
	}
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	e := dense.Extent{Path: path, Skip: options.Offset}
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		e.Codec = file.Sniff(0, input.Plain)
	}
	// A wrong shape or type would give a plausible but scrambled array, and the size is the only check on them.
	if have := file.Size - max(e.Skip, 0); e.Codec == input.Plain && (have < size || have > size && e.Skip != dense.AtEnd) {
		return nil, fmt.Errorf("it holds %d bytes of data, but the shape %v of %v needs %d", have, f.Shape, f.Type, size)
	}
	return f, f.SetExtents(path, e)
}

// Announce tells a notebook that path was read, with the other files that it led to, and shows the warnings.
func Announce(path string, others, warnings []string) {
	output.RecordInput(path)
	for _, other := range others {
		output.RecordInput(other)
	}
	Warn(path, warnings)
}

// Warn shows a notebook the warnings about a file.
func Warn(path string, warnings []string) {
	for _, warning := range warnings {
		output.Warn(path + ": " + warning)
	}
}

// list names a few of many things.
func list[T any](items []T) string {
	const most = 20
	words := make([]string, min(len(items), most))
	for i := range words {
		words[i] = Printable(fmt.Sprint(items[i]))
	}
	if len(items) > most {
		words = append(words, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(words, ", ")
}

// Printable returns text from a file with its control characters replaced, so that it stays one harmless line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return '\ufffd'
		}
		return r
	}, text)
}
