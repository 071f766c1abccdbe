// Package site holds the look and the parts that all of the program's HTML pages share.
package site

import (
	_ "embed" // for the style sheet and the parts
	"html/template"
	"io"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/output"
)

var (
	//go:embed site.css
	style string
	//go:embed parts.html
	parts string
)

// New returns an empty template that knows the parts: "head", which takes a title, and "claims", which takes a list of them.
func New() *template.Template {
	functions := template.FuncMap{"style": func() template.CSS { return template.CSS(style) }, "figure": output.Figure}
	return template.Must(template.New("page").Funcs(functions).Parse(parts))
}

// Write replaces the file at path with a page, whose layout may use the parts of [New].
func Write(path, layout string, data any) error {
	t, err := New().Parse(layout)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return t.Execute(w, data) })
}
