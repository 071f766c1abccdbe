// Package shell runs cells as a notebook's user writes them, and turns all that they show into notebook outputs.
// To a session's plain Go it adds magics, help, papermill's parameters, captured streams, progress and rich values.
// The Jupyter kernel and the runner are two front ends of it.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/comm"
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/kernel"
	"github.com/gopherscope/gopherscope/kernel/internal/capture"
	"github.com/gopherscope/gopherscope/kernel/internal/ipynb"
	"github.com/gopherscope/gopherscope/stdlib/show"
)

// A Listener receives the outputs of a cell, and those of goroutines that outlive it until the next cell starts.
// Its functions are called one at a time, may be nil, and must not write to the process's standard streams.
type Listener struct {
	Output func(ipynb.Output) // in batches and capped, as for a notebook
	Live   func(ipynb.Output) // at once and in full, as for a terminal

	Paced bool // Output leads to a browser, so much text comes in fewer batches
}

// Options configure a [Shell].
type Options struct {
	kernel.Options

	// Input, if set, is told of each file that a cell reads through our own packages.
	Input func(path string)

	// OnReset, if set, is called before %reset forgets the notebook.
	OnReset func()
}

// A Shell is a session with the process's standard output and error. There can be one at a time.
// It runs one cell at a time.
type Shell struct {
	session     *kernel.Session
	streams     *capture.Output
	outbox      outbox
	restoreSink func()
	onReset     func()
	previousDir string     // for "%cd -"
	calling     sync.Mutex // held for the whole of a Call
}

// New captures the process's output until [Shell.Close].
func New(options Options) (s *Shell, err error) {
	s = &Shell{onReset: options.OnReset}
	if s.streams, err = capture.Start(s.outbox.write); err != nil {
		return nil, err
	}
	if s.session, err = kernel.New(options.Options); err != nil {
		s.streams.Stop()
		return nil, err
	}
	s.restoreSink = output.SetSink(sink{s, options.Input})
	return s, nil
}

// Close stops the goroutines of cells, and gives the process its output back. No listener is called once it has returned,
// but a write that a goroutine had already begun may still reach the terminal.
func (s *Shell) Close() {
	s.session.Reset()
	s.restoreSink()
	s.Flush()
	s.outbox.start(Listener{})
	s.streams.Stop()
}

// Session returns the session that runs the Go in cells.
func (s *Shell) Session() *kernel.Session { return s.session }

// Terminal returns where the process's standard output and error led before they were captured.
func (s *Shell) Terminal() (stdout, stderr *os.File) { return s.streams.Stdout, s.streams.Stderr }

// Flush passes on everything that has been written or shown so far.
func (s *Shell) Flush() {
	s.streams.Sync()
	s.outbox.flush()
}

// A cell is the state of one call of Run.
type cell struct {
	*Shell
	ctx    context.Context
	number int
	wait   func() // if set, ends each run of Go and counts towards its time
}

// Run runs a cell, and returns once l has had its outputs. It returns the cell's failure, or nil;
// [ErrorOutput] turns that into the cell's last output.
func (s *Shell) Run(ctx context.Context, code string, number int, l Listener) *kernel.Error {
	s.streams.Sync()
	s.streams.Reopen()
	s.outbox.start(l)
	bars := newProgressDisplay(s)
	c := cell{Shell: s, ctx: progress.With(ctx, bars.listen), number: number}
	comm.ForgetMarks()
	err := c.run(code)
	if err == nil {
		s.warnOfUnusedMarks()
	}
	bars.end(err != nil)
	s.streams.Sync()
	s.outbox.endText(ctx.Err() != nil)
	s.outbox.flush()
	return asCellError(err)
}

func (c cell) run(code string) (err error) {
	defer func() {
		if p := recover(); p != nil { // from a device that a magic waits for, say
			err = &kernel.Error{Name: "panic", Message: fmt.Sprint(p)}
		}
	}()
	if isParameters(code) {
		return c.setParameters(code)
	}
	steps := c.split(code)
	for i, step := range steps {
		if err := c.do(step, i == len(steps)-1); err != nil {
			return err
		}
	}
	return nil
}

func asCellError(err error) (failure *kernel.Error) {
	if err != nil && !errors.As(err, &failure) {
		return &kernel.Error{Name: "error", Message: err.Error()}
	}
	return failure
}

// ErrorOutput returns the output that shows a cell's failure.
func ErrorOutput(e *kernel.Error) ipynb.Output {
	head := "\x1b[31m" + e.Name + "\x1b[0m: " + e.Message
	return ipynb.Output{Type: ipynb.Error, Name: e.Name, Text: e.Message, Traceback: append([]string{head}, e.Traceback...)}
}

// execute runs Go. With shown, it returns the output for the last expression's value, if there is one.
func (c cell) execute(code string, shown bool) (result kernel.Result, value *ipynb.Output, err error) {
	rendered := make(chan output.Data, 1) // not a variable, since an abandoned cell may still send
	source := kernel.Cell{Code: code, Number: c.number, Wait: c.wait}
	if shown {
		source.Show = func(values []any) { rendered <- render(values) }
	}
	result, err = c.session.Execute(c.ctx, source)
	for _, notice := range result.Notices {
		c.print(capture.Stderr, notice+"\n")
	}
	if err != nil || !shown || len(result.Values) == 0 {
		return result, nil, err
	}
	data := output.Data{Data: output.Bundle{}}
	if len(rendered) > 0 {
		data = <-rendered
	}
	if _, isData := result.Values[0].(output.Data); isData && len(data.Data) == 0 {
		return result, nil, nil
	} else if _, ok := data.Data["text/plain"]; !ok && !isData {
		data.Data["text/plain"] = result.Text
	}
	o := c.stored(data.Data, data.Metadata)
	o.Type, o.Count = ipynb.Result, c.number
	return result, &o, nil
}

// render returns the rich forms of a last expression. Several values, or a nil pointer, have only their text.
func render(values []any) output.Data {
	if len(values) != 1 {
		return output.Render(nil)
	}
	if v := reflect.ValueOf(values[0]); v.Kind() == reflect.Pointer && v.IsNil() {
		return output.Render(nil)
	}
	data := output.Render(values[0])
	if len(data.Data) == 0 {
		// Data that cannot be drawn, such as a freed array or a mesh half built, still have their text.
		_ = gpu.Try(func() {
			if figure := show.Auto(values[0]); figure != nil {
				data = figure.Render()
			}
		})
	}
	return data
}

// Evaluate returns the value of an expression as an output, or its failure as an output of type Error.
func (s *Shell) Evaluate(ctx context.Context, expression string, number int) ipynb.Output {
	_, value, err := cell{Shell: s, ctx: ctx, number: number}.execute(expression, true)
	switch {
	case err != nil:
		return ErrorOutput(asCellError(err))
	case value == nil:
		return plain("")
	}
	value.Type = ipynb.Display
	return *value
}

func plain(text string) ipynb.Output {
	return ipynb.Output{Type: ipynb.Display, Data: map[string]any{"text/plain": text}}
}

func (s *Shell) stored(data, metadata output.Bundle) ipynb.Output {
	o, err := ipynb.NewDisplay(data, metadata)
	if err != nil {
		s.warn(err.Error())
	}
	return o
}

// show adds an output after all that has been written so far.
func (s *Shell) show(o ipynb.Output) {
	s.streams.Sync()
	s.outbox.add(o)
}

func (s *Shell) print(stream, text string) {
	s.streams.Sync()
	s.outbox.write(stream, []byte(text))
}

func (s *Shell) printf(format string, args ...any) {
	s.print(capture.Stdout, fmt.Sprintf(format, args...))
}

func (s *Shell) warn(text string) {
	s.print(capture.Stderr, "warning: "+strings.TrimSpace(text)+"\n")
}

// sink is the shell as library code sees it.
type sink struct {
	shell *Shell
	input func(path string)
}

func (k sink) Display(d output.Display) {
	o := k.shell.stored(d.Data, d.Metadata)
	if o.ID = d.ID; d.Update && d.ID != "" {
		o.Type = ipynb.Update
	}
	k.shell.show(o)
}

func (k sink) Warn(text string) { k.shell.warn(text) }

func (k sink) Input(path string) {
	if k.input != nil {
		k.input(path)
	}
}
