package front

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"
)

// Arrays never change, so a[i] = x and a += x give the variable a new array. That names a, and perhaps i, twice:
// the calls in them are made first, and their results kept.

// A rewrite is the statements that take the place of one.
type rewrite struct {
	*notation
	at          token.Pos
	list        []ast.Stmt
	temporaries int
}

// indexing returns the call that an index has been written out as, or nil.
func (n *notation) indexing(e ast.Expr) *ast.CallExpr {
	if form := n.originals[ast.Unparen(e)]; form != nil && form.indexed != unsure {
		return ast.Unparen(e).(*ast.CallExpr)
	}
	return nil
}

func (n *notation) increment(s *ast.IncDecStmt, role string) ast.Node {
	op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
	one := &ast.BasicLit{ValuePos: s.TokPos, Kind: token.INT, Value: "1"}
	n.kinds[one] = number
	return n.update(s, &ast.BinaryExpr{X: s.X, OpPos: s.TokPos, Op: op, Y: one}, role)
}

// assignment returns plain Go for an assignment, which has the given role in its parent, or nil if it needs none.
func (n *notation) assignment(s *ast.AssignStmt, role string) ast.Node {
	indexes := func(e ast.Expr) bool { return n.indexing(e) != nil }
	switch least, _ := n.span(s.Rhs...); {
	case s.Tok != token.ASSIGN && s.Tok != token.DEFINE && len(s.Lhs) == 1 && len(s.Rhs) == 1:
		return n.update(s, &ast.BinaryExpr{X: s.Lhs[0], OpPos: s.TokPos, Op: s.Tok - token.ADD_ASSIGN + token.ADD, Y: s.Rhs[0]}, role)
	case s.Tok != token.ASSIGN || least == unsure || !slices.ContainsFunc(s.Lhs, indexes):
		return nil
	}
	r, was := &rewrite{notation: n, at: s.TokPos}, &original{pos: s.Pos(), end: s.End(), node: s}
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 {
		r.evaluate(&r.indexing(s.Lhs[0]).Fun.(*ast.SelectorExpr).X, false)
		r.store(s.Lhs[0], s.Rhs[0])
		return r.finish(was, role)
	}
	// As in Go, all the operands come first, and then the assignments from left to right.
	targets, values := slices.Clone(s.Lhs), slices.Clone(s.Lhs)
	for i := range targets {
		if indexes(targets[i]) {
			r.evaluate(&targets[i], true)
			name := r.temporary()
			spec := &ast.ValueSpec{Names: []*ast.Ident{name()}, Type: &ast.InterfaceType{Interface: r.at, Methods: &ast.FieldList{Opening: r.at, Closing: r.at}}}
			r.list = append(r.list, &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: r.at, Tok: token.VAR, Specs: []ast.Spec{spec}}})
			s.Lhs[i], values[i] = name(), name()
			if len(s.Lhs) == len(s.Rhs) && n.originals[r.indexing(targets[i])].indexed == array {
				s.Rhs[i] = n.data(s.Rhs[i])
			}
		}
	}
	r.list = append(r.list, s)
	for i, target := range targets {
		if indexes(target) {
			r.store(target, values[i])
		}
	}
	return r.finish(was, role)
}

// update returns plain Go for a statement that gives the left operand of an operation its result.
func (n *notation) update(s ast.Stmt, e *ast.BinaryExpr, role string) ast.Node {
	if least, most := n.span(e.X, e.Y); least >= number && n.kind(e.X) == number && most >= array {
		n.slip(e.OpPos, "%s is a number, and %s is an array; use Item for the number in it", n.quote(e.X), n.quote(e.Y))
		return nil
	}
	r, was := &rewrite{notation: n, at: e.OpPos}, &original{pos: s.Pos(), end: s.End(), node: s}
	value := n.operation(e)
	if value == nil {
		return nil
	}
	r.evaluate(&e.X, false) // in place, so the value has the same operands
	r.store(e.X, value)
	return r.finish(was, role)
}

// temporary returns what names a new variable.
func (r *rewrite) temporary() func() *ast.Ident {
	r.temporaries++
	name := "operand" + strconv.Itoa(r.temporaries) + mark + mark
	return func() *ast.Ident { return ident(r.at, name) }
}

func (r *rewrite) kept(e ast.Expr) ast.Expr {
	name := r.temporary()
	r.list = append(r.list, assign(token.DEFINE, name(), e))
	return name()
}

// evaluate makes a target safe to name again, by keeping the results of the calls in it. With all, it keeps whole indices.
func (r *rewrite) evaluate(target *ast.Expr, all bool) {
	call := r.indexing(*target)
	if call == nil {
		if _, isCall := ast.Unparen(*target).(*ast.CallExpr); !isCall { // the checker will refuse that
			*target = r.pure(*target)
		}
		return
	}
	r.evaluate(&call.Fun.(*ast.SelectorExpr).X, all)
	for i, part := range call.Args {
		if all && !r.info.Types[part].IsNil() {
			call.Args[i] = r.kept(part)
		} else {
			call.Args[i] = r.pure(part)
		}
	}
}

func (r *rewrite) pure(e ast.Expr) ast.Expr {
	return astutil.Apply(e, func(at *astutil.Cursor) bool {
		_, isCall := at.Node().(*ast.CallExpr)
		receive, _ := at.Node().(*ast.UnaryExpr)
		if isCall || receive != nil && receive.Op == token.ARROW {
			at.Replace(r.kept(at.Node().(ast.Expr)))
			return false
		}
		return true
	}, nil).(ast.Expr)
}

// store adds the assignment of a value to a target, which may be an index of an index.
func (r *rewrite) store(target, value ast.Expr) {
	call := r.indexing(target)
	if call == nil {
		r.list = append(r.list, assign(token.ASSIGN, target, value))
		return
	}
	of, x := r.originals[call].indexed, call.Fun.(*ast.SelectorExpr).X
	if of == array {
		value = r.data(value)
	}
	r.store(x, r.callOf(of, r.at, selector(x, r.at, "With"), append([]ast.Expr{value}, call.Args...)...))
}

// finish returns the statements as one that can have a role.
func (r *rewrite) finish(was *original, role string) ast.Stmt {
	var plain ast.Stmt
	switch {
	case len(r.list) == 1:
		plain = r.list[0]
	case role == "Init" || role == "Post":
		f := &ast.FuncLit{Type: &ast.FuncType{Func: r.at, Params: &ast.FieldList{}}, Body: block(r.list...)}
		plain = &ast.ExprStmt{X: r.callOf(other, r.at, f)}
	default:
		plain = block(r.list...)
	}
	r.originals[plain] = was
	return plain
}
