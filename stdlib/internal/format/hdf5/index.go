package hdf5

import (
	"math/bits"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A storedChunk says where a chunk is, and which filters passed it over.
type storedChunk struct{ address, size, skipped int }

// A chunkIndex finds the chunks of a dataset.
type chunkIndex struct {
	chunk, counts, strides []int
	bytes                  int  // of a chunk
	plainEdges             bool // the chunks at the far faces are not filtered
	stored                 map[int]storedChunk
}

const inIndex = "the index of a dataset's chunks"

func (x *chunkIndex) add(index []int, s storedChunk) {
	for axis, i := range index {
		if i >= x.counts[axis] {
			return // the dataset has shrunk
		}
	}
	if s.address != nowhere {
		x.stored[chunks.Offset(index, x.strides)] = s
	}
}

// entry reads the address of a chunk, and its size and filters if there is room for them before the last so many bytes.
func (x *chunkIndex) entry(c *cursor, after int) storedChunk {
	s := storedChunk{c.address(), x.bytes, 0}
	if c.left() > after {
		s.size, s.skipped = c.number(c.left()-after-4), c.number(4)
	}
	return s
}

func (d *Dataset) newIndex(c *cursor, rank, width int) *chunkIndex {
	need(rank == len(d.space)+1, inIndex)
	x := &chunkIndex{stored: map[int]storedChunk{}}
	for range rank {
		x.chunk = append(x.chunk, c.number(width))
	}
	need(!slices.Contains(x.chunk, 0), inIndex)
	x.chunk[rank-1] = d.element.size
	x.bytes, x.chunk = int(must(input.Product(x.chunk...))), x.chunk[:rank-1]
	x.counts = chunks.Cover(d.space, x.chunk)
	x.strides = chunks.Strides(x.counts, nil)
	return x
}

// oldIndex reads a B-tree of version 1, given a cursor at the shape of the chunks.
func (d *Dataset) oldIndex(c *cursor, rank, address int) *chunkIndex {
	x, index := d.newIndex(c, rank, 4), make([]int, len(d.space))
	if address == nowhere {
		return x
	}
	d.f.btree1(address, 8+8*rank, func(key *cursor, address int) {
		s := storedChunk{address, key.number(4), key.number(4)}
		for axis, n := range x.chunk {
			offset := key.number(8)
			need(offset%n == 0, inIndex)
			index[axis] = offset / n
		}
		x.add(index, s)
	})
	return x
}

// modernIndex reads the index of a layout of version 4.
func (d *Dataset) modernIndex(c *cursor) *chunkIndex {
	const single, implicit, fixedArray, extensibleArray, btree = 1, 2, 3, 4, 5
	flags := c.number(1)
	x, kind := d.newIndex(c, c.number(1), c.number(1)), c.number(1)
	only := storedChunk{size: x.bytes}
	if x.plainEdges = flags&1 != 0; kind == single && flags&2 != 0 {
		only.size, only.skipped = c.length(), c.number(4)
	}
	address := c.skip(map[int]int{fixedArray: 1, extensibleArray: 5, btree: 6}[kind]).address()
	if address == nowhere || slices.Contains(d.space, 0) {
		return x
	}
	switch kind {
	case single:
		only.address = address
		x.add(make([]int, len(d.space)), only)
	case implicit:
		order, counts := d.numbering(x)
		need(must(input.Product(append(counts, x.bytes)...)) <= d.f.Size && slices.IsSorted(order), inIndex)
		check(input.Check(64 * int64(chunks.Count(counts))))
		for n := range chunks.Count(counts) {
			x.add(chunks.Index(n, counts), storedChunk{address + n*x.bytes, x.bytes, 0})
		}
	case fixedArray, extensibleArray:
		order, counts := d.numbering(x)
		index := make([]int, len(order))
		visit := func(n int, c *cursor) {
			for k := len(order) - 1; k > 0; k-- {
				index[order[k]], n = n%counts[k], n/counts[k]
			}
			index[order[0]] = n
			x.add(index, x.entry(c, 0))
		}
		if need(len(order) > 0, inIndex); kind == fixedArray {
			d.f.fixedArray(address, visit)
		} else {
			d.f.extensibleArray(address, visit)
		}
	case btree:
		index := make([]int, len(d.space))
		d.f.btree2(address, func(c *cursor) {
			s := x.entry(c, 8*len(index))
			for axis := range index {
				index[axis] = c.number(8)
			}
			x.add(index, s)
		})
	default:
		need(false, inIndex)
	}
	return x
}

// numbering returns the order of the axes in which arrays number chunks, and how many there may ever be along each.
// An axis without a limit is the slowest.
func (d *Dataset) numbering(x *chunkIndex) (order, counts []int) {
	order, limits := dense.InOrder(len(d.space)), slices.Clone(d.limits)
	if axis := slices.Index(limits, nowhere); axis >= 0 {
		order, limits[axis] = slices.Insert(slices.Delete(order, axis, axis+1), 0, axis), d.space[axis]
	}
	for axis, n := range limits {
		need(n >= d.space[axis], inIndex)
	}
	return order, chunks.Pick(chunks.Cover(limits, x.chunk), order)
}

// An entries reads the blocks of a fixed or an extensible array.
type entries struct {
	f          *File
	size, page int // the bytes in an entry, and the entries in a page
	visit      func(n int, entry *cursor)
}

func (e entries) run(c *cursor, first, count int) {
	for n := range count {
		e.visit(first+n, e.f.over(c.bytes(e.size), inIndex))
	}
}

// pages reads count entries. Bit number bit of written says whether the first page exists, and so on.
func (e entries) pages(address, first, count int, written []byte, bit int) {
	for n := 0; n < count; n, bit = n+e.page, bit+1 {
		if length := min(e.page, count-n); written[bit/8]<<(bit%8)&0x80 != 0 {
			e.run(e.f.read(address, length*e.size+4, inIndex).verify(), first+n, length)
		}
		address += e.page*e.size + 4
	}
}

func (f *File) fixedArray(header int, visit func(int, *cursor)) {
	c := f.block(header, 12+f.lengths+f.offsets, "FAHD", inIndex).verify().skip(2)
	e := entries{f, c.number(1), 1 << min(c.number(1), 32), visit}
	count, address, prefix := c.length(), c.address(), 6+f.offsets
	need(e.size >= f.offsets && int64(count) <= f.Size<<13, inIndex)
	if address == nowhere {
		return
	} else if count <= e.page {
		e.run(f.block(address, prefix+count*e.size+4, "FADB", inIndex).verify().skip(prefix-4), 0, count)
		return
	}
	size := prefix + ((count+e.page-1)/e.page+7)/8 + 4
	e.pages(address+size, 0, count, f.block(address, size, "FADB", inIndex).verify().data[prefix:], 0)
}

// extensibleArray reads an index block, with a few entries and pointers to data blocks, and then ever larger super blocks of those.
func (f *File) extensibleArray(header int, visit func(int, *cursor)) {
	c := f.block(header, 16+6*f.lengths+f.offsets, "EAHD", inIndex).verify().skip(2)
	size, indexBits, own, smallest, fewest := c.number(1), c.number(1), c.number(1), c.number(1), c.number(1)
	e := entries{f, size, 1 << min(c.number(1), 32), visit}
	address, prefix, offsetSize := c.skip(6*f.lengths).address(), 6+f.offsets, (indexBits+7)/8
	supers, direct := indexBits+2-bits.Len(uint(smallest)), 2*(bits.Len(uint(fewest))-1)
	need(size >= f.offsets && smallest > 0 && fewest > 0 && indexBits <= 64 && supers >= direct, inIndex)
	if address == nowhere {
		return
	}
	c = f.block(address, prefix+own*size+(2*(fewest-1)+supers-direct)*f.offsets+4, "EAIB", inIndex).verify().skip(prefix - 4)
	e.run(c, 0, own)
	for super, first := 0, own; super < min(supers, 48); super++ {
		blocks, count, pointers := 1<<(super/2), smallest<<((super+1)/2), c
		pages := count / e.page
		var written []byte
		if count <= e.page {
			pages = 0
		}
		if super >= direct {
			if address = c.address(); address == nowhere {
				first += blocks * count
				continue
			}
			bitmap := blocks * ((pages + 7) / 8)
			pointers = f.block(address, prefix+offsetSize+bitmap+blocks*f.offsets+4, "EASB", inIndex).verify().skip(prefix - 4 + offsetSize)
			written = pointers.bytes(bitmap)
		}
		for block := range blocks {
			if address := pointers.address(); address != nowhere && pages > 0 {
				need(written != nil && count%e.page == 0, inIndex)
				e.pages(address+prefix+offsetSize+4, first, count, written, block*pages)
			} else if address != nowhere {
				e.run(f.block(address, prefix+offsetSize+count*size+4, "EADB", inIndex).verify().skip(prefix-4+offsetSize), first, count)
			}
			first += count
		}
	}
}
