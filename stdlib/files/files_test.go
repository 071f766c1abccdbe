package files_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

func ramp() *volume.Volume {
	v := volume.New(gpu.CPU().Arange(gpu.Int16, 24).Reshape(2, 3, 4))
	v.Spacing = []float64{3, 2, 1}
	return v
}

func wantVolume(t *testing.T, path string, want *volume.Volume) {
	t.Helper()
	got, err := volume.ReadWith(path, volume.Options{Device: gpu.CPU()})
	check(t, err)
	got.FileDetails = nil
	if !slices.Equal(got.Data.Shape(), want.Data.Shape()) || !bytes.Equal(raw.Bytes(got.Data), raw.Bytes(want.Data)) {
		t.Errorf("%s: got %v, want %v, with other values", path, got, want)
	} else if got.FileUnit == "mm" && want.FileUnit == "" {
		got.FileUnit = ""
	}
	if !reflect.DeepEqual(got.Geometry, want.Geometry) {
		t.Errorf("%s: got %+v, want %+v", path, got.Geometry, want.Geometry)
	}
}

// A written is one entry of the cases.json that testdata/check.py reads.
type written struct {
	Path, Values, Axes string
	Version, Levels    int
	Order              []int
	Spacing            []float64
}

// randomVolume returns one whose axes the letters name, and how OME-Zarr stores it. Its first planes are zeros.
func randomVolume(rng *rand.Rand, letters string, t gpu.DType) (*volume.Volume, written) {
	var (
		g     = volume.Geometry{Origin: [3]float64{1.5, -2, 4}, FileUnit: "um", Frame: "scanner"}
		shape []int
		c     written
	)
	for _, letter := range letters {
		n, spacing, direction := 2+rng.IntN(2), 1.0, [3]float64{}
		if k := strings.IndexRune("xyz", letter); k >= 0 {
			n, spacing, direction[k] = 5+rng.IntN(20), []float64{0.25, 0.25, 0.75}[k], -1
		} else if letter == 't' {
			spacing, g.TimeUnit = 40, "ms"
		}
		shape, g.Spacing, g.Direction = append(shape, n), append(g.Spacing, spacing), append(g.Direction, direction)
	}
	for _, letter := range "tczyx" {
		if axis := strings.IndexRune(letters, letter); axis >= 0 {
			c.Axes, c.Order, c.Spacing = c.Axes+string(letter), append(c.Order, axis), append(c.Spacing, g.Spacing[axis])
			if letter >= 'x' {
				c.Spacing[len(c.Spacing)-1] *= 1000
			}
		}
	}
	size, _ := dense.Header{Type: t, Shape: shape}.Size()
	values := make([]float64, int(size)/dense.Part(t).Size())
	for i := len(values) / 3; i < len(values); i++ {
		values[i] = float64(rng.IntN(100))
	}
	data := make([]byte, size)
	dense.Store(data, dense.Part(t), values)
	v := &volume.Volume{Data: raw.WrapBytes(t, data, shape), Geometry: g}
	if len(shape) == 1 {
		return volume.New(v.Data), written{}
	}
	return v, c
}

// TestOtherProgramsOpenWhatIsWritten writes volumes whole and as streams under a tiny budget, reads them back, and
// has zarr-python, h5py and SciPy read them.
func TestOtherProgramsOpenWhatIsWritten(t *testing.T) {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	t.Chdir(dir)
	var cases []written
	for i := range 36 {
		letters := []string{"zyx", "yx", "yxc", "tzyx", "tczyx", "zyxc", "x"}[i%7]
		v, c := randomVolume(rng, letters, dense.Types[i%len(dense.Types)])
		c.Values = fmt.Sprint(i, ".npy")
		check(t, volume.Write(c.Values, v))
		s, err := volume.NewStream(v, volume.StreamOptions{Device: gpu.CPU(), Budget: 1 << 13})
		check(t, err)
		add := func(ending string, version int, write func(path string) error) {
			c.Path, c.Version = fmt.Sprint(i, ending), version
			check(t, write(c.Path))
			if cases = append(cases, c); len(letters) > 1 || !strings.HasSuffix(ending, ".mat") {
				wantVolume(t, c.Path, v)
			}
		}
		o := volume.ZarrOptions{Version: 2 + rng.IntN(2), Codec: volume.Codec(i % 4), Levels: 1 + rng.IntN(min(len(letters), 2)*2-1)}
		for range v.Data.Shape() {
			o.Chunks = append(o.Chunks, 1+rng.IntN(9))
			o.Shards = append(o.Shards, o.Chunks[len(o.Chunks)-1]*(1+rng.IntN(3)))
		}
		if o.Version == 2 || i%3 == 0 {
			o.Shards = nil
		}
		c.Levels = o.Levels
		add("-chosen.zarr", o.Version, func(path string) error { return volume.WriteZarr(t.Context(), path, s, o) })
		c.Levels = 1
		add(".zarr", 3, func(path string) error { return volume.Write(path, v) })
		add(".h5", 0, func(path string) error { return s.Write(t.Context(), path) })
		add(".mat", 6, func(path string) error { return volume.Write(path, v) })
		add("-stream.mat", 6, func(path string) error { return s.Write(t.Context(), path) })
		add("-73.mat", 73, func(path string) error {
			return files.WriteMAT(path, map[string]any{"data": v}, files.MATOptions{HDF5: true})
		})
	}
	for name, o := range map[string]files.MATOptions{"variables6.mat": {}, "variables73.mat": {HDF5: true}} {
		check(t, files.WriteMAT(name, variables(), o))
	}
	text, _ := json.Marshal(cases)
	check(t, os.WriteFile("cases.json", text, 0o600))
	if out, err := exec.Command(testenv.Tool(t, "python"), "-B", checkScript, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out[max(len(out)-2000, 0):])
	}
}

var checkScript, _ = filepath.Abs("testdata/check.py")

func variables() map[string]any {
	return map[string]any{
		"scan": ramp(), "A": sparse.FromTriplets(2, 3, []int{1, 0, 0}, []int{0, 1, 1}, []float64{-1, 2, 3}),
		"n": 7, "yes": []bool{true, false}, "list": []any{1.5, "two"}, "none": nil,
		"param": struct {
			Fs     float64
			Probe  string
			Angles [][]float32
		}{4e7, "L7 µ", [][]float32{{1, 2, 3}, {4, 5, 6}}},
		"body": map[string]any{"node": [][3]float64{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, "elem": [][]int{{1, 2, 3, 4, 9}}},
	}
}

func TestBothVersionsOfMATReadAlike(t *testing.T) {
	var listings []string
	for _, o := range []files.MATOptions{{}, {HDF5: true}} {
		path := filepath.Join(t.TempDir(), "all.mat")
		check(t, files.WriteMAT(path, variables(), o))
		wantVolume(t, path, ramp())
		fs, err := files.Number(path, "param.Fs")
		check(t, err)
		probe, err := files.Text(path, "param.Probe")
		check(t, err)
		m, err := sparse.Read(path)
		check(t, err)
		body, err := mesh.Read(path)
		check(t, err)
		if got, want := fmt.Sprintln(fs, probe, fmt.Sprint(m.Triplets()), body.Tets, body.Labels), "4e+07 L7 µ [0 1] [1 0] [5 -1] [[0 1 2 3]] [9]\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		_, err = files.Number(path, "param.Angles")
		wantError(t, err, "6 numbers")
		_, err = files.Text(path, "n")
		wantError(t, err, "class \"double\"")
		all, err := files.Variables(path)
		check(t, err)
		lines := strings.Split(strings.ReplaceAll(strings.Trim(fmt.Sprintf("%q", all), `["]`), `" "`, "\n"), "\n")
		listings = append(listings, strings.Join(slices.Sorted(slices.Values(lines)), "\n"))
	}
	if listings[0] != listings[1] || !strings.Contains(listings[0], "list{2}: char 1x3") {
		t.Errorf("version 6 lists\n%s\nand 7.3\n%s", listings[0], listings[1])
	}
}

func TestWhatMATLABCannotHold(t *testing.T) {
	path, loop := filepath.Join(t.TempDir(), "a.mat"), map[string]any{}
	loop["a"] = loop
	for words, all := range map[string]map[string]any{"no name such as": {"2 b": 1}, "has nothing for": {"f": t.Name}, "nests deeper": loop} {
		wantError(t, files.WriteMAT(path, all), words)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a file was left")
	}
}

func TestReplacingAStoreLosesNothing(t *testing.T) {
	dir := t.TempDir()
	path, old := filepath.Join(dir, "a.zarr"), ramp()
	check(t, volume.Write(path, old))
	next := volume.New(gpu.CPU().Zeros(gpu.Uint8, 3, 5, 5))

	w, err := volume.Create(path, gpu.Uint8, []int{4, 5, 5}, volume.Geometry{})
	check(t, err)
	check(t, w.Append(next.Data))
	wantError(t, w.Commit(), "only 3 of its 4")
	check(t, w.Close())

	stop := new(ledger.Ledger).Guard()
	_, err = files.Convert(t.Context(), path, path+"/../a.zarr/")
	wantError(t, err, "which is an input")
	stop()

	for _, name := range []string{"notes.txt", "labels", "0/notes.txt"} {
		check(t, os.Mkdir(filepath.Join(path, name), 0o700))
		wantError(t, volume.Write(path, next), "would be lost")
		check(t, os.Remove(filepath.Join(path, name)))
	}
	wantVolume(t, path, old)

	r, err := volume.Open(path, volume.Options{})
	check(t, err)
	defer r.Close()
	check(t, volume.Write(path, next))
	wantVolume(t, path, next)
	_, err = r.Slab(0, 1)
	wantError(t, err, "replaced")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}

	defer new(ledger.Ledger).Guard()()
	for range 2 { // what the work wrote itself is no input
		check(t, volume.Write(path, old))
		wantVolume(t, path, old)
	}
}

func TestBadZarrOptions(t *testing.T) {
	for words, o := range map[string]volume.ZarrOptions{
		"Version 2 or 3": {Version: 4}, "for each axis": {Chunks: []int{1}}, "need Version 3": {Shards: []int{1, 1, 1}}, "no Codec": {Codec: 9},
		"whole numbers": {Chunks: []int{2, 2, 2}, Shards: []int{3, 2, 2}}, "plain array": {Plain: true, Levels: 2}, "1 GiB": {Chunks: []int{1 << 20, 1 << 20, 1}},
	} {
		wantError(t, volume.WriteZarr(t.Context(), filepath.Join(t.TempDir(), "a.zarr"), ramp(), o), words)
	}
}

// A microscope's store starts with axes of length 1, which must not make a stream's planes the whole volume.
func TestStreamOfFiveAxes(t *testing.T) {
	t.Chdir(t.TempDir())
	v := volume.New(gpu.CPU().Uniform(gpu.Float32, 1, 1, 1, 20, 10, 12))
	check(t, volume.Write("in.zarr", v))
	s, err := volume.OpenStream("in.zarr", volume.StreamOptions{Device: gpu.CPU(), Budget: 1 << 17})
	check(t, err)
	defer s.Close()
	small, err := s.Preview(t.Context(), 10)
	check(t, err)
	if shape := small.Data.Shape(); !slices.Equal(shape, []int{1, 1, 10, 10, 6}) {
		t.Errorf("the preview has the shape %v", shape)
	}
	double := func(a *gpu.Array) *gpu.Array { return a.Mul(2) }
	check(t, volume.Chain(double, s).Write(t.Context(), "chain.zarr"))
	mapped, err := s.Map(t.Context(), 1, double)
	check(t, err)
	whole, err := mapped.Load(t.Context())
	check(t, err)
	check(t, volume.Write("map.zarr", whole))
	for _, path := range []string{"chain.zarr", "map.zarr"} {
		wantVolume(t, path, v.WithData(double(v.Data).Compute()))
	}
}
