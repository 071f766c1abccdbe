package ir

import "slices"

// A Kernel is one pass over memory: a program, and the loop that runs it for each index of a shape.
// Elements are numbered through the shape in row-major order.
type Kernel struct {
	*Program
	Shape    []int // with no length of 1, unless that is all
	Len      int
	Lines    Lines
	Accesses []Access
	Outputs  []Output
	States   []State
	Buffers  int
	Carry    int // in a scan of several parts, the buffer of the running totals of the parts; else -1
}

// An Access is where in a buffer each element reads or writes. A complex element has two parts, side by side.
type Access struct {
	Place
	Buffer int // -1 if the place is wanted as a number
	Type   Type
	Parts  int
}

// Bytes returns the size of an element.
func (a Access) Bytes() int { return a.Parts * a.Type.Size() }

// An Output is what a kernel leaves in a buffer: values for each element, or for each part of each line.
type Output struct {
	Parts  []*Value
	Access int

	PerLine bool // then the access has no place, and the type that results are converted to
	Fold    Fold // of values along rows; down columns, Parts are states
	Divisor int  // of sums, unless it is 0
}

// A KernelBuilder makes a kernel.
type KernelBuilder struct {
	*Builder
	k Kernel
}

// An Expander writes out a function of package math in simpler operations, or returns nil.
type Expander func(b *Builder, f *Function, args []*Value) *Value

// NewKernel returns the builder of a loop over a shape that has elements. lines is zero unless it reduces or scans.
func NewKernel(shape []int, lines Lines, expand Expander) *KernelBuilder {
	b := &KernelBuilder{&Builder{known: map[expression]*Value{}, expand: expand}, Kernel{Shape: shape, Len: 1, Lines: lines, Carry: -1}}
	b.Enter(&Block{})
	for _, n := range shape {
		b.k.Len *= n
	}
	return b
}

func (b *KernelBuilder) access(a Access) int {
	i := slices.IndexFunc(b.k.Accesses, func(known Access) bool {
		return known.Buffer == a.Buffer && known.Type == a.Type && known.Parts == a.Parts && known.Equal(a.Place)
	})
	if i < 0 {
		i, b.k.Accesses = len(b.k.Accesses), append(b.k.Accesses, a)
	}
	return i
}

// Read returns the parts of the element of a buffer at a place.
func (b *KernelBuilder) Read(t Type, parts, buffer int, at Place) []*Value {
	values, index := make([]*Value, parts), b.access(Access{at, buffer, t, parts})
	for part := range values {
		values[part] = b.shared(&Value{Type: t, Op: Read, Index: index, Bits: uint64(part)})
	}
	return values
}

// Locate returns a place as an Int32 or an Int64, or as a Bool if it is 0 or 1.
func (b *KernelBuilder) Locate(t Type, at Place) *Value {
	return b.shared(&Value{Type: t, Op: Locate, Index: b.access(Access{at, -1, t, 1})})
}

// Write stores the parts of a number for each element. No two elements may have the same place.
func (b *KernelBuilder) Write(buffer int, at Place, parts []*Value) {
	b.k.Outputs = append(b.k.Outputs, Output{Parts: parts, Access: b.access(Access{at, buffer, parts[0].Type, len(parts)})})
}

// Kernel returns what has been built, for so many buffers.
func (b *KernelBuilder) Kernel(buffers int) *Kernel {
	k := &b.k
	k.Buffers = buffers
	var results []*Value
	for _, out := range k.Outputs {
		results = append(results, out.Parts...)
	}
	for _, s := range k.States {
		results = append(results, s.Next, s.Previous)
	}
	k.Program = b.Finish(results)
	k.mergeAxes()
	return k
}

// mergeAxes makes one axis of neighbours that every access goes straight through.
func (k *Kernel) mergeAxes() {
	var shape, kept []int // kept is the fastest of the old axes in each new one
	for axis, n := range k.Shape {
		last := len(shape) - 1
		bends := func(a Access) bool {
			outer, inner := a.On(kept[last]), a.On(axis)
			return len(outer) > 1 || len(inner) > 1 || outer[0].Stride != inner[0].Stride*n
		}
		switch {
		case n == 1:
		case last >= 0 && !slices.ContainsFunc(k.Accesses, bends):
			shape[last], kept[last] = shape[last]*n, axis
		default:
			shape, kept = append(shape, n), append(kept, axis)
		}
	}
	for i, a := range k.Accesses {
		k.Accesses[i].Terms = nil
		for _, t := range a.Terms {
			if axis := slices.Index(kept, t.Axis); axis >= 0 {
				k.Accesses[i].Terms = append(k.Accesses[i].Terms, Term{axis, t.Path})
			}
		}
	}
	if k.Shape = shape; shape == nil {
		k.Shape = []int{1}
	}
}

// Key returns what the code of any back end depends on. That is no length, offset or argument.
func (k *Kernel) Key() Key {
	key := k.Program.Key()
	key.Add(int(k.Lines.Order), k.Carry, len(k.Accesses), len(k.Outputs))
	for _, a := range k.Accesses {
		key.Add(a.Buffer, int(a.Type), a.Parts)
		key.Flag(len(a.Terms) == 0)
	}
	for _, out := range k.Outputs {
		key.Add(out.Access, int(out.Fold))
		key.Flag(out.PerLine)
		key.Flag(out.Divisor != 0)
	}
	for _, s := range k.States {
		key.Add(int(s.First))
	}
	return key
}

// Crossed returns the axis along which an access is contiguous, if it is not along the last, and else -1.
// Such a kernel transposes, and should go tile by tile.
func (k *Kernel) Crossed(a Access) int {
	const narrow = 16
	last := len(k.Shape) - 1
	across := a.On(last)
	if k.Lines.Order != Each || k.Checks || k.Compiled || a.Buffer < 0 || k.Shape[last] < narrow || len(across) > 1 || abs(across[0].Stride) < 2 {
		return -1
	}
	for _, t := range a.Terms {
		if len(t.Path) == 1 && abs(t.Path[0].Stride) == 1 {
			return t.Axis
		}
	}
	return -1
}

// TileAxis returns the axis that is crossed by the first access to cross any, or -1.
func (k *Kernel) TileAxis() int {
	for _, a := range k.Accesses {
		if axis := k.Crossed(a); axis >= 0 {
			return axis
		}
	}
	return -1
}

func abs(n int) int { return max(n, -n) }
