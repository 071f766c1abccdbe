package translate

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A path is one way to a place in a function: the block of the program that it ends in, and the values on it.
type path struct {
	block  *ir.Block
	values map[ssa.Value]*value
}

// A frame is one call that is being written out.
type frame struct {
	*translation
	*Routine
	values  map[ssa.Value]*value
	waiting [][]path // by block
	returns []path   // with the result under the key nil
	exits   *exits   // of the innermost loop
}

// exits says how the tests that could leave a loop came out in one turn of it.
type exits struct {
	loop
	known, unknown bool
}

// Loops are unrolled while a constant decides them, within these limits. A stencil's offsets then become constants.
const (
	mostTurns, mostTurnsWithBreak = 32, 9
	mostUnrolled, mostOperations  = 2000, 50000
)

func (t *translation) inline(r *Routine, captured, args []*value) *value {
	if slices.Contains(t.calls, r) {
		t.refuse("call %s from within itself; write a loop", r.f.Name())
	}
	r.analysed.Do(r.analyse)
	defer func(caller translation) { t.at, t.calls = caller.at, caller.calls }(*t)
	if t.calls = append(t.calls, r); r.start.Text != nil && !r.start.Text.Hidden {
		t.at = r.start
	}
	values := map[ssa.Value]*value{}
	for i, v := range r.f.FreeVars {
		values[v] = captured[i]
	}
	for i, v := range r.f.Params {
		values[v] = args[i]
	}
	f := &frame{translation: t, Routine: r, waiting: make([][]path, len(r.steps))}
	f.waiting[0] = []path{{t.Current(), values}}
	f.region(nil)
	if slices.ContainsFunc(f.waiting, func(paths []path) bool { return len(paths) > 0 }) {
		t.refuse("jump into the middle of a loop")
	}
	if len(f.returns) > 0 {
		return f.join(f.returns, func(ssa.Value) bool { return true })[nil]
	}
	// It always panics, or never ends.
	t.Enter(&ir.Block{})
	var results []*value
	for v := range r.f.Signature.Results().Variables() {
		results = append(results, t.zero(v.Type()))
	}
	return tuple(results)
}

func tuple(items []*value) *value {
	if len(items) == 1 {
		return items[0]
	}
	return &value{items: items}
}

// region writes the blocks of a loop that follow its header, or for nil all of them.
func (f *frame) region(header *ssa.BasicBlock) {
	for _, b := range f.order {
		switch {
		case b == header || header != nil && !f.loops[header.Index][b.Index] || len(f.waiting[b.Index]) == 0:
		case f.loops[b.Index] != nil:
			f.repeat(b)
		default:
			f.arrive(b)
			f.block(b)
		}
	}
}

// arrive joins the paths that wait for a block.
func (f *frame) arrive(b *ssa.BasicBlock) {
	f.values = f.join(f.waiting[b.Index], func(v ssa.Value) bool {
		instr, ok := v.(ssa.Instruction)
		_, phi := v.(*ssa.Phi)
		return !ok || instr.Block().Dominates(b) && (phi || instr.Block() != b)
	})
	f.waiting[b.Index] = nil
}

// join enters the block where some paths meet, and returns the values there that are wanted.
func (f *frame) join(paths []path, wanted func(ssa.Value) bool) map[ssa.Value]*value {
	for _, p := range paths {
		f.Enter(p.block)
	}
	if len(paths) == 1 {
		return paths[0].values
	}
	values, each := map[ssa.Value]*value{}, make([]*value, len(paths))
	for _, key := range f.keys {
		for i, p := range paths {
			each[i] = p.values[key]
		}
		if !slices.Contains(each, nil) && wanted(key) {
			values[key] = f.merge(paths, each)
		}
	}
	met := &ir.Block{}
	for _, p := range paths {
		f.Enter(p.block)
		f.Jump(met)
	}
	f.Enter(met)
	return values
}

func every[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

// merge returns what is each[i] after paths[i].
func (f *frame) merge(paths []path, each []*value) *value {
	mergeNumber := func(of func(*value) *ir.Value) *ir.Value {
		first := of(each[0])
		if every(each, func(v *value) bool { return ir.Same(of(v), first) }) {
			return first
		}
		merged := f.Variable(first.Type)
		for i, p := range paths {
			f.Enter(p.block)
			f.Move(merged, of(each[i]))
		}
		return merged
	}
	first, merged := each[0], &value{}
	switch {
	case every(each, func(v *value) bool { return v == first }):
		return first
	case first.items != nil:
		for i := range first.items {
			items := make([]*value, len(each))
			for k, v := range each {
				items[k] = v.items[i]
			}
			merged.items = append(merged.items, f.merge(paths, items))
		}
	case every(each, func(v *value) bool { return v.parts != nil }):
		merged.parts = []*ir.Value{}
		for i := range first.parts {
			merged.parts = append(merged.parts, mergeNumber(func(v *value) *ir.Value { return v.parts[i] }))
		}
	case first.memory != nil && every(each, func(v *value) bool { return v.memory == first.memory }):
		merged.memory, merged.offset = first.memory, mergeNumber(func(v *value) *ir.Value { return v.offset })
		if first.length != nil {
			merged.length = mergeNumber(func(v *value) *ir.Value { return v.length })
			merged.capacity = mergeNumber(func(v *value) *ir.Value { return v.capacity })
		}
	}
	return merged
}

// repeat writes a loop: its first turns one after the other, and the rest as a loop of the program.
func (f *frame) repeat(header *ssa.BasicBlock) {
	defer func(outer *exits) { f.exits = outer }(f.exits)
	turn := func() {
		f.exits = &exits{loop: f.loops[header.Index]}
		f.block(header)
		f.region(header)
	}
	for turns := 0; len(f.waiting[header.Index]) > 0; turns++ {
		f.arrive(header)
		if turns == 0 || f.exits.known && f.Size() < mostUnrolled && turns <= mostTurns && (!f.exits.unknown || turns <= mostTurnsWithBreak) {
			turn()
			continue
		}
		var phis []ssa.Value
		for _, s := range f.steps[header.Index] {
			if phi, ok := s.Instruction.(*ssa.Phi); ok {
				phis = append(phis, phi)
			}
		}
		carried, top := make([]*value, len(phis)), &ir.Block{}
		for i, phi := range phis {
			if carried[i] = f.values[phi]; carried[i].parts != nil {
				carried[i] = f.copyOf(carried[i])
				f.values[phi] = carried[i]
			}
		}
		f.Jump(top)
		f.Enter(top)
		f.Step(func() string { return f.here("loops went round more than %d times for one element", ir.MostSteps) })
		turn()
		for _, p := range f.waiting[header.Index] {
			f.Enter(p.block)
			f.carry(carried, phis, p)
			f.Jump(top)
		}
		f.waiting[header.Index] = nil
	}
}

func (f *frame) copyOf(v *value) *value {
	copied := &value{parts: []*ir.Value{}}
	for _, part := range v.parts {
		copied.parts = append(copied.parts, f.Variable(part.Type))
		f.Move(copied.parts[len(copied.parts)-1], part)
	}
	return copied
}

// carry sets a loop's variables for its next turn, all at once.
func (f *frame) carry(carried []*value, phis []ssa.Value, p path) {
	var to, from []*ir.Value
	for i, phi := range phis {
		if next := p.values[phi]; carried[i].parts != nil {
			to, from = append(to, carried[i].parts...), append(from, f.parts(next)...)
		} else if next != carried[i] {
			f.refuse("carry a pointer, a slice or a function round a loop, as it does when a function literal uses the loop's variable")
		}
	}
	for i, part := range from {
		if slices.Contains(to[:i], part) {
			from[i] = f.copyOf(number(part)).parts[0]
		}
	}
	for i := range to {
		f.Move(to[i], from[i])
	}
}

// leave sends the path that ends in a block of the program on to a successor.
func (f *frame) leave(block *ir.Block, from, to *ssa.BasicBlock) {
	values := maps.Clone(f.values)
	for _, s := range f.steps[to.Index] {
		if phi, ok := s.Instruction.(*ssa.Phi); ok {
			values[phi] = f.owned(f.operand(s.operands[slices.Index(to.Preds, from)]), phi)
		}
	}
	f.waiting[to.Index] = append(f.waiting[to.Index], path{block, values})
}

// owned returns a value in a form that can be merged with others, if it has one.
func (f *frame) owned(v *value, as ssa.Value) *value {
	if n := count(as.Type()); v.host.IsValid() && n >= 0 && n <= mostLocal {
		return &value{parts: f.parts(v)}
	}
	return v
}

func (f *frame) block(b *ssa.BasicBlock) {
	if f.Size() > mostOperations {
		f.refuse("have more than %d operations once its calls are written out", mostOperations)
	}
	for _, s := range f.steps[b.Index] {
		if s.at.Text != nil && !s.at.Text.Hidden {
			f.at = s.at
		}
		switch s.Instruction.(type) {
		case *ssa.Phi:
		case *ssa.Jump:
			f.leave(f.Current(), b, b.Succs[0])
		case *ssa.If:
			f.branch(b, f.parts(f.operand(s.operands[0]))[0])
		case *ssa.Return:
			var results []*value
			for _, operand := range s.operands {
				results = append(results, f.owned(f.operand(operand), operand))
			}
			f.returns = append(f.returns, path{f.Current(), map[ssa.Value]*value{nil: tuple(results)}})
		default:
			if result := f.instruction(s); result != nil {
				f.values[s.Instruction.(ssa.Value)] = result
			}
		}
	}
}

func (f *frame) branch(b *ssa.BasicBlock, condition *ir.Value) {
	holds, known := condition.Constant()
	if e := f.exits; e != nil && (!e.loop[b.Succs[0].Index] || !e.loop[b.Succs[1].Index]) {
		e.known, e.unknown = e.known || known, e.unknown || !known
	}
	if known {
		f.leave(f.Current(), b, b.Succs[1-holds])
		return
	}
	ifTrue, ifFalse := f.Branch(condition)
	f.leave(ifTrue, b, b.Succs[0])
	f.leave(ifFalse, b, b.Succs[1])
}
