package core

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// This file has the operations whose writes go where the data say, which no loop of the compiler's does.

// bySize has, for each size of an element, a type that can copy it and the CPU's twin of the kernel scatter.
var bySize = map[int]struct {
	carrier Type
	scatter func(out, values []byte, places []int64)
}{
	1: {Type(ir.Uint8), scatterOf[uint8]}, 2: {Type(ir.Uint16), scatterOf[uint16]}, 4: {Type(ir.Uint32), scatterOf[uint32]},
	8: {Type(ir.Uint64), scatterOf[uint64]}, 16: {complex64Type + 1, scatterOf[complex128]},
}

func scatterOf[T any](out, values []byte, places []int64) {
	to, from := numeric.Cast[T](out), numeric.Cast[T](values)
	for i, place := range places {
		to[place] = from[i]
	}
}

func eachItem(n int) cuda.Grid { return cuda.Blocks(n, 1024) }

// scatter writes values at int64 places in an array that nothing else uses yet. Of equal places the last wins;
// distinct says that there are none.
func (a *Array) scatter(places, values *Array, distinct bool) {
	d, n, kind := a.header.Device, places.header.Len, bySize[a.header.Type.Size()]
	if d.stream == nil {
		kind.scatter(a.Block().Host, values.Block().Host, elements[int64](places))
		return
	}
	var owners cuda.Buffer
	at := places.Block().Device
	if !distinct {
		scratch := d.Empty(int64Type, a.header.Shape)
		defer scratch.Free()
		owners = scratch.Block().Device
		launch.ClearOwners(d.stream, eachItem(n), owners, at, n)
		launch.ClaimPlaces(d.stream, eachItem(n), owners, at, n)
	}
	launch.Scatter(d.stream, eachItem(n), cuda.Type(kind.carrier), a.Block().Device, at, values.Block().Device, owners, n)
}

// copied returns the elements in memory of their own.
func (a *Array) copied() *Array {
	h, from := a.header, a.Block()
	out := h.Device.Empty(h.Type, h.Shape)
	if s := h.Device.stream; s != nil {
		s.Copy(out.Block().Device, from.Device, h.Bytes())
	} else {
		out.Write(from.Host)
	}
	return out
}

// Rows takes a CPU's array as stacks of n rows of some length, and returns in a shape those of each stack that int64 indices name.
func (a *Array) Rows(indices *Array, n, length int, shape []int) *Array {
	from, at, size := a.Block().Host, elements[int64](indices), length*a.header.Type.Size()
	out := a.header.Device.Empty(a.header.Type, shape)
	to := out.Block().Host
	parallel.For(len(to)/size, large/4/size, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(to[i*size:][:size], from[(i/len(at)*n+(int(at[i%len(at)])+n)%n)*size:])
		}
	})
	return out
}

// Rises returns the int64 places at which a mask's running count rises. The count is int64, on a GPU, and ends at total.
func (a *Array) Rises(total int) *Array {
	h := a.header
	places := h.Device.Empty(int64Type, []int{total})
	if total > 0 {
		launch.ListPlaces(h.Device.stream, eachItem(h.Len), places.Block().Device, a.Block().Device, h.Len)
	}
	return places
}

// Ones returns the int64 places of the ones in a CPU's uint8 array of zeros and ones.
func (a *Array) Ones() *Array {
	const run = 1 << 16
	mask := elements[uint8](a)
	starts := make([]int, (len(mask)+run-1)/run+1)
	eachRun := func(visit func(k int, part []uint8)) {
		parallel.For(len(starts)-1, 1, func(lo, hi int) {
			for k := lo; k < hi; k++ {
				visit(k, mask[k*run:min((k+1)*run, len(mask))])
			}
		})
	}
	eachRun(func(k int, part []uint8) { starts[k+1] = bytes.Count(part, []byte{1}) })
	for k := 1; k < len(starts); k++ {
		starts[k] += starts[k-1]
	}
	out := a.header.Device.Empty(int64Type, []int{starts[len(starts)-1]})
	all := elements[int64](out)
	eachRun(func(k int, part []uint8) {
		listOnes(all[starts[k]:starts[k+1]], part, k*run)
	})
	return out
}

// listOnes fills places with those of the ones of a mask, which starts at first. It branches once in 64, since a mask may be noise.
func listOnes(places []int64, mask []uint8, first int) {
	const lowBits = 0x0102040810204080 // times a word, it has the lowest bit of each byte in its highest byte
	n := 0
	for ; len(mask) >= 64; mask, first = mask[64:], first+64 {
		var ones uint64
		for i := 56; i >= 0; i -= 8 {
			ones = ones<<8 | binary.LittleEndian.Uint64(mask[i:])*lowBits>>56
		}
		for ; ones != 0; ones, n = ones&(ones-1), n+1 {
			places[n] = int64(first + bits.TrailingZeros64(ones))
		}
	}
	for i := 0; n < len(places); i++ {
		places[n] = int64(first + i)
		n += int(mask[i])
	}
}
