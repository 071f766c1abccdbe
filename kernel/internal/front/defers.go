package front

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"
)

// lowerDefers hands the deferred calls of every function under node to the run-time support:
//
//	func f() (n int) { defer g(); return 1 }
//
// becomes
//
//	func f() (n int) { p := &n; Protect(func(d any) { { defer g(); Commit(d) }; { *p = 1; return } }); return }
//
// and the linker then makes the defer statement only evaluate and stage its call.
func lowerDefers(node ast.Node) {
	astutil.Apply(node, nil, func(c *astutil.Cursor) bool {
		switch f := c.Node().(type) {
		case *ast.FuncDecl:
			protect(f.Recv, f.Type, f.Body)
		case *ast.FuncLit:
			protect(nil, f.Type, f.Body)
		}
		return true
	})
}

// inFunction applies visit to the statements of one function, leaving out the function literals in it.
func inFunction(body *ast.BlockStmt, visit func(*astutil.Cursor)) {
	astutil.Apply(body, func(c *astutil.Cursor) bool {
		_, isExpr := c.Node().(ast.Expr)
		return !isExpr
	}, func(c *astutil.Cursor) bool {
		visit(c)
		return true
	})
}

func protect(receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) {
	if body == nil {
		return
	}
	at, defers, found := body.Lbrace, mark+"defers"+mark, false
	inFunction(body, func(c *astutil.Cursor) {
		if d, ok := c.Node().(*ast.DeferStmt); ok {
			found = true
			c.Replace(block(d, &ast.ExprStmt{X: support(d.Pos(), "Commit", ident(d.Pos(), defers))}))
		}
	})
	if !found {
		return
	}

	var outer []ast.Stmt
	var pointers []string
	for i, result := range nameResults(signature) {
		pointers = append(pointers, mark+"result"+strconv.Itoa(i)+mark)
		outer = append(outer, assign(token.DEFINE, ident(at, pointers[i]), &ast.UnaryExpr{OpPos: at, Op: token.AND, X: ident(at, result)}))
	}
	inFunction(body, func(c *astutil.Cursor) {
		if r, ok := c.Node().(*ast.ReturnStmt); ok && len(r.Results) > 0 {
			set := &ast.AssignStmt{TokPos: r.Pos(), Tok: token.ASSIGN, Rhs: r.Results}
			for _, pointer := range pointers {
				set.Lhs = append(set.Lhs, &ast.StarExpr{Star: r.Pos(), X: ident(r.Pos(), pointer)})
			}
			c.Replace(block(set, &ast.ReturnStmt{Return: r.Pos()}))
		}
	})

	inner := &ast.FuncLit{
		Type: &ast.FuncType{Func: at, Params: &ast.FieldList{List: []*ast.Field{{
			Names: []*ast.Ident{ident(at, defers)}, Type: &ast.InterfaceType{Interface: at, Methods: &ast.FieldList{}},
		}}}},
		Body: &ast.BlockStmt{Lbrace: at, Rbrace: body.Rbrace, List: keepParameters(body.List, fieldNames(receiver, signature.Params, signature.Results))},
	}
	outer = append(outer, &ast.ExprStmt{X: support(at, "Protect", inner)}, &ast.ReturnStmt{Return: body.Rbrace})
	body.List = outer
}

// nameResults gives every result of a function a name, and returns them.
func nameResults(signature *ast.FuncType) []string {
	if signature.Results == nil {
		return nil
	}
	count := 0
	for _, field := range signature.Results.List {
		if field.Names == nil {
			field.Names = []*ast.Ident{ident(field.Pos(), "_")}
		}
		for _, name := range field.Names {
			if count++; name.Name == "_" {
				name.Name = mark + strconv.Itoa(count) + mark
			}
		}
	}
	return fieldNames(signature.Results)
}

func fieldNames(lists ...*ast.FieldList) []string {
	var names []string
	for _, list := range lists {
		if list != nil {
			for _, field := range list.List {
				for _, name := range field.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

// keepParameters keeps a := from hiding a parameter that it used to assign to, now that the body is an inner function:
// `x, err := f()` becomes `t := err; x, t := f(); err = t`.
func keepParameters(list []ast.Stmt, parameters []string) []ast.Stmt {
	var out []ast.Stmt
	for i, statement := range list {
		var after []ast.Stmt
		if define, ok := unlabel(statement).(*ast.AssignStmt); ok && define.Tok == token.DEFINE {
			for _, left := range define.Lhs {
				if id := left.(*ast.Ident); id.Name != "_" && slices.Contains(parameters, id.Name) {
					at, name := id.Pos(), id.Name
					id.Name += mark + strconv.Itoa(i) + mark
					out = slices.Insert(out, 0, ast.Stmt(assign(token.DEFINE, ident(at, id.Name), ident(at, name))))
					after = append(after, assign(token.ASSIGN, ident(at, name), ident(at, id.Name)))
				}
			}
		}
		out = append(append(out, statement), after...)
	}
	return out
}
