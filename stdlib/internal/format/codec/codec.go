// Package codec undoes what HDF5 and Zarr do to a chunk: compression, shuffling, packing and checksums.
//
// Deflate, Zstandard, LZ4, Snappy, bzip2 and xz come from libraries. The frames of Blosc and bitshuffle, BloscLZ, LZF, SZIP and
// HDF5's own filters are written here, since their libraries are C and no Go module of them could be had.
package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A Step decodes src, and may change it. The result is the start of dst or of src; one that dst cannot hold is an error.
type Step func(dst, src []byte) ([]byte, error)

var (
	errDamaged  = errors.New("its compressed data is damaged")
	errChecksum = errors.New("a checksum of its data is wrong")
)

// Buffers are what one goroutine needs to decode chunks, one after another.
type Buffers struct{ held, spare, apart []byte }

func grow(b []byte, n int64) ([]byte, error) {
	if n >= 0 && int64(cap(b)) >= n {
		return b[:n], nil
	}
	return input.Alloc(n)
}

// Spare returns n bytes that are not those of the last result.
func (b *Buffers) Spare(n int64) (_ []byte, err error) {
	b.held, b.spare = b.spare, b.held
	b.held, err = grow(b.held, n)
	return b.held, err
}

// Apart returns n bytes that no other method touches.
func (b *Buffers) Apart(n int64) (_ []byte, err error) {
	b.apart, err = grow(b.apart, n)
	return b.apart, err
}

// Decode returns the size bytes that the steps make of all that is stored. They are valid until the buffers' next use.
func (b *Buffers) Decode(stored *io.SectionReader, steps []Step, size int64) (_ []byte, err error) {
	most := size + size/4 + 4096 // no codec makes data much longer
	if stored.Size() > 2*most {
		return nil, fmt.Errorf("a chunk of %s is stored in %s", input.Size(size), input.Size(stored.Size()))
	}
	if b.held, err = grow(b.held, max(most, stored.Size())); err != nil {
		return nil, err
	}
	data := b.held[:stored.Size()]
	if _, err := io.ReadFull(stored, data); err != nil {
		return nil, input.Cause(err)
	}
	for _, step := range steps {
		if b.spare, err = grow(b.spare, most); err != nil {
			return nil, err
		} else if data, err = step(b.spare[:most:most], data); err != nil {
			return nil, err
		}
		if len(data) > 0 && &data[0] == &b.spare[0] {
			b.held, b.spare = b.spare, b.held
		}
	}
	if int64(len(data)) != size {
		return nil, fmt.Errorf("a chunk holds %d bytes, where its shape needs %d: it is cut off or damaged", len(data), size)
	}
	return data, nil
}

// drain reads a stream to its end, where its checksum is tested.
func drain(dst []byte, r io.Reader) ([]byte, error) {
	var beyond [1]byte
	for n := 0; ; {
		into := dst[n:]
		if n == len(dst) {
			into = beyond[:]
		}
		more, err := r.Read(into)
		if n += more; n > len(dst) || err != nil && !errors.Is(err, io.EOF) {
			return nil, errDamaged
		} else if errors.Is(err, io.EOF) {
			return dst[:n], nil
		}
	}
}

// Stream returns the step for one of the codecs of package input.
func Stream(c input.Codec) Step {
	return func(dst, src []byte) ([]byte, error) {
		r, err := input.Decode(bytes.NewReader(src), c)
		if err != nil {
			return nil, err
		}
		return drain(dst, r)
	}
}

// inflaters are kept, since making one costs as much as inflating a small chunk.
var inflaters sync.Pool

// Zlib is the step for deflate in zlib's frame.
func Zlib(dst, src []byte) (_ []byte, err error) {
	r, ok := inflaters.Get().(io.ReadCloser)
	if ok {
		err = r.(zlib.Resetter).Reset(bytes.NewReader(src), nil)
	} else {
		r, err = zlib.NewReader(bytes.NewReader(src))
	}
	if err != nil {
		return nil, errDamaged
	}
	defer inflaters.Put(r)
	return drain(dst, r)
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)) // the options are valid
	return d
})

// Zstd is the step for Zstandard.
func Zstd(dst, src []byte) ([]byte, error) {
	out, err := zstdDecoder().DecodeAll(src, dst[:0:len(dst)])
	if err != nil || len(out) > len(dst) {
		return nil, errDamaged
	} else if len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return dst[:len(out)], nil
}

func lz4Block(dst, src []byte) ([]byte, error) {
	n, err := lz4.UncompressBlock(src, dst)
	if err != nil {
		return nil, errDamaged
	}
	return dst[:n], nil
}

// SizedLZ4 is the step for a block of LZ4 after its size, as numcodecs writes it.
func SizedLZ4(dst, src []byte) ([]byte, error) {
	if len(src) < 4 {
		return nil, errDamaged
	}
	return lz4Block(dst, src[4:])
}

// fill has a step fill all of dst.
func fill(step Step, dst, src []byte) error {
	out, err := step(dst, src)
	if err == nil && len(out) != len(dst) {
		return errDamaged
	}
	return err
}

// cut splits off a block that follows its size.
func cut(src []byte, order binary.ByteOrder) (block, rest []byte, err error) {
	if len(src) < 4 || int(order.Uint32(src)) > len(src)-4 {
		return nil, nil, errDamaged
	}
	end := 4 + int(order.Uint32(src))
	return src[4:end], src[end:], nil
}

// framed reads the sizes of the whole and of a block, with which HDF5's plugins for LZ4 and bitshuffle start.
func framed(dst, src []byte) (out []byte, block int, rest []byte, err error) {
	if len(src) < 12 || binary.BigEndian.Uint64(src) > uint64(len(dst)) || binary.BigEndian.Uint32(src[8:]) == 0 {
		return nil, 0, nil, errDamaged
	}
	return dst[:binary.BigEndian.Uint64(src)], int(binary.BigEndian.Uint32(src[8:])), src[12:], nil
}

// FramedLZ4 is the step for HDF5's plugin for LZ4.
func FramedLZ4(dst, src []byte) ([]byte, error) {
	dst, size, src, err := framed(dst, src)
	for at := 0; at < len(dst) && err == nil; at += size {
		var block []byte
		out := dst[at:min(at+size, len(dst))]
		if block, src, err = cut(src, binary.BigEndian); len(block) == len(out) {
			copy(out, block)
		} else if err == nil {
			err = fill(lz4Block, out, block)
		}
	}
	return dst, err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// AppendCRC32C appends the checksum that [CRC32C] tests.
func AppendCRC32C(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

// CRC32C is the step that tests and removes that checksum.
func CRC32C(_, src []byte) ([]byte, error) {
	n := len(src) - 4
	if n < 0 || crc32.Checksum(src[:n], castagnoli) != binary.LittleEndian.Uint32(src[n:]) {
		return nil, errChecksum
	}
	return src[:n], nil
}

// Fletcher32 is the step that tests and removes HDF5's checksum.
func Fletcher32(_, src []byte) ([]byte, error) {
	n := len(src) - 4
	if n < 0 {
		return nil, errChecksum
	}
	const modulus, run = 65535, 1 << 20
	var low, high uint64
	for at := 0; at < n; at += run {
		words := src[at:min(at+run, n)]
		for ; len(words) > 1; words = words[2:] {
			low += uint64(binary.BigEndian.Uint16(words))
			high += low
		}
		if len(words) == 1 {
			low += uint64(words[0]) << 8
			high += low
		}
		low, high = low%modulus, high%modulus
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} { // HDF5 before 1.6.3 swapped the bytes
		if uint64(order.Uint16(src[n:]))%modulus == low && uint64(order.Uint16(src[n+2:]))%modulus == high {
			return src[:n], nil
		}
	}
	return nil, errChecksum
}
