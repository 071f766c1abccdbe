package guard

import (
	"context"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/visualfc/gid"

	"github.com/gopherscope/gopherscope/internal/memory"
)

// patience is how long a stopped cell gets to unwind. After that it is in compiled code that blocks, and is abandoned.
const patience = 500 * time.Millisecond

// A Kind is the way in which a cell failed.
type Kind int

// The kinds of failure.
const (
	Panicked    Kind = iota // Value is the panic's
	Errored                 // Value is an error
	Exited                  // Value is the text to show
	Interrupted             // Value is the context's error
)

// A Failure is what ended a cell or a goroutine.
type Failure struct {
	Kind      Kind
	Value     any
	Stack     []*Site // innermost first
	Goroutine bool    // it happened on another goroutine than the cell's

	outside bool // the cell did not fail by itself, so its place is known only when it has unwound
}

// A Guard runs the cells of one notebook.
type Guard struct {
	// Late is told of a failure in a goroutine whose cell has already ended.
	Late func(*Failure)

	running atomic.Pointer[Run]
	epoch   atomic.Pointer[epoch]
}

// An epoch is the time between two resets.
type epoch struct {
	context.Context
	end context.CancelFunc
}

// A Run is a cell and the goroutines that it starts.
type Run struct {
	guard     *Guard
	epoch     *epoch
	ctx       context.Context // ends when the run is stopped, not when the cell returns
	cancel    context.CancelFunc
	variable  context.Context               // the predeclared ctx, which a cell can assign to
	alarm     atomic.Bool                   // the run is stopped or held
	held      atomic.Pointer[chan struct{}] // closed when it may go on
	stopped   atomic.Bool
	stoppedAt time.Time
	unwinding atomic.Int32 // goroutines that are running deferred calls in a panic

	mutex   sync.Mutex
	failure *Failure
	ended   bool
}

func newRun(parent context.Context, g *Guard, ended bool) *Run {
	r := &Run{guard: g, ended: ended}
	r.ctx, r.cancel = context.WithCancel(parent)
	if r.variable = r.ctx; g != nil {
		r.epoch = g.epoch.Load()
	}
	return r
}

func detached() *Run { return newRun(context.Background(), nil, true) }

// Context returns the address of the predeclared ctx for the call running in f.
func Context(f *Frame) *context.Context { return &f.goroutine.run.variable }

// Reset stops the goroutines of all cells so far. It must be called before the first cell.
func (g *Guard) Reset() {
	ctx, end := context.WithCancel(context.Background())
	if old := g.epoch.Swap(&epoch{ctx, end}); old != nil {
		old.end()
	}
}

// Run calls cell on a goroutine of its own, and returns its failure or nil. Cancelling ctx interrupts it.
// The cell's own ctx has ctx's values, and ends only if the cell is stopped.
func (g *Guard) Run(ctx context.Context, cell func()) *Failure {
	r := newRun(context.WithoutCancel(ctx), g, false)
	g.running.Store(r)
	defer g.running.Store(nil)
	defer memory.Watch(r)()

	finished := make(chan []*Site, 1)
	go func() {
		defer close(finished) // compiled code may call runtime.Goexit
		var where []*Site
		r.enter(cell, func(state *unwinding, stack []*Site) {
			r.report(state, stack, false)
			where = stack
		})
		finished <- where
	}()
	select {
	case _, returned := <-finished:
		if !returned {
			r.fail(&Failure{Kind: Exited, Value: "runtime.Goexit was called"})
		}
		r.awaitPanics()
	case <-r.ctx.Done():
		r.await(finished)
	case <-ctx.Done():
		r.fail(&Failure{Kind: Interrupted, Value: context.Cause(ctx), outside: true})
		r.await(finished)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.ended = true
	return r.failure
}

func (r *Run) await(finished <-chan []*Site) {
	select {
	case stack := <-finished:
		if r.failure.outside {
			r.failure.Stack = stack
		}
	case <-time.After(patience):
	}
}

// awaitPanics lets a goroutine that woke the cell from a deferred call, such as wg.Done, finish its panic.
func (r *Run) awaitPanics() {
	for start := time.Now(); r.unwinding.Load() > 0 && time.Since(start) < patience; {
		time.Sleep(time.Millisecond)
	}
}

// fail records the first failure of a running cell and stops it.
func (r *Run) fail(failure *Failure) {
	r.mutex.Lock()
	late := r.ended && !r.stopped.Load() && !failure.outside
	if !r.ended && r.failure == nil {
		r.failure = failure
		r.stopLocked()
	}
	r.mutex.Unlock()
	if late && r.guard != nil && r.guard.Late != nil {
		r.guard.Late(failure)
	}
}

func (r *Run) stopLocked() {
	if !r.stopped.Load() {
		r.stoppedAt = time.Now()
		r.stopped.Store(true)
		r.alarm.Store(true)
		r.cancel()
	}
}

// enter runs f as the outermost interpreted call of the current goroutine. Any panic goes to failed, with its place.
func (r *Run) enter(f func(), failed func(*unwinding, []*Site)) {
	g := &goroutine{run: r}
	goroutines.Store(gid.Get(), g)
	defer goroutines.Delete(gid.Get())
	defer context.AfterFunc(r.epoch, func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.stopLocked()
	})()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer g.setPanicking(false)
	if state := g.try(f); state != nil {
		goroutines.Delete(gid.Get()) // the value's methods may be called, and must not be stopped with this goroutine
		failed(state, g.stack())
	}
}

// report fails the run with the panic that ended one of its goroutines.
func (r *Run) report(state *unwinding, stack []*Site, background bool) {
	switch value := state.value.(type) {
	case abort:
		if value.quiet && !background {
			r.fail(&Failure{Kind: Exited, Value: "runtime.Goexit was called", Stack: stack})
		}
	case *Thrown:
		kind := Panicked
		if value.Unreceived {
			kind = Errored
		}
		r.fail(&Failure{Kind: kind, Value: value.Err, Stack: stack, Goroutine: background})
	default:
		r.fail(&Failure{Kind: Panicked, Value: value, Stack: stack, Goroutine: background})
	}
}

// Go is the go statement, executed in frame f.
func (g *Guard) Go(f *Frame, call func()) {
	site, r := f.site, g.owner(f.goroutine.run)
	go r.enter(func() {
		current().push(site) // a traceback ends at the go statement
		call()
	}, func(state *unwinding, stack []*Site) { r.report(state, stack, true) })
}

// owner returns the run that a new goroutine belongs to: r if there is one, else the running cell's.
func (g *Guard) owner(r *Run) *Run {
	if r == nil || r.guard == nil {
		r = g.running.Load()
	}
	if r == nil {
		r = newRun(context.Background(), g, true)
	}
	return r
}

// Select is [reflect.Select], except that it gives up when the cell is stopped.
func Select(f *Frame, cases []reflect.SelectCase) (chosen int, received reflect.Value, ok bool) {
	n := len(cases)
	if n > 0 && cases[n-1].Dir == reflect.SelectDefault {
		return reflect.Select(cases)
	}
	g := f.goroutine
	if g.run.stopped.Load() { // a deferred call may still do what need not wait
		cases = append(cases, reflect.SelectCase{Dir: reflect.SelectDefault})
	} else {
		cases = append(cases, reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(g.run.ctx.Done())})
	}
	if chosen, received, ok = reflect.Select(cases); chosen == n {
		panic(abort{})
	}
	return chosen, received, ok
}
