package fft

import (
	"math"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// turn returns exp(sign·2πi·k/n).
func turn(sign float64, k, n int) complex128 {
	if k %= n; 2*k > n {
		k -= n
	}
	sin, cos := math.Sincos(sign * 2 * math.Pi * float64(k) / float64(n))
	return complex(cos, sin)
}

func tabulate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	parallel.For(n, 1<<12, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			values[i] = value(i)
		}
	})
	return values
}

type tableKey struct {
	name    string
	device  *gpu.Device
	dtype   gpu.DType
	n       int
	inverse bool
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

// stageTwiddles returns the factors of all stages, one after another: stride*(radix-1) for each.
// Those of one butterfly are together for the CPU; on CUDA, those that neighbouring threads read at once are.
func stageTwiddles(a *gpu.Array, n int, radices []int) *gpu.Array {
	return table(tableKey{name: "stages", device: a.Device(), dtype: complexType(a), n: n}, func() any {
		factors := make([]complex128, 0, n)
		for _, r := range radices {
			stride := n / r
			for k := range stride * (r - 1) {
				i, j := k%stride, 1+k/stride
				if a.Device() == gpu.CPU() {
					i, j = k/(r-1), 1+k%(r-1)
				}
				factors = append(factors, turn(-1, i*j, n))
			}
			n = stride
		}
		return factors
	})
}

// places returns [placeOf] for each result, as int32.
func places(d *gpu.Device, n, pitch int, radices []int) *gpu.Array {
	return table(tableKey{name: "places", device: d, dtype: gpu.Int32, n: n}, func() any {
		return tabulate(n, func(k int) int { return placeOf(k, n, pitch, radices) })
	})
}
