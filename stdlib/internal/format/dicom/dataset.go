package dicom

import (
	"encoding/binary"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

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

func (d dataset) short(t tag, otherwise int) int { return d.shortAt(t, 0, otherwise) }

func (d dataset) shortAt(t tag, i, otherwise int) int {
	if data := d[t].data; len(data) >= 2*i+2 {
		return int(binary.LittleEndian.Uint16(data[2*i:]))
	}
	return otherwise
}

func (d dataset) longs(t tag) []float64 { return dense.Numbers[float64](d[t].data, gpu.Uint32) }

// binary returns the first value of an attribute whose form is long or double, if it is finite.
func (d dataset) binary(t tag, otherwise float64) float64 {
	values := d.longs(t)
	if formOf[t] == double {
		values = dense.Numbers[float64](d[t].data, gpu.Float64)
	}
	if len(values) > 0 && dense.Finite(values[0]) {
		return values[0]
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
