package ndimage

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A span is a run of voxels in one row, from lo up to hi. Spans are what the CPU joins.
type span struct{ lo, hi int32 }

func spansOf(row []uint8) (spans []span) {
	for x := 0; x < len(row); x++ {
		if lo := x; row[x] != 0 {
			for x < len(row) && row[x] != 0 {
				x++
			}
			spans = append(spans, span{int32(lo), int32(x)})
		}
	}
	return spans
}

// A forest holds each span's parent, which comes before it, so that a root is the first span of its component.
type forest []int32

func (f forest) root(i int32) int32 {
	for ; f[i] != i; i = f[i] {
		f[i] = f[f[i]]
	}
	return i
}

// join unites the spans of two rows, numbered from first and otherFirst, that overlap or come within slack of it.
func (f forest) join(row, other []span, first, otherFirst, slack int32) {
	for i, j := int32(0), int32(0); int(i) < len(row) && int(j) < len(other); {
		if row[i].lo < other[j].hi+slack && other[j].lo < row[i].hi+slack {
			a, b := f.root(first+i), f.root(otherFirst+j)
			f[max(a, b)] = min(a, b)
		}
		if row[i].hi < other[j].hi {
			i++
		} else {
			j++
		}
	}
}

func (cpuKernels) components(labelArray, mask *gpu.Array, n [3]int, reach int) []int {
	labels, in, width := raw.Slice[int32](labelArray), raw.Slice[uint8](mask), n[2]
	rows, firsts := make([][]span, n[0]*n[1]), make([]int32, n[0]*n[1])
	parallel.For(len(rows), taskElements/width, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			rows[r] = spansOf(in[r*width:][:width])
		}
	})
	var f forest
	for r, row := range rows {
		firsts[r] = int32(len(f))
		for range row {
			f = append(f, int32(len(f)))
		}
		for _, step := range [4][2]int{{0, -1}, {-1, 0}, {-1, -1}, {-1, 1}} {
			z, y, spare := r/n[1]+step[0], r%n[1]+step[1], reach-step[0]*step[0]-step[1]*step[1]
			if z >= 0 && y >= 0 && y < n[1] && spare >= 0 {
				f.join(row, rows[z*n[1]+y], firsts[r], firsts[z*n[1]+y], int32(min(spare, 1)))
			}
		}
	}

	// In order, each parent gives way to its label before its children ask for it.
	sizes := []int{0}
	for r, row := range rows {
		for k, s := range row {
			if i := firsts[r] + int32(k); f[i] == i {
				f[i], sizes = int32(len(sizes)), append(sizes, int(s.hi-s.lo))
			} else {
				f[i] = f[f[i]]
				sizes[f[i]] += int(s.hi - s.lo)
			}
		}
	}
	parallel.For(len(rows), taskElements/width, func(lo, hi int) {
		clear(labels[lo*width : hi*width])
		for r := lo; r < hi; r++ {
			for k, s := range rows[r] {
				for x, label := s.lo, f[int(firsts[r])+k]; x < s.hi; x++ {
					labels[r*width+int(x)] = label
				}
			}
		}
	})
	return sizes
}
