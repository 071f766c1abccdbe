package spn

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// goldenJSON comes from separate programs: finite elements and closed forms in SciPy, and Monte Carlo in C on the true surfaces.
//
//go:embed testdata/golden.json
var goldenJSON []byte

type femRun struct {
	N        int
	Boundary string
	Lumped   bool
	Escape   float64
	Near     float64 `json:"exitance_at_plus_y"`
	Far      float64 `json:"exitance_at_minus_y"`
}

var golden = func() (g struct {
	Boundary struct {
		Cases []struct {
			Order         int     `json:"N"`
			Index         float64 `json:"n"`
			Marshak, Mean [][]float64
		}
	}
	Volume struct {
		Cases []struct {
			N    int
			D, S []float64
			C    [][]float64
		}
	}
	Infinite struct {
		R     []float64
		Cases []struct {
			N       int
			Fluence []float64
		}
	}
	Sphere struct {
		R     []float64
		Cases []struct {
			Order            int     `json:"N"`
			Index            float64 `json:"n"`
			Boundary         string
			Fluence          []float64
			Exitance, Escape float64
		}
	}
	FEM struct {
		Meshes map[string]struct {
			Nodes, Tets, Faces int
			Volume, Area       float64
			Runs               []femRun
		}
	}
	MonteCarlo struct {
		Runs map[string]struct {
			Escape, Wall, Back, Through float64
			EscapeError                 float64 `json:"escape_se"`
			Ring                        []float64
			RingErrors                  []float64 `json:"ring_se"`
			Shells                      []float64 `json:"shell_fluence"`
		}
	} `json:"monte_carlo"`
},
) {
	if err := json.Unmarshal(goldenJSON, &g); err != nil {
		panic(err)
	}
	return g
}()

var paperTissue = Tissue{Absorption: 0.3, Scattering: 5, Anisotropy: 0.9, Index: 1.37}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func modelOn(d *gpu.Device, m *mesh.Mesh) *Model { return must(newBody(m)).on(d) }

func near(t testing.TB, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.12g, want %.12g within %.2g", name, got, want, tolerance)
	}
}

func nearAll(t testing.TB, name string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || !(floats.Distance(got, want, math.Inf(1)) <= tolerance) || floats.HasNaN(got) {
		t.Errorf("%s is %.9g, want %.9g within %.2g", name, got[:min(len(got), 8)], want[:min(len(want), 8)], tolerance)
	}
}

func TestCoefficients(t *testing.T) {
	const tolerance = 1e-10
	if len(golden.Boundary.Cases) != 8 || len(golden.Volume.Cases) != 4 {
		t.Fatal("cases are missing")
	}
	for _, c := range golden.Boundary.Cases {
		fields := (c.Order + 1) / 2
		exact, mean := marshak(c.Index, fields), skinTerm(c.Index, fields)
		for i := range fields {
			nearAll(t, fmt.Sprint("B for ", c.Order, c.Index), exact[i][:fields], c.Marshak[i], tolerance)
			nearAll(t, fmt.Sprint("its mean for ", c.Order, c.Index), mean[i][:fields], c.Mean[i], tolerance)
		}
	}
	for _, c := range golden.Volume.Cases {
		fields := (c.N + 1) / 2
		d, coupling := volumeTerms(paperTissue, fields)
		nearAll(t, "D", d[:fields], c.D, tolerance)
		nearAll(t, "s", fluenceOf[:fields], c.S, tolerance)
		for i := range fields {
			nearAll(t, "C", coupling[i][:fields], c.C[i], tolerance)
		}
	}
}

// A closedForm is the light of a point source in one tissue, as a sum of modes that each decay at their own rate.
type closedForm struct {
	d, rates, amplitudes []float64
	modes                *mat.Dense
}

func newClosedForm(tissue Tissue, fields int) (f closedForm) {
	d, c := volumeTerms(tissue, fields)
	scaled := mat.NewSymDense(fields, nil)
	for i := range fields {
		for j := range fields {
			scaled.SetSym(i, j, c[i][j]/math.Sqrt(d[i]*d[j]))
		}
	}
	var eigen mat.EigenSym
	eigen.Factorize(scaled, true)
	f.d, f.modes = d[:fields], new(mat.Dense)
	eigen.VectorsTo(f.modes)
	f.modes.Apply(func(i, _ int, v float64) float64 { return v / math.Sqrt(d[i]) }, f.modes)
	for m, square := range eigen.Values(nil) {
		f.rates, f.amplitudes = append(f.rates, math.Sqrt(square)), append(f.amplitudes, floats.Dot(mat.Col(nil, m, f.modes), fluenceOf[:fields]))
	}
	return f
}

func (f closedForm) infinite(r float64) (fluence float64) {
	for m, k := range f.rates {
		fluence += f.amplitudes[m] * f.amplitudes[m] * math.Exp(-k*r) / (4 * math.Pi * r)
	}
	return fluence
}

// sphere adds to each mode as much of its solution that is finite at the centre as the condition b at the radius asks for.
func (f closedForm) sphere(b block, radius float64) (fluence func(r float64) float64, exitance float64) {
	n := len(f.rates)
	falling := func(k, r float64) float64 { return math.Exp(-k*r) / (4 * math.Pi * r) }
	rising := func(k, r float64) float64 { return math.Exp(-k*radius) * (falling(-k, r) - falling(k, r)) }
	left, right := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for m, k := range f.rates {
		for i := range n {
			flux, skin := f.d[i]*f.modes.At(i, m), floats.Dot(b[i][:n], mat.Col(nil, m, f.modes))
			slope := k*math.Exp(-k*radius)*(falling(-k, radius)+falling(k, radius)) - rising(k, radius)/radius
			left.Set(i, m, flux*slope+skin*rising(k, radius))
			right.SetVec(i, right.AtVec(i)-f.amplitudes[m]*falling(k, radius)*(skin-flux*(k+1/radius)))
		}
	}
	var added mat.VecDense
	must(0, added.SolveVec(left, right))
	read := func(row vector, r float64) (sum float64) {
		for m, k := range f.rates {
			sum += floats.Dot(row[:n], mat.Col(nil, m, f.modes)) * (f.amplitudes[m]*falling(k, r) + added.AtVec(m)*rising(k, r))
		}
		return sum
	}
	return func(r float64) float64 { return read(fluenceOf, r) }, read(b[0], radius)
}

func TestClosedForms(t *testing.T) {
	const tolerance = 1e-9
	if len(golden.Infinite.Cases) != 4 || len(golden.Sphere.Cases) != 16 {
		t.Fatal("cases are missing")
	}
	for _, c := range golden.Infinite.Cases {
		for i, r := range golden.Infinite.R {
			near(t, "the fluence without end", newClosedForm(paperTissue, (c.N+1)/2).infinite(r)/c.Fluence[i], 1, tolerance)
		}
	}
	for _, c := range golden.Sphere.Cases {
		fields := (c.Order + 1) / 2
		b := skinTerm(c.Index, fields)
		if c.Boundary == "marshak" {
			b = marshak(c.Index, fields)
		}
		fluence, exitance := newClosedForm(paperTissue, fields).sphere(b, 5)
		near(t, "the exitance", exitance/c.Exitance, 1, tolerance)
		near(t, "the escape", 100*math.Pi*exitance/c.Escape, 1, tolerance)
		for i, r := range golden.Sphere.R {
			near(t, "the fluence in the sphere", fluence(r)/c.Fluence[i], 1, tolerance)
		}
	}
}

// marshakEscape solves with the boundary matrix as it is before it is made symmetric.
func marshakEscape(t *testing.T, m *Model, o Options) (escape float64) {
	s := must(newSystem(t.Context(), m, o))
	s.skins[0] = marshak(paperTissue.Index, s.fields)
	b := make([]float64, len(m.mesh.Nodes)*s.fields)
	s.add(b, s.fields, s.emitted(s.emissions[0]), 1)
	a := s.sum(s.fields, s.steady).CSR()
	u := must(sparse.BiCGStab(t.Context(), a, m.device.FromSlice(b), sparse.Options{Tolerance: 1e-11})).X.Float64s()
	for run, kind := range m.kinds {
		if isSkin(kind) {
			escape += m.measures[run] * floats.Dot(s.skins[0][0][:s.fields], u[int(m.columns[m.runs[run]])*s.fields:][:s.fields])
		}
	}
	return escape
}

func TestGoldenMeshes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, name := range []string{"cyl4", "ball6", "cyl12", "ball12", "cyl24", "ball24"} {
			want := golden.FEM.Meshes[name]
			if devicetest.Slow(d) && name != "cyl4" {
				continue
			}
			body, source := mesh.Ball(5, int(math.Round(math.Cbrt(float64(want.Tets)/48)))), Point(0, 0, 0)
			if name[0] == 'c' {
				body, source = mesh.Cylinder(5, 10, int(math.Round(math.Cbrt(float64(want.Tets)/36)))), Point(0, 1.5, 0)
			}
			m, area := modelOn(d, body), 0.0
			for face := range m.skin.Faces {
				area += tetra.Distance(tetra.Normal(m.shell.Corners(face)), tetra.Point{})
			}
			nearAll(t, name, []float64{float64(len(body.Nodes)), float64(len(body.Tets)), float64(len(m.skin.Faces)), body.Volume(), area},
				[]float64{float64(want.Nodes), float64(want.Tets), float64(want.Faces), want.Volume, want.Area}, 1e-7)
			for _, run := range want.Runs {
				checkGoldenRun(t, fmt.Sprint(name, " ", run), m, source, run)
			}
		}
	})
}

func checkGoldenRun(t *testing.T, name string, m *Model, source Source, want femRun) {
	o := Options{Tissues: []Tissue{paperTissue}, Sources: []Source{source}, Order: want.N, Lumped: want.Lumped, Tolerance: 1e-12}
	tolerance := 1e-7
	if len(m.mesh.Nodes) > 50_000 {
		tolerance = 1e-6 // these were solved to 1e-8 only
	}
	if devicetest.Slow(m.device) && want.N != 3 && (want.Lumped || want.Boundary == "marshak") {
		return
	}
	if want.Boundary == "marshak" {
		near(t, name, marshakEscape(t, m, o)/want.Escape, 1, tolerance)
		return
	}
	if want.Near != 0 {
		o.Detectors = []Detector{{At: [3]float64{0, 5, 0}}, {At: [3]float64{0, -5, 0}}}
	}
	r := must(Solve(t.Context(), m, o))
	near(t, name, r.Escape[0]/want.Escape, 1, tolerance)
	near(t, name+": the imbalance", r.Imbalance[0], 0, 1e-9)
	for i, reading := range r.Readings[0] {
		near(t, name+": a reading", reading/[]float64{want.Near, want.Far}[i], 1, 10*tolerance)
	}
	if r.Order != want.N || r.Residual > 1e-12 {
		t.Errorf("%s: %v, with the residual %g", name, r, r.Residual)
	}
}

// The golden meshes pin one tissue. This is another, against its closed form.
func TestTheErrorFallsAsTheSquareOfTheStep(t *testing.T) {
	coarse, fine := modelOn(gpu.CPU(), mesh.Ball(5, 6)), modelOn(gpu.CPU(), mesh.Ball(5, 12))
	for _, tissue := range []Tissue{paperTissue, {Absorption: 0.1, Scattering: 3, Anisotropy: 0.5, Index: 1.5}} {
		for fields := 1; fields <= mostFields; fields++ {
			_, exitance := newClosedForm(tissue, fields).sphere(skinTerm(tissue.Index, fields), 5)
			miss := func(m *Model) float64 {
				r := must(Solve(t.Context(), m, Options{Tissues: []Tissue{tissue}, Sources: []Source{Point(0, 0, 0)}, Order: 2*fields - 1}))
				return math.Abs(r.Escape[0]/(100*math.Pi*exitance) - 1)
			}
			if before, after := miss(coarse), miss(fine); after > 0.035 || before < 3*after {
				t.Errorf("%v with %d fields: the error goes from %.3g to %.3g", tissue, fields, before, after)
			}
		}
	}
}
