package sparse

import (
	"math"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestColumnsAreShortenedOnlyWhereTheyFit(t *testing.T) {
	defer func(usual int) { leastStreamed = usual }(leastStreamed)
	leastStreamed = 0
	d := devicetest.CUDA(t)
	for _, reach := range []int{math.MaxInt16, math.MaxInt16 + 1} {
		// The identity, with the first and the last unknown tied by a half.
		i, j, v, want := []int{0, reach}, []int{reach, 0}, []float64{0.5, 0.5}, make([]float64, reach+1)
		for k := range want {
			i, j, v, want[k] = append(i, k), append(j, k), append(v, 1), 3
		}
		want[0], want[reach] = 2, 2
		a := FromTriplets(reach+1, reach+1, i, j, v).To(d)
		if near := kernelsFor(d).(cudaKernels).near(a); (near != nil) != (reach <= math.MaxInt16) {
			t.Errorf("a column %d from the diagonal: shortened to %v", reach, near)
		}
		r, err := CG(t.Context(), a, d.Full(gpu.Float64, 3, reach+1), Options{})
		if err != nil {
			t.Fatal(err)
		}
		devicetest.Close(t, "the solution", r.X, nil, want, 1e-12)
	}
}
