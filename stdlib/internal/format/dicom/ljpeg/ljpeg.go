// Package ljpeg decodes lossless JPEG: process 14 of ITU-T T.81, annex H, with any predictor.
package ljpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// The markers.
const (
	frameStart = 0xc3
	huffman    = 0xc4
	restart0   = 0xd0
	imageEnd   = 0xd9
	scanStart  = 0xda
	restarts   = 0xdd
)

var errDamaged = errors.New("its lossless JPEG data is damaged")

// A table maps the next 16 bits to the length of their code and, in the low byte, its symbol.
type table [1 << 16]uint16

type decoder struct {
	out                       []uint16
	height, width, components int
	precision, interval       int
	ids                       []byte
	decoded                   []bool
	tables                    [4]*table
}

// Decode returns the samples of a picture of the given size, with its components interleaved.
func Decode(data []byte, height, width, components int) ([]uint16, error) {
	if !bytes.HasPrefix(data, []byte{0xff, 0xd8}) {
		return nil, errDamaged
	} else if height*width*components/8 > len(data) {
		return nil, input.ErrCutOff
	}
	d := &decoder{
		out: make([]uint16, height*width*components), decoded: make([]bool, components),
		height: height, width: width, components: components,
	}
	for data, left := data[2:], components; left > 0; {
		for len(data) > 1 && (data[0] != 0xff || data[1] == 0xff || data[1] == 0) {
			data = data[1:]
		}
		if len(data) < 4 || data[1] == imageEnd {
			return nil, input.ErrCutOff
		}
		marker, length := data[1], int(binary.BigEndian.Uint16(data[2:]))
		if length < 2 || len(data) < 2+length {
			return nil, input.ErrCutOff
		}
		segment := data[4 : 2+length]
		data = data[2+length:]
		var err error
		switch {
		case marker == frameStart:
			err = d.frame(segment)
		case marker == huffman:
			err = d.huffman(segment)
		case marker == restarts && len(segment) >= 2:
			d.interval = int(binary.BigEndian.Uint16(segment))
		case marker == scanStart:
			if data, err = d.scan(segment, data); err == nil {
				left -= int(segment[0])
			}
		case marker&0xf0 == 0xc0:
			err = errors.New("its JPEG data is not of the lossless kind that its header says")
		}
		if err != nil {
			return nil, err
		}
	}
	return d.out, nil
}

func (d *decoder) frame(s []byte) error {
	if len(s) < 6 || len(s) < 6+3*int(s[5]) || s[0] < 2 || s[0] > 16 || d.ids != nil {
		return errDamaged
	}
	height, width := int(binary.BigEndian.Uint16(s[1:])), int(binary.BigEndian.Uint16(s[3:]))
	if height != d.height && height != 0 || width != d.width || int(s[5]) != d.components {
		return fmt.Errorf("its JPEG data is %d by %d by %d, and its header says %d by %d by %d",
			height, width, s[5], d.height, d.width, d.components)
	}
	d.precision = int(s[0])
	for c := range d.components {
		if d.ids = append(d.ids, s[6+3*c]); s[7+3*c] != 0x11 && d.components > 1 {
			return errors.New("its lossless JPEG data is subsampled, which is not supported")
		}
	}
	return nil
}

func (d *decoder) huffman(s []byte) error {
	for len(s) > 0 {
		if len(s) < 17 {
			return errDamaged
		}
		t, next, symbols := new(table), 0, s[17:]
		for i, count := range s[1:17] {
			length := i + 1
			span := 1 << (16 - length)
			if int(count) > len(symbols) || next+int(count)*span > len(t) {
				return errDamaged
			}
			for _, symbol := range symbols[:count] {
				for range span {
					t[next] = uint16(length)<<8 | uint16(symbol)
					next++
				}
			}
			symbols = symbols[count:]
		}
		d.tables[s[0]&3], s = t, symbols
	}
	return nil
}

// scan decodes the components that a scan's header names, and returns what follows its data.
func (d *decoder) scan(s, data []byte) ([]byte, error) {
	if len(s) < 1 || s[0] == 0 || len(s) < 4+2*int(s[0]) {
		return nil, errDamaged
	}
	n := int(s[0])
	components, tables := make([]int, n), make([]*table, n)
	for k := range n {
		c := bytes.IndexByte(d.ids, s[1+2*k])
		if components[k], tables[k] = c, d.tables[s[2+2*k]>>4&3]; c < 0 || tables[k] == nil || d.decoded[c] {
			return nil, errDamaged
		}
		d.decoded[c] = true
	}
	predictor, shift := int(s[1+2*n]), int(s[3+2*n]&15)
	if predictor < 1 || predictor > 7 || shift >= d.precision || d.interval%d.width != 0 {
		return nil, errDamaged
	}
	r := &bitReader{data: data}
	left, up := d.components, d.components*d.width
	for y, top := 0, 0; y < d.height; y++ {
		if d.interval > 0 && y-top == d.interval/d.width {
			r.restart()
			top = y
		}
		for x := range d.width {
			for k, c := range components {
				i := y*up + x*left + c
				var guess int
				switch {
				case y == top && x == 0:
					guess = 1 << (d.precision - shift - 1)
				case y == top:
					guess = int(d.out[i-left])
				case x == 0:
					guess = int(d.out[i-up])
				default:
					guess = predict(predictor, int(d.out[i-left]), int(d.out[i-up]), int(d.out[i-up-left]))
				}
				d.out[i] = uint16(guess + r.difference(tables[k]))
			}
		}
		if r.count < r.padding {
			return nil, input.ErrCutOff
		} else if r.damaged {
			return nil, errDamaged
		}
	}
	for _, c := range components {
		for i := c; i < len(d.out) && shift > 0; i += left {
			d.out[i] <<= shift
		}
	}
	return r.data, nil
}

// predict is table H.1, for the samples to the left, above, and above to the left.
func predict(predictor, a, b, c int) int {
	switch predictor {
	case 1:
		return a
	case 2:
		return b
	case 3:
		return c
	case 4:
		return a + b - c
	case 5:
		return a + (b-c)>>1
	case 6:
		return b + (a-c)>>1
	}
	return (a + b) >> 1
}

// A bitReader reads coded data up to the next marker, then pads it with zeros.
type bitReader struct {
	data           []byte
	bits           uint64 // the next bits, from the top
	count, padding int
	damaged        bool
}

func (r *bitReader) fill() {
	for ; r.count <= 56; r.count += 8 {
		switch {
		case len(r.data) > 0 && r.data[0] != 0xff:
			r.bits |= uint64(r.data[0]) << (56 - r.count)
			r.data = r.data[1:]
		case len(r.data) > 1 && r.data[1] == 0:
			r.bits |= 0xff << (56 - r.count)
			r.data = r.data[2:]
		default:
			r.padding += 8
		}
	}
}

func (r *bitReader) restart() {
	data := bytes.TrimLeft(r.data, "\xff")
	if len(data) == 0 || data[0]&^7 != restart0 {
		r.damaged = true
		return
	}
	*r = bitReader{data: data[1:]}
}

func (r *bitReader) take(n int) int {
	x := int(r.bits >> (64 - n))
	r.bits, r.count = r.bits<<n, r.count-n
	return x
}

func (r *bitReader) difference(t *table) int {
	if r.count < 32 {
		r.fill()
	}
	entry := t[r.bits>>48]
	r.take(int(entry >> 8))
	switch size := int(entry & 0xff); {
	case entry == 0 || size > 16:
		r.damaged = true
	case size == 16:
		return 32768
	case size > 0:
		x := r.take(size)
		if x < 1<<(size-1) {
			x -= 1<<size - 1
		}
		return x
	}
	return 0
}
