package ndimage

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A basin is the grid of something that spreads from voxel to voxel. Its arrays are flat and have a wall one voxel thick
// all round, so that a neighbour is always the same offset away.
//
// What spreads has one right answer, which does not depend on the order of the work. The CPU takes voxels from a queue.
// A GPU moves all fronts a voxel at a time, and hands over to the CPU if a path winds for too long.
type basin struct {
	shape, walled []int
	offsets       []int
	moves         [][]int // for each offset, -1, 0 or 1 along each axis
}

func basinOf(name string, a *gpu.Array, touching Connectivity, others ...*gpu.Array) *basin {
	checkReal(name, a)
	b, voxels := &basin{shape: a.Shape()}, 1
	for _, n := range b.shape {
		b.walled, voxels = append(b.walled, n+2), voxels*(n+2)
	}
	if len(b.shape) > 3 || voxels >= math.MaxInt32 || touching < Faces || touching > Corners {
		raw.Failf("ndimage: %s wants up to three axes, under 2^31 voxels, and Faces, Edges or Corners; have shape %v and %d", name, b.shape, touching)
	}
	for _, other := range others {
		if checkReal(name, other); !slices.Equal(other.Shape(), b.shape) || other.Device() != a.Device() {
			raw.Failf("ndimage: %s wants arrays of one shape on one device, have %v on %v and %v on %v", name, b.shape, a.Device(), other.Shape(), other.Device())
		}
	}
	for code := range []int{1, 3, 9, 27}[len(b.shape)] {
		move, offset, stride, axes := make([]int, len(b.shape)), 0, 1, 0
		for k, n := range slices.Backward(b.walled) {
			move[k], code = code%3-1, code/3
			offset, stride, axes = offset+move[k]*stride, stride*n, axes+move[k]*move[k]
		}
		if axes > 0 && axes <= int(touching)+1 {
			b.offsets, b.moves = append(b.offsets, offset), append(b.moves, move)
		}
	}
	return b
}

// enclose returns a flat copy of a within a wall, and frees a.
func (b *basin) enclose(a *gpu.Array, wall float64) *gpu.Array {
	a = raw.Then(a, a.PadWith(wall, slices.Repeat([]int{1}, 2*len(b.shape))...))
	return raw.Then(a, a.Reshape(-1)).Compute()
}

// release undoes enclose.
func (b *basin) release(a *gpu.Array) *gpu.Array {
	a = raw.Then(a, a.Reshape(b.walled...))
	for axis, n := range b.shape {
		a = raw.Then(a, a.Slice(axis, 1, n+1))
	}
	return a
}

// least returns the least, over the neighbours, of what f gives for each. f brings an array's neighbours to their voxels with from.
func (b *basin) least(temp *raw.Scope, f func(k int, from func(*gpu.Array) *gpu.Array) *gpu.Array) *gpu.Array {
	terms := numeric.Tabulate(len(b.offsets), func(k int) *gpu.Array {
		return temp.Keep(f(k, func(a *gpu.Array) *gpu.Array { return temp.Keep(a.Roll(0, -b.offsets[k])) }))
	})
	for len(terms) > 1 { // a tree is shallow enough to be one pass
		terms = append(terms[2:], temp.Keep(terms[0].Minimum(terms[1])))
	}
	return terms[0]
}

const stepsPerCheck = 8

// mostSteps is how long a GPU goes on before it hands over.
func (b *basin) mostSteps() int {
	const crossings = 16
	return crossings * len(b.walled) * slices.Max(b.walled)
}

// settle repeats a step on a GPU until that changes nothing. It returns nil if the CPU should do the work.
func (b *basin) settle(start *gpu.Array, step func(temp *raw.Scope, a *gpu.Array) *gpu.Array) *gpu.Array {
	if start.Device() == gpu.CPU() {
		return nil
	}
	var temp raw.Scope
	defer temp.Free()
	a := raw.Share(start)
	for i := range b.mostSteps() {
		next := step(&temp, temp.Keep(a)).Compute()
		if i%stepsPerCheck == stepsPerCheck-1 && !temp.Keep(next.NotEqual(a)).Any() {
			return next
		}
		temp.Free()
		a = next
	}
	a.Free()
	return nil
}

// onHost returns what the CPU makes of a copy of start, on start's device. The work gets the other array's elements too.
func onHost(start, other *gpu.Array, work func(state, other *gpu.Array)) *gpu.Array {
	state, host := raw.HostCopy(start), other.To(gpu.CPU())
	defer raw.Free(state, host)
	work(state, host)
	return state.To(start.Device())
}

func checkNoNaN(name string, arrays ...*gpu.Array) {
	for _, a := range arrays {
		if a.Len() > 0 && a.DType() >= gpu.Float32 && math.IsNaN(raw.Item(a.Max())) {
			raw.Failf("ndimage: %s wants no NaN; replace it with gpu.Where", name)
		}
	}
}
