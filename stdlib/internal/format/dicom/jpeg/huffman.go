package jpeg

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// quickBits is the length of the codes that are looked up in one step, by a table that stays in the first cache.
const quickBits = 10

// A table holds a code. An entry has the length of a word and, in its low byte, the symbol.
type table struct {
	quick   [1 << quickBits]uint16 // by the next bits, or 0
	ends    []int                  // of each word, in order, as the next 16 bits
	entries []uint16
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
			if int(count) > len(symbols) || next+int(count)*span > 1<<16 {
				return errDamaged
			}
			for _, symbol := range symbols[:count] {
				entry := uint16(length)<<8 | uint16(symbol)
				for k := range span >> (16 - quickBits) {
					t.quick[next>>(16-quickBits)+k] = entry
				}
				next += span
				t.ends, t.entries = append(t.ends, next), append(t.entries, entry)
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
	at             int    // the next byte
	bits           uint64 // the next bits, from the top
	count, padding int
	damaged        bool
}

// fillPlain brings the count to 56 bits or more, and reports whether it could, which it cannot near a byte 0xff.
// Bits past the count are left set, which is harmless, since the same ones will be put there again.
func (r *bitReader) fillPlain() bool {
	if len(r.data) < r.at+8 {
		return false
	}
	word := binary.BigEndian.Uint64(r.data[r.at:])
	if (^word-0x0101010101010101)&word&0x8080808080808080 != 0 {
		return false
	}
	r.bits, r.at, r.count = r.bits|word>>(r.count&63), r.at+(63-r.count)>>3, r.count|56
	return true
}

// rest returns the data that has not been taken in.
func (r *bitReader) rest() []byte { return r.data[r.at:] }

func (r *bitReader) fill() {
	for ; r.count < 56; r.count += 8 {
		switch data := r.rest(); {
		case len(data) > 0 && data[0] != 0xff:
			r.bits |= uint64(data[0]) << (56 - r.count)
			r.at++
		case len(data) > 1 && data[1] == 0:
			r.bits |= 0xff << (56 - r.count)
			r.at += 2
		default:
			r.padding += 8
		}
	}
}

// restart passes the marker between two intervals.
func (r *bitReader) restart() {
	data := bytes.TrimLeft(r.rest(), "\xff")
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
	x := int(r.bits >> 1 >> ((63 - n) & 63))
	r.bits, r.count = r.bits<<(n&63), r.count-n
	return x
}

// symbol reads a word, and leaves at least 16 bits at hand.
func (r *bitReader) symbol(t *table) int {
	if r.count < 32 && !r.fillPlain() {
		r.fill()
	}
	entry := t.quick[r.bits>>(64-quickBits)]
	if entry == 0 {
		k, _ := slices.BinarySearch(t.ends, int(r.bits>>48)+1)
		if k == len(t.ends) {
			r.damaged = true
			return 0
		}
		entry = t.entries[k]
	}
	r.take(int(entry >> 8))
	return int(entry & 0xff)
}

// signed reads a number of so many bits, whose lower half stands for the negative ones.
func (r *bitReader) signed(size int) int {
	negative := ^(int(r.bits) >> 63)
	return r.take(size) - negative&(1<<(size&63)-1)
}

func (r *bitReader) difference(t *table) int {
	size := r.symbol(t)
	if size >= 16 {
		r.damaged = r.damaged || size > 16
		return 32768
	}
	return r.signed(size)
}
