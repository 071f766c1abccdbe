package front

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
	"github.com/gopherscope/gopherscope/symbols"
)

// errDropped ends an attempt that has found an entry to drop.
var errDropped = errors.New("an entry was dropped")

// check type-checks declarations as a package main, beside the variables, which go by the names given.
func (c *cell) check(decls []ast.Decl, variables map[string]*Variable) (*Package, source.Errors) {
	at := c.body.Pos()
	file := &ast.File{Package: at, Name: ident(at, "main"), FileStart: at, FileEnd: at, Decls: slices.Clone(decls)}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		spec := &ast.ValueSpec{Names: []*ast.Ident{ident(token.NoPos, name)}, Type: c.spell(variables[name].Type)}
		file.Decls = append(file.Decls, &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{spec}})
	}
	p := &Package{Types: types.NewPackage("main", "main"), Files: []*ast.File{file}, Info: newInfo()}
	scope := p.Types.Scope()
	scope.Insert(types.NewPkgName(token.NoPos, p.Types, supportName, c.table.loader.support().Types))
	for name, path := range c.packages {
		scope.Insert(types.NewPkgName(token.NoPos, p.Types, name, c.table.loader.lookup(path)))
	}
	for _, alias := range c.aliases {
		scope.Insert(alias)
	}
	for name := range c.needed {
		if object := c.predeclared(name); object != nil {
			scope.Insert(object)
		}
	}
	return p, typeCheck(c.table.Sources, p, nil)
}

// settle checks declarations again and again, until the conveniences that go beyond Go have all been written out.
func (c *cell) settle(decls []ast.Decl) (*Package, source.Errors) {
	for {
		p, errs := c.check(decls, c.variables)
		changed := false
		for _, decl := range decls {
			if decl == c.body && c.showLast(p.Info) {
				changed = true
			}
			if c.owns(decl) && c.unhide(p, decl) {
				changed = true
			}
			if c.raise(p.Info, decl) {
				changed = true
			}
		}
		var slips source.Errors
		if !changed && (errs != nil || c.beyond) {
			changed, slips = c.writeOut(p.Info, decls)
		}
		if !changed {
			return p, c.reword(errs, slips)
		}
	}
}

func (c *cell) owns(node ast.Node) bool { return c.table.Sources.Position(node.Pos()).Text == c.text }

// unhide turns to the package for a selector that a top-level name of the same spelling does not have.
func (c *cell) unhide(p *Package, decl ast.Decl) (changed bool) {
	qualified(decl, func(left *ast.Ident, selector *ast.SelectorExpr) {
		object := p.Info.Uses[left]
		if object == nil || object.Parent() != p.Types.Scope() && object.Parent() != p.Info.Scopes[c.body.Type] {
			return
		}
		if strings.Contains(left.Name, mark) || object.Type() == types.Typ[types.Invalid] {
			return
		}
		if member, _, _ := types.LookupFieldOrMethod(object.Type(), true, p.Types, selector.Sel.Name); member != nil {
			return
		}
		if path := c.importPath(left.Name); path != "" && c.table.loader.member(path, selector.Sel.Name) != nil {
			c.bindTo(left, selector, path)
			changed = true
		}
	})
	return changed
}

// syntax returns the parts to check. Functions have their bodies only if asked, and if this cell compiles them.
func (c *cell) syntax(parts []*part, bodies bool) []ast.Decl {
	var decls []ast.Decl
	for _, p := range parts {
		if f, ok := p.decl.(*ast.FuncDecl); !ok || bodies && c.hasBody(p) {
			decls = append(decls, p.decl)
		} else if !bodies || !isGeneric(f) { // a generic function cannot run without its body
			decls = append(decls, heading(f))
		}
	}
	return decls
}

// checkStatements checks the statements, which see the notebook's variables as they were before the cell.
func (c *cell) checkStatements() (*Package, error) {
	decls := append(c.syntax(c.parts, false), c.body)
	p, errs := c.settle(decls)

	// A constant or a type may take the length of an array that the statements declare: it gets a stand-in.
	var standIns []*ast.Ident
	for found := true; found; {
		found = false
		for _, part := range c.parts {
			if _, isFunc := part.decl.(*ast.FuncDecl); isFunc || !part.own {
				continue
			}
			measured(part.decl, func(id *ast.Ident) {
				object := p.Info.Scopes[c.body.Type].Lookup(id.Name)
				if object != nil && !strings.Contains(object.Type().String(), "invalid type") {
					id.Name, found = c.table.makeUp(id.Name), true
					c.variables[id.Name] = &Variable{Type: object.Type()}
					standIns = append(standIns, id)
				}
			})
		}
		if found {
			p, errs = c.settle(decls)
		}
	}
	for _, id := range standIns {
		delete(c.variables, id.Name)
		id.Name = Plain(id.Name)
	}
	return p, c.judge(p, errs)
}

// measured calls visit for the identifiers in the arguments of the calls in a declaration, such as len(names).
func measured(decl ast.Decl, visit func(*ast.Ident)) {
	ast.Inspect(decl, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if ok {
			for _, arg := range call.Args {
				identifiers(arg, visit)
			}
		}
		return !ok
	})
}

// checkFunctions checks the bodies of functions, which see the variables as the cell leaves them.
func (c *cell) checkFunctions() (*Package, error) {
	var live []*part
	for _, p := range c.parts {
		if f, ok := p.decl.(*ast.FuncDecl); ok && p.own {
			c.bind(f.Body)
		}
		ids, kept := declared(p.decl), false
		for _, id := range ids {
			if name := id.Name; c.variables[key(p.decl, id)] != nil {
				id.Name = "_" // a variable takes its place, though the statements may still need it
				defer func() { id.Name = name }()
			} else {
				kept = true
			}
		}
		if kept {
			live = append(live, p)
		}
	}
	// A variable named like a built-in, such as max, must not hide that from older functions that have no use for it.
	all := c.variables
	defer func() { c.variables = all }()
	c.variables = maps.Clone(all)
	maps.DeleteFunc(c.variables, func(name string, _ *Variable) bool {
		return types.Universe.Lookup(name) != nil && !slices.ContainsFunc(live, func(p *part) bool { return p.mentions(name) || p.own && names(p.decl, name) })
	})
	p, errs := c.settle(c.syntax(live, true))
	return p, c.judge(p, errs)
}

func names(node ast.Node, name string) (found bool) {
	identifiers(node, func(id *ast.Ident) { found = found || id.Name == name })
	return found
}

// judge drops the older entries that the cell has broken, or else returns the cell's own faults.
func (c *cell) judge(p *Package, errs source.Errors) error {
	before := len(c.dropped)
	for name, v := range c.variables {
		if e := c.names.entries[name]; e != nil && c.dirty[name] && v.cell != c.text {
			if c.table.Registry.Layout(p.Types.Scope().Lookup(name).Type()) != v.layout || slices.ContainsFunc(e.uses, c.reloaded) {
				c.dropped[name] = "its type " + TypeString(v.Type) + " has changed"
			}
		}
	}
	var own source.Errors
	for _, e := range errs {
		i := slices.IndexFunc(c.parts, func(p *part) bool {
			return !p.own && p.span.Text == e.Position.Text && p.span.Start <= e.Position.Offset && e.Position.Offset <= p.span.End
		})
		if i < 0 {
			own = append(own, e)
			continue
		}
		for _, name := range c.parts[i].names {
			if c.dropped[name] == "" {
				c.dropped[name] = "it no longer compiles (" + e.Position.String() + ": " + firstLine(e.Message) + ")"
			}
		}
	}
	if len(c.dropped) > before {
		return errDropped
	}
	return c.explain(own)
}

func (c *cell) reloaded(name string) bool { return strings.HasPrefix(name, mark) && c.dirty[name] }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// explain sorts a cell's faults, and adds what the checker cannot know.
func (c *cell) explain(errs source.Errors) error {
	if len(errs) == 0 {
		return nil
	}
	// A fault with no place is in the type of a variable, and most likely follows from another.
	placed := slices.DeleteFunc(slices.Clone(errs), func(e source.Error) bool { return e.Position.Text == nil })
	if len(placed) > 0 {
		errs = placed
	}
	slices.SortStableFunc(errs, func(a, b source.Error) int { return a.Position.Offset - b.Position.Offset })
	for i, e := range errs {
		name, undefined := strings.CutPrefix(e.Message, "undefined: ")
		if !undefined {
			continue
		}
		pkg, member, _ := strings.Cut(name, ".")
		path := c.importPath(pkg)
		if reason := c.dropped[name]; reason != "" {
			errs[i].Message += " (this cell would drop it: " + reason + ")"
		} else if _, generic := symbols.Lookup(path, member); generic {
			errs[i].Message = name + " is generic and compiled, so a cell cannot instantiate it"
		} else if near := library.Nearest(member, symbols.Names(path)); near != "" {
			errs[i].Message += " (did you mean " + pkg + "." + near + "?)"
		}
	}
	return errs
}
