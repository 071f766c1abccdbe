// Package page lays out a notebook that has run as one HTML file, which needs no network and no other file.
package page

import (
	"cmp"
	_ "embed" // for the page's template
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/site"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
)

//go:embed page.html
var pageHTML string

// A Page is a notebook and the results of its run.
type Page struct {
	Name     string // the title, unless the notebook has a heading
	Dir      string // where the pictures that its Markdown names are looked for
	Notebook *ipynb.Notebook
	Results  output.Results
}

// A section is a cell as the template needs it.
type section struct {
	Prose   template.HTML
	Code    template.HTML
	Count   int
	Outputs []template.HTML
}

var (
	heading = regexp.MustCompile(`(?s)<h1[^>]*>(.*?)</h1>`)
	anyTag  = regexp.MustCompile(`<[^>]*>`)
)

// Write writes the page. HTML and scripts that cells have shown go in as they are; all other text stays text.
func (p Page) Write(w io.Writer) error {
	layout, err := site.New().Funcs(template.FuncMap{"json": asJSON}).Parse(pageHTML)
	if err != nil {
		return err
	}
	var (
		title    string
		sections []section
	)
	for _, c := range p.Notebook.Cells {
		if strings.TrimSpace(c.Source) == "" {
			continue
		}
		switch c.Type {
		case ipynb.Markdown:
			prose := p.markdown(c.Source, c)
			if m := heading.FindStringSubmatch(prose); m != nil && title == "" {
				title = html.UnescapeString(anyTag.ReplaceAllString(m[1], ""))
			}
			sections = append(sections, section{Prose: template.HTML(prose)})
		case ipynb.Code:
			s := section{Code: template.HTML(highlight(strings.TrimRight(c.Source, "\n"))), Count: c.Count}
			for _, o := range c.Outputs {
				s.Outputs = append(s.Outputs, template.HTML(p.output(o)))
			}
			sections = append(sections, s)
		}
	}
	return layout.Execute(w, map[string]any{
		"Title": cmp.Or(title, p.Name), "Untitled": title == "", "Sections": sections, "Results": p.Results,
	})
}

func asJSON(v any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the template does that
	err := encoder.Encode(v)
	return strings.TrimSpace(text.String()), err
}

// output returns the richest form of o that a page can hold.
func (p Page) output(o ipynb.Output) string {
	switch o.Type {
	case ipynb.Stream:
		return preformatted(o.Name, o.Text)
	case ipynb.Error:
		return preformatted("error", strings.Join(o.Traceback, "\n"))
	}
	if c := (output.Claim{}); o.Decode(output.ClaimType, &c) {
		return claim(c)
	}
	text, _ := o.Form("text/plain")
	for _, mime := range []string{
		"text/html", "text/markdown", "text/latex", "image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp",
		"application/javascript", "application/pdf",
	} {
		form, ok := o.Form(mime)
		if !ok {
			continue
		}
		switch mime {
		case "text/html":
			return "<div>" + form + "</div>"
		case "text/markdown", "text/latex": // LaTeX comes with its dollar signs
			return `<div class="prose">` + p.markdown(form, nil) + "</div>"
		case "application/javascript":
			return `<div><script src="data:text/javascript;charset=utf-8;base64,` +
				encode("(element => {\n"+form+"\n})(document.currentScript.parentElement)") + `"></script></div>`
		case "application/pdf":
			return `<p><a download="output.pdf" href="data:application/pdf;base64,` + form + `">Save the PDF document</a></p>`
		case "image/svg+xml":
			form = encode(form)
		}
		return fmt.Sprintf(`<img src="data:%s;base64,%s" alt="%s"%s>`, mime, form, html.EscapeString(text), widthOf(o, mime))
	}
	if form, ok := o.Form("application/json"); ok {
		text = form
	}
	return preformatted("value", text)
}

// claim returns a claim in one line. Its note is in the table at the page's end.
func claim(c output.Claim) string {
	var figures []string
	if c.Paper != nil {
		figures = append(figures, "paper "+output.Figure(c.Paper))
	}
	if c.Ours != nil {
		figures = append(figures, "ours "+output.Figure(c.Ours))
	}
	return fmt.Sprintf(`<div class="claim" title="%s"><span class="verdict" data-verdict="%s">%[2]s</span> %s <small>%s</small></div>`,
		html.EscapeString(c.Note), html.EscapeString(c.Verdict), html.EscapeString(c.Name), strings.Join(figures, ", "))
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// widthOf returns the attribute for the width that a picture's metadata asks for, if any.
func widthOf(o ipynb.Output, mime string) string {
	var metadata map[string]struct{ Width float64 }
	_ = json.Unmarshal(o.Metadata, &metadata) // what does not fit is skipped
	if width := metadata[mime].Width; width > 0 {
		return fmt.Sprintf(` width="%.0f"`, width)
	}
	return ""
}

// overwritten matches colour codes, and the part of a line that a carriage return has the rest written over.
var overwritten = regexp.MustCompile(`\x1b\[[0-9;]*[a-zA-Z]|(?m)^.*\r([^\n])`)

func preformatted(class, text string) string {
	text = overwritten.ReplaceAllString(strings.TrimRight(text, "\r\n"), "$1")
	return `<pre class="` + class + `">` + "\n" + html.EscapeString(text) + "</pre>" // a browser drops that first line break
}
