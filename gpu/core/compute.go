package core

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/compiler/ir"
)

// A job is one computation of some nodes: all that they need, with operands before their users.
type job struct {
	device  *Device
	nodes   []*Node
	roots   []*Node
	key     ir.Key // all that the plan depends on
	unique  bool   // no other job has the same plan
	scalars []uint64
	first   []int    // by node: of its scalars
	blocks  []*Block // by node: what it holds
	origins []any
	awaited []bool // by node: work that is not in the job will need it, and it has never been computed

	buffers   []*Block
	arguments []uint64
}

// plans is guarded by the graph's lock. When it is full it starts afresh, which is cheap, since code is kept apart.
var plans = map[string]*plan{}

const mostPlans = 1024

var jobs = sync.Pool{New: func() any { return &job{} }}

// gather adds a node and what it needs.
func (j *job) gather(n *Node) {
	if n.visit == walks {
		return
	}
	n.visit = walks
	for _, arg := range n.args {
		j.gather(arg)
	}
	n.slot, j.awaited = len(j.nodes), append(j.awaited, false)
	j.nodes, j.first, j.blocks, j.origins = append(j.nodes, n), append(j.first, len(j.scalars)), append(j.blocks, nil), append(j.origins, n.origin)
	j.key = append(j.key, byte(n.kind), byte(n.Type), byte(len(n.Shape)))
	like := len(n.args) > 0 && slices.Equal(n.Shape, n.args[0].Shape)
	if j.key.Flag(like); !like {
		j.key.Add(n.Shape...)
	}
	switch n.kind {
	case stored:
		j.blocks[n.slot] = n.block.Share()
		return
	case scalar:
		j.scalars = append(j.scalars, n.bits[:n.Type.Parts()]...)
	}
	j.key.Flag(n.evaluated)
	j.key.Add(len(n.args))
	for _, arg := range n.args {
		j.key.Add(arg.slot)
	}
	for _, a := range n.axes {
		j.key.Add(a.From, len(a.Path))
		for _, p := range a.Path {
			j.key.Add(p.From, p.Base, p.Stride)
		}
	}
	if f := n.fold; f != nil {
		j.key.Flag(f.lines.Brief)
		j.key.Add(int(f.lines.Order), f.lines.Outer, f.lines.N, f.lines.Inner, f.lines.Span, int(f.fold), f.divisor)
	}
	if op := n.op; op != nil {
		j.key.Add(op.id, int(n.in), len(op.Key))
		j.key, j.scalars, j.unique = append(j.key, op.Key...), append(j.scalars, op.Arguments...), j.unique || op.id == 0 && op.Key == nil
	}
}

// await notes the job's nodes that lie within some steps of one that is not in it.
func (j *job) await(n *Node, steps int) {
	for _, arg := range n.args {
		if arg.visit != walks && steps > 1 {
			j.await(arg, steps-1)
		} else if arg.visit == walks && arg.kind == applied && !arg.evaluated && !j.awaited[arg.slot] {
			j.awaited[arg.slot] = true
			j.key.Add(-2, arg.slot)
		}
	}
}

// begin gathers the work and returns its plan, or nil if there is none.
func (j *job) begin(roots []*Node) *plan {
	graph.Lock()
	defer graph.Unlock()
	walks++
	for _, n := range roots {
		if n.use(); n.pending() {
			j.gather(n)
			j.device, j.roots = n.Device, append(j.roots, n)
			j.key.Add(-1, n.slot)
		}
	}
	if len(j.roots) == 0 {
		return nil
	}
	for _, tip := range tips {
		j.await(tip, 2)
	}
	j.key.Add(j.device.id)
	if j.unique {
		return newPlan(j)
	}
	p := plans[string(j.key)]
	if p == nil {
		if len(plans) == mostPlans {
			clear(plans)
		}
		p = newPlan(j)
		plans[string(j.key)] = p
	}
	return p
}

// end gives nodes the values that have been computed for them, and lets go of the rest.
func (j *job) end(p *plan, done *bool) {
	graph.Lock()
	for i, n := range j.nodes {
		if n.evaluated = *done || n.evaluated; *done && p.kept[i] && n.pending() {
			n.become(j.blocks[i])
		} else if j.blocks[i] != nil {
			j.blocks[i].Release()
		}
	}
	for _, n := range j.roots {
		n.failed = !*done
	}
	graph.Unlock()
	clear(j.nodes)
	clear(j.roots)
	clear(j.blocks)
	clear(j.origins)
	clear(j.buffers[:cap(j.buffers)])
	*j = job{
		nodes: j.nodes[:0], roots: j.roots[:0], key: j.key[:0], scalars: j.scalars[:0], first: j.first[:0], blocks: j.blocks[:0],
		origins: j.origins[:0], awaited: j.awaited[:0], buffers: j.buffers, arguments: j.arguments,
	}
	jobs.Put(j)
}

// compute stores some nodes of one device.
func compute(roots ...*Node) *ir.Fault {
	j, done := jobs.Get().(*job), false
	p := j.begin(roots)
	if p == nil {
		jobs.Put(j)
		return nil
	}
	defer j.end(p, &done)
	if r := recording.Load(); r != nil {
		r.prepare(p, j.device)
	}
	for i, run := range p.runners(j.device) {
		if fault := j.run(p.passes[i], run); fault != nil {
			return fault
		}
	}
	done = true
	return nil
}

func (j *job) run(p *pass, run runner) *ir.Fault {
	if p.kernel == nil {
		j.blocks[p.outputs[0]] = j.blocks[p.buffers[0]].Share()
	}
	for _, i := range p.outputs {
		if j.blocks[i] == nil {
			j.allocate(i)
		}
	}
	var fault *ir.Fault
	if p.kernel != nil {
		j.buffers, j.arguments = j.buffers[:0], j.arguments[:0]
		for _, i := range p.buffers {
			j.buffers = append(j.buffers, j.blocks[i])
		}
		for _, v := range p.kernel.Arguments {
			j.arguments = append(j.arguments, j.scalars[v.Bits])
		}
		if r := recording.Load(); r != nil {
			fault = r.run(j, p, run)
		} else {
			fault = run(j.buffers, j.arguments)
		}
	}
	for _, i := range p.spent {
		j.blocks[i].Release()
		j.blocks[i] = nil
	}
	return fault
}

func (j *job) allocate(i int) {
	n := j.nodes[i]
	b, err := j.device.allocate(n.Bytes())
	if err != nil && j.origins[i] != nil {
		err = fmt.Errorf("%w, for the %v array of shape %v that %v asked for", err, n.Type, n.Shape, j.origins[i])
	}
	if err != nil {
		j.device.fail(err)
	}
	j.blocks[i] = b
}

// runners returns the code of each pass, which it compiles the first time.
func (p *plan) runners(d *Device) []runner {
	if ready := p.ready.Load(); ready != nil {
		return *ready
	}
	var kernels []*ir.Kernel
	for _, pass := range p.passes {
		if pass.kernel != nil {
			kernels = append(kernels, pass.kernel)
		}
	}
	all := d.prepare(kernels)
	for i, pass := range p.passes {
		if pass.kernel == nil {
			all = slices.Insert(all, i, nil)
		}
	}
	p.ready.Store(&all)
	return all
}
