package graphcut_test

import (
	"fmt"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

// The peer is tests/peers/maxflow.cc.
func BenchmarkCut(b *testing.B) {
	for _, shape := range [][]int{{512, 640}, {256, 256, 256}} {
		b.Run(fmt.Sprint(len(shape), "D"), func(b *testing.B) {
			g := phantom.NoisyBall(gpu.Default(), len(shape), 60, shape...)
			for b.Loop() {
				if _, err := graphcut.Cut(b.Context(), g, graphcut.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
