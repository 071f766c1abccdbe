// Code generated from krylov.cu. DO NOT EDIT.

package cuda

import (
	_ "embed"
	"unsafe"
)

//go:embed krylov.ptx
var krylovPTX string

// KrylovPhase is the enum of that name in krylov.cu.
type KrylovPhase int32

// The values of KrylovPhase.
const (
	PhaseStart KrylovPhase = iota
	PhaseCurvature
	PhaseConjugate
	PhaseAlpha
	PhaseHalf
	PhaseOmega
	PhaseStabilise
)

// KrylovStatus is the enum of that name in krylov.cu.
type KrylovStatus int32

// The values of KrylovStatus.
const (
	KrylovRunning KrylovStatus = iota
	KrylovConverged
	KrylovExhausted
	KrylovIndefinite
	KrylovBrokeDown
)

// SparseShape is the struct of that name in krylov.cu.
type SparseShape struct {
	Rows  int32
	Size  int32
	Lanes int32
}

// KrylovState is the struct of that name in krylov.cu.
type KrylovState struct {
	Rho       float64
	Alpha     float64
	Beta      float64
	Omega     float64
	Step      float64
	Target    float64
	Iteration int32
	Limit     int32
	Status    KrylovStatus
	Finished  int32
}

var sparseMultiplyKernel = kernel{&krylovPTX, "sparseMultiply", 256, "ti", false}

// SparseMultiply launches sparseMultiply of krylov.cu in blocks of 256 threads.
func SparseMultiply(stream *Stream, grid Grid, ofT Type, ofBlocked int, y Buffer, starts Buffer, columns Buffer, values Buffer, x Buffer, m SparseShape, length int, batch int) {
	args := &struct {
		y       uintptr
		starts  uintptr
		columns uintptr
		values  uintptr
		x       uintptr
		m       SparseShape
		length  int64
		batch   int32
	}{y.address(), starts.address(), columns.address(), values.address(), x.address(), m, int64(length), int32(batch)}
	stream.launch(entry{&sparseMultiplyKernel, [3]int{int(ofT), ofBlocked}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.y), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.x), unsafe.Pointer(&args.m), unsafe.Pointer(&args.length), unsafe.Pointer(&args.batch)}, y, starts, columns, values, x)
}

var sparseInvertDiagonalKernel = kernel{&krylovPTX, "sparseInvertDiagonal", 128, "t", false}

// SparseInvertDiagonal launches sparseInvertDiagonal of krylov.cu in blocks of 128 threads.
func SparseInvertDiagonal(stream *Stream, grid Grid, ofT Type, inverse Buffer, faults Buffer, starts Buffer, columns Buffer, values Buffer, m SparseShape, size int) {
	args := &struct {
		inverse uintptr
		faults  uintptr
		starts  uintptr
		columns uintptr
		values  uintptr
		m       SparseShape
		size    int32
	}{inverse.address(), faults.address(), starts.address(), columns.address(), values.address(), m, int32(size)}
	stream.launch(entry{&sparseInvertDiagonalKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.inverse), unsafe.Pointer(&args.faults), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.m), unsafe.Pointer(&args.size)}, inverse, faults, starts, columns, values)
}

var krylovMultiplyKernel = kernel{&krylovPTX, "krylovMultiply", 256, "ti", false}

// KrylovMultiply launches krylovMultiply of krylov.cu in blocks of 256 threads.
func KrylovMultiply(stream *Stream, grid Grid, ofT Type, ofBlocked int, y Buffer, starts Buffer, columns Buffer, values Buffer, x Buffer, u Buffer, m SparseShape, s Buffer, history Buffer, sums Buffer, phase KrylovPhase) {
	args := &struct {
		y       uintptr
		starts  uintptr
		columns uintptr
		values  uintptr
		x       uintptr
		u       uintptr
		m       SparseShape
		s       uintptr
		history uintptr
		sums    uintptr
		phase   KrylovPhase
	}{y.address(), starts.address(), columns.address(), values.address(), x.address(), u.address(), m, s.address(), history.address(), sums.address(), phase}
	stream.launch(entry{&krylovMultiplyKernel, [3]int{int(ofT), ofBlocked}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.y), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.x), unsafe.Pointer(&args.u), unsafe.Pointer(&args.m), unsafe.Pointer(&args.s), unsafe.Pointer(&args.history), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.phase)}, y, starts, columns, values, x, u, s, history, sums)
}

var krylovUpdateKernel = kernel{&krylovPTX, "krylovUpdate", 256, "t", false}

// KrylovUpdate launches krylovUpdate of krylov.cu in blocks of 256 threads.
func KrylovUpdate(stream *Stream, grid Grid, ofT Type, x Buffer, r Buffer, z Buffer, d Buffer, q Buffer, w Buffer, inverse Buffer, size int, n int, s Buffer, history Buffer, sums Buffer, phase KrylovPhase) {
	args := &struct {
		x       uintptr
		r       uintptr
		z       uintptr
		d       uintptr
		q       uintptr
		w       uintptr
		inverse uintptr
		size    int32
		n       int32
		s       uintptr
		history uintptr
		sums    uintptr
		phase   KrylovPhase
	}{x.address(), r.address(), z.address(), d.address(), q.address(), w.address(), inverse.address(), int32(size), int32(n), s.address(), history.address(), sums.address(), phase}
	stream.launch(entry{&krylovUpdateKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.x), unsafe.Pointer(&args.r), unsafe.Pointer(&args.z), unsafe.Pointer(&args.d), unsafe.Pointer(&args.q), unsafe.Pointer(&args.w), unsafe.Pointer(&args.inverse), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n), unsafe.Pointer(&args.s), unsafe.Pointer(&args.history), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.phase)}, x, r, z, d, q, w, inverse, s, history, sums)
}

var krylovTurnKernel = kernel{&krylovPTX, "krylovTurn", 256, "t", false}

// KrylovTurn launches krylovTurn of krylov.cu in blocks of 256 threads.
func KrylovTurn(stream *Stream, grid Grid, ofT Type, p Buffer, y Buffer, base Buffer, v Buffer, inverse Buffer, size int, n int, s Buffer) {
	args := &struct {
		p       uintptr
		y       uintptr
		base    uintptr
		v       uintptr
		inverse uintptr
		size    int32
		n       int32
		s       uintptr
	}{p.address(), y.address(), base.address(), v.address(), inverse.address(), int32(size), int32(n), s.address()}
	stream.launch(entry{&krylovTurnKernel, [3]int{int(ofT)}}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.p), unsafe.Pointer(&args.y), unsafe.Pointer(&args.base), unsafe.Pointer(&args.v), unsafe.Pointer(&args.inverse), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n), unsafe.Pointer(&args.s)}, p, y, base, v, inverse, s)
}
