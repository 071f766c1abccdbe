package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// supportCall returns the name of the function in support.txt that an expression calls, or "".
func supportCall(e ast.Node) string {
	if call, ok := e.(*ast.CallExpr); ok {
		if f, ok := call.Fun.(*ast.SelectorExpr); ok {
			if id, ok := f.X.(*ast.Ident); ok && id.Name == supportName {
				return f.Sel.Name
			}
		}
	}
	return ""
}

func isSpanOrEllipsis(part ast.Expr) bool {
	return supportCall(part) == "Span" || supportCall(part) == "Ellipsis"
}

// index returns the call that reads x[parts], if x is an array or a volume.
func (n *notation) index(e, x ast.Expr, at token.Pos, parts ...ast.Expr) ast.Node {
	of := n.kind(x)
	if _, isList := e.(*ast.IndexListExpr); of == stream {
		n.slip(at, "a stream cannot be indexed; use its Map or Load")
	} else if isList && of > invalid && of < array && slices.ContainsFunc(parts, isSpanOrEllipsis) {
		n.slip(at, "only arrays and volumes take this index; gpu.FromSlice makes an array of a slice")
	}
	if of != array && of != volume {
		return nil
	}
	form := original{indexed: of, integers: true}
	for _, part := range parts {
		if isSpanOrEllipsis(part) {
			form.integers = false
			continue
		} else if n.kind(part) == unsure || n.slipsInIndex(part) {
			return nil
		}
		k := n.kind(part)
		form.picks = form.picks || k >= array || n.isList(part)
		form.integers, form.among = form.integers && k == number, k >= array && len(parts) == 1
	}
	args := make([]ast.Expr, len(parts))
	for i, part := range parts {
		if args[i] = n.part(part); of == array {
			args[i] = n.data(args[i])
		}
	}
	// a[i][j] is a[i, j], which reads and writes no more than it must.
	if inner := n.originals[x]; inner != nil && inner.integers && !form.picks {
		call := x.(*ast.CallExpr)
		x, args, form.among = call.Fun.(*ast.SelectorExpr).X, slices.Concat(call.Args, args), false
	}
	name, result := "Get", of
	if form.picks && of == volume {
		name, result = "Pick", array
	}
	call := n.callOf(result, at, selector(x, at, name), args...)
	plain := n.standsFor(e, call)
	form.pos, form.end, form.node = e.Pos(), e.End(), e
	n.originals[call] = &form
	return plain
}

func (n *notation) isList(e ast.Expr) bool {
	if t := n.info.TypeOf(e); t != nil {
		switch t.Underlying().(type) {
		case *types.Slice, *types.Array:
			return true
		}
	}
	return false
}

// part returns a part of an index as package gpu takes it.
func (n *notation) part(part ast.Expr) ast.Expr {
	at := part.Pos()
	switch {
	case supportCall(part) == "Ellipsis":
		return n.member(array, at, "Ellipsis")
	case supportCall(part) != "Span":
		return part
	}
	span := &ast.CompositeLit{Type: n.member(array, at, "Span"), Lbrace: at, Rbrace: at}
	for i, end := range part.(*ast.CallExpr).Args {
		if id, _ := end.(*ast.Ident); end != nil && (id == nil || id.Name != omitted) {
			span.Elts = append(span.Elts, &ast.KeyValueExpr{Key: ident(at, []string{"Start", "Stop", "Step"}[i]), Colon: at, Value: end})
		}
	}
	return span
}

// statistics are the methods that a gpu.Selection shares with arrays.
var statistics = []string{"Sum", "Mean", "Variance", "Std", "Min", "Max", "Median"}

// reduceInPlace turns a[mask].Mean() and its kin into calls that copy nothing out.
func (n *notation) reduceInPlace(call *ast.CallExpr, method *ast.SelectorExpr) {
	x := ast.Unparen(method.X)
	if form := n.originals[x]; form != nil && form.among && len(call.Args) == 0 && slices.Contains(statistics, method.Sel.Name) {
		x.(*ast.CallExpr).Fun.(*ast.SelectorExpr).Sel.Name = "Among"
		form.among, n.kinds[x], n.kinds[call] = false, other, array
		n.change()
	}
}
