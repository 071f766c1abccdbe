package bench

import (
	"cmp"
	"context"
	"math"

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
