package gpu

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A compiledCall is what a compiled function reads beside single numbers.
type compiledCall struct {
	grids []*grid
	lines []*Array // for each parameter that is a slice, whose operand is where its line starts
}

// write adds to a program the call of f for each element.
func (c compiledCall) write(b *ir.Builder, f *function, args []ir.Operand) (results []*ir.Value) {
	var reads []*ir.Value
	for _, arg := range args {
		reads = append(reads, arg.Parts...)
	}
	for _, t := range slices.Concat(f.results...) {
		results = append(results, b.Variable(t))
	}
	run := c.reflecting(f)
	for _, try := range directForms {
		if direct := try(f.Interface(), c.grids); direct != nil {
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

// exchange copies lane i of some operands to a number or an array of them, or back, and returns the other operands.
func exchange(v reflect.Value, operands []unsafe.Pointer, i int, back bool) []unsafe.Pointer {
	t := v.Type()
	if t.Kind() == reflect.Array {
		t = t.Elem()
	}
	parts, _ := ir.PartsOf(t)
	for part := range slices.Chunk(unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()), parts[0].Size()) {
		if lane := unsafe.Slice((*byte)(unsafe.Add(operands[0], i*len(part))), len(part)); back {
			copy(lane, part)
		} else {
			copy(part, lane)
		}
		operands = operands[1:]
	}
	return operands
}

func (c compiledCall) reflecting(f *function) ir.Native {
	return func(operands []unsafe.Pointer, first int, active []uint8) {
		var args, results []reflect.Value
		for t := range f.Type().Ins() {
			args = append(args, reflect.New(t).Elem())
		}
		for t := range f.Type().Outs() {
			results = append(results, reflect.New(t).Elem())
		}
		p := firstPoint(c.grids, first)
		for i, on := range active {
			rest, lines := operands, c.lines
			for k, arg := range args {
				switch {
				case c.grids != nil:
					arg.Set(reflect.ValueOf(p.in(c.grids[k])))
				case f.lines[k]:
					copyLine(arg, lines[0], *(*int)(unsafe.Add(rest[0], 8*i)))
					rest, lines = rest[1:], lines[1:]
				default:
					rest = exchange(arg, rest, i, false)
				}
			}
			if p.advance(); on == 0 {
				continue
			}
			for k, result := range f.Call(args) {
				results[k].Set(result)
				rest = exchange(results[k], rest, i, true)
			}
		}
	}
}

// copyLine gives a slice its own copy of the line of an array that starts at an element.
func copyLine(slice reflect.Value, a *Array, start int) {
	h := a.header()
	n := h.Shape[len(h.Shape)-1]
	slice.Set(reflect.MakeSlice(slice.Type(), n, n))
	a.core().Read(unsafe.Slice((*byte)(slice.UnsafePointer()), n*h.Type.Size()), start*h.Type.Size())
}
