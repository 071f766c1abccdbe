package bench

import (
	"cmp"
	"context"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

// levelsetWorkload gives the time of a whole segmentation over its 60 iterations, so the start and the labelling count too.
func levelsetWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	const classes, iterations = 4, 60
	image, truth := phantom.Chest(phantom.ChestOptions{Size: 256, Noise: 20})
	each := reporter(func(name string, ms float64) { report(name, ms/iterations) })
	return each.time(d, "", 5, func() (*gpu.Array, error) {
		r, err := levelset.Segment(ctx, image, levelset.Options{Classes: classes, Iterations: iterations, High: 255})
		if err != nil {
			return nil, err
		}
		return r.Labels.Data, nil
	}, func(labels *gpu.Array) (err error) {
		for class := range classes {
			err = cmp.Or(err, within("1 - Dice", 1-ndimage.Dice(labels.Equal(class), truth.Data.Equal(class)), 0.02))
		}
		return err
	})
}
