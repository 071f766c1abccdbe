package dicom

import (
	"encoding/binary"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

type tag uint32

const (
	storageClass     tag = 0x0002_0002
	transferSyntax   tag = 0x0002_0010
	instanceUID      tag = 0x0008_0018
	modality         tag = 0x0008_0060
	sliceThickness   tag = 0x0018_0050
	echoNumber       tag = 0x0018_0086
	sliceSpacing     tag = 0x0018_0088
	imagerSpacing    tag = 0x0018_1164
	seriesUID        tag = 0x0020_000e
	seriesNumber     tag = 0x0020_0011
	instanceNumber   tag = 0x0020_0013
	position         tag = 0x0020_0032
	orientation      tag = 0x0020_0037
	temporalPosition tag = 0x0020_0100
	sliceLocation    tag = 0x0020_1041
	planePosition    tag = 0x0020_9113
	planeOrientation tag = 0x0020_9116
	samplesPerPixel  tag = 0x0028_0002
	photometric      tag = 0x0028_0004
	planar           tag = 0x0028_0006
	numberOfFrames   tag = 0x0028_0008
	rows             tag = 0x0028_0010
	columns          tag = 0x0028_0011
	pixelSpacing     tag = 0x0028_0030
	bitsAllocated    tag = 0x0028_0100
	bitsStored       tag = 0x0028_0101
	representation   tag = 0x0028_0103
	rescaleIntercept tag = 0x0028_1052
	rescaleSlope     tag = 0x0028_1053
	pixelMeasures    tag = 0x0028_9110
	valueTransform   tag = 0x0028_9145
	frameOffsets     tag = 0x3004_000c
	doseScaling      tag = 0x3004_000e
	sharedGroups     tag = 0x5200_9229
	frameGroups      tag = 0x5200_9230
	floatPixelData   tag = 0x7fe0_0008
	doublePixelData  tag = 0x7fe0_0009
	pixelData        tag = 0x7fe0_0010
	item             tag = 0xfffe_e000
	itemEnd          tag = 0xfffe_e00d
	sequenceEnd      tag = 0xfffe_e0dd
)

// The forms of a value, which a file of implicit syntax does not state.
const (
	text = 1 + iota
	short
	sequence
)

// forms lists the attributes that are kept.
var forms = map[tag]int{
	storageClass: text, transferSyntax: text, instanceUID: text, modality: text, sliceThickness: text, echoNumber: text,
	sliceSpacing: text, imagerSpacing: text, seriesUID: text, seriesNumber: text, instanceNumber: text, position: text,
	orientation: text, temporalPosition: text, sliceLocation: text, photometric: text, numberOfFrames: text,
	pixelSpacing: text, rescaleIntercept: text, rescaleSlope: text, frameOffsets: text, doseScaling: text,
	samplesPerPixel: short, planar: short, rows: short, columns: short, bitsAllocated: short, bitsStored: short, representation: short,
	planePosition: sequence, planeOrientation: sequence, pixelMeasures: sequence, valueTransform: sequence,
	sharedGroups: sequence, frameGroups: sequence,
}

// The transfer syntaxes.
const (
	explicitBigEndian = "1.2.840.10008.1.2.2"
	deflated          = "1.2.840.10008.1.2.1.99"
	runLength         = "1.2.840.10008.1.2.5"
	jpegFamily        = "1.2.840.10008.1.2.4."
)

type value struct {
	data  []byte
	items []dataset
}

type dataset map[tag]value

func (d dataset) text(t tag) string { return strings.Trim(string(d[t].data), " \x00") }

func (d dataset) short(t tag, otherwise int) int {
	if data := d[t].data; len(data) >= 2 {
		return int(binary.LittleEndian.Uint16(data))
	}
	return otherwise
}

// numbers returns the values of a decimal string, or nil unless there are at least n and all are finite.
func (d dataset) numbers(t tag, n int) []float64 {
	var values []float64
	for word := range strings.SplitSeq(d.text(t), `\`) {
		x, ok := input.ParseFloat(strings.Replace(strings.TrimSpace(word), ",", ".", 1))
		if !ok || !dense.Finite(x) {
			return nil
		}
		values = append(values, x)
	}
	if len(values) < n {
		return nil
	}
	return values
}

func (d dataset) number(t tag, otherwise float64) float64 {
	if values := d.numbers(t, 1); values != nil {
		return values[0]
	}
	return otherwise
}

// item returns an item of a sequence, or nil.
func (d dataset) item(t tag, i int) dataset {
	if items := d[t].items; i < len(items) {
		return items[i]
	}
	return nil
}

// group returns what describes a frame: its own functional group of that kind, else the shared one, else d itself.
func (d dataset) group(frame int, kind tag) dataset {
	for _, groups := range []dataset{d.item(frameGroups, frame), d.item(sharedGroups, 0)} {
		if found := groups.item(kind, 0); found != nil {
			return found
		}
	}
	return d
}

// expectsPixels tells an image that was cut off from a report, a plan or a directory.
func (d dataset) expectsPixels() bool {
	if d.short(bitsAllocated, 0) > 0 || d.text(transferSyntax) == "" && d.text(instanceUID) == "" {
		return true
	}
	kind, standard := strings.CutPrefix(d.text(storageClass), "1.2.840.10008.5.1.4.1.1.")
	const radiographs, ct, mr, ultrasound, secondary, nuclear, pet = "1", "2", "4", "6.1", "7", "20", "128"
	switch kind {
	case radiographs, ct, mr, ultrasound, secondary, nuclear, pet:
		return standard
	}
	return false
}
