// Package surface reads meshes of triangles as STL, PLY and OBJ, and writes the first two.
//
// The Go modules for these formats are unkept, or parts of large toolkits, and size their memory by what a header claims.
package surface

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

const (
	stlHeader = 84 // bytes: a title, and the number of triangles
	stlRecord = 50
)

var textSTL = regexp.MustCompile(`(?i)^\s*solid[^\r\n\x00]*[\r\n]\s*(facet|endsolid)`)

// MatchesSTL reports whether a file that starts with head is STL in text. The binary form has no mark, and may start with solid too.
func MatchesSTL(head []byte) bool { return textSTL.Match(head) }

// ReadSTL reads text or binary STL. Corners at the same place become one node. Several solids get the labels 1, 2 and so on.
func ReadSTL(path string) (*grid.File, error) {
	return read(path, "STL", func(s *input.Scanner, f *grid.File) {
		if r := (stlReader{s, f, map[[3]float64]int{}}); MatchesSTL(s.Peek(1 << 10)) {
			r.text()
		} else {
			r.binary()
		}
	})
}

// read opens a file for a parser, which leaves any error in the scanner.
func read(path, format string, parse func(*input.Scanner, *grid.File)) (*grid.File, error) {
	s, err := input.Scan(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	f := grid.New(format)
	if parse(s, f); s.Err() != nil {
		return nil, s.Err()
	}
	return f, f.Finish()
}

// addFace adds a polygon as a fan of triangles, and returns their number.
func addFace(s *input.Scanner, f *grid.File, corners []int) int {
	if len(corners) < 3 {
		s.Fail(fmt.Errorf("the face after %d triangles has only %d corners", f.Added(), len(corners)))
	}
	for k := 2; k < len(corners) && s.Err() == nil; k++ {
		s.Fail(f.Add("triangle", []int{corners[0], corners[k-1], corners[k]}))
		watch(s, f.Added())
	}
	return len(corners) - 2
}

// watch checks now and then that so many nodes or cells still fit.
func watch(s *input.Scanner, count int) {
	if count%(1<<16) == 0 {
		s.Fail(grid.Reserve(count))
	}
}

// dropSingle returns labels, or nil if they are all the same.
func dropSingle(labels []int) []int {
	if len(labels) == 0 || slices.Min(labels) == slices.Max(labels) {
		return nil
	}
	return labels
}

type stlReader struct {
	s      *input.Scanner
	f      *grid.File
	places map[[3]float64]int
}

func (r stlReader) node(p [3]float64) int {
	i, known := r.places[p]
	if !known {
		i, r.places[p], r.f.Nodes = len(r.f.Nodes), len(r.f.Nodes), append(r.f.Nodes, p)
	}
	return i
}

func (r stlReader) binary() {
	header := r.s.Binary(1, stlHeader)
	if header == nil {
		return
	}
	count := int(order.Uint32(header[stlHeader-4:]))
	data := r.s.Binary(count, stlRecord)
	if len(r.s.Peek(stlRecord)) == stlRecord {
		r.s.Fail(fmt.Errorf("it holds more than the %d triangles that its header counts", count))
	} else if r.s.Fail(grid.Reserve(count)); r.s.Err() != nil {
		return
	}
	r.places = make(map[[3]float64]int, count/2)
	for record := range slices.Chunk(data, stlRecord) {
		var corners [3]int
		for k := range corners {
			value := func(axis int) float64 { return float64(math.Float32frombits(order.Uint32(record[12*(k+1)+4*axis:]))) }
			corners[k] = r.node([3]float64{value(0), value(1), value(2)})
		}
		addFace(r.s, r.f, corners[:])
	}
}

func (r stlReader) text() {
	var corners []int
	solids, open := 0, false
	for r.s.More() {
		switch word := r.s.Word(); {
		case bytes.EqualFold(word, []byte("vertex")):
			corners = append(corners, r.node([3]float64{r.s.Float(), r.s.Float(), r.s.Float()}))
			watch(r.s, len(corners))
		case bytes.EqualFold(word, []byte("endloop")):
			for range addFace(r.s, r.f, corners) {
				r.f.Labels = append(r.f.Labels, solids)
			}
			corners = corners[:0]
		case bytes.EqualFold(word, []byte("solid")):
			solids, open = solids+1, true
			r.s.Line()
		case bytes.EqualFold(word, []byte("endsolid")):
			open = false
			r.s.Line()
		}
	}
	if open || len(corners) > 0 {
		r.s.Fail(input.ErrCutOff)
	}
	r.f.Labels = dropSingle(r.f.Labels)
}
