package kernel_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/kernel"
)

func TestUnknownEngine(t *testing.T) {
	if _, err := kernel.New(kernel.Options{Engine: "gomacro"}); err == nil || !strings.Contains(err.Error(), "use ixgo or yaegi") {
		t.Errorf("got %v", err)
	}
}

func TestLastExpression(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		for _, c := range [][2]string{
			{`1 + 1`, `2`},
			{`x := 2.5; x * 2 // doubled`, `5`},
			{`x;`, ``},
			{`x = 3`, ``},
			{`fmt.Sprint("a")`, `a`},
			{`fmt.Print("")`, ``},
			{`os.Stdout.WriteString("")`, ``},
			{`strconv.Atoi("12")`, `12`},
			{`math.Modf(1.5)`, `1 0.5`},
			{`json.Unmarshal([]byte("1"), &x)`, ``},
			{`&struct{ A, b int }{1, 2}`, `&{1 2}`},
			{`map[int]time.Duration{10: time.Second, 9: 0}`, `map[9:0s 10:1s]`},
			{`make([]int8, 1e6)`, `[0 0 0 0 0 0 0 0 0 0 ... 0 0 0 0 0 0 0 0 0 0] (1000000 items)`},
			{`type E struct{}; func (*E) Error() string { return "e" }; var e *E; e`, ``},
		} {
			want(t, s, c[1], c[0])
		}
		for _, code := range []string{`strings.Repeat("é", 1e6)`, `loop := []any{1, 2}; loop[0], loop[1] = loop, loop; loop`} {
			if text := run(t, s, code); len(text) > 11_000 || !strings.Contains(text, "...") {
				t.Errorf("%s is shown in %d bytes", code, len(text))
			}
		}
		fail(t, s, `strconv.Atoi("x")`, `error: strconv.Atoi: parsing "x": invalid syntax`)
		fail(t, s, `err := errors.New("kept"); err`, `error: kept`)
		fail(t, s, "x + 1\nx", `is not used`)
	})
}

func TestAutomaticImports(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		want(t, s, "true", `rand.Intn(1) == 0`)
		want(t, s, "76", `rand.New(rand.NewPCG(1, 2)).IntN(100)`)
		want(t, s, "2", `stat.Mean([]float64{1, 3}, nil)`)
		want(t, s, "-2", `math.Round(mat.Det(mat.NewDense(2, 2, []float64{1, 2, 3, 4})))`)
		want(t, s, "2", `import . "math"`, `func root(x float64) float64 { return Sqrt(x) }`, `root(4)`)
		want(t, s, "AB", `import s "strings"`, `s.ToUpper("ab")`)

		// A variable may hide a package, and its cell can still be run again.
		cell := "volume := volume.New(gpu.Zeros(gpu.Uint8, 2, 3, 4))\nfunc size(v *volume.Volume) int { return v.Data.Len() }\nsize(volume)"
		want(t, s, "24", cell, cell, cell)
		want(t, s, "a/b", `path := "a"`, `path.Join(path, "b")`)
		want(t, s, "3", `max := max(1, 3); max`)

		// A function keeps the package that it was written for.
		want(t, s, "0", `n := int64(1); func pick() int64 { return rand.Int63n(int64(n)) }`, `import "crypto/rand"`, `n := 1`, `pick()`)

		want(t, s, "true", `errors.Is(syscall.ENOENT, fs.ErrNotExist) && syscall.Getpid() == os.Getpid()`)

		fail(t, s, `strings.ToUper("a")`, "did you mean strings.ToUpper?")
		fail(t, s, `import "github.com/some/module"`, "vendor/github.com/some/module")
		fail(t, s, `import "json"`, `did you mean "encoding/json"?`)
		fail(t, s, `import "C"`, "cgo")
		fail(t, s, `weak.Make(new(int))`, "generic")
	})
}

func TestErrorsOfOurFunctionsAreRaised(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		t.Chdir(t.TempDir())
		want(t, s, "8", `volume.Write("v.nii", volume.New(gpu.Zeros(gpu.Uint8, 2, 2, 2)))
			v := volume.Read("v.nii")
			v.Data.Len()`)
		for _, code := range []string{
			`v := volume.Read("absent.nii")`,
			`var w = volume.Read("absent.nii")`,
			`v = volume.Read("absent.nii")`,
			`volume.Read("absent.nii")`,
			`volume.Read("absent.nii"); v = nil`,
			`volume.Read("absent.nii").Data.Len()`,
			`volume.Write("w.nii", volume.Read("absent.nii")); v = nil`,
			`volume.Write("absent/w.nii", v); v = nil`,
			`defer volume.Write("absent/w.nii", v)`,
			`func() *volume.Volume { return volume.Read("absent.nii") }()`,
			`func(*volume.Volume) {}(volume.Read("absent.nii"))`,
			`[]*volume.Volume{(volume.Read("absent.nii"))}`,
		} {
			if e := fail(t, s, code, "absent"); e.Name != "error" || !strings.Contains(e.Traceback[0], "line 1") {
				t.Errorf("%s\ngave %s", code, full(&e))
			}
		}
		if e := fail(t, s, `volume.Read("absent.nii")`, ""); !errors.Is(&e, fs.ErrNotExist) {
			t.Errorf("%v does not wrap the error raised", e)
		}
		want(t, s, "8", `v.Data.Len()`)

		// Where Go leaves a place for the error, it goes there.
		want(t, s, "true", `_, err := volume.Read("absent.nii"); err != nil`)
		want(t, s, "true", `w, _ := volume.Read("absent.nii"); w == nil`)
		want(t, s, "1", `_ = volume.Write("absent/w.nii", v); 1`)
		want(t, s, "true", `func read() (*volume.Volume, error) { return volume.Read("absent.nii") }`, `_, err = read(); err != nil`)
		want(t, s, "true", `func(_ *volume.Volume, err error) bool { return err != nil }(volume.Read("absent.nii"))`)
		want(t, s, "true", `func try() (ok bool) {
			defer func() { ok = errors.Is(recover().(error), fs.ErrNotExist) }()
			volume.Read("absent.nii")
			return false
		}
		try()`)

		fail(t, s, `defer volume.Write("absent/w.nii", v); panic("the first fault")`, "the first fault")

		// Other packages keep Go's rules.
		want(t, s, "1", `os.Remove("absent"); 1`)
		fail(t, s, `text := os.ReadFile("v.nii")`, "assignment mismatch")
	})
}

func TestErrorsShowTheirLines(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		check := func(code string, lines ...string) {
			t.Helper()
			e := fail(t, s, code, "")
			if got := full(&e); got != strings.Join(lines, "\n") {
				t.Errorf("%s\ngave\n%s\nwant\n%s", code, got, strings.Join(lines, "\n"))
			}
		}
		check("x := 1\nif x > 0 {\n\té := x + nope\n}",
			"compile error: undefined: nope", "cell 1, line 3", "    é := x + nope", "             ^")
		check("func f() {\n\tx := (1 +\n",
			"compile error: syntax error: this ( is never closed", "cell 2, line 2", "    x := (1 +", "         ^")
		check("x := 1 }", "compile error: syntax error: unexpected }", "cell 3, line 1", "    x := 1 }", "           ^")
		run(t, s, "type T []int\n\nfunc (t T) at(i int) int {\n\tdefer func() {}()\n\treturn t[i]\n}")
		check("xs := []int{2, 1}\nslices.SortFunc(xs, func(a, b int) int {\n\treturn T(xs).at(5)\n})",
			"panic: runtime error: index out of range [5] with length 2",
			"cell 4, line 5, in T.at", "    return t[i]",
			"cell 5, line 3, in a function literal", "    return T(xs).at(5)",
			"cell 5, line 2", "    slices.SortFunc(xs, func(a, b int) int {")
		check("\ngpu.Zeros(gpu.Uint8, 1).Free()\nstrings.Repeat(\"a\", -1)",
			"panic: strings: negative Repeat count", "cell 6, line 3", `    strings.Repeat("a", -1)`)
	})
}

func TestContext(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, `func value() any { return ctx.Value(os.ModeDir) }`, `first := ctx`)
		ctx, cancel := context.WithCancel(context.WithValue(t.Context(), os.ModeDir, "from the caller"))
		result, err := s.Execute(ctx, kernel.Cell{Code: `second := ctx; value()`})
		if cancel(); err != nil || result.Text != "from the caller" {
			t.Errorf("got %q, %v", result.Text, err)
		}
		want(t, s, "true", `first.Err() == nil && second.Err() == nil`) // goroutines may go on using them
		want(t, s, "own", `ctx := context.WithValue(ctx, os.ModeDir, "own")`, `value()`)
	})
}

func TestShowRunsUnderTheGuards(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, `type Page bool; func (p Page) HTML() string { for p {}; return "<b>" }`)
		var html string
		show := func(values []any) { html = values[0].(interface{ HTML() string }).HTML() }
		if _, err := s.Execute(t.Context(), kernel.Cell{Code: `Page(false)`, Show: show}); err != nil || html != "<b>" {
			t.Errorf("got %q, %v", html, err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := s.Execute(ctx, kernel.Cell{Code: `Page(true)`, Show: show}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestElapsedIncludesTheWait(t *testing.T) {
	const queued = 20 * time.Millisecond
	result, err := newSession(t, kernel.Options{}).Execute(t.Context(), kernel.Cell{Code: `1`, Wait: func() { time.Sleep(queued) }})
	if err != nil || result.Elapsed < queued {
		t.Errorf("got %v, %v", result.Elapsed, err)
	}
}

func TestParameters(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, `input, classes, quick, sigma := "", 3, false, float32(1)
			var source [3]float64
			var names []string
			var boxes [][]int
			var level uint8
			wait, dtype, hook := time.Second, gpu.Uint8, func() {}
			func twice() int { return 2 * classes }`)
		for _, c := range [][3]string{
			{"input", " a,b.nii", " a,b.nii"}, {"classes", "010", "10"}, {"classes", "1e3", "1000"}, {"quick", "True", "true"},
			{"sigma", "0.1", "0.1"}, {"source", "1, 2.5,0", "[1 2.5 0]"}, {"source", "[1,2,3]", "[1 2 3]"}, {"names", "a,b", "[a b]"},
			{"names", "", "[]"}, {"boxes", "[1,2],[3]", "[[1 2] [3]]"}, {"boxes", "[[1,2]]", "[[1 2]]"}, {"wait", "2m", "2m0s"},
			{"dtype", "Float32", "float32"}, {"level", "0xff", "255"},
		} {
			if err := s.Set(c[0], c[1]); err != nil {
				t.Error(err)
			}
			want(t, s, c[2], c[0])
		}
		for _, c := range [][3]string{
			{"clases", "1", "did you mean classes?"}, {"classes", "2.5", `parameter classes (int): want a whole number, have "2.5"`},
			{"level", "256", "out of range"}, {"level", "-1", "from 0"}, {"source", "1,2", "want 3 items"}, {"source", "1,x,3", "item 2"},
			{"quick", "maybe", "true or false"}, {"hook", "f", "only numbers"},
		} {
			if err := s.Set(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
				t.Errorf("%s=%s gave %v, want %s", c[0], c[1], err, c[2])
			}
		}
		if err := s.SetList("names", []string{"a,b", "c"}); err != nil {
			t.Error(err)
		}
		want(t, s, "2000 2 [1 2 3]", `fmt.Sprint(twice(), len(names), source)`)
	})
}

func TestVariablesAndReset(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, `type P struct{}; b, a := []*P(nil), time.Second; const c = 1; _ = ctx`)
		got := s.Variables()
		if len(got) != 2 || got[0] != (kernel.Variable{Name: "a", Type: "time.Duration", Value: time.Second}) || got[1].Type != "[]*P" {
			t.Errorf("got %v", got)
		}
		s.Reset()
		fail(t, s, `a`, "undefined: a")
	})
}

func TestParse(t *testing.T) {
	names, err := kernel.Parse("a, _ := 1, 2\nvar (b int; c = nope)\nfor i := range 3 {}\nfunc f() {}")
	if err != nil || !slices.Equal(names, []string{"a", "b", "c"}) {
		t.Errorf("got %v, %v", names, err)
	}
	if _, err := kernel.Parse("a := )"); err == nil {
		t.Error("a syntax error was accepted")
	}
	for code, unfinished := range map[string]bool{
		"": false, "x := 1": false, "x := 1 +": true, "f(": true, "for {\n": true, "s := `a": true, "/* a": true, "s := \"a": false, ")": false,
	} {
		if kernel.Unfinished(code) != unfinished {
			t.Errorf("Unfinished(%q) is %v", code, !unfinished)
		}
	}
}
