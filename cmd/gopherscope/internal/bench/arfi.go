package bench

import (
	"cmp"
	"context"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/arfi"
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
	return cmp.Or(report.time(d, "", 15, op(func() *gpu.Array {
		shifts, coefficients := arfi.Track(scan.RF, arfi.Options{})
		coefficients.Free()
		return shifts
	}), func(shifts *gpu.Array) error {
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
	}))
}
