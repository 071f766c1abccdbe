package bitmask

// A Run is the voxels of one row from Lo up to Hi. [Label] sets its Part.
type Run struct{ Lo, Hi, Part int32 }

// RunsOf returns the longest runs of bytes that are not 0.
func RunsOf(row []uint8) (runs []Run) {
	for x := 0; x < len(row); x++ {
		if lo := x; row[x] != 0 {
			for x < len(row) && row[x] != 0 {
				x++
			}
			runs = append(runs, Run{Lo: int32(lo), Hi: int32(x)})
		}
	}
	return runs
}

// A forest holds each run's parent, which comes before it, so that a root is the first run of its component.
type forest []int32

func (f forest) root(i int32) int32 {
	for ; f[i] != i; i = f[i] {
		f[i] = f[f[i]]
	}
	return i
}

// join unites the runs of two rows, numbered from first and otherFirst, that overlap or come within slack of it.
func (f forest) join(row, other []Run, first, otherFirst, slack int32) {
	for i, j := int32(0), int32(0); int(i) < len(row) && int(j) < len(other); {
		if row[i].Lo < other[j].Hi+slack && other[j].Lo < row[i].Hi+slack {
			a, b := f.root(first+i), f.root(otherFirst+j)
			f[max(a, b)] = min(a, b)
		}
		if row[i].Hi < other[j].Hi {
			i++
		} else {
			j++
		}
	}
}

// Label numbers the connected parts from 1 in reading order, and returns the size of each after a 0. The rows are those
// of planes of the given height, and neighbours touch if they differ on at most reach axes.
func Label(rows [][]Run, height, reach int) (sizes []int) {
	var f forest
	firsts := make([]int32, len(rows))
	for r, row := range rows {
		firsts[r] = int32(len(f))
		for range row {
			f = append(f, int32(len(f)))
		}
		for _, step := range [4][2]int{{0, -1}, {-1, 0}, {-1, -1}, {-1, 1}} {
			z, y, spare := r/height+step[0], r%height+step[1], reach-step[0]*step[0]-step[1]*step[1]
			if z >= 0 && y >= 0 && y < height && spare >= 0 {
				f.join(row, rows[z*height+y], firsts[r], firsts[z*height+y], int32(min(spare, 1)))
			}
		}
	}

	// In order, each parent gives way to its label before its children ask for it.
	sizes = []int{0}
	for r, row := range rows {
		for k, run := range row {
			i := firsts[r] + int32(k)
			if f[i] == i {
				f[i], sizes = int32(len(sizes)), append(sizes, 0)
			} else {
				f[i] = f[f[i]]
			}
			row[k].Part = f[i]
			sizes[f[i]] += int(run.Hi - run.Lo)
		}
	}
	return sizes
}
