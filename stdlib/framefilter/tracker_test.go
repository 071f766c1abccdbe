package framefilter_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/framefilter"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// restless returns speckled frames whose field moves, softens, darkens and breaks into specks.
func restless(seed, count, height, width int) *gpu.Array {
	random := rand.New(rand.NewPCG(uint64(seed), 7))
	var views []*gpu.Array
	for len(views) < count {
		cy, cx := (0.3+0.4*random.Float64())*float64(height), (0.3+0.4*random.Float64())*float64(width)
		radius, softness := (0.8*random.Float64())*float64(height), 1+24*one(random.IntN(2) == 0)*random.Float64()
		gaps := []float64{0, 0, 0.05, 0.3, 0.45}[random.IntN(5)]
		if len(views) == 0 { // more runs than fit in shared memory
			radius, gaps = float64(height), 0.35
		}
		view := draw(height, width, func(y, x int) float64 {
			return 255 * min(max((radius-math.Hypot(float64(y)-cy, float64(x)-cx))/softness, 0), 1) * one(random.Float64() >= gaps)
		})
		views = append(views, view.on(gpu.CPU()))
		for range random.IntN(4) { // the light fades towards one side
			down, across := math.Sincos(2 * math.Pi * random.Float64())
			views = append(views, view.redraw(func(y, x int) float64 {
				return view.zeroed(y, x) * min(max(0.1+((float64(y)-cy)*down+(float64(x)-cx)*across)/80, 0), 1)
			}).on(gpu.CPU()))
		}
	}
	light := gpu.Stack(0, views[:count]...).Reshape(count, height, width, 1).Div(255)
	return gpu.CPU().Uniform(gpu.Float32, seed, count, height, width, 3).Mul(30).Add(200).Mul(light).As(gpu.Uint8)
}

// The variance of the Laplacian changes with every pixel of a frame's mask, and the share of blocks with their tissue.
func TestAGPUFollowsTheFieldAsTheHostDoes(t *testing.T) {
	d := devicetest.CUDA(t)
	cases := [][4]int{{12, 70, 97, -1}, {8, 130, 160, -1}, {10, 90, 64, 75}, {6, 150, 200, 61}, {40, 33, 32, -1}, {60, 48, 56, -1}}
	if !devicetest.Slow(d) {
		cases = append(cases, [4]int{40, 1080, 1920, 0}, [4]int{9, 1203, 1501, -1}, [4]int{1100, 64, 80, -1})
	}
	for seed, c := range cases {
		frames := restless(seed, c[0], c[1], c[2])
		if seed%2 == 1 {
			frames = frames.Slice(3, 0, 1)
		}
		for _, o := range []framefilter.Options{
			{Method: framefilter.Laplacian},
			{EdgeThreshold: 0.08, Ignore: []framefilter.Rectangle{{Left: 0.1, Top: 0.6, Right: 0.3, Bottom: 0.9}}},
		} {
			o.Size, o.BlockSize = c[3], 8
			want, got := score(t, frames, o), score(t, frames.To(d), o)
			same(t, fmt.Sprint(c, o.Method, ": scores"), got.Scores, want.Scores)
			if same(t, "warnings", got.Warnings, want.Warnings); slices.Max(want.Scores) == slices.Min(want.Scores) {
				t.Errorf("%v, %v: every frame scores %v", c, o.Method, want.Scores[0])
			}
		}
	}
}

// Score takes 1,024 frames at a time. The dark half of each later frame is judged only if the first one's view is kept.
func TestTheFieldOutlastsABatch(t *testing.T) {
	const side, count = 24, 1030
	striped := draw(side, side, func(_, x int) float64 { return 120 + 60*one(x%4 < 2) })
	dimmed := striped.redraw(func(y, x int) float64 { return striped.zeroed(y, x) * min(max(float64(x-10)/40, 0), 1) })
	o := framefilter.Options{Size: -1, BlockSize: 8, EdgeThreshold: 0.02, BlockThreshold: 1}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		later := slices.Repeat([]*gpu.Array{dimmed.on(gpu.CPU())}, count-1)
		r := score(t, gpu.Stack(0, append([]*gpu.Array{striped.on(gpu.CPU())}, later...)...).To(d), o)
		if same(t, "scores", r.Scores[count-2:], r.Scores[1:3]); r.Scores[1] == score(t, later[0], o).Scores[0] {
			t.Errorf("the first frame's view changes nothing: %v", r.Scores[1])
		}
	})
}
