package show

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func rendered(f *Figure) []byte { return f.Render().Data["image/png"].([]byte) }

func TestLabelsInAnotherOrientationLieOnTheirVoxels(t *testing.T) {
	v := corner(gpu.CPU(), [3]int{2, 1, 0}, [3]int{1, 1, 1})
	want := rendered(Overlay(v, v.Data))
	for _, labels := range []*volume.Volume{corner(gpu.CPU(), [3]int{2, 1, 0}, [3]int{1, -1, -1}), corner(gpu.CPU(), [3]int{0, 2, 1}, [3]int{-1, 1, 1})} {
		if !bytes.Equal(rendered(Overlay(v, labels)), want) {
			t.Errorf("labels stored as %s lie elsewhere", labels.Orientation())
		}
	}
	flat := v.Index(0, 15)
	coarse := flat.Resize(ndimage.Nearest, 4, 6)
	if !bytes.Equal(rendered(Tint(flat, coarse.Transpose().Flip(0))), rendered(Tint(flat, coarse.Data))) {
		t.Error("the tint lies elsewhere")
	}
	moved := v.WithData(v.Data)
	moved.Origin[0] += 3
	devicetest.Panics(t, func() { Overlay(v, moved) }, "ResampleOnto")
	devicetest.Panics(t, func() { Tint(flat, moved.Index(0, 15)) }, "ResampleOnto")
	if _, err := Video(t.Context(), v, moved, nil); err == nil {
		t.Error("Video took masks from another place")
	}
}

func TestNoCharacterIsDropped(t *testing.T) {
	for name, figure := range map[string]func(text string) *Figure{
		"an axis": func(text string) *Figure { return Line(nil, []int{1, 2}, Options{YLabel: text, Width: 200}) },
		"a plot":  func(text string) *Figure { p := plot.New(); p.Title.Text = text; return Auto(p) },
	} {
		// All of these have one width in a font that lacks them.
		seen := map[string]string{}
		for _, text := range []string{"mm⁻¹", "mm⁺¹", "mm∇¹", "mm肝¹"} {
			f := figure(text)
			if other, ok := seen[string(rendered(f))]; ok {
				t.Errorf("%s draws %s as %s", name, text, other)
			}
			seen[string(rendered(f))] = text
			if svg, _ := f.Render().Data["image/svg+xml"].(string); strings.Contains(svg, text) != strings.Contains(text, "肝") {
				t.Errorf("%s with %s: want SVG only for what the fonts lack", name, text)
			}
		}
	}
}

func TestNoTwoLabelsOrSeriesShareAColour(t *testing.T) {
	labels, series := map[color.RGBA]int{}, map[color.RGBA]bool{}
	for label := -100; label <= 3000; label++ {
		if other, ok := labels[paint.LabelColor(label)]; ok {
			t.Fatalf("%d has the colour of %d", label, other)
		}
		labels[paint.LabelColor(label)] = label
	}
	for i := range mostSeries {
		series[paint.SeriesColor(i)] = true
	}
	if len(series) != mostSeries {
		t.Errorf("%d series have %d colours", mostSeries, len(series))
	}
	m := mesh.Box(2, 1, 1, 1)
	for _, centre := range m.Centroids() {
		m.Labels = append(m.Labels, []int{1, 18}[int(centre[0])])
	}
	if f := Mesh(m, nil); bytes.Equal(rendered(f), rendered(Mesh(&mesh.Mesh{Nodes: m.Nodes, Tets: m.Tets, Labels: slices.Repeat([]int{1}, len(m.Tets))}, nil))) {
		t.Error("labels 1 and 18 of a mesh look the same")
	}
}

// planesOf returns what a viewer of three planes is given.
func planesOf(t *testing.T, f *Figure) (s struct {
	Held struct {
		Index  [3][]int // in the screen's order, so the first runs against the array's
		Labels viewer.Packed
	}
	Legend    []struct{ Name string }
	Presets   []struct{ Low, High float64 }
	Reduction string
}, labels []int,
) {
	t.Helper()
	_, arguments, _ := strings.Cut(f.Render().Data["text/html"].(string), "build, ...")
	if err := json.NewDecoder(strings.NewReader(arguments)).Decode(&[]any{new(string), &s}); err != nil {
		t.Fatal(err)
	}
	r, err := zlib.NewReader(bytes.NewReader(s.Held.Labels.Data))
	if err != nil {
		t.Fatal(err)
	}
	differences, _ := io.ReadAll(r)
	for label := int64(0); len(differences) > 0; {
		d, n := binary.Varint(differences)
		label, differences = label+d, differences[n:]
		labels = append(labels, int(label))
	}
	return s, labels
}

func TestAThinnedViewerHoldsEverySmallLabelAndTheFullRange(t *testing.T) {
	const n = 90
	values, labels, nodules := gpu.CPU().Normal(gpu.Float32, 1, n*n*n).Float32s(), make([]uint8, n*n*n), make([]uint8, n*n*n)
	values[1], values[2], values[3], values[4] = -77, 99, float32(math.NaN()), float32(math.Inf(1))
	for k := range 8 {
		i := ((3+11*k)*n+(5+37*k)%n)*n + (7+23*k)%n
		labels[i], nodules[i] = uint8(k+1), 1
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		if devicetest.Slow(d) {
			t.Skip("too large for the stand-in")
		}
		for _, truth := range [][]uint8{labels, nodules} {
			s, held := planesOf(t, Overlay(d.FromSlice(values, n, n, n), d.FromSlice(truth, n, n, n), Options{MaxBytes: leastBytes}))
			found, rows, columns := 0, len(s.Held.Index[1]), len(s.Held.Index[2])
			for i, label := range held {
				if label != int(truth[((n-1-s.Held.Index[0][i/columns/rows])*n+s.Held.Index[1][i/columns%rows])*n+s.Held.Index[2][i%columns]]) {
					t.Fatalf("a voxel has the label %d of another", label)
				}
				found += min(label, 1)
			}
			if len(held) > n*n*n/8 || found != 8 || s.Presets[1].Low != -77 || s.Presets[1].High != 99 || strings.Contains(s.Reduction, "without") {
				t.Errorf("%d voxels hold %d of 8 spots, with the full range %v: %s", len(held), found, s.Presets[1], s.Reduction)
			}
			if slices.Max(truth) == 8 && fmt.Sprint(s.Legend) != "[{1} {2} {3} {4} {5} {6} {7} {8}]" {
				t.Errorf("the legend is %v", s.Legend)
			}
		}
	})
	specks := gpu.CPU().Uniform(gpu.Float32, 2, n, n, n).Less(0.002)
	if s, _ := planesOf(t, Overlay(gpu.CPU().FromSlice(values, n, n, n), specks, Options{MaxBytes: leastBytes})); !strings.Contains(s.Reduction, "separate pieces") {
		t.Errorf("too many specks to hold gave the note %q", s.Reduction)
	}
}

func TestACrowdedScatterKeepsItsOutlier(t *testing.T) {
	ys := make([]float64, 2*mostMarks)
	o := Options{Low: -1, High: 1, Width: 200}
	without := rendered(Scatter(nil, ys, o))
	if ys[1001] = 0.5; bytes.Equal(rendered(Scatter(nil, ys, o)), without) {
		t.Error("the outlier is not drawn")
	}
}
