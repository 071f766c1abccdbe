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
	"github.com/gopherscope/gopherscope/internal/output"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A pipeline goes in rounds. In each, every device works on one brick while it loads the next and stores the last.
//
// One goroutine queues the work of all, since a GPU runs what is queued by itself. So Work needs no locks, and what it adds
// up is added in one order however many devices there are.
type pipeline struct {
	Place
	Pass
	out     *Store
	task    *progress.Task
	done    int   // the bricks that Work has been through
	refusal error // why it failed on a helper, under Retry
}

// A lane is one device's part in a pipeline.
type lane struct {
	device              *gpu.Device
	up, down            *cuda.Stream // nil on the CPU
	next, current, last job
	failures            [2]error // of the load and of the store
}

// A job is a brick on its way through a device.
type job struct {
	Brick
	in     []*gpu.Array
	result *gpu.Array
}

func (j *job) free() {
	raw.Free(append(j.in, j.result)...)
	*j = job{}
}

func (l *pipeline) run(ctx context.Context, bricks []Brick, team []*gpu.Device) (_ *Store, err error) {
	l.task = progress.Start(ctx, l.Label, "bricks", len(bricks))
	defer l.task.Finish()
	finished := false
	defer func() {
		if !finished && l.out != l.Into {
			err = errors.Join(err, l.out.Close())
		}
	}()
	err = l.rounds(ctx, bricks, team)
	if refusal := l.refusal; err == nil && refusal != nil {
		l.refusal = nil
		if err = l.rounds(ctx, bricks[l.done:], team[:1]); err == nil {
			output.Warn(fmt.Sprintf("one GPU of %d finished the stream, since the function failed on another; "+
				"to use all, move each array that it captures or makes to the brick's device with To (%v)", len(team), refusal))
		}
	}
	if finished = err == nil; !finished {
		return nil, err
	}
	return l.out, nil
}

// rounds passes bricks through some devices, until all are stored, or all before a refusal.
func (l *pipeline) rounds(ctx context.Context, bricks []Brick, team []*gpu.Device) error {
	lanes := make([]*lane, len(team))
	for i, d := range team {
		if lanes[i] = (&lane{device: d}); raw.Stream(d) != nil {
			lanes[i].up, lanes[i].down = raw.Stream(d).Sides()
		}
	}
	var copies sync.WaitGroup
	defer func() {
		copies.Wait()
		for _, n := range lanes {
			n.next.free()
			n.current.free()
			n.last.free()
		}
	}()
	for busy := true; busy; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		busy = lanes[0].current.in != nil || len(bricks) > 0
		l.tidy()
		for _, n := range lanes {
			if len(bricks) > 0 {
				l.reserve(n, bricks[0])
				bricks = bricks[1:]
			}
		}
		for _, n := range lanes {
			n.device.Wait() // after which its last result is whole, and no queued work uses the memory that next was given
		}
		l.startCopies(&copies, lanes)
		err := l.work(ctx, lanes)
		copies.Wait()
		for _, n := range lanes {
			if err = cmp.Or(err, n.failures[0], n.failures[1]); err == nil && n.current.result != nil {
				err = l.accept(n)
			}
			if err != nil {
				return err
			}
			if l.refusal != nil {
				bricks = nil
				n.next.free()
			}
			raw.Free(append(n.current.in, n.last.result)...)
			n.next, n.current, n.last = job{}, n.next, job{Brick: n.current.Brick, result: n.current.result}
		}
		l.task.Set(l.done)
	}
	return nil
}

// reserve gives a lane the memory for its next brick.
func (l *pipeline) reserve(n *lane, b Brick) {
	n.next = job{Brick: b, in: make([]*gpu.Array, len(l.In))}
	for k, s := range l.In {
		if s != nil {
			n.next.in[k] = raw.Empty(n.device, s.Type, s.shapeOf(b.Outer)...)
		}
	}
}

// startCopies has all lanes load and store at once, but for a source, which is read in order and by one at a time.
func (l *pipeline) startCopies(copies *sync.WaitGroup, lanes []*lane) {
	together := 1
	if slices.ContainsFunc(l.In, func(s *Store) bool { return s != nil && s.source != nil }) {
		together = len(lanes)
	}
	for group := range slices.Chunk(lanes, together) {
		copies.Go(func() {
			for _, n := range group {
				for k, a := range n.next.in {
					if a != nil && n.failures[0] == nil {
						n.failures[0] = l.In[k].move(n.up, n.next.Brick, a, false)
					}
				}
			}
		})
	}
	for _, n := range lanes {
		if n.last.result != nil {
			copies.Go(func() { n.failures[1] = l.out.move(n.down, n.last.Brick, n.last.result, true) })
		}
	}
}

// work queues the work on each lane's current brick.
func (l *pipeline) work(ctx context.Context, lanes []*lane) error {
	for i, n := range lanes {
		if n.current.in == nil {
			break
		} else if i > 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		call := func() {
			if n.current.result = l.Work(n.current.Brick, n.current.in); n.current.result != nil {
				n.current.result.Compute()
			}
		}
		if i == 0 || !l.Retry {
			call()
		} else if err := gpu.Try(call); errors.As(err, new(cuda.Failure)) || err != nil && n.current.result != nil {
			return err
		} else if l.refusal = err; err != nil {
			break
		}
		l.done++
	}
	if l.Collect != nil {
		l.Collect()
	}
	return nil
}

// accept checks the result of a lane's current brick, and makes the store at the first.
func (l *pipeline) accept(n *lane) (err error) {
	b, result := n.current.Brick, n.current.result
	if l.out == nil {
		if l.out, err = l.newStore(result.DType(), l.In[0].Shape, l.Layers, l.InMemory); err != nil {
			return err
		}
		l.pin(l.Pass, l.out, b)
	}
	if want := l.out.shapeOf(b.Outer); !slices.Equal(result.Shape(), want) || result.DType() != l.out.Type || result.Device().Kind() != n.device.Kind() {
		return fmt.Errorf("want the function to return %v %v on %s for this brick, have %v %v on %s",
			l.out.Type, want, n.device.Kind(), result.DType(), result.Shape(), result.Device().Kind())
	}
	if result.Device() != n.device { // it was made of nothing but arrays on another GPU
		n.current.result = raw.Then(result, result.To(n.device))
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
