// Package widget is the kernel's side of version 2.1 of Jupyter's widget protocol, for the standard controls of ipywidgets 8.
package widget

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"
	"sync"

	"github.com/gopherscope/gopherscope/internal/comm"
)

// ViewType is the MIME type of an output that shows a widget.
const ViewType = "application/vnd.jupyter.widget-view+json"

const (
	baseModule     = "@jupyter-widgets/base"
	controlsModule = "@jupyter-widgets/controls"
	moduleVersion  = "2.0.0"
)

// State is a widget's attributes, by the names that ipywidgets gives them.
type State = map[string]any

// A Widget is a model that the kernel and the front ends keep alike.
type Widget struct {
	comm   *comm.Comm
	parts  []*Widget // its layout and its style
	change func(State) State

	mu    sync.Mutex
	state State
}

var widgets sync.Map // of those that are open, by id

func init() {
	// A page that has been loaded again asks for all widgets at once.
	comm.Listen("jupyter.widget.control", func(c *comm.Comm, _ json.RawMessage) {
		states := State{}
		widgets.Range(func(id, w any) bool {
			state := w.(*Widget).snapshot()
			states[id.(string)] = State{
				"model_name": state["_model_name"], "model_module": state["_model_module"], "model_module_version": moduleVersion, "state": state,
			}
			return true
		})
		c.Send(State{"method": "update_states", "states": states, "buffer_paths": []any{}})
	})
}

// styles names the style of each kind of control that has a description.
var styles = map[string]string{"IntSlider": "Slider", "FloatSlider": "Slider", "Checkbox": "Checkbox", "Dropdown": "Description", "Text": "Text"}

// New opens a control of a kind, such as "IntSlider" or "VBox". change is given the attributes that a front end has set,
// and returns those that it accepts, perhaps corrected.
func New(kind string, state State, change func(State) State) *Widget {
	return laidOut(kind, state, State{"max_width": "100%"}, change)
}

// NewHidden is [New] for a control that is on the page and is not seen.
func NewHidden(kind string, state State, change func(State) State) *Widget {
	return laidOut(kind, state, State{"display": "none"}, change)
}

func laidOut(kind string, state, layout State, change func(State) State) *Widget {
	parts := []*Widget{open(baseModule, "LayoutModel", baseModule, "LayoutView", layout, nil, nil)}
	state["layout"] = parts[0].Reference()
	if style := styles[kind]; style != "" {
		parts = append(parts, open(controlsModule, style+"StyleModel", baseModule, "StyleView", State{"description_width": "initial"}, nil, nil))
		state["style"] = parts[1].Reference()
	}
	return open(controlsModule, kind+"Model", controlsModule, kind+"View", state, parts, change)
}

func open(modelModule, model, viewModule, view string, state State, parts []*Widget, change func(State) State) *Widget {
	maps.Copy(state, State{
		"_model_module": modelModule, "_model_module_version": moduleVersion, "_model_name": model,
		"_view_module": viewModule, "_view_module_version": moduleVersion, "_view_name": view,
	})
	w := &Widget{parts: parts, change: change, state: state}
	id := strings.ToLower(rand.Text())
	w.comm = comm.Open(id, "jupyter.widget", State{"state": maps.Clone(state), "buffer_paths": []any{}}, State{"version": "2.1.0"}, w.receive)
	widgets.Store(id, w)
	return w
}

// ID returns the id of the widget's comm.
func (w *Widget) ID() string { return w.comm.ID }

// Reference returns the widget as another's attribute holds it.
func (w *Widget) Reference() string { return "IPY_MODEL_" + w.ID() }

// View returns the widget as an output of [ViewType] holds it.
func (w *Widget) View() State {
	return State{"version_major": 2, "version_minor": 0, "model_id": w.ID()}
}

// Close removes the widget from the kernel and the front ends.
func (w *Widget) Close() {
	widgets.Delete(w.ID())
	w.comm.Close()
	for _, part := range w.parts {
		part.Close()
	}
}

func (w *Widget) snapshot() State {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.state)
}

func (w *Widget) receive(c *comm.Comm, data json.RawMessage) {
	var m struct {
		Method string
		State  State
	}
	if json.Unmarshal(data, &m) != nil {
		return
	}
	send := func(method string, state State) {
		c.Send(State{"method": method, "state": state, "buffer_paths": []any{}})
	}
	switch {
	case m.Method == "request_state":
		send("update", w.snapshot())
	case m.Method == "update" && w.change != nil:
		accepted := w.change(m.State)
		w.mu.Lock()
		maps.Copy(w.state, accepted)
		w.mu.Unlock()
		send("echo_update", accepted) // for other front ends
		for name, value := range accepted {
			if m.State[name] != value {
				send("update", State{name: value})
			}
		}
	}
}
