package front

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/kernel/internal/source"
)

// This file says what to write in place of a mistake in the notation for arrays.

func (n *notation) slip(at token.Pos, format string, args ...any) {
	n.slips = append(n.slips, source.Error{Position: n.table.Sources.Position(at), Message: fmt.Sprintf(format, args...)})
}

// quote returns an expression as the user wrote it, on one line.
func (c *cell) quote(e ast.Node) string {
	pos, end := e.Pos(), e.End()
	if was := c.originals[e]; was != nil {
		pos, end = was.pos, was.end
	}
	from, to := c.table.Sources.Position(pos), c.table.Sources.Position(end)
	if from.Text == nil || from.Text != to.Text || from.Offset > to.Offset {
		return "…"
	}
	return strings.Join(strings.Fields(from.Text.Code[from.Offset:to.Offset]), " ")
}

// operatorIn returns the operator that the user wrote in an expression with no brackets around it, and its operands.
func (n *notation) operatorIn(e ast.Expr) *ast.BinaryExpr {
	if inner, ok := e.(*ast.ParenExpr); ok && n.originals[inner.X] != nil && n.originals[inner.X].pos == inner.Lparen {
		e = inner.X // they are not the user's
	}
	if was := n.originals[e]; was != nil {
		e = was.node.(ast.Expr)
	}
	binary, _ := e.(*ast.BinaryExpr)
	return binary
}

func compares(e *ast.BinaryExpr) bool { return e != nil && e.Op.Precedence() == token.EQL.Precedence() }

func joins(e *ast.BinaryExpr) bool { return e != nil && (e.Op == token.AND || e.Op == token.OR) }

// joinIn returns an & or a | that an expression has outside its brackets, or nil.
func (n *notation) joinIn(e ast.Expr) *ast.BinaryExpr {
	binary := n.operatorIn(e)
	if binary == nil || joins(binary) {
		return binary
	}
	return cmp.Or(n.joinIn(binary.X), n.joinIn(binary.Y))
}

const pointerAdvice = "a == b between two arrays compares pointers; for their elements write a.Equal(b), or a.NotEqual(b)"

// slipsIn reports whether an operation on an array is a known mistake.
func (n *notation) slipsIn(e *ast.BinaryExpr) bool {
	left, right := n.operatorIn(e.X), n.operatorIn(e.Y)
	power, _ := e.Y.(*ast.StarExpr)
	switch {
	case e.Op == token.MUL && power != nil && power.Star == e.OpPos+1 && n.kind(e.Y) < number:
		n.slip(e.OpPos, "a power is written math.Pow(%s, %s)", n.quote(e.X), n.quote(power.X))
	case compares(e) && compares(left) && n.joinIn(left.Y) != nil:
		n.misjoined(e, n.joinIn(left.Y))
	case compares(e) && joins(right) && n.kind(right.X) == number && n.kind(right.Y) >= array && !n.goesOn(e):
		n.misjoined(e, right)
	case compares(e) && compares(left):
		n.slip(e.OpPos, "comparisons do not chain; write %s && %s %s %s", n.quote(e.X), n.quote(left.Y), e.Op, n.quote(e.Y))
	case n.kind(e.X) == boolean || n.kind(e.Y) == boolean:
		n.slip(e.OpPos, "%s has a bool and an array; Any or All makes a bool of a mask, and "+pointerAdvice, n.quote(e))
	case n.isList(e.X) || n.isList(e.Y):
		n.slip(e.OpPos, "%s has a slice and an array; gpu.FromSlice makes an array of a slice", n.quote(e))
	default:
		return false
	}
	return true
}

// goesOn reports whether a comparison is followed by another, whose slip will say more.
func (n *notation) goesOn(e ast.Expr) bool {
	end := n.table.Sources.Position(e.End())
	return end.Text != nil && comparison.MatchString(end.Text.Code[end.Offset:])
}

var comparison = regexp.MustCompile(`^\s*([<>]|[=!]=)`)

// misjoined reports a comparison that has & or | where && or || is meant.
func (n *notation) misjoined(e, join *ast.BinaryExpr) {
	before, after := &ast.BadExpr{From: e.Pos(), To: join.OpPos}, &ast.BadExpr{From: join.OpPos + 1, To: e.End()}
	n.slip(join.OpPos, "%s binds more tightly than a comparison; write %s %[1]s%[1]s %[3]s", join.Op, n.quote(before), n.quote(after))
}

func (n *notation) slipsInIndex(part ast.Expr) bool {
	if id, ok := part.(*ast.Ident); ok && id.Name == "None" && n.kind(id) == invalid {
		n.slip(part.Pos(), "a new axis is written nil")
	} else if n.kind(part) == boolean {
		n.slip(part.Pos(), "the index %s is a bool, not a mask; "+pointerAdvice, n.quote(part))
	} else {
		return false
	}
	return true
}

func (n *notation) condition(e ast.Expr) {
	if e == nil || n.kind(e) < array {
		return
	}
	mask := n.quote(e)
	if n.operatorIn(e) != nil || strings.HasPrefix(mask, "!") {
		mask = "(" + mask + ")"
	}
	n.slip(e.Pos(), "the condition is a mask, not a bool; write %s.Any() or %[1]s.All(), or compare single numbers, from At or Item", mask)
}

func (n *notation) cases(s *ast.SwitchStmt) {
	for _, clause := range s.Body.List {
		if clause, ok := clause.(*ast.CaseClause); ok && s.Tag == nil {
			for _, e := range clause.List {
				n.condition(e)
			}
		}
	}
}

var pythonList = regexp.MustCompile(`[\w)\]]\[(.*, *)?\[[^\[\]]+\] *[,\]]`)

// adviseOnLists adds to a syntax error in a line that has an index such as a[[3, 0]].
func adviseOnLists(err error) {
	var errs source.Errors
	if errors.As(err, &errs) {
		if line, _ := errs[0].Position.Excerpt(); pythonList.MatchString(line) {
			errs[0].Message += "; a list of indices is written as in a[[]int{3, 0}]"
		}
	}
}

// advice is what to add to the checker's messages.
var advice = []struct {
	message *regexp.Regexp
	text    string
}{
	{regexp.MustCompile(`\*(gpu.Array|volume.Volume)\) (as|to type) (float|u?int)`), "Item gives the number in an array of one element, and As converts an array"},
	{regexp.MustCompile(`\*(gpu.Array|volume.Volume)\) as bool`), "Any or All makes a bool of a mask"},
	{regexp.MustCompile(`\*gpu.Array\) for built-in len|range over .*\*gpu.Array\)`), "Shape gives the lengths of an array's axes"},
	{regexp.MustCompile(`\*volume.Volume\) as \*gpu.Array`), "a volume's array is its Data, and its WithData puts a result back on the grid"},
	{regexp.MustCompile(`bool[^()]*\) as \*(gpu.Array|volume.Volume)`), pointerAdvice},
}

var methodOfBool = regexp.MustCompile(`bool has no field or method (\w+)`)

// reword returns the checker's faults in the user's own words, with slips in place of those on the same lines.
func (c *cell) reword(errs, slips source.Errors) source.Errors {
	if len(errs) == 0 {
		return slips
	}
	errs = slices.DeleteFunc(errs, func(e source.Error) bool {
		// What is left of a span that stayed follows from the fault in what it indexes.
		return e.Message == "undefined: " || slices.ContainsFunc(slips, func(slip source.Error) bool {
			return e.Position.Text != nil && e.Position.Text == slip.Position.Text && e.Position.Line() == slip.Position.Line()
		})
	})
	var pairs [][]string
	for plain := range c.originals {
		if e, ok := plain.(ast.Expr); ok {
			text := Plain(types.ExprString(e))
			pairs = append(pairs, []string{text, c.quote(e)})
			if _, isUnary := c.originals[e].node.(*ast.UnaryExpr); isUnary || e.Pos() != c.originals[e].pos {
				pairs = append(pairs, []string{"(" + text + ")", c.quote(e)})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b []string) int { return len(b[0]) - len(a[0]) })
	asWritten := strings.NewReplacer(slices.Concat(pairs...)...)
	for i, e := range errs {
		first, rest, more := strings.Cut(asWritten.Replace(e.Message), "\n")
		for _, a := range advice {
			if a.message.MatchString(first) {
				first += "; " + a.text
			}
		}
		if found := methodOfBool.FindStringSubmatch(first); found != nil && c.hasMember(array, found[1]) {
			first += "; " + pointerAdvice
		}
		if errs[i].Message = first; more {
			errs[i].Message += "\n" + rest
		}
	}
	return append(errs, slips...)
}
