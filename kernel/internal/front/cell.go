package front

import (
	"cmp"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// A cell is one attempt at compiling a cell. The attempt is made again whenever it finds an entry that must be dropped.
type cell struct {
	table   *Table
	text    *source.Text
	layout  layout
	names   scope
	dirty   map[string]bool   // what the cell redefines, and all that depends on that
	dropped map[string]string // with the reasons; shared by all attempts

	body      *ast.FuncDecl // the statements
	parts     []*part
	loaded    map[*entry]*part
	needed    map[string]bool
	variables map[string]*Variable // the notebook's variables among the needed names
	files     []*ast.File
	imported  []string // the paths that the cell imports
	starts    []string // the functions to call after the statements: each init, then main

	members  map[string][]string // for each name, what the cell selects from it
	packages map[string]string   // the made-up name of each package in the syntax, and its path
	aliases  []types.Object
	shown    bool // the last expression has been dealt with

	beyond    bool                   // the syntax has had the notation for arrays in it
	originals map[ast.Node]*original // for the plain Go that has taken its place
	unwritten map[*ast.Ident]bool    // the names of packages in that, which the text does not have
}

// A part is the syntax of an entry.
type part struct {
	*entry
	decl  ast.Decl
	names []string
	own   bool // the cell declares it
}

func (t *Table) newCell(text *source.Text, base scope, dirty map[string]bool, dropped map[string]string) *cell {
	c := &cell{
		table: t, text: text, names: base.clone(), dirty: map[string]bool{}, dropped: dropped,
		loaded: map[*entry]*part{}, needed: map[string]bool{}, variables: map[string]*Variable{},
		members: map[string][]string{}, packages: map[string]string{},
		originals: map[ast.Node]*original{}, unwritten: map[*ast.Ident]bool{},
	}
	maps.Copy(c.dirty, dirty)
	for name := range dropped {
		delete(c.names.entries, name)
		c.dirty[name] = true
	}
	return c
}

func (c *cell) parse(span source.Span, prefix, code, suffix string) (*ast.File, error) {
	prefix = "package main;" + prefix
	file, err := c.table.Sources.Parse(span, prefix, code, suffix)
	if err != nil {
		if disguised, brackets := disguise(code); len(brackets) > 0 {
			c.table.Sources.Remove(file)
			file, err = c.table.Sources.Parse(span, prefix, disguised, suffix)
			unmask(file, file.FileStart+token.Pos(len(prefix)), brackets)
			c.beyond = true
			unmaskError(err)
		}
		adviseOnLists(err)
	}
	c.files = append(c.files, file)
	return file, err
}

// release forgets the positions of the attempt's syntax.
func (c *cell) release() {
	for _, file := range c.files {
		c.table.Sources.Remove(file)
	}
}

func (c *cell) errorAt(pos token.Pos, message string) error {
	return source.Errors{{Position: c.table.Sources.Position(pos), Message: message}}
}

// read parses the cell. With an error it still returns what could be parsed.
func (c *cell) read() (decls []ast.Decl, spans []source.Span, err error) {
	if c.layout, err = split(c.text); err != nil {
		return nil, nil, err
	}
	for _, span := range c.layout.declarations {
		file, e := c.parse(span, "\n", span.Code(), "")
		if len(file.Decls) > 0 {
			if f, ok := file.Decls[0].(*ast.FuncDecl); ok && f.Body == nil {
				e, f.Body = cmp.Or(e, c.errorAt(f.Name.Pos(), "missing function body")), &ast.BlockStmt{}
			}
			decls, spans = append(decls, file.Decls[0]), append(spans, span)
		}
		err = firstError(err, e)
	}
	file, e := c.parse(source.Span{Text: c.text, End: len(c.text.Code)}, "func _() {", c.layout.statements, "\n}")
	if len(file.Decls) > 0 {
		c.body = file.Decls[0].(*ast.FuncDecl)
		c.body.Name.Name = entryName
		c.body.Body.List = slices.DeleteFunc(c.body.Body.List, func(s ast.Stmt) bool { _, empty := s.(*ast.EmptyStmt); return empty })
	}
	return decls, spans, c.blameBracket(firstError(err, e))
}

// blameBracket moves a syntax error at the end of the cell, or in an index that has no end, to the bracket that is left open.
func (c *cell) blameBracket(err error) error {
	var errs source.Errors
	if !errors.As(err, &errs) {
		return err
	}
	at := errs[0].Position.Offset
	open, _ := openBrackets(c.text.Code)
	if len(open) == 0 {
		return err
	}
	last := open[len(open)-1]
	if at >= len(strings.TrimRight(c.text.Code, " \t\r\n")) || last.token == token.LBRACK && last.offset < at {
		errs[0].Position.Offset, errs[0].Message = last.offset, "syntax error: this "+last.token.String()+" is never closed"
	}
	return err
}

// firstError returns the syntax error that comes earlier in the cell.
func firstError(a, b error) error {
	var first, second source.Errors
	if a == nil || errors.As(a, &first) && errors.As(b, &second) && second[0].Position.Offset < first[0].Position.Offset {
		return b
	}
	return a
}

// declare enters one of the cell's declarations in its scope.
func (c *cell) declare(decl ast.Decl, span source.Span) error {
	group, ok := decl.(*ast.GenDecl)
	switch {
	case !ok:
		c.declareFunc(decl.(*ast.FuncDecl), span)
	case group.Tok == token.IMPORT:
		for _, spec := range group.Specs {
			if err := c.declareImport(spec.(*ast.ImportSpec)); err != nil {
				return err
			}
		}
	case group.Tok == token.TYPE && group.Lparen.IsValid(): // each can be redefined alone
		for _, spec := range group.Specs {
			one := source.Span{Text: c.text, Start: c.table.Sources.Position(spec.Pos()).Offset, End: c.table.Sources.Position(spec.End()).Offset}
			c.add(&ast.GenDecl{TokPos: spec.Pos(), Tok: token.TYPE, Specs: []ast.Spec{spec}}, &entry{span: one, keyword: "type "})
		}
	default:
		c.add(group, &entry{span: span})
	}
	return nil
}

func (c *cell) declareFunc(f *ast.FuncDecl, span source.Span) {
	if f.Recv == nil && f.Name.Name == "init" {
		f.Name.Name = c.table.makeUp("init")
		c.starts = append(c.starts, f.Name.Name)
	}
	name, _ := receiver(f)
	for range len(c.names.entries) { // the aliases may form a cycle
		e := c.names.entries[name.Name]
		if e == nil || e.aliasOf == "" {
			break
		}
		name.Name = e.aliasOf
	}
	c.add(f, &entry{span: span, receiver: name.Name})
}

func (c *cell) declareImport(spec *ast.ImportSpec) error {
	written, _ := strconv.Unquote(spec.Path.Value)
	path, err := c.table.loader.resolve(written, "")
	if errs := source.Errors(nil); errors.As(err, &errs) {
		return errs
	} else if err != nil {
		return c.errorAt(spec.Path.Pos(), err.Error())
	}
	c.imported = append(c.imported, path)
	switch {
	case spec.Name == nil:
		c.names.imports[c.table.loader.lookup(path).Name()] = path
	case spec.Name.Name == ".":
		c.names.dots = append(slices.DeleteFunc(c.names.dots, func(p string) bool { return p == path }), path)
	case spec.Name.Name != "_":
		c.names.imports[spec.Name.Name] = path
	}
	return nil
}

// declared returns the identifiers that a constant, type or function declaration defines.
func declared(decl ast.Decl) []*ast.Ident {
	if f, ok := decl.(*ast.FuncDecl); ok {
		return []*ast.Ident{f.Name}
	}
	var ids []*ast.Ident
	for _, spec := range decl.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			ids = append(ids, spec.Name)
		case *ast.ValueSpec:
			ids = append(ids, spec.Names...)
		}
	}
	return ids
}

// key returns the name in the table of an identifier that decl defines.
func key(decl ast.Decl, id *ast.Ident) string {
	if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil {
		name, _ := receiver(f)
		return name.Name + "." + id.Name
	}
	return id.Name
}

func (c *cell) add(decl ast.Decl, e *entry) {
	e.packages = map[int]string{}
	p := &part{entry: e, decl: decl, own: true}
	if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.TYPE && len(group.Specs) == 1 {
		if spec := group.Specs[0].(*ast.TypeSpec); spec.Assign.IsValid() {
			if id, ok := spec.Type.(*ast.Ident); ok {
				e.aliasOf = id.Name
			}
		}
	}
	for _, id := range declared(decl) {
		if name := key(decl, id); id.Name != "_" && !slices.Contains(c.starts, name) {
			p.names = append(p.names, name)
			c.names.entries[name], c.dirty[name] = e, true
		}
	}
	c.parts, c.loaded[e] = append(c.parts, p), p
}

// needAll loads everything that the identifiers under node may stand for.
func (c *cell) needAll(node ast.Node) {
	identifiers(node, func(id *ast.Ident) { c.need(id.Name) })
}

// need loads a name, and all that is needed to use it.
func (c *cell) need(name string) {
	if c.needed[name] {
		return
	}
	c.needed[name] = true
	e := c.names.entries[name]
	if e == nil {
		if name == "ctx" {
			c.variables[name] = c.context()
		}
		return
	}
	if e.variable != nil {
		c.variables[name] = e.variable
	} else if c.loaded[e] == nil {
		c.load(name, e)
	}
	uses := e.uses
	if p := c.loaded[e]; p != nil {
		if group, ok := p.decl.(*ast.GenDecl); ok && group.Tok == token.TYPE {
			uses = slices.Concat(uses, c.names.methods(name))
		} else if c.hasBody(p) {
			uses = slices.Concat(uses, e.bodyUses)
		}
	}
	for _, used := range uses {
		c.need(used)
	}
}

// needDirty extends the dirty names to their dependents, and loads them all.
func (c *cell) needDirty() {
	c.names.dependents(c.dirty)
	for _, name := range slices.Sorted(maps.Keys(c.dirty)) {
		delete(c.needed, name) // its body may not have been needed before
		c.need(name)
	}
}

// hasBody reports whether a part is a function that this cell compiles, rather than one that it only calls.
func (c *cell) hasBody(p *part) bool {
	f, ok := p.decl.(*ast.FuncDecl)
	return ok && (p.own || c.names.entries[p.names[0]] == p.entry && (isGeneric(f) || c.dirty[p.names[0]]))
}

func (c *cell) context() *Variable {
	t := c.table.Library.Lookup("context", "Context").Type()
	return &Variable{Name: "ctx", Storage: Context, Type: t, layout: c.table.Registry.Layout(t)}
}

// load parses an older entry.
func (c *cell) load(name string, e *entry) {
	p := &part{entry: e}
	c.parts, c.loaded[e] = append(c.parts, p), p
	if e.instance != nil {
		p.names, p.decl = []string{name}, c.useInstance(e)
		return
	}
	file, _ := c.parse(e.span, "\n"+e.keyword, e.span.Code(), "") // it has parsed before
	p.decl = file.Decls[0]
	if f, ok := p.decl.(*ast.FuncDecl); ok {
		name, _ := receiver(f)
		name.Name = e.receiver
	}
	for _, id := range declared(p.decl) {
		if c.names.entries[key(p.decl, id)] == e {
			p.names = append(p.names, key(p.decl, id))
		} else {
			id.Name = "_" // a constant that has been redefined apart from its group
		}
	}
	qualified(p.decl, func(left *ast.Ident, selector *ast.SelectorExpr) {
		if path, ok := e.packages[c.table.Sources.Position(left.Pos()).Offset]; ok {
			c.bindTo(left, selector, path)
		}
	})
	// It keeps the predeclared types that the notebook has since hidden.
	identifiers(p.decl, func(id *ast.Ident) {
		object, isType := types.Universe.Lookup(id.Name).(*types.TypeName)
		if isType && id.Obj == nil && c.names.entries[id.Name] != nil && !e.mentions(id.Name) {
			id.Name = c.spell(object.Type()).(*ast.Ident).Name
		}
	})
}

// useInstance returns a function that mentions an instance, and is never called.
func (c *cell) useInstance(e *entry) ast.Decl {
	file, _ := c.parse(e.span, "", e.span.Code(), "")
	f := file.Decls[0].(*ast.FuncDecl)
	f.Name.Name = c.table.makeUp("")
	use := c.instantiate(ident(f.Pos(), e.instance.name), e.instance.args)
	if e.instance.isType {
		f.Type.Params.List = []*ast.Field{{Type: use}}
	} else {
		f.Body.List = []ast.Stmt{&ast.ExprStmt{X: support(f.Pos(), "Show", use)}}
	}
	return f
}

// packageName returns the identifier for a package, which no name of the user's can hide.
func (c *cell) packageName(name, path string) string {
	name += mark + path + mark
	c.packages[name] = path
	return name
}

func (c *cell) bindTo(left *ast.Ident, selector *ast.SelectorExpr, path string) {
	c.table.loader.member(path, selector.Sel.Name)
	left.Name = c.packageName(left.Name, path)
}

// importPath returns the package that a name stands for, imported or not, or "".
func (c *cell) importPath(name string) string {
	if path := c.names.imports[name]; path != "" {
		return path
	}
	return library.Guess(name, c.members[name])
}

// bind imports the packages that are named under node, where nothing else has their name.
func (c *cell) bind(node ast.Node) {
	qualified(node, func(left *ast.Ident, selector *ast.SelectorExpr) {
		if left.Obj == nil && c.names.entries[left.Name] == nil {
			if path := c.importPath(left.Name); path != "" {
				c.bindTo(left, selector, path)
			}
		}
	})
}

// predeclared returns what a name that the notebook does not declare stands for, or nil.
func (c *cell) predeclared(name string) types.Object {
	if !token.IsExported(name) || c.names.entries[name] != nil {
		return nil
	}
	for _, path := range slices.Backward(c.names.dots) {
		if object := c.table.loader.member(path, name); object != nil {
			return object
		}
	}
	if name == "Display" { // as in gophernotes
		return c.table.Library.Lookup(library.Resolve("display"), name)
	}
	return nil
}
