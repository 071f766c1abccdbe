package ir

import "slices"

// An Order is how a kernel goes through its elements.
type Order uint8

// The orders.
const (
	Each    Order = iota // any: elements have nothing to do with each other
	Columns              // one line after another in each lane, so that the program can carry states along it
	Rows                 // many lanes along each line, whose values the back end folds
)

// Lines views a kernel's elements as (Outer, N, Inner), of which a line runs along N and is cut into parts of Span.
// A back end chooses the order and the span from the three lengths alone, and so fixes the order of additions.
// Down columns, the last row may be short of elements.
type Lines struct {
	Order                 Order
	Outer, N, Inner, Span int
	Brief                 bool // they are what an earlier pass left, so that short code matters more than fast code
}

// Parts returns the number of parts in a line.
func (l Lines) Parts() int { return (l.N + l.Span - 1) / l.Span }

// A Fold is a way to make one number of many.
type Fold uint8

// The folds. Sums and products are of Int64 or Float64, and the others of types of at least four bytes.
// NaN is beyond all numbers. First and its kin give the index along the line of the first extreme.
const (
	NoFold Fold = iota
	Sum
	Product
	Least
	Most
	FirstLeast
	FirstMost
)

// Op returns the operation that combines two values.
func (f Fold) Op() Op {
	return [...]Op{Sum: Add, Product: Mul, Least: Min, Most: Max, FirstLeast: Min, FirstMost: Max}[f]
}

// Finds reports whether the result is an index.
func (f Fold) Finds() bool { return f >= FirstLeast }

// Identity returns the bits that a fold of values of type t starts from.
func (f Fold) Identity(t Type) uint64 {
	least, most := t.Limits()
	switch op := f.Op(); {
	case op == Add:
		return 0
	case op == Mul && t.IsFloat():
		return t.Bits(1)
	case op == Mul:
		return 1
	case op == Min:
		return low(t, most)
	}
	return low(t, least)
}

// A State is a number that a kernel carries down a column.
type State struct {
	First          uint64
	Previous, Next *Value
}

// Turn returns the index along a column, as an Int32 that starts from 0 in each part.
func (b *KernelBuilder) Turn() *Value { return b.shared(&Value{Type: Int32, Op: Turn}) }

// carry adds states of the given types, and returns what next makes of their previous values.
func (b *KernelBuilder) carry(types []Type, first uint64, next func(previous []*Value) []*Value) []*Value {
	start := len(b.k.States)
	var previous []*Value
	for i, t := range types {
		previous = append(previous, &Value{Type: t, Op: Previous, Index: start + i})
		b.k.States = append(b.k.States, State{First: first, Previous: previous[i]})
	}
	values := next(previous)
	for i, v := range values {
		b.k.States[start+i].Next = v
	}
	return values
}

// running returns a fold of v over the column so far.
func (b *KernelBuilder) running(f Fold, v *Value) (result *Value) {
	best := b.carry([]Type{v.Type}, f.Identity(v.Type), func(best []*Value) []*Value {
		if !f.Finds() {
			return []*Value{b.Apply(f.Op(), best[0], v)}
		}
		lower, upper := v, best[0]
		if f == FirstLeast {
			lower, upper = upper, lower
		}
		beats := b.Apply(AndNot, b.Apply(Equal, best[0], best[0]), b.Apply(LessEqual, lower, upper))
		result = b.carry([]Type{Int32}, 0, func(at []*Value) []*Value { return []*Value{b.Apply(Select, beats, b.Turn(), at[0])} })[0]
		return []*Value{b.Apply(Select, beats, v, best[0])}
	})
	if f.Finds() {
		return result
	}
	return best[0]
}

// Fold stores, as type t, a fold of v over each part of each line, in the shape (Outer, parts, Inner).
// An index counts from the start of its part.
func (b *KernelBuilder) Fold(buffer int, t Type, f Fold, v *Value, divisor int) {
	out := Output{Parts: []*Value{v}, Access: b.access(Access{Buffer: buffer, Type: t, Parts: 1}), PerLine: true, Fold: f, Divisor: divisor}
	if b.k.Lines.Order == Columns {
		out.Parts[0], out.Fold = b.running(f, v), NoFold
	}
	b.k.Outputs = append(b.k.Outputs, out)
}

// Combine is Fold down columns with a function of two numbers, which are given in parts.
func (b *KernelBuilder) Combine(buffer int, parts []*Value, combine func(sofar, next []*Value) []*Value) {
	types := make([]Type, len(parts))
	for i, v := range parts {
		types[i] = v.Type
	}
	states := b.carry(types, 0, func(sofar []*Value) []*Value {
		first := b.Apply(Equal, b.Turn(), b.Const(Int32, 0))
		return b.Either(first, func() []*Value { return parts }, func() []*Value { return combine(sofar, parts) })
	})
	b.k.Outputs = append(b.k.Outputs, Output{Parts: states, Access: b.access(Access{Buffer: buffer, Type: types[0], Parts: len(parts)}), PerLine: true})
}

// Scan stores, as type t, the running sums of v along each line. It is a kernel's only output. If lines have several
// parts, carry is a buffer with the running sums of the parts' own sums, and else it is -1.
func (b *KernelBuilder) Scan(buffer int, t Type, v *Value, carry int) {
	b.k.Carry = carry
	out := Output{Parts: []*Value{v}, Access: b.access(Access{Flat(b.k.Shape), buffer, t, 1}), Fold: Sum}
	if b.k.Lines.Order == Columns {
		out.Parts[0], out.Fold = b.Convert(t, b.running(Sum, v)), NoFold
	}
	b.k.Outputs = append(b.k.Outputs, out)
}

// Kept returns the Previous of the state whose next value is v.
func (k *Kernel) Kept(v *Value) *Value {
	return k.States[slices.IndexFunc(k.States, func(s State) bool { return s.Next == v })].Previous
}
