package framefilter_test

import (
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/framefilter"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func BenchmarkScore(b *testing.B) {
	colon := phantom.Colon(phantom.ColonOptions{Height: 1080, Width: 1920})
	noise := gpu.Uniform(gpu.Float32, 1, 1080, 1920, 3).Mul(256).As(gpu.Uint8)
	for _, c := range []struct {
		name  string
		frame *gpu.Array
		count int
		framefilter.Options
	}{{"paper", noise, 32, paper}, {"tissue", colon, 32, framefilter.Options{}}, {"one frame and its field", colon, 1, framefilter.Options{}}} {
		frames := gpu.Stack(0, slices.Repeat([]*gpu.Array{c.frame}, c.count)...)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				_, err := framefilter.Score(b.Context(), frames, c.Options)
				must(b, err)
			}
		})
	}
}
