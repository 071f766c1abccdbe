package dense

import (
	"slices"

	"github.com/gopherscope/gopherscope/internal/concrete"
)

// Details are what a file says that only writers need. Its maps are between worlds and know nothing of indices, so
// they stay true for any part, turn or resampling of the array.
type Details struct {
	NIfTI        bool
	Flat         bool   // the file had fewer than three axes
	Qform, Sform int    // NIfTI's codes
	ToQform      Affine // from the geometry's world to where the qform puts it, or with no qform, ITK
	ToITK        Affine // from the geometry's world to where ITK puts it
	UnitUnread   bool   // ITK takes the file's numbers for millimetres, whatever its unit

	Letters string // a TIFF file's name for each axis

	// The rest describes an axis of Count components, and lapses for an array that has none.
	Count       int
	Kind        string // as NRRD names it
	Intent      int    // NIfTI's code, and its parameters
	Parameters  [3]float64
	Measurement [3][3]float64 // the axes of a vector's or a tensor's components in the world, or zero
}

// Saved notebooks hold the details by the names of their fields, so those stay.
func init() { concrete.Register("volume.FileDetails", Details{}) }

// Details returns the file's details, or zero.
func (g Geometry) Details() Details {
	d, _ := g.FileDetails.(Details)
	return d
}

// AsITK returns the geometry where ITK found its file to lie, which for some NIfTI files is not where nibabel does.
func (g Geometry) AsITK() Geometry {
	d := g.Details()
	if d.ToITK == (Affine{}) {
		return g
	}
	a, axes := d.ToITK.Of(g.Affine()), g.SpaceAxes()
	g.Spacing, g.Direction, g.Origin = slices.Clone(g.Spacing), slices.Clone(g.Direction), a[3]
	for k, axis := range axes {
		g.Spacing[axis], g.Direction[axis] = Tidy(Length(a[k])), Unit(a[k])
	}
	if g.Normal != [3]float64{} {
		g.Normal = a[2]
	}
	d.ToITK, d.ToQform = Affine{}, Affine{}
	g.FileDetails = d
	return g
}
