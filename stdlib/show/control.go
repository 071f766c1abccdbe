package show

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/internal/widget"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// A Control sets one parameter of the function that [Controls] calls. It is a [Slider], a [Choice], a [TickBox] or [Marks].
type Control interface {
	// bind returns the control for a parameter of a type, or says why it cannot set one.
	bind(t reflect.Type) (*knob, error)
}

// A knob is a control that has a parameter.
type knob struct {
	name  string
	value reflect.Value

	// Of a control that is a widget.
	kind      string
	state     widget.State
	attribute string // of the state, which holds its position

	// set returns the value for a position that a front end has sent, and the position as it should be.
	set func(position any) (value reflect.Value, corrected any, ok bool)
}

// SliderOptions adjust a [Slider].
type SliderOptions struct {
	// Step is how far one notch moves it. By default it is 1 for an integer parameter, and otherwise the power of ten
	// that makes at least 200 notches.
	Step float64
}

type slider struct {
	name             string
	low, high, start float64
	SliderOptions
}

// Slider returns a control for a parameter that is a number, from low to high, which starts at start.
func Slider(name string, low, high, start float64, options ...SliderOptions) Control {
	s := slider{name, low, high, start, raw.Options(options)}
	if !(low < high && low <= start && start <= high && paint.Finite(high-low)) {
		raw.Failf("show: the slider %q wants a finite low below high and a start between them, and has %v, %v and %v", name, low, high, start)
	} else if !(s.Step >= 0 && s.Step <= high-low) {
		raw.Failf("show: the slider %q wants a Step within its range, and has %v", name, s.Step)
	}
	return s
}

func (s slider) bind(t reflect.Type) (*knob, error) {
	zero := reflect.Zero(t)
	k := &knob{name: s.name, kind: "FloatSlider", attribute: "value"}
	step := cmp.Or(s.Step, math.Pow10(int(math.Floor(math.Log10((s.high-s.low)/200)))))
	if zero.CanInt() || zero.CanUint() {
		k.kind, step = "IntSlider", cmp.Or(s.Step, 1)
		for _, x := range []float64{s.low, s.high, s.start, step} {
			if _, ok := converted(x, t); !ok {
				return nil, fmt.Errorf("the slider %q has %v, which is no %v", s.name, x, t)
			}
		}
	} else if !zero.CanFloat() {
		return nil, fmt.Errorf("the slider %q sets a number, not a %v", s.name, t)
	}
	k.set = func(position any) (reflect.Value, any, bool) {
		x, ok := position.(float64)
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 14, 64), 64) // the notches of 0.1 reach 0.3, not 0.30000000000000004
		if x = min(max(x, s.low), s.high); k.kind == "IntSlider" {
			x = math.Round(x)
		}
		return reflect.ValueOf(x).Convert(t), x, ok
	}
	k.value = reflect.ValueOf(s.start).Convert(t)
	k.state = widget.State{"min": s.low, "max": s.high, "step": step, "value": s.start, "continuous_update": true}
	if k.kind == "FloatSlider" {
		k.state["readout_format"] = ".6~g"
	}
	return k, nil
}

// converted returns a value as another type, if it is assignable, or is a number or a string that the type holds.
func converted(value any, t reflect.Type) (reflect.Value, bool) {
	v, out := reflect.ValueOf(value), reflect.New(t).Elem()
	isNumber := func(v reflect.Value) bool { return v.CanInt() || v.CanUint() || v.CanFloat() }
	switch {
	case !v.IsValid():
		return out, slices.Contains([]reflect.Kind{reflect.Interface, reflect.Pointer, reflect.Slice, reflect.Map, reflect.Func}, t.Kind())
	case v.Type().AssignableTo(t):
		out.Set(v)
		return out, true
	case isNumber(v) && isNumber(out):
		out, exact := v.Convert(t), reflect.TypeFor[float64]()
		return out, out.CanFloat() || out.Convert(exact).Float() == v.Convert(exact).Float()
	case v.Kind() == reflect.String && t.Kind() == reflect.String:
		return v.Convert(t), true
	}
	return out, false
}

type choice struct {
	name    string
	choices []any
}

// Choice returns a menu for a parameter of any type, which starts at the first of the choices. They are listed as fmt prints them.
// One slice, such as a []string, stands for its elements, unless the parameter is itself a slice.
func Choice(name string, choices ...any) Control { return choice{name, slices.Clone(choices)} }

func (c choice) bind(t reflect.Type) (*knob, error) {
	choices := c.choices
	if len(choices) == 1 && reflect.ValueOf(choices[0]).Kind() == reflect.Slice && t.Kind() != reflect.Slice {
		choices = nil
		for _, item := range reflect.ValueOf(c.choices[0]).Seq2() {
			choices = append(choices, item.Interface())
		}
	}
	if len(choices) == 0 {
		return nil, fmt.Errorf("the menu %q has no choices", c.name)
	}
	var (
		values []reflect.Value
		labels []string
	)
	for _, item := range choices {
		v, ok := converted(item, t)
		if !ok {
			return nil, fmt.Errorf("the menu %q has the choice %.40v, which is no %v", c.name, item, t)
		}
		values, labels = append(values, v), append(labels, brief(v))
	}
	return &knob{
		name: c.name, value: values[0], kind: "Dropdown", attribute: "index", state: widget.State{"_options_labels": labels, "index": 0},
		set: func(position any) (reflect.Value, any, bool) {
			i, ok := position.(float64)
			i = min(max(math.Round(i), 0), float64(len(values)-1))
			return values[int(i)], i, ok
		},
	}, nil
}

// brief returns the start of a value's text, on one line.
func brief(v reflect.Value) string {
	line, _, _ := strings.Cut(fmt.Sprint(v.Interface()), "\n")
	return fmt.Sprintf("%.60s", line)
}

type tickBox struct {
	name  string
	start bool
}

// TickBox returns a control for a parameter that is a bool.
func TickBox(name string, start bool) Control { return tickBox{name, start} }

func (b tickBox) bind(t reflect.Type) (*knob, error) {
	if t.Kind() != reflect.Bool {
		return nil, fmt.Errorf("the tick box %q sets a bool, not a %v", b.name, t)
	}
	return &knob{
		name: b.name, value: reflect.ValueOf(b.start).Convert(t), kind: "Checkbox", attribute: "value", state: widget.State{"value": b.start, "indent": false},
		set: func(position any) (reflect.Value, any, bool) {
			on, ok := position.(bool)
			return reflect.ValueOf(on).Convert(t), on, ok
		},
	}, nil
}
