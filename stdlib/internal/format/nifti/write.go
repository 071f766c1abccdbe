package nifti

import (
	"cmp"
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
	if axis, kind := array.Components(); array.Type == gpu.Uint8 && axis == len(array.Shape)-1 && (kind == "" || strings.HasSuffix(kind, "-color")) {
		for code, channels := range colours {
			if array.Shape[axis] == channels {
				h.Datatype, h.Bitpix, array = code, int16(8*channels), array.Without(axis)
				break
			}
		}
	}
	if h.Datatype == rgb || h.Datatype == rgba {
		array = arrangeColours(&layout, array, int(h.Bitpix/8))
	} else if array, err = h.arrange(&layout, array); err != nil {
		return layout, err
	}
	if n := len(array.SpaceAxes()); n > 0 && n < 3 && (len(array.Shape) > n || array.LacksDepth() && !array.Details().Flat) {
		array = array.WithDepth()
		copy(h.Remark[:], fmt.Sprint(dense.SpaceAxesKey, "=", n))
	}
	if len(array.Shape) > 7 {
		return layout, fmt.Errorf("NIfTI holds at most 7 axes, and the array needs %d", len(array.Shape))
	}
	if h.setGrid(array); h.Sform > 0 && array.Affine().Shear() > rightAngle && array.Details().Qform == 0 {
		layout.Warnings = append(layout.Warnings, "its axes have a shear, which ITK leaves out when it reads NIfTI; it keeps that of NRRD and MetaImage")
	}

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

// arrangeColours puts space last in an array whose elements are so many channels each.
func arrangeColours(layout *dense.Layout, array dense.Header, channels int) dense.Header {
	rank := len(array.Shape)
	order := slices.Concat(array.OtherAxes(), dense.Reversed(array.SpaceAxes()), []int{rank})
	return layout.Reorder(array.With(rank, channels, 1, [3]float64{}), order).Without(rank)
}

// setGrid sets the sizes and both forms. An array from a NIfTI file gets that file's forms and their codes.
func (h *header2) setGrid(array dense.Header) {
	rank, d := len(array.Shape), array.Details()
	unit := array.FileUnit
	if !slices.Contains(spaceUnits, unit) {
		unit = cmp.Or(map[string]string{"nm": "um"}[unit], "mm")
	}
	for i := range h.Dim {
		h.Dim[i], h.Pixdim[i] = 1, 1
		if i >= 1 && i <= rank {
			h.Dim[i], h.Pixdim[i] = int64(array.Shape[rank-i]), array.Spacing[rank-i]
		}
	}
	h.Dim[0] = int64(rank)
	h.Units = int32(slices.Index(spaceUnits, unit) | max(0, slices.Index(timeUnits, array.TimeUnit))<<3)

	scale, _ := dense.UnitOfLength(unit)
	inFile := func(a dense.Affine) dense.Affine { return a.Scaled(1 / cmp.Or(scale, 1)).Flipped() }
	sform, qform := inFile(array.Affine()), inFile(d.ToQform.Of(array.Affine())).Squared()
	for k := range 3 {
		h.Pixdim[k+1] = dense.Tidy(dense.Length(qform[k]))
	}
	code := slices.Index(frames, array.Frame)
	switch {
	case code == 0 && sform.Near(h.centred()) && qform.Near(h.upright()):
		return // it came from a file with no orientation, and other programs must treat the two alike
	case code > 0 && code == cmp.Or(d.Sform, d.Qform):
		h.Sform, h.Qform = int32(d.Sform), int32(d.Qform)
	case code > 0:
		h.Sform, h.Qform = int32(code), int32(code)
	case d.ToQform != dense.Affine{}:
		h.Sform, h.Qform = aligned, scanner
	default:
		h.Sform, h.Qform = aligned, aligned
	}
	if sform.Shear() > rightAngle/2 { // only an sform holds a shear, and ITK then needs a qform
		h.Sform, h.Qform = cmp.Or(h.Sform, h.Qform), cmp.Or(h.Qform, h.Sform)
	}
	if h.Sform > 0 {
		h.setSform(sform)
	}
	if h.Qform > 0 && dense.Length(qform[1]) > 0 {
		h.setQform(qform)
	}
}
