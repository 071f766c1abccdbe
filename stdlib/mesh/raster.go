package mesh

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Voxels returns a field of the nodes as a float32 volume, on the grid and the device of the labels that were meshed.
// A voxel of label 0 gets 0. Any other gets the value at its centre, or if that is outside the mesh, at the nearest point of the skin.
// It panics unless there is one value for each node, and the labels are a 3D volume.
func (m *Mesh) Voxels(values []float64, labels *volume.Volume) *volume.Volume {
	m.checkValues(values)
	g, err := gridOf(labels)
	if err != nil {
		raw.Failf("mesh: %v", err)
	}
	mask := labels.Data.NotEqual(0)
	mask = raw.Then(mask, mask.To(gpu.CPU()))
	defer mask.Free()
	wanted, out := slices.Clone(raw.Slice[uint8](mask)), raw.Make[float32](mask.Len())
	for _, nodes := range m.Tets {
		var t tetra.Tet // in indices
		for k, node := range nodes {
			for axis, gradient := range g.inverse {
				t[k][axis] = dense.Dot(gradient, tetra.Sub(m.Nodes[node], g.origin))
			}
		}
		box, gradients := tetra.Bounds(t[:], [][4]int{{0, 1, 2, 3}}), t.Gradients()
		var low, high [3]int
		for axis, n := range g.n {
			low[axis], high[axis] = int(min(max(math.Ceil(box.Low[axis]-1e-9), 0), float64(n))), int(max(min(box.High[axis]+1e-9+1, float64(n)), 0))
		}
		for i := low[0]; i < high[0]; i++ {
			for j := low[1]; j < high[1]; j++ {
				weights := [4]float64{1}
				for corner, gradient := range gradients {
					weights[corner] += dense.Dot(gradient, tetra.Sub(tetra.Point{float64(i), float64(j), float64(low[2] - 1)}, t[0]))
				}
				for at := g.offset(i, j, low[2]); at < g.offset(i, j, high[2]); at++ {
					for corner := range weights {
						weights[corner] += gradients[corner][2]
					}
					if wanted[at] != 0 && min(weights[0], weights[1], weights[2], weights[3]) > -1e-9 {
						out[at], wanted[at] = float32(blend(values, nodes[:], weights[:])), 0
					}
				}
			}
		}
	}
	var left []int
	var points []tetra.Point
	for at, still := range wanted {
		if still != 0 {
			left, points = raw.Append(left, at), raw.Append(points, g.position(at))
		}
	}
	for k, value := range m.SampleSkin(values, points) {
		out[left[k]] = float32(value)
	}
	return labels.WithData(labels.Data.Device().FromSlice(out, labels.Data.Shape()...))
}
