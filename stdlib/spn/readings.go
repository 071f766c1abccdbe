package spn

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
	"github.com/gopherscope/gopherscope/stdlib/table"
)

// A Reading is the exitance that was measured at a point of the skin.
type Reading struct {
	At         [3]float64
	Value      float64 // in 1/mm² times any unit of power
	Wavelength float64 // that of a Band, or 0 if there are none
	Source     int     // for fluorescence, the place in the options' Sources of the one that shone
}

// ReadReadings returns the readings in a CSV file with the columns x, y, z and value, and perhaps wavelength and source.
//
// Columns may come in any order and letter case; four with no header are taken in that order. Places are in mm, unless
// their header gives cm or m in brackets. A row whose value is empty or NaN is left out.
func ReadReadings(path string) ([]Reading, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	readings, err := readingsIn(t)
	if err != nil {
		return nil, fmt.Errorf("cannot read readings from %s: %w", path, err)
	}
	return readings, nil
}

func readingsIn(t *table.Table) (readings []Reading, err error) {
	columns, err := columnsOf(t, "x", "y", "z", "value")
	if err != nil {
		return nil, err
	}
	wavelengths, err := optional(t, "wavelength", t.Floats)
	sources, failed := optional(t, "source", t.Ints)
	var units [3]float64
	for axis, name := range [3]string{"x", "y", "z"} {
		err = cmp.Or(err, failed)
		units[axis], failed = unitOf(t, name, "mm, cm or m")
	}
	if err = cmp.Or(err, failed); err != nil {
		return nil, err
	}
	for i, value := range columns[3] {
		if at := [3]float64{units[0] * columns[0][i], units[1] * columns[1][i], units[2] * columns[2][i]}; !math.IsNaN(value) {
			readings = append(readings, Reading{at, value, wavelengths[i], sources[i]})
		}
	}
	return readings, nil
}

// onTheSkin returns a probe for each reading, or says what is wrong with them.
func (b *body) onTheSkin(ctx context.Context, readings []Reading) ([]probe, error) {
	const fewest = 8
	if len(readings) < fewest {
		return nil, fmt.Errorf("there are %d readings, and at least %d are needed", len(readings), fewest)
	}
	span := 0.0
	for i, r := range readings {
		if !tetra.Finite(r.At) || !dense.Finite(r.Value) {
			return nil, fmt.Errorf("reading %d, counting from 0, is %g at %g; want finite numbers", i, r.Value, r.At)
		}
		span = max(span, tetra.Distance(r.At, readings[0].At))
	}
	if !slices.ContainsFunc(readings, func(r Reading) bool { return r.Value > 0 }) {
		return nil, errors.New("no reading is above 0")
	}
	probes := make([]probe, len(readings))
	const together = 1024
	for first := 0; first < len(readings); first += together {
		errs := make([]error, min(together, len(readings)-first))
		parallel.For(len(errs), 16, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				probes[first+i], errs[i] = b.probe(Detector{At: readings[first+i].At})
			}
		})
		if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
			return nil, fmt.Errorf("reading %d, counting from 0, is at %.6g: %w; the mesh has %v%s", first+i, readings[first+i].At, errs[i], b.bounds, b.unitHint(readings))
		} else if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	if span < b.bounds.Size()/100 {
		return nil, fmt.Errorf("the readings all lie within %.2g mm of one place, on a mesh with %v: are they in other units of length?", span, b.bounds)
	}
	return probes, nil
}

// unitHint says so if some readings would lie on the skin in another unit of length.
func (b *body) unitHint(readings []Reading) string {
	for _, factor := range []float64{10, 1000, 0.1, 0.001} {
		fits := true
		for i := 0; i < len(readings) && fits; i += 1 + len(readings)/64 {
			_, err := b.probe(Detector{At: dense.Scale(readings[i].At, factor)})
			fits = err == nil
		}
		if fits {
			return fmt.Sprintf(". The readings seem to be in other units of length than the mesh: times %g, they lie on its skin", factor)
		}
	}
	return ""
}

// patchesOf groups places into at most so many patches, which are smaller where it is brighter. A camera has thousands of
// pixels, but light that has diffused holds only so much detail, and each patch costs a solve.
func patchesOf(places []tetra.Point, light []float64, most int) [][]int {
	const dimmest = 0.01
	brightest := slices.Max(light)
	type patch struct {
		members []int
		axis    int
		middle  float64
		urge    float64
	}
	measured := func(members []int) (p patch) {
		low, high, sum := places[members[0]], places[members[0]], 0.0
		for _, i := range members {
			for axis, x := range places[i] {
				low[axis], high[axis] = min(low[axis], x), max(high[axis], x)
			}
			sum += max(light[i], 0) / max(brightest, math.SmallestNonzeroFloat64)
		}
		sides := tetra.Sub(high, low)
		p.members, p.axis = members, slices.Index(sides[:], slices.Max(sides[:]))
		p.middle, p.urge = low[p.axis]+sides[p.axis]/2, sides[p.axis]*math.Sqrt(sum/float64(len(members))+dimmest)
		return p
	}
	patches := []patch{measured(dense.InOrder(len(places)))}
	for len(patches) < most {
		slices.SortStableFunc(patches, func(a, b patch) int { return cmp.Compare(b.urge, a.urge) })
		var halves [2][]int
		for _, i := range patches[0].members {
			side := numeric.Bit(places[i][patches[0].axis] > patches[0].middle)
			halves[side] = append(halves[side], i)
		}
		if halves[1] == nil {
			break
		}
		patches[0] = measured(halves[0])
		patches = append(patches, measured(halves[1]))
	}
	groups := make([][]int, len(patches))
	for i, p := range patches {
		groups[i] = p.members
	}
	return groups
}

// meanOf returns the probe that reads the mean of several.
func meanOf(probes []probe) (mean probe) {
	shares := map[int]float64{}
	for _, p := range probes {
		for i, node := range p.nodes {
			shares[node] += p.weights[i] / float64(len(probes))
		}
	}
	return probeOf(shares)
}
