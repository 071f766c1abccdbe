package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
)

// An instance is a generic function or type of the notebook's, and type arguments that it has been used with.
type instance struct {
	name   string
	args   []types.Type
	isType bool
}

// namedIn calls visit for each named type and type parameter that t is written with.
func namedIn(t types.Type, visit func(types.Type)) {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		visit(t)
	case *types.Named:
		visit(t)
		for arg := range t.TypeArgs().Types() {
			namedIn(arg, visit)
		}
	case *types.Map:
		namedIn(t.Key(), visit)
		namedIn(t.Elem(), visit)
	case interface{ Elem() types.Type }:
		namedIn(t.Elem(), visit)
	case *types.Signature:
		namedIn(t.Params(), visit)
		namedIn(t.Results(), visit)
	case *types.Tuple:
		for v := range t.Variables() {
			namedIn(v.Type(), visit)
		}
	case *types.Struct:
		for f := range t.Fields() {
			namedIn(f.Type(), visit)
		}
	case *types.Interface:
		for m := range t.Methods() {
			namedIn(m.Type(), visit)
		}
	}
}

func inMain(object types.Object) bool { return object.Pkg() != nil && object.Pkg().Path() == "main" }

// typeUses returns the names that some types depend on, and whether a later cell can write them.
func (l *loader) typeUses(list ...types.Type) (uses []string, writable bool) {
	writable = true
	for _, t := range list {
		namedIn(t, func(t types.Type) {
			named, ok := t.(*types.Named)
			switch {
			case !ok:
				writable = false
			case inMain(named.Obj()):
				uses = append(uses, named.Obj().Name())
				writable = writable && named.Obj().Parent() == named.Obj().Pkg().Scope()
			case named.Obj().Pkg() != nil && l.user[named.Obj().Pkg().Path()] != nil:
				uses = append(uses, importKey(named.Obj().Pkg().Path()))
			}
		})
	}
	return uses, writable
}

// spell writes a type from an earlier check as syntax. The notebook's types go by name, so that they are looked up
// afresh. All others get an alias, since they may be unexported.
func (c *cell) spell(t types.Type) ast.Expr {
	local := false
	namedIn(t, func(t types.Type) { local = local || inMain(t.(*types.Named).Obj()) })
	if !local {
		name := c.table.makeUp("")
		c.aliases = append(c.aliases, types.NewTypeName(token.NoPos, nil, name, t))
		return ident(token.NoPos, name)
	}
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return c.spellNamed(t)
	case *types.Pointer:
		return &ast.StarExpr{X: c.spell(t.Elem())}
	case *types.Slice:
		return &ast.ArrayType{Elt: c.spell(t.Elem())}
	case *types.Array:
		return &ast.ArrayType{Len: &ast.BasicLit{Kind: token.INT, Value: strconv.FormatInt(t.Len(), 10)}, Elt: c.spell(t.Elem())}
	case *types.Map:
		return &ast.MapType{Key: c.spell(t.Key()), Value: c.spell(t.Elem())}
	case *types.Chan:
		direction := map[types.ChanDir]ast.ChanDir{types.SendRecv: ast.SEND | ast.RECV, types.SendOnly: ast.SEND, types.RecvOnly: ast.RECV}
		return &ast.ChanType{Dir: direction[t.Dir()], Value: c.spell(t.Elem())}
	case *types.Signature:
		return &ast.FuncType{Params: c.spellTuple(t.Params(), t.Variadic()), Results: c.spellTuple(t.Results(), false)}
	case *types.Struct:
		fields := &ast.FieldList{}
		for i := range t.NumFields() {
			fields.List = append(fields.List, c.spellField(t.Field(i), t.Tag(i)))
		}
		return &ast.StructType{Fields: fields}
	default:
		methods := &ast.FieldList{}
		for m := range t.(*types.Interface).Methods() {
			signature := m.Signature()
			methods.List = append(methods.List, &ast.Field{
				Names: []*ast.Ident{ident(token.NoPos, m.Name())},
				Type:  &ast.FuncType{Params: c.spellTuple(signature.Params(), signature.Variadic()), Results: c.spellTuple(signature.Results(), false)},
			})
		}
		return &ast.InterfaceType{Methods: methods}
	}
}

func (c *cell) spellNamed(t *types.Named) ast.Expr {
	var name ast.Expr = ident(token.NoPos, t.Obj().Name())
	if pkg := t.Obj().Pkg(); pkg != nil && !inMain(t.Obj()) {
		c.table.loader.member(pkg.Path(), t.Obj().Name())
		name = &ast.SelectorExpr{X: ident(token.NoPos, c.packageName(pkg.Name(), pkg.Path())), Sel: name.(*ast.Ident)}
	}
	var args []types.Type
	for arg := range t.TypeArgs().Types() {
		args = append(args, arg)
	}
	return c.instantiate(name, args)
}

func (c *cell) instantiate(generic ast.Expr, args []types.Type) ast.Expr {
	if len(args) == 0 {
		return generic
	}
	list := &ast.IndexListExpr{X: generic}
	for _, arg := range args {
		list.Indices = append(list.Indices, c.spell(arg))
	}
	return list
}

func (c *cell) spellTuple(tuple *types.Tuple, variadic bool) *ast.FieldList {
	list := &ast.FieldList{}
	for i := range tuple.Len() {
		if t := tuple.At(i).Type(); variadic && i == tuple.Len()-1 {
			list.List = append(list.List, &ast.Field{Type: &ast.Ellipsis{Elt: c.spell(t.(*types.Slice).Elem())}})
		} else {
			list.List = append(list.List, &ast.Field{Type: c.spell(t)})
		}
	}
	return list
}

func (c *cell) spellField(v *types.Var, tag string) *ast.Field {
	field := &ast.Field{Tag: &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(tag)}}
	if !v.Embedded() {
		field.Names, field.Type = []*ast.Ident{ident(token.NoPos, v.Name())}, c.spell(v.Type())
		return field
	}
	// An embedded field is named by its type, so no alias will do.
	t := types.Unalias(v.Type())
	pointer, isPointer := t.(*types.Pointer)
	if isPointer {
		t = types.Unalias(pointer.Elem())
	}
	field.Type = ident(token.NoPos, v.Name())
	if named, ok := t.(*types.Named); ok && named.Obj().Name() == v.Name() {
		field.Type = c.spellNamed(named)
	}
	if isPointer {
		field.Type = &ast.StarExpr{X: field.Type}
	}
	return field
}

// makeUp returns a name that no other has, and that messages show as the given one.
func (t *Table) makeUp(name string) string {
	t.serial++
	return name + mark + strconv.Itoa(t.serial) + mark
}

// TypeString writes a type as a cell would.
func TypeString(t types.Type) string { return Plain(types.TypeString(t, shortName)) }

func shortName(pkg *types.Package) string {
	if pkg.Path() == "main" {
		return ""
	}
	return pkg.Name()
}
