package saliency

import (
	_ "embed"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// draw returns the frame whose channel c is level(y, x, c).
func draw(d *gpu.Device, h, w int, level func(y, x, c int) int) *gpu.Array {
	return d.FromSlice(numeric.Tabulate(3*h*w, func(i int) uint8 { return uint8(level(i/3/w, i/3%w, i%3)) }), h, w, 3)
}

func noise(d *gpu.Device, seed, h, w int) *gpu.Array {
	return gpu.CPU().Uniform(gpu.Float32, seed, h, w, 3).Mul(256).As(gpu.Uint8).To(d)
}

// prototype holds what a separate program in NumPy and SciPy gives for the frames of discOnTiles, to five digits.
//
//go:embed testdata/prototype.json
var prototype []byte

const discHeight, discWidth = 75, 101

func discOnTiles(d *gpu.Device, t int) *gpu.Array {
	return draw(d, discHeight, discWidth, func(y, x, c int) int {
		if (x-40-3*t)*(x-40-3*t)+(y-35-t)*(y-35-t) < 200 {
			return [3]int{220, 40, 10}[c] + (x-3*t)*(y-t)%31
		}
		return (x*7+y*13)*(c+1)%23 + (x/9+y/7)%3*30 + 40*c
	})
}

func TestStagesMatchAnotherProgram(t *testing.T) {
	const digits = 2e-4 // five digits, and float32 through seven levels
	var want map[string][]float64
	if err := json.Unmarshal(prototype, &want); err != nil {
		t.Fatal(err)
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		frame := discOnTiles(d, 1)
		f := Itti(frame, discOnTiles(d, 0))
		p := d.FromSlice(numeric.Tabulate(discHeight*discWidth, func(i int) float64 {
			return 0.9 * math.Exp(-(square(float64(i%discWidth-43))+square(float64(i/discWidth-36)))/300)
		}), discHeight, discWidth)
		for name, got := range map[string]*gpu.Array{
			"intensity": f.Intensity, "colour": f.Colour, "orientation": f.Orientation, "motion": f.Motion, "flow": f.Flow.Index(1, 9),
			"evidence": must(FitColours(t.Context(), frame, p)).Evidence(frame).Index(0, 36),
		} {
			devicetest.Close(t, name, got, nil, want[name], digits)
		}
		h, w := size(f.Saliency)
		sum := numeric.Tabulate(h*w, func(i int) float64 {
			x, y := float64(i%w)/float64(w-1)-0.5, float64(i/w)/float64(h-1)-0.5
			return (want["intensity"][i] + want["colour"][i] + want["orientation"][i] + 3*want["motion"][i]) * math.Exp(-(x*x+y*y)*8)
		})
		devicetest.Close(t, "saliency", f.Saliency.Mul(slices.Max(sum)), []int{10, 13}, sum, 6*digits)
	})
}

func TestChance(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		devicetest.Close(t, "three cells", Chance(d.FromSlice([]float32{1, 0.5, 0}, 1, 3), 0.5), []int{1, 3}, []float64{0.7288, 0.2241, 0.0472}, 1e-4)
		first := normalBelow(0.25 / (0.4 * math.Sqrt2))
		devicetest.Close(t, "two cells", Chance(d.FromSlice([]float32{0.5, 0.25}, 2, 1), 0.4), nil, []float64{first, 1 - first}, 1e-5)
		devicetest.Close(t, "equal cells", Chance(d.Zeros(gpu.Float32, 17, 19), 0.3).Mul(17*19), nil, slices.Repeat([]float64{1}, 17*19), 1e-9)
		devicetest.Panics(t, func() { Chance(d.Full(gpu.Float32, math.NaN(), 2, 2), 1) }, "finite")
	})
}

func TestAttentionFollowsAPeak(t *testing.T) {
	const height, width = 120, 160
	var particles [][]float64
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		var g *Gaze
		for frame, gain := range []float64{1, 0.5556, 0.4462, 0.4104, 0.3977, 0.3931} {
			peak := numeric.Tabulate(15*20, func(i int) float64 {
				return math.Exp(-(square(float64(i%20-6-frame/2)) + square(float64(i/20-5))) / 8)
			})
			if g = Attend(g, d.FromSlice(peak, 15, 20), height, width, 7); math.Abs(g.Variance/0.25-gain) > 1e-4 {
				t.Errorf("frame %d: the Kalman gain is %g, want %g", frame, g.Variance/0.25, gain)
			}
			if frame == 1 {
				particles = append(particles, g.Particles.Float64s())
			}
		}
		q := must(Prior(t.Context(), g))
		at := int(q.ArgMax().Item())
		if math.Hypot(float64(at%width-60), float64(at/width-40)) > cell || math.Abs(q.Max().Item()-0.95) > 1e-6 {
			t.Errorf("the prior peaks at (%d, %d) with %g, want about (60, 40) and 0.95", at%width, at/width, q.Max().Item())
		}
		// In the long run 0.05 / (0.05 + 0.8) of the eyes are in flight, before they are weighted.
		if share := g.Particles.Index(1, 2).Mean().Item(); share < 0.035 || share > 0.075 {
			t.Errorf("%g of the particles are active", share)
		}
		devicetest.Panics(t, func() { Attend(g, d.Zeros(gpu.Float32, 3, 3), height, width, 0) }, "[3 3]", "120 rows")
	})
	if len(particles) == 2 {
		devicetest.Close(t, "the particles of the two devices", gpu.CPU().FromSlice(particles[0]), nil, particles[1], 1e-4)
	}
}

func TestUpdate(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		q, mask := d.Full(gpu.Float32, 0.5, 30, 40), d.Full(gpu.Uint8, 255, 30, 40)
		for i, gain := range []float64{0.5765, 0.6596, 0.6690, 0.6700} {
			p := Update(q, mask, i+1)
			if math.Abs(p.At(9, 1)-(1-gain/2)) > 1e-4 || p.At(9, 0) != 0 || p.At(29, 9) != 0 {
				t.Errorf("update %d gives %g inside, and %g and %g on the edge", i+1, p.At(9, 1), p.At(9, 0), p.At(29, 9))
			}
		}
		if got := Update(q, nil, 0).Sum().Item(); got != 0.5*28*38 {
			t.Errorf("with no mask the prior adds up to %g", got)
		}
	})
}

func TestLinks(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		frame := draw(d, 3, 6, func(_, x, _ int) int { return []int{0, 0, 10, 36, 87, 189}[x] })
		evidence := d.FromSlice(slices.Repeat([]float32{0, 1, -70, 0, 0, 0}, 3), 3, 6)
		g := Links(frame, evidence, d.FromSlice(slices.Repeat([]float32{1, 0.5, 0.5, 0.75, 1, 1}, 3), 3, 6))
		devicetest.Close(t, "n-links", g.Links[0].Index(0, 1).Slice(0, 0, 5), nil, []float64{640, 593, 381, 87, 0}, 0)
		devicetest.Close(t, "t-links", g.Terminals.Index(0, 1), nil, []float64{-6400, 64, -3200, 70, 442, -6400}, 0)
		must(graphcut.Cut(t.Context(), g, graphcut.Options{}))

		colour := linkCosts{true, 10, 300, 50}.of(draw(d, 2, 2, func(y, x, c int) int { return 51 * y * x * numeric.Bit(c == 0) }), 4)
		devicetest.Close(t, "a diagonal", colour[2].Index(0, 0).Slice(0, 0, 1), nil, []float64{math.Round((10 + 300*math.Exp(-50*0.04/3)) / math.Sqrt2)}, 0)
	})
}

func TestStagesRefuse(t *testing.T) {
	d := gpu.CPU()
	frame := noise(d, 1, 8, 8)
	devicetest.Panics(t, func() { Itti(frame.As(gpu.Float32), nil) }, "uint8", "float32")
	devicetest.Panics(t, func() { Itti(frame, noise(d, 1, 9, 8)) }, "[9 8 3]")
	devicetest.Panics(t, func() { Links(frame, d.Zeros(gpu.Float32, 8, 7), nil) }, "the evidence", "[8 7]")
	if _, err := Prior(t.Context(), &Gaze{}); err == nil || !strings.Contains(err.Error(), "Attend") {
		t.Errorf("an empty gaze gives %v", err)
	}
	for _, p := range []float64{0, 0.5, math.NaN()} {
		if _, err := FitColours(t.Context(), frame, d.Full(gpu.Float32, p, 8, 8)); err == nil || !strings.Contains(err.Error(), "prior") {
			t.Errorf("a prior of %g everywhere gives %v", p, err)
		}
	}
}

func TestShrinkTakesTheMeanOfAnArea(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		const h, w, outH, outW = 7, 11, 3, 4
		frame, out := noise(d, 3, h, w), d.Zeros(gpu.Uint8, outH, outW, 3)
		kernelsFor(frame).shrink(out, frame)
		// Each pixel is cut into parts that fill the larger ones exactly.
		want, values := make([]float64, out.Len()), frame.Float64s()
		for i := range 3 * h * outH * w * outW {
			y, x := i/3/(w*outW), i/3%(w*outW)
			want[3*(y/h*outW+x/w)+i%3] += values[3*(y/outH*w+x/outW)+i%3]
		}
		devicetest.Close(t, "means", out, nil, numeric.Tabulate(len(want), func(i int) float64 { return math.Round(want[i] / (h * w)) }), 0)
	})
}

func TestBarrier(t *testing.T) {
	const h, w = 21, 37
	rough := gpu.CPU().Uniform(gpu.Float32, 1, 2, h, w)
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		// A ring of 5 walls in some ground, and a bar of 9 reaches to the edge.
		ring := func(i int) int { return max(i/w-10, 10-i/w, i%w-10, 10-i%w) }
		values := numeric.Tabulate(h*w, func(i int) float32 { return float32(5*numeric.Bit(ring(i) == 4) + 9*numeric.Bit(i%w > 25 && i/w == 3)) })
		devicetest.Close(t, "ring", barrier(d.FromSlice(values, h, w), inner(d, h, w)), nil, numeric.Tabulate(h*w, func(i int) float64 { return float64(5 * numeric.Bit(ring(i) <= 4)) }), 0)
		devicetest.Close(t, "noise", barrier(rough.To(d), inner(d, h, w)), nil, barrier(rough, inner(gpu.CPU(), h, w)).Float64s(), 0)
	})
}

func TestVoteAndTally(t *testing.T) {
	const h, w = 19, 31
	random := rand.New(rand.NewPCG(1, 2))
	values := numeric.Tabulate(h*w, func(int) float32 { return random.Float32() })
	onHost := vote(gpu.CPU().FromSlice(values, h, w), discOnTiles(gpu.CPU(), 0).Slice(0, 20, 20+h).Slice(1, 20, 20+w)).Float64s()
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		halves := draw(d, h, w, func(_, x, _ int) int { return 255 * numeric.Bit(x > 12) })
		step := halves.Index(2, 0).Div(255)
		devicetest.Close(t, "votes stop at an edge", vote(step, halves), nil, step.Float64s(), 1e-6)
		devicetest.Close(t, "votes", vote(d.FromSlice(values, h, w), discOnTiles(d, 0).Slice(0, 20, 20+h).Slice(1, 20, 20+w)), nil, onHost, 1e-5)

		want := make([]float64, colourBins)
		for i, v := range values {
			want[(colourBins-1)*numeric.Bit(i%w > 12)] += float64(v)
		}
		devicetest.Close(t, "tally", tally(binsOf(halves), d.FromSlice(values, h, w), colourBins), nil, want, 1e-5)
	})
}
