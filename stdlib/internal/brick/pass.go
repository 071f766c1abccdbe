package brick

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/cuda"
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
	Work func(b Brick, in []*gpu.Array) *gpu.Array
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
	bricks, err := p.plan(pass)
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
	if s := raw.Stream(p.Device); s != nil && p.Budget > 0 {
		defer s.Confine(p.Budget)()
	}
	if pass.Label == "" {
		ctx = progress.With(ctx, nil)
	}
	line := pipeline{Place: p, Pass: pass, out: pass.Into}
	return line.run(ctx, bricks)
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
	if result == nil {
		return nil
	}
	defer result.Free()
	return &Store{result.DType(), pass.In[0].Shape, pass.Layers, &backing{array: result.Compute().Reshape(result.Len())}}
}

func (p Place) plan(pass Pass) ([]Brick, error) {
	n, rest := extent(pass.In[0].Shape)
	each := pass.Bytes * rest
	for _, s := range pass.In {
		if s != nil {
			each += 2 * s.voxelBytes()
		}
	}
	room, halo := p.room(), min(pass.Halo, slices.Max(n[:]))
	if least := smallest(n, halo) * each; room < least {
		return nil, fmt.Errorf("a brick with a halo of %d needs %s, and the budget and the device leave %s for bricks",
			pass.Halo, numeric.ByteSize(least), numeric.ByteSize(room))
	}
	return plan(n, halo, room/each), nil
}

// Count returns the number of bricks in a pass.
func (p Place) Count(pass Pass) (int, error) {
	bricks, err := p.plan(pass)
	return len(bricks), err
}

// pin lets a GPU copy a store in host memory by itself, if bricks are made of whole rows, and so of long runs.
func (p Place) pin(pass Pass, s *Store, b Brick) {
	n, _ := extent(s.Shape)
	if stream := raw.Stream(p.Device); stream != nil && pass.Often && s.array != nil && s.unpin == nil && b.Outer.Size()[2] == n[2] {
		if _, total := memory.Host(); s.Bytes() < total/4 {
			s.unpin = stream.Pin(raw.Bytes(s.array))
		}
	}
}

// readsDirectly reports whether the bricks are slabs of the store's source, in order.
func (s *Store) readsDirectly(bricks []Brick) bool {
	b := bricks[0]
	return b.Outer == b.Core && slices.Equal(s.shapeOf(b.Outer)[1:], s.Shape[1:]) && s.source.Shape()[0] == s.Shape[0]
}

// A pipeline works on one brick while it loads the next and stores the last.
type pipeline struct {
	Place
	Pass
	out *Store
}

func (l *pipeline) run(ctx context.Context, bricks []Brick) (_ *Store, err error) {
	task := progress.Start(ctx, l.Label, "bricks", len(bricks))
	defer task.Finish()
	var up, down *cuda.Stream
	if s := raw.Stream(l.Device); s != nil {
		up, down = s.Sides()
	}
	var (
		next, current []*gpu.Array
		result, last  *gpu.Array
		copies        sync.WaitGroup
		failures      [2]error
		finished      bool
	)
	defer func() {
		copies.Wait()
		raw.Free(slices.Concat(next, current, []*gpu.Array{result, last})...)
		if !finished && l.out != l.Into {
			err = errors.Join(err, l.out.Close())
		}
	}()
	for i := -1; i <= len(bricks); i++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if l.tidy(); i+1 < len(bricks) {
			next = make([]*gpu.Array, len(l.In))
			for k, s := range l.In {
				if s != nil {
					next[k] = raw.Empty(l.Device, s.Type, s.shapeOf(bricks[i+1].Outer)...)
				}
			}
		}
		// After this the last result is whole, and no queued work uses the memory that next was given.
		l.Device.Wait()
		if next != nil {
			copies.Go(func() { failures[0] = l.load(up, bricks[i+1], next) })
		}
		if last != nil {
			copies.Go(func() { failures[1] = l.out.move(down, bricks[i-1], last, true) })
		}
		if current != nil {
			if result = l.Work(bricks[i], current); result != nil {
				result.Compute()
			}
		}
		copies.Wait()
		if err = cmp.Or(failures[0], failures[1]); err == nil && result != nil {
			err = l.accept(bricks[i], result)
		}
		if err != nil {
			return nil, err
		}
		raw.Free(append(current, last)...)
		next, current, result, last = nil, next, nil, result
		task.Set(max(i, 0))
	}
	finished = true
	return l.out, nil
}

// accept checks a brick's result, and makes the store at the first.
func (l *pipeline) accept(b Brick, result *gpu.Array) (err error) {
	if l.out == nil {
		if l.out, err = l.newStore(result.DType(), l.In[0].Shape, l.Layers, l.InMemory); err != nil {
			return err
		}
		l.pin(l.Pass, l.out, b)
	}
	if want := l.out.shapeOf(b.Outer); !slices.Equal(result.Shape(), want) || result.DType() != l.out.Type || result.Device() != l.Device {
		return fmt.Errorf("want the function to return %v %v on %s for this brick, have %v %v on %s",
			l.out.Type, want, l.Device.Kind(), result.DType(), result.Shape(), result.Device().Kind())
	}
	return nil
}

func (l *pipeline) load(side *cuda.Stream, b Brick, arrays []*gpu.Array) error {
	for k, s := range l.In {
		if s == nil {
			continue
		}
		if err := s.move(side, b, arrays[k], false); err != nil {
			return err
		}
	}
	return nil
}

// move fills the array of a brick from the store, or writes its core there.
func (s *Store) move(side *cuda.Stream, b Brick, a *gpu.Array, write bool) (err error) {
	defer raw.Catch(&err)
	if s.source != nil {
		axis := max(3-len(s.Shape), 0)
		slab, err := s.planes(b.Outer.Lo[axis], b.Outer.Hi[axis])
		if err != nil {
			return err
		}
		defer slab.Free()
		s, b = OfArray(slab), Brick{Outer: Box{Hi: b.Outer.Size()}}
	}
	var first sync.Once
	each := func(part []byte, offset int) {
		s.eachRun(b, offset, len(part), write, func(from, to, at int) {
			if failure := s.copyRun(part[from:to], at, write); failure != nil {
				first.Do(func() { err = failure })
			}
		})
	}
	switch {
	case side == nil:
		inPieces(raw.Bytes(a), each)
	case s.unpin != nil:
		s.eachRun(b, 0, a.Bytes(), write, func(from, to, at int) {
			if host := raw.Bytes(s.array)[at:][:to-from]; write {
				side.DownloadPinned(host, raw.Buffer(a).At(from))
			} else {
				side.UploadPinned(raw.Buffer(a).At(from), host)
			}
		})
		side.Wait()
	case write:
		side.Scatter(raw.Buffer(a), a.Bytes(), each)
	default:
		side.Gather(raw.Buffer(a), a.Bytes(), each)
		side.Wait()
	}
	return err
}
