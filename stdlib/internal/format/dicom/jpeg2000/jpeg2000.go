// Package jpeg2000 has ffmpeg decode pictures in JPEG 2000 and its high-throughput form. It reads their headers itself, since
// ffmpeg widens samples to 8 or 16 bits, and drops their sign.
package jpeg2000

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/ffmpeg"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

const (
	start     = "\xff\x4f\xff\x51" // of a codestream, and of its segment SIZ
	end       = "\xff\xd9"
	signature = "\x00\x00\x00\x0cjP  " // of a JP2 file, which holds a codestream
)

var errDamaged = errors.New("its JPEG 2000 data is damaged")

// A Picture is one codestream.
type Picture struct {
	Samples   []uint16 // after [Decode]: interleaved, and in two's complement of Precision bits if they are signed
	Precision int
	layout
	signed bool
	data   []byte
}

// A layout is what the pictures of one run of ffmpeg share.
type layout struct {
	height, width, components int
	t                         gpu.DType // as ffmpeg gives the samples
}

// Matches reports whether data is the start of a picture.
func Matches(data []byte) bool {
	return bytes.HasPrefix(data, []byte(start)) || bytes.HasPrefix(data, []byte(signature))
}

// Parse reads the header of a picture, which must have the given size.
func Parse(data []byte, height, width, components int) (p Picture, err error) {
	if box := bytes.Index(data, []byte("jp2c"+start)); box >= 0 && bytes.HasPrefix(data, []byte(signature)) {
		data = data[box+4:]
	}
	const firstComponent = 42
	if !bytes.HasPrefix(data, []byte(start)) || len(data) < firstComponent+3*components {
		return p, errDamaged
	} else if !bytes.Contains(data[firstComponent:], []byte(end)) { // a decoder takes what there is for a coarser picture
		return p, input.ErrCutOff
	}
	word := func(at int) int { return int(binary.BigEndian.Uint32(data[at:])) }
	p.layout = layout{word(12) - word(20), word(8) - word(16), int(binary.BigEndian.Uint16(data[40:])), gpu.Uint8}
	if p.height != height || p.width != width || p.components != components {
		return p, fmt.Errorf("its JPEG 2000 data is %d by %d by %d, and its header says %d by %d by %d",
			p.height, p.width, p.components, height, width, components)
	}
	depth := data[firstComponent]
	if p.data, p.signed, p.Precision = data, depth >= 0x80, int(depth&0x7f)+1; p.Precision > 8 {
		p.t = gpu.Uint16
	}
	if p.Precision > 16 || components == 2 || !bytes.HasPrefix(data[firstComponent:], bytes.Repeat([]byte{depth, 1, 1}, components)) {
		return p, errors.New("its JPEG 2000 data has over 16 bits, or components that differ, which is not supported; convert it with: gdcmconv --raw IN.dcm OUT.dcm")
	}
	return p, nil
}

// Decode sets the samples of the pictures. With an error it returns the place of the picture that is at fault.
func Decode(pictures []*Picture, threads int) (culprit int, err error) {
	for first, last := 0, 0; first < len(pictures); first = last {
		for last < len(pictures) && pictures[last].layout == pictures[first].layout {
			last++
		}
		if err = decode(pictures[first:last], threads); err == nil {
			continue
		}
		for last-first > 1 { // ffmpeg does not say which it is
			if middle := (first + last) / 2; decode(pictures[first:middle], threads) != nil {
				last = middle
			} else {
				first = middle
			}
		}
		return first, err
	}
	return 0, nil
}

// decode takes pictures of one layout through one run of ffmpeg.
func decode(pictures []*Picture, threads int) error {
	l := pictures[0].layout
	pixels := map[gpu.DType][5]string{
		gpu.Uint8: {1: "gray", 3: "rgb24", 4: "rgba"}, gpu.Uint16: {1: "gray16le", 3: "rgb48le", 4: "rgba64le"},
	}[l.t][l.components]
	values := l.height * l.width * l.components
	if err := input.Check(2 * int64(values) * int64(len(pictures))); err != nil {
		return err
	}
	p, err := ffmpeg.Command(context.Background(), "ffmpeg", nil,
		"-nostdin", "-xerror", "-protocol_whitelist", "pipe", "-threads", strconv.Itoa(threads), "-nofind_stream_info",
		"-f", "ivf", "-c:v", "jpeg2000", "-i", "pipe:0", "-pix_fmt", pixels, "-f", "rawvideo", "pipe:1")
	if err != nil {
		return fmt.Errorf("its pixels are in JPEG 2000, so %w", err)
	}
	p.Stdin = framed(pictures)
	out, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		return err
	}
	frame := make([]byte, values*l.t.Size())
	for i := 0; i < len(pictures) && err == nil; i++ {
		_, err = io.ReadFull(out, frame)
		pictures[i].narrow(dense.Numbers[uint16](frame, l.t))
	}
	extra, _ := io.Copy(io.Discard, out)
	if failure := p.Failure(p.Wait()); failure != nil {
		return fmt.Errorf("%w (%w)", errDamaged, failure)
	} else if err != nil || extra > 0 {
		return errDamaged
	}
	return nil
}

// framed returns the pictures in IVF, the simplest container that gives ffmpeg their lengths.
func framed(pictures []*Picture) io.Reader {
	const rate = 25
	header, _ := binary.Append([]byte("DKIF\x00\x00\x20\x00MJ2C"), binary.LittleEndian, struct {
		Width, Height          uint16
		Rate, Scale, Frames, _ uint32
	}{Width: uint16(pictures[0].width), Height: uint16(pictures[0].height), Rate: rate, Scale: 1, Frames: uint32(len(pictures))})
	parts := []io.Reader{bytes.NewReader(header)}
	for i, p := range pictures {
		header := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(nil, uint32(len(p.data))), uint64(i))
		parts = append(parts, bytes.NewReader(header), bytes.NewReader(p.data))
	}
	return io.MultiReader(parts...)
}

// narrow undoes what ffmpeg does to the samples: it adds half the range to signed ones too, and shifts all to the top of their type.
func (p *Picture) narrow(samples []uint16) {
	shift, sign := 8*p.t.Size()-p.Precision, uint16(0)
	if p.signed {
		sign = 1 << (p.Precision - 1)
	}
	for i, x := range samples {
		samples[i] = x>>shift ^ sign
	}
	p.Samples = samples
}
