package core

import (
	"fmt"
	"slices"
)

// This file chooses the stored nodes that share a pass, and the order of the passes.

// groupFolds gives one pass to folds that go the same way and do not wait for each other.
func (p *planner) groupFolds() {
	groups := map[string][]int{}
	for i, n := range p.nodes {
		if n.kind == folded && n.op == nil {
			key := fmt.Sprint(p.facts[i].level, n.fold.lines, n.args[0].Shape)
			groups[key] = append(groups[key], i)
			p.facts[i].group = groups[key][(len(groups[key])-1)/mostFolds*mostFolds]
		}
	}
}

// groupSiblings gives one pass to elementwise results of one shape that read or compute something in common, and do not
// wait for each other.
func (p *planner) groupSiblings() {
	waves := make([]int, len(p.nodes)) // the passes on the longest way to each node
	siblings := map[[2]int][][]*Node{}
	for i, n := range p.nodes {
		for _, arg := range n.args {
			waves[i] = max(waves[i], waves[arg.slot])
		}
		f := p.of(n)
		if !f.stored || !n.pending() {
			continue
		}
		if waves[i]++; n.kind != applied || n.op.id == 0 || n.op.Results > 0 || f.turned != nil {
			continue
		}
		key := [2]int{f.level, waves[i]}
		if k := slices.IndexFunc(siblings[key], func(group []*Node) bool { return p.suits(group, n) }); k >= 0 {
			f.group, siblings[key][k] = siblings[key][k][0].slot, append(siblings[key][k], n)
		} else {
			siblings[key] = append(siblings[key], []*Node{n})
		}
	}
}

func (p *planner) suits(group []*Node, n *Node) bool {
	if len(group) == mostResults || !slices.Equal(group[0].Shape, n.Shape) {
		return false
	}
	p.marks++
	together := 0
	for _, member := range group {
		together += p.cost(member, true)
	}
	more := p.cost(n, true)
	return more < p.of(n).cost && together+more <= largestCost
}

// groups returns the nodes that each pass stores, in an order in which it finds its operands stored.
func (p *planner) groups() (ordered [][]*Node) {
	members := make([][]*Node, len(p.nodes))
	var firsts []*Node
	for i, n := range p.nodes {
		if f := p.facts[i]; f.stored && n.pending() {
			if members[f.group] = append(members[f.group], n); f.group == i {
				firsts = append(firsts, n)
			}
		}
	}
	turn := func(n *Node) int {
		if n.kind == folded {
			return 2*p.of(n).level - 1
		}
		return 2 * p.of(n).level
	}
	slices.SortStableFunc(firsts, func(a, b *Node) int { return turn(a) - turn(b) })
	p.marks++
	var reach func(n *Node)
	reach = func(n *Node) {
		group := members[p.of(n).group]
		if p.of(n).mark == p.marks {
			return
		} else if group == nil {
			group = []*Node{n}
		}
		for _, member := range group {
			p.of(member).mark = p.marks
			for _, arg := range member.args {
				reach(arg)
			}
		}
		if members[p.of(n).group] != nil {
			ordered = append(ordered, group)
		}
	}
	for _, n := range firsts {
		reach(n)
	}
	return ordered
}
