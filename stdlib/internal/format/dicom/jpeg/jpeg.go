// Package jpeg decodes the kinds of JPEG that hold more than 8 bits: lossless JPEG and extended sequential JPEG, of ITU-T T.81,
// and JPEG-LS, of T.87.
//
// Go's image/jpeg has none of them. ffmpeg rounds 12-bit JPEG otherwise than libjpeg, which DICOM's toolkits use, and gives wrong
// values, with no error, for JPEG-LS whose samples are interleaved.
package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// The markers.
const (
	baselineFrame = 0xc0
	extendedFrame = 0xc1
	losslessFrame = 0xc3
	huffman       = 0xc4
	restart0      = 0xd0
	imageEnd      = 0xd9
	scanStart     = 0xda
	quantisation  = 0xdb
	restarts      = 0xdd
	application8  = 0xe8
	lsFrame       = 0xf7
	lsPresets     = 0xf8
)

var errDamaged = errors.New("its JPEG data is damaged")

type decoder struct {
	out                       []uint16
	height, width, components int
	kind                      byte // the frame's marker
	precision, interval       int
	ids                       []byte
	decoded                   []bool

	tables  [2][4]*table // for differences, and for the other coefficients of a block
	steps   [4]*[64]int  // of quantisation, in zigzag order
	stepsOf []byte       // each component
	presets presets
}

// A scan is the header of some components' data. What its numbers mean depends on the kind of frame.
type scan struct {
	components  []int
	tables      []byte
	first, last int
	shift       int
}

// Decode returns the samples of a picture of the given size, with its components interleaved, and how many bits each has.
func Decode(data []byte, height, width, components int) (samples []uint16, precision int, err error) {
	if !bytes.HasPrefix(data, []byte{0xff, 0xd8}) {
		return nil, 0, errDamaged
	}
	d := &decoder{decoded: make([]bool, components), height: height, width: width, components: components}
	for data, left := data[2:], components; left > 0; {
		for len(data) > 1 && (data[0] != 0xff || data[1] == 0xff || data[1] == 0) {
			data = data[1:]
		}
		if len(data) < 4 || data[1] == imageEnd {
			return nil, 0, input.ErrCutOff
		}
		marker, length := data[1], int(binary.BigEndian.Uint16(data[2:]))
		if length < 2 || len(data) < 2+length {
			return nil, 0, input.ErrCutOff
		}
		segment := data[4 : 2+length]
		if data = data[2+length:]; marker != scanStart {
			err = d.header(marker, segment)
		} else if data, err = d.scan(segment, data); err == nil {
			left -= int(segment[0])
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return d.out, d.precision, nil
}

func (d *decoder) header(marker byte, s []byte) error {
	switch {
	case marker == baselineFrame || marker == extendedFrame || marker == losslessFrame || marker == lsFrame:
		return d.frame(marker, s)
	case marker == huffman:
		return d.huffman(s)
	case marker == quantisation:
		return d.quantisation(s)
	case marker == lsPresets:
		return d.presets.read(s)
	case marker == restarts && len(s) <= 4:
		d.interval = int(binary.BigEndian.Uint32(append(make([]byte, 4-len(s)), s...)))
	case marker == application8 && len(s) == 5 && string(s[:4]) == "mrfx" && s[4] != 0:
		return errors.New("its JPEG-LS data has a colour transform, which DICOM does not allow")
	case marker&0xf0 == 0xc0:
		return errors.New("its JPEG data is progressive, hierarchical or arithmetic, which is not supported")
	}
	return nil
}

func (d *decoder) frame(marker byte, s []byte) error {
	if len(s) < 6 || len(s) < 6+3*int(s[5]) || s[0] < 2 || s[0] > 16 || d.ids != nil {
		return errDamaged
	}
	height, width := int(binary.BigEndian.Uint16(s[1:])), int(binary.BigEndian.Uint16(s[3:]))
	if height != d.height && height != 0 || width != d.width || int(s[5]) != d.components {
		return fmt.Errorf("its JPEG data is %d by %d by %d, and its header says %d by %d by %d",
			height, width, s[5], d.height, d.width, d.components)
	}
	d.kind, d.precision, d.out = marker, int(s[0]), make([]uint16, d.height*d.width*d.components)
	for c := range d.components {
		if d.ids, d.stepsOf = append(d.ids, s[6+3*c]), append(d.stepsOf, s[8+3*c]&3); s[7+3*c] != 0x11 && d.components > 1 {
			return errors.New("its JPEG data is subsampled, which is supported only in baseline JPEG")
		}
	}
	return nil
}

// scan decodes the components that a scan's header names, and returns what follows its data.
func (d *decoder) scan(header, data []byte) (rest []byte, err error) {
	if len(header) < 1 || header[0] == 0 || len(header) < 4+2*int(header[0]) {
		return nil, errDamaged
	}
	n := int(header[0])
	s := scan{first: int(header[1+2*n]), last: int(header[2+2*n]), shift: int(header[3+2*n] & 15)}
	for k := range n {
		c := bytes.IndexByte(d.ids, header[1+2*k])
		if c < 0 || d.decoded[c] || s.shift >= d.precision {
			return nil, errDamaged
		}
		d.decoded[c], s.components, s.tables = true, append(s.components, c), append(s.tables, header[2+2*k])
	}
	switch d.kind {
	case losslessFrame:
		rest, err = d.lossless(s, data)
	case lsFrame:
		rest, err = d.ls(s, data)
	default:
		return d.blocks(s, data)
	}
	for _, c := range s.components {
		for i := c; i < len(d.out) && s.shift > 0; i += d.components {
			d.out[i] <<= s.shift
		}
	}
	return rest, err
}
