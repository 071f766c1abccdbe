package link

import (
	"fmt"
	"go/constant"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/mirror"
)

// This file holds the rules of Go that more than one engine needs.

// ValueOf returns an operand as a value that can be assigned to type t.
func ValueOf(x any, t reflect.Type) reflect.Value {
	if x == nil {
		return reflect.Zero(t)
	}
	return reflect.ValueOf(x)
}

// Integer returns an operand of any integer type. One beyond int64 becomes negative.
func Integer(x any) int64 {
	v := reflect.ValueOf(x)
	if v.CanInt() {
		return v.Int()
	}
	return int64(v.Uint())
}

// Constant returns a constant as a value of type t.
func Constant(c constant.Value, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch {
	case v.CanInt():
		n, _ := constant.Int64Val(constant.ToInt(c))
		v.SetInt(n)
	case v.CanUint():
		n, _ := constant.Uint64Val(constant.ToInt(c))
		v.SetUint(n)
	case v.CanFloat():
		v.SetFloat(rounded(c, t.Bits()))
	case v.CanComplex():
		v.SetComplex(complex(rounded(constant.Real(c), t.Bits()/2), rounded(constant.Imag(c), t.Bits()/2)))
	case t.Kind() == reflect.UnsafePointer:
		return mirror.Retype(Constant(c, reflect.TypeFor[uintptr]()), t)
	case t.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(c))
	case c.Kind() == constant.Int: // a rune converted to a type parameter
		n, _ := constant.Int64Val(c)
		v.SetString(string(rune(n)))
	default:
		v.SetString(constant.StringVal(c))
	}
	return v
}

func rounded(c constant.Value, bits int) float64 {
	if bits == 32 {
		f, _ := constant.Float32Val(constant.ToFloat(c))
		return float64(f)
	}
	f, _ := constant.Float64Val(constant.ToFloat(c))
	return f
}

// CheckIndex returns an index, or panics as compiled code does, by indexing a slice that takes no memory.
func CheckIndex(index any, length int) int {
	if v := reflect.ValueOf(index); v.CanUint() {
		_ = make([]struct{}, length)[v.Uint()]
	}
	i := Integer(index)
	_ = make([]struct{}, length)[i]
	return int(i)
}

func checkBound(bound, most any, ifNegative, ifBeyond string) {
	const head = "runtime error: slice bounds out of range "
	if n := Integer(bound); n < 0 && reflect.ValueOf(bound).CanInt() {
		panic(guard.RuntimeError(head + fmt.Sprintf(ifNegative, bound)))
	} else if n < 0 || n > Integer(most) {
		panic(guard.RuntimeError(head + fmt.Sprintf(ifBeyond, bound, most)))
	}
}

// OnlyMeasured reports whether a load is of an array whose constant length is all that a range clause needs.
// Go does not evaluate that, unless it has a call.
func OnlyMeasured(load *ssa.UnOp) bool {
	_, isArray := load.Type().Underlying().(*types.Array)
	_, isCall := load.X.(*ssa.Call)
	return isArray && !isCall && len(*load.Referrers()) == 0
}

// CheckSlice panics as compiled code does if the bounds of a slice expression are wrong. room is the operand's length or
// capacity, as measure says, and limit is nil unless there are three bounds.
func CheckSlice(low, high, limit any, room int, measure string) {
	if limit != nil {
		checkBound(limit, room, "[::%d]", "[::%d] with "+measure+" %d")
		checkBound(high, limit, "[:%d:]", "[:%d:%d]")
		checkBound(low, high, "[%d::]", "[%d:%d:]")
	} else {
		checkBound(high, room, "[:%d]", "[:%d] with "+measure+" %d")
		checkBound(low, high, "[%d:]", "[%d:%d]")
	}
}

// CheckArray panics as compiled code does if a slice is too short to be converted to an array.
func CheckArray(length, wanted int) {
	if length < wanted {
		panic(guard.RuntimeError(fmt.Sprintf("runtime error: cannot convert slice with length %d to array or pointer to array with length %d", length, wanted)))
	}
}

// MakeChan makes a channel, also of a type that has a direction.
func MakeChan(t reflect.Type, size int) reflect.Value {
	return mirror.Retype(reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), size), t)
}

// StoresBlank reports whether a store is to a field named _, which Go leaves zero.
func StoresBlank(store *ssa.Store) bool {
	field, ok := store.Addr.(*ssa.FieldAddr)
	return ok && field.X.Type().Underlying().(*types.Pointer).Elem().Underlying().(*types.Struct).Field(field.Field).Name() == "_"
}
