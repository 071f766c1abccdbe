package format

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// TestFilesPastFourGiB puts the header of a 5 GiB volume before a hole and one last value, which takes no room on the disk.
func TestFilesPastFourGiB(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.nii", "a.nhdr", "a.mha", "a.npy", "a.tif"} {
		path := filepath.Join(dir, name)
		layout, size, err := plan(path, dense.Header{Type: gpu.Uint16, Shape: []int{2560, 1024, 1024}})
		must(t, err)
		must(t, os.WriteFile(path, layout.Head, 0o600))
		data, start := path, int64(len(layout.Head))
		if layout.DataPath != "" {
			data, start = layout.DataPath, 0
		}
		file, err := os.OpenFile(data, os.O_WRONLY|os.O_CREATE, 0o600)
		must(t, err)
		_, err = file.WriteAt([]byte{0x39, 0x30}, start+size-2)
		must(t, err)
		must(t, file.Close())

		f, err := Open(path, Options{})
		must(t, err)
		last, err := f.Slab(2559, 2560)
		must(t, err)
		must(t, f.Close())
		if values := numbers(last); values[len(values)-1] != 12345 {
			t.Errorf("%s: the last value is %v, want 12345", name, values[len(values)-1])
		}
	}
	const script = "import sys, tifffile; f = tifffile.TiffFile(sys.argv[1]); print(f.is_bigtiff, len(f.pages), f.pages[-1].asarray()[-1, -1])"
	out, err := exec.Command(testenv.Tool(t, "python"), "-c", script, filepath.Join(dir, "a.tif")).CombinedOutput()
	if strings.TrimSpace(string(out)) != "True 2560 12345" {
		t.Errorf("tifffile says %s, %v", out, err)
	}
}

func TestAHugeEmptyMaskIsAnOrdinaryFile(t *testing.T) {
	path, plane := filepath.Join(t.TempDir(), "mask.nii.gz"), make([]byte, 1<<20)
	w, _, err := Create(path, dense.Header{Type: gpu.Uint8, Shape: []int{1024, 1024, 1024}})
	must(t, err)
	defer w.Close()
	for i := range 1024 {
		plane[0] = byte(i / 1000)
		_, err := w.Write(plane)
		must(t, err)
	}
	must(t, w.Commit())
	if info, _ := os.Stat(path); info.Size() > gib/500 {
		t.Errorf("the file has %d bytes, where gzip needs about %d", info.Size(), gib/1000)
	}
	facts, err := Describe(t.Context(), path, Options{})
	if must(t, err); !strings.Contains(facts.String(), "sum:       24\n") {
		t.Errorf("got %v, want the sum 24", facts)
	}
}
