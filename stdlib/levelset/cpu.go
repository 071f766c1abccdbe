package levelset

import (
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/levelset/internal/loops"
)

var tile = [3]int{8, 8, 16}

// cpuKernels works on a bar at a time: the tiles that share their planes and rows. Along a bar, neighbouring tiles
// that are awake join into runs, which package simd takes a row at a time.
type cpuKernels struct {
	model
	tally   tally
	wakes   [][4]uint32 // by tile and field, as in levelsetSchedule
	bars    []bar
	workers []worker
}

// A run is the columns from lo up to hi.
type run struct{ lo, hi int }

type bar struct {
	z, y int
	runs [4][]run // of each field
}

// A worker is the scratch of one goroutine. The slices have a value for each column.
type worker struct {
	force   []float32
	inside  [3][]float32
	nearest [2][2][]float32 // the least distance in each half of a bar's planes and rows
	flips   []run
	tally   totals
	moved   int
}

// margin is how far a voxel that changes sign is felt.
const margin = 4

func (k *cpuKernels) free()       {}
func (k *cpuKernels) read() tally { return k.tally }

func (k *cpuKernels) split(phi *gpu.Array) [][]float32 {
	return slices.Collect(slices.Chunk(raw.Slice[float32](phi), k.voxels()))
}

// mirror folds an index that is at most one outside [0, n).
func mirror(i, n int) int {
	switch i {
	case -1:
		return min(1, n-1)
	case n:
		return max(n-2, 0)
	}
	return i
}

func (k *cpuKernels) row(z, y int) (r loops.Row) {
	r.Length = k.n[2]
	before, after := mirror(y-1, k.n[1]), mirror(y+1, k.n[1])
	for dz := range 3 {
		plane := mirror(z+dz-1, k.n[0]) * k.n[1]
		r.Starts[3*dz], r.Starts[3*dz+1], r.Starts[3*dz+2] = (plane+before)*r.Length, (plane+y)*r.Length, (plane+after)*r.Length
	}
	return r
}

func (k *cpuKernels) eachBar(body func(w *worker, index int, b *bar)) {
	parallel.ForWorker(len(k.bars), 2, func(worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			body(&k.workers[worker], i, &k.bars[i])
		}
	})
}

// rowsOf calls body for each row of a bar, with its place in the bar.
func (k *cpuKernels) rowsOf(b *bar, body func(r *loops.Row, dz, dy int)) {
	var r loops.Row
	for z := b.z; z < min(b.z+tile[0], k.n[0]); z++ {
		for y := b.y; y < min(b.y+tile[1], k.n[1]); y++ {
			r = k.row(z, y)
			body(&r, z-b.z, y-b.y)
		}
	}
}

func (k *cpuKernels) begin(t tally) {
	k.tally = t
	tiles, count := k.tilesOf(tile)
	const all = 1<<27 - 1
	k.wakes = slices.Repeat([][4]uint32{{all, all, all, all}}, count)
	k.bars = make([]bar, tiles[0]*tiles[1])
	for i := range k.bars {
		k.bars[i].z, k.bars[i].y = i/tiles[1]*tile[0], i%tiles[1]*tile[1]
	}
	k.workers = make([]worker, parallel.Workers())
	for i := range k.workers {
		row := func() []float32 { return make([]float32, k.n[2]) }
		k.workers[i] = worker{force: row(), inside: [3][]float32{row(), row(), row()}, nearest: [2][2][]float32{{row(), row()}, {row(), row()}}}
	}
}

func (k *cpuKernels) schedule() {
	k.tally.turn()
	tiles, _ := k.tilesOf(tile)
	k.eachBar(func(_ *worker, index int, b *bar) {
		awake := make([]uint32, 1+tiles[2]+1)
		for offset := range 9 {
			z, y := index/tiles[1]+1-offset/3, index%tiles[1]+1-offset%3
			if z < 0 || z >= tiles[0] || y < 0 || y >= tiles[1] {
				continue
			}
			for x, wakes := range k.wakes[(z*tiles[1]+y)*tiles[2]:][:tiles[2]] {
				for f, bits := range wakes[:k.fieldCount] {
					for dx := 0; bits != 0 && dx < 3; dx++ {
						awake[x+dx] |= bits >> (3*offset + dx) & 1 << f
					}
				}
			}
		}
		for f := range k.fieldCount {
			runs := b.runs[f][:0]
			for x := range tiles[2] {
				switch hi := min((x+1)*tile[2], k.n[2]); {
				case awake[1+x]>>f&1 == 0:
				case len(runs) > 0 && runs[len(runs)-1].hi == x*tile[2]:
					runs[len(runs)-1].hi = hi
				default:
					runs = append(runs, run{x * tile[2], hi})
				}
			}
			b.runs[f] = runs
		}
	})
}

// meansOf returns the means that field f chooses between. Where either side is no class, both are 0, and exert nothing.
func (k *cpuKernels) meansOf(f int) (m loops.Means) {
	for others := range m[0] {
		index := others % (1 << (k.fieldCount - 1))
		q0 := 2*index - index%(1<<f)
		if q1 := q0 | 1<<f; k.allowed>>q0&(k.allowed>>q1)&1 != 0 {
			m[0][others], m[1][others] = k.tally.means[q0], k.tally.means[q1]
		}
	}
	return m
}

// force fills w.force along a run of the row at start.
func (k *cpuKernels) force(w *worker, phi [][]float32, image []uint8, f int, means *loops.Means, start int, span run) {
	others := w.inside // rows of zeros stand for the fields that there are not
	for p := range len(phi) - 1 {
		if field := phi[p+int(bit(p >= f))][start+span.lo : start+span.hi]; k.soft {
			loops.Heaviside(others[p], field)
		} else {
			others[p] = field
		}
	}
	if force := w.force[span.lo:span.hi]; k.soft {
		loops.SoftForce(force, image[start+span.lo:], &others, means, 1<<(len(phi)-1))
	} else {
		loops.HardForce(force, image[start+span.lo:], &others, means)
	}
}

func (k *cpuKernels) step(out, phi, shape, image, mask *gpu.Array) {
	dst, src, shapes, intensity := k.split(out), k.split(phi), k.split(shape), raw.Slice[uint8](image)
	var inside []uint8
	if mask != nil {
		inside = raw.Slice[uint8](mask)
	}
	means := make([]loops.Means, len(src))
	for f := range means {
		means[f] = k.meansOf(f)
	}
	k.eachBar(func(w *worker, _ int, b *bar) {
		k.rowsOf(b, func(r *loops.Row, dz, dy int) {
			w.flips = w.flips[:0]
			for f := range src {
				for _, span := range b.runs[f] {
					k.force(w, src, intensity, f, &means[f], r.Start(), span)
					for x := span.lo; inside != nil && x < span.hi; x++ {
						if inside[r.Start()+x] == 0 {
							w.force[x] = 0
						}
					}
					if loops.Step(dst[f], src[f], shapes[f], w.force, r, span.lo, span.hi, &k.Motion) {
						w.flips = append(w.flips, span)
					}
				}
			}
			k.follow(w, dst, src, intensity, inside, b.z+dz, b.y+dy)
		})
	})
	for i := range k.workers {
		w := &k.workers[i]
		k.tally.add(&w.tally)
		k.tally.changed[0] += w.moved
		w.tally, w.moved = totals{}, 0
	}
}

// follow tallies the voxels of w.flips that changed class, and undoes a change to a code that is no class.
// In a tile that sleeps, dst equals src.
func (k *cpuKernels) follow(w *worker, dst, src [][]float32, intensity, inside []uint8, z, y int) {
	slices.SortFunc(w.flips, func(a, b run) int { return a.lo - b.lo })
	start, done := (z*k.n[1]+y)*k.n[2], 0
	for _, span := range w.flips {
		for i := start + max(span.lo, done); i < start+span.hi; i++ {
			var before, after uint8
			for f := range src {
				before, after = before|bit(src[f][i] > 0)<<(f&3), after|bit(dst[f][i] > 0)<<(f&3)
			}
			switch {
			case after == before:
			case k.allowed>>after&1 != 0:
				if inside != nil && inside[i] == 0 || !k.core.Holds(z, y, i-start) {
					continue
				}
				w.tally.counts[before]--
				w.tally.counts[after]++
				w.tally.sums[before] -= float64(intensity[i])
				w.tally.sums[after] += float64(intensity[i])
				w.moved++
			default:
				for f := range src {
					if (before^after)>>f&1 != 0 {
						dst[f][i] = src[f][i]
					}
				}
			}
		}
		done = max(done, span.hi)
	}
}

func (k *cpuKernels) distances(phi, spare *gpu.Array, keep float32) {
	const passes = band
	for f, field := range k.split(phi) {
		src, dst := field, k.split(spare)[f]
		for pass := range passes {
			k.eachBar(func(w *worker, index int, b *bar) {
				if len(b.runs[f]) == 0 {
					return
				}
				if pass == passes-1 {
					w.forgetNearest(b.runs[f])
					defer k.noteWakes(w, index, f)
				}
				k.rowsOf(b, func(r *loops.Row, dz, dy int) {
					for _, span := range b.runs[f] {
						if pass == 0 {
							loops.Interface(dst, src, r, span.lo, span.hi, keep)
						} else {
							loops.Chamfer(dst, src, w.nearest[dz/margin][dy/margin], r, span.lo, span.hi)
						}
					}
				})
			})
			src, dst = dst, src
		}
	}
}

func (w *worker) forgetNearest(runs []run) {
	for quarter := range 4 {
		for _, span := range runs {
			nearest := w.nearest[quarter/2][quarter%2][span.lo:span.hi]
			for x := range nearest {
				nearest[x] = band
			}
		}
	}
}

// noteWakes records whom the bar's tiles wake: every tile within the margin of a voxel that may change sign.
func (k *cpuKernels) noteWakes(w *worker, index, f int) {
	// Bits for the tiles before, here and after along one axis.
	felt := func(i, length, step int) uint32 {
		return uint32(bit(i < margin)) | 1<<step | uint32(bit(i >= length-margin))<<(2*step)
	}
	wakes := k.wakes[index*len(k.wakes)/len(k.bars):]
	for _, span := range k.bars[index].runs[f] {
		for lo := span.lo; lo < span.hi; lo += tile[2] {
			var bits uint32
			for quarter := range 4 {
				dz, dy := quarter/2, quarter%2
				for x, d := range w.nearest[dz][dy][lo:min(lo+tile[2], span.hi)] {
					if d <= k.reach {
						bits |= felt(x, tile[2], 1) * felt(dy*margin, tile[1], 3) * felt(dz*margin, tile[0], 9)
					}
				}
			}
			wakes[lo/tile[2]][f] = bits
		}
	}
}
