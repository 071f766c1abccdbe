package sparse_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestReadRefusesWhatACSRCannotHold(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.mtx")
	for text, want := range map[string]string{
		"complex general\n1 1 1\n1 1 2 3\n":         "the matrix is complex",
		"real general\n9000000000000 2 1\n1 1 2\n":  "the matrix is 9000000000000 by 2",
		"real general\n2 2 2\n1 1 2\n\n0 1 5\n":     "line 5: the entry (0, 1) is outside",
		"real symmetric\n2 2 3\n1 1 2\n% no more\n": "it holds 1 of its 3 entries",
	} {
		if err := os.WriteFile(path, []byte("%%MatrixMarket matrix coordinate "+text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := sparse.Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func TestReadPublicMatrices(t *testing.T) {
	for _, c := range []struct {
		file, variable string
		stored         int
		sum            float64 // by SciPy
	}{{"matrices/nos4.mtx.gz", "", 594, 1.35777088}, {"formats/mat/v7_sparse.mat", "sparse_random", 4, 24}} {
		m, err := sparse.ReadVariable(testenv.Data(t, c.file), c.variable)
		if err != nil {
			t.Fatal(err)
		}
		_, cols := m.Dims()
		if sum := m.Mul(gpu.Full(gpu.Float64, 1, cols)).Sum().Item(); m.Stored() != c.stored || math.Abs(sum-c.sum) > 1e-12 {
			t.Errorf("%s: %d values with the sum %v, want %d and %v", c.file, m.Stored(), sum, c.stored, c.sum)
		}
	}
}
