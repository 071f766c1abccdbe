// Package dense is what the readers and writers of arrays share: the header, the geometry, and access to the values.
//
// Values in memory are little-endian, as every supported processor is.
package dense

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// MostAxes is the most axes that an array in a file may have.
const MostAxes = 16

// A Header describes an array.
type Header struct {
	Type  gpu.DType
	Shape []int // slowest axis first
	Geometry
}

// Size returns the bytes in the array, or an error if its shape is absurd.
func (h Header) Size() (int64, error) {
	if len(h.Shape) > MostAxes {
		return 0, fmt.Errorf("it has %d axes, over the limit of %d", len(h.Shape), MostAxes)
	}
	return input.Product(append([]int{h.Type.Size()}, h.Shape...)...)
}

// An Array is a header and its values, in row-major order.
type Array struct {
	Header
	Data []byte
}

// A File is an array whose values are still as its file stores them.
type File struct {
	Header
	Format           string  // such as "NIfTI-1"
	Stored           string  // the element type in the file, where Type cannot name it
	BigEndian        bool    // of the values in Body
	ColumnMajor      bool    // the first axis is the fastest in Body
	Slope, Intercept float64 // a slope of 0 means that values are not rescaled
	Exact            bool    // rescale to float64 whatever the stored type
	Warnings         []string
	Sources          []string // the files that it comes from, where the path that was opened is not the only one
	Body             io.ReaderAt
	Container        io.Closer // what Body reads from, if that must be closed too
	memory           []byte    // what Body reads, if that is in memory
}

// SetData makes data the file's body.
func (f *File) SetData(data []byte) { f.Body, f.memory = bytes.NewReader(data), data }

// SetBody replaces the file's body.
func (f *File) SetBody(body io.ReaderAt) { f.Body, f.memory = body, nil }

// File returns the array as a file in the named format.
func (a *Array) File(format string) *File {
	f := &File{Header: a.Header, Format: format}
	f.SetData(a.Data)
	return f
}

// Warnf adds a warning.
func (f *File) Warnf(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// Close releases the body.
func (f *File) Close() (err error) {
	if closer, ok := f.Body.(io.Closer); ok {
		err = closer.Close()
	}
	if f.Container != nil {
		err = errors.Join(err, f.Container.Close())
	}
	return err
}

// Confine bounds what a body of chunks holds in memory between slabs, and names a folder for the rest.
func (f *File) Confine(bytes int, scratch string) {
	if body, ok := f.Body.(interface{ Confine(int, string) }); ok {
		body.Confine(bytes, scratch)
	}
}

// CheckExpansion refuses a file whose body looks like a compression bomb.
func (f *File) CheckExpansion() error {
	if body, ok := f.Body.(interface{ CheckExpansion() error }); ok {
		return body.CheckExpansion()
	}
	return nil
}

func (f *File) rescaled() bool {
	return f.Slope != 0 && (f.Slope != 1 || f.Intercept != 0)
}

// StoredType names the element type in the file.
func (f *File) StoredType() string { return cmp.Or(f.Stored, f.Type.String()) }

// ValueType returns the element type of the values once they are rescaled.
func (f *File) ValueType() gpu.DType {
	switch {
	case !f.rescaled() || IsComplex(f.Type):
		return f.Type
	case !f.Exact && (f.Type.Size() <= 2 || f.Type == gpu.Float32):
		return gpu.Float32
	}
	return gpu.Float64
}

// All returns the whole array. It is the last use of the file, whose memory it may take over.
func (f *File) All() (*Array, error) {
	size, err := f.Size()
	if err == nil {
		err = f.CheckExpansion()
	}
	if err != nil {
		return nil, err
	}
	data := f.memory
	if data == nil {
		if data, err = f.read(0, size); err != nil {
			return nil, err
		}
	}
	return f.decode(data, f.Shape)
}

// Slab returns the part of the array from lo up to hi along its first axis.
func (f *File) Slab(lo, hi int) (*Array, error) {
	if len(f.Shape) == 0 {
		return nil, errors.New("it holds a single number, which has no slabs")
	}
	if lo < 0 || hi < lo || hi > f.Shape[0] {
		return nil, fmt.Errorf("the slab from %d to %d is outside its first axis, of length %d", lo, hi, f.Shape[0])
	}
	shape := slices.Concat([]int{hi - lo}, f.Shape[1:])
	size, err := Header{Type: f.Type, Shape: shape}.Size()
	var data []byte
	switch {
	case err != nil || size == 0:
	case f.ColumnMajor:
		data, err = f.gather(lo, hi, size)
	default:
		data, err = f.read(size/int64(hi-lo)*int64(lo), size)
	}
	if err != nil {
		return nil, err
	}
	a, err := f.decode(data, shape)
	if err == nil && len(a.Spacing) > 0 && len(a.Direction) > 0 {
		a.Origin = Add(a.Origin, float64(lo), a.Step(0))
	}
	return a, err
}

func (f *File) read(offset, n int64) ([]byte, error) {
	data, err := input.Alloc(n)
	if err != nil || n == 0 {
		return data, err
	}
	_, err = f.Body.ReadAt(data, offset)
	return data, input.Cause(err)
}

// gather takes rows lo to hi from every column of a column-major body, in one pass.
func (f *File) gather(lo, hi int, size int64) ([]byte, error) {
	data, err := input.Alloc(size)
	if err != nil {
		return nil, err
	}
	element := f.Type.Size()
	column, piece := f.Shape[0]*element, (hi-lo)*element
	batch := max(1, chunk/column)
	for first, columns := 0, len(data)/piece; first < columns; first += batch {
		n := min(batch, columns-first)
		run, err := f.read(int64(first*column+lo*element), int64((n-1)*column+piece))
		if err != nil {
			return nil, err
		}
		for i := range n {
			copy(data[(first+i)*piece:][:piece], run[i*column:])
		}
	}
	return data, nil
}

// chunk is the number of bytes that a pass over a body takes at a time.
const chunk = 1 << 20

// Scan passes the rescaled values to visit, a run at a time, in the order in which they are stored.
// A complex number is two values.
func (f *File) Scan(visit func([]float64)) error {
	size, err := f.Size()
	if err == nil {
		err = f.CheckExpansion()
	}
	if err != nil {
		return err
	}
	data, values := make([]byte, min(size, chunk)), make([]float64, min(size, chunk)/int64(Part(f.Type).Size()))
	for offset := int64(0); offset < size; offset += chunk {
		data = data[:min(chunk, size-offset)]
		if _, err := f.Body.ReadAt(data, offset); err != nil {
			return input.Cause(err)
		}
		if f.BigEndian {
			Swap(data, Part(f.Type).Size())
		}
		visit(f.values(values, data))
	}
	return nil
}

// values converts stored data to rescaled numbers, in buf.
func (f *File) values(buf []float64, data []byte) []float64 {
	buf = buf[:len(data)/Part(f.Type).Size()]
	Convert(buf, data, Part(f.Type))
	if f.rescaled() {
		for i, x := range buf {
			buf[i] = float64(x * f.Slope)
			if i%2 == 0 || !IsComplex(f.Type) {
				buf[i] += f.Intercept
			}
		}
	}
	return buf
}

func (f *File) decode(data []byte, shape []int) (*Array, error) {
	a := &Array{Header{f.ValueType(), slices.Clone(shape), f.Geometry}, data}
	from := Part(f.Type).Size()
	if f.BigEndian {
		Swap(data, from)
	}
	if f.ColumnMajor {
		a.Data = RowMajor(data, shape, f.Type.Size())
	}
	if !f.rescaled() {
		return a, nil
	}
	to := Part(a.Type)
	out, err := input.Alloc(int64(len(data) / from * to.Size()))
	if err != nil {
		return nil, err
	}
	const run = 4096
	buf := make([]float64, run)
	for i, n := 0, len(data)/from; i < n; i += run {
		Store(out[i*to.Size():], to, f.values(buf, a.Data[i*from:min(i+run, n)*from]))
	}
	a.Data = out
	return a, nil
}
