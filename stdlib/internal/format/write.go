package format

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/csvfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/metaimage"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nifti"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/npy"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/nrrd"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tiff"
)

// layouts gives, by extension, the formats that can be written slab by slab.
var layouts = map[string]func(path string, h dense.Header) (dense.Layout, error){
	".nii": nifti.Layout, ".nii.gz": nifti.Layout, ".hdr": nifti.Layout, ".hdr.gz": nifti.Layout, ".img": nifti.Layout, ".img.gz": nifti.Layout,
	".nrrd": nrrd.Layout, ".nhdr": nrrd.Layout, ".mha": metaimage.Layout, ".mhd": metaimage.Layout,
	".npy": npy.Layout, ".tif": tiff.Layout, ".tiff": tiff.Layout,
	".raw": func(string, dense.Header) (dense.Layout, error) { return dense.Layout{}, nil },
}

// wholeWriters gives, by extension, the formats that need the whole array at once.
var wholeWriters = map[string]func(io.Writer, *dense.Array) error{".png": picture.WritePNG, ".csv": csvfile.WriteArray}

const arrayNames = "its name must end in .nii, .nii.gz, .hdr, .nrrd, .nhdr, .mha, .mhd, .npy, .tif, .png, .csv or .raw"

// extension returns the end of path that names its format, in lower case, such as ".nii.gz".
func extension(path string) string {
	stem, _ := input.Ext(path)
	return strings.ToLower(path[len(stem):])
}

// Create starts to write an array slab by slab, in the format that path's extension names.
// The warnings say what of the geometry that format cannot hold.
func Create(path string, h dense.Header) (w *dense.Writer, warnings []string, err error) {
	layout, size, err := plan(path, h)
	if err != nil {
		return nil, nil, dense.WriteFailure(path, err)
	}
	w, err = dense.Create(path, layout, size)
	return w, layout.Warnings, err
}

func plan(path string, h dense.Header) (layout dense.Layout, size int64, err error) {
	ext := extension(path)
	if wholeWriters[ext] != nil {
		return layout, 0, fmt.Errorf("a %s file cannot be written slab by slab", ext)
	} else if layouts[ext] == nil {
		return layout, 0, errors.New(arrayNames)
	}
	if size, err = h.Size(); err != nil {
		return layout, 0, err
	}
	if ext != ".npy" && slices.Contains(h.Shape, 0) {
		return layout, 0, fmt.Errorf("the array is empty, with the shape %v, which only .npy can hold", h.Shape)
	} else if ext != ".npy" && len(h.Shape) == 0 {
		h.Shape, h.Geometry = []int{1}, dense.Geometry{}
	}
	if h.Geometry, err = h.Filled(len(h.Shape)); err != nil {
		return layout, 0, err
	}
	layout, err = layouts[ext](path, h)
	return layout, size, err
}

// Write replaces path with an array, in the format that its extension names.
func Write(path string, a *dense.Array) (warnings []string, err error) {
	if whole := wholeWriters[extension(path)]; whole != nil {
		return nil, Replace(path, func(w io.Writer) error { return whole(w, a) })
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
