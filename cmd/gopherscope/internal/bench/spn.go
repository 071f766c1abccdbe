package bench

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/spn"
)

// paperLight is the tissue and the source of the paper's cylinder.
var paperLight = spn.Options{
	Tissues: []spn.Tissue{{Absorption: 0.3, Scattering: 5, Anisotropy: 0.9, Index: 1.37}},
	Sources: []spn.Source{spn.Point(0, 1.5, 0)},
}

type lightMethod func(context.Context, *spn.Model, spn.Options) (*spn.Result, error)

// timeLight times a method, with its results brought to the host, on a cylinder whose model is ready.
func timeLight(ctx context.Context, d *gpu.Device, report reporter, name string, rings int, method lightMethod, o spn.Options, check func(*spn.Result) error) error {
	model, err := spn.NewModel(mesh.Cylinder(5, 10, rings))
	if err != nil {
		return err
	}
	var r *spn.Result
	return report.time(d, name, 5, func() (_ *gpu.Array, err error) {
		r, err = method(ctx, model, o)
		return nil, err
	}, func(*gpu.Array) error { return check(r) })
}

// spnWorkload times assembly and a solve to 1e-8.
func spnWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	for _, c := range []struct {
		name           string
		rings, order   int
		escape, within float64
	}{
		{"order 7, 88k nodes", 24, 7, 0.05623653178843, 1e-6},
		// The escape converges as the square of the step: this is where that on 12 and on 24 rings points.
		{"order 1, 603k nodes", 46, 1, 0.045793, 1e-3},
	} {
		o := paperLight
		o.Order = c.order
		err := timeLight(ctx, d, report, c.name, c.rings, spn.Solve, o, func(r *spn.Result) error {
			return cmp.Or(within("the escape's error", math.Abs(r.Escape[0]/c.escape-1), c.within), within("the imbalance", math.Abs(r.Imbalance[0]), 1e-6))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// photonsWorkload times Monte Carlo in the cylinder of 62,208 tetrahedra.
func photonsWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	o, name := paperLight, "1e7"
	if o.Photons = 1e7; d == gpu.CPU() {
		o.Photons, name = 1e6, "1e6"
	}
	return timeLight(ctx, d, report, name, 12, spn.MonteCarlo, o, func(r *spn.Result) error {
		// The true cylinder lets 0.06071 escape, and its facets add about 0.0001.
		return within("the escape's error", math.Abs(r.Escape[0]-0.06081), 1e-4+4*r.Errors.Escape[0])
	})
}

// sourcesWorkload times the search for a source on 99,501 nodes, from photons' readings on a coarser mesh with 5% of noise.
func sourcesWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	const radius, height = 10, 20
	truth, coarse := [3]float64{1, 5, -2}, mesh.Cylinder(radius, height, 16)
	o := spn.Options{Tissues: []spn.Tissue{{Absorption: 0.03, Scattering: 10, Anisotropy: 0.9, Index: 1.37}}}
	model, err := spn.NewModel(coarse)
	if err != nil {
		return err
	}
	light, err := spn.MonteCarlo(ctx, model, spn.Options{Tissues: o.Tissues, Sources: []spn.Source{spn.Point(truth[0], truth[1], truth[2])}, Photons: 200_000})
	if err != nil {
		return err
	}
	var readings []spn.Reading
	places, noise := coarse.Surface().Nodes, rand.New(rand.NewPCG(1, 1))
	for i, value := range coarse.SampleSkin(light.Exitance[0], places) {
		readings = append(readings, spn.Reading{At: places[i], Value: value * (1 + 0.05*noise.NormFloat64())})
	}
	if model, err = spn.NewModel(mesh.Cylinder(radius, height, 25)); err != nil {
		return err
	}
	var found *spn.Found
	return report.time(d, "100k nodes", 3, func() (_ *gpu.Array, err error) {
		found, err = spn.FindSources(ctx, model, readings, o)
		return nil, err
	}, func(*gpu.Array) error {
		s := found.Spots[0]
		return cmp.Or(within("the error of the place", floats.Distance(s.At[:], truth[:], 2), 1), within("the error of the power", math.Abs(s.Power-1), 0.25))
	})
}
