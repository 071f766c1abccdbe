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

func contourOf(t *testing.T, scan any, o levelset.LocalOptions) *levelset.Contour {
	t.Helper()
	c, err := levelset.Local(t.Context(), scan, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestLocalMeansSeeThroughUnevenBrightness(t *testing.T) {
	image, truth := unevenDiscs(144)
	global, err := levelset.Segment(t.Context(), volume.New(image), levelset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got, plain := ndimage.Dice(contourOf(t, image, levelset.LocalOptions{}).Mask.Data, truth), ndimage.Dice(global.Labels.Data, truth)
	if t.Logf("Dice %.3f, and %.3f by global means", got, plain); got < 0.99 || plain > 0.8 {
		t.Errorf("Dice is %.3f, and %.3f by global means", got, plain)
	}
}

func TestLocalIsTheSameOnCUDA(t *testing.T) {
	const rounding = 1e-3 // of float32, through the steep inverse of the error function
	image, _ := unevenDiscs(37)
	d, o := devicetest.CUDA(t), levelset.LocalOptions{MaxIterations: 3, Balloon: 0.1}
	got, want := contourOf(t, image.To(d), o), contourOf(t, image, o)
	devicetest.Close(t, "the field", got.Field.Data, image.Shape(), want.Field.Data.Float64s(), rounding)
	if got.Mask.Data.Device() != d {
		t.Errorf("the mask is on %v", got.Mask.Data.Device())
	}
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
			c := contourOf(t, v, levelset.LocalOptions{Start: r.Less(start)})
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

func TestTheEdgeTermFindsTheSteepestSlope(t *testing.T) {
	p := placesOf([]float64{1, 1}, 64, 64)
	r, noise := p[0].Hypot(p[1]), gpu.CPU().Normal(gpu.Float32, 3, 64, 64)
	disc, ring := r.Sub(20).Div(-2).Erf().Mul(40).Add(noise), r.Sub(22).Abs().Less(2).As(gpu.Float32).Mul(-60).Add(noise)
	for name, c := range map[string]struct {
		image *gpu.Array
		o     levelset.LocalOptions
		finds bool
	}{
		"from inside":  {disc, levelset.LocalOptions{Start: r.Less(18)}, true},
		"from outside": {disc, levelset.LocalOptions{Start: r.Less(22)}, true},
		"turned off":   {disc, levelset.LocalOptions{Start: r.Less(18), Edges: -1}, false},
		"by a balloon": {ring, levelset.LocalOptions{Start: r.Less(4), Balloon: 0.4}, true},
	} {
		c.o.Means = -1
		if radius := math.Sqrt(float64(contourOf(t, c.image, c.o).Mask.Data.CountNonzero()) / math.Pi); c.finds != (math.Abs(radius-20) < 0.4) {
			t.Errorf("%s: the radius is %.2f, and the edge is at 20", name, radius)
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
