// Code generated from elementwise.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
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

var copyViewKernel = cuda.Kernel{PTX: &elementwisePTX, Name: "copyView", Threads: 256, Params: "t", Dynamic: false}

// CopyView launches copyView of elementwise.cu in blocks of 256 threads.
func CopyView(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, a cuda.Buffer, va View, n int) {
	args := &struct {
		out uintptr
		a   uintptr
		va  View
		n   int64
	}{out.Address(), a.Address(), va, int64(n)}
	stream.Launch(&copyViewKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.n)}, out, a)
}

var chooseKernel = cuda.Kernel{PTX: &elementwisePTX, Name: "choose", Threads: 256, Params: "t", Dynamic: false}

// Choose launches choose of elementwise.cu in blocks of 256 threads.
func Choose(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, out cuda.Buffer, mask cuda.Buffer, vm View, a cuda.Buffer, va View, b cuda.Buffer, vb View, n int) {
	args := &struct {
		out  uintptr
		mask uintptr
		vm   View
		a    uintptr
		va   View
		b    uintptr
		vb   View
		n    int64
	}{out.Address(), mask.Address(), vm, a.Address(), va, b.Address(), vb, int64(n)}
	stream.Launch(&chooseKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.out), unsafe.Pointer(&args.mask), unsafe.Pointer(&args.vm), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.b), unsafe.Pointer(&args.vb), unsafe.Pointer(&args.n)}, out, mask, a, b)
}

var arithmeticKernel = cuda.Kernel{PTX: &elementwisePTX, Name: "arithmetic", Threads: 256, Params: "t", Dynamic: false}

// Arithmetic launches arithmetic of elementwise.cu in blocks of 256 threads.
func Arithmetic(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, op Op, out cuda.Buffer, a cuda.Buffer, va View, b cuda.Buffer, vb View, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		va  View
		b   uintptr
		vb  View
		n   int64
	}{op, out.Address(), a.Address(), va, b.Address(), vb, int64(n)}
	stream.Launch(&arithmeticKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.b), unsafe.Pointer(&args.vb), unsafe.Pointer(&args.n)}, out, a, b)
}

var binaryMathKernel = cuda.Kernel{PTX: &elementwisePTX, Name: "binaryMath", Threads: 256, Params: "t", Dynamic: false}

// BinaryMath launches binaryMath of elementwise.cu in blocks of 256 threads.
func BinaryMath(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, op Op, out cuda.Buffer, a cuda.Buffer, va View, b cuda.Buffer, vb View, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		va  View
		b   uintptr
		vb  View
		n   int64
	}{op, out.Address(), a.Address(), va, b.Address(), vb, int64(n)}
	stream.Launch(&binaryMathKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.b), unsafe.Pointer(&args.vb), unsafe.Pointer(&args.n)}, out, a, b)
}

var compareKernel = cuda.Kernel{PTX: &elementwisePTX, Name: "compare", Threads: 256, Params: "t", Dynamic: false}

// Compare launches compare of elementwise.cu in blocks of 256 threads.
func Compare(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, op Op, out cuda.Buffer, a cuda.Buffer, va View, b cuda.Buffer, vb View, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		va  View
		b   uintptr
		vb  View
		n   int64
	}{op, out.Address(), a.Address(), va, b.Address(), vb, int64(n)}
	stream.Launch(&compareKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.b), unsafe.Pointer(&args.vb), unsafe.Pointer(&args.n)}, out, a, b)
}

var unaryKernel = cuda.Kernel{PTX: &elementwisePTX, Name: "unary", Threads: 256, Params: "t", Dynamic: false}

// Unary launches unary of elementwise.cu in blocks of 256 threads.
func Unary(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, op Op, out cuda.Buffer, a cuda.Buffer, va View, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		va  View
		n   int64
	}{op, out.Address(), a.Address(), va, int64(n)}
	stream.Launch(&unaryKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.va), unsafe.Pointer(&args.n)}, out, a)
}

var polarKernel = cuda.Kernel{PTX: &elementwisePTX, Name: "polar", Threads: 256, Params: "t", Dynamic: false}

// Polar launches polar of elementwise.cu in blocks of 256 threads.
func Polar(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, op Op, out cuda.Buffer, a cuda.Buffer, n int) {
	args := &struct {
		op  Op
		out uintptr
		a   uintptr
		n   int64
	}{op, out.Address(), a.Address(), int64(n)}
	stream.Launch(&polarKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.op), unsafe.Pointer(&args.out), unsafe.Pointer(&args.a), unsafe.Pointer(&args.n)}, out, a)
}
