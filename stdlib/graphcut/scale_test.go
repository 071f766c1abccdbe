package graphcut_test

import (
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/tools/devicetest"
)

func TestAHugeCostDoesNotRoundTheOthersAway(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		link := d.Full(gpu.Float64, 0.5)
		g := graphcut.Grid{Terminals: d.FromSlice([]float64{1e12, -0.25, 2, -2, -1e12}, 1, 5), Links: []*gpu.Array{link, link}}
		r, err := graphcut.Cut(t.Context(), g, graphcut.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if devicetest.Close(t, "the object", r.Object, nil, []float64{1, 1, 1, 0, 0}, 0); float64(r.Energy)/r.Scale != 0.75 {
			t.Errorf("%v, want 0.75", r)
		}
		g.Terminals, g.Links[0] = g.Terminals.Clamp(-2, 2), d.FromSlice([]float64{1e12, 0.5, 0.5, 0.5, 0.5})
		if _, err := graphcut.Cut(t.Context(), g, graphcut.Options{}); err == nil || !strings.Contains(err.Error(), "lost in rounding") {
			t.Errorf("a huge link gave %v", err)
		}
	})
}
