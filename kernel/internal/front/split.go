package front

import (
	"go/scanner"
	"go/token"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// A lexeme is a token and where it starts.
type lexeme struct {
	token  token.Token
	text   string
	offset int
}

// scan returns the tokens of code, comments aside, and the scanner's first complaint.
func scan(code string) (tokens []lexeme, complaint string) {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), func(_ token.Position, message string) {
		if complaint == "" {
			complaint = message
		}
	}, 0)
	for {
		pos, t, text := s.Scan()
		if t == token.EOF {
			return tokens, complaint
		}
		tokens = append(tokens, lexeme{t, text, file.Offset(pos)})
	}
}

func nesting(t token.Token) int {
	switch t {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}

// Unfinished reports whether code stops inside a bracket, a raw string, a comment or an expression.
func Unfinished(code string) bool {
	tokens, complaint := scan(code)
	if complaint != "" {
		return complaint == "raw string literal not terminated" || complaint == "comment not terminated"
	}
	depth := 0
	for _, t := range tokens {
		if depth += nesting(t.token); depth < 0 {
			return false
		}
	}
	return depth > 0 || len(tokens) > 0 && tokens[len(tokens)-1].token != token.SEMICOLON
}

// A layout is a cell cut into its parts.
type layout struct {
	declarations []source.Span // imports, constants, types, functions and methods, each with its doc comment
	statements   string        // the cell with all else blanked out
	silent       bool          // it ends in a semicolon
}

func split(text *source.Text) (layout, error) {
	tokens, _ := scan(text.Code) // the parser will report any complaint, with its position
	var l layout
	rest := []byte(text.Code)
	if strings.HasPrefix(text.Code, "\ufeff") {
		copy(rest, "   ")
	}
	depth, first := 0, 0
	for i, t := range tokens {
		if depth += nesting(t.token); depth < 0 {
			return l, source.Errors{{Position: source.Position{Text: text, Offset: t.offset}, Message: "syntax error: unexpected " + t.token.String()}}
		}
		last := i == len(tokens)-1
		if !last && (depth > 0 || t.token != token.SEMICOLON) {
			continue
		}
		span := source.Span{Text: text, Start: tokens[first].offset, End: t.offset}
		if t.token != token.SEMICOLON || depth > 0 {
			span.End = len(text.Code)
		}
		clause := first == 0 && tokens[0].token == token.PACKAGE && i == 2
		if clause || isDeclaration(tokens[first:i+1]) {
			for j := span.Start; j < span.End; j++ {
				if rest[j] != '\n' {
					rest[j] = ' '
				}
			}
			if !clause {
				span.Start = commentStart(text.Code, span.Start)
				l.declarations = append(l.declarations, span)
			}
		}
		l.silent, first = t.text == ";", i+1
	}
	l.statements = string(rest)
	return l, nil
}

// isDeclaration tells a declaration from a statement, which may start with func too.
func isDeclaration(tokens []lexeme) bool {
	switch tokens[0].token {
	case token.IMPORT, token.CONST, token.TYPE:
		return true
	case token.FUNC:
		depth := 0
		for i := 1; i+1 < len(tokens); i++ {
			if depth == 0 && (i > 1 || tokens[i].token != token.LPAREN) {
				return tokens[i].token == token.IDENT && (i == 1 || tokens[i+1].token == token.LPAREN)
			}
			depth += nesting(tokens[i].token)
		}
	}
	return false
}

// commentStart returns where the line comments directly above offset begin.
func commentStart(code string, offset int) int {
	for {
		above, ok := strings.CutSuffix(strings.TrimRight(code[:offset], " \t"), "\n")
		start := strings.LastIndexByte(above, '\n') + 1
		if line := strings.TrimSpace(above[start:]); !ok || !strings.HasPrefix(line, "//") {
			return offset
		}
		offset = start
	}
}
