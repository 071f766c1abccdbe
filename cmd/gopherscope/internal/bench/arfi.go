package bench

import (
	"cmp"
	"context"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// arfiWorkload tracks all 47 windows of 100 boxes, which is its peers' work. Its case "image" is the whole chain, from
// int16 in host memory to moduli in host memory.
func arfiWorkload(ctx context.Context, d *gpu.Device, report reporter) error {
	const trueModulus, sampleDepth, middleWindow, firstLine = 10, 19.25, 23, 24
	scan, err := arfi.Simulate(ctx, arfi.Phantom{Modulus: trueModulus})
	if err != nil {
		return err
	}
	host := scan.RF.To(gpu.CPU())
	return cmp.Or(report.time(d, "", 15, tracking(scan.RF), func(shifts *gpu.Array) error {
		tracked := shifts.Index(-1, middleWindow).Index(2, 0).CumSum(-1).Mean(0, 1).Max().Item() * sampleDepth
		return within("the relative error of the peak displacement", math.Abs(tracked/scan.Wave.Index(2, firstLine).Max().Item()-1), 0.1)
	}), report.time(d, "image", 15, func() (*gpu.Array, error) {
		rf := host.To(d)
		defer rf.Free()
		r, err := arfi.Measure(ctx, rf, arfi.Options{})
		if err != nil {
			return nil, err
		}
		return r.Modulus.To(gpu.CPU()), nil
	}, func(moduli *gpu.Array) error {
		// Viscosity makes the wave 5% faster than the modulus alone would.
		return within("the relative error of the mean modulus", math.Abs(moduli.Mean().Item()/trueModulus-1), 0.15)
	}), timeLiver(d, report))
}

func tracking(rf *gpu.Array) func() (*gpu.Array, error) {
	return op(func() *gpu.Array {
		shifts, coefficients := arfi.Track(rf, arfi.Options{})
		coefficients.Free()
		return shifts
	})
}

// timeLiver tracks as many boxes of measured echoes. No public sequence has a push, so each frame is its line moved by a sample more.
func timeLiver(d *gpu.Device, report reporter) error {
	const lines, frames, samples, first = 400, 100, 512, 1200
	path, found := publicData("ultrasound", "MouseLiverRF.mha")
	if !found {
		return nil
	}
	liver, err := volume.Read(path)
	if err != nil {
		return err
	}
	echoes := liver.Data.Reshape(-1, liver.Data.Shape()[2]).Slice(0, 0, lines)
	echoes = ndimage.Resize(echoes, ndimage.Cubic, lines, 2*echoes.Shape()[1]) // to about 8 samples a cycle, as the defaults expect
	var moved []*gpu.Array
	for i := range frames {
		moved = append(moved, echoes.Slice(1, first-i, first-i+samples))
	}
	rf := gpu.Stack(1, moved...).Mul(math.MaxInt16 / echoes.Abs().Max().Item()).As(gpu.Int16).Compute()
	defer rf.Free()
	return report.time(d, "liver", 15, tracking(rf), func(shifts *gpu.Array) error {
		return within("the error of 99% of the shifts", shifts.Sub(1).Abs().Percentiles(99)[0], 0.05)
	})
}
