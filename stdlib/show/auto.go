package show

import (
	"fmt"
	"image"
	"reflect"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// An array or a matrix with no more than so many rows and columns is better read as numbers.
const mostReadable = 12

// Auto returns the figure that a value has as a cell's last expression, or nil if it has none.
//
// A volume, an image, and an array or matrix of more than 12 rows and 12 columns get [Image], a mesh gets [Mesh] and
// a clip [Video] of its first 100 frames. A smaller matrix is a table of its numbers, and a *plot.Plot is drawn as it is.
func Auto(value any) *Figure {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	}
	switch v := value.(type) {
	case *Figure:
		return v
	case *plot.Plot:
		return newFigure(strings.TrimSpace("plot "+v.Title.Text), plotDrawing(v, 0), chartWidth, settle(nil))
	case image.Image:
		return Image(v)
	case *volume.Volume:
		if v.Data != nil && isPicture(v.Data.Shape(), 1) {
			return captioned(Image(v, titled(v)), v)
		}
	case *gpu.Array:
		if isPicture(v.Shape(), mostReadable) {
			return captioned(Image(v, titled(v)), v)
		}
	case *mesh.Mesh:
		return captioned(Mesh(v, nil, titled(v)), v)
	case *graphcut.Result:
		if isPicture(v.Object.Shape(), 1) {
			return captioned(Image(v.Object, titled(v)), v)
		}
	case *ndimage.Components:
		if isPicture(v.Labels.Shape(), 1) {
			return captioned(Overlay(v.Labels.Greater(0), v.Labels, titled(v)), v)
		}
	case *video.Clip:
		if !v.Live { // a look would use it up
			return clipPreview(v)
		}
	case mat.Matrix:
		return matrixFigure(v)
	}
	return nil
}

// isPicture reports whether two axes are longer than least.
func isPicture(shape []int, least int) bool {
	long := 0
	for _, n := range shape {
		if n > least {
			long++
		}
	}
	return long >= 2
}

// titled returns options whose title is the first line of a value's text, which its picture would otherwise hide.
func titled(value fmt.Stringer) Options {
	line, _, _ := strings.Cut(value.String(), "\n")
	return Options{Title: line}
}

// captioned gives a figure the text that its value would have had without one.
func captioned(f *Figure, value fmt.Stringer) *Figure {
	f.describe(value.String())
	return f
}

// figureOf is Auto for where a picture is needed: however small the data, and with no title that the user did not give.
func figureOf(value any) *Figure {
	switch value.(type) {
	case *gpu.Array, *volume.Volume, mat.Matrix:
		return Image(value)
	}
	f := Auto(value)
	if f == nil {
		f = Image(value)
	}
	if f.drawing == nil {
		raw.Failf("show: the Figure is empty; make one with a function such as Image or Line")
	}
	return f
}

func matrixFigure(m mat.Matrix) *Figure {
	rows, columns := m.Dims()
	const mostElements = 1 << 26 // a sparse or banded matrix may be far too large to spell out
	if rows*columns == 0 || rows*columns > mostElements {
		return nil
	}
	f := Image(m, Options{Title: fmt.Sprintf("matrix of %d × %d", rows, columns)})
	f.summary = fmt.Sprintf("%.6g", mat.Formatted(m, mat.Excerpt(mostReadable/2), mat.Squeeze()))
	if isPicture([]int{rows, columns}, mostReadable) {
		return f
	}
	var html strings.Builder
	fmt.Fprintf(&html, `<table><caption>%d&nbsp;×&nbsp;%d</caption>`, rows, columns)
	for _, i := range excerpt(rows) {
		html.WriteString("<tr>")
		for _, j := range excerpt(columns) {
			if i < 0 || j < 0 {
				html.WriteString(`<td style="text-align: right">…</td>`)
			} else {
				fmt.Fprintf(&html, `<td style="text-align: right">%.6g</td>`, m.At(i, j))
			}
		}
		html.WriteString("</tr>")
	}
	f.table = html.String() + "</table>"
	return f
}

// excerpt returns the indices to show of n, with -1 in place of those left out.
func excerpt(n int) (indices []int) {
	for i := 0; i < n; i++ {
		if i == mostReadable/2 && n > mostReadable {
			indices, i = append(indices, -1), n-mostReadable/2
		}
		indices = append(indices, i)
	}
	return indices
}
