package dicom

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dicom/jpeg"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dicom/jpeg2000"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
)

// A grid is what the frames of one series have in common.
type grid struct {
	rows, columns, samples int
	t                      gpu.DType
}

func (g grid) pixels() int { return g.rows * g.columns }
func (g grid) values() int { return g.pixels() * g.samples }
func (g grid) bytes() int  { return g.values() * g.t.Size() }

// grid returns the size and type of the object's frames, and their number.
func (o *object) grid() (g grid, frames int, err error) {
	g = grid{rows: o.short(rows, 0), columns: o.short(columns, 0), samples: o.short(samplesPerPixel, 1)}
	bits, kind := o.short(bitsAllocated, 0), "uint"
	switch {
	case o.pixelTag != pixelData:
		kind = "float"
	case bits == 1:
		bits = 8
	case o.short(representation, 0) == 1:
		kind = "int"
	}
	var ok bool
	if g.t, ok = dense.TypeOf(kind, bits); !ok || g.values() == 0 || g.samples > 4 {
		return g, 0, fmt.Errorf("its pixels, %d by %d with %d samples of %d bits, are not supported", g.rows, g.columns, g.samples, bits)
	}
	count := max(1, o.number(numberOfFrames, 1))
	const bestRatio = 8 * input.DeflateRatio
	if size := count * float64(g.bytes()); size/bestRatio > float64(o.size) || count > float64(o.size) {
		return g, 0, fmt.Errorf("%w: its header asks for %s of pixels", input.ErrCutOff, input.Size(int64(min(size, 1<<62))))
	}
	return g, int(count), nil
}

// process returns the last part of a transfer syntax of the JPEG family, such as "50".
func (o *object) process() string { return strings.TrimPrefix(o.text(transferSyntax), jpegFamily) }

func (o *object) isJPEG2000() bool {
	return slices.Contains([]string{"90", "91", "92", "93", "201", "202", "203"}, o.process())
}

// decoder returns a function that decodes any of the object's frames into dst, with colours as interleaved RGB.
func (o *object) decoder(g grid, frames int) (func(dst []byte, frame int) error, error) {
	var decode func(dst, data []byte, g grid) error
	switch process := o.process(); {
	case o.native != nil:
		return o.nativeDecoder(g, frames)
	case o.pictures != nil:
		return func(dst []byte, frame int) error {
			return o.store(dst, g, o.pictures[frame].Samples, o.pictures[frame].Precision)
		}, nil
	case o.text(transferSyntax) == runLength:
		decode = o.decodeRuns
	case process == "50" || process == "51" && o.short(bitsStored, 8) <= 8:
		decode = o.decodeBaseline
	case slices.Contains([]string{"51", "57", "70", "80", "81"}, process):
		decode = o.decodeJPEG
	default:
		return nil, fmt.Errorf("its pixels are compressed with the transfer syntax %.64q, which is not supported; convert it with: gdcmconv --raw IN.dcm OUT.dcm",
			o.text(transferSyntax))
	}
	packed, err := o.packed(frames)
	return func(dst []byte, frame int) error { return decode(dst, packed[frame], g) }, err
}

// packed returns the compressed data of each frame, which may be several fragments.
func (o *object) packed(frames int) ([][]byte, error) {
	packed := o.fragments
	if len(packed) > frames && o.text(transferSyntax) != runLength {
		packed = nil
		for _, fragment := range o.fragments {
			if packed == nil || bytes.HasPrefix(fragment, []byte{0xff, 0xd8, 0xff}) && !o.isJPEG2000() || jpeg2000.Matches(fragment) {
				packed = append(packed, nil)
			}
			packed[len(packed)-1] = append(packed[len(packed)-1], fragment...)
		}
	}
	if len(packed) < frames {
		return nil, fmt.Errorf("%w: it holds %d of its %d frames", input.ErrCutOff, len(packed), frames)
	} else if len(packed) > frames {
		return nil, fmt.Errorf("its header accounts for only %d of its %d frames", frames, len(packed))
	}
	return packed, nil
}

func (o *object) nativeDecoder(g grid, frames int) (func(dst []byte, frame int) error, error) {
	bits, values := o.short(bitsAllocated, 0), g.values()
	halved := o.text(photometric) == "YBR_FULL_422" && bits == 8 && g.samples == 3 && g.columns%2 == 0 && len(o.native) < frames*values
	if halved {
		values = 2 * g.pixels()
	}
	if need := (frames*values*bits + 7) / 8; len(o.native) < need {
		return nil, fmt.Errorf("%w: it holds %s of its %s of pixels", input.ErrCutOff, input.Size(int64(len(o.native))), input.Size(int64(need)))
	} else if rest := len(o.native) - need; rest > 1 && rest >= need/frames/2 { // less is padding
		return nil, fmt.Errorf("its header, with %d of %dx%d, accounts for only %d of its %d bytes of pixels", frames, g.rows, g.columns, need, len(o.native))
	}
	if o.bigEndian && o.pixelVR != "OB" {
		dense.Swap(o.native, max(2, g.t.Size()))
	}
	return func(dst []byte, frame int) error {
		src, size := o.native[frame*values*bits/8:], g.t.Size()
		switch {
		case bits == 1:
			for i := range dst {
				bit := frame*values + i
				dst[i] = o.native[bit/8] >> (bit % 8) & 1
			}
		case halved:
			for i := range g.pixels() {
				pair := src[i/2*4:]
				dst[3*i], dst[3*i+1], dst[3*i+2] = pair[i%2], pair[2], pair[3]
			}
		case g.samples > 1 && o.short(planar, 0) == 1:
			copy(dst, dense.RowMajor(src[:len(dst)], []int{g.pixels(), g.samples}, size))
		default:
			copy(dst, src)
		}
		o.finish(dst, g, o.short(bitsStored, 64))
		return nil
	}, nil
}

// finish clears the bits above those that are stored, or extends the sign into them, and converts YCbCr to RGB.
func (o *object) finish(data []byte, g grid, stored int) {
	if stored > 0 && stored < 8*g.t.Size() && g.t <= gpu.Uint32 {
		trim(data, g.t, stored)
	}
	if g.samples == 3 && g.t == gpu.Uint8 && strings.HasPrefix(o.text(photometric), "YBR_FULL") {
		for p := range slices.Chunk(data, 3) {
			p[0], p[1], p[2] = picture.RGB(p[0], p[1], p[2])
		}
	}
}

// trim is the first part of finish. It takes eight bytes at a time.
func trim(data []byte, t gpu.DType, stored int) {
	all, low := uint64(1)<<(8*t.Size())-1, uint64(1)<<stored-1
	ones, fill := ^uint64(0)/all, uint64(0)
	if dense.IsSigned(t) {
		fill = all &^ low
	}
	trimmed := func(word []byte) {
		x := binary.LittleEndian.Uint64(word)
		binary.LittleEndian.PutUint64(word, x&(ones*low)|x>>((stored-1)&63)&ones*fill)
	}
	for ; len(data) >= 8; data = data[8:] {
		trimmed(data)
	}
	var rest [8]byte
	copy(rest[:], data)
	trimmed(rest[:])
	copy(data, rest[:])
}

// decodeRuns decodes annex G of part 5: one PackBits segment for each byte of each sample, the most significant first.
func (o *object) decodeRuns(dst, data []byte, g grid) error {
	size := g.t.Size()
	segments := g.samples * size
	if len(data) < 64 || int(binary.LittleEndian.Uint32(data)) != segments || segments > 15 {
		return fmt.Errorf("its run-length data does not have the %d segments that its pixels need", segments)
	}
	plane := make([]byte, g.pixels())
	for k := range segments {
		start, end := int(binary.LittleEndian.Uint32(data[4+4*k:])), len(data)
		if k+1 < segments {
			end = min(end, int(binary.LittleEndian.Uint32(data[8+4*k:])))
		}
		if err := input.UnpackBits(plane, data[min(start, end):end]); err != nil {
			return err
		}
		within := k/size*size + size - 1 - k%size
		for i, b := range plane {
			dst[i*segments+within] = b
		}
	}
	o.finish(dst, g, o.short(bitsStored, 64))
	return nil
}

func (o *object) decodeJPEG(dst, data []byte, g grid) error {
	values, precision, err := jpeg.Decode(data, g.rows, g.columns, g.samples)
	if err != nil {
		return err
	} else if process := o.process(); process == "57" || process == "70" {
		precision = min(o.short(bitsStored, 64), 8*g.t.Size()) // the bits above may hold an overlay
	}
	return o.store(dst, g, values, precision)
}

// store finishes the samples of a codec. Their own precision counts, since lossy values may pass what the header allows.
func (o *object) store(dst []byte, g grid, values []uint16, precision int) error {
	if precision > 8*g.t.Size() || dense.IsFloat(g.t) {
		return fmt.Errorf("its compressed pixels have %d bits, and its header says that they are %v", precision, g.t)
	}
	if g.t.Size() == 2 {
		copy(dst, dense.View[byte](values))
	} else {
		dense.Store(dst, g.t, values)
	}
	o.finish(dst, g, precision)
	return nil
}

func (o *object) decodeBaseline(dst, data []byte, g grid) error {
	a, err := picture.EmbeddedJPEG(data, g.rows, g.columns, o.text(photometric) == "RGB")
	if err != nil {
		return err
	} else if len(a.Data) != g.values() {
		return fmt.Errorf("its JPEG data has the shape %v, and its header says %d by %d by %d", a.Shape, g.rows, g.columns, g.samples)
	}
	dense.Store(dst, g.t, a.Data)
	return nil
}
