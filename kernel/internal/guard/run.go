package guard

import (
	"context"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/visualfc/gid"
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
}

// A Guard runs the cells of one notebook.
type Guard struct {
	// Late is told of a failure in a goroutine whose cell has already ended.
	Late func(*Failure)

	running atomic.Pointer[Run]
	epoch   context.Context // ends at Reset
	reset   context.CancelFunc
}

// A Run is a cell and the goroutines that it starts.
type Run struct {
	guard     *Guard
	ctx       context.Context // ends when the run is stopped, not when the cell returns
	cancel    context.CancelFunc
	stopped   atomic.Bool
	stoppedAt time.Time
	unwinding atomic.Int32 // goroutines that are running deferred calls in a panic

	mutex   sync.Mutex
	failure *Failure
	ended   bool
}

func detached() *Run { return &Run{ctx: context.Background(), cancel: func() {}, ended: true} }

// Reset stops the goroutines of all cells so far.
func (g *Guard) Reset() {
	if g.reset != nil {
		g.reset()
	}
	g.epoch, g.reset = context.WithCancel(context.Background())
}

// Run calls cell on a goroutine of its own, and returns its failure or nil. Cancelling ctx interrupts it.
// The context that cell gets has ctx's values, and ends only if the cell is stopped.
func (g *Guard) Run(ctx context.Context, cell func(context.Context)) *Failure {
	if g.epoch == nil {
		g.Reset()
	}
	r := &Run{guard: g}
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	g.running.Store(r)
	defer g.running.Store(nil)

	finished := make(chan []*Site, 1)
	go func() {
		var stack []*Site
		defer func() { finished <- stack }()
		stack = r.root(false, func() { cell(r.ctx) })
	}()
	select {
	case <-finished:
		r.awaitPanics()
	case <-r.ctx.Done():
		r.await(finished)
	case <-ctx.Done():
		r.fail(&Failure{Kind: Interrupted, Value: context.Cause(ctx)})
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
		if r.failure.Kind == Interrupted {
			r.failure.Stack = stack
		}
	case <-time.After(patience):
	}
}

// awaitPanics lets a goroutine that woke the cell from a deferred call, such as wg.Done, finish its panic.
func (r *Run) awaitPanics() {
	for start := time.Now(); r.unwinding.Load() > 0 && time.Since(start) < grace; {
		time.Sleep(time.Millisecond)
		if r.unwinding.Load() == 0 {
			time.Sleep(5 * time.Millisecond) // from its last deferred call to its root
		}
	}
}

// fail records the first failure of a running cell and stops it.
func (r *Run) fail(failure *Failure) {
	r.mutex.Lock()
	late := r.ended && !r.stopped.Load()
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
		r.cancel()
	}
}

// root runs f as the outermost interpreted call of the current goroutine. If f is aborted, it returns where.
func (r *Run) root(background bool, f func()) []*Site {
	g := &goroutine{run: r}
	goroutines.Store(gid.Get(), g)
	defer goroutines.Delete(gid.Get())
	defer context.AfterFunc(r.guard.epoch, func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.stopLocked()
	})()
	debug.SetPanicOnFault(true)

	state := g.try(f)
	if state == nil {
		return nil
	}
	switch value := state.value.(type) {
	case abort:
		if value.quiet && !background {
			r.fail(&Failure{Kind: Exited, Value: "runtime.Goexit was called", Stack: g.stack()})
		}
	case *Raised:
		r.fail(&Failure{Kind: Errored, Value: value.Err, Stack: g.stack(), Goroutine: background})
	default:
		r.fail(&Failure{Kind: Panicked, Value: value, Stack: g.stack(), Goroutine: background})
	}
	return g.stack()
}

// Go is the go statement, executed in frame f.
func (g *Guard) Go(f *Frame, call func()) {
	site := f.site
	go g.owner(f.goroutine.run).root(true, func() {
		current().push(site) // a traceback ends at the go statement
		call()
	})
}

// owner returns the run that a new goroutine belongs to: r if there is one, else the running cell's.
func (g *Guard) owner(r *Run) *Run {
	if r == nil || r.guard == nil {
		r = g.running.Load()
	}
	if r == nil {
		r = &Run{guard: g, ended: true}
		r.ctx, r.cancel = context.WithCancel(context.Background())
	}
	return r
}

// Callback returns the body of a function through which compiled code may call interpreted code on any goroutine.
// On a goroutine that no cell started, a panic fails the cell and the call returns zeros.
// That cell is the one running in f, or if f is nil, whichever is running at the time.
func (g *Guard) Callback(f *Frame, fn reflect.Value) func([]reflect.Value) []reflect.Value {
	var run *Run
	if f != nil {
		run = f.goroutine.run
	}
	return func(args []reflect.Value) (results []reflect.Value) {
		if known := current(); known != nil {
			return Call(fn, args)
		}
		g.owner(run).root(true, func() { results = Call(fn, args) })
		for i := len(results); i < fn.Type().NumOut(); i++ {
			results = append(results, reflect.Zero(fn.Type().Out(i)))
		}
		return results
	}
}

// Call calls a function with one argument for each parameter, so a slice for a variadic one.
func Call(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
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
