package translate

import (
	"go/constant"
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
)

// A value is what the translation knows of an SSA value. One group of fields is set. If none is, it differs between
// the ways that lead to it, or is of a kind that has no use.
type value struct {
	// parts holds a number, or the numbers of a complex number, an array or a struct, in order.
	parts []*ir.Value

	// A pointer is a place in memory, and a slice also has a length and a capacity.
	memory                   *ir.Memory
	offset, length, capacity *ir.Value

	host     reflect.Value // something that was captured, other than a number or a function; it is addressable
	box      **value       // a pointer to a variable that holds anything but numbers
	function *function
	point    *ir.Point
	items    []*value // several results
}

func number(v *ir.Value) *value { return &value{parts: []*ir.Value{v}} }

const (
	mostLocal = 256     // numbers in a variable
	mostTable = 1 << 20 // numbers in a captured array or slice
)

var basics = map[types.BasicKind][]ir.Type{
	types.Bool: {ir.Bool}, types.UntypedBool: {ir.Bool}, types.Int: {ir.Int64}, types.UntypedInt: {ir.Int64}, types.Uint: {ir.Uint64},
	types.Int8: {ir.Int8}, types.Int16: {ir.Int16}, types.Int32: {ir.Int32}, types.Int64: {ir.Int64}, types.UntypedRune: {ir.Int32},
	types.Uint8: {ir.Uint8}, types.Uint16: {ir.Uint16}, types.Uint32: {ir.Uint32}, types.Uint64: {ir.Uint64}, types.Uintptr: {ir.Uint64},
	types.Float32: {ir.Float32}, types.Float64: {ir.Float64}, types.UntypedFloat: {ir.Float64},
	types.Complex64: {ir.Float32, ir.Float32}, types.Complex128: {ir.Float64, ir.Float64},
}

// count returns the number of numbers in a type, or -1 if it holds anything else.
func count(t types.Type) int {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		if parts := basics[t.Kind()]; parts != nil {
			return len(parts)
		}
	case *types.Array:
		if each := count(t.Elem()); each >= 0 {
			return min(each*int(min(t.Len(), mostTable+1)), mostTable+1)
		}
	case *types.Struct:
		return countFields(t, t.NumFields())
	}
	return -1
}

func countFields(t *types.Struct, fields int) (sum int) {
	for i := range fields {
		each := count(t.Field(i).Type())
		if each < 0 {
			return -1
		}
		sum += each
	}
	return sum
}

func appendLayout(to []ir.Type, t types.Type) []ir.Type {
	switch t := t.Underlying().(type) {
	case *types.Array:
		for range t.Len() {
			to = appendLayout(to, t.Elem())
		}
	case *types.Struct:
		for field := range t.Fields() {
			to = appendLayout(to, field.Type())
		}
	case *types.Basic:
		to = append(to, basics[t.Kind()]...)
	}
	return to
}

// layout returns the types of the numbers in a value that the program itself holds.
func (t *translation) layout(of types.Type) []ir.Type {
	if n := count(of); n < 0 {
		t.refuse("hold a %s: only numbers, and arrays and structs of them", front.TypeString(of))
	} else if n > mostLocal {
		t.refuse("hold a %s: a variable has room for %d numbers", front.TypeString(of), mostLocal)
	}
	return appendLayout([]ir.Type{}, of)
}

// foreign names the kind of a type that programs have no form for at all, or returns "".
func foreign(t types.Type) string {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		if t.Info()&types.IsString != 0 {
			return "strings"
		}
	case *types.Map:
		return "maps"
	case *types.Chan:
		return "channels"
	case *types.Interface:
		return "interfaces"
	}
	return ""
}

func (t *translation) zero(of types.Type) *value {
	if _, isSlice := of.Underlying().(*types.Slice); isSlice {
		return &value{memory: t.Memory(nil), offset: t.Int(0), length: t.Int(0), capacity: t.Int(0)}
	} else if count(of) < 0 {
		return &value{}
	}
	v := &value{parts: []*ir.Value{}}
	for _, part := range t.layout(of) {
		v.parts = append(v.parts, t.Const(part, 0))
	}
	return v
}

func (t *translation) constant(c *ssa.Const) *value {
	v := t.zero(c.Type())
	for i := 0; c.Value != nil && i < len(v.parts); i++ {
		switch of := v.parts[i].Type; {
		case of == ir.Bool && constant.BoolVal(c.Value):
			v.parts[i] = t.Const(of, 1)
		case of == ir.Bool:
		case of == ir.Float32:
			x, _ := constant.Float32Val([]constant.Value{constant.Real(c.Value), constant.Imag(c.Value)}[i])
			v.parts[i] = t.Float(of, float64(x))
		case of == ir.Float64:
			x, _ := constant.Float64Val([]constant.Value{constant.Real(c.Value), constant.Imag(c.Value)}[i])
			v.parts[i] = t.Float(of, x)
		case of.IsSigned():
			v.parts[i] = t.Const(of, uint64(c.Int64()))
		default:
			v.parts[i] = t.Const(of, c.Uint64())
		}
	}
	return v
}

// parts returns the numbers of a value.
func (t *translation) parts(v *value) []*ir.Value {
	if v.host.IsValid() {
		if of, bits, ok := flatten(v.host, nil, nil); ok && len(of) <= mostLocal {
			parts := make([]*ir.Value, len(of))
			for i := range parts {
				parts[i] = t.Argument(of[i], bits[i])
			}
			return parts
		}
		t.refuse("copy or compare a captured %v; use its elements", v.host.Type())
	}
	if v.parts == nil {
		t.unknown()
	}
	return v.parts
}

func (t *translation) unknown() {
	t.refuse("compare pointers, slices or functions, use one that is nil, or choose between them as it runs")
}

// A hostKey is a captured value's place.
type hostKey struct {
	address unsafe.Pointer
	of      reflect.Type
	length  int
}

// addressable returns a value that can be read in every way, even if it was an unexported field.
func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	}
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	return held
}

// fromHost returns a captured value. Numbers become arguments.
func (t *translation) fromHost(v reflect.Value) *value {
	v = addressable(v)
	switch kind := v.Kind(); {
	case kind <= reflect.Complex128:
		key := hostKey{address: v.Addr().UnsafePointer(), of: v.Type()}
		if t.arguments[key] == nil {
			t.arguments[key] = &value{parts: t.parts(&value{host: v})}
		}
		return t.arguments[key]
	case kind != reflect.Func:
		return &value{host: v}
	case v.IsNil():
		return &value{}
	}
	switch source := ir.SourceOf(v).(type) {
	case *Closure:
		return &value{function: t.closure(source)}
	case ir.Builtin:
		return &value{function: &function{builtin: source}}
	}
	return &value{function: &function{Outside: Outside{Library: "a function value of type " + v.Type().String()}}}
}

// flatten appends the types and the bits of the numbers in a value.
func flatten(v reflect.Value, of []ir.Type, bits []uint64) (_ []ir.Type, _ []uint64, ok bool) {
	switch kind := v.Kind(); kind {
	case reflect.Array, reflect.Slice, reflect.Struct:
		member, n := v.Index, 0
		if kind == reflect.Struct {
			member, n = v.Field, v.NumField()
		} else {
			n = v.Len()
		}
		for i := range n {
			if member(i).Kind() == reflect.Slice || len(of) > mostTable {
				return nil, nil, false
			} else if of, bits, ok = flatten(member(i), of, bits); !ok {
				return nil, nil, false
			}
		}
		return of, bits, true
	default:
		parts, ok := ir.PartsOf(v.Type())
		return append(of, parts...), ir.AppendBits(bits, v), ok
	}
}

// table returns a slice of a captured array or slice, in the program's own memory.
func (t *translation) table(list reflect.Value) *value {
	key := hostKey{list.Slice(0, 0).UnsafePointer(), list.Type(), list.Len()}
	if t.tables[key] == nil {
		of, bits, ok := flatten(list, nil, []uint64{})
		if !ok {
			t.refuse("index a captured %v as it runs: it must hold only numbers, and at most %d", list.Type(), mostTable)
		}
		t.tables[key] = t.Table(of, bits)
	}
	return &value{memory: t.tables[key], offset: t.Int(0), length: t.Int(list.Len()), capacity: t.Int(list.Len())}
}
