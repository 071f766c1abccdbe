package show

import (
	"context"
	"errors"
	"fmt"
	"html"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/viewer"
)

// Controls shows a control for each parameter of a function, and under them what the function returns: a figure, or any value
// that a cell can show, and perhaps an error after it. As the controls move, it calls the function again and redraws.
//
// A call that a later move has made stale is stopped as a cell is, and so is its ctx. A viewer keeps its planes, its zoom and
// a window that was set by hand. What the function prints, and its error or panic, show under the picture. A cell that is run
// waits for the last move to be drawn, so it can read the variables that the function sets.
//
// Controls returns after the first call, with its error. Without Jupyter that is the only call.
func Controls(function any, controls ...Control) (err error) {
	defer raw.Catch(&err)
	b, err := newBinding(function, controls)
	if err != nil {
		return fmt.Errorf("show: %w", err)
	}
	return b.start(context.Background()) // a cell's function has its own ctx
}

// start shows the controls, and makes the first call.
func (b *binding) start(ctx context.Context) error {
	if host := comm.Current(); host != nil {
		return newPanel(host, b).open(ctx)
	}
	arguments := b.arguments()
	r, err := b.call(ctx, arguments, b.marked())
	if err != nil {
		return err
	}
	d := r.render(b.viewerSettings("", 0, b.marked()), false)
	output.Send(output.Display{Data: d.Data, Metadata: d.Metadata})
	if values := b.describe(arguments); values != "" {
		output.Publish(caption{values: values}.bundle())
	}
	return nil
}

// drafting counts the functions of controls that are running. A viewer that is made meanwhile is not packed until it is needed,
// since the one on the page can ask for its three planes far sooner.
var drafting atomic.Int32

// A binding is a function with a knob for each parameter.
type binding struct {
	function func(ctx context.Context, arguments []reflect.Value, m marking) (any, error)
	knobs    []*knob
	marks    *Marks // if one of the controls is that
}

var errorType = reflect.TypeFor[error]()

func newBinding(function any, controls []Control) (*binding, error) {
	b, f, marksAt := new(binding), reflect.ValueOf(function), -1
	if f.Kind() != reflect.Func || f.IsNil() {
		return nil, fmt.Errorf("want a function for the controls, have %T", function)
	}
	t := f.Type()
	if t.NumIn() != len(controls) || t.IsVariadic() {
		return nil, fmt.Errorf("want a control for each parameter of the %v, have %d", t, len(controls))
	} else if t.NumOut() == 0 || t.Out(0) == errorType || t.NumOut() > 2 || t.NumOut() == 2 && t.Out(1) != errorType {
		return nil, fmt.Errorf("the %v must return something to show, and perhaps an error after it", t)
	}
	for i, c := range controls {
		if isNil(c) {
			return nil, fmt.Errorf("control %d is nil", i+1)
		}
		k, err := c.bind(t.In(i))
		if err != nil {
			return nil, err
		}
		if m, ok := c.(*Marks); ok {
			if b.marks != nil {
				return nil, errors.New("a viewer has one set of marks; tell them apart by their labels")
			}
			b.marks, marksAt = m, i
		}
		b.knobs = append(b.knobs, k)
	}
	b.function = func(_ context.Context, arguments []reflect.Value, m marking) (any, error) {
		if arguments = slices.Clone(arguments); marksAt >= 0 {
			arguments[marksAt] = m.as(t.In(marksAt))
		}
		results := f.Call(arguments)
		if len(results) == 2 && !results[1].IsNil() {
			return nil, results[1].Interface().(error)
		}
		return results[0].Interface(), nil
	}
	return b, nil
}

// marked returns the marks as they stand, if the function takes any.
func (b *binding) marked() marking {
	if b.marks == nil {
		return marking{}
	}
	return b.marks.state()
}

// arguments returns the values of the knobs. That of the marks is not valid.
func (b *binding) arguments() (values []reflect.Value) {
	for _, k := range b.knobs {
		values = append(values, k.value)
	}
	return values
}

func (b *binding) describe(arguments []reflect.Value) string {
	var parts []string
	for i, k := range b.knobs {
		if k.kind != "" {
			parts = append(parts, k.name+" = "+brief(arguments[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// A result is what the function has returned.
type result struct {
	figure *Figure     // if it is to be shown in a viewer of planes
	data   output.Data // otherwise
}

func (b *binding) call(ctx context.Context, arguments []reflect.Value, m marking) (r result, err error) {
	drafting.Add(1)
	defer drafting.Add(-1)
	value, err := b.function(ctx, arguments, m)
	if err != nil {
		return r, err
	}
	f := Auto(value)
	switch {
	case b.marks != nil && (f == nil || f.view == nil):
		return r, fmt.Errorf("show: the marks %q need a figure from Image, Overlay or Tint, and the function returns %.60v", b.marks.name, value)
	case b.marks != nil:
		return result{figure: f}, m.check(b.marks.name, &f.view.outline)
	case f != nil && f.finished != nil:
		return result{figure: f}, nil
	case f != nil:
		r.data = f.Render()
	case isNil(value):
		r.data = output.Render(nil)
	default:
		r.data = output.Render(value)
	}
	if r.data.Data["text/plain"] == nil {
		r.data.Data["text/plain"] = fmt.Sprint(value)
	}
	return r, nil
}

// viewerSettings returns what a viewer needs to know of its controls.
func (b *binding) viewerSettings(id string, revision int, m marking) viewer.Settings {
	s := viewer.Settings{"id": id, "revision": revision, "keep": id != ""}
	if b.marks != nil {
		s["marks"] = viewer.Settings{"name": b.marks.name, "text": m.text}
	}
	return s
}

// render returns the result as an output. A viewer gets more settings, and with small the budget of other figures.
func (r result) render(more viewer.Settings, small bool) output.Data {
	f := r.figure
	if f == nil {
		return r.data
	}
	budget := f.maxBytes
	if small && budget == planesBytes {
		budget = defaultBytes
	}
	p, done := f.view.packing(budget, more)
	defer done()
	return f.packed(p, budget)
}

// A caption stands under the picture.
type caption struct {
	values, printed string
	failure         error
	working         bool
}

func (c caption) bundle() output.Bundle {
	line, text := c.values, c.values
	if c.working {
		line = strings.TrimPrefix(line+" · working…", " · ")
	}
	markup := `<div style="font-size: 12px; min-height: 1.5em; opacity: 0.7">` + html.EscapeString(line) + "</div>"
	block := func(content, style string) {
		if content = strings.TrimRight(content, "\n"); content != "" {
			markup += `<pre style="margin: 0; white-space: pre-wrap; overflow-wrap: anywhere;` + style + `">` + html.EscapeString(content) + "</pre>"
			text += "\n" + content
		}
	}
	if block(c.printed, ""); c.failure != nil {
		message := c.failure.Error()
		if errors.Is(c.failure, context.Canceled) {
			message = "The redraw was stopped."
		}
		block(message, " padding: 4px 8px; border-left: 3px solid #e5534b; background-color: rgba(229, 83, 75, 0.12)")
	}
	return output.Bundle{"text/plain": strings.TrimSpace(text), "text/html": `<div class="gopherscope-caption">` + markup + "</div>"}
}
