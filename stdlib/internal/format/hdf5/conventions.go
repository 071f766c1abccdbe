package hdf5

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// SpacingAttribute is where Fiji and ilastik keep the size of a voxel: in µm, as z, y and x.
const SpacingAttribute = "element_size_um"

var (
	imarisName = regexp.MustCompile(`^DataSet/ResolutionLevel (\d+)/TimePoint \d+/Channel \d+/Data$`)
	viewerName = regexp.MustCompile(`^t\d+/(s\d+)/(\d+)/cells$`)
)

// followConventions gives an array the geometry that microscopes' programs keep beside it, since HDF5 itself has none.
func (v *view) followConventions(n *tree.Node, d *Dataset) {
	if n.Array == nil {
		return
	} else if m := imarisName.FindStringSubmatch(n.Name); m != nil && len(n.Shape) == 3 {
		n.Minor = m[1] != "0"
		v.imaris(n, d)
		return
	}
	m := viewerName.FindStringSubmatch(n.Name)
	n.Minor = m != nil && m[2] != "0"
	n.Array = func() (*dense.File, error) {
		f, err := d.Open(false)
		if err != nil {
			return nil, err
		} else if sizes := n.Numbers(n.Child("@", SpacingAttribute)); sizes != nil {
			setSpacing(f, sizes, "um")
		} else if m != nil && len(n.Shape) == 3 {
			v.bigDataViewer(f, m[1], m[2])
		}
		return f, nil
	}
}

// setSpacing gives the last axes their spacing, or those before a last axis of colours, and reports whether that is usable.
func setSpacing(f *dense.File, sizes []float64, unit string) bool {
	rank := len(f.Shape)
	if len(sizes) == 0 || rank == 0 || slices.ContainsFunc(sizes, func(x float64) bool { return x <= 0 || !dense.Finite(x) }) {
		f.Warnf("its spacing %.6g is not usable, and is taken to be 1 mm", sizes[:min(len(sizes), dense.MostAxes)])
		return false
	}
	colours := rank > len(sizes) && f.Shape[rank-1] <= 4 && f.Shape[rank-1-len(sizes)] > 4
	f.Spacing, f.Direction = slices.Repeat([]float64{1}, rank), dense.Axes(rank, colours)
	for k, axis := range f.SpaceAxes() {
		if k >= len(sizes) {
			f.Direction[axis] = [3]float64{}
		} else if f.Spacing[axis] = sizes[len(sizes)-1-k]; float64(float32(f.Spacing[axis])) == f.Spacing[axis] {
			f.Spacing[axis] = dense.Decimal(float32(f.Spacing[axis]))
		}
	}
	f.SetUnit(unit)
	return true
}

// imaris cuts off the padding of an image, and places it within the extent that the file gives.
func (v *view) imaris(n *tree.Node, d *Dataset) {
	const image = "DataSetInfo/Image@"
	number := func(name string) float64 {
		x, _ := strconv.ParseFloat(strings.TrimSpace(v.Word(name)), 64) // 0 is no usable size
		return x
	}
	n.Shape = slices.Clone(n.Shape)
	for axis, letter := range []string{"Z", "Y", "X"} {
		if size := number(path.Dir(n.Name) + "@ImageSize" + letter); size >= 1 && size < float64(n.Shape[axis]) {
			n.Shape[axis] = int(size)
		}
	}
	n.Array = func() (*dense.File, error) {
		f, err := d.Open(false, n.Shape...)
		if err != nil {
			return nil, err
		}
		sizes := make([]float64, 3)
		for k := range sizes {
			least := number(fmt.Sprint(image, "ExtMin", k))
			sizes[2-k] = (number(fmt.Sprint(image, "ExtMax", k)) - least) / float64(n.Shape[2-k])
			f.Origin[k] = least + sizes[2-k]/2
		}
		if !setSpacing(f, sizes, cmp.Or(v.Word(image+"Unit"), "um")) {
			f.Origin = [3]float64{}
		}
		return f, nil
	}
}

// bigDataViewer takes the size of a voxel from the XML file of the same name. That program's int16 stands for uint16.
func (v *view) bigDataViewer(f *dense.File, setup, level string) {
	file, err := input.Open(input.Partner(v.path, ".xml"))
	if err != nil {
		return
	}
	defer file.Close()
	var described struct {
		Setups []struct {
			ID   int    `xml:"id"`
			Unit string `xml:"voxelSize>unit"`
			Size string `xml:"voxelSize>size"`
		} `xml:"SequenceDescription>ViewSetups>ViewSetup"`
	}
	if err := xml.NewDecoder(io.LimitReader(file, 1<<26)).Decode(&described); err != nil {
		f.Warnf("the XML file beside it is damaged, so its spacing is taken to be 1 mm")
	}
	row, _ := strconv.Atoi(level)
	factors := v.Numbers(setup + "/resolutions")
	for _, s := range described.Setups {
		var size [3]float64
		if _, err := fmt.Sscan(s.Size, &size[0], &size[1], &size[2]); err != nil || fmt.Sprintf("s%02d", s.ID) != setup || row >= len(factors)/3 {
			continue
		}
		if f.Type == gpu.Int16 {
			f.Type = gpu.Uint16
		}
		for k, factor := range factors[3*row:][:3] {
			f.Origin[k], size[k] = size[k]*(factor-1)/2, size[k]*factor
		}
		if !setSpacing(f, dense.Reversed(size[:]), s.Unit) {
			f.Origin = [3]float64{}
		}
		return
	}
}
