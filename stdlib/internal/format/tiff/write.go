package tiff

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// A writer makes the directories of an uncompressed file. They all come first, and the values follow in one run.
type writer struct {
	word int
	head []byte
}

type entry struct {
	tag, kind uint16
	count     int
	data      []byte
}

func numbers(tag, kind uint16, values ...int) entry {
	t := fieldTypes[kind]
	e := entry{tag, kind, len(values), make([]byte, len(values)*t.Size())}
	if dense.Store(e.data, t, values); kind == rational {
		e.count /= 2
	}
	return e
}

// Layout returns how a TIFF file stores an array: one uncompressed page for each plane, as BigTIFF past 4 GiB.
// It keeps the spacing, and has no place for an origin or directions.
func Layout(_ string, array dense.Header) (layout dense.Layout, err error) {
	size, _ := array.Size()
	array, text := arrange(&layout, array)
	shape, samples := append([]int{1, 1}, array.Shape...), 1
	if array.HasChannels() {
		shape, samples = shape[:len(shape)-1], shape[len(shape)-1]
	}
	height, width := shape[len(shape)-2], shape[len(shape)-1]
	each := height * width * samples * array.Type.Size()
	pages := int(size) / each
	if pages > mostPages || max(height, width) > math.MaxUint32 || samples > math.MaxUint16 {
		return layout, errors.New("the array has more planes, rows, columns or channels than TIFF holds")
	}
	build := func(word, start int) []byte {
		w := &writer{word: word, head: []byte("II*\x00\x08\x00\x00\x00")}
		offset := uint16(long)
		if word == 8 {
			w.head, offset = []byte("II+\x00\x08\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00"), long8
		}
		common := sampleEntries(array.Type, samples)
		common = append(common, numbers(imageWidth, long, width), numbers(imageLength, long, height), numbers(rowsPerStrip, long, height))
		common = append(common, resolutionEntries(array)...)
		for i := range pages {
			entries := append(slices.Clone(common), numbers(stripOffsets, offset, start+i*each), numbers(stripCounts, offset, each))
			if i == 0 {
				entries = append(entries, entry{description, ascii, len(text) + 1, append([]byte(text), 0)})
			}
			w.directory(entries, i == pages-1)
		}
		return w.head
	}
	word, start := 4, len(build(4, 0))
	if int64(start)+size > math.MaxUint32 {
		word, start = 8, len(build(8, 0))
	}
	layout.Head = build(word, start)
	return layout, nil
}

func sampleEntries(t gpu.DType, samples int) []entry {
	format := map[byte]int{'u': 1, 'i': 2, 'f': 3, 'c': 6}[t.String()[0]]
	colours, model := 1, 1
	if (samples == 3 || samples == 4) && !dense.IsComplex(t) {
		colours, model = 3, 2
	}
	entries := []entry{
		numbers(bitsPerSample, short, slices.Repeat([]int{8 * t.Size()}, samples)...),
		numbers(sampleFormat, short, slices.Repeat([]int{format}, samples)...),
		numbers(samplesPerPel, short, samples), numbers(photometric, short, model), numbers(compression, short, none),
	}
	if extra := make([]int, samples-colours); len(extra) > 0 {
		if len(extra) == 1 {
			extra[0] = 2 // alpha
		}
		entries = append(entries, numbers(extraSamples, short, extra...))
	}
	return entries
}

func resolutionEntries(array dense.Header) []entry {
	g, spacing := array.InFileUnit(), [3]float64{1, 1, 1}
	for k, axis := range g.SpaceAxes() {
		spacing[k] = g.Spacing[axis]
	}
	return []entry{
		numbers(xResolution, rational, fraction(1/spacing[0])...), numbers(yResolution, rational, fraction(1/spacing[1])...),
		numbers(resolutionUnit, short, 1),
	}
}

// fraction returns a numerator and a denominator of 32 bits for x, from its continued fraction.
func fraction(x float64) []int {
	p0, q0, p1, q1 := 0.0, 1.0, 1.0, 0.0
	for rest := min(max(x, 1.0/(math.MaxUint32-1)), math.MaxUint32); ; {
		whole := math.Floor(rest + 1e-9)
		p, q := whole*p1+p0, whole*q1+q0
		if !(max(p, q) <= math.MaxUint32) {
			break
		}
		if p0, q0, p1, q1 = p1, q1, p, q; math.Abs(p/q-x) < 1e-14*x || rest <= whole {
			break
		}
		rest = 1 / (rest - whole)
	}
	return []int{int(p1), int(q1)}
}

func (w *writer) number(n, size int) {
	w.head = binary.LittleEndian.AppendUint64(w.head, uint64(n))[:len(w.head)+size]
}

// directory appends a page's entries, then the values that do not fit in them.
func (w *writer) directory(entries []entry, last bool) {
	slices.SortFunc(entries, func(a, b entry) int { return int(a.tag) - int(b.tag) })
	w.number(len(entries), map[int]int{4: 2, 8: 8}[w.word])
	end := len(w.head) + len(entries)*(4+2*w.word) + w.word
	var values []byte
	for _, e := range entries {
		w.number(int(e.tag), 2)
		w.number(int(e.kind), 2)
		w.number(e.count, w.word)
		if len(e.data) <= w.word {
			w.head = append(append(w.head, e.data...), make([]byte, w.word-len(e.data))...)
		} else {
			w.number(end+len(values), w.word)
			values = append(append(values, e.data...), make([]byte, len(e.data)%2)...)
		}
	}
	values = append(values, make([]byte, -(end+len(values))&15)...)
	if last {
		w.number(0, w.word)
	} else {
		w.number(end+len(values), w.word)
	}
	w.head = append(w.head, values...)
}
