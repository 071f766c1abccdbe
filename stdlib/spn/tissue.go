package spn

import (
	"fmt"
	"slices"
	"strings"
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
