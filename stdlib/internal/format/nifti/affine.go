package nifti

import (
	"math"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// The affines in this file are in NIfTI's world frame, RAS.

func (h *header2) sform() (a dense.Affine) {
	for i, row := range h.Srow {
		for j, x := range row {
			a[j][i] = x
		}
	}
	return a
}

func (h *header2) setSform(a dense.Affine) {
	for j, column := range a {
		for i, x := range column {
			h.Srow[i][j] = x
		}
	}
}

// zoom returns the voxel's size along i, j or k.
func (h *header2) zoom(k int) float64 {
	if size := math.Abs(h.Pixdim[k+1]); size > 0 && dense.Finite(size) {
		return size
	}
	return 1
}

func (h *header2) qform() dense.Affine {
	b, c, d := h.Quaternion[0], h.Quaternion[1], h.Quaternion[2]
	// Below the rounding of three float32 squares, the first component is taken to be 0: a half turn.
	const rounding = 3 * 0x1p-23
	a, norm := 0.0, b*b+c*c+d*d
	if 1-norm >= rounding {
		a, norm = math.Sqrt(1-norm), 1
	}
	m := dense.Affine{
		{a*a + b*b - c*c - d*d, 2 * (b*c + a*d), 2 * (b*d - a*c)},
		{2 * (b*c - a*d), a*a + c*c - b*b - d*d, 2 * (c*d + a*b)},
		{2 * (b*d + a*c), 2 * (c*d - a*b), a*a + d*d - b*b - c*c},
		h.Qoffset,
	}
	for k := range 3 {
		m[k] = dense.Scale(m[k], h.zoom(k)/norm)
	}
	if h.Pixdim[0] < 0 {
		m[2] = dense.Scale(m[2], -1)
	}
	return m
}

// setQform stores m, which has no shear, as a rotation.
func (h *header2) setQform(m dense.Affine) {
	x, y, z := dense.Unit(m[0]), dense.Unit(m[1]), dense.Unit(m[2])
	if dense.Dot(dense.Cross(x, y), z) < 0 {
		h.Pixdim[0], z = -1, dense.Scale(z, -1)
	}
	// Row i is the quaternion times four times its component i; the row with the largest such component is the best.
	rows := [4][4]float64{
		{1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
		{y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]},
		{z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
		{x[1] - y[0], z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]},
	}
	best := 0
	for i := range rows {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	q := rows[best]
	vector := [3]float64(q[1:])
	h.Quaternion = dense.Scale(vector, math.Copysign(1, q[0]+0)/math.Hypot(q[0], dense.Length(vector)))
	h.Qoffset = m[3]
}

// centred returns the affine of a file that has no orientation: Analyze's, with x flipped and the centre at the origin.
func (h *header2) centred() (a dense.Affine) {
	for k := range 3 {
		n, zoom := 1.0, 1.0
		if k < int(h.Dim[0]) {
			n, zoom = float64(h.Dim[k+1]), h.zoom(k)
		}
		if k == 0 {
			zoom = -zoom
		}
		a[k][k], a[3][k] = zoom, -zoom*(n-1)/2
	}
	return a
}

// upright returns where ITK puts a file that has no orientation: along the axes of LPS, from the origin.
func (h *header2) upright() (a dense.Affine) {
	for k := range 3 {
		if a[k][k] = 1; k < int(h.Dim[0]) {
			a[k][k] = h.zoom(k)
		}
	}
	return a.Flipped()
}

// rightAngle is the cosine up to which ITK takes two axes to be at right angles.
const rightAngle = 1e-4

// inITK returns where ITK puts a file that nibabel puts at own. It prefers the qform to any sform but the scanner's,
// takes the voxel's size from pixdim in either case, and cannot use an sform that has a shear.
func (h *header2) inITK(own dense.Affine) dense.Affine {
	switch {
	case h.Qform <= 0 && h.Sform <= 0:
		return h.upright()
	case h.Sform > 0 && own.Shear() <= rightAngle && (h.Qform <= 0 || h.Sform == scanner):
		for k := range 3 {
			own[k] = dense.Scale(dense.Unit(own[k]), h.zoom(k))
		}
	case h.Qform > 0 && !h.qform().Near(own.Squared()): // else the qform only stands in for a shear
		return h.qform()
	}
	return own
}
