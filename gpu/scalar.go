package gpu

import (
	"hash/maphash"
	"sync/atomic"
)

// Scalar returns a Go number as an array with no axes, to stand on the left of an operation: 1 - a is Scalar(1).Sub(a).
// There it counts as the number would on the right: it goes with any device, and does not widen a.
func Scalar(number any) *Array {
	o := operandOf(number)
	if o.node != nil {
		failf("Scalar wants a number, have an array")
	}
	key := scalarKey{o.dtype, o.bits(o.dtype)}
	slot := &scalars[maphash.Comparable(scalarSeed, key)%uint64(len(scalars))]
	known := slot.Load()
	if known == nil || known.scalarKey != key {
		e := o.on(cpu.core(), o.dtype).Element()
		known = &storedScalar{key, cpu.empty(o.dtype)}
		known.array.core().Write(e[:o.dtype.Size()])
		slot.Store(known)
	}
	a := hand(known.array.node())
	a.core().StandFor(number)
	return a
}

type scalarKey struct {
	dtype DType
	bits  [2]uint64
}

type storedScalar struct {
	scalarKey
	array *Array
}

// scalars holds some recent ones, since a loop asks for the same few each time round.
var (
	scalars    [64]atomic.Pointer[storedScalar]
	scalarSeed = maphash.MakeSeed()
)
