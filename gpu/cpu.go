package gpu

import (
	"math"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/internal/splitmix"
)

// cpuKernels implements kernels in this file (copies and layout), cpu_view.go, cpu_elementwise.go and cpu_reduce.go.
type cpuKernels struct{}

const (
	taskElements = 1 << 15 // what one goroutine takes at a time
	taskBytes    = 1 << 19
)

func elements[T any](a *Array) []T {
	if a == nil {
		return nil
	}
	return numeric.Cast[T](a.memory().Host)
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func copyBytes(dst, src []byte) {
	parallel.For(len(src), taskBytes, func(lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
}

func (cpuKernels) write(dst *Array, src []byte) { copyBytes(elements[byte](dst), src) }
func (cpuKernels) read(dst []byte, src *Array)  { copyBytes(dst, elements[byte](src)) }

func (cpuKernels) zero(out *Array) {
	bytes := elements[byte](out)
	parallel.For(len(bytes), taskBytes, func(lo, hi int) { clear(bytes[lo:hi]) })
}

func (cpuKernels) generate(kind launch.Sequence, out *Array, seed uint64) {
	switch out.dtype {
	case Float32:
		generate(kind, elements[float32](out), seed)
	case Float64:
		generate(kind, elements[float64](out), seed)
	default:
		generate(kind, elements[int64](out), seed)
	}
}

func generate[T numeric.Real](kind launch.Sequence, out []T, seed uint64) {
	parallel.For(len(out), taskElements, func(lo, hi int) {
		for i := uint64(lo); i < uint64(hi); i++ {
			switch {
			case kind == launch.SequenceIndex:
				out[i] = T(i)
			case kind == launch.SequenceNormal:
				u, v := float64(splitmix.At(seed, 2*i)>>11+1)*0x1p-53, float64(splitmix.At(seed, 2*i+1)>>11)*0x1p-53
				out[i] = T(math.Sqrt(-2*math.Log(u)) * math.Cos(2*math.Pi*v))
			case unsafe.Sizeof(out[0]) == 4:
				out[i] = T(float64(splitmix.At(seed, i)>>40) * 0x1p-24)
			default:
				out[i] = T(float64(splitmix.At(seed, i)>>11) * 0x1p-53)
			}
		}
	})
}

// movers are the kernels that do not look at elements, for one element size.
type movers interface {
	place(out *Array, offset int, in *Array, width, pitch int)
	swapAxes(out, in *Array, batches, rows, columns int)
	take(out, in, index *Array, length, inner int)
	choose(out *Array, mask, a, b view)
	gather(dst []byte, v view, first int)
}

type moversOf[T any] struct{}

var moversBySize = [...]movers{
	1: moversOf[uint8]{}, 2: moversOf[uint16]{}, 4: moversOf[uint32]{}, 8: moversOf[uint64]{}, 16: moversOf[[2]uint64]{},
}

func (cpuKernels) place(out *Array, offset int, in *Array, width, pitch int) {
	moversBySize[in.dtype.Size()].place(out, offset, in, width, pitch)
}

func (cpuKernels) swapAxes(out, in *Array, batches, rows, columns int) {
	moversBySize[in.dtype.Size()].swapAxes(out, in, batches, rows, columns)
}

func (cpuKernels) take(out, in, index *Array, length, inner int) {
	moversBySize[in.dtype.Size()].take(out, in, index, length, inner)
}

func (cpuKernels) choose(out *Array, mask, a, b view) {
	moversBySize[out.dtype.Size()].choose(out, mask, a, b)
}

func (moversOf[T]) place(out *Array, offset int, in *Array, width, pitch int) {
	dst, src := elements[T](out), elements[T](in)
	parallel.For(len(src), taskElements, func(lo, hi int) {
		for row, column := lo/width, lo%width; lo < hi; row, column = row+1, 0 {
			lo += copy(dst[offset+row*pitch+column:], src[lo:min(hi, lo+width-column)])
		}
	})
}

func (moversOf[T]) swapAxes(out, in *Array, batches, rows, columns int) {
	const tile = 16
	dst, src := elements[T](out), elements[T](in)
	strips := ceilDiv(columns, tile)
	parallel.For(batches*strips, taskElements/(tile*rows), func(lo, hi int) {
		for strip := lo; strip < hi; strip++ {
			base, c0 := strip/strips*rows*columns, strip%strips*tile
			for r0 := 0; r0 < rows; r0 += tile {
				for c := c0; c < min(c0+tile, columns); c++ {
					line, from := dst[base+c*rows+r0:][:min(tile, rows-r0)], src[base+r0*columns+c:]
					for r := range line {
						line[r] = from[r*columns]
					}
				}
			}
		}
	})
}

func (moversOf[T]) take(out, in, index *Array, length, inner int) {
	dst, src, indices := elements[T](out), elements[T](in), elements[int64](index)
	if len(dst) == 0 {
		return
	}
	parallel.For(len(dst)/inner, taskElements/inner, func(lo, hi int) {
		outer, k := lo/len(indices), lo%len(indices)
		for line := lo; line < hi; line++ {
			i := int(indices[k])
			if i < 0 {
				i += length
			}
			if from := (outer*length + i) * inner; inner == 1 {
				dst[line] = src[from]
			} else {
				copy(dst[line*inner:], src[from:from+inner])
			}
			if k++; k == len(indices) {
				outer, k = outer+1, 0
			}
		}
	})
}

func (moversOf[T]) choose(out *Array, mask, a, b view) {
	dst := elements[T](out)
	eachBlock(out.n, func(lo, hi int, s *scratch) {
		m := load[uint8](mask, Uint8, lo, hi, s, 0)
		x, y := load[T](a, out.dtype, lo, hi, s, 1), load[T](b, out.dtype, lo, hi, s, 2)
		for i, o := 0, dst[lo:hi]; i < len(o); i++ {
			v, w := x[i], y[i]
			if m[i] == 0 {
				v = w
			}
			o[i] = v
		}
	})
}
