package tests

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// A browser is one tab of headless Chromium.
type browser struct {
	*desk
	ctx context.Context

	mu      sync.Mutex
	errors  []string // from the console
	outside []string // addresses asked for that are not on this machine
}

// newBrowser skips the test unless GOPHERSCOPE_BROWSER names a browser, as scripts/test sees to.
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
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	d.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	d.Cleanup(cancel)
	b := &browser{desk: d}
	b.ctx, cancel = chromedp.NewContext(ctx)
	d.Cleanup(cancel)
	b.do(chromedp.Navigate("about:blank"))

	console, requests := chromedp.Console(b.ctx), chromedp.Events(b.ctx, network.RequestWillBeSent)
	go func() {
		for m, err := range console {
			if err == nil && (m.Type == chromedp.ConsoleError || m.Exception != nil) {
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

// checkQuiet fails the test if the page has logged an error or asked for something outside.
func (b *browser) checkQuiet() {
	b.Helper()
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

// eval returns the value of a JavaScript expression, as text.
func (b *browser) eval(format string, args ...any) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+fmt.Sprintf(format, args...)+")))()", chromedp.EvalAwaitPromise))
	must(b, err)
	return text
}

// until waits for a JavaScript expression to be true.
func (b *browser) until(format string, args ...any) {
	b.Helper()
	condition := fmt.Sprintf(format, args...)
	for start := time.Now(); b.eval("Boolean(%s)", condition) != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > patience/4 {
			b.screenshot("failure")
			b.Fatalf("never true: %s\nThe page reads:\n%.2000s", condition, b.eval("document.body.innerText"))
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
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		must(b, err)
		must(b, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o666))
	}
}
