package measure

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/space"
)

// A run is the voxels of one label from the column first to last.
type run struct{ label, first, last int }

// A shape is what one pass over a label's runs adds up. Indices are (plane, row, column).
type shape struct {
	voxels, runs int
	low, high    [3]int        // the box, with high just outside
	start        [3]int        // the first voxel, from which the moments are taken, so that they stay small
	sums         [3]float64    // of the indices
	products     [3][3]float64 // of pairs of them
	pairs        [4][3]int     // of voxels: for each of the nextRows, with the second a column back, level or ahead
	ends         [][3]int      // the first and last voxel of each row, in order
}

// nextRows are the steps in planes and rows to half of a row's neighbours.
var nextRows = [4][2]int{{0, 1}, {1, -1}, {1, 0}, {1, 1}}

func newShape() *shape { return &shape{low: [3]int{math.MaxInt, math.MaxInt, math.MaxInt}} }

// rowsOf returns the runs of each row.
func rowsOf(labels *gpu.Array) [][]run {
	var temp raw.Scope
	defer temp.Free()
	columns := labels.Shape()[len(labels.Shape())-1]
	a := temp.Borrow(labels).Reshape(-1, columns)
	padded := temp.Keep(a.A.PadWith(0, 0, 0, 1, 1))
	ends := func(from int) raw.Term {
		return a.Greater(0).And(a.Equal(temp.Keep(padded.Slice(1, from, from+columns))).Not()).Do((*gpu.Array).FlatNonzero)
	}
	starts := ends(0)
	firsts, lasts, values := starts.A.Ints(), ends(2).A.Ints(), a.Pick(starts).A.Ints()
	runs, rows := raw.Make[run](len(firsts)), raw.Make[[]run](a.A.Shape()[0])
	for i, first := range firsts {
		row := first / columns
		runs[i], rows[row] = run{values[i], first % columns, lasts[i] % columns}, runs[i-len(rows[row]):i+1]
	}
	return rows
}

func shapesOf(labels *gpu.Array) map[int]*shape {
	shapes, rows, n := map[int]*shape{}, rowsOf(labels), space.Three(labels.Shape(), 1)
	for i, row := range rows {
		z, y := i/n[1], i%n[1]
		var others [len(nextRows)][]run
		for k, step := range nextRows {
			if z+step[0] < n[0] && y+step[1] >= 0 && y+step[1] < n[1] {
				others[k] = rows[i+step[0]*n[1]+step[1]]
			}
		}
		for _, r := range row {
			s := shapes[r.label]
			if s == nil {
				s = newShape()
				s.start, shapes[r.label] = [3]int{z, y, r.first}, s
			}
			s.add(z, y, r)
			for k := range others {
				others[k] = countPairs(&s.pairs[k], r, others[k])
			}
		}
	}
	return shapes
}

func (s *shape) add(z, y int, r run) {
	first, last, n := [3]int{z, y, r.first}, [3]int{z, y, r.last}, float64(r.last-r.first+1)
	s.voxels, s.runs = s.voxels+int(n), s.runs+1
	var middle [3]float64
	for k := range middle {
		s.low[k], s.high[k] = min(s.low[k], first[k]), max(s.high[k], last[k]+1)
		middle[k] = float64(first[k]+last[k])/2 - float64(s.start[k])
	}
	for j := range middle {
		s.sums[j] += n * middle[j]
		for k := range middle {
			s.products[j][k] += n * middle[j] * middle[k]
		}
	}
	s.products[2][2] += n * (n*n - 1) / 12
	if end := len(s.ends) - 1; end >= 0 && s.ends[end][0] == z && s.ends[end][1] == y {
		s.ends[end] = last
	} else {
		s.ends = append(s.ends, first, last)
	}
}

// countPairs adds a run's neighbours among the runs of another row, and returns those that a later run may touch.
func countPairs(pairs *[3]int, r run, others []run) []run {
	for len(others) > 0 && others[0].last < r.first-1 {
		others = others[1:]
	}
	for _, o := range others {
		if o.first > r.last+1 {
			break
		} else if o.label != r.label {
			continue
		}
		for k := range pairs {
			pairs[k] += max(min(r.last+k-1, o.last)-max(r.first+k-1, o.first)+1, 0)
		}
	}
	return others
}
