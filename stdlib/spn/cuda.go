package spn

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct{ s *cuda.Stream }

const threads = 128

var buffer = raw.Buffer

func (k cudaKernels) assemble(weights *gpu.Array, m *Model, lumped bool) {
	r, n := m.resident, len(m.kinds)
	launch.SpnAssemble(k.s, cuda.Blocks(n, threads), buffer(weights), buffer(r.runs), buffer(r.columns), buffer(r.firstCells), buffer(r.cells),
		buffer(r.nodes), numeric.Bit(lumped), n)
}

func (k cudaKernels) photons(w *walk, first, end int) {
	// Only as many threads as run at once, so that each walks many photons and their lengths even out.
	grid := cuda.Blocks(end-first, threads)
	grid.X = min(grid.X, 8*k.s.Info().Multiprocessors)
	launch.SpnPhotons(k.s, grid, buffer(w.tallies), buffer(w.cells), buffer(w.optics), buffer(w.resident.kinds), buffer(w.emitters),
		buffer(w.thresholds), w.settings, first, end)
}
