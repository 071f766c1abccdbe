package kernel_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

var engines = []kernel.Engine{kernel.Ixgo, kernel.Yaegi}

func eachEngine(t *testing.T, test func(t *testing.T, engine kernel.Engine)) {
	for _, engine := range engines {
		t.Run(string(engine), func(t *testing.T) { test(t, engine) })
	}
}

// eachPart runs a test on the default engine, and on each part of the engines by itself.
func eachPart(t *testing.T, test func(t *testing.T, engine kernel.Engine)) {
	for _, engine := range []kernel.Engine{kernel.Ixgo, kernel.Interpreted, kernel.Translated, kernel.IxgoAlone, kernel.YaegiAlone} {
		t.Run(string(engine), func(t *testing.T) { test(t, engine) })
	}
}

// eachSession runs a test on a new session of each engine.
func eachSession(t *testing.T, test func(t *testing.T, s *kernel.Session)) {
	eachEngine(t, func(t *testing.T, engine kernel.Engine) { test(t, newSession(t, kernel.Options{Engine: engine})) })
}

func newSession(t testing.TB, options kernel.Options) *kernel.Session {
	s, err := kernel.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Reset)
	return s
}

// run runs cells that must succeed, and returns the text of the last one's value.
func run(t testing.TB, s *kernel.Session, cells ...string) string {
	t.Helper()
	var result kernel.Result
	for _, code := range cells {
		var err error
		if result, err = s.Execute(t.Context(), kernel.Cell{Code: code}); err != nil {
			t.Fatalf("%s\n%s", code, full(err))
		}
	}
	return result.Text
}

// want runs cells that must succeed, and checks the text of the last one's value.
func want(t testing.TB, s *kernel.Session, text string, cells ...string) {
	t.Helper()
	if got := run(t, s, cells...); got != text {
		t.Errorf("%s\ngave %s\nwant %s", cells[len(cells)-1], got, text)
	}
}

// fail runs a cell that must fail with a message that contains a text.
func fail(t testing.TB, s *kernel.Session, code, text string) kernel.Error {
	t.Helper()
	_, err := s.Execute(t.Context(), kernel.Cell{Code: code})
	var e *kernel.Error
	if !errors.As(err, &e) {
		t.Fatalf("%s\ngave error %v, want %s", code, err, text)
	}
	if !strings.Contains(e.Error(), text) {
		t.Errorf("%s\ngave %s\nwant %s", code, full(e), text)
	}
	return *e
}

// full returns an error with its traceback.
func full(err error) string {
	var e *kernel.Error
	if !errors.As(err, &e) {
		return err.Error()
	}
	return strings.Join(append([]string{e.Error()}, e.Traceback...), "\n")
}

// capture returns what f writes to os.Stdout or os.Stderr.
func capture(t testing.TB, stream **os.File, f func()) string {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	text := make(chan []byte)
	go func() {
		defer r.Close()
		all, _ := io.ReadAll(r)
		text <- all
	}()
	func() {
		defer w.Close()
		defer func(old *os.File) { *stream = old }(*stream)
		*stream = w
		f()
	}()
	return string(<-text)
}
