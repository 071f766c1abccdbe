package gpu

import (
	"reflect"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// callCompiled adds to a program the call of a compiled function, for each element.
func (f function) callCompiled(b *ir.Builder, args []ir.Operand, grids []*grid) (results []*ir.Value) {
	var reads []*ir.Value
	for _, arg := range args {
		reads = append(reads, arg.Parts...)
	}
	for _, t := range f.result {
		results = append(results, b.Variable(t))
	}
	run := f.reflecting(grids)
	for _, try := range directForms {
		if direct := try(f.Interface(), grids); direct != nil {
			run = direct
		}
	}
	b.Call(run, reads, results)
	return results
}

// directForms has the usual signatures, which are called a hundred times as fast without reflection.
var directForms = []func(f any, grids []*grid) ir.Native{
	direct[float32, float32], direct[float64, float64], direct[uint8, uint8], direct[int16, int16], direct[int32, int32], direct[int, int],
	direct[float32, bool], direct[float64, bool], direct[float32, uint8], direct[float32, float64], direct[uint8, float32], direct[int16, float32],
}

// direct takes a function of up to three T, or of one or two points, that returns R.
func direct[T, R any](f any, grids []*grid) ir.Native {
	var each func(x []unsafe.Pointer, i int, p Point) R
	arg := func(x unsafe.Pointer, i int) T { return unsafe.Slice((*T)(x), i+1)[i] }
	switch f := f.(type) {
	case func(T) R:
		each = func(x []unsafe.Pointer, i int, _ Point) R { return f(arg(x[0], i)) }
	case func(_, _ T) R:
		each = func(x []unsafe.Pointer, i int, _ Point) R { return f(arg(x[0], i), arg(x[1], i)) }
	case func(_, _, _ T) R:
		each = func(x []unsafe.Pointer, i int, _ Point) R { return f(arg(x[0], i), arg(x[1], i), arg(x[2], i)) }
	case func(Point) R:
		each = func(_ []unsafe.Pointer, _ int, p Point) R { return f(p) }
	case func(_, _ Point) R:
		each = func(_ []unsafe.Pointer, _ int, p Point) R { return f(p, p.in(grids[1])) }
	default:
		return nil
	}
	return func(operands []unsafe.Pointer, first int, active []uint8) {
		out, p := unsafe.Slice((*R)(operands[len(operands)-1]), len(active)), firstPoint(grids, first)
		for i, on := range active {
			if on != 0 {
				out[i] = each(operands, i, p)
			}
			p.advance()
		}
	}
}

func (p Point) in(g *grid) Point {
	p.grid = g
	return p
}

// firstPoint returns the point of an element, or where there is no stencil the zero Point.
func firstPoint(grids []*grid, element int) (p Point) {
	if grids != nil {
		p.grid, p.element = grids[0], element
		p.z, p.y, p.x = p.grid.Position(element)
	}
	return p
}

func (p *Point) advance() {
	if p.grid != nil {
		p.element++
		p.z, p.y, p.x = p.grid.Advance(p.z, p.y, p.x)
	}
}

func (f function) reflecting(grids []*grid) ir.Native {
	// exchange copies lane i of some operands to a value's parts, or back, and returns the other operands.
	exchange := func(v reflect.Value, parts []ir.Type, operands []unsafe.Pointer, i int, back bool) []unsafe.Pointer {
		for k, t := range parts {
			to, from := unsafe.Add(v.Addr().UnsafePointer(), k*t.Size()), unsafe.Add(operands[k], i*t.Size())
			if back {
				to, from = from, to
			}
			copy(unsafe.Slice((*byte)(to), t.Size()), unsafe.Slice((*byte)(from), t.Size()))
		}
		return operands[len(parts):]
	}
	return func(operands []unsafe.Pointer, first int, active []uint8) {
		args, result, p := make([]reflect.Value, len(f.params)), reflect.New(f.Type().Out(0)).Elem(), firstPoint(grids, first)
		for k := range args {
			args[k] = reflect.New(f.Type().In(k)).Elem()
		}
		for i, on := range active {
			rest := operands
			for k, arg := range args {
				if rest = exchange(arg, f.params[k], rest, i, false); grids != nil {
					*(*Point)(arg.Addr().UnsafePointer()) = p.in(grids[k])
				}
			}
			if p.advance(); on != 0 {
				result.Set(f.Call(args)[0])
				exchange(result, f.result, rest, i, true)
			}
		}
	}
}
