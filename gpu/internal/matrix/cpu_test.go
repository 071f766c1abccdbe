package matrix

import (
	"testing"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Small whole numbers add up exactly in any order.
func TestEveryFormOfTheLoopIsExact(t *testing.T) {
	const m, n, depth = 13, 70, 300
	d := core.NewDevice(nil, func(err error) { t.Fatal(err) })
	values := make([]float32, (m+n)*depth)
	for i := range values {
		values[i] = float32(i*i%7 - 3)
	}
	data := d.Wrap(core.Type(ir.Float32), []int{len(values)}, numeric.Cast[byte](values))
	p := Product{Factor{data, m, depth, 1}, Factor{data, n, 1, n}, depth, d.Wrap(core.Type(ir.Int64), []int{2}, numeric.Cast[byte]([]int{0, m * depth}))}
	widest := panelBytes
	defer func() { panelBytes = widest }()
	for _, panelBytes = range []int{0, min(widest, 64), widest} {
		for i, got := range numeric.Cast[float32](p.Parts().Block().Host) {
			var want float32
			for k := range depth {
				want += values[i/n*depth+k] * values[m*depth+k*n+i%n]
			}
			if got != want {
				t.Fatalf("with panels of %d bytes, element %d is %v, want %v", panelBytes, i, got, want)
			}
		}
	}
}
