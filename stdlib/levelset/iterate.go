package levelset

import (
	"cmp"
	"context"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
)

// A course is the fields through their iterations, held whole on the device or streamed.
type course interface {
	iterate()
	changed() history // waits for the device
	// finish returns the fields, and frees the rest. It may be called twice.
	finish() *brick.Store
}

// worthPinning is the number of iterations from which a streamed run gains by pinning its fields in host memory.
const worthPinning = 4

// begin returns a course from the first codes, the number of its bricks, and that of the devices which share them.
func (j *job) begin(image, codes *brick.Store) (_ course, bricks, devices int) {
	defer discard(codes)
	t := newTally(j.imageTotals(image, codes))
	if j.place.Whole {
		first, mask := codes.Array(), (*gpu.Array)(nil)
		defer first.Free()
		if j.mask != nil {
			mask = j.mask.Array()
		}
		c := &wholeCourse{j, evolve(j.model, firstFields(j.model, first), image.Array(), mask, t, j.watch)}
		c.settle()
		return c, 1, 1
	}
	fields, more := j.fieldBytes()
	c := &streamedCourse{job: j, tally: t}
	phi := j.run(brick.Pass{In: []*brick.Store{codes}, Halo: band, Bytes: 3 * fields, Layers: j.fieldCount, Work: j.work(func(p part) *gpu.Array {
		e := evolve(p.model, firstFields(p.model, p.in[0]), nil, nil, tally{}, nil)
		defer e.free()
		e.settle()
		return e.fields()
	})})
	c.pass = brick.Pass{
		In: []*brick.Store{phi, image, j.mask}, Halo: j.halo(), Bytes: (more+1)*fields + 1, Layers: j.fieldCount, Work: j.work(c.advance),
		Collect: c.collect, Often: j.o.Iterations == 0 || j.o.Iterations >= worthPinning,
	}
	bricks, devices, err := j.place.Count(c.pass)
	return must(c, err), bricks, devices
}

type wholeCourse struct {
	job *job
	*evolution
}

func (c *wholeCourse) changed() history { return c.k.read().changed }

func (c *wholeCourse) finish() (phi *brick.Store) {
	if c.evolution != nil {
		phi = c.job.own(brick.OfLayers(c.fields()))
		c.free()
		c.image.Free()
		c.mask.Free()
		c.evolution = nil
	}
	return phi
}

// A streamedCourse moves every brick by the means of the whole volume, from one store to another.
type streamedCourse struct {
	*job
	pass   brick.Pass
	tally  tally
	moving []*evolution // one for each device, whose tally has yet to be read
}

func (c *streamedCourse) changed() history { return c.tally.changed }

func (c *streamedCourse) finish() *brick.Store {
	c.freeMoving()
	discard(c.pass.Into)
	return c.pass.In[0]
}

func (c *streamedCourse) iterate() {
	c.tally.turn()
	c.pass.In[0], c.pass.Into = c.run(c.pass), c.pass.In[0]
}

func (c *streamedCourse) advance(p part) *gpu.Array {
	c.watch.turnTo(p.in[0].Device())
	c.watch.lap(copyStage)
	// The brick is this pass's own copy, so the evolution may write to it.
	e := evolve(p.model, p.in[0].As(gpu.Float32), p.in[1], p.in[2], tally{means: c.tally.means}, c.watch)
	c.moving = append(c.moving, e)
	e.iterate()
	return e.fields()
}

// collect reads the tallies. That waits for each device, and so is left until all have their work.
func (c *streamedCourse) collect() {
	defer c.freeMoving()
	for _, e := range c.moving {
		moved := e.k.read()
		c.tally.add(&moved.totals)
		c.tally.changed[0] += moved.changed[0]
	}
}

func (c *streamedCourse) freeMoving() {
	for _, e := range c.moving {
		e.free()
	}
	c.moving = nil
}

// quietIterations is how many in a row must change less than the tolerance.
const quietIterations = 5

// iterate runs a course to its end, and returns the share of the voxels that changed class last.
func (j *job) iterate(c course, r *Result) (moving float64) {
	o := j.o
	limit, mayStop := cmp.Or(o.Iterations, o.MaxIterations, defaultIterations), o.mayStop()
	task := progress.Start(j.ctx, "level set", "iterations", limit)
	defer task.Finish()
	for earliest := quietIterations; r.Iterations < limit && (!r.Converged || !mayStop); {
		must(0, context.Cause(j.ctx))
		c.iterate()
		r.Iterations++
		// Reading the counts waits for the device. That is done when the run may end, and else only often enough to keep
		// progress true and an interrupt prompt.
		const unwatchedVoxels = 1 << 28
		if mayStop && r.Iterations == earliest || r.Iterations == limit || r.Iterations%max(1, min(16, unwatchedVoxels/j.voxels())) == 0 {
			changed, quiet := c.changed(), 0
			share := func(ago int) float64 { return float64(changed[ago]) / float64(j.inside) }
			for quiet < min(quietIterations, r.Iterations) && share(quiet) < cmp.Or(o.Tolerance, defaultTolerance) {
				quiet++
			}
			moving, r.Converged, earliest = share(0), quiet == quietIterations, r.Iterations+quietIterations-quiet
		}
		task.Set(r.Iterations)
	}
	return moving
}

func (o *Options) mayStop() bool { return o.Iterations == 0 && (o.Preset == Tuned || o.Tolerance > 0) }
