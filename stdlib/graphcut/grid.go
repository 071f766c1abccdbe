package graphcut

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Grid is a cut problem. Its arrays are on one device, and all but Terminals may be anything that broadcasts to its shape.
type Grid struct {
	// Terminals is t, of shape (rows, columns) or (planes, rows, columns): the cost of calling a node background, less
	// that of calling it object.
	Terminals *gpu.Array

	// Links is c: for each direction, the cost of parting each node from its neighbour that way, which is never negative.
	// Their number sets the neighbourhood:
	//
	//	2   4 neighbours in an image: next column, next row
	//	4   8 neighbours in an image: those two, then next row and next column, next row and previous column
	//	3   6 neighbours in a volume: next column, next row, next plane
	//
	// A link that would leave the grid is ignored.
	Links []*gpu.Array

	// BackLinks, if not nil, are the costs where the neighbour is the object; Links then hold only where the node itself is.
	BackLinks []*gpu.Array

	// Object and Background, if not nil, are masks of the nodes that must be so. Their terminals then cost nothing.
	Object, Background *gpu.Array
}

// costLimit bounds |t| plus a node's links, so that no excess or residual can overflow 32 bits.
const costLimit = 1 << 30

// A step is the move to a neighbour. The one after an even step is its opposite.
type step struct{ z, y, x int }

// A problem is a Grid in int32.
type problem struct {
	shape        []int
	n            [3]int
	nodes        int
	steps        []step
	scale        float64
	terminals    *gpu.Array
	links, backs *gpu.Array // (direction/2, node)
	surplus      bool       // the terminals add up to more than 0
}

func (p *problem) free() { raw.Free(p.terminals, p.links, p.backs) }

func (p *problem) offset(d int) int { return (p.steps[d].z*p.n[1]+p.steps[d].y)*p.n[2] + p.steps[d].x }

func (p *problem) layOut(g Grid) error {
	if g.Terminals == nil {
		return errors.New("graphcut: the grid has no Terminals")
	}
	p.shape, p.nodes = g.Terminals.Shape(), g.Terminals.Len()
	forward := map[[2]int][]step{
		{2, 2}: {{0, 0, 1}, {0, 1, 0}}, {2, 4}: {{0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {0, 1, -1}}, {3, 3}: {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}},
	}[[2]int{len(p.shape), len(g.Links)}]
	switch {
	case forward == nil:
		return fmt.Errorf("graphcut: want 2 or 4 links for an image, or 3 for a volume; have %d for shape %v", len(g.Links), p.shape)
	case g.BackLinks != nil && len(g.BackLinks) != len(g.Links):
		return fmt.Errorf("graphcut: %d back links do not match %d links", len(g.BackLinks), len(g.Links))
	case p.nodes == 0 || p.nodes >= costLimit:
		return fmt.Errorf("graphcut: want from 1 to 2^30 nodes, have shape %v", p.shape)
	}
	p.n = [3]int{1, 1, 1}
	copy(p.n[3-len(p.shape):], p.shape)
	for _, s := range forward {
		p.steps = append(p.steps, s, step{-s.z, -s.y, -s.x})
	}
	return nil
}

// capped returns the terminals, limited to far more than a node's links add up to. A larger one decides its node just the same
// and is never paid, but would make the scale so small that the other costs rounded to nothing.
func capped(g Grid) *gpu.Array {
	const far = 64
	limit := 0.0
	for _, a := range slices.Concat(g.Links, g.BackLinks) {
		limit += far * raw.Item(a.Max())
	}
	if largest := max(raw.Item(g.Terminals.Max()), -raw.Item(g.Terminals.Min())); limit > 0 && largest > limit && !math.IsInf(largest, 0) {
		return g.Terminals.Clamp(-limit, limit)
	}
	return g.Terminals.As(g.Terminals.DType())
}

// chooseScale checks the costs and sets what they are multiplied by.
func (p *problem) chooseScale(g Grid, asked float64) error {
	if !(asked >= 0) || math.IsInf(asked, 0) {
		return fmt.Errorf("graphcut: want a positive scale, have %g", asked)
	}
	whole, largest, total, terminal := true, 0.0, 0.0, 0.0
	for i, a := range slices.Concat([]*gpu.Array{g.Terminals}, g.Links, g.BackLinks) {
		low, high, name := raw.Item(a.Min()), raw.Item(a.Max()), "the terminals"
		if i > 0 {
			name = "the links"
		} else {
			terminal = max(high, -low)
		}
		if math.IsNaN(low) || math.IsInf(low, 0) || math.IsInf(high, 0) {
			return fmt.Errorf("graphcut: %s hold NaN or infinity; for hard labels use Object and Background", name)
		}
		if i > 0 && low < 0 {
			return fmt.Errorf("graphcut: a link costs %g, but none may be negative", low)
		}
		// A hard label doubles the links of both directions.
		whole, largest, total = whole && a.DType() < gpu.Float32, max(largest, high, -low), total+4*max(high, -low)
	}
	switch p.scale = asked; {
	case asked > 0:
	case whole || total == 0:
		p.scale = 1
	default:
		_, exponent := math.Frexp(total)
		p.scale = math.Ldexp(costLimit/2, min(-exponent, 900))
		const leastSteps = 1000
		if terminal > 0 && terminal*p.scale < leastSteps && largest > terminal {
			return fmt.Errorf("graphcut: beside links of %g, terminals of %g at most would be lost in rounding; lower the largest links", largest, terminal)
		}
	}
	if largest*p.scale >= costLimit {
		return fmt.Errorf("graphcut: a cost of %g at scale %g is past the limit of 2^30; lower the costs or Options.Scale", largest, p.scale)
	}
	return nil
}

// spread returns a with the grid's shape, and frees it.
func (p *problem) spread(a *gpu.Array) *gpu.Array {
	if slices.Equal(a.Shape(), p.shape) {
		return a
	}
	everywhere := p.terminals.Device().Full(gpu.Uint8, 1, p.shape...)
	wide := raw.Then(a, raw.Then(everywhere, gpu.Where(everywhere, a, 0)))
	return raw.Then(wide, wide.Reshape(p.shape...))
}

func (p *problem) integers(a *gpu.Array) *gpu.Array {
	if p.scale == 1 && a.DType() < gpu.Float32 {
		return a.As(gpu.Int32)
	}
	a = a.As(gpu.Float64)
	a = raw.Then(a, a.Mul(p.scale))
	a = raw.Then(a, a.Round())
	return raw.Then(a, a.As(gpu.Int32))
}

func (p *problem) stack(links []*gpu.Array) *gpu.Array {
	parts := []*gpu.Array{}
	defer func() { raw.Free(parts...) }()
	for _, a := range links {
		parts = append(parts, p.spread(p.integers(a)))
	}
	return gpu.Stack(0, parts...)
}

// hardLabels returns 1 where a node must be object, -1 where background and 0 elsewhere; or nil if there are no masks.
func (p *problem) hardLabels(g Grid) (*gpu.Array, error) {
	if g.Object == nil && g.Background == nil {
		return nil, nil
	}
	var masks [2]*gpu.Array
	for i, mask := range []*gpu.Array{g.Object, g.Background} {
		if mask == nil {
			masks[i] = g.Terminals.Device().Zeros(gpu.Uint8, p.shape...)
		} else {
			masks[i] = p.spread(mask.NotEqual(0))
		}
		defer masks[i].Free()
	}
	if both := raw.Item(masks[0].Dot(masks[1])); both > 0 {
		return nil, fmt.Errorf("graphcut: %.0f nodes are in both Object and Background", both)
	}
	hard := masks[0].Sub(masks[1])
	return raw.Then(hard, hard.As(gpu.Int8)), nil
}

func (p *problem) checkFit(g Grid) error {
	for i, a := range slices.Concat([]*gpu.Array{g.Object, g.Background}, g.Links, g.BackLinks) {
		if a == nil && i < 2 {
			continue
		}
		shape := a.Shape()
		fits := len(shape) <= len(p.shape)
		for k := 1; fits && k <= len(shape); k++ {
			fits = shape[len(shape)-k] == 1 || shape[len(shape)-k] == p.shape[len(p.shape)-k]
		}
		if !fits {
			return fmt.Errorf("graphcut: shape %v does not broadcast to the terminals' %v", shape, p.shape)
		}
		if a.Device() != g.Terminals.Device() {
			return fmt.Errorf("graphcut: the terminals are on %v and another array on %v; move one with To", g.Terminals.Device(), a.Device())
		}
	}
	return nil
}

func (p *problem) prepare(g Grid, o Options) error {
	if err := p.layOut(g); err != nil {
		return err
	}
	if err := p.checkFit(g); err != nil {
		return err
	}
	if o.Scale == 0 && g.Terminals.DType() >= gpu.Float32 {
		g.Terminals = capped(g)
		defer g.Terminals.Free()
	}
	if err := p.chooseScale(g, o.Scale); err != nil {
		return err
	}
	p.terminals = p.integers(g.Terminals)
	if p.links = p.stack(g.Links); g.BackLinks == nil {
		p.backs = p.links
	} else {
		p.backs = p.stack(g.BackLinks)
	}
	hard, err := p.hardLabels(g)
	if err != nil {
		return err
	}
	given := p.terminals
	defer raw.Free(hard, given)
	var sum, overflows int
	p.terminals, sum, overflows = kernelsFor(p).terminals(given, hard)
	if p.surplus = sum > 0; overflows > 0 {
		return fmt.Errorf("graphcut: at %d nodes the terminal and the links add up to 2^30 or more at scale %g; lower the costs or Options.Scale", overflows, p.scale)
	}
	return nil
}
