package framefilter_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/framefilter"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

var paper = framefilter.Options{Mode: framefilter.WholeFrame}

func inspect(t *testing.T, frame *gpu.Array, o framefilter.Options) *framefilter.Stages {
	t.Helper()
	s, err := framefilter.Inspect(frame, o)
	must(t, err)
	return s
}

func score(t *testing.T, frames *gpu.Array, o framefilter.Options) *framefilter.Result {
	t.Helper()
	r, err := framefilter.Score(t.Context(), frames, o)
	must(t, err)
	return r
}

func digits(a *gpu.Array) (rows []string) {
	for y := range a.Shape()[0] {
		row := ""
		for _, v := range a.Index(0, y).Ints() {
			row += fmt.Sprint(v)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestASmallFrameStageByStage(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		colours := d.FromSlice([]uint8{255, 0, 0, 0, 255, 0, 0, 0, 255, 200, 100, 50}, 1, 4, 3)
		same(t, "greys", framefilter.Gray(colours).Ints(), []int{76, 150, 29, 124})

		frame := draw(8, 8, func(y, x int) float64 { return 10 + 30*one(x+y < 4) + 50*one(x == 6 && y == 6) }).on(d)
		edges := framefilter.Edges(frame, 0.33)
		same(t, "edges", digits(edges), []string{"00011000", "00110000", "01100000", "11000000", "10000000", "00000010", "00000101", "00000010"})
		links := framefilter.Connectivity(edges)
		same(t, "links", digits(links), []string{"00042000", "00420000", "04200000", "22000000", "00000000", "00000040", "00000202", "00000000"})
		same(t, "sums", framefilter.BlockSums(links, 4).Ints(), []int{20, 2, 0, 8})
		for threshold, want := range map[float64]float64{5: 0, 4: 0.25, 2: 0.5} {
			r := score(t, frame, framefilter.Options{Mode: framefilter.WholeFrame, BlockSize: 4, BlockThreshold: threshold})
			if r.Scores[0] != want || r.Informative[0] != (want == 0.5) {
				t.Errorf("with the block threshold %v: %v and %v, want the score %v", threshold, r.Scores, r.Informative, want)
			}
		}
	})
}

func TestShapesWithKnownSums(t *testing.T) {
	spot := func(side int) plane {
		return draw(64, 64, func(y, x int) float64 { return 100 + 155*one(y >= 30 && y < 30+side && x >= 30 && x < 30+side) })
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for name, c := range map[string]struct {
			frame plane
			edges float64
			sums  []int
			score float64
		}{
			"a step of 21": {draw(128, 128, func(_, x int) float64 { return 100 + 21*one(x >= 32) }), 0, []int{0, 0, 0, 0}, 0},
			"a step of 22": {draw(128, 128, func(_, x int) float64 { return 100 + 22*one(x >= 32) }), 256, []int{448, 0, 442, 0}, 0.5},
			"a disc":       {draw(128, 128, func(y, x int) float64 { return 100 + 50*one((x-64)*(x-64)+(y-64)*(y-64) <= 1600) }), 456, []int{372, 382, 376, 382}, 1},
			"one pixel":    {spot(1), 8, []int{16}, 0},
			"four pixels":  {spot(2), 16, []int{60}, 1},
		} {
			s := inspect(t, c.frame.on(d), paper)
			if same(t, name, s.Sums.Ints(), c.sums); s.Edges.Sum().Item() != c.edges || s.Score != c.score || s.Informative != (c.score > 0) {
				t.Errorf("%s: %v edge pixels and %v, want %v and the score %v", name, s.Edges.Sum(), s, c.edges, c.score)
			}
		}
	})
}

func TestABlankRoundFieldPassesOnlyThePapersFilter(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		blank := disc(576, 720, 280, 128).on(d)
		if r := score(t, blank, paper); r.Scores[0] != 32.0/99 || r.Kept != 1 {
			t.Errorf("whole frame: %v, want 32 of 99 blocks", r.Scores)
		}
		if r := score(t, blank, framefilter.Options{}); r.Scores[0] != 0 || r.Kept != 0 || r.Warnings != nil {
			t.Errorf("tissue: %v and %v, want 0", r.Scores, r.Warnings)
		}
	})
}

func TestBlankFieldsWithSoftRimsAreRejected(t *testing.T) {
	for _, c := range [][2]int{{90, 120}, {300, 300}, {576, 720}} {
		for _, softness := range []float64{0.002, 0.006, 0.01, 0.014, 0.02} {
			for _, level := range []float64{90, 180, 255} {
				blank := ndimage.Gaussian(disc(c[0], c[1], c[0]*45/100, level).on(gpu.CPU()), softness*float64(c[0])).As(gpu.Uint8)
				if r := score(t, blank, framefilter.Options{}); r.Scores[0] != 0 {
					t.Errorf("%v at level %v, blurred by %v of its height, scores %v", c, level, softness, r.Scores)
				}
			}
		}
	}
}

func TestThreeBlocksOfTenAreEnough(t *testing.T) {
	frame := draw(64, 640, func(y, x int) float64 { return 100 + 100*one(x < 192 && x%64/8 == 3 && y/8 == 3) })
	if r := score(t, frame.on(gpu.CPU()), paper); r.Scores[0] != 0.3 || r.Kept != 1 {
		t.Errorf("got %v and %v", r.Scores, r.Informative)
	}
}

func TestRandomFramesAgreeWithPlainLoops(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for seed, c := range [][3]int{{1, 1, 1}, {1, 40, 1}, {37, 1, 1}, {17, 16, 5}, {33, 31, 7}, {67, 96, 32}, {65, 65, 64}, {131, 149, 33}, {70, 272, 16}} {
			height, width, m := c[0], c[1], c[2]
			frames := speckled(d, seed, 3, height, width)
			o := framefilter.Options{Mode: framefilter.WholeFrame, BlockSize: m, EdgeThreshold: 0.21 + 0.05*float64(seed%4), BlockThreshold: float64(m) / 2}
			r := score(t, frames, o)
			for i := range 3 {
				name, frame := fmt.Sprint(c, " frame ", i), frames.Index(0, i)
				grey := greyOf(frame)
				edges := grey.edges(o.EdgeThreshold)
				sums := edges.connectivity().blockSums(m)
				passed := sums.redraw(func(y, x int) float64 { return one(math.Sqrt(sums.zeroed(y, x)) > o.BlockThreshold) })
				same(t, name+": scores", r.Scores[i:i+1], []float64{passed.sum() / float64(len(sums.values))})
				if i == 0 {
					s := inspect(t, frame, o)
					same(t, name+": greys", s.Gray.Float64s(), grey.values)
					same(t, name+": edges", s.Edges.Float64s(), edges.values)
					same(t, name+": edges of grey", framefilter.Edges(grey.on(d), o.EdgeThreshold).Float64s(), edges.values)
					same(t, name+": links", s.Connectivity.Float64s(), edges.connectivity().values)
					same(t, name+": sums", s.Sums.Float64s(), sums.values)
				}
			}
		}
	})
}

// A block's sum is s if it passes a threshold just under the root of s, and not that root itself.
func TestTheFusedSumIsExact(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for seed, c := range [][3]int{{64, 64, 64}, {70, 99, 50}, {45, 48, 33}, {9, 11, 7}} {
			frame := speckled(d, seed, 1, c[0], c[1]).Index(0, 0)
			sum := greyOf(frame).edges(0.33).connectivity().blockSums(c[2]).values[0]
			for below, want := range []float64{0, 1} {
				o := framefilter.Options{Mode: framefilter.WholeFrame, BlockSize: c[2], BlockThreshold: math.Sqrt(sum - float64(below))}
				same(t, fmt.Sprint(c, ": scores"), score(t, frame, o).Scores, []float64{want})
			}
		}
	})
}

func TestScalingIsLinearAndTheSameOnEveryDevice(t *testing.T) {
	const rounding = 1.05 // half a level in each of two passes, and a little for the weights' 14 bits
	for seed, c := range [][3]int{{50, 70, 128}, {135, 240, 64}, {200, 90, 19}, {300, 310, 9}, {66, 67, 65}, {1, 3, 16}} {
		frame := speckled(gpu.CPU(), seed, 1, c[0], c[1]).Index(0, 0)
		o := framefilter.Options{Mode: framefilter.WholeFrame, Size: c[2], BlockSize: 8, EdgeThreshold: 0.1}
		s, other := inspect(t, frame, o), inspect(t, frame.To(devicetest.CUDA(t)), o)
		grey := planeOf(s.Gray)
		want := greyOf(frame).scaledAndTurned(grey.height).scaledAndTurned(grey.width)
		if worst := s.Gray.Sub(gpu.CPU().FromSlice(want.values, grey.height, grey.width)).Abs().Max().Item(); worst > rounding || min(grey.height, grey.width) != c[2] {
			t.Errorf("%v: %v differs by up to %v", c, s.Gray.Shape(), worst)
		}
		same(t, "edges", s.Edges.Float64s(), grey.edges(0.1).values)
		same(t, "the devices' greys", other.Gray.Ints(), s.Gray.Ints())
		same(t, "the devices' edges", other.Edges.Ints(), s.Edges.Ints())
	}
}

func TestDevicesAgreeOnLargeFrames(t *testing.T) {
	d, height, width := devicetest.CUDA(t), 1080, 1920
	if devicetest.Slow(d) {
		height, width = 144, 256
	}
	var list []*gpu.Array
	for i := range 4 {
		list = append(list, phantom.Colon(phantom.ColonOptions{Height: height, Width: width, Seed: i}).To(gpu.CPU()))
	}
	frames := gpu.Stack(0, list...)
	for _, o := range []framefilter.Options{{Size: height / 2}, {Size: -1}, paper, {Size: height / 2, Method: framefilter.Laplacian}} {
		o.BlockSize, o.EdgeThreshold = 16, 0.2
		want := score(t, frames, o)
		if same(t, "scores", score(t, frames.To(d), o).Scores, want.Scores); want.Scores[0] == 0 {
			t.Errorf("%v scores 0", want)
		}
	}
}

func TestTheFieldIsTheLargestPartWithoutHoles(t *testing.T) {
	largest := func(mask *gpu.Array) *gpu.Array {
		parts := ndimage.Label(mask, ndimage.Faces)
		return parts.Labels.Equal(parts.BySize()[0])
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for seed := range 40 {
			random := rand.New(rand.NewPCG(uint64(seed), 3))
			height, width, share := 10+random.IntN(40), 28+seed, 0.5+0.3*random.Float64()
			frame := draw(height, width, func(_, _ int) float64 { return 20 + one(random.Float64() < share) })
			part := planeOf(largest(frame.on(gpu.CPU()).Greater(20)))
			// With a ring round it, all that is not a hole is one part, the first.
			outside := planeOf(ndimage.Label(draw(height+2, width+2, func(y, x int) float64 { return 1 - part.zeroed(y-1, x-1) }).on(gpu.CPU()), ndimage.Faces).Labels)
			want := frame.redraw(func(y, x int) float64 { return one(outside.zeroed(y+1, x+1) != 1) })
			same(t, fmt.Sprint("fields of seed ", seed), framefilter.FindField(frame.on(d)).Float64s(), want.values)
		}
	})
}

// scene returns speckle in a round field, and the field without a box.
func scene(d *gpu.Device) (frame *gpu.Array, tissue plane, o framefilter.Options) {
	field := disc(120, 150, 58, 1)
	frame = speckled(d, 1, 1, 120, 150).Index(0, 0).Maximum(21).Mul(field.on(d).Reshape(120, 150, 1)).As(gpu.Uint8)
	tissue = field.redraw(func(y, x int) float64 { return field.zeroed(y, x) * one(x < 90 || y < 84) })
	return frame, tissue, framefilter.Options{Size: -1, BlockSize: 16, Ignore: []framefilter.Rectangle{{Left: 90, Top: 84, Right: 999, Bottom: 120}}}
}

func TestTissueModeAgreesWithPlainLoops(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		frame, tissue, o := scene(d)
		edges := greyOf(frame).edges(0.33).times(tissue.inner())
		sums, areas := edges.connectivity().blockSums(16), tissue.blockSums(16)
		counted := areas.redraw(func(y, x int) float64 { return one(areas.zeroed(y, x) >= 128) })
		want := counted.redraw(func(y, x int) float64 { return one(sums.zeroed(y, x) > 25) }).times(counted).sum() / counted.sum()

		fractions, given := o, o
		fractions.Ignore = []framefilter.Rectangle{{Left: 0.6, Top: 0.7, Right: 1, Bottom: 1}}
		given.Ignore, given.Field = nil, tissue.on(d).Mul(0.5)
		for name, o := range map[string]framefilter.Options{"pixels": o, "fractions": fractions, "a given field": given} {
			s := inspect(t, frame, o)
			same(t, name+": fields", s.Field.Float64s(), tissue.values)
			same(t, name+": edges", s.Edges.Float64s(), edges.values)
			if s.Score != want || want == 0 || want == 1 {
				t.Errorf("%s: the score is %v, want %v", name, s.Score, want)
			}
		}
	})
}

func TestBaselinesAgreeWithPlainLoops(t *testing.T) {
	const ties = 2 // pixels where float32 and float64 may order two gradients differently
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		frame, tissue, masked := scene(d)
		grey := greyOf(frame)
		noise := speckled(d, 2, 1, 75, 101).Index(0, 0)
		for _, c := range []struct {
			frame       *gpu.Array
			grey, inner plane
			framefilter.Options
		}{{frame, grey, tissue.inner(), masked}, {noise, greyOf(noise), draw(75, 101, func(_, _ int) float64 { return 1 }), paper}} {
			c.Method = framefilter.IFF1
			s := inspect(t, c.frame, c.Options)
			if wrong := s.Edges.NotEqual(c.grey.canny().times(c.inner).on(d)).Sum().Item(); wrong > ties {
				t.Errorf("%v of Canny's pixels differ", wrong)
			}
			edges := planeOf(s.Edges)
			same(t, "IFF1's scores", []float64{s.Score}, []float64{100 - 100*edges.isolated().sum()/edges.sum()})

			g := c.grey.repeated
			l := c.grey.redraw(func(y, x int) float64 { return g(y-1, x) + g(y+1, x) + g(y, x-1) + g(y, x+1) - 4*g(y, x) }).times(c.inner)
			want := l.times(l).sum()/c.inner.sum() - math.Pow(l.sum()/c.inner.sum(), 2)
			c.Method = framefilter.Laplacian
			for _, got := range score(t, gpu.Stack(0, c.frame, c.frame), c.Options).Scores {
				if math.Abs(got/want-1) > 1e-12 {
					t.Errorf("the variance is %v, want %v", got, want)
				}
			}
		}
	})
}

func TestIFF1FollowsItsRule(t *testing.T) {
	o, seen := framefilter.Options{Mode: framefilter.WholeFrame, Method: framefilter.IFF1, BlockSize: 16}, map[string]bool{}
	for seed := range 60 {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		frame := draw(70, 70, func(_, x int) float64 {
			return 100 + 60*one(x%7 < 3 && x < seed%12*6) + float64(3+seed%5)*random.NormFloat64()
		})
		s := inspect(t, frame.on(gpu.CPU()), o)
		edges := planeOf(s.Edges)
		all, lone, lead := edges.blockSums(16), edges.isolated().blockSums(16), 0.0
		for i, n := range all.values {
			lead += one(n > 0) * (2*one(100*lone.values[i] < 2*n) - 1)
		}
		ratio := 100 - s.Score
		if want := ratio < 2 || ratio <= 5 && lead > 0; s.Informative != want {
			t.Errorf("seed %d: %v, with a lead of %v blocks", seed, s, lead)
		}
		seen[fmt.Sprint(ratio < 2, ratio > 5, s.Informative)] = true
	}
	if len(seen) != 4 {
		t.Errorf("only these branches were tried: %v", seen)
	}
}

func TestTheFieldFollowsAVideo(t *testing.T) {
	const height, width, radius = 192, 240, 90
	round := disc(height, width, radius, 1)
	striped := func(y, x int) float64 { return 120 + 60*one(x%8 < 4 && x > 150 && y > 0) }
	sharp := round.redraw(func(y, x int) float64 { return round.zeroed(y, x) * striped(y, x) })
	lumen := sharp.redraw(func(y, x int) float64 { return sharp.zeroed(y, x) * min(max(float64(x-90)/50, 0), 1) })
	black, title, blank := disc(height, width, 0, 0), round.redraw(striped), disc(height, width, radius, 128)
	o := framefilter.Options{Size: -1, BlockSize: 16}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		alone := func(p plane) float64 { return score(t, p.on(d), o).Scores[0] }
		var frames []*gpu.Array
		for _, p := range []plane{black, lumen, sharp, lumen, black, title, blank, sharp, disc(height, width, 60, 128)} {
			frames = append(frames, p.on(d))
		}
		r := score(t, gpu.Stack(0, frames...), o)
		// Once the whole field has been seen, a frame that is half dark is judged over all of it.
		if same(t, "scores", r.Scores, []float64{0, alone(lumen), alone(sharp), alone(sharp), 0, alone(title), 0, alone(sharp), 0}); alone(lumen) <= alone(sharp) {
			t.Errorf("the lumen does not eat into its own field")
		}
		same(t, "warnings", r.Warnings, []string{"1 of the 9 frames have no block of tissue: they are dark, or masked"})
	})
}

func TestGreyDeepAndAlphaFramesScoreAlike(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		grey := greyOf(speckled(d, 4, 1, 40, 90).Index(0, 0)).on(d)
		alpha, o := d.Zeros(gpu.Uint8, 40, 90), framefilter.Options{Size: 48, BlockSize: 8}
		want := score(t, grey, o).Scores
		for _, frame := range []*gpu.Array{gpu.Stack(2, grey), gpu.Stack(2, grey, alpha), gpu.Stack(2, grey, grey, grey), gpu.Stack(2, grey, grey, grey, alpha)} {
			same(t, "scores", score(t, frame, o).Scores, want)
			same(t, "16-bit scores", score(t, frame.Mul(256).Add(255).As(gpu.Uint16), o).Scores, want)
		}
	})
}

func TestMistakesAreNamed(t *testing.T) {
	good := gpu.CPU().Zeros(gpu.Uint8, 64, 64)
	for words, o := range map[string]framefilter.Options{
		"Threshold is 30": {Threshold: 30}, "EdgeThreshold is NaN": {EdgeThreshold: math.NaN()}, "BlockSize is -1": {BlockSize: -1},
		"Size is 100000": {Size: 1e5}, "Mode is unknown 2": {Mode: 2}, "Method is unknown -1": {Method: -1},
		"left < right": {Ignore: []framefilter.Rectangle{{Left: 9, Right: 5, Bottom: 5}}}, "are for Filter": {Output: "rows.csv"},
		"64x64 holds no block of 65x65": {Mode: framefilter.WholeFrame, BlockSize: 65}, "shape [5]": {Field: gpu.CPU().Zeros(gpu.Uint8, 5)},
	} {
		_, err := framefilter.Score(t.Context(), good, o)
		wantError(t, err, words)
	}
	for words, frames := range map[string]*gpu.Array{
		"have float32": good.As(gpu.Float32), "shape [0 64]": good.Slice(0, 0, 0), "nil": nil, "the limit is": good.Reshape(1, 4096),
	} {
		_, err := framefilter.Score(t.Context(), frames, framefilter.Options{})
		wantError(t, err, words)
	}
	devicetest.Panics(t, func() { framefilter.Gray(gpu.Stack(0, good, good)) }, "want one frame")
	devicetest.Panics(t, func() { framefilter.Edges(good, 84) }, "from 0 to 1")
	devicetest.Panics(t, func() { framefilter.Connectivity(gpu.Stack(0, good, good)) }, "height by width")
	devicetest.Panics(t, func() { framefilter.BlockSums(good, 0) }, "no block")
	devicetest.Panics(t, func() { framefilter.Blur(good, framefilter.BlurOptions{Defocus: 3}) }, "Defocus is 3")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := framefilter.Score(ctx, good, paper); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v from a cancelled call", err)
	}
}
