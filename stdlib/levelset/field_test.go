package levelset_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// offsets returns each voxel's place from a point near the middle of a cube, and its distance from there.
func offsets(d *gpu.Device, n int) (from, r *gpu.Array) {
	along := func(shift float64, shape ...int) *gpu.Array {
		return d.Arange(gpu.Float64, n).Sub(float64(n/2) - shift).Reshape(shape...).Add(d.Zeros(gpu.Float64, n, n, n))
	}
	from = gpu.Stack(0, along(0.7, n, 1, 1), along(0.4, n, 1), along(0.1, n))
	return from, from.Norm(0)
}

func rms(errors, where *gpu.Array) float64 {
	return math.Sqrt(gpu.Where(where, errors.Pow(2), 0).Sum().Item() / where.Sum().Item())
}

func TestCurvatureAndNormalsOfASphere(t *testing.T) {
	// From an independent NumPy implementation, to two digits: percent for Linear, Cubic and Smooth.
	exact := map[float64][3]float64{4: {0.58, 0.72, 0.66}, 8: {0.14, 0.17, 0.17}, 16: {0.035, 0.042, 0.042}}
	rebuilt := map[float64][3]float64{4: {44, 114, 11}, 8: {89, 228, 19}, 16: {175, 444, 37}}
	const twoDigits = 0.05
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		from, r := offsets(d, 64)
		for radius := range exact {
			if radius != 8 && devicetest.Slow(d) {
				continue
			}
			phi := r.Neg().Add(radius)
			near := phi.Abs().Less(0.5)
			for scheme := levelset.Linear; scheme <= levelset.Smooth && (scheme == levelset.Linear || !devicetest.Slow(d)); scheme++ {
				for field, want := range map[*gpu.Array]float64{phi: exact[radius][scheme], levelset.Distances(phi): rebuilt[radius][scheme]} {
					got := 100 * rms(levelset.Curvature(field, scheme).Mul(r).Div(-2).Sub(1), near)
					if t.Logf("radius %v, scheme %d, %v: %.3g%%", radius, scheme, field.DType(), got); !(math.Abs(got/want-1) < twoDigits) {
						t.Errorf("want %v%%", want)
					}
				}
				if want := [3]float64{0.086, 0.0009}[scheme]; radius == 8 && want > 0 {
					got := 180 / math.Pi * rms(levelset.Normals(phi, scheme).Sub(from.Div(r)).Norm(0), near)
					if t.Logf("scheme %d: normals err by %.3g°", scheme, got); !(math.Abs(got-want) < max(twoDigits*want, 0.00005)) {
						t.Errorf("want %v°", want)
					}
				}
			}
		}
	})
}

func TestABallShrinksByItsCurvature(t *testing.T) {
	const tolerance = 0.02
	_, r := offsets(gpu.CPU(), 40)
	ball := r.Neg().Add(12)
	rebuilt := ball
	for range 200 {
		rebuilt = levelset.Distances(rebuilt)
	}
	if !slices.Equal(rebuilt.Greater(0).Ints(), ball.Greater(0).Ints()) {
		t.Error("rebuilding the distances changed a sign")
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		if devicetest.Slow(d) {
			t.Skip("too long for the stand-in; TestDevicesAgreeAndSkippingChangesNoBit shows that it does the same")
		}
		for start, steps := range map[float64]int{12: 200, 7: 70, 16: 400} {
			for scheme := levelset.Linear; scheme <= levelset.Smooth; scheme++ {
				phi, err := levelset.Flow(t.Context(), r.Neg().Add(start).To(d), scheme, steps)
				if err != nil {
					t.Fatal(err)
				}
				// With no image force, R² falls by 4μt/π.
				radius, want := math.Cbrt(phi.Greater(0).Sum().Item()*3/4/math.Pi), math.Sqrt(start*start-float64(steps)/math.Pi)
				if t.Logf("scheme %d: radius %v to %.2f", scheme, start, radius); math.Abs(radius/want-1) > tolerance {
					t.Errorf("want %.2f", want)
				}
			}
		}
	})
}

func TestAFieldIsNotChanged(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		phi := d.Normal(gpu.Float32, 1, 9, 10)
		before := phi.Float32s()
		if _, err := levelset.Flow(t.Context(), phi, levelset.Smooth, 2); err != nil || !slices.Equal(phi.Float32s(), before) {
			t.Errorf("Flow changed its input, or gave %v", err)
		}
		devicetest.Panics(t, func() { levelset.Curvature(phi, 5) }, "scheme")
	})
}
