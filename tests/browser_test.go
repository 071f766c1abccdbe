package tests

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A driver works one tab, with events that the browser takes for the user's own. Places are in pixels of the window.
type driver interface {
	navigate(address string) error
	evaluate(promise string) (string, error)
	pointer(action pointerAction, x, y float64) error
	wheel(x, y, delta float64, held ...string) error
	key(key string, held ...string) error // keys are named as in a KeyboardEvent
	picture() ([]byte, error)
}

type pointerAction int

const (
	hover pointerAction = iota
	press
	pull // a move with the button down
	release
)

// A browser is one tab of a headless browser. What it saves goes to its desk.
type browser struct {
	*desk
	driver
	ctx context.Context // if it is Chromium

	mu      sync.Mutex
	errors  []string // from the console
	outside []string // addresses asked for that are not on this machine
}

// newBrowser opens Chromium. It skips the test unless GOPHERSCOPE_BROWSER names a browser, as scripts/test sees to.
func newBrowser(d *desk) *browser {
	d.Helper()
	path := os.Getenv("GOPHERSCOPE_BROWSER")
	if path == "" {
		d.Skip("needs a browser; run scripts/test, or set GOPHERSCOPE_BROWSER=$(scripts/browser)")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 1000),
		chromedp.StartTimeout(patience), chromedp.DisableGPU, chromedp.Flag("enable-unsafe-swiftshader", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")) // nothing leaves the machine
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	d.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	d.Cleanup(cancel)
	b := &browser{desk: d}
	b.ctx, cancel = chromedp.NewContext(ctx)
	d.Cleanup(cancel)
	b.driver = chromium{b.ctx}
	b.open("about:blank")
	_, err := chromedp.Call(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: d.dir})
	must(d, err)

	console, requests := chromedp.Console(b.ctx), chromedp.Events(b.ctx, network.RequestWillBeSent)
	go func() {
		for m, err := range console {
			// Jupyter logs errors of its own when a reload or a restart cuts off one of its requests.
			jupyters := strings.Contains(m.URL, "/static/lab/") || strings.Contains(m.URL, "/api/")
			if err == nil && !jupyters && (m.Type == chromedp.ConsoleError || m.Exception != nil) {
				b.note(&b.errors, m.Text)
			}
		}
	}()
	go func() {
		for r, err := range requests {
			if err != nil {
				return
			}
			if u, err := url.Parse(r.Request.URL); err == nil && u.Hostname() != "" && u.Hostname() != "127.0.0.1" {
				b.note(&b.outside, r.Request.URL)
			}
		}
	}()
	return b
}

func (b *browser) note(list *[]string, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	*list = append(*list, text)
}

func (b *browser) logged() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.errors)
}

// checkQuiet fails the test if the page has logged an error, failed to start a viewer, or asked for something outside.
func (b *browser) checkQuiet() {
	b.Helper()
	if logged := b.eval("globalThis.uncaught ?? ''"); logged != "" {
		b.note(&b.errors, logged)
	}
	if failed := b.eval(`document.body.innerText.match(/is not interactive: (?!.*WebGL).*/) ?? ""`); failed != "" {
		b.note(&b.errors, failed)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.errors)+len(b.outside) > 0 {
		b.Errorf("errors in the console: %q; outside requests: %q", b.errors, b.outside)
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, steps...))
}

func (b *browser) open(address string) {
	b.Helper()
	must(b, b.navigate(address))
}

func (b *browser) press(key string, held ...string) {
	b.Helper()
	must(b, b.key(key, held...))
}

// inEachBrowser runs a test in Chromium and in Firefox.
func inEachBrowser(d *desk, test func(b *browser)) {
	for name, start := range map[string]func(*desk) *browser{"chromium": newBrowser, "firefox": newFirefox} {
		d.TB.(*testing.T).Run(name, func(t *testing.T) {
			t.Parallel()
			test(start(&desk{t, t.TempDir(), d.env}))
		})
	}
}

// resize gives the page of Chromium a width in pixels.
func (b *browser) resize(width int) {
	b.Helper()
	b.do(chromedp.EmulateViewport(int64(width), 1000))
	b.until("innerWidth == %d", width)
}

// checkNarrow fails the test if the page scrolls sideways at the width of a telephone.
func (b *browser) checkNarrow(name string) {
	b.Helper()
	b.resize(375)
	b.screenshot(name + "-narrow")
	b.until("document.documentElement.scrollWidth <= 375")
}

// eval returns the value of a JavaScript expression, as text.
func (b *browser) eval(format string, args ...any) string {
	b.Helper()
	text, err := b.evaluate("(async () => String(await (" + fmt.Sprintf(format, args...) + ")))()")
	must(b, err)
	return text
}

// until waits for a JavaScript expression to be true.
func (b *browser) until(format string, args ...any) {
	b.Helper()
	condition := fmt.Sprintf(format, args...)
	for start := time.Now(); b.eval("Boolean(%s)", condition) != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > patience/2 {
			b.screenshot("failure")
			b.Fatalf("never true: %s\nThe console has %q. The page reads:\n%.2000s", condition, b.logged(), b.eval(`[
				...[...document.querySelectorAll("[class^=gopherscope-]")].map(e => (e.shadowRoot?.lastChild ?? e).innerText), document.body.innerText,
			].join("|").replaceAll("\n", " ")`))
		}
	}
}

// sees waits for an element that holds text.
func (b *browser) sees(selector, text string) {
	b.Helper()
	b.until("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, text)
}

func (b *browser) prefer(scheme string) {
	b.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	must(b, err)
}

// screenshot saves the page for a person to look at, if GOPHERSCOPE_SCREENSHOTS names a folder.
func (b *browser) screenshot(name string) {
	b.Helper()
	if dir := os.Getenv("GOPHERSCOPE_SCREENSHOTS"); dir != "" {
		picture, err := b.picture()
		must(b, err)
		must(b, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o666))
	}
}

type chromium struct{ ctx context.Context }

func (c chromium) navigate(address string) error {
	return chromedp.Do(c.ctx, chromedp.Navigate(address))
}

func (c chromium) evaluate(promise string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](promise, chromedp.EvalAwaitPromise))
}

func (c chromium) picture() ([]byte, error) { return chromedp.Run(c.ctx, chromedp.FullScreenshot(100)) }

func (c chromium) pointer(action pointerAction, x, y float64) error {
	event := []input.DispatchMouseEventParams{
		hover:   {Type: chromedp.MouseMoved},
		press:   {Type: chromedp.MousePressed, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1},
		pull:    {Type: chromedp.MouseMoved, Button: input.MouseButtonLeft, Buttons: 1},
		release: {Type: chromedp.MouseReleased, Button: input.MouseButtonLeft, ClickCount: 1},
	}[action]
	event.X, event.Y = x, y
	_, err := chromedp.Call(c.ctx, input.DispatchMouseEvent, event)
	return err
}

func modifiers(held []string) (all kb.Modifier) {
	for _, name := range held {
		all |= map[string]kb.Modifier{"Shift": kb.ModifierShift, "Control": kb.ModifierCtrl}[name]
	}
	return all
}

func (c chromium) wheel(x, y, delta float64, held ...string) error {
	_, err := chromedp.Call(c.ctx, input.DispatchMouseEvent,
		input.DispatchMouseEventParams{Type: chromedp.MouseWheel, X: x, Y: y, DeltaX: 1, DeltaY: delta, Modifiers: int64(modifiers(held))})
	return err
}

// key sends no character, which would come later and go to whatever the key had given the focus.
func (c chromium) key(key string, held ...string) error {
	named := map[string]string{
		"Enter": kb.Enter, "Tab": kb.Tab, "Escape": kb.Escape, "ArrowUp": kb.ArrowUp, "ArrowDown": kb.ArrowDown, "ArrowRight": kb.ArrowRight, "Home": kb.Home,
	}
	for _, event := range kb.Encode([]rune(cmp.Or(named[key], key))[0]) {
		if event.Modifiers |= int64(modifiers(held)); event.Type == kb.KeyChar {
			continue
		}
		if _, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, *event); err != nil {
			return err
		}
	}
	return nil
}
