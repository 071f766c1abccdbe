package codec

import (
	"encoding/binary"
	"math"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// A rice decodes the adaptive Rice code of CCSDS 121.0-B.
type rice struct {
	bitReader
	width, block int  // the bits in a sample, and the samples in a block
	predicted    bool // a line starts with a sample, and goes on with differences
}

// SZIP returns the step for HDF5's filter of that name, given the filter's values.
func SZIP(values []uint32) Step {
	values = append(values[:len(values):len(values)], 0, 0, 0, 0)
	const mostSignificantFirst, nearestNeighbour = 16, 32
	options, block, depth, length := values[0], int(values[1]), int(values[2]), int(values[3])
	return func(dst, src []byte) ([]byte, error) {
		if len(src) < 4 || int(binary.LittleEndian.Uint32(src)) > len(dst) || block < 2 || block > 64 || block%2 != 0 ||
			length < 1 || length > 1<<16 || depth < 1 || depth > 32 && depth != 64 {
			return nil, errDamaged
		}
		dst = dst[:binary.LittleEndian.Uint32(src)]
		r, size, out := rice{bitReader{data: src[4:]}, depth, block, options&nearestNeighbour != 0}, 4, dst
		if depth >= 32 { // coded as planes of bytes
			r.width, out = 8, make([]byte, len(dst))
		}
		if r.width <= 16 {
			size = (r.width + 7) / 8
		}
		line := make([]uint64, (length+block-1)/block*block)
		for at, count := 0, len(out)/size; at < count; at += length {
			n := min(length, count-at)
			if !r.line(line, n) {
				return nil, errDamaged
			}
			for i, x := range line[:n] {
				for k := range size {
					out[(at+i)*size+k] = byte(x >> (8 * k))
				}
			}
		}
		if depth >= 32 {
			unshuffle(dst, out, depth/8)
		} else if options&mostSignificantFirst != 0 {
			dense.Swap(dst, size)
		}
		return dst, nil
	}
}

// line decodes the blocks that hold the first n samples of a line.
func (r *rice) line(line []uint64, n int) (ok bool) {
	clear(line)
	for at := 0; at < n; {
		if at += r.blocks(line, at); r.overrun() || at > len(line) {
			return false
		}
	}
	most := uint64(1)<<r.width - 1
	for i := 1; i < n && r.predicted; i++ {
		switch last, d := line[i-1], line[i]; {
		case (d+1)/2 > min(last, most-last) && last > most/2:
			line[i] = most - d
		case (d+1)/2 > min(last, most-last):
		case d%2 == 0:
			line[i] = last + d/2
		default:
			line[i] = last - (d+1)/2
		}
	}
	return true
}

// blocks decodes one block, or a run of blocks of zeros, and returns the number of their samples.
func (r *rice) blocks(line []uint64, at int) int {
	idBits := 3 + min((r.width-1)/8, 2)
	id, out, first := int(r.bits(idBits)), line[at:at+r.block], 0
	pairs := id == 0 && r.bits(1) == 1
	if r.predicted && at == 0 {
		out[0], first = r.bits(r.width), 1
	}
	switch {
	case pairs:
		for i := 0; i < len(out); i += 2 {
			code := r.unary()
			sum := uint64((math.Sqrt(float64(8*code+1)) - 1) / 2)
			if out[i+1] = code - sum*(sum+1)/2; i >= first {
				out[i] = sum - out[i+1]
			}
		}
	case id == 0:
		const restOfSegment, segment = 5, 64
		n := int(r.unary()) + 1
		if n == restOfSegment {
			n = min((len(line)-at)/r.block, segment-at/r.block%segment)
		} else if n > restOfSegment {
			n--
		}
		return n * r.block
	case id == 1<<idBits-1:
		for i := first; i < len(out); i++ {
			out[i] = r.bits(r.width)
		}
	default:
		for i := first; i < len(out); i++ {
			out[i] = r.unary() << (id - 1)
		}
		for i := first; i < len(out); i++ {
			out[i] |= r.bits(id - 1)
		}
	}
	return r.block
}
