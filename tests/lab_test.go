package tests

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

// A lab is JupyterLab, started by "gopherscope lab" and open in a browser.
type lab struct {
	*browser
	address string
}

var labAddress = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/\S*(\?token=\w+)`)

// server is the one JupyterLab that all tests share. Each has a folder, a workspace and a kernel of its own.
var server struct {
	sync.Mutex
	cmd           *exec.Cmd
	origin, query string
}

func labRoot() string { return filepath.Join(buildDir, "lab") }

// newLabDesk returns a desk that JupyterLab can reach.
func newLabDesk(t testing.TB) *desk {
	d := newDesk(t)
	must(t, os.MkdirAll(labRoot(), 0o777))
	var err error
	d.dir, err = os.MkdirTemp(labRoot(), "desk")
	must(t, err)
	return d
}

func startLab(t testing.TB) {
	t.Helper()
	server.Lock()
	defer server.Unlock()
	if server.cmd != nil {
		return
	}
	home := filepath.Join(buildDir, "home")
	d := &desk{t, labRoot(), append(homeEnvironment(home),
		"PATH="+filepath.Dir(testenv.Tool(t, "jupyter-lab"))+":"+os.Getenv("PATH"),
		"JUPYTERLAB_SETTINGS_DIR="+filepath.Join(labRoot(), ".settings"), "JUPYTER_CONFIG_DIR="+filepath.Join(labRoot(), ".config"))}
	d.write(".settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings", `{"fetchNews": "false"}`)
	// Saving by itself would pass for Ctrl-S, and the theme is to follow each tab's own preference.
	d.write(".settings/@jupyterlab/docmanager-extension/plugin.jupyterlab-settings", `{"autosave": false}`)
	d.write(".settings/@jupyterlab/apputils-extension/themes.jupyterlab-settings", `{"adaptive-theme": true}`)
	// Lab's debugger logs errors of its own when a kernel has none, which would hide ours.
	d.write(".config/labconfig/page_config.json", `{"disabledExtensions": {"@jupyterlab/debugger-extension": true}}`)
	log, err := os.Create(d.path(".lab.log"))
	must(d, err)
	defer log.Close()
	cmd := exec.Command(program(d), "lab", "--no-browser", "--", "--expose-app-in-browser", "--JupyterNotebookApp.expose_app_in_browser=True",
		// These would reach out to the network.
		"--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.extension_manager=readonly")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = d.dir, d.env, log, log
	must(d, cmd.Start())
	server.cmd = cmd

	var address []string
	d.await("JupyterLab's address", func() bool {
		address = labAddress.FindStringSubmatch(d.read(".lab.log"))
		return address != nil
	})
	d.await("JupyterLab to listen, which it does after it prints its address", func() bool {
		connection, err := net.Dial("tcp", strings.TrimPrefix(address[1], "http://"))
		return err == nil && connection.Close() == nil
	})
	server.origin, server.query = address[1], address[2]
}

func stopLab() {
	if server.cmd != nil {
		_ = server.cmd.Process.Signal(syscall.SIGTERM) // so that it ends its kernels
		_ = server.cmd.Wait()
	}
}

// openLab opens a notebook of a desk from newLabDesk in Chromium, with some extensions off, and returns when its kernel is ready.
func openLab(d *desk, notebook string, without ...string) lab {
	d.Helper()
	b := newBrowser(d)
	names, err := json.Marshal(append([]string{}, without...))
	must(d, err)
	_, err = chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: fmt.Sprintf(`
		addEventListener("beforeunload", event => event.stopImmediatePropagation()); // or Lab would have the browser ask
		document.addEventListener("readystatechange", () => {
			const element = document.querySelector("#jupyter-config-data"), config = JSON.parse(element?.textContent ?? "null");
			if (config) config.federated_extensions = config.federated_extensions.filter(({name}) => !%s.includes(name));
			if (config) element.textContent = JSON.stringify(config);
		}, {once: true})`, names)})
	must(d, err)
	return b.openNotebook(d, "lab/workspaces/"+filepath.Base(d.dir)+"/tree", notebook)
}

// openNotebook opens a notebook of a desk in the application at a path of the server.
func (b *browser) openNotebook(d *desk, application, notebook string) lab {
	b.Helper()
	startLab(b)
	l := lab{b, server.origin + "/" + path.Join(application, filepath.Base(d.dir), notebook) + server.query}
	l.load()
	return l
}

// book is a script for the open notebook.
const book = "jupyterapp.shell.currentWidget"

// load loads the page, afresh if it is open. What was not saved is lost.
func (l lab) load() {
	l.Helper()
	l.open("about:blank")
	l.open(l.address)
	l.until(`document.querySelector(".jp-Cell") && !document.querySelector("#jupyterlab-splash")`)
	l.trace(`document.querySelector(".jp-InputPrompt")`, 0.5, 0.5)
	l.until("%s?.content?.activeCell", book)
	l.idle()
}

func (l lab) idle() {
	l.Helper()
	l.until(`%s.sessionContext.kernelDisplayStatus == "idle"`, book)
}

// runAll runs all cells, and returns when they have ended.
func (l lab) runAll() {
	l.Helper()
	l.eval(`jupyterapp.commands.execute("notebook:run-all-cells")`)
}

// runCell runs one cell, and returns what it printed, and its value or error.
func (l lab) runCell(i int) string {
	l.Helper()
	// In one step, since a viewer that is redrawn meanwhile takes the focus back to its own cell.
	l.eval(`%s.content.activeCellIndex = %d, jupyterapp.commands.execute("notebook:run-cell")`, book, i)
	return l.eval(`%s.model.cells.get(%d).toJSON().outputs.map(o => o.text ?? o.evalue ?? (o.execution_count && o.data["text/plain"])).join("")`, book, i)
}

// source returns a script for the text of a cell.
func source(cell int) string {
	return fmt.Sprintf("%s.model.cells.get(%d).sharedModel.source", book, cell)
}

func (l lab) save() {
	l.Helper()
	l.eval("%s.context.save()", book)
}

func (l lab) restart() {
	l.Helper()
	l.eval("%s.sessionContext.restartKernel()", book)
	l.idle()
}

// dark turns to the dark theme.
func (l lab) dark() {
	l.Helper()
	l.prefer("dark")
	l.until(`document.body.dataset.jpThemeLight == "false" && !document.querySelector("#jupyterlab-splash")`)
}

func (l lab) menu(command string) { l.eval("void jupyterapp.commands.execute(%q)", command) }

// enter types code into the active cell, as if pasted, so that the editor closes no bracket.
func (l lab) enter(code string) {
	l.Helper()
	l.menu("notebook:enter-edit-mode")
	l.until(`document.activeElement.closest(".jp-Cell.jp-mod-active .cm-content")`)
	l.eval(`document.execCommand("insertText", false, %q)`, code)
}

// run enters code and presses Shift-Enter.
func (l lab) run(code string) {
	l.Helper()
	l.enter(code)
	l.press("Enter", "Shift")
	l.until(`jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.source == ""`)
}

func (l lab) shows(text string) {
	l.Helper()
	l.sees(".jp-OutputArea-output", text)
}

func TestJupyterLab(t *testing.T) {
	t.Parallel()
	d := newLabDesk(t)
	d.writeNotebook("first.ipynb", "")
	l := openLab(d, "first.ipynb")
	if log := d.read("../.lab.log"); !d.exists("../gopherscope-examples/tour.ipynb") || strings.Contains(log, "0.0.0.0") {
		t.Errorf("the examples are missing, or the server is not on loopback:\n%s", log)
	}

	l.run("precious := 6 * 7\nfmt.Println(\"the answer is\", precious)")
	l.shows("the answer is 42")

	l.run("picture := image.NewGray(image.Rect(0, 0, 256, 40))\nfor i := range picture.Pix { picture.Pix[i] = uint8(i) }\npicture")
	l.until(`document.querySelector(".jp-RenderedImage img")?.naturalWidth == 256`)

	l.run(`fmt.Println("spin" + "ning"); for {}`)
	l.shows("spinning")
	l.do(chromedp.Click(chromedp.CSS(`[data-command="notebook:interrupt-kernel"]`)))
	l.shows("interrupted")
	tryStoppingALoopThatPrints(l)

	l.enter("1000 + prec")
	l.press("Tab")
	l.sees(".jp-Completer-item", "precious")
	l.press("Enter")
	l.sees(".jp-mod-active .cm-content", "1000 + precious")
	l.run("")
	l.shows("1042")

	l.run(`var name string; fmt.Print("Name? "); fmt.Scanln(&name); "hello " + name`)
	l.until(`document.querySelector(".jp-Stdin-input")`)
	l.do(chromedp.SendKeys(chromedp.CSS(".jp-Stdin-input"), "Ada"))
	l.press("Enter")
	l.shows("hello Ada")
	l.menu("notebook:move-cursor-down") // Lab has gone back to the cell that asked

	l.enter("volume.Read")
	l.press("Tab", "Shift")
	l.sees(".jp-Tooltip", "Read(path string)")
	l.screenshot("lab-help")
	l.press("Escape")
	l.enter("; levelset.")
	l.press("Tab")
	l.sees(".jp-Completer-item", "Segment")
	l.screenshot("lab-completion")
}

// Lab lays out all of a cell's text again for each part that comes, and takes no click meanwhile. So it must get little.
func tryStoppingALoopThatPrints(l lab) {
	l.run(`for i := 0; ; i++ { if fmt.Println(i); i == 500_000 { os.WriteFile("printed", nil, 0o666) } }`)
	l.await("more lines than a cell shows", func() bool { return l.exists("printed") })
	start := time.Now()
	l.do(chromedp.Click(chromedp.CSS(`[data-command="notebook:interrupt-kernel"]`)))
	l.shows("bytes left out")
	l.idle()
	l.Logf("stopping took %v", time.Since(start))
	l.until(`[...document.querySelectorAll(".jp-OutputArea")].reduce((n, e) => n + e.textContent.length, 0) < 1_000_000`)
}
