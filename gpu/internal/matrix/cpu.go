package matrix

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/gopherscope/gopherscope/gpu/internal/matrix/avx2"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// The CPU copies a slice of the right operand into panels that fit its caches, and multiplies a few rows of the left by one
// panel at a time, with their sums in registers.
const (
	tileRows   = 6
	sliceDepth = 256
	taskRows   = 64 * tileRows
	taskBytes  = 2048 // of a row of the result
)

// A tileLoop adds to tileRows rows of out the products of as many rows of a with a panel. Strides are in bytes.
type tileLoop func(out *byte, pitch int, a *byte, apart int, step int, panel *byte, depth int)

// panelBytes is the width of a panel, by the processor's vectors, or 0 if it has none. It is a variable for the tests.
var panelBytes = func() int {
	switch {
	case cpu.X86.HasAVX512F:
		return 256
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		return 64
	}
	return 0
}()

// loopOf returns the loop for a type and the width of its panels, which are no wider than so many columns need.
func loopOf[T numeric.Float](columns int) (loop tileLoop, width int) {
	const narrow = 64
	size := int(unsafe.Sizeof(T(0)))
	switch {
	case panelBytes == 0:
		return plainTile[T], narrow / size
	case panelBytes == narrow || columns*size <= 2*narrow:
		return [...]tileLoop{avx2.Tile32x2, avx2.Tile64x2}[size/8], narrow / size
	}
	return [...]tileLoop{avx2.Tile32x4, avx2.Tile64x4}[size/8], panelBytes / size
}

func plainTile[T numeric.Float](out *byte, pitch int, a *byte, apart, step int, panel *byte, depth int) {
	width := 64 / int(unsafe.Sizeof(T(0)))
	all := unsafe.Slice((*T)(unsafe.Pointer(panel)), depth*width)
	for r := range tileRows {
		sums := unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(out), r*pitch)), width)
		for k := range depth {
			x := *(*T)(unsafe.Add(unsafe.Pointer(a), r*apart+k*step))
			for c, y := range all[k*width:][:width] {
				sums[c] += x * y
			}
		}
	}
}

var scratch = sync.Pool{New: func() any { return new([sliceDepth*taskBytes + 4096]byte) }}

// pack copies some elements of some lines side by side, with zeros for the lines up to width that there are not.
func pack[T numeric.Float](to, data []T, start int, f Factor, lines, width, depth int) {
	if lines < width {
		clear(to[:depth*width])
	}
	const few = 12 // values, for which a call of copy is dearer than a loop
	if f.Apart == 1 && lines > few {
		for k := range depth {
			copy(to[k*width:], data[start+k*f.Step:][:lines])
		}
		return
	}
	for line := range lines {
		for k, at := 0, start+line*f.Apart; k < depth; k, at = k+1, at+f.Step {
			to[k*width+line] = data[at]
		}
	}
}

// tiny is the most multiplications in a product that is over before anything could be packed.
const tiny = 256

func tinyOnCPU[T numeric.Float](p Product, a, b, out []T, starts []int) {
	left, right, depth := p.Left, p.Right, p.Depth
	parallel.For(len(starts)/2, 1024, func(lo, hi int) {
		for matrix, to := lo, lo*left.Lines*right.Lines; matrix < hi; matrix++ {
			for i := range left.Lines {
				for j := range right.Lines {
					var sum T
					for k, x, y := 0, starts[2*matrix]+i*left.Apart, starts[2*matrix+1]+j*right.Apart; k < depth; k, x, y = k+1, x+left.Step, y+right.Step {
						sum += a[x] * b[y]
					}
					out[to], to = sum, to+1
				}
			}
		}
	})
}

func onCPU[T numeric.Float](p Product, result []byte, starts []int, span int) {
	size, m, n, batches := int(unsafe.Sizeof(T(0))), p.Left.Lines, p.Right.Lines, len(starts)/2
	a, b, out := numeric.Cast[T](p.Left.Data.Block().Host), numeric.Cast[T](p.Right.Data.Block().Host), numeric.Cast[T](result)
	if m*n*p.Depth <= tiny {
		tinyOnCPU(p, a, b, out, starts)
		return
	} else if min(m, n) <= Thin {
		thinOnCPU(p, out, starts, span)
		return
	}
	loop, width := loopOf[T](n)
	across, down := numeric.CeilDiv(n, taskBytes/size), numeric.CeilDiv(m, taskRows)
	const taskProducts = 1 << 20
	parallel.For(len(out)/m/n*down*across, taskProducts/(min(m, taskRows)*min(n, taskBytes/size)*span), func(lo, hi int) {
		memory := scratch.Get().(*[sliceDepth*taskBytes + 4096]byte)
		defer scratch.Put(memory)
		panels, fewRows, corner := numeric.Cast[T](memory[-uintptr(unsafe.Pointer(memory))%64:]), make([]T, tileRows*min(span, sliceDepth)), make([]T, tileRows*width)
		for task := lo; task < hi; task++ {
			matrix, top, left := task/across/down, task/across%down*taskRows, task%across*(taskBytes/size)
			rows, columns, first := min(taskRows, m-top), min(taskBytes/size, n-left), matrix/batches*span
			c := out[(matrix*m+top)*n+left:]
			for r := range rows {
				clear(c[r*n:][:columns])
			}
			for k, end := first, min(first+span, p.Depth); k < end; k += sliceDepth {
				depth := min(sliceDepth, end-k)
				for j := 0; j < columns; j += width {
					pack(panels[j*depth:], b, starts[matrix%batches*2+1]+(left+j)*p.Right.Apart+k*p.Right.Step, p.Right, min(width, columns-j), width, depth)
				}
				for i := 0; i < rows; i += tileRows {
					at, height := starts[matrix%batches*2]+(top+i)*p.Left.Apart+k*p.Left.Step, min(tileRows, rows-i)
					rowsOfA, apart, step := address(a, at), p.Left.Apart*size, p.Left.Step*size
					if height < tileRows || p.Left.Step != 1 {
						pack(fewRows, a, at, p.Left, height, tileRows, depth)
						rowsOfA, apart, step = address(fewRows, 0), size, tileRows*size
					}
					for j := 0; j < columns; j += width {
						if height == tileRows && j+width <= columns {
							loop(address(c, i*n+j), n*size, rowsOfA, apart, step, address(panels, j*depth), depth)
							continue
						}
						clear(corner)
						loop(address(corner, 0), width*size, rowsOfA, apart, step, address(panels, j*depth), depth)
						for r := range height {
							for x, sum := range corner[r*width:][:min(width, columns-j)] {
								c[(i+r)*n+j+x] += sum
							}
						}
					}
				}
			}
		}
	})
}
