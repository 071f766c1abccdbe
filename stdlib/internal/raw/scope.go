package raw

import "github.com/gopherscope/gopherscope/gpu"

// A Scope holds the temporary arrays of a function, which defers Free.
type Scope []*gpu.Array

// Keep adds a to the scope and returns it.
func (s *Scope) Keep(a *gpu.Array) *gpu.Array {
	*s = append(*s, a)
	return a
}

// KeepAll is Keep for several arrays.
func (s *Scope) KeepAll(arrays []*gpu.Array) []*gpu.Array {
	*s = append(*s, arrays...)
	return arrays
}

// Free frees all that was kept.
func (s *Scope) Free() {
	Free(*s...)
	*s = nil
}

// Share returns the same elements under a handle that is freed apart from a's. It passes nil on.
func Share(a *gpu.Array) *gpu.Array {
	if a == nil {
		return nil
	}
	return a.To(a.Device())
}

// Free frees each array.
func Free(arrays ...*gpu.Array) {
	for _, a := range arrays {
		a.Free()
	}
}

// Then returns next, and frees the array that it was made from.
func Then(from, next *gpu.Array) *gpu.Array {
	from.Free()
	return next
}

// Item returns the one element of a, and frees it.
func Item(a *gpu.Array) float64 {
	defer a.Free()
	return a.Item()
}
