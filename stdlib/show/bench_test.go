package show_test

import (
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/show"
)

func BenchmarkJaggedLine(b *testing.B) {
	y := gpu.CPU().Uniform(gpu.Float64, 1, 15000)
	for b.Loop() {
		show.Line(nil, y).Render()
	}
}

func BenchmarkLargePicture(b *testing.B) {
	texture := ndimage.Gaussian(gpu.CPU().Normal(gpu.Float32, 1, 2000, 2500, 3), 2, 2, 0)
	picture := texture.Mul(300).Add(128).As(gpu.Uint8).ToImage()
	for b.Loop() {
		show.Image(picture).Render()
	}
}
