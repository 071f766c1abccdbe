package page

import (
	"go/scanner"
	"go/token"
	"go/types"
	"html"
	"strings"
)

// highlight returns Go source as HTML, with a class on each keyword, literal, comment and predeclared name.
func highlight(source string) string {
	source = strings.ReplaceAll(source, "\r", "") // the scanner drops these from literals
	var (
		out  strings.Builder
		scan scanner.Scanner
		end  int
	)
	file := token.NewFileSet().AddFile("", -1, len(source))
	scan.Init(file, []byte(source), nil, scanner.ScanComments)
	for position, tok, literal := scan.Scan(); tok != token.EOF; position, tok, literal = scan.Scan() {
		class := ""
		switch {
		case tok.IsKeyword():
			class = "keyword"
		case tok == token.COMMENT:
			class = "comment"
		case tok == token.STRING, tok == token.CHAR:
			class = "string"
		case tok == token.IDENT && types.Universe.Lookup(literal) != nil:
			class = "builtin"
		case tok != token.IDENT && tok.IsLiteral():
			class = "number"
		default:
			continue
		}
		start := file.Offset(position)
		out.WriteString(html.EscapeString(source[end:start]) + `<span class="` + class + `">` + html.EscapeString(literal) + "</span>")
		end = start + len(literal)
	}
	return out.String() + html.EscapeString(source[end:])
}
