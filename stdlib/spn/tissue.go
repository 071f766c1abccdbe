package spn

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gopherscope/gopherscope/stdlib/table"
)

// A Tissue is the optical properties of the tetrahedra that have one label.
type Tissue struct {
	Label      int
	Name       string  // for messages; it may be empty
	Absorption float64 // μa, 1/mm
	Scattering float64 // μs, 1/mm: not the reduced coefficient μs (1 - g)
	Anisotropy float64 // g, the mean cosine of the scattering angle
	Index      float64 // n, the refractive index over that of the surroundings: from 1 to 3
}

// MouseTissues returns the paper's Table 1, for light of 650 nm, with the labels of phantom.Mouse.
func MouseTissues() []Tissue {
	return []Tissue{
		{1, "muscle", 0.11636, 4.6735, 0.9, 1.37},
		{2, "liver", 0.47078, 6.999, 0.9, 1.37},
		{3, "lung", 0.26296, 36.818, 0.94, 1.37},
		{4, "heart", 0.07859, 6.7104, 0.85, 1.37},
		{5, "kidney", 0.08811, 16.846, 0.86, 1.37},
		{6, "stomach", 0.01504, 18.497, 0.92, 1.37},
	}
}

// title names the tissue in a message.
func (t Tissue) title() string {
	if t.Name == "" {
		return fmt.Sprint("label ", t.Label)
	}
	return fmt.Sprintf("label %d (%.40q)", t.Label, t.Name)
}

// transport is μa + μs (1 - g), the inverse of the transport mean free path.
func (t Tissue) transport() float64 { return t.Absorption + t.Scattering*(1-t.Anisotropy) }

const (
	highestIndex       = 3   // as far as the boundary matrix is known to be positive definite
	highestCoefficient = 1e6 // a free path of a nanometre
)

func (t Tissue) check() error {
	var fault string
	switch {
	case !(t.Absorption >= 0 && t.Absorption <= highestCoefficient):
		fault = fmt.Sprintf("the absorption mua = %g; want from 0 to %g, in 1/mm", t.Absorption, highestCoefficient)
	case !(t.Scattering >= 0 && t.Scattering <= highestCoefficient):
		fault = fmt.Sprintf("the scattering mus = %g; want from 0 to %g, in 1/mm", t.Scattering, highestCoefficient)
	case t.Absorption+t.Scattering == 0:
		fault = "mua = mus = 0; a clear tissue needs a little of either"
	case !(t.Anisotropy > -1 && t.Anisotropy < 1):
		fault = fmt.Sprintf("the anisotropy g = %g; want it above -1 and below 1", t.Anisotropy)
	case !(t.Index >= 1 && t.Index <= highestIndex):
		fault = fmt.Sprintf("the refractive index n = %g; want from 1 to %d, such as 1.37", t.Index, highestIndex)
	default:
		return nil
	}
	return fmt.Errorf("the tissue of %s has %s", t.title(), fault)
}

// tissuesFor returns the tissue of each of the model's labels. Those of other labels are not checked: tables often have
// a row for the air outside.
func (m *Model) tissuesFor(given []Tissue) ([]Tissue, error) {
	if m.mesh.Labels == nil {
		if len(given) != 1 {
			return nil, fmt.Errorf("the mesh has no labels, so it wants one tissue; there are %d", len(given))
		}
		return given, given[0].check()
	}
	tissues, found := make([]Tissue, len(m.labels)), make([]bool, len(m.labels))
	for _, t := range given {
		i, used := slices.BinarySearch(m.labels, t.Label)
		if !used {
			continue
		}
		if found[i] {
			return nil, fmt.Errorf("label %d has two tissues", t.Label)
		}
		if err := t.check(); err != nil {
			return nil, err
		}
		tissues[i], found[i] = t, true
	}
	var missing []string
	for i, label := range m.labels {
		if !found[i] {
			missing = append(missing, fmt.Sprint("label ", label))
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("there is no tissue for %s of the mesh", listed(missing))
	}
	return tissues, nil
}

// ReadTissues returns the tissues in a CSV file with the columns label, mua, mus, g and n, and perhaps name.
//
// Columns may come in any order and letter case; five with no header are taken in that order. Coefficients are in 1/mm,
// unless their header gives 1/cm or 1/m in brackets, as in "mua (1/cm)", or a row of units under it does.
func ReadTissues(path string) ([]Tissue, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	tissues, err := tissuesIn(t)
	if err != nil {
		return nil, fmt.Errorf("cannot read tissues from %s: %w", path, err)
	}
	return tissues, nil
}

func tissuesIn(t *table.Table) ([]Tissue, error) {
	names := []string{"label", "mua", "mus", "g", "n"}
	if numbered := []string{"1", "2", "3", "4", "5"}; slices.Equal(t.Names(), numbered) {
		names = numbered
	}
	labels, err := t.Ints(names[0])
	var columns [4][]float64
	for i := range columns {
		var failed error
		columns[i], failed = t.Floats(names[i+1])
		err = cmp.Or(err, failed)
	}
	if err != nil {
		return nil, err
	}
	if len(labels) == 0 {
		return nil, errors.New("the table has no rows")
	}
	absorptionUnit, err := unitOf(t, "mua")
	scatteringUnit, failed := unitOf(t, "mus")
	if err = cmp.Or(err, failed); err != nil {
		return nil, err
	}
	titles, _ := t.Strings("name") // the column is optional
	tissues := make([]Tissue, len(labels))
	for i, label := range labels {
		tissues[i] = Tissue{label, "", columns[0][i] / absorptionUnit, columns[1][i] / scatteringUnit, columns[2][i], columns[3][i]}
		if titles != nil {
			tissues[i].Name = titles[i]
		}
	}
	return tissues, nil
}

// scaledUnit matches a unit with a factor or a power, such as 0.01/mm or mm^-2.
var scaledUnit = regexp.MustCompile(`[02-9²³%]|11|\.1`)

// unitOf returns the mm in the length that a column's header names.
func unitOf(t *table.Table, column string) (float64, error) {
	for _, header := range t.Names() {
		if !table.New(header).Has(column) {
			continue
		}
		_, unit, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(header, "[", "(")), "(")
		letters := strings.Join(strings.FieldsFunc(strings.ReplaceAll(unit, "per", ""), func(r rune) bool { return !unicode.IsLetter(r) }), "")
		if mm, known := map[string]float64{"": 1, "mm": 1, "cm": 10, "m": 1000}[letters]; known && !scaledUnit.MatchString(unit) {
			return mm, nil
		}
		return 0, fmt.Errorf("the column %.40q has an unknown unit; want 1/mm, 1/cm or 1/m", header)
	}
	return 1, nil
}

// listed joins the first few items as a sentence would.
func listed(items []string) string {
	const most = 8
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprint(len(items)-most, " more"))
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
