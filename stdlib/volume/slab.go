package volume

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Reader reads a volume slab by slab, so that it need not fit in memory. Its methods may be called from any goroutine.
type Reader struct {
	Geometry
	path   string
	device *gpu.Device
	mu     sync.Mutex
	file   *dense.File
	closed bool
}

// Open returns a reader of the volume in a file or a folder, which the caller closes.
//
// NIfTI, NRRD, MetaImage, .npy, TIFF, HDF5, MAT v7.3, Zarr and raw files, and folders of slices, are read only as slabs are
// asked for. Read a compressed file in rising order: going back starts it again, unless it is in chunks. Other formats are read whole into host memory.
func Open(path string, options Options) (_ *Reader, err error) {
	defer raw.Catch(&err)
	r := &Reader{path: path, device: options.Device}
	if r.device == nil {
		r.device = gpu.Default()
	}
	r.file, err = format.Open(path, format.Options{
		Variable: options.Variable, Series: options.Series, Scan: options.Scan,
		Shape: slices.Clone(options.Shape), Type: options.Type, Offset: int64(options.Offset), BigEndian: options.BigEndian,
	})
	if err != nil {
		return nil, err
	}
	format.Announce(path, r.file.Sources, r.file.Warnings)
	r.Geometry = Geometry(r.file.Geometry)
	r.file.Geometry = r.filled(len(r.file.Shape))
	r.Geometry = Geometry(r.filled(len(r.file.Shape)))
	return r, nil
}

// Shape returns the shape of the whole volume, slowest axis first.
func (r *Reader) Shape() []int { return slices.Clone(r.file.Shape) }

// DType returns the element type of the slabs.
func (r *Reader) DType() gpu.DType { return r.file.ValueType() }

// Warnings returns what is doubtful about the file or was done to it, such as resampling uneven slices. A notebook shows them unasked.
func (r *Reader) Warnings() []string { return slices.Clone(r.file.Warnings) }

// Slab returns the planes from lo up to but not including hi along the first axis, with their own origin.
func (r *Reader) Slab(lo, hi int) (_ *Volume, err error) {
	defer raw.Catch(&err)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, input.Failure(r.path, os.ErrClosed)
	}
	v, err := r.finish(r.file.Slab(lo, hi))
	if err == nil {
		v.Spacing, v.Direction = slices.Clone(v.Spacing), slices.Clone(v.Direction)
	}
	return v, err
}

// Close closes the file. Slabs that were read stay valid.
func (r *Reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil
	}
	r.closed = true
	return r.file.Close()
}

// A Writer writes a volume slab by slab, so that it need not fit in memory.
type Writer struct {
	path   string
	header dense.Header
	writer format.Writer
	planes int
}

// Create returns a writer of a volume with the given element type, shape and geometry, in any format of [Write] but PNG
// and CSV. The caller defers [Writer.Close], appends every plane, and calls [Writer.Commit]; until then path is untouched.
func Create(path string, t gpu.DType, shape []int, g Geometry) (_ *Writer, err error) {
	defer raw.Catch(&err)
	if len(shape) == 0 || slices.Min(shape) < 0 {
		return nil, dense.WriteFailure(path, fmt.Errorf("want a shape with at least one axis and no negative size, have %v", shape))
	}
	header := dense.Header{Type: t, Shape: slices.Clone(shape), Geometry: dense.Geometry(g)}
	writer, warnings, err := format.Create(path, header)
	if err != nil {
		return nil, err
	}
	format.Warn(path, warnings)
	return &Writer{path: path, header: header, writer: writer}, nil
}

// Append writes the next planes. slab has the volume's element type and its shape, but for the length of the first axis.
func (w *Writer) Append(slab *gpu.Array) (err error) {
	defer raw.Catch(&err)
	shape, want := slab.Shape(), w.header.Shape
	if slab.DType() != w.header.Type || len(shape) != len(want) || !slices.Equal(shape[1:], want[1:]) || w.planes+shape[0] > want[0] {
		return dense.WriteFailure(w.path, fmt.Errorf("a slab of %v %v does not fit after %d planes of a volume of %v %v",
			slab.DType(), shape, w.planes, w.header.Type, want))
	}
	a, release := dense.FromDevice(slab)
	defer release()
	if _, err = w.writer.Write(a.Data); err == nil {
		w.planes += shape[0]
	}
	return err
}

// Commit replaces the file with the volume, in one step. It is an error if planes are missing.
func (w *Writer) Commit() error {
	if w.planes < w.header.Shape[0] {
		return dense.WriteFailure(w.path, fmt.Errorf("only %d of its %d planes were appended", w.planes, w.header.Shape[0]))
	}
	return w.writer.Commit()
}

// Close discards what was written, unless it was committed.
func (w *Writer) Close() error { return w.writer.Close() }
