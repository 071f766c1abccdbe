// Package guard is the run-time support that both engines' code calls. It keeps each goroutine's stack of cell
// frames, runs deferred calls, and turns interrupts, exits, runaway recursion and stray panics into a failed cell.
package guard

import (
	"fmt"
	"sync"
	"time"
	"unsafe"

	"github.com/gopherscope/gopherscope/kernel/internal/source"
	"github.com/visualfc/gid"
)

const (
	// maxStack keeps a goroutine's stack, which grows by doubling, under the gigabyte at which Go ends the process.
	// An interpreted call takes from a few hundred bytes to ten kilobytes of it.
	maxStack = 440 << 20

	// maxDepth ends a runaway recursion of small frames sooner than maxStack would.
	maxDepth = 500_000

	// maxFrame is more than any one call takes. Two frames further apart are on either side of a move of the stack.
	maxFrame = 16 << 20

	// grace is how long deferred functions may still run once their cell is stopped.
	grace = 400 * time.Millisecond
)

// A Site is a line of interpreted code.
type Site struct {
	Function string // empty at the top level of a cell
	Position source.Position
}

// A Frame is a running call of an interpreted function.
type Frame struct {
	site      *Site
	parent    *Frame
	goroutine *goroutine
	depth     int
	address   uintptr    // of the real stack, when the call began
	used      uintptr    // how much of that stack is in use
	unwinding *unwinding // set in the frames that stand between a panic and a deferred call
}

type goroutine struct {
	top       *Frame
	run       *Run
	staged    deferred  // the call of the defer statement being executed
	deferring int       // how many deferred calls are running
	doomed    time.Time // when this goroutine alone was stopped
	panicking bool      // it is counted in its run's unwinding
	stray     bool      // it came in by a way that no guard covers
}

var goroutines sync.Map // by the runtime's goroutine number

func current() *goroutine {
	value, _ := goroutines.Load(gid.Get())
	g, _ := value.(*goroutine)
	return g
}

// Enter begins a call.
func Enter(site *Site) *Frame {
	g := current()
	if g == nil {
		g = &goroutine{run: detached(), stray: true}
		goroutines.Store(gid.Get(), g)
	}
	f := g.push(site)
	if f.depth > maxDepth || f.used > maxStack {
		g.fail(&Failure{Kind: Panicked, Value: fmt.Sprintf("stack overflow: calls are nested %d deep", f.depth)})
	}
	g.poll()
	return f
}

func (g *goroutine) push(site *Site) *Frame {
	var here byte
	f := &Frame{site: site, parent: g.top, goroutine: g, address: uintptr(unsafe.Pointer(&here))}
	if g.top != nil {
		f.depth, f.used = g.top.depth+1, g.top.used
		if size := g.top.address - f.address; size < maxFrame {
			f.used += size
		}
	}
	g.top = f
	return f
}

// At records that the call has reached a site, and leaves if its cell has been stopped.
func At(f *Frame, site *Site) {
	f.site = site
	f.goroutine.top = f // compiled code may have recovered from a panic in a callee
	f.goroutine.poll()
}

// Leave ends a call.
func Leave(f *Frame) {
	f.goroutine.top = f.parent
	if f.parent == nil && f.goroutine.stray {
		goroutines.Delete(gid.Get())
	}
}

// An abort is the panic that unwinds a stopped goroutine. A cell's recover does not see it.
type abort struct {
	skipDefers bool // as os.Exit does
	quiet      bool // runtime.Goexit, which is no failure
}

func (abort) Error() string { return "the cell was stopped" }

func (g *goroutine) poll() {
	if g.run.stopped.Load() || !g.doomed.IsZero() {
		g.abortUnlessDeferring()
	}
}

func (g *goroutine) abortUnlessDeferring() {
	since := g.doomed
	if g.run.stopped.Load() {
		since = g.run.stoppedAt
	}
	if g.deferring == 0 || time.Since(since) > grace {
		panic(abort{})
	}
}

// fail stops the goroutine and its cell, beyond the reach of recover.
func (g *goroutine) fail(failure *Failure) {
	if g.doomed.IsZero() {
		g.doomed = time.Now()
		failure.Stack = g.stack()
		g.run.fail(failure)
	}
	panic(abort{skipDefers: failure.Kind == Exited})
}

// Fail ends the calling goroutine's cell with an error that the cell cannot recover from.
func Fail(kind Kind, value any) {
	if g := current(); g != nil {
		g.fail(&Failure{Kind: kind, Value: value})
	}
	panic(value)
}

// stack returns the user's frames, innermost first.
func (g *goroutine) stack() []*Site {
	var sites []*Site
	for f := g.top; f != nil; f = f.parent {
		if f.site != nil && f.site.Position.Text != nil && !f.site.Position.Text.Hidden {
			sites = append(sites, f.site)
		}
	}
	return sites
}
