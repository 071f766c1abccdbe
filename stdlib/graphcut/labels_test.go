package graphcut_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

// TestNoLabelCanExpandFurther tries every move of every label on small grids.
func TestNoLabelCanExpandFurther(t *testing.T) {
	const nodes, rounding = 12, 1e-5 // the cuts round each cost to 2^-29 of the largest sum
	grids := []struct {
		n     [3]int
		steps [][3]int
	}{
		{[3]int{1, 3, 4}, [][3]int{{0, 0, 1}, {0, 1, 0}}},
		{[3]int{1, 4, 3}, [][3]int{{0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {0, 1, -1}}},
		{[3]int{2, 3, 2}, [][3]int{{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}},
	}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for seed := range 12 {
			if devicetest.Slow(d) && seed > 2 {
				break
			}
			g, count := grids[seed%3], 2+seed/2%3
			shape := slices.DeleteFunc(slices.Clone(g.n[:]), func(n int) bool { return n == 1 })
			costs, fixed := d.Uniform(gpu.Float64, seed, append([]int{count}, shape...)...), slices.Repeat([]int{-1}, nodes)
			fixed[seed] = 1
			var links []*gpu.Array
			var weights [][]float64
			for k := range g.steps {
				links = append(links, d.Uniform(gpu.Float64, 100*seed+k+50, shape...).Mul(0.3))
				weights = append(weights, links[k].Float64s())
			}
			paid := costs.Float64s()
			energy := func(labels []int) (sum float64) {
				for p, label := range labels {
					sum += paid[label*nodes+p]
					for k, s := range g.steps {
						z, y, x := p/g.n[2]/g.n[1]+s[0], p/g.n[2]%g.n[1]+s[1], p%g.n[2]+s[2]
						if z < g.n[0] && y < g.n[1] && x >= 0 && x < g.n[2] && labels[(z*g.n[1]+y)*g.n[2]+x] != label {
							sum += weights[k][p]
						}
					}
				}
				return sum
			}
			l, err := graphcut.Expand(t.Context(), costs, links, graphcut.ExpandOptions{Fixed: d.FromSlice(fixed, shape...)})
			if err != nil {
				t.Fatal(err)
			}
			labels := l.Labels.Ints()
			if math.Abs(energy(labels)-l.Energy) > 1e-12 || labels[seed] != 1 || !l.Converged {
				t.Errorf("seed %d: %v has the labels %v, of energy %g", seed, l, labels, energy(labels))
			}
			for move := range count << nodes {
				moved := slices.Clone(labels)
				for p := range moved {
					if move>>p&1 == 1 && fixed[p] < 0 {
						moved[p] = move >> nodes
					}
				}
				if energy(moved) < l.Energy-rounding {
					t.Fatalf("seed %d: %v has the energy %g, below the %v", seed, moved, energy(moved), l)
				}
			}
		}
	})
}

func TestExpandRefuses(t *testing.T) {
	costs, one := gpu.CPU().Zeros(gpu.Float32, 3, 2, 2), gpu.Scalar(1.0)
	refuses := func(cause string, costs, link, fixed *gpu.Array) {
		t.Helper()
		if _, err := graphcut.Expand(t.Context(), costs, []*gpu.Array{link, link}, graphcut.ExpandOptions{Fixed: fixed}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error about %q, have %v", cause, err)
		}
	}
	refuses("(labels, rows, columns)", costs.Index(0, 0), one, nil)
	refuses("NaN", costs.Log(), one, nil)
	refuses("negative", costs, one.Neg(), nil)
	refuses("only 3 labels", costs, one, gpu.CPU().Full(gpu.Int8, 3, 2, 2))
}
