// Package devicetest runs a test on every device: the CPU, and CUDA on a GPU or else on the host stand-in.
//
// With GOPHERSCOPE_TEST_GPU=1 a missing GPU is a failure. With GOPHERSCOPE_TEST_GPU=small the tests also keep to the
// stand-in's sizes, which suits compute-sanitizer.
package devicetest

import (
	"errors"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/tools/standin"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

const driverVariable, compilerVariable = "GOPHERSCOPE_CUDA_DRIVER", "GOPHERSCOPE_NVRTC"

var library = sync.OnceValues(func() (string, error) { return standin.Build(filepath.Join(testenv.Root(), "cuda", "src")) })

var device = sync.OnceValues(func() (*gpu.Device, error) {
	strict := "poison"
	if os.Getenv("GOPHERSCOPE_TEST_GPU") == "small" {
		strict = "sizes" // poison would hide unwritten memory from the sanitizer
	}
	if err := os.Setenv("GOPHERSCOPE_CUDA_STRICT", strict); err != nil {
		return nil, err
	}
	if d, err := gpu.Open("cuda"); err == nil || os.Getenv("GOPHERSCOPE_TEST_GPU") != "" {
		return d, err
	}
	path, err := library()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Setenv(driverVariable, path), os.Setenv(compilerVariable, path)); err != nil {
		return nil, err
	}
	defer os.Unsetenv(driverVariable)
	return gpu.Open("cuda")
})

// CUDA returns a GPU if there is one, and else the stand-in.
func CUDA(t testing.TB) *gpu.Device {
	t.Helper()
	d, err := device()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// Environment returns the variables that give a child process the same device as [CUDA] when it asks for "cuda".
func Environment(t testing.TB) []string {
	t.Helper()
	if !isStandIn(CUDA(t)) {
		return nil
	}
	path, _ := library()
	return []string{driverVariable + "=" + path, compilerVariable + "=" + path}
}

func isStandIn(d *gpu.Device) bool { return strings.Contains(d.String(), "stand-in") }

// Slow reports whether d can take only small problems.
func Slow(d *gpu.Device) bool {
	return isStandIn(d) || d.Kind() == "cuda" && os.Getenv("GOPHERSCOPE_TEST_GPU") == "small"
}

// Each runs f as a subtest for the CPU and for CUDA.
func Each(t *testing.T, f func(t *testing.T, d *gpu.Device)) {
	t.Helper()
	t.Run("cpu", func(t *testing.T) { f(t, gpu.CPU()) })
	t.Run("cuda", func(t *testing.T) { f(t, CUDA(t)) })
}

// Panics fails the test unless f panics with a *gpu.Error that contains each of the phrases.
func Panics(t testing.TB, f func(), phrases ...string) {
	t.Helper()
	err := gpu.Try(f)
	if err == nil {
		t.Errorf("no error; want one with %q", phrases)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %q does not say %q", err, phrase)
		}
	}
}

// Close fails the test unless got has the elements of want, each within tolerance times the larger of 1 and its size.
// NaN matches NaN. A nil shape is not checked.
func Close[T float64 | complex128](t testing.TB, name string, got *gpu.Array, shape []int, want []T, tolerance float64) {
	t.Helper()
	if shape != nil && !slices.Equal(got.Shape(), shape) || got.Len() != len(want) {
		t.Errorf("%s: shape %v, want %v with %d elements", name, got.Shape(), shape, len(want))
		return
	}
	wide := gpu.CPU().FromSlice(want).Complex128s()
	for i, g := range got.Complex128s() {
		w := wide[i]
		near := !cmplx.IsInf(w) && cmplx.Abs(g-w) <= tolerance*math.Max(1, cmplx.Abs(w))
		if g != w && !near && (!cmplx.IsNaN(g) || !cmplx.IsNaN(w)) {
			t.Errorf("%s: element %d of %v is %v, want %v", name, i, got.Shape(), g, want[i])
			return
		}
	}
}
