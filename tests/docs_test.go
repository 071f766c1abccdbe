package tests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

var goBlock = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")

// manual returns the text of the README and of each page in docs, by its path in the module.
// The reference is left out: its code is declarations, and examples that are tests already.
func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testenv.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		must(t, err)
		pages[strings.TrimPrefix(path, testenv.Root()+"/")] = string(text)
	}
	return pages
}

// A page's blocks are the cells of one notebook, which runs among the files that testdata/manual_files.py and this cell make.
const manualFiles = `
	ct, labels := phantom.Chest(phantom.ChestOptions{Size: 24, Noise: 10})
	volume.Write("chest.nii.gz", ct)
	volume.Write("large.nii.gz", ct)
	volume.Write("labels.nii.gz", labels)
	frames := gpu.Stack(0, phantom.Colon(phantom.ColonOptions{Height: 96, Width: 128}), phantom.Colon(phantom.ColonOptions{Height: 96, Width: 128, Time: 0.1}))
	video.Write(ctx, "procedure.mp4", video.New(frames, 25))
	video.Write(ctx, "clip.mp4", video.New(frames, 25))`

func TestTheManualsCodeRuns(t *testing.T) {
	t.Parallel()
	files := newDesk(t)
	files.env = append(files.env, "PATH="+filepath.Dir(testenv.Tool(t, "ffmpeg"))+":"+os.Getenv("PATH"))
	files.python(filepath.Join(testenv.Root(), "tests", "testdata", "manual_files.py"))
	files.writeNotebook("in.ipynb", manualFiles)
	files.gopherscope("run", "in.ipynb")
	for path, text := range manual(t) {
		blocks := goBlock.FindAllStringSubmatch(text, -1)
		if len(blocks) != strings.Count(text, "```go") {
			t.Errorf("%s has a block of Go that is indented or not closed", path)
		}
		if len(blocks) == 0 {
			continue
		}
		t.Run(path, func(t *testing.T) {
			d := &desk{t, t.TempDir(), files.env}
			must(t, os.CopyFS(d.dir, os.DirFS(files.dir)))
			var cells []string
			for _, block := range blocks {
				if !strings.HasPrefix(block[1], "package main") {
					cells = append(cells, block[1])
					continue
				}
				d.write("main.go", block[1])
				compiler := &desk{t, testenv.Root(), os.Environ()}
				compiler.ok("go", "build", "-o", d.path("main"), d.path("main.go"))
				d.ok(d.path("main"))
			}
			d.writeNotebook("in.ipynb", cells...)
			d.gopherscope("run", "in.ipynb", "--device", "cpu")
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading, punctuation := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\pL\pN _-]`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	for path, text := range manual(t) {
		for _, parts := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target, err := os.ReadFile(filepath.Join(testenv.Root(), filepath.Dir(path), cmp.Or(parts[1], filepath.Base(path))))
			anchors := []string{""}
			for _, title := range heading.FindAllStringSubmatch(string(target), -1) {
				anchors = append(anchors, "#"+strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(title[1], "")), " ", "-"))
			}
			if err != nil || !slices.Contains(anchors, parts[2]) {
				t.Errorf("%s links to %s%s, which is not there", path, parts[1], parts[2])
			}
		}
	}
}

func TestTheNumPyTableTranslates(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	_, table, _ := strings.Cut(manual(t)["docs/numpy.md"], "## Translations")
	table, _, _ = strings.Cut(table, "\n## ")
	rows := regexp.MustCompile("(?m)^\\| `(.*)` \\| `(.*)` \\|$").FindAllStringSubmatch(table, -1)
	if len(rows) == 0 || len(rows) != strings.Count(table, "\n| `") {
		t.Fatalf("could read only %d rows", len(rows))
	}
	cell := `a, b, v := gpu.Normal(gpu.Float64, 1, 4, 6).Mul(4), gpu.Normal(gpu.Float64, 2, 4, 6), gpu.Normal(gpu.Float64, 3, 6)
		k := gpu.FromSlice([]int{5, 1, 2, 1})`
	for _, row := range append(rows, []string{"", "a", "a"}, []string{"", "b", "b"}, []string{"", "v", "v"}, []string{"", "k", "k"}) {
		name, err := json.Marshal(row[1])
		must(t, err)
		if regexp.MustCompile(` [-+*/]?= `).MatchString(row[1]) {
			cell += fmt.Sprintf("\n{ a := a; %s; report.Value(%s, a) }", row[2], name)
		} else {
			cell += fmt.Sprintf("\nreport.Value(%s, %s)", name, row[2])
		}
	}
	d.writeNotebook("in.ipynb", cell)
	d.gopherscope("run", "in.ipynb", "--results", "out.json")
	d.python("-c", `
import json, re, numpy as np, scipy.ndimage as ndimage, scipy.signal, scipy.sparse
values = json.load(open("out.json"))["values"]
for python, ours in values.items():
    a, b, v, k = (np.array(values[name]) for name in "abvk")
    if re.search(" [-+*/]?= ", python):
        exec(python)
        want = a
    else:
        want = np.asarray(eval(python))
    want = np.stack([want.real, want.imag], -1) if np.iscomplexobj(want) else want.astype(float)
    assert np.shape(ours) == want.shape, python
    np.testing.assert_allclose(ours, want, atol=1e-12, err_msg=python)`)
}
