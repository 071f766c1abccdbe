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
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A Result is a segmentation.
type Result struct {
	// Labels has the input's geometry and device. Its uint8 classes are numbered from 0 by rising mean;
	// classes that ended empty are dropped.
	Labels *volume.Volume

	Means  []float64 // of each class, in the input's units, without the window's clipping
	Counts []int     // the voxels in each class

	Iterations int
	Converged  bool     // under 1 in 10,000 voxels changed class in each of the last 5 iterations
	Warnings   []string // what the user should know before trusting the labels
}

// String returns a summary on one line.
func (r *Result) String() string {
	means := make([]string, len(r.Means))
	for i, mean := range r.Means {
		means[i] = fmt.Sprintf("%.4g", mean)
	}
	state := "converged"
	if !r.Converged {
		state = "not converged"
	}
	return fmt.Sprintf("%d classes with means %s; %s after %d iterations", len(means), strings.Join(means, ", "), state, r.Iterations)
}

// Segment returns the classes of a volume or a 2D image, computed on the device that holds it.
//
// It needs about 8 bytes a voxel for each field, and there are ceil(log2(Classes)) fields; Cubic needs twice that.
// Lengths are in voxels, so uneven spacing gives a warning. A volume that is constant, or holds NaN or infinity, is an error.
func Segment(ctx context.Context, v *volume.Volume, o Options) (result *Result, err error) {
	defer raw.Catch(&err)
	if v == nil || v.Data == nil {
		return nil, errors.New("levelset: the volume is nil")
	}
	n, err := extentOf(v.Data)
	if err = cmp.Or(err, o.check(), ctx.Err()); err != nil {
		return nil, err
	}
	m := newModel(n, o)
	k := kernelsFor(v.Data.Device(), m)
	defer k.free()
	in, err := quantise(k, v.Data, o)
	if err != nil {
		return nil, err
	}
	defer in.free()

	e := start(k, m, in.image, o)
	defer e.free()
	result = &Result{}
	if result.Iterations, result.Converged, err = e.run(ctx, o); err != nil {
		return nil, err
	}
	labels := result.number(e, in)
	defer labels.Free()
	result.Labels = v.WithData(labels.Reshape(v.Data.Shape()...))
	result.warn(v, e, o)
	return result, nil
}

// extentOf returns the planes, rows and columns of an array that has at most three axes longer than 1.
func extentOf(data *gpu.Array) (n [3]int, err error) {
	const longest = 1 << 28
	long := slices.DeleteFunc(data.Shape(), func(length int) bool { return length == 1 })
	switch {
	case data.DType() >= gpu.Complex64:
		return n, fmt.Errorf("levelset: want real intensities, have %v; use Abs", data.DType())
	case data.Len() == 0:
		return n, fmt.Errorf("levelset: the volume is empty: its shape is %v", data.Shape())
	case len(long) > 3:
		return n, fmt.Errorf("levelset: want a 3D volume, have shape %v; pick one time or channel with Data.Index", data.Shape())
	case len(long) > 0 && slices.Max(long) > longest:
		return n, fmt.Errorf("levelset: shape %v has an axis longer than %d", data.Shape(), longest)
	}
	n = [3]int{1, 1, 1}
	copy(n[3-len(long):], long)
	return n, nil
}

// A run has converged when under quietShare of the voxels changed class in each of quietIterations in a row.
const (
	quietShare      = 1e-4
	quietIterations = 5
)

func (e *evolution) run(ctx context.Context, o Options) (iterations int, converged bool, err error) {
	limit, mayStop := cmp.Or(o.Iterations, defaultIterations), o.Iterations == 0 && o.Preset == Tuned
	task := progress.Start(ctx, "level set", "iterations", limit)
	defer task.Finish()
	for quiet := 0; iterations < limit && (!converged || !mayStop); {
		if ctx.Err() != nil {
			return 0, false, context.Cause(ctx)
		}
		e.iterate()
		iterations++
		// Reading the count waits for the device. Where it decides nothing, that is done only often enough to keep
		// progress true and an interrupt prompt.
		const unwatchedVoxels = 1 << 28
		if mayStop || iterations > limit-quietIterations || iterations%max(1, min(16, unwatchedVoxels/e.voxels())) == 0 {
			e.moving = float64(e.k.changed()) / float64(e.voxels())
			if quiet++; e.moving >= quietShare {
				quiet = 0
			}
			converged = quiet >= quietIterations
		} else {
			quiet = 0
		}
		task.Set(iterations)
	}
	return iterations, converged, nil
}

// number fills in the means and counts, and returns the labels.
func (r *Result) number(e *evolution, in *intensities) *gpu.Array {
	codes := raw.Empty(e.phi.Device(), gpu.Uint8, e.voxels())
	defer codes.Free()
	e.k.codes(codes, e.phi)
	t := e.k.totals(in.values, codes)
	var used []int
	for code, count := range t.counts {
		if count > 0 {
			used = append(used, code)
		}
	}
	slices.SortStableFunc(used, func(a, b int) int { return cmp.Compare(t.mean(a), t.mean(b)) })
	var table [256]uint8
	for label, code := range used {
		table[code] = uint8(label)
		r.Means, r.Counts = append(r.Means, in.offset+in.unit*t.mean(code)), append(r.Counts, t.counts[code])
	}
	return e.k.lookUp(codes, &table)
}

func (r *Result) warn(v *volume.Volume, e *evolution, o Options) {
	const unevenRatio = 1.1
	finest, coarsest := math.Inf(1), 0.0
	for axis, length := range v.Data.Shape() {
		if length > 1 && axis < len(v.Spacing) {
			finest, coarsest = min(finest, v.Spacing[axis]), max(coarsest, v.Spacing[axis])
		}
	}
	if coarsest > unevenRatio*finest {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"the spacing runs from %.3g to %.3g mm, but borders are smoothed as if voxels were cubes", finest, coarsest))
	}
	if len(r.Means) < e.classes {
		r.Warnings = append(r.Warnings, fmt.Sprintf("only %d of the %d classes hold any voxels", len(r.Means), e.classes))
	}
	// A real scan has so much border that a few voxels flicker for ever, which is not worth a warning.
	if e.moving > 10*quietShare && o.Iterations == 0 && o.Preset == Tuned {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%.2g%% of the voxels still changed class in iteration %d", 100*e.moving, r.Iterations))
	}
}
