package show

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"sync"

	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/segment"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A MarkKind is the tool that made a mark.
type MarkKind int

// The kinds of mark.
const (
	Point  MarkKind = iota + 1
	Stroke          // a line through its points
	Box             // between two corners, which belong to it
)

// String returns the name of the constant.
func (k MarkKind) String() string { return nameOf(int(k), "MarkKind", "Point", "Stroke", "Box") }

// A Mark is one click or drag in a viewer.
type Mark struct {
	Kind  MarkKind
	Label int // 0 is the background

	// Points are voxels, each as z, y and x: the array's own indices, slowest first. In a picture z is 0.
	Points [][3]int
}

// Marks are what has been marked in one viewer. They change as it is clicked, so a cell that reads them gets them as they stand.
//
// The viewer keeps them in the cell that shows it, in a line that starts with %marks and their name. So they are saved with
// the notebook, and any run of that cell starts from them. They are also a [Control], for a parameter of the type
// segment.Seeds or []Mark; the function must then return a figure from [Image], [Overlay] or [Tint], whose Names name the labels.
type Marks struct {
	name string

	mu  sync.Mutex
	now marking
}

var marksName = regexp.MustCompile(`^[\pL\pN_.-]+$`)

// NewMarks returns marks to give to [Controls]. The name is one word, and no other marks in the cell may have it.
func NewMarks(name string) *Marks {
	if !marksName.MatchString(name) {
		raw.Failf("show: the name of marks is one word of letters, digits, dots, hyphens and underscores; have %q", name)
	}
	return &Marks{name: name}
}

// Annotate shows a picture or a volume as [Image] does, with tools to mark points, strokes and boxes, and returns the marks.
// Options.Names and Colors are those of their labels.
func Annotate(name string, data any, options ...Options) (_ *Marks, err error) {
	defer raw.Catch(&err)
	m, o := NewMarks(name), settle(options)
	plain := raw.Options(options)
	plain.Names, plain.Colors = nil, nil
	figure := sync.OnceValue(func() *Figure { return layered(data, nil, nil, o, []Options{plain}) })
	return m, Controls(func([]Mark) *Figure { return figure() }, m)
}

// A Segmentation is marks, and the labels that package segment finds from them.
type Segmentation struct {
	*Marks
	segmenter *segment.Segmenter
}

// Segment is [Annotate] with the outline of what package segment finds from the marks, which follows each click.
func Segment(ctx context.Context, name string, scan any, options ...Options) (_ *Segmentation, err error) {
	defer raw.Catch(&err)
	o := raw.Options(options)
	o.Outline = true
	settle([]Options{o})
	s := &Segmentation{Marks: NewMarks(name)}
	if s.segmenter, err = segment.New(scan); err != nil {
		return nil, err
	}
	if err := s.load(); err != nil {
		return nil, fmt.Errorf("show: %w", err)
	}
	b := &binding{marks: s.Marks, function: func(ctx context.Context, _ []reflect.Value, m marking) (any, error) {
		r, err := s.segmenter.Update(progress.With(ctx, nil), m.seeds()) // the caption tells of a slow redraw
		if err != nil {
			return nil, err
		}
		return Overlay(scan, r.Labels.Data, o), nil
	}}
	return s, b.start(ctx)
}

// Labels returns the label of each voxel for the marks as they stand.
func (s *Segmentation) Labels(ctx context.Context) (*volume.Volume, error) {
	r, err := s.segmenter.Update(ctx, s.Seeds())
	if err != nil {
		return nil, err
	}
	return r.Labels, nil
}

// List returns the marks, oldest first.
func (m *Marks) List() []Mark { return m.state().list() }

// Seeds returns the marks as seeds: those that segment.Seeds' methods Click, Stroke and Box give for each in turn.
func (m *Marks) Seeds() segment.Seeds { return m.state().seeds() }

// String returns the name and the number of the marks.
func (m *Marks) String() string { return fmt.Sprintf("%s: %d marks", m.name, len(m.state().marks)) }

func (m *Marks) state() marking {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.now
}

func (m *Marks) set(now marking) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now = now
}

func (m *Marks) bind(t reflect.Type) (*knob, error) {
	if t != reflect.TypeFor[segment.Seeds]() && t != reflect.TypeFor[[]Mark]() {
		return nil, fmt.Errorf("the marks %q set a segment.Seeds or a []show.Mark, not a %v", m.name, t)
	}
	return &knob{name: m.name}, m.load()
}

// load takes the marks from the running cell, in which their viewer will be.
func (m *Marks) load() error {
	text, again := comm.TakeMarks(m.name)
	if again {
		return fmt.Errorf("two viewers in this cell have marks named %q; give each its own name", m.name)
	}
	now, err := parseMarks(text)
	if err != nil {
		return fmt.Errorf("the line %%marks %s: %w", m.name, err)
	}
	m.set(now)
	return nil
}
