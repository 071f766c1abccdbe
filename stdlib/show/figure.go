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
	"gonum.org/v1/plot/vg/draw"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

// A Figure is a finished picture, and perhaps a viewer. It keeps no hold on the data that it was made from.
type Figure struct {
	summary  string
	drawing  paint.Drawing
	width    int
	maxBytes int
	chart    *chart // if it is one
	table    string // HTML that stands in for the picture in a notebook

	once  sync.Once
	shown output.Data
}

func newFigure(summary string, drawing paint.Drawing, width int, o Options) *Figure {
	if o.Title != "" {
		summary = o.Title + ": " + summary
	}
	return &Figure{summary: summary, drawing: drawing, width: cmp.Or(o.Width, width), maxBytes: o.MaxBytes}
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
	return paint.NewSheet(f.drawing, vg.Length(f.width))
}

// Render returns the figure as a notebook's output, of the type display.Data.
func (f *Figure) Render() struct{ Data, Metadata, Transient map[string]any } {
	f.once.Do(func() {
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
		f.setStill(sheet, encodeWithin(picture, f.maxBytes-slack-svg.Len()*3/2, png.Encode))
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

func (f *Figure) setStill(sheet paint.Sheet, encoded []byte) {
	f.shown.Data = output.Bundle{"text/plain": f.summary, "image/png": encoded}
	f.shown.Metadata = output.Bundle{"image/png": output.Bundle{"width": int(sheet.Size.X)}}
}

// withViewer gives the figure a viewer of the largest fraction of its data, up to most, that the budget holds.
// settings returns the viewer's settings for a fraction, and says how it has reduced the data, if it has.
func (f *Figure) withViewer(kind viewer.Kind, frame paint.Frame, first, most float64, settings func(fraction float64) (viewer.Settings, string)) *Figure {
	f.once.Do(func() {
		sheet := f.sheet()
		picture, _ := sheet.Raster(1)
		encoded := encodeWithin(picture, f.maxBytes/6, png.Encode)
		still := viewer.Still{JPEG: encodeWithin(picture, f.maxBytes/12, encodeJPEG), Width: int(sheet.Size.X), Description: f.summary}
		notes := map[int]string{} // by the length of the HTML that has them
		html := viewer.Fit(f.maxBytes-base64.StdEncoding.EncodedLen(len(encoded))-slack, first, most, func(fraction float64) string {
			own, reduction := settings(fraction)
			noted := frame
			if reduction != "" {
				noted.Note = strings.TrimSpace(fmt.Sprintf("%s Reduced to %s to fit %.3g MB; Options.MaxBytes allows more.",
					frame.Note, reduction, float64(f.maxBytes)/1e6))
			}
			all := viewer.Common(noted)
			maps.Copy(all, own)
			html := viewer.HTML(kind, all, still)
			notes[len(html)] = reduction
			return html
		})
		if reduction := notes[len(html)]; reduction != "" {
			f.summary += " (the viewer is reduced to " + reduction + ")"
		}
		f.setStill(sheet, encoded)
		f.shown.Data["text/html"] = html
	})
	return f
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
func Save(path string, figure any) (err error) {
	defer raw.Catch(&err)
	f := figureOf(figure)
	var write func(io.Writer) error
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".png":
		write = func(w io.Writer) error {
			picture, _ := f.sheet().Raster(paint.Density)
			return png.Encode(w, picture)
		}
	case ".svg":
		write = f.sheet().WriteSVG
	case ".pdf":
		write = f.sheet().WritePDF
	default:
		return fmt.Errorf("show: cannot save %s: the extension must be .png, .svg or .pdf", path)
	}
	return atomicfile.Write(path, write)
}

// Grid returns figures in rows of so many columns, under a title that may be empty. Viewers stand as their still pictures.
// An item that is not a Figure gets the picture that [Auto] gives of it.
func Grid(title string, columns int, figures ...any) *Figure {
	if columns < 1 {
		raw.Failf("show: want at least one column, have %d", columns)
	}
	o := settle([]Options{{Title: title}})
	if len(figures) == 0 {
		return blank("no figures", o)
	}
	var drawings []paint.Drawing
	for _, item := range figures {
		f := figureOf(item)
		drawings = append(drawings, func(width vg.Length) (vg.Point, func(draw.Canvas)) { return f.drawing(min(width, vg.Length(f.width))) })
	}
	const narrowest = 160
	columns = min(columns, len(drawings))
	return newFigure(fmt.Sprintf("grid of %d figures", len(drawings)), paint.Frame{Title: title}.Around(paint.Grid(columns, drawings)),
		max(pageWidth, narrowest*columns), o)
}
