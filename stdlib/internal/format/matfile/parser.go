package matfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
)

// The kinds of element that are not plain numbers.
const (
	miMatrix     = 14
	miCompressed = 15
	miUTF8       = 16
)

const (
	deepest     = 32
	mostParts   = 1 << 18
	longestName = 1 << 12
)

var (
	elementTypes = map[uint32]gpu.DType{
		1: gpu.Int8, 2: gpu.Uint8, 3: gpu.Int16, 4: gpu.Uint16, 5: gpu.Int32, 6: gpu.Uint32, 7: gpu.Float32, 9: gpu.Float64,
		12: gpu.Int64, 13: gpu.Uint64, miUTF8: gpu.Uint8, 17: gpu.Uint16, 18: gpu.Uint32,
	}
	classes = []string{
		1: "cell", "struct", "object", "char", Sparse, "double", "single", "int8", "uint8", "int16", "uint16",
		"int32", "uint32", "int64", "uint64", "function_handle", "opaque",
	}
	errDamaged = errors.New("its structure is damaged")
)

// NumberType returns the element type of a class of numbers.
func NumberType(class string) (gpu.DType, bool) {
	if t, ok := map[string]gpu.DType{"double": gpu.Float64, "single": gpu.Float32, "logical": gpu.Uint8}[class]; ok {
		return t, true
	}
	return dense.TypeNamed(class)
}

// A parser reads elements. After its first error every method returns zeros.
type parser struct {
	order     binary.ByteOrder
	allocated int64
	parts     int
	err       error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = input.Cause(err)
	}
}

// spend counts memory against the limit, over all the variables.
func (p *parser) spend(n int) bool {
	p.allocated += int64(n)
	p.fail(input.Check(p.allocated))
	return p.err == nil
}

// numbers is an element's data, in this machine's byte order.
type numbers struct {
	kind uint32
	t    gpu.DType
	data []byte
}

func (n numbers) len() int { return len(n.data) / n.t.Size() }

func as[T dense.Real](p *parser, n numbers) []T {
	if !p.spend(8 * n.len()) {
		return nil
	}
	return dense.Numbers[T](n.data, n.t)
}

func (p *parser) tag(r io.Reader) (tag [8]byte) {
	if p.err == nil {
		_, err := io.ReadFull(r, tag[:])
		p.fail(err)
	}
	return tag
}

func (p *parser) numbers(r io.Reader) numbers {
	none := numbers{t: gpu.Uint8}
	tag := p.tag(r)
	kind, size := p.order.Uint32(tag[:]), int64(p.order.Uint32(tag[4:]))
	var data []byte
	if small := kind >> 16; small != 0 {
		kind, data = kind&0xffff, bytes.Clone(tag[4:4+min(small, 4)])
	}
	t, ok := elementTypes[kind]
	if !ok {
		p.fail(errDamaged)
	}
	if data == nil && p.err == nil {
		if p.spend(int(size)) {
			var err error
			data, err = input.ReadN(r, size)
			p.fail(err)
			_, _ = io.CopyN(io.Discard, r, -size&7) // some writers leave out the last padding
		}
	}
	if p.err != nil {
		return none
	}
	if p.order == binary.BigEndian {
		dense.Swap(data, t.Size())
	}
	return numbers{kind, t, data}
}

// variable reads an array. A part has the given name; a variable of the file has its own, and is loaded only if wanted.
func (p *parser) variable(outer io.Reader, name string, depth int, wanted func(string) bool) Variable {
	v := Variable{Name: name, Class: "double", Shape: []int{0, 0}}
	tag := p.tag(outer)
	r := &io.LimitedReader{R: outer, N: int64(p.order.Uint32(tag[4:]))}
	if p.parts++; depth > deepest || p.parts > mostParts {
		p.fail(fmt.Errorf("it nests deeper than %d or has more than %d parts", deepest, mostParts))
	} else if p.order.Uint32(tag[:]) != miMatrix {
		p.fail(errDamaged)
	}
	if p.err != nil || r.N == 0 {
		v.Array = (&dense.Array{Header: dense.Header{Type: gpu.Float64, Shape: v.Shape}, Data: []byte{}}).File(format)
		return v
	}
	flags := append(as[uint32](p, p.numbers(r)), 0)[0]
	if v.Class = "opaque"; flags&0xff >= 1 && int(flags&0xff) < len(classes) {
		v.Class = classes[flags&0xff]
	}
	if v.Shape = nil; v.Class != "opaque" {
		v.Shape = as[int](p, p.numbers(r))
	}
	if own := p.numbers(r).data; depth == 0 {
		v.Name = string(own[:min(len(own), longestName)])
	}
	count, err := dense.Header{Type: gpu.Uint8, Shape: v.Shape}.Size()
	if v.Class != Sparse {
		p.fail(err)
	}
	const logicalFlag, complexFlag = 0x200, 0x800
	if flags&logicalFlag != 0 && v.Class == "uint8" {
		v.Class = "logical"
	}
	if p.err != nil || depth == 0 && !wanted(v.Name) {
		return v
	}
	switch v.Class {
	case "cell":
		for i := 0; i < int(count) && p.err == nil; i++ {
			v.Parts = append(v.Parts, p.variable(r, fmt.Sprintf("%s{%d}", v.Name, i+1), depth+1, nil))
		}
	case "struct", "object":
		p.fields(r, &v, int(count), depth)
	case "char":
		p.text(r, &v, int(count))
	case Sparse:
		p.sparse(r, &v, flags&complexFlag != 0)
	case "function_handle", "opaque":
	default:
		p.array(r, &v, int(count), flags&complexFlag != 0)
	}
	if p.err == nil {
		_, err = io.Copy(io.Discard, r)
		p.fail(err)
	}
	return v
}

const format = "MAT-file"

func (p *parser) array(r io.Reader, v *Variable, count int, isComplex bool) {
	t, _ := NumberType(v.Class)
	if isComplex && t != gpu.Float32 {
		t = gpu.Float64
	}
	part := func() (data []byte, stored gpu.DType) {
		n := p.numbers(r)
		if n.len() != count {
			p.fail(fmt.Errorf("it has %d values for the shape %v", n.len(), v.Shape))
		}
		if n.t == t && p.err == nil || p.spend(count*t.Size()) {
			var err error
			data, err = dense.Cast(n.data[:count*n.t.Size()], n.t, t)
			p.fail(err)
		}
		return data, n.t
	}
	data, stored := part()
	f := &dense.File{Header: dense.Header{Type: t, Shape: v.Shape}, Format: format, Stored: stored.String(), ColumnMajor: true}
	if isComplex {
		re, size := data, t.Size()
		im, _ := part()
		if !p.spend(2 * len(re)) {
			return
		}
		data = make([]byte, 0, 2*len(re))
		for i := 0; i < len(re); i += size {
			data = append(append(data, re[i:i+size]...), im[i:i+size]...)
		}
		f.Type, _ = dense.TypeOf("complex", 16*size)
		f.Stored = ""
	}
	f.SetData(data)
	v.Array = f
}

func (p *parser) fields(r io.Reader, v *Variable, count, depth int) {
	if v.Class == "object" {
		p.numbers(r) // the name of its class
	}
	width := append(as[int](p, p.numbers(r)), 0)[0]
	names := p.numbers(r).data
	if width <= 0 || width > longestName || len(names) == 0 {
		return
	}
	for i := 0; i < count && p.err == nil; i++ {
		element := v
		if count > 1 {
			v.Parts = append(v.Parts, Variable{Name: fmt.Sprintf("%s(%d)", v.Name, i+1), Class: v.Class, Shape: []int{1, 1}})
			element = &v.Parts[i]
		}
		for padded := range slices.Chunk(names, width) {
			if p.err != nil {
				return
			}
			name, _, _ := strings.Cut(string(padded), "\x00")
			p.spend(len(element.Name) + len(name))
			element.Parts = append(element.Parts, p.variable(r, element.Name+"."+name, depth+1, nil))
		}
	}
}

func (p *parser) text(r io.Reader, v *Variable, count int) {
	n := p.numbers(r)
	letters := as[rune](p, n)
	if n.kind == miUTF8 && p.err == nil {
		letters = []rune(string(n.data))
	}
	v.Text = []string{}
	if count == 0 || len(v.Shape) == 0 || v.Shape[0] > len(letters) || !p.spend(16*v.Shape[0]) {
		return
	}
	for row := range v.Shape[0] {
		var units []uint16
		for i := row; i < len(letters); i += v.Shape[0] {
			if letters[i] <= 0xffff {
				units = append(units, uint16(letters[i]))
			} else {
				units = utf16.AppendRune(units, letters[i])
			}
		}
		v.Text = append(v.Text, string(utf16.Decode(units)))
	}
}

func (p *parser) sparse(r io.Reader, v *Variable, isComplex bool) {
	rows := as[int](p, p.numbers(r))
	starts := as[int](p, p.numbers(r))
	if len(v.Shape) != 2 || min(v.Shape[0], v.Shape[1]) < 0 || len(starts) <= v.Shape[1] {
		p.fail(errDamaged)
		return
	}
	m := &mtx.Matrix{Rows: v.Shape[0], Cols: v.Shape[1]}
	starts = starts[:m.Cols+1]
	count := starts[m.Cols]
	if starts[0] != 0 || !slices.IsSorted(starts) || count > len(rows) || !p.spend(8*count) {
		p.fail(errDamaged)
		return
	}
	m.Row = rows[:count]
	for col := range m.Cols {
		for _, row := range rows[starts[col]:starts[col+1]] {
			if m.Col = append(m.Col, col); row < 0 || row >= m.Rows {
				p.fail(errDamaged)
			}
		}
	}
	part := func() []float64 {
		n := p.numbers(r)
		if n.len() < count {
			n.t = gpu.Uint8 // MATLAB stores a logical matrix as bytes, yet tags them as doubles
		}
		if values := as[float64](p, n); len(values) >= count {
			return values[:count]
		}
		p.fail(errDamaged)
		return nil
	}
	if m.Real = part(); isComplex {
		m.Imag = part()
	}
	v.Matrix = m
}
