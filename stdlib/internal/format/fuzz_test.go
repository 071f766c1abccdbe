package format

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// The seeds are small files, most of them from testdata/fixtures.py. Fuzz one reader with, for instance:
//
//	go test ./stdlib/internal/format -run '^$' -fuzz FuzzDICOM -fuzztime 1m

func FuzzNIfTI(f *testing.F)        { fuzz(f, ".nii", ".hdr") }
func FuzzNRRD(f *testing.F)         { fuzz(f, ".nrrd", ".nhdr") }
func FuzzMetaImage(f *testing.F)    { fuzz(f, ".mha", ".mhd") }
func FuzzNumPy(f *testing.F)        { fuzz(f, ".npy", ".npz") }
func FuzzMAT(f *testing.F)          { fuzz(f, ".mat") }
func FuzzHDF5(f *testing.F)         { fuzz(f, ".h5") }
func FuzzTIFF(f *testing.F)         { fuzz(f, ".tif") }
func FuzzPicture(f *testing.F)      { fuzz(f, ".png", ".jpg", ".bmp") }
func FuzzDICOM(f *testing.F)        { fuzz(f, ".dcm", "") }
func FuzzGmsh(f *testing.F)         { fuzz(f, ".msh") }
func FuzzVTK(f *testing.F)          { fuzz(f, ".vtk") }
func FuzzVTU(f *testing.F)          { fuzz(f, ".vtu") }
func FuzzSurface(f *testing.F)      { fuzz(f, ".stl", ".ply", ".obj") }
func FuzzTetGen(f *testing.F)       { fuzz(f, ".node", ".ele", ".dat") }
func FuzzMatrixMarket(f *testing.F) { fuzz(f, ".mtx") }
func FuzzCSV(f *testing.F)          { fuzz(f, ".csv", ".txt") }
func FuzzY4M(f *testing.F)          { fuzz(f, ".y4m") }

// A bench is a folder of the seeds, in which one at a time is replaced, so that a header still finds its data files.
type bench struct {
	dir   string
	names []string
	seeds map[string][]byte
}

func newBench(t testing.TB, extensions ...string) *bench {
	t.Setenv(input.LimitVariable, "32M")
	t.Setenv("PATH", "") // ffmpeg is not ours to fuzz
	b := &bench{dir: t.TempDir(), seeds: map[string][]byte{}}
	must(t, os.CopyFS(b.dir, os.DirFS("testdata/seeds")))
	paths, err := input.Files(b.dir)
	must(t, err)
	for _, path := range paths {
		_, ext := input.Ext(path)
		if name := filepath.Base(path); slices.Contains(extensions, ext) || extensions == nil && ext != ".bin" && ext != ".img" {
			b.names = append(b.names, name)
			b.seeds[name], err = os.ReadFile(path)
			must(t, err)
		}
	}
	return b
}

// try reads data under a seed's name in every way, and returns what info says of it.
// An error must be one line, and an array that is read must be whole and writable.
func (b *bench) try(t *testing.T, name string, data []byte) (string, error) {
	path := filepath.Join(b.dir, name)
	must(t, os.WriteFile(path, data, 0o600))
	defer func() {
		if r := recover(); r != nil {
			t.Fatalf("%s as %q: %v\n%s", name, data, r, debug.Stack())
		}
		if _, ext := input.Ext(name); byExtension[ext] == "" { // one of a pair
			must(t, os.WriteFile(path, b.seeds[name], 0o600))
		}
	}()
	facts, err := Describe(t.Context(), path, Options{})
	if err != nil {
		if text := err.Error(); strings.ContainsAny(text, "\r\n\x1b") || len(text) > 2000 {
			t.Fatalf("%s as %q: the error %q is not one plain line", name, data, text)
		}
		return "", err
	}
	text, err := json.Marshal(facts)
	must(t, err)
	if _, a, err := readAll(path, Options{}); err == nil {
		if size, _ := a.Size(); size != int64(len(a.Data)) {
			t.Fatalf("%s as %q: %d bytes for %v %v", name, data, len(a.Data), a.Type, a.Shape)
		}
		for _, out := range []string{"a.nii", "a.nrrd", "a.mha", "a.tif"} {
			_, _, _ = plan(out, a.Header) // it may refuse, but not panic
		}
	}
	if f, err := ReadMesh(path); err == nil {
		must(t, f.Surface().Check())
	}
	return string(text), nil
}

func fuzz(f *testing.F, extensions ...string) {
	b := newBench(f, extensions...)
	for i, name := range b.names {
		f.Add(uint8(i), b.seeds[name])
	}
	f.Fuzz(func(t *testing.T, i uint8, data []byte) {
		name := b.names[int(i)%len(b.names)]
		if _, err := b.try(t, name, data); err != nil && slices.Equal(data, b.seeds[name]) {
			t.Errorf("the seed is refused: %v", err)
		}
	})
}

// TestMutatedFiles is a quick, seeded round of fuzzing, which favours the bytes and numbers that break parsers.
func TestMutatedFiles(t *testing.T) {
	b, rng := newBench(t), rand.New(rand.NewPCG(1, 2))
	words := []string{"\x00", "\x01", "\xff", "\x7f", "\x80", "\xff\xff\xff\x7f", "\x00\x00\x00\x00", "0", "-1", "999999999999", "nan", "\n", " "}
	for _, name := range b.names {
		for range 100 {
			data := slices.Clone(b.seeds[name])
			for range 1 + rng.IntN(3) {
				at, word := rng.IntN(len(data)), words[rng.IntN(len(words))]
				if rng.IntN(4) == 0 {
					data = slices.Insert(data, at, []byte(word)...)
				} else {
					copy(data[at:], word)
				}
			}
			_, _ = b.try(t, name, data)
		}
	}
}

// TestCutOffFiles checks that a file that is cut anywhere gives an error, or has lost nothing that is read.
func TestCutOffFiles(t *testing.T) {
	b := newBench(t)
	for _, name := range b.names {
		seed := b.seeds[name]
		whole, err := b.try(t, name, seed)
		must(t, err)
		_, ext := input.Ext(name)
		for n := 0; n < len(seed); n += 1 + n/40 {
			got, err := b.try(t, name, seed[:n])
			// These have no mark at their end: text may lose the last digits of its last number, and a file may lose
			// whole rows, frames, solids, variables or fields.
			lastNumber := !strings.ContainsAny(strings.TrimSpace(string(seed[n:])), " \t\n")
			if err == nil && got != whole && !lastNumber && !slices.Contains([]string{".csv", ".txt", ".obj"}, ext) && !endsWhole(ext, got, whole) {
				t.Errorf("%s, cut at %d of %d bytes, reads as %s", name, n, len(seed), got)
			}
		}
	}
}

// endsWhole reports whether what is left of a file is a sound file with fewer parts.
func endsWhole(ext, got, whole string) bool {
	var a, b summary
	_, _ = json.Unmarshal([]byte(got), &a), json.Unmarshal([]byte(whole), &b)
	switch ext {
	case ".mat":
		return len(a.Variables) < len(b.Variables)
	case ".y4m":
		return a.Shape[0] < b.Shape[0]
	case ".stl":
		return a.Cells["triangle"] == 1 // the first solid
	case ".msh", ".vtk":
		return fmt.Sprint(a.Cells, *a.Volume) == fmt.Sprint(b.Cells, *b.Volume)
	}
	return false
}
