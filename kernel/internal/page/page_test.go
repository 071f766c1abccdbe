package page

import (
	"html"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
)

func TestUsersTextStaysText(t *testing.T) {
	const text = `"></pre></title></script><script>alert(1)</script>`
	claim, err := ipynb.NewDisplay(output.Bundle{output.ClaimType: output.Claim{Name: text, Note: text, Verdict: text}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	cell := &ipynb.Cell{Type: ipynb.Code, Source: "`" + text + "` // " + text + "\n" + text, Outputs: []ipynb.Output{
		claim,
		{Type: ipynb.Stream, Name: "stdout", Text: text},
		{Type: ipynb.Error, Traceback: []string{text}},
		{Type: ipynb.Result, Data: map[string]any{"text/plain": text}},
		{Type: ipynb.Display, Data: map[string]any{"text/plain": text, "image/png": "AA=="}},
		{Type: ipynb.Display, Data: map[string]any{"image/svg+xml": text}},
		{Type: ipynb.Display, Data: map[string]any{"text/markdown": text + " $" + text + `$ $\text{` + text + "}$"}},
	}}
	var out strings.Builder
	err = Page{Name: text, Notebook: &ipynb.Notebook{Cells: []*ipynb.Cell{cell}}, Results: output.Results{
		Error:      text,
		Claims:     []output.Claim{{Name: text, Note: text, Verdict: text}},
		Provenance: output.Provenance{Parameters: map[string]any{text: text}, Inputs: map[string]string{text: text}},
	}}.Write(&out)
	if err != nil || strings.Contains(out.String(), "<script") || strings.Count(out.String(), "&lt;script&gt;alert(1)") < 12 {
		t.Errorf("%v: %s", err, out.String())
	}
}

func TestMarkdown(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a b.png"), []byte{0xff}, 0o600); err != nil {
		t.Fatal(err)
	}
	n, err := ipynb.Parse([]byte(`{"cells":[{"cell_type":"markdown","attachments":{"p.png":{"image/png":["AA", "==\n"]}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		"$a_1 * b_2 * c$":                   "<math><mrow><msub><mi>a</mi>",
		"$x$ and $y$":                       "</math> and <math>",
		"$$\na\n- b\n$$":                    `<math display="block"><mrow><mi>a</mi><mo>−</mo>`,
		`\begin{align}a&=b\end{align}`:      `<mtable class="aligned">`,
		"$5 or $6":                          "$5 or $6",
		`\$a\$`:                             "$a$",
		"`$HOME/$USER`":                     "<code>$HOME/$USER</code>",
		"    echo $a$b":                     "echo $a$b",
		`$\odd$`:                            `>$\odd$</code>`,
		"| a |\n|--:|\n| $|x|$ |":           "<math>",
		"```go\nfor x < 1 {}\n```":          `<span class="keyword">for</span> x &lt; <span class="number">1`,
		"![](a%20b.png)":                    `src="data:image/png;base64,/w=="`,
		"![$x$](attachment:p.png)":          `src="data:image/png;base64,AA=="`,
		`<img width="9" src="a b.png">`:     `src="data:image/png;base64,/w=="`,
		"H<sub>2</sub>O <b onclick=x>!</b>": "H<sub>2</sub>O <b>!</b>",
	} {
		if got := (Page{Dir: dir}).markdown(source, n.Cells[0]); !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q in it", source, got, want)
		}
	}
}

func TestHighlightingChangesNoText(t *testing.T) {
	pieces := []string{"func", " ", "\n", "x", "len", "1.5", `"`, "`", "'", "//", "/*", "*/", "<", "&", "µ", "%time", `\`, "#"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var source string
		for range random.IntN(12) {
			source += pieces[random.IntN(len(pieces))]
		}
		if got := html.UnescapeString(anyTag.ReplaceAllString(highlight(source), "")); got != source {
			t.Fatalf("%q became %q", source, got)
		}
	}
}

func TestPrintedTextReadsAsInATerminal(t *testing.T) {
	if got, want := preformatted("stdout", "10%\r100%\r\n\x1b[31mred\x1b[0m\n"), "<pre class=\"stdout\">\n100%\r\nred</pre>"; got != want {
		t.Errorf("got %q", got)
	}
}
