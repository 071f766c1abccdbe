package segment_test

import (
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/segment"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// BenchmarkClicksOnAChest times a first click in a lung, with all that it prepares, and then a further one in the other lung.
func BenchmarkClicksOnAChest(b *testing.B) {
	scan := must(volume.Read(testenv.Data(b, "volumes/thorax_ct_256.nii.gz")))
	first := segment.Seeds{{Label: 1, Z: 80, Y: 130, X: 75}}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			must(segment.FromSeeds(b.Context(), scan, first)).Labels.Data.Free()
		}
	})
	b.Run("further", func(b *testing.B) {
		s := must(segment.New(scan))
		defer s.Free()
		must(s.Update(b.Context(), first))
		for i := 0; b.Loop(); i++ {
			must(s.Update(b.Context(), first.Click(1, 60+i%40, 140, 185))).Labels.Data.Free()
		}
	})
}
