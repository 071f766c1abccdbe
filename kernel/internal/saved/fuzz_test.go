package saved

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// FuzzIndex reads each variable of a damaged list as several types, beside one sound array.
func FuzzIndex(f *testing.F) {
	type record struct {
		Scan  *volume.Volume
		Names map[string][]any
		Point [2]complex64
	}
	array := gpu.CPU().Arange(gpu.Int16, 6).Reshape(2, 3)
	path, w := filepath.Join(f.TempDir(), "a.zip"), new(Writer)
	must := func(t testing.TB, err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(f, w.Add("r", "record", &record{volume.New(array), map[string][]any{"a": {1, "b", array, []float64{1}}}, [2]complex64{1i}}))
	must(f, w.Write(f.Context(), path))
	sound, err := zip.OpenReader(path)
	must(f, err)
	defer sound.Close()
	index, err := fs.ReadFile(sound, indexName)
	must(f, err)
	f.Add(index)
	f.Fuzz(func(t *testing.T, index []byte) {
		file, err := os.Create(path + ".changed")
		must(t, err)
		archive := zip.NewWriter(file)
		for _, member := range sound.File {
			if member.Name != indexName {
				must(t, archive.Copy(member))
			}
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: indexName})
		must(t, err)
		_, err = member.Write(index)
		must(t, errors.Join(err, archive.Close(), file.Close()))
		r, err := Open(file.Name())
		if err != nil {
			return
		}
		defer r.Close()
		for _, v := range r.Variables {
			for _, like := range []any{record{}, array, []int16{}, [][3]int16{}, []any{}} {
				if value, err := r.Value(t.Context(), v, reflect.TypeOf(like)); err == nil && value.Type() != reflect.TypeOf(like) {
					t.Errorf("a %T came as a %v", like, value.Type())
				}
			}
		}
	})
}
