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
	if lo >= hi {
		return
	}
	var value uint32
	if set {
		value = ^value
	}
	words := m.Row(y)[1+lo/32 : 1+(hi+31)/32]
	first, last := words[0], words[len(words)-1]
	for i := range words {
		words[i] = value
	}
	words[0] ^= (first ^ value) &^ (^uint32(0) << (lo & 31))
	words[len(words)-1] ^= (last ^ value) &^ (^uint32(0) >> (-hi & 31))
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
		first := len(found)
		var open, flip uint32 // open is all ones within a run
		if !set {
			flip = ^flip
		}
		for i, word := range m.Row(y)[1:][:(m.Size.X+31)/32] {
			if word ^= flip; word == open {
				continue
			}
			for edges := word ^ (word<<1 | open&1); edges != 0; edges &= edges - 1 {
				if at := int32(32*i + bits.TrailingZeros32(edges)); int(at) >= m.Size.X {
					break
				} else if open = ^open; open != 0 {
					found = append(found, Run{Lo: at})
				} else {
					found[len(found)-1].Hi = at
				}
			}
		}
		if open != 0 {
			found[len(found)-1].Hi = int32(m.Size.X)
		}
		rows[y] = found[first:]
	}
	return rows
}

// Erode returns the pixels that lie in the runs together with all up to reach away each way.
func Erode(rows [][]Run, size, reach image.Point) Mask {
	out, height := New(size), 2*reach.Y+1
	if height > size.Y {
		return out
	}
	for y, row := range rows {
		for _, r := range row {
			out.Fill(y, int(r.Lo)+reach.X, int(r.Hi)-reach.X, true)
		}
	}
	// Each row comes to stand for itself and ever more of those below it, and is then moved to their middle.
	words, pitch := out.Words, Pitch(size.X)
	for covered := 1; covered < height; {
		more := min(covered, height-covered)
		below := words[more*pitch:]
		words, covered = words[:len(below)], covered+more
		for i, word := range below {
			words[i] &= word
		}
	}
	copy(out.Words[reach.Y*pitch:], words)
	clear(out.Words[:reach.Y*pitch])
	clear(out.Words[reach.Y*pitch+len(words):])
	return out
}
