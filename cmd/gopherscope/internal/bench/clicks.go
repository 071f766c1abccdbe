package bench

import (
	"cmp"
	"context"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/segment"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// clicksWorkload times a first click in one lung of the public thorax CT, and a further one in the other.
func clicksWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	path, found := publicData("volumes", "thorax_ct_256.nii.gz")
	if !found {
		return nil
	}
	scan, err := volume.Read(path)
	if err != nil {
		return err
	}
	kept, err := segment.New(scan)
	if err != nil {
		return err
	}
	defer kept.Free()
	labelsOf := func(r *segment.Result, err error) (*gpu.Array, error) {
		if err != nil {
			return nil, err
		}
		return r.Labels.Data, nil
	}
	areLungs := func(labels *gpu.Array) error {
		const lung = -850 // in Hounsfield units
		return within("the distance of the mean from a lung's", math.Abs(scan.Data.Among(labels).Mean().Item()-lung), 100)
	}
	first, plane := segment.Seeds{}.Click(1, 80, 130, 75), 60
	return cmp.Or(
		report.time(d, "first", 9, func() (*gpu.Array, error) { return labelsOf(segment.FromSeeds(ctx, scan, first)) }, areLungs),
		report.time(d, "further", 9, func() (*gpu.Array, error) {
			plane++
			return labelsOf(kept.Update(ctx, first.Click(1, plane, 140, 185)))
		}, areLungs),
	)
}
