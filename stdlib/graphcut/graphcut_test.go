package graphcut_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func cut(t *testing.T, g graphcut.Grid, o graphcut.Options) *graphcut.Result {
	t.Helper()
	r, err := graphcut.Cut(t.Context(), g, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expect(t *testing.T, name string, r *graphcut.Result, flow, object int) {
	t.Helper()
	if size := int(r.Object.Sum().Item()); r.Flow != flow || r.Energy != flow || size != object || !r.Converged {
		t.Errorf("%s: flow %d, energy %d, %d object nodes; want %d and %d", name, r.Flow, r.Energy, size, flow, object)
	}
}

// bruteForce tries every mask that keeps the hard labels, and returns the least energy and what all such masks share.
func bruteForce(n [3]int, steps [][3]int, terminals, hard []int, links, backs [][]int) (least int, shared []float64) {
	least, common := math.MaxInt, 0
masks:
	for mask := range 1 << len(terminals) {
		energy := 0
		for p, t := range terminals {
			in := mask >> p & 1
			if hard[p] == 1-2*in {
				continue masks
			} else if hard[p] == 0 {
				energy += max(t*(1-2*in), 0)
			}
			for d, s := range steps {
				z, y, x := p/n[2]/n[1]+s[0], p/n[2]%n[1]+s[1], p%n[2]+s[2]
				if z < n[0] && y < n[1] && x >= 0 && x < n[2] {
					other := mask >> ((z*n[1]+y)*n[2] + x) & 1
					energy += in*(1-other)*links[d][p] + other*(1-in)*backs[d][p]
				}
			}
		}
		if energy < least {
			least, common = energy, mask
		} else if energy == least {
			common &= mask
		}
	}
	for p := range terminals {
		shared = append(shared, float64(common>>p&1))
	}
	return least, shared
}

func TestSmallGridsMatchBruteForce(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		random := rand.New(rand.NewPCG(1, 1))
		for trial := range 300 {
			steps := [][][3]int{{{0, 0, 1}, {0, 1, 0}}, {{0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {0, 1, -1}}, {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}}[trial%3]
			n := [3]int{1, 1, 1}
			for _, axis := range random.Perm(3) {
				if axis > 0 || len(steps) == 3 {
					n[axis] = 1 + random.IntN(min(12/(n[0]*n[1]*n[2]), 6))
				}
			}
			shape := n[1-len(steps)%2:]
			draw := func(low, high int) ([]int, *gpu.Array) {
				values := make([]int, n[0]*n[1]*n[2])
				for i := range values {
					values[i] = low + random.IntN(high-low+1)
				}
				return values, d.FromSlice(values, shape...)
			}
			terminals, array := draw(-6, 6)
			g, hard := graphcut.Grid{Terminals: array}, make([]int, len(terminals))
			var links, backs [][]int
			for range steps {
				values, array := draw(0, 3)
				if links, g.Links = append(links, values), append(g.Links, array); trial%4 == 3 {
					values, array = draw(0, 3)
					g.BackLinks = append(g.BackLinks, array)
				}
				backs = append(backs, values)
			}
			if trial%5 == 4 {
				hard, array = draw(-1, 1)
				g.Object, g.Background = array.Equal(1), array.Equal(-1)
			}
			least, shared := bruteForce(n, steps, terminals, hard, links, backs)
			r := cut(t, g, graphcut.Options{Budget: trial % 7 / 6})
			if devicetest.Close(t, fmt.Sprint("trial ", trial), r.Object, shape, shared, 0); r.Flow != least || r.Energy != least {
				t.Errorf("trial %d: flow %d and energy %d, want %d", trial, r.Flow, r.Energy, least)
			}
		}
	})
}

func TestGeneratedGridsHaveTheKnownFlows(t *testing.T) {
	// PyMaxflow 1.3.2 gives these flows and object sizes.
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		if devicetest.Slow(d) {
			t.Skip("TestDevicesAgree has the sizes for this device")
		}
		for _, c := range []struct {
			shape                            []int
			directions, widest, flow, object int
		}{
			{[]int{512, 640}, 2, 60, 5054347, 104047}, {[]int{512, 640}, 4, 60, 5346494, 90690},
			{[]int{512, 640}, 2, 400, 5445697, 90498}, {[]int{64, 64, 64}, 3, 60, 4388290, 38528},
		} {
			r := cut(t, phantom.NoisyBall(d, c.directions, c.widest, c.shape...), graphcut.Options{})
			if expect(t, fmt.Sprint(c), r, c.flow, c.object); r.FinishedOnCPU {
				t.Errorf("%v ran out of budget", c)
			}
		}
	})
}

func TestDevicesAgree(t *testing.T) {
	for _, c := range [][]int{{2, 67, 97}, {4, 97, 65}, {3, 19, 17, 35}} {
		for _, sign := range []int{1, -1} {
			solve := func(d *gpu.Device, budget int) *graphcut.Result {
				g := phantom.NoisyBall(d, c[0], 100, c[1:]...)
				g.Terminals, g.BackLinks = g.Terminals.Mul(sign), slices.Clone(g.Links)
				slices.Reverse(g.BackLinks)
				return cut(t, g, graphcut.Options{Budget: budget})
			}
			want := solve(gpu.CPU(), 0)
			for _, budget := range []int{0, 20} {
				got := solve(devicetest.CUDA(t), budget)
				if !slices.Equal(got.Object.Ints(), want.Object.Ints()) || got.Flow != want.Flow || got.FinishedOnCPU != (budget > 0) {
					t.Errorf("%v times %d, budget %d: %v, want %v", c, sign, budget, got, want)
				}
			}
		}
	}
}

func TestExtremeGrids(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		grid := func(terminals *gpu.Array, cost float64) graphcut.Grid {
			return graphcut.Grid{Terminals: terminals, Links: slices.Repeat([]*gpu.Array{d.Full(gpu.Int32, cost)}, 2)}
		}
		rows, columns := d.Arange(gpu.Int32, 64).Reshape(64, 1), d.Arange(gpu.Int32, 64)
		board := rows.Add(columns).Mod(2).Mul(2).Sub(1)
		expect(t, "zeros", cut(t, grid(board.Mul(0), 3), graphcut.Options{}), 0, 0)
		expect(t, "all positive", cut(t, grid(board.Abs(), 3), graphcut.Options{}), 0, 64*64)
		expect(t, "all negative", cut(t, grid(board.Abs().Neg(), 3), graphcut.Options{}), 0, 0)
		expect(t, "no links", cut(t, grid(board, 0), graphcut.Options{}), 0, 64*32)
		expect(t, "checkerboard", cut(t, grid(board.Mul(10_000_000), 1e7), graphcut.Options{}), 20480000000, 0)

		ends := make([]int, 64*64)
		ends[0], ends[63*64] = 7, -9
		snake := grid(d.FromSlice(ends, 64, 64), 5)
		snake.Links[1] = columns.Equal(rows.Add(1).Mod(2).Mul(63)).Mul(5)
		if !devicetest.Slow(d) {
			expect(t, "snake", cut(t, snake, graphcut.Options{}), 5, 1)
		}
		r := cut(t, snake, graphcut.Options{Budget: 200})
		if expect(t, "snake", r, 5, 1); r.FinishedOnCPU != (d != gpu.CPU()) {
			t.Errorf("snake: %v", r)
		}
	})
}

func TestRealCostsAreScaled(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		g := phantom.NoisyBall(d, 2, 60, 31, 33)
		whole := cut(t, g, graphcut.Options{})
		g.Terminals, g.Links = g.Terminals.Div(4096), []*gpu.Array{g.Links[0].Div(4096), g.Links[1].Div(4096)}
		for _, scale := range []float64{0, 4096} {
			r := cut(t, g, graphcut.Options{Scale: scale})
			if !slices.Equal(r.Object.Ints(), whole.Object.Ints()) || float64(r.Energy)/r.Scale != float64(whole.Energy)/4096 {
				t.Errorf("scale %v: %v, want 1/4096 of %v", scale, r, whole)
			}
		}
	})
}

func TestACancelledCutReportsItsGap(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		least := cut(t, phantom.NoisyBall(gpu.CPU(), 2, 400, 150, 160), graphcut.Options{}).Energy
		ctx, cancel := context.WithCancel(t.Context())
		ctx = progress.With(ctx, func(u progress.Update) {
			if u.Done > 0 {
				cancel()
			}
		})
		r, err := graphcut.Cut(ctx, phantom.NoisyBall(d, 2, 400, 150, 160), graphcut.Options{})
		if !errors.Is(err, context.Canceled) || r.Converged || r.Flow > least || r.Energy <= least || !strings.Contains(err.Error(), "above the minimum") {
			t.Errorf("%+v, %v; the minimum is %d", r, err, least)
		}
	})
}

func TestBadGridsAreRefused(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		one := d.Full(gpu.Int32, 1, 3, 4)
		two := func(a *gpu.Array) []*gpu.Array { return []*gpu.Array{a, a} }
		for want, g := range map[string]graphcut.Grid{
			"no Terminals":            {},
			"have 3 for shape [3 4]":  {Terminals: one, Links: append(two(one), one)},
			"[4 3] does not broadcas": {Terminals: one, Links: two(one.Transpose())},
			"terminals hold NaN":      {Terminals: one.Neg().Sqrt(), Links: two(one)},
			"links hold NaN or inf":   {Terminals: one, Links: two(one.Div(0))},
			"costs -1":                {Terminals: one, Links: two(one.Neg())},
			"past the limit":          {Terminals: one.Mul(1 << 40), Links: two(one)},
			"at 2 nodes":              {Terminals: one, Links: two(one.Mul(1 << 28))},
			"12 nodes are in both":    {Terminals: one, Links: two(one), Object: one, Background: one},
			"nil":                     {Terminals: one, Links: two(nil)},
		} {
			if _, err := graphcut.Cut(t.Context(), g, graphcut.Options{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("error %v, want one with %q", err, want)
			}
		}
	})
}
