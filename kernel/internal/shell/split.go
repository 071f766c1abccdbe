package shell

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/kernel"
)

// A step is a run of Go lines, or one line that is not Go.
type step struct {
	line  int    // where it starts in the cell, from 0
	magic string // "" for Go; else "%name", "!", "$" or "?"
	text  string // the Go, or what follows the magic
}

// code returns the step's text on its own lines, so that errors point into the cell.
func (s step) code() string { return strings.Repeat("\n", s.line) + s.text }

var (
	magicLine = regexp.MustCompile(`^\s*(%%?\w*|[!$]|\?\??)(.*)`)
	helpLine  = regexp.MustCompile(`^\s*([\pL_][\pL\d_.]*)\?\??\s*$`)
)

// split cuts a cell into steps. A line is a magic only where a Go statement could start at the cell's top level.
func (s *Shell) split(code string) []step {
	var (
		steps   []step
		current step // the Go, or the timed Go, that is being gathered
	)
	finish := func(next int) {
		if current.magic != "" || !blank(current.text) {
			steps = append(steps, current)
		}
		current = step{line: next}
	}
	lines := strings.SplitAfter(code, "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		m := magicLine.FindStringSubmatch(line)
		if help := helpLine.FindStringSubmatch(line); help != nil {
			m = []string{line, "?", help[1]}
		}
		if m == nil || kernel.Unfinished(current.text) || m[1] == "!" && s.isNegation(current.text, line) {
			current.text += line
			continue
		}
		finish(i)
		current.magic, current.text = strings.NewReplacer("%%", "%", "??", "?").Replace(m[1]), strings.TrimSpace(m[2])
		if slices.Contains([]string{"%time", "%timeit", "%explain", "%expand", "%cuda"}, current.magic) {
			rest := strings.HasPrefix(m[1], "%%") || current.magic == "%cuda" || blank(current.text)
			for i+1 < len(lines) && (rest || kernel.Unfinished(current.text)) {
				i++
				current.text += "\n" + strings.TrimSuffix(lines[i], "\n")
			}
		}
		finish(i + 1)
	}
	finish(len(lines))
	return steps
}

var comments = regexp.MustCompile(`(?m)^\s*//.*`)

func blank(code string) bool { return strings.TrimSpace(comments.ReplaceAllString(code, "")) == "" }

var (
	// No command starts with a call or an index.
	negatedCall = regexp.MustCompile(`^\s*![\pL_][\pL\d_.]*[(\[]`)
	negatedName = regexp.MustCompile(`^(\s*![\s(!]*)([\pL_][\pL\d_]*)`)
	maskType    = regexp.MustCompile(`\*(gpu|volume)\.`)
	comment     = regexp.MustCompile(`\s//.*`)
)

// isNegation tells Go's "!done" from the command "!date": it must be an expression that starts with a variable or constant.
func (s *Shell) isNegation(before, line string) bool {
	if negatedCall.MatchString(line) {
		return true
	}
	e, err := parser.ParseExpr(line)
	if err != nil { // it may still be an expression with an array's index
		if _, err = kernel.Parse("_ = (" + strings.TrimSpace(comment.ReplaceAllString(line, "")) + ")"); err != nil {
			return false
		}
	}
	binary, _ := e.(*ast.BinaryExpr)
	arithmetic := binary != nil && binary.Op.Precedence() > token.EQL.Precedence() // as in "!df -h"; only a mask allows it
	m := negatedName.FindStringSubmatch(line)
	if m == nil || strings.Contains(m[1], "(") {
		return m != nil || !arithmetic
	}
	symbol, known := s.session.Describe(before+line, len(before)+len(m[1]))
	if arithmetic {
		return symbol.Kind == "var" && maskType.MatchString(symbol.Signature)
	}
	return known && (symbol.Kind == "var" || symbol.Kind == "const" && m[2] != "true" && m[2] != "false")
}
