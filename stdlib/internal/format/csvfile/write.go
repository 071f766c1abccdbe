package csvfile

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// isFormula reports whether a spreadsheet would run the text of a cell.
func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' ")
	_, number := input.ParseFloat(cell)
	return strings.IndexAny(cell, "=+-@\t\r") == 0 && !number
}

// Write writes a table as UTF-8 with commas. Text that a spreadsheet would take for a formula gets an apostrophe
// before it, which [Read] removes.
func Write(w io.Writer, t *Table) error {
	out := csv.NewWriter(w)
	var record []string
	for _, row := range append([]Row{{Cells: t.Names}}, t.Rows...) {
		record = record[:0]
		for _, cell := range row.Cells {
			if isFormula(cell) {
				cell = "'" + cell
			}
			record = append(record, cell)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// WriteArray writes an array of one or two axes as rows of numbers, with no header.
func WriteArray(w io.Writer, a *dense.Array) error {
	if len(a.Shape) > 2 || dense.IsComplex(a.Type) || len(a.Data) == 0 {
		return fmt.Errorf("CSV holds rows and columns of real numbers, and the array is %v %v; use .npy", a.Type, a.Shape)
	}
	width := 1
	if len(a.Shape) == 2 {
		width = a.Shape[1]
	}
	var line []byte
	for row := range slices.Chunk(a.Data, width*a.Type.Size()) {
		line = line[:0]
		switch {
		case dense.IsFloat(a.Type):
			for _, x := range dense.Numbers[float64](row, a.Type) {
				line = append(strconv.AppendFloat(line, x, 'g', -1, 8*a.Type.Size()), ',')
			}
		case a.Type == gpu.Uint64:
			for _, x := range dense.View[uint64](row) {
				line = append(strconv.AppendUint(line, x, 10), ',')
			}
		default:
			for _, x := range dense.Numbers[int64](row, a.Type) {
				line = append(strconv.AppendInt(line, x, 10), ',')
			}
		}
		line[len(line)-1] = '\n'
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// OpenArray reads a table of numbers as rows by columns of float64.
func OpenArray(path string) (*dense.File, error) {
	t, err := Read(path)
	if err != nil {
		return nil, err
	}
	f := &dense.File{Format: "CSV", ColumnMajor: true, Warnings: t.Warnings}
	f.Type, f.Shape = gpu.Float64, []int{len(t.Rows), len(t.Names)}
	values := []float64{}
	for column := range t.Names {
		numbers, err := t.Floats(column)
		if err != nil {
			return nil, err
		}
		values = append(values, numbers...)
	}
	f.SetData(dense.View[byte](values))
	return f, nil
}
