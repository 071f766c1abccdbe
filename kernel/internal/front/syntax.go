package front

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// supportName is the name under which every program imports support.txt.
const supportName = mark + "support" + mark

var madeUp = regexp.MustCompile(`( in argument to )?` + supportName + `\.\w+|` + mark + `[^` + mark + `]*` + mark)

// Plain removes from a message what the front end added to the user's names.
func Plain(message string) string { return madeUp.ReplaceAllString(message, "") }

func ident(at token.Pos, name string) *ast.Ident { return &ast.Ident{NamePos: at, Name: name} }

// support returns a call of a function in support.txt.
func support(at token.Pos, name string, args ...ast.Expr) *ast.CallExpr {
	return &ast.CallExpr{Fun: &ast.SelectorExpr{X: ident(at, supportName), Sel: ident(at, name)}, Lparen: at, Args: args, Rparen: at}
}

func assign(op token.Token, left, right ast.Expr) *ast.AssignStmt {
	return &ast.AssignStmt{Lhs: []ast.Expr{left}, TokPos: left.Pos(), Tok: op, Rhs: []ast.Expr{right}}
}

func block(list ...ast.Stmt) *ast.BlockStmt {
	return &ast.BlockStmt{Lbrace: list[0].Pos(), List: list, Rbrace: list[len(list)-1].Pos()}
}

func unlabel(s ast.Stmt) ast.Stmt {
	for {
		labelled, ok := s.(*ast.LabeledStmt)
		if !ok {
			return s
		}
		s = labelled.Stmt
	}
}

// identifiers calls visit for each identifier under node that is not the right side of a selector.
func identifiers(node ast.Node, visit func(*ast.Ident)) {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			visit(n)
		case *ast.SelectorExpr:
			identifiers(n.X, visit)
			return false
		}
		return true
	})
}

// qualified calls visit for each selector under node whose left side is an identifier.
func qualified(node ast.Node, visit func(left *ast.Ident, selector *ast.SelectorExpr)) {
	ast.Inspect(node, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if left, ok := selector.X.(*ast.Ident); ok {
				visit(left, selector)
			}
		}
		return true
	})
}

// receiver returns the name of the type that a method belongs to, and whether the type is generic.
func receiver(f *ast.FuncDecl) (name *ast.Ident, generic bool) {
	name = &ast.Ident{}
	if f.Recv != nil && len(f.Recv.List) > 0 {
		identifiers(f.Recv.List[0].Type, func(id *ast.Ident) {
			if generic = name.Name != ""; !generic {
				name = id
			}
		})
	}
	return name, generic
}

func isGeneric(f *ast.FuncDecl) bool {
	_, generic := receiver(f)
	return generic || f.Type.TypeParams != nil
}

// heading returns a function without its body. A generic one must have some body.
func heading(f *ast.FuncDecl) *ast.FuncDecl {
	bare := *f
	bare.Body = nil
	if isGeneric(f) {
		bare.Body = block(&ast.ForStmt{For: f.Pos(), Body: &ast.BlockStmt{Lbrace: f.Pos(), Rbrace: f.Pos()}})
	}
	return &bare
}

// MadeUp reports whether the front end made a name up.
func MadeUp(name string) bool { return strings.Contains(name, mark) }
