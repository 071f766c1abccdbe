package gpu_test

import (
	"math"
	"math/rand/v2"

	"github.com/gopherscope/gopherscope/gpu"
)

var (
	realTypes = []gpu.DType{
		gpu.Int8, gpu.Uint8, gpu.Int16, gpu.Uint16, gpu.Int32, gpu.Uint32, gpu.Int64, gpu.Uint64, gpu.Float32, gpu.Float64,
	}
	allTypes = append(realTypes[:len(realTypes):len(realTypes)], gpu.Complex64, gpu.Complex128)

	// Empty, single, prime, and one more than a CUDA block's batch and than a CPU task.
	awkwardSizes = []int{0, 1, 7, 1025, 1<<15 + 1}
)

// tolerance allows a few roundings of the type; integers are exact.
func tolerance(t gpu.DType) float64 {
	switch t {
	case gpu.Float32, gpu.Complex64:
		return 1e-6
	case gpu.Float64, gpu.Complex128:
		return 1e-13
	}
	return 0
}

// wholeNumbers returns seeded values from 0 to 99, which every type holds exactly.
func wholeNumbers(seed, n int) []float64 {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(random.IntN(100))
	}
	return values
}

func mapped[In, Out any](in []In, f func(int, In) Out) []Out {
	out := make([]Out, len(in))
	for i, v := range in {
		out[i] = f(i, v)
	}
	return out
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// eachIndex visits the indices of a shape in row-major order.
func eachIndex(shape []int, visit func(flat int, index []int)) {
	index := make([]int, len(shape))
	for flat := range product(shape) {
		for axis, rest := len(shape)-1, flat; axis >= 0; axis-- {
			index[axis], rest = rest%shape[axis], rest/shape[axis]
		}
		visit(flat, index)
	}
}

// offsetOf lines index up with the end of shape, and stretches axes of length 1.
func offsetOf(shape, index []int) (flat int) {
	for axis, n := range shape {
		flat = flat*n + index[len(index)-len(shape)+axis]%n
	}
	return flat
}

func mask(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

var nan, inf = math.NaN(), math.Inf(1)
