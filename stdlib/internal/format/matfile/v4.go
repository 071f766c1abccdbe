package matfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"regexp"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// A matrix4 is a variable of version 4, which has five numbers before its name and its values.
type matrix4 struct {
	element                 gpu.DType
	bigEndian, isComplex    bool
	kind, rows, cols, named int
	values                  *io.SectionReader
}

const (
	header4        = 20
	text4, sparse4 = 1, 2
)

var (
	types4   = []gpu.DType{gpu.Float64, gpu.Float32, gpu.Int32, gpu.Int16, gpu.Uint16, gpu.Uint8}
	nameOfV4 = regexp.MustCompile(`^[A-Za-z_][ -~]*(\x00|$)`)
)

func readHeader4(head []byte) (m matrix4, ok bool) {
	for thousands, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		var h [5]uint32
		_, err := binary.Decode(head, order, &h)
		if code := int(h[0]); err == nil && code/100 == 10*thousands && code/10%10 < len(types4) && code%10 <= sparse4 && h[3] <= 1 && h[4] <= longestName {
			return matrix4{types4[code/10%10], thousands == 1, h[3] == 1, code % 10, int(h[1]), int(h[2]), int(h[4]), nil}, h[4] > 0
		}
	}
	return m, false
}

// MatchesV4 reports whether a file that starts with head looks like a MAT-file of version 4, which has no mark.
func MatchesV4(head []byte) bool {
	m, ok := readHeader4(head)
	return ok && nameOfV4.Match(head[header4:min(header4+m.named, len(head))])
}

func listV4(f *input.File) (variables []*tree.Node, err error) {
	for offset := int64(0); offset < f.Size; {
		head, err := f.Bytes(offset, header4)
		if err != nil {
			return nil, err
		}
		m, ok := readHeader4(head)
		if !ok {
			return nil, errDamaged
		} else if len(variables) == tree.MostParts {
			return nil, tree.ErrTooMany
		}
		size, err := input.Product(m.rows, m.cols, m.element.Size())
		if err != nil {
			return nil, err
		} else if m.isComplex && m.kind != sparse4 {
			size *= 2
		}
		name, err := f.Bytes(offset+header4, int64(m.named))
		if offset += header4 + int64(m.named) + size; err != nil || offset > f.Size {
			return nil, input.ErrCutOff
		}
		name, _, _ = bytes.Cut(name, []byte{0})
		m.values = io.NewSectionReader(f, offset-size, size)
		v, err := m.node(string(name))
		if err != nil {
			return nil, err
		}
		variables = append(variables, v)
	}
	return variables, nil
}

func (m matrix4) node(name string) (*tree.Node, error) {
	v := &tree.Node{Name: name, Class: className(m.element), Shape: []int{m.rows, m.cols}}
	switch m.kind {
	case text4:
		v.Class, v.Text = "char", func() ([]string, error) {
			data, err := m.read(0, m.rows*m.cols, gpu.Int32)
			return rows(dense.View[rune](data), v.Shape), err
		}
	case sparse4:
		// The columns are the entries' rows, columns and values, and the last row is the shape.
		if m.rows < 1 || m.cols != 3 && m.cols != 4 {
			return nil, errDamaged
		}
		for axis := range v.Shape {
			data, err := m.read((axis+1)*m.rows-1, 1, gpu.Float64)
			if err != nil {
				return nil, err
			} else if n := dense.View[float64](data)[0]; !(n >= 0 && n <= math.MaxInt32) {
				return nil, errDamaged
			}
			v.Shape[axis] = int(dense.View[float64](data)[0])
		}
		v.Class, v.Matrix = tree.Sparse, func() (*mtx.Matrix, error) { return m.sparse(v.Shape) }
	default:
		v.Array = m.array
	}
	return v, nil
}

// read returns count of the stored numbers, as another type.
func (m matrix4) read(first, count int, t gpu.DType) ([]byte, error) {
	size := m.element.Size()
	data, err := input.ReadN(io.NewSectionReader(m.values, int64(first*size), int64(count*size)), int64(count*size))
	if err != nil {
		return nil, err
	} else if m.bigEndian {
		dense.Swap(data, size)
	}
	return dense.Cast(data, m.element, t)
}

func (m matrix4) array() (*dense.File, error) {
	f := &dense.File{Header: dense.Header{Type: m.element, Shape: []int{m.rows, m.cols}}, Format: format, ColumnMajor: true}
	if !m.isComplex {
		f.BigEndian, f.Body = m.bigEndian, m.values
		return f, nil
	}
	if f.Type = gpu.Complex128; m.element == gpu.Float32 {
		f.Type = gpu.Complex64
	}
	parts, err := m.read(0, 2*m.rows*m.cols, dense.Part(f.Type))
	if err == nil {
		f.SetData(interleave(parts[:len(parts)/2], parts[len(parts)/2:], f.Type.Size()/2))
	}
	return f, err
}

func (m matrix4) sparse(shape []int) (*mtx.Matrix, error) {
	data, err := m.read(0, m.rows*m.cols, gpu.Float64)
	if err != nil {
		return nil, err
	}
	column := func(k int) []float64 { return dense.View[float64](data)[k*m.rows:][:m.rows-1] }
	out := &mtx.Matrix{Rows: shape[0], Cols: shape[1], Real: column(2)}
	if m.cols == 4 {
		out.Imag = column(3)
	}
	for axis, indices := range []*[]int{&out.Row, &out.Col} {
		for _, i := range column(axis) {
			if *indices = append(*indices, int(i)-1); !(i >= 1 && i <= float64(shape[axis])) {
				return nil, errDamaged
			}
		}
	}
	return out, nil
}
