// Package ir is the form in which a user's function for one element runs on arrays: a program of scalar operations with
// all calls written out. It runs on the CPU a block of elements at a time, and becomes CUDA C++ for a GPU.
//
// Operations mean what they mean in Go, except that none can fail: a [Builder.Check] goes before one that could.
package ir

import (
	"math"
	"slices"
)

// A Type is a real element type, numbered as gpu.DType is, or Bool.
type Type uint8

// The types. Go's int is Int64.
const (
	Int8 Type = iota
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
	Bool
)

// Size returns the bytes of a value.
func (t Type) Size() int { return [...]int{1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 1}[t] }

// IsFloat reports whether t is Float32 or Float64.
func (t Type) IsFloat() bool { return t == Float32 || t == Float64 }

// IsSigned reports whether t is an integer type with a sign.
func (t Type) IsSigned() bool { return t <= Int64 && t%2 == 0 }

func (t Type) String() string {
	return [...]string{"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64", "bool"}[t]
}

// An Op is what a [Value] does.
type Op uint8

// The operations that [Builder.Apply] takes. The count of a shift is Uint64, and an integer divided by 0 is 0.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Rem
	And
	Or
	Xor
	AndNot
	Shl
	Shr
	Min
	Max
	Equal
	NotEqual
	Less
	LessEqual
	Neg

	convert
	bitCast
	mathCall
	constant
	argument
	variable
	input    // part index%2 of the element of array index/2
	at       // array index, at offsets from the position
	position // along axis index
	first    // in a reduction: no element has been taken yet
	previous // in a reduction: part index of the result so far
	move     // to its first operand
	load     // to its first operand, from memory at the second
	store    // to memory at the first operand, from the second
	check
	native
)

// A Value is an operation and its result.
type Value struct {
	Type   Type
	op     Op
	args   []*Value
	bits   uint64 // of a constant or an argument, in its low bytes
	index  int
	math   *Function
	memory *Memory
	run    Native

	id    int // among the live values, from 1
	block *Block
}

// Constant returns the bits of a value that is known now.
func (v *Value) Constant() (bits uint64, ok bool) { return v.bits, v.op == constant }

// A Memory is a run of values that an index chooses from.
type Memory struct {
	types []Type
	table []uint64 // the values, if they are the same for every element and never change
	id    int      // among the live memories, from 1
	first int      // a table's place among all of them
}

func (m *Memory) mayHold(index *Value) bool {
	return len(m.types) > 0 && (index.op != constant || index.bits < uint64(len(m.types)))
}

// IsTable reports whether m cannot be stored to.
func (m *Memory) IsTable() bool { return m.table != nil }

// A Block is operations that run in turn, and then go to next[0], or to next[1] if there is a condition and it is false.
// The last block has no next.
type Block struct {
	values    []*Value
	condition *Value
	next      [2]*Block
	id        int // its place in the program, from 1
}

// A Builder makes a program.
type Builder struct {
	blocks  []*Block
	current *Block
	faults  []string
	size    int
	steps   *Value
	cached  bool
}

// NewBuilder returns a builder that is in a program's first block. cached says that the program will be compiled and kept.
func NewBuilder(cached bool) *Builder {
	b := &Builder{cached: cached}
	b.Enter(&Block{})
	b.steps = b.Variable(Int32)
	b.Move(b.steps, b.Const(Int32, 0))
	return b
}

// Size returns the number of operations so far.
func (b *Builder) Size() int { return b.size }

// Current returns the block that operations are added to.
func (b *Builder) Current() *Block { return b.current }

// Enter adds operations to a block from now on. Blocks run best in the order in which they are first entered.
func (b *Builder) Enter(block *Block) {
	if b.current = block; block.id == 0 {
		b.blocks = append(b.blocks, block)
		block.id = len(b.blocks)
	}
}

// Jump ends the current block.
func (b *Builder) Jump(to *Block) { b.current.next[0] = to }

// Branch ends the current block, and returns the two that follow it.
func (b *Builder) Branch(condition *Value) (ifTrue, ifFalse *Block) {
	b.current.condition, b.current.next = condition, [2]*Block{{}, {}}
	return b.current.next[0], b.current.next[1]
}

func (b *Builder) add(v *Value) *Value {
	v.block, b.current.values = b.current, append(b.current.values, v)
	b.size++
	return v
}

// pure adds an operation, or carries it out if its operands are constants.
func (b *Builder) pure(v *Value) *Value {
	if slices.ContainsFunc(v.args, func(arg *Value) bool { return arg.op != constant }) {
		return b.add(v)
	}
	return b.Const(v.Type, fold(v))
}

// Const returns the constant whose low bytes are those of bits.
func (b *Builder) Const(t Type, bits uint64) *Value {
	return &Value{Type: t, op: constant, bits: bits << (64 - 8*t.Size()) >> (64 - 8*t.Size())}
}

// Int returns an Int64 constant.
func (b *Builder) Int(n int) *Value { return b.Const(Int64, uint64(n)) }

// Float returns a constant of a float type.
func (b *Builder) Float(t Type, x float64) *Value { return b.Const(t, floatBits(t, x)) }

func floatBits(t Type, x float64) uint64 {
	if t == Float32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Argument is like Const for a number that may differ in the next run, which then needs no compiling.
// Where nothing is compiled, an int is a constant after all, so that a loop up to it can be unrolled.
func (b *Builder) Argument(t Type, bits uint64) *Value {
	v := b.Const(t, bits)
	if b.cached || t != Int64 {
		v.op = argument
	}
	return v
}

// Apply returns the result of an operation on values of one type.
func (b *Builder) Apply(op Op, args ...*Value) *Value {
	t := args[0].Type
	if op >= Equal && op <= LessEqual {
		t = Bool
	}
	if last := args[len(args)-1]; t == Int64 && last.op == constant && (op == Add && last.bits == 0 || op == Mul && last.bits == 1) {
		return args[0]
	}
	return b.pure(&Value{Type: t, op: op, args: args})
}

// Not returns the opposite of a Bool.
func (b *Builder) Not(v *Value) *Value { return b.Apply(Xor, v, b.Const(Bool, 1)) }

// Convert is Go's conversion. Bool is 0 or 1, and a number is true unless it is 0.
func (b *Builder) Convert(t Type, v *Value) *Value {
	switch t {
	case v.Type:
		return v
	case Bool:
		return b.Apply(NotEqual, v, b.Const(v.Type, 0))
	}
	return b.pure(&Value{Type: t, op: convert, args: []*Value{v}})
}

// BitCast returns the same bits as another type of the same size.
func (b *Builder) BitCast(t Type, v *Value) *Value {
	return b.pure(&Value{Type: t, op: bitCast, args: []*Value{v}})
}

// Variable returns a value that [Builder.Move] sets. What was computed from it must not be used after it is set again.
func (b *Builder) Variable(t Type) *Value { return &Value{Type: t, op: variable} }

// Move sets a variable.
func (b *Builder) Move(to, from *Value) {
	if to != from {
		b.add(&Value{op: move, args: []*Value{to, from}})
	}
}

// Memory returns places for values of the given types. Each must be stored before it is loaded.
func (b *Builder) Memory(types []Type) *Memory { return &Memory{types: types} }

// Table returns memory that holds the given bits, as arguments.
func (b *Builder) Table(types []Type, bits []uint64) *Memory {
	return &Memory{types: types, table: bits}
}

// Load returns the value at an Int64 index, which holds a t.
func (b *Builder) Load(t Type, m *Memory, index *Value) *Value {
	v := b.Variable(t)
	if !m.mayHold(index) {
		return b.Const(t, 0) // a check has failed before it
	}
	b.add(&Value{op: load, args: []*Value{v, index}, memory: m})
	return v
}

// Store sets the value at an index.
func (b *Builder) Store(m *Memory, index, v *Value) {
	if m.mayHold(index) {
		b.add(&Value{op: store, args: []*Value{index, v}, memory: m})
	}
}

// Check ends the run with a fault unless ok is true.
func (b *Builder) Check(ok *Value, fault func() string) {
	if ok.op == constant && ok.bits != 0 {
		return
	}
	text := fault()
	if !slices.Contains(b.faults, text) {
		b.faults = append(b.faults, text)
	}
	b.add(&Value{op: check, args: []*Value{ok}, index: slices.Index(b.faults, text)})
}

// MostSteps is how often the loops of one element may go round. A GPU cannot be interrupted, so they must end.
const MostSteps = 1 << 22

// Step counts one more time round a loop.
func (b *Builder) Step(fault func() string) {
	count := b.Variable(Int32)
	b.Move(count, b.Apply(Add, b.steps, b.Const(Int32, 1)))
	b.Move(b.steps, count)
	b.Check(b.Apply(LessEqual, count, b.Const(Int32, MostSteps)), fault)
}

// Input returns the element of an array, or one part of a complex one.
func (b *Builder) Input(t Type, array, part int) *Value {
	return b.add(&Value{Type: t, op: input, index: 2*array + part})
}

// A Point is the parameter of a stencil: a place in one of the arrays.
type Point struct {
	Array int
	Type  Type
	// Origin and Size are those of the whole volume, of which the array may be a brick. They are Int64.
	Origin, Size [3]*Value
	// Reach limits the offsets, unless it is nil.
	Reach *Value
}

// BeyondReach is the fault of an offset that is larger than a point's Reach.
const BeyondReach = "an offset is larger than the reach that was given for the stream"

// At returns the element at Int64 offsets from a point, by the border rule.
func (b *Builder) At(p *Point, offsets [3]*Value) *Value {
	return b.add(&Value{Type: p.Type, op: at, index: p.Array, args: offsets[:]})
}

// Position returns the index of a point along an axis.
func (b *Builder) Position(p *Point, axis int) *Value {
	return b.Apply(Add, b.add(&Value{Type: Int64, op: position, index: axis}), p.Origin[axis])
}

// First reports, in a reduction, whether the element is the first that goes into its result.
func (b *Builder) First() *Value { return b.add(&Value{Type: Bool, op: first}) }

// Previous returns, in a reduction, a part of the result so far.
func (b *Builder) Previous(t Type, part int) *Value {
	return b.add(&Value{Type: t, op: previous, index: part})
}

// Call adds compiled code, which reads some values and sets some variables. Such a program runs only on the CPU.
func (b *Builder) Call(run Native, reads, sets []*Value) {
	b.add(&Value{op: native, args: slices.Concat(reads, sets), run: run})
}
