// Package tiff reads and writes TIFF and BigTIFF stacks. Their axes are those that tifffile gives their series.
package tiff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// The tags.
const (
	subfileType    = 254
	imageWidth     = 256
	imageLength    = 257
	bitsPerSample  = 258
	compression    = 259
	photometric    = 262
	fillOrder      = 266
	description    = 270
	stripOffsets   = 273
	orientation    = 274
	samplesPerPel  = 277
	rowsPerStrip   = 278
	stripCounts    = 279
	xResolution    = 282
	yResolution    = 283
	planarConfig   = 284
	resolutionUnit = 296
	predictor      = 317
	tileWidth      = 322
	tileLength     = 323
	tileOffsets    = 324
	tileCounts     = 325
	extraSamples   = 338
	sampleFormat   = 339
	jpegTables     = 347
	imageDepth     = 32997
	tileDepth      = 32998
)

// The types of a field.
const (
	ascii    = 2
	short    = 3
	long     = 4
	rational = 5
	long8    = 16
)

const mostPages = 1 << 20

var (
	fieldTypes = map[uint16]gpu.DType{
		1: gpu.Uint8, ascii: gpu.Uint8, short: gpu.Uint16, long: gpu.Uint32, rational: gpu.Uint32, 7: gpu.Uint8,
		8: gpu.Int16, 9: gpu.Int32, 13: gpu.Uint32, long8: gpu.Uint64, 17: gpu.Int64,
	}
	sampleKinds = map[int]string{1: "uint", 2: "int", 3: "float", 4: "uint", 6: "complex"}
	errDamaged  = errors.New("its TIFF structure is damaged")
)

// Matches reports whether a file that starts with head is TIFF or BigTIFF.
func Matches(head []byte) bool {
	for _, mark := range []string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"} {
		if bytes.HasPrefix(head, []byte(mark)) {
			return true
		}
	}
	return false
}

// A reader is an open file. After its first error, reading a field gives nothing.
type reader struct {
	*input.File
	order binary.ByteOrder
	word  int // the bytes in an offset: 4, or 8 in BigTIFF
	err   error
}

// A page is one directory of the file.
type page struct {
	*reader
	entries []byte
	plane
}

// A plane is what the pages of a series have in common.
type plane struct {
	depth, height, width, samples, bits, format int
	separate                                    bool // each sample has a plane of its own
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) number(b []byte) int64 {
	switch len(b) {
	case 2:
		return int64(r.order.Uint16(b))
	case 4:
		return int64(r.order.Uint32(b))
	}
	return int64(r.order.Uint64(b))
}

// pages reads the chain of directories.
func (r *reader) pages() ([]*page, error) {
	head, err := r.Bytes(0, 16)
	if err != nil {
		return nil, err
	} else if !Matches(head) {
		return nil, errors.New("it is not a TIFF file")
	}
	if r.order, r.word = binary.LittleEndian, 4; head[0] == 'M' {
		r.order = binary.BigEndian
	}
	countSize := int64(2)
	if r.order.Uint16(head[2:]) == '+' {
		r.word, countSize = 8, 8
	}
	var pages []*page
	seen, total := map[int64]bool{}, int64(0)
	for at := r.number(head[r.word:][:r.word]); at != 0 && !seen[at]; {
		seen[at] = true
		count, err := r.Bytes(at, countSize)
		if err != nil {
			return nil, err
		}
		n := r.number(count)
		size := n * int64(4+2*r.word)
		block, err := r.Bytes(at+countSize, size+int64(r.word))
		if err != nil {
			return nil, err
		} else if total += size; n < 1 || n > 1<<12 || total > r.Size || len(pages) == mostPages {
			return nil, errDamaged
		}
		p := &page{reader: r, entries: block[:size]}
		p.plane = plane{
			depth: p.int(imageDepth, 1), height: p.int(imageLength, 0), width: p.int(imageWidth, 0), samples: p.int(samplesPerPel, 1),
			bits: p.int(bitsPerSample, 1), format: p.int(sampleFormat, 1),
		}
		p.separate = p.samples > 1 && p.int(planarConfig, 1) == 2
		pages, at = append(pages, p), r.number(block[size:])
	}
	if pages == nil {
		r.fail(errors.New("it has no pages"))
	}
	return pages, r.err
}

// field returns up to most values of a tag in this machine's byte order, or nil. A rational is two values.
func (p *page) field(tag uint16, most int) ([]byte, gpu.DType) {
	for e := p.entries; len(e) > 0 && p.err == nil; e = e[4+2*p.word:] {
		kind := p.order.Uint16(e[2:])
		t, known := fieldTypes[kind]
		if p.order.Uint16(e) != tag || !known {
			continue
		}
		count, place := p.number(e[4:][:p.word]), e[4+p.word:][:p.word]
		if count < 0 || count > p.Size {
			p.fail(input.ErrCutOff)
			break
		} else if kind == rational {
			count *= 2
		}
		data, size := bytes.Clone(place), min(count, int64(most))*int64(t.Size())
		if count*int64(t.Size()) > int64(p.word) {
			var err error
			if data, err = p.Bytes(p.number(place), size); err != nil {
				p.fail(err)
				break
			}
		}
		if p.order == binary.BigEndian {
			dense.Swap(data, t.Size())
		}
		return data[:size], t
	}
	return nil, gpu.Uint8
}

func (p *page) ints(tag uint16, most int) []int { return dense.Numbers[int](p.field(tag, most)) }

func (p *page) int(tag uint16, otherwise int) int { return append(p.ints(tag, 1), otherwise)[0] }

func (p *page) text(tag uint16) string {
	data, _ := p.field(tag, input.LongestLine)
	return strings.TrimRight(string(data), "\x00")
}

// elementType returns the type that holds a sample.
func (p plane) elementType() (gpu.DType, error) {
	bits := p.bits
	switch {
	case p.format == 3 && bits == 16:
		bits = 32
	case p.format == 1 && bits > 0 && bits < 32:
		bits = map[int]int{1: 8, 2: 16, 3: 32, 4: 32}[(bits+7)/8]
	}
	t, ok := dense.TypeOf(sampleKinds[p.format], bits)
	if !ok {
		return t, fmt.Errorf("its samples, of %d bits in the format %d, are not supported", p.bits, p.format)
	}
	return t, nil
}

// axes returns the shape of a page and a letter for each axis.
func (p plane) axes() (shape []int, letters string) {
	shape, letters = []int{p.height, p.width}, "YX"
	if p.depth > 1 {
		shape, letters = []int{p.depth, p.height, p.width}, "ZYX"
	}
	switch {
	case p.separate:
		return append([]int{p.samples}, shape...), "S" + letters
	case p.samples > 1:
		return append(shape, p.samples), letters + "S"
	}
	return shape, letters
}
