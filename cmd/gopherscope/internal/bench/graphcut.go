package bench

import (
	"context"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

// cutWorkload times whole calls, the checks of the input and the certificate included. The certificate is the check.
// tests/peers/maxflow.cc builds the same problems.
func cutWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	for _, c := range []struct {
		name    string
		shape   []int
		repeats int
	}{{"640x512", []int{512, 640}, 15}, {"256^3", []int{256, 256, 256}, 3}} {
		g := phantom.NoisyBall(d, len(c.shape), 60, c.shape...)
		err := report.time(d, c.name, c.repeats, func() (*gpu.Array, error) {
			r, err := graphcut.Cut(ctx, g, graphcut.Options{})
			if err != nil {
				return nil, err
			}
			return r.Object, nil
		}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}
