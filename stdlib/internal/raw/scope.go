package raw

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
)

// A Scope holds the temporary arrays of a function, which defers Free.
type Scope struct{ core.Scope[*gpu.Array] }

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
