package bytecode

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/kernel/internal/guard"
)

// comparison gives a comparison its value, unless it is only the condition of a branch.
func (c *compiler) comparison(v *ssa.BinOp) {
	if _, ok := c.onlyUser(v).(*ssa.If); ok {
		c.merged[v] = true
		return
	}
	to, yes, no, done := c.result(v), c.label(), c.label(), c.label()
	c.compare(v, yes, no)
	c.here(no)
	c.emit(instruction{op: opSet, a: to})
	c.jump(done)
	c.here(yes)
	c.emit(instruction{op: opSet, a: to, n: 1})
	c.here(done)
}

func (c *compiler) compare(v *ssa.BinOp, yes, no int32) {
	left, right, op := v.X, v.Y, v.Op
	switch op {
	case token.EQL:
		c.equal(left, right, yes, no)
		return
	case token.NEQ:
		c.equal(left, right, no, yes)
		return
	case token.GTR:
		left, right, op = right, left, token.LSS
	case token.GEQ:
		left, right, op = right, left, token.LEQ
	}
	x, y := c.value(left), c.value(right)
	if is(left, types.IsFloat) {
		c.emit(instruction{op: floatOps[c.class(left)][op], b: x, c: y, yes: yes, no: no})
		return
	}
	if op == token.LEQ {
		x, y, yes, no = y, x, no, yes
	}
	if is(left, types.IsString) {
		c.test(func(r registers) bool { return *r.string(x) < *r.string(y) }, yes, no)
	} else {
		c.emit(instruction{op: signed(opLess, left), b: x, c: y, yes: yes, no: no})
	}
}

// test branches on a closure.
func (c *compiler) test(holds func(registers) bool, yes, no int32) {
	answer := c.temporary(words)
	c.do(func(_ *guard.Frame, r registers) { r.setBool(answer, holds(r)) })
	c.emit(instruction{op: opEqual, b: answer, c: c.integer(0), yes: no, no: yes})
}

func isNil(v ssa.Value) bool {
	k, ok := v.(*ssa.Const)
	return ok && k.IsNil()
}

func (c *compiler) equal(left, right ssa.Value, yes, no int32) {
	if isNil(left) {
		left, right = right, left
	}
	s, x := c.shape(left.Type()), c.value(left)
	if isNil(right) {
		word := pointerWord
		if s.isInterface() {
			word = headWord
		}
		c.emit(instruction{op: opEqual, b: x + word, c: c.integer(0), yes: yes, no: no})
		return
	}
	y, others := c.value(right), c.leaves(right.Type())
	for i, l := range s.leaves {
		if l.blank {
			continue
		}
		x, y, other, same := x.plus(i), y.plus(i), others[i], c.label()
		switch l.class {
		case float32s, float64s:
			c.emit(instruction{op: floatOps[l.class][token.EQL], b: x, c: y, yes: same, no: no})
		case pointers:
			c.emit(instruction{op: opEqual, b: x + pointerWord, c: y + pointerWord, yes: same, no: no})
		case stringHeaders:
			c.test(func(r registers) bool { return *r.string(x) == *r.string(y) }, same, no)
		case interfaces:
			c.test(func(r registers) bool { return l.dynamic(*r.pair(x)).join() == other.dynamic(*r.pair(y)).join() }, same, no)
		case large:
			c.test(func(r registers) bool { return s.box(r, x) == s.box(r, y) }, same, no)
		default:
			c.emit(instruction{op: opEqual, b: x, c: y, yes: same, no: no})
		}
		c.here(same)
	}
	c.jump(yes)
}
