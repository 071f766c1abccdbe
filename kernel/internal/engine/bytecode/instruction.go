package bytecode

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// An instruction is a step of the machine. It takes 64 bytes.
type instruction struct {
	op      opcode
	a, b, c reg
	n       int
	yes, no int32 // places in the code; labels, until it is assembled
	site    *guard.Site

	// do is the work of opDo, and of another instruction where that fails or is out of room.
	// Its registers start at shift, which is not zero in code that has been inlined.
	do    action
	shift reg

	call *call // if it calls code that may block or look at the frames
}

type action = func(*guard.Frame, registers)

func (i *instruction) next() *instruction { return i.plus(1) }

func (i *instruction) plus(n int32) *instruction {
	return (*instruction)(unsafe.Add(unsafe.Pointer(i), uintptr(n)*unsafe.Sizeof(*i)))
}

func (i *instruction) address(r registers) unsafe.Pointer { return unsafe.Add(*r.pointer(i.b), i.n) }

func (i *instruction) branches() bool { return i.op >= opLess }

// An opcode is a kind of instruction. The translator relies on their order.
type opcode uint8

const (
	opDo opcode = iota // call do
	opReturn

	// a = b
	opMove
	opMovePointer
	opMoveAll

	// a = n
	opSet

	// a = b op c, of integers
	opAdd
	opSub
	opMul
	opAnd
	opOr
	opXor
	opAndNot
	opLeft
	opRightUnsigned
	opRight
	opDiv
	opRem
	opDivUnsigned
	opRemUnsigned
	opMin
	opMax

	// a = b, narrowed: with n bits of its sign, or by the mask n
	opExtend
	opMask

	// a = b op c, of floats
	opAdd64
	opSub64
	opMul64
	opDiv64
	opAdd32
	opSub32
	opMul32
	opDiv32
	opMin64
	opMax64

	// a = op(b)
	opSqrt
	opIntTo64
	opIntTo32
	opToInt
	opToInt32
	opWiden
	opRound

	// fail if b is nil, or negative
	opCheckNil
	opCheckShift

	// a = b + n bytes
	opOffset

	// a = &b[c], where an element takes n bytes
	opIndex

	// a = b[c], of eight bytes or of four
	opIndexLoad
	opIndexLoad32

	// b[c] = a
	opIndexStore
	opIndexStore32

	// a = b with one more element of n bytes, and c = its address
	opLengthen

	// a = the value at b + n bytes
	opLoadInt8
	opLoadUint8
	opLoadInt16
	opLoadUint16
	opLoadInt32
	opLoadUint32
	opLoad
	opLoadPointer
	opLoadString
	opLoadSlice
	opLoadInterface

	// the value at b + n bytes = a
	opStore8
	opStore16
	opStore32
	opStore
	opStorePointer
	opStoreString
	opStoreSlice
	opStoreInterface

	// go to yes if b op c, and else to no
	opLess
	opLessUnsigned
	opEqual
	opLess64
	opAtMost64
	opEqual64
	opLess32
	opAtMost32
	opEqual32

	// go to yes if b points to the function c
	opHolds
	opJump
)
