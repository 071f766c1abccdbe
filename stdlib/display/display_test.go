package display_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/display"
	"github.com/gopherscope/gopherscope/tools/outputtest"
)

// everything has each method of the convention.
type everything struct{}

func (everything) HTML() string                  { return "html" }
func (everything) JavaScript() string            { return "script" }
func (everything) JPEG() []byte                  { return []byte("jpeg") }
func (everything) JSON() map[string]any          { return map[string]any{"a": 1} }
func (everything) Latex() string                 { return "latex" }
func (everything) Markdown() string              { return "markdown" }
func (everything) PDF() []byte                   { return []byte("pdf") }
func (everything) PNG() []byte                   { return []byte("png") }
func (everything) SVG() string                   { return "svg" }
func (everything) SimpleRender() display.MIMEMap { return display.MIMEMap{"text/csv": "simple"} }
func (everything) Render() display.Data          { return display.MakeData("text/plain", "whole") }

func TestSeveralMethodsMerge(t *testing.T) {
	want := display.MIMEMap{
		"text/html": "html", "application/javascript": "script", "image/jpeg": []byte("jpeg"),
		"application/json": map[string]any{"a": 1}, "text/latex": "latex", "text/markdown": "markdown",
		"application/pdf": []byte("pdf"), "image/png": []byte("png"), "image/svg+xml": "svg", "text/csv": "simple", "text/plain": "whole",
	}
	if got := display.Auto(everything{}).Data; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestImageKeepsItsPixels(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 3, 2))
	picture.SetGray(2, 1, color.Gray{Y: 200})
	encoded := display.Image(picture).Data[display.MIMETypePNG].([]byte)
	if got, err := png.Decode(bytes.NewReader(encoded)); err != nil || !reflect.DeepEqual(got, picture) {
		t.Errorf("got %v, %v", got, err)
	}

	path := filepath.Join(t.TempDir(), "no extension")
	if err := os.WriteFile(path, encoded, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := display.File("", path).Data[display.MIMETypePNG]; !reflect.DeepEqual(got, encoded) {
		t.Errorf("the file was not recognised as PNG")
	}
	if empty := display.Image(image.NewGray(image.Rectangle{})).Data; len(empty) != 1 || empty[display.MIMETypeText] == nil {
		t.Errorf("an empty picture gave %v", empty)
	}
}

func TestAny(t *testing.T) {
	for _, c := range []struct {
		mimeType string
		v        any
		form     string
		want     any
	}{
		{"text/html", "<b>", "text/html", "<b>"},
		{"text/html", strings.NewReader("<b>"), "text/html", "<b>"},
		{"", "<html><b>", "text/plain", "<html><b>"},
		{"", []byte("<html><b>"), "text/html", "<html><b>"},
		{"", []byte("<?xml?><svg/>"), "image/svg+xml", []byte("<?xml?><svg/>")},
		{"", bytes.NewBufferString("%PDF-1.4"), "application/pdf", []byte("%PDF-1.4")},
		{"", 42, "text/plain", "42"},
	} {
		if got := display.Any(c.mimeType, c.v).Data; !reflect.DeepEqual(got[c.form], c.want) {
			t.Errorf("Any(%q, %v) = %v", c.mimeType, c.v, got)
		}
	}
}

func TestDisplayAndUpdate(t *testing.T) {
	sent := outputtest.Record(t)
	named := display.HTML("one")
	named.Transient = display.MIMEMap{"display_id": "x"}
	if display.Display(named) != nil || display.Update("x", display.HTML("two")) != nil {
		t.Fatal("refused")
	}
	if display.Display(display.Data{}) == nil || display.Update("", named) == nil {
		t.Error("an empty Data or id was accepted")
	}
	if d := sent.Displays; len(d) != 2 || d[0].ID != "x" || d[0].Update || d[1].ID != "x" || !d[1].Update {
		t.Errorf("sent %v", d)
	}
}
