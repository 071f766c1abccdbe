package mtx

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// FromColumns returns the places of a matrix's entries, given where those of each column start and their rows.
func FromColumns(rows, cols int, starts, row []int) (*Matrix, error) {
	errDamaged := errors.New("the indices of its sparse matrix are damaged")
	if min(rows, cols) < 0 || len(starts) <= cols || starts[0] != 0 || !slices.IsSorted(starts[:cols+1]) || starts[cols] > len(row) {
		return nil, errDamaged
	} else if err := input.Check(entryBytes * int64(starts[cols])); err != nil {
		return nil, err
	}
	m := &Matrix{Rows: rows, Cols: cols, Row: row[:starts[cols]], Col: make([]int, starts[cols])}
	for col := range cols {
		for k := starts[col]; k < starts[col+1]; k++ {
			if m.Col[k] = col; row[k] < 0 || row[k] >= rows {
				return nil, errDamaged
			}
		}
	}
	return m, nil
}

// SetValues gives the entries the first values of an array.
func (m *Matrix) SetValues(a *dense.Array) error {
	count := len(m.Row)
	if len(a.Data) < count*a.Type.Size() {
		return errors.New("its sparse matrix has fewer values than indices")
	}
	if m.Real = dense.Numbers[float64](a.Data[:count*a.Type.Size()], dense.Part(a.Type)); dense.IsComplex(a.Type) {
		m.Imag = make([]float64, count)
		for k := range count {
			m.Real[k], m.Imag[k] = m.Real[2*k], m.Real[2*k+1]
		}
		m.Real = m.Real[:count]
	}
	return nil
}

// Columns returns where the entries of each column start, and their rows and values, with one in each place and no zeros.
func (m *Matrix) Columns() (starts, rows []int, values []complex128) {
	order := dense.InOrder(len(m.Row))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(m.Col[a]-m.Col[b], m.Row[a]-m.Row[b], a-b) })
	starts = make([]int, m.Cols+1)
	for len(order) > 0 {
		row, col, sum := m.Row[order[0]], m.Col[order[0]], complex128(0)
		for ; len(order) > 0 && m.Row[order[0]] == row && m.Col[order[0]] == col; order = order[1:] {
			sum += m.Value(order[0])
		}
		if sum != 0 {
			rows, values = append(rows, row), append(values, sum)
			starts[col+1]++
		}
	}
	for col := range m.Cols {
		starts[col+1] += starts[col]
	}
	return starts, rows, values
}
