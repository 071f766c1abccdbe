package ir

import "unsafe"

// A Grid is an array in host memory as a stencil sees it: a batch of volumes.
type Grid struct {
	Data   unsafe.Pointer
	N      [3]int
	Border Border
}

// Position returns the plane, row and column of an element.
func (g *Grid) Position(element int) (z, y, x int) {
	row := element / g.N[2]
	return row / g.N[1] % g.N[0], row % g.N[1], element - row*g.N[2]
}

// Offset returns how far the element at some offsets from (z, y, x) lies from there. It is not ok where that is a zero.
func (g *Grid) Offset(z, y, x, dz, dy, dx int) (offset int, ok bool) {
	k, j, i := z+dz, y+dy, x+dx
	if uint(k) >= uint(g.N[0]) || uint(j) >= uint(g.N[1]) || uint(i) >= uint(g.N[2]) {
		k, j, i = g.Border.Inside(k, g.N[0]), g.Border.Inside(j, g.N[1]), g.Border.Inside(i, g.N[2])
	}
	return ((k-z)*g.N[1]+j-y)*g.N[2] + i - x, k|j|i >= 0
}

// Advance moves a position to the next element.
func (g *Grid) Advance(z, y, x int) (_, _, _ int) {
	if x++; x == g.N[2] {
		if x, y = 0, y+1; y == g.N[1] {
			y, z = 0, (z+1)%g.N[0]
		}
	}
	return z, y, x
}

func elementOf[T any](g *Grid, i int) *T {
	var zero T
	return (*T)(unsafe.Add(g.Data, i*int(unsafe.Sizeof(zero))))
}

func (moversOf[T]) gather(to unsafe.Pointer, g *Grid, first int, offsets *[3]unsafe.Pointer, active []uint8) {
	n := len(active)
	out, dz, dy, dx := view[T](to, n), view[int](offsets[0], n), view[int](offsets[1], n), view[int](offsets[2], n)
	z, y, x := g.Position(first)
	for i := range out {
		if offset, ok := g.Offset(z, y, x, dz[i], dy[i], dx[i]); ok {
			out[i] = *elementOf[T](g, first+i+offset)
		} else {
			out[i] = 0
		}
		z, y, x = g.Advance(z, y, x)
	}
}

// shift is gather for offsets that are the same for all elements. It returns where the values are: in the array itself,
// if they lie together there.
func (moversOf[T]) shift(to unsafe.Pointer, g *Grid, first, n int, d [3]int) unsafe.Pointer {
	out := view[T](to, n)
	z, y, x := g.Position(first)
	for done := 0; done < n; {
		run := 1 // beyond the ends of a row, elements go one at a time
		if uint(x+d[2]) < uint(g.N[2]) {
			run = min(n-done, g.N[2]-max(x, x+d[2]))
		}
		switch offset, ok := g.Offset(z, y, x, d[0], d[1], d[2]); {
		case !ok:
			clear(out[done:][:run])
		case run == n:
			return unsafe.Pointer(elementOf[T](g, first+offset))
		default:
			copy(out[done:], unsafe.Slice(elementOf[T](g, first+done+offset), run))
		}
		done += run
		z, y, x = g.Advance(z, y, x+run-1)
	}
	return to
}
