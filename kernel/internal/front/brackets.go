package front

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// Go's parser cannot read an index such as a[1:, ..., ::2]. So it is given the same text with a call in that place,
// a(1,         2), in which everything keeps its position, and the index is then put back into the tree.

// A bracket is the form of an index: its tokens at its own level, with token.IDENT for each expression.
type bracket []lexeme

// disguise returns code with calls in place of the indices that Go cannot parse, and their forms by their offsets.
func disguise(code string) (string, map[int]bracket) {
	tokens, _ := scan(code)
	text, found := []byte(code), map[int]bracket{}
	var open []int
	for i, t := range tokens {
		if nesting(t.token) > 0 {
			open = append(open, i)
		}
		if nesting(t.token) >= 0 || len(open) == 0 {
			continue
		}
		first := open[len(open)-1]
		if open = open[:len(open)-1]; t.token != token.RBRACK || !opensIndex(tokens[:first+1]) {
			continue
		}
		form, start := formOf(tokens[first:i+1]), tokens[first].offset
		written := text[start : t.offset+1]
		if len(form) == 0 || len(form) == 1 && form[0].token != token.ELLIPSIS || follows(written) {
			continue
		}
		call := form.asCall(written, start)
		if follows(call) || slices.ContainsFunc(form, func(t lexeme) bool { return t.token == token.COLON }) {
			copy(written, call)
			found[start] = form
		}
	}
	return string(text), found
}

// follows reports whether Go can parse some brackets after an operand.
func follows(brackets []byte) bool {
	_, err := parser.ParseExpr("x" + string(brackets))
	return err == nil
}

// opensIndex reports whether the last token is a square bracket that follows an operand.
func opensIndex(tokens []lexeme) bool {
	n := len(tokens)
	if n < 2 || tokens[n-1].token != token.LBRACK || n > 2 && (tokens[n-3].token == token.TYPE || tokens[n-3].token == token.FUNC) {
		return false
	}
	return tokens[n-2].token == token.IDENT || nesting(tokens[n-2].token) < 0
}

func formOf(tokens []lexeme) (form bracket) {
	depth := 0
	for _, t := range tokens[1 : len(tokens)-1] {
		switch {
		case depth == 0 && (t.token == token.COMMA || t.token == token.COLON || t.token == token.ELLIPSIS):
			form = append(form, t)
		case len(form) == 0 || form[len(form)-1].token != token.IDENT:
			form = append(form, lexeme{token: token.IDENT, offset: t.offset})
		}
		depth += nesting(t.token)
	}
	return form
}

// asCall returns the bracket's text, which starts at an offset, as the arguments of a call.
// What is out of place is left for the parser to find.
func (b bracket) asCall(written []byte, start int) []byte {
	call := slices.Clone(written)
	call[0], call[len(call)-1] = '(', ')'
	at := func(i int) token.Token {
		if i < 0 || i >= len(b) {
			return token.COMMA
		}
		return b[i].token
	}
	colons := 0
	for i, t := range b {
		if colons++; t.token == token.COMMA {
			colons = 0
		} else if t.token != token.COLON {
			colons--
		}
		switch rest := call[t.offset-start:]; {
		case t.token == token.ELLIPSIS && at(i-1) == token.COMMA && at(i+1) == token.COMMA:
			copy(rest, "   ")
		case t.token == token.ELLIPSIS:
			copy(rest, ":  ")
		case t.token == token.IDENT, colons > 2, t.token == token.COMMA && at(i-1) == token.COMMA:
		case at(i-1) == token.IDENT:
			rest[0] = ','
		default:
			rest[0] = ' '
		}
	}
	return call
}

// parts returns the parts of the index, given its expressions. Until it is known to be an array's, a span or an ellipsis
// is a call of a function that support.txt does not have, whose arguments the checker still reads.
func (b bracket) parts(expressions []ast.Expr, start token.Pos) (parts []ast.Expr) {
	for len(b) > 0 {
		n := slices.IndexFunc(b, func(t lexeme) bool { return t.token == token.COMMA })
		if n < 0 {
			n = len(b)
		}
		at := start + token.Pos(b[0].offset)
		ends, colons := []ast.Expr{ident(at, omitted), ident(at, omitted), ident(at, omitted)}, 0
		for _, t := range b[:n] {
			switch {
			case t.token == token.COLON:
				colons = min(colons+1, 2)
			case t.token == token.ELLIPSIS:
				ends[0] = support(at, "Ellipsis")
			case len(expressions) > 0: // or there is a syntax error
				ends[colons], expressions = expressions[0], expressions[1:]
			}
		}
		if colons > 0 {
			ends[0] = support(at, "Span", slices.Clone(ends)...)
		}
		parts, b = append(parts, ends[0]), b[min(n+1, len(b)):]
	}
	return parts
}

// omitted stands for an end or a step that a span leaves out.
const omitted = "nil"

// unmask puts the indices back into the tree of disguised code, which starts at a position.
func unmask(file *ast.File, start token.Pos, brackets map[int]bracket) {
	astutil.Apply(file, nil, func(at *astutil.Cursor) bool {
		call, ok := at.Node().(*ast.CallExpr)
		if !ok || at.Name() == "Call" { // after go or defer
			return true
		}
		if form := brackets[int(call.Lparen-start)]; form != nil {
			at.Replace(&ast.IndexListExpr{X: call.Fun, Lbrack: call.Lparen, Indices: form.parts(call.Args, start), Rbrack: call.Rparen})
		}
		return true
	})
}

var undisguised = map[byte]*strings.Replacer{
	']': strings.NewReplacer("')'", "']'", "argument list", "index"),
	':': strings.NewReplacer("found ','", "found ':'", "missing ',' in argument list", "an index has one : too many"),
	'.': strings.NewReplacer("found ':'", "found '...'", "argument list", "index"),
}

// unmaskError makes a syntax error in disguised code name what the user wrote.
func unmaskError(err error) {
	var errs source.Errors
	if !errors.As(err, &errs) {
		return
	}
	if at := errs[0].Position; at.Offset < len(at.Text.Code) && undisguised[at.Text.Code[at.Offset]] != nil {
		errs[0].Message = undisguised[at.Text.Code[at.Offset]].Replace(errs[0].Message)
	}
}
