package levelset

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// Segment returns the classes of a volume, a 2D image or a stream.
//
// Held whole, the work needs about 8 bytes a voxel for each field, and there are ceil(log2(Classes)) fields; Cubic needs
// twice that. What does not fit the device or the budget is streamed, through all the GPUs that it is given,
// with the same result to the bit.
// A volume that is constant, holds NaN or infinity, or has several colours or times, is an error.
func Segment(ctx context.Context, v volume.Source, o Options) (_ *Result, err error) {
	defer raw.Catch(&err)
	must(0, cmp.Or(o.check(), context.Cause(ctx)))
	if cuts := o.cuts(); len(cuts) > 0 {
		o.Classes = len(cuts) + 1
	}
	j, r := &job{ctx: ctx, o: &o}, &Result{}
	defer j.close()
	j.open(v)
	if s := raw.Stream(j.place.Device); s != nil && j.place.Budget > 0 {
		defer s.Confine(j.place.Budget)()
	}
	if o.TimeStages {
		j.watch = newStopwatch(j.place.Device)
	}

	image := j.quantise()
	j.limitClasses(image)
	c, bricks, devices := j.begin(image, j.firstCodes(image))
	defer c.finish()
	j.watch.lap(startStage)
	r.Bricks, r.Devices = bricks, devices
	moving := j.iterate(c, r)
	j.watch.lap(copyStage)
	phi := c.finish()
	discard(image)
	_, inMemory := v.(*volume.Volume)
	j.label(r, phi, inMemory)
	j.watch.lap(labelStage)
	r.Stages = j.watch.stages()
	j.warn(r, moving)
	return r, nil
}

// label fills in the labels, their means and their counts.
func (j *job) label(r *Result, phi *brick.Store, inMemory bool) {
	var t totals
	codes := j.mapped(0, func(p part) *gpu.Array {
		codes, values := codesOf(p.in[2]), j.window.values(p.in[0])
		defer codes.Free()
		defer values.Free()
		t.add(p.totalsOf(values, codes, p.in[1], j.window.coarse(j.inside)))
		return masked(codes, p.in[1], noClass)
	}, j.data, j.mask, phi)
	discard(phi)
	if j.mask != nil {
		r.Means, r.Counts = []float64{math.NaN()}, []int{j.voxels() - j.inside}
	}
	var table [256]uint8
	for _, code := range t.ranked() {
		table[code] = uint8(len(r.Means))
		r.Means, r.Counts = append(r.Means, j.window.offset+j.window.unit*t.mean(code)), append(r.Counts, t.counts[code])
	}
	labels := must(j.place.Run(j.ctx, brick.Pass{
		In: []*brick.Store{codes}, Bytes: 2, InMemory: inMemory,
		Work: j.work(func(p part) *gpu.Array { return p.k.lookUp(p.in[0], &table) }),
	})).Reshaped(j.shape...)
	if data := labels.Array(); data != nil {
		r.Labels = (&volume.Volume{Data: data, Geometry: j.geometry}).WithData(data)
	}
	if j.place.Whole && inMemory {
		discard(labels)
		return
	}
	if j.place.Whole {
		defer discard(labels)
		labels, j.place.Whole = brick.OfArray(r.Labels.Data.To(gpu.CPU())), false
	}
	r.LabelStream = brick.Attach(&volume.Stream{Geometry: j.geometry}, labels, j.place)
}

func (j *job) warn(r *Result, moving float64) {
	if found := len(r.Means) - int(bit(j.mask != nil)); found < j.classes+j.spare {
		r.Warnings = append(r.Warnings, fmt.Sprintf("only %d of the %d classes hold any voxels", found, j.classes+j.spare))
	}
	// A real scan has so much border that a few voxels flicker for ever, which is not worth a warning.
	if j.o.mayStop() && moving > 10*cmp.Or(j.o.Tolerance, defaultTolerance) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%.2g%% of the voxels still changed class in iteration %d; raise MaxIterations", 100*moving, r.Iterations))
	}
}
