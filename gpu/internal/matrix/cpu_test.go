package matrix

import (
	"testing"

	"github.com/gopherscope/gopherscope/compiler/ir"
	"github.com/gopherscope/gopherscope/gpu/core"
	"github.com/gopherscope/gopherscope/internal/numeric"
)

// Small whole numbers add up exactly in any order.
func TestEveryFormOfTheLoopIsExact(t *testing.T) {
	for _, c := range [][3]int{{13, 70, 300}, {1100, 1, 2100}, {3, 1100, 2100}, {2000, 3, 3}, {1029, 1, 2}, {6, 2, 31}, {70, 3, 2050}, {70, 4, 33}, {3, 4, 5}, {5, 5, 3000}} {
		tryLoops(t, c[0], c[1], c[2])
	}
}

func tryLoops(t *testing.T, m, n, depth int) {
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
		parts := numeric.Cast[float32](p.Parts().Block().Host)
		for i := range m * n {
			var got, want float32
			for k := i; k < len(parts); k += m * n {
				got += parts[k]
			}
			for k := range depth {
				want += values[i/n*depth+k] * values[m*depth+k*n+i%n]
			}
			if got != want {
				t.Fatalf("%d by %d, with panels of %d bytes: element %d is %v, want %v", m, n, panelBytes, i, got, want)
			}
		}
	}
}
