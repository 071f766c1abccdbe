package bench

import (
	"context"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/fft"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

const gibibyteOfFloats = 1 << 28

// ceilingsWorkload copies 1 GiB: in reverse on the device, where a plain copy would share its memory. Host copies are of ordinary
// memory, through the pinned slots.
func ceilingsWorkload(_ context.Context, d *gpu.Device, report reporter) error {
	a := d.Uniform(gpu.Float32, 1, gibibyteOfFloats)
	defer a.Free()
	sum := a.Sum().Item()
	same := func(b *gpu.Array) error { return within("the change in the sum", math.Abs(b.Sum().Item()/sum-1), 1e-7) }
	err := report.time(d, "device to device", 15, op(func() *gpu.Array { return a.Flip(0) }), same)
	if err != nil || d == gpu.CPU() {
		return err
	}
	host := a.To(gpu.CPU())
	if err := report.time(d, "pinned to device", 5, op(func() *gpu.Array { return host.To(d) }), same); err != nil {
		return err
	}
	return report.time(d, "device to pinned", 5, op(func() *gpu.Array { return a.To(gpu.CPU()) }), same)
}

func reduceWorkload(_ context.Context, d *gpu.Device, report reporter) error {
	a := d.Uniform(gpu.Float32, 1, gibibyteOfFloats)
	defer a.Free()
	want := 0.0
	for _, v := range a.Float32s() {
		want += float64(v)
	}
	return report.time(d, "", 15, op(func() *gpu.Array { return a.Sum() }), func(sum *gpu.Array) error {
		return within("the relative error", math.Abs(sum.Item()/want-1), 1e-7)
	})
}

// elementwiseWorkload adds two float32 volumes of 256 x 512 x 512.
func elementwiseWorkload(_ context.Context, d *gpu.Device, report reporter) error {
	a, b := d.Uniform(gpu.Float32, 1, 256, 512, 512), d.Uniform(gpu.Float32, 2, 256, 512, 512)
	defer a.Free()
	defer b.Free()
	return report.time(d, "", 15, op(func() *gpu.Array { return a.Add(b) }), func(sum *gpu.Array) error {
		return within("the error of the mean", math.Abs(sum.Mean().Item()-a.Mean().Item()-b.Mean().Item()), 1e-6)
	})
}

// gaussianWorkload blurs a float32 volume of 256³ with sigma 2.
func gaussianWorkload(_ context.Context, d *gpu.Device, report reporter) error {
	const sigma = 2
	a := d.Normal(gpu.Float32, 1, 256, 256, 256)
	defer a.Free()
	return report.time(d, "", 15, op(func() *gpu.Array { return ndimage.Gaussian(a, sigma) }), func(blurred *gpu.Array) error {
		// White noise keeps this much of its variance; the reflecting faces add a few percent.
		want := math.Pow(2*math.Sqrt(math.Pi)*sigma, -3)
		return within("the variance's distance from theory", math.Abs(blurred.Variance().Item()/want-1), 0.07)
	})
}

func fftWorkload(_ context.Context, d *gpu.Device, report reporter) error {
	for _, c := range []struct {
		name        string
		shape, axes []int
	}{
		{"512 x40000", []int{40000, 512}, []int{1}}, {"1000 x20000", []int{20000, 1000}, []int{1}},
		{"1024^2 x16", []int{16, 1024, 1024}, []int{1, 2}}, {"256^3", []int{256, 256, 256}, []int{0, 1, 2}},
	} {
		x := gpu.Complex(d.Normal(gpu.Float32, 1, c.shape...), d.Normal(gpu.Float32, 2, c.shape...))
		err := report.time(d, c.name, 15, op(func() *gpu.Array { return fft.Forward(x, c.axes...) }), func(spectrum *gpu.Array) error {
			// One frequency of every line, by the defining sum.
			const k = 37
			want := x
			for i := len(c.axes) - 1; i >= 0; i-- {
				n := c.shape[c.axes[i]]
				wave := d.Arange(gpu.Float64, n).Mul(complex(0, -2*math.Pi*k/float64(n))).Exp().As(gpu.Complex64)
				want, spectrum = want.Mul(wave).Sum(-1), spectrum.Index(-1, k)
			}
			return within("the relative error", spectrum.Sub(want).Norm().Item()/want.Norm().Item(), 1e-5)
		})
		if x.Free(); err != nil {
			return err
		}
	}
	return nil
}
