package front

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/library"
	"golang.org/x/tools/go/ast/astutil"
)

// maxResults is the most results, besides the error, that support.txt has a Must function for.
const maxResults = 4

var errorType = types.Universe.Lookup("error").Type()

// callee returns the function or method that a call names, or nil.
func callee(info *types.Info, call *ast.CallExpr) *types.Func {
	var f *types.Func
	switch name := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		f, _ = info.Uses[name].(*types.Func)
	case *ast.SelectorExpr:
		f, _ = info.Uses[name.Sel].(*types.Func)
	}
	return f
}

// fallible returns the results of the call in expr, if it is of one of our own functions and the last is an error.
func fallible(info *types.Info, expr ast.Node) *types.Tuple {
	call, ok := expr.(*ast.CallExpr)
	if !ok {
		return nil
	}
	f := callee(info, call)
	if f == nil || f.Pkg() == nil || !library.Ours(f.Pkg().Path()) {
		return nil
	}
	if results := f.Signature().Results(); results.Len() > 0 && results.At(results.Len()-1).Type() == errorType {
		return results
	}
	return nil
}

// raise rewrites the calls of our own functions that leave no place for their error, so that it stops the cell.
func (c *cell) raise(info *types.Info, decl ast.Decl) (changed bool) {
	var path []ast.Node
	astutil.Apply(decl, func(at *astutil.Cursor) bool {
		path = append(path, at.Node())
		return true
	}, func(at *astutil.Cursor) bool {
		path = path[:len(path)-1]
		results := fallible(info, at.Node())
		if results == nil {
			return true
		}
		call, values := at.Node().(*ast.CallExpr), results.Len()-1
		around := len(path) - 1
		for _, ok := path[around].(*ast.ParenExpr); ok; _, ok = path[around].(*ast.ParenExpr) {
			around--
		}
		switch parent := path[around].(type) {
		case *ast.GoStmt, *ast.DeferStmt:
			call.Fun, changed = support(call.Pos(), "Raising", call.Fun), true
		case *ast.ExprStmt:
			if parent != c.last() {
				at.Replace(wrapped(call, "Raise"))
				changed = true
			}
		default:
			if values > 0 && values <= maxResults && leavesNoPlace(info, path[:around+1], results) {
				at.Replace(wrapped(call, "Must"+strconv.Itoa(values)))
				changed = true
			}
		}
		return true
	})
	return changed
}

// wrapped returns the call of a function in support.txt on the results of a call, in the same place.
func wrapped(call *ast.CallExpr, name string) *ast.CallExpr {
	outer := support(call.Pos(), name, call)
	outer.Rparen = call.Rparen
	return outer
}

// leavesNoPlace reports whether the innermost node of path takes all the results of a call but the last.
func leavesNoPlace(info *types.Info, path []ast.Node, results *types.Tuple) bool {
	places := 1
	switch parent := path[len(path)-1].(type) {
	case *ast.AssignStmt:
		if len(parent.Rhs) == 1 {
			places = len(parent.Lhs)
		}
	case *ast.ValueSpec:
		if len(parent.Values) == 1 {
			places = len(parent.Names)
		}
	case *ast.ReturnStmt:
		if len(parent.Results) == 1 {
			places = enclosingFunc(path).Results.NumFields()
		}
	case *ast.CallExpr:
		if len(parent.Args) == 1 && !parent.Ellipsis.IsValid() {
			return !takesError(info, parent, results.Len())
		}
	}
	return places == results.Len()-1
}

func enclosingFunc(path []ast.Node) *ast.FuncType {
	for i := len(path) - 1; ; i-- {
		switch f := path[i].(type) {
		case *ast.FuncDecl:
			return f.Type
		case *ast.FuncLit:
			return f.Type
		}
	}
}

// takesError reports whether a call is valid Go with count arguments of which the last is an error,
// or whether that cannot be told yet.
func takesError(info *types.Info, call *ast.CallExpr, count int) bool {
	function, known := info.Types[call.Fun]
	if f := callee(info, call); f != nil {
		function.Type = f.Type()
		if selection := selectionOf(info, call); selection != nil {
			function.Type = selection.Type()
		}
	} else if !known || function.Type == types.Typ[types.Invalid] && !function.IsBuiltin() {
		return true
	}
	signature, ok := function.Type.Underlying().(*types.Signature)
	if !ok || function.IsType() || function.IsBuiltin() {
		return false
	}
	params := signature.Params()
	var place types.Type
	switch {
	case signature.Variadic() && count >= params.Len():
		place = params.At(params.Len() - 1).Type().(*types.Slice).Elem()
	case count == params.Len() || signature.Variadic() && count == params.Len()-1:
		place = params.At(count - 1).Type()
	default:
		return false
	}
	_, generic := place.(*types.TypeParam)
	return generic || types.AssignableTo(errorType, place)
}

func selectionOf(info *types.Info, call *ast.CallExpr) *types.Selection {
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	return info.Selections[selector]
}

// last returns the cell's last statement if it is an expression.
func (c *cell) last() *ast.ExprStmt {
	if list := c.body.Body.List; len(list) > 0 {
		last, _ := list[len(list)-1].(*ast.ExprStmt)
		return last
	}
	return nil
}

// showLast hands the values of the last expression to Show, once its type is known.
func (c *cell) showLast(info *types.Info) (changed bool) {
	last := c.last()
	if c.shown || last == nil || !info.Types[last.X].IsValue() {
		return false
	}
	final := info.TypeOf(last.X)
	if tuple, ok := final.(*types.Tuple); ok {
		final = tuple.At(tuple.Len() - 1).Type()
	}
	show := "Show"
	if types.Implements(final, errorType.Underlying().(*types.Interface)) {
		show = "ShowChecked"
	}
	if call, ok := ast.Unparen(last.X).(*ast.CallExpr); ok && prints(callee(info, call)) {
		c.layout.silent = true
	}
	last.X, c.shown = support(last.Pos(), show, last.X), true
	return true
}

// prints reports whether a function's results are only a count of the bytes that it wrote, and an error.
func prints(f *types.Func) bool {
	if f == nil {
		return false
	}
	results := f.Signature().Results()
	name := strings.ToLower(f.Name())
	return results.Len() == 2 && results.At(0).Type() == types.Typ[types.Int] && results.At(1).Type() == errorType &&
		(strings.Contains(name, "print") || strings.HasPrefix(name, "write") && !inMain(f))
}
