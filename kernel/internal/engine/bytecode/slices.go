package bytecode

import (
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/link"
)

// appended reports whether a slice only holds the one value that a call of append adds.
func appended(v *ssa.Slice) bool {
	array, ok := v.X.(*ssa.Alloc)
	if !ok || array.Comment != "varargs" || array.Type().(*types.Pointer).Elem().(*types.Array).Len() != 1 || len(*v.Referrers()) != 1 {
		return false
	}
	call, ok := (*v.Referrers())[0].(*ssa.Call)
	if !ok {
		return false
	}
	builtin, ok := call.Call.Value.(*ssa.Builtin)
	return ok && builtin.Name() == "append"
}

func (c *compiler) slice(v *ssa.Slice) {
	if c.addresses[v.X].resident {
		c.merged[v] = true
		return
	}
	to, x, size, room, measure := c.result(v), c.elements(v.X), 1, reg(0), "length"
	if !is(v, types.IsString) {
		size, room = int(c.Type(v.Type()).Elem().Size()), capacityWord
	}
	if c.class(v.X) == sliceHeaders {
		measure = "capacity"
	}
	bounds, shapes := [3]reg{c.integer(0), x, x + room}, [3]*shape{}
	for i, given := range []ssa.Value{v.Low, v.High, v.Max} {
		if shapes[i] = c.shape(types.Typ[types.Int]); given != nil {
			bounds[i], shapes[i] = c.value(given), c.shape(given.Type())
		}
	}
	three := v.Max != nil
	c.do(func(_ *guard.Frame, r registers) {
		low, high, limit := *r.word(bounds[0]), *r.word(bounds[1]), *r.word(bounds[2])
		if low > high || high > limit || limit > *r.word(x + room) {
			var third any
			if three {
				third = shapes[2].box(r, bounds[2])
			}
			link.CheckSlice(shapes[0].box(r, bounds[0]), shapes[1].box(r, bounds[1]), third, *r.int(x + room), measure)
		}
		data := *r.pointer(x)
		if low < limit { // a pointer must not pass the end of its array
			data = unsafe.Add(data, int(low)*size)
		}
		*r.slice(to) = slice{data, int(high - low), int(limit - low)}
	})
}

func (c *compiler) builtin(v *ssa.Call, name string) {
	args := v.Call.Args
	switch name {
	case "len", "cap":
		c.measure(v, args[0], name == "cap")
	case "append":
		clear(c.loaded) // a slice may be of a variable
		c.append(v, args[0], args[1])
	case "copy":
		clear(c.loaded)
		to, x, y, element := c.result(v), c.value(args[0]), c.value(args[1]), c.Type(args[0].Type()).Elem()
		c.do(func(_ *guard.Frame, r registers) {
			*r.int(to) = copySlice(descriptor(element), *r.slice(x), *r.slice(y))
		})
	case "real":
		c.registers[v] = c.value(args[0])
	case "imag":
		c.registers[v] = c.value(args[0]) + stride
	case "complex":
		c.op(opMove, c.result(v), c.value(args[0]), 0)
		c.op(opMove, c.result(v)+stride, c.value(args[1]), 0)
	default:
		panic(refusal("unsafe." + name))
	}
}

func (c *compiler) measure(v, of ssa.Value, capacity bool) {
	t, x := c.Type(of.Type()), c.value(of)
	switch t.Kind() {
	case reflect.Pointer:
		c.registers[v] = c.integer(t.Elem().Len())
	case reflect.Array:
		c.registers[v] = c.integer(t.Len())
	case reflect.Map, reflect.Chan:
		to, s, measure := c.result(v), c.shape(of.Type()), map[bool]func(reflect.Value) int{false: reflect.Value.Len, true: reflect.Value.Cap}[capacity]
		c.do(func(_ *guard.Frame, r registers) { *r.int(to) = measure(reflect.ValueOf(s.box(r, x))) })
	default:
		if capacity {
			c.op(opMove, c.result(v), x+capacityWord, 0)
		} else {
			c.registers[v] = x
		}
	}
}

// Between these sizes in bytes a slice doubles, where the runtime would add a quarter: touching new memory is most of
// what a loop of appends costs.
const doubleFrom, doubleUpTo = 64 << 10, 32 << 20

func (c *compiler) append(v, onto, more ssa.Value) {
	to, x, element := c.result(v), c.value(onto), c.shape(v.Type().Underlying().(*types.Slice).Elem())
	size, site := int(element.typ.Size()), c.site
	lengthen := func(frame *guard.Frame, s slice, by int) (slice, unsafe.Pointer) {
		if by > s.capacity-s.length {
			room := by
			if bytes := s.capacity * size; bytes >= doubleFrom && bytes < doubleUpTo {
				room = max(by, 2*s.capacity-s.length)
			}
			if (s.capacity+room)*size >= memory.Large {
				guard.Mark(frame, site)
				guard.AffordGrowth(s.length, s.capacity, room, uintptr(size))
			}
			s = growSlice(element.descriptor, s, room)
		}
		return slice{s.data, s.length + by, s.capacity}, unsafe.Add(s.data, s.length*size)
	}
	if c.merged[more] {
		end := c.temporary(pointers)
		c.emit(instruction{op: opLengthen, a: to, b: x, c: end, n: size, do: func(frame *guard.Frame, r registers) {
			*r.slice(to), *r.pointer(end) = lengthen(frame, *r.slice(x), 1)
		}})
		c.write(element, address{base: end}, c.addresses[more.(*ssa.Slice).X].base)
		return
	}
	y := c.value(more)
	c.do(func(frame *guard.Frame, r registers) {
		s, n := *r.slice(x), *r.int(y)
		if n > 0 {
			var end unsafe.Pointer
			s, end = lengthen(frame, s, n)
			copySlice(element.descriptor, slice{end, n, n}, *r.slice(y))
		}
		*r.slice(to) = s
	})
}
