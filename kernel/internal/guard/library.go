package guard

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"iter"
	"log"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/visualfc/gid"
)

// Replacement returns the stand-in for a function of the Go library that would end the process, outlast an interrupt
// or show the interpreter's frames, or else nil. The name is as [go/types.Func.FullName] gives it.
func Replacement(name string) any { return replacements[name] }

var replacements = map[string]any{
	"os.Exit":        func(code int) { Fail(Exited, fmt.Sprintf("os.Exit(%d) was called", code)) },
	"syscall.Exit":   func(code int) { Fail(Exited, fmt.Sprintf("syscall.Exit(%d) was called", code)) },
	"runtime.Goexit": func() { panic(abort{quiet: true}) },
	"runtime.Caller": caller,
	"time.Sleep":     sleep,
	"iter.pull":      pull,

	"log.Fatal":             func(v ...any) { fatal(log.Default(), fmt.Sprint(v...)) },
	"log.Fatalf":            func(format string, v ...any) { fatal(log.Default(), fmt.Sprintf(format, v...)) },
	"log.Fatalln":           func(v ...any) { fatal(log.Default(), fmt.Sprintln(v...)) },
	"(*log.Logger).Fatal":   func(l *log.Logger, v ...any) { fatal(l, fmt.Sprint(v...)) },
	"(*log.Logger).Fatalf":  func(l *log.Logger, format string, v ...any) { fatal(l, fmt.Sprintf(format, v...)) },
	"(*log.Logger).Fatalln": func(l *log.Logger, v ...any) { fatal(l, fmt.Sprintln(v...)) },

	"flag.Parse":            func() { _ = parseFlags(flag.CommandLine, nil) }, // the process's arguments are not the cell's
	"(*flag.FlagSet).Parse": parseFlags,

	"strings.Repeat": func(s string, n int) string { Afford(n, uintptr(len(s))); return strings.Repeat(s, n) },
	"bytes.Repeat":   func(b []byte, n int) []byte { Afford(n, uintptr(len(b))); return bytes.Repeat(b, n) },
	"(*strings.Builder).WriteString": func(b *strings.Builder, s string) (int, error) {
		AffordGrowth(b.Len(), b.Cap(), len(s), 1)
		return b.WriteString(s)
	},
	"(*bytes.Buffer).WriteString": func(b *bytes.Buffer, s string) (int, error) { affordWrite(b, len(s)); return b.WriteString(s) },
	"(*bytes.Buffer).Write":       func(b *bytes.Buffer, p []byte) (int, error) { affordWrite(b, len(p)); return b.Write(p) },

	"(*sync.Cond).Wait":       wait,
	"(*sync.Mutex).Lock":      func(m *sync.Mutex) { lock(m) },
	"(*sync.RWMutex).Lock":    func(m *sync.RWMutex) { lock(m) },
	"(*sync.RWMutex).RLock":   func(m *sync.RWMutex) { lock(m.RLocker()) },
	"(*sync.Mutex).Unlock":    func(m *sync.Mutex) { unlock(m.TryLock, m.Unlock, m.Unlock, "unlock of unlocked mutex") },
	"(*sync.RWMutex).Unlock":  func(m *sync.RWMutex) { unlock(m.TryRLock, m.RUnlock, m.Unlock, "Unlock of unlocked RWMutex") },
	"(*sync.RWMutex).RUnlock": func(m *sync.RWMutex) { unlock(m.TryLock, m.Unlock, m.RUnlock, "RUnlock of unlocked RWMutex") },
}

func affordWrite(b *bytes.Buffer, more int) {
	if more > b.Available() {
		Afford(max(b.Len()+more, 2*b.Len()), 1)
	}
}

func fatal(l *log.Logger, text string) {
	l.Print(text)
	Fail(Exited, "log.Fatal was called: "+strings.TrimSpace(text))
}

func sleep(d time.Duration) {
	g := current()
	if g == nil || d < time.Millisecond {
		time.Sleep(d)
		return
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-g.run.ctx.Done():
		panic(abort{})
	}
}

func caller(skip int) (pc uintptr, file string, line int, ok bool) {
	if g := current(); g != nil {
		if stack := g.stack(); skip >= 0 && skip < len(stack) {
			return 0, stack[skip].Position.Text.Name, stack[skip].Position.Line(), true
		}
		return 0, "", 0, false
	}
	return runtime.Caller(skip)
}

func parseFlags(set *flag.FlagSet, args []string) error {
	if set.ErrorHandling() != flag.ExitOnError {
		return set.Parse(args)
	}
	set.Init(set.Name(), flag.ContinueOnError)
	defer set.Init(set.Name(), flag.ExitOnError)
	if err := set.Parse(args); err != nil {
		Fail(Exited, err.Error())
	}
	return nil
}

// lock gives the mutex back if it came only after the cell was stopped, since the cell will not go on to unlock it.
func lock(m sync.Locker) {
	m.Lock()
	if g := current(); g != nil && g.run.stopped.Load() && g.deferring == 0 {
		m.Unlock()
		panic(abort{})
	}
}

// unlock fails the cell where the runtime would end the process: a mutex that can be taken was not held.
func unlock(try func() bool, undo, release func(), fault string) {
	if try() {
		undo()
		Fail(Panicked, "sync: "+fault)
	}
	release()
}

func wait(c *sync.Cond) {
	if m, ok := c.L.(*sync.Mutex); ok {
		unlock(m.TryLock, m.Unlock, c.Wait, "Wait on a Cond whose mutex is not locked")
	} else {
		c.Wait()
	}
}

// pull is [iter.Pull]. The sequence runs on a goroutine of its own, whose panics the runtime hands to the caller.
// It takes on the caller's cell at each step, since the next value may be asked for in a later one.
func pull(seq func(yield func(any) bool)) (func() (any, bool), func()) {
	inner := &goroutine{}
	next, stop := iter.Pull(func(yield func(any) bool) {
		goroutines.Store(gid.Get(), inner)
		defer goroutines.Delete(gid.Get())
		seq(yield)
	})
	resume := func() {
		inner.run = detached()
		if g := current(); g != nil {
			inner.run = g.run
		}
	}
	return func() (any, bool) { resume(); return next() }, func() { resume(); stop() }
}

// Link returns a context like ctx that also ends when the calling goroutine's cell is stopped.
// The second result unties the two.
func Link(ctx context.Context) (context.Context, func()) {
	g := current()
	if g == nil || ctx == nil || ctx == g.run.ctx {
		return ctx, func() {}
	}
	linked, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(g.run.ctx, cancel)
	return linked, func() { stop() }
}
