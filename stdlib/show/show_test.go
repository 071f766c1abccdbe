package show

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/video"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// corner returns a 60 x 40 x 80 mm box, stored with its axes along the given world axes and signs, whose voxels are 1
// in the eighth that is left, anterior and superior.
func corner(d *gpu.Device, order, signs [3]int) *volume.Volume {
	counts, spacing := [3]int{30, 8, 20}, [3]float64{2, 5, 4}
	g := volume.Geometry{Frame: "scanner", Spacing: make([]float64, 3), Direction: make([][3]float64, 3)}
	var shape [3]int
	for axis, k := range order {
		shape[axis], g.Spacing[axis], g.Direction[axis][k] = counts[k], spacing[k], float64(signs[axis])
		g.Origin[k] = -float64(signs[axis]) * spacing[k] * float64(counts[k]-1) / 2
	}
	values := make([]uint8, shape[0]*shape[1]*shape[2])
	for i := range values {
		if p := g.Position(float64(i/shape[2]/shape[1]), float64(i/shape[2]%shape[1]), float64(i%shape[2])); p[0] > 0 && p[1] < 0 && p[2] > 0 {
			values[i] = 1
		}
	}
	return &volume.Volume{Data: d.FromSlice(values, shape[:]...), Geometry: g}
}

func TestSlicesLieTheRightWayRound(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for _, order := range [][3]int{{2, 1, 0}, {0, 1, 2}, {1, 2, 0}, {0, 2, 1}, {1, 0, 2}, {2, 0, 1}} {
			for _, signs := range [][3]int{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}} {
				v := corner(d, order, signs)
				var at [3]int
				for axis, n := range v.Data.Shape() {
					if dense.Dot(v.Direction[axis], [3]float64{1, -1, 1}) > 0 {
						at[axis] = n - 1
					}
				}
				b := newStack(v, v.Data, nil, false).at(nil)
				for i, p := range planes {
					// The patient's left is on the right; the front is up in the axial view and left in the sagittal.
					want := []image.Point{{1, 0}, {1, 0}, {0, 0}}[i]
					s := b.cut(p, at[b.axes[p.through].source])
					for _, quarter := range []image.Point{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
						k := (1+2*quarter.Y)*s.size.Y/4*s.size.X + (1+2*quarter.X)*s.size.X/4
						if lit := s.values[k] == 1; lit != (quarter == want) || lit != (s.labels[k] == 1) {
							t.Errorf("axes %v %v, %s: quarter %v is lit: %v", order, signs, p.name, quarter, lit)
						}
					}
					if got, want := [2]float64{b.axes[p.across].length, b.axes[p.down].length}, [][2]float64{{60, 40}, {60, 80}, {40, 80}}[i]; got != want {
						t.Errorf("axes %v %v, %s: %v mm, want %v", order, signs, p.name, got, want)
					}
				}
			}
		}
	})
}

// still returns a figure's picture as a notebook gets it.
func still(t *testing.T, f *Figure) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(f.Render().Data["image/png"].([]byte)))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// extent returns the box round the pixels of one colour.
func extent(picture image.Image, c color.RGBA) (box image.Rectangle) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if color.RGBAModel.Convert(picture.At(x, y)) == c {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestPicturesHaveTheirTrueAspect(t *testing.T) {
	v := volume.New(gpu.Full(gpu.Uint8, 1, 10, 10))
	v.Spacing = []float64{1, 3}
	if box := extent(still(t, Overlay(v, v, Options{Opacity: 1})), paint.LabelColor(1)); box.Empty() || math.Abs(float64(box.Dx()-3*box.Dy())) > 8 {
		t.Errorf("the picture is %v, want it 3 times as wide as high", box.Size())
	}
}

func TestRowZeroIsAtTheTopOfAnImageAndTheBottomOfAHeatMap(t *testing.T) {
	data := [][]float64{{math.NaN(), 0, 0}, {0, 0, 1}}
	for _, c := range []struct {
		figure    *Figure
		top, left bool
	}{
		{Image(data), true, true},
		{Image([][3]float64{{0, 0, math.NaN()}, {0, 0, 1}}), true, false},
		{HeatMap(nil, nil, data), false, true},
		{HeatMap(nil, nil, data, Options{YDown: true}), true, true},
		{HeatMap([]int{3, 2, 1}, []int{10, 1}, data, Options{LogY: true}), true, false},
	} {
		picture := still(t, c.figure)
		box, middle := extent(picture, paint.Missing), picture.Bounds().Max.Div(2)
		if center := box.Min.Add(box.Max).Div(2); box.Empty() || center.Y < middle.Y != c.top || center.X < middle.X != c.left {
			t.Errorf("%v: the first value is at %v of %v", c.figure, box, picture.Bounds())
		}
	}
}

func TestYDownTurnsTheTicksWithTheData(t *testing.T) {
	for _, down := range []bool{false, true} {
		y := &HeatMap(nil, []int{10, 20}, [][]int{{1}, {2}}, Options{YDown: down}).chart.plot().Y
		if want := map[bool]float64{false: 0.25, true: 0.75}[down]; math.Abs(y.Norm(10)-want) > 1e-12 {
			t.Errorf("with YDown %v the tick of the first row is %g of the way up, want %g", down, y.Norm(10), want)
		}
	}
}

func TestColorPicturesKeepTheirColors(t *testing.T) {
	want := color.RGBA{51, 102, 204, 255}
	bytes := gpu.Zeros(gpu.Uint8, 6, 5, 3).Add(gpu.FromSlice([]uint8{51, 102, 204}))
	for _, data := range []any{bytes, bytes.As(gpu.Float32).Div(255), still(t, Image(bytes))} {
		if extent(still(t, Image(data)), want).Dx() < 400 {
			t.Errorf("%T has lost its colour", data)
		}
	}
}

func TestBarsHaveTheirHeights(t *testing.T) {
	picture := still(t, Bars([]string{"a"}, [][]float64{{3}, {1}}, Options{Names: []string{"", ""}}))
	tall, short := extent(picture, paint.SeriesColor(0)), extent(picture, paint.SeriesColor(1))
	if ratio := float64(tall.Dy()) / float64(short.Dy()); math.Abs(ratio-3) > 0.05 || tall.Max.Y != short.Max.Y || tall.Max.X > short.Min.X {
		t.Errorf("the bars are %v and %v", tall, short)
	}
}

func TestLongLineKeepsASpike(t *testing.T) {
	y := make([]float64, 1_000_000)
	y[700_001] = 1
	picture := still(t, Line(nil, y))
	if box := extent(picture, paint.SeriesColor(0)); box.Dy() < picture.Bounds().Dy()*3/4 {
		t.Errorf("the line spans %v of %v", box, picture.Bounds())
	}
}

func TestHistogramCounts(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		values []float64
		o      Options
		want   string
	}{
		{[]float64{1, 2, 2, 4, nan}, Options{}, "[0.5 1.5 2.5 3.5] [1 2 0 1]"},
		{[]float64{0, 1, 2, 3, 4, 5}, Options{Bins: 4}, "[-0.5 1.5 3.5] [2 2 2]"},
		{[]float64{0, 0.4, 0.5, 1, 1.1, math.Inf(1)}, Options{Bins: 2, High: 1}, "[0 0.5] [2 2]"},
		{[]float64{-1, 0, 1, 9, 11, 100}, Options{Bins: 2, LogX: true}, "[1 10] [2 2]"},
	} {
		if s := Histogram(c.values, c.o).chart.series[0]; fmt.Sprintf("%.6g %v", s.x, s.y) != c.want {
			t.Errorf("%v gave %v %v, want %s", c.values, s.x, s.y, c.want)
		}
	}
}

func TestSmallLabelsAreFound(t *testing.T) {
	values := make([]uint8, 20*20*20)
	values[(3*20+17)*20+5] = 2
	b := newBlock(gpu.FromSlice(values, 20, 20, 20), false)
	if got := b.chosen(nil, 0, b); got != [3]int{3, 17, 5} {
		t.Errorf("got %v", got)
	}
	values[(10*20+1)*20+1], values[(1*20+10)*20+1], values[(1*20+1)*20+10] = 1, 1, 1
	b = newBlock(gpu.FromSlice(values, 20, 20, 20), false)
	if got := b.chosen(nil, 0, b); got != [3]int{10, 10, 10} {
		t.Errorf("with labels in all three middle planes, got %v", got)
	}
}

func TestOddPicturesDraw(t *testing.T) {
	gray := color.RGBA{128, 128, 128, 0xff}
	for _, c := range []struct {
		data *gpu.Array
		want color.RGBA
	}{
		{gpu.Full(gpu.Float32, math.NaN(), 4, 5, 6), paint.Missing},
		{gpu.Full(gpu.Float64, math.Inf(1), 5, 6), paint.Missing},
		{gpu.Full(gpu.Float64, 10<<100, 2, 4, 5, 6), gray},
		{gpu.Full(gpu.Complex64, 10, 1, 1, 1), gray},
		{gpu.Zeros(gpu.Int16, 3000), gray},
	} {
		if box := extent(still(t, Image(c.data)), c.want); box.Dx() < 100 {
			t.Errorf("%v %v has %v of %v", c.data.DType(), c.data.Shape(), box, c.want)
		}
	}
	if got := Image(gpu.Zeros(gpu.Uint8, 0, 4)).String(); got != "no values" {
		t.Errorf("got %q", got)
	}
}

// cube returns a unit cube of 6n³ tetrahedra.
func cube(n int) *mesh.Mesh {
	m, steps := new(mesh.Mesh), []int{1, n + 1, (n + 1) * (n + 1)}
	for i := range steps[2] * (n + 1) {
		x, y, z := i%(n+1), i/(n+1)%(n+1), i/steps[2]
		m.Nodes = append(m.Nodes, [3]float64{float64(x) / float64(n), float64(y) / float64(n), float64(z) / float64(n)})
		for k := 0; k < 6 && max(x, y, z) < n; k++ {
			a, b := steps[k/2], steps[(k/2+1+k%2)%3]
			m.Tets = append(m.Tets, [4]int{i, i + a, i + a + b, i + steps[0] + steps[1] + steps[2]})
		}
	}
	return m
}

// Whatever the numbers, each kind of figure draws, and its output can be stored.
func TestAwkwardNumbersNeverFail(t *testing.T) {
	awkward := []float64{0, 1, -1, 1 + 1e-15, 1e-320, 1e300, -math.MaxFloat64, math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 8 {
		pool, values := []float64{awkward[random.IntN(len(awkward))], awkward[random.IntN(len(awkward))]}, make([]float64, 8)
		for i := range values {
			values[i] = pool[random.IntN(2)]
		}
		log := random.IntN(2) == 0
		o, a := Options{Log: log, LogX: log, LogY: log, Width: 200, Colormap: Colormap(random.IntN(5))}, gpu.FromSlice(values, 2, 2, 2)
		clip, err := Video(t.Context(), a, a, values[:2], o)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range []*Figure{
			Overlay(a, a, o), Image(a.Reshape(2, 4), o), Isosurface(a, 1, o), Mesh(cube(1), values, o), clip, Line(values, values, o),
			ErrorBars(nil, values, values, o), Bars(make([]string, 8), values, o), Histogram(values, o), HeatMap([]int{1, 2, 3, 4}, []int{1, 2}, a.Reshape(2, 4), o),
			Line(nil, values[:0], o), Histogram(values[:0], o), Bars(nil, values[:0], o),
		} {
			if _, err := json.Marshal(f.Render()); err != nil || still(t, f).Bounds().Empty() {
				t.Errorf("%v of %v: %v", f, values, err)
			}
		}
	}
}

func TestFiguresKeepToTheirBudgetAndSaySo(t *testing.T) {
	noise, body := gpu.Normal(gpu.Float32, 1, 128, 128, 128), cube(24)
	small := Options{MaxBytes: leastBytes}
	clip, err := Video(t.Context(), noise, noise.Greater(0), noise.Mean(1, 2), small)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range []*Figure{
		Overlay(noise, noise.Greater(0), Options{MaxBytes: defaultBytes}), Image(noise, small), Isosurface(noise, 0, small), clip,
		Mesh(body, gpu.Normal(gpu.Float32, 1, len(body.Tets)), small), Image(noise.Reshape(2048, 1024), small),
	} {
		stored, _ := json.Marshal(f.Render()) // which escapes more than a notebook does
		html, isViewer := f.Render().Data["text/html"].(string)
		if len(stored) > f.maxBytes || len(stored) < f.maxBytes/2 || isViewer && !strings.Contains(html, "Reduced to") {
			t.Errorf("%v takes %d bytes of %d, or does not say that it is reduced", f, len(stored), f.maxBytes)
		}
	}
	for _, fitting := range []*gpu.Array{noise.Slice(0, 0, 4), gpu.Uniform(gpu.Float32, 1, 80, 80, 80).Mul(256).As(gpu.Uint8)} {
		if f := Image(fitting); strings.Contains(f.String(), "reduced") {
			t.Errorf("got %v", f)
		}
	}
}

func TestAuto(t *testing.T) {
	form := func(value any, mime string) string {
		if f := Auto(value); f != nil && f.Render().Data[mime] != nil {
			return fmt.Sprintf("%s", f.Render().Data[mime])
		}
		return ""
	}
	for i, c := range []struct {
		value      any
		mime, want string
	}{
		{gpu.Zeros(gpu.Uint8, 13, 13), "image/png", "PNG"},
		{gpu.Zeros(gpu.Uint8, 13, 13), "text/plain", "uint8 [13 13]"},
		{volume.New(gpu.Zeros(gpu.Uint8, 2, 2, 2)), "text/html", "gopherscope-planes"},
		{cube(1), "text/html", "gopherscope-mesh"},
		{video.New(gpu.Zeros(gpu.Uint8, 101, 8, 8), 0), "text/html", "the first 100 frames"},
		{plot.New(), "image/png", "PNG"},
		{mat.NewDense(1, 2, []float64{1.5, 2}), "text/html", ">1.5</td>"},
		{mat.NewVecDense(1000, nil), "text/html", "…"},
		{mat.NewDense(13, 13, nil), "image/png", "PNG"},
	} {
		if got := form(c.value, c.mime); !strings.Contains(got, c.want) {
			t.Errorf("case %d has no %s with %q", i, c.mime, c.want)
		}
	}
	for _, value := range []any{nil, 7, (*gpu.Array)(nil), gpu.Zeros(gpu.Uint8, 1000, 3), new(volume.Volume), new(mat.Dense)} {
		if f := Auto(value); f != nil {
			t.Errorf("%T has the figure %v", value, f)
		}
	}
}

func TestSave(t *testing.T) {
	const title = `</text><script>µ & "α"`
	f, dir := Grid(title, 2, Line(nil, []int{1, 2}), gpu.Zeros(gpu.Uint8, 4, 4)), t.TempDir()
	saved := func(name string) []byte {
		if err := Save(filepath.Join(dir, name), f); err != nil {
			t.Fatal(err)
		}
		content, _ := os.ReadFile(filepath.Join(dir, name))
		return content
	}
	if picture, err := png.Decode(bytes.NewReader(saved("a.PNG"))); err != nil || extent(picture, paint.SeriesColor(0)).Empty() {
		t.Errorf("the PNG has no line: %v", err)
	}
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(saved("a.svg"), &svg); err != nil || !strings.Contains(strings.Join(svg.Texts, "|"), title) {
		t.Errorf("the SVG has the texts %q: %v", svg.Texts, err)
	}
	if pdf := saved("a.pdf"); !bytes.HasPrefix(pdf, []byte("%PDF-")) || !bytes.Contains(pdf, []byte("/Subtype /Image")) {
		t.Error("the PDF has no picture")
	}
	for name, value := range map[string]any{"a.jpg": f, "absent/a.png": f, "b.png": "text", "c.png": new(Figure)} {
		if err := Save(filepath.Join(dir, name), value); err == nil {
			t.Errorf("saved %s", name)
		}
	}
}

// Other programs draw the SVG and the PDF, which must look like the PNG.
func TestSavedFormatsAgree(t *testing.T) {
	t.Chdir(t.TempDir())
	ramp := gpu.Arange(gpu.Float32, 12).Reshape(3, 4)
	f := Grid("", 2, Image(ramp, Options{Colormap: Inferno}), HeatMap(nil, nil, ramp), Histogram(ramp.Sqrt()), Line(nil, ramp))
	for _, name := range []string{"want.png", "a.svg", "a.pdf"} {
		if err := Save(name, f); err != nil {
			t.Fatal(err)
		}
	}
	coarse := func(name string) []uint8 {
		content, _ := os.ReadFile(name)
		picture, err := png.Decode(bytes.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		small := image.NewRGBA(image.Rect(0, 0, 40, 30))
		xdraw.BiLinear.Scale(small, small.Rect, picture, picture.Bounds(), xdraw.Src, nil)
		return small.Pix
	}
	want := coarse("want.png")
	if err := os.WriteFile("sans.ttf", liberationsansregular.TTF, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, command := range [][]string{
		{"resvg", "--skip-system-fonts", "--use-font-file", "sans.ttf", "a.svg", "got.png"}, {"pdftoppm", "-png", "-singlefile", "a.pdf", "got"},
	} {
		if out, err := exec.Command(testenv.Tool(t, command[0]), command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		const tolerance = 20 // of 255
		for i, got := range coarse("got.png") {
			if math.Abs(float64(got)-float64(want[i])) > tolerance {
				t.Fatalf("%s draws %d for %d at %d, %d of 40 x 30", command[0], got, want[i], i/4%40, i/160)
			}
		}
	}
}

func TestMistakesSayWhatWasGiven(t *testing.T) {
	v := volume.New(gpu.Zeros(gpu.Uint8, 2, 3, 5))
	devicetest.Panics(t, func() { Overlay(v, gpu.Zeros(gpu.Uint8, 5, 3, 2)) }, "[5 3 2]", "[2 3 5]")
	devicetest.Panics(t, func() { Image(v, Options{At: []int{0, 3, 0}}) }, "[0 3 0]")
	devicetest.Panics(t, func() { Image(v, Options{Low: 2, High: 1}) }, "Low below High")
	devicetest.Panics(t, func() { Image(v, Options{High: 1, Log: true}) }, "above 0")
	devicetest.Panics(t, func() { Image(nil) }, "nil")
	devicetest.Panics(t, func() { Image("chest.nii") }, "have string")
	devicetest.Panics(t, func() { Volume(gpu.Zeros(gpu.Uint8, 3, 5)) }, "three axes")
	devicetest.Panics(t, func() { Line([]int{1, 2}, []int{1, 2, 3}) }, "2 and 3")
	devicetest.Panics(t, func() { HeatMap([]int{1, 3, 2}, nil, [][]int{{1, 2, 3}}) }, "rise or fall")
	devicetest.Panics(t, func() { Line(nil, []int{1}).With(Image(v)) }, "use Grid")
	devicetest.Panics(t, func() { Mesh(cube(1).WithNodeField("fluence", make([]float64, 8)), "flux") }, `"flux"`, "fluence")
	devicetest.Panics(t, func() { Mesh(cube(1), []int{1}) }, "8 nodes or 6 cells, have 1")
	devicetest.Panics(t, func() { Mesh(&mesh.Mesh{Triangles: [][3]int{{0, 1, 2}}}, nil) }, "mesh:")
	for want, args := range map[string][3]any{
		"2 frames, have 1": {v, gpu.Zeros(gpu.Uint8, 1, 3, 5)}, "3 x 5 pixels": {v, gpu.Zeros(gpu.Uint8, 2, 5, 3)},
		"score for each": {v, nil, []int{1}}, "shape [3]": {[]int{1, 2, 3}},
	} {
		if _, err := Video(t.Context(), args[0], args[1], args[2]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
