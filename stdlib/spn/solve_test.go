package spn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// untidy returns a shaken box of three random tissues, with its nodes shuffled, some of them unused, and its
// tetrahedra either way out.
func untidy(seed uint64) (*mesh.Mesh, []Tissue) {
	random, box := rand.New(rand.NewPCG(seed, 0)), mesh.Box(3, 2, 2, 1)
	m, number := &mesh.Mesh{Nodes: make([][3]float64, len(box.Nodes)+3)}, random.Perm(len(box.Nodes)+3)
	for i, p := range box.Nodes {
		for axis := range p {
			m.Nodes[number[i]][axis] = p[axis] + 0.3*(random.Float64()-0.5)
		}
	}
	labels := []int{-4, 0, 1 << 40}
	for _, tet := range box.Tets {
		order := random.Perm(4)
		m.Tets = append(m.Tets, [4]int{number[tet[order[0]]], number[tet[order[1]]], number[tet[order[2]]], number[tet[order[3]]]})
		m.Labels = append(m.Labels, labels[random.IntN(3)])
	}
	var tissues []Tissue
	for _, label := range labels {
		tissues = append(tissues, Tissue{label, "", random.Float64() / 2, 5 + 10*random.Float64(), 1.5*random.Float64() - 0.6, 1 + random.Float64()})
	}
	tissues[0].Absorption = 0
	return m, tissues
}

// plainMatrix assembles element by element, as a textbook does. It also returns the mass matrix.
func plainMatrix(m *mesh.Mesh, tissues []Tissue, fields int) (a, mass *mat.Dense) {
	n := len(m.Nodes)
	a, mass = mat.NewDense(n*fields, n*fields, nil), mat.NewDense(n, n, nil)
	add := func(p, q int, weight float64, b block) {
		for i := range fields {
			for j := range fields {
				a.Set(p*fields+i, q*fields+j, a.At(p*fields+i, q*fields+j)+weight*b[i][j])
			}
		}
	}
	faces := map[[3]int][]Tissue{}
	for e, tet := range m.Tets {
		tissue := tissues[slices.IndexFunc(tissues, func(t Tissue) bool { return t.Label == m.Labels[e] })]
		d, c := volumeTerms(tissue, fields)
		corners := mat.NewDense(4, 4, nil)
		for k, node := range tet {
			corners.SetRow(k, append(m.Nodes[node][:], 1))
			face := [3]int{tet[(k+1)%4], tet[(k+2)%4], tet[(k+3)%4]}
			slices.Sort(face[:])
			faces[face] = append(faces[face], tissue)
		}
		var hats mat.Dense
		must(0, hats.Inverse(corners))
		volume := math.Abs(mat.Det(corners)) / 6
		for k, p := range tet {
			for l, q := range tet {
				overlap := volume * float64(1+numeric.Bit(k == l)) / 20
				add(p, q, volume*floats.Dot(mat.Col(nil, k, &hats)[:3], mat.Col(nil, l, &hats)[:3]), block{{d[0]}, {1: d[1]}, {2: d[2]}, {3: d[3]}})
				add(p, q, overlap, c)
				mass.Set(p, q, mass.At(p, q)+overlap)
			}
		}
	}
	for face, sides := range faces {
		area := tetra.Distance(tetra.Normal(m.Nodes[face[0]], m.Nodes[face[1]], m.Nodes[face[2]]), tetra.Point{})
		for k := 0; k < 9 && len(sides) == 1; k++ {
			add(face[k/3], face[k%3], area*float64(1+numeric.Bit(k/3 == k%3))/12, skinTerm(sides[0].Index, fields))
		}
	}
	for i := range n * fields {
		if a.At(i, i) == 0 {
			a.Set(i, i, 1)
		}
	}
	return a, mass
}

func TestManyTissuesAndSourcesMatchADenseSolve(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for fields := 1; fields <= mostFields; fields++ {
			body, tissues := untidy(uint64(fields))
			a, mass := plainMatrix(body, tissues, fields)
			o := Options{Tissues: tissues, Order: 2*fields - 1, Tolerance: 1e-12}
			// Seven sources at order 1 make a whole group and one of three. Their powers are far apart.
			var loads []*mat.VecDense
			for i := range []int{7, 3, 1, 2}[fields-1] {
				density := gpu.CPU().Uniform(gpu.Float64, i, len(body.Nodes)).Pow(8).Mul(math.Pow(1e6, float64(i%3-1))).Float64s()
				o.Sources, loads = append(o.Sources, Nodal(density)), append(loads, new(mat.VecDense))
				loads[i].MulVec(mass, mat.NewVecDense(len(density), density))
			}
			m := modelOn(d, body)
			r := must(Solve(t.Context(), m, o))
			assembled, sides, err := Assemble(t.Context(), m, o)
			must(0, err)
			for i, load := range loads {
				var b, u mat.Dense
				b.Kronecker(load, mat.NewVecDense(fields, fluenceOf[:fields]))
				must(0, u.Solve(a, &b))
				moments, want := mat.Col(nil, 0, &u), make([]float64, len(body.Nodes))
				for node := range want {
					want[node] = floats.Dot(moments[node*fields:][:fields], fluenceOf[:fields])
				}
				name, power := fmt.Sprint("order ", o.Order, ", source ", i), mat.Sum(load)
				nearAll(t, name, r.Fluence[i], want, 1e-9*floats.Max(want))
				near(t, name+": the power", r.Power[i]/power, 1, 1e-13)
				near(t, name+": the imbalance", r.Imbalance[i], 0, 1e-9)
				near(t, name+": what the tissues absorb", r.AbsorbedIn[i][1]+r.AbsorbedIn[i][2], r.Absorbed[i], 1e-15)
				nearAll(t, name+": the right-hand side", sides.Index(0, i).Float64s(), mat.Col(nil, 0, &b), 1e-13*power)
				nearAll(t, name+": the product", assembled.Mul(d.FromSlice(moments)).Float64s(), mat.Col(nil, 0, &b), 1e-12*power)
			}
			x := d.Normal(gpu.Float64, 1, len(body.Nodes)*fields)
			nearAll(t, "the transpose's product", assembled.Transpose().Mul(x).Float64s(), assembled.Mul(x).Float64s(), 1e-12)
		}
	})
}

func TestThreadsDoNotChangeTheAnswer(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a, b, err := Assemble(t.Context(), modelOn(d, mesh.Cylinder(5, 10, 2)), Options{Tissues: []Tissue{paperTissue}, Sources: []Source{Point(0, 1, 0)}})
		must(0, err)
		want := must(sparse.CG(t.Context(), a, b.Index(0, 0), sparse.Options{})).X.Float64s()
		for _, shape := range [][2]int{{1, 32}, {8, 192}, {32, 96}} {
			got := must(sparse.CG(t.Context(), a, b.Index(0, 0), sparse.Options{ThreadsPerRow: shape[0], ThreadsPerBlock: shape[1]}))
			nearAll(t, fmt.Sprint(shape), got.X.Float64s(), want, 1e-7)
		}
		for _, o := range []sparse.Options{{ThreadsPerRow: 3}, {ThreadsPerBlock: 48}, {ThreadsPerBlock: 512}} {
			_, err := sparse.CG(t.Context(), a, b.Index(0, 0), o)
			says(t, err, "ThreadsPer")
		}
	})
}

func TestSourcesAndDetectorsInASphere(t *testing.T) {
	tissue := Tissue{Absorption: 0.05, Scattering: 10, Anisotropy: 0.9, Index: 1.37}
	m, form := modelOn(gpu.CPU(), mesh.Ball(5, 12)), newClosedForm(tissue, 1)
	_, exitance := form.sphere(skinTerm(1.37, 1), 5)
	top, side, down := [3]float64{0, 0, 5}, [3]float64{3, 4, 0}, [3]float64{0, 0, -2}
	r := must(Solve(t.Context(), m, Options{
		Order: 1, Tissues: []Tissue{tissue}, Detectors: []Detector{{top, 0}, {side, 1}, {side, 1e-9}, {side, 0}, {top, 20}},
		Sources: []Source{Point(0, 0, 0), Ball(0, 0, 0, 2), Beam([3]float64{0, 0, 9}, down), Point(0, 0, 5-1/1.05), Beam(side, [3]float64{-3, -4, 0})},
	}))
	const elements = 0.035 // the error of this mesh, as in TestTheErrorFallsAsTheSquareOfTheStep
	nearAll(t, "the readings", r.Readings[0], slices.Repeat([]float64{exitance}, 5), elements*exitance)
	near(t, "a tiny detector", r.Readings[0][2]/r.Readings[0][3], 1, 1e-9)
	near(t, "a detector that covers everything", r.Readings[3][4]*golden.FEM.Meshes["ball12"].Area/r.Escape[3], 1, 1e-9)
	// From outside, a ball looks like a point that is brighter by the mean of sinh(kr) / kr over it.
	x := 2 * form.rates[0]
	near(t, "the ball over the point", r.Escape[1]/r.Escape[0], 3*(x*math.Cosh(x)-math.Sinh(x))/(x*x*x), 0.005)
	near(t, "the beam's reflection", r.Reflected[2], 0.37*0.37/(2.37*2.37), 1e-5)
	near(t, "the beam over its point", r.Escape[2]/r.Escape[3], 1-r.Reflected[2], 1e-3)
	near(t, "a beam from the side", r.Escape[4]/r.Escape[2], 1, elements)
	nearAll(t, "the imbalance", r.Imbalance, make([]float64, 5), 1e-9)
}

// Across three tissues that scatter far more than they absorb, the two methods must agree.
func TestSolveAgreesWithMonteCarloWhereLightDiffuses(t *testing.T) {
	body := mesh.Cylinder(5, 10, 8)
	for _, c := range body.Centroids() {
		body.Labels = append(body.Labels, numeric.Bit(c[2] > -1.25)+numeric.Bit(c[2] > 1.25))
	}
	m, o := modelOn(gpu.CPU(), body), Options{
		Tissues: []Tissue{{0, "", 0.03, 3, 0.5, 1.37}, {1, "", 0.01, 2, 0, 1.37}, {2, "", 0.02, 5, 0.8, 1.37}},
		Sources: []Source{Ball(0, 1, 0, 1)}, Photons: 50_000, Order: 3,
	}
	solved, walked := must(Solve(t.Context(), m, o)), must(MonteCarlo(t.Context(), m, o))
	const model = 0.02 // SP3's own error
	agrees(t, "the escape", walked.Escape[0], walked.Errors.Escape[0], solved.Escape[0], 0, model*solved.Escape[0])
	for i, want := range solved.AbsorbedIn[0] {
		agrees(t, "what a tissue absorbs", walked.AbsorbedIn[0][i], walked.Errors.AbsorbedIn[0][i], want, 0, model*want)
	}
	if solved.Warnings != nil {
		t.Error(solved.Warnings)
	}
}

func says(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error %q does not say %q", err, phrase)
		}
	}
}

func TestWarnings(t *testing.T) {
	body := mesh.Box(20, 20, 20, 2)
	for _, c := range body.Centroids() {
		body.Labels = append(body.Labels, 1+numeric.Bit(c[0] > 16))
	}
	m, soft := modelOn(gpu.CPU(), body), Tissue{1, "", 0.01, 10, 0.9, 1.37}
	for want, tissues := range map[string][]Tissue{
		`nearly clear tissue: label 2 ("CSF")`:             {soft, {2, "CSF", 0.0004, 0.009, 0.89, 1.37}},
		"differ in n, from 1.37 for label 1 to 1.5 for la": {soft, {2, "", 0.01, 10, 0.9, 1.5}},
		"too coarse": {{1, "", 2, 100, 0.5, 1.37}, {2, "", 2, 100, 0.5, 1.37}},
	} {
		r := must(Solve(t.Context(), m, Options{Order: 3, Tissues: tissues, Sources: []Source{Point(10, 10, 10)}}))
		if len(r.Warnings) != 1 || !strings.Contains(r.String(), want) {
			t.Errorf("got %q, want one warning with %q", r.Warnings, want)
		}
	}
}

func TestBadMeshesNameTheCulprit(t *testing.T) {
	for want, spoil := range map[string]func(*mesh.Mesh){
		"cell 5 has the nodes [1 2 3 27]":        func(m *mesh.Mesh) { m.Tets[5] = [4]int{1, 2, 3, 27} },
		"cell 6 has the nodes [-1":               func(m *mesh.Mesh) { m.Tets[6][0] = -1 },
		"tetrahedron 7, counting from 0, is fla": func(m *mesh.Mesh) { m.Tets[7] = [4]int{0, 1, 3, 4} },
		"tetrahedron 8, counting from 0, is fla": func(m *mesh.Mesh) { m.Tets[8][1] = m.Tets[8][0] },
		"node 4, counting from 0, is at [NaN":    func(m *mesh.Mesh) { m.Nodes[4][0] = math.NaN() },
		"listed twice":                           func(m *mesh.Mesh) { m.Tets = append(m.Tets, m.Tets[9]) },
		"2 labels for 48 cells":                  func(m *mesh.Mesh) { m.Labels = []int{1, 2} },
		"want a mesh of tetrahedra":              func(m *mesh.Mesh) { *m = *m.Surface() },
	} {
		m := mesh.Box(2, 2, 2, 1)
		spoil(m)
		_, err := NewModel(m)
		says(t, err, "spn: ", want)
	}
	_, err := NewModel(nil)
	says(t, err, "nil")
}

func TestBadOptionsNameTheCulprit(t *testing.T) {
	body := mesh.Box(4, 4, 4, 1)
	body.Labels = slices.Repeat([]int{3, 8}, len(body.Tets)/2)
	m, x := modelOn(gpu.CPU(), body), [3]float64{1, 0, 0}
	for want, spoil := range map[string]func(*Options){
		"source 1, the point at [2 2 4.5]: it is outside the mesh, 0.5 mm": func(o *Options) { o.Sources[1] = Point(2, 2, 4.5) },

		"reaches outside":                     func(o *Options) { o.Sources[1] = Ball(2, 2, 3, 1.5) },
		"[1e+300 0 0]: it is outside":         func(o *Options) { o.Sources[1] = Point(1e300, 0, 0) },
		"[NaN 2 2]: want finite":              func(o *Options) { o.Sources[1] = Point(math.NaN(), 2, 2) },
		"source 1, the empty source":          func(o *Options) { o.Sources[1] = Source{} },
		"at 3 nodes: the mesh has 125":        func(o *Options) { o.Sources[1] = Nodal(x[:]) },
		"its power is 0":                      func(o *Options) { o.Sources[1] = Nodal(make([]float64, 125)) },
		"-1 at node 124":                      func(o *Options) { o.Sources[1] = Nodal(append(make([]float64, 124), -1)) },
		"[0 9 0] along [1 0 0]: it does not":  func(o *Options) { o.Sources[1] = Beam([3]float64{0, 9, 0}, x) },
		"[9 2 2] along [1 0 0]: it does not":  func(o *Options) { o.Sources[1] = Beam([3]float64{9, 2, 2}, x) },
		"no direction":                        func(o *Options) { o.Sources[1] = Beam(x, [3]float64{}) },
		"no source":                           func(o *Options) { o.Sources = nil },
		"detector 0, at [2 2 2]: it is 2 mm":  func(o *Options) { o.Detectors = []Detector{{At: [3]float64{2, 2, 2}}} },
		"radius is -1":                        func(o *Options) { o.Detectors = []Detector{{x, -1}} },
		"no tissue for label 8":               func(o *Options) { o.Tissues[1].Label = 9 },
		"label 3 has two tissues":             func(o *Options) { o.Tissues[1].Label = 3 },
		`("fat") has the absorption mua = -1`: func(o *Options) { o.Tissues[1].Absorption = -1 },
		"mus = 1e+40":                         func(o *Options) { o.Tissues[1].Scattering = 1e40 },
		"mus = NaN":                           func(o *Options) { o.Tissues[1].Scattering = math.NaN() },
		"label 3 has mua = mus = 0":           func(o *Options) { o.Tissues[0] = Tissue{Label: 3, Index: 1} },
		"g = 1;":                              func(o *Options) { o.Tissues[1].Anisotropy = 1 },
		"n = 0;":                              func(o *Options) { o.Tissues[1].Index = 0 },
	} {
		o := Options{Tissues: []Tissue{{3, "", 0.1, 9, 0.9, 1.4}, {8, "fat", 0.1, 9, 0.9, 1.4}, {Label: 0}}, Sources: []Source{Point(0, 0, 0), Point(4, 4, 4)}}
		spoil(&o)
		for _, method := range []func(context.Context, *Model, Options) (*Result, error){Solve, MonteCarlo} {
			_, err := method(t.Context(), m, o)
			says(t, err, "spn: ", want)
		}
	}
	_, err := Solve(t.Context(), m, Options{Order: 4})
	says(t, err, "the order is 4")
	_, err = Solve(t.Context(), m, Options{Tolerance: -1})
	says(t, err, "the tolerance is -1")
	_, err = MonteCarlo(t.Context(), m, Options{Photons: 1e12})
	says(t, err, "have 1000000000000")
	_, err = Solve(t.Context(), nil, Options{})
	says(t, err, "NewModel")
}

func TestInterruptsStopTheWorkAndLeaveNoMemory(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		m := modelOn(d, mesh.Ball(1, 2))
		o := Options{Tissues: []Tissue{paperTissue}, Sources: slices.Repeat([]Source{Point(0, 0, 0)}, 3), Photons: 64, Order: 3}
		must(MonteCarlo(t.Context(), m, o))
		before := d.Memory().InUse
		must(Solve(t.Context(), m, o))
		o.Photons = 1e11
		for _, method := range []func(context.Context, *Model, Options) (*Result, error){Solve, MonteCarlo} {
			ctx, cancel := context.WithCancel(t.Context())
			_, err := method(progress.With(ctx, func(u progress.Update) {
				if u.Done > 0 {
					cancel()
				}
			}), m, o)
			if cancel(); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
		if after := d.Memory().InUse; d != gpu.CPU() && after > before {
			t.Errorf("memory grew from %d to %d", before, after)
		}
	})
}

func TestReadTissues(t *testing.T) {
	read := func(text string) ([]Tissue, error) {
		path := filepath.Join(t.TempDir(), "tissues.csv")
		must(0, os.WriteFile(path, []byte(text), 0o600))
		return ReadTissues(path)
	}
	want := []Tissue{{2, "", 0.25, 5, 0.9, 1.37}}
	for _, text := range []string{
		"label,mua,mus,g,n\n2,0.25,5,0.9,1.37\n", "2,0.25,5,0.9,1.37", "\ufeffN;G;MUS;MuA;Label;notes\r\n1,37;0,9;5;0,25;2;none\r\n\r\n",
		"label,mua,mus,g,n\n,1/cm,[1/cm],-,\n2,2.5,50,0.9,1.37\n", "label,mua (1/cm),mus [mm^-1],g,n\n2,2.5,5,0.9,1.37\n", "label,mua (per m),mus (cm⁻¹),g,n\n2,250,50,0.9,1.37\n",
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %v and %v", text, got, err)
		}
	}
	if got := must(read("name,label,mua,mus,g,n\nliver,2,0.25,5,0.9,1.37\n")); got[0].Name != "liver" {
		t.Errorf("got %v", got)
	}
	for text, want := range map[string]string{
		"label,mua,musp,g,n\n1,1,1,0,1\n": `"mus"`, "label,mua,mus,g,n\n1.5,1,1,0,1\n": "1.5", "label,mua,mus,g,n\n1,low,1,0,1\n": "low",
		"label,mua (1/mm),mus,g,n\n,1/cm,,,\n1,1,1,0,1\n": "unknown unit", "label,mua (0.01/mm),mus,g,n\n1,1,1,0,1\n": "unknown unit",
		"label,mua (1/inch),mus,g,n\n1,1,1,0,1\n": "unknown unit", "label,mua,mus,g,n\n": "tissues.csv",
	} {
		_, err := read(text)
		says(t, err, want)
	}
}
