package front

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// Expand returns a cell with its imports, its raised errors and its notation for arrays written out in plain Go.
// All else keeps its text. The table is left unchanged. An error is a [source.Errors].
func (t *Table) Expand(text *source.Text) (string, error) {
	p, err := t.Compile(text) // it finds the faults, and what the cell would drop
	if err != nil {
		return "", err
	}
	p.Discard()
	c := t.newCell(text, t.names, nil, p.cell.dropped)
	defer c.release()
	statements, err := c.checkFirst()
	if err == nil {
		_, err = c.declareVariables(statements)
	}
	if err == nil {
		_, err = c.checkFunctions()
	}
	if err != nil {
		return "", err
	}
	e := &expansion{cell: c, helpers: map[string]bool{}, imports: map[string]bool{}}
	for _, decl := range append(c.syntax(c.parts, true), c.body) {
		if c.owns(decl) {
			e.collect(decl)
		}
	}
	return e.String(), nil
}

// An expansion is the changes to a cell's text.
type expansion struct {
	*cell
	edits            []edit
	helpers, imports map[string]bool
}

type edit struct {
	from, to int
	text     string
}

func (e *expansion) collect(decl ast.Decl) {
	identifiers(decl, func(id *ast.Ident) {
		if path, ok := e.packages[id.Name]; ok && !slices.Contains(e.imported, path) {
			name := ""
			if Plain(id.Name) != e.table.loader.lookup(path).Name() {
				name = Plain(id.Name) + " "
			}
			e.imports[fmt.Sprintf("import %s%q\n", name, path)] = true
		}
	})
	ast.Inspect(decl, func(node ast.Node) bool {
		was := e.originals[node]
		if name := supportCall(node); was == nil && (name == "Raise" || strings.HasPrefix(name, "Must")) {
			was = &original{pos: node.Pos(), end: node.End()}
		}
		if was != nil {
			from, to := e.table.Sources.Position(was.pos).Offset, e.table.Sources.Position(was.end).Offset
			line := e.text.Code[strings.LastIndexByte(e.text.Code[:from], '\n')+1:]
			indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			e.edits = append(e.edits, edit{from, to, strings.ReplaceAll(e.print(node), "\n", "\n"+indent)})
		}
		return was == nil
	})
}

// print returns the text of some syntax, which it spoils.
func (e *expansion) print(node ast.Node) string {
	node = astutil.Apply(node, func(at *astutil.Cursor) bool {
		switch name := supportCall(at.Node()); {
		case name == "Raising":
			at.Replace(at.Node().(*ast.CallExpr).Args[0])
		case name != "":
			name = strings.TrimSuffix(strings.ToLower(name), "1")
			at.Node().(*ast.CallExpr).Fun, e.helpers[name] = ident(token.NoPos, name), true
		}
		return true
	}, func(at *astutil.Cursor) bool {
		switch node := at.Node().(type) {
		case *ast.Ident:
			node.Name = Plain(node.Name)
		case *ast.ParenExpr:
			if _, isCall := node.X.(*ast.CallExpr); isCall {
				at.Replace(node.X)
			}
		}
		return true
	})
	var text strings.Builder
	_ = format.Node(&text, token.NewFileSet(), node) // a Builder takes everything
	return text.String()
}

// helper returns the declaration of a function that raises an error.
func helper(name string) string {
	if name == "raise" {
		return "func raise(results ...any) {\n\tif err, ok := results[len(results)-1].(error); ok {\n\t\tpanic(err)\n\t}\n}\n"
	}
	var types, params, values []string
	for _, letter := range "ABCD"[:max(1, strings.Index("1234", name[len(name)-1:])+1)] {
		value := strings.ToLower(string(letter))
		types, params, values = append(types, string(letter)), append(params, value+" "+string(letter)), append(values, value)
	}
	return fmt.Sprintf("func %s[%s any](%s, err error) (%[2]s) {\n\tif err != nil {\n\t\tpanic(err)\n\t}\n\treturn %[4]s\n}\n",
		name, strings.Join(types, ", "), strings.Join(params, ", "), strings.Join(values, ", "))
}

func (e *expansion) String() string {
	heading := []string{strings.Join(slices.Sorted(maps.Keys(e.imports)), "")}
	for _, name := range slices.Sorted(maps.Keys(e.helpers)) {
		declaration, _ := format.Source([]byte(helper(name))) // it parses
		heading = append(heading, string(declaration))
	}
	code := e.text.Code
	slices.SortFunc(e.edits, func(a, b edit) int { return b.from - a.from })
	for _, change := range e.edits {
		code = code[:change.from] + change.text + code[change.to:]
	}
	if clause, rest, _ := strings.Cut(strings.TrimSpace(code), "\n"); strings.HasPrefix(clause, "package ") {
		return strings.Join(slices.Concat([]string{clause + "\n", heading[0], strings.TrimSpace(rest) + "\n"}, heading[1:]), "\n")
	}
	return strings.TrimLeft(strings.Join(append(heading, strings.TrimSpace(code)+"\n"), "\n"), "\n")
}
