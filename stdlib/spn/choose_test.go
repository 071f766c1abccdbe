package spn

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestRefinementReachesTheClosedForm(t *testing.T) {
	// A ball whose skin is fine and whose inside is not: the nodes are moved out along their radii.
	body := mesh.Ball(5, 6)
	for i, p := range body.Nodes {
		if r := tetra.Distance(p, tetra.Point{}); r > 0 {
			scale := math.Sqrt(5 / r)
			body.Nodes[i] = tetra.Point{scale * p[0], scale * p[1], scale * p[2]}
		}
	}
	m, radius := modelOn(gpu.CPU(), body), math.Cbrt(body.Volume()*3/4/math.Pi)
	for _, tissue := range []Tissue{paperTissue, {Absorption: 0.1, Scattering: 3, Anisotropy: 0.5, Index: 1.5}} {
		_, exitance := newClosedForm(tissue, 2).sphere(skinTerm(tissue.Index, 2), radius)
		o, want := Options{Tissues: []Tissue{tissue}, Sources: []Source{Point(0, 0, 0)}}, 4*math.Pi*radius*radius*exitance
		f := must(refine(t.Context(), m, o))
		f.halved.coarsen(f.light, f.body, m.mesh)
		o.Order = 3
		before, after := must(Solve(t.Context(), m, o)).Escape[0]/want-1, f.light.Escape[0]/want-1
		t.Logf("from %.3f to %.3f on %d nodes, with the estimate %.3f", before, after, len(f.mesh.Nodes), f.estimate)
		if math.Abs(before) < 2*elementsShare || math.Abs(after) > elementsShare || f.estimate > elementsShare {
			t.Errorf("the error goes from %.3g to %.3g, and is estimated at %.3g", before, after, f.estimate)
		}
		volumes, areas := m.covered()
		near(t, "the escape from the user's mesh", floats.Dot(areas, f.light.Exitance[0]), f.light.Escape[0], 1e-12)
		near(t, "what it absorbs", tissue.Absorption*floats.Dot(volumes, f.light.Fluence[0]), f.light.Absorbed[0], 1e-12)
	}
}

func TestRefinementKeepsEverySourceAndDetector(t *testing.T) {
	body := mesh.Box(12, 12, 12, 3)
	body.Labels = slices.Repeat([]int{4}, len(body.Tets))
	density := make([]float64, len(body.Nodes))
	density[62] = 2
	m, o := modelOn(gpu.CPU(), body), Options{
		Tissues: []Tissue{{4, "", 0.02, 2, 0.5, 1.3}}, Detectors: []Detector{{At: [3]float64{6, 6, 13}, Radius: 2}},
		Sources: []Source{Nodal(density), InOrgan(4, 1), Beam([3]float64{6, 6, 1}, [3]float64{0, 0, 1})},
	}
	f := must(refine(t.Context(), m, o))
	sharp, halved, err := must(newExperiment(t.Context(), m, o, false)).sharpened(t.Context(), o)
	must(0, err)
	walked := must(sharp.follow(t.Context(), 60_000, 0))
	halved.coarsen(walked, sharp.body, m.mesh)
	_, areas := m.covered()
	near(t, "the escape from the user's mesh", floats.Dot(areas, walked.Exitance[1]), walked.Escape[1], 1e-12)
	nearAll(t, "the powers", f.light.Power, walked.Power, 1e-10)
	for i := range o.Sources {
		const model = 0.05
		agrees(t, "the escape", walked.Escape[i], walked.Errors.Escape[i], f.light.Escape[i], 0, model*walked.Escape[i])
		agrees(t, "the reading", walked.Readings[i][0], walked.Errors.Readings[i][0], f.light.Readings[i][0], 0, model*walked.Readings[i][0])
	}
	if f.halved == nil || f.light.Places[2] != [3]float64{6, 6, 0} {
		t.Errorf("%d nodes were added, and the sources are at %v", len(f.halved), f.light.Places)
	}
}

func TestTheDefaultChoosesItsMethod(t *testing.T) {
	body := mesh.Box(12, 12, 12, 3)
	for _, c := range body.Centroids() {
		body.Labels = append(body.Labels, 1+numeric.Bit(c[0] > 9))
	}
	m, soft := modelOn(gpu.CPU(), body), Tissue{1, "", 0.05, 1.5, 0, 1.37}
	dark := Tissue{1, "", 1, 0.25, 0, 1.37}
	for want, tissues := range map[string][]Tissue{
		"SP3 was chosen":          {soft, {2, "", 0.02, 1, 0, 1.37}},
		`clear tissue: label 2 (`: {dark, {2, "CSF", 0.0004, 0.009, 0.89, 1.37}},
		"differ in n":             {dark, {2, "", 1, 0.25, 0, 1}},
		"body is small":           {{1, "", 0.2, 0.3, 0, 1}, {2, "", 0.2, 0.3, 0, 1}},
		"sample of photons.":      {dark, {2, "", 1, 0.25, 0, 1.37}},
	} {
		o := Options{Tissues: tissues, Sources: []Source{Point(6, 6, 4)}}
		if tissues[0] == dark {
			o.Sources[0] = Point(6, 6, 0.5)
		}
		r := must(Solve(t.Context(), m, o))
		o.Seed, o.Photons = 99, 100_000
		walked := must(MonteCarlo(t.Context(), m, o))
		t.Log(r)
		agrees(t, want, r.Escape[0], 0, walked.Escape[0], walked.Errors.Escape[0], r.Uncertainty*walked.Escape[0])
		if !strings.Contains(r.String(), want) || r.Uncertainty > 0.1 || len(r.Fluence[0]) != len(body.Nodes) || r.Warnings != nil || (r.Order == 3) != (r.Errors == nil) {
			t.Errorf("want %q, got %v", want, r)
		}
	}
}

func TestABeamOnAThinPartTakesMonteCarlo(t *testing.T) {
	beam := Beam([3]float64{0.1, 6, 0}, [3]float64{-1, 0, 1}) // it leaves by the side within a transport mean free path
	o := Options{Tissues: []Tissue{{0, "", 1, 0.25, 0, 1}}, Sources: []Source{beam}}
	r := must(Solve(t.Context(), modelOn(gpu.CPU(), mesh.Box(12, 12, 12, 3)), o))
	if r.Errors == nil || !strings.Contains(r.Method, "thinner than the transport mean free path") {
		t.Errorf("got %v", r)
	}
}

func TestModulatedLightInASphere(t *testing.T) {
	const frequency, radius = 5e8, 10
	tissue := Tissue{Absorption: 0.01, Scattering: 10, Anisotropy: 0.9, Index: 1.4}
	absorption := complex(tissue.Absorption, 2*math.Pi*frequency*1.4/2.99792458e11)
	diffusion, b := 1/(3*(absorption+1)), complex(skinTerm(1.4, 1)[0][0], 0)
	k := cmplx.Sqrt(absorption / diffusion)
	falling, rising := cmplx.Exp(-k*radius), cmplx.Sinh(k*radius)
	share := -(diffusion*(-k-1./radius) + b) * falling / (diffusion*(k*cmplx.Cosh(k*radius)-rising/radius) + b*rising)
	escape := radius * b * (falling + share*rising) / diffusion

	r := must(Solve(t.Context(), modelOn(gpu.CPU(), mesh.Ball(radius, 10)), Options{
		Order: 1, Frequency: frequency, Tissues: []Tissue{tissue}, Sources: []Source{Point(0, 0, 0)}, Detectors: []Detector{{At: [3]float64{0, 0, radius}, Radius: 4}},
	}))
	t.Log(r, "against", cmplx.Abs(escape), -cmplx.Phase(escape))
	const elements = 0.01
	near(t, "the amplitude", r.Escape[0]/cmplx.Abs(escape), 1, elements)
	near(t, "the phase", r.Phase.Escape[0]/-cmplx.Phase(escape), 1, elements)
	near(t, "a reading's phase", r.Phase.Readings[0][0]/-cmplx.Phase(escape), 1, elements)
}

// Slow modulation lags by ω times the mean time of flight, which is also how fast the light falls with absorption.
func TestTheLagIsTheMeanTimeOfFlight(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		m := modelOn(d, mesh.Ball(3, 2))
		for _, order := range []int{3, 5} {
			const frequency, step = 1e6, 1e-6
			o := Options{Order: order, Tolerance: 1e-12, Tissues: []Tissue{paperTissue}, Sources: []Source{Point(0, 1, 0)}}
			steady := must(Solve(t.Context(), m, o)).Escape[0]
			o.Frequency = frequency
			r := must(Solve(t.Context(), m, o))
			o.Frequency, o.Tissues[0].Absorption = 0, paperTissue.Absorption+step
			path := math.Log(steady/must(Solve(t.Context(), m, o)).Escape[0]) / step
			near(t, "the lag", r.Phase.Escape[0]/(2*math.Pi*frequency*path*paperTissue.Index/2.99792458e11), 1, 1e-4)
			near(t, "the amplitude", r.Escape[0]/steady, 1, 1e-6)
		}
	})
}

func TestModulatedLightByDefault(t *testing.T) {
	o := Options{Frequency: 2e8, Tissues: []Tissue{{0, "", 0.05, 1.5, 0, 1.37}}, Sources: []Source{Point(6, 6, 6)}}
	r := must(Solve(t.Context(), modelOn(gpu.CPU(), mesh.Box(12, 12, 12, 3)), o))
	o.Order = 3
	fine := must(Solve(t.Context(), modelOn(gpu.CPU(), mesh.Box(12, 12, 12, 0.5)), o))
	near(t, "the amplitude", r.Escape[0]/fine.Escape[0], 1, elementsShare)
	near(t, "the phase", r.Phase.Escape[0]/fine.Phase.Escape[0], 1, elementsShare)
	if phases := r.Mesh(0).NodeFields["fluence_phase"]; len(phases) != 125 || !(phases[62] > 0 && phases[62] < phases[0]) {
		t.Errorf("the phases are %v", phases)
	}
	o.Order, o.Tissues[0].Scattering = 0, 0.01
	_, err := Solve(t.Context(), modelOn(gpu.CPU(), mesh.Box(12, 12, 12, 3)), o)
	says(t, err, "only SPN gives modulated light", "nearly clear")
}

func TestBandsAddUp(t *testing.T) {
	m, red, green := modelOn(gpu.CPU(), mesh.Ball(5, 3)), []Tissue{{0, "", 0.02, 1, 0, 1.4}}, []Tissue{paperTissue}
	for _, run := range []method{Solve, MonteCarlo} {
		o := Options{Order: 3, Photons: 1000, Sources: []Source{Point(0, 1, 0)}, Bands: []Band{{650, red, 3}, {550, green, 0}}}
		both := must(run(t.Context(), m, o))
		o.Bands, o.Tissues = nil, red
		first := must(run(t.Context(), m, o))
		o.Tissues, o.Seed = green, 1
		second := must(run(t.Context(), m, o))
		nearAll(t, "the exitance", both.Exitance[0], floats.AddScaledTo(slices.Clone(second.Exitance[0]), second.Exitance[0], 3, first.Exitance[0]), 1e-15)
		nearAll(t, "the shares", []float64{both.Power[0], both.Escape[0], both.Bands[1].Escape[0]}, []float64{4, (3*first.Escape[0] + second.Escape[0]) / 4, second.Escape[0]}, 1e-15)
	}
}

// A dye that is all of the absorption, with a quantum yield of a half, emits half of what is absorbed. And light is reciprocal:
// with the two tissues exchanged, a source and the place at which the fluence is read can be too.
func TestFluorescence(t *testing.T) {
	body := mesh.Box(6, 6, 6, 1)
	m, blue, red := modelOn(gpu.CPU(), body), []Tissue{{0, "", 0.1, 1, 0, 1.4}}, []Tissue{{0, "", 0.01, 0.7, 0, 1.4}}
	yield, a, b := slices.Repeat([]float64{0.05}, len(body.Nodes)), 114, 228
	at := func(node int) []Source {
		return []Source{Point(body.Nodes[node][0], body.Nodes[node][1], body.Nodes[node][2])}
	}
	o := Options{Order: 1, Lumped: true, Tolerance: 1e-12, Photons: 20_000, Tissues: blue, Sources: at(a), Dye: &Dye{yield, red}}
	there, walked := must(Solve(t.Context(), m, o)), must(MonteCarlo(t.Context(), m, o))
	for _, r := range []*Result{there, walked} {
		near(t, "the emitted power", r.Power[0], r.Excitation.Absorbed[0]/2, 1e-12)
	}
	o.Tissues, o.Dye.Tissues, o.Sources = red, blue, at(b)
	near(t, "the fluence each way", must(Solve(t.Context(), m, o)).Fluence[0][a]/there.Fluence[0][b], 1, 1e-9)
	o.Dye.Yield = yield[1:]
	_, err := Solve(t.Context(), m, o)
	says(t, err, "the dye", "the mesh has 343 nodes")
}

func TestASourceInAnOrgan(t *testing.T) {
	body := mesh.Box(12, 4, 4, 1)
	for _, c := range body.Centroids() {
		body.Labels = append(body.Labels, 1+numeric.Bit(c[0] < 2 || c[0] > 8))
	}
	m := modelOn(gpu.CPU(), body)
	middle, pair := must(m.middleOf(1)), must(m.middleOf(2))
	nearAll(t, "the middle organ", middle[:], []float64{5, 2, 2}, 1e-12)
	nearAll(t, "the larger of a pair", pair[:], []float64{10, 2, 2}, 0.76)
	_, err := Solve(t.Context(), m, Options{Tissues: MouseTissues(), Sources: []Source{InOrgan(3, 0)}})
	says(t, err, "in label 3", "labels [1 2] has no such label")
}
