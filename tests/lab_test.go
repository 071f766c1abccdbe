package tests

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

// A lab is JupyterLab, started by "gopherscope lab" and open in a browser.
type lab struct {
	*browser
}

var labAddress = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/\S*(\?token=\w+)`)

// openLab opens a notebook of the desk, and returns when its kernel is ready.
func openLab(d *desk, notebook string) lab {
	d.Helper()
	b := newBrowser(d)
	d.env = append(d.env, "PATH="+filepath.Dir(testenv.Tool(d, "jupyter-lab"))+":"+os.Getenv("PATH"))
	d.env = append(d.env, "JUPYTERLAB_SETTINGS_DIR="+d.path(".settings"))
	d.write(".settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings", `{"fetchNews": "false"}`)
	// Lab's debugger logs errors of its own when a kernel has none, which would hide ours.
	d.env = append(d.env, "JUPYTER_CONFIG_DIR="+d.path(".config"))
	d.write(".config/labconfig/page_config.json", `{"disabledExtensions": {"@jupyterlab/debugger-extension": true}}`)
	log, err := os.Create(d.path(".lab.log"))
	must(d, err)
	defer log.Close()
	server := d.command(program(d), "lab", "--no-browser", "--", "--expose-app-in-browser",
		// These would reach out to the network.
		"--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.extension_manager=readonly")
	server.Stdout, server.Stderr = log, log
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) } // so that it ends its kernels
	must(d, server.Start())
	d.Cleanup(func() { _ = server.Wait() })

	var address []string
	d.await("JupyterLab's address", func() bool {
		address = labAddress.FindStringSubmatch(d.read(".lab.log"))
		return address != nil
	})
	d.await("JupyterLab to listen, which it does after it prints its address", func() bool {
		connection, err := net.Dial("tcp", strings.TrimPrefix(address[1], "http://"))
		return err == nil && connection.Close() == nil
	})
	l := lab{b}
	l.do(chromedp.Navigate(address[1] + "/lab/tree/" + notebook + address[2]))
	l.until(`document.querySelector(".jp-Cell") && !document.querySelector("#jupyterlab-splash")`)
	l.do(chromedp.Click(chromedp.CSS(".jp-InputPrompt")))
	l.until(`jupyterapp.shell.currentWidget?.sessionContext.kernelDisplayStatus == "idle"`)
	return l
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
	l.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierShift)))
	l.until(`jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.source == ""`)
}

func (l lab) shows(text string) {
	l.Helper()
	l.sees(".jp-OutputArea-output", text)
}

func TestJupyterLab(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.writeNotebook("first.ipynb", "")
	l := openLab(d, "first.ipynb")
	if log := d.read(".lab.log"); !d.exists("gopherscope-examples/tour.ipynb") || strings.Contains(log, "0.0.0.0") {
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

	l.enter("1000 + prec")
	l.do(chromedp.KeyEvent(kb.Tab))
	l.sees(".jp-Completer-item", "precious")
	l.do(chromedp.KeyEvent(kb.Enter))
	l.sees(".jp-mod-active .cm-content", "1000 + precious")
	l.run("")
	l.shows("1042")

	l.run(`var name string; fmt.Print("Name? "); fmt.Scanln(&name); "hello " + name`)
	l.until(`document.querySelector(".jp-Stdin-input")`)
	l.do(chromedp.SendKeys(chromedp.CSS(".jp-Stdin-input"), "Ada"+kb.Enter))
	l.shows("hello Ada")
	l.menu("notebook:move-cursor-down") // Lab has gone back to the cell that asked

	l.enter("volume.Read")
	l.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
	l.sees(".jp-Tooltip", "Read(path string)")
	l.screenshot("lab-help")
	l.do(chromedp.KeyEvent(kb.Escape))
	l.enter("; levelset.")
	l.do(chromedp.KeyEvent(kb.Tab))
	l.sees(".jp-Completer-item", "Segment")
	l.screenshot("lab-completion")
}
