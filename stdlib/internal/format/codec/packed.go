package codec

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// A bitReader reads from the top bit of each byte down. Past the end it gives zeros.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) overrun() bool { return r.at > 8*len(r.data) }

// peek returns a word that starts with the next 57 bits or more.
func (r *bitReader) peek() uint64 {
	rest := r.data[min(r.at>>3, len(r.data)):]
	if len(rest) < 8 {
		var last [8]byte
		copy(last[:], rest)
		rest = last[:]
	}
	return binary.BigEndian.Uint64(rest) << (r.at & 7)
}

func (r *bitReader) bits(n int) uint64 {
	if n > 56 {
		return r.bits(n-32)<<32 | r.bits(32)
	}
	x := r.peek() >> (64 - n)
	r.at += n
	return x
}

// unary returns the number of zeros before the next one.
func (r *bitReader) unary() uint64 {
	for start := r.at; !r.overrun(); r.at += 56 {
		if zeros := bits.LeadingZeros64(r.peek()); zeros < 56 {
			r.at += zeros + 1
			return uint64(r.at - start - 1)
		}
	}
	return 0
}

// unpack fills dst with count elements of a size, each what value makes of the next so many bits.
func unpack(dst, src []byte, count, size, width int, value func(uint64) uint64) ([]byte, error) {
	if size > 8 || bits.OnesCount(uint(size)) != 1 || width > 8*size || count*size+8 > len(dst) || count*width > 8*len(src) {
		return nil, errDamaged
	}
	r := bitReader{data: src}
	for i := range count {
		binary.LittleEndian.PutUint64(dst[i*size:], value(r.bits(width)))
	}
	return dst[:count*size], nil
}

// NBit returns the step for HDF5's filter that stores only the bits of a number that are in use, given the filter's values.
func NBit(values []uint32) Step {
	return func(dst, src []byte) ([]byte, error) {
		if len(values) > 1 && values[1] == 1 {
			return src, nil
		} else if len(values) < 8 || values[3] != 1 {
			return nil, errors.New("its N-bit filter is of records, which is not read")
		}
		out, err := unpack(dst, src, int(values[2]), int(values[4]), int(values[6]), func(x uint64) uint64 { return x << values[7] })
		if values[5] == 1 {
			dense.Swap(out, int(values[4]))
		}
		return out, err
	}
}

// ScaleOffset returns the step for HDF5's filter of that name, given the filter's values.
func ScaleOffset(values []uint32) Step {
	values = append(values[:len(values):len(values)], make([]uint32, 10)...)
	factor, count, isFloat, size := int(int32(values[1])), int(values[2]), values[3] == 1, int(values[4])
	bigEndian, hasFill, fill := values[6] == 1, values[7] == 1, uint64(values[8])|uint64(values[9])<<32
	scale := math.Pow(10, float64(factor))
	return func(dst, src []byte) (out []byte, err error) {
		const header = 21
		if !isFloat && factor == 8*size {
			return src, nil
		} else if len(src) < header {
			return nil, errDamaged
		}
		width, least := int(binary.LittleEndian.Uint32(src)), binary.LittleEndian.Uint64(src[5:])
		if width == 8*size {
			out = dst[:copy(dst[:min(count*size, len(dst))], src[header:])]
		} else {
			out, err = unpack(dst, src[header:], count, size, width, func(x uint64) uint64 {
				switch {
				case hasFill && x == 1<<width-1:
					return fill
				case !isFloat:
					return x + least
				case size == 4:
					return uint64(math.Float32bits(float32(x)/float32(scale) + math.Float32frombits(uint32(least))))
				}
				return math.Float64bits(float64(x)/scale + math.Float64frombits(least))
			})
		}
		if bigEndian {
			dense.Swap(out, size)
		}
		return out, err
	}
}
