package tests

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

func TestRunWritesNotebookPageAndResults(t *testing.T) {
	onEachEngine(t, func(d *desk, engine string) {
		d.writeNotebook("in.ipynb",
			"# A title with $\\mu_a$",
			parametersMark+"name := \"none\"\nsource := []float64{0}\nvar classes uint8 = 2\nquick := false",
			`fmt.Printf("%s %v %v %v\n", name, source, classes, quick); 6 * 7`,
			`image.NewGray(image.Rect(0, 0, 3, 2))`,
			`report.Value("n", 1); report.Value("n", []float64{1.5, math.NaN()})
			 report.Value("sum", gpu.FromSlice([]float32{1, 2}, 2).Sum())
			 report.Claim("error", 0.0114, 0.0105, report.Accuracy, "Table 2.")`)
		before := d.read("in.ipynb")
		stdout := d.gopherscope("run", "-p", "name=a=µ, \"b\"", "in.ipynb", "-p", "source=1,2.5,0", "-p", "classes=4",
			"-o", "out.ipynb", "--html", "out.html", "--results", "out.json", "--engine", engine, "--device", "cpu")
		const printed = "a=µ, \"b\" [1 2.5 0] 4 false\n42"
		contains(d, stdout, printed+"\nimage of 3 x 2 pixels\n", "sum = 3\n", "error: reproduced")
		if d.read("in.ipynb") != before {
			d.Error("the input has changed")
		}

		cells := d.codeCells("out.ipynb")
		if len(cells) != 5 || cells[2].text() != printed || cells[4].Count != 5 || len(forms("image/png", cells[3])) != 1 {
			d.Errorf("the output notebook has %+v", cells)
		}
		contains(d, d.read("out.html"), "<math>", `src="data:image/png;base64,`, `data-verdict="reproduced"`, "classes = 4")

		r := d.results()
		p := r.Provenance
		got := fmt.Sprint(r.Format, r.Values, r.Claims, p.Engine, p.Parameters, p.Inputs, r.Error)
		want := `1 map[n:[1.5 <nil>] sum:3] [map[name:error note:Table 2. (Rule: within 25% of the paper's figure.) ours:0.0105 paper:0.0114 verdict:reproduced]]` +
			engine + `map[classes:4 name:a=µ, "b" quick:false source:[1 2.5 0]] map[]`
		if got != want || p.Version == "" || !strings.HasPrefix(p.Device, "cpu") {
			d.Errorf("the results are\n%s, on %q; want\n%s", got, p.Device, want)
		}

		// The output notebook repeats its run, until new parameters replace its own.
		contains(d, d.gopherscope("run", "out.ipynb", "--engine", engine), printed)
		contains(d, d.gopherscope("run", "out.ipynb", "--engine", engine, "-p", "quick=true"), "none [0] 2 true")
		d.validate("out.ipynb")
	})
}

func TestRunKeepsWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("in.ipynb", "\ufeff"+`{"nbformat": 4, "nbformat_minor": 2, "metadata": {"lab": {"seed": 12345678901234567890}}, "cells": [
		{"cell_type": "raw", "metadata": {"format": "text/x-rst"}, "source": "raw text"},
		{"cell_type": "markdown", "metadata": {}, "source": ["a"], "attachments": {"a.png": {"image/png": "AA=="}}},
		{"cell_type": "code", "metadata": {"tags": ["raises-exception"], "mine": 1.50}, "source": ["x := 1\r\n", "panic(x)"],
		 "execution_count": 9, "outputs": [{"output_type": "stream", "name": "stdout", "text": "stale"}]},
		{"cell_type": "code", "metadata": {"tags": ["skip-execution"]}, "source": "panic(2)", "execution_count": null, "outputs": []}]}`)
	d.gopherscope("run", "in.ipynb", "-o", "out.ipynb")
	contains(t, d.read("out.ipynb"), "12345678901234567890", "text/x-rst", "raw text", `"AA=="`, `"mine": 1.50`, `"nbformat_minor": 2`)
	if cells := d.codeCells("out.ipynb"); cells[0].text() != "panic: 1" || cells[0].Count != 1 || cells[1].Count != 0 {
		t.Errorf("got %+v", cells)
	}
	d.validate("out.ipynb")
}

func TestRunRefusesBadUsageAndReplacesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeNotebook("in.ipynb", parametersMark+"classes := 2\ninput := \"\"", `other := 1; os.WriteFile("ran", nil, 0o666)`)
	d.writeNotebook("plain.ipynb", `os.WriteFile("ran", nil, 0o666)`)
	d.write("cut.ipynb", d.read("in.ipynb")[:40])
	d.write("old.ipynb", "an earlier run")
	must(t, os.Symlink("in.ipynb", d.path("link.ipynb")))
	d.env = append(d.env, "CUDA_VISIBLE_DEVICES=") // no GPU, even where there is one
	for args, cause := range map[string]string{
		"":                              "too few arguments",
		"in.ipynb extra":                `"extra"`,
		"in.ipynb --htm x":              "--htm",
		"absent.ipynb":                  "segment-volume",
		"cut.ipynb":                     "cut off",
		"in.ipynb -p clases=4":          `unknown parameter "clases"; the notebook has: classes, input`,
		"in.ipynb -p other=4":           `unknown parameter "other"`,
		"in.ipynb -p classes":           "name=value",
		"in.ipynb -p classes=2.5":       "classes",
		"plain.ipynb -p classes=4":      "no cell tagged",
		"in.ipynb --device cuda":        "cuda",
		"in.ipynb --device gpu":         "auto, cpu or cuda",
		"in.ipynb --engine gomacro":     "ixgo or yaegi",
		"in.ipynb --timeout soon":       "90s",
		"in.ipynb --html absent/a.html": "folder does not exist",
		"in.ipynb --results .":          "directory",
		"in.ipynb --html link.ipynb":    "the notebook itself",
		"in.ipynb --html ./old.ipynb":   "same file as -o",
		"in.ipynb -p input=old.ipynb":   "parameter input",
	} {
		d.fails(2, cause, append([]string{"run", "-o", "old.ipynb"}, strings.Fields(args)...)...)
	}
	if entries, _ := os.ReadDir(d.dir); d.read("old.ipynb") != "an earlier run" || len(entries) != 5 {
		t.Errorf("the folder has changed: %v", entries)
	}
}

func TestFailedRunKeepsItsFinishedCells(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeNotebook("in.ipynb", `report.Value("first", 1)`, `fmt.Print("before"); errors.New("no good")`, `"third"`, "undefined")
	d.fails(1, "gopherscope: cell 2: no good\n", "run", "in.ipynb", "-o", "out.ipynb", "--html", "out.html", "--results", "out.json")
	cells := d.codeCells("out.ipynb")
	if cells[0].text() != "first = 1" || cells[1].text() != "beforeerror: no good" || cells[2].Count != 0 {
		t.Errorf("got %+v", cells)
	}
	contains(t, d.read("out.html"), "This run failed.", "cell 2: no good")
	if r := d.results(); r.Error != "cell 2: no good" || r.Values["first"] != 1.0 {
		t.Errorf("the results are %+v", r)
	}

	o := d.try(program(t), "run", "in.ipynb", "--allow-errors", "-o", "all.ipynb")
	if cells := d.codeCells("all.ipynb"); o.status != 1 || cells[2].text() != "third" || cells[3].Outputs[0].Type != "error" {
		t.Errorf("with --allow-errors: %+v, %+v", o, cells)
	}
	contains(t, o.stderr, "cell 2: no good (and 1 more failed)", "undefined: undefined")
	d.validate("out.ipynb", "all.ipynb")
}

func TestStoppedRunKeepsItsFinishedCells(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			d := newDesk(t)
			d.writeNotebook("in.ipynb", `"done"`, `os.WriteFile("started", nil, 0o666); time.Sleep(time.Hour)`, `"never"`)
			cmd := d.command(program(t), "run", "in.ipynb", "-o", "out.ipynb", "--allow-errors")
			must(t, cmd.Start())
			d.await("the second cell", func() bool { return d.exists("started") })
			must(t, cmd.Process.Signal(signal))
			if err := cmd.Wait(); err == nil || signal != syscall.SIGKILL && cmd.ProcessState.ExitCode() != 1 {
				t.Errorf("ended with %v", err)
			}
			cells := d.codeCells("out.ipynb")
			if cells[0].text() != "done" || cells[2].Count != 0 || (signal == syscall.SIGKILL) == strings.HasPrefix(cells[1].text(), "interrupted") {
				t.Errorf("got %+v", cells)
			}
		})
	}
}

// A reader sees what a kill at that moment would leave.
func TestOutputNotebookIsWholeAtEveryMoment(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	sources := make([]string, 30)
	for i := range sources {
		sources[i] = `fmt.Print(strings.Repeat("x", 50000))`
	}
	d.writeNotebook("in.ipynb", sources...)
	cmd := d.command(program(t), "run", "in.ipynb", "-o", "out.ipynb")
	must(t, cmd.Start())
	d.await("the first save", func() bool { return d.exists("out.ipynb") })
	d.await("the last save", func() bool {
		cells := d.codeCells("out.ipynb")
		for i, c := range cells {
			if c.Count != 0 && len(c.text()) != 50000 {
				t.Fatalf("cell %d was saved with %d bytes", i+1, len(c.text()))
			}
		}
		return cells[len(cells)-1].Count != 0
	})
	must(t, cmd.Wait())
}

func TestTimeoutStopsACell(t *testing.T) {
	onEachEngine(t, func(d *desk, engine string) {
		d.writeNotebook("in.ipynb", "for {}")
		d.fails(1, "cell 1: timed out after 300ms", "run", "in.ipynb", "--timeout", "0.3", "--engine", engine)
	})
}

func TestCellsRunInTheCallersFolderAndFilesLandThere(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeNotebook("sub/in.ipynb", `os.WriteFile("here", nil, 0o666);`, "%cd sub")
	d.gopherscope("run", "sub/in.ipynb", "-o", "out.ipynb")
	if !d.exists("here") || d.codeCells("out.ipynb")[1].Count != 2 || d.exists("sub/out.ipynb") {
		t.Error("a file is in the wrong folder")
	}
}

func TestResultsCanGoToStandardOutput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeNotebook("in.ipynb", `report.Value("n", 7)`)
	contains(t, d.gopherscope("run", "in.ipynb", "--results", "/dev/stdout"), "n = 7\n{", `"n": 7`, `"claims": []`)
}

func TestRunEndsWellWhileAGoroutineKeepsPrinting(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeNotebook("in.ipynb", `go func() { for { fmt.Print(strings.Repeat("x", 50000)) } }(); time.Sleep(10 * time.Millisecond)`, `report.Value("n", 1)`)
	for range 5 {
		d.gopherscope("run", "in.ipynb", "--results", "out.json")
		if r := d.results(); r.Values["n"] != 1.0 {
			t.Fatalf("the results are %+v", r)
		}
		must(t, os.Remove(d.path("out.json")))
	}
}

func TestProgressIsABarOnlyInATerminal(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.env = append(d.env, "TERM=xterm")
	d.writeNotebook("in.ipynb", `ct, _ := phantom.Chest(phantom.ChestOptions{Size: 48})
		levelset.Segment(ctx, ct, levelset.Options{Iterations: 5}); fmt.Println("done")`)
	if o := d.try(program(t), "run", "in.ipynb"); o.stdout != "done\n" || o.stderr != "" {
		t.Errorf("into pipes it wrote %+v", o)
	}
	screen := d.ok(testenv.Tool(t, "python"), "-c", "import pty, sys; pty.spawn(sys.argv[1:])", program(t), "run", "in.ipynb")
	contains(t, screen, "level set ░░░", " 0/5 iterations", "\r\x1b[Kdone\r\n", "███ 5 iterations in ")
}

func TestTerminalGetsAllOfAFloodAndTheNotebookItsEnds(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeNotebook("in.ipynb", `for range 100 { fmt.Println(strings.Repeat("x", 99999)) }; fmt.Print("end")`)
	if n := len(d.gopherscope("run", "in.ipynb", "-o", "out.ipynb")); n != 1e7+len("end") {
		t.Errorf("printed %d bytes", n)
	}
	text := d.codeCells("out.ipynb")[0].text()
	if len(text) > 3e6 || !strings.Contains(text, "printed more than") || !strings.HasSuffix(text, "end") {
		t.Errorf("the notebook holds %d bytes", len(text))
	}
}
