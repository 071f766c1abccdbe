// Package source keeps the text of cells and files, and maps the parser's positions back into it.
package source

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"
	"unicode/utf8"
)

// A Text is a cell or a file.
type Text struct {
	Name   string // "cell 3", or a file's path
	Code   string
	Hidden bool // not the user's, so left out of tracebacks
}

// A Position is a place in a text. The zero Position is nowhere.
type Position struct {
	Text   *Text
	Offset int
}

// Line returns the number of the position's line, from 1.
func (p Position) Line() int { return 1 + strings.Count(p.Text.Code[:p.Offset], "\n") }

func (p Position) String() string {
	if p.Text == nil {
		return "unknown place"
	}
	return fmt.Sprintf("%s, line %d", p.Text.Name, p.Line())
}

// excerptWidth is the most bytes that an excerpt shows on each side of a position.
const excerptWidth = 160

// Excerpt returns the position's line without its indentation, and a line with a caret under the position.
func (p Position) Excerpt() (line, caret string) {
	before := p.Text.Code[strings.LastIndexByte(p.Text.Code[:p.Offset], '\n')+1 : p.Offset]
	after, _, _ := strings.Cut(p.Text.Code[p.Offset:], "\n")
	if len(before) > excerptWidth {
		before = "..." + before[len(before)-excerptWidth:]
	}
	if len(after) > excerptWidth {
		after = after[:excerptWidth] + "..."
	}
	before = strings.TrimLeft(strings.ToValidUTF8(before, ""), " \t")
	line = strings.TrimSpace(strings.ReplaceAll(before+strings.ToValidUTF8(after, ""), "\t", " "))
	return line, strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

// An Error is a fault at a position.
type Error struct {
	Position Position
	Message  string
}

// Errors are the faults found in one cell, in the order of their lines.
type Errors []Error

func (e Errors) Error() string { return e[0].Position.String() + ": " + e[0].Message }

// A Span is the part of a text between two offsets.
type Span struct {
	Text       *Text
	Start, End int
}

// Code returns the span's source.
func (s Span) Code() string { return s.Text.Code[s.Start:s.End] }

// A Set is a file set whose files are spans of texts.
type Set struct {
	Files   *token.FileSet
	origins map[*token.File]origin
}

type origin struct {
	Span
	prefix int
}

// NewSet returns an empty set.
func NewSet() *Set { return &Set{token.NewFileSet(), map[*token.File]origin{}} }

// Parse parses prefix+code+suffix as a file, where code has the length and the layout of the span.
// It returns a partial tree with any error. Identifiers declared within the file have their Obj set.
func (s *Set) Parse(span Span, prefix, code, suffix string) (*ast.File, error) {
	base := token.Pos(s.Files.Base())
	file, err := parser.ParseFile(s.Files, span.Text.Name, prefix+code+suffix, parser.ParseComments|parser.AllErrors)
	s.origins[s.Files.File(base)] = origin{span, len(prefix)}
	if list, ok := err.(scanner.ErrorList); ok { //nolint:errorlint // the parser returns the list itself
		first := list[0] // the later ones mostly follow from it
		for _, e := range list {
			if e.Pos.Offset < first.Pos.Offset {
				first = e
			}
		}
		if first.Pos.Offset >= len(prefix)+len(code) {
			first.Msg = "the cell ends too soon: " + strings.TrimSuffix(strings.TrimSuffix(first.Msg, ", found '}'"), ", found 'EOF'")
			first.Pos.Offset = len(prefix) + len(strings.TrimRight(code, " \t\r\n"))
		}
		return file, Errors{{s.Position(base + token.Pos(first.Pos.Offset)), "syntax error: " + first.Msg}}
	}
	return file, err
}

// Position returns the place in a text that pos stands for.
func (s *Set) Position(pos token.Pos) Position {
	file := s.Files.File(pos)
	o, ok := s.origins[file]
	if !ok {
		return Position{}
	}
	return Position{o.Text, min(max(o.Start+file.Offset(pos)-o.prefix, o.Start), o.End)}
}

// Remove forgets a parsed file.
func (s *Set) Remove(file *ast.File) {
	if f := s.Files.File(file.FileStart); f != nil {
		delete(s.origins, f)
		s.Files.RemoveFile(f)
	}
}
