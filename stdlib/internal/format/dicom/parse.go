// Package dicom reads the images of DICOM files and series, and RT structure sets, as defined in parts 3, 5 and 10 of the standard.
//
// It keeps only the attributes that pixels and geometry need, and the names of structures, so nothing about the patient can leave it.
package dicom

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dicom/jpeg2000"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

const (
	preamble    = 128
	undefined   = 0xffffffff
	deepest     = 32
	mostItems   = 1 << 21
	longestText = 1 << 20
	longVRs     = "OB OD OF OL OV OW SQ SV UC UN UR UT UV" // those whose length has 32 bits
)

var errDamaged = errors.New("its DICOM structure is damaged")

// Matches reports whether a file that starts with head is DICOM, with its preamble or as a bare data set.
func Matches(head []byte) bool { return HasMark(head) || isBare(head) }

// HasMark reports whether head has the preamble and the mark of a DICOM file.
func HasMark(head []byte) bool {
	return len(head) >= preamble+4 && string(head[preamble:preamble+4]) == "DICM"
}

func isBare(head []byte) bool {
	if len(head) < 16 || head[0] != 2 && head[0] != 8 || head[1] != 0 || head[2] > 0x20 || head[3] != 0 {
		return false
	}
	length := binary.LittleEndian.Uint32(head[4:])
	return isVR(head[4:6]) || length > 0 && length <= 128 && length%2 == 0
}

func isVR(b []byte) bool { return min(b[0], b[1]) >= 'A' && max(b[0], b[1]) <= 'Z' }

// An object is a file's attributes, and if they were asked for, its pixels.
type object struct {
	dataset
	path      string
	size      int64
	hasPixels bool
	pixelTag  tag
	pixelVR   string
	bigEndian bool
	native    []byte
	fragments [][]byte
	pictures  []jpeg2000.Picture // the fragments, once ffmpeg has decoded them
}

// A parser reads elements. After its first error every method returns zeros.
type parser struct {
	r          *bufio.Reader
	order      binary.ByteOrder
	explicit   bool
	at         int64
	items      int
	withPixels bool
	object     *object
	err        error
}

// parse reads a file up to its pixels, or through them if it is told how many bytes they are.
func parse(path string, pixels int64) (*object, error) {
	f, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	o := &object{dataset: dataset{}, path: path, size: f.Size}
	p := &parser{r: bufio.NewReaderSize(f, 1<<14), order: binary.LittleEndian, withPixels: pixels > 0, object: o}
	if head, _ := p.r.Peek(preamble + 4); HasMark(head) {
		p.skip(preamble + 4)
	} else if !isBare(head) {
		return nil, errors.New("it is not a DICOM file")
	}
	p.guessExplicit()
	for p.err == nil {
		if next, _ := p.r.Peek(2); string(next) != "\x02\x00" {
			break
		}
		p.element(o.dataset, 0)
	}
	switch o.text(transferSyntax) {
	case explicitBigEndian:
		p.order, o.bigEndian = binary.BigEndian, true
	case deflated:
		r, _ := input.DecodeAll(p.r, input.Deflate, pixels) // deflate has no header to be wrong
		p.r = bufio.NewReader(r)
	}
	p.guessExplicit()
	for p.err == nil && !o.hasPixels {
		if _, err := p.r.Peek(1); errors.Is(err, io.EOF) {
			break
		}
		p.element(o.dataset, 0)
	}
	if p.err == nil && !o.hasPixels && o.expectsPixels() {
		p.fail(fmt.Errorf("%w before its pixels", input.ErrCutOff))
	}
	return o, p.err
}

// guessExplicit looks at the next element, since some files are not in the syntax that they declare.
func (p *parser) guessExplicit() {
	next, _ := p.r.Peek(6)
	p.explicit = len(next) == 6 && isVR(next[4:])
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = input.Cause(err)
	}
}

func (p *parser) bytes(n int64) []byte {
	if p.err != nil {
		return nil
	}
	b, err := input.ReadN(p.r, n)
	p.at += n
	p.fail(err)
	return b
}

func (p *parser) skip(n int64) {
	if p.err == nil {
		_, err := p.r.Discard(int(n))
		p.at += n
		p.fail(err)
	}
}

// header reads an element's tag, its value representation if the file gives one, and its length.
func (p *parser) header() (t tag, vr string, length int64) {
	b, err := p.r.Peek(12)
	if len(b) < 8 || p.err != nil {
		p.fail(err)
		return 0, "", 0
	}
	t = tag(p.order.Uint16(b))<<16 | tag(p.order.Uint16(b[2:]))
	size := int64(8)
	switch {
	case !p.explicit || t>>16 == item>>16 || !isVR(b[4:]):
		length = int64(p.order.Uint32(b[4:]))
	case !strings.Contains(longVRs, string(b[4:6])):
		vr, length = string(b[4:6]), int64(p.order.Uint16(b[6:]))
	case len(b) < 12:
		p.fail(err)
	default:
		vr, length, size = string(b[4:6]), int64(p.order.Uint32(b[8:])), 12
	}
	p.skip(size)
	return t, vr, length
}

// element reads one element into d, which may be nil, and returns its tag.
func (p *parser) element(d dataset, depth int) tag {
	t, vr, length := p.header()
	form := formOf[t]
	switch {
	case p.err != nil || t == itemEnd:
	case depth == 0 && (t == pixelData || t == floatPixelData || t == doublePixelData):
		p.pixels(t, vr, length)
	case t == pixelData && length == undefined:
		p.fragments()
	case length == undefined || form == sequence:
		if d == nil || form != sequence {
			p.sequence(vr, length, depth, false)
		} else {
			d[t] = value{items: p.sequence(vr, length, depth, true)}
		}
	case form == 0 || d == nil || length > longestText && t != contourData:
		p.skip(length)
	default:
		data := p.bytes(length)
		if p.order == binary.BigEndian && vr != "OB" {
			dense.Swap(data, form)
		}
		d[t] = value{data: data}
	}
	return t
}

func (p *parser) sequence(vr string, length int64, depth int, keep bool) (items []dataset) {
	if vr == "UN" {
		defer func(order binary.ByteOrder, explicit bool) { p.order, p.explicit = order, explicit }(p.order, p.explicit)
		p.order, p.explicit = binary.LittleEndian, false
	}
	for end := p.at + length; p.err == nil && p.at < end; {
		t, _, size := p.header()
		if p.items++; t == sequenceEnd {
			break
		} else if t != item || depth >= deepest || p.items > mostItems {
			p.fail(errDamaged)
		}
		if !keep && size != undefined {
			p.skip(size)
			continue
		}
		var d dataset
		if keep {
			d = dataset{}
			items = append(items, d)
		}
		for stop := p.at + size; p.err == nil && p.at < stop; {
			if p.element(d, depth+1) == itemEnd {
				break
			}
		}
	}
	return items
}

func (p *parser) pixels(t tag, vr string, length int64) {
	o := p.object
	o.hasPixels, o.pixelTag, o.pixelVR = true, t, vr
	switch {
	case !p.withPixels:
	case length == undefined:
		o.fragments = p.fragments()
	default:
		o.native = p.bytes(length)
	}
}

// fragments reads compressed pixels, leaving out the table of offsets that comes first.
func (p *parser) fragments() (list [][]byte) {
	for i := 0; p.err == nil; i++ {
		t, _, length := p.header()
		if p.items++; t == sequenceEnd {
			break
		} else if t != item || p.items > mostItems {
			p.fail(errDamaged)
		}
		if fragment := p.bytes(length); i > 0 {
			list = append(list, fragment)
		}
	}
	return list
}
