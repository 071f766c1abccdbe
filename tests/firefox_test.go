package tests

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// firefox is a driver that speaks Marionette, Firefox's own form of WebDriver: messages of JSON, each after its length.
type firefox struct {
	connection net.Conn
	replies    *bufio.Reader
}

type object = map[string]any

// newFirefox skips the test unless GOPHERSCOPE_FIREFOX names that browser, as scripts/test sees to.
func newFirefox(d *desk) *browser {
	d.Helper()
	path := os.Getenv("GOPHERSCOPE_FIREFOX")
	if path == "" {
		d.Skip("needs Firefox; run scripts/test, or set GOPHERSCOPE_FIREFOX=$(scripts/browser firefox)")
	}
	var preferences string
	for name, value := range (object{
		"marionette.port": 0, "browser.download.folderList": 2, "browser.download.dir": d.dir, "browser.download.alwaysOpenPanel": false,
		"fission.autostart": false, "dom.ipc.processPrelaunch.enabled": false, "webgl.force-enabled": true,
		"network.dns.disabled": true, "network.proxy.type": 0, "network.trr.mode": 5, // nothing leaves the machine
	}) {
		preferences += fmt.Sprintf("user_pref(%q, %#v);\n", name, value)
	}
	d.write("profile/user.js", preferences)
	cmd := exec.Command(path, "--headless", "--marionette", "--no-remote", "--profile", d.path("profile"), "--window-size", "1280,1100")
	cmd.Dir, cmd.Env = d.dir, d.env
	must(d, cmd.Start())
	var f firefox
	d.Cleanup(func() { // it is asked to quit, so that it has left its profile before that is removed
		if f.connection == nil || f.call("Marionette:Quit", object{"flags": []string{"eForceQuit"}}, nil) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	})
	d.await("Firefox to listen", func() bool {
		port, _ := os.ReadFile(d.path("profile/MarionetteActivePort"))
		if len(port) > 0 {
			f.connection, _ = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		return f.connection != nil
	})
	must(d, f.connection.SetDeadline(time.Now().Add(patience)))
	f.replies = bufio.NewReader(f.connection)
	must(d, f.read(new(object))) // its greeting
	must(d, f.call("WebDriver:NewSession", object{"timeouts": object{"script": patience.Milliseconds()}}, nil))
	b := &browser{desk: d, driver: &f}
	b.open("about:blank") // its own first page runs no script
	return b
}

func (f *firefox) read(message any) error {
	var length int
	if _, err := fmt.Fscanf(f.replies, "%d:", &length); err != nil {
		return err
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(f.replies, text); err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

// call sends a command, and stores the value that it gives.
func (f *firefox) call(command string, parameters object, value *string) error {
	text, err := json.Marshal([]any{0, 1, command, parameters})
	if err != nil {
		return err
	}
	if err := f.connection.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(f.connection, "%d:%s", len(text), text); err != nil {
		return err
	}
	var reply [4]json.RawMessage
	if err := f.read(&reply); err != nil {
		return err
	} else if string(reply[2]) != "null" {
		return fmt.Errorf("%s: %.500s", command, reply[2])
	} else if value == nil {
		return nil
	}
	return json.Unmarshal(reply[3], &struct{ Value *string }{value})
}

func (f *firefox) navigate(address string) error {
	if err := f.call("WebDriver:Navigate", object{"url": address}, nil); err != nil {
		return err
	}
	_, err := f.evaluate(`["error", "unhandledrejection"].map(type => addEventListener(type, e => globalThis.uncaught = e.message ?? e.reason)).join()`)
	return err
}

func (f *firefox) evaluate(promise string) (text string, err error) {
	err = f.call("WebDriver:ExecuteScript", object{"script": "return window.eval(arguments[0])", "args": []string{promise}}, &text)
	return text, err
}

func (f *firefox) picture() ([]byte, error) {
	var encoded string
	if err := f.call("WebDriver:TakeScreenshot", object{"full": true}, &encoded); err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(encoded)
}

// perform does the actions of one kind of device, while some keys are held.
func (f *firefox) perform(device string, actions []object, held ...string) error {
	if len(held) > 0 {
		if err := f.perform("key", []object{{"type": "keyDown", "value": webDriverKey(held[0])}}); err != nil {
			return err
		}
		return cmp.Or(f.perform(device, actions, held[1:]...), f.perform("key", []object{{"type": "keyUp", "value": webDriverKey(held[0])}}))
	}
	return f.call("WebDriver:PerformActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func webDriverKey(name string) string {
	return cmp.Or(map[string]string{
		"Enter": "\ue007", "Shift": "\ue008", "Control": "\ue009", "Home": "\ue011", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015",
	}[name], name)
}

func (f *firefox) pointer(action pointerAction, x, y float64) error {
	button := map[pointerAction][]object{press: {{"type": "pointerDown", "button": 0}}, release: {{"type": "pointerUp", "button": 0}}}
	return f.perform("pointer", slices.Concat([]object{{"type": "pointerMove", "x": x, "y": y}}, button[action]))
}

func (f *firefox) wheel(x, y, delta float64, held ...string) error {
	return f.perform("wheel", []object{{"type": "scroll", "x": int(x + 0.5), "y": int(y + 0.5), "deltaX": 0, "deltaY": int(delta)}}, held...)
}

func (f *firefox) key(key string, held ...string) error {
	return f.perform("key", []object{{"type": "keyDown", "value": webDriverKey(key)}, {"type": "keyUp", "value": webDriverKey(key)}}, held...)
}
