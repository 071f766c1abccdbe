package tests

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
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

// A view is one viewer on a page.
type view struct {
	*browser
	root string // a script for its shadow root
}

func (b *browser) view(kind string) view {
	b.Helper()
	v := view{b, fmt.Sprintf("document.querySelector('.gopherscope-%s')?.shadowRoot", kind)}
	b.until(`%s?.querySelector(".title").textContent == %q && !window.broken`, v.root, awkwardTitle)
	b.eval(`%s.host.scrollIntoView({block: "center"})`, v.root)
	return v
}

func (v view) canvas(i int) string {
	return fmt.Sprintf(`%s.querySelectorAll("canvas.picture")[%d]`, v.root, i)
}

// color waits until a condition on r, g and b holds at a place of a canvas, which runs from 0 to 1 each way.
func (v view) color(canvas int, x, y float64, condition string) {
	v.Helper()
	v.until(`(c => (([r, g, b]) => %s)(c.getContext("2d").getImageData(%v * c.width, %v * c.height, 1, 1).data))(%s)`, condition, x, y, v.canvas(canvas))
}

func (v view) says(text string) {
	v.Helper()
	v.until(`%s.querySelector(".view").textContent.includes(%q)`, v.root, text)
}

// mouse sends an event of the real mouse at a place of a canvas.
func (v view) mouse(canvas int, x, y float64, event input.DispatchMouseEventParams) {
	v.Helper()
	var box struct{ X, Y, Width, Height float64 }
	v.eval(`%s.scrollIntoView({block: "nearest"})`, v.canvas(canvas))
	must(v, json.Unmarshal([]byte(v.eval("JSON.stringify(%s.getBoundingClientRect())", v.canvas(canvas))), &box))
	event.X, event.Y = box.X+x*box.Width, box.Y+y*box.Height
	_, err := chromedp.Call(v.ctx, input.DispatchMouseEvent, event)
	must(v, err)
}

func (v view) drag(canvas int, x, y, toX float64) {
	v.Helper()
	v.mouse(canvas, x, y, input.DispatchMouseEventParams{Type: chromedp.MousePressed, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1})
	v.mouse(canvas, toX, y, input.DispatchMouseEventParams{Type: chromedp.MouseMoved, Button: input.MouseButtonLeft, Buttons: 1})
	v.mouse(canvas, toX, y, input.DispatchMouseEventParams{Type: chromedp.MouseReleased, Button: input.MouseButtonLeft, ClickCount: 1})
}

func (v view) wheel(canvas int, notches int) {
	v.Helper()
	for range max(notches, -notches) {
		v.mouse(canvas, 0.5, 0.5, input.DispatchMouseEventParams{Type: chromedp.MouseWheel, DeltaX: 1, DeltaY: math.Copysign(100, float64(notches))})
	}
}

// set gives a control a value, as its user would.
func (v view) set(name string, value any) {
	v.Helper()
	v.eval(`(e => { e.value = %q; e.dispatchEvent(new Event(e.tagName == "SELECT" ? "change" : "input")) })(%s.querySelector("[name='%s']"))`,
		fmt.Sprint(value), v.root, name)
}

const (
	isBlack      = "r + g + b == 0"
	isWhite      = "r + g + b == 765"
	isBackground = "r == 0x14 && b == 0x1b"
	isSurface    = "r > 70 && r > b"
)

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
	v.mouse(0, 0.76, 0.25, input.DispatchMouseEventParams{Type: chromedp.MouseMoved})
	v.says("[10, 22, 9]: 700 HU, label 1 (" + awkwardTitle + ")")
	v.wheel(0, 1)
	v.says("axial 11")
	v.set("axial", 2)
	v.says("axial 2")
	v.color(0, 0.75, 0.25, isBlack)
	v.drag(1, 0.5, 0.22, 0.76)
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
	v.drag(0, 0.2, 0.5, 0.2+math.Pi*120/640) // half a turn
	v.color(0, 0.4, 0.3, isSurface)
	v.color(0, 0.7, 0.3, isBackground)
	v.wheel(0, 5)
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
}

func tryVideo(v view) {
	v.says("frame 0 of 10, score 0")
	v.color(0, 0.25, 0.5, isBlack)
	v.set("frame", 5)
	v.says("frame 5 of 10, score 1.25")
	v.color(0, 0.25, 0.5, "b > r + 40") // the mask has grown over the left half
	v.color(0, 0.75, 0.5, "Math.abs(r - 255 * 5 / 9) < 3 && r == b")
	v.drag(1, 0.5, 0.5, 0.99) // the timeline
	v.says("frame 9 of 10, score 2.25")
	v.wheel(0, -1)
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
		before(i)
		c.try(b.view(c.kind))
	}
}

func TestViewersInThePage(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	b := newBrowser(d)
	d.writeViewers()
	d.gopherscope("run", "viewers.ipynb", "--html", "out.html")
	b.do(chromedp.Navigate("file://" + d.path("out.html")))
	tryViewers(b, func(int) {})
	b.prefer("dark")
	b.screenshot("viewers-page-dark")
	b.checkQuiet()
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
	d := newDesk(t)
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
	l.eval(`jupyterapp.commands.execute("apputils:change-theme", {theme: "JupyterLab Dark"})`)
	l.until(`document.body.dataset.jpThemeLight == "false" && !document.querySelector("#jupyterlab-splash")`)
	l.screenshot("viewers-lab-dark")
	l.checkQuiet()
}
