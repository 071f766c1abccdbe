package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// This file drives the writing out of the notation for arrays: operators, indices and functions, each only where Go
// would reject it. The type of one result decides what is made of the next, so a cell is checked again until none is left.

// A kind is what the notation needs to know of a type. From array on, a later one takes in the earlier ones.
type kind int

const (
	unsure  kind = iota // the next check will tell
	invalid             // the checker has an error for it
	other
	boolean
	number
	array
	volume
	stream
)

var packageOf = map[kind]string{array: library.Module + "gpu", volume: library.Module + "stdlib/volume", stream: library.Module + "stdlib/volume"}

var typeNames = map[kind]string{array: "Array", volume: "Volume", stream: "Stream"}

func kindOfType(t types.Type) kind {
	switch t := types.Unalias(t).(type) {
	case nil:
		return invalid
	case *types.TypeParam: // the operation will say if it is not
		return number
	case *types.Pointer:
		if named, ok := types.Unalias(t.Elem()).(*types.Named); ok && named.Obj().Pkg() != nil {
			for k, name := range typeNames {
				if named.Obj().Name() == name && named.Obj().Pkg().Path() == packageOf[k] {
					return k
				}
			}
		}
	}
	switch basic, ok := t.Underlying().(*types.Basic); {
	case !ok:
		return other
	case basic.Kind() == types.Invalid:
		return invalid
	case basic.Info()&types.IsNumeric != 0:
		return number
	case basic.Info()&types.IsBoolean != 0:
		return boolean
	}
	return other
}

// typeOf returns the type of an array, a volume or a stream.
func (c *cell) typeOf(k kind) types.Type {
	return types.NewPointer(c.table.Library.Lookup(packageOf[k], typeNames[k]).Type())
}

func (c *cell) hasMember(k kind, name string) bool {
	member, _, _ := types.LookupFieldOrMethod(c.typeOf(k), true, nil, name)
	return member != nil
}

// An original is what the user wrote in the place of some plain Go.
type original struct {
	pos, end token.Pos
	node     ast.Node
	indexed  kind // of what it indexes, or unsure
	picks    bool // the index has a mask or a list
	among    bool // the index is one array or volume
	integers bool // the index is only those
}

// A notation is one pass over checked syntax.
type notation struct {
	*cell
	info *types.Info

	// What the pass writes out changes types, which the checker has yet to see.
	kinds   map[ast.Node]kind
	stale   map[types.Object]bool
	doubts  int
	changed bool

	slips source.Errors
}

// writeOut replaces the notation in declarations by calls, as far as their types are known, and finds the slips in it.
func (c *cell) writeOut(info *types.Info, decls []ast.Decl) (changed bool, slips source.Errors) {
	n := &notation{cell: c, info: info, kinds: map[ast.Node]kind{}, stale: map[types.Object]bool{}}
	var before []int
	for _, decl := range decls {
		astutil.Apply(decl, func(*astutil.Cursor) bool {
			before = append(before, n.doubts)
			return true
		}, func(at *astutil.Cursor) bool {
			n.visit(at)
			if _, known := n.kinds[at.Node()]; n.doubts > before[len(before)-1] && !known {
				n.kinds[at.Node()] = unsure
				n.markStale(at.Node())
			}
			before = before[:len(before)-1]
			return true
		})
	}
	return n.changed, n.slips
}

// markStale notes that the variables which a statement declares may get other types.
func (n *notation) markStale(node ast.Node) {
	var names []*ast.Ident
	switch node := node.(type) {
	case *ast.AssignStmt:
		names = defines(node)
	case *ast.ValueSpec:
		names = node.Names
	}
	for _, id := range names {
		if object := n.info.Defs[id]; object != nil {
			n.stale[object] = true
		}
	}
}

func (n *notation) visit(at *astutil.Cursor) {
	var plain ast.Node
	switch node := at.Node().(type) {
	case *ast.Ident:
		if n.stale[n.info.Uses[node]] {
			n.doubts++
		}
	case *ast.BinaryExpr:
		plain = n.binary(node)
	case *ast.UnaryExpr:
		plain = n.unary(node)
	case *ast.IndexExpr:
		plain = n.index(node, node.X, node.Lbrack, node.Index)
	case *ast.IndexListExpr:
		plain = n.index(node, node.X, node.Lbrack, node.Indices...)
	case *ast.SliceExpr:
		plain = n.index(node, node.X, node.Lbrack, support(node.Lbrack, "Span", node.Low, node.High, node.Max))
	case *ast.CallExpr:
		if at.Name() != "Call" { // go and defer drop the result
			plain = n.call(node)
		}
	case *ast.AssignStmt:
		plain = n.assignment(node, at.Name())
	case *ast.IncDecStmt:
		plain = n.increment(node, at.Name())
	case *ast.IfStmt:
		n.condition(node.Cond)
	case *ast.ForStmt:
		n.condition(node.Cond)
	case *ast.SwitchStmt:
		n.cases(node)
	}
	if plain != nil {
		at.Replace(plain)
		n.change()
	}
}

func (n *notation) change() { n.doubts, n.changed, n.beyond = n.doubts+1, true, true }

func (n *notation) kind(e ast.Expr) kind {
	e = ast.Unparen(e)
	if k, ok := n.kinds[e]; ok {
		return k
	}
	if value, ok := n.info.Types[e]; ok && !value.IsValue() {
		return other
	}
	return kindOfType(n.info.TypeOf(e))
}

// span returns the least and the largest kind among some operands.
func (n *notation) span(operands ...ast.Expr) (least, most kind) {
	least = stream
	for _, operand := range operands {
		least, most = min(least, n.kind(operand)), max(most, n.kind(operand))
	}
	return least, most
}

// standsFor returns plain Go that takes the place and the positions of the user's expression.
func (n *notation) standsFor(was ast.Expr, plain *ast.CallExpr) ast.Expr {
	n.originals[plain], plain.Rparen = &original{pos: was.Pos(), end: was.End(), node: was}, was.End()-1
	if plain.Pos() == was.Pos() {
		return plain
	}
	return &ast.ParenExpr{Lparen: was.Pos(), X: plain, Rparen: plain.Rparen}
}

// member returns an exported name of the package of a kind.
func (n *notation) member(k kind, at token.Pos, name string) ast.Expr {
	path := packageOf[k]
	n.table.loader.member(path, name)
	id := ident(at, n.packageName(n.table.loader.lookup(path).Name(), path))
	n.unwritten[id] = true
	return &ast.SelectorExpr{X: id, Sel: ident(at, name)}
}

func (n *notation) callOf(result kind, at token.Pos, f ast.Expr, args ...ast.Expr) *ast.CallExpr {
	call := &ast.CallExpr{Fun: f, Lparen: at, Args: args, Rparen: at}
	n.kinds[call] = result
	return call
}

func selector(x ast.Expr, at token.Pos, name string) ast.Expr {
	switch x.(type) {
	case *ast.StarExpr, *ast.UnaryExpr, *ast.BinaryExpr:
		x = &ast.ParenExpr{Lparen: x.Pos(), X: x, Rparen: x.End() - 1}
	}
	return &ast.SelectorExpr{X: x, Sel: ident(at, name)}
}

// data returns an operand, or its array if it is a volume.
func (n *notation) data(e ast.Expr) ast.Expr {
	if n.kind(e) != volume {
		return e
	}
	data := selector(e, e.End()-token.Pos(len("Data")), "Data")
	n.kinds[data], n.originals[data] = array, &original{pos: e.Pos(), end: e.End(), node: e}
	return data
}

// method returns the call of an array's method that keeps each element in its place, on operands of any kinds.
func (n *notation) method(at token.Pos, name string, operands ...ast.Expr) *ast.CallExpr {
	_, result := n.span(operands...)
	receiver := operands[0]
	switch {
	case result == array && n.kind(receiver) == number:
		receiver = n.callOf(array, at, n.member(array, receiver.Pos(), "Scalar"), receiver)
	case result == stream, result == volume && (n.kind(receiver) != volume || !n.hasMember(volume, name)):
		arrayType := &ast.ParenExpr{Lparen: at, X: &ast.StarExpr{Star: at, X: n.member(array, at, "Array")}, Rparen: at}
		return n.lifted(at, selector(arrayType, at, name), operands...)
	}
	return n.callOf(result, at, selector(receiver, at, name), operands[1:]...)
}

// lifted returns the call of a function of arrays on volumes or streams.
func (n *notation) lifted(at token.Pos, f ast.Expr, operands ...ast.Expr) *ast.CallExpr {
	_, result := n.span(operands...)
	through := map[kind]string{volume: "Apply", stream: "Chain"}[result]
	return n.callOf(result, at, n.member(result, at, through), append([]ast.Expr{f}, operands...)...)
}
