// Package guard is the run-time support that both engines' code calls. It keeps each goroutine's stack of cell
// frames, runs deferred calls, and turns interrupts, exits, runaway recursion and stray panics into a failed cell.
package guard

import (
	"fmt"
	"sync"
	"sync/atomic"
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
	Caller   *Site // the call that this code was written out in place of, if any
}

// A Register has room for any Go value but a struct or an array: an interface is its first two words,
// and a slice its last three.
type Register struct {
	Type, Pointer    unsafe.Pointer
	Number, Capacity uint64
}

// A Frame is a running call of an interpreted function. Tracebacks and recover look through one that has no site.
// When the call has ended, its parent's next call takes the frame over.
type Frame struct {
	// For the engine's use: the call's values, and the code that they have been made ready for.
	Registers []Register
	Filled    unsafe.Pointer

	site          *Site
	parent, child *Frame
	goroutine     *goroutine
	depth         int
	address       uintptr    // of the real stack, when the call began
	used          uintptr    // how much of that stack is in use
	unwinding     *unwinding // set in the frames that stand between a panic and a deferred call
}

type goroutine struct {
	top       *Frame
	run       *Run
	staged    deferred // the call of the defer statement being executed
	deferring int      // how many deferred calls are running
	doomed    *doom    // set if this goroutine alone was stopped
	panicking bool     // it is counted in its run's unwinding
	stray     bool     // it came in by a way that no guard covers
}

type doom struct {
	atomic.Bool // always set
	since       time.Time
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
	if g.top != nil {
		return Push(g.top, site)
	}
	f := g.push(site)
	g.poll()
	return f
}

// Push is [Enter] for a caller that knows its own frame.
func Push(parent *Frame, site *Site) *Frame {
	g, f := parent.goroutine, parent.child
	if f == nil {
		f = &Frame{parent: parent, goroutine: g, depth: parent.depth + 1}
		parent.child = f
	}
	f.site, g.top = site, f
	if f.measure(); f.depth > maxDepth || f.used > maxStack {
		g.overflow()
	}
	g.poll()
	return f
}

func (g *goroutine) overflow() {
	g.fail(&Failure{Kind: Panicked, Value: fmt.Sprintf("stack overflow: calls are nested %d deep", g.top.depth)})
}

// push adds a new frame, and so spares those that a panic has left for its traceback.
func (g *goroutine) push(site *Site) *Frame {
	f := &Frame{site: site, parent: g.top, goroutine: g}
	if g.top != nil {
		f.depth = g.top.depth + 1
		f.measure()
	}
	g.top = f
	return f
}

func (f *Frame) measure() {
	var here byte
	f.address, f.used = uintptr(unsafe.Pointer(&here)), f.parent.used
	if size := f.parent.address - f.address; size < maxFrame {
		f.used += size
	}
}

// visible returns the nearest frame, from f outwards, that is not looked through.
func (f *Frame) visible() *Frame {
	for f != nil && f.site == nil {
		f = f.parent
	}
	return f
}

// Mark records that the innermost call has reached a site.
func Mark(f *Frame, site *Site) { f.site = site }

// Alarm returns a flag that is set when the call should go to [At]. It holds until the call next runs other code.
func Alarm(f *Frame) *atomic.Bool {
	if f.goroutine.doomed != nil {
		return &f.goroutine.doomed.Bool
	}
	return &f.goroutine.run.alarm
}

// At records that the call has reached a site, and leaves if its cell has been stopped.
func At(f *Frame, site *Site) {
	f.site = site
	Resume(f)
}

// Resume is [At] for the same site, after other code has run.
func Resume(f *Frame) {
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
	if g.run.alarm.Load() || g.doomed != nil {
		g.heed()
	}
}

// heed waits while the run is held. Then it aborts a goroutine that is stopped, unless its deferred calls still have time.
func (g *goroutine) heed() {
	g.run.awaitRelease()
	var since time.Time
	switch {
	case g.run.stopped.Load():
		since = g.run.stoppedAt
	case g.doomed != nil:
		since = g.doomed.since
	default:
		return
	}
	if g.deferring == 0 || time.Since(since) > grace {
		panic(abort{})
	}
}

// fail stops the goroutine and its cell, beyond the reach of recover.
func (g *goroutine) fail(failure *Failure) {
	if g.doomed == nil {
		g.doomed = &doom{since: time.Now()}
		g.doomed.Store(true)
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
		for site := f.site; site != nil; site = site.Caller {
			if site.Position.Text != nil && !site.Position.Text.Hidden {
				sites = append(sites, site)
			}
		}
	}
	return sites
}
