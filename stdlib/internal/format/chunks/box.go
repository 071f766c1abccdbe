package chunks

import (
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// A View is the elements of an array from some index on.
type View struct {
	Data    []byte
	Strides []int // in elements
}

// Strides returns those of an array whose axes are stored in the given order, slowest first. Nil is their own order.
func Strides(shape, order []int) []int {
	if order == nil {
		order = dense.InOrder(len(shape))
	}
	strides, stride := make([]int, len(shape)), 1
	for _, axis := range slices.Backward(order) {
		strides[axis], stride = stride, stride*shape[axis]
	}
	return strides
}

// Count returns the number of elements in a shape that is known not to be absurd.
func Count(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// Cover returns how many chunks cover a shape along each axis.
func Cover(shape, chunk []int) []int {
	counts := make([]int, len(shape))
	for axis, n := range shape {
		counts[axis] = (n + chunk[axis] - 1) / chunk[axis]
	}
	return counts
}

// Index returns the index of the nth element of a shape.
func Index(n int, shape []int) []int {
	index := make([]int, len(shape))
	for axis, length := range slices.Backward(shape) {
		index[axis], n = n%length, n/length
	}
	return index
}

// Offset returns how many elements lie before an index.
func Offset(index, strides []int) (n int) {
	for axis, i := range index {
		n += i * strides[axis]
	}
	return n
}

// A span is an axis of a copy.
type span struct{ n, to, from int }

// Copy copies a box of elements of a size. The last stride of dst is 1.
func Copy(dst, src View, box []int, size int) {
	spans := make([]span, 0, len(box)+2)
	for axis, n := range box {
		s := span{n, dst.Strides[axis], src.Strides[axis]}
		if last := len(spans) - 1; last >= 0 && spans[last].to == n*s.to && spans[last].from == n*s.from {
			spans[last] = span{spans[last].n * n, s.to, s.from}
		} else if n != 1 {
			spans = append(spans, s)
		}
	}
	for len(spans) < 2 {
		spans = slices.Insert(spans, 0, span{1, 1, 1})
	}
	// The two innermost loops are over the axes that are fastest in dst and in src.
	if k := slices.IndexFunc(spans, func(s span) bool { return s.from == 1 }); k >= 0 && k < len(spans)-2 {
		spans[k], spans[len(spans)-2] = spans[len(spans)-2], spans[k]
	}
	switch size {
	case 1:
		walk(dst.Data, src.Data, spans)
	case 2:
		walk(dense.View[uint16](dst.Data), dense.View[uint16](src.Data), spans)
	case 4:
		walk(dense.View[uint32](dst.Data), dense.View[uint32](src.Data), spans)
	case 8:
		walk(dense.View[uint64](dst.Data), dense.View[uint64](src.Data), spans)
	default:
		walk(dense.View[[2]uint64](dst.Data), dense.View[[2]uint64](src.Data), spans)
	}
}

func walk[T any](dst, src []T, spans []span) {
	outer, inner := spans[0], spans[1]
	switch {
	case len(spans) > 2:
		for i := range outer.n {
			walk(dst[i*outer.to:], src[i*outer.from:], spans[1:])
		}
	case inner.to == 1 && inner.from == 1:
		for i := range outer.n {
			copy(dst[i*outer.to:][:inner.n], src[i*outer.from:])
		}
	case inner.to == 1 && outer.from == 1 && min(inner.n, outer.n) >= 8:
		transpose(dst, src, outer, inner)
	default:
		for i := range outer.n {
			to, from := i*outer.to, i*outer.from
			for range inner.n {
				dst[to], to, from = src[from], to+inner.to, from+inner.from
			}
		}
	}
}

// transpose goes through a tile, so that it reads and writes whole cache lines however the strides collide in the cache.
func transpose[T any](dst, src []T, rows, columns span) {
	const side = 32
	var tile [side][side]T
	for top := 0; top < rows.n; top += side {
		height := min(side, rows.n-top)
		for left := 0; left < columns.n; left += side {
			width := min(side, columns.n-left)
			for j := range width {
				copy(tile[j][:height], src[(left+j)*columns.from+top:])
			}
			for i := range height {
				row := dst[(top+i)*rows.to+left:][:width]
				for j := range row {
					row[j] = tile[j%side][i%side]
				}
			}
		}
	}
}
