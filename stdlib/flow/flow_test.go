package flow

import (
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// texture is a sum of waves, so that it can be moved by any amount.
func texture(seed uint64, x, y float64) float64 {
	sum := 0.5
	for k := range uint64(24) {
		sin, cos := math.Sincos(float64(numeric.SplitMix(seed, k) % 1000))
		sum += 0.035 * math.Sin((x*cos+y*sin)*0.05*math.Pow(1.13, float64(k))+float64(k*k))
	}
	return sum
}

func tabulate(d *gpu.Device, h, w int, value func(x, y float64) float64) *gpu.Array {
	values := make([]float32, h*w)
	for i := range values {
		values[i] = float32(value(float64(i%w), float64(i/w)))
	}
	return d.FromSlice(values, h, w)
}

func moved(d *gpu.Device, h, w int, u, v float64) *gpu.Array {
	return tabulate(d, h, w, func(x, y float64) float64 { return texture(1, x-u, y-v) })
}

// miss returns the mean distance of a part of a field from one motion.
func miss(field *gpu.Array, top, bottom, left, right int, u, v float64) float64 {
	return Speed(field.Slice(1, top, bottom).Slice(2, left, right).Sub(field.Device().FromSlice([]float64{u, v}, 2, 1, 1))).Mean().Item()
}

func TestAShiftIsFound(t *testing.T) {
	const h, w, tolerance = 61, 83, 0.1 // pixels; linear interpolation biases the finest waves
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		a := moved(d, h, w, 0, 0)
		if got := miss(LucasKanade(a, moved(d, h, w, 2.3, -1.6), 3), 8, -8, 8, -8, 2.3, -1.6); !(got < tolerance) {
			t.Errorf("LucasKanade is off by %g pixels", got)
		}
		for _, m := range [][2]float64{{0.4, -0.7}, {-14.5, 9.2}} {
			if got := miss(Match(a, moved(d, h, w, m[0], m[1]).Add(0.03)), 4, -14, 19, -4, m[0], m[1]); !(got < tolerance) {
				t.Errorf("Match is off by %g pixels for %v", got, m)
			}
		}
	})
}

func TestMatchKeepsASmallThingThatTheCameraFollows(t *testing.T) {
	const h, w = 96, 128
	var fields []*gpu.Array
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		picture := func(pan float64) *gpu.Array {
			grey := tabulate(d, h, w, func(x, y float64) float64 {
				if math.Abs(x-64) < 9 && math.Abs(y-48) < 9 {
					return texture(2, x, y) - 0.2
				}
				return texture(1, x-pan, y)
			})
			return gpu.Stack(2, grey, grey.Mul(0.9), grey.Mul(0.5)).Mul(255).As(gpu.Uint8)
		}
		field := Match(picture(0), picture(12))
		if thing, ground := miss(field, 43, 54, 59, 70, 0, 0), miss(field, 2, 30, 2, 110, 12, 0); !(thing < 0.2 && ground < 0.1) {
			t.Errorf("the thing is off by %g pixels, and the ground by %g", thing, ground)
		}
		fields = append(fields, field.To(gpu.CPU()))
	})
	// Rounding may tip the choice between two motions where neither fits.
	if len(fields) == 2 {
		if apart := Speed(fields[0].Sub(fields[1])).Percentiles(80)[0]; !(apart < 0.02) {
			t.Errorf("a fifth of the pixels differ by %g or more between the devices", apart)
		}
	}
}

func TestWarpMatchesResample(t *testing.T) {
	const h, w = 13, 23
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		picture, places := d.Uniform(gpu.Float32, 1, h, w, 2), d.Uniform(gpu.Float32, 2, 2, h, w).Mul(d.FromSlice([]float32{h - 1, w - 1}, 2, 1, 1))
		field := gpu.Stack(0, places.Index(0, 1).Sub(d.Arange(gpu.Float32, w)), places.Index(0, 0).Sub(d.Arange(gpu.Float32, h).Reshape(h, 1)))
		devicetest.Close(t, "inside", Warp(picture, field).Index(2, 1), []int{h, w}, ndimage.Resample(picture.Index(2, 1), ndimage.Linear, places).Float64s(), 1e-5)
		for _, far := range []float64{w, -1e30, math.NaN()} {
			devicetest.Close(t, "outside", Warp(picture, d.Full(gpu.Float32, far, 2, h, w)), []int{h, w, 2}, make([]float64, 2*h*w), 0)
		}
	})
}

func TestCameraIgnoresASubject(t *testing.T) {
	const h, w = 90, 150
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		want := gpu.Stack(0,
			tabulate(d, h, w, func(x, y float64) float64 { return 7 + 0.02*x - 0.01*y + 1e-4*x*x + 5e-5*x*y }),
			tabulate(d, h, w, func(x, y float64) float64 { return -3 + 0.01*x + 0.03*y + 1e-4*x*y + 5e-5*y*y }))
		subject := tabulate(d, h, w, func(x, y float64) float64 { return 1 - min(math.Floor(math.Hypot((x-75)/60, (y-45)/38)), 1) })
		for _, other := range []float64{0, math.NaN()} {
			if got := Speed(Camera(gpu.Where(subject.Greater(0), other, want)).Sub(want)).Max().Item(); !(got < 0.02) {
				t.Errorf("with a subject that moves by %g on half of the pixels, the camera's motion is off by %g", other, got)
			}
		}
	})
}

func TestOddPicturesGiveFiniteFields(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, shape := range [][]int{{1, 1}, {1, 19}, {19, 1}, {5, 7, 3}, {25, 27}} {
			flat, noise := d.Zeros(gpu.Float32, shape...), d.Uniform(gpu.Float32, 1, shape...)
			for i, field := range []*gpu.Array{Match(flat, flat), LucasKanade(flat, flat, 4), Camera(Match(flat, flat))} {
				devicetest.Close(t, []string{"Match", "LucasKanade", "Camera"}[i], field, []int{2, shape[0], shape[1]}, make([]float64, field.Len()), 0)
			}
			for _, other := range []*gpu.Array{flat, noise.Div(flat), flat.Div(flat)} {
				if Camera(Match(noise, other)).Add(Match(other, noise)).Add(LucasKanade(other, noise, 2)).IsFinite().Min().Item() == 0 {
					t.Errorf("shape %v gives NaN", shape)
				}
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	a := gpu.CPU().Zeros(gpu.Uint8, 4, 5)
	devicetest.Panics(t, func() { Match(a, a.Transpose()) }, "[4 5]", "[5 4]")
	devicetest.Panics(t, func() { Match(a.Reshape(2, 2, 5), a) }, "(rows, columns, 3)")
	devicetest.Panics(t, func() { LucasKanade(a, a, 0) }, "levels")
	devicetest.Panics(t, func() { Warp(a, a.Reshape(2, 2, 5)) }, "[2 2 5]")
	devicetest.Panics(t, func() { Camera(a) }, "(2, rows, columns)")
	devicetest.Panics(t, func() { Speed(nil) }, "nil")
}

func TestTheRangeOfValuesDoesNotMatter(t *testing.T) {
	const h, w, tolerance = 67, 89, 0.1
	d := gpu.CPU()
	for name, stored := range map[string]func(*gpu.Array) *gpu.Array{
		"floats to 255":     func(a *gpu.Array) *gpu.Array { return a.Mul(255) },
		"10 bits in uint16": func(a *gpu.Array) *gpu.Array { return a.Mul(1023).As(gpu.Uint16) },
		"Hounsfield units":  func(a *gpu.Array) *gpu.Array { return a.Mul(2000).Sub(1000).As(gpu.Int16) },
		"tiny floats":       func(a *gpu.Array) *gpu.Array { return a.Mul(1e-5) },
	} {
		a := stored(moved(d, h, w, 0, 0))
		if got := miss(LucasKanade(a, stored(moved(d, h, w, 2.3, -1.6)), 3), 8, -8, 8, -8, 2.3, -1.6); !(got < tolerance) {
			t.Errorf("%s: LucasKanade is off by %g pixels", name, got)
		}
		if got := miss(Match(a, stored(moved(d, h, w, -14.5, 9.2))), 4, -14, 19, -4, -14.5, 9.2); !(got < tolerance) {
			t.Errorf("%s: Match is off by %g pixels", name, got)
		}
	}
}
