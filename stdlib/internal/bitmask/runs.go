package bitmask

import (
	"encoding/binary"
	"math/bits"
)

// A Run is the voxels of one row from Lo up to Hi. [Label] sets its Part.
type Run struct{ Lo, Hi, Part int32 }

// AppendRuns adds the longest runs of bytes that are not 0.
func AppendRuns(runs []Run, row []uint8) []Run {
	var open uint64 // 1 within a run
	for x := 0; x <= len(row); x += 64 {
		word := nonzeroBits(row[x:min(x+64, len(row))])
		for edges := word ^ (word<<1 | open); edges != 0; edges &= edges - 1 {
			if at := int32(x + bits.TrailingZeros64(edges)); open == 0 {
				runs = append(runs, Run{Lo: at})
			} else {
				runs[len(runs)-1].Hi = at
			}
			open ^= 1
		}
	}
	return runs
}

// nonzeroBits returns a bit for each of up to 64 bytes.
func nonzeroBits(bytes []uint8) (word uint64) {
	const low7, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081 // gather brings each byte's top bit to the top byte
	i := 0
	for ; i+8 <= len(bytes); i += 8 {
		eight := binary.LittleEndian.Uint64(bytes[i:])
		word |= ((eight&low7 + low7) | eight) &^ low7 * gather >> 56 << i
	}
	for ; i < len(bytes); i++ {
		word |= uint64(min(bytes[i], 1)) << i
	}
	return word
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
	count := 0
	for _, row := range rows {
		count += len(row)
	}
	f, firsts := make(forest, 0, count), make([]int32, len(rows))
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
