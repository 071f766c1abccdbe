// Package gmsh reads Gmsh's MSH files of the versions 2.2 and 4.1, as text or binary.
package gmsh

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Matches reports whether text that starts with head is an MSH file.
func Matches(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("$")) && bytes.Contains(head, []byte("$MeshFormat"))
}

type reader struct {
	*input.Scanner
	*grid.File
	version4          bool
	order             binary.ByteOrder // nil for text
	sizeBytes         int
	nodes, elements   grid.Numbering
	physical          map[[2]int][]int // by an entity's dimension and tag
	entities          []int            // of each element
	solid             []bool           // whether each element is a tetrahedron
	scratch, previous []int
	word              [8]byte
	further           map[int][]int // the other physical groups of a cell that is in several
}

// Read reads a file. A cell's label is its physical group; if no cell has one, it is its entity, where there are several.
func Read(path string) (*grid.File, error) {
	s, err := input.Scan(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	r := &reader{Scanner: s, File: grid.New(""), physical: map[[2]int][]int{}, further: map[int][]int{}}
	hasElements := false
	for r.More() {
		line, _ := r.Line()
		name, ok := strings.CutPrefix(strings.TrimSpace(string(line)), "$")
		if !ok {
			continue
		}
		r.section(name)
		hasElements = hasElements || name == "Elements"
	}
	switch {
	case r.Format == "":
		r.Fail(errors.New("it is not a Gmsh file: it has no $MeshFormat"))
	case !hasElements:
		r.Fail(fmt.Errorf("%w: it has no $Elements", input.ErrCutOff))
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	r.narrow()
	return r.File, r.finish()
}

func (r *reader) section(name string) {
	parsed := true
	switch {
	case name == "MeshFormat":
		r.header()
	case r.Format == "":
		parsed = false
	case name == "Entities" && r.version4:
		r.readEntities(false)
	case name == "PartitionedEntities" && r.version4:
		r.readEntities(true)
	case name == "Nodes" && r.version4:
		r.nodes4()
	case name == "Nodes" || name == "ParametricNodes":
		r.nodes2(name != "Nodes")
	case name == "Elements" && r.version4:
		r.elements4()
	case name == "Elements":
		r.elements2()
	case name == "NodeData":
		r.field(r.NodeFields, &r.nodes, len(r.Nodes))
	case name == "ElementData":
		r.field(r.CellFields, &r.elements, r.Added())
	default:
		parsed = false
	}
	for r.Err() == nil {
		line, ok := r.Line()
		switch line = bytes.TrimSpace(line); {
		case !ok:
			r.Fail(fmt.Errorf("%w inside the section %.40q", input.ErrCutOff, name))
		case bytes.HasSuffix(line, []byte("$End"+name)):
			return
		case parsed && len(line) > 0 && r.More():
			r.Failf("want $End%.40s, have %.40q", name, line)
		}
	}
}

func (r *reader) header() {
	version, isBinary := string(r.Word()), r.Int()
	r.sizeBytes, r.version4 = r.Int(), version == "4.1"
	if r.Format = "Gmsh " + version; !r.version4 && !slices.Contains([]string{"2", "2.0", "2.1", "2.2"}, version) {
		r.Fail(fmt.Errorf("its version %.10q is not supported; convert it with: gmsh IN.msh -save -format msh41 -o OUT.msh", version))
	}
	if isBinary == 0 {
		return
	}
	r.Line()
	if r.order = binary.LittleEndian; r.int() != 1 {
		r.order = binary.BigEndian
	}
	if r.sizeBytes != 8 && (r.sizeBytes != 4 || !r.version4) {
		r.Failf("the data size is %d; want 8", r.sizeBytes)
	}
}

func (r *reader) bytes(n int) []byte {
	if _, err := io.ReadFull(r.Scanner, r.word[:n]); err != nil {
		r.Fail(err)
		clear(r.word[:])
	}
	return r.word[:]
}

func (r *reader) int() int {
	if r.order == nil {
		return r.Int()
	}
	return int(int32(r.order.Uint32(r.bytes(4))))
}

// size reads a count or a tag of version 4.
func (r *reader) size() int {
	switch {
	case r.order == nil:
		return r.Count()
	case r.sizeBytes == 4:
		return int(r.order.Uint32(r.bytes(4)))
	}
	return int(min(r.order.Uint64(r.bytes(8)), math.MaxInt64))
}

func (r *reader) float() float64 {
	if r.order == nil {
		return r.Float()
	}
	return math.Float64frombits(r.order.Uint64(r.bytes(8)))
}

// times calls f n times, or until there is an error.
func (r *reader) times(n int, f func()) {
	for i := 0; i < n && r.Err() == nil; i++ {
		f()
	}
}

// counted returns a count of nodes or elements, once it is known to be within the limit.
func (r *reader) counted(n int) int {
	r.Fail(grid.Reserve(n))
	return n
}

// field reads values on nodes or elements. Where a field has several time steps, the last is kept.
func (r *reader) field(fields map[string][]float64, numbering *grid.Numbering, n int) {
	var names []string
	r.times(r.Count(), func() {
		r.More()
		line, ok := r.Line()
		if names = append(names[:min(len(names), 1)], strings.Trim(string(line), `" `)); !ok {
			r.Fail(input.ErrCutOff)
		}
	})
	r.times(r.Count(), func() { r.Float() })
	var tags []int
	r.times(r.Count(), func() { tags = append(tags[:min(len(tags), 3)], r.Int()) })
	if r.Line(); len(names) == 0 || len(tags) < 3 || tags[1] < 1 || tags[1] > 9 {
		r.Failf("a field needs a name, 1 to 9 components and a count")
		return
	}
	width := tags[1]
	if r.Fail(input.Check(8 * int64(n) * int64(width) * int64(len(fields)+1))); r.Err() != nil {
		return
	}
	values := fields[names[0]]
	if len(values) != n*width {
		values = slices.Repeat([]float64{math.NaN()}, n*width)
	}
	r.times(tags[2], func() {
		place, ok := numbering.Place(r.int())
		for k := range width {
			if x := r.float(); ok && place < n {
				values[place*width+k] = x
			}
		}
	})
	fields[names[0]] = values
}

// narrow gives a cell that is in several physical groups the smallest: its organ, and not the whole body.
func (r *reader) narrow() {
	if len(r.further) == 0 {
		return
	}
	type group struct {
		solid bool
		tag   int
	}
	sizes := map[group]int{}
	for cell, label := range r.Labels {
		for _, tag := range append([]int{label}, r.further[cell]...) {
			sizes[group{r.solid[cell], tag}]++
		}
	}
	for cell, tags := range r.further {
		r.Labels[cell] = slices.MinFunc(append([]int{r.Labels[cell]}, tags...), func(a, b int) int {
			return sizes[group{r.solid[cell], a}] - sizes[group{r.solid[cell], b}]
		})
	}
	r.Warnf("%d cells are in several physical groups, and have the label of the smallest", len(r.further))
}

func (r *reader) finish() error {
	physical := r.Labels
	r.Labels = nil
	const grouped, entity = "gmsh:physical", "gmsh:entity"
	r.CellFields[entity] = floats(r.entities)
	if slices.ContainsFunc(physical, func(label int) bool { return label != 0 }) {
		r.CellFields[grouped] = floats(physical)
	}
	if err := r.Finish(); err != nil {
		return err
	}
	entities, _ := grid.Whole(r.CellFields[entity])
	delete(r.CellFields, entity)
	if !slices.ContainsFunc(r.Labels, func(label int) bool { return label != 0 }) {
		if r.Labels = nil; len(entities) > 0 && slices.Min(entities) != slices.Max(entities) {
			r.Labels = entities
		}
	}
	return nil
}

func floats(whole []int) []float64 {
	values := make([]float64, len(whole))
	for i, n := range whole {
		values[i] = float64(n)
	}
	return values
}
