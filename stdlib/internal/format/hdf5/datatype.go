package hdf5

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// The classes of datatype.
const (
	classInteger = iota
	classFloat
	classTime
	classString
	classBitfield
	classOpaque
	classCompound
	classReference
	classEnum
	classVarying
	classArray
	classComplex
)

var classNames = []string{"integer", "float", "time", tree.Text, "bitfield", "opaque", "record", "reference", "enum", "ragged", "array", "complex"}

type datatype struct {
	class, flags, size int
	shift, precision   int // in bits
	mantissa           int
	base               *datatype
	shape              []int    // of an array
	members            []member // of a compound; of an enum only their names
}

type member struct {
	name   string
	offset int
	*datatype
}

func readDatatype(c *cursor, depth int) *datatype {
	head := c.number(1)
	t, version, multiple := &datatype{class: head & 15, flags: c.number(3), size: c.number(4)}, head>>4, 1
	need(depth < tree.Deepest && t.size > 0 && t.class <= classComplex, "a datatype")
	if version < 3 {
		multiple = 8
	}
	switch t.class {
	case classInteger, classBitfield:
		t.shift, t.precision = c.number(2), c.number(2)
	case classFloat:
		t.shift, t.precision, t.mantissa = c.number(2), c.number(2), c.skip(3).number(1)
		c.skip(4)
	case classTime:
		c.skip(2)
	case classOpaque:
		c.skip(t.flags & 255)
	case classCompound:
		for range t.flags & 0xffff {
			t.members = append(t.members, readMember(c, t, version, depth))
		}
	case classEnum:
		t.base = readDatatype(c, depth+1)
		for range t.flags & 0xffff {
			t.members = append(t.members, member{name: c.name(multiple)})
		}
		need(t.base.size == t.size, "a datatype")
		c.skip(len(t.members) * t.size)
	case classVarying:
		t.base = readDatatype(c, depth+1)
	case classComplex:
		t.base = readDatatype(c, depth+1)
		need(2*t.base.size == t.size, "a datatype")
		t.class, t.members = classCompound, []member{{"r", 0, t.base}, {"i", t.base.size, t.base}}
	case classArray:
		shape, old := make([]int, c.number(1)), multiple/8
		c.skip(3 * old)
		for axis := range shape {
			shape[axis] = c.number(4)
		}
		return arrayOf(readDatatype(c.skip(4*len(shape)*old), depth+1), shape)
	}
	return t
}

func arrayOf(base *datatype, shape []int) *datatype {
	size := must(input.Product(append([]int{base.size}, shape...)...))
	need(size > 0 && size <= math.MaxUint32, "a datatype")
	return &datatype{class: classArray, size: int(size), base: base, shape: shape}
}

func readMember(c *cursor, of *datatype, version, depth int) (m member) {
	if version < 3 {
		m.name, m.offset = c.name(8), c.number(4)
	} else {
		m.name, m.offset = c.name(1), c.number(bytesFor(of.size))
	}
	var shape []int
	if version == 1 {
		rank := min(c.number(1), 4)
		shape = []int{c.skip(11).number(4), c.number(4), c.number(4), c.number(4)}[:rank]
	}
	if m.datatype = readDatatype(c, depth+1); len(shape) > 0 {
		m.datatype = arrayOf(m.datatype, shape)
	}
	need(m.offset+m.size <= of.size, "a datatype")
	return m
}

// A number is how a value is stored as one real number or two.
type number struct {
	*datatype           // of each part
	parts     []int     // their offsets
	plain     gpu.DType // that has the bits of a part
	Type      gpu.DType
	name      string // of what is stored, where Type is not that
}

// asNumber returns nil for a type that is no number, or one that no element type holds.
func (t *datatype) asNumber() *number {
	n, ok := &number{datatype: t, parts: []int{0}}, false
	switch t.class {
	case classEnum:
		if n = t.base.asNumber(); n != nil && len(t.members) == 2 && t.members[0].name == "FALSE" && t.size == 1 {
			n.plain, n.Type, n.name = gpu.Uint8, gpu.Uint8, "bool"
		}
		return n
	case classCompound:
		return t.asComplex()
	case classInteger, classBitfield:
		kind := "uint"
		if t.class == classInteger && t.flags&8 != 0 {
			kind = "int"
		}
		n.plain, ok = dense.TypeOf(kind, 8*t.size)
		n.Type, ok = n.plain, ok && t.precision > 0 && t.shift+t.precision <= 8*t.size
	case classFloat:
		const vax = 64
		n.name = map[[2]int]string{{2, 10}: "float16", {2, 7}: "bfloat16"}[[2]int{t.size, t.mantissa}]
		n.plain, ok = map[[2]int]gpu.DType{{4, 23}: gpu.Float32, {8, 52}: gpu.Float64}[[2]int{t.size, t.mantissa}]
		if n.Type = n.plain; n.name != "" {
			n.plain, n.Type, ok = gpu.Uint16, gpu.Float32, true
		}
		ok = ok && t.flags&vax == 0 && t.precision == 8*t.size
	}
	if !ok {
		return nil
	}
	return n
}

// asComplex takes a record of two like numbers with the names that h5py, MATLAB and others give to the parts.
func (t *datatype) asComplex() *number {
	if len(t.members) != 2 {
		return nil
	}
	for k, re := range t.members {
		im, names := t.members[1-k], []string{"r i", "re im", "real imag", "real imaginary"}
		n, other := re.asNumber(), im.asNumber()
		if n == nil || other == nil || len(n.parts) > 1 || n.plain != other.plain || n.flags != other.flags || n.name != other.name || len(other.parts) > 1 {
			return nil
		} else if slices.Contains(names, strings.ToLower(re.name+" "+im.name)) {
			n.parts, n.name = []int{re.offset, im.offset}, ""
			if n.Type == gpu.Float32 {
				n.Type = gpu.Complex64
			} else {
				n.Type = gpu.Complex128
			}
			return n
		}
	}
	return nil
}

// asStored reports whether the bytes of a value are those of its element type.
func (n *number) asStored() bool {
	return n.plain == dense.Part(n.Type) && (n.flags&1 == 0 || n.size == 1) && n.precision == 8*n.size && n.parts[0] == 0 && n.parts[len(n.parts)-1] <= n.size
}

// decode turns packed values, which it may change, into their element type.
func (n *number) decode(data []byte, stride int, b *codec.Buffers) []byte {
	if len(n.parts) > 1 && (stride != 2*n.size || n.parts[0] != 0) {
		data = gather(data, stride, n.parts, n.size, b)
	}
	if n.flags&1 != 0 {
		dense.Swap(data, n.size)
	}
	for at := 0; n.precision < 8*n.size && at < len(data); at += n.size {
		var word [8]byte
		copy(word[:n.size], data[at:])
		x := binary.LittleEndian.Uint64(word[:]) << (64 - n.precision - n.shift)
		if dense.IsSigned(n.plain) {
			x = uint64(int64(x) >> (64 - n.precision))
		} else {
			x >>= 64 - n.precision
		}
		copy(data[at:at+n.size], binary.LittleEndian.AppendUint64(word[:0], x))
	}
	part := dense.Part(n.Type)
	if n.plain == part {
		return data
	}
	out := must(b.Spare(int64(len(data) / n.size * part.Size())))
	if n.class != classFloat {
		dense.Convert(dense.View[float64](out), data, n.plain)
		return out
	}
	values := dense.View[float32](out)
	for i, h := range dense.View[uint16](data) {
		if values[i] = math.Float32frombits(uint32(h) << 16); n.mantissa == 10 {
			values[i] = dense.Half(h)
		}
	}
	return out
}

// gather returns the runs of a size that lie at some offsets in each element of data.
func gather(data []byte, stride int, offsets []int, size int, b *codec.Buffers) []byte {
	out := must(b.Spare(int64(len(data) / stride * len(offsets) * size)))[:0]
	for element := range slices.Chunk(data, stride) {
		for _, offset := range offsets {
			out = append(out, element[offset:offset+size]...)
		}
	}
	return out
}

// unwrapped returns what an array type is made of, and its shape.
func (t *datatype) unwrapped() (_ *datatype, shape []int) {
	for ; t.class == classArray; t = t.base {
		shape = append(shape, t.shape...)
	}
	need(chunks.Count(shape) > 0, "a datatype")
	return t, shape
}
