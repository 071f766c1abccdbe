// Package mtx reads and writes Matrix Market files, as defined at https://math.nist.gov/MatrixMarket/formats.html.
package mtx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A Matrix is a list of entries, whose indices count from 0. Entries in the same place add up.
type Matrix struct {
	Rows, Cols int
	Row, Col   []int
	Real, Imag []float64 // Imag is nil unless the matrix is complex
}

func (m *Matrix) add(i, j int, value complex128) {
	m.Row, m.Col, m.Real = append(m.Row, i), append(m.Col, j), append(m.Real, real(value))
	if m.Imag != nil {
		m.Imag = append(m.Imag, imag(value))
	}
}

// FromArray returns the entries of an array with two axes that are not 0.
func FromArray(a *dense.Array) (*Matrix, error) {
	m, width := &Matrix{Rows: a.Shape[0], Cols: a.Shape[1]}, 1
	if dense.IsComplex(a.Type) {
		m.Imag, width = []float64{}, 2
	}
	for i := range min(m.Rows, len(a.Data)) {
		row := dense.Numbers[float64](a.Data[i*len(a.Data)/m.Rows:][:len(a.Data)/m.Rows], dense.Part(a.Type))
		for j := range m.Cols {
			var parts [2]float64
			if copy(parts[:width], row[j*width:]); parts != [2]float64{} {
				m.add(i, j, complex(parts[0], parts[1]))
			}
		}
		if err := input.Check(entryBytes * int64(len(m.Real))); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Value returns the value of entry k.
func (m *Matrix) Value(k int) complex128 {
	if m.Imag == nil {
		return complex(m.Real[k], 0)
	}
	return complex(m.Real[k], m.Imag[k])
}

// NonZeros returns the number of places whose entries do not add up to 0.
func (m *Matrix) NonZeros() int {
	type entry struct{ row, col, k int }
	entries := make([]entry, len(m.Real))
	for k := range entries {
		entries[k] = entry{m.Row[k], m.Col[k], k}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(a.col-b.col, a.row-b.row, a.k-b.k) })
	count, sum := 0, complex128(0)
	for i, e := range entries {
		sum += m.Value(e.k)
		if i+1 == len(entries) || entries[i+1].row != e.row || entries[i+1].col != e.col {
			if sum != 0 {
				count++
			}
			sum = 0
		}
	}
	return count
}

// Matches reports whether text that starts with head is a Matrix Market file.
func Matches(head []byte) bool {
	head = bytes.TrimSpace(head)
	return bytes.HasPrefix(head, []byte("%")) && bytes.HasPrefix(bytes.ToLower(bytes.TrimLeft(head, "% ")), []byte("matrixmarket"))
}

// entryBytes is the memory that an entry needs, with room for its slices to grow.
const entryBytes = 48

type banner struct {
	vector, coordinate bool
	numbers            int // in each value
	symmetry           string
}

// Read reads a file, which may be gzipped. It expands a symmetry, and leaves out the zeros of a dense array.
func Read(path string) (*Matrix, error) {
	s, err := input.Scan(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	b, err := readBanner(s)
	if err != nil {
		return nil, err
	}
	m, count := readSize(s, b)
	if b.numbers == 2 {
		m.Imag = []float64{}
	}
	if s.Err() == nil {
		readEntries(s, b, m, count)
	}
	if s.Fields('%') != nil {
		s.Failf("there are more entries than the %d in the header", count)
	}
	return m, s.Err()
}

func readBanner(s *input.Scanner) (b banner, err error) {
	s.More()
	line, _ := s.Line()
	if !Matches(line) {
		s.Fail(errors.New("it does not start with %%MatrixMarket"))
		return b, s.Err()
	}
	words := append(strings.Fields(strings.ToLower(strings.TrimLeft(string(line), "% "))), "general")
	if len(words) >= 5 {
		numbers, known := map[string]int{"pattern": 0, "real": 1, "double": 1, "integer": 1, "unsigned-integer": 1, "complex": 2}[words[3]]
		b = banner{words[1] == "vector", words[2] == "coordinate", numbers, words[4]}
		if known && (b.vector || words[1] == "matrix") && (b.coordinate || words[2] == "array" && numbers > 0) &&
			slices.Contains([]string{"general", "symmetric", "skew-symmetric", "hermitian"}, b.symmetry) {
			return b, nil
		}
	}
	return b, fmt.Errorf("its first line is %.80q; want one like %q", line, "%%MatrixMarket matrix coordinate real general")
}

// readSize returns the empty matrix and the number of entries that follow.
func readSize(s *input.Scanner, b banner) (m *Matrix, count int) {
	m = new(Matrix)
	fields := s.Fields('%')
	if fields == nil {
		s.Fail(input.ErrCutOff)
		return m, 0
	}
	if b.vector {
		fields = slices.Insert(fields, 1, []byte("1"))
	}
	if want := map[bool]int{true: 3, false: 2}[b.coordinate]; len(fields) != want {
		s.Failf("want %d sizes, have %d", want, len(fields))
		return m, 0
	}
	m.Rows, m.Cols = s.AsCount(fields[0]), s.AsCount(fields[1])
	if b.symmetry != "general" && m.Rows != m.Cols {
		s.Failf("a %s matrix cannot be %d by %d", b.symmetry, m.Rows, m.Cols)
	}
	if b.coordinate {
		count = s.AsCount(fields[2])
	} else {
		all, err := input.Product(m.Rows, m.Cols)
		s.Fail(err)
		switch count = int(all); b.symmetry {
		case "symmetric", "hermitian":
			count = (count + m.Rows) / 2
		case "skew-symmetric":
			count = (count - m.Rows) / 2
		}
	}
	size, err := input.Product(count, entryBytes)
	s.Fail(cmp.Or(err, input.Check(size)))
	return m, count
}

func readEntries(s *input.Scanner, b banner, m *Matrix, count int) {
	indices := 0
	if b.coordinate {
		indices = map[bool]int{true: 1, false: 2}[b.vector]
	}
	top := func(col int) int { // the first row of a column that a dense array stores
		return map[string]int{"general": 0, "symmetric": col, "hermitian": col, "skew-symmetric": col + 1}[b.symmetry]
	}
	i, j := top(0)-1, 0
	var fields [][]byte
	for k := 0; k < count && s.Err() == nil; k++ {
		if len(fields) == 0 {
			if fields = s.Fields('%'); fields == nil {
				s.Fail(fmt.Errorf("%w: it holds %d of its %d entries", input.ErrCutOff, k, count))
				return
			}
		}
		want := indices + b.numbers
		if len(fields) < want || len(fields) > want && b.coordinate {
			s.Failf("want %d numbers in an entry, have %d", want, len(fields))
			return
		}
		if b.coordinate {
			if i, j = s.AsInt(fields[0])-1, 0; !b.vector {
				j = s.AsInt(fields[1]) - 1
			}
			if i < 0 || i >= m.Rows || j < 0 || j >= m.Cols {
				s.Failf("the entry (%d, %d) is outside the matrix, which is %d by %d and counts from 1", i+1, j+1, m.Rows, m.Cols)
			}
		} else if i++; i == m.Rows {
			j++
			i = top(j)
		}
		parts := [2]float64{1, 0}
		for p := range b.numbers {
			parts[p] = s.AsFloat(fields[indices+p])
		}
		fields = fields[want:]
		if value := complex(parts[0], parts[1]); b.coordinate || value != 0 {
			m.addWithMirror(i, j, value, b.symmetry)
		}
	}
	if len(fields) > 0 {
		s.Failf("there are more entries than the %d in the header", count)
	}
}

func (m *Matrix) addWithMirror(i, j int, value complex128, symmetry string) {
	m.add(i, j, value)
	switch {
	case i == j:
	case symmetry == "symmetric":
		m.add(j, i, value)
	case symmetry == "skew-symmetric":
		m.add(j, i, -value)
	case symmetry == "hermitian":
		m.add(j, i, complex(real(value), -imag(value)))
	}
}

// Write writes a matrix as general coordinates, with every digit of its values.
func Write(w io.Writer, m *Matrix) error {
	field := "real"
	if m.Imag != nil {
		field = "complex"
	}
	_, err := fmt.Fprintf(w, "%%%%MatrixMarket matrix coordinate %s general\n%d %d %d\n", field, m.Rows, m.Cols, len(m.Real))
	var line []byte
	for k := 0; k < len(m.Real) && err == nil; k++ {
		line = strconv.AppendInt(line[:0], int64(m.Row[k]+1), 10)
		line = strconv.AppendInt(append(line, ' '), int64(m.Col[k]+1), 10)
		line = strconv.AppendFloat(append(line, ' '), m.Real[k], 'g', -1, 64)
		if m.Imag != nil {
			line = strconv.AppendFloat(append(line, ' '), m.Imag[k], 'g', -1, 64)
		}
		line = append(line, '\n')
		_, err = w.Write(line)
	}
	return err
}
