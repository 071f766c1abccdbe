package ndimage

import (
	"image"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

func runsOf(mask []uint8, width int) [][]bitmask.Run {
	rows := make([][]bitmask.Run, len(mask)/width)
	plane.Rows(len(rows), width, func(r int) { rows[r] = bitmask.RunsOf(mask[r*width:][:width]) })
	return rows
}

func (cpuKernels) components(labelArray, mask *gpu.Array, n [3]int, reach int) []int {
	labels, rows := raw.Slice[int32](labelArray), runsOf(raw.Bytes(mask), n[2])
	sizes := bitmask.Label(rows, n[1], reach)
	plane.Rows(len(rows), n[2], func(r int) {
		row := labels[r*n[2]:][:n[2]]
		clear(row)
		for _, run := range rows[r] {
			for x := run.Lo; x < run.Hi; x++ {
				row[x] = run.Part
			}
		}
	})
	return sizes
}

// erodeMask erodes zeros and ones by a large box within each plane, at a cost that hardly grows with the box.
// It reports whether that was the task.
func erodeMask(out, in []uint8, n [3]int, f footprint) bool {
	const leastWorthwhile = 25
	reach, area := image.Pt(f.reach[2], f.reach[1]), n[1]*n[2]
	if f.reach[0] > 0 || len(f.offsets) < max((2*reach.X+1)*(2*reach.Y+1), leastWorthwhile) || slices.Max(in) > 1 {
		return false
	}
	rows := runsOf(in, n[2])
	parallel.For(n[0], 1, func(z, _ int) {
		copy(out[z*area:], bitmask.Erode(rows[z*n[1]:][:n[1]], image.Pt(n[2], n[1]), reach, true).Bytes())
	})
	return true
}
