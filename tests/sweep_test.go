package tests

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// hostile is a value that a shell, Slurm, a spreadsheet, HTML or CSV could each take for more than text.
const hostile = "=1+1,\"$(touch owned)\" `touch owned` '; touch owned; %j <script>alert(1)</script>\n#SBATCH --é"

// writeSweptNotebook writes in.ipynb. Each run adds its n to the file "begun", and waits while a file "hold-N" exists.
func (d *desk) writeSweptNotebook() {
	d.writeNotebook("in.ipynb", parametersMark+`n := 0; text := ""; point := []float64{}; output := ""`, `
		begun, _ := os.OpenFile("begun", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o666)
		fmt.Fprintln(begun, n)
		for {
			if _, err := os.Stat(fmt.Sprint("hold-", n)); err != nil { break }
			time.Sleep(20 * time.Millisecond)
		}
		if _, err := os.Stat(fmt.Sprint("crash-", n)); err == nil { syscall.Kill(os.Getpid(), syscall.SIGKILL) }
		if n < 0 { panic("n is negative") }
		if output != "" { os.WriteFile(output, []byte(fmt.Sprint(n)), 0o666) }
		report.Value("square", n*n)
		report.Value("text", text)
		report.Value("more", map[string]any{"point": point, "gpu": os.Getenv("CUDA_VISIBLE_DEVICES")})
		report.Claim("n is four", 4, float64(n), report.Accuracy, "")`)
}

// begun returns, sorted, the n of the runs that have begun since the last call.
func (d *desk) begun() string {
	text, _ := os.ReadFile(d.path("begun"))
	os.Remove(d.path("begun"))
	return strings.Join(slices.Sorted(strings.FieldsSeq(string(text))), " ")
}

func (d *desk) awaitBegun(n int) {
	d.Helper()
	d.await(fmt.Sprint("run ", n), func() bool {
		text, _ := os.ReadFile(d.path("begun"))
		return slices.Contains(strings.Fields(string(text)), fmt.Sprint(n))
	})
}

// column returns a column of the table of the sweep in dir, with | between its cells.
func (d *desk) column(dir, name string) string {
	d.Helper()
	rows, err := csv.NewReader(strings.NewReader(d.read(filepath.Join(dir, "results.csv")))).ReadAll()
	must(d, err)
	i := slices.Index(rows[0], name)
	if i < 0 {
		d.Fatalf("no column %q in %q", name, rows[0])
	}
	var cells []string
	for _, row := range rows[1:] {
		cells = append(cells, row[i])
	}
	return strings.Join(cells, "|")
}

func equal(t testing.TB, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestASweepRedoesOnlyWhatFailedOrIsMissing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeSweptNotebook()
	d.write("crash-3", "")
	sweep := func(grid string) []string {
		return []string{"sweep", "in.ipynb", "--grid", grid, "-g", "point=[1,2.5]", "-p", "text=" + hostile, "-p", "output={run}/n.txt"}
	}
	d.fails(1, "3 of 4 runs are not done", sweep("n=-1,x,3,4")...)
	equal(t, "status", d.column("sweep", "status"), "failed|failed|failed|done")
	contains(t, d.column("sweep", "error"), "n is negative", `want a whole number, have "x"`, "killed")
	equal(t, "begun", d.begun(), "-1 3 4")
	if page := d.read("sweep/index.html"); strings.Contains(page, "<script") || !strings.Contains(page, "&lt;script&gt;") {
		t.Error("the page does not hold the parameter as text")
	}

	must(t, os.Remove(d.path("crash-3")))
	d.gopherscope(sweep("n=3,4,5")...)
	equal(t, "begun again", d.begun(), "3 5")
	equal(t, "squares", d.column("sweep", "square"), "9|16|25")
	equal(t, "a list", d.column("sweep", "more.point[1]"), "2.5|2.5|2.5")
	equal(t, "verdicts", d.column("sweep", "n is four (verdict)"), "reproduced|reproduced|reproduced")
	equal(t, "the parameter", d.column("sweep", "text"), strings.Repeat("|'"+hostile, 3)[1:])
	equal(t, "the value", d.column("sweep", "value.text"), d.column("sweep", "text"))
	for i, run := range strings.Split(d.column("sweep", "run"), "|") {
		equal(t, "the output", d.read("sweep/"+run+"/n.txt"), fmt.Sprint(3+i))
		contains(t, d.read("sweep/index.html"), `href="`+run+`/run.html"`)
	}

	d.write("in.ipynb", strings.Replace(d.read("in.ipynb"), "n*n", "n*n*n", 1))
	d.fails(1, "the notebook has changed", append(sweep("n=3,4,5"), "--gather")...)
	equal(t, "begun by --gather", d.begun(), "")
	if d.exists("owned") {
		t.Error("a shell has read a parameter")
	}
}

func TestASweepOfFilesSurvivesABadOneAndSeesAChangedOne(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	save := func(name string, value float64) {
		must(t, volume.Write(d.path(name), volume.New(gpu.CPU().Full(gpu.Float32, value, 20, 20))))
	}
	d.write("b/scan.nii", "not a scan")
	save("scan.nii", 1)
	save("a, {run}.nii", 2)
	d.writeNotebook("in.ipynb", parametersMark+`input := ""`, `v := volume.Read(input); report.Value("sum", v.Data.Sum()); v`)
	sweep := []string{"sweep", "in.ipynb", "b/scan.nii", "scan.nii", "a, {run}.nii", "-o", "out", "--device", "cpu"}
	d.fails(1, "b/scan.nii", sweep...)
	equal(t, "sums", d.column("out", "sum"), "|400|800")
	if got := strings.Count(d.read("out/index.html"), `/run.png"`); got != 2 {
		t.Errorf("the page has %d pictures, want 2", got)
	}
	save("b/scan.nii", 3)
	save("scan.nii", 4)
	contains(t, d.gopherscope(sweep...), "2 to run, 1 done before")
	equal(t, "sums", d.column("out", "sum"), "1200|1600|800")
}

func TestASweepGivesEachGPUAProcessAndCanBeInterrupted(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeSweptNotebook()
	d.env = append(d.env, "CUDA_VISIBLE_DEVICES=5,7")
	d.write("hold-1", "")
	d.write("hold-3", "")
	sweep := []string{"sweep", "in.ipynb", "-p", "n=1", "-p", "n=2", "-p", "n=3", "-p", "n=4"}
	cmd := d.command(program(t), sweep...)
	must(t, cmd.Start())
	d.awaitBegun(1)
	d.awaitBegun(3)
	d.fails(1, "another sweep is running", sweep...)
	must(t, cmd.Process.Signal(syscall.SIGINT))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("an interrupted sweep ended with %v", err)
	}
	equal(t, "status", d.column("sweep", "status"), "failed|done|failed|missing")
	equal(t, "begun", d.begun(), "1 2 3")

	must(t, os.Remove(d.path("hold-3")))
	cmd = d.command(program(t), sweep...)
	must(t, cmd.Start())
	d.awaitBegun(4)
	must(t, os.Remove(d.path("hold-1")))
	must(t, cmd.Wait())
	equal(t, "begun again", d.begun(), "1 3 4")
	// Run 1 has held one GPU while the other did runs 3 and 4.
	if gpus := d.column("sweep", "more.gpu"); !slices.Contains([]string{"5 7 7", "7 5 5"}, fmt.Sprintf("%c %c %c", gpus[0], gpus[4], gpus[6])) {
		t.Errorf("the runs had the GPUs %s", gpus)
	}
}

func TestASweepRefusesMistakesBeforeItRuns(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeSweptNotebook()
	d.env = append(d.env, "CUDA_VISIBLE_DEVICES=", "PATH=")
	hundred := ""
	for i := range 100 {
		hundred += fmt.Sprint(",", i)
	}
	for args, cause := range map[string]string{
		"":                         "nothing to sweep",
		"-g m=1,2":                 `unknown parameter "m"`,
		"a.nii":                    `unknown parameter "input"`,
		"-g n":                     "name=value",
		"-g n=1,2 -p output=n.txt": "output={run}/n.txt",
		"-g n=1,2 --slurm":         "sbatch",
		"-g n=1,2 --no-wait":       "--slurm",
		"-g n=1,2 --device cuda":   "cuda",
		"-g n=1,2 -o in.ipynb":     "not a directory",
		fmt.Sprintf("-g n=%[1]s -g text=%[1]s -g point=%[1]s", hundred): "more than 100000 runs",
	} {
		d.fails(2, cause, append([]string{"sweep", "in.ipynb"}, strings.Fields(args)...)...)
	}
	if d.exists("sweep") || d.exists("begun") {
		t.Error("a refused sweep has left files")
	}
}
