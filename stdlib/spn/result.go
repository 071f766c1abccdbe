package spn

import (
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
)

// Light says where the light went. The first index of each field is the source.
type Light struct {
	// Fluence is the power through a small ball over the area of its cross-section, at each node, in 1/mm².
	// That of SPN can dip below 0 next to a point source, and where elements are too coarse for a tissue.
	Fluence [][]float64
	// Exitance is the power that leaves the skin per area, at each node, in 1/mm². It is 0 at nodes off the skin.
	Exitance [][]float64
	// Readings is the source-to-detector matrix, in 1/mm².
	Readings [][]float64

	// Escape and Absorbed are the shares of the source's power that leave through the skin, and that do not.
	Escape, Absorbed []float64
	// AbsorbedIn splits Absorbed among the result's Tissues.
	AbsorbedIn [][]float64
}

// A Result is the light of every source. It is in host memory, like the mesh.
type Result struct {
	Light
	// Errors holds the standard error of each value, if they come from photons. It is nil for SPN.
	Errors *Light
	// Phase holds, for modulated light, how far each value lags behind its source, in radians from -π to π.
	Phase *Light

	// Method says how [Solve] chose to work, and why. Uncertainty is then the share by which the escape may be off:
	// two standard errors for Monte Carlo, and for SPN its gap from Monte Carlo and two standard errors of that.
	Method      string
	Uncertainty float64

	Bands      []*Result // the light of each of the options' Bands, at the strength 1
	Excitation *Result   // the light that excites the options' Dye

	Unit      string       // of Fluence, Exitance and Readings
	Power     []float64    // of each source: 1, except for a nodal one, for bands and for fluorescence
	Places    [][3]float64 // of each source: its centre, or where a beam enters; zero for a nodal one
	Reflected []float64    // the share of a beam that the skin turns away; it is not part of Escape
	// Imbalance is Escape + Absorbed + Reflected - 1, where each was found by itself. For Solve it is about the residual,
	// and for MonteCarlo it is the noise of the roulette. Modulated light does not balance, and has 0.
	Imbalance []float64
	Tissues   []Tissue // those in the mesh, by rising label

	Order      int     // of SPN, or 0 for Monte Carlo
	Iterations int     // of SPN: the most that any source took
	Residual   float64 // of SPN: no source's relative residual is larger
	Photons    int     // of Monte Carlo, for each source

	Warnings []string // what the user should know before trusting the numbers

	mesh *mesh.Mesh
}

// String returns a summary on one line, and then the method and the warnings.
func (r *Result) String() string {
	if len(r.Escape) == 0 {
		return "no light"
	}
	method, spread := fmt.Sprintf("SP%d after %d iterations", r.Order, r.Iterations), ""
	if r.Errors != nil {
		method, spread = fmt.Sprintf("Monte Carlo with %d photons", r.Photons), fmt.Sprintf(" ± %.2g", r.Errors.Escape[0])
	}
	if len(r.Escape) > 1 {
		method += fmt.Sprintf(", of the first of %d sources", len(r.Escape))
	}
	text := fmt.Sprintf("%s: %.6g%s escapes and %.6g is absorbed, which balances to %.1g", method, r.Escape[0], spread, r.Absorbed[0], math.Abs(r.Imbalance[0]))
	if r.Phase != nil {
		text = fmt.Sprintf("%s: what escapes has the amplitude %.6g, and lags by %.4g radians", method, r.Escape[0], r.Phase.Escape[0])
	}
	if r.Method != "" {
		text += fmt.Sprintf("\n%s Trust the escape to %.2g%%.", r.Method, 100*r.Uncertainty)
	}
	return warned(text, r.Warnings)
}

func warned(text string, warnings []string) string {
	for _, warning := range warnings {
		text += "\nWarning: " + warning
	}
	return text
}

// Mesh returns the mesh with one source's light as the node fields "fluence" and "exitance", to show or to write.
// A Monte Carlo result also gives "fluence_error" and "exitance_error", and modulated light "fluence_phase" and "exitance_phase".
// It panics if there is no such source.
func (r *Result) Mesh(source int) *mesh.Mesh {
	if source < 0 || source >= len(r.Fluence) {
		raw.Failf("spn: there is no source %d among %d; they count from 0", source, len(r.Fluence))
	}
	m := r.mesh.WithNodeField("fluence", r.Fluence[source]).WithNodeField("exitance", r.Exitance[source])
	if r.Errors != nil {
		m = m.WithNodeField("fluence_error", r.Errors.Fluence[source]).WithNodeField("exitance_error", r.Errors.Exitance[source])
	}
	if r.Phase != nil {
		m = m.WithNodeField("fluence_phase", r.Phase.Fluence[source]).WithNodeField("exitance_phase", r.Phase.Exitance[source])
	}
	return m
}

// A tally is one source's row of each field of Light.
type tally struct {
	fluence, exitance, readings, absorbedIn []float64
	totals                                  []float64 // escape and absorbed
}

func (x *experiment) newTally() tally {
	n := len(x.mesh.Nodes)
	return tally{make([]float64, n), make([]float64, n), make([]float64, len(x.probes)), make([]float64, len(x.tissues)), make([]float64, 2)}
}

func (t tally) parts() [5][]float64 {
	return [5][]float64{t.fluence, t.exitance, t.readings, t.absorbedIn, t.totals}
}

func (l *Light) add(t tally) {
	l.Fluence, l.Exitance, l.Readings = append(l.Fluence, t.fluence), append(l.Exitance, t.exitance), append(l.Readings, t.readings)
	l.Escape, l.Absorbed, l.AbsorbedIn = append(l.Escape, t.totals[0]), append(l.Absorbed, t.totals[1]), append(l.AbsorbedIn, t.absorbedIn)
}

// of returns a source's row, on the same memory but for its totals.
func (l *Light) of(source int) tally {
	return tally{l.Fluence[source], l.Exitance[source], l.Readings[source], l.AbsorbedIn[source], []float64{l.Escape[source], l.Absorbed[source]}}
}

func (t tally) clone() tally {
	return tally{slices.Clone(t.fluence), slices.Clone(t.exitance), slices.Clone(t.readings), slices.Clone(t.absorbedIn), slices.Clone(t.totals)}
}

// combined returns the tally whose every value is f of those of two.
func combined(a, b tally, f func(a, b float64) float64) tally {
	t := a.clone()
	for k, values := range t.parts() {
		for i, other := range b.parts()[k] {
			values[i] = f(values[i], other)
		}
	}
	return t
}

// measure fills t. integral gives, for a source of power 1, the fluence or the exitance integrated over a run's part of
// its node's hat function.
func (x *experiment) measure(t tally, power float64, integral func(node int, run int32) float64) {
	chunk := max(8192, 8*len(x.tissues))
	sums := make([][]float64, (len(t.fluence)+chunk-1)/chunk)
	parallel.For(len(t.fluence), chunk, func(lo, hi int) {
		byKind := make([]float64, 2*len(x.tissues))
		for node := lo; node < hi; node++ {
			var light, measure [2]float64
			for run := x.rows[node]; run < x.rows[node+1]; run++ {
				kind, value := x.kinds[run], integral(node, run)
				byKind[kind] += value
				light[kind&1] += value
				measure[kind&1] += x.measures[run]
			}
			if measure[0] > 0 {
				t.fluence[node] = power * light[0] / measure[0]
			}
			if measure[1] > 0 {
				t.exitance[node] = power * light[1] / measure[1]
			}
		}
		sums[lo/chunk] = byKind
	})
	clear(t.absorbedIn)
	clear(t.totals)
	for _, byKind := range sums {
		for i, tissue := range x.tissues {
			absorbed := tissue.Absorption * byKind[2*i]
			t.absorbedIn[i], t.totals[0], t.totals[1] = t.absorbedIn[i]+absorbed, t.totals[0]+byKind[2*i+1], t.totals[1]+absorbed
		}
	}
	for i, p := range x.probes {
		t.readings[i] = p.read(t.exitance)
	}
}

func (x *experiment) newResult() *Result {
	return &Result{Unit: "1/mm²", Tissues: append([]Tissue(nil), x.tissues...), mesh: x.mesh}
}

func (r *Result) record(e emission, t tally) {
	r.add(t)
	r.Power, r.Places, r.Reflected = append(r.Power, e.power), append(r.Places, e.at), append(r.Reflected, e.reflected)
	r.Imbalance = append(r.Imbalance, t.totals[0]+t.totals[1]+e.reflected-1)
}
