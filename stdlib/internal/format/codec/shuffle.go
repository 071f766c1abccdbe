package codec

import (
	"encoding/binary"
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// Unshuffle returns the step for elements of a size that are stored as all their first bytes, then all their second, and so on.
func Unshuffle(size int) Step {
	return func(dst, src []byte) ([]byte, error) {
		if size <= 1 {
			return src, nil
		} else if len(src) > len(dst) {
			return nil, errDamaged
		}
		unshuffle(dst, src, size)
		return dst[:len(src)], nil
	}
}

// exchange transposes the 2 by 2 blocks of two rows whose cells have so many bits.
func exchange(a, b, mask uint64, bits uint) (uint64, uint64) {
	t := (a>>bits ^ b) & mask
	return a ^ t<<bits, b ^ t
}

// unshuffle takes eight elements at a time, as a word of each plane, for the usual sizes.
func unshuffle(dst, src []byte, size int) {
	const m8, m16, m32 = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	n, done := len(src)/size, 0
	plane := func(k int) []uint64 { return dense.View[uint64](src[k*n:][:n]) }
	out := dense.View[uint64](dst)
	switch size {
	case 2:
		p1 := plane(1)
		for i, a := range plane(0) {
			a, b := exchange(a, p1[i], m8, 8)
			a, b = exchange(a, b, m16, 16)
			o := out[2*i:][:2]
			o[0], o[1] = exchange(a, b, m32, 32)
		}
		done = n &^ 7
	case 4:
		p1, p2, p3 := plane(1), plane(2), plane(3)
		for i, a := range plane(0) {
			a, b := exchange(a, p1[i], m8, 8)
			c, d := exchange(p2[i], p3[i], m8, 8)
			a, c = exchange(a, c, m16, 16)
			b, d = exchange(b, d, m16, 16)
			o := out[4*i:][:4]
			o[0], o[2] = exchange(a, b, m32, 32)
			o[1], o[3] = exchange(c, d, m32, 32)
		}
		done = n &^ 7
	case 8:
		p1, p2, p3, p4, p5, p6, p7 := plane(1), plane(2), plane(3), plane(4), plane(5), plane(6), plane(7)
		for i, a := range plane(0) {
			a, b := exchange(a, p1[i], m8, 8)
			c, d := exchange(p2[i], p3[i], m8, 8)
			e, f := exchange(p4[i], p5[i], m8, 8)
			g, h := exchange(p6[i], p7[i], m8, 8)
			a, c = exchange(a, c, m16, 16)
			b, d = exchange(b, d, m16, 16)
			e, g = exchange(e, g, m16, 16)
			f, h = exchange(f, h, m16, 16)
			o := out[8*i:][:8]
			o[0], o[4] = exchange(a, e, m32, 32)
			o[1], o[5] = exchange(b, f, m32, 32)
			o[2], o[6] = exchange(c, g, m32, 32)
			o[3], o[7] = exchange(d, h, m32, 32)
		}
		done = n &^ 7
	}
	for k := 0; k < size && done < n; k++ {
		for i, b := range src[k*n:][done:n] {
			dst[(done+i)*size+k] = b
		}
	}
	copy(dst[n*size:], src[n*size:])
}

func shuffle(dst, src []byte, size int) {
	n := len(src) / size
	for k := range size {
		plane := dst[k*n:][:n]
		for i := range plane {
			plane[i] = src[i*size+k]
		}
	}
	copy(dst[n*size:], src[n*size:])
}

// unshuffleBits is unshuffle for planes of bits, in place. The number of elements is a multiple of 8.
func unshuffleBits(data, scratch []byte, size int) {
	n := len(data) / size
	for k := range size {
		unshuffle(scratch[k*n:][:n], data[k*n:][:n], 8)
	}
	words := dense.View[uint64](scratch[:n*size])
	for i, x := range words {
		t := (x ^ x>>7) & 0x00aa00aa00aa00aa
		x ^= t ^ t<<7
		t = (x ^ x>>14) & 0x0000cccc0000cccc
		x ^= t ^ t<<14
		t = (x ^ x>>28) & 0x00000000f0f0f0f0
		words[i] = x ^ t ^ t<<28
	}
	if size == 1 {
		copy(data, scratch)
	} else {
		unshuffle(data, scratch[:n*size], size)
	}
}

// Bitshuffle returns the step for HDF5's plugin of that name, given the filter's values.
func Bitshuffle(values []uint32) Step {
	values = append(values[:len(values):len(values)], 0, 0, 0, 0, 0)
	size, inner := int(values[2]), map[uint32]Step{2: lz4Block, 3: Zstd}[values[4]]
	return func(dst, src []byte) (_ []byte, err error) {
		if size == 0 || inner == nil && values[4] != 0 {
			return nil, fmt.Errorf("its bitshuffle filter has the unknown values %v", values[:5])
		}
		block := int(values[3])
		if inner == nil {
			dst = src
		} else if dst, block, src, err = framed(dst, src); err != nil {
			return nil, err
		} else {
			block /= size
		}
		if block == 0 {
			block = max(8192/size&^7, 128)
		}
		if block%8 != 0 {
			return nil, errDamaged
		}
		n := len(dst) / size &^ 7
		scratch := make([]byte, min(block, n)*size)
		for at := 0; at < n; at += block {
			out := dst[at*size : min(at+block, n)*size]
			if inner != nil {
				var packed []byte
				if packed, src, err = cut(src, binary.BigEndian); err != nil {
					return nil, err
				} else if err := fill(inner, out, packed); err != nil {
					return nil, err
				}
			}
			unshuffleBits(out, scratch, size)
		}
		if rest := dst[n*size:]; inner != nil && copy(rest, src) < len(rest) {
			return nil, errDamaged
		}
		return dst, nil
	}
}
