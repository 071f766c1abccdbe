package tests

import (
	"strings"
	"syscall"
	"testing"
)

// runCapped runs cells as a Slurm job of 400 MiB, which they must stay within. In case they do not, ulimit guards the machine.
func (d *desk) runCapped(cells ...string) string {
	d.Helper()
	d.writeNotebook("in.ipynb", cells...)
	cmd := d.command("sh", "-c", `ulimit -d 3000000; SLURM_MEM_PER_NODE=400 exec "$0" run in.ipynb --allow-errors --device cpu`, program(d))
	out, _ := cmd.CombinedOutput() // a cell fails
	if peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10; peak > 400 {
		d.Errorf("%d MiB were resident", peak)
	}
	return string(out)
}

const earlierCell, laterCell = "kept := 42\na := gpu.Arange(gpu.Float32, 1<<21)", `fmt.Println("kept", kept, int(a.Max().Item()))`

func TestRunningOutOfMemoryKeepsTheVariables(t *testing.T) {
	for name, cell := range map[string]string{
		"append":         "var xs []float64\nfor { xs = append(xs, 1) }",
		"append once":    "xs := make([]byte, 150<<20)\nxs = append(xs, xs...)",
		"many slices":    "var xs [][]byte\nfor { xs = append(xs, bytes.Repeat([]byte{1}, 100_000)) }",
		"many arrays":    "xs := map[int]*gpu.Array{}\nfor i := 0; ; i++ { xs[i] = a.Add(i).Compute() }",
		"pending arrays": "var xs []*gpu.Array\nfor i := 0; ; i++ { xs = append(xs, a.Add(i)) }",
		"a builder":      "xs, line := &strings.Builder{}, strings.Repeat(`x`, 4000)\nfor { xs.WriteString(line) }",
	} {
		t.Run(name, func(t *testing.T) {
			out := newDesk(t).runCapped(earlierCell, cell, laterCell, "xs = nil", `fmt.Println("room for", len(bytes.Repeat([]byte{1}, 150<<20)))`)
			contains(t, out, "cell 2", "this Slurm job allows 400.0 MiB", "the largest are xs ", "a 8.0 MiB", "kept 42 2097151", "room for 157286400")
		})
	}
}

func TestAnAlgorithmThatRunsOutOfMemoryKeepsTheVariables(t *testing.T) {
	for name, cell := range map[string]string{
		"transform": "fft.Forward(gpu.Arange(gpu.Float32, 1<<25).Reshape(512, 256, 256))",
		"mesh":      "mesh.Ball(10, 80)",
		"light":     "spn.NewModel(mesh.Box(90, 90, 90, 1))",
		"surface":   "mesh.Isosurface(volume.New(gpu.Arange(gpu.Float32, 1<<23).Sin().Reshape(128, 256, 256)), 0)",
	} {
		t.Run(name, func(t *testing.T) {
			contains(t, newDesk(t).runCapped(earlierCell, cell, laterCell), "cell 2", "allows 400.0 MiB", "a 8.0 MiB", "kept 42 2097151")
		})
	}
}

func TestGarbageIsNoLackOfMemory(t *testing.T) {
	const litter = "litter := func(count, size int) { for range count { _ = bytes.Repeat(live[:1], size) } }"
	for name, cell := range map[string]string{
		"one goroutine": "litter(10_000, 100_000)\nlitter(20, 20<<20)",
		"four":          "var wg sync.WaitGroup\nfor range 2 {\nwg.Go(func() { litter(5000, 100_000) })\nwg.Go(func() { litter(40, 10<<20) })\n}\nwg.Wait()",
	} {
		t.Run(name, func(t *testing.T) {
			out := newDesk(t).runCapped("live := bytes.Repeat([]byte{1}, 200<<20)", litter, cell, "fmt.Println(`done`, len(live))")
			if strings.TrimSpace(out) != "done 209715200" {
				t.Error(out)
			}
		})
	}
}

func TestUlimitIsALimitOnMemory(t *testing.T) {
	for _, limit := range []string{"-v 2600000", "-d 600000"} {
		d := newDesk(t)
		d.writeNotebook("in.ipynb", earlierCell, "var xs []float64\nfor { xs = append(xs, 1) }", laterCell)
		o := d.try("sh", "-c", "ulimit "+limit+`; MALLOC_ARENA_MAX=2 GOMAXPROCS=2 exec "$0" run in.ipynb --allow-errors --device cpu`, program(t))
		contains(t, o.stderr+o.stdout, "ulimit "+limit[:2]+" allows", "kept 42 2097151")
	}
}
