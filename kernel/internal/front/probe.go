package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gopherscope/gopherscope/kernel/internal/source"
	"golang.org/x/tools/go/ast/astutil"
)

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func nameStart(code string, cursor int) int {
	return len(strings.TrimRightFunc(code[:cursor], isNamePart))
}

// Complete returns the names that can stand at cursor in an unfinished cell, in place of code[start:cursor].
// Letter case matters only if some name matches it.
func (t *Table) Complete(code string, cursor int) (names []Symbol, start int) {
	start = nameStart(code, cursor)
	typed := code[start:cursor]
	if first, _ := utf8.DecodeRuneInString(typed); unicode.IsDigit(first) {
		return nil, start
	}
	names = t.candidates(code[:start], func(name string) bool { return strings.HasPrefix(strings.ToLower(name), strings.ToLower(typed)) })
	differs := func(s Symbol) bool { return !strings.HasPrefix(s.Name, typed) }
	if exact := slices.DeleteFunc(slices.Clone(names), differs); len(exact) > 0 {
		return exact, start
	}
	return names, start
}

// Describe returns the name at cursor, or else the function or struct whose brackets the cursor is in.
func (t *Table) Describe(code string, cursor int) (Symbol, bool) {
	ends := []int{len(code) - len(strings.TrimLeftFunc(code[cursor:], isNamePart))}
	open, _ := openBrackets(code[:cursor])
	for _, bracket := range slices.Backward(open) {
		ends = append(ends, bracket.offset)
	}
	for _, end := range ends {
		start := nameStart(code, end)
		if start == end {
			continue
		}
		if found := t.candidates(code[:start], func(name string) bool { return name == code[start:end] }); len(found) > 0 {
			return found[0], true
		}
	}
	return Symbol{}, false
}

// openBrackets returns the brackets that code leaves open, and its last token.
func openBrackets(code string) (open []lexeme, last lexeme) {
	tokens, _ := scan(code)
	for _, t := range tokens {
		if step := nesting(t.token); step > 0 {
			open = append(open, t)
		} else if step < 0 && len(open) > 0 {
			open = open[:len(open)-1]
		}
		if t.token != token.SEMICOLON {
			last = t
		}
	}
	return open, last
}

// placeholder stands where the name is being typed.
const placeholder = "X_"

var closers = map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}

// finish returns ways to end a cell that is cut off before a name: it may be in the heading of an if or a for.
func finish(before string) []string {
	open, last := openBrackets(before + placeholder)
	if last.offset != len(before) { // in a string or a comment
		return nil
	}
	var inner, outer string
	for _, bracket := range slices.Backward(open) {
		if outer == "" && bracket.token != token.LBRACE {
			inner += closers[bracket.token]
		} else {
			outer += closers[bracket.token]
		}
	}
	head := before + placeholder + inner
	return []string{head + outer, head + " {}" + outer, head + "; {}" + outer, head + ": " + outer}
}

// A probe is a checked cell and the place in it where a name is being typed.
type probe struct {
	*cell
	checked *Package
	path    []ast.Node // from a declaration down to the placeholder
	wanted  func(name string) bool
	found   []Symbol
}

// candidates returns the wanted names that can follow the start of a cell, nearest scope first.
func (t *Table) candidates(before string, wanted func(string) bool) (found []Symbol) {
	endings := finish(before)
	if endings == nil {
		return nil
	}
	best := max(0, slices.IndexFunc(endings, func(code string) bool {
		_, err := Declared(&source.Text{Code: code})
		return err == nil
	}))
	p := &probe{cell: t.newCell(&source.Text{Code: endings[best]}, t.names, nil, map[string]string{}), wanted: wanted}
	defer p.release()
	defer func() {
		if recover() != nil { // the checker is not made for all that a broken tree can hold
			found = nil
		}
	}()
	if p.locate(); p.path != nil {
		p.collect()
	}
	return p.found
}

// locate checks the cell as far as it can be, and finds the placeholder.
func (p *probe) locate() {
	decls, spans, _ := p.read()
	if p.body == nil {
		return
	}
	_ = p.prepare(decls, spans) // a failed import leaves the rest to complete
	var inFunction bool
	for _, part := range p.parts {
		if f, ok := part.decl.(*ast.FuncDecl); ok && part.own && pathTo(f.Body) != nil {
			inFunction = true
		}
	}
	syntax := append(p.syntax(p.parts, false), p.body)
	p.checked, _ = p.settle(syntax)
	if inFunction {
		_, _ = p.declareVariables(p.checked)
		for _, part := range p.parts {
			if f, ok := part.decl.(*ast.FuncDecl); ok && part.own {
				p.bind(f.Body)
			}
		}
		syntax = p.syntax(p.parts, true)
		p.checked, _ = p.settle(syntax)
	}
	for _, decl := range syntax {
		if path := pathTo(decl); path != nil {
			p.path = path
		}
	}
}

func pathTo(root ast.Node) (found []ast.Node) {
	var path []ast.Node
	astutil.Apply(root, func(c *astutil.Cursor) bool {
		path = append(path, c.Node())
		if id, ok := c.Node().(*ast.Ident); ok && id != nil && id.Name == placeholder {
			found = slices.Clone(path)
		}
		return true
	}, func(*astutil.Cursor) bool {
		path = path[:len(path)-1]
		return true
	})
	return found
}

func (p *probe) collect() {
	name, parent := p.path[len(p.path)-1], p.path[len(p.path)-2]
	switch parent := parent.(type) {
	case *ast.SelectorExpr:
		if parent.Sel == name {
			p.selectFrom(parent.X)
			return
		}
	case *ast.CompositeLit:
		if parent.Type != name && p.unsetFields(parent) {
			return
		}
	}
	p.inScope()
}

func (p *probe) selectFrom(x ast.Expr) {
	id, _ := x.(*ast.Ident)
	object := p.checked.Info.Uses[id]
	if _, isPackage := object.(*types.PkgName); !isPackage {
		t := p.checked.Info.TypeOf(x)
		if t != nil {
			p.membersOf(t, true)
		}
		if kindOfType(t) == volume { // it borrows an array's methods
			p.membersOf(p.typeOf(array), true)
		}
	}
	// A package, or a top-level name that may hide one.
	if id != nil && (object == nil || object.Parent() == p.checked.Types.Scope() || object.Parent() == p.checked.Info.Scopes[p.body.Type]) {
		for _, path := range p.packagesNamed(Plain(id.Name)) {
			p.exportsOf(path)
		}
	}
}

// unsetFields lists the fields that a struct literal has yet to set, and reports whether nothing else can follow.
func (p *probe) unsetFields(literal *ast.CompositeLit) bool {
	t := p.checked.Info.TypeOf(literal)
	if t == nil {
		return false
	}
	wanted, keyed := p.wanted, false
	set := map[string]bool{}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			set[types.ExprString(pair.Key)], keyed = true, true
		}
	}
	p.wanted = func(name string) bool { return !set[name] && wanted(name) }
	p.membersOf(t, false)
	p.wanted = wanted
	return len(p.found) > 0 && (keyed || len(literal.Elts) == 1)
}
