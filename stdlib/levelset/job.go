package levelset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A job is one call of Segment. All its work is passes over bricks, of which there is just one if the volume fits.
type job struct {
	model
	ctx   context.Context //nolint:containedctx // a job lasts for one call
	o     *Options
	place brick.Place
	watch *stopwatch

	geometry   volume.Geometry
	shape      []int
	spacing    [3]float64
	data, mask *brick.Store // the mask may be nil
	given      *brick.Store // the user's labels, or nil
	inside     int          // the voxels in the mask
	window     window
	levelEach  bool // each class is one level of the image
	spare      int  // classes that were asked for, and that there are no values for
	owned      []*brick.Store
}

// must and failf carry an error out of a job's depths as array operations do, to raw.Catch.
func must[T any](value T, err error) T {
	if err != nil {
		failf("%w", err)
	}
	return value
}

func failf(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	panic(&gpu.Error{Message: "levelset: " + strings.TrimPrefix(err.Error(), "levelset: "), Cause: errors.Unwrap(err)})
}

// own has a store closed at the end of the job, unless that is done sooner.
func (j *job) own(s *brick.Store) *brick.Store {
	j.owned = append(j.owned, s)
	return s
}

func (j *job) close() {
	for _, s := range j.owned {
		discard(s)
	}
}

// discard closes a store that only the job has seen, so that nothing is lost if that fails.
func discard(s *brick.Store) { _ = s.Close() }

// contents returns what a source holds, and for a stream where it works. It is nil for a nil source.
func (j *job) contents(source volume.Source) (*brick.Store, volume.Geometry, brick.Place) {
	switch s := source.(type) {
	case *volume.Volume:
		if s != nil && s.Data != nil {
			place := brick.Place{Device: s.Data.Device(), Peers: true}
			if place.Device == gpu.CPU() && j.o.Device == nil && len(j.o.Devices) == 0 && s.Data.Bytes() > 1<<28 && brick.TooLarge(gpu.Default(), s.Data.Bytes()) {
				place.Device = gpu.Default()
			}
			return j.own(brick.OfArray(s.Data.As(s.Data.DType()))), s.WithData(s.Data).Geometry, place
		}
	case *volume.Stream:
		if s != nil {
			return brick.StoreOf(s), s.Geometry, brick.PlaceOf(s)
		}
	}
	return nil, volume.Geometry{}, brick.Place{}
}

// open takes in the inputs, and decides whether to stream.
func (j *job) open(source volume.Source) {
	if j.data, j.geometry, j.place = j.contents(source); j.data == nil {
		failf("the volume is nil")
	}
	j.shape = j.data.Shape
	j.place = must(j.place.On(j.o.Device, j.o.Devices))
	j.place.Budget, j.place.Scratch = cmp.Or(j.o.Budget, j.place.Budget), cmp.Or(j.o.Scratch, j.place.Scratch)
	must(0, j.place.Check())
	j.checkGrey()
	n, spacing := extentOf(j.data.Type, j.shape, j.geometry.Spacing)
	if j.o.IgnoreSpacing {
		spacing = cubes
	}
	j.spacing, j.model = spacing, newModel(n, spacing, j.o)
	j.mask, j.given = j.beside("mask", j.o.Mask, source), j.beside("labels", j.o.Labels, source)
	if j.given != nil {
		j.countGiven()
		j.model = newModel(n, spacing, j.o)
	}

	fields, more := j.fieldBytes()
	each := max(fields*(1+more), startBytes) + 4 // the image, the mask, codes and labels
	inputs := []**brick.Store{&j.data, &j.mask, &j.given}
	for _, s := range inputs {
		if *s != nil && (*s).Device() != j.place.Device {
			each += (*s).Type.Size()
		}
	}
	j.place.Whole = j.place.Fits(each * j.voxels())
	for _, s := range inputs {
		if *s != nil {
			*s = j.bring(*s)
		}
	}
}

// bring returns a store in the shape of the model, and where the job's passes want it.
func (j *job) bring(s *brick.Store) *brick.Store {
	home := j.place
	if !home.Whole {
		if home.Device = gpu.CPU(); s.Device() == nil || s.Device() == home.Device {
			return s.Reshaped(j.n[:]...)
		}
	}
	return j.own(brick.OfArray(must(home.Load(j.ctx, s)))).Reshaped(j.n[:]...)
}

// beside returns the contents of an optional source that goes with the volume, on the volume's grid.
func (j *job) beside(name string, source, v volume.Source) *brick.Store {
	var aligned volume.Source
	var err error
	switch s := source.(type) {
	case *volume.Volume:
		if s != nil && s.Data != nil {
			err = gpu.Try(func() { s = s.AlignTo(v) })
			if aligned = s; err == nil {
				defer s.Data.Free()
			}
		}
	case *volume.Stream:
		if s != nil {
			aligned, err = s.AlignTo(j.ctx, v)
		}
	}
	if err != nil {
		failf("the %s cannot be laid on the volume: %w", name, err)
	}
	s, _, _ := j.contents(aligned)
	if s != nil && (!slices.Equal(long(s.Shape), long(j.shape)) || s.Type >= gpu.Complex64) {
		failf("want a real %s of the volume's shape %v, have %v %v", name, j.shape, s.Type, s.Shape)
	}
	return s
}

// checkGrey refuses colours and times, which would be smoothed as if they were places.
func (j *job) checkGrey() {
	const leastSide = 8 // of a photograph that is held as a bare array
	g, last := dense.Geometry(j.geometry), len(j.shape)-1
	bareColours := j.data.Type == gpu.Uint8 && last == 2 && !g.Placed() && (j.shape[2] == 3 || j.shape[2] == 4) && min(j.shape[0], j.shape[1]) > leastSide
	for axis, n := range j.shape {
		if n > 1 && (axis < len(g.Direction) && !g.InSpace(axis) || axis == last && bareColours) {
			failf("want one grey value at each place, but axis %d of the shape %v holds %d colours, channels or times; "+
				"pick one with v.Index(%[1]d, 0), or take their mean with v.WithData(v.Data.Mean(%[1]d))", axis, j.shape, n)
		}
	}
}

// long returns the axes that are not of length 1.
func long(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
}

// extentOf returns the planes, rows and columns of a shape that has at most three axes longer than 1, and their spacing.
func extentOf(t gpu.DType, shape []int, spacings []float64) (n [3]int, spacing [3]float64) {
	const longest = 1 << 28
	axes := long(shape)
	switch {
	case t >= gpu.Complex64:
		failf("want real intensities, have %v; use Abs", t)
	case slices.Contains(shape, 0):
		failf("the volume is empty: its shape is %v", shape)
	case len(axes) > 3:
		failf("want a 3D volume, have shape %v; pick one time or channel with Index", shape)
	case len(axes) > 0 && slices.Max(axes) > longest:
		failf("shape %v has an axis longer than %d", shape, longest)
	}
	n, spacing = [3]int{1, 1, 1}, cubes
	to := 3 - len(axes)
	for axis, length := range shape {
		if length == 1 {
			continue
		}
		if n[to] = length; axis < len(spacings) {
			spacing[to] = math.Abs(spacings[axis])
		}
		if !(spacing[to] > 0) || math.IsInf(spacing[to], 0) {
			failf("want a positive spacing, have %v", spacings)
		}
		to++
	}
	if min(n[1], 3*cudaTile[1])*n[2] > 1<<32 { // the kernels' offsets within a few tiles have 32 bits
		failf("shape %v has more than 2³² voxels in %d rows", shape, 3*cudaTile[1])
	}
	return n, spacing
}

// startBytes is the most device memory for each voxel that a pass outside the iterations holds.
const startBytes = 24

// A part is one brick of a pass.
type part struct {
	model
	k  kernels
	in []*gpu.Array
}

func (j *job) work(f func(p part) *gpu.Array) func(brick.Brick, []*gpu.Array) *gpu.Array {
	return func(b brick.Brick, in []*gpu.Array) *gpu.Array {
		m := j.within(b)
		return f(part{m, kernelsFor(in[0].Device(), m), in})
	}
}

// run returns the result of a pass, which the job owns.
func (j *job) run(pass brick.Pass) *brick.Store { return j.own(must(j.place.Run(j.ctx, pass))) }

// mapped returns what f makes of some stores, when it looks no farther than the halo.
func (j *job) mapped(halo int, f func(p part) *gpu.Array, in ...*brick.Store) *brick.Store {
	return j.run(brick.Pass{In: in, Halo: halo, Bytes: startBytes, Work: j.work(f)})
}

// each calls f with parts that cover some stores once.
func (j *job) each(f func(p part), in ...*brick.Store) {
	j.mapped(0, func(p part) *gpu.Array { f(p); return nil }, in...)
}

// parts returns the values that f makes of some stores, to reduce.
func (j *job) parts(f func(p part) *gpu.Array, in ...*brick.Store) brick.Parts {
	return func(visit func(*gpu.Array)) error {
		j.each(func(p part) {
			a := f(p)
			defer a.Free()
			visit(a)
		}, in...)
		return nil
	}
}

// masked returns a, or fill where a mask that is not nil is 0.
func masked(a, mask *gpu.Array, fill float64) *gpu.Array {
	if mask == nil {
		return a.As(a.DType())
	}
	filler := a.Device().Full(a.DType(), fill)
	defer filler.Free()
	return gpu.Where(mask, a, filler)
}

// chain applies steps in turn and frees what they make on the way.
func chain(a *gpu.Array, steps ...func(*gpu.Array) *gpu.Array) *gpu.Array {
	for i, step := range steps {
		next := step(a)
		if i > 0 {
			a.Free()
		}
		a = next
	}
	return a
}

func as(t gpu.DType) func(*gpu.Array) *gpu.Array {
	return func(a *gpu.Array) *gpu.Array { return a.As(t) }
}

// noClass is the code of a voxel outside the mask, where totals are taken.
const noClass = 255

// totalsOf returns the totals of a part's values within a mask.
func (p part) totalsOf(values, codes, mask *gpu.Array, coarse float64) *totals {
	counted := masked(codes, mask, noClass)
	defer counted.Free()
	t := p.k.totals(values, counted, coarse)
	return &t
}

// imageTotals returns the totals of the image by code.
func (j *job) imageTotals(image, codes *brick.Store) (t totals) {
	j.each(func(p part) { t.add(p.totalsOf(p.in[0], p.in[1], p.in[2], 0)) }, image, codes, j.mask)
	return t
}
