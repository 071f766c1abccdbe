package link

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// maxStatement bounds the work, which is quadratic, for a table of data written as calls.
const maxStatement = 1000

// followCompilerOrder makes each statement read its variables after its calls, as the Go compiler does. The language
// leaves that open and go/ssa goes from left to right, but `return v, json.Unmarshal(text, &v)` counts on it.
func followCompilerOrder(f *ssa.Function) {
	if f.Syntax() == nil {
		return
	}
	statements := statementsOf(f.Syntax())
	for _, block := range f.Blocks {
		start, current := 0, 0
		for i, instr := range block.Instrs {
			statement := statements[instr.Pos()]
			if statement != 0 && statement != current {
				start, current = i, statement
			}
			if receive, _ := instr.(*ssa.UnOp); statement != 0 && i-start < maxStatement && (isCall(instr) || receive != nil && receive.Op == token.ARROW) {
				hoistLast(block.Instrs[start : i+1])
			}
		}
	}
}

func isCall(instr ssa.Instruction) bool {
	_, ok := instr.(*ssa.Call)
	return ok
}

// hoistLast moves behind the last instruction all those that only compute values which it does not need.
func hoistLast(list []ssa.Instruction) {
	needed := map[ssa.Value]bool{}
	var stay, move []ssa.Instruction
	for i, instr := range slices.Backward(list) {
		if v, _ := instr.(ssa.Value); i < len(list)-1 && !needed[v] && movable(instr, needed) {
			move = append(move, instr)
			continue
		}
		stay = append(stay, instr)
		for _, operand := range instr.Operands(nil) {
			needed[*operand] = *operand != nil
		}
	}
	copy(list, append(move, stay...))
	slices.Reverse(list)
}

func movable(instr ssa.Instruction, needed map[ssa.Value]bool) bool {
	switch instr := instr.(type) {
	case *ssa.UnOp:
		return instr.Op != token.ARROW
	case *ssa.Convert:
		_, toSlice := instr.Type().Underlying().(*types.Slice)
		return !toSlice
	case *ssa.Slice:
		literal, ok := instr.X.(*ssa.Alloc)
		return ok && literal.Comment == "slicelit"
	case *ssa.Lookup:
		return !instr.CommaOk
	case *ssa.Store: // into a composite literal that is still being made
		address := instr.Addr
		for {
			switch a := address.(type) {
			case *ssa.FieldAddr:
				address = a.X
			case *ssa.IndexAddr:
				address = a.X
			case *ssa.Alloc:
				return !needed[a] && (a.Comment == "slicelit" || a.Comment == "complit")
			default:
				return false
			}
		}
	case *ssa.BinOp, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.MakeInterface:
		return true
	}
	return false
}

// statementsOf numbers the simple statements and conditions under a node, and maps to those numbers
// every position that go/ssa may give to their instructions.
func statementsOf(root ast.Node) map[token.Pos]int {
	numbers := map[token.Pos]int{}
	var walk func(n ast.Node, number int)
	walk = func(n ast.Node, number int) {
		ast.Inspect(n, func(child ast.Node) bool {
			if child == nil || child == n {
				return true
			}
			switch child := child.(type) {
			case *ast.FuncLit:
				return false
			case ast.Expr:
				if number != 0 {
					numbers[child.Pos()], numbers[operatorPos(child)] = number, number
					return true
				}
				// A condition, or the operand of a range clause.
				walk(&ast.ExprStmt{X: child}, len(numbers)+1)
				return false
			case *ast.AssignStmt, *ast.ExprStmt, *ast.ReturnStmt, *ast.SendStmt, *ast.IncDecStmt, *ast.ValueSpec, *ast.GoStmt, *ast.DeferStmt:
				walk(child, len(numbers)+1)
				return false
			}
			return true
		})
	}
	walk(root, 0)
	delete(numbers, token.NoPos)
	return numbers
}

func operatorPos(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.CallExpr:
		return n.Lparen
	case *ast.IndexExpr:
		return n.Lbrack
	case *ast.SliceExpr:
		return n.Lbrack
	case *ast.BinaryExpr:
		return n.OpPos
	case *ast.CompositeLit:
		return n.Lbrace
	case *ast.KeyValueExpr:
		return n.Colon
	}
	return n.Pos()
}
