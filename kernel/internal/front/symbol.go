package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"github.com/gopherscope/gopherscope/symbols"
)

// A Symbol is a name and its help.
type Symbol struct {
	Name      string
	Kind      string
	Signature string
	Doc       string
}

// offer adds a name unless a nearer one hides it. describe is called only if it is added.
func (p *probe) offer(name string, describe func() Symbol) {
	if p.wanted(name) && name != placeholder && name != "_" && !MadeUp(name) &&
		!slices.ContainsFunc(p.found, func(s Symbol) bool { return s.Name == name }) {
		p.found = append(p.found, describe())
	}
}

func (p *probe) offerObject(object types.Object, owner *types.Named) {
	p.offer(object.Name(), func() Symbol { return p.describe(object, owner, p.checked.Files) })
}

// describe returns the help for an object, which may be a member of the type owner and declared in one of files.
func (c *cell) describe(object types.Object, owner *types.Named, files []*ast.File) Symbol {
	s := Symbol{Name: object.Name(), Kind: "func"}
	s.Signature = Plain(types.ObjectString(object, func(pkg *types.Package) string {
		if pkg == object.Pkg() {
			return ""
		}
		return shortName(pkg)
	}))
	switch object := object.(type) {
	case *types.Const:
		s.Kind, s.Signature = "const", strings.Replace(s.Signature, " "+object.Type().String(), constType(object), 1)+" = "+object.Val().String()
	case *types.TypeName:
		s.Kind = "type"
	case *types.Var:
		if s.Kind = "var"; object.IsField() {
			s.Kind = "field"
		}
	case *types.Func:
		if object.Signature().Recv() != nil {
			s.Kind = "method"
		}
	}
	pkg := object.Pkg()
	if user := c.table.loader.byTypes[pkg]; user != nil {
		files = user.Files
	}
	s.Doc = commentAt(files, object.Pos())
	if pkg != nil {
		name := object.Name()
		if owner != nil {
			name = owner.Obj().Name() + "." + name
		}
		if declaration, text := symbols.Doc(pkg.Path(), name); declaration != "" {
			s.Signature, s.Doc = declaration, text
		} else if text != "" {
			s.Doc = text
		}
	}
	return s
}

func constType(c *types.Const) string {
	if basic, ok := c.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
		return ""
	}
	return " " + c.Type().String()
}

// commentAt returns the doc comment of the name that is declared at pos.
func commentAt(files []*ast.File, pos token.Pos) (text string) {
	note := func(names []*ast.Ident, comments ...*ast.CommentGroup) {
		if slices.ContainsFunc(names, func(id *ast.Ident) bool { return pos.IsValid() && id.Pos() == pos }) {
			for _, comment := range comments {
				if text == "" {
					text = strings.TrimSpace(comment.Text())
				}
			}
		}
	}
	for _, file := range files {
		var group *ast.CommentGroup
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				note([]*ast.Ident{n.Name}, n.Doc)
				return false
			case *ast.GenDecl:
				group = n.Doc
			case *ast.TypeSpec:
				note([]*ast.Ident{n.Name}, n.Doc, group, n.Comment)
			case *ast.ValueSpec:
				note(n.Names, n.Doc, n.Comment, group)
			case *ast.Field:
				note(n.Names, n.Doc, n.Comment)
			}
			return text == ""
		})
	}
	return text
}

// membersOf offers the fields of a type, and if asked, its methods and all that it gets from embedded types.
func (p *probe) membersOf(t types.Type, all bool) {
	seen := map[*types.Named]bool{}
	offer := func(member types.Object, owner *types.Named) {
		if member.Exported() || inMain(member) {
			p.offerObject(member, owner)
		}
	}
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := types.Unalias(queue[0])
		if pointer, ok := t.(*types.Pointer); ok {
			t = types.Unalias(pointer.Elem())
		}
		named, _ := t.(*types.Named)
		if named != nil && seen[named] {
			continue
		}
		seen[named] = true
		switch t := t.Underlying().(type) {
		case *types.Struct:
			for field := range t.Fields() {
				if offer(field, named); all && field.Embedded() {
					queue = append(queue, field.Type())
				}
			}
		case *types.Interface:
			for method := range t.Methods() {
				offer(method, named)
			}
		}
		if named != nil && all {
			for method := range named.Methods() {
				if !p.promoted(named, method) {
					offer(method, named)
				}
			}
		}
	}
}

// promoted reports whether a compiled type has a method from a type that it embeds, where its help is.
func (p *probe) promoted(owner *types.Named, method *types.Func) bool {
	if declaration, _ := symbols.Doc(method.Pkg().Path(), owner.Obj().Name()+"."+method.Name()); declaration != "" || !p.table.Library.Holds(method.Pkg()) {
		return false
	}
	inner, _, _ := types.LookupFieldOrMethod(owner.Underlying(), true, nil, method.Name())
	return inner != nil
}

func (p *probe) packagesNamed(name string) []string {
	if path := p.names.imports[name]; path != "" {
		return []string{path}
	}
	return library.ByName()[name]
}

func (p *probe) exportsOf(path string) {
	names := symbols.Names(path)
	if names == nil {
		names = p.table.loader.lookup(path).Scope().Names()
	}
	for _, name := range names {
		if p.wanted(name) {
			if object := p.table.loader.member(path, name); object != nil {
				p.offerObject(object, nil)
			}
		}
	}
}

// inScope offers every name that can stand alone at the placeholder.
func (p *probe) inScope() {
	at := p.path[len(p.path)-1].Pos()
	for _, node := range slices.Backward(p.path) {
		switch f := node.(type) {
		case *ast.FuncDecl:
			node = f.Type
		case *ast.FuncLit:
			node = f.Type
		}
		if scope := p.checked.Info.Scopes[node]; scope != nil {
			for _, name := range scope.Names() {
				if object := scope.Lookup(name); object.Pos() < at && object.Type() != types.Typ[types.Invalid] {
					p.offerObject(object, nil)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.names.entries)) {
		switch e := p.names.entries[name]; {
		case strings.Contains(name, "."):
		case e.variable != nil:
			p.offer(name, func() Symbol {
				return Symbol{Name: name, Kind: "var", Signature: "var " + name + " " + TypeString(e.variable.Type)}
			})
		case e.help != nil:
			p.offer(name, func() Symbol { return e.help[name] })
		case p.checked.Types.Scope().Lookup(name) != nil: // declared in this cell
			p.offerObject(p.checked.Types.Scope().Lookup(name), nil)
		}
	}
	p.offer("ctx", func() Symbol {
		return Symbol{"ctx", "var", "var ctx context.Context", "ctx is the running cell's context. It carries interrupts and progress."}
	})
	for _, path := range slices.Backward(p.names.dots) {
		p.exportsOf(path)
	}
	if display := p.predeclared("Display"); display != nil {
		p.offerObject(display, nil)
	}
	for _, name := range types.Universe.Names() {
		p.offerObject(types.Universe.Lookup(name), nil)
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(p.names.imports)), slices.Sorted(maps.Keys(library.ByName()))) {
		p.offer(name, func() Symbol { return p.describePackage(name, p.packagesNamed(name)[0]) })
	}
}

func (p *probe) describePackage(name, path string) Symbol {
	_, text := symbols.Doc(path, "")
	if user := p.table.loader.user[path]; user != nil {
		for _, file := range user.Files {
			text += strings.TrimSpace(file.Doc.Text())
		}
	}
	return Symbol{Name: name, Kind: "package", Signature: "package " + name + ` // import "` + path + `"`, Doc: text}
}
