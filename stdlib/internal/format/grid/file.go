package grid

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A File is a mesh as a reader finds it, with cells of any kind, until [File.Finish].
type File struct {
	Mesh
	Format   string
	Counts   map[string]int // of the cells, by meshio's name for their kind
	LeftOut  []string       // the kinds of cell that belong to the body, and are not kept
	Inverted int            // the tetrahedra that were inside out
	Warnings []string
	Sources  []string // the files that it comes from, where the path that was opened is not the only one

	// Integers names the cell fields whose type is an integer, and which may therefore be the labels.
	Integers []string

	added             int
	tetAt, triangleAt []int // the place of each among the cells that were added
}

// New returns an empty file of the named format.
func New(format string) *File {
	return &File{Format: format, Counts: map[string]int{}, Mesh: Mesh{NodeFields: map[string][]float64{}, CellFields: map[string][]float64{}}}
}

// Reserve refuses a count of nodes or cells, as a header gives it, that would not fit in memory.
func Reserve(count int) error {
	const each = 96 // bytes, with room for slices to grow
	size, err := input.Product(count, each)
	if err != nil {
		return err
	}
	return input.Check(size)
}

// Add adds a cell of a kind such as "tetra10", and keeps the corners of a tetrahedron or a triangle.
// Labels and cell fields have a value for every cell that is added.
func (f *File) Add(kind string, nodes []int) error {
	switch family := strings.TrimRightFunc(kind, unicode.IsDigit); {
	case family == "tetra" && len(nodes) >= 4:
		f.Tets, f.tetAt = append(f.Tets, [4]int(nodes)), append(f.tetAt, f.added)
	case family == "triangle" && len(nodes) >= 3:
		f.Triangles, f.triangleAt = append(f.Triangles, [3]int(nodes)), append(f.triangleAt, f.added)
	case family == "tetra" || family == "triangle":
		return fmt.Errorf("cell %d, counting from 0, is a %s with only %d nodes", f.added, kind, len(nodes))
	}
	f.added++
	f.Counts[kind]++
	return nil
}

// Added returns the number of cells that were added.
func (f *File) Added() int { return f.added }

// Warnf adds a warning.
func (f *File) Warnf(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// labelNames are what programs call the cell field of labels, in lower case and without underscores, the likeliest first.
var labelNames = []string{
	"label", "labels", "tissue", "region", "regions", "regionid", "matid", "material", "materials", "materialid", "materialids",
	"mtlid", "gmsh:physical", "medit:ref", "tetgen:ref", "cellentityids", "subdomain", "subdomains", "meshdomains", "attribute", "prop",
}

// Finish keeps the tetrahedra, or if there are none the triangles, finds their labels, turns every tetrahedron the right
// way out, and checks the mesh.
func (f *File) Finish() error {
	kept, left := f.triangleAt, []string{"quad", "polygon", "hexahedron", "wedge", "pyramid", "polyhedron"}
	if len(f.Tets) > 0 {
		kept, left, f.Triangles = f.tetAt, left[2:], nil
	}
	for _, kind := range slices.Sorted(maps.Keys(f.Counts)) {
		if slices.Contains(left, strings.TrimRight(kind, "0123456789")) {
			f.LeftOut = append(f.LeftOut, kind)
		}
	}
	if err := checkFields(f.CellFields, f.added, "cells"); err != nil {
		return err
	}
	f.Labels, f.CellFields = take(f.Labels, f.added, kept), takeFields(f.CellFields, f.added, kept)
	if f.Labels == nil && len(kept) > 0 {
		f.findLabels()
	}
	if err := f.Check(); err != nil {
		return err
	}
	for i := range f.Tets {
		if t := &f.Tets[i]; f.SignedVolume(i) < 0 {
			t[2], t[3] = t[3], t[2]
			f.Inverted++
		}
	}
	return nil
}

// findLabels takes the labels from a field with a usual name, else from the only field of integers.
func (f *File) findLabels() {
	names := slices.Sorted(maps.Keys(f.CellFields))
	var tries []string
	for _, usual := range labelNames {
		for _, name := range names {
			if strings.ReplaceAll(strings.ToLower(name), "_", "") == usual {
				tries = append(tries, name)
			}
		}
	}
	isOwn := func(name string) bool {
		return strings.HasPrefix(name, "vtk") || strings.Contains(strings.ToLower(name), "global")
	}
	if others := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(f.Integers, isOwn)))); len(others) == 1 {
		tries = append(tries, others[0])
	}
	for _, name := range tries {
		if labels, ok := Whole(f.CellFields[name]); ok && len(labels) == f.Cells() {
			f.Labels = labels
			delete(f.CellFields, name)
			return
		}
	}
}

// Whole returns numbers as integers, and reports whether they all are.
func Whole(values []float64) ([]int, bool) {
	whole := make([]int, len(values))
	for i, x := range values {
		if whole[i] = int(x); x != math.Trunc(x) || math.Abs(x) > 1<<53 {
			return nil, false
		}
	}
	return whole, true
}

// A Numbering maps the numbers that a file gives its nodes or cells to their places from 0.
type Numbering struct {
	first, count int
	places       map[int]int // nil while the numbers run on without a gap
}

// Add records the next number, and reports whether it is new.
func (n *Numbering) Add(number int) bool {
	if n.count == 0 {
		n.first = number
	}
	if n.places == nil && number != n.first+n.count {
		n.places = make(map[int]int, n.count)
		for i := range n.count {
			n.places[n.first+i] = i
		}
	}
	_, seen := n.Place(number)
	if n.places != nil {
		n.places[number] = n.count
	}
	n.count++
	return !seen
}

// Place returns the place of a number, and reports whether it was added.
func (n *Numbering) Place(number int) (int, bool) {
	if n.places != nil {
		place, ok := n.places[number]
		return place, ok
	}
	return number - n.first, number-n.first >= 0 && number-n.first < n.count
}
