// Package nrrd reads and writes NRRD, as one .nrrd file or as a .nhdr header beside its data.
// The format is defined at https://teem.sourceforge.net/nrrd/format.html.
package nrrd

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// types gives every name of each type; the first is the one that is written.
var types = map[gpu.DType][]string{
	gpu.Int8:    {"int8", "int8_t", "signed char"},
	gpu.Uint8:   {"uint8", "uint8_t", "uchar", "unsigned char"},
	gpu.Int16:   {"int16", "int16_t", "short", "short int", "signed short", "signed short int"},
	gpu.Uint16:  {"uint16", "uint16_t", "ushort", "unsigned short", "unsigned short int"},
	gpu.Int32:   {"int32", "int32_t", "int", "signed int"},
	gpu.Uint32:  {"uint32", "uint32_t", "uint", "unsigned int"},
	gpu.Int64:   {"int64", "int64_t", "longlong", "long long", "long long int", "signed long long", "signed long long int"},
	gpu.Uint64:  {"uint64", "uint64_t", "ulonglong", "unsigned long long", "unsigned long long int"},
	gpu.Float32: {"float"},
	gpu.Float64: {"double"},
}

var codecs = map[string]input.Codec{"raw": input.Plain, "gz": input.Gzip, "gzip": input.Gzip, "bz2": input.Bzip2, "bzip2": input.Bzip2}

// Matches reports whether text that starts with head is an NRRD header.
func Matches(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte("NRRD00")) }

// Open opens the file that holds the header.
func Open(path string) (*dense.File, error) {
	s, err := input.Scan(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	h, err := readHeader(s)
	if err != nil {
		return nil, err
	}
	f := &dense.File{Format: "NRRD"}
	name, known := strings.ToLower(strings.Join(strings.Fields(h.Text("type")), " ")), false
	for t, names := range types {
		if slices.Contains(names, name) {
			f.Type, known = t, true
		}
	}
	if f.Shape = dense.Reversed(h.Shape("dimension", "sizes")); h.Err != nil {
		return nil, h.Err
	} else if !known {
		return nil, fmt.Errorf("its type %.40q is not supported", h.Text("type"))
	}
	place(f, h)
	f.Flatten(h.Int(dense.SpaceAxesKey, 0))
	b := body{file: f, header: path, scanner: s, lines: h.Int("line skip", 0), skip: int64(h.Int("byte skip", 0))}
	if h.Err != nil {
		return nil, h.Err
	}
	if f.Sources, err = dataFiles(path, h.Text("data file"), s); err != nil {
		return nil, err
	}

	encoding, endian := strings.ToLower(h.Text("encoding")), strings.ToLower(h.Text("endian"))
	if slices.Contains([]string{"ascii", "text", "txt"}, encoding) {
		return f, b.readText(appendNumbers)
	}
	if f.BigEndian = endian == "big"; f.Type.Size() > 1 && endian != "big" && endian != "little" {
		return nil, fmt.Errorf("its endian is %.40q; want little or big", endian)
	}
	if encoding == "hex" {
		return f, b.readText(appendHex)
	}
	codec, known := codecs[encoding]
	if !known {
		return nil, fmt.Errorf("its encoding %.40q is not supported", encoding)
	}
	return f, b.setExtents(codec)
}

// readHeader reads up to the empty line, the end of the file, or a list of data files.
func readHeader(s *input.Scanner) (*dense.Fields, error) {
	s.More()
	if line, _ := s.Line(); !Matches(line) {
		s.Fail(errors.New("it is not an NRRD file"))
		return nil, s.Err()
	}
	h := new(dense.Fields)
	for range dense.MostFields {
		line, ok := s.Line()
		text := strings.TrimSpace(string(line))
		if !ok && h.Text("data file") == "" || text != "" && !strings.Contains(text, ":") && text[0] != '#' && len(s.Peek(1)) == 0 {
			s.Fail(fmt.Errorf("%w inside its header", input.ErrCutOff))
		}
		if text == "" {
			return h, s.Err()
		}
		name, value, ok := strings.Cut(text, ":")
		switch {
		case name == dense.SpaceAxesKey:
			value = strings.TrimPrefix(value, "=")
		case text[0] == '#' || strings.Contains(text, ":=") && !strings.HasPrefix(value, " "):
			continue
		case !ok:
			s.Failf("want a field or an empty line, have %.40q", text)
			return nil, s.Err()
		}
		if h.Set(name, value); isList(h.Text("data file")) {
			return h, nil
		}
	}
	return nil, fmt.Errorf("its header has more than %d lines", dense.MostFields)
}

func isList(name string) bool { return name == "LIST" || strings.HasPrefix(name, "LIST ") }

// dataFiles returns the files of a detached header, or nil.
func dataFiles(header, name string, s *input.Scanner) ([]string, error) {
	if name == "" {
		return nil, nil
	} else if isList(name) {
		paths, err := dense.Listed(header, s)
		if err == nil && paths == nil {
			err = fmt.Errorf("%w: its list of data files is empty", input.ErrCutOff)
		}
		return paths, err
	}
	if paths, err := dense.Numbered(header, strings.Fields(name)); paths != nil || err != nil {
		return paths, err
	}
	path, err := input.Beside(header, name)
	return []string{path}, err
}

// A body finds the values, after the header or in the file's Sources.
type body struct {
	file    *dense.File
	header  string
	scanner *input.Scanner
	lines   int
	skip    int64
}

// each calls visit with a scanner that has passed the skipped lines of each file of data.
func (b body) each(open func(string) (*input.Scanner, error), visit func(path string, s *input.Scanner)) error {
	one := func(path string, s *input.Scanner) error {
		for i := 0; i < b.lines && s.Err() == nil; i++ {
			if _, ok := s.Line(); !ok {
				s.Fail(input.ErrCutOff)
			}
		}
		visit(path, s)
		return s.Err()
	}
	if b.file.Sources == nil {
		return one(b.header, b.scanner)
	}
	for _, path := range b.file.Sources {
		s, err := open(path)
		if err != nil {
			return err
		}
		err = one(path, s)
		if s.Close(); err != nil {
			return input.Failure(path, err)
		}
	}
	return nil
}

func (b body) setExtents(codec input.Codec) error {
	if _, whole, _ := input.Head(b.header, 1); whole == input.Gzip && b.file.Sources == nil {
		if codec != input.Plain || b.lines != 0 || b.skip != 0 {
			return errors.New("it was gzipped as a whole; run gunzip on it first")
		}
		return b.file.SetExtents(b.header, dense.Extent{Path: b.header, Codec: whole, Skip: b.scanner.Offset()})
	}
	var extents []dense.Extent
	err := b.each(input.ScanBytes, func(path string, s *input.Scanner) {
		e := dense.Extent{Path: path, Offset: s.Offset(), Codec: codec, Skip: b.skip}
		if codec == input.Plain && strings.HasSuffix(path, ".gz") && path != b.header && b.lines == 0 {
			e.Codec = input.Gzip // gzipped after the header was written
		}
		extents = append(extents, e)
	})
	if err != nil {
		return err
	}
	b.file.Sources = nil
	return b.file.SetExtents(b.header, extents...)
}

func (b body) readText(read func([]byte, *input.Scanner, gpu.DType, int) []byte) error {
	size, err := b.file.Size()
	if err == nil {
		err = input.Check(size)
	}
	if err != nil {
		return err
	}
	count, files := int(size)/b.file.Type.Size(), max(1, len(b.file.Sources))
	if count%files != 0 {
		return fmt.Errorf("its %d data files cannot share the shape %v equally", files, b.file.Shape)
	}
	var data []byte
	err = b.each(input.Scan, func(_ string, s *input.Scanner) {
		s.Binary(int(b.skip), 1)
		data = read(data, s, b.file.Type, count/files)
	})
	b.file.SetData(data)
	return err
}

func appendNumbers(data []byte, s *input.Scanner, t gpu.DType, n int) []byte {
	data = dense.AppendText(data, s, t, n)
	s.Fail(dense.EndText(s))
	return data
}

func appendHex(data []byte, s *input.Scanner, t gpu.DType, n int) []byte {
	var digits []byte
	for len(digits) < 2*n*t.Size() && s.Err() == nil {
		digits = append(digits, s.Word()...)
	}
	if s.Err() == nil && (len(digits) > 2*n*t.Size() || s.More()) {
		s.Failf("there is more data than the header says")
	}
	if s.Err() != nil {
		return nil
	}
	data, err := hex.AppendDecode(data, digits[:2*n*t.Size()])
	if err != nil {
		s.Fail(fmt.Errorf("its hexadecimal data is damaged (%w)", err))
	}
	return data
}
