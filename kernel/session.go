// Package kernel holds the state of a notebook and runs its cells.
//
// A cell is Go: imports, declarations and statements in any order. It is type-checked before any of it runs,
// and gives the compiler's answer or an error. Cells write to the process's own standard output and error.
package kernel

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/kernel/internal/engine/bytecode"
	"github.com/gopherscope/gopherscope/kernel/internal/engine/ixgo"
	"github.com/gopherscope/gopherscope/kernel/internal/engine/yaegi"
	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/link"
	"github.com/gopherscope/gopherscope/kernel/internal/pretty"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// An Engine names the interpreter that runs cells.
type Engine string

// The engines. Ixgo is the default.
const (
	Ixgo  Engine = "ixgo"
	Yaegi Engine = "yaegi"
)

var engines = map[Engine]link.Engine{Ixgo: bytecode.Over(ixgo.Compile), Yaegi: bytecode.Over(yaegi.Compile)}

// Options configure a [Session]. The zero value gives the defaults.
type Options struct {
	Engine Engine

	// Dir is the notebook's folder, where imports of the user's own packages are looked for
	// before the working folder.
	Dir string
}

// A Session is the declarations and variables of one notebook. Its methods are safe for concurrent use;
// cells run one at a time.
type Session struct {
	options Options

	running sync.Mutex // held for the whole of a cell
	guard   guard.Guard
	number  int

	state  sync.Mutex // not held while a cell's code runs
	table  *front.Table
	linker *link.Linker
}

// New returns an empty session.
func New(options Options) (*Session, error) {
	if options.Engine == "" {
		options.Engine = Ixgo
	}
	if engines[options.Engine] == nil {
		return nil, fmt.Errorf("unknown engine %q; use ixgo or yaegi", options.Engine)
	}
	s := &Session{options: options}
	s.guard.Late = func(failure *guard.Failure) { // no cell is left to fail, so it goes where Go would put it
		err := runError(failure, fmt.Sprint(failure.Value))
		fmt.Fprintf(os.Stderr, "a goroutine of an earlier cell has ended: %v\n%s\n", err, strings.Join(err.Traceback, "\n"))
	}
	s.Reset()
	return s, nil
}

// Engine returns the engine that runs the session's cells.
func (s *Session) Engine() Engine { return s.options.Engine }

// Reset forgets all declarations and variables, and stops the goroutines that cells started.
func (s *Session) Reset() {
	s.running.Lock()
	defer s.running.Unlock()
	s.state.Lock()
	defer s.state.Unlock()
	s.guard.Reset()
	if s.linker != nil {
		s.linker.Reset()
	}
	s.table = front.NewTable(s.options.Dir)
	s.linker = link.New(s.table, &s.guard)
}

// A Cell is source code to run.
type Cell struct {
	Code string

	// Number names the cell in errors, as "cell 3". Zero means one more than the previous cell's.
	Number int

	// Hidden leaves the code out of tracebacks, as suits code that the user did not write.
	Hidden bool

	// Show, if set, is given the values of the last expression. It runs as part of the cell,
	// so methods of theirs that it calls can be interrupted, and their panics fail the cell.
	Show func(values []any)

	// Wait, if set, is called when the code has run and counts towards Elapsed, as does work that is queued on a GPU.
	Wait func()
}

// A Result is what a cell leaves to be shown.
type Result struct {
	// Values holds the values of the cell's last expression, less a final nil error.
	// It is empty if the cell ends in a statement, a semicolon, or a call that prints.
	Values []any

	// Text is Values as plain text, shortened if large.
	Text string

	// Notices tell of what the cell dropped, such as variables whose type it redefined.
	Notices []string

	// Elapsed is how long the cell's code ran, without the time taken to compile it and to show its values.
	Elapsed time.Duration
}

// Execute runs a cell. Cancelling ctx interrupts it, and the cell sees ctx's values through its own ctx.
// A non-nil error is an [*Error]; the result's Notices are valid even then.
func (s *Session) Execute(ctx context.Context, cell Cell) (Result, error) {
	s.running.Lock()
	defer s.running.Unlock()
	if s.number++; cell.Number != 0 {
		s.number = cell.Number
	}
	text := &source.Text{Name: fmt.Sprint("cell ", s.number), Code: cell.Code, Hidden: cell.Hidden}
	program, compiled, err := s.install(func() (*front.Program, error) { return s.table.Compile(text) })
	if err != nil {
		return Result{}, err
	}

	finished := make(chan Result, 1) // a cell that is abandoned may finish long after this call
	start := time.Now()
	failure := s.guard.Run(ctx, func() {
		asked, values := core.Asked(), compiled.Run()
		if core.Asked() != asked {
			s.settle(values)
		}
		if cell.Wait != nil {
			cell.Wait()
		}
		result := Result{Elapsed: time.Since(start)}
		if len(values) > 0 && !program.Silent {
			result.Values, result.Text = values, pretty.Values(values)
			if cell.Show != nil {
				cell.Show(values)
			}
		}
		finished <- result
	})
	result := Result{Elapsed: time.Since(start)}
	if failure == nil {
		result = <-finished
		result.Notices = s.conclude(program, compiled)
		return result, nil
	}
	core.Abandon()
	failed := runError(failure, s.describe(failure.Value))
	result.Notices = s.conclude(program, compiled)
	s.explainMemory(failed)
	return result, failed
}

// install compiles a program and makes it part of the notebook. A nil program is no error.
func (s *Session) install(compile func() (*front.Program, error)) (program *front.Program, compiled *link.Cell, err error) {
	s.state.Lock()
	defer s.state.Unlock()
	defer func() {
		if r := recover(); r != nil {
			err = engineError(fmt.Errorf("%v", r))
		}
	}()
	if program, err = compile(); err != nil {
		return nil, nil, compileError(err)
	} else if program == nil {
		return nil, nil, nil
	}
	if compiled, err = s.linker.Install(program, engines[s.options.Engine]); err != nil {
		program.Discard()
		return nil, nil, engineError(err)
	}
	s.table.Commit(program)
	return program, compiled, nil
}

// conclude takes back the variables that a cell stopped short of, frees what it replaced, and returns its notices.
func (s *Session) conclude(program *front.Program, compiled *link.Cell) []string {
	notices := program.Notices
	revised, _, err := s.install(func() (*front.Program, error) { return s.table.Revise(program, compiled.Defined) })
	if err != nil {
		notices = append(notices, "the variables that this cell did not reach are zero, since they could not be taken back: "+err.Error())
	} else if revised != nil {
		notices = revised.Notices
	}
	s.state.Lock()
	s.linker.Tidy()
	s.state.Unlock()
	core.Tidy()
	return notices
}

// describe returns the text of a panic's value, whose methods may be a cell's and may fail too.
func (s *Session) describe(value any) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	text := make(chan string, 1)
	if s.guard.Run(ctx, func() { text <- pretty.Values([]any{value}) }) != nil {
		return fmt.Sprintf("a value of type %T", value)
	}
	return <-text
}

// Parse checks the syntax of a cell, and returns the variables that it declares at its top level.
// A non-nil error is an [*Error].
func Parse(code string) (variables []string, err error) {
	if variables, err = front.Declared(&source.Text{Name: "the cell", Code: code}); err != nil {
		return nil, compileError(err)
	}
	return variables, nil
}

// Unfinished reports whether code stops inside a bracket, a raw string, a comment or an expression.
func Unfinished(code string) bool { return front.Unfinished(code) }
