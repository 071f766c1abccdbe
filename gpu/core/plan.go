package core

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A plan is the passes that compute a job. It knows nodes by their numbers only, so it serves every job with the same key.
type plan struct {
	passes []*pass
	kept   []bool // by node: its values outlast the job
	ready  atomic.Pointer[[]runner]
}

// A pass is one kernel, or with none the sharing of its only buffer.
type pass struct {
	kernel  *ir.Kernel
	outputs []int
	buffers []int
	spent   []int    // no later pass needs these
	work    []string // the names of its operations
}

// The rules of fusion, in instructions for each element. A node is computed wherever it is read, unless storing it is cheaper.
const (
	loadCost    = 4
	storeCost   = 48  // of writing an array and reading it again
	largestCost = 400 // of one kernel, for its registers and the time that it takes to compile
	mostFolds   = 8   // in one pass
	mostResults = 4   // of one pass that folds nothing
	mostParts   = 3   // of a join that is read in place
)

// A planner chooses which nodes are stored. Its slices are by node.
type planner struct {
	*job
	facts []fact
	marks int
}

type fact struct {
	stored, kept bool
	reads        float64 // how often each element is read, by its own users
	direct       bool
	cost, bends  int
	flat         bool  // it can be computed from its place in row-major order alone
	turned       *Node // a transpose that it reads
	level        int   // the folds on the longest way to it
	group        int   // the first node of the pass that stores it
	passes       []int // the groups that would compute it
	mark         int
}

func (p *planner) of(n *Node) *fact { return &p.facts[n.slot] }

func newPlan(j *job) *plan {
	p := &planner{job: j, facts: make([]fact, len(j.nodes))}
	for _, n := range j.roots {
		p.of(n).stored, p.of(n).kept = true, true
	}
	for _, n := range slices.Backward(j.nodes) {
		// It costs nothing to keep what a result is a mere reshape of.
		if p.of(n).kept && n.keepsOrder() {
			p.of(n.args[0]).stored, p.of(n.args[0]).kept = true, n.args[0].pending()
		}
		p.countReads(n)
	}
	for _, n := range j.nodes {
		p.decide(n)
	}
	p.groupFolds()
	p.groupSiblings()
	for _, n := range slices.Backward(j.nodes) {
		p.share(n)
	}
	p.keepStates()
	return p.lower()
}

// keepStates keeps what the last passes store, if their history does not all go through one array. That is a loop which
// carries several, and is cut at one of them: the others would take all of the history to compute again.
func (p *planner) keepStates() {
	const recent = 3
	// A node lives from the most passes before the results that its ways to them take, to just before its last reader.
	most, fewest := make([]int, len(p.nodes)), slices.Repeat([]int{len(p.nodes)}, len(p.nodes))
	var alive [recent + 2]int
	var last []*Node
	for i, n := range slices.Backward(p.nodes) {
		far, near := most[i], min(fewest[i], most[i])
		if p.of(n).stored && n.pending() {
			for before := near; before <= min(far, recent+1); before++ {
				alive[before]++
			}
			if far <= recent {
				last = append(last, n)
			}
			far, near = far+1, far+1
		}
		for _, arg := range n.args {
			most[arg.slot], fewest[arg.slot] = max(most[arg.slot], far), min(fewest[arg.slot], near)
		}
	}
	if slices.Min(alive[1:]) > 1 {
		for _, n := range last {
			p.of(n).kept = true
		}
	}
}

func (p *planner) countReads(n *Node) {
	for i, arg := range n.args {
		switch f := p.of(arg); {
		case i < n.whole():
			f.stored = true
		case n.kind == moved || n.kind == applied && arg.Len < n.Len:
			f.reads += float64(n.Len) / float64(arg.Len)
		case !f.direct:
			f.direct, f.reads = true, f.reads+1
		}
	}
}

// cost returns that of a node and of what is computed with it. Operands that several read at one index count once.
func (p *planner) cost(n *Node, top bool) int {
	f := p.of(n)
	switch {
	case !top && f.mark == p.marks:
		return 0
	case n.kind == scalar:
		return 0
	case n.kind == counted:
		return loadCost
	case !top && f.stored:
		f.mark = p.marks
		return loadCost
	}
	f.mark = p.marks
	sum := 0
	if n.kind == applied {
		sum = n.op.Cost
	}
	for _, arg := range n.args[n.whole():] {
		switch {
		case n.kind == applied:
			sum += p.cost(arg, false)
		case p.of(arg).stored:
			sum += loadCost
		default:
			sum += p.of(arg).cost
		}
	}
	return sum
}

// decide weighs a node whose operands have been decided.
func (p *planner) decide(n *Node) {
	f := p.of(n)
	f.group, f.flat, f.bends = n.slot, n.kind != joined && (n.kind != moved || n.args[0].Len == 1) && n.bends() == 1, n.bends()
	f.flat = f.flat && (n.kind != counted || len(n.Shape) == 1)
	if n.kind == stored {
		f.stored = true
		return
	}
	if n.kind == joined {
		f.bends = mostParts
	}
	own := f.bends
	for _, arg := range n.args[n.whole():] {
		a := p.of(arg)
		p.settle(n, arg)
		if f.flat = f.flat && (arg.Len == 1 || arg.Len == n.Len && (a.stored || a.flat)); !a.stored {
			f.bends, f.turned = max(f.bends, own*a.bends), cmp.Or(f.turned, a.turned)
		}
	}
	for _, arg := range n.args {
		f.level = max(f.level, p.of(arg).level)
	}
	if n.turns() {
		f.turned = n
	}
	p.marks++
	f.cost = p.cost(n, true)
	work := f.cost - loadCost
	switch {
	case n.kind == folded:
		f.stored, f.kept, f.level = true, f.kept || n.Len*64 <= n.args[n.whole()].Len, f.level+1
	case p.awaited[n.slot] && work > loadCost:
		f.stored, f.kept = true, true
	case n.kind == scanned, n.kind == applied && n.op.Results > 0,
		n.kind == joined && (len(n.args) > mostParts || f.cost > 2*loadCost*len(n.args)),
		work > 2 && (f.reads-1)*float64(work) > storeCost, f.cost > largestCost, f.bends > mostBends:
		f.stored = true
	}
}

// settle stores an operand if its user calls for that.
func (p *planner) settle(user, arg *Node) {
	switch a := p.of(arg); {
	case arg.evaluated && !user.evaluated && arg.pending() && a.cost > loadCost:
		a.stored, a.kept = true, true // it has been computed before, and so may be again
	case user.kind == reshaped && !a.flat:
		a.stored = true
	case user.fold != nil && a.turned != nil && !a.stored:
		p.of(a.turned).stored = true // a fold's order is fixed, so it cannot go by tiles
	}
}

// turns reports whether a node is a large transpose.
func (n *Node) turns() bool {
	const narrow, many = 16, 1 << 16
	last := len(n.axes) - 1
	return n.kind == moved && n.Len >= many && last > 0 && n.args[0].Shape[last] >= narrow && n.axes[last].From >= 0 &&
		n.Shape[len(n.Shape)-1] > 1 && n.axes[last].From != len(n.Shape)-1
}

// share stores a node that several passes would each compute, if that costs more. Its users have been seen.
func (p *planner) share(n *Node) {
	f := p.of(n)
	if (len(f.passes)-1)*f.cost > storeCost {
		f.stored = true
	}
	if f.stored {
		f.passes = []int{f.group}
	}
	for _, arg := range n.args {
		for _, group := range f.passes {
			if a := p.of(arg); !slices.Contains(a.passes, group) && (n.kind != moved || 4*n.Len > arg.Len) {
				a.passes = append(a.passes, group)
			}
		}
	}
}

// lower writes the passes, in an order in which each finds its operands stored.
func (p *planner) lower() *plan {
	result := &plan{kept: make([]bool, len(p.nodes))}
	for _, group := range p.groups() {
		result.passes = append(result.passes, p.passes(group)...)
	}
	needed := make([]bool, len(p.nodes))
	for i, f := range p.facts {
		result.kept[i], needed[i] = f.kept, f.kept
	}
	for _, pass := range slices.Backward(result.passes) {
		for _, i := range pass.buffers {
			if !needed[i] {
				needed[i], pass.spent = true, append(pass.spent, i)
			}
		}
	}
	return result
}
