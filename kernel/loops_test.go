package kernel_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/kernel"
)

// The interpreters allocate several times in each step, so a loop that does not has been compiled.
func TestLoopsAreCompiled(t *testing.T) {
	const steps = "100_000"
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, `type Vec struct{ X, Y float64 }
			func (v Vec) Plus(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }
			func (v *Vec) Sum() float64 { return v.X + v.Y }
			func depth(n int) int { if n == 0 { return 0 }; return 1 + depth(n-1) }
			func apply(f func(int) int, n int) int { return f(n) }
			a, grid, counts := gpu.Zeros(gpu.Float32, 2, 3), [][]float32{{1, 2}, {3, 4}}, map[string]int{}
			v, x, z := Vec{}, 0.0, 1i
			var summer interface{ Sum() float64 } = &v
			add := func(i int) { x += float64(i) }`)
		for _, step := range []string{
			`x += math.Sin(float64(i))`, `grid[i&1][1] += grid[0][i&1] / 2`, `v = v.Plus(Vec{1, 2})`, `x += summer.Sum()`, `add(i)`,
			`x += float64(apply(depth, 5))`, `counts["ab"[i&1:]]++`, `z *= cmplx.Conj(z)`, `x += float64(a.Bytes())`,
		} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			run(t, s, "for i := range "+steps+" { "+step+" }")
			runtime.ReadMemStats(&after)
			if count := after.Mallocs - before.Mallocs; count > 50_000 {
				t.Errorf("%s steps of %s allocated %d times", steps, step, count)
			}
		}
	})
}

func TestFailedLoopKeepsItsLinesAndVariables(t *testing.T) {
	eachPart(t, func(t *testing.T, engine kernel.Engine) {
		s := newSession(t, kernel.Options{Engine: engine})
		run(t, s, "func at(xs []int, i int) int {\n\treturn xs[i]\n}\nfunc twice(xs []int, i int) int {\n\tj := i\n\treturn 2 * at(xs, j)\n}",
			"func down(n int) int {\n\tif n == 0 {\n\t\treturn 1 / n\n\t}\n\treturn 1 + down(n-1)\n}\ntype P struct{ next *P }")
		for _, c := range []struct{ code, fault, lines, kept string }{
			{"sum, xs := 0, []int{1, 2, 3}\nfor i := range 9 {\n\tsum++\n\tsum += twice(xs, i)\n}", "index out of range [3] with length 3",
				"cell 1, line 2, in at; cell 1, line 6, in twice; cell 3, line 4", "16"},
			{"for sum = 0; ; sum++ {\n\tif sum == 5 {\n\t\tdown(20)\n\t}\n}", "divide by zero",
				"cell 2, line 3, in down; cell 2, line 5, in down (20 times); cell 5, line 3", "5"},
			{"for p := (&P{&P{}}); ; {\n\tsum++\n\tp = p.next\n}", "nil pointer", "cell 7, line 3", "8"},
			{"for i := range 3 {\n\tsum = len(\n\t\tstrings.Repeat(`a`, 1-i))\n}", "negative Repeat count", "cell 9, line 3", "0"},
			{"func() {\n\tdefer twice(xs, 0)\n\tsum = twice(xs, -1)\n}()", "index out of range [-1]",
				"cell 1, line 2, in at; cell 1, line 6, in twice; cell 11, line 3, in a function literal; cell 11, line 4", "0"},
		} {
			var lines []string
			for _, line := range fail(t, s, c.code, c.fault).Traceback {
				if strings.HasPrefix(line, "cell") {
					lines = append(lines, line)
				}
			}
			if got := strings.Join(lines, "; "); got != c.lines {
				t.Errorf("%s\nfailed at %s\nwant %s", c.code, got, c.lines)
			}
			want(t, s, c.kept, `sum`)
		}
	})
}

// The loop has the old function written out in it, and no call by which to learn of the new one.
func TestRunningLoopSeesARedefinition(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		want(t, s, "2", `func level() int { return 1 }; func outer() int { return level() }`,
			`ch := make(chan int); go func() { ch <- outer(); for outer() == 1 {}; ch <- outer() }(); <-ch`,
			`runtime.GC()`, // which must be able to stop that loop
			`func level() int { return 2 }`, `<-ch`)
	})
}

func TestWrittenOutFunctionLetsGoOfItsArray(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		before := liveHeap()
		want(t, s, "0", `big := make([]byte, 64<<20); func first() int { return int(big[0]) }`, `func outer() int { return first() }`, `outer()`)
		if run(t, s, `big := []int{0}`); liveHeap()-before > 32*megabyte {
			t.Error("the array outlived its variable")
		}
	})
}
