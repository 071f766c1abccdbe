package volume

import (
	"math"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Geometry places an array's voxels in the world. The centre of the voxel with the index i is at
//
//	Origin + Σ i[axis] · Spacing[axis] · Direction[axis]
//
// Lengths are in millimetres, whatever unit the file used. The world is that of DICOM and ITK, called LPS: x grows
// towards the patient's left, y towards the back and z towards the head. NIfTI's x and y have the opposite signs.
// The zero Geometry is that of [New].
type Geometry struct {
	// Spacing is the distance between neighbouring voxels along each axis of the array, slowest first.
	// Along time it is in TimeUnit.
	Spacing []float64

	// Origin is the centre of the first voxel, as x, y and z.
	Origin [3]float64

	// Direction is the unit vector, as x, y and z, along which each axis of the array runs. It is zero for an axis
	// that is not in space, such as time or colour. The vectors need not be at right angles: a tilted gantry gives a shear.
	Direction [][3]float64

	// Normal is, for a single slice, the step to where the next would be. It is zero if that is not known, or for a volume.
	Normal [3]float64

	// Frame says what the world is fixed to: "scanner", "aligned" (another scan), "talairach", "mni" or "template".
	// It is empty if the file does not say which way the patient lay.
	Frame string

	// FileUnit is the unit in which the file gave lengths, and in which they are written again where the format's readers heed it:
	// "m", "cm", "mm", "um" or "nm". If it is empty the file gave none, and its numbers are taken as millimetres.
	FileUnit string

	// TimeUnit is the unit of the spacing along time, such as "s" or "ms", or empty.
	TimeUnit string

	// FileDetails is what else the file said, for [Write] to say again: a NIfTI file's second form, say, or the
	// measurement frame of a field of vectors. It stays true when the fields above change. Copy it with them.
	FileDetails any
}

// filled returns a copy with its defaults set, and panics if the geometry does not suit an array of that rank.
func (g Geometry) filled(rank int) dense.Geometry {
	filled, err := dense.Geometry(g).Filled(rank)
	if err != nil {
		raw.Failf("volume: %v", err)
	}
	return filled
}

// Position returns the x, y and z of a voxel's centre, in mm. It takes one index, which may be fractional, for each
// axis of the array, and panics otherwise.
func (g Geometry) Position(index ...float64) [3]float64 {
	filled, p := g.filled(len(index)), g.Origin
	for axis, i := range index {
		p = dense.Add(p, i, filled.Step(axis))
	}
	return p
}

// VoxelVolume returns the volume of one voxel in mm³, allowing for a shear; 1,000 mm³ are 1 ml.
// A single slice is as thick as its Normal says, or else 1 mm.
func (g Geometry) VoxelVolume() float64 {
	steps := g.filled(max(len(g.Spacing), len(g.Direction))).Basis()
	return math.Abs(dense.Dot(dense.Cross(steps[0], steps[1]), steps[2]))
}
