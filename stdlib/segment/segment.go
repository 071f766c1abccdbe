package segment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/space"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A Result is the labels that some seeds give.
type Result struct {
	// Labels has the scan's grid and device. It is uint8, or uint16 if a label is above 255. Each seed has its own label.
	Labels *volume.Volume
}

// String returns a summary on one line.
func (r *Result) String() string {
	return fmt.Sprintf("%d labelled voxels in a %v", r.Labels.Data.CountNonzero(), r.Labels)
}

// FromSeeds returns the label of each voxel of a scan, which is a *volume.Volume or a *gpu.Array with two or three axes.
//
// The colours of a picture from volume.Read are averaged. NaN and infinity count as the lowest value. A seed outside the
// scan, or two labels on one voxel, is an error. With no seed but the background's, all is background.
func FromSeeds(ctx context.Context, scan any, seeds Seeds) (*Result, error) {
	s, err := New(scan)
	if err != nil {
		return nil, err
	}
	defer s.Free()
	return s.Update(ctx, seeds)
}

// A Segmenter segments one scan again and again as its seeds change, and keeps the work that a change leaves true: the
// smoothed scan, and the distances from the other labels. It also keeps the answer before the last, for an undo.
// Goroutines may share one, and then take turns.
type Segmenter struct {
	mutex     sync.Mutex
	scan      *volume.Volume
	shape     [3]int
	spacing   [3]float64
	low, high float64
	kept      memo
}

// New returns a Segmenter for a scan, as [FromSeeds] takes it.
func New(scan any) (_ *Segmenter, err error) {
	defer raw.Catch(&err)
	v := space.Grey("segment: the scan", scan, true)
	s := &Segmenter{scan: v, shape: space.Three(v.Data.Shape(), 1), spacing: space.Three(v.Spacing, 1)}
	s.low, s.high = space.Levels(v.Data.Compute())
	return s, nil
}

// Free gives back the memory now, as the collector would later. Results stay valid.
func (s *Segmenter) Free() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.scan != nil {
		s.scan.Data.Free()
	}
	s.kept.forget(math.MaxInt)
	s.scan = nil
}

// Update returns the labels for the seeds, which are all that there are now, not only the new ones.
// They are exactly those of [FromSeeds], whatever was asked before. After an error the Segmenter is still good.
func (s *Segmenter) Update(ctx context.Context, seeds Seeds) (_ *Result, err error) {
	defer raw.Catch(&err)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.scan == nil {
		return nil, errors.New("segment: the Segmenter was freed, or is not from New")
	}
	if seeds, err = seeds.checked(s.scan.Data.Shape()); err != nil {
		return nil, err
	}
	s.kept.round++
	defer s.kept.forget(s.kept.round - 1)
	d, all, t := s.scan.Data.Device(), seeds.Labels(), gpu.Uint8
	if len(all) > 0 && slices.Max(all) > math.MaxUint8 {
		t = gpu.Uint16
	}
	task := progress.Start(ctx, "segmentation", "labels", len(all))
	defer task.Finish()
	labels, best := d.Zeros(t, s.shape[:]...), d.Zeros(gpu.Float32, s.shape[:]...)
	defer func() { raw.Free(labels, best) }()
	for i, label := range all {
		r, err := s.find(ctx, label, seeds)
		if err != nil {
			return nil, err
		}
		// Where labels overlap, the voxel goes to the one that it is deepest in.
		var temp raw.Scope
		field := temp.Borrow(r.field).Do(func(a *gpu.Array) *gpu.Array { return a.PadWith(0, r.margins(s.shape)...) })
		labels = raw.Then(labels, field.Greater(best).Choose(label, labels).Out())
		if i < len(all)-1 {
			best = raw.Then(best, field.Maximum(best).Out())
		}
		temp.Free()
		task.Set(i + 1)
	}
	return &Result{s.scan.WithData(s.stamped(labels, seeds))}, nil
}

// stamped returns the labels in the scan's shape, with each seed's own at its voxel.
func (s *Segmenter) stamped(labels *gpu.Array, seeds Seeds) *gpu.Array {
	var temp raw.Scope
	defer temp.Free()
	flat, places, values := temp.Borrow(labels).Reshape(-1), make([]int, len(seeds)), make([]int, len(seeds))
	for i, seed := range seeds {
		places[i], values[i] = (seed.Z*s.shape[1]+seed.Y)*s.shape[2]+seed.X, seed.Label
	}
	if len(seeds) > 0 {
		flat = temp.Term(flat.A.With(values, places))
	}
	return flat.Reshape(s.scan.Data.Shape()...).Out()
}

// find returns a label's region, from the narrowest window that holds it.
func (s *Segmenter) find(ctx context.Context, label int, seeds Seeds) (*region, error) {
	var found *growth
	var within *view
	for _, w := range s.windows(boxOf(seeds, label)) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		v := recall(&s.kept, w, func() *view { return s.look(w) })
		g := s.grow(v, label, v.marksOf(seeds))
		// A coarse window may lose a small object, which a finer one has seen all of.
		if found != nil && !found.cut && g.voxels < fewVoxels {
			if found.openness < noBorder {
				break
			}
			continue
		}
		if found != nil && found.outdoes(g, float64(product(w.cell))/float64(product(within.cell))) {
			break
		}
		if found, within = g, v; !g.cut && g.openness < mostOpenness {
			break
		}
	}
	type key struct {
		window
		label int
		marks digest
	}
	marks := within.marksOf(seeds)
	return recall(&s.kept, key{within.window, label, marks.digest()}, func() *region { return s.fit(within, found, label, marks) }), nil
}
