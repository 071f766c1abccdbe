// Package display shows HTML, Markdown, formulas, pictures and other rich output under a cell.
//
// It has the names of gophernotes' package of the same name, so notebooks written for that kernel run unchanged.
// A [Data] is shown as a cell's last expression, or by [Display] from anywhere in the cell.
// So is an image.Image, and any value that has a method of the interfaces below.
package display

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"net/http"
	"os"
	"strings"

	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/internal/output"
)

// The MIME types that Jupyter shows.
const (
	MIMETypeHTML       = "text/html"
	MIMETypeJavaScript = "application/javascript"
	MIMETypeJPEG       = "image/jpeg"
	MIMETypeJSON       = "application/json"
	MIMETypeLatex      = "text/latex"
	MIMETypeMarkdown   = "text/markdown"
	MIMETypePDF        = "application/pdf"
	MIMETypePNG        = "image/png"
	MIMETypeSVG        = "image/svg+xml"
	MIMETypeText       = "text/plain"
)

// A MIMEMap holds one thing in several forms, keyed by MIME type. The front end shows the richest that it can.
type MIMEMap = map[string]any

// Data is one output. Metadata holds hints such as a picture's width, and Transient may hold a "display_id".
type Data = struct{ Data, Metadata, Transient MIMEMap }

type (
	// A Renderer shows itself as a whole Data.
	Renderer = interface{ Render() Data }
	// A SimpleRenderer shows itself in any number of forms.
	SimpleRenderer = interface{ SimpleRender() MIMEMap }
	// An HTMLer shows itself as HTML.
	HTMLer = interface{ HTML() string }
	// A JavaScripter shows itself by running a script.
	JavaScripter = interface{ JavaScript() string }
	// A JPEGer shows itself as a JPEG picture.
	JPEGer = interface{ JPEG() []byte }
	// A JSONer shows itself as a JSON tree.
	JSONer = interface{ JSON() map[string]any }
	// A Latexer shows itself as LaTeX.
	Latexer = interface{ Latex() string }
	// A Markdowner shows itself as Markdown.
	Markdowner = interface{ Markdown() string }
	// A PDFer shows itself as a PDF document.
	PDFer = interface{ PDF() []byte }
	// A PNGer shows itself as a PNG picture.
	PNGer = interface{ PNG() []byte }
	// An SVGer shows itself as an SVG drawing.
	SVGer = interface{ SVG() string }
)

// Display shows d under the running cell. Cells may call it without the package's name.
// Outside a notebook it does nothing.
func Display(d Data) error {
	id, _ := d.Transient["display_id"].(string)
	return send(d, id, false)
}

// Update shows d in place of what was last shown under the same id, such as the previous frame of an animation.
// Its first call in a cell adds the output. Updates that come faster than 20 a second are skipped, but never the last.
func Update(id string, d Data) error {
	if id == "" {
		return errors.New("display: Update needs an id that is not empty")
	}
	return send(d, id, true)
}

func send(d Data, id string, update bool) error {
	if len(d.Data) == 0 {
		return errors.New("display: the Data holds nothing to show")
	}
	output.Send(output.Display{Data: d.Data, Metadata: d.Metadata, ID: id, Update: update})
	return nil
}

// HTML returns html as an output.
func HTML(html string) Data { return MakeData(MIMETypeHTML, html) }

// Markdown returns markdown as an output.
func Markdown(markdown string) Data { return MakeData(MIMETypeMarkdown, markdown) }

// SVG returns the text of an SVG drawing as an output.
func SVG(svg string) Data { return MakeData3(MIMETypeSVG, describe(MIMETypeSVG, len(svg)), svg) }

// JavaScript returns an output that runs script in the browser.
func JavaScript(script string) Data { return MakeData(MIMETypeJavaScript, script) }

// Latex returns a formula set in the line, as between single dollar signs.
func Latex(latex string) Data { return formula("$", latex) }

// Math returns a formula set on a line of its own, as between double dollar signs.
func Math(latex string) Data { return formula("$$", latex) }

func formula(fence, latex string) Data {
	return MakeData3(MIMETypeLatex, latex, fence+strings.Trim(latex, "$")+fence)
}

// PNG returns the bytes of a PNG file as an output.
func PNG(png []byte) Data { return MakeData(MIMETypePNG, png) }

// JPEG returns the bytes of a JPEG file as an output.
func JPEG(jpeg []byte) Data { return MakeData(MIMETypeJPEG, jpeg) }

// PDF returns the bytes of a PDF file as an output.
func PDF(pdf []byte) Data { return MakeData(MIMETypePDF, pdf) }

// JSON returns an output that shows fields as a tree.
func JSON(fields map[string]any) Data { return MakeData(MIMETypeJSON, fields) }

// Image returns picture as a PNG output.
func Image(picture image.Image) Data { return Auto(picture) }

// File returns the content of a file as an output. An empty mimeType is guessed from the content.
// It panics if the file cannot be read.
func File(mimeType, path string) Data {
	content, err := os.ReadFile(path)
	if err != nil {
		panic(fmt.Errorf("display: %w", err))
	}
	ledger.Read(path)
	output.RecordInput(path)
	return Any(mimeType, content)
}

// Auto is [Any] with the MIME type guessed.
func Auto(v any) Data { return Any("", v) }

// Any returns v as an output. A value that can show itself does so. A string, []byte, io.Reader or io.WriterTo is
// taken to be of mimeType, which is guessed from the content if it is empty. Anything else becomes text.
// Any panics if reading fails.
func Any(mimeType string, v any) Data {
	if d := output.Render(v); len(d.Data) > 0 {
		return d
	}
	var (
		content bytes.Buffer
		err     error
	)
	switch v := v.(type) {
	case string:
		content.WriteString(v)
	case []byte:
		content.Write(v)
	case io.WriterTo:
		_, err = v.WriteTo(&content)
	case io.Reader:
		_, err = content.ReadFrom(v)
	default:
		return MakeData(MIMETypeText, fmt.Sprint(v))
	}
	if err != nil {
		panic(fmt.Errorf("display: %w", err))
	}
	_, isString := v.(string)
	switch {
	case isString && mimeType == "": // a user's text stays text, even if it looks like HTML
		return MakeData(MIMETypeText, v)
	case isString:
		return MakeData(mimeType, v)
	case mimeType == "":
		mimeType = guess(content.Bytes())
	}
	return MakeData(mimeType, content.Bytes())
}

func guess(content []byte) string {
	mimeType, _, _ := strings.Cut(http.DetectContentType(content), ";")
	if (mimeType == "text/xml" || mimeType == MIMETypeText) && bytes.Contains(content[:min(len(content), 512)], []byte("<svg")) {
		return MIMETypeSVG
	}
	return mimeType
}

// MakeData returns an output that holds v as mimeType, beside a form in plain text.
func MakeData(mimeType string, v any) Data {
	content, isBytes := v.([]byte)
	switch {
	case isBytes && strings.HasPrefix(mimeType, "text/"):
		return MakeData3(mimeType, string(content), string(content))
	case isBytes:
		return MakeData3(mimeType, describe(mimeType, len(content)), v)
	default:
		return MakeData3(mimeType, fmt.Sprint(v), v)
	}
}

func describe(mimeType string, size int) string { return fmt.Sprintf("%s, %d bytes", mimeType, size) }

// MakeData3 returns an output that holds v as mimeType, and plain for where that cannot be shown.
func MakeData3(mimeType, plain string, v any) Data {
	d := Data{Data: MIMEMap{MIMETypeText: plain}}
	d.Data[mimeType] = v
	return d
}

// MIME returns an output with the given forms and metadata.
func MIME(data, metadata MIMEMap) Data {
	return Data{Data: maps.Clone(data), Metadata: maps.Clone(metadata)}
}
