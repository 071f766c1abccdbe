package phantom

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/graphcut"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// NoisyBall returns a problem for graphcut.Cut: a ball under heavy noise, with so many directions of
// links that cost from 1 to widest. It uses whole numbers only, so that any language can rebuild it.
func NoisyBall(d *gpu.Device, directions, widest int, shape ...int) graphcut.Grid {
	mix := func(i int) int {
		h := uint32(i) * 2654435761
		h = (h ^ h>>15) * 2246822519
		return int(h ^ h>>13)
	}
	n, radius := 1, slices.Min(shape)/3
	for _, length := range shape {
		n *= length
	}
	values := raw.Make[int32](n)
	for i := range values {
		distance, rest := 0, i
		for _, length := range slices.Backward(shape) {
			offset := rest%length - length/2
			distance, rest = distance+offset*offset, rest/length
		}
		if values[i] = int32(mix(i)%201 - 120); distance <= radius*radius {
			values[i] += 40
		}
	}
	g := graphcut.Grid{Terminals: d.FromSlice(values, shape...)}
	for j := range directions {
		for i := range values {
			values[i] = int32(1 + mix(i+(j+1)*n)%widest)
		}
		g.Links = append(g.Links, d.FromSlice(values, shape...))
	}
	return g
}
