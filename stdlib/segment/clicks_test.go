package segment_test

import (
	"context"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/segment"
	"github.com/gopherscope/gopherscope/stdlib/sparse"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// diceAfter lets a user click so many times, each at the deepest point of what is wrong.
func diceAfter(scan *volume.Volume, truth *gpu.Array, clicks int, answer func(segment.Seeds) *gpu.Array) float64 {
	mask, n := truth.Less(0), truth.Shape()
	var seeds segment.Seeds
	for range clicks {
		depth := func(wrong *gpu.Array) *gpu.Array {
			return ndimage.Distance(wrong.PadWith(0, 1, 1, 1, 1, 1, 1), ndimage.DistanceOptions{Spacing: scan.Spacing})
		}
		i := int(depth(truth.Greater(mask)).Maximum(depth(mask.Greater(truth))).Reshape(-1).ArgMax().Item())
		z, y, x := i/(n[2]+2)/(n[1]+2)-1, i/(n[2]+2)%(n[1]+2)-1, i%(n[2]+2)-1
		seeds = seeds.Click(int(truth.At(z, y, x)), z, y, x)
		mask = answer(seeds)
	}
	return ndimage.Dice(mask, truth)
}

func TestTenClicksOnRealScans(t *testing.T) {
	for _, c := range []struct {
		scan, truth string
		labels      []int
	}{
		{"abdomen_ct_3mm.nii.gz", "abdomen_ct_3mm_labels.nii.gz", []int{1, 2, 3, 5}},
		{"breast_mr.nrrd", "breast_mr_label.nrrd", []int{1}},
		{"lung_ct_small.mha", "lung_ct_mask_fullres.mha", []int{1}},
	} {
		scan := must(volume.Read(testenv.Data(t, "volumes/"+c.scan)))
		truth, mean := must(volume.Read(testenv.Data(t, "volumes/"+c.truth))).ResampleOnto(scan, ndimage.Nearest), 0.0
		s := must(segment.New(scan))
		ours := func(seeds segment.Seeds) *gpu.Array { return must(s.Update(t.Context(), seeds)).Labels.Data }
		for _, label := range c.labels {
			mean += diceAfter(scan, truth.Data.Equal(label), 10, ours) / float64(len(c.labels))
		}
		if t.Logf("%s: %.3f", c.scan, mean); mean < 0.85 {
			t.Errorf("%s: the mean Dice is %.3f", c.scan, mean)
		}
	}
}

// A candidate is a method in its textbook form. It takes a smoothed scan, in units of the step that counts as an edge, and the two masks of seeds.
type candidate func(ctx context.Context, image, object, ground *gpu.Array) *gpu.Array

// likeness returns, for the next column, row and plane, a weight that falls with the step to there.
func likeness(image *gpu.Array) (weights []*gpu.Array) {
	for axis := 2; axis >= 0; axis-- {
		weights = append(weights, image.Roll(axis, -1).Sub(image).Pow(2).Div(-2).Exp().Add(1e-3))
	}
	return weights
}

func nearestSeed(_ context.Context, image, object, ground *gpu.Array) *gpu.Array {
	cost := gpu.Stack(0, image.Gradient(0, 1), image.Gradient(1, 1), image.Gradient(2, 1)).Pow(2).Sum(0).Add(1e-3)
	return ndimage.Geodesic(cost, object).Less(ndimage.Geodesic(cost, ground))
}

// cut is Boykov and Jolly's, with a term for the seeds' brightness, of which the parts that hold a seed are kept.
func cut(ctx context.Context, image, object, ground *gpu.Array) *gpu.Array {
	terminals := image.Sub(image.Among(object).Mean()).Pow(2).Div(-4).Add(1).Maximum(-1).Mul(0.3)
	found := must(graphcut.Cut(ctx, graphcut.Grid{Terminals: terminals, Links: likeness(image), Object: object, Background: ground}, graphcut.Options{}))
	return ndimage.Reconstruct(object, found.Object)
}

// walker is Grady's, with the seeds held by a heavy weight.
func walker(ctx context.Context, image, object, ground *gpu.Array) *gpu.Array {
	const held = 100
	n, index := image.Shape(), gpu.Arange(gpu.Int32, image.Len()).Reshape(image.Shape()...)
	rows, columns, values := index.Ints(), index.Ints(), object.Or(ground).Mul(held).Float64s()
	for k, weight := range likeness(image) {
		axis := 2 - k
		from, to := index.Slice(axis, 0, n[axis]-1).Ints(), index.Slice(axis, 1, n[axis]).Ints()
		for i, w := range weight.Slice(axis, 0, n[axis]-1).Float64s() {
			values[from[i]] += w
			values[to[i]] += w
			rows, columns, values = append(rows, from[i], to[i]), append(columns, to[i], from[i]), append(values, -w, -w)
		}
	}
	a := sparse.FromTriplets(image.Len(), image.Len(), rows, columns, values)
	return must(sparse.CG(ctx, a, object.As(gpu.Float64).Mul(held).Reshape(-1), sparse.Options{Tolerance: 1e-5})).X.Reshape(n...).Greater(0.5)
}

func balloon(ctx context.Context, image, object, ground *gpu.Array) *gpu.Array {
	start := ndimage.Dilate(object, ndimage.Ball(2, 2, 2))
	return must(levelset.Local(ctx, image, levelset.LocalOptions{Start: start, Balloon: 0.3})).Mask.Data.Greater(ground)
}

// Each candidate is tried with a few settings.
func TestTheMethodBeatsEachCandidateAlone(t *testing.T) {
	testenv.Long(t)
	scan := must(volume.Read(testenv.Data(t, "volumes/abdomen_ct_3mm.nii.gz")))
	truth := must(volume.Read(testenv.Data(t, "volumes/abdomen_ct_3mm_labels.nii.gz"))).Data
	score := func(answer func(segment.Seeds) *gpu.Array) (mean float64) {
		for _, organ := range []int{1, 2, 3, 5} {
			mean += diceAfter(scan, truth.Equal(organ), 10, answer) / 4
		}
		return mean
	}
	ours := score(func(seeds segment.Seeds) *gpu.Array {
		return must(segment.FromSeeds(t.Context(), scan, seeds)).Labels.Data
	})
	t.Logf("ours: %.3f", ours)
	smooth, none := ndimage.Gaussian(scan.Data, 0.7), truth.Less(0).Compute()
	sides := none.Slice(1, 1, -1).Slice(2, 1, -1).PadWith(1, 0, 0, 1, 1, 1, 1)
	for name, c := range map[string]struct {
		candidate
		edges []float64 // in Hounsfield units
	}{"geodesic": {nearestSeed, []float64{10}}, "cut": {cut, []float64{1.5, 3, 5, 10}}, "walker": {walker, []float64{5}}, "level set": {balloon, []float64{10}}} {
		t.Run(name, func(t *testing.T) {
			for _, edge := range c.edges {
				for start, given := range map[string]*gpu.Array{"no background": none, "the sides as background": sides} {
					theirs := score(func(seeds segment.Seeds) *gpu.Array {
						marked := [2]*gpu.Array{given, none}
						for _, s := range seeds {
							marked[s.Label] = marked[s.Label].With(1, s.Z, s.Y, s.X)
						}
						return c.candidate(t.Context(), smooth.Div(edge).Compute(), marked[1], marked[0].Greater(marked[1]))
					})
					if t.Logf("with edges of %g and %s: %.3f", edge, start, theirs); theirs >= ours {
						t.Errorf("that is no less than our %.3f", ours)
					}
				}
			}
		})
	}
}
