// Package bitmask labels and erodes masks on the CPU, as runs of pixels and as bits.
package bitmask

import (
	"image"
	"math/bits"
)

// A Mask has a bit for each pixel. Pixel x of a row is its bit x + 32, so a row starts with a word of zeros, and it
// ends with two more: a pixel's neighbours can be read without a test.
type Mask struct {
	Size  image.Point
	Words []uint32
}

// Pitch returns the words in a row.
func Pitch(width int) int { return (width+31)/32 + 3 }

// New returns a mask that is clear.
func New(size image.Point) Mask { return Mask{size, make([]uint32, size.Y*Pitch(size.X))} }

// Row returns the words of a row.
func (m Mask) Row(y int) []uint32 { return m.Words[y*Pitch(m.Size.X):][:Pitch(m.Size.X)] }

// At reports whether a pixel is set.
func (m Mask) At(x, y int) bool { return m.Row(y)[1+x/32]>>(x%32)&1 != 0 }

// Count returns how many pixels are set.
func (m Mask) Count() (n int) {
	for _, word := range m.Words {
		n += bits.OnesCount32(word)
	}
	return n
}

// Bytes returns the pixels as 0 and 1.
func (m Mask) Bytes() []byte {
	out := make([]byte, m.Size.X*m.Size.Y)
	for y, row := range m.Runs(true) {
		for _, r := range row {
			for x := r.Lo; x < r.Hi; x++ {
				out[y*m.Size.X+int(x)] = 1
			}
		}
	}
	return out
}

// Fill sets or clears the pixels of row y from lo up to hi.
func (m Mask) Fill(y, lo, hi int, set bool) {
	for x, row := lo, m.Row(y); x < hi; x = x&^31 + 32 {
		part := ^uint32(0) >> max(32-(hi-x), 0) << (x % 32)
		if row[1+x/32] &^= part; set {
			row[1+x/32] |= part
		}
	}
}

// Add sets the runs of the parts that are wanted.
func (m Mask) Add(rows [][]Run, wanted func(part int32) bool) {
	for y, row := range rows {
		for _, r := range row {
			if wanted(r.Part) {
				m.Fill(y, int(r.Lo), int(r.Hi), true)
			}
		}
	}
}

// Runs returns for each row its longest runs of pixels that are set, or of those that are not.
func (m Mask) Runs(set bool) [][]Run {
	rows, found := make([][]Run, m.Size.Y), make([]Run, 0, 2*m.Size.Y)
	for y := range rows {
		row, first := m.Row(y)[1:], len(found)
		next := func(x int, set bool) int {
			for ; x < m.Size.X; x = x&^31 + 32 {
				word := row[x/32]
				if !set {
					word = ^word
				}
				if word >>= x % 32; word != 0 {
					return min(x+bits.TrailingZeros32(word), m.Size.X)
				}
			}
			return m.Size.X
		}
		for x := next(0, set); x < m.Size.X; {
			end := next(x, !set)
			found, x = append(found, Run{Lo: int32(x), Hi: int32(end)}), next(end, set)
		}
		rows[y] = found[first:]
	}
	return rows
}

// Erode returns the pixels that lie in the runs together with all up to reach away each way.
func Erode(rows [][]Run, size, reach image.Point) Mask {
	narrow, out := New(size), New(size)
	for y, row := range rows {
		for _, r := range row {
			narrow.Fill(y, int(r.Lo)+reach.X, int(r.Hi)-reach.X, true)
		}
	}
	for y := range size.Y {
		if first, last := max(y-reach.Y, 0), min(y+reach.Y, size.Y-1); last-first == 2*reach.Y {
			row := out.Row(y)
			copy(row, narrow.Row(first))
			for other := first + 1; other <= last; other++ {
				for i, word := range narrow.Row(other) {
					row[i] &= word
				}
			}
		}
	}
	return out
}
