// Package show makes pictures of data: images, volumes, meshes, video and charts.
//
// Each function returns a [Figure], which shows itself when it is a cell's last expression. So do arrays, volumes,
// meshes, clips, gonum's matrices and its plots, through [Auto]. Volumes, meshes and video become viewers that need
// no extension, no network and no running kernel; where their script may not run, a still picture stays.
// [Controls] redraws a figure as its parameters are moved, and [Annotate] and [Segment] take marks from the pointer.
//
// Data may be a *gpu.Array on any device, a *volume.Volume, a gonum matrix or vector, an image.Image, or a slice
// of numbers or of such slices. Complex numbers show their magnitude. NaN and the infinities are magenta in pictures
// and gaps in charts. At most one [Options] may follow the data. A mistake in a call panics with a *gpu.Error.
package show

import "fmt"

// A Colormap turns values into colours. All but BlueRed grow steadily in lightness.
type Colormap int

// The colour maps. The zero Colormap is each figure's default.
const (
	Gray    Colormap = iota + 1 // the default for pictures and slices
	Viridis                     // the default for heat maps and meshes
	Inferno                     // the default for volume rendering
	BlueRed                     // for signed data; its default window is centred on 0
)

// String returns the name of the constant.
func (c Colormap) String() string {
	return nameOf(int(c), "Colormap", "Gray", "Viridis", "Inferno", "BlueRed")
}

// A Plane is a way to slice a volume. Where the file gave no orientation, they cross the array's first, second and third axis.
type Plane int

// The planes. The zero Plane is all three.
const (
	Axial Plane = iota + 1
	Coronal
	Sagittal
)

// String returns the name of the constant.
func (p Plane) String() string { return nameOf(int(p), "Plane", "Axial", "Coronal", "Sagittal") }

// nameOf returns the name of a constant that counts from 1.
func nameOf(value int, kind string, names ...string) string {
	if value < 1 || value > len(names) {
		return fmt.Sprintf("%s(%d)", kind, value)
	}
	return names[value-1]
}
