package ndimage

import (
	"image"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// This file works on each picture of a stack, whose shape is (..., rows, columns).

// stackOf returns the pictures, rows and columns of a stack, and the shape that it has with pictures of another size.
func stackOf(name string, a *gpu.Array, rows, columns int) (n [3]int, shape []int) {
	checkReal(name, a)
	if shape = a.Shape(); len(shape) < 2 || a.Len() == 0 || a.Len() > math.MaxInt32 {
		raw.Failf("ndimage: %s wants the shape (..., rows, columns) and from 1 to 2^31 values, have %v", name, shape)
	}
	n[0], n[1], n[2] = plane.Size(a)
	if min(rows, columns) < 1 || max(rows, columns) > longestAxis || float64(n[0])*float64(rows*columns) > math.MaxInt32 {
		raw.Failf("ndimage: %s cannot make pictures of %d by %d from shape %v", name, rows, columns, shape)
	}
	return n, append(shape[:len(shape)-2], rows, columns)
}

// Binomial returns each picture of a stack (..., rows, columns) smoothed by (1, 4, 6, 4, 1)/16 both ways, as float32.
// It keeps every step-th row and column from the first, and takes one pass. The border is not Zero.
func Binomial(a *gpu.Array, border Border, step int) *gpu.Array {
	n, _ := stackOf("Binomial", a, 1, 1)
	if border < Reflect || border >= Zero || step < 1 || step > longestAxis {
		raw.Failf("ndimage: Binomial wants a border other than Zero and a step from 1 to %d, have %d and %d", longestAxis, border, step)
	}
	in, out := a.As(gpu.Float32), plane.Like(a, (n[1]+step-1)/step, (n[2]+step-1)/step)
	defer in.Free()
	kernelsFor(a).binomial(out, in, border, step)
	return out
}

// Pyramids is [Pyramid] for each picture of a stack (..., rows, columns), in float32 and with the border Replicate.
func Pyramids(a *gpu.Array, levels int) []*gpu.Array {
	stackOf("Pyramids", a, 1, 1)
	return pyramid(a.As(gpu.Float32), levels, func(level *gpu.Array) *gpu.Array { return Binomial(level, Replicate, 2) })
}

// Expand returns a level of [Pyramids] at the rows and columns of one that is so many levels finer, interpolated linearly.
func Expand(a *gpu.Array, levels, rows, columns int) *gpu.Array {
	if levels < 0 || levels > mostLevels {
		raw.Failf("ndimage: Expand wants 0 to %d levels, have %d", mostLevels, levels)
	}
	n, shape := stackOf("Expand", a, rows, columns)
	step := math.Ldexp(1, -levels)
	return samplePictures(a, n, shape, lattice{[3]int{n[0], rows, columns}, [3]float64{1, step, step}, 0, true})
}

// Stretch is [Resize] with Linear for each picture of a stack (..., rows, columns), and with the border Replicate.
func Stretch(a *gpu.Array, rows, columns int) *gpu.Array {
	n, shape := stackOf("Stretch", a, rows, columns)
	l := overBox(n, [3]int{n[0], rows, columns})
	if l.replicate = true; l.shape == n {
		return asFloat("Stretch", a).Compute()
	}
	return samplePictures(a, n, shape, l)
}

func samplePictures(a *gpu.Array, n [3]int, shape []int, l lattice) *gpu.Array {
	in := a.As(max(a.DType(), gpu.Float32))
	defer in.Free()
	out := raw.Empty(a.Device(), in.DType(), shape...)
	kernelsFor(a).resize(out, in, n, l, 2)
	return out
}

// Rescale returns each uint8 picture of a stack (..., rows, columns) at another size, as a viewer scales it: linearly,
// by a triangle that widens as the picture shrinks, so that nothing aliases. The result is uint8, the same on every device.
func Rescale(a *gpu.Array, rows, columns int) *gpu.Array {
	n, shape := stackOf("Rescale", a, rows, columns)
	if a.DType() != gpu.Uint8 {
		raw.Failf("ndimage: Rescale wants uint8, have %v; use As(gpu.Uint8), or Gaussian and then Stretch", a.DType())
	}
	stackOf("Rescale", a, rows, n[2]) // the first of its two passes
	scaler, out := plane.NewScaler(image.Pt(n[2], n[1]), image.Pt(columns, rows)), raw.Empty(a.Device(), gpu.Uint8, shape...)
	defer scaler.Free()
	kernelsFor(a).rescale(out, a, n, scaler)
	return out
}
