package recipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// BodyOptions are the parameters that the recipes for light share, and what [ReadBody] checks them against.
type BodyOptions struct {
	Variable string    // the array to read, if the file has several
	Scale    float64   // of a mesh or a surface: the mm in its unit of length, 1 by default
	Size     float64   // of a volume or a surface: as in mesh.Options
	Spacing  []float64 // of a volume: one voxel size in mm, or three, slowest axis first
	Axes     string    // of a volume: "xyz" if its first index is x, or "zyx"

	// Inside and OnSkin are points that the user gave. If there are any, the order of an array's axes matters.
	Inside, OnSkin [][3]float64
	Output         string // the file that [Body.Write] is to write, or empty
}

// A Body is tetrahedra in mm, and the volume of labels that they were made from, or nil.
type Body struct {
	Mesh   *mesh.Mesh
	Labels *volume.Volume
	output string
}

// ReadBody returns the body in a file: a mesh, or closed surfaces or a volume of labels, which it meshes.
//
// It guesses no geometry. A file that has no voxel size needs Spacing. A bare array, as in a MAT-file, needs Axes if the options
// have points, unless only one order fits them or both give the same body. An option that would have no effect is an error.
func ReadBody(ctx context.Context, path string, o BodyOptions) (b *Body, err error) {
	defer raw.Catch(&err)
	if o.Scale = cmp.Or(o.Scale, 1); !(o.Scale > 0) || !slices.Contains([]string{"", "zyx", "xyz"}, o.Axes) {
		return nil, fmt.Errorf("scale is %v and axes is %q; want a scale above 0, and zyx or xyz", o.Scale, o.Axes)
	}
	m, err := mesh.Read(path)
	if errors.Is(err, mesh.ErrNoMesh) || err == nil && o.Variable != "" {
		labels, err := volume.ReadWith(path, volume.Options{Variable: o.Variable})
		if err == nil {
			err = o.complete(path, labels)
		}
		if err != nil {
			return nil, err
		}
		return BodyOf(ctx, labels, o)
	} else if err != nil {
		return nil, err
	}
	unused := map[string]bool{"spacing": len(o.Spacing) > 0, "size": o.Size != 0 && m.Tets != nil, "axes": o.Axes == "xyz"}
	if err := cmp.Or(Unused("on a mesh, whose unit scale gives", unused), CheckOutput(o.Output, ".vtu")); err != nil {
		return nil, err
	}
	for i, p := range m.Nodes {
		m.Nodes[i] = dense.Scale(p, o.Scale)
	}
	if m.Tets == nil {
		m, err = mesh.FromSurface(ctx, m, mesh.Options{Size: o.Size})
	}
	return &Body{Mesh: m, output: o.Output}, err
}

// BodyOf is [ReadBody] for a volume of labels whose geometry is known.
func BodyOf(ctx context.Context, labels *volume.Volume, o BodyOptions) (b *Body, err error) {
	defer raw.Catch(&err)
	if err := Unused("on a volume, whose voxels spacing measures", map[string]bool{"scale": cmp.Or(o.Scale, 1) != 1}); err != nil {
		return nil, err
	}
	b = &Body{Labels: o.applied(labels), output: o.Output}
	if err = CheckOutput(o.Output); err == nil && !b.writesMesh() {
		err = CheckVolume(o.Output, b.Labels.Data.Shape(), b.Labels.Geometry)
	}
	if err == nil {
		b.Mesh, err = mesh.FromLabels(ctx, b.Labels, mesh.Options{Size: o.Size})
	}
	return b, err
}

func (o BodyOptions) applied(labels *volume.Volume) *volume.Volume {
	v := labels.WithData(labels.Data)
	if len(o.Spacing) > 0 {
		v.Spacing, v.FileUnit = slices.Repeat(o.Spacing, max(3/len(o.Spacing), 1)), "mm"
	}
	if o.Axes == "xyz" {
		v.Direction = [][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	}
	return v
}

// complete asks for what neither the file nor the options say, and sets Axes where the points leave no choice.
func (o *BodyOptions) complete(path string, labels *volume.Volume) error {
	const axesHelp = "axes=xyz if its first index is x, as in MCX and iso2mesh, or axes=zyx if its last is"
	is := func(endings ...string) bool {
		return slices.Contains(endings, filepath.Ext(strings.TrimSuffix(strings.ToLower(filepath.Clean(path)), ".gz")))
	}
	plain := volume.New(labels.Data)
	unsized := labels.FileUnit == "" && slices.Equal(labels.Spacing, plain.Spacing) && !is(".nii", ".hdr", ".img", ".nrrd", ".nhdr", ".mha", ".mhd")
	open := o.Axes == "" && len(o.Inside)+len(o.OnSkin) > 0 && is(".mat", ".npy", ".npz", ".h5", ".hdf5", ".zarr") && len(labels.Spacing) == 3 &&
		labels.FileUnit+labels.Frame == "" && slices.Equal(labels.Direction, plain.Direction)
	switch {
	case len(o.Spacing) == 2 || len(o.Spacing) > 3:
		return fmt.Errorf("spacing is %v; want one length in mm, or three", o.Spacing)
	case len(o.Spacing) == 0 && unsized && open:
		return fmt.Errorf("%s says neither how large its voxels are nor how they lie: give spacing in mm, and %s", path, axesHelp)
	case len(o.Spacing) == 0 && unsized:
		return fmt.Errorf("%s does not say how large its voxels are: give spacing in mm", path)
	case len(o.Spacing) == 0 && labels.FileUnit == "":
		Assume("The file gives no unit of length, so its voxels are taken to measure %.6g mm; spacing sets another size.", labels.Spacing)
	}
	if !open {
		return nil
	}
	turned := *o
	turned.Axes = "xyz"
	given, other := o.applied(labels), turned.applied(labels)
	if shape := labels.Data.Shape(); shape[0] == shape[2] && given.Spacing[0] == given.Spacing[2] && !labels.Data.NotEqual(labels.Data.T()).Any() {
		return nil
	}
	fits, otherFits := o.fit(given), o.fit(other)
	if fits == otherFits {
		return fmt.Errorf("%s does not say which of its axes is x, and the places that were given fit %s: give %s", path,
			map[bool]string{true: "both orders", false: "neither order"}[fits], axesHelp)
	}
	o.Axes = map[bool]string{true: "zyx", false: "xyz"}[fits]
	Assume("The file does not say which of its axes is x. Only axes=%s fits the places that were given.", o.Axes)
	return nil
}

// fit reports whether the points lie in the labels and at their skin. The volume's axes run along the world's.
func (o BodyOptions) fit(v *volume.Volume) bool {
	inside := func(p [3]float64) bool {
		index := make([]int, 3)
		for axis, n := range v.Data.Shape() {
			i := math.Round(dense.Dot(dense.Add(p, -1, v.Origin), v.Direction[axis]) / v.Spacing[axis])
			if !(i >= 0 && i < float64(n)) {
				return false
			}
			index[axis] = int(i)
		}
		return v.Data.At(index...) != 0
	}
	const tried = 32
	reach, misses := max(1, 2*slices.Max(v.Spacing)), 0
	for i := 0; i < len(o.OnSkin); i += 1 + len(o.OnSkin)/tried {
		sides := map[bool]bool{}
		for corner := range 27 {
			sides[inside(dense.Add(o.OnSkin[i], reach, [3]float64{float64(corner/9 - 1), float64(corner/3%3 - 1), float64(corner%3 - 1)}))] = true
		}
		misses += 2 - len(sides)
	}
	return misses <= min(len(o.OnSkin), tried)/8 && !slices.ContainsFunc(o.Inside, func(p [3]float64) bool { return !inside(p) })
}

func (b *Body) writesMesh() bool {
	return b.output == "" || strings.EqualFold(filepath.Ext(b.output), ".vtu")
}

// Write saves a mesh of the body in the options' Output, if there is one. For a name that does not end in .vtu,
// it saves the given node field as voxels, on the grid of the labels.
func (b *Body) Write(m *mesh.Mesh, field string) (err error) {
	defer raw.Catch(&err)
	switch {
	case b.output == "":
		return nil
	case b.writesMesh():
		return mesh.Write(b.output, m)
	}
	return volume.Write(b.output, m.Voxels(m.NodeFields[field], b.Labels))
}
