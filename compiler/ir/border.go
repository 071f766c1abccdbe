package ir

import "unsafe"

// A Border says what lies beyond the ends of an axis. The order is that of gpu.Border.
type Border int

// The borders.
const (
	Reflect Border = iota
	Mirror
	Replicate
	Wrap
	Zero
)

// Inside returns the index in [0, n) that stands for i, or -1 for a zero.
func (b Border) Inside(i, n int) int {
	switch {
	case i >= 0 && i < n:
		return i
	case b == Zero:
		return -1
	case b == Replicate || n == 1:
		return min(max(i, 0), n-1)
	case b == Wrap:
		return (i%n + n) % n
	case b == Mirror:
		i = Wrap.Inside(i, 2*n-2)
		return min(i, 2*n-2-i)
	}
	i = Wrap.Inside(i, 2*n)
	return min(i, 2*n-1-i)
}

// Path returns Inside(first+i, n) for count indices. For Zero it is the nearest end.
func (b Border) Path(first, count, n int) (f Path) {
	if b == Zero || b == Replicate || n == 1 {
		return Path{{0, 0, 0}, {1, 0, 1}, {n, n - 1, 0}}.After(Line(first, 1), count)
	}
	for i := 0; i < count; {
		at := b.Inside(first+i, n)
		stride, run := 1, n-at
		if step := b.Inside(first+i+1, n) - at; step == -1 && b != Wrap {
			stride, run = -1, at+1
		} else if step != 1 {
			run = 1
		}
		f, i = append(f, Piece{i, at - stride*i, stride}), i+run
	}
	return f.Tidy(count)
}

// A Point is the parameter of a stencil: a place in one of the arrays. Its numbers are Int64.
type Point struct {
	Size     [3]*Value
	Reach    *Value // limits the offsets, unless it is nil
	Position func(axis int) *Value
	At       func(offsets [3]*Value) *Value
}

// BeyondReach is the fault of an offset that is larger than a point's Reach.
const BeyondReach = "an offset is larger than the reach that was given for the stream"

// Neighbour returns the number of a buffer that lies at some offsets from an element. The buffer is a batch of volumes of
// the given size, in which the element has the given position. All are Int64.
func (b *Builder) Neighbour(t Type, buffer int, border Border, element *Value, offsets, position, size [3]*Value) *Value {
	args := append(append(append([]*Value{element}, offsets[:]...), position[:]...), size[:]...)
	return b.add(&Value{Type: t, Op: Neighbour, Index: buffer, Bits: uint64(border), Args: args})
}

// A Grid is a buffer in host memory as a stencil sees it: a batch of volumes.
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
