// Package kernel holds the state of a notebook and runs its cells.
//
// A cell is Go: imports, declarations and statements in any order. It is type-checked before any of it runs,
// and gives the compiler's answer or an error. Cells write to the process's own standard output and error.
package kernel

import (
	"context"
	"errors"
	"fmt"
)

// An Engine names the interpreter that runs cells.
type Engine string

// The engines. Ixgo is the default.
const (
	Ixgo  Engine = "ixgo"
	Yaegi Engine = "yaegi"
)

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
}

// New returns an empty session.
func New(options Options) (*Session, error) {
	switch options.Engine {
	case "":
		options.Engine = Ixgo
	case Ixgo, Yaegi:
	default:
		return nil, fmt.Errorf("unknown engine %q; use ixgo or yaegi", options.Engine)
	}
	return &Session{options: options}, nil
}

// Engine returns the engine that runs the session's cells.
func (s *Session) Engine() Engine { return s.options.Engine }

// A Cell is source code to run.
type Cell struct {
	Code string

	// Number names the cell in errors, as "cell 3". Zero means one more than the previous cell's.
	Number int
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
}

// An Error is the failure of a cell. All its text is plain, with no colour codes.
type Error struct {
	Name      string   // "compile error", "panic", "error", "exit", "interrupted" or "unsupported"
	Message   string   // one line
	Traceback []string // the lines to show under the message: cell, line and source of each frame

	cause error
}

func (e *Error) Error() string { return e.Name + ": " + e.Message }

// Unwrap returns the error that the cell raised, or the context's for an interrupted cell.
func (e *Error) Unwrap() error { return e.cause }

var errNoEngine = errors.New("kernel: no engine is built in")

// Execute runs a cell. Cancelling ctx interrupts it, and the cell sees ctx's values through its own ctx.
// A non-nil error is an [*Error]; the result's Notices are valid even then.
func (s *Session) Execute(_ context.Context, _ Cell) (Result, error) {
	return Result{}, &Error{Name: "unsupported", Message: errNoEngine.Error(), cause: errNoEngine}
}

// A Variable is a variable declared at the top level of a cell.
type Variable struct {
	Name  string
	Type  string // as a cell would write it
	Value any
}

// Variables returns the session's variables, sorted by name.
func (s *Session) Variables() []Variable { return nil }

// Set gives a variable the value written in text, converted to its declared type.
// Lists are written with commas. An unknown name is an error that suggests the nearest one.
func (s *Session) Set(_, _ string) error { return errNoEngine }

// SetList is Set for a slice or array variable whose items are already apart.
func (s *Session) SetList(_ string, _ []string) error { return errNoEngine }

// Reset forgets all declarations and variables, and stops the goroutines that cells started.
func (s *Session) Reset() {}

// A Symbol is a name that a cell can use.
type Symbol struct {
	Name      string
	Kind      string // "package", "const", "var", "func", "type", "field" or "method"
	Signature string // its declaration, such as "func Read(path string) (*Volume, error)"
	Doc       string
}

// Complete returns the names that can stand at byte offset cursor of code, in place of code[start:cursor].
func (s *Session) Complete(_ string, cursor int) (names []Symbol, start int) { return nil, cursor }

// Describe returns the name at byte offset cursor of code, or else the function whose arguments are being written there.
func (s *Session) Describe(_ string, _ int) (Symbol, bool) { return Symbol{}, false }

// Unfinished reports whether code stops inside a bracket, a raw string, a comment or an expression.
func Unfinished(_ string) bool { return false }
