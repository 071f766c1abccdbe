package tests

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/segment"
)

// A target is a scan, written by nibabel, of dark noise with one bright voxel.
type target struct {
	shape, voxel [3]int // slowest first
	steps        string // the columns of its affine, for x, y and z of the array
	options      string
	quarters     [][2]bool // for each plane, whether the voxel is in the right half and in the top half
	zooms        []int     // the notches by which to zoom before each click
}

// NIfTI's world runs to the patient's right, front and top.
var smallTargets = []target{
	// The voxel is on the patient's left, at the front and at the top.
	{[3]int{9, 14, 17}, [3]int{7, 11, 3}, "[[2, 0, 0], [0, 3, 0], [0, 0, 5]]", "", [][2]bool{{true, true}, {true, true}, {false, true}}, []int{0, 3}},
	// The array is stored as sagittal slices, from the head down. The voxel is on the right, at the back and at the bottom.
	{[3]int{11, 16, 13}, [3]int{2, 12, 9}, "[[0, -2.5, 0], [0, 0, -1.5], [-4, 0, 0]]", "", [][2]bool{{false, false}, {false, false}, {true, false}}, []int{0, 2}},
}

// largeTarget is thinned so that its viewer cannot hold the voxel's neighbours, and is longer than the planes that it asks for.
var largeTarget = target{
	[3]int{24, 300, 1500}, [3]int{17, 61, 1234}, "[[-0.2, 0, 0], [0, 0.7, 0], [0, 0, 6]]", "MaxBytes: 100_000,", [][2]bool{{true, false}}, []int{18},
}

func (d *desk) writeTargets(targets []target) {
	d.Helper()
	script, cells := "import nibabel, numpy as np\n", []string(nil)
	for i, c := range targets {
		script += fmt.Sprintf(`
scan = np.random.default_rng(1).integers(-900, 100, (%d, %d, %d)).astype(np.int16)
scan[%d, %d, %d] = 660
affine = np.eye(4)
affine[:3, :3] = np.transpose(%s)
nibabel.save(nibabel.Nifti1Image(scan.T, affine), "target%d.nii")`, c.shape[0], c.shape[1], c.shape[2], c.voxel[0], c.voxel[1], c.voxel[2], c.steps, i)
		cells = append(cells, fmt.Sprintf(`show.Annotate("spot", volume.Read("target%d.nii"), show.Options{%s At: %#v, Low: -900, High: 660})`, i, c.options, c.voxel[:]))
	}
	d.python("-c", script)
	d.writeNotebook("targets.ipynb", cells...)
}

// bright waits for white on a canvas, and returns the box round it, from 0 to 1 each way.
func (v view) bright(canvas int) (where box) {
	v.Helper()
	v.until(`await (async c => {
		await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
		const {data} = c.getContext("2d").getImageData(0, 0, c.width, c.height), xs = [], ys = [];
		for (let i = 0; i < data.length / 4; i++) if (data[4 * i + 2] == 255) xs.push(i %% c.width), ys.push(Math.floor(i / c.width));
		const span = (list, n) => [list.reduce((a, b) => Math.min(a, b), n) / n, (list.reduce((a, b) => Math.max(a, b), 0) + 1) / n];
		const [[x, right], [y, bottom]] = [span(xs, c.width), span(ys, c.height)];
		globalThis.found = JSON.stringify({x, y, width: right - x, height: bottom - y});
		return xs.length > 0 && c.closest(".view").ariaBusy != "true";
	})(%s)`, v.canvas(canvas))
	must(v, json.Unmarshal([]byte(v.eval("found")), &where))
	return where
}

// hit clicks near the corners of the bright voxel where it is seen, in each plane, zoomed and panned.
// marked returns the voxel of the one mark.
func (c target) hit(v view, marked func() [3]int) {
	v.Helper()
	for pane, quarter := range c.quarters {
		for i, notches := range c.zooms {
			v.push("fit")
			if c.shape[2] > 100 { // too small to be seen, but the buttons zoom towards the crosshair
				for range notches / 2 {
					v.push("zoom in")
				}
			} else {
				x, y := v.bright(pane).at(0.5, 0.5)
				if got := [2]bool{x > 0.5, y < 0.5}; got != quarter {
					v.Fatalf("%s, plane %d: the voxel is at %.2f, %.2f", c.steps, pane, x, y)
				}
				v.scroll(pane, x, y, -notches, "Control")
			}
			if before := v.bright(pane); notches > 0 {
				x, y := before.at(0.5, 0.5)
				towards := math.Copysign(0.04, x-0.5) // so that there is picture to follow
				v.push("pan")
				v.drag(pane, 0.5, y, 0.5+towards, y)
				v.push("point")
				if after := v.bright(pane); math.Abs(after.X-before.X-towards) > 0.01 {
					v.Fatalf("%s, plane %d: a pan of %v moved the voxel from %v to %v", c.steps, pane, towards, before, after)
				}
			}
			corner := []float64{0.2, 0.8}[(pane+i)%2]
			x, y := v.bright(pane).at(corner, 1-corner)
			v.click(pane, x, y)
			v.says(fmt.Sprintf("[%d, %d, %d]: 660", c.voxel[0], c.voxel[1], c.voxel[2]))
			if got := marked(); got != c.voxel {
				v.Fatalf("%s, plane %d, zoomed by %d: the click on %v marked %v", c.steps, pane, notches, c.voxel, got)
			}
			v.push("undo")
		}
	}
}

func TestClicksLandOnTheirVoxelsInJupyterLab(t *testing.T) {
	t.Parallel()
	d := newLabDesk(t)
	targets := []target{smallTargets[1], largeTarget}
	d.writeTargets(targets)
	for _, name := range []string{"chromium", "firefox"} {
		d.write(name+".ipynb", d.read("targets.ipynb"))
	}
	inEachBrowser(d, func(b *browser) {
		// Notebook is tried in one browser, and Lab in the other.
		application, notebook := "notebooks", "chromium.ipynb"
		if b.ctx == nil {
			application, notebook = "lab/workspaces/"+filepath.Base(d.dir)+"/tree", "firefox.ipynb"
		}
		l := b.openNotebook(d, application, notebook)
		l.runAll()
		for i, target := range targets {
			if target.options != "" {
				l.until(`%s.querySelector(".view.live")`, l.planes(i).root)
			}
			target.hit(l.planes(i), func() (voxel [3]int) {
				l.until(`%s.startsWith("%%marks")`, source(i))
				_, err := fmt.Sscanf(strings.Fields(l.eval("%s", source(i)))[3], "1:%d,%d,%d", &voxel[0], &voxel[1], &voxel[2])
				must(l, err)
				return voxel
			})
		}
		l.screenshot("clicks-" + notebook)
	})
}

func TestSeedsAreMarkedInAPageForTheRecipe(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	b := newBrowser(d)
	d.python("-c", chestPhantom)
	d.fails(1, "seeds is missing", "run", "segment-organ", "-p", "input=scan.nii.gz", "--html", "mark.html")
	b.open("file://" + d.path("mark.html"))
	v := b.planes(0)
	v.click(0, 0.3, 0.49) // the bright ball, which is on the patient's right
	v.push("save CSV")
	d.await("the CSV file", func() bool { return d.exists("seeds.csv") && d.read("seeds.csv") != "" })
	b.screenshot("recipe-marks")
	b.checkQuiet()
	d.gopherscope("run", "segment-organ", "-p", "input=scan.nii.gz", "-p", "seeds=seeds.csv", "--results", "out.json")
	ball := 4 * math.Pi / 3 * math.Pow(0.12, 1.5) * (29 * 5 / 2.0) * (49 * 3 / 2.0) * (59 * 3 / 2.0) // mm³
	near(t, "the volume", d.results().Values["volumes_mm3"], 0.05*ball, ball)
}

var moreViewers = []string{
	`series := volume.New(gpu.Arange(gpu.Int16, 5*4*6*8).Reshape(5, 4, 6, 8))
series.Spacing, series.TimeUnit = []float64{1, 2, 3, 4}, "s"
show.Image(series)`,
	`picture := gpu.Zeros(gpu.Uint8, 40, 60, 3).Add(gpu.FromSlice([]uint8{51, 102, 204}))
show.Annotate("cells", picture, show.Options{Names: []string{"", "nucleus"}})`,
	`under := gpu.Zeros(gpu.Uint8, 8, 8, 8)
dose := gpu.FromSlice([]float64{math.NaN(), 2, math.NaN(), 2, math.NaN(), 2, math.NaN(), 2}, 2, 2, 2)
show.Tint(under, dose, show.Options{Under: [2]float64{0, 1}, Low: 0, High: 2, Unit: "Gy", Opacity: 1})`,
	`show.Controls(func(n int) any { return show.Overlay(under, gpu.Arange(gpu.Uint8, 8).Less(n).Add(under), show.Options{Outline: true, Colors: []string{"", "red"}, High: 1}) },
	show.Slider("columns", 0, 8, 4))`,
	`noise := gpu.Uniform(gpu.Float32, 1, 60, 60, 60).Mul(3000).As(gpu.Int16)
noise[30, 30, 30] = 660
show.Image(noise, show.Options{MaxBytes: 100_000})`,
	`show.Video(ctx, video.New(gpu.Zeros(gpu.Uint8, 1500, 8, 8), 25), nil, nil, show.Options{MaxBytes: 100_000})`,
}

// tryMoreViewers works those viewers, with no kernel.
func tryMoreViewers(b *browser) {
	v := b.planes(0)
	v.says("[2, 3, 4]: 124")
	v.set("time", 3)
	v.says("[2, 3, 4]: 700")
	v.click(0, 1.5/8, 1.5/6)
	v.press("ArrowRight")
	v.says("4 of 5")
	v.press("ArrowUp")
	v.says("[3, 1, 1]: 921")
	v.press("Home")
	v.says("plane 0")
	v.push("ruler")
	v.drag(0, 1.5/8, 0.5/6, 4.5/8, 3.5/6) // 3 columns of 4 mm, and 3 rows of 3 mm
	v.says("ruler 15 mm")

	v = b.planes(1)
	at := func(places ...float64) []float64 {
		for i := range places {
			places[i] = (places[i] + 0.5) / []float64{60, 40}[i%2]
		}
		return places
	}
	v.color(0, 0.9, 0.9, "r == 51 && g == 102 && b == 204")
	v.drag(0, at(10, 5)...)
	v.says("[5, 10]: 51, 102, 204")
	v.push("stroke")
	v.push("label 0")
	v.drag(0, at(30, 30, 24, 27, 2, 33)...)
	v.drag(0, at(50, 2, 55, 2)...)
	v.press("z", "Control")
	v.push("box")
	v.press("2")
	v.drag(0, at(45, 35, 20, 10)...)
	v.push("clear")
	v.push("undo")
	v.push("undo")
	v.push("redo")
	v.says("3 marks")
	b.open(b.eval("location.href") + "?") // they outlast a reload
	want := segment.Seeds{}.Click(1, 0, 5, 10).Stroke(0, [3]int{0, 30, 30}, [3]int{0, 27, 24}, [3]int{0, 33, 2}).
		Box(2, [3]int{0, 35, 45}, [3]int{0, 10, 20}, []int{40, 60})
	got := b.planes(1).savedSeeds()
	if len(got) != len(want) || slices.ContainsFunc(got, func(s segment.Seed) bool { return !slices.Contains(want, s) }) {
		b.Errorf("the CSV has %v, want %v", got, want)
	}

	v = b.planes(2)
	v.color(0, 0.25, 0.25, isBlack)
	v.color(0, 0.75, 0.25, "r == 0xfd && g == 0xe7")
	v.says("under 2 Gy")

	v = b.planes(3)
	b.sees(".gopherscope-caption", "columns = 4")
	v.color(0, 0.25, 0.25, isBlack)
	v.until(`(c => c.getContext("2d").getImageData(c.width / 2 - 1, 20, 1, 1).data.join() == "255,0,0,255")(%s)`, v.canvas(0))

	v = b.planes(4)
	v.says("Reduced to")
	v.says("[30, 30, 30]: 660")

	// The viewer holds one frame in 256. It must not be ahead of the clock when it comes to the second.
	clip := b.nth("video", 0)
	clip.eval(`(now => performance.now = () => now + (globalThis.elapsed ?? 0))(performance.now())`)
	clip.push("play")
	for _, c := range [][2]int{{11_000, 256}, {30_000, 512}, {61_000, 0}} {
		clip.eval("globalThis.elapsed = %d", c[0])
		clip.says(fmt.Sprintf("frame %d of 1500", c[1]))
	}
}
