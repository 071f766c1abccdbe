// Package tests tries the whole product as its users meet it: the built program, Jupyter's own tools and a browser.
package tests

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/tools/testenv"
)

// patience bounds any one command. It is long because test machines are busy; no test measures speed.
const patience = 4 * time.Minute

var engines = []string{"ixgo", "yaegi"}

// buildDir holds the program while the tests run.
var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "gopherscope-tests-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	defer stopLab()
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("GOPHERSCOPE_PROGRAM"); path != "" { // on a machine without Go
		return path, nil
	}
	path := filepath.Join(buildDir, "gopherscope")
	cmd := exec.Command("go", "build", "-o", path, "./cmd/gopherscope")
	cmd.Dir = testenv.Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// program returns the path of the built program.
func program(t testing.TB) string {
	t.Helper()
	path, err := build()
	must(t, err)
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A desk is a user's empty folder, with a home and Jupyter settings of its own.
type desk struct {
	testing.TB
	dir string
	env []string
}

func newDesk(t testing.TB) *desk {
	return &desk{t, t.TempDir(), homeEnvironment(t.TempDir())}
}

func homeEnvironment(home string) []string {
	return append(os.Environ(),
		"HOME="+home, "XDG_DATA_HOME=", "JUPYTER_PATH=", "JUPYTER_DATA_DIR="+filepath.Join(home, "data"),
		"JUPYTER_CONFIG_DIR="+filepath.Join(home, "config"), "JUPYTER_RUNTIME_DIR="+filepath.Join(home, "runtime"),
		"JUPYTER_PREFER_ENV_PATH=0", "GOPHERSCOPE_DEVICE=", "PYTHONDONTWRITEBYTECODE=1",
	)
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d *desk) command(path string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(d.Context(), patience)
	d.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = d.dir, d.env, 10*time.Second
	return cmd
}

// An outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	status         int
}

func (d *desk) try(path string, args ...string) outcome {
	d.Helper()
	var stdout, stderr strings.Builder
	cmd := d.command(path, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(d, err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// ok runs a command that must succeed, and returns its standard output.
func (d *desk) ok(path string, args ...string) string {
	d.Helper()
	o := d.try(path, args...)
	if o.status != 0 {
		d.Fatalf("%s %.200q: status %d\n%s%s", filepath.Base(path), args, o.status, o.stdout, o.stderr)
	}
	return o.stdout
}

func (d *desk) gopherscope(args ...string) string {
	d.Helper()
	return d.ok(program(d), args...)
}

// fails runs the program, which must exit with status after one line of error that holds cause.
func (d *desk) fails(status int, cause string, args ...string) {
	d.Helper()
	o := d.try(program(d), args...)
	if o.status != status || strings.Count(o.stderr, "\n") != 1 || !strings.Contains(o.stderr, cause) {
		d.Errorf("%q: status %d, and on standard error:\n%swant status %d, and one line with %q", args, o.status, o.stderr, status, cause)
	}
}

func (d *desk) python(args ...string) {
	d.Helper()
	d.ok(testenv.Tool(d, "python"), args...)
}

func (d *desk) write(name, text string) {
	d.Helper()
	must(d, os.MkdirAll(filepath.Dir(d.path(name)), 0o777))
	must(d, os.WriteFile(d.path(name), []byte(text), 0o666))
}

func (d *desk) read(name string) string {
	d.Helper()
	text, err := os.ReadFile(d.path(name))
	must(d, err)
	return string(text)
}

func (d *desk) exists(name string) bool {
	_, err := os.Stat(d.path(name))
	return err == nil
}

func (d *desk) readJSON(name string, v any) {
	d.Helper()
	must(d, json.Unmarshal([]byte(d.read(name)), v))
}

// await returns once done is true.
func (d *desk) await(what string, done func() bool) {
	d.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience/2 {
			d.Fatal("gave up waiting for " + what)
		}
	}
}

// contains checks that text holds each of parts.
func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

// onEachEngine runs a test once for each engine, at a desk where that engine's kernel is installed.
func onEachEngine(t *testing.T, test func(d *desk, engine string)) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.gopherscope("install", "--engine", engine)
			test(d, engine)
		})
	}
}
