// Package matfile reads MATLAB's MAT-files of the versions 4 to 7.3, and writes those of 6 and 7.3.
package matfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf16"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

const (
	format     = "MAT-file"
	headerSize = 128
	level5     = 0x0100 // what the header says in the versions 5 to 7
	levelHDF5  = 0x0200
)

// Matches reports whether a file that starts with head is a MAT-file of version 5 or later.
func Matches(head []byte) bool {
	if len(head) < headerSize {
		return bytes.HasPrefix(head, []byte("MATLAB "))
	}
	switch string(head[headerSize-4 : headerSize]) {
	case "\x00\x01IM", "\x01\x00MI", "\x00\x02IM", "\x02\x00MI":
		return true
	}
	return false
}

// Open lists the variables of a file, whose shapes are in MATLAB's order. The caller closes it.
func Open(path string) (*tree.Tree, error) {
	f, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	var variables []*tree.Node
	head, err := f.Bytes(0, min(f.Size, headerSize))
	switch {
	case err != nil:
	case MatchesV4(head):
		variables, err = listV4(f)
	case !Matches(head):
		err = errors.New("it is not a MAT-file; if it is MATLAB's or Octave's text, save it again with save(..., '-v7')")
	case len(head) < headerSize:
		err = input.ErrCutOff
	default:
		p := &parser{order: binary.LittleEndian}
		if head[headerSize-2] == 'M' {
			p.order = binary.BigEndian
		}
		if p.order.Uint16(head[headerSize-4:]) == levelHDF5 {
			f.Close()
			return openHDF5(path)
		}
		variables, err = p.list(f)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return &tree.Tree{Node: tree.Node{Parts: tree.Ready(variables)}, Format: format, MATLAB: true, Size: f.Size, Closer: f}, nil
}

// list reads the name, class and shape of each variable. The rest is read when it is asked for.
func (p *parser) list(f *input.File) (variables []*tree.Node, err error) {
	for offset := int64(headerSize); offset < f.Size; {
		tag, err := f.Bytes(offset, 8)
		if err != nil {
			return nil, err
		}
		kind, size, start := p.order.Uint32(tag), int64(p.order.Uint32(tag[4:])), offset
		if offset += 8 + size; offset > f.Size {
			return nil, input.ErrCutOff
		} else if kind == 0 && size == 0 {
			break // padding
		}
		read := func(whole bool) (*tree.Node, error) {
			return p.top(io.NewSectionReader(f, start, 8+size), kind == miCompressed, whole)
		}
		v, err := read(false)
		if err != nil {
			return nil, err
		} else if v.Name != "" { // the workspace of objects and function handles has no name
			variables = append(variables, v)
			postpone(v, func() (*tree.Node, error) { return read(true) })
		}
	}
	return variables, nil
}

// postpone gives a variable the functions of its class, which read the whole of it at their first call.
func postpone(v *tree.Node, read func() (*tree.Node, error)) {
	whole := sync.OnceValues(read)
	switch _, numbers := numberType(v.Class); {
	case numbers:
		v.Array = later(whole, func(n *tree.Node) func() (*dense.File, error) { return n.Array })
	case v.Class == tree.Sparse:
		v.Matrix = later(whole, func(n *tree.Node) func() (*mtx.Matrix, error) { return n.Matrix })
	case v.Class == "char":
		v.Text = later(whole, func(n *tree.Node) func() ([]string, error) { return n.Text })
	case v.Class == "struct" || v.Class == "cell" || v.Class == "object":
		v.Parts = later(whole, func(n *tree.Node) func() ([]*tree.Node, error) { return n.Parts })
	}
}

func later[T any](read func() (*tree.Node, error), get func(*tree.Node) func() (T, error)) func() (T, error) {
	return func() (none T, err error) {
		n, err := read()
		if err != nil || get(n) == nil {
			return none, err
		}
		return get(n)()
	}
}

// top reads one element of the file, or only its start.
func (p *parser) top(section *io.SectionReader, compressed, whole bool) (v *tree.Node, err error) {
	var r io.Reader = section
	if compressed {
		if r, err = input.Decode(io.NewSectionReader(section, 8, section.Size()-8), input.Zlib); err != nil {
			return nil, err
		}
	}
	r = bufio.NewReader(r)
	if v = p.variable(r, "", 0, whole); p.err == nil && whole && compressed {
		p.fail(input.Finish(r))
	}
	return v, v.Failure(p.err)
}

// elementName returns that of element i, from 0, of a cell array or a struct array.
func elementName(of *tree.Node, i int) string {
	if of.Class == "cell" {
		return fmt.Sprintf("%s{%d}", of.Name, i+1)
	}
	return fmt.Sprintf("%s(%d)", of.Name, i+1)
}

// rows returns the rows of a char array, whose letters are in column-major order.
func rows(letters []rune, shape []int) []string {
	text := []string{}
	for row := 0; len(shape) > 0 && shape[0] <= len(letters) && row < shape[0] && len(letters) > 0; row++ {
		var units []uint16
		for i := row; i < len(letters); i += shape[0] {
			if letters[i] <= 0xffff {
				units = append(units, uint16(letters[i]))
			} else {
				units = utf16.AppendRune(units, letters[i])
			}
		}
		text = append(text, string(utf16.Decode(units)))
	}
	return text
}

// interleave returns complex numbers, given their real and imaginary parts of a size.
func interleave(re, im []byte, size int) []byte {
	data := make([]byte, 0, 2*len(re))
	for i := 0; i < len(re); i += size {
		data = append(append(data, re[i:i+size]...), im[i:i+size]...)
	}
	return data
}
