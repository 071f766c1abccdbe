package ndimage

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

func runsOf(mask []uint8, width int) [][]bitmask.Run {
	rows := make([][]bitmask.Run, len(mask)/width)
	parallel.For(len(rows), taskElements/width, func(lo, hi int) {
		runs := make([]bitmask.Run, 0, (hi-lo)*width/16)
		for r := lo; r < hi; r++ {
			first := len(runs)
			runs = bitmask.AppendRuns(runs, mask[r*width:][:width])
			rows[r] = runs[first:]
		}
	})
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
