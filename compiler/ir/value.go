// Package ir is the compiler's program of loops: scalar operations with all calls written out, and the loop over indices
// that runs them. Array operations and users' functions are both written in it, and packages cpu and ptx run it.
//
// Operations mean what they mean in Go, except that none can fail: a [Builder.Check] goes before one that could.
// Each rounds to its own type, so how operations are grouped into programs never changes a bit.
package ir

import "math"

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

// Bits returns the bits of x in a float type.
func (t Type) Bits(x float64) uint64 {
	if t == Float32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Limits returns the bits of the least and the largest value. Those of integers are extended to 64 bits.
func (t Type) Limits() (least, most uint64) {
	switch most = math.MaxUint64 >> (64 - 8*t.Size()); {
	case t.IsFloat():
		return t.Bits(math.Inf(-1)), t.Bits(math.Inf(1))
	case t.IsSigned():
		return ^(most >> 1), most >> 1
	}
	return 0, most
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
	Abs // this and those up to FMA take floats
	Sqrt
	Floor
	Ceil
	Trunc
	RoundToEven
	FMA
	Select // the second operand if the first is true, and else the third
)

// The other operations with a result, which the methods of the same names make.
const (
	Convert Op = iota + Select + 1
	Saturate
	BitCast
	Call      // of Math
	Mend      // the first operand, or where the second is true, Math of the others
	Gather    // from buffer Index
	Neighbour // from buffer Index, with the border in Bits
)

// The values that belong to no block.
const (
	Constant Op = iota + Neighbour + 1
	Argument    // number Index of the run
	Variable
	Input    // number Index of a function
	Read     // part Bits of access Index
	Locate   // place Index, as a number
	Turn     // in a loop down columns, the index along them
	Previous // state Index
)

// The operations without a result.
const (
	Move     Op = iota + Previous + 1 // to its first operand
	Load                              // to its first operand, from memory at the second
	Store                             // to memory at the first operand, from the second
	Check                             // with fault Index
	Compiled                          // Run
)

// A Value is an operation and its result.
type Value struct {
	Type   Type
	Op     Op
	Args   []*Value
	Bits   uint64 // of a constant or an argument, in its low bytes
	Index  int
	Math   *Function
	Memory *Memory
	Run    Native

	ID    int // among the live values of a program, from 1
	Block *Block
}

// Constant returns the bits of a value that is known now.
func (v *Value) Constant() (bits uint64, ok bool) { return v.Bits, v.Op == Constant }

// Same reports whether two values are surely equal.
func Same(a, b *Value) bool {
	return a == b || a.Op == Constant && b.Op == Constant && a.Bits == b.Bits
}

// A Memory is a run of values that an index chooses from.
type Memory struct {
	Types []Type
	ID    int // among the live memories of a program, from 1

	read func(t Type, index *Value) *Value // if the values lie elsewhere, and never change
}

// IsTable reports whether m cannot be stored to.
func (m *Memory) IsTable() bool { return m.read != nil }

func (m *Memory) mayHold(index *Value) bool {
	return len(m.Types) > 0 && (index.Op != Constant || index.Bits < uint64(len(m.Types)))
}

// A Block is operations that run in turn, and then go to Next[0], or to Next[1] if there is a condition and it is false.
// The last block has no next.
type Block struct {
	Values    []*Value
	Condition *Value
	Next      [2]*Block
	ID        int // its place in the program, from 1
}
