package show

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

var (
	red  = color.RGBA{0xff, 0, 0, 0xff}
	blue = color.RGBA{0x3b, 0x4c, 0xc0, 0xff} // the lowest of BlueRed
)

// drawn returns a figure's still picture, with a dot to a pixel.
func drawn(f *Figure) image.Image {
	picture, _ := f.sheet().Raster(1)
	return picture
}

func svgOf(t *testing.T, f *Figure) string {
	var svg strings.Builder
	if err := f.sheet().WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	return svg.String()
}

// textAt returns the places of a text in a figure's SVG, from its top left.
func textAt(t *testing.T, f *Figure, text string) (places []image.Point) {
	for _, m := range regexp.MustCompile(`<text x="([^"]*)" y="([^"]*)"[^>]*>`+regexp.QuoteMeta(text)+`<`).FindAllStringSubmatch(svgOf(t, f), -1) {
		x, _ := strconv.ParseFloat(m[1], 64)
		y, _ := strconv.ParseFloat(m[2], 64)
		places = append(places, image.Pt(int(x), int(float64(f.sheet().Size.Y)+y)))
	}
	return places
}

func TestOneSliceIsTheRightWayUpWithItsOutlineAndAxes(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, stored := range [][2][3]int{{{2, 1, 0}, {1, 1, 1}}, {{0, 2, 1}, {-1, 1, -1}}} {
			v := corner(d, stored[0], stored[1])
			at := make([]int, 3)
			for axis, n := range v.Data.Shape() {
				if step := v.Direction[axis]; step[0]-step[1]+step[2] > 0 {
					at[axis] = n - 1
				}
			}
			// The lit eighth has a corner at the world's origin, in the middle of each slice.
			for plane, toTheRight := range map[Plane]bool{Axial: true, Coronal: true, Sagittal: false} {
				f := Overlay(v, v, Options{Plane: plane, At: at, Outline: true, Colors: []string{"", "red"}, Axes: true, Low: 5, High: 9, Colormap: BlueRed})
				picture, _ := f.sheet().Raster(paint.Density)
				whole, edge := extent(picture, blue), extent(picture, red)
				whole.Min, edge.Min, edge.Max = whole.Min.Div(2), edge.Min.Div(2), edge.Max.Div(2)
				zeros := textAt(t, f, "0")
				if len(zeros) != 2 || edge.Empty() {
					t.Fatalf("%v %v: the zeros are at %v, and the outline at %v", stored, plane, zeros, edge)
				}
				inner, inside := image.Pt(edge.Max.X, edge.Max.Y), image.Pt(edge.Min.X+40, edge.Min.Y+40)
				if toTheRight {
					inner.X = edge.Min.X
				}
				const letter = 7 // pixels, by which a text's place is not its middle
				off := image.Pt(zeros[0].X-inner.X, zeros[1].Y-inner.Y)
				if max(off.X, -off.X, off.Y, -off.Y) > letter || edge.Min.Y > whole.Min.Y+2 || (edge.Min.X > whole.Min.X+40) != toTheRight {
					t.Errorf("%v %v: the outline is %v in %v, with the zeros at %v", stored, plane, edge, whole, zeros)
				}
				if f.Render().Data["text/html"] != nil || picture.At(2*inside.X, 2*inside.Y) != blue {
					t.Errorf("%v %v: it has a viewer, or the label is filled", stored, plane)
				}
				if far := textAt(t, f, "20"); len(far) != 2 || far[0].X < zeros[0].X || (far[1].Y < zeros[1].Y) != (plane != Axial) {
					t.Errorf("%v %v: 20 mm is at %v, and 0 at %v", stored, plane, far, zeros)
				}
			}
		}
	})
}

func TestAScaleBarHasItsLength(t *testing.T) {
	v := volume.New(gpu.Zeros(gpu.Uint8, 20, 40))
	v.Spacing = []float64{0.02, 0.01}
	f := Image(v, Options{ScaleBar: 0.1, Low: 1, High: 2, Colormap: BlueRed})
	picture := drawn(f)
	width, longest, run := extent(picture, blue).Dy(), 0, 0 // it is square
	for x := range width {
		if run++; picture.At(int(paint.Gap)+x, width-2) != (color.RGBA{0xff, 0xff, 0xff, 0xff}) {
			run = 0
		}
		longest = max(longest, run)
	}
	if math.Abs(float64(longest)-float64(width)/4) > 2 || len(textAt(t, f, "100 µm")) == 0 {
		t.Errorf("the bar is %d of %d pixels, or has no text", longest, width)
	}
	devicetest.Panics(t, func() { Image(v, Options{ScaleBar: 1}) }, "0.4 mm wide")
}

func TestAGridSharesOneBar(t *testing.T) {
	flat := func(x float64) *gpu.Array { return gpu.Full(gpu.Float32, x, 4, 4) }
	o := Options{Colormap: Viridis, Unit: "kPa"}
	f := Grid("", 3, Image(flat(10), o), HeatMap(nil, nil, flat(30), o), Tint(flat(0), flat(20), Options{Unit: "kPa", Opacity: 1}),
		Options{SharedBar: true, Low: 0, High: 40})
	picture, before := drawn(f), 0
	for _, level := range []float64{0.25, 0.75, 0.5} {
		box := extent(picture, paint.Viridis.At(level))
		if box.Dy() < 100 || box.Min.X <= before {
			t.Errorf("the level %v is at %v", level, box)
		}
		before = box.Min.X
	}
	if units := textAt(t, f, "kPa"); len(units) != 1 {
		t.Errorf("there are %d bars", len(units))
	}
	if s := sharedScale([]*Figure{Image(flat(1), Options{Low: 1, High: 2}), Image(flat(1), Options{Low: -3, High: 1})}, Options{}); s.Low != -3 || s.High != 2 {
		t.Errorf("the shared window is %v to %v", s.Low, s.High)
	}
	devicetest.Panics(t, func() { Grid("", 2, Image(flat(1)), Image(flat(1), o), Options{SharedBar: true}) }, "differ in")
}

func TestAMapOverAVolumeIsClearWhereItIsNaN(t *testing.T) {
	v := corner(gpu.CPU(), [3]int{2, 1, 0}, [3]int{1, 1, 1})
	other := corner(gpu.CPU(), [3]int{0, 2, 1}, [3]int{-1, 1, -1}).Resize(ndimage.Nearest, 2, 4, 2)
	dose := other.WithData(gpu.Where(other.Data, 7.0, math.NaN()))
	for _, plane := range []Plane{Axial, Coronal, Sagittal} {
		o := Options{Plane: plane, At: []int{15, 1, 22}, Opacity: 1, Low: 0, High: 7, Under: [2]float64{2, 3}}
		got := drawn(Tint(v, dose, o))
		o.Under, o.Low, o.High, o.Colors = [2]float64{}, 2, 3, []string{"", "red"}
		want := extent(drawn(Overlay(v, v, o)), red)
		for _, p := range []image.Point{want.Min.Add(image.Pt(25, 25)), want.Max.Sub(image.Pt(25, 25))} {
			if got.At(p.X, p.Y) != paint.Viridis.At(1) {
				t.Errorf("%v: the map does not cover %v", plane, p)
			}
		}
		if got.At(want.Min.X+30, want.Max.Y+30) != (color.RGBA{A: 0xff}) {
			t.Errorf("%v: NaN is not clear", plane)
		}
	}
}

// Pillow and Poppler read the sizes.
func TestFilesHaveTheirStatedSizeAndResolution(t *testing.T) {
	t.Chdir(t.TempDir())
	ramp := gpu.Arange(gpu.Float32, 12).Reshape(3, 4)
	for _, c := range []struct {
		figure        *Figure
		width, height float64
		dpi           int
	}{
		{Line(nil, ramp, Options{Title: "a", WidthMM: 85, HeightMM: 40}), 85, 40, 300},
		{Image(ramp, Options{WidthMM: 60, HeightMM: 36, DPI: 500}), 60, 36, 500},
		{Grid("", 2, ramp, ramp, Options{WidthMM: 170, DPI: 100}), 170, 0, 100},
	} {
		for _, name := range []string{"a.png", "a.pdf", "a.svg"} {
			if err := Save(name, c.figure); err != nil {
				t.Fatal(err)
			}
		}
		out, err := exec.Command(testenv.Tool(t, "python"), "-c", `
import re, subprocess, sys
from PIL import Image
picture = Image.open("a.png")
picture.load()
pdf = re.search(r"size: +(\S+) x (\S+)", subprocess.check_output([sys.argv[1], "a.pdf"], text=True))
svg = re.search(r'width="(\S+)pt" height="(\S+)pt"', open("a.svg").read())
dpi = picture.info["dpi"][0]
print(dpi, *(25.4 * n / dpi for n in picture.size), *(25.4 * float(n) / 72 for n in pdf.groups() + svg.groups()))`, testenv.Tool(t, "pdfinfo")).CombinedOutput()
		var dpi float64
		var mm [6]float64
		if _, scanned := fmt.Sscan(string(out), &dpi, &mm[0], &mm[1], &mm[2], &mm[3], &mm[4], &mm[5]); err != nil || scanned != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if c.height == 0 {
			c.height = mm[3]
		}
		for i, got := range mm {
			if want := []float64{c.width, c.height}[i%2]; math.Abs(got-want) > 25.4/float64(c.dpi) || math.Abs(dpi-float64(c.dpi)) > 0.1 {
				t.Errorf("%v: %v dpi and %v mm, want %v and %v by %v", c.figure, dpi, mm, c.dpi, c.width, c.height)
			}
		}
	}
	if err := Save("b.png", Image(ramp, Options{WidthMM: 1000, DPI: 2400})); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

// Each option either changes what a figure shows or saves, or is named in a warning.
func TestNoOptionIsIgnoredInSilence(t *testing.T) {
	cube3, flat := gpu.Arange(gpu.Float32, 210).Add(1).Reshape(5, 6, 7), gpu.Arange(gpu.Float32, 42).Add(1).Reshape(6, 7)
	rows, edge := [][]float64{{1, 20, 3}, {2, 1, 5}}, cube3.Greater(100)
	settings := Options{
		Title: "a", Low: 2, High: 9, Under: [2]float64{3, 4}, Log: true, Colormap: BlueRed, Unit: "u", Opacity: 0.9, Outline: true,
		Names: []string{"p", "q"}, Colors: []string{"lime", "red"}, Plane: Coronal, At: []int{1, 1, 1}, Axes: true, ScaleBar: 2, XLabel: "a", YLabel: "b",
		LogX: true, LogY: true, YDown: true, Bins: 3, SharedBar: true, Width: 220,
	}
	for name, figure := range map[string]func(Options) *Figure{
		"picture":   func(o Options) *Figure { return Image(flat, o) },
		"colour":    func(o Options) *Figure { return Image(cube3.Slice(2, 0, 3).As(gpu.Uint8), o) },
		"labels":    func(o Options) *Figure { return Overlay(flat, flat.Greater(20), o) },
		"planes":    func(o Options) *Figure { return Overlay(cube3, edge, o) },
		"tint":      func(o Options) *Figure { return Tint(flat, flat, o) },
		"histogram": func(o Options) *Figure { return Histogram(flat, o) },
		"line":      func(o Options) *Figure { return Line([]int{1, 2, 30}, rows, o) },
		"bars":      func(o Options) *Figure { return Bars([]string{"a", "b", "c"}, rows, o) },
		"heat map":  func(o Options) *Figure { return HeatMap([]int{1, 2, 30}, []int{1, 9}, rows, o) },
		"with":      func(o Options) *Figure { return Line(nil, rows, Options{Width: 200}).With(Scatter(nil, rows, o)) },
		"grid":      func(o Options) *Figure { return Grid("", 2, flat, flat.Mul(2), o) },
	} {
		shown := func(o Options) string { return svgOf(t, figure(o)) }
		plain := shown(Options{Width: 200})
		for field, value := range reflect.ValueOf(settings).Fields() {
			if value.IsZero() || field.Name == "Low" || field.Name == "Axes" && figure(Options{}).chart != nil {
				continue // charts always have axes
			}
			o, warned := Options{Width: 200}, ""
			if reflect.ValueOf(&o).Elem().FieldByName(field.Name).Set(value); field.Name == "High" {
				o.Low = settings.Low
			}
			stop := output.Overhear(func(text string) { warned += text })
			changed := shown(o) != plain
			if stop(); changed == strings.Contains(warned, field.Name) {
				t.Errorf("%s with %s: changed %v, and warned %q", name, field.Name, changed, warned)
			}
		}
	}
	if got := Volume(cube3, Options{XLabel: "x", Bins: 2}).String(); !strings.Contains(got, "no use for XLabel, Bins") {
		t.Errorf("got %q", got)
	}
}

func TestFrameChoosesFromASeries(t *testing.T) {
	series := gpu.Arange(gpu.Float32, 3*2*5*6*7).Reshape(3, 2, 5, 6, 7)
	o := Options{Plane: Axial, At: []int{2}, Low: 0, High: 1260}
	want := drawn(Overlay(series.Index(0, 2).Index(0, 1), series.Index(0, 2).Index(0, 1).Greater(1150), o))
	o.Frame = []int{2, 1}
	got := drawn(Overlay(series, series.Greater(1150), o))
	for _, p := range []image.Point{{20, 20}, {300, 400}} {
		if got.At(p.X, p.Y) != want.At(p.X, p.Y) {
			t.Errorf("at %v: %v, want %v", p, got.At(p.X, p.Y), want.At(p.X, p.Y))
		}
	}
	devicetest.Panics(t, func() { Image(series, Options{Frame: []int{3, 0}}) }, "Frame is [3 0]")
	devicetest.Panics(t, func() { Overlay(series, series.Slice(0, 0, 2)) }, "does not fit")
}

func TestChannelsOfAVolumeAreASeries(t *testing.T) {
	space := dense.Axes(3, false)
	for want, g := range map[string]volume.Geometry{
		"[{channel 3}]": {Direction: append(slices.Clone(space), [3]float64{})},
		"[{channel 5}]": {Direction: slices.Insert(slices.Clone(space), 1, [3]float64{}), FileDetails: dense.Details{Letters: "ZCYX"}},
		"[{time 6}]":    {Direction: slices.Insert(slices.Clone(space), 0, [3]float64{}), TimeUnit: "s"},
	} {
		b := newBlock(&volume.Volume{Data: gpu.Zeros(gpu.Uint16, 6, 5, 7, 3), Geometry: g}, true)
		if got := fmt.Sprint(b.series); got != want || b.channels != 1 {
			t.Errorf("got %s and %d colours, want %s", got, b.channels, want)
		}
	}
}

func TestMasksOfAVideo(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testenv.Tool(t, "ffmpeg"))+":"+os.Getenv("PATH"))
	t.Chdir(t.TempDir())
	x, y := gpu.Arange(gpu.Float32, 64).Sub(30), gpu.Arange(gpu.Float32, 48).Sub(22).Reshape(48, 1)
	discs := x.Mul(x).Add(y.Mul(y)).Less(gpu.FromSlice([]float32{150, 0, 300}, 3, 1, 1))
	if err := video.Write(t.Context(), "masks.mp4", video.New(discs.Mul(255).As(gpu.Uint8), 10)); err != nil {
		t.Fatal(err)
	}
	lossy, err := video.Open("masks.mp4")
	if err != nil {
		t.Fatal(err)
	}
	frames := gpu.Zeros(gpu.Uint8, 3, 48, 64)
	shown := func(masks, scores any) []byte {
		f, err := Video(t.Context(), frames, masks, scores)
		if err != nil {
			t.Fatal(err)
		}
		return rendered(f)
	}
	for _, masks := range []any{lossy, video.New(discs, 10)} {
		if !bytes.Equal(shown(masks, nil), shown(discs, nil)) {
			t.Errorf("the masks of the %v are not the discs", masks)
		}
	}
	for _, none := range []any{(*gpu.Array)(nil), (*video.Clip)(nil), []float64(nil)} {
		if !bytes.Equal(shown(none, none), shown(nil, nil)) {
			t.Errorf("a nil %T is not as nil", none)
		}
	}
	for _, n := range []int{2, 4} {
		err := SaveVideo(t.Context(), "out.mp4", gpu.Zeros(gpu.Uint8, n, 48, 64), lossy)
		if _, missing := os.Stat("out.mp4"); err == nil || !strings.Contains(err.Error(), "a mask for each") || missing == nil {
			t.Errorf("3 masks for %d frames gave %v, or a file", n, err)
		}
	}
}
