package page

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"mime"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
	"github.com/gopherscope/gopherscope/kernel/internal/mathml"
)

var markdownParser = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))

// sanitizer strips scripts from the HTML in Markdown, as Jupyter does: a cell may build Markdown from a file's name.
var sanitizer = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.UGCPolicy()
	policy.AllowDataURIImages()
	policy.AllowAttrs("class").OnElements("code")
	policy.AllowStyles("text-align", "color").Globally()
	policy.AllowElements("kbd", "center")
	return policy
})

// markdown returns source as HTML, with its formulas drawn and its pictures inside. cell may be nil.
func (p Page) markdown(source string, cell *ipynb.Cell) string {
	prose, formulas := liftFormulas([]byte(source))
	var out bytes.Buffer
	if err := markdownParser.Convert(prose, &out); err != nil {
		return "<pre>" + html.EscapeString(source) + "</pre>"
	}
	markup := pictureSource.ReplaceAllStringFunc(out.String(), func(img string) string {
		m := pictureSource.FindStringSubmatch(img)
		return m[1] + cmp.Or(p.inline(html.UnescapeString(m[2]), cell), m[2]) + `"`
	})
	markup = goBlock.ReplaceAllStringFunc(sanitizer().Sanitize(markup), func(block string) string {
		return "<code>" + highlight(html.UnescapeString(goBlock.FindStringSubmatch(block)[1])) + "</code>"
	})
	return tagOrMark.ReplaceAllStringFunc(markup, func(match string) string {
		if match[0] == '<' { // a formula cannot be drawn inside an attribute
			return formulas.source.Replace(match)
		}
		return formulas.drawn.Replace(match)
	})
}

var (
	pictureSource = regexp.MustCompile(`(<img\s[^>]*?src=")([^"]*)"`)
	goBlock       = regexp.MustCompile(`<code class="language-go">([^<]*)</code>`)
	tagOrMark     = regexp.MustCompile("<[^>]*>|\uE000\\d+\uE001")
)

// inline returns a picture that is attached to cell, or lies beside the notebook, as a data URL. Otherwise it returns "".
func (p Page) inline(address string, cell *ipynb.Cell) string {
	if unescaped, err := url.PathUnescape(address); err == nil {
		address = unescaped
	}
	if name, ok := strings.CutPrefix(address, "attachment:"); ok && cell != nil {
		if kind, encoded, ok := cell.Attachment(name); ok {
			return html.EscapeString("data:" + kind + ";base64," + strings.Join(strings.Fields(encoded), ""))
		}
	}
	kind := mime.TypeByExtension(filepath.Ext(address))
	if !strings.HasPrefix(kind, "image/") {
		return ""
	}
	for _, path := range []string{filepath.Join(p.Dir, address), address} {
		if content, err := os.ReadFile(path); err == nil {
			return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content)
		}
	}
	return ""
}

// formulaPattern matches an escaped character, to step over it, or a formula.
// A single dollar opens one only before, and closes one only after, something other than a space: "$5 or $6" is money.
var formulaPattern = regexp.MustCompile(`(?s)\$\$.+?\$\$|\\begin\{(?:align|equation|gather|eqnarray)\*?\}.*?\\end\{(?:align|equation|gather|eqnarray)\*?\}` +
	`|\\.|\$(?:\\.|[^\s$\\])(?:(?:\\.|[^$\\])*?(?:\\.|[^\s$\\]))??\$`)

// formulas replaces marks with the formulas that they stand for.
type formulas struct{ drawn, source *strings.Replacer }

// liftFormulas puts a mark in place of each formula outside code, since Markdown would take its * and _ for emphasis.
func liftFormulas(source []byte) ([]byte, formulas) {
	var (
		prose           []byte
		drawn, original []string
		end             int
	)
	for _, span := range formulaPattern.FindAllIndex(withoutCode(source), -1) {
		tex := string(source[span[0]:span[1]])
		if len(tex) < len("$x$") || tex[0] == '\\' && !strings.HasPrefix(tex, `\begin`) {
			continue
		}
		mark := fmt.Sprintf("\uE000%d\uE001", len(drawn))
		drawn, original = append(drawn, mark, formula(tex)), append(original, mark, html.EscapeString(tex))
		prose, end = append(append(prose, source[end:span[0]]...), mark...), span[1]
	}
	return append(prose, source[end:]...), formulas{strings.NewReplacer(drawn...), strings.NewReplacer(original...)}
}

// withoutCode returns a copy of source in which code is blanked out.
func withoutCode(source []byte) []byte {
	blanked := bytes.Clone(source)
	blank := func(s text.Segment) { copy(blanked[s.Start:s.Stop], bytes.Repeat([]byte(" "), s.Stop-s.Start)) }
	_ = ast.Walk(markdownParser.Parser().Parse(text.NewReader(source)), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && n.Parent().Kind() == ast.KindCodeSpan {
			blank(t.Segment)
		} else if n.Kind() == ast.KindFencedCodeBlock || n.Kind() == ast.KindCodeBlock {
			for i := range n.Lines().Len() {
				blank(n.Lines().At(i))
			}
		}
		return ast.WalkContinue, nil
	})
	return blanked
}

// formula draws TeX, with or without its dollar signs. What cannot be drawn is shown as written.
func formula(tex string) string {
	tex = strings.TrimSpace(tex)
	block := !strings.HasPrefix(tex, "$") || strings.HasPrefix(tex, "$$")
	drawn, err := mathml.Convert(strings.Trim(tex, "$"), block)
	if err != nil {
		return fmt.Sprintf(`<code title="%s">%s</code>`, html.EscapeString(err.Error()), html.EscapeString(tex))
	}
	return drawn
}
