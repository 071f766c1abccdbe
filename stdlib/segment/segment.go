// Package segment finds organs and other objects in a scan or a picture from a few marked voxels.
package segment

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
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
// A seed outside the scan, or two labels on one voxel, is an error. With no seed but the background's, all is background.
func FromSeeds(ctx context.Context, scan any, seeds Seeds) (*Result, error) {
	s, err := New(scan)
	if err != nil {
		return nil, err
	}
	defer s.Free()
	return s.Update(ctx, seeds)
}

// A Segmenter segments one scan again and again as its seeds change, and keeps the work that a change leaves true.
// Goroutines may share one, and then take turns.
type Segmenter struct {
	mutex sync.Mutex
	scan  *volume.Volume
}

// New returns a Segmenter for a scan, as [FromSeeds] takes it.
func New(scan any) (_ *Segmenter, err error) {
	defer raw.Catch(&err)
	return &Segmenter{scan: space.Grey("segment: the scan", scan, true)}, nil
}

// Free gives back the memory now, as the collector would later. Results stay valid.
func (s *Segmenter) Free() { s.scan.Data.Free() }

// Update returns the labels for the seeds, which are all that there are now, not only the new ones.
// They are exactly those of [FromSeeds], whatever was asked before. After an error the Segmenter is still good.
func (s *Segmenter) Update(ctx context.Context, seeds Seeds) (_ *Result, err error) {
	defer raw.Catch(&err)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	shape, d := s.scan.Data.Shape(), s.scan.Data.Device()
	if seeds, err = seeds.checked(shape); err != nil {
		return nil, err
	}
	n, a, t := space.Three(shape, 1), s.scan.Data.As(gpu.Float32), gpu.Uint8
	if slices.Max(append(seeds.Labels(), 0)) > 255 {
		t = gpu.Uint16
	}
	labels, scale := d.Zeros(t, shape...), 0.15*a.Std().Item()+1e-9
	for _, label := range seeds.Labels() {
		hard, sum, count := make([]int8, a.Len()), 0.0, 0.0
		for _, seed := range seeds {
			i := (seed.Z*n[1]+seed.Y)*n[2] + seed.X
			if hard[i] = -1; seed.Label == label {
				hard[i], sum, count = 1, sum+a.Reshape(-1).At(i), count+1
			}
		}
		marks := d.FromSlice(hard, shape...)
		g := graphcut.Grid{Terminals: a.Sub(sum / count).Abs().Div(-scale).Add(1), Object: marks.Greater(0), Background: marks.Less(0)}
		for range shape {
			g.Links = append(g.Links, d.Full(gpu.Float32, 0.1))
		}
		cut, err := graphcut.Cut(ctx, g, graphcut.Options{})
		if err != nil {
			return nil, err
		}
		labels = gpu.Where(cut.Object, label, labels).As(t)
	}
	return &Result{s.scan.WithData(labels.Compute())}, nil
}
