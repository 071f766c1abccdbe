package ndimage

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// A tide is a queue of voxels by a height that never falls below the last one taken: a radix heap on the height's bytes.
// A voxel waits under the first byte in which its key differs from that one, and so moves at most once for each.
type tide struct {
	last    uint64
	buckets [8 * 256][]waiting
	used    [8 * 256 / 64]uint64
	taken   []waiting
}

type waiting struct {
	key   uint64
	voxel int32
}

// keyOf returns a number that sorts as the height does.
func keyOf(height float64) uint64 {
	key := math.Float64bits(height)
	return key ^ (uint64(int64(key)>>63) | 1<<63)
}

func (t *tide) push(w waiting) {
	digit := (bits.Len64(w.key^t.last|1) - 1) >> 3
	b := digit<<8 | int(w.key>>(8*digit)&255)
	t.buckets[b] = raw.Append(t.buckets[b], w)
	t.used[b>>6] |= 1 << (b & 63)
}

// lowest removes all the voxels of the least height. They are the caller's until the next call, and none is the end.
func (t *tide) lowest() []waiting {
	for i, word := range &t.used {
		if word == 0 {
			continue
		}
		b := i<<6 | bits.TrailingZeros64(word)
		all := t.buckets[b]
		t.buckets[b], t.used[i], t.last, t.taken = all[:0], word&(word-1), all[0].key, t.taken[:0]
		for _, w := range all[1:] {
			t.last = min(t.last, w.key)
		}
		for _, w := range all {
			if w.key == t.last {
				t.taken = raw.Append(t.taken, w)
			} else {
				t.push(w)
			}
		}
		return t.taken
	}
	return nil
}

// cheapestPaths is Dijkstra's search from the voxels whose distance is 0.
func cheapestPaths[T float](distance, cost []T, offsets []int, halfLengths []float64, limit T) {
	queue, halves := new(tide), numeric.Tabulate(len(offsets), func(k int) T { return T(halfLengths[k]) })
	for p, d := range distance {
		if d == 0 {
			queue.push(waiting{key: keyOf(0), voxel: int32(p)})
		}
	}
	for front := queue.lowest(); front != nil; front = queue.lowest() {
		for _, w := range front {
			p := int(w.voxel)
			d, c := distance[p], cost[p]
			if keyOf(float64(d)) != w.key {
				continue
			}
			for k, offset := range offsets {
				q := p + offset
				if next := d + simd.Mul(cost[q]+c, halves[k]); next < distance[q] && next <= limit {
					distance[q] = next
					queue.push(waiting{key: keyOf(float64(next)), voxel: int32(q)})
				}
			}
		}
	}
}

// flood is the watershed, where walls have a negative label. It visits the other voxels from the lowest up, so it needs no queue:
// one that has a label when the water reaches it passes that on. Each level starts in the order of the labels, which its later waves inherit.
func flood[T numeric.Float](labels []int32, order []int64, heights []T, offsets []int) {
	const sunken = math.MinInt32 // under the water's level, and not yet reached
	const ahead = 32
	var front, next []int
	for i, warmed := 0, 0; i < len(order); {
		// Loads that wait for nothing overlap, and bring the next voxels' neighbours into the cache.
		if i >= warmed {
			warmed = min(i+ahead, len(order))
			warm(labels, order[i:warmed], offsets)
		}
		for level := heights[i]; i < len(order) && heights[i] == level; i++ {
			if p := int(order[i]); labels[p] == 0 {
				labels[p] = sunken
			} else {
				front = raw.Append(front, p)
			}
		}
		if len(front) > 1 {
			slices.SortFunc(front, func(p, q int) int { return cmp.Compare(labels[p], labels[q]) })
		}
		for ; len(front) > 0; front, next = next, front[:0] {
			for _, p := range front {
				label := labels[p]
				for _, offset := range offsets {
					found := labels[p+offset]
					if found == sunken {
						next = raw.Append(next, p+offset)
					}
					if found<<1 == 0 { // dry or sunken
						found = label
					}
					labels[p+offset] = found
				}
			}
		}
	}
}

//go:noinline
func warm(labels []int32, voxels []int64, offsets []int) (sum int32) {
	for _, p := range voxels {
		for _, offset := range offsets {
			sum += labels[int(p)+offset]
		}
	}
	return sum
}

// drain is reconstruction by erosion. A scan each way does most of it, as in Vincent, IEEE Trans. Image Processing 2(2), 1993,
// and the rest goes from the lowest level up, so that no voxel falls twice more. The offsets rise.
func drain[T numeric.Float](level, floor []T, offsets []int) {
	before, after, reach := offsets[:len(offsets)/2], offsets[len(offsets)/2:], offsets[len(offsets)-1]
	fall := func(p int, offsets []int) {
		low := level[p]
		if low == floor[p] {
			return
		}
		for _, offset := range offsets {
			if v := level[p+offset]; v < low {
				low = v
			}
		}
		level[p] = max(low, floor[p])
	}
	for p := reach; p < len(level)-reach; p++ {
		fall(p, before)
	}
	queue := new(tide)
	for p := len(level) - reach - 1; p >= reach; p-- {
		fall(p, after)
		for _, offset := range after {
			if q := p + offset; level[q] > level[p] && level[q] > floor[q] {
				queue.push(waiting{key: keyOf(float64(level[p]) + 0), voxel: int32(p)})
				break
			}
		}
	}
	for front := queue.lowest(); front != nil; front = queue.lowest() {
		for _, w := range front {
			for _, offset := range offsets {
				q := int(w.voxel) + offset
				if low := max(level[w.voxel], floor[q]); low < level[q] {
					level[q] = low
					queue.push(waiting{key: keyOf(float64(low) + 0), voxel: int32(q)})
				}
			}
		}
	}
}
