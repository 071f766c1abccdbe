package kernel_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopherscope/gopherscope/kernel"
)

func TestNothingKillsTheKernel(t *testing.T) {
	cases := [][2]string{
		{`go panic("stray"); select {}`, "panic: stray"},
		{`var wg sync.WaitGroup; wg.Add(1); go func() { defer wg.Done(); var p *int; *p = 1 }(); wg.Wait()`, "nil pointer"},
		{`var wg sync.WaitGroup; wg.Go(func() { panic("worker") }); wg.Wait()`, "panic: worker"},
		{`func work() { panic("named") }; time.AfterFunc(0, work); time.Sleep(time.Hour)`, "panic: named"},
		{`var f func(); go f(); select {}`, "nil pointer"},
		{`go strings.Repeat("a", -1); select {}`, "negative Repeat count"},
		{`optimize.Minimize(optimize.Problem{Func: func([]float64) float64 { panic("objective") }}, []float64{1}, nil, nil)`, "panic: objective"},
		{`type R struct{}; func (R) Read([]byte) (int, error) { panic("reader") }; c := exec.CommandContext(ctx, "cat"); c.Stdin = R{}; c.Run()`, "panic: reader"},
		{`next, _ := iter.Pull(func(func(int) bool) { panic("sequence") }); next()`, "panic: sequence"},
		{`type Bad struct{}; func (Bad) Error() string { for {} }; panic(Bad{})`, "panic: a value of type main.Bad"},
		{`panic(nil)`, "panic called with nil argument"},
		{`os.Exit(0)`, "exit: os.Exit(0)"},
		{`syscall.Exit(3)`, "exit: syscall.Exit(3)"},
		{`exit := os.Exit; defer func() { recover(); kept = 0 }(); exit(2)`, "exit: os.Exit(2)"},
		{`go os.Exit(1); for {}`, "exit: os.Exit(1)"},
		{`log.New(io.Discard, "", 0).Fatalf("no %s", "file")`, "exit: log.Fatal was called: no file"},
		{`var l interface{ Fatal(...any) } = log.New(io.Discard, "", 0); l.Fatal("hidden")`, "exit: log.Fatal was called: hidden"},
		{`log.SetOutput(io.Discard); defer log.SetOutput(os.Stderr); func() { defer log.SetOutput(os.Stderr); log.Fatalln("last") }()`, "exit: log.Fatal"},
		{`set := flag.NewFlagSet("", flag.ExitOnError); set.SetOutput(io.Discard); set.Parse([]string{"-x"})`, "exit: flag provided but not defined"},
		{`runtime.Goexit()`, "exit: runtime.Goexit"},
		{`var mu sync.Mutex; mu.Unlock()`, "unlock of unlocked mutex"},
		{`var rw sync.RWMutex; defer rw.RUnlock()`, "RUnlock of unlocked RWMutex"},
		{`sync.NewCond(new(sync.Mutex)).Wait()`, "mutex is not locked"},
		{`n := 1 << 42; _ = make([]float32, n)`, "out of memory"},
		{`_ = make([]float32, 1<<42)`, "out of memory"},
		{`var huge [1 << 44]byte`, "out of memory"},
		{`cycle := map[int]any{}; cycle[0] = []any{cycle}; fmt.Println(cycle)`, "contains itself"},
		{`gpu.Zeros(gpu.Uint8, 2).Reshape(3)`, "panic: gpu"},
	}
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, `kept := 7`)
		for _, c := range cases {
			fail(t, s, c[0], c[1])
			want(t, s, "7", `kept`)
		}
		run(t, s, `type Broken struct{}; func (Broken) String() string { panic("shown") }; broken := Broken{}`)
		broken := slices.DeleteFunc(s.Variables(), func(v kernel.Variable) bool { return v.Name != "broken" })
		if text := fmt.Sprint(broken); !strings.Contains(text, "PANIC=String method: shown") {
			t.Errorf("a method that panics outside a cell gave %.300s", text)
		}
		want(t, s, "4000", `counts := map[int]int{}
			var group sync.WaitGroup
			for w := range 4 {
				group.Go(func() { for i := range 1000 { counts[1000*w+i] = counts[i] } })
			}
			group.Wait()
			len(counts)`)
	})
}

func TestRunawayRecursion(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		want(t, s, "20000", `func depth(n int) int { if n == 0 { return 0 }; return 1 + depth(n-1) }`, `depth(20000)`)
		for _, code := range []string{
			`var f func(); f = func() { defer func() { recover() }(); f() }; go f(); select {}`,
			`type S int; func (s S) String() string { return fmt.Sprint(s) }; _ = fmt.Sprint(S(1))`,
		} {
			if e := fail(t, s, code, "stack overflow"); len(e.Traceback) > 70 {
				t.Errorf("the traceback has %d lines", len(e.Traceback))
			}
		}
	})
}

// interrupt runs a cell until it reaches the word HERE, or else its start, and interrupts it.
func interrupt(t *testing.T, s *kernel.Session, code string) {
	t.Helper()
	if !strings.Contains(code, "HERE") {
		code = "HERE; " + code
	}
	started := make(chan struct{})
	ctx, cancel := context.WithCancel(context.WithValue(t.Context(), os.ModeDir, started))
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := s.Execute(ctx, kernel.Cell{Code: strings.Replace(code, "HERE", "close(ctx.Value(os.ModeDir).(chan struct{}))", 1)})
		done <- err
	}()
	select {
	case <-started:
	case err := <-done:
		t.Fatalf("%s\nended with %v", code, err)
	}
	time.Sleep(20 * time.Millisecond) // to get into the loop or the call; the cell must stop wherever it is
	cancel()
	var e *kernel.Error
	if err := <-done; !errors.As(err, &e) || e.Name != "interrupted" || !errors.Is(err, context.Canceled) {
		t.Errorf("%s\nended with %v", code, err)
	}
}

func TestInterrupt(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, `spin := func() { for {} }; func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
			ch := make(chan int)
			var mu sync.Mutex
			var wg sync.WaitGroup
			var steps atomic.Int64
			cleaned, resumed := false, false
			chest, _ := phantom.Chest(phantom.ChestOptions{Size: 32, Noise: 20})`)
		for _, code := range []string{
			`for {}`, `spin()`, `again: goto again`, `fib(100)`, `for range 1 << 62 {}`, `select {}`, `<-ch`, `ch <- 1`, `for range ch {}`,
			`time.Sleep(time.Hour)`, `<-ctx.Done()`, `sort.Slice(make([]int, 2), func(int, int) bool { spin(); return true })`,
			`for range func(yield func() bool) { for yield() {} } {}`,
			`for { func() { defer func() { recover() }(); spin() }() }`, `defer spin(); spin()`,
			`levelset.Segment(ctx, chest, levelset.Options{Iterations: 1e9})`,
			`levelset.Segment(context.Background(), chest, levelset.Options{Iterations: 1e9})`,
			`go func() { steps.Add(1); HERE; for { steps.Add(1) } }(); spin()`,
			`mu.Lock(); defer func() { mu.Unlock(); cleaned = true }(); HERE; spin()`,
			`wg.Add(1); HERE; wg.Wait(); resumed = true`,
			`mu.Lock(); HERE; mu.Lock(); resumed = true`,
		} {
			interrupt(t, s, code)
		}
		// The deferred call ran, the goroutine has stopped, and nothing abandoned takes a value, a lock or a step.
		want(t, s, "true true false true 5", `wg.Done(); mu.Unlock(); before := steps.Load()
			go func() { ch <- 5 }()
			time.Sleep(50 * time.Millisecond)
			mu.Lock()
			fmt.Sprint(cleaned, before > 0, resumed, before == steps.Load(), <-ch)`)
	})
}

func TestGoroutinesOutliveTheirCell(t *testing.T) {
	eachSession(t, func(t *testing.T, s *kernel.Session) {
		run(t, s, "in, out := make(chan int), make(chan int)\ngo func() {\n\tdefer close(out)\n\tfor v := range in {\n\t\tif ctx.Err() == nil { out <- 10 / v }\n\t}\n}()")
		fail(t, s, `panic("unrelated")`, "unrelated")
		interrupt(t, s, `for {}`)
		want(t, s, "5", `in <- 2; <-out`)

		// Its panic is reported, and does not fail the cell that happens to be running.
		defer func(old *os.File) { os.Stderr = old }(os.Stderr)
		run(t, s, `r, w, _ := os.Pipe(); os.Stderr = w; defer r.Close(); defer w.Close()
			in <- 0
			text := make([]byte, 1000)
			r.Read(text)`)
		want(t, s, "true", `bytes.Contains(text, []byte("integer divide by zero\ncell 1, line 5"))`)

		result, err := s.Execute(t.Context(), kernel.Cell{Code: `stopped := make(chan int); go func() { defer close(stopped); stopped <- 1; for {} }(); <-stopped; stopped`})
		if err != nil {
			t.Fatal(err)
		}
		s.Reset()
		<-result.Values[0].(chan int)
	})
}
