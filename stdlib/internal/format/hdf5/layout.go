package hdf5

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

const (
	layoutCompact = iota
	layoutContiguous
	layoutChunked
)

// repack is the advice for what is stored in a way that is not read.
const repack = "copy it with h5repack -f NONE -l CONTI IN OUT"

// readLayout finds the elements: in memory, in an index of chunks, or in one run at the address that it returns.
func (d *Dataset) readLayout() (address int) {
	if d.object == nil || d.index != nil {
		return nowhere
	} else if _, ok := d.object.find(msgExternalFiles); ok {
		check(tree.Unread("its values lie in raw files beside it, which are not read; " + repack))
	}
	c := d.object.message(msgLayout, "the layout of a dataset")
	version, rank := c.number(1), 0
	if version < 3 {
		rank = c.number(1)
	}
	class := c.number(1)
	if version < 3 {
		c.skip(5)
	}
	switch {
	case class == layoutCompact && version < 3:
		d.compact = c.bytes(c.skip(4 * rank).number(4))
	case class == layoutCompact:
		d.compact = c.bytes(c.number(2))
	case class == layoutContiguous:
		return c.address()
	case class != layoutChunked:
		check(tree.Unread("it is a virtual dataset, which is not read; read its sources, or " + repack))
	case version < 3:
		d.index = d.oldIndex(c, rank, c.address())
	case version == 3:
		d.index = d.oldIndex(c, c.number(1), c.address())
	default:
		d.index = d.modernIndex(c)
	}
	return nowhere
}

// fill returns the element that stands for what was never written, or nil for zeros.
func (d *Dataset) fill() []byte {
	const what = "a fill value"
	if d.object == nil {
		return nil
	}
	c := d.object.message(msgFill, what)
	if c == nil {
		c = d.object.message(msgOldFill, what)
	} else if version := c.number(1); version < 3 && c.skip(2).number(1) == 0 || version >= 3 && c.number(1)&32 == 0 {
		return nil
	}
	if c == nil || c.left() < 4 || c.number(4) != d.element.size {
		return nil
	}
	return bytes.Clone(c.bytes(d.element.size))
}

// filters returns the steps that undo the dataset's filters, in the order in which those were applied.
func (d *Dataset) filters() (steps []codec.Step) {
	c := d.object.message(msgFilters, "the filters of a dataset")
	if c == nil {
		return nil
	}
	old, count := c.number(1) == 1, c.number(1)
	if need(count <= 32, c.what); old {
		c.skip(6)
	}
	for range count {
		id, nameSize := c.number(2), 0
		if old || id >= 256 {
			nameSize = c.number(2)
		}
		values := make([]uint32, c.skip(2).number(2))
		name, _, _ := bytes.Cut(c.bytes(nameSize), []byte{0})
		for i := range values {
			values[i] = uint32(c.number(4))
		}
		if old {
			c.skip(len(values) % 2 * 4)
		}
		step := map[int]codec.Step{
			1: codec.Zlib, 2: codec.Unshuffle(int(append(values, 0)[0])), 3: codec.Fletcher32, 4: codec.SZIP(values), 5: codec.NBit(values),
			6: codec.ScaleOffset(values), 307: codec.Stream(input.Bzip2), 32000: codec.LZF, 32001: codec.Blosc, 32004: codec.FramedLZ4,
			32008: codec.Bitshuffle(values), 32015: codec.Zstd,
		}[id]
		if step == nil {
			check(tree.Unread(fmt.Sprintf("it needs the filter %d %.40q, which is not read; where its plugin is installed, %s", id, name, repack)))
		}
		steps = append(steps, step)
	}
	return steps
}

// grid returns the dataset as chunks of the values of a size that decode makes of elements. If the elements
// lie in one run of the file, it also returns their address.
func (d *Dataset) grid(size int, decode func(elements []byte, b *codec.Buffers) []byte) (g chunks.Grid, address int) {
	total := must(input.Product(append([]int{d.element.size}, d.space...)...))
	address = d.readLayout()
	g = chunks.Grid{Shape: d.Shape, Fill: make([]byte, size), Holds: func(n int64) bool { return n <= d.f.Size }}
	var load func(index []int, b *codec.Buffers) []byte
	switch {
	case d.index != nil:
		g.Chunk, load = d.index.chunk, d.loadChunks(d.filters())
	case d.compact != nil:
		need(total <= int64(len(d.compact)), "a small dataset or an attribute")
		g.Chunk, load = d.loadRuns(bytes.NewReader(d.compact))
	case address != nowhere:
		need(total == 0 || total <= d.f.Size-d.f.base-int64(address), "a dataset, which is larger than the file")
		g.Chunk, load = d.loadRuns(d.f.From(d.f.base + int64(address)))
	default:
		g.Chunk, _ = d.loadRuns(nil)
		load = func([]int, *codec.Buffers) []byte { return nil }
	}
	fill, count := d.fill(), chunks.Count(g.Chunk)
	if !slices.ContainsFunc(fill, func(b byte) bool { return b != 0 }) {
		fill = nil
	} else if value := decode(bytes.Clone(fill), new(codec.Buffers)); len(value) == size {
		g.Fill, fill = value, nil
	}
	g.Chunk = slices.Concat(g.Chunk, d.Shape[len(d.space):])
	g.Load = func(index []int, b *codec.Buffers) (_ []byte, err error) {
		defer catch(&err)
		elements := load(index[:len(d.space)], b)
		if elements == nil && fill != nil { // an element is several values
			check(input.Check(int64(count * len(fill))))
			elements = bytes.Repeat(fill, count)
		} else if elements == nil {
			return nil, nil
		}
		return decode(elements, b), nil
	}
	return g, address
}

func (d *Dataset) loadChunks(filters []codec.Step) func([]int, *codec.Buffers) []byte {
	x := d.index
	return func(index []int, b *codec.Buffers) []byte {
		s, ok := x.stored[chunks.Offset(index, x.strides)]
		if !ok {
			return nil
		}
		for axis, i := range index {
			if x.plainEdges && (i+1)*x.chunk[axis] > d.space[axis] {
				s.skipped = -1
			}
		}
		steps := make([]codec.Step, 0, 4)
		for k, step := range slices.Backward(filters) {
			if s.skipped>>k&1 == 0 {
				steps = append(steps, step)
			}
		}
		return must(b.Decode(io.NewSectionReader(d.f, d.f.base+int64(s.address), int64(s.size)), steps, int64(x.bytes)))
	}
}

func (d *Dataset) loadRuns(r io.ReaderAt) (chunk []int, load func([]int, *codec.Buffers) []byte) {
	g := chunks.Runs(r, d.space, d.element.size)
	return g.Chunk, func(index []int, b *codec.Buffers) []byte { return must(g.Load(index, b)) }
}

// A run is values that lie in the file as they do in memory.
type run struct {
	from io.ReaderAt
	size int64
}

func (r run) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > r.size {
		return 0, io.EOF
	}
	var failure atomic.Pointer[error]
	parallel.For(len(p), 4<<20, func(lo, hi int) {
		if _, err := r.from.ReadAt(p[lo:hi], offset+int64(lo)); err != nil {
			failure.Store(&err)
		}
	})
	if err := failure.Load(); err != nil {
		return 0, *err
	}
	return len(p), nil
}
