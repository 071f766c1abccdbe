package levelset_test

import (
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

// The peers of the first case are in tests/peers.
func BenchmarkSegment(b *testing.B) {
	image, _ := phantom.Chest(phantom.ChestOptions{Size: 256, Noise: 20})
	for _, c := range []struct {
		name string
		o    levelset.Options
	}{
		{"linear", levelset.Options{Classes: 4}},
		{"smooth", levelset.Options{Classes: 4, Scheme: levelset.Smooth}},
		{"cubic", levelset.Options{Classes: 4, Scheme: levelset.Cubic}},
		{"paper", levelset.Options{Preset: levelset.Paper}},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.o.Iterations = 60
			for b.Loop() {
				if _, err := levelset.Segment(b.Context(), image, c.o); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*c.o.Iterations), "ms/iteration")
		})
	}
}
