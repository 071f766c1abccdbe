package hdf5

import (
	"math/bits"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// global returns an object of the global heap, which holds values of varying length.
func (f *File) global(address, index int) []byte {
	const what = "the global heap"
	objects := f.collections[address]
	if objects == nil {
		objects = map[int][]byte{}
		head := padded(8+f.lengths, 8)
		c := f.read(address, f.block(address, head, "GCOL", what).skip(4).length(), what).skip(head)
		for c.left() >= head {
			own, size := c.number(2), c.skip(6).length()
			if own == 0 {
				break // the rest is free
			}
			objects[own] = c.skip(head - 8 - f.lengths).bytes(size)
			c.skip(min(-size&7, c.left()))
		}
		f.collections[address] = objects
	}
	data, ok := objects[index]
	need(ok, what)
	return data
}

// A fractalHeap holds the links of a large group, or many or large attributes.
type fractalHeap struct {
	f                      *File
	offsetSize, lengthSize int // in an object's ID
	width, first, largest  int // the blocks in a row, and the sizes of the first and the largest that hold objects
	root, rows             int
	hugeIndex              int
	huge                   map[int][2]int // the address and the size of each object that lies outside the blocks
	read                   map[[2]int][]byte
}

const inFractalHeap = "a fractal heap"

func (f *File) fractalHeap(address int) *fractalHeap {
	if h := f.heaps[address]; h != nil {
		return h
	}
	c := f.block(address, 26+12*f.lengths+3*f.offsets, "FRHP", inFractalHeap)
	if c.skip(3).number(2) > 0 {
		check(tree.Unread("it has a compressed group, which is not read; copy it with h5repack"))
	}
	managed := c.verify().skip(1).number(4)
	h := &fractalHeap{f: f, hugeIndex: c.skip(f.lengths).address(), read: map[[2]int][]byte{}}
	h.width, h.first, h.largest = c.skip(9*f.lengths+f.offsets).number(2), c.length(), c.length()
	h.offsetSize, h.lengthSize = (c.number(2)+7)/8, min(bytesFor(h.largest-1), bytesFor(managed))
	h.root, h.rows = c.skip(2).address(), c.number(2)
	need(h.width > 0 && h.first > 0 && h.first <= h.largest && h.largest < 1<<40 && h.offsetSize <= 8, inFractalHeap)
	f.heaps[address] = h
	return h
}

// bytes reads a part of the heap once, however many objects share it.
func (h *fractalHeap) bytes(address, n int) []byte {
	key := [2]int{address, n}
	if h.read[key] == nil {
		h.read[key] = h.f.read(address, n, inFractalHeap).data
	}
	return h.read[key]
}

func (h *fractalHeap) object(id []byte) []byte {
	const huge, tiny = 1, 2
	f := h.f
	c := f.over(id, inFractalHeap)
	switch head := c.number(1); {
	case head>>4 == tiny:
		return c.bytes(head&15 + 1)
	case head>>4 == huge && c.left() >= f.offsets+f.lengths:
		return h.bytes(c.address(), c.length())
	case head>>4 == huge:
		if h.huge == nil {
			h.huge = map[int][2]int{}
			f.btree2(h.hugeIndex, func(record *cursor) {
				place := [2]int{record.address(), record.length()}
				h.huge[record.length()] = place
			})
		}
		place := h.huge[c.number(c.left())]
		return h.bytes(place[0], place[1])
	}
	offset, size, address := c.number(h.offsetSize), c.number(h.lengthSize), h.root
	for indirect := h.rows > 0; indirect; {
		// The first two rows have blocks of the first size, and each further row doubles it.
		row := bits.Len(uint(offset / (h.width * h.first)))
		block := h.first << max(row-1, 0)
		if row > 0 {
			offset -= h.width * block
		}
		entry := row*h.width + offset/block
		need(address != nowhere, inFractalHeap)
		address = f.over(h.bytes(address+5+f.offsets+h.offsetSize+entry*f.offsets, f.offsets), inFractalHeap).address()
		offset, indirect = offset%block, block > h.largest
	}
	need(address != nowhere, inFractalHeap)
	return h.bytes(address+offset, size)
}
