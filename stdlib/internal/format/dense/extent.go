package dense

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// An Extent is where a file keeps a run of an array's values.
type Extent struct {
	Path   string
	Offset int64 // where the stream starts in the file
	Codec  input.Codec
	Skip   int64 // the bytes that come before the values in the decoded stream, or AtEnd
	Within bool  // other things follow the values in their file
}

// AtEnd is the Skip of values that end their stream.
const AtEnd = -1

// SetExtents makes the file's body the extents, which hold equal shares of the values. header is the path that was opened.
func (f *File) SetExtents(header string, list ...Extent) error {
	size, err := f.Size()
	if err != nil {
		return err
	}
	if len(list) == 0 || size/int64(f.Type.Size())%int64(len(list)) != 0 {
		return fmt.Errorf("its %d data files cannot share the shape %v equally", len(list), f.Shape)
	}
	body := &extents{array: f.Header, header: header, list: list, each: size / int64(len(list))}
	for i := range list {
		if err := body.check(&list[i]); err != nil {
			return body.blame(list[i], err)
		}
		if list[i].Path != header {
			f.Sources = append(f.Sources, list[i].Path)
		}
	}
	f.Body = body
	return nil
}

// extents reads runs of values. Going back in a compressed run starts it again.
type extents struct {
	array        Header
	header       string
	list         []Extent
	each, stored int64
	file         *input.File // of list[current]
	stream       io.Reader
	current      int
	position     int64 // of stream, among the extent's values
}

func (b *extents) blame(e Extent, err error) error {
	if err == nil || e.Path == b.header {
		return input.Cause(err)
	}
	return input.Failure(e.Path, err)
}

// check refuses an extent that its file is too small for, and resolves AtEnd.
func (b *extents) check(e *Extent) error {
	f, err := input.Open(e.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	if e.Offset < 0 || e.Skip < AtEnd || max(e.Offset, e.Skip) > 1<<56 {
		return errors.New("its header gives an impossible offset for the data")
	}
	have := max(0, f.Size-e.Offset)
	b.stored += have
	if e.Codec == input.Plain && e.Skip == AtEnd {
		e.Skip = max(0, have-b.each)
	}
	switch {
	case e.Codec == input.Plain && have < e.Skip+b.each:
		return fmt.Errorf("%w: its header asks for %s of data, and it is %s short", input.ErrCutOff, input.Size(b.each), input.Size(e.Skip+b.each-have))
	case e.Codec != input.Plain && e.Codec != input.Bzip2 && (b.each+e.Skip)/input.DeflateRatio > have:
		return fmt.Errorf("%w: its header asks for %s of data, which %s cannot hold", input.ErrCutOff, input.Size(b.each+e.Skip), input.Size(have))
	case e.Codec == input.Plain && !e.Within:
		return b.array.checkRest(have-e.Skip-b.each, b.each)
	case e.Skip == AtEnd:
		r, err := input.DecodeAll(f.From(e.Offset), e.Codec, b.each)
		if err = cmp.Or(err, input.CheckExpansion(b.each, have)); err != nil {
			return err
		}
		n, err := io.Copy(io.Discard, r)
		e.Skip = max(0, n-b.each)
		return err
	}
	return input.CheckExpansion(e.Skip, have)
}

// checkRest refuses data that goes on after the size bytes that the header accounts for. A wrong shape or type gives a
// plausible but scrambled or shortened array, and nothing else shows it. A line's end or a little padding is harmless.
func (h Header) checkRest(rest, size int64) error {
	const lineEnd, padding = 2, 4096
	lengthens := func(n int) bool { return n > 1 && rest*int64(n)%size == 0 }
	if rest <= lineEnd || rest < min(padding, size/2) && !slices.ContainsFunc(h.Shape, lengthens) {
		return nil
	}
	return fmt.Errorf("its header, with the shape %v of %v, accounts for only %d of the %d bytes of data; correct its shape or type",
		h.Shape, h.Type, size, size+rest)
}

// Finish reads a decoded stream to its end, once it has given the size bytes that the header accounts for.
func (h Header) Finish(r io.Reader, size int64) error {
	rest, err := input.Rest(r)
	if err != nil {
		return err
	}
	return h.checkRest(rest, size)
}

// CheckExpansion refuses extents that look like a compression bomb.
func (b *extents) CheckExpansion() error {
	return input.CheckExpansion(b.each*int64(len(b.list)), b.stored)
}

// ReadAt is not safe for concurrent use.
func (b *extents) ReadAt(p []byte, offset int64) (int, error) {
	for done := 0; done < len(p); {
		i, within := int(offset/b.each), offset%b.each
		if i >= len(b.list) {
			return done, io.EOF
		}
		n := int(min(int64(len(p)-done), b.each-within))
		if err := b.read(i, p[done:done+n], within); err != nil {
			b.Close()
			return done, b.blame(b.list[i], err)
		}
		done, offset = done+n, offset+int64(n)
	}
	return len(p), nil
}

func (b *extents) read(i int, p []byte, offset int64) (err error) {
	e := b.list[i]
	if b.file == nil || i != b.current {
		b.Close()
		if b.file, err = input.Open(e.Path); err != nil {
			return err
		}
		b.current = i
	}
	if e.Codec == input.Plain {
		_, err = b.file.ReadAt(p, e.Offset+e.Skip+offset)
		return err
	}
	if b.stream == nil || offset < b.position {
		if b.stream, err = input.Decode(b.file.From(e.Offset), e.Codec); err != nil {
			return err
		}
		b.position = -e.Skip
	}
	if _, err = io.CopyN(io.Discard, b.stream, offset-b.position); err != nil {
		return err
	}
	if _, err = io.ReadFull(b.stream, p); err != nil {
		return err
	}
	if b.position = offset + int64(len(p)); b.position == b.each {
		return b.array.Finish(b.stream, b.each)
	}
	return nil
}

// Close closes the open file, if there is one.
func (b *extents) Close() error {
	file := b.file
	if b.file, b.stream = nil, nil; file == nil {
		return nil
	}
	return file.Close()
}

// MostFiles is the most data files that a header may name.
const MostFiles = 1 << 20

var numbered = regexp.MustCompile(`^([^%]*)%([-0 ]?\d{0,2}(?:\.\d{1,2})?)[diu]([^%]*)$`)

// Numbered returns the data files of a header that gives a pattern such as slice%03d.raw, then the first number,
// the last and the step. It returns nil if the words are no such pattern.
func Numbered(header string, words []string) ([]string, error) {
	if len(words) < 4 || !numbered.MatchString(words[0]) {
		return nil, nil
	}
	var limits [3]int
	for i := range limits {
		n, err := strconv.ParseInt(words[i+1], 10, 32)
		if err != nil {
			return nil, fmt.Errorf("its pattern of data files needs a first number, a last and a step; have %.40q", words[i+1])
		}
		limits[i] = int(n)
	}
	first, last, step := limits[0], limits[1], limits[2]
	if step == 0 || (last-first)/step < 0 || (last-first)/step >= MostFiles {
		return nil, fmt.Errorf("it numbers its data files from %d to %d by %d", first, last, step)
	}
	parts := numbered.FindStringSubmatch(words[0])
	var paths []string
	for i := range (last-first)/step + 1 {
		path, err := input.Beside(header, parts[1]+fmt.Sprintf("%"+parts[2]+"d", first+i*step)+parts[3])
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// Listed returns the data files that the rest of a header names, one a line.
func Listed(header string, s *input.Scanner) ([]string, error) {
	var paths []string
	for s.More() && len(paths) < MostFiles {
		line, _ := s.Line()
		path, err := input.Beside(header, Unquote(string(line)))
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, s.Err()
}

// Reversed returns a copy of s in the other order of axes.
func Reversed[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}
