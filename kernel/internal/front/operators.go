package front

import (
	"go/ast"
	"go/token"
)

var binaryMethods = map[token.Token]string{
	token.ADD: "Add", token.SUB: "Sub", token.MUL: "Mul", token.QUO: "Div", token.REM: "Mod",
	token.LSS: "Less", token.LEQ: "LessEqual", token.GTR: "Greater", token.GEQ: "GreaterEqual", token.EQL: "Equal", token.NEQ: "NotEqual",
	token.LAND: "And", token.LOR: "Or",
	token.AND: "BitwiseAnd", token.OR: "BitwiseOr", token.XOR: "BitwiseXor", token.AND_NOT: "BitwiseAndNot", token.SHL: "LeftShift", token.SHR: "RightShift",
}

var unaryMethods = map[token.Token]string{token.SUB: "Neg", token.NOT: "Not", token.XOR: "Invert"}

func (n *notation) binary(e *ast.BinaryExpr) ast.Node {
	// Go compares two pointers, which it could not do if either were written in the notation.
	if k := n.kind(e.X); (e.Op == token.EQL || e.Op == token.NEQ) && k == n.kind(e.Y) && !n.isNotation(e.X) && !n.isNotation(e.Y) {
		return nil
	}
	if plain := n.operation(e); plain != nil {
		return n.standsFor(e, plain)
	}
	return nil
}

func (n *notation) isNotation(e ast.Expr) bool { return n.originals[ast.Unparen(e)] != nil }

// operation returns the call for an operator, or nil if it is Go's or is wrong.
func (n *notation) operation(e *ast.BinaryExpr) *ast.CallExpr {
	least, most := n.span(e.X, e.Y)
	if most < array || least == unsure || n.slipsIn(e) || least < number {
		return nil
	}
	return n.method(e.OpPos, binaryMethods[e.Op], e.X, e.Y)
}

func (n *notation) unary(e *ast.UnaryExpr) ast.Node {
	switch {
	case e.Op == token.TILDE && (n.kind(e.X) >= array || n.isNotation(e.X)):
		n.slip(e.OpPos, "the opposite of a mask is written !%s", n.quote(e.X))
	case n.kind(e.X) < array:
	case e.Op == token.ADD:
		return n.standsFor(e, n.method(e.OpPos, "Mul", e.X, &ast.BasicLit{ValuePos: e.OpPos, Kind: token.INT, Value: "1"}))
	case unaryMethods[e.Op] != "":
		return n.standsFor(e, n.method(e.OpPos, unaryMethods[e.Op], e.X))
	}
	return nil
}
