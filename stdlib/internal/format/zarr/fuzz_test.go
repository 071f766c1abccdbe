package zarr

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// keys are the files of two small images of zarr-python.
var keys = []string{"v2.zarr/.zattrs", "v2.zarr/0/.zarray", "v2.zarr/0/0.0", "v3.zarr/zarr.json", "v3.zarr/0/zarr.json", "v3.zarr/0/c.0.0"}

func seed(t testing.TB, key string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", key))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func copyOfSeeds(t testing.TB) string {
	t.Setenv(input.LimitVariable, "8M")
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// readWith reads all of a store while one of its files holds data.
func readWith(t *testing.T, dir, key string, data []byte) error {
	put := func(data []byte) {
		if err := os.WriteFile(filepath.Join(dir, key), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	put(data)
	defer put(seed(t, key))
	name, _, _ := strings.Cut(key, "/")
	store, err := Open(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	defer store.Close()
	return store.Walk(true, func(n, _ *tree.Node) (err error) {
		if n.Array != nil {
			_, err = n.Values()
		}
		return err
	})
}

func FuzzStore(f *testing.F) {
	dir := copyOfSeeds(f)
	for i, key := range keys {
		f.Add(uint8(i), seed(f, key))
	}
	f.Fuzz(func(t *testing.T, i uint8, data []byte) {
		key := keys[int(i)%len(keys)]
		if err := readWith(t, dir, key, data); err != nil && bytes.Equal(data, seed(t, key)) {
			t.Errorf("the seed is refused: %v", err)
		}
	})
}

func TestCutOffFiles(t *testing.T) {
	dir := copyOfSeeds(t)
	for _, key := range keys {
		data := seed(t, key)
		for n := 0; n < len(data); n += 1 + n/8 {
			if readWith(t, dir, key, data[:n]) == nil {
				t.Errorf("%s is read with %d of its %d bytes", key, n, len(data))
			}
		}
	}
}

func TestLies(t *testing.T) {
	dir := copyOfSeeds(t)
	for words, c := range map[string]struct{ shape, chunks, more string }{
		"over the limit":      {"100000, 100000", "1000, 1000", ""},
		"stores next to none": {"1000, 1000", "1, 1", ""},
		"64 PiB":              {"9223372036854775807, 2", "4, 24", ""},
		"negative":            {"-4, 24", "4, 24", ""},
		"chunks of the shape": {"4, 24", "0, 24", ""},
		"its chunks have 1":   {"4, 24", "4", ""},
		"its shape needs":     {"4, 24", "4, 23", ""},
		"separator":           {"4, 24", "4, 24", `"dimension_separator": "/../"`},
		"is no int16":         {"4, 24", "4, 24", `"fill_value": 1.5`},
	} {
		text := `{"zarr_format": 2, "dtype": "<i2", "compressor": {"id": "blosc"}, "shape": [` + c.shape + `], "chunks": [` + c.chunks + `], ` + cmp.Or(c.more, `"order": "C"`) + "}"
		if err := readWith(t, dir, keys[1], []byte(text)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got the error %v, want %q", err, words)
		}
	}
	if err := os.Symlink(".", filepath.Join(dir, "v3.zarr", "again")); err != nil {
		t.Fatal(err)
	} else if err := readWith(t, dir, keys[3], seed(t, keys[3])); err == nil || !strings.Contains(err.Error(), "nests deeper") {
		t.Errorf("got the error %v for a group inside itself", err)
	}
}
