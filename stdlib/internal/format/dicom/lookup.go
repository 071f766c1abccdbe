package dicom

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

var errTable = errors.New("its palette or its table of values is missing or damaged")

func (o *object) isSegmentation() bool { return o.text(modality) == "SEG" }
func (o *object) isFractional() bool   { return o.text(segmentationType) == "FRACTIONAL" }

// hasPalette reports whether the values stand for colours. Those of a map of labels stand for segments.
func (o *object) hasPalette() bool {
	return o.text(photometric) == "PALETTE COLOR" && !o.isSegmentation()
}

// isMeasurement reports whether the values have a unit, such as Hounsfield's or the gray.
func (o *object) isMeasurement() bool {
	return slices.Contains([]string{"CT", "PT", "NM", "RTDOSE"}, o.text(modality))
}

// isNegative reports whether the values are to be turned over, so that the highest is white as in any other image.
func (o *object) isNegative() bool {
	return o.text(photometric) == "MONOCHROME1" && o.pixelTag == pixelData && !o.isMeasurement()
}

// shown returns the grid of a stored frame once its tables are applied.
func (o *object) shown(g grid) grid {
	switch {
	case g.samples > 1 || dense.IsFloat(g.t):
	case o.hasPalette():
		if g.samples, g.t = 3, gpu.Uint16; o.shortAt(paletteShape, 2, 16) == 8 {
			g.t = gpu.Uint8
		}
	case o.item(modalityTable, 0) != nil:
		g.t = gpu.Uint16
	case o.isSegmentation() && !o.isFractional() && len(o.dataset[segments].items) > math.MaxUint8:
		g.t = gpu.Uint16
	}
	return g
}

// A table maps stored values, from the first on, to others. Values beyond its ends get those of its ends.
type table struct {
	first, bits int
	entries     []uint16
}

// table reads a descriptor, and the entries that it describes.
func (o *object) table(d dataset, descriptor tag, data, segmented []byte) (table, error) {
	n := cmp.Or(d.shortAt(descriptor, 0, 1), 1<<16)
	t := table{first: d.shortAt(descriptor, 1, 0), bits: d.shortAt(descriptor, 2, 0), entries: dense.View[uint16](data)}
	if o.short(representation, 0) == 1 {
		t.first = int(int16(t.first))
	}
	switch {
	case data == nil && t.bits == 8:
		t.entries = expand(nil, dense.Numbers[uint16](segmented, gpu.Uint8), 0, len(segmented), 1)
	case data == nil:
		t.entries = expand(nil, dense.View[uint16](segmented), 0, len(segmented), 2)
	case t.bits == 8 && len(data) < 2*n:
		t.entries = dense.Numbers[uint16](data, gpu.Uint8)
	}
	if len(t.entries) < n || t.bits < 1 || t.bits > 16 {
		return t, errTable
	}
	if t.entries = slices.Clone(t.entries[:n]); t.bits == 8 && slices.Max(t.entries) > math.MaxUint8 {
		for i := range t.entries {
			t.entries[i] >>= 8 // some writers put an entry in the upper byte of its word
		}
	}
	return t, nil
}

// expand appends up to count segments of a palette, from the word at on: lists, ramps, and repeats of other segments.
func expand(entries, words []uint16, at, count, wordSize int) []uint16 {
	const list, ramp, repeat = 0, 1, 2
	for ; count > 0 && at+2 < len(words) && len(entries) < 1<<16; count-- {
		kind, n, rest := words[at], int(words[at+1]), words[at+2:]
		switch {
		case kind == list && n <= len(rest):
			entries, at = append(entries, rest[:n]...), at+2+n
		case kind == ramp && len(entries) > 0:
			from := float64(entries[len(entries)-1])
			for i := range n {
				entries = append(entries, uint16(math.RoundToEven(from+(float64(rest[0])-from)*float64(i+1)/float64(n))))
			}
			at += 3
		case kind == repeat && wordSize > 0 && len(rest) >= 4/wordSize:
			offset := 0
			for _, word := range slices.Backward(rest[:4/wordSize]) {
				offset = offset<<(8*wordSize) | int(word)
			}
			entries, at = expand(entries, words, offset/wordSize, n, 0), at+2+4/wordSize // a repeat holds no repeat
		default:
			return entries
		}
	}
	return entries
}

// tables returns a table for each sample of the values as they are shown, or nil.
func (o *object) tables(stored grid) (tables []table, err error) {
	switch d := o.item(modalityTable, 0); {
	case stored.samples > 1 || dense.IsFloat(stored.t):
	case o.hasPalette():
		for k := range tag(3) {
			t, err := o.table(o.dataset, paletteShape+k, o.dataset[paletteData+k].data, o.dataset[paletteSegments+k].data)
			if tables = append(tables, t); err != nil {
				return nil, err
			}
		}
	case d != nil:
		t, err := o.table(d, tableShape, d[tableData].data, nil)
		return []table{t}, err
	}
	return tables, nil
}

// presenter returns a function that turns a stored frame into the values that it stands for, before any slope.
func (o *object) presenter(stored grid) (func(data []byte) []byte, error) {
	tables, err := o.tables(stored)
	shown, negative := o.shown(stored), o.isNegative()
	if err != nil || tables == nil && !negative && shown == stored {
		return func(data []byte) []byte { return data }, err
	}
	ends := int64(-1) // the sum of the lowest value and the highest
	if tables != nil {
		ends += 1 << tables[0].bits
	} else if !dense.IsSigned(stored.t) {
		ends += 1 << min(o.short(bitsStored, 64), 8*stored.t.Size())
	}
	values, looked, out := make([]int64, stored.values()), make([]int64, shown.values()), make([]byte, shown.bytes())
	return func(data []byte) []byte {
		dense.Convert(values, data, stored.t)
		if tables == nil {
			copy(looked, values)
		}
		for k, t := range tables {
			for i, x := range values {
				looked[i*len(tables)+k] = int64(t.entries[min(max(x-int64(t.first), 0), int64(len(t.entries)-1))])
			}
		}
		for i := 0; negative && i < len(looked); i++ {
			looked[i] = ends - looked[i]
		}
		dense.Store(out, shown.t, looked)
		return out
	}, nil
}
