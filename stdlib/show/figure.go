package show

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"maps"
	"math"
	"path/filepath"
	"strings"
	"sync"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

// A Figure is a finished picture, and perhaps a viewer. It keeps no hold on the data that it was made from, unless the
// function of [Controls] made it.
type Figure struct {
	summary  string
	drawing  paint.Drawing
	width    int
	maxBytes int
	options  Options
	chart    *chart // if it is one
	table    string // HTML that stands in for the picture in a notebook

	bar      *paint.Scale                     // if it has a colour bar
	recolor  func(*paint.Scale) paint.Drawing // gives the drawing on another scale, without that bar
	view     *view                            // of a picture or a volume that was made for controls
	finished func()                           // makes the viewer of that volume, when it is needed

	once  sync.Once
	shown output.Data
}

func newFigure(summary string, drawing paint.Drawing, width int, o Options) *Figure {
	if o.Title != "" {
		summary = o.Title + ": " + summary
	}
	return &Figure{summary: summary, drawing: drawing, width: o.width(width), maxBytes: o.MaxBytes, options: o}
}

func blank(reason string, o Options) *Figure {
	return newFigure(reason, paint.Frame{Title: o.Title}.Around(paint.Blank(reason)), pageWidth, o)
}

// String says in one line what the figure shows.
func (f *Figure) String() string { return f.summary }

func (f *Figure) sheet() paint.Sheet {
	if f.drawing == nil {
		raw.Failf("show: the Figure is empty; make one with a function such as Image or Line")
	}
	if o := f.options; o.WidthMM != 0 {
		sheet, fits := o.paper().Sheet(f.drawing)
		if !fits {
			raw.Failf("show: the figure does not fit in %v by %v mm with its text at 8 points", o.WidthMM, o.HeightMM)
		}
		return sheet
	}
	sheet := paint.NewSheet(f.drawing, vg.Length(f.width))
	sheet.DPI = cmp.Or(f.options.DPI, sheet.DPI)
	return sheet
}

// describe replaces the figure's one line.
func (f *Figure) describe(summary string) {
	if f.summary = summary; f.shown.Data != nil {
		f.shown.Data["text/plain"] = summary
	}
}

// Render returns the figure as a notebook's output, of the type display.Data.
func (f *Figure) Render() struct{ Data, Metadata, Transient map[string]any } {
	f.once.Do(func() {
		if f.finished != nil {
			f.finished()
			return
		}
		if f.table != "" {
			f.shown.Data = output.Bundle{"text/plain": f.summary, "text/html": f.table}
			return
		}
		sheet := f.sheet()
		picture, lacking := sheet.Raster(paint.Density)
		// A browser has fonts for all scripts, and prefers SVG.
		var svg strings.Builder
		if lacking && (sheet.WriteSVG(&svg) != nil || svg.Len() > f.maxBytes/2) {
			svg.Reset()
		}
		f.shown = stillData(f.summary, sheet, encodeWithin(picture, f.maxBytes-slack-svg.Len()*3/2, png.Encode))
		if svg.Len() > 0 {
			f.shown.Data["image/svg+xml"] = svg.String()
		}
	})
	return output.Data{Data: maps.Clone(f.shown.Data), Metadata: maps.Clone(f.shown.Metadata)}
}

// Show shows the figure under the running cell. It is needed only where the figure is not the last expression.
func (f *Figure) Show() {
	d := f.Render()
	output.Send(output.Display{Data: d.Data, Metadata: d.Metadata})
}

// slack is the part of the budget that is kept for the summary and for the escapes of a notebook's JSON.
const slack = 5000

func stillData(summary string, sheet paint.Sheet, encoded []byte) output.Data {
	return output.Data{
		Data:     output.Bundle{"text/plain": summary, "image/png": encoded},
		Metadata: output.Bundle{"image/png": output.Bundle{"width": int(sheet.Size.X)}},
	}
}

// A packing says how to give a viewer a part of its data.
type packing struct {
	kind        viewer.Kind
	frame       paint.Frame
	first, most float64 // the fraction of the data to try first, and the greatest

	// settings returns the viewer's settings for a fraction, and says how it has reduced the data, if it has.
	settings func(fraction float64) (viewer.Settings, string)
}

// withViewer gives the figure a viewer.
func (f *Figure) withViewer(p packing) *Figure {
	f.once.Do(func() { f.setViewer(p) })
	return f
}

func (f *Figure) setViewer(p packing) {
	f.shown = f.packed(p, f.maxBytes)
	f.summary = f.shown.Data["text/plain"].(string)
}

// packed returns the output of the figure with a viewer of the largest fraction of its data that a budget holds.
func (f *Figure) packed(p packing, budget int) output.Data {
	sheet := f.sheet()
	picture, _ := sheet.Raster(1)
	encoded := encodeWithin(picture, budget/6, png.Encode)
	still := viewer.Still{JPEG: encodeWithin(picture, budget/12, encodeJPEG), Width: int(sheet.Size.X), Description: f.summary}
	notes := map[int]string{} // by the length of the HTML that has them
	html := viewer.Fit(budget-base64.StdEncoding.EncodedLen(len(encoded))-slack, p.first, p.most, func(fraction float64) string {
		own, reduction := p.settings(fraction)
		all := viewer.Common(p.frame, f.options.palette())
		if reduction != "" {
			all["reduction"] = fmt.Sprintf("Reduced to %s to fit %.3g MB; Options.MaxBytes allows more.", reduction, float64(budget)/1e6)
		}
		maps.Copy(all, own)
		html := viewer.HTML(p.kind, all, still)
		notes[len(html)] = reduction
		return html
	})
	summary := f.summary
	if reduction := notes[len(html)]; reduction != "" {
		summary += " (the viewer is reduced to " + reduction + ")"
	}
	d := stillData(summary, sheet, encoded)
	d.Data["text/html"] = html
	return d
}

func encodeJPEG(w io.Writer, picture image.Image) error {
	return jpeg.Encode(w, picture, &jpeg.Options{Quality: 85})
}

// encodeWithin encodes a picture, made smaller if need be, so that it takes at most budget bytes as base64.
func encodeWithin(picture image.Image, budget int, encode func(io.Writer, image.Image) error) []byte {
	for scaled, factor := picture, 1.0; ; {
		var out bytes.Buffer
		_ = encode(&out, scaled) // it fails only for an empty picture or a failing writer
		share := float64(base64.StdEncoding.EncodedLen(out.Len())) / float64(budget)
		if share <= 1 {
			return out.Bytes()
		}
		factor *= 0.9 / math.Sqrt(share)
		size := picture.Bounds().Size()
		smaller := image.NewRGBA(image.Rect(0, 0, 1+int(factor*float64(size.X)), 1+int(factor*float64(size.Y))))
		xdraw.BiLinear.Scale(smaller, smaller.Rect, picture, picture.Bounds(), xdraw.Src, nil)
		scaled = smaller
	}
}

// Save replaces the file at path with a figure, or with the picture that [Auto] gives of any other value.
// The extension chooses the format: .png, .svg or .pdf. Of a viewer it saves the still picture.
// The figure's options WidthMM, HeightMM and DPI state its size and resolution.
func Save(path string, figure any) (err error) {
	defer raw.Catch(&err)
	f := figureOf(figure)
	var write func(io.Writer) error
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".png":
		write = f.sheet().WritePNG
	case ".svg":
		write = f.sheet().WriteSVG
	case ".pdf":
		write = f.sheet().WritePDF
	default:
		return fmt.Errorf("show: cannot save %s: the extension must be .png, .svg or .pdf", path)
	}
	return atomicfile.Write(path, write)
}
