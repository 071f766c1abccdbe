package tests

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/stdlib/segment"
)

// A view is one viewer on a page.
type view struct {
	*browser
	root string // a script for its shadow root
}

// nth returns one of the page's viewers of a kind, once it has started.
func (b *browser) nth(kind string, i int) view {
	b.Helper()
	v := view{b, fmt.Sprintf("document.querySelectorAll('.gopherscope-%s')[%d]?.shadowRoot", kind, i)}
	b.until("%s", v.root)
	b.eval(`%s.host.scrollIntoView({block: "center"})`, v.root)
	return v
}

func (b *browser) planes(i int) view { b.Helper(); return b.nth("planes", i) }

// view returns the page's first viewer of a kind, which has the awkward title.
func (b *browser) view(kind string) view {
	b.Helper()
	v := b.nth(kind, 0)
	b.until(`%s?.querySelector(".title").textContent == %q && !window.broken`, v.root, awkwardTitle)
	return v
}

func (v view) canvas(i int) string {
	return fmt.Sprintf(`%s.querySelectorAll("canvas.picture")[%d]`, v.root, i)
}

func (v view) control(name string) string {
	return fmt.Sprintf(`%s?.querySelector("[name='%s']")`, v.root, name)
}

// color waits until a condition on r, g and b holds at a place of a canvas, which runs from 0 to 1 each way.
func (v view) color(canvas int, x, y float64, condition string) {
	v.Helper()
	v.until(`(c => (([r, g, b]) => %s)(c.getContext("2d").getImageData(%v * c.width, %v * c.height, 1, 1).data))(%s)`, condition, x, y, v.canvas(canvas))
}

func (v view) says(text string) {
	v.Helper()
	v.until(`%s?.querySelector(".view").textContent.includes(%q)`, v.root, text)
}

// A box is where an element is in the window.
type box struct{ X, Y, Width, Height float64 }

func (b box) at(x, y float64) (float64, float64) { return b.X + x*b.Width, b.Y + y*b.Height }

// reach brings an element into sight, and returns its box once it has stopped moving and nothing covers its middle.
func (b *browser) reach(element string) (where box) {
	b.Helper()
	b.until(`await (async e => {
		const frame = () => new Promise(requestAnimationFrame), place = () => JSON.stringify(e.getBoundingClientRect());
		if (!e?.checkVisibility()) return false;
		const {top, bottom} = e.getBoundingClientRect();
		if (top < 120 || bottom > innerHeight - 60) e.scrollIntoView({block: "center"});
		globalThis.reached = place();
		await frame();
		await frame();
		const {x, y, width, height} = e.getBoundingClientRect();
		return reached == place() && e.contains(e.getRootNode().elementFromPoint?.(x + width / 2, y + height / 2));
	})(%s)`, element)
	must(b, json.Unmarshal([]byte(b.eval("reached")), &where))
	return where
}

// trace presses the real mouse at the first of some places of an element, given as x, y, x, y..., and releases it at the last.
func (b *browser) trace(element string, places ...float64) {
	b.Helper()
	where := b.reach(element)
	send := func(action pointerAction, i int) {
		x, y := where.at(places[i], places[i+1])
		must(b, b.pointer(action, x, y))
	}
	send(hover, 0)
	send(press, 0)
	for i := 2; i < len(places); i += 2 {
		send(pull, i)
	}
	send(release, len(places)-2)
}

func (v view) mouse(action pointerAction, canvas int, x, y float64) {
	v.Helper()
	x, y = v.reach(v.canvas(canvas)).at(x, y)
	must(v, v.pointer(action, x, y))
}

func (v view) click(canvas int, x, y float64)     { v.Helper(); v.trace(v.canvas(canvas), x, y) }
func (v view) drag(canvas int, places ...float64) { v.Helper(); v.trace(v.canvas(canvas), places...) }
func (v view) push(name string)                   { v.Helper(); v.trace(v.control(name), 0.5, 0.5) }

// slide drags a slider from one place of its track to another.
func (v view) slide(name string, from, to float64) {
	v.Helper()
	v.trace(v.control(name), from, 0.5, (from+to)/2, 0.5, to, 0.5)
}

func (v view) scroll(canvas int, x, y float64, notches int, held ...string) {
	v.Helper()
	x, y = v.reach(v.canvas(canvas)).at(x, y)
	must(v, v.pointer(hover, x, y))
	for range max(notches, -notches) {
		must(v, v.wheel(x, y, math.Copysign(100, float64(notches)), held...))
		v.eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))") // or two notches may come as one
	}
}

// set gives a control a value, as its user would.
func (v view) set(name string, value any) {
	v.Helper()
	v.eval(`(e => { e.value = %q; e.dispatchEvent(new Event(e.tagName == "SELECT" ? "change" : "input")) })(%s)`, fmt.Sprint(value), v.control(name))
}

// savedSeeds saves the viewer's marks as CSV, and returns what package segment reads in that file.
func (v view) savedSeeds() (seeds segment.Seeds) {
	v.Helper()
	v.push("save CSV")
	v.await("the CSV file", func() bool {
		paths, _ := filepath.Glob(v.path("*.csv"))
		partial, _ := filepath.Glob(v.path("*.part"))
		if len(paths) != 1 || len(partial) > 0 {
			return false
		}
		seeds, _ = segment.ReadSeeds(paths[0]) // it may be empty at first
		return len(seeds) > 0 && os.Remove(paths[0]) == nil
	})
	return seeds
}

// savedSeed returns the voxel of the viewer's one mark.
func (v view) savedSeed() [3]int {
	v.Helper()
	seeds := v.savedSeeds()
	if len(seeds) != 1 {
		v.Fatalf("want one seed, have %v", seeds)
	}
	return [3]int{seeds[0].Z, seeds[0].Y, seeds[0].X}
}

const (
	isBlack      = "r + g + b == 0"
	isWhite      = "r + g + b == 765"
	isBackground = "r == 0x14 && b == 0x1b"
	isSurface    = "r > 70 && r > b"
)
