// Package site holds the look that all of the program's HTML pages share.
package site

import (
	_ "embed" // for the style sheet
	"html/template"
	"io"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/output"
)

//go:embed site.css
var style string

// Style returns the style sheet.
func Style() template.CSS { return template.CSS(style) }

const head = `{{define "head"}}<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{{.}}</title>
<style>{{style}}</style>{{end}}`

// Write replaces the file at path with a page. Its template may call the template "head" with a title,
// and the function "figure" with a claim's figure.
func Write(path, layout string, data any) error {
	t, err := template.New("page").Funcs(template.FuncMap{"style": Style, "figure": output.Figure}).Parse(head + layout)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return t.Execute(w, data) })
}
