package matfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// The kinds of element that are not plain numbers.
const (
	miMatrix     = 14
	miCompressed = 15
	miUTF8       = 16
	miUTF16      = 17
)

const (
	longestName              = 1 << 12
	logicalFlag, complexFlag = 0x200, 0x800
)

var (
	elementTypes = map[uint32]gpu.DType{
		1: gpu.Int8, 2: gpu.Uint8, 3: gpu.Int16, 4: gpu.Uint16, 5: gpu.Int32, 6: gpu.Uint32, 7: gpu.Float32, 9: gpu.Float64,
		12: gpu.Int64, 13: gpu.Uint64, miUTF8: gpu.Uint8, miUTF16: gpu.Uint16, 18: gpu.Uint32,
	}
	classes = []string{
		1: "cell", "struct", "object", "char", tree.Sparse, "double", "single", "int8", "uint8", "int16", "uint16",
		"int32", "uint32", "int64", "uint64", "function_handle", "opaque",
	}
	errDamaged = errors.New("its structure is damaged")
)

// numberType returns the element type of a class of numbers.
func numberType(class string) (gpu.DType, bool) {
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

// variable reads an array. A part has the given name; a variable of the file has its own, and only its start is read unless whole is set.
func (p *parser) variable(outer io.Reader, name string, depth int, whole bool) *tree.Node {
	v := &tree.Node{Name: name, Class: "double", Shape: []int{0, 0}}
	tag := p.tag(outer)
	r := &io.LimitedReader{R: outer, N: int64(p.order.Uint32(tag[4:]))}
	if p.parts++; depth > tree.Deepest || p.parts > tree.MostParts {
		p.fail(tree.ErrTooMany)
	} else if p.order.Uint32(tag[:]) != miMatrix {
		p.fail(errDamaged)
	}
	if p.err != nil || r.N == 0 {
		v.Array = emptyArray(gpu.Float64, v.Shape)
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
	if v.Class != tree.Sparse {
		p.fail(err)
	}
	if flags&logicalFlag != 0 && v.Class == "uint8" {
		v.Class = "logical"
	}
	if p.err != nil || !whole {
		return v
	}
	switch v.Class {
	case "cell":
		var parts []*tree.Node
		for i := 0; i < int(count) && p.err == nil; i++ {
			parts = append(parts, p.variable(r, elementName(v, i), depth+1, true))
		}
		v.Parts = tree.Ready(parts)
	case "struct", "object":
		p.fields(r, v, int(count), depth)
	case "char":
		p.text(r, v, int(count))
	case tree.Sparse:
		p.sparse(r, v, flags&complexFlag != 0)
	case "function_handle", "opaque":
	default:
		p.array(r, v, int(count), flags&complexFlag != 0)
	}
	if p.err == nil {
		_, err = io.Copy(io.Discard, r)
		p.fail(err)
	}
	return v
}

func (p *parser) array(r io.Reader, v *tree.Node, count int, isComplex bool) {
	t, _ := numberType(v.Class)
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
		data = interleave(re, im, size)
		f.Type, _ = dense.TypeOf("complex", 16*size)
		f.Stored = ""
	}
	f.SetData(data)
	v.Array = func() (*dense.File, error) { return new(*f), nil }
}

func (p *parser) fields(r io.Reader, v *tree.Node, count, depth int) {
	if v.Class == "object" {
		p.numbers(r) // the name of its class
	}
	width := append(as[int](p, p.numbers(r)), 0)[0]
	names := p.numbers(r).data
	if width <= 0 || width > longestName || len(names) == 0 {
		return
	}
	var elements []*tree.Node
	for i := 0; i < count && p.err == nil; i++ {
		element, fields := v, []*tree.Node{}
		if count > 1 {
			element = &tree.Node{Name: elementName(v, i), Class: v.Class, Shape: []int{1, 1}}
			elements = append(elements, element)
			v.Parts = tree.Ready(elements)
		}
		for padded := range slices.Chunk(names, width) {
			if p.err != nil {
				return
			}
			name, _, _ := strings.Cut(string(padded), "\x00")
			p.spend(len(element.Name) + len(name))
			fields = append(fields, p.variable(r, element.Name+"."+name, depth+1, true))
		}
		element.Parts = tree.Ready(fields)
	}
}

func (p *parser) text(r io.Reader, v *tree.Node, count int) {
	n := p.numbers(r)
	letters := as[rune](p, n)
	if n.kind == miUTF8 && p.err == nil {
		letters = []rune(string(n.data))
	}
	if count == 0 || !p.spend(16*min(len(letters), slices.Concat(v.Shape, []int{0})[0])) {
		letters = nil
	}
	v.Text = tree.Ready(rows(letters, v.Shape))
}

func (p *parser) sparse(r io.Reader, v *tree.Node, isComplex bool) {
	rows := as[int](p, p.numbers(r))
	starts := as[int](p, p.numbers(r))
	if len(v.Shape) != 2 || !p.spend(8*len(rows)) {
		p.fail(errDamaged)
		return
	}
	m, err := mtx.FromColumns(v.Shape[0], v.Shape[1], starts, rows)
	if err != nil {
		p.fail(err)
		return
	}
	count := len(m.Row)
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
	v.Matrix = tree.Ready(m)
}
