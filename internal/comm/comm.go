// Package comm lets library code talk with a notebook's front end through Jupyter's comms, and run work for it between cells.
// In a compiled program, and in a run without Jupyter, there is no [Host].
package comm

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/internal/output"
)

// A Host is the kernel that serves the front end. Its methods are called from any goroutine.
type Host interface {
	// Publish sends a message to every front end.
	Publish(kind string, content, metadata map[string]any, buffers [][]byte)

	// Update replaces the outputs that have d's ID, whichever cell they are in.
	Update(d output.Display)

	// Start runs work in the background. The next cell waits for it, and the stop button cancels its context.
	Start(work func(context.Context))

	// Call runs f, which may call the notebook's functions, as a cell is run. It must not be called by a cell.
	Call(ctx context.Context, f func()) error

	// Capture runs f, and returns what was printed meanwhile instead of showing it.
	Capture(f func()) string

	// Keep has release called when the running cell is run again or deleted, or the notebook is reset.
	Keep(release func())

	// Amend has edit change the running cell's code when it is next run, in the front end too.
	Amend(edit func(code string) string)
}

var host atomic.Pointer[Host]

// SetHost makes h the host of the whole process, until restore is called.
func SetHost(h Host) (restore func()) {
	old := host.Swap(&h)
	return func() { host.Store(old) }
}

// Current returns the host, or nil.
func Current() Host {
	if h := host.Load(); h != nil {
		return *h
	}
	return nil
}

// A Receiver is given the data of each message that a front end sends on a comm. It must not take long.
type Receiver func(c *Comm, data json.RawMessage)

// A Comm is one channel to the front end.
type Comm struct {
	ID, Target string

	metadata map[string]any // goes with each message
	receive  Receiver
}

// mostAccepted bounds the comms that front ends open to one target, since a page that is reloaded does not close its own.
const mostAccepted = 32

var registry = struct {
	sync.Mutex
	open     map[string]*Comm
	targets  map[string]Receiver
	accepted map[string][]*Comm // by target, oldest first
}{open: map[string]*Comm{}, targets: map[string]Receiver{}, accepted: map[string][]*Comm{}}

// Listen lets front ends open comms to a target.
func Listen(target string, receive Receiver) {
	registry.Lock()
	defer registry.Unlock()
	registry.targets[target] = receive
}

// Open opens a comm to a target of the front end.
func Open(id, target string, data any, metadata map[string]any, receive Receiver) *Comm {
	c := &Comm{id, target, metadata, receive}
	registry.Lock()
	registry.open[id] = c
	registry.Unlock()
	publish("comm_open", map[string]any{"comm_id": id, "target_name": target, "data": data}, metadata, nil)
	return c
}

func publish(kind string, content, metadata map[string]any, buffers [][]byte) {
	if h := Current(); h != nil {
		h.Publish(kind, content, metadata, buffers)
	}
}

// Send sends data, which encoding/json must accept, with buffers of bytes beside it.
func (c *Comm) Send(data any, buffers ...[]byte) {
	publish("comm_msg", map[string]any{"comm_id": c.ID, "data": data}, c.metadata, buffers)
}

// Close ends the comm, and tells the front end.
func (c *Comm) Close() {
	if forget(c.ID) {
		publish("comm_close", map[string]any{"comm_id": c.ID, "data": map[string]any{}}, nil, nil)
	}
}

func forget(id string) (wasOpen bool) {
	registry.Lock()
	defer registry.Unlock()
	c, wasOpen := registry.open[id]
	if delete(registry.open, id); wasOpen {
		registry.accepted[c.Target] = slices.DeleteFunc(registry.accepted[c.Target], func(other *Comm) bool { return other == c })
	}
	return wasOpen
}

// List returns the open comms of a target, or for "" all of them.
func List(target string) []*Comm {
	registry.Lock()
	defer registry.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(registry.open)), func(c *Comm) bool { return target != "" && c.Target != target })
}

// A Message is the content of a comm_open, a comm_msg or a comm_close.
type Message struct {
	ID     string          `json:"comm_id"`
	Target string          `json:"target_name"`
	Data   json.RawMessage `json:"data"`
}

// Deliver acts on a front end's message of a kind. One that opens a comm to an unknown target is answered by closing it.
func Deliver(kind string, m Message) {
	switch kind {
	case "comm_open":
		if closing := accept(m); closing != nil {
			closing.Close()
		}
	case "comm_close":
		forget(m.ID)
	default:
		registry.Lock()
		c := registry.open[m.ID]
		registry.Unlock()
		if c != nil {
			c.receive(c, m.Data)
		}
	}
}

// accept opens a comm for a front end, and returns the comm that must be closed for it, if any.
func accept(m Message) (closing *Comm) {
	registry.Lock()
	defer registry.Unlock()
	if registry.open[m.ID] != nil {
		return nil
	}
	c := &Comm{ID: m.ID, Target: m.Target, receive: registry.targets[m.Target]}
	if registry.open[c.ID] = c; c.receive == nil {
		c.Target, c.receive = "", func(*Comm, json.RawMessage) {}
		return c
	}
	registry.accepted[c.Target] = append(registry.accepted[c.Target], c)
	if list := registry.accepted[c.Target]; len(list) > mostAccepted {
		return list[0]
	}
	return nil
}
