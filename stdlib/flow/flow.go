// Package flow measures the motion between two pictures at every pixel, on the device that holds them.
//
// A picture is grey, (rows, columns), or colour, (rows, columns, 3). Values of type uint8 run to 255, those of uint16 to
// 65535, and all others from 0 to 1. Pictures other than uint8 that span far more or less are stretched to that range.
//
// A field is float32, of shape (2, rows, columns): the motion u along the columns, then v along the rows, in pixels.
// What lies at (x, y) in the first picture lies at (x+u, y+v) in the second.
//
// As in package gpu, a wrong shape, type or device panics with a [*gpu.Error].
package flow

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// kernels is what a device does. The methods follow cuda/flow.cu.
type kernels interface {
	warp(out, in, field *gpu.Array)
	terms(terms, a, b, field *gpu.Array)
	step(out, field, terms *gpu.Array)
	search(out, patches, a, b *gpu.Array, reach, radius int)
	blend(field, patches, a, b *gpu.Array)
}

func kernelsFor(a *gpu.Array) kernels {
	if s := raw.Stream(a.Device()); s != nil {
		return cudaKernels{s}
	}
	return cpuKernels{}
}

// mostPixels keeps the indices of a stack of pictures within 32 bits.
const mostPixels = 1 << 28

func checkPicture(function string, a *gpu.Array, anyChannels bool) {
	if a == nil {
		raw.Failf("flow: %s was given nil", function)
	}
	shape := a.Shape()
	if len(shape) != 2 && (len(shape) != 3 || shape[2] != 3 && !anyChannels) || a.DType() >= gpu.Complex64 {
		raw.Failf("flow: %s wants a real picture of shape (rows, columns) or (rows, columns, 3), have %v %v", function, a.DType(), shape)
	}
	if a.Len() == 0 || shape[0]*shape[1] > mostPixels || a.Len() > 4*mostPixels {
		raw.Failf("flow: %s wants from 1 to 2^28 pixels, have shape %v", function, shape)
	}
}

// channels returns a picture as a float32 stack.
func channels(s *raw.Scope, a *gpu.Array) *gpu.Array {
	if len(a.Shape()) == 2 {
		return s.Keep(s.Keep(a.As(gpu.Float32)).Reshape(1, a.Shape()[0], -1))
	}
	return s.Keep(s.Keep(a.Transpose(2, 0, 1)).As(gpu.Float32))
}

// pair returns two pictures as stacks of values from 0 to 1.
func pair(s *raw.Scope, function string, from, to *gpu.Array) (a, b *gpu.Array) {
	checkPicture(function, from, false)
	checkPicture(function, to, false)
	if !slices.Equal(from.Shape(), to.Shape()) || from.Device() != to.Device() {
		raw.Failf("flow: %s wants pictures of one shape on one device, have %v on %v and %v on %v", function, from.Shape(), from.Device(), to.Shape(), to.Device())
	}
	scaled := func(picture *gpu.Array) *gpu.Array {
		if top, ok := map[gpu.DType]float64{gpu.Uint8: 255, gpu.Uint16: 65535}[picture.DType()]; ok {
			return s.Keep(channels(s, picture).Div(top))
		}
		return channels(s, picture)
	}
	if a, b = scaled(from), scaled(to); from.DType() == gpu.Uint8 && to.DType() == gpu.Uint8 {
		return a, b
	}
	return stretched(s, a, b)
}

// stretched returns two pictures with a span of 1 if theirs is far from that, since the methods weigh brightness against
// constants. It does not wait for the device.
func stretched(s *raw.Scope, a, b *gpu.Array) (_, _ *gpu.Array) {
	const least, most, rounding = 1. / 8, 2, 1e-5
	keep := s.Keep
	both := keep(gpu.Stack(0, a, b))
	low := keep(both.Min())
	span := keep(keep(both.Max()).Sub(low))
	faint := keep(keep(span.Less(least)).And(keep(span.Greater(keep(keep(low.Abs()).Mul(rounding))))))
	both = keep(both.Div(keep(gpu.Where(keep(faint.Or(keep(span.Greater(most)))), span, 1))))
	return keep(both.Index(0, 0)), keep(both.Index(0, 1))
}

// grey returns the brightness of a stack of one or three pictures, as a stack of one.
func grey(s *raw.Scope, a *gpu.Array) *gpu.Array {
	planes, h, w := plane.Size(a)
	if planes == 1 {
		return a
	}
	weights := s.Keep(a.Device().FromSlice([]float32{0.299, 0.587, 0.114}, 3, 1, 1))
	return s.Keep(s.Keep(s.Keep(s.Keep(a.Mul(weights)).Sum(0)).As(gpu.Float32)).Reshape(1, h, w))
}

func checkField(function string, field *gpu.Array) {
	if field == nil {
		raw.Failf("flow: %s was given nil", function)
	}
	if shape := field.Shape(); len(shape) != 3 || shape[0] != 2 || field.Len() == 0 || field.DType() >= gpu.Complex64 {
		raw.Failf("flow: %s wants a real field of shape (2, rows, columns), have %v %v", function, field.DType(), shape)
	}
}

// LucasKanade returns the field from one picture to another by Lucas and Kanade's method, on a pyramid of so many levels.
// It follows motions of up to about 2^levels pixels, and blurs the edges of moving things; [Match] does better.
//
// Three times on each level it solves for the step, of at most a pixel, that best explains the brightness in each 5x5
// window, and then smooths the field.
func LucasKanade(from, to *gpu.Array, levels int) *gpu.Array {
	const rounds, mostLevels = 3, 16
	if levels < 1 || levels > mostLevels {
		raw.Failf("flow: LucasKanade wants 1 to %d levels, have %d", mostLevels, levels)
	}
	var s raw.Scope
	defer s.Free()
	a, b := pair(&s, "LucasKanade", from, to)
	as, bs := s.KeepAll(ndimage.Pyramids(grey(&s, a), levels)), s.KeepAll(ndimage.Pyramids(grey(&s, b), levels))
	k, d := kernelsFor(a), a.Device()
	var field *gpu.Array
	for level := levels - 1; level >= 0; level-- {
		_, h, w := plane.Size(as[level])
		if field == nil {
			field = s.Keep(d.Zeros(gpu.Float32, 2, h, w))
		} else {
			field = s.Keep(s.Keep(ndimage.Expand(field, 1, h, w)).Mul(2))
		}
		terms, stepped := s.Keep(raw.Empty(d, gpu.Float32, 3, h, w)), s.Keep(plane.Like(field, h, w))
		for range rounds {
			k.terms(terms, as[level], bs[level], field)
			k.step(stepped, field, terms)
			field.Free()
			field = s.Keep(ndimage.Binomial(stepped, ndimage.Replicate, 1))
		}
	}
	return raw.Share(field)
}

// Warp returns, at each pixel, the value of a picture at the place that the field takes the pixel to. So
// Warp(b, Match(a, b)) looks like a, and a mask of b becomes a mask of a.
//
// The picture may have any number of channels. The result is float32, interpolated linearly, and 0 where the place is outside.
func Warp(picture, field *gpu.Array) *gpu.Array {
	checkPicture("Warp", picture, true)
	checkField("Warp", field)
	if !slices.Equal(picture.Shape()[:2], field.Shape()[1:]) || picture.Device() != field.Device() {
		raw.Failf("flow: Warp has a picture of shape %v on %v, and a field of %v on %v", picture.Shape(), picture.Device(), field.Shape(), field.Device())
	}
	var s raw.Scope
	defer s.Free()
	out := raw.Empty(picture.Device(), gpu.Float32, picture.Shape()...)
	kernelsFor(out).warp(out, s.Keep(picture.As(gpu.Float32)), s.Keep(field.As(gpu.Float32)))
	return out
}

// Speed returns the length of a field's motion at each pixel.
func Speed(field *gpu.Array) *gpu.Array {
	checkField("Speed", field)
	var s raw.Scope
	defer s.Free()
	field = s.Keep(field.As(gpu.Float32))
	squares := s.Keep(field.Mul(field))
	return s.Keep(s.Keep(squares.Index(0, 0)).Add(s.Keep(squares.Index(0, 1)))).Sqrt().Compute()
}
