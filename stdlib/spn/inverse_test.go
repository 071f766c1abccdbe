package spn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestSensitivitiesMatchFiniteDifferences(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, order := range []int{3, 1, 7} {
			body, three := untidy(uint64(order))
			// Each tetrahedron is a tissue of its own, so that those round one node can change.
			var tissues []Tissue
			for i, label := range body.Labels {
				tissues = append(tissues, three[slices.IndexFunc(three, func(t Tissue) bool { return t.Label == label })])
				tissues[i].Label, body.Labels[i], tissues[i].Absorption = i, i, tissues[i].Absorption+0.01
			}
			m, node, faces := modelOn(d, body), body.Tets[30][0], body.SkinFaces()
			o := Options{
				Order: order, Lumped: order == 1, Tolerance: 1e-13, Tissues: tissues, Sources: []Source{Point(1, 1, 1), Nodal(slices.Repeat([]float64{0.3}, len(body.Nodes)))},
				Detectors: []Detector{{At: body.Nodes[faces[0][0]]}, {body.Nodes[faces[40][1]], 1}, {At: body.Nodes[faces[20][2]]}},
			}
			s, host := must(Sensitivities(t.Context(), m, o)), modelOn(gpu.CPU(), body)
			check := func(name string, got *gpu.Array, change func(tet int, t *Tissue, step float64)) {
				const step = 1e-4
				var ends [2][]float64
				for side := range ends {
					other := o
					other.Tissues = slices.Clone(tissues)
					for i := range tissues {
						change(i, &other.Tissues[i], step*float64(2*side-1))
					}
					ends[side] = slices.Concat(must(Solve(t.Context(), host, other)).Readings...)
				}
				for i, derivative := range got.Float64s() {
					near(t, fmt.Sprint(name, " at order ", order), derivative, (ends[1][i]-ends[0][i])/(2*step), 1e-5*math.Abs(derivative)+1e-8*math.Abs(ends[0][i]))
				}
			}
			share := func(tet int) float64 { return map[bool]float64{true: 0.25}[slices.Contains(body.Tets[tet][:], node)] }
			check("μa at a node", s.Absorption.Index(2, node), func(i int, t *Tissue, step float64) { t.Absorption += share(i) * step })
			check("μs at a node", s.Scattering.Index(2, node), func(i int, t *Tissue, step float64) { t.Scattering += share(i) * step })
			check("μa in all", s.AbsorptionIn.Sum(2), func(_ int, t *Tissue, step float64) { t.Absorption += step })
			check("μs in a tissue", s.ScatteringIn.Index(2, 7), func(i int, t *Tissue, step float64) { t.Scattering += map[int]float64{7: step}[i] })

			o.Sources = []Source{Point(body.Nodes[node][0], body.Nodes[node][1], body.Nodes[node][2])}
			nearAll(t, "a source at a node", s.Source.Index(1, node).Float64s(), must(Solve(t.Context(), host, o)).Readings[0], 1e-10)
			if devicetest.Slow(d) {
				return
			}
		}
	})
}

// measure returns what the places would read from the options' sources together, by Monte Carlo and with 5% of noise.
func measure(t *testing.T, body *mesh.Mesh, places [][3]float64, o Options, powers ...float64) (readings []Reading) {
	r, random := must(MonteCarlo(t.Context(), modelOn(gpu.Default(), body), o)), rand.New(rand.NewPCG(uint64(o.Seed), 1))
	lights, wavelengths := []*Result{r}, []float64{0}
	if o.Bands != nil {
		lights, wavelengths = r.Bands, nil
		for _, band := range o.Bands {
			wavelengths = append(wavelengths, band.Wavelength)
		}
	}
	for band, light := range lights {
		values := make([]float64, len(places))
		for source, power := range powers {
			for i, value := range body.SampleSkin(light.Exitance[source], places) {
				values[i] += power * value
			}
		}
		for i, value := range values {
			readings = append(readings, Reading{At: places[i], Value: value * (1 + 0.05*random.NormFloat64()), Wavelength: wavelengths[band]})
		}
	}
	return readings
}

func TestASourceIsFoundFromPhotonsOnAnotherMesh(t *testing.T) {
	// SP3 is 17% short at the brightest point of this body, so the answer needs its correction.
	truth, fine := [3]float64{0.6, 1.7, -0.8}, mesh.Cylinder(5, 10, 7)
	o := Options{Tissues: []Tissue{paperTissue}, Sources: []Source{Point(truth[0], truth[1], truth[2])}, Photons: 500_000}
	readings := measure(t, fine, fine.Surface().Nodes, o, 7e9)
	found := must(FindSources(t.Context(), modelOn(gpu.CPU(), mesh.Cylinder(5, 10, 5)), readings, Options{Tissues: o.Tissues, Photons: 200_000}))
	t.Log(found)
	if len(found.Spots) != 1 || tetra.Distance(found.Spots[0].At, truth) > 0.3 || math.Abs(found.Spots[0].Power/7e9-1) > 0.1 || found.Warnings != nil {
		t.Errorf("the source is at %v; found %v", truth, found)
	}
}

// exactly returns readings at the skin's nodes by the given order.
func exactly(r *Result, skin []int, powers []float64, template Reading) (readings []Reading) {
	for _, node := range skin {
		template.At, template.Value = r.mesh.Nodes[node], 0
		for source, power := range powers {
			template.Value += power * r.Exitance[source][node]
		}
		readings = append(readings, template)
	}
	return readings
}

func skinNodes(body *mesh.Mesh) (nodes []int) {
	for _, face := range body.SkinFaces() {
		nodes = append(nodes, face[:]...)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func TestRandomSourcesAndTheirSpectrumAreFoundFromExactReadings(t *testing.T) {
	body := mesh.Box(14, 10, 8, 1)
	m, strengths := modelOn(gpu.CPU(), body), []float64{0.5, 1.5}
	for seed := range 4 {
		random, count := rand.New(rand.NewPCG(uint64(seed), 5)), 1+seed%3
		o := Options{Order: 1, Bands: []Band{{600, []Tissue{{0, "", 0.08, 1.2, 0, 1.4}}, 0}, {660, []Tissue{{0, "", 0.02, 1, 0, 1.4}}, 0}}}
		var powers []float64
		for i := range count {
			o.Sources = append(o.Sources, Point(2+4*float64(i)+2*random.Float64(), 2+6*random.Float64(), 2+4*random.Float64()))
			powers = append(powers, 3-float64(i))
		}
		var readings []Reading
		for i, light := range must(Solve(t.Context(), m, o)).Bands {
			for _, r := range exactly(light, skinNodes(body), powers, Reading{Wavelength: o.Bands[i].Wavelength}) {
				r.Value *= strengths[i]
				readings = append(readings, r)
			}
		}
		found := must(FindSources(t.Context(), m, readings, Options{Order: 1, Bands: o.Bands}))
		if len(found.Spots) != count {
			t.Fatalf("want %v, found %v", o.Sources, found)
		}
		for i, s := range found.Spots {
			nearAll(t, "a source", append(s.At[:], s.Power), append(o.Sources[i].at[:], powers[i]), 0.02)
		}
		nearAll(t, "the spectrum", found.Strengths, strengths, 0.01)
		near(t, "the misfit", found.Misfit, 0, 0.01)
	}
}

func TestADyeIsFound(t *testing.T) {
	body := mesh.Box(12, 10, 8, 1)
	m, yield, truth := modelOn(gpu.CPU(), body), make([]float64, len(body.Nodes)), [3]float64{7, 4, 3}
	yield[slices.Index(body.Nodes, truth)] = 0.02
	o := Options{Order: 3, Tissues: []Tissue{{0, "", 0.05, 1.2, 0, 1.4}}, Dye: &Dye{yield, []Tissue{{0, "", 0.02, 1, 0, 1.4}}}}
	for _, x := range []float64{3, 6, 9} {
		o.Sources = append(o.Sources, Beam([3]float64{x, 5, 8}, [3]float64{0, 0, -1}))
	}
	light := must(Solve(t.Context(), m, o))
	var readings []Reading
	for i := range o.Sources {
		readings = append(readings, exactly(light, skinNodes(body), append(make([]float64, i), 1), Reading{Source: i})...)
	}
	o.Dye.Yield = nil
	found := must(FindSources(t.Context(), m, readings, o))
	total := 0.0 // a hat function in this mesh is long, and may take two points
	for _, s := range found.Spots {
		total += s.Power
	}
	if tetra.Distance(found.Spots[0].At, truth) > 0.2 || math.Abs(total/0.02-1) > 0.1 {
		t.Errorf("the dye is at %v; found %v", truth, found)
	}
}

// ringsOf returns a tomograph round a cylinder: beams and detectors in turn, on two rings.
func ringsOf(radius float64, each int) (o Options) {
	for _, z := range []float64{-radius / 4, radius / 4} {
		for i, p := range mesh.Ring([3]float64{0, 0, z}, [3]float64{0, 0, 1}, radius, 2*each) {
			if (i%2 == 0) == (z < 0) {
				o.Sources = append(o.Sources, Beam(p, [3]float64{-p[0], -p[1], 0}))
			} else {
				o.Detectors = append(o.Detectors, Detector{p, 1.5})
			}
		}
	}
	return o
}

// withAbsorber returns a cylinder that has the label 1 in a ball.
func withAbsorber(radius float64, rings int, centre [3]float64, size float64) *mesh.Mesh {
	body := mesh.Cylinder(radius, 2*radius, rings)
	for _, c := range body.Centroids() {
		body.Labels = append(body.Labels, map[bool]int{true: 1}[tetra.Distance(c, centre) < size])
	}
	return body
}

func noisy(readings [][]float64, scale float64, seed uint64) [][]float64 {
	random := rand.New(rand.NewPCG(seed, 2))
	for _, row := range readings {
		for i := range row {
			row[i] *= scale * (1 + 0.05*random.NormFloat64())
		}
	}
	return readings
}

func TestAnAbsorberIsFound(t *testing.T) {
	truth, o := [3]float64{4, -2.5, 1}, ringsOf(10, 6)
	o.Order, o.Tissues = 1, []Tissue{{0, "", 0.01, 1, 0, 1.4}, {1, "", 0.06, 1, 0, 1.4}}
	fine := modelOn(gpu.CPU(), withAbsorber(10, 9, truth, 3))
	measured := noisy(must(Solve(t.Context(), fine, o)).Readings, 1e6, 1)
	measured[2][3] = math.NaN()
	o.Tissues[1].Absorption = 0.01
	reference := must(Solve(t.Context(), fine, o)).Readings
	o.Tissues = o.Tissues[:1]
	m := modelOn(gpu.CPU(), mesh.Cylinder(10, 20, 7))
	found := must(FindAbsorption(t.Context(), m, measured, reference, o))
	t.Log(found, found.Total)
	// The absorber shades its own middle, which a first order does not see, and a faint, even change looks like a gain.
	if share := found.Total / (0.05 * 36 * math.Pi); tetra.Distance(found.Peak, truth) > 2 || math.Abs(share-1) > 0.3 || found.Warnings != nil {
		t.Errorf("the absorber is at %v; found %.2g of it: %v", truth, share, found)
	}
	if none := must(FindAbsorption(t.Context(), m, noisy(must(Solve(t.Context(), m, o)).Readings, 1, 2), nil, o)); none.Warnings == nil {
		t.Errorf("noise alone gave %v", none)
	}
	_, err := FindAbsorption(t.Context(), m, measured[1:], nil, o)
	says(t, err, "a row for each of 12 sources")
}

func TestBadReadingsNameTheCause(t *testing.T) {
	body := mesh.Cylinder(5, 10, 3)
	m := modelOn(gpu.CPU(), body)
	for want, spoil := range map[string]func(int, *Reading){
		"times 10, they lie on its skin": func(_ int, r *Reading) { r.At = [3]float64{r.At[0] / 10, r.At[1] / 10, r.At[2] / 10} },
		"times 0.001, they lie":          func(_ int, r *Reading) { r.At = [3]float64{r.At[0] * 1e3, r.At[1] * 1e3, r.At[2] * 1e3} },
		"reading 7, counting from 0, is": func(i int, r *Reading) { r.At[2] -= map[int]float64{7: 30}[i] },
		"all lie within":                 func(_ int, r *Reading) { r.At = [3]float64{r.At[0] / 1e3, r.At[1] / 1e3, 5} },
		"no reading is above 0":          func(_ int, r *Reading) { r.Value = 0 },
		"want finite":                    func(_ int, r *Reading) { r.Value = math.Inf(1) },
		"no tissues for the wavelength":  func(i int, r *Reading) { r.Wavelength = 600 + float64(i%2) },
		"exciting source 1":              func(_ int, r *Reading) { r.Source = 1 },
	} {
		var readings []Reading
		for i, p := range body.Surface().Nodes {
			readings = append(readings, Reading{At: p, Value: 1})
			spoil(i, &readings[i])
		}
		_, err := FindSources(t.Context(), m, readings, Options{Tissues: []Tissue{paperTissue}})
		says(t, err, want)
	}
}

func TestReadingsAndBandsAreRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table.csv")
	with := func(text string) string {
		must(0, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	for text, want := range map[string]Reading{
		"1,2,3,0.5\n": {[3]float64{1, 2, 3}, 0.5, 0, 0},
		"Value;Z (cm);y;x [mm];Wavelength (nm);source\r\n0,5;2;2;1;620;3\r\n;1;1;1;620;3\r\n": {[3]float64{1, 2, 20}, 0.5, 620, 3},
	} {
		if got, err := ReadReadings(with(text)); err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%q gave %v and %v", text, got, err)
		}
	}
	_, err := ReadReadings(with("x (px),y,z,value\n1,1,1,1\n"))
	says(t, err, "unknown unit; want mm")

	got := must(ReadBands(with("wavelength,strength,label,mua,mus,g,n\n660,2,1,0.1,5,0.9,1.4\n600,1,1,0.3,6,0.9,1.4\n660,2,2,0.2,5,0.9,1.4\n")))
	if want := []Band{{600, []Tissue{{1, "", 0.3, 6, 0.9, 1.4}}, 1}, {660, []Tissue{{1, "", 0.1, 5, 0.9, 1.4}, {2, "", 0.2, 5, 0.9, 1.4}}, 2}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	_, err = ReadTissues(path)
	says(t, err, "2 wavelengths")

	path += ".mat"
	must(0, files.WriteMAT(path, map[string]any{"prop": gpu.CPU().FromSlice([]float64{0, 0, 1, 1, 0.02, 7, 0.9, 1.37}, 2, 4)}))
	if got := must(ReadTissues(path)); len(got) != 2 || got[1] != (Tissue{1, "", 0.02, 7, 0.9, 1.37}) {
		t.Errorf("got %v", got)
	}
}
