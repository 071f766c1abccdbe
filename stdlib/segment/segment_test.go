package segment_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/segment"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A scene is a grid in which to put balls. Places are {z, y, x} in voxels, and radii are in mm.
type scene struct {
	shape   []int
	spacing []float64
}

func (s scene) ball(centre [3]int, radius float64) *gpu.Array {
	distance := gpu.CPU().Zeros(gpu.Float32)
	for axis, n := range s.shape {
		along := gpu.CPU().Arange(gpu.Float32, n).Sub(centre[3-len(s.shape)+axis]).Mul(s.spacing[axis])
		distance = distance.Hypot(along.Reshape(append([]int{n}, slices.Repeat([]int{1}, len(s.shape)-1-axis)...)...))
	}
	return distance.Less(radius).Compute()
}

// scan shows a mask at 160 on 100, blurred, and under a gain that rises by half from one side to the other.
func (s scene) scan(mask *gpu.Array, noise float64) *volume.Volume {
	columns := s.shape[len(s.shape)-1]
	clean := ndimage.Gaussian(mask, 0.6).Mul(60).Add(100).Mul(gpu.CPU().Arange(gpu.Float32, columns).Div(2 * columns).Add(1))
	v := volume.New(clean.Add(gpu.CPU().Normal(gpu.Float32, 1, s.shape...).Mul(noise)).Compute())
	v.Spacing = s.spacing
	return v
}

func click(label int, p [3]int) segment.Seed {
	return segment.Seed{Label: label, Z: p[0], Y: p[1], X: p[2]}
}

func expectDice(t *testing.T, name string, got, want *gpu.Array, least float64) {
	t.Helper()
	dice := ndimage.Dice(got.To(gpu.CPU()), want)
	if t.Logf("%s: Dice %.3f", name, dice); dice < least {
		t.Errorf("%s: Dice is %.3f, want %g", name, dice, least)
	}
}

func TestOneClickFindsAClearObject(t *testing.T) {
	for name, c := range map[string]struct {
		scene
		at     [3]int
		radius float64
	}{
		"picture":                {scene{[]int{90, 101}, []float64{0.3, 0.3}}, [3]int{0, 40, 50}, 6},
		"most of a picture":      {scene{[]int{64, 64}, []float64{1, 1}}, [3]int{0, 32, 32}, 28},
		"one slice":              {scene{[]int{60, 1, 70}, []float64{1, 5, 1}}, [3]int{30, 0, 30}, 14},
		"volume":                 {scene{[]int{40, 41, 43}, []float64{1, 1, 1}}, [3]int{20, 18, 22}, 11},
		"thick slices":           {scene{[]int{14, 60, 60}, []float64{4, 1, 1}}, [3]int{7, 30, 30}, 17},
		"at a face":              {scene{[]int{30, 40, 40}, []float64{1, 1, 1}}, [3]int{0, 20, 20}, 12},
		"small in a large scan":  {scene{[]int{100, 130, 130}, []float64{1, 1, 1}}, [3]int{30, 90, 40}, 5},
		"large in a large scan":  {scene{[]int{100, 130, 130}, []float64{1, 1, 1}}, [3]int{50, 60, 70}, 45},
		"large in a large image": {scene{[]int{1100, 1301}, []float64{1, 1}}, [3]int{0, 500, 700}, 400},
	} {
		truth := c.ball(c.at, c.radius)
		for _, noise := range []float64{0, 10} {
			got := must(segment.FromSeeds(t.Context(), c.scan(truth, noise), segment.Seeds{click(1, c.at)}))
			expectDice(t, fmt.Sprint(name, " under noise of ", noise), got.Labels.Data, truth, 0.95)
		}
	}
}

func TestOneClickFollowsAThinPart(t *testing.T) {
	truth := gpu.CPU().Full(gpu.Uint8, 1, 5, 5, 40).PadWith(0, 10)
	scan := truth.Mul(60).Add(gpu.CPU().Normal(gpu.Float32, 1, truth.Shape()...).Mul(8))
	expectDice(t, "a rod", must(segment.FromSeeds(t.Context(), scan, segment.Seeds{{Label: 1, Z: 12, Y: 12, X: 30}})).Labels.Data, truth, 0.9)
}

func TestALabelMayHaveTwoTissues(t *testing.T) {
	s, a, b := scene{[]int{30, 36, 60}, []float64{1, 1, 1}}, [3]int{15, 18, 18}, [3]int{15, 18, 40}
	dark, bright := s.ball(a, 14), s.ball(b, 7)
	scan := bright.Sub(dark).Mul(90).Add(gpu.CPU().Normal(gpu.Float32, 1, s.shape...).Mul(8))
	got := must(segment.FromSeeds(t.Context(), scan, segment.Seeds{click(1, a), click(1, b)})).Labels.Data
	expectDice(t, "the dark", got.And(bright.Not()), dark, 0.95)
	expectDice(t, "the bright", got.And(dark.Not()), bright, 0.95)
}

func TestAClickAtTheBorderDoesNotFloodTheTissueBeyond(t *testing.T) {
	s, organ, at := scene{[]int{40, 44, 48}, []float64{1, 1, 1}}, [3]int{20, 22, 24}, [3]int{20, 22, 20}
	cyst := s.ball(at, 5)
	scan := ndimage.Gaussian(s.ball(organ, 18).Mul(200).Sub(cyst.Mul(50)), 0.6).Add(gpu.CPU().Normal(gpu.Float32, 1, s.shape...).Mul(6))
	for x := 25; x <= 27; x++ {
		got := must(segment.FromSeeds(t.Context(), scan, segment.Seeds{click(1, at), {Label: 1, Z: 20, Y: 22, X: x}}))
		expectDice(t, fmt.Sprint("with a click at ", x), got.Labels.Data, cyst, 0.85)
	}
}

func TestTwoClicksAddARim(t *testing.T) {
	s, at := scene{[]int{40, 44, 48}, []float64{1, 1, 1}}, [3]int{20, 22, 24}
	core, whole := s.ball(at, 9), s.ball(at, 12)
	ground := ndimage.Gaussian(gpu.CPU().Normal(gpu.Float32, 2, s.shape...), 2).Mul(300).Mul(whole.Not())
	scan := ndimage.Gaussian(whole.Mul(70).Sub(core.Mul(130)).Add(ground), 1).Add(gpu.CPU().Normal(gpu.Float32, 1, s.shape...).Mul(2))
	seeds := segment.Seeds{click(1, at)}.Click(1, 20, 22, 34).Click(1, 20, 11, 24)
	expectDice(t, "the lesion", must(segment.FromSeeds(t.Context(), scan, seeds)).Labels.Data, whole, 0.9)
}

func TestTouchingObjectsAreParted(t *testing.T) {
	s, a, b := scene{[]int{30, 30, 50}, []float64{1, 1, 1}}, [3]int{15, 15, 15}, [3]int{15, 15, 33}
	left, right := s.ball(a, 10), s.ball(b, 10)
	scan := s.scan(left.Or(right), 8)
	both := must(segment.FromSeeds(t.Context(), scan, segment.Seeds{click(7, a), click(300, b)})).Labels.Data
	expectDice(t, "left", both.Equal(7), left, 0.95)
	expectDice(t, "right", both.Equal(300), right, 0.95)
	for name, seeds := range map[string]segment.Seeds{
		"a click on the other": {click(1, a), click(0, b)},
		"a stroke":             segment.Seeds{click(0, b)}.Stroke(1, [3]int{15, 10, 12}, [3]int{15, 20, 17}),
		"a box":                segment.Seeds{}.Box(1, [3]int{6, 6, 6}, [3]int{24, 24, 24}, s.shape),
		"a box on one plane":   segment.Seeds{}.Box(1, [3]int{15, 6, 6}, [3]int{15, 24, 24}, s.shape),
	} {
		expectDice(t, name, must(segment.FromSeeds(t.Context(), scan, seeds)).Labels.Data, left, 0.9)
	}
}

func TestAnUpdateEqualsAFreshRun(t *testing.T) {
	for _, s := range []scene{{[]int{12, 30, 34}, []float64{2, 1, 1}}, {[]int{700, 640}, []float64{0.05, 0.05}}} {
		n := append([]int{1}, s.shape...)[len(s.shape)-2:]
		scan := s.scan(s.ball([3]int{n[0] / 2, n[1] / 2, n[2] / 2}, 9), 20)
		segmenter, draws := must(segment.New(scan)), gpu.CPU().Uniform(gpu.Float64, 4, 5, 3).Mul(gpu.CPU().FromSlice(n)).Floor().Ints()
		history := []segment.Seeds{nil}
		for i := range 5 {
			history = append(history, history[i].Click((i+1)%3, draws[3*i], draws[3*i+1], draws[3*i+2]))
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		for _, seeds := range append(history, history[4], history[2]) {
			if _, err := segmenter.Update(cancelled, seeds.Click(1, 0, 0, 0)); !errors.Is(err, context.Canceled) {
				t.Errorf("cancelling gave %v", err)
			}
			got, shuffled := must(segmenter.Update(t.Context(), seeds)).Labels.Data, slices.Concat(seeds, seeds)
			slices.Reverse(shuffled)
			if got.NotEqual(must(segment.FromSeeds(t.Context(), scan, shuffled)).Labels.Data).Any() {
				t.Errorf("%v: an update differs from a fresh run", seeds)
			}
			for _, seed := range seeds {
				if label := got.Reshape(n...).At(seed.Z, seed.Y, seed.X); int(label) != seed.Label {
					t.Errorf("%v has the label %g", seed, label)
				}
			}
		}
		segmenter.Free()
		if _, err := segmenter.Update(t.Context(), nil); err == nil || scan.Data.Max().Item() <= 0 {
			t.Error("Free should end the Segmenter, and leave the scan")
		}
	}
}

func TestUnitsAndTypesChangeNothing(t *testing.T) {
	s, at := scene{[]int{50, 60}, []float64{1, 1}}, [3]int{0, 25, 30}
	scan := s.scan(s.ball(at, 12), 10).Data.Round()
	labelsOf := func(scan any) *gpu.Array {
		return must(segment.FromSeeds(t.Context(), scan, segment.Seeds{click(1, at)})).Labels.Data
	}
	colour := volume.New(scan).WithData(gpu.Stack(2, scan, scan, scan))
	for name, other := range map[string]any{
		"int16": scan.Sub(1000).As(gpu.Int16), "inverted": scan.Neg(), "tiny": scan.As(gpu.Float64).Mul(1e-60), "offset": scan.As(gpu.Float64).Add(1e12),
		"with NaN": scan.With(math.NaN(), 0, 0), "colour": colour, "in microns": &volume.Volume{Data: scan, Geometry: volume.Geometry{Spacing: []float64{1e-3, 1e-3}}},
	} {
		expectDice(t, name, labelsOf(other), labelsOf(scan), 0.995)
	}
	for _, shape := range [][]int{{1, 1}, {1, 5}, {3, 3, 3}} {
		if got := must(segment.FromSeeds(t.Context(), gpu.Zeros(gpu.Uint8, shape...), segment.Seeds{{Label: 2}})); got.Labels.Data.Max().Item() != 2 {
			t.Errorf("a constant array of shape %v gave %v", shape, got)
		}
	}
}

func TestCUDAGivesTheSameLabels(t *testing.T) {
	d := devicetest.CUDA(t)
	for _, s := range []scene{{[]int{19, 23}, []float64{1, 1}}, {[]int{7, 12, 13}, []float64{2, 1.5, 1.5}}} {
		at := [3]int{3 * (len(s.shape) - 2), 6, 7}
		scan, seeds := s.scan(s.ball(at, 5), 8), segment.Seeds{click(1, at), {}}
		got := must(segment.FromSeeds(t.Context(), scan.WithData(scan.Data.To(d)), seeds)).Labels.Data
		if expectDice(t, "on CUDA", got, must(segment.FromSeeds(t.Context(), scan, seeds)).Labels.Data, 0.99); got.Device() != d {
			t.Errorf("the labels are on %v", got.Device())
		}
	}
}

func TestBadSeedsAreNamed(t *testing.T) {
	for cause, seeds := range map[string]segment.Seeds{
		"seed 2, at z,y,x = 0,4,0, is outside the volume of shape [4 5]: y runs from 0 to 3": {{}, {Y: 4}},
		"z runs from 0 to 0": {{Z: 1}}, "x runs from 0 to 4": {{X: -1}}, "the label -1": {{Label: -1}}, "the label 65536": {{Label: 1 << 16}},
		"0,1,2 has two labels, 0 and 3": {{Label: 3, Y: 1, X: 2}, {Label: 1}, {Y: 1, X: 2}},
	} {
		if _, err := segment.FromSeeds(t.Context(), gpu.Zeros(gpu.Uint8, 4, 5), seeds); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error with %q, have %v", cause, err)
		}
	}
}

func TestSeedsAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "seeds.csv")
	for text, want := range map[string]string{
		"label,z,y,x\n1,2,3,4\n": "[{1 2 3 4}]", "\ufeffX;Y;Z;Label;note\r\n4;3;2;1;liver\r\n": "[{1 2 3 4}]", "1,2,3,4\n0,5,6,7": "[{1 2 3 4} {0 5 6 7}]",
		"label,y,x\n1,3.0,4e0\n": "[{1 0 3 4}]", "label,z,y,x\n": "[]", "label,z,y,x\n1,2,3.5,4\n": "line 2", "z,y,x\n1,2,3\n": "label", "1,2,3\n": "no header",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if seeds, err := segment.ReadSeeds(path); err == nil && fmt.Sprint(seeds) != want || err != nil && (want[0] == '[' || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %v and %v, want %s", text, seeds, err, want)
		}
	}
}
