package jpeg

import (
	"bytes"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A table maps the next 16 bits to the length of their code and, in the low byte, its symbol.
type table [1 << 16]uint16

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
		d.tables[s[0]>>4&1][s[0]&3], s = t, symbols
	}
	return nil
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

// restart passes the marker between two intervals.
func (r *bitReader) restart() {
	data := bytes.TrimLeft(r.data, "\xff")
	if len(data) == 0 || data[0]&^7 != restart0 {
		r.damaged = true
		return
	}
	*r = bitReader{data: data[1:], damaged: r.err() != nil}
}

func (r *bitReader) err() error {
	if r.count < r.padding {
		return input.ErrCutOff
	} else if r.damaged {
		return errDamaged
	}
	return nil
}

func (r *bitReader) take(n int) int {
	x := int(r.bits >> (64 - n))
	r.bits, r.count = r.bits<<n, r.count-n
	return x
}

// symbol reads a code, and leaves at least 16 bits at hand.
func (r *bitReader) symbol(t *table) int {
	if r.count < 32 {
		r.fill()
	}
	entry := t[r.bits>>48]
	r.take(int(entry >> 8))
	r.damaged = r.damaged || entry == 0
	return int(entry & 0xff)
}

// signed reads a number of so many bits, whose lower half stands for the negative ones.
func (r *bitReader) signed(size int) int {
	x := r.take(size)
	if size > 0 && x < 1<<(size-1) {
		x -= 1<<size - 1
	}
	return x
}

func (r *bitReader) difference(t *table) int {
	size := r.symbol(t)
	if size >= 16 {
		r.damaged = r.damaged || size > 16
		return 32768
	}
	return r.signed(size)
}
