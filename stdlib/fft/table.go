package fft

import (
	"math/cmplx"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/fft/internal/ptx"
	"github.com/gopherscope/gopherscope/stdlib/fft/internal/radix"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

func tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	parallel.For(n, 1<<12, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			values[i] = value(i)
		}
	})
	return values
}

// A cache keeps recent plans, and starts afresh when it has cachedPlans.
type cache[K comparable, V any] struct {
	sync.Mutex
	byKey map[K]V
}

const cachedPlans = 256

func (c *cache[K, V]) get(key K, build func() V) V {
	c.Lock()
	v, known := c.byKey[key]
	c.Unlock()
	if known {
		return v
	}
	v = build()
	c.Lock()
	defer c.Unlock()
	if c.byKey == nil || len(c.byKey) == cachedPlans {
		c.byKey = map[K]V{}
	}
	c.byKey[key] = v
	return v
}

type tableKey struct {
	name   string
	device *gpu.Device
	dtype  gpu.DType
	n, m   int
	plan   *ptx.Plan
}

// tables keeps the constants of recent transforms, and starts afresh when they pass cachedBytes.
var tables struct {
	sync.Mutex
	byKey map[tableKey]*gpu.Array
	bytes int
}

const cachedBytes = 256 << 20

// table returns the slice that build gives, as an array that must not be freed.
func table(key tableKey, build func() any) *gpu.Array {
	tables.Lock()
	a := tables.byKey[key]
	tables.Unlock()
	if a != nil {
		return a
	}
	a = raw.Wrap(build()).As(key.dtype).To(key.device).Compute()
	tables.Lock()
	defer tables.Unlock()
	if tables.bytes += a.Bytes(); tables.byKey == nil || tables.bytes > cachedBytes {
		tables.byKey, tables.bytes = map[tableKey]*gpu.Array{}, a.Bytes()
	}
	tables.byKey[key] = a
	return a
}

// complexTable returns n values, in the precision and on the device of like. The name, n and m identify them.
func complexTable(like *gpu.Array, name string, n, m int, value func(i int) complex128) *gpu.Array {
	return table(tableKey{name, like.Device(), complexType(like), n, m, nil}, func() any { return tabulate(n, value) })
}

// halves returns the factors that join the transforms of the even and the odd elements of a real line of length n.
func halves(like *gpu.Array, n int) *gpu.Array {
	return complexTable(like, "halves", n/2+1, 0, func(k int) complex128 { return -0.5i * radix.Turn(k, n) })
}

// chirps returns Bluestein's factors for a length n, and the transform of their conjugates, wrapped around a line of
// length padded and divided by that.
func chirps(like *gpu.Array, n, padded int) (chirp, spectrum *gpu.Array) {
	at := func(j int) complex128 { return radix.Turn(int(uint64(j)*uint64(j)%uint64(2*n)), 2*n) }
	return complexTable(like, "chirp", n, 0, at), table(tableKey{"spectrum", like.Device(), complexType(like), n, padded, nil}, func() any {
		return Forward(raw.Wrap(tabulate(padded, func(j int) complex128 {
			if j = min(j, padded-j); j >= n {
				return 0
			}
			return cmplx.Conj(at(j)) / complex(float64(padded), 0)
		}))).ToSlice()
	})
}
