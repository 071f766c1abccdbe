package bench

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/framefilter"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

// framefilterWorkload times whole calls on 32 RGB frames of 1920x1080, as far as the verdicts. The plain case is the
// paper's filter on noise, as its peer has; the others are the default mode, on the phantom and on the public frames of Nerthus.
func framefilterWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	const count, height, width, views, streamed = 32, 1080, 1920, 4, 4 * 32
	noise := d.Uniform(gpu.Float32, 1, views, height, width, 3).Mul(256).As(gpu.Uint8)
	var colons []*gpu.Array
	for i := range views {
		colons = append(colons, phantom.Colon(phantom.ColonOptions{Height: height, Width: width, Seed: i}))
	}
	noises, tissues := gpu.Concat(0, slices.Repeat([]*gpu.Array{noise}, count/views)...), gpu.Stack(0, slices.Repeat(colons, count/views)...)
	defer noises.Free()
	defer tissues.Free()
	onHost := tissues.To(gpu.CPU())
	clip := video.New(gpu.Concat(0, slices.Repeat([]*gpu.Array{onHost}, streamed/count)...), 0)

	// Every block of noise passes the usual threshold, so the check would see nothing. This one is near their median.
	paper := framefilter.Options{Mode: framefilter.WholeFrame, BlockThreshold: 144.6}
	sums := framefilter.BlockSums(framefilter.Connectivity(framefilter.Edges(noise.Index(0, 0).To(gpu.CPU()), 0.33)), 64)
	wantNoise := sums.Greater(paper.BlockThreshold * paper.BlockThreshold).Mean().Item()
	alone, err := framefilter.Inspect(colons[0].To(gpu.CPU()), framefilter.Options{})
	if err != nil {
		return err
	}
	timed := func(report reporter, name string, want float64, run func() (*framefilter.Result, error)) error {
		return report.time(d, name, 15, func() (*gpu.Array, error) {
			r, err := run()
			if err != nil {
				return nil, err
			}
			return gpu.CPU().FromSlice(r.Scores), nil
		}, func(scores *gpu.Array) error {
			return within("the error of a score", math.Abs(scores.At(count-views)-want), 1e-6)
		})
	}
	err = cmp.Or(
		timed(report, "", wantNoise, func() (*framefilter.Result, error) { return framefilter.Score(ctx, noises, paper) }),
		timed(report, "tissue", alone.Score, func() (*framefilter.Result, error) { return framefilter.Score(ctx, tissues, framefilter.Options{}) }),
		timed(func(name string, ms float64) { report(name, ms*count/streamed) }, "tissue from host", alone.Score,
			func() (*framefilter.Result, error) { return framefilter.Filter(ctx, clip, framefilter.Options{}) }),
	)
	if err == nil && d != gpu.CPU() {
		err = report.time(d, "copy alone", 15, op(func() *gpu.Array { return onHost.To(d) }), nil)
	}
	folder, found := publicData("endoscopy", "nerthus")
	if err != nil || !found {
		return err
	}
	stills, err := resizedClip(ctx, folder, height, width)
	if err != nil {
		return err
	}
	filmed := stills.Take(0, gpu.CPU().Arange(gpu.Int32, count).Mod(stills.Shape()[0]))
	onCPU, err := framefilter.Score(ctx, filmed, framefilter.Options{})
	if err != nil {
		return err
	}
	filmed = filmed.To(d)
	defer filmed.Free()
	return timed(report, "nerthus", onCPU.Scores[count-views], func() (*framefilter.Result, error) { return framefilter.Score(ctx, filmed, framefilter.Options{}) })
}
