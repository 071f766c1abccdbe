// Code generated from krylov.cu. DO NOT EDIT.

package launch

import (
	_ "embed"
	"unsafe"

	"github.com/gopherscope/gopherscope/cuda"
)

//go:embed krylov.ptx
var krylovPTX string

// SparseLayout is the enum of that name in krylov.cu.
type SparseLayout int32

// The values of SparseLayout.
const (
	SparsePlain SparseLayout = iota
	SparseBlocked
	SparseNear
)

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

var sparseMultiplyKernel = cuda.Kernel{PTX: &krylovPTX, Name: "sparseMultiply", Threads: 256, Params: "ti"}

// SparseMultiply launches sparseMultiply of krylov.cu in blocks of 256 threads.
func SparseMultiply(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofBlocked int, y cuda.Buffer, starts cuda.Buffer, columns cuda.Buffer, values cuda.Buffer, x cuda.Buffer, m SparseShape, length int, batch int) {
	args := &struct {
		y       uintptr
		starts  uintptr
		columns uintptr
		values  uintptr
		x       uintptr
		m       SparseShape
		length  int64
		batch   int32
	}{y.Address(), starts.Address(), columns.Address(), values.Address(), x.Address(), m, int64(length), int32(batch)}
	stream.Launch(&sparseMultiplyKernel, [3]int{int(ofT), ofBlocked}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.y), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.x), unsafe.Pointer(&args.m), unsafe.Pointer(&args.length), unsafe.Pointer(&args.batch)}, y, starts, columns, values, x)
}

var sparseStepsKernel = cuda.Kernel{PTX: &krylovPTX, Name: "sparseSteps", Threads: 256, Params: "t"}

// SparseSteps launches sparseSteps of krylov.cu in blocks of 256 threads.
func SparseSteps(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, steps cuda.Buffer, far cuda.Buffer, starts cuda.Buffer, columns cuda.Buffer, m SparseShape) {
	args := &struct {
		steps   uintptr
		far     uintptr
		starts  uintptr
		columns uintptr
		m       SparseShape
	}{steps.Address(), far.Address(), starts.Address(), columns.Address(), m}
	stream.Launch(&sparseStepsKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.steps), unsafe.Pointer(&args.far), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.m)}, steps, far, starts, columns)
}

var sparseInvertDiagonalKernel = cuda.Kernel{PTX: &krylovPTX, Name: "sparseInvertDiagonal", Threads: 128, Params: "t"}

// SparseInvertDiagonal launches sparseInvertDiagonal of krylov.cu in blocks of 128 threads.
func SparseInvertDiagonal(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, inverse cuda.Buffer, faults cuda.Buffer, starts cuda.Buffer, columns cuda.Buffer, values cuda.Buffer, m SparseShape, size int) {
	args := &struct {
		inverse uintptr
		faults  uintptr
		starts  uintptr
		columns uintptr
		values  uintptr
		m       SparseShape
		size    int32
	}{inverse.Address(), faults.Address(), starts.Address(), columns.Address(), values.Address(), m, int32(size)}
	stream.Launch(&sparseInvertDiagonalKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.inverse), unsafe.Pointer(&args.faults), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.m), unsafe.Pointer(&args.size)}, inverse, faults, starts, columns, values)
}

var krylovMultiplyKernel = cuda.Kernel{PTX: &krylovPTX, Name: "krylovMultiply", Threads: 256, Params: "ti"}

// KrylovMultiply launches krylovMultiply of krylov.cu in blocks of 256 threads.
func KrylovMultiply(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, ofLayout int, y cuda.Buffer, starts cuda.Buffer, columns cuda.Buffer, values cuda.Buffer, x cuda.Buffer, u cuda.Buffer, m SparseShape, s cuda.Buffer, history cuda.Buffer, sums cuda.Buffer, phase KrylovPhase) {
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
	}{y.Address(), starts.Address(), columns.Address(), values.Address(), x.Address(), u.Address(), m, s.Address(), history.Address(), sums.Address(), phase}
	stream.Launch(&krylovMultiplyKernel, [3]int{int(ofT), ofLayout}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.y), unsafe.Pointer(&args.starts), unsafe.Pointer(&args.columns), unsafe.Pointer(&args.values), unsafe.Pointer(&args.x), unsafe.Pointer(&args.u), unsafe.Pointer(&args.m), unsafe.Pointer(&args.s), unsafe.Pointer(&args.history), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.phase)}, y, starts, columns, values, x, u, s, history, sums)
}

var krylovUpdateKernel = cuda.Kernel{PTX: &krylovPTX, Name: "krylovUpdate", Threads: 256, Params: "t"}

// KrylovUpdate launches krylovUpdate of krylov.cu in blocks of 256 threads.
func KrylovUpdate(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, x cuda.Buffer, r cuda.Buffer, z cuda.Buffer, d cuda.Buffer, q cuda.Buffer, w cuda.Buffer, inverse cuda.Buffer, size int, n int, s cuda.Buffer, history cuda.Buffer, sums cuda.Buffer, phase KrylovPhase) {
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
	}{x.Address(), r.Address(), z.Address(), d.Address(), q.Address(), w.Address(), inverse.Address(), int32(size), int32(n), s.Address(), history.Address(), sums.Address(), phase}
	stream.Launch(&krylovUpdateKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.x), unsafe.Pointer(&args.r), unsafe.Pointer(&args.z), unsafe.Pointer(&args.d), unsafe.Pointer(&args.q), unsafe.Pointer(&args.w), unsafe.Pointer(&args.inverse), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n), unsafe.Pointer(&args.s), unsafe.Pointer(&args.history), unsafe.Pointer(&args.sums), unsafe.Pointer(&args.phase)}, x, r, z, d, q, w, inverse, s, history, sums)
}

var krylovTurnKernel = cuda.Kernel{PTX: &krylovPTX, Name: "krylovTurn", Threads: 256, Params: "t"}

// KrylovTurn launches krylovTurn of krylov.cu in blocks of 256 threads.
func KrylovTurn(stream *cuda.Stream, grid cuda.Grid, ofT cuda.Type, p cuda.Buffer, y cuda.Buffer, base cuda.Buffer, v cuda.Buffer, inverse cuda.Buffer, size int, n int, s cuda.Buffer) {
	args := &struct {
		p       uintptr
		y       uintptr
		base    uintptr
		v       uintptr
		inverse uintptr
		size    int32
		n       int32
		s       uintptr
	}{p.Address(), y.Address(), base.Address(), v.Address(), inverse.Address(), int32(size), int32(n), s.Address()}
	stream.Launch(&krylovTurnKernel, [3]int{int(ofT)}, grid, 0, []unsafe.Pointer{unsafe.Pointer(&args.p), unsafe.Pointer(&args.y), unsafe.Pointer(&args.base), unsafe.Pointer(&args.v), unsafe.Pointer(&args.inverse), unsafe.Pointer(&args.size), unsafe.Pointer(&args.n), unsafe.Pointer(&args.s)}, p, y, base, v, inverse, s)
}
