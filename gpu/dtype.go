package gpu

import (
	"fmt"

	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// A DType is the type of an array's elements.
type DType int

// The element types, named as in Go.
const (
	Int8 DType = iota
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
	Complex64
	Complex128
)

// String returns the type's name in Go, such as "float32".
func (t DType) String() string {
	if !t.valid() {
		return fmt.Sprintf("DType(%d)", int(t))
	}
	return numeric.Types[t].Name()
}

// Size returns the bytes in one element.
func (t DType) Size() int {
	if !t.valid() {
		failf("%v is not an element type", t)
	}
	return core.Type(t).Size()
}

func (t DType) core() core.Type {
	t.Size()
	return core.Type(t)
}

func (t DType) valid() bool     { return t >= Int8 && t <= Complex128 }
func (t DType) isInteger() bool { return t <= Uint64 }
func (t DType) isComplex() bool { return t >= Complex64 }

// computed returns the type that arithmetic on t alone is done in.
func (t DType) computed() DType {
	switch {
	case t <= Int32:
		return Int32
	case t <= Int64:
		return Int64
	case t == Uint64:
		return Float64
	}
	return t
}

// inexact returns the type that t takes beside a float.
func (t DType) inexact() DType {
	switch {
	case t <= Uint16:
		return Float32
	case t <= Uint64:
		return Float64
	}
	return t
}

// wide returns the type that sums of t are kept in.
func (t DType) wide() DType {
	switch {
	case t <= Int64:
		return Int64
	case t <= Float64:
		return Float64
	}
	return Complex128
}

// part returns the type of the real part of t.
func (t DType) part() DType {
	if t.isComplex() {
		return t - (Complex64 - Float32)
	}
	return t
}

// complexOf returns the complex type that holds t.
func (t DType) complexOf() DType { return t.inexact().part() + (Complex64 - Float32) }

// widen returns the type that arithmetic between arrays of a and b is done in.
func widen(a, b DType) DType {
	if a.isInteger() && b.isInteger() {
		return max(a.computed(), b.computed())
	}
	t := max(a.inexact().part(), b.inexact().part())
	if a.isComplex() || b.isComplex() {
		return t.complexOf()
	}
	return t
}
