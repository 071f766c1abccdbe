package levelset_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// placesOf returns the places of a grid's voxels along each axis, in mm from a point off its middle.
func placesOf(spacing []float64, shape ...int) (places []*gpu.Array) {
	for axis, n := range shape {
		along := gpu.CPU().Arange(gpu.Float32, n).Sub(float64(n)/2 - 0.3).Mul(spacing[axis])
		for range shape[axis+1:] {
			along = along.Reshape(append(along.Shape(), 1)...)
		}
		places = append(places, along.BroadcastTo(shape...))
	}
	return places
}

func unevenDiscs(size int) (image, truth *gpu.Array) {
	p := placesOf([]float64{1, 1}, size, size)
	truth = p[0].Add(1000).Mod(24).Sub(12).Hypot(p[1].Add(1000).Mod(24).Sub(12)).Less(8)
	gain := p[1].Div(float64(size)).Add(1)
	return truth.As(gpu.Float32).Mul(50).Add(100).Mul(gain).Add(gpu.CPU().Normal(gpu.Float32, 1, size, size).Mul(6)), truth
}

func TestLocalMeansSeeThroughUnevenBrightness(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		size, o := 144, levelset.LocalOptions{}
		if devicetest.Slow(d) {
			size, o.MaxIterations = 48, 4
		}
		image, truth := unevenDiscs(size)
		c, err := levelset.Local(t.Context(), image.To(d), o)
		if err != nil {
			t.Fatal(err)
		}
		global, err := levelset.Segment(t.Context(), volume.New(image), levelset.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got, plain := ndimage.Dice(c.Mask.Data, truth.To(d)), ndimage.Dice(global.Labels.Data, truth)
		if t.Logf("Dice %.3f, and %.3f by global means; %v", got, plain, c); got < 0.97 || plain > 0.8 || c.Field.Data.Device() != d {
			t.Errorf("Dice is %.3f, and %.3f by global means", got, plain)
		}
	})
}

func TestAContoursSurfaceIsFinerThanAVoxel(t *testing.T) {
	const radius = 9.3
	for _, spacing := range [][]float64{{1, 1, 1}, {2, 1, 1}} {
		shape := []int{int(32 / spacing[0]), 32, 32}
		p := placesOf(spacing, shape...)
		r := gpu.Stack(0, p...).Norm(0)
		image := r.Sub(radius).Div(-1.2).Erf().Mul(40).Add(140).Mul(p[2].Div(80).Add(1)).Add(gpu.CPU().Normal(gpu.Float32, 2, shape...).Mul(2))
		v := volume.New(image)
		v.Spacing = spacing
		for _, start := range []float64{7, 12} {
			c, err := levelset.Local(t.Context(), v, levelset.LocalOptions{Start: r.Less(start)})
			if err != nil {
				t.Fatal(err)
			}
			sum, surface := 0.0, c.Surface()
			for _, n := range surface.Nodes {
				sum += math.Pow(math.Hypot(math.Hypot(n[0]-15.7, n[1]-15.7), n[2]-16+0.3*spacing[0])-radius, 2)
			}
			// Rounding to voxels alone would leave 0.29 of one.
			rms, area := math.Sqrt(sum/float64(len(surface.Nodes))), surface.Area()/(4*math.Pi*radius*radius)
			if t.Logf("spacing %v from %g: off by %.3f mm, area %.3f; %v", spacing, start, rms, area, c); !(rms < 0.15) || math.Abs(area-1) > 0.03 || !c.Converged {
				t.Errorf("spacing %v from %g: the surface is off by %.3f mm and its area by a factor %.3f; %v", spacing, start, rms, area, c)
			}
		}
	}
}

func TestTheEdgeTermStopsABalloon(t *testing.T) {
	// A thin ring, with the same level on both sides, gives the means nothing.
	p := placesOf([]float64{1, 1}, 64, 64)
	r := p[0].Hypot(p[1])
	image := r.Sub(20).Abs().Less(1.5).As(gpu.Float32).Mul(-60).Add(gpu.CPU().Normal(gpu.Float32, 3, 64, 64).Mul(2))
	for edges, held := range map[float64]bool{1: true, -1: false} {
		c, err := levelset.Local(t.Context(), image, levelset.LocalOptions{Start: r.Less(4), Means: -1, Edges: edges, Balloon: 0.4, MaxIterations: 250})
		if err != nil {
			t.Fatal(err)
		}
		reached := math.Sqrt(float64(c.Mask.Data.CountNonzero()) / math.Pi)
		if t.Log(edges, reached, c); held != (math.Abs(reached-18.5) < 1) {
			t.Errorf("with edges %g the radius is %.1f, and the ring starts at 18.5", edges, reached)
		}
	}
}

func TestLocalRefuses(t *testing.T) {
	image, truth := unevenDiscs(24)
	for cause, o := range map[string]levelset.LocalOptions{
		"positive radius": {Radius: -1}, "finite weights": {Edges: math.NaN()}, "balloon": {Balloon: 2}, "no border": {Start: truth.Mul(0)},
		"has shape [3 24]": {Start: truth.Slice(0, 0, 3)}, "have string": {Start: "mask.nii"},
	} {
		if _, err := levelset.Local(t.Context(), image, o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error about %q, have %v", cause, err)
		}
	}
	if _, err := levelset.Local(t.Context(), image.Mul(0)); err == nil {
		t.Error("a constant scan gave no error")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := levelset.Local(ctx, image); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}
