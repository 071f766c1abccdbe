// Package chunks reads an array that is stored as a grid of chunks as if it were one run of bytes, on all cores.
package chunks

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A Grid describes an array of chunks. Those at its far faces are stored whole.
type Grid struct {
	Shape, Chunk []int
	Order        []int  // of the axes within a chunk, slowest first; nil is their own
	Fill         []byte // the element of which a missing chunk is made

	// Load returns the chunk at an index of the grid, or nil if it is missing. Many goroutines call it at once.
	Load func(index []int, b *codec.Buffers) ([]byte, error)

	// Holds reports whether the storage has so many bytes.
	Holds func(bytes int64) bool

	// Check, if it is set, is asked after each read whether that is to be trusted.
	Check func() error
}

// Permuted returns the grid with its axes in the given order.
func (g Grid) Permuted(axes []int) Grid {
	p, back := g, make([]int, len(axes))
	for to, from := range axes {
		back[from] = to
	}
	p.Shape, p.Chunk, p.Order = Pick(g.Shape, axes), Pick(g.Chunk, axes), back
	if g.Order != nil {
		p.Order = Pick(back, g.Order)
	}
	p.Load = func(index []int, b *codec.Buffers) ([]byte, error) { return g.Load(Pick(index, back), b) }
	return p
}

// thickened joins chunks along the last axis where that is their slowest, as in MATLAB's files, until their rows fill
// a cache line or two, or they have about so many bytes. Otherwise each element would go to a line of its own.
func (g Grid) thickened(most int) Grid {
	last, size := len(g.Shape)-1, len(g.Fill)
	bytes, counts := Count(g.Chunk)*size, Cover(g.Shape, g.Chunk)
	k := min(128/size/g.Chunk[last], most/bytes, counts[last])
	if last == 0 || g.Order == nil || g.Order[0] != last || k < 2 {
		return g
	}
	thick := g
	thick.Chunk = append(slices.Clone(g.Chunk[:last]), k*g.Chunk[last])
	thick.Load = func(index []int, b *codec.Buffers) ([]byte, error) {
		joined, err := b.Apart(int64(k * bytes))
		index = append(slices.Clone(index[:last]), k*index[last])
		for n := 0; n < k && index[last] < counts[last] && err == nil; n++ {
			var data []byte
			if data, err = g.Load(index, b); data == nil {
				Copy(View{joined[n*bytes:], []int{1}}, View{g.Fill, []int{0}}, []int{bytes / size}, size)
			}
			copy(joined[n*bytes:], data)
			index[last]++
		}
		return joined, err
	}
	return thick
}

// Pick returns the items at the given places.
func Pick[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

// A Body reads a grid in row-major order. A chunk that one read uses only in part is kept for the next, so that
// reading in slabs decodes each chunk once.
type Body struct {
	Grid
	given                  Grid  // before its chunks were joined
	size                   int   // of an element
	strides, inner, stored []int // of the array, of a kept chunk, and of a chunk as it is loaded
	kept                   keeper
	buffers                chan *codec.Buffers
}

// Open returns the body of a grid, or an error if its shapes are absurd.
func Open(g Grid) (*Body, error) {
	if len(g.Chunk) != len(g.Shape) || len(g.Shape) > dense.MostAxes || slices.ContainsFunc(g.Chunk, func(n int) bool { return n < 1 }) {
		return nil, fmt.Errorf("it has chunks of the shape %v for the shape %v", g.Chunk[:min(len(g.Chunk), dense.MostAxes)], g.Shape[:min(len(g.Shape), dense.MostAxes)])
	} else if len(g.Shape) == 0 {
		load := g.Load
		g.Shape, g.Chunk, g.Order = []int{1}, []int{1}, nil
		g.Load = func(_ []int, b *codec.Buffers) ([]byte, error) { return load(nil, b) }
	}
	if _, err := input.Product(append([]int{len(g.Fill)}, g.Shape...)...); err != nil {
		return nil, err
	}
	if _, err := input.Product(append([]int{len(g.Fill)}, g.Chunk...)...); err != nil {
		return nil, err
	}
	b := &Body{given: g, size: len(g.Fill), strides: Strides(g.Shape, nil)}
	b.Confine(0, "")
	return b, nil
}

// Confine bounds the memory for chunks, as far as one at a time allows. What is kept beyond that goes to a nameless
// file in the folder scratch. For 0 it is an eighth of the limit on reading. It is called before any read.
func (b *Body) Confine(bytes int, scratch string) {
	if bytes == 0 {
		bytes = int(input.Limit() / 8)
	}
	b.Grid = b.given.thickened(min(bytes/16, 16<<20))
	b.kept.bytes, b.inner, b.stored = Count(b.Chunk)*b.size, Strides(b.Chunk, nil), Strides(b.Chunk, b.Order)
	const perWorker = 3 // chunks
	workers := max(min(bytes/2/perWorker/b.kept.bytes, parallel.Workers()), 1)
	b.kept.room, b.kept.scratch, b.buffers = bytes/b.kept.bytes-workers*perWorker, scratch, make(chan *codec.Buffers, workers)
	for range workers {
		b.buffers <- new(codec.Buffers)
	}
}

// CheckExpansion refuses a grid whose storage is far too small for it, unless a pass over it is quick anyway.
func (b *Body) CheckExpansion() error {
	const harmless = 1 << 18
	size, count := int64(Count(b.Shape)*b.size), Count(Cover(b.Shape, b.given.Chunk))
	if count > harmless && !b.Holds(int64(count)) {
		return fmt.Errorf("it claims %d chunks, and stores next to none of them; read it slab by slab", count)
	} else if size = max(size, int64(min(float64(count)*float64(Count(b.given.Chunk)*b.size), 1<<60))/8); !b.Holds(size / input.DeflateRatio) {
		return input.Check(size)
	}
	return nil
}

// Close gives up the chunks that are kept.
func (b *Body) Close() error { return b.kept.close() }

// ReadAt reads whole elements. Only one goroutine may call it at a time.
func (b *Body) ReadAt(p []byte, offset int64) (int, error) {
	at, end := int(offset)/b.size, (int(offset)+len(p))/b.size
	if at < 0 || end > Count(b.Shape) {
		return 0, io.EOF
	}
	b.kept.dropOutside(at, end)
	for rest := p; at < end; {
		// The longest run from here that is a box: some steps along one axis, with all of the faster ones.
		axis := slices.IndexFunc(b.strides, func(stride int) bool { return at%stride == 0 && stride <= end-at })
		lo := Index(at, b.Shape)
		box := slices.Concat(slices.Repeat([]int{1}, axis), b.Shape[axis:])
		box[axis] = min(b.Shape[axis]-lo[axis], (end-at)/b.strides[axis])
		if err := b.read(rest, lo, box); err != nil {
			return 0, err
		}
		at, rest = at+Count(box), rest[Count(box)*b.size:]
	}
	if b.Check != nil {
		return len(p), b.Check()
	}
	return len(p), nil
}

// read fills dst with the box that starts at lo.
func (b *Body) read(dst []byte, lo, box []int) error {
	first, counts := make([]int, len(lo)), make([]int, len(lo))
	for axis, n := range b.Chunk {
		first[axis] = lo[axis] / n
		counts[axis] = (lo[axis]+box[axis]-1)/n + 1 - first[axis]
	}
	// Where rows of chunks are many, each goroutine takes a whole one, so that no two fault in the same page.
	var failure atomic.Pointer[error]
	total, batch := Count(counts), max(1<<16/b.kept.bytes, 1)
	if row := counts[len(counts)-1]; total/row >= 8*cap(b.buffers) {
		batch = max(batch, row)
	}
	parallel.For(total, batch, func(from, to int) {
		buffers := <-b.buffers
		defer func() { b.buffers <- buffers }()
		for n := from; n < to && failure.Load() == nil; n++ {
			index := Index(n, counts)
			for axis := range index {
				index[axis] += first[axis]
			}
			if err := b.readChunk(dst, lo, box, index, buffers); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// readChunk copies what one chunk has of a box.
func (b *Body) readChunk(dst []byte, lo, box, index []int, buffers *codec.Buffers) error {
	var (
		room                 [3][dense.MostAxes]int
		valid, within, part  = room[0][:len(lo)], room[1][:len(lo)], room[2][:len(lo)]
		start, last, inWhole int
	)
	for axis, n := range b.Chunk {
		corner := index[axis] * n
		from := max(corner, lo[axis])
		valid[axis], within[axis], part[axis] = min(n, b.Shape[axis]-corner), from-corner, min(corner+n, lo[axis]+box[axis])-from
		start, last = start+corner*b.strides[axis], last+(corner+valid[axis]-1)*b.strides[axis]
		inWhole += (from - lo[axis]) * b.strides[axis]
	}
	to := View{dst[inWhole*b.size:], b.strides}
	if c := b.kept.find(start); c != nil {
		n := Offset(part, b.inner) - Offset(slices.Repeat([]int{1}, len(part)), b.inner) + 1
		data, err := b.kept.read(c, Offset(within, b.inner)*b.size, n*b.size, buffers)
		if err == nil {
			Copy(to, View{data, b.inner}, part, b.size)
		}
		return err
	}
	data, err := b.Load(index, buffers)
	switch {
	case err != nil:
		return err
	case data == nil:
		Copy(to, View{b.Fill, make([]int, len(part))}, part, b.size)
		return nil
	case len(data) != b.kept.bytes:
		return errors.New("a chunk has the wrong size")
	}
	Copy(to, View{data[Offset(within, b.stored)*b.size:], b.stored}, part, b.size)
	if slices.Equal(part, valid) {
		return nil
	}
	return b.kept.add(start, last, buffers, func(kept []byte) { Copy(View{kept, b.inner}, View{data, b.stored}, valid, b.size) })
}
