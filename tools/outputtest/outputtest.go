// Package outputtest records what code under test sends through package output.
package outputtest

import (
	"sync"
	"testing"

	"github.com/gopherscope/gopherscope/internal/output"
)

// A Recorder holds what was sent. Read its fields once the code under test has returned.
type Recorder struct {
	Displays []output.Display
	Warnings []string
	Inputs   []string

	mu sync.Mutex
}

// Record listens until the test ends. The sink is shared by the process, so the test must not be parallel.
func Record(t testing.TB) *Recorder {
	r := new(Recorder)
	t.Cleanup(output.SetSink(r))
	return r
}

// Display implements [output.Sink].
func (r *Recorder) Display(d output.Display) { add(r, &r.Displays, d) }

// Warn implements [output.Sink].
func (r *Recorder) Warn(text string) { add(r, &r.Warnings, text) }

// Input implements [output.Sink].
func (r *Recorder) Input(path string) { add(r, &r.Inputs, path) }

func add[T any](r *Recorder, list *[]T, v T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, v)
}
