package x86

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// FoldBytes is what a [Folder] takes at a time: four vectors, so that four operations are under way.
const FoldBytes = 128

// A Folder makes one number of many: a sum of Int64 or Float64, or an extreme of Int32, Float32 or Float64.
type Folder struct{ fold, find *routine }

// NewFolder returns the folder for Add, Min or Max, or nil if there is none.
func NewFolder(op ir.Op, t ir.Type) *Folder {
	wide := width(t)
	var combine opcode
	switch {
	case op == ir.Add && t == ir.Int64:
		combine = vpadd[1]
	case op == ir.Add && t == ir.Float64:
		combine = vadd[1]
	case op >= ir.Min && t == ir.Int32:
		combine = [...]opcode{vpminsd, vpmaxsd}[op-ir.Min]
	case op >= ir.Min && t.IsFloat():
		combine = [...]pair{vmin, vmax}[op-ir.Min][wide]
	default:
		return nil
	}
	fold, err := load(foldCode(combine, wide, op != ir.Add && t.IsFloat()))
	if err != nil {
		return nil
	}
	find, err := load(findCode(t))
	if err != nil {
		return nil
	}
	return &Folder{fold, find}
}

// foldCode starts from the identity in scratch, and leaves the result there. Extremes of floats note NaN apart.
func foldCode(combine opcode, wide int, watch bool) (a assembler) {
	const nans, spare = 4, 5
	a.begin()
	for r := range 4 {
		a.vex(vbroadcast, r, 0, address(rdx, 0, 0))
	}
	a.vex(vxor, nans, nans, ymm(nans))
	top := len(a)
	for r := range 4 {
		a.vex(vload, 8+r, 0, address(rdi, 1, 32*r))
		a.vex(combine, r, r, ymm(8+r))
		if watch && r%2 == 1 {
			a.vex(vcmp[wide], spare, 7+r, ymm(8+r), unordered)
			a.vex(vor, nans, nans, ymm(spare))
		}
	}
	a.repeat(top, FoldBytes)
	a.vex(combine, 0, 0, ymm(1))
	a.vex(combine, 2, 2, ymm(3))
	a.vex(combine, 0, 0, ymm(2))
	across := func(o opcode, r int) {
		a.vex(vperm2f128, spare, r, ymm(r), 0x11)
		a.vex(o, r, r, ymm(spare))
		for _, order := range []byte{0x4e, 0xb1}[:2-wide] {
			a.vex(vshufps, spare, r, ymm(r), order)
			a.vex(o, r, r, ymm(spare))
		}
	}
	if across(combine, 0); watch {
		across(vor, nans)
		a.vex(vor, 0, 0, ymm(nans))
	}
	a.vex(vmovqStore, 0, 0, address(rdx, 0, 0))
	a.finish()
	return a
}

// findCode looks for the number in scratch, and leaves there the offset of the first vector that has it.
func findCode(t ir.Type) (a assembler) {
	a.begin()
	a.vex(vbroadcast, 0, 0, address(rdx, 0, 0))
	top := len(a)
	if t.IsFloat() {
		a.vex(vcmp[width(t)], 1, 0, address(rdi, 1, 0), equal)
	} else {
		a.vex(vpcmpeq[width(t)], 1, 0, address(rdi, 1, 0))
	}
	a.vex(vptest, 1, 0, ymm(1))
	a.raw(0x75, 0) // jnz, past the end of the loop
	from := len(a)
	a.repeat(top, 32)
	a[from-1] = byte(len(a) - from)
	a.raw(0x48, 0x89, 0x0a) // mov [rdx], rcx
	a.finish()
	return a
}

// A Real is a type that a Folder may take.
type Real interface {
	int32 | uint32 | int64 | uint64 | float32 | float64
}

// Fold returns the fold of values, which fill whole FoldBytes.
func Fold[T Real](f *Folder, identity T, values []T) T {
	scratch := [2]T{identity, identity}
	f.fold.run(unsafe.Pointer(&values[0]), len(values)*int(unsafe.Sizeof(identity)), unsafe.Pointer(&scratch))
	return scratch[0]
}

// Skip returns a number of values, which fill whole FoldBytes, that come before the first to equal x, and at most 7 fewer.
func Skip[T Real](f *Folder, x T, values []T) int {
	scratch, size := [2]T{x, x}, int(unsafe.Sizeof(x))
	f.find.run(unsafe.Pointer(&values[0]), len(values)*size, unsafe.Pointer(&scratch))
	return int(*(*int32)(unsafe.Pointer(&scratch))) / size
}
