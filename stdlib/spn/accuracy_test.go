package spn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// digimouse returns its mesh with edges of the given size, and its file's own tissues.
func digimouse(t *testing.T, size float64) (*mesh.Mesh, []Tissue) {
	path := testenv.Data(t, "mesh/digimouse_labels.mat")
	labels := must(volume.Read(path))
	labels.Spacing, labels.Direction = []float64{0.2, 0.2, 0.2}, [][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	return must(mesh.FromLabels(t.Context(), labels, mesh.Options{Size: size})), must(ReadTissues(path))
}

// paperTissues gives each of Digimouse's labels one of the paper's tissues.
func paperTissues() (tissues []Tissue) {
	for label := 1; label <= 21; label++ {
		tissues = append(tissues, MouseTissues()[map[int]int{18: 1, 21: 2, 9: 3, 19: 4, 15: 5}[label]])
		tissues[label-1].Label = label
	}
	return tissues
}

var headTissues = []Tissue{
	{2, "", 0.019, 7.8, 0.89, 1.37}, {3, "", 0.019, 7.8, 0.89, 1.37}, {4, "CSF", 0.0004, 0.009, 0.89, 1.37},
	{5, "", 0.02, 9, 0.89, 1.37}, {6, "", 0.08, 40.9, 0.84, 1.37},
}

func TestTheDefaultAgreesWithMonteCarloOnWholeBodies(t *testing.T) {
	testenv.Long(t)
	mouse, own := digimouse(t, 0)
	head := must(mesh.Read(testenv.Data(t, "mesh/head_atlas.mat")))
	_, crown := head.Bounds()
	for _, c := range []struct {
		name    string
		body    *mesh.Mesh
		tissues []Tissue
		source  Source
		axis    [3]float64
	}{
		{"cylinder", mesh.Cylinder(5, 10, 12), []Tissue{paperTissue}, Point(0, 1.5, 0), [3]float64{0, 0, 1}},
		{"coarse mouse", must(mesh.FromLabels(t.Context(), phantom.Mouse(phantom.MouseOptions{}), mesh.Options{Size: 1.5})), MouseTissues(), InOrgan(2, 1.7), [3]float64{0, 0, 1}},
		{"Digimouse, the paper's tissues", mouse, paperTissues(), InOrgan(18, 1.7), [3]float64{0, 1, 0}},
		{"Digimouse, its own", mouse, own, InOrgan(18, 0), [3]float64{0, 1, 0}},
		{"head", head, headTissues, Point(86, 88, crown[2]-20), [3]float64{0, 1, 0}},
	} {
		m, o, start := modelOn(gpu.Default(), c.body), Options{Tissues: c.tissues, Sources: []Source{c.source}}, time.Now()
		r := must(Solve(t.Context(), m, o))
		t.Logf("%s, in %.1f s: %v", c.name, time.Since(start).Seconds(), r)
		o.Seed, o.Photons = 77, 500_000
		walked, ring := must(MonteCarlo(t.Context(), m, o)), c.body.SkinRing(r.Places[0], c.axis, 72)
		got, want, noise := c.body.SampleSkin(r.Exitance[0], ring), c.body.SampleSkin(walked.Exitance[0], ring), c.body.SampleSkin(walked.Errors.Exitance[0], ring)
		gap, chance := 0.0, 0.0
		for i := range ring {
			gap, chance = gap+math.Abs(got[i]-want[i])/72/slices.Max(want), chance+math.Sqrt(2/math.Pi)*noise[i]/72/slices.Max(want)
		}
		t.Logf("the escape is %+.1f%% from Monte Carlo's; the ARE is %.3f, and its noise alone gives %.3f", 100*(r.Escape[0]/walked.Escape[0]-1), gap, chance)
		near(t, c.name+": the escape", r.Escape[0]/walked.Escape[0], 1, 0.1)
		near(t, c.name+": the ARE", gap, chance, 0.05)
	}
}

// placeAt returns a random point in the body at a depth in the range.
func placeAt(b *body, random *rand.Rand, shallowest, deepest float64) (p tetra.Point, depth float64) {
	for {
		for axis := range p {
			p[axis] = b.bounds.Low[axis] + random.Float64()*(b.bounds.High[axis]-b.bounds.Low[axis])
		}
		if tet, _ := b.solid.Locate(p); tet >= 0 {
			if depth = tetra.Distance(p, b.onSkin(p)); depth >= shallowest && depth <= deepest {
				return p, depth
			}
		}
	}
}

func TestSourcesAreFoundInDigimouse(t *testing.T) {
	testenv.Long(t)
	other, _ := digimouse(t, 0.8)
	body, own := digimouse(t, 0)
	m, random, hits := modelOn(gpu.Default(), body), rand.New(rand.NewPCG(24, 0)), 0
	var places [][3]float64
	for i, p := range other.Surface().Nodes {
		if i%5 == 0 {
			places = append(places, p)
		}
	}
	for i := range 10 {
		truth, depth := placeAt(m.body, random, 1+0.5*float64(i), 1.5+0.5*float64(i))
		o := Options{Tissues: [2][]Tissue{own, paperTissues()}[i%2], Sources: []Source{Point(truth[0], truth[1], truth[2])}, Seed: 100 + i, Photons: 500_000}
		readings, start := measure(t, other, places, o, 1), time.Now()
		found := must(FindSources(t.Context(), m, readings, Options{Tissues: o.Tissues}))
		miss, power := tetra.Distance(found.Spots[0].At, truth), found.Spots[0].Power
		t.Logf("%.1f mm deep: %.2f mm off, with the power %.2f, in %.0f s on %d nodes\n%v", depth, miss, power, time.Since(start).Seconds(), len(body.Nodes), found)
		if miss <= 1 && math.Abs(power-1) <= 0.25 {
			hits++
		}
	}
	if hits < 9 {
		t.Errorf("%d of 10 were found", hits)
	}
}

func TestTwoSourcesAreToldApartInDigimouse(t *testing.T) {
	testenv.Long(t)
	other, _ := digimouse(t, 0.8)
	body, own := digimouse(t, 0)
	m, random := modelOn(gpu.Default(), body), rand.New(rand.NewPCG(25, 0))
	var bands []Band
	for i, darker := range []float64{8, 3, 1} {
		bands = append(bands, Band{Wavelength: 600 + 30*float64(i), Tissues: slices.Clone(own)})
		for k := range own {
			bands[i].Tissues[k].Absorption *= darker
		}
	}
	for i, depth := range []float64{3, 5} {
		var truth [2]tetra.Point
		for apart := false; !apart; {
			truth[0], _ = placeAt(m.body, random, depth-0.3, depth+0.3)
			truth[1] = dense.Add(truth[0], 4, dense.Unit(tetra.Point{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}))
			tet, _ := m.solid.Locate(truth[1])
			apart = tet >= 0 && math.Abs(tetra.Distance(truth[1], m.onSkin(truth[1]))-depth) < 1
		}
		o := Options{Bands: bands, Sources: []Source{Point(truth[0][0], truth[0][1], truth[0][2]), Point(truth[1][0], truth[1][1], truth[1][2])}, Seed: 200 + 3*i, Photons: 250_000}
		readings, start := measure(t, other, other.Surface().Nodes, o, 1, 1), time.Now()
		found := must(FindSources(t.Context(), m, readings, Options{Bands: bands}))
		t.Logf("%.2f, %g mm deep, in %.0f s:\n%v", truth, depth, time.Since(start).Seconds(), found)
		for _, p := range truth {
			if !slices.ContainsFunc(found.Spots[:min(2, len(found.Spots))], func(s Spot) bool { return tetra.Distance(s.At, p) < 1 }) {
				t.Errorf("nothing was found at %.2f", p)
			}
		}
	}
}

func TestAnAbsorberIsFoundFromPhotons(t *testing.T) {
	testenv.Long(t)
	for i, truth := range [][3]float64{{4, -2.5, 1}, {-1, 2, -1.5}, {-5, -4, 0}} {
		o := ringsOf(10, 8)
		o.Tissues, o.Photons, o.Seed = []Tissue{{0, "", 0.01, 5, 0.8, 1.4}, {1, "", 0.08, 5, 0.8, 1.4}}, 100_000, 300+i
		measured := noisy(must(MonteCarlo(t.Context(), modelOn(gpu.Default(), withAbsorber(10, 12, truth, 2.5)), o)).Readings, 1, uint64(i))
		o.Tissues, o.Photons, o.Seed = o.Tissues[:1], 0, 0
		start := time.Now()
		found := must(FindAbsorption(t.Context(), modelOn(gpu.Default(), mesh.Cylinder(10, 20, 9)), measured, nil, o))
		t.Logf("%.2f mm off, in %.0f s: %v", tetra.Distance(found.Peak, truth), time.Since(start).Seconds(), found)
		near(t, "the absorber's place", tetra.Distance(found.Peak, truth), 0, 2)
	}
}
