// Package npy reads and writes NumPy's .npy files, and reads .npz archives of them.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

const (
	magic         = "\x93NUMPY"
	longestHeader = 1 << 16
)

// ErrNotNumbers reports an array of text, records, dates or Python objects.
var ErrNotNumbers = errors.New("only arrays of numbers are read")

var (
	descr   = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([a-zA-Z?])(\d*)['"]`)
	fortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	kinds   = map[string]string{"i": "int", "u": "uint", "f": "float", "c": "complex"}
)

// Matches reports whether a file that starts with head is a .npy file.
func Matches(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Open opens a .npy file, which may be gzipped.
func Open(path string) (*dense.File, error) {
	head, codec, err := input.Head(path, longestHeader+12)
	if err != nil {
		return nil, err
	}
	r := bytes.NewReader(head)
	f, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if err := f.SetExtents(path, dense.Extent{Path: path, Codec: codec, Skip: int64(len(head) - r.Len())}); err != nil {
		return nil, err
	}
	return f, widen(f)
}

// readHeader describes the array. It takes float16 for uint16, until [widen].
func readHeader(r io.Reader) (*dense.File, error) {
	start, err := input.ReadN(r, int64(len(magic)+2))
	if err != nil {
		return nil, err
	}
	version := start[len(magic)]
	if !Matches(start) || version < 1 || version > 3 {
		return nil, errors.New("it is not a .npy file of version 1 to 3")
	}
	var length [4]byte
	if _, err := io.ReadFull(r, length[:min(2*version, 4)]); err != nil {
		return nil, input.Cause(err)
	}
	n := int64(binary.LittleEndian.Uint32(length[:]))
	if n > longestHeader {
		return nil, fmt.Errorf("its header is longer than %s", input.Size(longestHeader))
	}
	text, err := input.ReadN(r, n)
	if err != nil {
		return nil, err
	}
	element, order, sizes := descr.FindStringSubmatch(string(text)), fortran.FindSubmatch(text), shape.FindSubmatch(text)
	if order == nil || sizes == nil {
		return nil, errors.New("its header is damaged")
	} else if element == nil {
		return nil, fmt.Errorf("it holds records or dates, and %w", ErrNotNumbers)
	}

	f := &dense.File{Format: "NumPy", BigEndian: element[1] == ">", ColumnMajor: string(order[1]) == "True"}
	size, _ := strconv.Atoi(element[3])
	switch code := element[2] + element[3]; code {
	case "b1", "?":
		f.Type, f.Stored = gpu.Uint8, "bool"
	case "f2":
		f.Type, f.Stored = gpu.Uint16, "float16"
	default:
		var ok bool
		if f.Type, ok = dense.TypeOf(kinds[element[2]], 8*size); !ok {
			return nil, fmt.Errorf("it holds the dtype %.20s, and %w", code, ErrNotNumbers)
		}
	}
	f.Shape = []int{}
	for word := range strings.FieldsSeq(strings.ReplaceAll(string(sizes[1]), ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(word, "L"))
		if err != nil {
			return nil, fmt.Errorf("its shape has %.40q where a size belongs", word)
		}
		f.Shape = append(f.Shape, n)
	}
	_, err = f.Size()
	return f, err
}

// widen makes a file of float16 read as float32.
func widen(f *dense.File) error {
	if f.Stored == "float16" {
		halves := *f
		f.Type, f.BigEndian = gpu.Float32, false
		f.SetBody(halfBody{&halves})
	}
	_, err := f.Size()
	return err
}

type halfBody struct{ *dense.File }

func (b halfBody) ReadAt(p []byte, offset int64) (int, error) {
	stored := make([]byte, len(p)/2)
	if _, err := b.Body.ReadAt(stored, offset/2); err != nil {
		return 0, err
	}
	if b.BigEndian {
		dense.Swap(stored, 2)
	}
	values := dense.View[float32](p)
	for i, h := range dense.View[uint16](stored) {
		values[i] = dense.Half(h)
	}
	return len(p), nil
}

// Layout returns how a .npy file stores an array. It has no place for geometry.
func Layout(_ string, array dense.Header) (dense.Layout, error) {
	sizes := dense.Join(array.Shape, ", ")
	if len(array.Shape) == 1 {
		sizes += ","
	}
	text := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%s), }", array.Type.String()[0], array.Type.Size(), sizes)
	const before, alignment = len(magic) + 4, 64
	text += strings.Repeat(" ", alignment-1-(before+len(text))%alignment) + "\n"
	head := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	return dense.Layout{Head: append(head, text...)}, nil
}
