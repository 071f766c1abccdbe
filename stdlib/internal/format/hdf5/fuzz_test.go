package hdf5

import (
	"bytes"
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// seeds returns small files of h5py, of the oldest and the newest kind. Checksums are ignored until the test ends.
func seeds(t testing.TB) (all [][]byte) {
	t.Setenv(input.LimitVariable, "8M")
	trusting = true
	t.Cleanup(func() { trusting = false })
	for _, name := range []string{"old.h5", "new.h5"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, data)
	}
	return all
}

// readAll reads all that it can of data as a file, and returns the first error.
func readAll(t *testing.T, dir string, data []byte) (first error) {
	path := filepath.Join(dir, "a.h5")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := OpenTree(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = file.Walk(true, func(n, _ *tree.Node) (err error) {
		if n.Array != nil {
			_, err = n.Values()
		} else if n.Text != nil {
			_, err = n.Text()
		}
		if first == nil {
			first = err
		}
		return nil
	})
	if err != nil {
		return err
	}
	return first
}

func FuzzFile(f *testing.F) {
	all, dir := seeds(f), f.TempDir()
	for _, seed := range all {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := readAll(t, dir, data); err != nil && slices.ContainsFunc(all, func(seed []byte) bool { return bytes.Equal(seed, data) }) {
			t.Errorf("the seed is refused: %v", err)
		}
	})
}

// TestMutatedFiles changes the bytes that are in use, which a fuzzer finds slowly among HDF5's padding. Nothing may panic.
func TestMutatedFiles(t *testing.T) {
	rng, dir, refused := rand.New(rand.NewPCG(1, 2)), t.TempDir(), 0
	for _, seed := range seeds(t) {
		for range *mutations {
			data := slices.Clone(seed)
			for range 1 + rng.IntN(3) {
				at := rng.IntN(len(data))
				for data[at] == 0 {
					at = rng.IntN(len(data))
				}
				data[min(at+rng.IntN(2)*rng.IntN(8), len(data)-1)] = []byte{0, 1, 2, 0x7f, 0xff, byte(rng.Uint32())}[rng.IntN(6)]
			}
			if readAll(t, dir, data) != nil {
				refused++
			}
		}
	}
	if refused < *mutations/2 {
		t.Errorf("only %d files were refused", refused)
	}
}

var mutations = flag.Int("mutations", 500, "how many times to damage each file")

func TestLoopsAndLies(t *testing.T) {
	old := seeds(t)[0]
	node, shape := bytes.Index(old, []byte("TREE")), binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, 4), 24)
	for words, change := range map[string]func(data []byte) []byte{
		"cut off": func(data []byte) []byte { return data[:len(data)-1] },
		"loops": func(data []byte) []byte { // a node of a group's B-tree is its own child
			data[node+5] = 1
			binary.LittleEndian.PutUint64(data[node+32:], uint64(node))
			return data
		},
		"stores next to none": func(data []byte) []byte {
			return bytes.Replace(data, shape, append(binary.LittleEndian.AppendUint64(nil, 1<<40), shape[8:]...), 1)
		},
	} {
		if err := readAll(t, t.TempDir(), change(slices.Clone(old))); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got the error %v, want %q", err, words)
		}
	}
	modern := seeds(t)[1]
	modern[bytes.Index(modern, []byte("OHDR"))+9]++
	trusting = false
	if err := readAll(t, t.TempDir(), modern); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got the error %v for a changed header", err)
	}
}
