package chunks

import (
	"io"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Runs cuts a row-major array of elements of a size into chunks of a megabyte at most, each a run of them.
// The grid has no Fill and no Holds.
func Runs(r io.ReaderAt, shape []int, size int) Grid {
	chunk, room, strides := make([]int, len(shape)), 1<<20/size, Strides(shape, nil)
	for axis, n := range slices.Backward(shape) {
		chunk[axis] = max(min(n, room), 1)
		room /= max(n, 1)
	}
	return Grid{Shape: shape, Chunk: chunk, Load: func(index []int, b *codec.Buffers) ([]byte, error) {
		data, err := b.Spare(int64(Count(chunk) * size))
		if err != nil {
			return nil, err
		}
		first := 0
		for axis, i := range index {
			first += i * chunk[axis] * strides[axis]
		}
		_, err = r.ReadAt(data[:min(len(data), (Count(shape)-first)*size)], int64(first*size))
		return data, input.Cause(err)
	}}
}
