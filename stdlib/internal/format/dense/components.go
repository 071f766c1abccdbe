package dense

import (
	"errors"
	"math"
	"slices"
	"strings"
)

// Tensor is NRRD's kind for the components xx, xy, xz, yy, yz and zz.
const Tensor = "3D-symmetric-matrix"

// Components returns the axis that the file gave a kind, and that kind. Failing that it returns the axis of channels
// and "", or -1.
func (h Header) Components() (axis int, kind string) {
	d := h.Details()
	for _, axis := range h.OtherAxes() {
		if d.Kind != "" && h.Shape[axis] == d.Count {
			return axis, d.Kind
		}
	}
	if h.HasChannels() {
		return len(h.Shape) - 1, ""
	}
	return -1, ""
}

// IsSeries reports whether an axis of a kind counts scans, and not the parts of one voxel's value.
func IsSeries(kind string) bool {
	return strings.EqualFold(kind, "list") || strings.EqualFold(kind, "time")
}

// Mix returns a function that multiplies the components along an axis by a matrix, in place.
func (h Header) Mix(axis int, matrix [][]float64) func([]byte) []byte {
	inner := 1
	for _, n := range h.Shape[axis+1:] {
		inner *= n
	}
	return func(data []byte) []byte {
		size := h.Type.Size()
		from, to := make([]float64, len(matrix)), make([]float64, 1)
		for block := range slices.Chunk(data, len(matrix)*inner*size) {
			for i := range inner {
				for k := range from {
					Convert(from[k:k+1], block[(k*inner+i)*size:], h.Type)
				}
				for k, row := range matrix {
					to[0] = 0
					for j, weight := range row {
						if weight != 0 { // a NaN stays in its own component
							to[0] += weight * from[j]
						}
					}
					Store(block[(k*inner+i)*size:], h.Type, to)
				}
			}
		}
		return data
	}
}

// tensorParts gives the row and the column of each component of the kinds of tensor. A mask has neither.
var tensorParts = map[string][][2]int{
	"3d-symmetric-matrix":        {{0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}},
	"3d-masked-symmetric-matrix": {{-1, -1}, {0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}},
	"3d-matrix":                  {{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}},
}

// IntoWorld has vectors and tensors stored along the world's axes, for a format that has no measurement frame.
func (l *Layout) IntoWorld(h Header) error {
	frame := h.Details().Measurement
	axis, kind := h.Components()
	if frame == [3][3]float64{} || frame == [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} || kind == "" {
		return nil
	}
	kind = strings.ToLower(kind)
	var matrix [][]float64
	switch parts := tensorParts[kind]; {
	case len(parts) == h.Shape[axis]:
		for _, to := range parts {
			row := make([]float64, len(parts))
			for k, from := range parts {
				if to[0] >= 0 && from[0] >= 0 {
					if row[k] = frame[from[0]][to[0]] * frame[from[1]][to[1]]; from[0] != from[1] && len(parts) < 9 {
						row[k] += frame[from[1]][to[0]] * frame[from[0]][to[1]]
					}
				} else if to == from {
					row[k] = 1
				}
			}
			matrix = append(matrix, row)
		}
	case h.Shape[axis] == 3 && slices.Contains([]string{"vector", "covariant-vector", "normal", "3-vector", "3-gradient", "3-normal"}, kind):
		for i := range 3 {
			matrix = append(matrix, []float64{frame[0][i], frame[1][i], frame[2][i]})
		}
	default:
		return nil
	}
	fractional := slices.ContainsFunc(slices.Concat(matrix...), func(x float64) bool { return x != math.Trunc(x) })
	if !IsFloat(h.Type) && (fractional || !IsSigned(h.Type)) {
		return errors.New("its components are in a measurement frame, and cannot be turned out of it in their type; use NRRD, or convert them to float32")
	}
	l.Rework = append(l.Rework, h.Mix(axis, matrix))
	return nil
}
