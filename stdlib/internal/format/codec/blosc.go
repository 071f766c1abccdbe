package codec

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// The header of a Blosc frame, and its flags. The top three bits of those choose from bloscCodecs.
const (
	bloscHeader   = 16
	byteShuffled  = 1
	notCompressed = 2
	bitShuffled   = 4
	notSplit      = 16
	bloscZstd     = 4
)

var bloscCodecs = []Step{bloscLZ, lz4Block, snappy, Zlib, Zstd}

func snappy(dst, src []byte) ([]byte, error) {
	if n, err := s2.DecodedLen(src); err != nil || n != len(dst) {
		return nil, errDamaged
	} else if _, err := s2.Decode(dst, src); err != nil {
		return nil, errDamaged
	}
	return dst, nil
}

var blocks = sync.Pool{New: func() any { return new([]byte) }}

// Blosc is the step for a frame of Blosc 1.
func Blosc(dst, src []byte) ([]byte, error) {
	if len(src) < bloscHeader {
		return nil, errDamaged
	} else if src[0] > 2 {
		return nil, errors.New("it is compressed with Blosc 2, or damaged; only Blosc 1 is read")
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint32(src[at:])) }
	flags, size, total, block := src[2], int(src[3]), word(4), word(8)
	if total > len(dst) || word(12) > len(src) {
		return nil, errDamaged
	} else if dst = dst[:total]; flags&notCompressed != 0 {
		return dst[:copy(dst, src[bloscHeader:])], nil
	} else if block == 0 || size == 0 || int(flags>>5) >= len(bloscCodecs) || bloscHeader+(total+block-1)/block*4 > len(src) {
		return nil, errDamaged
	}
	scratch := blocks.Get().(*[]byte)
	defer blocks.Put(scratch)
	*scratch = slices.Grow((*scratch)[:0], min(block, total))
	for at := 0; at < total; at += block {
		out, parts := dst[at:min(at+block, total)], 1
		if flags&notSplit == 0 && size <= 16 && len(out) == block && block/size >= 128 {
			parts = size
		}
		into, shuffled := out, flags&byteShuffled != 0 && size > 1
		if shuffled {
			into = (*scratch)[:len(out)]
		}
		if err := bloscBlock(into, src[min(word(bloscHeader+at/block*4), len(src)):], parts, bloscCodecs[flags>>5]); err != nil {
			return nil, err
		} else if shuffled {
			unshuffle(out, into, size)
		} else if flags&bitShuffled != 0 && len(out)/size%8 == 0 {
			unshuffleBits(out, (*scratch)[:len(out)], size)
		}
	}
	return dst, nil
}

// bloscBlock decodes a block whose equal parts were compressed one by one.
func bloscBlock(dst, src []byte, parts int, step Step) (err error) {
	if len(dst)%parts != 0 {
		return errDamaged
	}
	for out := range slices.Chunk(dst, len(dst)/parts) {
		var packed []byte
		if packed, src, err = cut(src, binary.LittleEndian); err != nil {
			return err
		} else if len(packed) == len(out) {
			copy(out, packed)
		} else if err := fill(step, out, packed); err != nil {
			return err
		}
	}
	return nil
}

const bloscBlockSize = 1 << 18

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(bloscBlockSize), // the options are valid
		zstd.WithLowerEncoderMem(true), zstd.WithAllLitEntropyCompression(true), zstd.WithSingleSegment(true))
	return e
})

// AppendZstd appends src, compressed with Zstandard.
func AppendZstd(dst, src []byte) []byte { return zstdEncoder().EncodeAll(src, dst) }

// AppendBlosc appends src, which is under 2 GiB, as a frame of Blosc: its elements of a size are shuffled, and compressed with Zstandard.
func AppendBlosc(dst, src []byte, size int) []byte {
	start, block := len(dst), min(bloscBlockSize, len(src))
	put := func(at, x int) { binary.LittleEndian.PutUint32(dst[at:], uint32(x)) }
	dst = append(dst, 2, 1, bloscZstd<<5|notSplit|byteShuffled, byte(size))
	dst = append(dst, make([]byte, 12+(len(src)+block-1)/block*4)...)
	scratch := blocks.Get().(*[]byte)
	defer blocks.Put(scratch)
	for at := 0; at < len(src); at += block {
		n, here := min(block, len(src)-at), len(dst)
		*scratch = slices.Grow((*scratch)[:0], n)[:n]
		shuffle(*scratch, src[at:at+n], size)
		if dst = AppendZstd(append(dst, 0, 0, 0, 0), *scratch); len(dst)-here-4 >= n {
			dst = append(dst[:here+4], *scratch...)
		}
		put(start+bloscHeader+at/block*4, here-start)
		put(here, len(dst)-here-4)
	}
	if len(dst)-start > bloscHeader+len(src) {
		dst = append(dst[:start+bloscHeader], src...)
		dst[start+2] |= notCompressed
	}
	put(start+4, len(src))
	put(start+8, block)
	put(start+12, len(dst)-start)
	return dst
}
