package core

import "slices"

// A Scope holds the temporary arrays of a function, which defers Free.
type Scope[A interface{ Free() }] []A

// Keep adds a to the scope and returns it.
func (s *Scope[A]) Keep(a A) A {
	*s = append(*s, a)
	return a
}

// KeepAll is Keep for several arrays.
func (s *Scope[A]) KeepAll(arrays []A) []A {
	*s = append(*s, arrays...)
	return arrays
}

// Free frees all that was kept, the newest first.
func (s *Scope[A]) Free() {
	for _, a := range slices.Backward(*s) {
		a.Free()
	}
	*s = nil
}
