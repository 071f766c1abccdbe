package saliency

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

func TestRegionsKeepToOneColourAndAreMeasured(t *testing.T) {
	const h, w = 43, 61
	disc := func(y, x int) int { return numeric.Bit(math.Hypot(float64(y-19), float64(x-27)) < 13) }
	m := newMosaic(draw(gpu.CPU(), h, w, func(y, x, c int) int { return 60 + 120*disc(y, x)*numeric.Bit(c == 0) }))
	sums := make([]struct{ area, disc, x, edge int }, len(m.regions))
	for p, i := range m.labels {
		y, x, s := p/w, p%w, &sums[i]
		s.area, s.disc, s.x, s.edge = s.area+1, s.disc+disc(y, x), s.x+x, s.edge+numeric.Bit(min(y, x, h-1-y, w-1-x) == 0)
	}
	for i, r := range m.regions {
		s := sums[i]
		if s.disc != 0 && s.disc != s.area {
			t.Errorf("region %d has %d of its %d pixels on the disc", i, s.disc, s.area)
		}
		if int(r.area) != s.area || r.onEdge != (s.edge > 0) || r.x != float32(s.x)/float32(max(s.area, 1)) {
			t.Errorf("region %d is %+v, and its pixels sum to %+v", i, r, s)
		}
	}
}

func TestABarrierOfMotionMayOpenToOneSide(t *testing.T) {
	const h, w = 36, 48
	d := fastest(t)
	for name, c := range map[string]struct {
		Box
		want float64
	}{
		"inside": {Box{12, 9, 24, 18}, 5}, "left": {Box{0, 9, 36, 18}, 5}, "right": {Box{12, 9, 36, 18}, 5},
		"top": {Box{12, 0, 24, 27}, 5}, "foot": {Box{12, 9, 24, 27}, 5},
		"a post": {Box{12, 0, 24, h}, 0}, "a fence": {Box{0, 9, w, 18}, 0}, "a corner": {Box{0, 9, 36, 27}, 0},
	} {
		block := draw(d, h, w, func(y, x, _ int) int { return numeric.Bit(x >= c.X && x < c.X+c.Width && y >= c.Y && y < c.Y+c.Height) }).Index(2, 0).As(gpu.Float32)
		if got := mostlyEnclosed(gpu.Stack(0, block.Mul(3), block.Mul(-4))).At(h/2, w/2); math.Abs(got-c.want) > 1e-5 {
			t.Errorf("%s: the barrier is %g, want %g", name, got, c.want)
		}
	}
}

// With voices that repeat the beliefs, agreement is the solution of a linear system.
func TestListeningSolvesTheWeightedMeans(t *testing.T) {
	const frames, n = 3, 5
	random := func(i, j int) float32 { return float32(1+numeric.SplitMix(uint64(i), uint64(j))%100) / 100 }
	var c consensus
	system, right := mat.NewDense(frames*n, frames*n, nil), mat.NewVecDense(frames*n, nil)
	for f := range frames {
		o := &opinion{belief: make([]float32, n), voice: make([]float32, n)}
		for i := range n {
			row := f*n + i
			o.evidence, o.weight = append(o.evidence, random(row, 0)), append(o.weight, 1+random(row, 1))
			right.SetVec(row, float64(o.evidence[i]))
			system.Set(row, row, float64(o.weight[i]))
			for gap := -1; gap <= 1 && f+gap < frames; gap++ {
				k := tie{int32(i), int32(i+2+gap) % n, random(row, 3+gap)}
				if o.bonds = append(o.bonds, bond{gap, []tie{k}}); f+gap >= 0 { // the frame before the first is forgotten
					system.Set(row, row, system.At(row, row)+float64(k.strength))
					system.Set(row, (f+gap)*n+int(k.to), -float64(k.strength))
				}
			}
		}
		c = append(c, o)
	}
	for range debateRounds {
		for f, o := range c {
			c.listen(f)
			copy(o.voice, o.belief)
		}
	}
	var want mat.VecDense
	if err := want.SolveVec(system, right); err != nil {
		t.Fatal(err)
	}
	for i := range frames * n {
		if got := float64(c[i/n].belief[i%n]); math.Abs(got-want.AtVec(i)) > 1e-6 {
			t.Errorf("belief %d is %g, want %g", i, got, want.AtVec(i))
		}
	}
}

func TestTheConsensusKnowsWhatMovesOnlyLater(t *testing.T) {
	const rest = 14 // frames, which is further than a pixel's path is followed
	fastest(t)
	frames, truth := smallMover(6)
	var agreed *gpu.Array
	err := Each(t.Context(), video.New(gpu.Concat(0, repeat(frames.Index(0, 0), rest), frames), 0), Options{Inspect: true}, func(f *Frame) error {
		agreed = f.Maps["consensus"].To(truth.Device())
		return video.ErrStop
	})
	if err != nil {
		t.Fatal(err)
	}
	atLeast(t, "the first frame's consensus", ndimage.IoU(agreed.Greater(agreed.Max().Item()/2), truth.Index(0, 0)), 0.8)
}

func TestRobustHoldsABoundedRunOfFrames(t *testing.T) {
	const lookahead = 3
	d := fastest(t)
	r := newRobust(Options{Lookahead: lookahead}, func(*Frame) error { return nil })
	defer r.free()
	for range 2 * (lookahead + 2*lookGap) {
		if err := r.push(t.Context(), &Frame{Picture: noise(d, 1, 17, 23)}); err != nil {
			t.Fatal(err)
		}
	}
	if len(r.queue) != lookahead || len(r.regions) != lookahead+2*lookGap {
		t.Errorf("it holds %d frames, and the regions of %d", len(r.queue), len(r.regions))
	}
}
