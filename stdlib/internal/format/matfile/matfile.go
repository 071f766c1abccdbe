// Package matfile reads MATLAB's MAT-files of level 5, which the versions 5 to 7 write.
package matfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
)

// A Variable is a named value, or a part of one. If it was loaded, one of its last four fields is set, unless its
// class is one that only MATLAB can read.
type Variable struct {
	Name   string // such as "x", "param.fs", "runs(2).x" or "list{1}"
	Class  string // MATLAB's, such as "double", "char", "struct" or "cell"; or Sparse
	Shape  []int  // in MATLAB's order
	Array  *dense.File
	Matrix *mtx.Matrix
	Text   []string   // the rows of a char array
	Parts  []Variable // the fields of a struct, or the elements of a struct array or a cell array
}

// Sparse is the class of a sparse matrix, whatever its values.
const Sparse = "sparse"

const headerSize = 128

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

// ErrHDF5 refuses the files that MATLAB's version 7.3 and Octave's -hdf5 write.
var ErrHDF5 = errors.New(`it is a MAT v7.3 (HDF5) file, which is not supported; convert it in MATLAB or Octave: ` +
	`s = load('IN.mat'); save('OUT.mat', '-struct', 's', '-v7')`)

// Read lists the variables of a file, and loads those for which wanted is true.
func Read(path string, wanted func(name string) bool) ([]Variable, error) {
	f, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	head, err := f.Bytes(0, min(f.Size, headerSize))
	switch {
	case err != nil:
		return nil, err
	case !Matches(head):
		return nil, errors.New("it is not a MAT-file of version 5 to 7; save it again with save(..., '-v7')")
	case len(head) < headerSize:
		return nil, input.ErrCutOff
	}
	p := &parser{order: binary.LittleEndian}
	if head[headerSize-2] == 'M' {
		p.order = binary.BigEndian
	}
	if p.order.Uint16(head[headerSize-4:]) != 0x0100 {
		return nil, ErrHDF5
	}
	var variables []Variable
	for offset := int64(headerSize); offset < f.Size; {
		tag, err := f.Bytes(offset, 8)
		if err != nil {
			return nil, err
		}
		kind, size := p.order.Uint32(tag), int64(p.order.Uint32(tag[4:]))
		if offset+8+size > f.Size {
			return nil, input.ErrCutOff
		} else if kind == 0 && size == 0 {
			break // padding
		}
		v, err := p.top(io.NewSectionReader(f, offset, 8+size), kind == miCompressed, wanted)
		if err != nil {
			return nil, err
		}
		if v.Name != "" { // the workspace of objects and function handles has no name
			variables = append(variables, v)
		}
		offset += 8 + size
	}
	return variables, nil
}

// top reads one element of the file.
func (p *parser) top(section *io.SectionReader, compressed bool, wanted func(string) bool) (v Variable, err error) {
	var r io.Reader = section
	if compressed {
		if r, err = input.Decode(io.NewSectionReader(section, 8, section.Size()-8), input.Zlib); err != nil {
			return v, err
		}
	}
	r = bufio.NewReader(r)
	loaded := false
	v = p.variable(r, "", 0, func(name string) bool {
		loaded = name != "" && wanted(name)
		return loaded
	})
	if p.err == nil && loaded && compressed {
		p.fail(input.Finish(r))
	}
	if p.err != nil && v.Name != "" {
		return v, fmt.Errorf("variable %.64q: %w", v.Name, p.err)
	}
	return v, p.err
}

// Walk calls visit with each variable, and with each part of it at any depth.
func Walk(variables []Variable, visit func(*Variable)) {
	for i := range variables {
		visit(&variables[i])
		Walk(variables[i].Parts, visit)
	}
}
