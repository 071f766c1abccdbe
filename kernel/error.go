package kernel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/front"
	"github.com/gopherscope/gopherscope/kernel/internal/guard"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

const (
	maxCompileErrors = 10
	maxFrames        = 30 // a longer traceback shows its two ends
)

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

// newError puts the first line of a text in the message, and returns the others.
func newError(name, text string) (*Error, []string) {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	return &Error{Name: name, Message: lines[0]}, lines[1:]
}

func compileError(err error) error {
	var faults source.Errors
	if !errors.As(err, &faults) {
		faults = source.Errors{{Message: err.Error()}}
	}
	e, _ := newError("compile error", faults[0].Message)
	for i, fault := range faults {
		if i == maxCompileErrors {
			e.Traceback = append(e.Traceback, fmt.Sprintf("and %d more errors", len(faults)-i))
			break
		}
		lines := strings.Split(fault.Message, "\n")
		if fault.Position.Text != nil {
			head := fault.Position.String()
			if i > 0 {
				head += ": " + lines[0]
			}
			line, caret := fault.Position.Excerpt()
			e.Traceback = append(e.Traceback, head, "    "+line, "    "+caret)
		}
		for _, more := range lines[1:] {
			e.Traceback = append(e.Traceback, "    "+strings.TrimSpace(more))
		}
	}
	return e
}

// engineError is the failure of a cell that is valid Go.
func engineError(err error) error {
	e, rest := newError("unsupported", front.Plain(err.Error()))
	e.Traceback, e.cause = rest, err
	return e
}

var failureNames = map[guard.Kind]string{guard.Panicked: "panic", guard.Errored: "error", guard.Exited: "exit", guard.Interrupted: "interrupted"}

func runError(failure *guard.Failure, text string) *Error {
	e, rest := newError(failureNames[failure.Kind], text)
	e.cause, _ = failure.Value.(error)
	if failure.Kind == guard.Interrupted && errors.Is(e.cause, context.Canceled) {
		e.Message = "the cell was stopped"
	}
	e.Traceback = traceback(failure.Stack)
	if failure.Goroutine {
		e.Traceback = append(e.Traceback, "in a goroutine")
	}
	e.Traceback = append(e.Traceback, rest...)
	return e
}

func sameLine(a, b *guard.Site) bool {
	from, to := min(a.Position.Offset, b.Position.Offset), max(a.Position.Offset, b.Position.Offset)
	return a.Function == b.Function && a.Position.Text == b.Position.Text && !strings.Contains(a.Position.Text.Code[from:to], "\n")
}

// traceback lists frames, innermost first.
func traceback(stack []*guard.Site) []string {
	var frames [][]string
	for i := 0; i < len(stack); {
		same := 1
		for i+same < len(stack) && sameLine(stack[i+same], stack[i]) {
			same++
		}
		// Finding a line takes time, so frames that will not be shown are only counted.
		if len(frames) == maxFrames/2 && len(stack)-i > maxFrames/2 {
			left := len(stack) - i - maxFrames/2
			frames, i = append(frames, []string{fmt.Sprintf("... %d more calls ...", left)}), i+left
			continue
		}
		head := stack[i].Position.String()
		if stack[i].Function != "" {
			head += ", in " + stack[i].Function
		}
		if same > 1 {
			head += fmt.Sprintf(" (%d times)", same)
		}
		line, _ := stack[i].Position.Excerpt()
		frames, i = append(frames, []string{head, "    " + line}), i+same
	}
	return slices.Concat(frames...)
}
