package spn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// bothMethods runs SP3 and Monte Carlo on each device that is fast enough, and checks that they are within a share of each other.
func bothMethods(t *testing.T, m *mesh.Mesh, o Options, share float64, check func(*Result)) {
	b := must(newBody(m))
	o.Order, o.Tolerance = 3, 1e-12
	photons := o.Photons
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		if devicetest.Slow(d) {
			t.Skip("too large for this device")
		}
		model := b.on(d)
		o.Photons = photonsFor(d, photons)
		solved, walked := must(Solve(t.Context(), model, o)), must(MonteCarlo(t.Context(), model, o))
		near(t, "the imbalance", solved.Imbalance[0], 0, 1e-9)
		agrees(t, "the escape", walked.Escape[0], walked.Errors.Escape[0], solved.Escape[0], 0, share*solved.Escape[0])
		if walked.Warnings != nil {
			t.Error(walked.Warnings)
		}
		check(solved)
	})
}

// paperGap is how far SP3 falls short of Monte Carlo at the brightest point of the paper's cylinder. No body should do worse.
const paperGap = 0.17

func TestDigimouse(t *testing.T) {
	labels := must(volume.ReadWith(testenv.Data(t, "mesh/digimouse_labels.mat"), volume.Options{Device: gpu.CPU()}))
	labels.Spacing = []float64{0.2, 0.2, 0.2}
	body := must(mesh.FromLabels(t.Context(), labels, mesh.Options{}))
	near(t, "the volume over the voxels'", body.Volume()/(0.008*labels.Data.NotEqual(0).Sum().Item()), 1, 0.01)
	liver := body.Centroid(18)
	o := Options{Tissues: paperTissues(), Sources: []Source{Ball(liver[0], liver[1], liver[2], 1.7)}, Photons: 30_000}
	bothMethods(t, body, o, paperGap, func(r *Result) {
		if r.Warnings != nil {
			t.Error(r.Warnings)
		}
	})
}

func TestTheHead(t *testing.T) {
	body := must(mesh.Read(testenv.Data(t, "mesh/head_atlas.mat")))
	o := Options{Sources: []Source{Beam([3]float64{86, 88, 230}, [3]float64{0, 0, -1})}, Photons: 3000, Tissues: headTissues}
	bothMethods(t, body, o, paperGap, func(r *Result) {
		if !strings.Contains(fmt.Sprint(r.Warnings), `nearly clear tissue: label 4 ("CSF")`) || r.Fluence[0][0] != 0 {
			t.Errorf("got the fluence %g at an unused node, and %v", r.Fluence[0][0], r)
		}
	})
}
