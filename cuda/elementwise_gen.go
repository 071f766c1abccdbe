// Code generated from elementwise.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed elementwise.ptx
var elementwisePTX string

// Op is the enum of that name in elementwise.cu.
type Op int32

// The values of Op.
const (
	OpAdd Op = iota
	OpSub
	OpMul
	OpMinimum
	OpMaximum
	OpComplex
	OpDiv
	OpPow
	OpMod
	OpAtan2
	OpLess
	OpLessEqual
	OpEqual
	OpNotEqual
	OpAnd
	OpOr
	OpNeg
	OpAbs
	OpSign
	OpFloor
	OpCeil
	OpRound
	OpSqrt
	OpConj
	OpAngle
	OpExp
	OpLog
	OpLog10
	OpSin
	OpCos
	OpTan
	OpAsin
	OpAcos
	OpAtan
	OpTanh
)

// View is the struct of that name in elementwise.cu.
type View struct {
	Type     int32
	Rank     int32
	Shape    [8]int64
	Stride   [8]int64
	Constant [2]uint64
}

var copyViewKernel = kernel{&elementwisePTX, "copyView", 256, "t", false}

// CopyView launches copyView of elementwise.cu in blocks of 256 threads.
func CopyView(stream *Stream, grid Grid, ofT Type, out Buffer, a Buffer, va View, n int) {
	args := &struct {
		out uintptr
		a   uintptr
		va  View
		n   int64
	}{out.address(), a.address(), va, int64(n)}
	stream.launch(entry{&copyViewKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.n)}, out, a)
}

var chooseKernel = kernel{&elementwisePTX, "choose", 256, "t", false}

// Choose launches choose of elementwise.cu in blocks of 256 threads.
func Choose(stream *Stream, grid Grid, ofT Type, out Buffer, mask Buffer, vm View, a Buffer, va View, b Buffer, vb View, n int) {
	args := &struct {
		out  uintptr
		mask uintptr
		vm   View
		a    uintptr
		va   View
		b    uintptr
		vb   View
		n    int64
	}{out.address(), mask.address(), vm, a.address(), va, b.address(), vb, int64(n)}
	stream.launch(entry{&chooseKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.vm), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.b), unsafe.Pointer(&args.vb), unsafe.Pointer(&args.n)}, out, mask, a, b)
}

var arithmeticKernel = kernel{&elementwisePTX, "arithmetic", 256, "t", false}

// Arithmetic launches arithmetic of elementwise.cu in blocks of 256 threads.
func Arithmetic(stream *Stream, grid Grid, ofT Type, op Op, out Buffer, a Buffer, va View, b Buffer, vb View, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		va  View
		b   uintptr
		vb  View
		n   int64
	}{op, out.address(), a.address(), va, b.address(), vb, int64(n)}
	stream.launch(entry{&arithmeticKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.b), unsafe.Pointer(&args.vb), unsafe.Pointer(&args.n)}, out, a, b)
}

var binaryMathKernel = kernel{&elementwisePTX, "binaryMath", 256, "t", false}

// BinaryMath launches binaryMath of elementwise.cu in blocks of 256 threads.
func BinaryMath(stream *Stream, grid Grid, ofT Type, op Op, out Buffer, a Buffer, va View, b Buffer, vb View, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		va  View
		b   uintptr
		vb  View
		n   int64
	}{op, out.address(), a.address(), va, b.address(), vb, int64(n)}
	stream.launch(entry{&binaryMathKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.b), unsafe.Pointer(&args.vb), unsafe.Pointer(&args.n)}, out, a, b)
}

var compareKernel = kernel{&elementwisePTX, "compare", 256, "t", false}

// Compare launches compare of elementwise.cu in blocks of 256 threads.
func Compare(stream *Stream, grid Grid, ofT Type, op Op, out Buffer, a Buffer, va View, b Buffer, vb View, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		va  View
		b   uintptr
		vb  View
		n   int64
	}{op, out.address(), a.address(), va, b.address(), vb, int64(n)}
	stream.launch(entry{&compareKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.b), unsafe.Pointer(&args.vb), unsafe.Pointer(&args.n)}, out, a, b)
}

var unaryKernel = kernel{&elementwisePTX, "unary", 256, "t", false}

// Unary launches unary of elementwise.cu in blocks of 256 threads.
func Unary(stream *Stream, grid Grid, ofT Type, op Op, out Buffer, a Buffer, va View, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		va  View
		n   int64
	}{op, out.address(), a.address(), va, int64(n)}
	stream.launch(entry{&unaryKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.n)}, out, a)
}

var polarKernel = kernel{&elementwisePTX, "polar", 256, "t", false}

// Polar launches polar of elementwise.cu in blocks of 256 threads.
func Polar(stream *Stream, grid Grid, ofT Type, op Op, out Buffer, a Buffer, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		n   int64
	}{op, out.address(), a.address(), int64(n)}
	stream.launch(entry{&polarKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.n)}, out, a)
}
