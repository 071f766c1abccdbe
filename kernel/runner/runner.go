// Package runner runs a notebook from top to bottom, without Jupyter or Python.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
	"github.com/gopherscope/gopherscope/kernel/internal/shell"
)

// Options configure [Run]. The zero value runs every cell until one fails, and writes no file.
type Options struct {
	kernel.Options

	// Name is the notebook's name, which titles its page if it has no heading.
	Name string

	// Parameters set variables of the cell tagged "parameters", as [kernel.Session.Set] does.
	Parameters []Parameter

	// The files to write, where not empty. Each is replaced in one step, and is written even if a cell fails.
	Notebook string // the notebook with its outputs, saved after every cell
	HTML     string // one self-contained page
	Results  string // what package report recorded, as JSON

	Timeout     time.Duration // for each cell; zero is no limit
	AllowErrors bool          // go on after a cell has failed

	// Echo passes what cells print, and the text of what they show, to the process's standard output and error.
	Echo bool
}

// A Parameter is a variable's name, and its value as text.
type Parameter struct {
	Name, Value string
}

// ErrRefused is in the chain of the error for a notebook, a parameter or an output path that cannot be used.
var ErrRefused = errors.New("the run was refused")

type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, ErrRefused} }

// A run is the state of one call of Run.
type run struct {
	Options
	shell    *shell.Shell
	terminal *terminal
	inputs   *inputs
	read     ledger.Ledger
	count    int
	failures []error

	parameters *parameters

	mu       sync.Mutex // goroutines that outlive a cell add outputs at any time
	notebook *ipynb.Notebook
}

// Run runs the text of an .ipynb file in the working folder, and takes over the process's standard output and error meanwhile.
// If a cell fails, the error is one line that names it, and has a [*kernel.Error] in its chain.
func Run(ctx context.Context, notebook []byte, options Options) error {
	r := &run{Options: options, inputs: newInputs(ctx)}
	if err := r.prepare(notebook); err != nil {
		return refusal{err}
	}
	stopWatching := r.read.Watch()
	err := r.runCells(ctx)
	r.shell.Close()
	stopWatching()
	if errors.Is(err, ErrRefused) {
		return err
	}
	r.chooseDevice()
	if err == nil && len(r.failures) > 0 {
		err = r.failures[0]
	}
	if more := len(r.failures) - 1; more > 0 {
		err = fmt.Errorf("%w (and %d more failed)", err, more)
	}
	if writeErr := r.writeFiles(err); writeErr != nil && err != nil {
		return fmt.Errorf("%w; also %w", err, writeErr)
	} else if writeErr != nil {
		return writeErr
	}
	return err
}

// chooseDevice opens the default device if no cell has, so that this run too tells of a GPU that is not used.
func (r *run) chooseDevice() {
	defer output.Overhear(func(text string) { fmt.Fprintln(os.Stderr, "warning:", text) })()
	_ = gpu.Try(func() { gpu.Default() }) // nothing has needed it
}

// Check returns the error for which [Run] would refuse to start: a notebook that cannot be read, an unknown parameter,
// or an output path that cannot be written. It runs no cell, so it does not know whether a value fits its parameter's type.
func Check(notebook []byte, options Options) error {
	r := &run{Options: options, inputs: newInputs(context.Background())}
	if err := r.prepare(notebook); err != nil {
		return refusal{err}
	}
	r.shell.Close()
	return nil
}

// prepare finds what can be found wrong before any cell runs or any file is replaced, and starts the shell.
func (r *run) prepare(notebook []byte) (err error) {
	if r.notebook, err = ipynb.Parse(notebook); err != nil {
		return fmt.Errorf("%s: %w", r.Name, err)
	}
	if err := r.checkFiles(); err != nil {
		return err
	}
	options := shell.Options{Options: r.Options.Options}
	if r.HTML != "" || r.Results != "" {
		options.Input = r.inputs.add
	}
	if r.shell, err = shell.New(options); err != nil {
		return err
	}
	if r.parameters, err = injectParameters(r.notebook, r.shell, r.Parameters); err != nil {
		r.shell.Close()
		return err
	}
	r.terminal = newTerminal(r.shell.Terminal())
	r.notebook.MarkAsGo()
	return nil
}

// runCells returns an error only for what ends the run even where errors are allowed. Cells' errors go to r.failures.
func (r *run) runCells(ctx context.Context) error {
	for _, c := range r.notebook.Cells {
		if c.Type != ipynb.Code || strings.TrimSpace(c.Source) == "" || c.HasTag("skip-execution") {
			continue
		}
		// A value of the wrong type is found only once its variable exists, and should not cost an earlier run's notebook.
		if !r.parameters.pending(c) {
			if err := r.checkpoint(); err != nil {
				return err
			}
		}
		r.count++
		c.Count = r.count
		if c == r.parameters.injected {
			if err := r.parameters.apply(); err != nil {
				return refusal{err}
			}
			continue
		}
		failure := r.runCell(ctx, c)
		r.parameters.note(c)
		stopped := isDone(ctx)
		if failure == nil || c.HasTag("raises-exception") && !stopped {
			continue
		}
		r.failures = append(r.failures, cellError{c.Count, failure, r.notebook.Language()})
		if !r.AllowErrors || stopped {
			break
		}
		r.echoError(c, failure)
	}
	return nil
}

func isDone(ctx context.Context) bool { return ctx.Err() != nil }

func (r *run) runCell(ctx context.Context, c *ipynb.Cell) *kernel.Error {
	cellCtx, timedOut := r.limit(ctx)
	listener := shell.Listener{Output: func(o ipynb.Output) { r.record(c, o) }}
	if r.Echo {
		listener.Live = r.terminal.show
	}
	failure := r.shell.Run(cellCtx, c.Source, c.Count, listener)
	r.terminal.endCell()
	if late := timedOut(); failure == nil {
		return nil
	} else if late {
		failure = &kernel.Error{Name: "timeout", Message: fmt.Sprintf("timed out after %v", r.Timeout), Traceback: failure.Traceback}
	}
	r.record(c, shell.ErrorOutput(failure))
	if r.Echo && needsTraceback(failure) {
		r.terminal.printError(strings.Join(failure.Traceback, "\n"))
	}
	return failure
}

// limit returns the context of a cell, and a function that stops its clock and reports whether its time ran out.
// The context outlives a cell that ends in time, since goroutines that the cell started may hold it.
func (r *run) limit(ctx context.Context) (_ context.Context, timedOut func() bool) {
	if r.Timeout <= 0 {
		return ctx, func() bool { return false }
	}
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(r.Timeout, cancel)
	return ctx, func() bool { return !timer.Stop() }
}

// needsTraceback reports whether one line is too little to find a failure's cause. It is enough for a fault in the data.
func needsTraceback(e *kernel.Error) bool {
	const oneFrame = 2 // its place and its source
	return e.Name != "error" && e.Name != "interrupted" && e.Name != "timeout" && len(e.Traceback) > oneFrame
}

// echoError tells of a failure after which the run goes on.
func (r *run) echoError(c *ipynb.Cell, failure *kernel.Error) {
	if r.Echo {
		r.terminal.printError(cellError{number: c.Count, failure: failure}.Error())
	}
}

func (r *run) record(c *ipynb.Cell, o ipynb.Output) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notebook.Add(c, o)
}

// A cellError is the failure of a cell, in one line.
type cellError struct {
	number   int
	failure  *kernel.Error
	language string
}

func (e cellError) Error() string {
	text := e.failure.Error()
	if e.failure.Name == "error" || e.failure.Name == "timeout" {
		text = e.failure.Message
	}
	if e.failure.Name == "compile error" && e.language != "go" && e.language != "" {
		text += " (the notebook says that it is written in " + e.language + ")"
	}
	place := fmt.Sprint("cell ", e.number)
	if frames := e.failure.Traceback; (e.failure.Name == "panic" || e.failure.Name == "compile error") && len(frames) > 0 && strings.HasPrefix(frames[0], place+", ") {
		place = frames[0]
	}
	return place + ": " + strings.ReplaceAll(text, "\n", " ")
}

func (e cellError) Unwrap() error { return e.failure }
