package jupyter

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
)

// mostKept bounds what cells keep for the front end, since not every front end says which cell it is running.
const mostKept = 256

// A host is the server as package comm sees it.
type host struct {
	*server
	life context.Context // ends with the kernel

	state   sync.Mutex
	parent  request // the latest cell or comm message
	cell    string  // the front end's id of the latest cell, if it gave one
	kept    []kept
	working map[*context.CancelFunc]chan struct{} // each closed when its work has ended
}

// kept is something that lives as long as a cell's outputs.
type kept struct {
	cell    string
	release func()
	edit    func(code string) string
}

func (h *host) answer(r request) (content, error) {
	var m comm.Message
	if err := json.Unmarshal(r.Content, &m); err != nil {
		return nil, err
	}
	if r.Type == "comm_info_request" {
		comms := content{}
		for _, c := range comm.List(m.Target) {
			comms[c.ID] = content{"target_name": c.Target}
		}
		return content{"comms": comms}, nil
	}
	h.state.Lock()
	h.parent = r
	h.state.Unlock()
	comm.Deliver(r.Type, m)
	return nil, nil
}

// begin waits for the work that came before a cell, and releases what the cell's last run and the deleted cells have kept.
// It returns the cell's code, as that last run has amended it.
func (h *host) begin(r request, code string) string {
	h.wait()
	var m struct {
		CellID       string
		DeletedCells []string
	}
	_ = json.Unmarshal(r.Metadata, &m) // not every front end has them
	h.state.Lock()
	h.parent, h.cell = r, m.CellID
	all := slices.Clone(h.kept)
	h.state.Unlock()
	for _, k := range all {
		if k.cell != "" && k.cell == m.CellID {
			code = k.edit(code)
		}
	}
	h.release(func(_ int, k kept) bool {
		return k.cell != "" && (k.cell == m.CellID || slices.Contains(m.DeletedCells, k.cell))
	})
	return code
}

// release lets go of what is chosen, by its age in places or by its cell.
func (h *host) release(chosen func(age int, k kept) bool) {
	var going, staying []kept
	h.state.Lock()
	for i, k := range h.kept {
		if chosen(len(h.kept)-1-i, k) {
			going = append(going, k)
		} else {
			staying = append(staying, k)
		}
	}
	h.kept = staying
	h.state.Unlock()
	for _, k := range going {
		k.release()
	}
}

func (h *host) Keep(release func()) { h.keep(release, func(code string) string { return code }) }

func (h *host) Amend(edit func(code string) string) { h.keep(func() {}, edit) }

func (h *host) keep(release func(), edit func(code string) string) {
	h.state.Lock()
	h.kept = append(h.kept, kept{h.cell, release, edit})
	h.state.Unlock()
	h.release(func(age int, _ kept) bool { return age >= mostKept })
}

func (h *host) latest() request {
	h.state.Lock()
	defer h.state.Unlock()
	return h.parent
}

func (h *host) Publish(kind string, c, metadata content, buffers [][]byte) {
	h.broadcast(h.latest(), kind, c, metadata, buffers)
}

func (h *host) Update(d output.Display) {
	o, err := ipynb.NewDisplay(d.Data, d.Metadata)
	if err != nil {
		h.log.Print(err)
	}
	o.Type, o.ID = ipynb.Update, d.ID
	h.publishOutput(h.latest(), o)
}

func (h *host) Start(work func(context.Context)) {
	ctx, cancel := context.WithCancel(h.life)
	done := make(chan struct{})
	h.state.Lock()
	h.working[&cancel] = done
	h.state.Unlock()
	go func() {
		defer close(done)
		defer cancel()
		work(ctx)
		h.state.Lock()
		defer h.state.Unlock()
		delete(h.working, &cancel)
	}()
}

// wait returns when the work that has been started has ended.
func (h *host) wait() {
	var all []chan struct{}
	h.state.Lock()
	for _, done := range h.working {
		all = append(all, done)
	}
	h.state.Unlock()
	for _, done := range all {
		<-done
	}
}

func (h *host) cancelWork() {
	h.state.Lock()
	defer h.state.Unlock()
	for cancel := range h.working {
		(*cancel)()
	}
}

func (h *host) Call(ctx context.Context, f func()) error { return h.shell.Call(ctx, f) }

func (h *host) Capture(f func()) string { return h.shell.Capture(f) }
