package nifti

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Layout returns how path stores an array: as NIfTI-1, or as NIfTI-2 if an axis is too long for that.
func Layout(path string, array dense.Header) (layout dense.Layout, err error) {
	h := &header2{Size: size2, Slope: 1, Bitpix: int16(8 * array.Type.Size())}
	copy(h.Magic[:], "n+2\x00\r\n\x1a\n")
	for code, t := range datatypes {
		if t == array.Type {
			h.Datatype = code
		}
	}
	rank := len(array.Shape)
	for code, channels := range colours {
		if array.Type == gpu.Uint8 && array.HasChannels() && array.Shape[len(array.Shape)-1] == channels {
			h.Datatype, h.Bitpix, rank = code, int16(8*channels), rank-1
		}
	}
	if rank > 7 {
		return layout, fmt.Errorf("NIfTI holds at most 7 axes, and the array has %d", rank)
	}
	if !slices.Contains(spaceUnits, array.FileUnit) {
		array.FileUnit = "mm"
	}
	g := array.InFileUnit()
	g.Spacing, g.Direction = g.Spacing[:rank], g.Direction[:rank]
	if axes := g.SpaceAxes(); len(axes) > 0 && axes[len(axes)-1] != rank-len(axes) {
		if g.Placed() {
			layout.Warnings = append(layout.Warnings, "NIfTI needs the axes in space to be the last, so the origin and directions are not kept; NRRD keeps them")
		}
		g = dense.Geometry{Spacing: g.Spacing, Direction: dense.Axes(rank, false), FileUnit: g.FileUnit}
	}
	h.setGrid(array.Shape[:rank], g)

	stem, ext := input.Ext(path)
	gz := path[len(stem)+len(ext):]
	layout.GzipHead, layout.GzipData = gz != "", gz != ""
	wide := slices.Max(h.Dim[:]) > math.MaxInt16
	switch {
	case ext != ".nii":
		h.Magic[1] = 'i'
		layout.HeadPath, layout.DataPath = stem+".hdr"+gz, stem+".img"+gz
		if strings.HasPrefix(path[len(stem):], strings.ToUpper(ext)) {
			layout.HeadPath, layout.DataPath = stem+".HDR"+gz, stem+".IMG"+gz
		}
	case wide:
		h.Offset = size2 + 4
	default:
		h.Offset = size1 + 4
	}
	if wide {
		layout.Head, err = binary.Append(nil, binary.LittleEndian, h)
	} else {
		layout.Head, err = binary.Append(nil, binary.LittleEndian, h.narrow())
	}
	layout.Head = append(layout.Head, 0, 0, 0, 0) // no extensions
	return layout, err
}

func (h *header2) setGrid(shape []int, g dense.Geometry) {
	rank := len(shape)
	for i := range h.Dim {
		h.Dim[i], h.Pixdim[i] = 1, 1
		if i >= 1 && i <= rank {
			h.Dim[i], h.Pixdim[i] = int64(shape[rank-i]), g.Spacing[rank-i]
		}
	}
	h.Dim[0] = int64(rank)
	h.Units = int32(slices.Index(spaceUnits, g.FileUnit) | max(0, slices.Index(timeUnits, g.TimeUnit))<<3)

	a := affine{3: dense.FlipXY(g.Origin)}
	for k, step := range g.Basis() {
		if k < rank && !g.InSpace(rank-1-k) && g.Spacing[rank-1-k] > 0 {
			step = dense.Scale(dense.Unit(step), g.Spacing[rank-1-k])
		}
		a[k], h.Pixdim[k+1] = dense.FlipXY(step), dense.Length(step)
	}
	if g.Frame == "" && a.near(h.centred()) {
		return // it came from a file with no orientation, and other programs must treat the two alike
	}
	if h.Sform = int32(slices.Index(frames, g.Frame)); h.Sform < 1 {
		h.Sform = aligned
	}
	h.setSform(a)
	if h.setQform(a) {
		h.Qform = h.Sform
	}
}
