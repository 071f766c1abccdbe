package volume

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/brick"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

func (s *Stream) parts(ctx context.Context) brick.Parts {
	return func(visit func(*gpu.Array)) error {
		_, err := s.run(ctx, freely, 0, nil, func(b Brick) *gpu.Array { visit(b.Data); return nil })
		return err
	}
}

// Statistics describe all the elements of a stream. All but Count are NaN if any element is.
type Statistics struct {
	Count            int
	Sum, Mean        float64
	Variance         float64 // it divides by Count
	Minimum, Maximum float64
}

// String returns the statistics on one line.
func (t Statistics) String() string {
	return fmt.Sprintf("%d values from %.6g to %.6g, with mean %.6g and variance %.6g", t.Count, t.Minimum, t.Maximum, t.Mean, t.Variance)
}

// Statistics returns the reductions of a real stream, from one pass in float64. For others, use [Stream.Each].
func (s *Stream) Statistics(ctx context.Context) (t Statistics, err error) {
	squares := 0.0 // of the differences from the mean
	parts := brick.Parts(func(visit func(*gpu.Array)) error {
		return s.parts(ctx)(func(a *gpu.Array) {
			wide := a.As(gpu.Float64)
			defer wide.Free()
			n, before, sum := float64(a.Len()), float64(t.Count), brick.Item(wide.Sum())
			shift := sum/n - t.Mean
			squares += n*brick.Item(wide.Variance()) + shift*before*n/(before+n)*shift
			t.Count, t.Sum = t.Count+a.Len(), t.Sum+sum
			t.Mean = t.Sum / float64(t.Count)
			visit(a)
		})
	})
	if t.Minimum, t.Maximum, err = parts.Range(); err != nil {
		return Statistics{}, err
	}
	t.Variance = squares / float64(t.Count)
	return t, nil
}

// Histogram returns the counts that gpu.Array's Histogram gives for the whole volume.
func (s *Stream) Histogram(ctx context.Context, bins int, low, high float64) ([]int, error) {
	return s.parts(ctx).Histogram(bins, low, high)
}

// Percentiles returns exactly what gpu.Array's Percentiles gives for the whole volume. It makes a few passes for each.
func (s *Stream) Percentiles(ctx context.Context, p ...float64) (_ []float64, err error) {
	defer raw.Catch(&err)
	if t := s.DType(); t >= gpu.Float32 {
		least, _, err := s.parts(ctx).Range()
		if err != nil {
			return nil, err
		}
		if math.IsNaN(least) {
			return slices.Repeat([]float64{least}, len(p)), nil
		}
	}
	return s.parts(ctx).Percentiles(s.DType(), brick.StoreOf(s).Len(), p...)
}
