package spn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/table"
)

// ErrNoTissues is wrapped by the error for a MAT-file that has no table of tissues.
var ErrNoTissues = errors.New("it has no variable prop with the columns mua, mus, g and n")

// ReadTissues returns the tissues in a CSV file with the columns label, mua, mus, g and n, and perhaps name.
//
// Columns may come in any order and letter case; five with no header are taken in that order. Coefficients are in 1/mm,
// unless their header gives 1/cm or 1/m in brackets, as in "mua (1/cm)", or a row of units under it does.
// Of a MAT-file it reads the variable prop: those five columns, or as in MCX the last four, with a first row for label 0.
// For a table of several wavelengths, use [ReadBands].
func ReadTissues(path string) ([]Tissue, error) {
	bands, err := ReadBands(path)
	if err != nil {
		return nil, err
	} else if len(bands) > 1 {
		return nil, fmt.Errorf("cannot read tissues from %s: it has %d wavelengths; use ReadBands", path, len(bands))
	}
	return bands[0].Tissues, nil
}

// ReadBands is [ReadTissues] for a table that may also have the columns wavelength, and strength for the source's spectrum.
// It returns a band for each wavelength, in rising order, or one if there is no such column.
func ReadBands(path string) ([]Band, error) {
	read := table.Read
	if strings.EqualFold(filepath.Ext(path), ".mat") {
		read = readProp
	}
	t, err := read(path)
	if err != nil {
		return nil, err
	}
	bands, err := bandsIn(t)
	if err != nil {
		return nil, fmt.Errorf("cannot read tissues from %s: %w", path, err)
	}
	return bands, nil
}

func readProp(path string) (*table.Table, error) {
	all, err := files.Variables(path)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(v files.Variable) bool {
		return (v.Name == "prop" || strings.HasSuffix(v.Name, ".prop")) && len(v.Shape) == 2 && (v.Shape[1] == 4 || v.Shape[1] == 5)
	})
	if i < 0 {
		return nil, fmt.Errorf("cannot read tissues from %s: %w", path, ErrNoTissues)
	}
	numbers, err := files.Numbers(path, all[i].Name)
	t := table.New("label", "mua", "mus", "g", "n")
	for row := range slices.Chunk(numbers, all[i].Shape[1]) {
		if len(row) == 4 {
			row = append([]float64{float64(t.Len())}, row...)
		}
		t.Add(row[0], row[1], row[2], row[3], row[4])
	}
	return t, err
}

// columnsOf returns the columns of the given names, or of a table with no header and as many columns, those.
func columnsOf(t *table.Table, names ...string) ([][]float64, error) {
	if numbered := strings.Fields("1 2 3 4 5")[:len(names)]; slices.Equal(t.Names(), numbered) {
		names = numbered
	}
	columns := make([][]float64, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = t.Floats(name); err != nil {
			return nil, err
		}
	}
	if t.Len() == 0 {
		return nil, errors.New("the table has no rows")
	}
	return columns, nil
}

// optional returns a column, or zeros if there is none.
func optional[T any](t *table.Table, name string, column func(string) ([]T, error)) ([]T, error) {
	if !t.Has(name) {
		return make([]T, t.Len()), nil
	}
	return column(name)
}

func bandsIn(t *table.Table) (bands []Band, err error) {
	columns, err := columnsOf(t, "label", "mua", "mus", "g", "n")
	if err != nil {
		return nil, err
	}
	const units = "1/mm, 1/cm or 1/m"
	var failed [5]error
	var absorptionUnit, scatteringUnit float64
	var wavelengths, strengths []float64
	var titles []string
	absorptionUnit, failed[0] = unitOf(t, "mua", units)
	scatteringUnit, failed[1] = unitOf(t, "mus", units)
	wavelengths, failed[2] = optional(t, "wavelength", t.Floats)
	strengths, failed[3] = optional(t, "strength", t.Floats)
	titles, failed[4] = optional(t, "name", t.Strings)
	if err := cmp.Or(failed[:]...); err != nil {
		return nil, err
	}
	for i, label := range columns[0] {
		k, known := slices.BinarySearchFunc(bands, wavelengths[i], func(b Band, w float64) int { return cmp.Compare(b.Wavelength, w) })
		if !known {
			bands = slices.Insert(bands, k, Band{Wavelength: wavelengths[i], Strength: strengths[i]})
		}
		switch {
		case label != math.Trunc(label) || math.Abs(label) > 1<<53:
			return nil, fmt.Errorf("row %d has the label %g; want a whole number", i+1, label)
		case !(wavelengths[i] >= 0):
			return nil, fmt.Errorf("row %d has the wavelength %g", i+1, wavelengths[i])
		case strengths[i] != bands[k].Strength || t.Has("strength") && !(strengths[i] > 0):
			return nil, fmt.Errorf("row %d has the strength %g; want one above 0, and the same for all rows of a wavelength", i+1, strengths[i])
		}
		bands[k].Tissues = append(bands[k].Tissues, Tissue{int(label), titles[i], columns[1][i] / absorptionUnit, columns[2][i] / scatteringUnit, columns[3][i], columns[4][i]})
	}
	return bands, nil
}

// scaledUnit matches a unit with a factor or a power, such as 0.01/mm or mm^-2.
var scaledUnit = regexp.MustCompile(`[02-9²³%]|11|\.1`)

// unitOf returns the mm in the length that a column's header names.
func unitOf(t *table.Table, column, wanted string) (float64, error) {
	for _, header := range t.Names() {
		if !table.New(header).Has(column) {
			continue
		}
		_, unit, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(header, "[", "(")), "(")
		letters := strings.Join(strings.FieldsFunc(strings.ReplaceAll(unit, "per", ""), func(r rune) bool { return !unicode.IsLetter(r) }), "")
		if mm, known := map[string]float64{"": 1, "mm": 1, "cm": 10, "m": 1000}[letters]; known && !scaledUnit.MatchString(unit) {
			return mm, nil
		}
		return 0, fmt.Errorf("the column %.40q has an unknown unit; want %s", header, wanted)
	}
	return 1, nil
}
