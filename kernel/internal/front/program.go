package front

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// entryName is the name of the function that holds a cell's statements.
const entryName = mark + "cell" + mark

// A Program is a cell that compiles.
type Program struct {
	Main    *Package
	Entry   string     // the function to call
	Imports []*Package // the interpreted packages that it needs, each after its own imports

	// Redefined holds the functions, and methods as "Type.Method", whose older code this program replaces.
	Redefined map[string]bool

	Silent  bool     // the values of the last expression are not to be shown
	Notices []string // what the cell drops

	cell   *cell
	before scope
	fresh  []*Variable // the variables that have new storage
}

// Compile checks a cell against the table, which it leaves unchanged. An error is a [source.Errors].
func (t *Table) Compile(text *source.Text) (*Program, error) {
	return t.compile(text, t.names, nil, map[string]string{})
}

func (t *Table) compile(text *source.Text, base scope, dirty map[string]bool, dropped map[string]string) (*Program, error) {
	for {
		c := t.newCell(text, base, dirty, dropped)
		p, err := c.compile()
		if err == nil {
			p.before = base
			return p, nil
		}
		c.release()
		if !errors.Is(err, errDropped) {
			return nil, err
		}
	}
}

// Commit makes the program's declarations the table's. Its syntax has no positions after that.
func (t *Table) Commit(p *Program) {
	t.names = p.cell.names
	p.Discard()
}

// Discard frees what the table holds for a program.
func (p *Program) Discard() { p.cell.release() }

// Revise returns the program that undoes the declaration of the variables which a committed program did not get as
// far as defining, or nil if there are none. What they replaced comes back.
func (t *Table) Revise(p *Program, defined func(name string) bool) (*Program, error) {
	names, dirty, dropped := t.names.clone(), map[string]bool{}, map[string]string{}
	restore := func(name string) {
		dirty[name] = true
		if names.entries[name] = p.before.entries[name]; names.entries[name] == nil {
			delete(names.entries, name)
		}
	}
	for _, v := range p.fresh {
		if !defined(v.Name) {
			restore(v.Name)
		}
	}
	if len(dirty) == 0 {
		return nil, nil
	}
	for name := range p.cell.dropped {
		if names.entries[name] == nil {
			restore(name)
		}
	}
	return t.compile(&source.Text{Hidden: true}, names, dirty, dropped)
}

// prepare reads the cell, and loads all that it needs.
func (c *cell) prepare(decls []ast.Decl, spans []source.Span) error {
	var err error
	for _, functions := range []bool{false, true} { // a method may name its type by an alias
		for i, decl := range decls {
			if _, isFunc := decl.(*ast.FuncDecl); isFunc == functions {
				err = firstError(err, c.declare(decl, spans[i]))
			}
		}
	}
	for path, p := range c.table.loader.user {
		if c.names.user[path] != p {
			c.dirty[importKey(path)] = true
		}
	}
	c.names.user = maps.Clone(c.table.loader.user)

	own := append(c.syntax(c.parts, true), c.body)
	for _, decl := range own {
		qualified(decl, func(left *ast.Ident, selector *ast.SelectorExpr) {
			c.members[left.Name] = append(c.members[left.Name], selector.Sel.Name)
		})
	}
	for _, decl := range append(c.syntax(c.parts, false), c.body) {
		c.bind(decl)
	}
	c.orderVariables(own[:len(own)-1])
	c.callMain()
	for _, decl := range own {
		c.needAll(decl)
	}
	c.needDirty()
	return err
}

// checkFirst reads the cell and checks its statements.
func (c *cell) checkFirst() (*Package, error) {
	decls, spans, err := c.read()
	if err == nil {
		err = c.prepare(decls, spans)
	}
	if err != nil {
		return nil, err
	}
	return c.checkStatements()
}

func (c *cell) compile() (*Program, error) {
	statements, err := c.checkFirst()
	if err != nil {
		return nil, err
	}
	before := maps.Clone(c.variables)
	fresh, err := c.declareVariables(statements)
	if err != nil {
		return nil, err
	}
	storage := map[string]*Variable{}
	if len(c.parts) > 0 {
		functions, err := c.checkFunctions()
		if err != nil {
			return nil, err
		}
		for _, p := range c.parts {
			c.record(p, functions)
			renameVariables(p.decl, functions, nil, c.variables, nil, storage)
		}
	}
	c.hoistVariables(statements, before, storage)

	all := append(c.syntax(c.parts, true), c.body)
	for _, decl := range all {
		lowerDefers(decl)
	}
	main, errs := c.check(all, storage)
	if errs != nil {
		return nil, c.explain(errs)
	}
	c.keepInstances(main)
	redefined := map[string]bool{}
	for _, p := range c.parts {
		for _, name := range p.names {
			if c.dirty[name] && c.hasBody(p) {
				redefined[name] = true
			}
		}
	}
	return &Program{
		Main: main, Entry: entryName, Imports: c.imports(main), Redefined: redefined,
		Silent: c.layout.silent, Notices: c.notices(), cell: c, fresh: fresh,
	}, nil
}

// callMain adds calls of the cell's init functions and its main, unless the statements call main themselves.
func (c *cell) callMain() {
	calls := slices.Clone(c.starts)
	if p := c.loaded[c.names.entries["main"]]; p != nil && p.own {
		if _, isFunc := p.decl.(*ast.FuncDecl); isFunc && !names(c.body, "main") {
			calls = append(calls, "main")
		}
	}
	// They come after the variables that the cell starts with, as in a program; main comes last.
	list := c.body.Body.List
	at := slices.IndexFunc(list, func(s ast.Stmt) bool { _, ok := s.(*ast.DeclStmt); return !ok })
	for _, name := range calls {
		if at < 0 || name == "main" {
			at = len(list)
		}
		f := c.parts[slices.IndexFunc(c.parts, func(p *part) bool {
			f, ok := p.decl.(*ast.FuncDecl)
			return ok && f.Recv == nil && f.Name.Name == name
		})].decl
		call := &ast.ExprStmt{X: &ast.CallExpr{Fun: ident(f.Pos(), name), Lparen: f.Pos(), Rparen: f.Pos()}}
		list, at = slices.Insert(list, at, ast.Stmt(call)), at+1
	}
	c.body.Body.List = list
}

// orderVariables sorts the variables of a cell that has only declarations into the order in which Go initializes them.
func (c *cell) orderVariables(decls []ast.Decl) {
	var specs []*ast.ValueSpec
	decls = slices.Clone(decls)
	for _, statement := range c.body.Body.List {
		declaration, ok := statement.(*ast.DeclStmt)
		if !ok {
			return
		}
		decls = append(decls, declaration.Decl)
		for _, spec := range declaration.Decl.(*ast.GenDecl).Specs {
			specs = append(specs, spec.(*ast.ValueSpec))
		}
	}
	if len(specs) < 2 {
		return
	}
	p, _ := c.check(decls, nil) // faults are reported by the later checks
	rank := map[*ast.ValueSpec]int{}
	for i, initializer := range p.Info.InitOrder {
		for _, spec := range specs {
			if slices.Contains(spec.Values, initializer.Rhs) {
				rank[spec] = i + 1
			}
		}
	}
	slices.SortStableFunc(specs, func(a, b *ast.ValueSpec) int { return rank[a] - rank[b] })
	c.body.Body.List = nil
	for _, spec := range specs {
		c.body.Body.List = append(c.body.Body.List, &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}})
	}
}

// record notes in one of the cell's own entries what it depends on.
func (c *cell) record(p *part, checked *Package) {
	if !p.own {
		return
	}
	usesIn := func(node ast.Node) (uses []string) {
		identifiers(node, func(id *ast.Ident) {
			if path, ok := c.packages[id.Name]; ok && !c.unwritten[id] {
				p.packages[c.table.Sources.Position(id.Pos()).Offset] = path
				uses = append(uses, importKey(path))
			} else if object := checked.Info.Uses[id]; object != nil && object == checked.Types.Scope().Lookup(id.Name) && id.Name != supportName {
				uses = append(uses, id.Name)
			}
		})
		slices.Sort(uses)
		return slices.Compact(uses)
	}
	p.help = map[string]Symbol{}
	for _, id := range declared(p.decl) {
		if object := checked.Info.Defs[id]; object != nil {
			p.help[key(p.decl, id)] = c.describe(object, nil, []*ast.File{{Name: id, Decls: []ast.Decl{p.decl}}})
		}
	}
	p.uses = usesIn(p.decl)
	if f, ok := p.decl.(*ast.FuncDecl); ok {
		p.uses, p.bodyUses = usesIn(heading(f)), p.uses
	}
}

// keepInstances enters the instances of the notebook's generics that a program uses.
func (c *cell) keepInstances(main *Package) {
	for id, found := range main.Info.Instances {
		object, args := main.Info.Uses[id], slices.Collect(found.TypeArgs.Types())
		uses, writable := c.table.loader.typeUses(args...)
		if !writable || object == nil || object.Parent() != main.Types.Scope() {
			continue
		}
		name := mark + object.Name()
		for _, arg := range args {
			name += fmt.Sprintf(" %x", c.table.Registry.Layout(arg))
		}
		if c.names.entries[name] == nil {
			_, isType := object.(*types.TypeName)
			text := &source.Text{Code: "func _() {}", Hidden: true}
			c.names.entries[name] = &entry{
				span: source.Span{Text: text, End: len(text.Code)}, uses: append(uses, object.Name()),
				instance: &instance{object.Name(), args, isType},
			}
		}
	}
}

// imports returns the interpreted packages that a program needs.
func (c *cell) imports(main *Package) []*Package {
	var list []*Package
	var add func(*Package)
	seen := map[*Package]bool{nil: true, main: true}
	addUses := func(p *Package) {
		for _, imported := range p.imports {
			add(imported)
		}
		for _, object := range p.Info.Uses {
			add(c.table.loader.byTypes[object.Pkg()])
		}
	}
	add = func(p *Package) {
		if !seen[p] {
			seen[p] = true
			addUses(p)
			list = append(list, p)
		}
	}
	for _, path := range c.imported {
		add(c.table.loader.user[path])
	}
	addUses(main)
	return list
}

func (c *cell) notices() []string {
	var notices []string
	for _, name := range slices.Sorted(maps.Keys(c.dropped)) {
		if c.names.entries[name] == nil && !strings.HasPrefix(name, mark) {
			notices = append(notices, "dropped "+name+": "+c.dropped[name])
		}
	}
	return notices
}

// Declared checks the syntax of a cell, and returns the variables that it declares at its top level.
func Declared(text *source.Text) ([]string, error) {
	c := (&Table{Sources: source.NewSet()}).newCell(text, scope{}, nil, nil)
	if _, _, err := c.read(); err != nil {
		return nil, err
	}
	var names []string
	for _, statement := range c.body.Body.List {
		for _, id := range defines(unlabel(statement)) {
			if id.Name != "_" && !slices.Contains(names, id.Name) {
				names = append(names, id.Name)
			}
		}
	}
	return names, nil
}

func quoted(at token.Pos, text string) ast.Expr {
	return &ast.BasicLit{ValuePos: at, Kind: token.STRING, Value: strconv.Quote(text)}
}

// Declares is [Table.Declares] as it will be once the program is committed.
func (p *Program) Declares(name string) bool { return p.cell.names.declares(name) }
