package nifti

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Open opens the file that holds the header. It, and the .img file of a pair, may each be gzipped.
func Open(path string) (*dense.File, error) {
	head, codec, err := input.Head(path, size2)
	if err != nil {
		return nil, err
	}
	size, order := version(head)
	if size == 0 {
		return nil, errors.New("it is not a NIfTI file")
	}
	f := &dense.File{Format: "NIfTI-2", BigEndian: order == binary.BigEndian}
	h := new(header2)
	if size == size1 {
		var narrow header1
		_, err = binary.Decode(head, order, &narrow)
		h, f.Format = narrow.widen(), "NIfTI-1"
	} else {
		_, err = binary.Decode(head, order, h)
	}
	if err != nil {
		return nil, fmt.Errorf("%w inside its header", input.ErrCutOff)
	}
	magic := string(h.Magic[:2])
	if magic != "n+" && magic != "ni" {
		f.Format = "Analyze"
		h.Qform, h.Sform, h.Units, h.Intent = 0, 0, 0, 0
	}
	if err := h.describe(f); err != nil {
		return nil, err
	}
	if f.Format == "Analyze" {
		centreAsSPM(f, head, order)
	}
	h.noteForms(f)

	data := dense.Extent{Path: path, Codec: codec}
	if magic == "n+" {
		h.Offset = max(h.Offset, int64(size+4))
	} else if data, err = image(path); err != nil {
		return nil, err
	}
	data.Skip = max(h.Offset, 0)
	if err := f.SetExtents(path, data); err != nil {
		return nil, err
	}
	h.readComponents(f)
	var axes int
	if _, err := fmt.Sscanf(string(h.Remark[:]), dense.SpaceAxesKey+"=%d", &axes); err == nil {
		f.Flatten(axes)
	}
	return f, nil
}

// image finds the .img file of a pair.
func image(header string) (dense.Extent, error) {
	data := dense.Extent{Path: input.Partner(header, ".img")}
	if data.Path == "" || data.Path == header {
		stem, _ := input.Ext(header)
		return data, fmt.Errorf("it is a header whose data file %s.img is missing", stem)
	}
	file, err := input.Open(data.Path)
	if err != nil {
		return data, err
	}
	defer file.Close()
	data.Codec = file.Sniff(0, input.Plain)
	if data.Codec == input.Gzip && !strings.HasSuffix(strings.ToLower(data.Path), ".gz") {
		// Voxels can spell gzip's mark by chance, but not a stream that decodes.
		if _, _, err := input.Head(data.Path, 1<<12); err != nil {
			data.Codec = input.Plain
		}
	}
	return data, nil
}

// describe fills in the file's type, shape, rescaling and geometry.
func (h *header2) describe(f *dense.File) error {
	rank := int(h.Dim[0])
	if rank < 1 || rank > 7 {
		return fmt.Errorf("its header gives %d axes; want 1 to 7", rank)
	}
	for i := rank; i >= 1; i-- {
		if h.Dim[i] == 0 && i > 3 {
			h.Dim[i] = 1 // old Analyze writers leave unused axes at 0
		}
		if h.Dim[i] < 1 {
			return fmt.Errorf("its header gives the sizes %v; each must be above 0", h.Dim[1:rank+1])
		}
		spacing := math.Abs(h.Pixdim[i])
		if !dense.Finite(spacing) || spacing == 0 && i <= 3 {
			spacing = 1
		}
		f.Shape, f.Spacing = append(f.Shape, int(h.Dim[i])), append(f.Spacing, spacing)
	}
	f.Direction = make([][3]float64, rank)
	h.place(f)

	var known bool
	if f.Type, known = datatypes[h.Datatype]; known {
		if dense.Finite(h.Slope) {
			f.Slope = h.Slope
		}
		if dense.Finite(h.Intercept) {
			f.Intercept = h.Intercept
		}
	} else if channels := colours[h.Datatype]; channels > 0 {
		f.Type = gpu.Uint8
		f.Shape, f.Spacing, f.Direction = append(f.Shape, channels), append(f.Spacing, 1), append(f.Direction, [3]float64{})
	} else {
		return fmt.Errorf("its datatype %d is not supported", h.Datatype)
	}
	if code := int(h.Units & 7); code < len(spaceUnits) {
		f.SetUnit(spaceUnits[code])
	}
	if code := int(h.Units >> 3 & 7); code < len(timeUnits) {
		f.TimeUnit = timeUnits[code]
	}
	return nil
}

// place sets the geometry from the sform, else the qform, else Analyze's convention, as nibabel does.
func (h *header2) place(f *dense.File) {
	rank := len(f.Shape)
	try := func(a dense.Affine, code int32) bool {
		g := dense.Geometry{Spacing: append([]float64{}, f.Spacing...), Direction: make([][3]float64, rank)}
		for k := range min(rank, 3) {
			if !g.SetStep(rank-1-k, dense.FlipXY(a[k]), f.Spacing[rank-1-k]) {
				return false
			}
		}
		if rank < 3 && dense.Finite(dense.Length(a[2])) {
			g.Normal = dense.FlipXY(a[2])
		}
		if g.Origin = dense.FlipXY(a[3]); !dense.Finite(dense.Length(g.Origin)) {
			return false
		}
		if g.Frame = frames[aligned]; int(code) < len(frames) {
			g.Frame = frames[code]
		}
		for axis, spacing := range g.Spacing {
			if math.Abs(spacing-f.Spacing[axis]) > 1e-3*spacing && h.Qform <= 0 {
				f.Warnf("the header's voxel size %v disagrees with its sform, which gives %.6g and is used", f.Spacing, g.Spacing)
				break
			}
		}
		f.Geometry = g
		return true
	}
	if h.Sform > 0 && try(h.sform(), h.Sform) {
		return
	} else if h.Qform > 0 && try(h.qform(), h.Qform) {
		h.Sform = 0
		return
	}
	if h.Sform > 0 || h.Qform > 0 {
		f.Warnf("the header's orientation is unusable, and is ignored")
		h.Sform, h.Qform = 0, 0
	}
	if !try(h.centred(), 0) {
		f.Direction = dense.Axes(rank, false)
	}
}

// noteForms records where else the header puts the voxels, so that what is written from them lies there too.
func (h *header2) noteForms(f *dense.File) {
	scale, _ := dense.UnitOfLength(f.FileUnit)
	scale = cmp.Or(scale, 1)
	own := f.Affine()
	to := func(a dense.Affine) dense.Affine { return own.To(a.Flipped().Scaled(scale)) }
	d := dense.Details{NIfTI: true, Flat: h.Dim[0] < 3, Qform: max(0, int(h.Qform)), Sform: max(0, int(h.Sform))}
	d.ToITK = to(h.inITK(own.Scaled(1 / scale).Flipped()))
	if d.ToQform = d.ToITK; h.Qform > 0 {
		d.ToQform = to(h.qform())
	}
	f.FileDetails = d
}

// centreAsSPM moves the origin of an Analyze file to the voxel that SPM notes in its originator field.
func centreAsSPM(f *dense.File, head []byte, order binary.ByteOrder) {
	const originator = 253
	var voxel [3]int16
	if _, err := binary.Decode(head[originator:], order, &voxel); err != nil || voxel == [3]int16{} {
		return
	}
	var origin [3]float64
	for k, axis := range f.SpaceAxes() {
		if n := f.Shape[axis]; int(voxel[k]) <= -n || int(voxel[k]) >= 2*n {
			return
		}
		origin = dense.Add(origin, 1-float64(voxel[k]), f.Step(axis))
	}
	f.Origin = origin
}
