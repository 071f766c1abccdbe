package tests

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const awkwardTitle = `</script><img src=x onerror="window.broken=1"> $a$`

// writeViewers writes a notebook with one viewer of each kind.
//
// Its scan is nibabel's, and is 700 in the corner that is the patient's left, front and top, and -1000 elsewhere.
// NIfTI's axes run to the right, the front and the top.
func (d *desk) writeViewers() {
	d.Helper()
	d.python("-c", `
import nibabel, numpy as np
scan = np.full((40, 30, 20), -1000, np.int16)
scan[2:22, 13:28, 8:18] = 700
nibabel.save(nibabel.Nifti1Image(scan, np.diag([2, 3, 4, 1])), "scan.nii")`)
	d.writeNotebook("viewers.ipynb",
		fmt.Sprintf("title := %q\nscan := volume.Read(\"scan.nii\")\n", awkwardTitle)+
			`show.Overlay(scan, scan.Data.Greater(0), show.Options{Title: title, Names: []string{"", title}, Unit: "HU"})`,
		`show.Isosurface(scan, 0, show.Options{Title: title})`,
		`body := &mesh.Mesh{Nodes: [][3]float64{{-1, -1, 0}, {1, -1, 0}, {0, 1, -1}, {0, 1, 1}}, Tets: [][4]int{{0, 1, 2, 3}}}
show.Mesh(body, []float64{0, 1, 0.5, 0.5}, show.Options{Title: title, Colormap: show.BlueRed, Low: 0, High: 1})`,
		`frames := gpu.Zeros(gpu.Float32, 10, 30, 60).Add(gpu.Arange(gpu.Float32, 10).Reshape(10, 1, 1))
masks := frames.Mul(6).Greater(gpu.Arange(gpu.Float32, 60))
show.Video(ctx, frames, masks, gpu.Arange(gpu.Float32, 10).Div(4), show.Options{Title: title, Low: 0, High: 9})`,
		`show.Line(nil, []int{3, 1, 4, 1, 5})`)
}

func tryPlanes(v view) {
	v.says("axial 10")
	v.color(0, 0.75, 0.25, "b > r + 50") // the label's colour
	v.set("opacity", 0)
	// The patient's left is on the right; the front is up in the axial plane and on the left in the sagittal.
	for pane, x := range []float64{0.75, 0.75, 0.25} {
		v.color(pane, x, 0.25, isWhite)
		v.color(pane, 1-x, 0.25, isBlack)
		v.color(pane, x, 0.75, isBlack)
	}
	v.mouse(hover, 0, 0.76, 0.25)
	v.says("[10, 22, 9]: 700 HU, label 1 (" + awkwardTitle + ")")
	v.scroll(0, 0.76, 0.25, 1)
	v.says("axial 11")
	v.says("[11, 22, 9]: 700 HU") // still the pointer's voxel, and not the crosshair's
	v.set("axial", 2)
	v.says("axial 2")
	v.color(0, 0.75, 0.25, isBlack)
	v.drag(1, 0.5, 0.22, 0.76, 0.22)
	v.says("axial 15")
	v.says("sagittal 9")
	v.set("window", "lung")
	v.color(0, 0.25, 0.75, "Math.abs(r - 255 * 350 / 1500) < 1")
	v.set("level", -1000)
	v.color(0, 0.25, 0.75, "r == 128")
	v.set("window", "default")
	v.set("opacity", 0.45)
}

func trySolid(v view) {
	// From the front, the patient's left is on the right.
	v.color(0, 0.55, 0.35, isSurface)
	v.color(0, 0.3, 0.35, isBackground)
	v.color(0, 0.55, 0.8, isBackground)
	v.drag(0, 0.2, 0.5, 0.2+math.Pi*120/640, 0.5) // half a turn
	v.color(0, 0.4, 0.3, isSurface)
	v.color(0, 0.7, 0.3, isBackground)
	v.scroll(0, 0.5, 0.5, 5)
	v.color(0, 0.4, 0.2, isBackground)
	v.color(0, 0.47, 0.45, isSurface)
	v.set("cut", "across z")
	v.set("cut position", -0.9)
	v.color(0, 0.47, 0.45, isBackground)
	v.set("cut", "none")
	v.set("mode", "brightest")
	v.color(0, 0.47, 0.45, isWhite)
	v.set("mode", "translucent")
	v.color(0, 0.47, 0.45, "r == b && r > 70 && r < 255")
	v.set("threshold", 0)
	v.says("above-1000")
}

func tryMesh(v view) {
	// The section's field rises with x, from blue through grey to red.
	v.color(0, 0.5, 0.5, "Math.abs(r - 0xdd) < 4 && Math.abs(b - 0xdd) < 4")
	v.color(0, 0.44, 0.5, "b > r + 20")
	v.color(0, 0.56, 0.5, "r > b + 20")
	v.set("cut position", 1)
	v.color(0, 0.5, 0.5, isBackground)
	v.set("cut", "none")
	v.color(0, 0.5, 0.5, "!("+isBackground+")")
	v.set("cut", "across y")
	v.set("cut position", 0)
	// From behind, the other half is cut away, so the section still shows, unlit. Its field is now mirrored.
	v.drag(0, 0.2, 0.5, 0.2+math.Pi*120/640, 0.5)
	v.color(0, 0.44, 0.5, "r > b + 20")
	v.color(0, 0.5, 0.5, "Math.abs(r - 0xdd) < 4 && Math.abs(b - 0xdd) < 4")
}

func tryVideo(v view) {
	v.says("frame 0 of 10, score 0")
	v.says("2.25 score0frame 02468") // the timeline's scales
	v.color(0, 0.25, 0.5, isBlack)
	v.set("frame", 5)
	v.says("frame 5 of 10, score 1.25")
	v.color(0, 0.25, 0.5, "b > r + 40") // the mask has grown over the left half
	v.color(0, 0.75, 0.5, "Math.abs(r - 255 * 5 / 9) < 3 && r == b")
	v.drag(1, 0.5, 0.5, 0.99, 0.5) // the timeline
	v.says("frame 9 of 10, score 2.25")
	v.scroll(0, 0.5, 0.5, -1)
	v.says("frame 8 of 10")
	v.eval(`%s.querySelector("button").click()`, v.root)
	v.until(`/frame [0-4] /.test(%s.querySelector(".position").textContent)`, v.root)
	v.eval(`%s.querySelector("button").click()`, v.root)
	v.set("frame", 5)
}

// tryViewers works each viewer. before is called with the index of its cell.
func tryViewers(b *browser, before func(cell int)) {
	for i, c := range []struct {
		kind string
		try  func(view)
	}{{"planes", tryPlanes}, {"solid", trySolid}, {"mesh", tryMesh}, {"video", tryVideo}} {
		if (c.kind == "solid" || c.kind == "mesh") && b.ctx == nil && b.eval(`!document.createElement("canvas").getContext("webgl2")`) == "true" {
			b.sees(".gopherscope-"+c.kind, "the browser has no WebGL 2") // as Firefox has none without a screen
			b.until(`document.querySelector(".gopherscope-%s img").naturalWidth > 600`, c.kind)
			continue
		}
		before(i)
		c.try(b.view(c.kind))
	}
}

func TestViewersInThePage(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeViewers()
	d.gopherscope("run", "viewers.ipynb", "--html", "out.html")
	d.writeTargets(smallTargets)
	d.gopherscope("run", "targets.ipynb", "--html", "targets.html")
	d.writeNotebook("more.ipynb", moreViewers...)
	d.gopherscope("run", "more.ipynb", "--html", "more.html")
	inEachBrowser(d, func(b *browser) {
		b.open("file://" + d.path("out.html"))
		tryViewers(b, func(int) {})
		b.checkQuiet()
		b.open("file://" + d.path("targets.html"))
		for i, target := range smallTargets {
			target.hit(b.planes(i), func() [3]int { return b.planes(i).savedSeed() })
		}
		b.checkQuiet()
		b.open("file://" + d.path("more.html"))
		tryMoreViewers(b)
		b.checkQuiet()
		if b.ctx != nil {
			b.screenshot("viewers-page")
			b.prefer("dark")
			b.checkNarrow("viewers-page-dark")
		}
	})
}

func TestViewersOfOddData(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	b := newBrowser(d)
	d.writeNotebook("odd.ipynb",
		fmt.Sprintf("o := show.Options{Title: %q}\nnan := gpu.Full(gpu.Float32, math.NaN(), 2, 5, 6)\n", awkwardTitle),
		"show.Overlay(nan, nan, o)",
		"show.Volume(nan, o)",
		"show.Mesh(&mesh.Mesh{Nodes: [][3]float64{{0, 0, 0}, {2, 0, 0}, {1, 0, 2}}, Triangles: [][3]int{{0, 1, 2}}}, []int{7, 7, 7}, o)",
		"show.Video(ctx, gpu.Zeros(gpu.Uint8, 1, 1, 1), nil, []float64{math.NaN()}, o)",
		"show.Grid(\"\", 3, gpu.Zeros(gpu.Uint8, 0, 5, 5), show.Volume([]int{}), show.Mesh(new(mesh.Mesh), nil))")
	d.gopherscope("run", "odd.ipynb", "--html", "out.html")
	b.do(chromedp.Navigate("file://" + d.path("out.html")))
	planes, clip := b.view("planes"), b.view("video")
	planes.says("not finite, label 0")
	planes.color(0, 0.5, 0.5, "r == b && r > g + 100") // magenta
	b.view("solid").color(0, 0.5, 0.5, isBackground)
	b.view("mesh").color(0, 0.5, 0.5, "g > 3 * r && b > 3 * r") // the middle of viridis
	clip.says("frame 0 of 1, score not finite")
	clip.color(0, 0.5, 0.5, "r == 128")
	b.screenshot("viewers-odd")
	b.checkQuiet()
}

func TestViewersInJupyterLab(t *testing.T) {
	t.Parallel()
	d := newLabDesk(t)
	d.writeViewers()
	d.gopherscope("run", "viewers.ipynb", "-o", "saved.ipynb")
	l := openLab(d, "saved.ipynb")

	// Lab does not trust outputs that it has not seen made, and strips their scripts.
	l.until(`document.querySelector(".gopherscope-planes img")?.naturalWidth > 800`)
	if l.eval(`document.querySelector(".gopherscope-planes").shadowRoot`) != "null" || strings.Contains(l.eval("document.body.innerText"), "use strict") {
		t.Error("the untrusted viewer ran, or shows its script")
	}
	l.screenshot("viewers-lab-untrusted")

	l.menu("notebook:run-all-cells")
	l.until(`jupyterapp.shell.currentWidget.content.widgets.every(cell => cell.model.trusted && cell.model.executionCount)`)
	tryViewers(l.browser, func(cell int) {
		l.eval(`jupyterapp.shell.currentWidget.content.scrollToItem(%d, "center")`, cell)
		if cell == 1 {
			l.screenshot("viewers-lab")
		}
	})

	// After a viewer's slider is used, its own keys do not reach Lab, and Lab's still work.
	l.eval(`%s.content.scrollToItem(0, "center")`, book)
	v := l.view("planes")
	v.slide("axial", 0.5, 0.01)
	v.says("axial 0")
	l.press("ArrowUp")
	v.says("axial 1")
	v.click(0, 0.5, 0.5)
	l.press("ArrowUp")
	l.press("1") // which would make the cell a heading
	v.says("axial 2")
	v.slide("axial", 0.5, 0.99)
	l.press("s", "Control")
	l.until("!%s.model.dirty", book)
	l.press("Enter", "Shift")
	l.until(`(cell => cell.type == "code" && cell.executionCount == 6)(%s.model.cells.get(0))`, book)
	l.dark()
	l.screenshot("viewers-lab-dark")
	l.checkQuiet()
}
