// Package nifti reads NIfTI-1, NIfTI-2 and Analyze 7.5, and writes NIfTI, as one file or as a .hdr and .img pair.
package nifti

import (
	"encoding/binary"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

const (
	size1 = 348
	size2 = 540
)

// header1 is the header of NIfTI-1, and of Analyze where Magic is missing.
type header1 struct {
	Size             int32
	_                [36]byte
	Dim              [8]int16
	Parameters       [3]float32
	Intent           int16
	Datatype, Bitpix int16
	_                int16
	Pixdim           [8]float32
	Offset           float32
	Slope, Intercept float32
	_                [3]byte
	Units            uint8
	_                [24]byte
	Remark           [80]byte
	_                [24]byte
	Qform, Sform     int16
	Quaternion       [3]float32
	Qoffset          [3]float32
	Srow             [3][4]float32
	_                [16]byte
	Magic            [4]byte
}

// header2 is the header of NIfTI-2, which can hold all that header1 does.
type header2 struct {
	Size             int32
	Magic            [8]byte
	Datatype, Bitpix int16
	Dim              [8]int64
	Parameters       [3]float64
	Pixdim           [8]float64
	Offset           int64
	Slope, Intercept float64
	_                [48]byte
	Remark           [80]byte
	_                [24]byte
	Qform, Sform     int32
	Quaternion       [3]float64
	Qoffset          [3]float64
	Srow             [3][4]float64
	_                int32
	Units            int32
	Intent           int32
	_                [32]byte
}

func (h *header1) widen() *header2 {
	w := &header2{
		Datatype: h.Datatype, Offset: int64(min(max(h.Offset, -2), 1<<60)), Slope: float64(h.Slope), Intercept: float64(h.Intercept),
		Qform: int32(h.Qform), Sform: int32(h.Sform), Units: int32(h.Units), Intent: int32(h.Intent), Remark: h.Remark,
	}
	copy(w.Magic[:], h.Magic[:])
	for i := range h.Dim {
		w.Dim[i], w.Pixdim[i] = int64(h.Dim[i]), dense.Decimal(h.Pixdim[i])
	}
	for i := range 3 {
		w.Quaternion[i], w.Qoffset[i], w.Parameters[i] = float64(h.Quaternion[i]), float64(h.Qoffset[i]), float64(h.Parameters[i])
		for j := range 4 {
			w.Srow[i][j] = float64(h.Srow[i][j])
		}
	}
	return w
}

func (h *header2) narrow() *header1 {
	n := &header1{
		Size: size1, Datatype: h.Datatype, Bitpix: h.Bitpix, Offset: float32(h.Offset), Slope: 1,
		Qform: int16(h.Qform), Sform: int16(h.Sform), Units: uint8(h.Units), Magic: [4]byte{'n', h.Magic[1], '1', 0},
		Intent: int16(h.Intent), Remark: h.Remark,
	}
	for i := range h.Dim {
		n.Dim[i], n.Pixdim[i] = int16(h.Dim[i]), float32(h.Pixdim[i])
	}
	for i := range 3 {
		n.Quaternion[i], n.Qoffset[i], n.Parameters[i] = float32(h.Quaternion[i]), float32(h.Qoffset[i]), float32(h.Parameters[i])
		for j := range 4 {
			n.Srow[i][j] = float32(h.Srow[i][j])
		}
	}
	return n
}

var datatypes = map[int16]gpu.DType{
	2: gpu.Uint8, 4: gpu.Int16, 8: gpu.Int32, 16: gpu.Float32, 32: gpu.Complex64, 64: gpu.Float64,
	256: gpu.Int8, 512: gpu.Uint16, 768: gpu.Uint32, 1024: gpu.Int64, 1280: gpu.Uint64, 1792: gpu.Complex128,
}

// colours gives the channels of the datatypes RGB24 and RGBA32.
var colours = map[int16]int{rgb: 3, rgba: 4}

const rgb, rgba = 128, 2304

// The names of the header's codes, by their number.
var (
	frames     = []string{"", "scanner", "aligned", "talairach", "mni", "template"}
	spaceUnits = []string{"", "m", "mm", "um"}
	timeUnits  = []string{"", "s", "ms", "us", "Hz", "ppm", "rad/s"}
)

const scanner, aligned = 1, 2

// version returns the size and the byte order of the header that head starts, or 0.
func version(head []byte) (int, binary.ByteOrder) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(head) >= 4 && (order.Uint32(head) == size1 || order.Uint32(head) == size2) {
			return int(order.Uint32(head)), order
		}
	}
	return 0, nil
}

// Matches reports whether a file that starts with head is a NIfTI or Analyze header.
func Matches(head []byte) bool {
	size, _ := version(head)
	return size != 0
}
