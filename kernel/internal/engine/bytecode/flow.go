package bytecode

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// blockOrder returns the blocks that can be reached, each before its successors but for the headers of loops.
func blockOrder(f *ssa.Function) []*ssa.BasicBlock {
	var order []*ssa.BasicBlock
	seen := make([]bool, len(f.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		seen[b.Index] = true
		for _, next := range slices.Backward(b.Succs) {
			if !seen[next.Index] {
				visit(next)
			}
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	slices.Reverse(order)
	return order
}

func (c *compiler) label() int32 {
	c.labels = append(c.labels, 0)
	return int32(len(c.labels) - 1)
}

func (c *compiler) here(label int32) { c.labels[label] = int32(len(c.code)) }

func (c *compiler) jump(label int32) { c.emit(instruction{op: opJump, yes: label, no: label}) }

func (c *compiler) choose(instr *ssa.If) {
	yes, no := c.label(), c.label()
	if c.merged[instr.Cond] {
		c.compare(instr.Cond.(*ssa.BinOp), yes, no)
	} else {
		c.emit(instruction{op: opEqual, b: c.value(instr.Cond), c: c.integer(0), yes: no, no: yes})
	}
	c.here(no)
	c.leave(c.block.Succs[1])
	c.here(yes)
	c.leave(c.block.Succs[0])
}

type move struct {
	to, from reg
	class    class
}

func moves(to, from reg, leaves []leaf) []move {
	list := make([]move, len(leaves))
	for i, l := range leaves {
		list[i] = move{to.plus(i), from.plus(i), l.class}
	}
	return list
}

func (m move) instruction() instruction {
	op := opMoveAll
	if m.class.number() {
		op = opMove
	} else if m.class == pointers || m.class == large {
		op = opMovePointer
	}
	return instruction{op: op, a: m.to, b: m.from}
}

func (c *compiler) copy(to, from reg, leaves []leaf) {
	for _, m := range moves(to, from, leaves) {
		c.emit(m.instruction())
	}
}

// leave gives the phis of a successor their values, all at once, and goes there.
func (c *compiler) leave(next *ssa.BasicBlock) {
	var pending []move
	for _, instr := range next.Instrs {
		if phi, ok := instr.(*ssa.Phi); ok {
			pending = append(pending, moves(c.result(phi), c.value(phi.Edges[slices.Index(next.Preds, c.block)]), c.leaves(phi.Type()))...)
		}
	}
	pending = slices.DeleteFunc(pending, func(m move) bool { return m.to == m.from })
	for len(pending) > 0 {
		free := slices.IndexFunc(pending, func(m move) bool {
			return !slices.ContainsFunc(pending, func(other move) bool { return other.from == m.to })
		})
		if free >= 0 {
			c.emit(pending[free].instruction())
			pending = slices.Delete(pending, free, free+1)
			continue
		}
		for i, m := range pending { // they go round in a circle
			pending[i].from = c.temporary(m.class)
			c.emit(move{pending[i].from, m.from, m.class}.instruction())
		}
	}
	c.jump(int32(next.Index))
}

func (c *compiler) giveBack(instr *ssa.Return) {
	to := firstReg
	for _, v := range instr.Results {
		leaves := c.leaves(v.Type())
		c.copy(to, c.value(v), leaves)
		to = to.plus(len(leaves))
	}
	c.emit(instruction{op: opReturn})
}

// destination is result for a single number. If that only goes on to a phi, or to be returned, it is written there at once.
func (c *compiler) destination(v *ssa.BinOp) reg {
	if r, ok := c.onlyUser(v).(*ssa.Return); ok && len(r.Results) == 1 {
		c.registers[v] = firstReg
		return firstReg
	}
	var target *ssa.Phi
	for _, user := range *v.Referrers() {
		phi, isPhi := user.(*ssa.Phi)
		if isPhi && slices.Equal(readIn(phi, v), []*ssa.BasicBlock{c.block}) {
			if target == nil && !c.readLater(phi, phi.Block()) {
				target = phi
			}
		} else if isPhi || user.Block() != c.block || mayShare(user) {
			return c.result(v)
		}
	}
	if target != nil {
		c.registers[v] = c.result(target)
	}
	return c.result(v)
}

// mayShare reports whether an instruction's value may have the register of the number that it uses.
func mayShare(instr ssa.Instruction) bool {
	switch instr.(type) {
	case *ssa.Convert, *ssa.ChangeType:
		return true
	}
	return false
}

// readIn returns the blocks at whose end a phi reads v.
func readIn(phi *ssa.Phi, v ssa.Value) []*ssa.BasicBlock {
	var blocks []*ssa.BasicBlock
	for i, edge := range phi.Edges {
		if edge == v {
			blocks = append(blocks, phi.Block().Preds[i])
		}
	}
	return blocks
}

// readLater reports whether v may be read after the present instruction, before the block head is entered again.
func (c *compiler) readLater(v ssa.Value, head *ssa.BasicBlock) bool {
	reached := map[*ssa.BasicBlock]bool{}
	for queue := slices.Clone(c.block.Succs); len(queue) > 0; queue = queue[1:] {
		if b := queue[0]; b != head && !reached[b] {
			reached[b], queue = true, append(queue, b.Succs...)
		}
	}
	var read func(ssa.Value) bool
	read = func(v ssa.Value) bool {
		return slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
			if phi, ok := user.(*ssa.Phi); ok {
				return slices.ContainsFunc(readIn(phi, v), func(b *ssa.BasicBlock) bool { return b == c.block || reached[b] })
			}
			return reached[user.Block()] || slices.Contains(c.rest, user) || mayShare(user) && read(user.(ssa.Value))
		})
	}
	return read(v)
}

// assemble turns labels into places, and takes out the jumps that it can.
func (c *compiler) assemble() {
	follow := func(label int32) int32 {
		at := c.labels[label]
		for hops := 0; c.code[at].op == opJump && hops < 8; hops++ { // an empty loop has no end
			at = c.labels[c.code[at].yes]
		}
		return at
	}
	code := slices.Clone(c.code)
	for i := range code {
		if in := &code[i]; in.branches() {
			in.yes, in.no = follow(in.yes), follow(in.no)
		}
	}
	entered := map[int32]bool{}
	for i := range code {
		in := &code[i]
		if to := code[in.yes]; in.op == opJump && int(in.yes) != i+1 && (to.op == opReturn || to.branches()) {
			*in = to
		}
		if in.branches() {
			entered[in.yes], entered[in.no] = true, true
		}
	}
	c.code = rewrite(code, func(i int, out []instruction) []instruction {
		in := code[i]
		dead := i > 0 && code[i-1].branches() && !entered[int32(i)] && (code[i-1].op != opJump || int(code[i-1].yes) != i)
		if dead || in.op == opJump && int(in.yes) == i+1 {
			return out
		}
		return append(out, in)
	})
}

// rewrite returns code in which each instruction is replaced with what edit appends. The targets of a branch that edit
// appends are places in the old code, or if negative, the complements of places in the new.
func rewrite(code []instruction, edit func(i int, out []instruction) []instruction) []instruction {
	out, places := make([]instruction, 0, len(code)), make([]int32, len(code))
	for i := range code {
		places[i] = int32(len(out))
		out = edit(i, out)
	}
	place := func(target int32) int32 {
		if target < 0 {
			return ^target
		}
		return places[target]
	}
	for i := range out {
		if in := &out[i]; in.branches() {
			in.yes, in.no = place(in.yes), place(in.no)
		}
	}
	return out
}
