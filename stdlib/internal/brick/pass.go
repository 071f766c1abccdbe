package brick

import (
	"context"
	"fmt"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/memory"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Pass is work on every brick of some stores.
type Pass struct {
	Label string   // of its progress; empty for none
	In    []*Store // of one shape; Work gets nil for one that is nil, which the first is not
	Halo  int

	// Work returns the brick's result, which the pass frees, or nil if the pass has none. It may keep none of in.
	// It is called on the caller's goroutine, with the bricks in order, whichever device each is on.
	Work func(b Brick, in []*gpu.Array) *gpu.Array
	// Collect, if not nil, is called when Work has been for a brick on each device. What it reads from them keeps none waiting.
	Collect func()
	// Retry says that Work may have arrays of its own on the first device. If it fails on a helper, by no fault of that
	// device, it is called again for that brick on the first, which then takes all the rest.
	Retry bool
	// Bytes is the device memory for each voxel that Work holds at most, plus that of its result once more.
	Bytes int

	Layers   int    // the length of an axis that results have before the brick's shape, or 0
	Into     *Store // takes the results in place of a new store
	InMemory bool   // a new store is in host memory whatever the place says

	// Often says that the pass will run many times on stores that its caller closes, so that pinning them pays.
	Often bool
}

// Run returns the store of a pass's results, or nil if it has none.
func (p Place) Run(ctx context.Context, pass Pass) (*Store, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if p.Whole {
		return pass.whole(), nil
	}
	bricks, team, err := p.plan(pass)
	if err != nil {
		return nil, err
	}
	for _, s := range pass.In {
		if s == nil {
			continue
		}
		if s.source != nil && (!s.readsDirectly(bricks) || p.keepsInMemory(s.Bytes())) {
			if err := p.spool(ctx, s, false); err != nil {
				return nil, err
			}
		}
		if err := s.use(); err != nil {
			return nil, err
		}
		defer s.RUnlock()
		p.pin(pass, s, bricks[0])
	}
	for _, d := range team {
		if s := raw.Stream(d); s != nil && p.Budget > 0 {
			defer s.Confine(p.Budget)()
		}
	}
	if pass.Label == "" {
		ctx = progress.With(ctx, nil)
	}
	line := pipeline{Place: p, Pass: pass, out: pass.Into}
	return line.run(ctx, bricks, team)
}

func (pass Pass) whole() *Store {
	in := make([]*gpu.Array, len(pass.In))
	for i, s := range pass.In {
		if s != nil {
			in[i] = s.Array()
			defer in[i].Free()
		}
	}
	n, _ := extent(pass.In[0].Shape)
	result := pass.Work(Brick{Box{Hi: n}, Box{Hi: n}}, in)
	if pass.Collect != nil {
		pass.Collect()
	}
	if result == nil {
		return nil
	}
	defer result.Free()
	return &Store{result.DType(), pass.In[0].Shape, pass.Layers, &backing{array: result.Compute().Reshape(result.Len())}}
}

// plan returns the bricks of a pass, and the devices that take them in turn.
func (p Place) plan(pass Pass) ([]Brick, []*gpu.Device, error) {
	n, rest := extent(pass.In[0].Shape)
	each := pass.Bytes * rest
	for _, s := range pass.In {
		if s != nil {
			each += 2 * s.voxelBytes()
		}
	}
	room, halo := p.room(), min(pass.Halo, slices.Max(n[:]))
	if least := smallest(n, halo) * each; room < least {
		return nil, nil, fmt.Errorf("a brick with a halo of %d needs %s, and the budget and the device leave %s for bricks",
			pass.Halo, numeric.ByteSize(least), numeric.ByteSize(room))
	}
	bricks := plan(n, halo, room/each)
	return bricks, p.team(len(bricks), product(bricks[0].Outer.Size())*each), nil
}

// Count returns the number of bricks in a pass, and of the devices that share them.
func (p Place) Count(pass Pass) (bricks, devices int, err error) {
	all, team, err := p.plan(pass)
	return len(all), len(team), err
}

// pin lets a GPU copy a store in host memory by itself, if bricks are made of whole rows, and so of long runs.
func (p Place) pin(pass Pass, s *Store, b Brick) {
	n, _ := extent(s.Shape)
	if stream := raw.Stream(p.Device); stream != nil && pass.Often && s.array != nil && s.unpin == nil && b.Outer.Size()[2] == n[2] {
		if _, total := memory.Host(); s.Bytes() < total/4 {
			s.unpin = stream.Pin(raw.Bytes(s.array), len(p.Devices()) > 1)
		}
	}
}

// readsDirectly reports whether the bricks are slabs of the store's source, in order.
func (s *Store) readsDirectly(bricks []Brick) bool {
	b := bricks[0]
	return b.Outer == b.Core && slices.Equal(s.shapeOf(b.Outer)[1:], s.Shape[1:]) && s.source.Shape()[0] == s.Shape[0]
}
