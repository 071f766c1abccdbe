package spn

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cpuKernels struct{}

// An xyz is a vector that, unlike an array, stays in registers.
type xyz[T float32 | float64] struct{ x, y, z T }

func (a xyz[T]) plus(b xyz[T]) xyz[T]  { return xyz[T]{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a xyz[T]) minus(b xyz[T]) xyz[T] { return xyz[T]{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a xyz[T]) times(s T) xyz[T]      { return xyz[T]{a.x * s, a.y * s, a.z * s} }
func (a xyz[T]) dot(b xyz[T]) T        { return a.x*b.x + a.y*b.y + a.z*b.z }

func (a xyz[T]) cross(b xyz[T]) xyz[T] {
	return xyz[T]{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func (cpuKernels) assemble(out *gpu.Array, m *Model, lumped bool) {
	weights, nodes := numeric.Cast[complex128](raw.Slice[float64](out)), numeric.Cast[xyz[float64]](m.mesh.Nodes)
	parallel.For(len(m.kinds), 1024, func(lo, hi int) {
		var edges []xyz[float64]
		for run := lo; run < hi; run++ {
			w, columns := weights[m.runs[run]:m.runs[run+1]], m.columns[m.runs[run]:m.runs[run+1]]
			edges = edges[:0]
			for _, column := range columns {
				edges = append(edges, nodes[column].minus(nodes[columns[0]]))
			}
			assembleRun(w, edges, m.cells[m.firstCells[run]:m.firstCells[run+1]])
			for e := 1; lumped && e < len(w); e++ {
				w[0], w[e] = w[0]+complex(0, imag(w[e])), complex(real(w[e]), 0)
			}
		}
	})
}

func assembleRun(w []complex128, edges []xyz[float64], cells [][3]uint16) {
	clear(w)
	var own complex128
	if len(cells) == 0 {
		own = 1
	}
	for i := range cells {
		a, b, c := cells[i][0], cells[i][1], cells[i][2]
		nc := edges[a].cross(edges[b])
		if c == 0 {
			mass := complex(0, math.Sqrt(nc.dot(nc))/24)
			own, w[a], w[b] = own+mass+mass, w[a]+mass, w[b]+mass
			continue
		}
		na, nb := edges[b].cross(edges[c]), edges[c].cross(edges[a])
		sum, det := na.plus(nb).plus(nc), math.Abs(edges[c].dot(nc))
		scale, mass := 1/(6*det), det*(1./120)
		own += complex(sum.dot(sum)*scale, 2*mass)
		w[a] += complex(-sum.dot(na)*scale, mass)
		w[b] += complex(-sum.dot(nb)*scale, mass)
		w[c] += complex(-sum.dot(nc)*scale, mass)
	}
	w[0] = own
}
