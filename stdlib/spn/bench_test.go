package spn

import (
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
)

func BenchmarkNewModel(b *testing.B) {
	body := mesh.Cylinder(5, 10, 24)
	for b.Loop() {
		must(NewModel(body))
	}
}

func BenchmarkOrder7(b *testing.B) {
	m := must(NewModel(mesh.Cylinder(5, 10, 24)))
	for b.Loop() {
		must(Solve(b.Context(), m, Options{Order: 7, Tissues: []Tissue{paperTissue}, Sources: []Source{Point(0, 1.5, 0)}}))
	}
}

func BenchmarkMonteCarlo(b *testing.B) {
	m := must(NewModel(mesh.Cylinder(5, 10, 12)))
	for b.Loop() {
		must(MonteCarlo(b.Context(), m, Options{Photons: photonsFor(gpu.Default(), 1e5), Tissues: []Tissue{paperTissue}, Sources: []Source{Point(0, 1.5, 0)}}))
	}
}
