// Package table holds small tables of results and settings, which show themselves in a notebook and go to and from CSV.
package table

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/csvfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Table is rows of text or numbers in named columns.
type Table struct {
	cells csvfile.Table
	path  string // that it was read from, for errors
}

// New returns a table with the named columns and no rows.
func New(names ...string) *Table { return &Table{cells: csvfile.Table{Names: slices.Clone(names)}} }

// Read returns the table in a CSV file, however a spreadsheet saved it: with commas, semicolons or tabs, decimal points
// or commas, in UTF-8, UTF-16 or Windows-1252, and with titles above it or empty rows and columns.
// If the first row is all numbers there is no header, and the columns are named "1", "2" and so on.
// A row of units under the header goes into the names, as in "mua (1/cm)".
func Read(path string) (*Table, error) {
	cells, err := csvfile.Read(path)
	if err != nil {
		return nil, input.Failure(path, err)
	}
	format.Announce(path, nil, cells.Warnings)
	return &Table{*cells, path}, nil
}

// Write replaces the file at path with t, as UTF-8 CSV with every digit of its numbers.
// Text that a spreadsheet would run as a formula gets an apostrophe before it, which [Read] removes.
func Write(path string, t *Table) error {
	return format.Replace(path, func(w io.Writer) error { return csvfile.Write(w, t.plain()) })
}

// plain returns the cells to write. Only those from a file can have numbers in a local form.
func (t *Table) plain() *csvfile.Table {
	if t.path == "" {
		return &t.cells
	}
	return t.cells.Plain()
}

// Add appends a row. A value is a number, an array of one element, or anything that fmt can print.
// Add panics unless there is one value for each column.
func (t *Table) Add(values ...any) {
	if len(values) != len(t.cells.Names) {
		raw.Failf("table: want %d values, for the columns %q; have %d", len(t.cells.Names), t.cells.Names, len(values))
	}
	cells := make([]string, len(values))
	for i, value := range values {
		if a, ok := value.(*gpu.Array); ok {
			value = a.Item()
		}
		if x, ok := value.(float64); ok && x == math.Trunc(x) && math.Abs(x) < 1e15 {
			cells[i] = strconv.FormatFloat(x+0, 'f', 0, 64)
		} else if value != nil {
			cells[i] = fmt.Sprint(value)
		}
	}
	t.cells.Rows = append(t.cells.Rows, csvfile.Row{Cells: cells})
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.cells.Rows) }

// Names returns the names of the columns.
func (t *Table) Names() []string { return slices.Clone(t.cells.Names) }

// Has reports whether a column has the name. Names match in any letter case, and without a unit in brackets:
// "mua" finds "MUA (1/mm)".
func (t *Table) Has(name string) bool { return len(t.find(name)) > 0 }

// find returns the columns that match name most closely.
func (t *Table) find(name string) (columns []int) {
	loose := func(s string) string {
		return strings.Join(strings.Fields(strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToUpper(s))), "")
	}
	for _, matches := range []func(string) bool{
		func(s string) bool { return s == name },
		func(s string) bool { return loose(s) == loose(name) },
		func(s string) bool { return loose(s[:strings.IndexAny(s+"(", "([")]) == loose(name) },
	} {
		for i, s := range t.cells.Names {
			if matches(s) {
				columns = append(columns, i)
			}
		}
		if columns != nil {
			break
		}
	}
	return columns
}

func (t *Table) failure(err error) error {
	if err != nil && t.path == "" {
		return fmt.Errorf("table: %w", err)
	}
	return input.Failure(t.path, err)
}

func (t *Table) column(name string) (int, error) {
	columns := t.find(name)
	if len(columns) != 1 {
		return 0, t.failure(fmt.Errorf("want one column named %q, have %d among %.40q", name, len(columns), t.cells.Names[:min(len(t.cells.Names), 20)]))
	}
	return columns[0], nil
}

// Strings returns the text of the named column. Names match as in [Table.Has].
func (t *Table) Strings(name string) ([]string, error) {
	column, err := t.column(name)
	if err != nil {
		return nil, err
	}
	texts := make([]string, t.Len())
	for i, row := range t.cells.Rows {
		texts[i] = row.Cells[column]
	}
	return texts, nil
}

// Floats returns the numbers of the named column, with NaN for a cell that is empty or NA.
// A cell that is no number, or could be either of two, such as a lone 1,234, is an error that names its line.
func (t *Table) Floats(name string) ([]float64, error) {
	column, err := t.column(name)
	if err != nil {
		return nil, err
	}
	values, err := t.cells.Floats(column)
	return values, t.failure(err)
}

// Ints returns the numbers of the named column, which must all be whole.
func (t *Table) Ints(name string) ([]int, error) {
	values, err := t.Floats(name)
	if err != nil {
		return nil, err
	}
	whole := make([]int, len(values))
	for i, x := range values {
		if whole[i] = int(x); x != math.Trunc(x) || math.Abs(x) > 1<<53 {
			return nil, t.failure(t.cells.CellError(i, t.find(name)[0], "is not a whole number"))
		}
	}
	return whole, nil
}
