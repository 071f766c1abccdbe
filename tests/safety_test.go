package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// saveNoise writes a volume of normal noise.
func (d *desk) saveNoise(name string, shape ...int) {
	d.Helper()
	must(d, os.MkdirAll(filepath.Dir(d.path(name)), 0o777))
	must(d, volume.Write(d.path(name), volume.New(gpu.CPU().Normal(gpu.Float32, 1, shape...))))
}

// snapshot returns the content of every file on the desk.
func (d *desk) snapshot() string {
	files := map[string]string{}
	must(d, filepath.WalkDir(d.dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = d.read(strings.TrimPrefix(path, d.dir))
		}
		return err
	}))
	return fmt.Sprint(files)
}

func TestNoCommandReplacesAFileThatItReads(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, name := range []string{"ct.mhd", "old.hdr", "one.nii", "scan.nii"} {
		d.saveNoise(name, 4, 5, 6)
	}
	must(t, os.Rename(d.path("scan.nii"), d.path("scan.json")))
	d.saveNoise("slices/1.tif", 5, 6)
	d.saveNoise("slices/2.tif", 5, 6)
	must(t, os.Symlink("one.nii", d.path("link.nii")))
	d.writeNotebook("in.ipynb", `volume.Read("ct.mhd"); volume.Read("scan.json");`)
	before := d.snapshot()
	for args, input := range map[string]string{
		"one.nii one.nii": "one.nii", "one.nii link.nii": "one.nii", "ct.mhd ct.raw": "ct.raw", "old.hdr old.img": "old.img", "slices slices/2.tif": "slices/2.tif",
	} {
		d.fails(1, "would replace "+input, append([]string{"convert"}, strings.Fields(args)...)...)
	}
	for _, flag := range []string{"-o", "--html", "--results"} {
		d.fails(2, "ct.raw: it exists, and is not", "run", "in.ipynb", flag, "ct.raw")
	}
	d.fails(1, "would replace scan.json", "run", "in.ipynb", "--results", "scan.json")
	if d.snapshot() != before {
		t.Error("a file has changed")
	}

	// Another header takes another data file, and keeps it.
	values := d.read("ct.raw")
	for range 2 {
		d.gopherscope("convert", "slices", "ct.nhdr")
	}
	if d.read("ct.raw") != values || len(d.read("ct.nhdr.raw")) != 2*5*6*4 || !strings.Contains(d.read("ct.nhdr"), "data file: ct.nhdr.raw\n") {
		t.Error("ct.nhdr does not have a data file of its own")
	}
}

func TestTwoWritersOfAPairLeaveItWhole(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	// The writers meet before each pair, so that they put it in place at the same moment.
	d.writeNotebook("in.ipynb", parametersMark+"n := 0", `
		for i := range 100 {
			w := volume.Create(fmt.Sprint(i, ".mhd"), gpu.Uint8, []int{n, 2, 2}, volume.Geometry{})
			w.Append(gpu.Full(gpu.Uint8, float64(n), n, 2, 2))
			os.WriteFile(fmt.Sprint("ready", i, n), nil, 0o666)
			for {
				if _, err := os.Stat(fmt.Sprint("ready", i, 5-n)); err == nil { break }
				time.Sleep(20 * time.Microsecond)
			}
			w.Commit()
		}`)
	var writers []*exec.Cmd
	for _, n := range []string{"n=2", "n=3"} {
		writers = append(writers, d.command(program(t), "run", "in.ipynb", "--device", "cpu", "-p", n))
		must(t, writers[len(writers)-1].Start())
	}
	for _, w := range writers {
		must(t, w.Wait())
	}
	for i := range 100 {
		v, err := volume.Read(d.path(fmt.Sprint(i, ".mhd")))
		if must(t, err); v.Data.Max().Item() != float64(v.Data.Shape()[0]) {
			t.Fatalf("pair %d has one writer's header and the other's values", i)
		}
	}
	d.wantNoHiddenFile()
}

func (d *desk) wantNoHiddenFile() {
	d.Helper()
	if left, _ := filepath.Glob(d.path(".gopherscope-*")); left != nil {
		d.Errorf("%v is left", left)
	}
}

func TestSignalsLeaveNoTemporaryFile(t *testing.T) {
	t.Parallel()
	const open = `w := volume.Create("a.mhd", gpu.Uint8, []int{2, 2, 2}, volume.Geometry{}); `
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		for _, twice := range []bool{false, true} {
			d := newDesk(t)
			d.writeNotebook("in.ipynb", open+`os.WriteFile("started", nil, 0o666); time.Sleep(time.Hour)`)
			cmd := d.command(program(t), "run", "in.ipynb", "--results", "out.json")
			if twice { // nobody reads this pipe, so the run cannot end by itself
				must(t, syscall.Mkfifo(d.path("page"), 0o600))
				cmd.Args = append(cmd.Args, "--html", "page")
			}
			must(t, cmd.Start())
			d.await("the cell", func() bool { return d.exists("started") })
			must(t, cmd.Process.Signal(signal))
			d.await("the results", func() bool { return d.exists("out.json") })
			want := 1
			if twice {
				must(t, cmd.Process.Signal(signal))
				want = 128 + int(signal)
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != want {
				t.Errorf("%v: ended with %v, want status %d", signal, err, want)
			}
			d.wantNoHiddenFile()
		}
	}
}
