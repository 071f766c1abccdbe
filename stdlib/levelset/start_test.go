package levelset_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func agreement(a, b *gpu.Array) float64 { return a.To(gpu.CPU()).Equal(b.To(gpu.CPU())).Mean().Item() }

func TestEveryStartFindsThePhantom(t *testing.T) {
	const least = 0.99
	image, truth := phantom.Chest(phantom.ChestOptions{Size: 40, Noise: 10})
	// The truth, two voxels off, and numbered against the intensities.
	rough := truth.WithData(gpu.Concat(2, truth.Data.Slice(2, 2, 40), truth.Data.Slice(2, 0, 2)).Neg().Add(3))
	body := truth.Data.Greater(0)
	plain := image.WithData(gpu.Where(body, 100.0, 30.0).Add(body.Device().Normal(gpu.Float32, 1, 40, 40, 40).Mul(10)))
	for name, o := range map[string]levelset.Options{
		"thresholds": {Thresholds: []float64{70, 110, 190}},
		"means":      {Means: []float64{20, 100, 140, 230}},
		"labels":     {Labels: rough},
		"ellipsoid":  {Start: levelset.Ellipsoid, MaxIterations: 200},
		"rounded":    {Start: levelset.Ellipsoid, Exponent: 4, MaxIterations: 200},
		"box":        {Start: levelset.Box, MaxIterations: 200},
	} {
		v, want := image, truth.Data
		if o.Start != 0 {
			v, want = plain, body
		}
		onBoth(t, v, o, name == "labels", func(device string, r *levelset.Result) {
			if got := agreement(r.Labels.Data, want); got < least {
				t.Errorf("%s on %s: %.3f of the labels are right; %v", name, device, got, r)
			}
		})
	}
}

func TestShapesStartWhereThePaperSays(t *testing.T) {
	// Under Paper, one step on so faint an image changes no sign.
	faint := volume.New(gpu.CPU().Uniform(gpu.Float32, 1, 21, 31, 41))
	for _, c := range []struct {
		start    levelset.Start
		exponent float64
	}{{levelset.Ellipsoid, 2}, {levelset.Ellipsoid, 3}, {levelset.Box, math.Inf(1)}} {
		want := 0
		for i := range faint.Data.Len() {
			power := func(at, centre int) float64 {
				return math.Pow(math.Abs(float64(at-centre))/float64(centre-5), c.exponent)
			}
			if power(i/41/31, 10)+power(i/41%31, 15)+power(i%41, 20) < 1-1e-6 {
				want++
			}
		}
		o := levelset.Options{Preset: levelset.Paper, Classes: 2, Start: c.start, Exponent: min(c.exponent, 9), Iterations: 1, High: 255}
		if r := segment(t, gpu.CPU(), faint, o); !slices.Contains(r.Counts, want) {
			t.Errorf("%v: counts %v, want one of %d", c, r.Counts, want)
		}
	}
}

func TestEveryClassCount(t *testing.T) {
	const width = 8
	for classes := 2; classes <= 16; classes++ {
		truth := gpu.CPU().Arange(gpu.Float32, classes*width).Div(width).Floor().Add(gpu.CPU().Zeros(gpu.Float32, 24, 1))
		stripes := volume.New(truth.Add(gpu.CPU().Normal(gpu.Float32, classes, truth.Shape()...).Mul(0.05)))
		if r := segment(t, gpu.CPU(), stripes, levelset.Options{Classes: classes}); len(r.Means) != classes || agreement(r.Labels.Data, truth) < 0.99 {
			t.Errorf("%d stripes: %v", classes, r)
		}
	}
}

func TestWhatLiesOutsideTheMaskDoesNotMatter(t *testing.T) {
	image, truth := phantom.Chest(phantom.ChestOptions{Size: 32, Noise: 10})
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		body, levels := truth.Data.Greater(0).To(d), image.Data.To(d).As(gpu.Float32)
		o := levelset.Options{Classes: 3, Mask: volume.New(body.Mul(-2.5)), Iterations: 8}
		plain := segment(t, d, volume.New(levels), o)
		spoilt := segment(t, d, volume.New(gpu.Where(body, levels, math.NaN())), o)
		if agreement(plain.Labels.Data, spoilt.Labels.Data) != 1 || !slices.Equal(plain.Means[1:], spoilt.Means[1:]) {
			t.Errorf("%v, but with NaN outside %v", plain, spoilt)
		}
		outside := int(body.Not().Sum().Item())
		if got := agreement(plain.Labels.Data, truth.Data); got < 0.99 || !math.IsNaN(plain.Means[0]) || plain.Counts[0] != outside {
			t.Errorf("%.3f of the labels are right; %v with counts %v", got, plain, plain.Counts)
		}
	})
}

func TestASegmentedBallHasItsSurface(t *testing.T) {
	const radius = 16
	_, r := offsets(gpu.CPU(), 48)
	ball := gpu.Where(r.Less(radius), 140.0, 80.0).Add(gpu.CPU().Normal(gpu.Float64, 1, 48, 48, 48).Mul(10))
	seg := segment(t, gpu.CPU(), volume.New(ball), levelset.Options{})
	surface := seg.Surface(1)
	area, inside := surface.Area()/(4*math.Pi*radius*radius)-1, surface.Volume()/(4*math.Pi*radius*radius*radius/3)-1
	if t.Logf("area %+.2f%%, volume %+.2f%%", 100*area, 100*inside); !(math.Abs(area) < 0.01 && math.Abs(inside) < 0.01) {
		t.Error("want both within 1%")
	}
	devicetest.Panics(t, func() { seg.Surface(2) }, "from 0 to 1, have 2")
	if shown := seg.Render().Data; shown["image/png"] == nil || shown["text/plain"] != seg.String() {
		t.Errorf("the result shows as %v", shown["text/plain"])
	}
}
