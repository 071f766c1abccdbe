// Package tetgen reads meshes that are a table of nodes and a table of elements: TetGen's .node and .ele files,
// MMC's node_NAME.dat and elem_NAME.dat, and the arrays of iso2mesh.
package tetgen

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/grid"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

var mmcName = regexp.MustCompile(`(?i)^(node|elem)(_.*\.dat)(\.gz)?$`)

// Matches reports whether path is named as one file of a pair. The files themselves have no mark.
func Matches(path string) bool {
	_, ext := input.Ext(path)
	return ext == ".node" || ext == ".ele" || mmcName.MatchString(filepath.Base(path))
}

// pair returns the paths of the nodes and of the elements, given either.
func pair(path string) (nodes, elements string, mmc bool, err error) {
	stem, ext := input.Ext(path)
	dir, name := filepath.Split(path)
	isNodes, other, found := ext == ".node", "", ""
	if parts := mmcName.FindStringSubmatch(name); parts != nil {
		mmc, isNodes = true, strings.EqualFold(parts[1], "node")
		prefix := map[bool]string{true: "elem", false: "node"}[isNodes]
		other = dir + prefix + parts[2]
		found = input.FirstOf(other+parts[3], other, other+".gz")
	} else {
		ext = map[bool]string{true: ".ele", false: ".node"}[isNodes]
		other, found = stem+ext, input.Partner(path, ext)
	}
	if found == "" {
		return "", "", mmc, fmt.Errorf("it is one file of a pair, and the other, %s, is missing", filepath.Base(other))
	} else if isNodes {
		return path, found, mmc, nil
	}
	return found, path, mmc, nil
}

// Read reads a pair of files, given either.
func Read(path string) (*grid.File, error) {
	nodePath, elementPath, mmc, err := pair(path)
	if err != nil {
		return nil, err
	}
	r := &reader{File: grid.New(map[bool]string{true: "MMC", false: "TetGen"}[mmc]), mmc: mmc}
	for _, table := range []struct {
		path string
		read func(*input.Scanner)
	}{{nodePath, r.readNodes}, {elementPath, r.readElements}} {
		s, err := input.Scan(table.path)
		if err == nil {
			table.read(s)
			err = cmp.Or(s.Err(), s.Close())
		}
		if table.path != path {
			r.Sources, err = []string{table.path}, input.Failure(table.path, err)
		}
		if err != nil {
			return nil, err
		}
	}
	return r.File, r.finish()
}

type reader struct {
	*grid.File
	mmc     bool
	numbers grid.Numbering
}

// table reads the first line, calls start with its numbers, then calls row with each of the rows that it counts.
func (r *reader) table(s *input.Scanner, start func(header []int) (columns int), row func(fields [][]byte)) {
	var header []int
	for _, field := range s.Fields('#') {
		header = append(header, s.AsCount(field))
	}
	switch {
	case header == nil:
		s.Fail(input.ErrCutOff)
		return
	case r.mmc && len(header) != 2:
		s.Failf("want 1 and the number of rows, have %d numbers", len(header))
		return
	case r.mmc:
		header = header[1:]
	}
	count, columns, first := header[0], start(append(header[1:], 0, 0)), 0
	s.Fail(grid.Reserve(count))
	for i := 0; i < count && s.Err() == nil; i++ {
		fields := s.Fields('#')
		first = cmp.Or(first, len(fields))
		switch {
		case fields == nil || len(fields) < max(columns, first) && !s.More():
			s.Fail(fmt.Errorf("%w: it holds %d of its %d rows", input.ErrCutOff, i, count))
		case len(fields) < columns || len(fields) != first:
			s.Failf("want %d numbers in a row, have %d", max(columns, first), len(fields))
		default:
			row(fields)
		}
	}
	if s.Fields('#') != nil {
		s.Failf("there are more rows than the %d in the first line", count)
	}
}

func (r *reader) readNodes(s *input.Scanner) {
	dimensions, most := 3, 5
	r.table(s, func(header []int) int {
		if dimensions = cmp.Or(header[0], 3); dimensions != 2 && dimensions != 3 {
			s.Failf("want 2 or 3 dimensions, have %d", dimensions)
		}
		if !r.mmc {
			most = 2 + dimensions + header[1] // with the attributes and a boundary marker
		}
		return 1 + dimensions
	}, func(fields [][]byte) {
		if len(fields) > most {
			s.Failf("want at most %d numbers in a row, have %d; a decimal mark must be a point", most, len(fields))
		}
		if number := s.AsInt(fields[0]); !r.numbers.Add(number) {
			s.Failf("there are two nodes with the number %d", number)
		}
		var p [3]float64
		for k := range dimensions {
			p[k] = s.AsFloat(fields[1+k])
		}
		r.Nodes = append(r.Nodes, p)
	})
}

func (r *reader) readElements(s *input.Scanner) {
	var (
		kind  string
		nodes []int
	)
	r.table(s, func(header []int) int {
		n := cmp.Or(header[0], 4)
		if kind = kindOf(n); kind == "" {
			s.Failf("want 4 or 10 nodes in an element, have %d", n)
			return 0
		}
		nodes = make([]int, n)
		return 1 + n + min(header[1], 1)
	}, func(fields [][]byte) {
		for k := range nodes {
			nodes[k] = s.AsInt(fields[1+k])
		}
		s.Fail(r.Add(kind, nodes))
		if len(fields) > 1+len(nodes) {
			// TetGen puts the region after any other attributes.
			r.CellFields["attribute"] = append(r.CellFields["attribute"], s.AsFloat(fields[len(fields)-1]))
		}
	})
}

func kindOf(nodes int) string {
	return map[int]string{3: "triangle", 6: "triangle6", 4: "tetra", 10: "tetra10"}[nodes]
}

// finish turns the numbers of the nodes into their places. Some scripts number rows from 1 and nodes from 0, or the reverse.
func (r *reader) finish() error {
	unknown := func(shift int) (cell, number int, found bool) {
		for i := range r.Cells() {
			for _, number := range r.Corners(i) {
				if _, ok := r.numbers.Place(number + shift); !ok {
					return i, number, true
				}
			}
		}
		return 0, 0, false
	}
	shift := 0
	if cell, number, found := unknown(0); found {
		if _, fromZero := r.numbers.Place(0); number == 0 {
			shift = 1
		} else if fromZero && number == len(r.Nodes) {
			shift = -1
		}
		// A shift is believed only if it takes up the node at the other end; otherwise the number is a slip.
		if _, _, still := unknown(shift); still || !r.uses(map[int]int{1: len(r.Nodes) - 1, -1: 1}[shift]) {
			return fmt.Errorf("the element in row %d has the node %d, which does not exist", cell+1, number)
		}
	}
	for i := range r.Cells() {
		for k, number := range r.Corners(i) {
			r.Corners(i)[k], _ = r.numbers.Place(number + shift)
		}
	}
	return r.Finish()
}

func (r *reader) uses(number int) bool {
	for i := range r.Cells() {
		if slices.Contains(r.Corners(i), number) {
			return true
		}
	}
	return false
}

// A Table is rows of numbers.
type Table struct {
	Columns int
	Values  []float64
}

// FromTables returns the mesh of iso2mesh's arrays: rows of x, y and z, and rows of nodes, from 1 unless there is a 0,
// perhaps followed by a label. Otherwise labels, if it has one value for each element, gives them.
func FromTables(format string, nodes, elements Table, labels []float64) (*grid.File, error) {
	corners := map[int]int{3: 3, 4: 4, 5: 4, 10: 10, 11: 10}[elements.Columns]
	if nodes.Columns < 3 || nodes.Columns > 4 || corners == 0 {
		return nil, fmt.Errorf("its nodes have %d columns and its elements %d; want 3 or 4, and 4 or 5", nodes.Columns, elements.Columns)
	}
	f := grid.New(format)
	for row := range slices.Chunk(nodes.Values, nodes.Columns) {
		f.Nodes = append(f.Nodes, [3]float64(row))
	}
	numbers, whole := grid.Whole(elements.Values)
	if !whole {
		return nil, errors.New("its elements are not all whole numbers")
	}
	first := 1
	for row := range slices.Chunk(numbers, elements.Columns) {
		first = min(first, max(0, slices.Min(row[:corners])))
	}
	for row := range slices.Chunk(numbers, elements.Columns) {
		for k, number := range row[:corners] {
			if row[k] -= first; row[k] < 0 || row[k] >= len(f.Nodes) {
				return nil, fmt.Errorf("the element in row %d has the node %d, and the nodes run from %d to %d", f.Added()+1, number, first, len(f.Nodes)-1+first)
			}
		}
		if err := f.Add(kindOf(corners), row[:corners]); err != nil {
			return nil, err
		}
		f.Labels = append(f.Labels, row[corners:]...)
	}
	if f.Labels == nil && len(labels) == f.Added() {
		f.Labels, _ = grid.Whole(labels)
	}
	return f, f.Finish()
}
