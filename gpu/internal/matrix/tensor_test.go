package matrix_test

import (
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/gpu/internal/matrix"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestTensorCoresChangeNoBit(t *testing.T) {
	d := devicetest.CUDA(t)
	major := (*core.Device)(d).Stream().Info().Major
	if major != cuda.TensorMajor && devicetest.Environment(t) == nil {
		t.Skip("this GPU has no tensor cores for float64")
	}
	defer func() { *matrix.TensorMajor = cuda.TensorMajor }()
	for _, n := range [][4]int{{1, 70, 21, 131}, {130, 97, 9, 101}} { // small tiles and large
		a, b := d.Normal(gpu.Float64, 1, n[0], n[1], n[2]), d.Normal(gpu.Float64, 2, n[2], n[3])
		*matrix.TensorMajor = 0
		want := a.MatMul(b).Float64s()
		if *matrix.TensorMajor = major; !slices.Equal(a.MatMul(b).Float64s(), want) {
			t.Errorf("%v: the product differs", n)
		}
	}
}
