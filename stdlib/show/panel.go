package show

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/widget"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

const (
	// controlsType has our extension for JupyterLab draw an output's HTML, which ipywidgets' view would otherwise come before,
	// and keep a viewer in place as its output is replaced.
	controlsType = "application/vnd.gopherscope.controls+json"

	// staleAfter is how long a call may run though the controls have moved on. Stopping every one would show nothing during a drag.
	staleAfter = 300 * time.Millisecond

	// restAfter is how long the controls must rest before a viewer is packed again, for the saved notebook.
	restAfter = 700 * time.Millisecond
)

// A panel is a binding in a notebook that has a kernel. It has three outputs: the controls, the picture and its caption.
type panel struct {
	*binding
	host    comm.Host
	id      string
	widgets []*widget.Widget

	mu       sync.Mutex // also guards the knobs' values
	stale    bool       // the controls have moved since the latest call began
	working  bool
	closed   bool
	overtake func() // stops the running call, once it has had its time
	shown    *view  // nil unless the picture is a viewer of planes
	revision int
	watched  bool    // that viewer has reached the kernel, and so can ask for planes
	asked    request // its latest for planes
	unpacked func()  // packs that viewer, if the notebook holds an earlier one
	rest     *time.Timer
	packing  sync.Mutex // held while a viewer is packed at rest
}

func newPanel(host comm.Host, b *binding) *panel {
	return &panel{binding: b, host: host, id: rand.Text(), overtake: func() {}}
}

// open shows the panel under the running cell, and makes the first call. The controls work even if that fails.
func (p *panel) open(ctx context.Context) (err error) {
	register(p.host, p.id, p, p.close)
	if form := p.form(); form != nil {
		output.Publish(form)
	}
	c := caption{values: p.describe(p.arguments())}
	d := output.Data{Data: output.Bundle{"text/plain": ""}}
	defer func() {
		output.Send(p.display("picture", d))
		output.Send(p.display("caption", output.Data{Data: c.bundle()}))
	}()
	var r result
	marked := p.marked()
	if c.printed = p.host.Capture(func() { r, err = p.call(ctx, p.arguments(), marked) }); err != nil {
		return err
	}
	if d = r.render(p.viewerSettings(p.id, 0, marked), false); r.figure != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.shown = r.figure.view
	}
	return nil
}

// form opens the widgets and returns their output, or nil if there are none.
func (p *panel) form() output.Bundle {
	children, controls := []string{}, []viewer.Settings{}
	for _, k := range p.knobs {
		if k.kind == "" {
			continue
		}
		k.state["description"] = k.name
		w := widget.New(k.kind, maps.Clone(k.state), func(changes widget.State) widget.State {
			value, corrected, ok := k.set(changes[k.attribute])
			if !ok {
				return widget.State{}
			}
			p.move(func() { k.value = value })
			return widget.State{k.attribute: corrected}
		})
		p.widgets, children = append(p.widgets, w), append(children, w.Reference())
		controls = append(controls, viewer.Settings{"comm": w.ID(), "kind": k.kind, "state": k.state})
	}
	if p.marks != nil {
		children = append(children, p.letterBox().Reference())
	}
	if len(children) == 0 {
		return nil
	}
	box := widget.New("VBox", widget.State{"children": children}, nil)
	p.widgets = append(p.widgets, box)
	return output.Bundle{
		"text/plain": "controls", widget.ViewType: box.View(), controlsType: viewer.Settings{},
		"text/html": viewer.HTML(viewer.Controls, viewer.Settings{"controls": controls}, viewer.Still{}),
	}
}

// letterBox opens a hidden text box, into which the viewer types its marks where it has no other way to the kernel, as in
// VS Code. It cannot write in its cell there either, so the kernel does that when the cell is next run.
func (p *panel) letterBox() *widget.Widget {
	name, before := p.marks.name, p.marked().text
	var posted atomic.Bool
	p.host.Amend(func(code string) string {
		if !posted.Load() {
			return code
		}
		return comm.ReplaceMarks(code, name, before, p.marked().text)
	})
	state := widget.State{"_dom_classes": []string{"gopherscope-marks-" + p.id}, "value": before, "continuous_update": true}
	w := widget.NewHidden("Text", state, func(changes widget.State) widget.State {
		text, ok := changes["value"].(string)
		m, err := parseMarks(text)
		if !ok || err != nil {
			return widget.State{}
		}
		posted.Store(true)
		p.move(func() { p.marks.set(m) })
		return widget.State{"value": text}
	})
	p.widgets = append(p.widgets, w)
	return w
}

// display returns one of the outputs that are replaced. Its metadata name it too, since a reloaded page has lost its id.
func (p *panel) display(part string, d output.Data) output.Display {
	id, metadata := p.id+"-"+part, output.Bundle{}
	if maps.Copy(metadata, d.Metadata); part == "picture" && d.Data["text/html"] != nil {
		d.Data = maps.Clone(d.Data)
		d.Data[controlsType] = viewer.Settings{}
	}
	metadata["gopherscope"] = output.Bundle{"output": id}
	return output.Display{Data: d.Data, Metadata: metadata, ID: id}
}

func (p *panel) close() {
	p.mu.Lock()
	p.closed, p.shown, p.unpacked = true, nil, nil
	p.mu.Unlock()
	for _, w := range slices.Backward(p.widgets) {
		w.Close()
	}
}

func (p *panel) current() (*view, int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watched = true
	return p.shown, p.revision
}

// answer does the panel's part of a viewer's request.
func (p *panel) answer(r request, reply viewer.Settings) {
	if len(r.Seen) > 0 {
		p.mu.Lock()
		p.asked = r
		p.mu.Unlock()
	}
	if p.marks == nil {
		return
	}
	if r.Marks != nil && *r.Marks != p.marked().text {
		if m, err := parseMarks(*r.Marks); err != nil {
			p.host.Update(p.display("caption", output.Data{Data: caption{failure: err}.bundle()}))
		} else {
			p.move(func() { p.marks.set(m) })
		}
	}
	if r.Hello {
		reply["marks"] = p.marked().text
	}
}

// move makes a change, and has the picture follow.
func (p *panel) move(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	if change(); p.rest != nil {
		p.rest.Stop()
	}
	if !p.stale {
		p.stale = true
		p.overtake()
	}
	if !p.working {
		p.working = true
		p.host.Start(p.work)
	}
}

var errStale = errors.New("show: the controls have moved on")

// work redraws until the picture is that of the controls as they stand.
func (p *panel) work(ctx context.Context) {
	for {
		p.mu.Lock()
		if !p.stale || p.closed || ctx.Err() != nil {
			if p.stale, p.working, p.overtake = false, false, func() {}; p.unpacked != nil {
				p.rest = time.AfterFunc(restAfter, p.unpacked)
			}
			p.mu.Unlock()
			return
		}
		call, cancel := context.WithCancelCause(ctx)
		due := time.Now().Add(staleAfter)
		p.stale, p.overtake = false, func() { time.AfterFunc(time.Until(due), func() { cancel(errStale) }) }
		arguments, marked := p.arguments(), p.marked()
		p.mu.Unlock()
		p.redraw(call, arguments, marked)
		cancel(nil)
	}
}

func (p *panel) redraw(ctx context.Context, arguments []reflect.Value, marked marking) {
	c := caption{values: p.describe(arguments)}
	told := make(chan struct{})
	slow := time.AfterFunc(staleAfter, func() {
		defer close(told)
		p.host.Update(p.display("caption", output.Data{Data: caption{values: p.describe(arguments), working: true}.bundle()}))
	})
	type outcome struct {
		result
		err error
	}
	done := make(chan outcome, 1) // not a variable, since a call that is abandoned may still end
	c.printed = p.host.Capture(func() {
		c.failure = p.host.Call(ctx, func() {
			r, err := p.call(ctx, arguments, marked)
			if err != nil {
				err = errors.New(err.Error()) // its method may be a cell's, which must run here
			}
			done <- outcome{r, err}
		})
	})
	if c.failure == nil {
		o := <-done
		if c.failure = o.err; c.failure == nil {
			c.failure = gpu.Try(func() { p.show(o.result, marked) })
		}
	}
	if !slow.Stop() {
		<-told
	}
	if c.failure == nil || !errors.Is(context.Cause(ctx), errStale) {
		p.host.Update(p.display("caption", output.Data{Data: c.bundle()}))
	}
}

// show replaces the picture. A viewer that can ask for its planes is only told to, and is packed when the controls rest.
func (p *panel) show(r result, marked marking) {
	var v *view
	if r.figure != nil {
		v = r.figure.view
	}
	p.mu.Lock()
	p.watched = p.watched && v != nil && p.shown != nil && v.liesAs(p.shown)
	p.shown = v
	p.revision++
	revision, watched, last := p.revision, p.watched, p.asked
	pack := func() {
		d := r.render(p.viewerSettings(p.id, revision, marked), true)
		p.mu.Lock()
		defer p.mu.Unlock()
		if revision == p.revision && !p.closed {
			p.unpacked = nil
			p.host.Update(p.display("picture", d))
		}
	}
	if p.unpacked = nil; watched {
		p.unpacked = func() {
			p.packing.Lock()
			defer p.packing.Unlock()
			p.mu.Lock()
			due := p.revision == revision && p.unpacked != nil
			p.mu.Unlock()
			if due {
				_ = gpu.Try(pack) // the viewer on the page is right all the same
			}
		}
	}
	p.mu.Unlock()
	if watched {
		announce(p.id, v, revision, last)
	} else {
		pack()
	}
}

// liesAs reports whether a viewer of one view can turn to the other, as its script decides too.
func (v *view) liesAs(other *view) bool {
	a, b := &v.outline, &other.outline
	return a.axes == b.axes && a.channels == b.channels && slices.Equal(a.series, b.series) && slices.Equal(v.planes, other.planes)
}
