package matfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"unicode/utf16"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// Options say how to write a file.
type Options struct {
	HDF5 bool // version 7.3 even where 6 would do

	// Memory is about the most to take for turning an array round, or 0 for much. The rest goes to the folder Scratch.
	Memory  int
	Scratch string
}

var validName = regexp.MustCompile(`^[A-Za-z]\w{0,62}$`)

func checkNames(values []tree.Value, named bool) error {
	for _, v := range values {
		if named && !validName.MatchString(v.Name) {
			return fmt.Errorf("MATLAB takes no name such as %.80q; want a letter and up to 62 letters, digits and underscores", v.Name)
		} else if err := cmp.Or(checkNames(v.Fields, true), checkNames(v.Cells, false)); err != nil {
			return err
		}
	}
	return nil
}

// Write writes variables in version 6, which all programs read, or in 7.3 if one has 2 GiB or more, which only that can hold.
func Write(w io.Writer, variables []tree.Value, o Options) error {
	if err := checkNames(variables, true); err != nil {
		return err
	}
	all := pieces{literal(header("5.0", "", level5))}
	for _, v := range variables {
		if o.HDF5 {
			break
		}
		element := o.element(v, v.Name)
		all, o.HDF5 = append(all, element...), element.size() > math.MaxInt32
	}
	if o.HDF5 {
		all = o.hdf5(variables)
	}
	for _, p := range all {
		if err := p.write(w); err != nil {
			return err
		}
	}
	return nil
}

func header(version, more string, level uint16) []byte {
	text := fmt.Appendf(nil, "%-116s", "MATLAB "+version+" MAT-file, Created by: gopherscope"+more)
	return append(binary.LittleEndian.AppendUint16(append(text, make([]byte, 8)...), level), "IM"...)
}

// A piece is a part of a file whose size is known before it is made.
type piece struct {
	bytes int
	write func(io.Writer) error
}

type pieces []piece

func (all pieces) size() (n int) {
	for _, p := range all {
		n += p.bytes
	}
	return n
}

func literal(data []byte) piece {
	return piece{len(data), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// The parts of an array's numbers that a piece may hold.
const (
	realParts = iota
	imaginaryParts
	wholeNumbers
)

// columns returns an array's values, or their parts, in column-major order.
func (o Options) columns(v tree.Value, part int) piece {
	a := v.Array
	size, count, body := a.Type.Size(), chunks.Count(a.Shape), cmp.Or[io.ReaderAt](v.Body, bytes.NewReader(a.Data))
	width := size
	if part != wholeNumbers {
		width = dense.Part(a.Type).Size()
	}
	return piece{count * width, func(w io.Writer) error {
		g := chunks.Runs(body, a.Shape, size)
		g.Fill = make([]byte, size)
		turned, err := chunks.Open(g.Permuted(dense.Reversed(dense.InOrder(len(a.Shape)))))
		if err != nil {
			return err
		}
		defer turned.Close()
		memory := cmp.Or(o.Memory, int(input.Limit()/2))
		turned.Confine(memory/2, o.Scratch)
		data, err := input.Alloc(int64(size * min(count, max(memory/2/size, 1))))
		for at := 0; at < count*size && err == nil; at += len(data) {
			data = data[:min(len(data), count*size-at)]
			if _, err := turned.ReadAt(data, int64(at)); err != nil {
				return err
			}
			for i := 0; width < size && i < len(data)/size; i++ {
				copy(data[i*width:][:width], data[i*size+part*width:])
			}
			_, err = w.Write(data[:len(data)/size*width])
		}
		return err
	}}
}

// matlabShape gives an array the two axes that MATLAB's least has. A list becomes a row.
func matlabShape(shape []int) []int { return append([]int{1, 1}[min(len(shape), 2):], shape...) }

// className returns MATLAB's for an element type.
func className(t gpu.DType) string {
	return cmp.Or(map[gpu.DType]string{gpu.Float64: "double", gpu.Float32: "single"}[dense.Part(t)], t.String())
}

// letters returns text as MATLAB holds it, and its shape.
func letters(text string) (units []byte, shape []int) {
	units = dense.View[byte](utf16.Encode([]rune(text)))
	return units, []int{min(len(units), 1), len(units) / 2}
}

// tagged returns an element of level 5.
func tagged(kind uint32, content ...piece) pieces {
	size := pieces(content).size()
	return slices.Concat(pieces{literal(dense.View[byte]([]uint32{kind, uint32(size)}))}, content, pieces{literal(make([]byte, -size&7))})
}

func int32s(numbers []int) pieces {
	data := make([]byte, 4*len(numbers))
	dense.Store(data, gpu.Int32, numbers)
	return tagged(kindOf(gpu.Int32), literal(data))
}

func kindOf(t gpu.DType) (kind uint32) {
	for kind = 1; ; kind++ {
		if own, ok := elementTypes[kind]; ok && own == t {
			return kind
		}
	}
}

// element returns a value as an array of level 5.
func (o Options) element(v tree.Value, name string) pieces {
	var (
		class, shape   = "cell", []int{min(len(v.Cells), 1), len(v.Cells)}
		flags, entries int
		content        pieces
	)
	switch {
	case v.Array != nil:
		class, shape = className(v.Array.Type), matlabShape(v.Array.Shape)
		content = tagged(kindOf(dense.Part(v.Array.Type)), o.columns(v, realParts))
		if dense.IsComplex(v.Array.Type) {
			flags, content = complexFlag, append(content, tagged(kindOf(dense.Part(v.Array.Type)), o.columns(v, imaginaryParts))...)
		} else if v.Bool {
			flags = logicalFlag
		}
	case v.Matrix != nil:
		starts, rows, values := v.Matrix.Columns()
		class, shape, entries = tree.Sparse, []int{v.Matrix.Rows, v.Matrix.Cols}, max(len(rows), 1)
		content = slices.Concat(int32s(rows), int32s(starts), tagged(kindOf(gpu.Float64), literal(partOf(values, realParts))))
		if v.Matrix.Imag != nil {
			flags, content = complexFlag, append(content, tagged(kindOf(gpu.Float64), literal(partOf(values, imaginaryParts)))...)
		}
	case v.Text != nil:
		var units []byte
		units, shape = letters(*v.Text)
		class, content = "char", tagged(miUTF16, literal(units))
	case v.Fields != nil:
		const width = 64
		names := make([]byte, width*len(v.Fields))
		class, shape = "struct", []int{1, 1}
		content = append(pieces{literal(dense.View[byte]([]uint32{4<<16 | kindOf(gpu.Int32), width}))}, tagged(kindOf(gpu.Int8), literal(names))...)
		for i, field := range v.Fields {
			copy(names[i*width:], field.Name)
		}
	}
	for _, part := range slices.Concat(v.Fields, v.Cells) {
		content = append(content, o.element(part, "")...)
	}
	head := tagged(kindOf(gpu.Uint32), literal(dense.View[byte]([]uint32{uint32(flags | slices.Index(classes, class)), uint32(entries)})))
	return tagged(miMatrix, slices.Concat(head, int32s(shape), tagged(kindOf(gpu.Int8), literal([]byte(name))), content)...)
}

func partOf(values []complex128, part int) []byte {
	parts := make([]float64, len(values))
	for i := range parts {
		parts[i] = dense.View[float64](values)[2*i+part]
	}
	return dense.View[byte](parts)
}
