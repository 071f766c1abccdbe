package tests

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

const widgetsExtension = "@jupyter-widgets/jupyterlab-manager"

// chestPhantom writes scan.nii.gz: in Hounsfield units, and stored as NIfTI files usually are.
const chestPhantom = `
import nibabel, numpy as np
z, y, x = np.ogrid[-1:1:30j, -1:1:50j, -1:1:60j]
scan = np.where(x*x + y*y < 0.8, 40, -1000) + np.random.default_rng(1).normal(0, 8, (30, 50, 60))
scan += 160 * ((x - 0.4)**2 + y*y + z*z < 0.12) - 800 * ((x + 0.4)**2 + y*y + z*z < 0.1)
nibabel.save(nibabel.Nifti1Image(scan.astype(np.int16).T, np.diag([3, 3, 5, 1])), "scan.nii.gz")`

// onPhantomAndScan runs a test at a desk whose scan.nii.gz is the phantom, and at one where it is a public scan.
func onPhantomAndScan(t *testing.T, name string, test func(d *desk, public bool)) {
	t.Parallel()
	t.Run("phantom", func(t *testing.T) {
		t.Parallel()
		d := newLabDesk(t)
		d.python("-c", chestPhantom)
		test(d, false)
	})
	t.Run("public", func(t *testing.T) {
		testenv.Long(t)
		d := newLabDesk(t)
		scan, err := os.ReadFile(testenv.Data(t, name))
		must(t, err)
		d.write("scan.nii.gz", string(scan))
		test(d, true)
	})
}

var thresholdCells = []string{
	`ct := volume.Read("scan.nii.gz")
var dense *volume.Volume
var stopped atomic.Int32`,
	`show.Controls(func(threshold int, way string, outline bool) (*show.Figure, error) {
	switch way {
	case "fail":
		return nil, errors.New("no <such> way")
	case "panic":
		fmt.Println("about to", way)
		_ = []int{}[threshold]
	case "spin":
		for {
		}
	case "wait":
		defer stopped.Add(1)
		os.WriteFile("waiting", nil, 0o666)
		<-ctx.Done()
	case "chart":
		return show.Line(nil, []int{0, threshold}), nil
	}
	dense = ct > threshold
	return show.Overlay(ct, dense, show.Options{Title: fmt.Sprint("above ", threshold), Outline: outline, Unit: "HU"}), nil
}, show.Slider("threshold", -1000, 1000, 300), show.Choice("way", "plain", "fail", "panic", "spin", "wait", "chart"), show.TickBox("outline", false))`,
	`fmt.Println(dense.Data.CountNonzero(), stopped.Load())`,
}

// countAbove is NumPy's count of the scan's voxels above a threshold.
func (d *desk) countAbove(threshold string) string {
	return strings.TrimSpace(d.ok(testenv.Tool(d, "python"), "-c", `import nibabel; print((nibabel.load("scan.nii.gz").get_fdata() > `+threshold+`).sum())`))
}

func (l lab) caption(text string) {
	l.Helper()
	l.sees(".gopherscope-caption", text)
}

// savedPicture waits for the second cell to hold a picture whose text starts in a way.
func (l lab) savedPicture(start string) {
	l.Helper()
	l.until(`(list => Array.from({length: list.length}, (_, i) => list.get(i).data["text/plain"]))(%s.model.cells.get(1).outputs).some(text => text?.startsWith(%q))`,
		book, start)
}

// timeRedraws drags the threshold in steps, and returns the time from each step to the frame that shows its labels.
func timeRedraws(form, v view, places ...float64) (times []time.Duration) {
	where := form.reach(form.control("threshold"))
	send := func(action pointerAction, place float64) {
		x, y := where.at(place, 0.5)
		must(v, v.pointer(action, x, y))
	}
	for i, place := range places {
		v.eval(`void (globalThis.redrawn = new Promise(done => {
			const c = %s, sum = () => new Uint32Array(c.getContext("2d").getImageData(0, 0, c.width, c.height).data.buffer).reduce((a, b) => a + b), before = sum();
			%s.addEventListener("input", ({timeStamp}) => {
				const look = () => sum() == before ? requestAnimationFrame(look) : done(performance.now() - timeStamp);
				look();
			}, {once: true});
		}))`, v.canvas(0), form.control("threshold"))
		send([]pointerAction{press, pull}[min(i, 1)], place)
		elapsed, err := time.ParseDuration(v.eval("redrawn") + "ms")
		must(v, err)
		times = append(times, elapsed.Round(time.Millisecond))
	}
	send(release, places[len(places)-1])
	return times
}

func TestAThresholdIsDragged(t *testing.T) {
	onPhantomAndScan(t, "volumes/thorax_ct_256.nii.gz", func(d *desk, public bool) {
		d.writeNotebook("threshold.ipynb", thresholdCells...)
		l := openLab(d, "threshold.ipynb", widgetsExtension) // which Lab does not need
		l.runAll()
		v, form := l.planes(0), l.nth("controls", 0)
		v.set("axial", 14)
		v.set("window", "lung")
		v.says("axial 14")
		v.until(`%s.querySelector(".view.live") && (globalThis.firstHost = %[1]s.host)`, v.root)
		places := []float64{0.6, 0.52, 0.13, 0.02}
		if public {
			places = []float64{0.6, 0.57, 0.54, 0.51, 0.48, 0.45, 0.42, 0.39, 0.36, 0.33, 0.3, 0.27, 0.24, 0.21, 0.18, 0.15, 0.12, 0.09, 0.06, 0.03}
		}
		times := timeRedraws(form, v, places...)
		d.Logf("the redraws took %v; their median is %v", times, slices.Sorted(slices.Values(times))[len(times)/2])
		threshold := l.eval("%s.value", form.control("threshold"))
		v.says("above " + threshold)
		contains(d, l.runCell(2), d.countAbove(threshold)+" 0")

		l.savedPicture("above " + threshold)
		v.says("axial 14")
		v.until(`%s.value == "-600"`, v.control("level"))
		v.until("firstHost.isConnected") // moving the viewer would have ended any drag in it
		l.screenshot(fmt.Sprint("threshold-", public))
		if !public {
			tryFailures(l, form, v)
			tryControlsWithoutTheirKernel(l, form, v)
		}
		l.checkQuiet()
	})
}

func tryFailures(l lab, form, v view) {
	form.set("threshold", 90)
	v.says("above 90")
	form.set("way", "fail")
	l.caption("no <such> way")
	v.says("axial 14") // the last picture stays
	l.savedPicture("above 90")
	form.set("way", "panic")
	l.caption("about to panic")
	l.caption("[]int{}[threshold]")
	l.screenshot("controls-error")
	for _, way := range []string{"spin", "wait"} { // neither ends unless it is stopped
		form.set("way", way)
		l.caption("way = " + way + ", outline = false · working")
	}
	l.await("the function to wait", func() bool { return l.exists("waiting") })
	l.do(chromedp.Click(chromedp.CSS(`[data-command="notebook:interrupt-kernel"]`)))
	l.caption("The redraw was stopped.")
	l.await("the function to end", func() bool { return strings.HasSuffix(l.runCell(2), " 1\n") })
	form.set("way", "chart")
	l.until(`document.querySelector(".jp-RenderedImage img") && !document.querySelector(".gopherscope-planes")`)
	form.set("way", "plain")
	v.says("axial 14")
}

func tryControlsWithoutTheirKernel(l lab, form, v view) {
	form.set("threshold", 100)
	l.savedPicture("above 100")
	l.save()
	l.load() // the kernel is still there
	l.planes(0)
	l.nth("controls", 0).until(`%s.value == "100" && %[1]s.checkVisibility()`, form.control("threshold"))
	form.push("outline")
	form.set("threshold", 120)
	v.says("above 120")
	l.caption("threshold = 120, way = plain, outline = true")
	l.savedPicture("above 120")
	l.save()
	l.restart()
	l.until(`%s.querySelector(".note").checkVisibility()`, l.nth("controls", 0).root)
	l.load()
	l.planes(0).says("above 120")
	l.caption("threshold = 120")
}

// Without our extension Lab is as any other front end that has ipywidgets, such as VS Code.
func TestControlsAreStandardWidgets(t *testing.T) {
	t.Parallel()
	d := newLabDesk(t)
	d.python("-c", chestPhantom)
	d.writeNotebook("widgets.ipynb", append(slices.Clone(thresholdCells), `spots := show.Annotate("spots", ct)`, `spots.Seeds()`)...)
	l := openLab(d, "widgets.ipynb", "gopherscope")
	l.runAll()
	v := l.planes(0)
	v.set("axial", 14)
	l.trace(`document.querySelector(".widget-slider .noUi-base")`, 0.65, 0.5, 0.6, 0.5, 0.55, 0.5)
	l.until(`document.querySelector(".widget-readout").textContent < 200`)
	threshold := l.eval(`document.querySelector(".widget-readout").textContent`)
	v.says("above " + threshold)
	v.says("axial 14")
	contains(t, l.runCell(2), d.countAbove(threshold))
	l.trace(`document.querySelector(".widget-checkbox input")`, 0.5, 0.5)
	l.eval(`(e => { e.selectedIndex = 1; e.dispatchEvent(new Event("change", {bubbles: true})) })(document.querySelector(".widget-dropdown select"))`)
	l.caption("way = fail, outline = true")
	l.caption("no <such> way")
	l.screenshot("controls-ipywidgets")

	v = l.planes(1)
	v.click(0, 10.5/60, 20.5/50)
	v.says("1 mark, kept when the cell is next run")
	contains(t, l.runCell(4), "{1 15 29 49}")
	l.runCell(3)
	l.until(`%s.startsWith("%%marks spots 30x50x60 1:15,29,49\n")`, source(3))
	l.save()
	l.load()
	l.eval(`%s.content.scrollToItem(1, "start")`, book)
	l.sees(".widget-readout", threshold)
	l.checkQuiet()
}

// liverDice only checks that it is the liver that was marked. How well is for package segment's tests.
const liverDice = `
import sys, nibabel
ours, liver = nibabel.load("labels.nii.gz").get_fdata() == 1, nibabel.load(sys.argv[1]).get_fdata() == 5
dice = 2 * (ours & liver).sum() / (ours.sum() + liver.sum())
assert dice > 0.6, dice
print(round(dice, 2), end="")`

func TestAnOrganIsMarkedSavedAndRunAgain(t *testing.T) {
	onPhantomAndScan(t, "volumes/abdomen_ct_3mm.nii.gz", func(d *desk, public bool) {
		// The label, and the row and column of the clicks in one plane. Both scans run against the screen in both.
		shape, plane, clicks := [3]int{30, 50, 60}, 15, [][3]int{{1, 25, 41}, {0, 40, 30}, {2, 25, 18}, {0, 10, 30}}
		if public {
			shape, plane, clicks = [3]int{30, 101, 122}, 20, [][3]int{{1, 52, 91}, {0, 52, 24}, {1, 72, 60}, {0, 30, 66}, {1, 36, 92}, {0, 86, 84}}
		}
		d.writeNotebook("organ.ipynb", `ct := volume.Read("scan.nii.gz")`,
			`organ := show.Segment(ctx, "organ", ct, show.Options{Low: -160, High: 240, Names: []string{"", "liver", "other"}})`,
			`labels := organ.Labels(ctx)
volume.Write("labels.nii.gz", labels)
fmt.Printf("%v: %d voxels, %x\n", organ.Seeds(), labels.Data.CountNonzero(), sha256.Sum256(labels.Data.ToSlice().([]uint8)))`)
		l := openLab(d, "organ.ipynb")
		l.runAll()
		v := l.planes(0)
		var seeds []string
		click := func(c [3]int) {
			v.set("axial", plane)
			v.says("axial " + strconv.Itoa(plane))
			v.push(fmt.Sprint("label ", c[0]))
			v.click(0, 1-(float64(c[2])+0.5)/float64(shape[2]), 1-(float64(c[1])+0.5)/float64(shape[1]))
			seeds = append(seeds, fmt.Sprintf("{%d %d %d %d}", c[0], plane, c[1], c[2]))
		}
		last := len(clicks) - 1
		for _, c := range clicks[:last] {
			click(c)
			v.until(`/^\[%d, %d, %d\]: -?\d+, label %d/.test(%s.querySelector(".readout").textContent)`, plane, c[1], c[2], c[0], v.root)
		}
		// The outline is in the liver's colour, on more dots than its marks have.
		v.until(`(c => new Uint32Array(c.getContext("2d").getImageData(0, 0, c.width, c.height).data.buffer).filter(dot => dot == 0xffe9b456).length > 150)(%s)`, v.canvas(0))
		l.screenshot(fmt.Sprint("organ-", public))

		// The last click is undone, and is then in the kernel alone when the page is loaded again.
		click(clicks[last])
		l.press("z", "Control")
		v.says(fmt.Sprint(last, " marks, kept in this cell"))
		l.save()
		l.press("z", "Control", "Shift")
		want := l.runCell(2)
		contains(d, want, "["+strings.Join(seeds, " ")+"]")
		l.load()
		l.planes(0).says(fmt.Sprint(len(clicks), " marks, kept in this cell"))

		l.restart()
		l.save()
		l.load()
		l.planes(0).says(fmt.Sprint(len(clicks), " marks, kept in this cell"))
		l.runAll()
		if got := l.runCell(2); got != want {
			d.Errorf("after a restart and a reload: %s, want %s", got, want)
		}
		if public {
			dice := d.ok(testenv.Tool(d, "python"), "-c", liverDice, testenv.Data(d, "volumes/abdomen_ct_3mm_labels.nii.gz"))
			d.Logf("the liver has a Dice score of %s", dice)
		}
		l.dark()
		l.planes(0).screenshot(fmt.Sprint("organ-dark-", public))
		l.checkQuiet()

		elsewhere := newDesk(d.TB)
		for _, name := range []string{"organ.ipynb", "scan.nii.gz"} {
			elsewhere.write(name, d.read(name))
		}
		contains(d, elsewhere.gopherscope("run", "organ.ipynb"), want)
		elsewhere.gopherscope("install")
		elsewhere.ok(testenv.Tool(d, "papermill"), "organ.ipynb", "out.ipynb")
		contains(d, elsewhere.codeCells("out.ipynb")[2].text(), strings.TrimSpace(want))
		if public {
			contains(d, elsewhere.ok(testenv.Tool(d, "jupyter-nbconvert"), "--execute", "--to", "notebook", "--stdout", "organ.ipynb"), strings.TrimSpace(want))
		}
	})
}
