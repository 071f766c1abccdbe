package format

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/matfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/mtx"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// ReadMatrix reads a Matrix Market file, a sparse variable of a MAT-file, or the non-zeros of any array with two axes.
// With no name it takes a MAT-file's only sparse variable.
func ReadMatrix(path, variable string) (*mtx.Matrix, error) {
	m, err := readMatrix(path, Options{Variable: variable, Exact: true})
	return m, input.Failure(path, err)
}

func readMatrix(path string, options Options) (*mtx.Matrix, error) {
	k, _, err := detect(path)
	switch {
	case options.Shape != nil:
	case err != nil:
		return nil, err
	case k == kindMatrix && options.Variable == "":
		return mtx.Read(path)
	case containers[k] != nil:
		if m, err := readSparse(k, path, options.Variable); m != nil || err != nil {
			return m, err
		}
	}
	f, err := Open(path, options)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if len(f.Shape) != 2 {
		return nil, fmt.Errorf("it holds an array of the shape %v, not a matrix", f.Shape)
	}
	a, err := f.All()
	if err != nil {
		return nil, err
	}
	return mtx.FromArray(a)
}

// readSparse returns the named sparse variable, or the only one. It returns nil if there is no such.
func readSparse(k kind, path, name string) (*mtx.Matrix, error) {
	t, err := containers[k](path)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	n, err := t.Find(name)
	if n == nil || err != nil || name != "" && n.Matrix == nil {
		return nil, err
	}
	arrays, err := arraysIn(n)
	if arrays = slices.DeleteFunc(arrays, func(n *tree.Node) bool { return n.Matrix == nil }); len(arrays) == 0 || err != nil {
		return nil, err
	} else if len(arrays) > 1 {
		return nil, fmt.Errorf("it holds several sparse matrices; name the variable to read: %s", list(candidates(arrays)))
	}
	m, err := arrays[0].Matrix()
	return m, arrays[0].Failure(err)
}

// isSparse reports whether what a file would give as an array is stored as a sparse matrix.
func isSparse(k kind, path, name string) bool {
	if containers[k] == nil {
		return k == kindMatrix
	}
	t, err := containers[k](path)
	if err != nil {
		return false
	}
	defer t.Close()
	n, _ := t.Find(name) // reading it gives the error
	if name == "" {
		n, _ = choose(n)
	}
	return n != nil && n.Matrix != nil
}

// openMatrix returns a matrix as an array, with its zeros filled in.
func openMatrix(m *mtx.Matrix, format string) (*dense.File, error) {
	a := &dense.Array{Header: dense.Header{Type: gpu.Float64, Shape: []int{m.Rows, m.Cols}}}
	if m.Imag != nil {
		a.Type = gpu.Complex128
	}
	size, err := a.Size()
	if err == nil {
		a.Data, err = input.Alloc(size)
	}
	if err != nil {
		return nil, fmt.Errorf("it is too large for a dense array: %w", err)
	}
	values, width := dense.View[float64](a.Data), a.Type.Size()/8
	for k, x := range m.Real {
		at := (m.Row[k]*m.Cols + m.Col[k]) * width
		if values[at] += x; m.Imag != nil {
			values[at+1] += m.Imag[k]
		}
	}
	return a.File(format), nil
}

func isMatrixName(path string) bool { return extension(path) == ".mtx" || extension(path) == ".mtx.gz" }

// WriteMatrix replaces path, which ends in .mtx, .mtx.gz or .mat, with a matrix.
func WriteMatrix(path string, m *mtx.Matrix) error {
	if extension(path) == ".mat" {
		return WriteMAT(path, []tree.Value{{Name: soleName, Matrix: m}}, matfile.Options{})
	} else if !isMatrixName(path) {
		return dense.WriteFailure(path, errors.New("the name of a matrix must end in .mtx, .mtx.gz or .mat"))
	}
	return Replace(path, func(w io.Writer) error {
		if extension(path) == ".mtx" {
			return mtx.Write(w, m)
		}
		zip := gzip.NewWriter(w)
		return errors.Join(mtx.Write(zip, m), zip.Close())
	})
}
