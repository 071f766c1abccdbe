package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/csvfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/matfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/metaimage"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nifti"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/npy"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nrrd"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tiff"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/zarr"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// layouts gives, by extension, the formats that can be written slab by slab.
var layouts = map[string]func(path string, h dense.Header) (dense.Layout, error){
	".nii": nifti.Layout, ".nii.gz": nifti.Layout, ".hdr": nifti.Layout, ".hdr.gz": nifti.Layout, ".img": nifti.Layout, ".img.gz": nifti.Layout,
	".nrrd": nrrd.Layout, ".nhdr": nrrd.Layout, ".mha": metaimage.Layout, ".mhd": metaimage.Layout,
	".npy": npy.Layout, ".tif": tiff.Layout, ".tiff": tiff.Layout, ".h5": hdf5Layout, ".hdf5": hdf5Layout,
	".raw": func(string, dense.Header) (dense.Layout, error) { return dense.Layout{}, nil },
}

// wholeWriters gives, by extension, the formats that need the whole array at once.
var wholeWriters = map[string]func(io.Writer, *dense.Array) error{".png": picture.WritePNG, ".csv": csvfile.WriteArray}

const arrayNames = "its name must end in .nii, .nii.gz, .hdr, .nrrd, .nhdr, .mha, .mhd, .npy, .tif, .mat, .h5, .zarr, .png, .csv or .raw"

// extension returns the end of path that names its format, in lower case, such as ".nii.gz".
func extension(path string) string {
	stem, _ := input.Ext(path)
	return strings.ToLower(path[len(stem):])
}

// A Writer takes an array's values in row-major order. Nothing is replaced before Commit, and Close discards what was not committed.
type Writer interface {
	io.WriteCloser
	Commit() error
}

// WriteOptions say how to write an array.
type WriteOptions struct {
	Memory  int           // about the most to hold, or 0 for what is quickest
	Scratch string        // the folder for what does not fit in that
	Zarr    *zarr.Options // if it is set, the format is Zarr whatever the name
}

// inSlabs reports whether a path names a format that [Create] writes.
func inSlabs(path string) bool {
	return layouts[extension(path)] != nil || extension(path) == ".mat" || isZarrName(path)
}

// Create starts to write an array slab by slab, in the format that path's extension names.
// The warnings say what of the geometry that format cannot hold.
func Create(path string, h dense.Header, options ...WriteOptions) (Writer, []string, error) {
	o := raw.Options(options)
	if o.Zarr != nil || isZarrName(path) {
		h, _, err := completed(h, false)
		if err != nil {
			return nil, nil, dense.WriteFailure(path, err)
		}
		w, err := zarr.Create(path, h, *cmp.Or(o.Zarr, new(zarr.Options)), o.Memory)
		if err != nil {
			return nil, nil, err
		}
		return w, w.Warnings, nil
	} else if extension(path) == ".mat" {
		h, _, err := completed(h, true)
		if err != nil {
			return nil, nil, dense.WriteFailure(path, err)
		}
		w, err := createMAT(path, h, matfile.Options{Memory: cmp.Or(o.Memory, 1<<29), Scratch: o.Scratch})
		return w, nil, err
	}
	layout, size, err := plan(path, h)
	if err != nil {
		return nil, nil, dense.WriteFailure(path, err)
	}
	w, err := dense.Create(path, layout, size)
	return w, layout.Warnings, err
}

// completed returns a header with its geometry filled in, and its size. Only some formats hold an array with no axes or no elements.
func completed(h dense.Header, anyShape bool) (_ dense.Header, size int64, err error) {
	if size, err = h.Size(); err != nil {
		return h, 0, err
	} else if !anyShape && slices.Contains(h.Shape, 0) {
		return h, 0, fmt.Errorf("the array is empty, with the shape %v, which only .npy, .mat and .h5 can hold", h.Shape)
	} else if !anyShape && len(h.Shape) == 0 {
		h.Shape, h.Geometry = []int{1}, dense.Geometry{}
	}
	h.Geometry, err = h.Filled(len(h.Shape))
	return h, size, err
}

func plan(path string, h dense.Header) (layout dense.Layout, size int64, err error) {
	ext := extension(path)
	if wholeWriters[ext] != nil {
		return layout, 0, fmt.Errorf("a %s file cannot be written slab by slab", ext)
	} else if layouts[ext] == nil {
		return layout, 0, errors.New(arrayNames)
	}
	if h, size, err = completed(h, ext == ".npy" || ext == ".h5" || ext == ".hdf5"); err != nil {
		return layout, 0, err
	}
	layout, err = layouts[ext](path, h)
	return layout, size, err
}

// Write replaces path with an array, in the format that its extension names.
func Write(path string, a *dense.Array) (warnings []string, err error) {
	if whole := wholeWriters[extension(path)]; whole != nil {
		return nil, Replace(path, func(w io.Writer) error { return whole(w, a) })
	} else if extension(path) == ".mat" {
		return nil, WriteMAT(path, []tree.Value{{Name: soleName, Array: a}}, matfile.Options{})
	}
	w, warnings, err := Create(path, a.Header)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if _, err := w.Write(a.Data); err != nil {
		return nil, err
	}
	return warnings, w.Commit()
}

// Try returns the error that writing an array with this header would give, as far as that is known without its values.
func Try(path string, h dense.Header) error {
	if ext := extension(path); wholeWriters[ext] != nil && len(h.Shape) > 2 && (ext != ".png" || len(h.Shape) > 3 || h.Shape[2] > 4) {
		return dense.WriteFailure(path, fmt.Errorf("a %s file holds one slice, and the shape is %v; use .nii.gz", ext, h.Shape))
	} else if wholeWriters[ext] != nil || atomicfile.IsStream(path) {
		return atomicfile.Try(path)
	}
	w, _, err := Create(path, h)
	if err != nil {
		return err
	}
	return w.Close()
}

// Replace atomically replaces path with what fill writes.
func Replace(path string, fill func(io.Writer) error) error {
	return dense.WriteFailure(path, atomicfile.Write(path, fill))
}
