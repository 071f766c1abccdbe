package format

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

var (
	storeSeed   = flag.Int("store-seed", 1, "the seed of the files that h5py, zarr-python and SciPy write")
	storeRounds = flag.Int("store-rounds", 1, "how many times as many of them")
)

// A stored is one entry of the cases.json that testdata/stores.py writes.
type stored struct {
	Path, Variable, Error, Type, Unit string
	Shape                             []int
	At                                int // of its values in values.bin
	Text                              []string
	Spacing, Origin                   []float64
	Matrix                            bool
}

// TestStoresOfOtherPrograms reads what h5py, zarr-python and SciPy write, and wants the bytes that they read.
func TestStoresOfOtherPrograms(t *testing.T) {
	dir := t.TempDir()
	python(t, "stores.py", dir, fmt.Sprint(*storeSeed), fmt.Sprint(*storeRounds))
	var cases []stored
	readJSON(t, filepath.Join(dir, "cases.json"), &cases)
	values, err := os.ReadFile(filepath.Join(dir, "values.bin"))
	must(t, err)
	described := map[string]bool{}
	for _, c := range cases {
		t.Run(fmt.Sprintf("%s %.30s", c.Path, c.Variable), func(t *testing.T) {
			path := dir + "/" + c.Path
			if !described[path] {
				described[path] = true
				facts, err := Describe(t.Context(), path, Options{})
				must(t, err)
				_, err = json.Marshal(facts)
				must(t, err)
			}
			if c.Text != nil {
				c.checkText(t, path)
			} else {
				c.checkArray(t, path, values[c.At:])
			}
		})
	}
	t.Log(len(cases), "cases")
}

func (c stored) checkText(t *testing.T, path string) {
	container, err := OpenTree(path)
	must(t, err)
	defer container.Close()
	n, err := Find(container, c.Variable)
	must(t, err)
	if text, err := n.Text(); err != nil || !slices.Equal(text, c.Text) {
		t.Errorf("got %q and %v, want %q", text, err, c.Text)
	}
}

func (c stored) checkArray(t *testing.T, path string, want []byte) {
	options := Options{Variable: c.Variable}
	f, a, err := readAll(path, options)
	if c.Error != "" {
		wantError(t, err, c.Error)
		return
	}
	must(t, err)
	if size, _ := a.Size(); a.Type.String() != c.Type || !slices.Equal(a.Shape, c.Shape) || f.Warnings != nil {
		t.Fatalf("got %v %v with the warnings %q, want %s %v", a.Type, a.Shape, f.Warnings, c.Type, c.Shape)
	} else if want = want[:size]; !bytes.Equal(a.Data, want) && !sameNumbers(a, want) {
		t.Fatal("the values differ")
	}
	const rounding = 1e-14
	if near(t, "spacing", a.Spacing, c.Spacing, 0, rounding); c.Origin != nil {
		near(t, "origin", a.Origin[:], c.Origin, 0, rounding)
	}
	if a.FileUnit != c.Unit {
		t.Errorf("got the unit %q, want %q", a.FileUnit, c.Unit)
	}
	if c.Matrix {
		m, err := ReadMatrix(path, c.Variable)
		must(t, err)
		if filled, err := openMatrix(m, ""); err != nil || !slices.Equal(filled.Shape, c.Shape) {
			t.Errorf("the matrix is %d by %d: %v", m.Rows, m.Cols, err)
		}
	} else if len(a.Shape) > 0 && len(a.Data) > 0 {
		checkRandomSlabs(t, path, options, a)
	}
}

// sameNumbers allows for what bytes do not settle: the bits of a NaN and the sign of a zero.
func sameNumbers(a *dense.Array, want []byte) bool {
	return dense.IsFloat(dense.Part(a.Type)) && slices.EqualFunc(numbers(a), dense.Numbers[float64](want, dense.Part(a.Type)),
		func(x, y float64) bool { return x == y || x != x && y != y })
}

// checkRandomSlabs reads in any order, by turns with room for every chunk and for none.
func checkRandomSlabs(t *testing.T, path string, options Options, whole *dense.Array) {
	f, err := Open(path, options)
	must(t, err)
	defer f.Close()
	rng, n := rand.New(rand.NewPCG(uint64(len(whole.Data)), 1)), whole.Shape[0]
	f.Confine(rng.IntN(2), t.TempDir())
	for range 4 {
		lo := rng.IntN(n)
		hi := lo + 1 + rng.IntN(min(n-lo, 5))
		slab, err := f.Slab(lo, hi)
		must(t, err)
		if plane := len(whole.Data) / n; !bytes.Equal(slab.Data, whole.Data[lo*plane:hi*plane]) {
			t.Errorf("the slab from %d to %d differs from that part of the whole", lo, hi)
		}
	}
}
