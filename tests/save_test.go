package tests

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"
)

const savedTypes = "type point struct { x, Y float32; next *point; A *gpu.Array }"

const savedValues = `a := gpu.Arange(gpu.Int16, 24).Reshape(2, 3, 4)
same, waves, none, single := a, gpu.Arange(gpu.Complex64, 3).Mul(2), gpu.Zeros(gpu.Uint8, 0, 3), a.Sum()
scan := volume.Read("scan.nii")
mesh, tets := mesh.Box(2, 1, 1, 1), mesh.Ball(1, 2)
tets.NodeFields = map[string][]float64{"f": make([]float64, len(tets.Nodes))}
n, most, text, odd := -7, uint64(math.MaxUint64), "é\n\"", "\xff\x00"
xs, grid, empty := []float64{0.1, math.NaN(), math.Inf(-1)}, [][]float32{{0.1, float32(math.Inf(1))}, nil, {}}, []string(nil)
p := &point{1.5, 2, &point{x: 3}, a}
mixed := map[string]any{"k": 3, "z": 1 + 2i, "list": []any{"a", 2.5, nil}, "a": a}
when, wait, kind, keys := time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC), time.Second, gpu.Int32, map[[2]int]bool{{1, 2}: true}
f, ch, sheet, freed, ring := func() {}, make(chan int), table.New("x"), a.Add(1), &point{}
freed.Free()
ring.next = ring`

const showSaved = `fmt.Println(a.DType(), a.Shape(), a.Ints(), same == a, p.A == a, waves.Complex128s(), none.Shape(), single.Item(), a.Device().Kind())
fmt.Printf("%#v %v %#v %#v\n", scan.Geometry, scan.Data.Float64s(), *mesh, *tets)
fmt.Printf("%#v\n", []any{n, most, text, odd, xs, grid, empty, p.x, p.Y, *p.next, mixed["k"], mixed["z"], mixed["list"], when, wait, kind, keys})`

func TestVariablesOutliveARestart(t *testing.T) {
	for _, c := range [][2]string{{"ixgo", "cpu"}, {"yaegi", "cuda"}} {
		d := cudaDesk(t)
		d.python("-c", `import nibabel, numpy
image = nibabel.Nifti1Image(numpy.arange(24, dtype="f4").reshape(2, 3, 4), numpy.diag([0.7, -2, 3, 1]))
image.set_qform(numpy.diag([0.7, 2, 3, 1]), 1)
image.to_filename("scan.nii")`)
		run := func(cells ...string) outcome {
			d.writeNotebook("in.ipynb", cells...)
			return d.try(program(t), "run", "in.ipynb", "--engine", c[0], "--device", c[1])
		}
		before := run(savedTypes, savedValues, showSaved, `%save "my work.npz"`)
		contains(t, before.stderr, "not saved: f: a func", "not saved: ch: a chan", "not saved: sheet: a table.Table", "not saved: freed:", "not saved: ring: it contains itself")
		after := run(savedTypes, "%load my work.npz", showSaved)
		want, _, _ := strings.Cut(before.stdout, "saved a, ")
		if _, got, _ := strings.Cut(after.stdout, "\n"); before.status != 0 || after.stderr != "" || got != want || !strings.Contains(got, "true true") {
			t.Errorf("%v: saved\n%.3000s%s\nand loaded\n%.3000s%s", c, want, before.stderr, after.stdout, after.stderr)
		}
		contains(t, run("%load my work.npz").stderr, "not loaded: p: the type *point is not known")
		d.python("-c", `import json, numpy
f = numpy.load("my work.npz")
assert f["a"].dtype == "int16" and (f["a"] == numpy.arange(24).reshape(2, 3, 4)).all()
assert (f["waves"] == [0, 2, 4]).all() and f["single"] == 276 and f["xs"][0] == 0.1 and f["tets.Tets"].shape[1] == 4
assert {"name": "n", "type": "int", "value": -7} in json.loads(f["variables.json"])["variables"]`)
	}
}

func TestSavingAndLoadingLoseNothing(t *testing.T) {
	d := newDesk(t)
	run := func(cells ...string) string {
		d.writeNotebook("in.ipynb", cells...)
		o := d.try(program(t), "run", "in.ipynb", "--allow-errors")
		return o.stdout + o.stderr
	}
	d.write("notes.txt", "mine")
	contains(t, run("xs, n := []byte(`some numbers`), 1", "%save work.npz", "%save notes.txt", "%save", "%save absent/work.npz", "%reset", "%save work.npz"),
		"saved n, xs", "notes.txt is not a file that %save wrote", "want the name of a file", "folder does not exist", "no variable to save")
	equal(t, "the notes", d.read("notes.txt"), "mine")

	whole := d.read("work.npz")
	d.write("cut.npz", whole[:len(whole)/2])
	d.write("flipped.npz", strings.Replace(whole, "some", "sone", 1))
	var edited bytes.Buffer
	archive := zip.NewWriter(&edited)
	index, err := archive.Create("variables.json")
	must(t, err)
	_, err = io.WriteString(index, `{"format": 1, "variables": [{"name": "a", "type": "int))(nil); os.Create(\"ran\"); (*(int"},
		{"name": "b", "type": "[]int", "value": {"npy": "b.npy", "dtype": "int64", "shape": [1000000000000]}}, {"name": "c", "type": "int8", "value": 300}]}`)
	must(t, err)
	must(t, archive.Close())
	d.write("edited.npz", edited.String())
	contains(t, run(`xs := "kept"`, "%load cut.npz", "%load notes.txt", "%load flipped.npz", "%load edited.npz", "fmt.Println(xs, n)"),
		"cut.npz is cut off", `xs: "xs.npy" is damaged`, "a: its name or its type is damaged", `"b.npy" is missing`, "does not fit the type int8", "kept 1")
	if d.exists("ran") {
		t.Error("a file's text was run")
	}
}
