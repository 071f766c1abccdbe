package tests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

// script returns the path of a file in tests/python.
func script(name string) string { return filepath.Join(testenv.Root(), "tests", "python", name) }

func TestKernelProbe(t *testing.T) {
	onEachEngine(t, func(d *desk, _ string) {
		contains(d, d.ok(testenv.Tool(d, "python"), script("kernel_probe.py"), "gopherscope", "--no-figures"), "statements sent bare", "45 passed, 0 failed")
	})
}

// jupyter_kernel_test, and what neither it nor the probe asks.
func TestProtocol(t *testing.T) {
	onEachEngine(t, func(d *desk, _ string) {
		d.python(script("test_protocol.py"))
	})
}

func TestEncryptedTransport(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope("install")
	d.python(script("test_encryption.py"))
}

func TestNbconvertRunsANotebookThatNamesGophernotes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.gopherscope("install", "--as-gophernotes")
	d.writeNotebook("in.ipynb", `fmt.Println("printed", 6*7)`, `display.HTML("<i>" + "rich</i>")`, `image.NewGray(image.Rect(0, 0, 3, 2))`)
	d.write("in.ipynb", strings.Replace(d.read("in.ipynb"), `"name":"gopherscope"`, `"name":"gophernotes"`, 1))
	d.ok(testenv.Tool(t, "jupyter-nbconvert"), "--execute", "--to", "html", "in.ipynb")
	contains(t, d.read("in.html"), "printed 42", "<i>rich</i>", "data:image/png;base64,iVBOR")
}

func TestPapermill(t *testing.T) {
	onEachEngine(t, func(d *desk, _ string) {
		papermill := testenv.Tool(d, "papermill")
		d.writeNotebook("in.ipynb",
			parametersMark+`unit, ok, rate, small := "", false, 0.5, 0.0
				var dims [2]int
				var names []string
				var weights map[string][]float64`,
			`fmt.Printf("%q %v %v %v %v %q %v", unit, ok, rate, small, dims, names, weights)`)
		d.ok(papermill, "in.ipynb", "out.ipynb", "-l", "python", "-p", "unit", `µm "界" 'x' \ 𝜎`, "-p", "ok", "True", "-p", "rate", "2",
			"-p", "small", "0.00001", "-y", `{dims: [1, -2], names: ["a,b", ""], weights: {bone: [1, 0.5]}}`)
		const want = `"µm \"界\" 'x' \\ 𝜎" true 2 1e-05 [1 -2] ["a,b" ""] map[bone:[1 0.5]]`
		if got := d.codeCells("out.ipynb")[2].text(); got != want {
			d.Errorf("got %s, want %s", got, want)
		}
		if o := d.try(papermill, "in.ipynb", "bad.ipynb", "-l", "python", "-p", "rat", "2"); o.status == 0 {
			d.Error("a misspelt parameter was accepted")
		}
	})
}
