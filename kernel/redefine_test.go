package kernel_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

// Each script is some cells and what they give: the text of a value, or "!" and a part of an error.
var scripts = map[string][][2]string{
	"old values gain a method": {
		{`type Um float64; one := Um(1); list := []any{one, &one, []Um{2}}; keys := map[any]any{one: one}; box := func() any { return one }`, ``},
		{`is := func(v any) bool { _, ok := v.(Um); return ok }; waiting := make(chan any, 1); waiting <- one`, ``},
		{`func (u Um) String() string { return fmt.Sprint(float64(u), "um") }`, ``},
		{`fmt.Sprint(one, list, keys, box())`, `1um [1um 1um [2um]] map[1um:1um] 1um`},
		{`fmt.Sprint(list[0] == one, keys[one] == one, is(one), (<-waiting).(fmt.Stringer))`, `true true true 1um`},
	},
	"old errors and closures gain a method": {
		{`type E struct{}; func (E) Error() string { return "e" }; type In int; type Out struct{ I In }`, ``},
		{`wrapped, text := errors.Join(fmt.Errorf("%w", E{})), func() string { return fmt.Sprint(Out{1}) }`, ``},
		{`func (E) Timeout() bool { return true }; func (In) String() string { return "in" }`, ``},
		{`fmt.Sprint(errors.Is(wrapped, E{}), text())`, `true{in}`},
	},
	"a goroutine calls a function while it is redefined": {
		{`func step() int { return 1 }; seen := make(chan int); go func() { for step() < 3 {}; seen <- step() }()`, ``},
		{`func step() int { return 2 }`, ``},
		{`func step() int { return 3 }`, ``},
		{`<-seen`, `3`},
	},
	"old values follow a method": {
		{`type Shape interface{ Area() int }; type Box struct{ W int }; func (b Box) Area() int { return b.W }`, ``},
		{`type Tall struct{ Box }; shapes := []Shape{Box{3}, &Tall{Box{4}}}; area := Box{5}.Area`, ``},
		{`func (b Box) Area() int { return b.W * b.W }`, ``},
		{`fmt.Sprint(shapes[0].Area(), shapes[1].Area(), area())`, `9 16 25`},
		{`func (t Tall) Area() int { return -1 }`, ``},
		{`shapes[1].Area()`, `-1`},
		{`func (b *Box) Area() string { return "other" }`, ``},
		{`shapes[0].Area()`, `!run the cell that made that value again`},
		{`(&Box{}).Area()`, `other`},
	},
	"a promoted method takes the place of a dropped one": {
		{`label := "own"; type T struct{ time.Duration }; func (T) String() string { return label }; t := T{5}`, ``},
		{`label := 1`, ``},
		{`t`, `5ns`},
	},
	"a type's fields change": {
		{`type P struct{ A int }; func (p P) Get() int { return p.A }; type Q []P; func sum(q Q) int { return q[0].A }`, ``},
		{`p, q, n := P{1}, Q{{2}}, 3; var held any = p`, ``},
		{`type P struct{ A, B int }; p`, `!undefined: p (this cell would drop it: its type P has changed)`},
		{`p`, `{1}`},
		{`type P struct{ B, A int }`, ``},
		{`q`, `!undefined: q`},
		{`fmt.Sprint(n, P{1, 2}.Get(), sum(Q{{3, 4}}), held)`, `3 2 4 {1}`},
	},
	"a function follows a variable's type and a constant": {
		{`const N = 2; x := 1; func show() string { return fmt.Sprint(x, N) }; func twice() int { return x * N }; func outer() int { return twice() }`, ``},
		{`const N = 3`, ``},
		{`outer()`, `3`},
		{`x := "a"`, ``},
		{`show()`, `a3`},
		{`outer()`, `!undefined: outer`},
	},
	"one constant of a group": {
		{`const (A = iota; B; C; D = B * 10)`, ``},
		{`const B = 7`, ``},
		{`A := A + 5`, ``},
		{`fmt.Sprint(A, B, C, D)`, `5 7 2 70`},
	},
	"a closure keeps a variable that changes type": {
		{`n := 3; get := func() int { return n }; p := &n`, ``},
		{`n := "three"`, ``},
		{`fmt.Sprint(get(), *p, n)`, `3 3three`},
	},
	"a closure calls what has changed": {
		{`func f(v int) int { return v }; func pick[T any](a, b T) T { return a }; type G[T any] struct{ v T }; func (g G[T]) String() string { return "old" }`, ``},
		{`c, value, generic := func() int { return f(1) }, f, func() int { return pick(1, 2) }; var g any = G[int]{}`, ``},
		{`func f(v int) int { return -v }; func pick[T any](a, b T) T { return b }; func (g G[T]) String() string { return "new" }`, ``},
		{`fmt.Sprint(c(), value(2), generic(), g)`, `-1 -2 2 new`},
		{`func f(s string) {}`, ``},
		{`c()`, `!function f has been dropped or changed`},
	},
	"a variable takes a function's name": {
		{`func area() int { return 4 }`, ``},
		{`area := area()`, ``},
		{`area`, `4`},
		{`func area() int { return 5 }`, ``},
		{`area()`, `5`},
		{`func twin() {}; twin := 1`, `!redeclared`},
	},
	"a cell that stops early defines only what it reached": {
		{`a, b := 1, 2; func next() int { return b + 1 }; func c() int { return 3 }`, ``},
		{`a := "one"; panic("stop"); b := "two"; c := 0; d := 4`, `!stop`},
		{`fmt.Sprint(a, b, next(), c())`, `one2 3 3`},
		{`d`, `!undefined: d`},
		{`func useE() int { return e }; if a != "" { return }; e := 5`, ``},
		{`useE()`, `!undefined: useE`},
	},
	"variables of types that have no name": {
		{`type K struct{ ID int }; a := struct{ K; *bytes.Buffer; n []struct{ k K "tag" } }{K: K{1}}`, ``},
		{`var p atomic.Pointer[K]; seq := slices.Values([]K{{2}}); f := func(...K) <-chan K { return nil }; var i []interface{ M(K) }`, ``},
		{`func (k K) M(K) {}`, ``},
		{`p.Store(&a.K); i = append(i, K{3}); a.n = append(a.n, struct{ k K "tag" }{})`, ``},
		{`fmt.Sprint(p.Load().ID, slices.Collect(seq), f() == nil, i, a.n)`, `1 [{2}] true [{3}] [{{0}}]`},
	},
	"recover in another cell's function": {
		{`var caught any; func rescue() { caught = recover() }; literal := func() { caught = recover() }; func boom(v int) { panic(v) }`, ``},
		{`func() { defer rescue(); boom(1) }(); caught`, `1`},
		{`defer literal(); boom(2)`, ``},
		{`caught`, `2`},
	},
	"a length taken from a variable": {
		{`names := [...]string{"a"}; const n = len(names); var counts [n]int; counts`, `[0]`},
		{`names := [...]string{"a", "b"}; const n = len(names); var counts [n]int; counts`, `[0 0]`},
	},
	"a method declared through an alias": {
		{`func (A) M() int { return 1 }; type A = T; type T struct{}`, ``},
		{`type A = int`, ``},
		{`T{}.M()`, `1`},
	},
	"variables in any order": {
		{`var area = side * side; var side = half() * 2; func half() int { return unit }; var unit = 3`, ``},
		{`var area = area + 1; var other = area`, ``},
		{`other`, `37`},
	},
	"a generic type gains a method": {
		{`type Stack[T any] struct{ items []T }; func (s *Stack[T]) Push(v T) { s.items = append(s.items, v) }`, ``},
		{`s := &Stack[string]{}; s.Push("a"); var held any = Stack[int]{}`, ``},
		{`func (s Stack[T]) String() string { return fmt.Sprint("stack of ", len(s.items)) }`, ``},
		{`s.Push("b"); fmt.Sprint(s, held)`, `stack of 2 stack of 0`},
	},
	"main and init": {
		{`runs := 0; func main() { runs++ }`, ``},
		{`func main() { runs += 10 }; main()`, ``},
		{`func init() { runs += 100 }; func init() { runs *= 2 }; runs`, `222`},
	},
	"names that hide predeclared ones": {
		{`func longest(a, b string) int { return max(len(a), len(b)) }`, ``},
		{`limit := 1; func clamp(v int) int { return max(v, int(limit)) }`, ``},
		{`len, max, string, error, limit := 1, 2, "s", []int{3}, 4.0; clamp(max)`, `4`},
		{`fmt.Sprint(len+max, string, error, longest("a", "bcd"))`, `3s[3] 3`},
	},
	"text as editors save it": {
		{"\ufeffimport \"strings\"\r\n\r\nfunc up(s string) string {\r\n\treturn strings.ToUpper(s)\r\n}\r\nup(`µ`)\r\n", `Μ`},
		{"", ``},
		{"x := \x00", `!syntax error`},
		{"func f()", `!missing function body`},
	},
}

func TestRedefinition(t *testing.T) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			eachSession(t, func(t *testing.T, s *kernel.Session) {
				for _, step := range script {
					if text, fails := strings.CutPrefix(step[1], "!"); fails {
						fail(t, s, step[0], text)
					} else {
						want(t, s, text, step[0])
					}
				}
			})
		})
	}
}

func TestNoticesNameWhatIsDropped(t *testing.T) {
	s := newSession(t, kernel.Options{})
	run(t, s, "type P struct{ A int }\nfunc (p P) Get() int { return p.A }\np, again := P{}, P{}")
	result, err := s.Execute(t.Context(), kernel.Cell{Code: `type P struct{ B int }; again := P{}`})
	notices := "dropped P.Get: it no longer compiles (cell 1, line 2: p.A undefined (type P has no field or method A))\ndropped p: its type P has changed"
	if got := strings.Join(result.Notices, "\n"); err != nil || got != notices {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOwnPackages(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine kernel.Engine) {
		dir := filepath.Join(t.TempDir(), "a [b]")
		write := func(name, text string) {
			path := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		write("go.mod", "module example.org/lab\n")
		write("units/units.go", "package units\n\nvar Loads int\n\nfunc init() { Loads++ }\n\nconst Scale = 2")
		write("tools/tools_test.go", "package tools\n\nthis is not read")
		write("tools/generic.go", "package tools\n\nfunc Each[T any](v T) []T { calls++; return []T{v, v} }")
		const tools = `package tools
			import ("fmt"; "slices"; "example.org/lab/units"; "github.com/gopherscope/gopherscope/gpu")
			var calls = start()
			func start() int { return 10 * units.Scale }
			type Blob struct{ size int }
			func (b Blob) String() string { return fmt.Sprint("blob ", b.size) }
			// New returns a blob.
			func New(sizes ...int) Blob { defer func() { calls++ }(); return Blob{slices.Max(sizes)} }
			func Calls() int { return calls }
			func Total(a *gpu.Array) float64 { return a.Sum().Item() }`
		write("tools/tools.go", tools)
		write("broken/broken.go", "package broken\n\nfunc F() int {\n}")
		write("cycle/cycle.go", "package cycle\n\nimport _ \"example.org/lab/cycle\"")
		write("vendor/github.com/some/module/m.go", "package module\n\nconst Name = `vendored`")

		s := newSession(t, kernel.Options{Engine: engine, Dir: dir})
		want(t, s, "[blob 3 blob 3]", `import "./tools"`, `b := tools.New(1, 3); func calls() int { return tools.Calls() }`, `tools.Each(b)`)
		want(t, s, "22 1 3", `import ("tools"; "example.org/lab/units")`, `fmt.Sprint(calls(), units.Loads, tools.Total(gpu.FromSlice([]uint8{1, 2}, 2)))`)
		want(t, s, "vendored", `import "github.com/some/module"; module.Name`)
		if help, _ := s.Describe(at(`tools.New|`)); help.Doc != "New returns a blob." {
			t.Errorf("help is %+v", help)
		}
		fail(t, s, `b.size`, "unexported")
		if e := fail(t, s, `tools.New()`, "empty list"); e.Traceback[0] != filepath.Join("tools", "tools.go")+", line 8, in New" {
			t.Errorf("got %s", full(&e))
		}
		if e := fail(t, s, `import "./broken"`, "missing return"); !strings.HasSuffix(e.Traceback[0], "broken.go, line 4") {
			t.Errorf("got %s", full(&e))
		}
		fail(t, s, `import "./cycle"`, "import cycle")
		fail(t, s, `import "./absent"`, "no such folder")

		// Importing a package again reads its changes.
		write("tools/tools.go", strings.Replace(tools, "10 *", "100 *", 1))
		want(t, s, "200 1", `import "./tools"`, `fmt.Sprint(calls(), units.Loads)`)
		fail(t, s, `b`, "undefined: b")
	})
}

func TestYaegiRefusesByName(t *testing.T) {
	const code = `b := []byte("ab"); unsafe.String(&b[0], 2)`
	want(t, newSession(t, kernel.Options{Engine: kernel.Ixgo}), "ab", code)
	s := newSession(t, kernel.Options{Engine: kernel.Yaegi})
	fail(t, s, code, "unsupported: the yaegi engine cannot run this cell: it has no unsafe.String; use --engine ixgo")
	fail(t, s, `b`, "undefined: b")
}
