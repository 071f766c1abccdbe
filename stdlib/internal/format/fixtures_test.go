package format

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

const (
	placeError = 5e-5  // of positions and steps, relative: NIfTI-1 keeps them in float32, and a qform takes a root
	textError  = 1e-10 // relative: meshio writes 12 digits
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %v, want one line with %q", err, words)
	}
}

func python(t testing.TB, script string, args ...string) string {
	t.Helper()
	out, err := exec.Command(testenv.Tool(t, "python"), append([]string{"-B", filepath.Join("testdata", script)}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, json.Unmarshal(text, into))
}

func readAll(path string, options Options) (*dense.File, *dense.Array, error) {
	options.Exact = true
	f, err := Open(path, options)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	a, err := f.All()
	return f, a, err
}

func numbers(a *dense.Array) []float64 { return dense.Numbers[float64](a.Data, dense.Part(a.Type)) }

func near(t *testing.T, what string, got, want []float64, absolute, relative float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d numbers, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= absolute+relative*math.Abs(want[i])) {
			t.Fatalf("%s: number %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// A fixture is one entry of the cases.json that testdata/fixtures.py writes.
type fixture struct {
	Path, Variable, Series string
	Scan                   string
	ReadOnly               bool `json:"read_only"` // converting it would try nothing new
	Error, Warning         string
	Shape                  []int
	Type                   string
	Values                 []float64
	Tolerance              float64
	Affine                 [][3]float64 // the steps along columns, rows and planes, then the origin
	Matrix                 bool
	Nodes                  [][3]float64
	Tets                   [][4]int
	Triangles              [][3]int
	Labels                 []int
	Fields                 map[string][]float64
}

// TestFilesOfOtherPrograms reads what nibabel, pynrrd, SimpleITK, NumPy, SciPy, tifffile, Pillow, pydicom and meshio write,
// then converts each file and has those programs read the results.
func TestFilesOfOtherPrograms(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testenv.Tool(t, "ffmpeg")))
	dir := t.TempDir()
	python(t, "fixtures.py", dir)
	var fixtures []fixture
	readJSON(t, filepath.Join(dir, "cases.json"), &fixtures)
	written := map[string]int{} // the fixture that each converted file came from
	for i, c := range fixtures {
		t.Run(c.Path+" "+c.Variable+c.Series, func(t *testing.T) {
			path, options := filepath.Join(dir, c.Path), Options{Variable: c.Variable, Series: c.Series}
			if c.Scan != "" {
				options.Scan = filepath.Join(dir, c.Scan)
			}
			var outputs []string
			switch {
			case c.Tets != nil || c.Triangles != nil:
				outputs = c.checkMesh(t, path)
			case c.Matrix:
				outputs = c.checkMatrix(t, path)
			default:
				outputs = c.checkArray(t, path, options)
			}
			facts, err := Describe(t.Context(), path, options)
			if text := fmt.Sprint(facts, facts.Warnings(), err); strings.Contains(text, "SECRET") || err != nil && c.Error == "" {
				t.Errorf("info gives %s", text)
			}
			for _, ext := range outputs {
				out := filepath.Join(dir, fmt.Sprint("out", i, strings.ReplaceAll(ext, ".", "-"), ext))
				_, err := Convert(t.Context(), path, out, options)
				must(t, err)
				written[out] = i
			}
		})
	}
	list, _ := json.Marshal(written)
	must(t, os.WriteFile(filepath.Join(dir, "written.json"), list, 0o600))
	t.Log(python(t, "check.py", dir))
}

// checkArray compares an array with its fixture, and returns the extensions that it can be written with.
func (c fixture) checkArray(t *testing.T, path string, options Options) []string {
	f, a, err := readAll(path, options)
	if c.Error != "" {
		wantError(t, err, c.Error)
		return nil
	}
	must(t, err)
	if a.Type.String() != c.Type || !slices.Equal(a.Shape, c.Shape) {
		t.Fatalf("got %v %v, want %s %v", a.Type, a.Shape, c.Type, c.Shape)
	}
	near(t, "values", numbers(a), c.Values, c.Tolerance, 0)
	if warnings := strings.Join(f.Warnings, "; "); !strings.Contains(warnings, c.Warning) || c.Warning == "" && warnings != "" {
		t.Errorf("got the warnings %q, want %q", warnings, c.Warning)
	}
	if c.Affine != nil {
		g, err := a.Filled(len(a.Shape))
		must(t, err)
		steps := g.Basis()
		for k, v := range append(steps[:], g.Origin) {
			near(t, fmt.Sprint("column ", k, " of the affine"), v[:], c.Affine[k][:], placeError*dense.Length(c.Affine[k]), 0)
		}
	}
	if c.ReadOnly {
		return nil
	} else if len(a.Shape) == 0 || len(a.Data) == 0 {
		return []string{".npy"}
	}
	checkSlabs(t, path, options, a)
	outputs := []string{".npy", ".nii", ".nii.gz", ".hdr", ".tif"}
	if !dense.IsComplex(a.Type) {
		outputs = append(outputs, ".nrrd", ".nhdr", ".mha", ".mhd")
	}
	if strings.HasSuffix(path, ".png") && f.Format == "PNG" {
		outputs = append(outputs, ".png")
	}
	return outputs
}

func checkSlabs(t *testing.T, path string, options Options, whole *dense.Array) {
	options.Exact = true
	f, err := Open(path, options)
	must(t, err)
	defer f.Close()
	n := whole.Shape[0]
	for _, span := range [][2]int{{n / 2, n}, {0, 1}, {n / 3, n/2 + 1}} {
		slab, err := f.Slab(span[0], span[1])
		must(t, err)
		if plane := len(whole.Data) / n; !slices.Equal(slab.Data, whole.Data[span[0]*plane:span[1]*plane]) {
			t.Errorf("the slab %v differs from that part of the whole", span)
		}
	}
}

func (c fixture) checkMatrix(t *testing.T, path string) []string {
	m, err := ReadMatrix(path, c.Variable)
	must(t, err)
	if !slices.Equal([]int{m.Rows, m.Cols}, c.Shape) {
		t.Fatalf("got %d by %d, want %v", m.Rows, m.Cols, c.Shape)
	}
	values := make([]complex128, m.Rows*m.Cols)
	for k := range m.Real {
		values[m.Row[k]*m.Cols+m.Col[k]] += m.Value(k)
	}
	near(t, "values", dense.View[float64](values), c.Values, 0, 0)
	return []string{".mtx", ".mtx.gz"}
}

func (c fixture) checkMesh(t *testing.T, path string) []string {
	f, err := ReadMesh(path)
	if c.Error != "" {
		wantError(t, err, c.Error)
		return nil
	}
	must(t, err)
	near(t, "nodes", dense.View[float64](f.Nodes), dense.View[float64](c.Nodes), 0, textError)
	sameNodes := func(a, b [4]int) bool {
		return slices.Equal(slices.Sorted(slices.Values(a[:])), slices.Sorted(slices.Values(b[:])))
	}
	if !slices.EqualFunc(f.Tets, c.Tets, sameNodes) || !reflect.DeepEqual(f.Labels, c.Labels) {
		t.Errorf("got %v with the labels %v, want %v with %v", f.Tets, f.Labels, c.Tets, c.Labels)
	}
	if !slices.Equal(f.Triangles, c.Triangles) {
		t.Errorf("got the triangles %v, want %v", f.Triangles, c.Triangles)
	}
	for i := range f.Tets {
		if f.SignedVolume(i) <= 0 {
			t.Errorf("tetrahedron %d is inside out", i)
		}
	}
	for name, want := range c.Fields {
		near(t, name, f.NodeFields[name], want, 0, textError)
	}
	if c.Tets == nil {
		return nil
	}
	return []string{".vtu", ".stl", ".ply"}
}
