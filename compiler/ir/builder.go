package ir

import (
	"slices"
	"unsafe"
)

// A Builder makes a program.
type Builder struct {
	// Tables holds the captured numbers that the program indexes. Its user makes them the buffer TableBuffer.
	Tables      []uint64
	TableBuffer int

	blocks  []*Block
	current *Block
	faults  []string
	size    int
	steps   *Value
	unroll  bool

	// These are for the builder of a kernel.
	known  map[expression]*Value // nil within a function, where what is known may not hold
	expand Expander
}

// An expression is all that a pure value depends on.
type expression struct {
	op    Op
	t     Type
	args  [4]*Value
	bits  uint64
	index int
	math  *Function
}

// NewBuilder returns a builder that is in a function's first block. With unroll, captured ints are constants, so that
// loops up to them can be unrolled. That suits a back end that compiles in microseconds.
func NewBuilder(unroll bool) *Builder {
	b := &Builder{unroll: unroll}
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
	if b.current = block; block.ID == 0 {
		b.blocks = append(b.blocks, block)
		block.ID = len(b.blocks)
	}
}

// Jump ends the current block.
func (b *Builder) Jump(to *Block) { b.current.Next[0] = to }

// Branch ends the current block, and returns the two that follow it.
func (b *Builder) Branch(condition *Value) (ifTrue, ifFalse *Block) {
	b.current.Condition, b.current.Next = condition, [2]*Block{{}, {}}
	return b.current.Next[0], b.current.Next[1]
}

// Either returns the parts that one of two functions makes, as the condition says.
func (b *Builder) Either(condition *Value, ifTrue, ifFalse func() []*Value) (parts []*Value) {
	defer b.forget()()
	first, second := b.Branch(condition)
	met := &Block{}
	for k, block := range []*Block{first, second} {
		b.Enter(block)
		for i, part := range []func() []*Value{ifTrue, ifFalse}[k]() {
			if k == 0 {
				parts = append(parts, b.Variable(part.Type))
			}
			b.Move(parts[i], part)
		}
		b.Jump(met)
	}
	b.Enter(met)
	return parts
}

// While returns what a state has become when a condition fails, where each turn makes the next of it. It must end.
func (b *Builder) While(state []*Value, condition func([]*Value) *Value, turn func([]*Value) []*Value) []*Value {
	defer b.forget()()
	variables := make([]*Value, len(state))
	for i, v := range state {
		variables[i] = b.Variable(v.Type)
		b.Move(variables[i], v)
	}
	top := &Block{}
	b.Jump(top)
	b.Enter(top)
	body, after := b.Branch(condition(variables))
	b.Enter(body)
	for i, v := range turn(variables) {
		b.Move(variables[i], v)
	}
	b.Jump(top)
	b.Enter(after)
	return variables
}

// forget stops the sharing of equal values until resume is called, for code that does not always run.
func (b *Builder) forget() (resume func()) {
	known := b.known
	b.known = nil
	return func() { b.known = known }
}

func (b *Builder) add(v *Value) *Value {
	if v.Op < Constant || v.Op >= Move {
		v.Block, b.current.Values = b.current, append(b.current.Values, v)
		b.size++
	}
	return v
}

// shared adds a value, unless there is an equal one.
func (b *Builder) shared(v *Value) *Value {
	if b.known == nil {
		return b.add(v)
	}
	key := expression{op: v.Op, t: v.Type, bits: v.Bits, index: v.Index, math: v.Math}
	if copy(key.args[:], v.Args); b.known[key] == nil {
		b.known[key] = b.add(v)
	}
	return b.known[key]
}

// pure adds an operation, or carries it out if its operands are constants.
func (b *Builder) pure(v *Value) *Value {
	if slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Op != Constant }) {
		return b.shared(v)
	}
	in := make([]unsafe.Pointer, len(v.Args))
	for i, arg := range v.Args {
		in[i] = unsafe.Pointer(&arg.Bits)
	}
	out := new(uint64)
	v.Loop()(unsafe.Pointer(out), in, []uint8{1})
	return b.Const(v.Type, *out)
}

func low(t Type, bits uint64) uint64 { return bits << (64 - 8*t.Size()) >> (64 - 8*t.Size()) }

// Const returns the constant whose low bytes are those of bits.
func (b *Builder) Const(t Type, bits uint64) *Value {
	return b.shared(&Value{Type: t, Op: Constant, Bits: low(t, bits)})
}

// Int returns an Int64 constant.
func (b *Builder) Int(n int) *Value { return b.Const(Int64, uint64(n)) }

// Float returns a constant of a float type.
func (b *Builder) Float(t Type, x float64) *Value { return b.Const(t, t.Bits(x)) }

// Argument is like Const for a number that may differ in the next run, which then needs no compiling.
func (b *Builder) Argument(t Type, bits uint64) *Value {
	if b.unroll && t == Int64 {
		return b.Const(t, bits)
	}
	return &Value{Type: t, Op: Argument, Bits: low(t, bits)}
}

// Apply returns the result of an operation on values of one type.
func (b *Builder) Apply(op Op, args ...*Value) *Value {
	t, last := args[0].Type, args[len(args)-1]
	switch {
	case op >= Equal && op <= LessEqual:
		t = Bool
	case op == Select && (args[0].Op == Constant || Same(args[1], args[2])):
		return args[2-args[0].Bits&1]
	case op == Select:
		t = last.Type
	case t == Int64 && last.Op == Constant && (op == Add && last.Bits == 0 || op == Mul && last.Bits == 1):
		return args[0]
	}
	return b.pure(&Value{Type: t, Op: op, Args: args})
}

// Not returns the opposite of a Bool.
func (b *Builder) Not(v *Value) *Value { return b.Apply(Xor, v, b.Const(Bool, 1)) }

// exact reports whether every value of one type is also one of another.
func exact(from, to Type) bool {
	switch {
	case from == Bool:
		return true
	case to.IsFloat() || from.IsFloat():
		return to.IsFloat() && from.Size() < to.Size()
	}
	return from.Size() < to.Size() && (to.IsSigned() || !from.IsSigned())
}

// Convert is Go's conversion, as it is on amd64. Bool is 0 or 1, and a number is true unless it is 0.
func (b *Builder) Convert(t Type, v *Value) *Value {
	// A variable may have been set again since it was converted.
	for t != v.Type && v.Op == Convert && b.known != nil && exact(v.Args[0].Type, v.Type) && (t.IsFloat() || t == Bool || !v.Type.IsFloat()) {
		v = v.Args[0]
	}
	switch t {
	case v.Type:
		return v
	case Bool:
		return b.Apply(NotEqual, v, b.Const(v.Type, 0))
	}
	return b.pure(&Value{Type: t, Op: Convert, Args: []*Value{v}})
}

// Saturate is Convert, except that a float beyond an integer type's range becomes the nearest end of it, and NaN 0.
func (b *Builder) Saturate(t Type, v *Value) *Value {
	if !v.Type.IsFloat() || t > Uint64 {
		return b.Convert(t, v)
	}
	return b.pure(&Value{Type: t, Op: Saturate, Args: []*Value{v}})
}

// BitCast returns the same bits as another type of the same size.
func (b *Builder) BitCast(t Type, v *Value) *Value {
	return b.pure(&Value{Type: t, Op: BitCast, Args: []*Value{v}})
}

// Gather returns the number at an Int64 index of a buffer. The index must lie within it.
func (b *Builder) Gather(t Type, buffer int, index *Value) *Value {
	return b.shared(&Value{Type: t, Op: Gather, Index: buffer, Args: []*Value{index}})
}

// Input returns one of the numbers that a function is given.
func (b *Builder) Input(t Type, index int) *Value { return &Value{Type: t, Op: Input, Index: index} }

// Variable returns a value that [Builder.Move] sets. What was computed from it must not be used after it is set again.
func (b *Builder) Variable(t Type) *Value { return &Value{Type: t, Op: Variable} }

// Move sets a variable.
func (b *Builder) Move(to, from *Value) {
	if to != from {
		b.add(&Value{Op: Move, Args: []*Value{to, from}})
	}
}

// Memory returns places for values of the given types. Each must be stored before it is loaded.
func (b *Builder) Memory(types []Type) *Memory { return &Memory{Types: types} }

// View returns memory that cannot be stored to, whose values read gives.
func (b *Builder) View(types []Type, read func(t Type, index *Value) *Value) *Memory {
	return &Memory{Types: types, read: read}
}

// Table returns memory that holds the given bits, which may differ in the next run.
func (b *Builder) Table(types []Type, bits []uint64) *Memory {
	first := len(b.Tables)
	b.Tables = append(b.Tables, bits...)
	return b.View(types, func(t Type, index *Value) *Value {
		return b.Gather(t, b.TableBuffer, b.Apply(Mul, b.Apply(Add, index, b.Int(first)), b.Int(8/t.Size())))
	})
}

// Load returns the value at an Int64 index, which holds a t.
func (b *Builder) Load(t Type, m *Memory, index *Value) *Value {
	if !m.mayHold(index) {
		return b.Const(t, 0) // a check has failed before it
	} else if m.IsTable() {
		return m.read(t, index)
	}
	v := b.Variable(t)
	b.add(&Value{Op: Load, Args: []*Value{v, index}, Memory: m})
	return v
}

// Store sets the value at an index.
func (b *Builder) Store(m *Memory, index, v *Value) {
	if m.mayHold(index) {
		b.add(&Value{Op: Store, Args: []*Value{index, v}, Memory: m})
	}
}

// Check ends the run with a fault unless ok is true.
func (b *Builder) Check(ok *Value, fault func() string) {
	if ok.Op == Constant && ok.Bits != 0 {
		return
	}
	text := fault()
	if !slices.Contains(b.faults, text) {
		b.faults = append(b.faults, text)
	}
	b.add(&Value{Op: Check, Args: []*Value{ok}, Index: slices.Index(b.faults, text)})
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

// A Native is compiled code for some elements, from the given one on. Each operand has a value for every one of them.
type Native func(operands []unsafe.Pointer, first int, active []uint8)

// Call adds compiled code, which reads some values and sets some variables. Such a program runs only on the CPU.
func (b *Builder) Call(run Native, reads, sets []*Value) {
	b.add(&Value{Op: Compiled, Args: slices.Concat(reads, sets), Run: run})
}
