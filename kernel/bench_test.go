package kernel_test

import (
	"fmt"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

// BenchmarkLoop times one step of a loop over voxels on each engine, and compiled.
func BenchmarkLoop(b *testing.B) {
	voxels := make([]float32, 1024)
	b.Run("compiled", func(b *testing.B) {
		for i := range b.N {
			voxels[i&1023] = voxels[i&1023]/2 + 1
		}
	})
	for _, engine := range engines {
		b.Run(string(engine), func(b *testing.B) {
			s := newSession(b, kernel.Options{Engine: engine})
			run(b, s, `voxels := make([]float32, 1024)`)
			b.ResetTimer()
			run(b, s, fmt.Sprintf(`for i := range %d { voxels[i&1023] = voxels[i&1023]/2 + 1 }`, b.N))
		})
	}
}
