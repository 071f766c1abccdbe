package ndimage_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

// triangles scales the pictures of a stack by weights that fall linearly to 0 at reach from the place of each result.
func triangles(a *gpu.Array, rows, columns int, axis func(i, from, to int) (place, reach float64)) (out []float64) {
	h, w, values := a.Shape()[1], a.Shape()[2], a.Float64s()
	for i := range a.Shape()[0] * rows * columns {
		y, down := axis(i/columns%rows, h, rows)
		x, across := axis(i%columns, w, columns)
		var sum, total float64
		for k, v := range values[i/columns/rows*h*w:][:h*w] {
			weight := max(0, 1-math.Abs(float64(k/w)-y)/down) * max(0, 1-math.Abs(float64(k%w)-x)/across)
			sum, total = sum+weight*v, total+weight
		}
		out = append(out, sum/total)
	}
	return out
}

func TestStacksOfPicturesMatchTheirDefinitions(t *testing.T) {
	const (
		rounding = 1e-4 // of float32, on values up to 255
		levels   = 1.05 // each of two passes rounds to a whole level, with weights of 14 bits
	)
	centre := func(i, from, to int) float64 { return (float64(i)+0.5)*float64(from)/float64(to) - 0.5 }
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for seed, n := range [][4]int{{1, 1, 3, 2}, {2, 3, 1, 1}, {13, 37, 29, 70}, {70, 41, 9, 17}, {9, 11, 70, 11}} {
			a, rows, columns := d.FromSlice(simdtest.RandomBytes(seed, 2*n[0]*n[1]), 2, n[0], n[1]), n[2], n[3]
			check := func(name string, got *gpu.Array, want []float64, tolerance float64) {
				if !slices.EqualFunc(got.Float64s(), want, func(x, y float64) bool { return math.Abs(x-y) <= tolerance }) {
					t.Errorf("%s of %v is %v, want %v", name, n, got.Float64s(), want)
				}
			}
			check("Stretch", ndimage.Stretch(a, rows, columns), triangles(a, rows, columns, func(i, from, to int) (float64, float64) {
				return centre(i, from, to), 1
			}), rounding)
			check("Expand", ndimage.Expand(a, 2, rows, columns), triangles(a, rows, columns, func(i, from, _ int) (float64, float64) {
				return min(float64(i)/4, float64(from-1)), 1
			}), rounding)
			check("Rescale", ndimage.Rescale(a, rows, columns), triangles(a, rows, columns, func(i, from, to int) (float64, float64) {
				return centre(i, from, to), max(1, float64(from)/float64(to))
			}), levels)
			for _, border := range []ndimage.Border{ndimage.Reflect, ndimage.Mirror, ndimage.Replicate, ndimage.Wrap} {
				taps, step := []float64{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}, 1+seed%3
				want := ndimage.Separable(a.To(gpu.CPU()), border, nil, taps, taps).SliceStep(1, 0, n[0], step).SliceStep(2, 0, n[1], step)
				check("Binomial", ndimage.Binomial(a, border, step), want.Float64s(), rounding)
			}
		}
	})
}

// A mask of uint8 is eroded as runs and bits, and one of float32 value by value.
func TestBytesErodeLikeFloats(t *testing.T) {
	d := gpu.CPU()
	for seed, n := range [][4]int{{1, 1, 5, 5}, {40, 97, 5, 7}, {6, 64, 17, 3}, {50, 33, 1, 25}, {31, 70, 6, 6}} {
		mask, box := d.Normal(gpu.Float32, seed, 3, n[0], n[1]).Less(2.2), d.Full(gpu.Uint8, 1, n[2], n[3])
		if got, want := ndimage.Erode(mask, box).Ints(), ndimage.Erode(mask.As(gpu.Float32), box).Ints(); !slices.Equal(got, want) {
			t.Errorf("%v: have %v, want %v", n, got, want)
		}
	}
}
