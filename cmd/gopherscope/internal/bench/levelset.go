package bench

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// levelsetWorkload gives the time of a whole segmentation at 256³ over its iterations, so the start and the labelling count
// too. Tiles far from a border are skipped, so it runs on the phantom, on pure noise, and with the default settings
// on the public thorax CT.
func levelsetWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	const classes, side = 4, 256
	timed := func(name string, image *volume.Volume, o levelset.Options, check func(class int, mask *gpu.Array, mean float64) error) error {
		var r *levelset.Result
		each := reporter(func(name string, ms float64) { report(name, ms/float64(r.Iterations)) })
		return each.time(d, name, 5, func() (_ *gpu.Array, err error) {
			if r, err = levelset.Segment(ctx, image, o); err != nil {
				return nil, err
			}
			return r.Labels.Data, nil
		}, func(labels *gpu.Array) (err error) {
			for class := range classes {
				err = cmp.Or(err, check(class, labels.Equal(class), r.Means[class]))
			}
			return err
		})
	}
	// With no truth, a class must at least have the mean that is reported.
	unlabelled := func(name string, image *volume.Volume, o levelset.Options) error {
		return timed(name, image, o, func(_ int, mask *gpu.Array, mean float64) error {
			return within("the error of a mean", math.Abs(image.Data.Among(mask).Mean().Item()-mean), 0.01)
		})
	}
	fixed := levelset.Options{Classes: classes, Iterations: 60, High: 255}
	image, truth := phantom.Chest(phantom.ChestOptions{Size: side, Noise: 20})
	err := timed("", image, fixed, func(class int, mask *gpu.Array, _ float64) error {
		return within("1 - Dice", 1-ndimage.Dice(mask, truth.Data.Equal(class)), 0.02)
	})
	if err == nil {
		err = unlabelled("noise", volume.New(d.Uniform(gpu.Float32, 1, side, side, side).Mul(256).As(gpu.Uint8).Compute()), fixed)
	}
	path, found := publicData("volumes", "thorax_ct_256.nii.gz")
	if err != nil || !found {
		return err
	}
	if image, err = volume.Read(path); err != nil {
		return err
	}
	return unlabelled("thorax", volume.New(ndimage.Resize(image.Data, ndimage.Linear, side, side, side)), levelset.Options{Classes: classes})
}

// streamWorkload gives the time of an iteration on the paper's largest volume, with three fields, within 1 GiB of the
// device: a whole segmentation over its iterations, from a volume in host memory to labels there.
func streamWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	shape, iterations := [3]int{195, 1125, 1602}, 60
	if d == gpu.CPU() {
		iterations = 3
	}
	return streamed(ctx, d, report, shape, levelset.Options{Classes: 8, Iterations: iterations, Budget: 1 << 30})
}

// hugeWorkload is the same for two classes at 2048³, within 4 GiB. It needs 100 GB of memory or scratch.
func hugeWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	return streamed(ctx, d, report, [3]int{2048, 2048, 2048}, levelset.Options{Classes: 2, Iterations: 3, Budget: 4 << 30})
}

// streamed segments a chequer of noisy blocks, whose levels lie 8 standard deviations apart.
func streamed(ctx context.Context, d *gpu.Device, report reporter, n [3]int, o levelset.Options) error {
	const block, noise, step = 61, 3, 24
	class := func(z, y, x int) int { return (z/block + y/block + x/block) % o.Classes }
	draws := gpu.CPU().Normal(gpu.Float32, 1, 1<<20+n[2]).Mul(noise).Add(step).As(gpu.Uint8)
	// eachRun calls body for the runs of voxels that share a class.
	eachRun := func(body func(row, lo, hi, class int)) {
		parallel.For(n[0]*n[1], 256, func(first, last int) {
			for row := first; row < last; row++ {
				for x := 0; x < n[2]; x += block {
					body(row, row*n[2]+x, row*n[2]+min(x+block, n[2]), class(row/n[1], row%n[1], x))
				}
			}
		})
	}
	levels, offsets := make([]uint8, n[0]*n[1]*n[2]), draws.ToSlice().([]uint8)
	eachRun(func(row, lo, hi, class int) {
		for i, offset := range offsets[int(numeric.SplitMix(1, uint64(row))>>44)+lo%n[2]:][:hi-lo] {
			levels[lo+i] = offset + uint8(step*class)
		}
	})
	image := gpu.CPU().FromSlice(levels, n[:]...)
	defer image.Free()
	o.Device, o.High, o.Smoothness, o.TimeStages = d, 255, 100, true
	for c := range o.Classes {
		o.Means = append(o.Means, float64(step*(c+1)))
	}
	start := time.Now()
	r, err := levelset.Segment(ctx, volume.New(image), o)
	if err != nil {
		return err
	}
	each := func(t time.Duration) float64 { return t.Seconds() * 1e3 / float64(o.Iterations) }
	whole, labels := time.Since(start), r.Labels.Data.ToSlice().([]uint8)
	var wrong atomic.Int64
	eachRun(func(_, lo, hi, class int) {
		if count := hi - lo - bytes.Count(labels[lo:hi], []byte{byte(class)}); count > 0 {
			wrong.Add(int64(count))
		}
	})
	// The start blurs the faces of the blocks, which hold a tenth of the voxels.
	if err := within("the share of wrong labels", float64(wrong.Load())/float64(len(labels)), 0.03); err != nil {
		return err
	}
	report("", each(whole))
	report("iterations alone", each(r.Stages.Step+r.Stages.Distances+r.Stages.Copies))
	return nil
}
