package show

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/scene"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

// nodeSteps is how finely the viewer places nodes, in steps to the radius of the scene.
const nodeSteps = 4096

// colorField names the field that holds indices into a scene's colours.
const colorField = "color"

// Mesh returns a 3D view of a mesh, to turn, zoom and cut. A body of tetrahedra starts cut through its middle.
//
// field colours it, with a colour bar: the name of one of the mesh's fields, or data with a value for each node or for
// each cell. If field is nil the mesh's labels do, with a legend. Mesh panics if the field does not fit.
func Mesh(m *mesh.Mesh, field any, options ...Options) *Figure {
	o := settle(options)
	if m.Volume(); cellCount(m) == 0 { // Volume checks the mesh
		return blank("no cells", o)
	}
	frame := paint.Frame{Title: o.Title}
	var s scene.Mesh
	what, heeded := "a mesh with a field", scaleOptions
	colored := &mesh.Mesh{Nodes: m.Nodes, Tets: m.Tets, Triangles: m.Triangles}
	if field == nil {
		indices, note := labelColors(m, &s, o)
		colored = colored.WithCellField(colorField, indices)
		frame.Legend, frame.Note = meshLegend(m, o), note
		what, heeded = "a mesh with no field", "Names Colors"
	} else {
		values, onNodes := fieldOf(m, field)
		frame.Bar = o.scale(values, Viridis, 0)
		if onNodes {
			colored = colored.WithNodeField(colorField, fieldColors(values, frame.Bar, &s))
		} else {
			colored = colored.WithCellField(colorField, fieldColors(values, frame.Bar, &s))
		}
	}
	fillScene(&s, colored)

	panel := paint.Panel{Picture: s.Draw(), Width: scene.Width, Height: scene.Height}
	inner := paint.Row(o.tallest(scene.Height, pageWidth), panel)
	f := newFigure("3D view of "+m.String(), frame.Around(inner), pageWidth, o).withFixedBar(frame, inner).heeding(options, what, heeded)
	whole := s.Merged(1.0 / nodeSteps)
	return f.withViewer(packing{viewer.Mesh, frame, 1, 1, func(fraction float64) (viewer.Settings, string) {
		if fraction == 1 {
			return meshSettings(whole), ""
		}
		coarse := coarsen(whole, fraction)
		return meshSettings(coarse), fmt.Sprintf("%d of %d nodes", len(coarse.Nodes), len(whole.Nodes))
	}})
}

func cellCount(m *mesh.Mesh) int { return len(m.Tets) + len(m.Triangles) }

// fieldOf returns the values that the user gave or named, and whether they lie on the nodes.
func fieldOf(m *mesh.Mesh, field any) (values []float64, onNodes bool) {
	if name, isName := field.(string); !isName {
		values, _ = numbers(field)
		onNodes = len(values) == len(m.Nodes)
	} else if values, onNodes = m.NodeFields[name]; !onNodes {
		if values = m.CellFields[name]; values == nil {
			names := slices.AppendSeq(slices.Sorted(maps.Keys(m.NodeFields)), maps.Keys(m.CellFields))
			raw.Failf("show: the mesh has no field %q; it has [%s], and nil gives its labels", name, strings.Join(names, ", "))
		}
	}
	if onNodes && len(values) != len(m.Nodes) || !onNodes && len(values) != cellCount(m) {
		raw.Failf("show: want one value for each of %d nodes or %d cells, have %d", len(m.Nodes), cellCount(m), len(values))
	}
	return values, onNodes
}

// fieldColors sets the scene's colours to a scale's, after one for what is not finite, and returns each value's index.
func fieldColors(values []float64, scale *paint.Scale, s *scene.Mesh) []float64 {
	s.Colors[0] = paint.Missing
	for i := range 255 {
		s.Colors[1+i] = scale.Ramp.At(float64(i) / 254)
	}
	indices := make([]float64, len(values))
	for i, x := range values {
		if paint.Finite(x) {
			indices[i] = 1 + math.Round(254*scale.Level(x))
		}
	}
	return indices
}

// labelColors sets the scene's colours to those of the labels, after a plain one for label 0, and returns each cell's index.
// The note is for more labels than a scene has colours.
func labelColors(m *mesh.Mesh, s *scene.Mesh, o Options) (indices []float64, note string) {
	s.Colors[0] = o.colorAt(0, scene.SurfaceColor)
	labels := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(m.Labels))), func(label int) bool { return label == 0 })
	room := len(s.Colors) - 1
	for i, label := range labels[:min(len(labels), room)] {
		s.Colors[1+i] = o.colorAt(label, paint.LabelColor(label))
	}
	indices = make([]float64, cellCount(m))
	for i, label := range m.Labels {
		if rank, found := slices.BinarySearch(labels, label); found {
			indices[i] = float64(1 + rank%room)
		}
	}
	if len(labels) > room {
		note = fmt.Sprintf("The %d labels share %d colours.", len(labels), room)
	}
	return indices, note
}

func meshLegend(m *mesh.Mesh, o Options) []paint.Key {
	labels := make([]int32, len(m.Labels))
	for i, label := range m.Labels {
		labels[i] = int32(label)
	}
	return o.legend(labels)
}

// fillScene puts a mesh, which has a colorField, in the middle of a scene.
func fillScene(s *scene.Mesh, m *mesh.Mesh) {
	skin := m.Surface()
	if len(skin.Triangles) == 0 {
		raw.Failf("show: the mesh has no surface, since each of its faces belongs to two cells; are they all repeated?")
	}
	low, high := skin.Nodes[skin.Triangles[0][0]], skin.Nodes[skin.Triangles[0][0]]
	for _, t := range skin.Triangles {
		for _, node := range t {
			s.Faces = append(s.Faces, int32(node))
			for k, x := range skin.Nodes[node] {
				low[k], high[k] = min(low[k], x), max(high[k], x)
			}
		}
	}
	sides, cut := [3]float64{high[0] - low[0], high[1] - low[1], high[2] - low[2]}, -1
	if len(m.Tets) > 0 {
		if cut = slices.Index(sides[:], slices.Min(sides[:])); sides[1] < 1.2*sides[cut] {
			cut = 1 // from the front, unless the body is clearly flat
		}
	}
	var radius float64
	s.View, radius = scene.NewView(sides, cut)
	add := func(part *mesh.Mesh) (colors []uint8) {
		for _, p := range part.Nodes {
			place := func(k int) float64 { return min(max((p[k]-(low[k]+high[k])/2)/radius, -1), 1) } // an unused node may lie anywhere
			s.Nodes = append(s.Nodes, r3.Vec{X: place(0), Y: place(1), Z: place(2)})
		}
		if onNodes, ok := part.NodeFields[colorField]; ok {
			s.NodeColors = append(s.NodeColors, asBytes(onNodes)...)
			return nil
		}
		return asBytes(part.CellFields[colorField])
	}
	if s.FaceColors = add(skin); len(m.Tets) > 0 {
		s.CellColors = add(m)
	}
	s.Fit(s.Nodes[:len(skin.Nodes)])
	for _, t := range m.Tets {
		for _, node := range t {
			s.Tetrahedra = append(s.Tetrahedra, int32(len(skin.Nodes)+node))
		}
	}
}

func asBytes(values []float64) []uint8 {
	list := make([]uint8, len(values))
	for i, x := range values {
		list[i] = uint8(x)
	}
	return list
}

// coarsen returns a mesh with at most about the given fraction of the nodes.
func coarsen(m scene.Mesh, fraction float64) scene.Mesh {
	cubes := map[[3]int32]bool{}
	fine, coarse := 1.0/nodeSteps, 1.0
	for range 10 {
		side := math.Sqrt(fine * coarse)
		clear(cubes)
		for _, p := range m.Nodes {
			cubes[scene.Cube(p, side)] = true
		}
		if float64(len(cubes)) > fraction*float64(len(m.Nodes)) {
			fine = side
		} else {
			coarse = side
		}
	}
	return m.Merged(coarse)
}

func meshSettings(m scene.Mesh) viewer.Settings {
	var nodes []int32
	for _, p := range m.Nodes {
		nodes = append(nodes, int32(math.Round(p.X*nodeSteps)), int32(math.Round(p.Y*nodeSteps)), int32(math.Round(p.Z*nodeSteps)))
	}
	s := orbitSettings(m.View, false)
	s["unit"], s["colors"] = nodeSteps, viewer.Colors(m.Colors[:])
	s["nodes"], s["faces"], s["tetrahedra"] = viewer.Pack(nodes, 3), viewer.Pack(m.Faces, 3), viewer.Pack(m.Tetrahedra, 4)
	if m.NodeColors != nil {
		s["nodeColors"] = viewer.Pack(m.NodeColors, 1)
	} else {
		s["faceColors"], s["cellColors"] = viewer.Pack(m.FaceColors, 1), viewer.Pack(m.CellColors, 1)
	}
	return s
}
