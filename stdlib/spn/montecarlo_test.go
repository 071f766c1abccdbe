package spn

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// photonsFor scales a number that suits the CPU.
func photonsFor(d *gpu.Device, n int) int {
	switch {
	case devicetest.Slow(d):
		return n / 10
	case d != gpu.CPU():
		return n * 50
	}
	return n
}

// agrees allows four combined standard errors, and a known bias.
func agrees(t testing.TB, name string, got, err, want, wantErr, bias float64) {
	t.Helper()
	t.Logf("%s: %.6g ± %.2g, against %.6g", name, got, err, want)
	near(t, name, got, want, 4*math.Hypot(err, wantErr)+bias)
}

// slabFaces returns the power that leaves a box at z = 0 and at its other end, each with its standard error.
// A detector's patch is a ball, which would reach the other face of a thin slab.
func slabFaces(m *Model, r *Result) (power, errors [2]float64) {
	for run, kind := range m.kinds {
		if node := m.columns[m.runs[run]]; isSkin(kind) {
			face := numeric.Bit(m.mesh.Nodes[node][2] > 0)
			power[face] += m.measures[run] * r.Exitance[0][node]
			// Nodes compete for the same photons, so this is an upper bound.
			errors[face] = math.Hypot(errors[face], m.measures[run]*r.Errors.Exitance[0][node])
		}
	}
	return power, errors
}

func TestPublishedSlabs(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		// The beam runs down an edge of the mesh, the hardest line to follow.
		beam := []Source{Beam([3]float64{2, 2, -1}, [3]float64{0, 0, 1})}
		thin := modelOn(d, mesh.Box(4, 4, 0.02, 1))
		r := must(MonteCarlo(t.Context(), thin, Options{Tissues: []Tissue{{0, "", 10, 90, 0.75, 1}}, Sources: beam, Photons: photonsFor(d, 1e6)}))
		power, errors := slabFaces(thin, r)
		agrees(t, "van de Hulst's reflection", power[0], errors[0], 0.09739, 0, 2e-5)
		agrees(t, "van de Hulst's transmission", power[1], errors[1], 0.66096, 0, 2e-5)

		r = must(MonteCarlo(t.Context(), modelOn(d, mesh.Box(4, 4, 2, 1)), Options{Tissues: []Tissue{{0, "", 10, 90, 0, 1.5}}, Sources: beam, Photons: photonsFor(d, 2e5)}))
		near(t, "the specular reflection", r.Reflected[0], 0.04, 1e-15)
		agrees(t, "Giovanelli's reflection", r.Escape[0]+r.Reflected[0], r.Errors.Escape[0], 0.2600, 0, 5e-4)
		agrees(t, "the imbalance", r.Imbalance[0], 0.05/math.Sqrt(float64(r.Photons)), 0, 0, 0)
	})
}

// facets is the share of the escape that a mesh's facets add by cutting inside a true surface. They lose the given
// share of the volume, so lie that over dimensions of the radius inside it, and the escape falls by e in about 1.4 mm.
func facets(lost, dimensions float64) float64 { return lost / dimensions * 5 / 1.4 }

func TestMonteCarloInTheCylinder(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		body := mesh.Cylinder(5, 10, 12)
		o := Options{Tissues: []Tissue{paperTissue}, Sources: []Source{Point(0, 1.5, 0), Ball(0, 1.5, 0, 1)}, Photons: photonsFor(d, 1e5)}
		ring := mesh.Ring([3]float64{}, [3]float64{0, 0, 1}, 5, 8)
		for _, p := range ring {
			o.Detectors = append(o.Detectors, Detector{p, 0.5})
		}
		r := must(MonteCarlo(t.Context(), modelOn(d, body), o))
		for i, name := range []string{"cyl_point", "cyl_ball1"} {
			want := golden.MonteCarlo.Runs[name]
			agrees(t, name, r.Escape[i], r.Errors.Escape[i], want.Escape, want.EscapeError, want.Escape*facets(1-body.Volume()/(250*math.Pi), 2))
			near(t, "the imbalance", r.Imbalance[i], 0, 0.2/math.Sqrt(float64(r.Photons)))
			for k := range ring {
				// Two bins meet at the detector. Their patch is not quite its disc, which 2% allows for.
				before, after := (9*k+71)%72, 9*k
				mean := (want.Ring[before] + want.Ring[after]) / 2
				// With few photons a reading's own error is a poor guess, so scale the reference's.
				noise := want.RingErrors[after] * math.Sqrt(2e7/float64(i+1)/float64(r.Photons))
				near(t, "a reading", r.Readings[i][k], mean, 4*math.Hypot(noise, want.RingErrors[after])+0.02*mean)
			}
		}
	})
}

func TestMonteCarloInTheSphere(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		// Each pair of shells is a tissue of its own, so that its absorption gives its mean fluence.
		body := mesh.Ball(5, 10)
		for _, c := range body.Centroids() {
			body.Labels = append(body.Labels, int(tetra.Distance(c, tetra.Point{})))
		}
		m := modelOn(d, body)
		for name, index := range map[string]float64{"sphere_n1": 1, "sphere_n137": 1.37} {
			o, want := Options{Sources: []Source{Point(0, 0, 0)}, Photons: photonsFor(d, 5e4)}, golden.MonteCarlo.Runs[name]
			for label := range 5 {
				o.Tissues = append(o.Tissues, Tissue{label, "", 0.3, 5, 0.9, index})
			}
			r := must(MonteCarlo(t.Context(), m, o))
			agrees(t, name, r.Escape[0], r.Errors.Escape[0], want.Escape, want.EscapeError, want.Escape*facets(1-body.Volume()/(500*math.Pi/3), 3))
			outer := 0.0
			for shell := 12.0; shell < 20; shell++ {
				outer += 0.3 * want.Shells[int(shell)] * 4 * math.Pi / 3 * (3*shell*shell + 3*shell + 1) / 64
			}
			agrees(t, "what the outer 2 mm absorb", floats.Sum(r.AbsorbedIn[0][3:]), floats.Sum(r.Errors.AbsorbedIn[0][3:]), outer, 0, 0.005*outer)
		}
	})
}

// With no scattering, a beam through two layers obeys Snell, Fresnel and Beer exactly.
func TestRefractionBetweenTissues(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		body := mesh.Box(40, 2, 2, 1)
		for _, c := range body.Centroids() {
			body.Labels = append(body.Labels, int(c[2]))
		}
		m := modelOn(d, body)
		// The second layer swallows all that enters it.
		tissues := []Tissue{{0, "", 0.4, 0, 0, 1}, {1, "", 30, 0, 0, 2}}
		r := must(MonteCarlo(t.Context(), m, Options{
			Tissues: tissues, Sources: []Source{Beam([3]float64{1, 0.7, 0}, [3]float64{math.Sqrt(3), 0, 1})}, Photons: photonsFor(d, 1e5),
		}))
		in := math.Pi / 3
		out := math.Asin(math.Sin(in) / 2)
		reflected := (math.Pow(math.Sin(in-out)/math.Sin(in+out), 2) + math.Pow(math.Tan(in-out)/math.Tan(in+out), 2)) / 2
		across := math.Exp(-0.4 * 2)
		agrees(t, "the escape", r.Escape[0], r.Errors.Escape[0], across*reflected*across, 0, 0)
		agrees(t, "what the second layer absorbs", r.AbsorbedIn[0][1], r.Errors.AbsorbedIn[0][1], across*(1-reflected), 0, 0)

		// Here some light gets through, and leaves where Snell's law says.
		tissues[0].Absorption, tissues[1].Absorption = 0.1, 1
		r = must(MonteCarlo(t.Context(), m, Options{
			Tissues: tissues, Sources: []Source{Beam([3]float64{1, 0.7, 0}, [3]float64{math.Sqrt(3), 0, 1})}, Photons: photonsFor(d, 1e5),
		}))
		var moment, sum float64
		for node, p := range body.Nodes {
			if p[2] == 2 {
				power := r.Exitance[0][node] * m.measures[m.rows[node+1]-1]
				moment, sum = moment+p[0]*power, sum+power
			}
		}
		near(t, "where it leaves", moment/sum, 1+math.Tan(in)+math.Tan(out), 0.04)
	})
}

// In tissue that absorbs at once, the fluence is the source's density over mua.
func TestMonteCarloFromANodalSource(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		body := mesh.Box(2, 2, 2, 1)
		density := make([]float64, len(body.Nodes))
		const centre = 13
		density[centre] = 7
		r := must(MonteCarlo(t.Context(), modelOn(d, body), Options{Tissues: []Tissue{{0, "", 1000, 0, 0, 1}}, Sources: []Source{Nodal(density)}, Photons: photonsFor(d, 1e5)}))
		near(t, "the power", r.Power[0], 7, 1e-12)
		// The mean of a hat function, weighted by itself, is 2/5.
		agrees(t, "the fluence", r.Fluence[0][centre], r.Errors.Fluence[0][centre], 7*0.4/1000, 0, 1e-6)
	})
}

func TestSeedsRepeatAndStandardErrorsAreTrue(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		m := modelOn(d, mesh.Ball(2, 2))
		o := Options{Tissues: []Tissue{paperTissue}, Sources: []Source{Point(0, 0.5, 0)}, Detectors: []Detector{{[3]float64{0, 2, 0}, 1}}, Photons: 333}
		if a, b := must(MonteCarlo(t.Context(), m, o)), must(MonteCarlo(t.Context(), m, o)); !reflect.DeepEqual(a, b) {
			t.Error("a seed gave two results")
		}
		const seeds = 60
		var values, errors [3][]float64
		for o.Seed = range seeds {
			r := must(MonteCarlo(t.Context(), m, o))
			for k, pick := range []func(*Light) float64{
				func(l *Light) float64 { return l.Escape[0] }, func(l *Light) float64 { return l.Readings[0][0] }, func(l *Light) float64 { return l.Fluence[0][62] },
			} {
				values[k], errors[k] = append(values[k], pick(&r.Light)), append(errors[k], pick(r.Errors))
			}
		}
		for k := range values {
			near(t, "the spread over the standard error", stat.StdDev(values[k], nil)/stat.Mean(errors[k], nil), 1, 4/math.Sqrt(2*seeds))
		}
	})
}

func TestTrappedPhotonsAreGivenUp(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		// In a cube with n = 3, most directions are reflected totally at every face.
		o := Options{Tissues: []Tissue{{0, "", 1e-12, 0, 0, 3}}, Sources: []Source{Point(0.3, 0.4, 0.5)}}
		x := must(newExperiment(t.Context(), modelOn(d, mesh.Box(1, 1, 1, 1)), o, false))
		w, r := x.newWalk(x.emissions[0], 1), x.newResult()
		w.settings.Patience, r.Errors = 1000, new(Light)
		must(0, w.run(t.Context(), 320, func(int) {}))
		w.gather(x.emissions[0], 320, r)
		agrees(t, "the escape", r.Escape[0], r.Errors.Escape[0], 3*(1-math.Sqrt(8)/3), 0, 0)
		if !strings.Contains(r.String(), "given up") {
			t.Errorf("no warning in %q", r)
		}
	})
}
