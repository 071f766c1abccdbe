package nifti

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// The intents of a file whose fifth axis holds the components of each voxel.
const (
	generalMatrix   = 1004
	symmetricMatrix = 1005
	displacement    = 1006
	vector          = 1007
	quaternion      = 1010
)

// exchange returns the matrix that takes components from NIfTI's convention to ITK's and back, or nil.
// A displacement is in RAS, and a tensor is given by its lower triangle.
func exchange(intent int32, n int, t gpu.DType) [][]float64 {
	switch {
	case intent == displacement && n == 3 && dense.IsFloat(t):
		return [][]float64{{-1}, {0, -1}, {0, 0, 1}}
	case intent == symmetricMatrix && n == 6 && !dense.IsComplex(t):
		return [][]float64{{1}, {0, 1}, {3: 1}, {2: 1}, {4: 1}, {5: 1}}
	}
	return nil
}

// others returns the number of values that an array has at each place.
func others(h dense.Header) int {
	n := 1
	for _, axis := range h.OtherAxes() {
		n *= h.Shape[axis]
	}
	return n
}

// readComponents notes what the values at each place are. A field of vectors or tensors gets its components last.
func (h *header2) readComponents(f *dense.File) {
	d := f.Details()
	d.Intent, d.Parameters, d.Count = int(h.Intent), h.Parameters, others(f.Header)
	if h.Intent >= generalMatrix && h.Intent <= quaternion && h.Dim[0] == 5 && len(f.Shape) == 5 {
		if d.Kind, d.Count = "vector", f.Shape[0]; h.Intent == symmetricMatrix && d.Count == 6 {
			d.Kind = dense.Tensor
		}
		f.Reorder([]int{1, 2, 3, 4, 0})
		if matrix := exchange(h.Intent, d.Count, f.Type); matrix != nil {
			f.Rework(f.Mix(4, matrix))
		}
		if f.Spacing[4] = 1; f.Shape[0] == 1 {
			f.Header = f.Without(0)
		}
	}
	f.FileDetails = d
}

// arrange sets the intent, and returns the array as it is stored: components, then time, then space.
func (h *header2) arrange(layout *dense.Layout, array dense.Header) (dense.Header, error) {
	d := array.Details()
	axis, kind := array.Components()
	field := axis >= 0 && !dense.IsSeries(kind)
	if field && kind != "" || d.Kind == "" && d.Count > 1 && d.Count == others(array) && !field {
		h.Intent, h.Parameters = int32(d.Intent), d.Parameters
	}
	order := array.OtherAxes()
	if field {
		if h.Intent == 0 && kind == dense.Tensor {
			h.Intent, h.Parameters = symmetricMatrix, [3]float64{3}
		} else if h.Intent == 0 {
			h.Intent = vector
		}
		if err := layout.IntoWorld(array); err != nil {
			return array, err
		}
		if matrix := exchange(h.Intent, array.Shape[axis], array.Type); matrix != nil {
			layout.Rework = append(layout.Rework, array.Mix(axis, matrix))
		}
		order = slices.Insert(slices.DeleteFunc(order, func(k int) bool { return k == axis }), 0, axis)
	}
	stored := layout.Reorder(array, append(order, dense.Reversed(array.SpaceAxes())...))
	if field && len(order) == 1 {
		stored = stored.With(1, 1, 1, [3]float64{})
	}
	return stored, nil
}
