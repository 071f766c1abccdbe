package sparse

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Read returns the float64 matrix in a file, on the default device: a Matrix Market file, which may be gzipped and
// whose symmetry is expanded; the only sparse matrix of a MAT-file; or the non-zeros of any array with two axes.
// A matrix with imaginary parts is an error, since a CSR is real; volume.Read gives it as a dense array.
func Read(path string) (*CSR, error) { return ReadVariable(path, "") }

// ReadVariable returns the named matrix of a MAT-file, an HDF5 file or another file with variables, as [Read] does.
func ReadVariable(path, name string) (_ *CSR, err error) {
	defer raw.Catch(&err)
	m, err := format.ReadMatrix(path, name)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(m.Imag, func(x float64) bool { return x != 0 }) {
		return nil, input.Failure(path, errors.New("the matrix is complex, and a CSR is real"))
	}
	const perRow = 32 // bytes, even for an empty row or column
	size, err := input.Product(max(m.Rows, m.Cols), perRow)
	if err == nil {
		err = input.Check(size)
	}
	if err != nil {
		return nil, input.Failure(path, fmt.Errorf("the matrix is %d by %d: %w", m.Rows, m.Cols, err))
	}
	format.Announce(path, nil, nil)
	return FromTriplets(m.Rows, m.Cols, m.Row, m.Col, m.Real), nil
}

// Write replaces the file at path with m, in one step, so that a failure leaves the old file whole. A name in .mtx or .mtx.gz
// gives general coordinates in Matrix Market's format, and one in .mat a sparse variable named data.
func Write(path string, m *CSR) (err error) {
	defer raw.Catch(&err)
	var entries mtx.Matrix
	entries.Rows, entries.Cols = m.Dims()
	entries.Row, entries.Col, entries.Real = m.Triplets()
	return format.WriteMatrix(path, &entries)
}
