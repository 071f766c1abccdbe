package volume

import "github.com/gopherscope/gopherscope/gpu"

// Add returns v + b. Here and in the other operators, b is a volume, an array or a number, as for [Apply].
func (v *Volume) Add(b any) *Volume { return Apply((*gpu.Array).Add, v, b) }

// Sub returns v - b.
func (v *Volume) Sub(b any) *Volume { return Apply((*gpu.Array).Sub, v, b) }

// Mul returns v * b.
func (v *Volume) Mul(b any) *Volume { return Apply((*gpu.Array).Mul, v, b) }

// Div returns v / b.
func (v *Volume) Div(b any) *Volume { return Apply((*gpu.Array).Div, v, b) }

// Mod returns v % b.
func (v *Volume) Mod(b any) *Volume { return Apply((*gpu.Array).Mod, v, b) }

// Less returns the mask v < b.
func (v *Volume) Less(b any) *Volume { return Apply((*gpu.Array).Less, v, b) }

// LessEqual returns the mask v <= b.
func (v *Volume) LessEqual(b any) *Volume { return Apply((*gpu.Array).LessEqual, v, b) }

// Greater returns the mask v > b.
func (v *Volume) Greater(b any) *Volume { return Apply((*gpu.Array).Greater, v, b) }

// GreaterEqual returns the mask v >= b.
func (v *Volume) GreaterEqual(b any) *Volume { return Apply((*gpu.Array).GreaterEqual, v, b) }

// Equal returns the mask v == b.
func (v *Volume) Equal(b any) *Volume { return Apply((*gpu.Array).Equal, v, b) }

// NotEqual returns the mask v != b.
func (v *Volume) NotEqual(b any) *Volume { return Apply((*gpu.Array).NotEqual, v, b) }

// And returns the mask v && b.
func (v *Volume) And(b any) *Volume { return Apply((*gpu.Array).And, v, b) }

// Or returns the mask v || b.
func (v *Volume) Or(b any) *Volume { return Apply((*gpu.Array).Or, v, b) }

// Neg returns -v.
func (v *Volume) Neg() *Volume { return Apply((*gpu.Array).Neg, v) }

// Not returns the mask of where v is zero.
func (v *Volume) Not() *Volume { return Apply((*gpu.Array).Not, v) }
