package movie

import (
	"context"
	"sync"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
)

// PlayAtOnce is [PlayEach] for frames that are slow to get: it gets one on each core.
func PlayAtOnce(ctx context.Context, count int, frame func(int) (Frame, error), visit func(Frame) error) error {
	type slot struct {
		ready   sync.WaitGroup
		frame   Frame
		err     error
		failure any
	}
	slots, started := make([]slot, parallel.Workers()+1), 0
	defer func() {
		for i := range slots {
			slots[i].ready.Wait()
		}
	}()
	return PlayEach(ctx, count, func(i int) (Frame, error) {
		for ; started < min(count, i+len(slots)); started++ {
			s, index := &slots[started%len(slots)], started
			s.ready.Go(func() {
				defer func() { s.failure = recover() }()
				s.frame, s.err = frame(index)
			})
		}
		s := &slots[i%len(slots)]
		if s.ready.Wait(); s.failure != nil {
			panic(s.failure)
		}
		return s.frame, s.err
	}, visit)
}

// Decoding pauses when so much waits for the visitor of PlayAhead.
const (
	aheadBytes  = 64 << 20
	aheadFrames = 64
)

// PlayAhead decodes a clip while visit works. Each call gets all the frames that are ready, so a slow source is answered
// frame by frame and a fast one in batches. The frames are recycled when visit returns.
func (c *Clip) PlayAhead(ctx context.Context, visit func([]Frame) error) error {
	var (
		lock    sync.Mutex
		changed = sync.NewCond(&lock)
		decoder sync.WaitGroup

		waiting []Frame
		bytes   int
		ended   bool
		ending  error
		failure any
	)
	change := func(ready func() bool, apply func()) {
		lock.Lock()
		defer lock.Unlock()
		for ready != nil && !ready() {
			changed.Wait()
		}
		apply()
		changed.Broadcast()
	}
	playing, stop := context.WithCancel(ctx)
	defer decoder.Wait()
	defer change(nil, stop)
	decoder.Go(func() {
		defer func() {
			failure = recover()
			change(nil, func() { ended = true })
		}()
		hasRoom := func() bool { return bytes < aheadBytes && len(waiting) < aheadFrames || playing.Err() != nil }
		ending = c.Play(playing, func(f Frame) error {
			change(hasRoom, func() { waiting, bytes = append(waiting, f), bytes+len(f.RGB)*numeric.Bit(!f.Shared) })
			return playing.Err()
		})
	})
	for ctx.Err() == nil {
		var frames []Frame
		change(func() bool { return ended || waiting != nil }, func() { frames, waiting, bytes = waiting, nil, 0 })
		if frames == nil && failure != nil {
			panic(failure)
		} else if frames == nil {
			return ending
		}
		if err := visit(frames); err != nil {
			return err
		}
		for _, f := range frames {
			f.Recycle()
		}
	}
	return ctx.Err()
}
