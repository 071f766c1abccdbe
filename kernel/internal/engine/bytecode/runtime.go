package bytecode

import (
	"reflect"
	"unsafe"
)

// The runtime keeps these entry points stable for other packages. Package reflect does the same work with an
// allocation or a search of its caches at each call.

//go:linkname allocate reflect.unsafe_New
func allocate(t unsafe.Pointer) unsafe.Pointer

//go:linkname allocateArray reflect.unsafe_NewArray
func allocateArray(t unsafe.Pointer, n int) unsafe.Pointer

//go:linkname copyValue reflect.typedmemmove
//go:noescape
func copyValue(t, to, from unsafe.Pointer)

//go:linkname clearValue reflect.typedmemclr
func clearValue(t, p unsafe.Pointer)

//go:linkname copySlice reflect.typedslicecopy
func copySlice(t unsafe.Pointer, to, from slice) int

//go:linkname growSlice reflect.growslice
func growSlice(t unsafe.Pointer, old slice, more int) slice

//go:linkname mapAccess runtime.mapaccess2
//go:noescape
func mapAccess(t, m, key unsafe.Pointer) (unsafe.Pointer, bool)

//go:linkname mapAccessWord runtime.mapaccess2_fast64
func mapAccessWord(t, m unsafe.Pointer, key uint64) (unsafe.Pointer, bool)

//go:linkname mapAccessString runtime.mapaccess2_faststr
func mapAccessString(t, m unsafe.Pointer, key string) (unsafe.Pointer, bool)

//go:linkname mapAssign runtime.mapassign
//go:noescape
func mapAssign(t, m, key unsafe.Pointer) unsafe.Pointer

//go:linkname mapAssignWord runtime.mapassign_fast64
func mapAssignWord(t, m unsafe.Pointer, key uint64) unsafe.Pointer

//go:linkname mapAssignString runtime.mapassign_faststr
func mapAssignString(t, m unsafe.Pointer, key string) unsafe.Pointer

//go:linkname mapDelete runtime.mapdelete
//go:noescape
func mapDelete(t, m, key unsafe.Pointer)

//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	enabled uint32 // in its first byte
	_       [3]uint32
}

type slice struct {
	data             unsafe.Pointer
	length, capacity int
}

// A pair is the two words of an interface. The first is a type or, if the interface has methods, a table.
type pair struct{ head, data unsafe.Pointer }

func split(x any) pair { return *(*pair)(unsafe.Pointer(&x)) }

func (p pair) join() any { return *(*any)(unsafe.Pointer(&p)) }

// typeInTable returns the dynamic type that an interface's table is for.
func typeInTable(table unsafe.Pointer) unsafe.Pointer { return (*[2]unsafe.Pointer)(table)[1] }

func descriptor(t reflect.Type) unsafe.Pointer { return split(t).data }

func typeAt(descriptor unsafe.Pointer) reflect.Type {
	return reflect.TypeOf(pair{head: descriptor}.join())
}
