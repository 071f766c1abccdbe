package cpu

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/cpu/internal/x86"
	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// movers are the loops that do not look at values, for one size of them. Steps count in values.
type movers interface {
	fill(out unsafe.Pointer, bits uint64, n int)
	ramp(out unsafe.Pointer, first, step, n int)
	line(out unsafe.Pointer, outStep int, in unsafe.Pointer, inStep, n int)
	blend(out, in unsafe.Pointer, active []uint8)
	gather(out, buffer unsafe.Pointer, index []int, active []uint8)
	exchange(cells []unsafe.Pointer, index []int, lanes unsafe.Pointer, active []uint8, store bool)
	neighbours(out unsafe.Pointer, g *ir.Grid, elements []int, offsets [3][]int, alike bool)
}

type sized[T uint8 | uint16 | uint32 | uint64] struct{}

var bySize = [...]movers{1: sized[uint8]{}, 2: sized[uint16]{}, 4: sized[uint32]{}, 8: sized[uint64]{}}

func moversOf(t ir.Type) movers { return bySize[t.Size()] }

func element[T any](p unsafe.Pointer, i int) *T {
	var zero T
	return (*T)(unsafe.Add(p, i*int(unsafe.Sizeof(zero))))
}

func (sized[T]) fill(to unsafe.Pointer, bits uint64, n int) {
	const few = 16
	out := view[T](to, n)
	for i := range min(n, few) {
		out[i] = T(bits)
	}
	repeat(out, few)
}

// repeat fills a slice with its first n values.
func repeat[T any](all []T, n int) {
	for ; n < len(all); n *= 2 {
		copy(all[n:], all[:n])
	}
}

func (s sized[T]) ramp(to unsafe.Pointer, first, step, n int) {
	if step == 0 {
		s.fill(to, uint64(first), n)
		return
	}
	for i, out := 0, view[T](to, n); i < n; i, first = i+1, first+step {
		out[i] = T(first)
	}
}

func (s sized[T]) line(to unsafe.Pointer, outStep int, from unsafe.Pointer, inStep, n int) {
	switch {
	case outStep == 1 && inStep == 1:
		copy(view[T](to, n), view[T](from, n))
	case outStep == 1 && inStep == 0:
		s.fill(to, uint64(*(*T)(from)), n)
	default:
		i, size := 0, int(unsafe.Sizeof(T(0)))
		if outStep == 1 && size >= 4 && inStep > 1 && inStep <= x86.LargestStep && native() {
			i = x86.Pick(to, from, size, inStep, n)
		}
		o, k := i*outStep, i*inStep
		for ; i+4 <= n; i, o, k = i+4, o+4*outStep, k+4*inStep {
			a, b, c, d := *element[T](from, k), *element[T](from, k+inStep), *element[T](from, k+2*inStep), *element[T](from, k+3*inStep)
			*element[T](to, o), *element[T](to, o+outStep), *element[T](to, o+2*outStep), *element[T](to, o+3*outStep) = a, b, c, d
		}
		for ; i < n; i, o, k = i+1, o+outStep, k+inStep {
			*element[T](to, o) = *element[T](from, k)
		}
	}
}

// blend copies the active lanes.
func (sized[T]) blend(to, from unsafe.Pointer, active []uint8) {
	done := 0
	if size := int(unsafe.Sizeof(T(0))); size >= 4 && native() {
		done = x86.Blend(to, from, size, active)
	} else if size == 1 {
		done = len(active) &^ 7
		out, in := view[uint64](to, done/8), view[uint64](from, done/8)
		for i, ones := range numeric.Cast[uint64](active[:done]) {
			out[i] ^= (out[i] ^ in[i]) & (ones * 0xff)
		}
	}
	out, in := view[T](to, len(active)), view[T](from, len(active))
	for i := done; i < len(active); i++ {
		out[i] ^= (out[i] ^ in[i]) & -T(active[i])
	}
}

func (sized[T]) gather(to, buffer unsafe.Pointer, index []int, active []uint8) {
	out := view[T](to, len(active))
	for i, on := range active {
		if on != 0 {
			out[i] = *element[T](buffer, index[i])
		}
	}
}

func (sized[T]) exchange(cells []unsafe.Pointer, index []int, lanes unsafe.Pointer, active []uint8, store bool) {
	values := view[T](lanes, len(active))
	for i, on := range active {
		if on != 0 && store {
			*element[T](cells[index[i]], i) = values[i]
		} else if on != 0 {
			values[i] = *element[T](cells[index[i]], i)
		}
	}
}

// neighbours reads at offsets from some elements. If they are alike, the elements follow each other and have the same offsets.
func (sized[T]) neighbours(to unsafe.Pointer, g *ir.Grid, elements []int, d [3][]int, alike bool) {
	out := view[T](to, len(elements))
	z, y, x := g.Position(elements[0])
	for i := 0; i < len(out); {
		if i > 0 && elements[i] != elements[i-1]+1 {
			z, y, x = g.Position(elements[i])
		}
		run := 1 // beyond the ends of a row, elements go one at a time
		if alike && uint(x+d[2][i]) < uint(g.N[2]) {
			run = min(len(out)-i, g.N[2]-max(x, x+d[2][i]))
		}
		if offset, ok := g.Offset(z, y, x, d[0][i], d[1][i], d[2][i]); !ok {
			clear(out[i:][:run])
		} else if from := element[T](g.Data, elements[i]+offset); run == 1 {
			out[i] = *from
		} else {
			copy(out[i:], unsafe.Slice(from, run))
		}
		i += run
		z, y, x = g.Advance(z, y, x+run-1)
	}
}
