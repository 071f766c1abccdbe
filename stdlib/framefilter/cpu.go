package framefilter

import (
	"image"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// A core takes so many rows at a time, from colours to edges, while they stay in its cache.
const band = 64

type cpuKernels []workspace // one for each core

func newCPUKernels() cpuKernels { return make(cpuKernels, parallel.Workers()) }

// eachBand calls body for the rows from lo to hi of every frame.
func (k cpuKernels) eachBand(count, height int, body func(w *workspace, frame, lo, hi int)) {
	bands := (height + band - 1) / band
	parallel.ForWorker(count*bands, 1, func(worker, i, _ int) {
		body(&k[worker], i/bands, i%bands*band, min(height, (i%bands+1)*band))
	})
}

// A workspace makes rows of grey at the working size.
type workspace struct {
	scaled plane.ScaledRows
	rows   []byte
}

// start prepares for a band, and returns room for three of its rows, each with a pixel before it and slack after.
func (w *workspace) start(p *plan) (above, here, below []byte) {
	length := p.work.X + simd.PixelLanes + 2
	if p.scaler != nil {
		length += w.scaled.Start(p.scaler)
	}
	w.rows = slices.Grow(w.rows[:0], 3*length)[:3*length]
	return w.rows[:length], w.rows[length:][:length], w.rows[2*length:]
}

// row sets dst[1:] to row y of a frame, with the border repeated. Within a band, y never falls.
func (w *workspace) row(dst []byte, frame picture, p *plan, y int) {
	y, width := min(max(y, 0), p.work.Y-1), p.source.X
	if p.scaler == nil {
		frame.grey(dst[1:][:width], y*width)
	} else {
		w.scaled.Make(dst[1:], y, func(row []byte, y int) { frame.grey(row, y*width) })
	}
	dst[0], dst[p.work.X+1] = dst[1], dst[p.work.X]
}

// bitmapAt returns frame i of an array of bits.
func bitmapAt(bits *gpu.Array, p *plan, i int) bitmap {
	n := p.work.Y * bitmask.Pitch(p.work.X)
	return bitmap{bitmask.Mask{Size: p.work, Words: raw.Slice[uint32](bits)[i*n:][:n]}}
}

// trim clears what lies outside the picture and the mask in row y.
func (b bitmap) trim(y int, mask *gpu.Array) {
	row := b.Row(y)
	last := len(row) - 3
	row[0], row[last], row[last+1], row[last+2] = 0, row[last]&(^uint32(0)>>(-b.Size.X&31)), 0, 0
	if mask != nil {
		for i, allowed := range raw.Slice[uint32](mask)[y*len(row):][:len(row)] {
			row[i] &= allowed
		}
	}
}

func (cpuKernels) place(b batch) batch { return b }

func (k cpuKernels) grey(b batch, p *plan) *gpu.Array {
	pitch := pitchOf(p.work.X)
	out := raw.Empty(gpu.CPU(), gpu.Uint8, b.count, p.work.Y, pitch)
	k.eachBand(b.count, p.work.Y, func(w *workspace, frame, lo, hi int) {
		made, _, _ := w.start(p)
		for y := lo; y < hi; y++ {
			w.row(made, b.picture(frame), p, y)
			row := raw.Bytes(out)[(frame*p.work.Y+y)*pitch:][:pitch]
			for x := copy(row, made[1:][:p.work.X]); x < pitch; x++ {
				row[x] = row[x-1]
			}
		}
	})
	return out
}

func (k cpuKernels) edges(b batch, p *plan, mask *gpu.Array, limit int) *gpu.Array {
	words := bitmask.Pitch(p.work.X)
	out := raw.Empty(gpu.CPU(), gpu.Uint32, b.count, p.work.Y, words)
	k.eachBand(b.count, p.work.Y, func(w *workspace, i, lo, hi int) {
		frame, edges := b.picture(i), bitmapAt(out, p, i)
		above, here, below := w.start(p)
		w.row(above, frame, p, lo-1)
		w.row(here, frame, p, lo)
		for y := lo; y < hi; y++ {
			w.row(below, frame, p, y+1)
			sobelBits(edges.Row(y)[1:words-2], above, here, below, int32(limit))
			edges.trim(y, mask)
			above, here, below = here, below, above
		}
	})
	return out
}

// A gradient is Sobel's, with the square of its length.
type gradient struct{ x, y, square float32 }

// gradients sets dst[1:] to row y of a picture's gradient, with the border repeated. Outside the picture it is 0.
func gradients(dst []gradient, smooth []float32, size image.Point, y int) {
	if y < 0 || y >= size.Y {
		clear(dst)
		return
	}
	row := func(y int) []float32 { return smooth[min(max(y, 0), size.Y-1)*pitchOf(size.X):][:size.X] }
	a, b, c := row(y-1), row(y), row(y+1)
	for x := range size.X {
		l, r := max(x-1, 0), min(x+1, size.X-1)
		gx, gy := (a[r]-a[l])+2*(b[r]-b[l])+(c[r]-c[l]), (c[l]-a[l])+2*(c[x]-a[x])+(c[r]-a[r])
		dst[1+x] = gradient{gx, gy, gx*gx + gy*gy}
	}
}

func (k cpuKernels) canny(smooth *gpu.Array, p *plan, mask *gpu.Array, limit float32) *gpu.Array {
	const slope = math.Sqrt2 - 1 // of 22.5 degrees
	count := smooth.Shape()[0]
	out := raw.Zeros(gpu.CPU(), gpu.Uint32, count, p.work.Y, bitmask.Pitch(p.work.X))
	k.eachBand(count, p.work.Y, func(_ *workspace, frame, lo, hi int) {
		values, edges := raw.Slice[float32](smooth)[frame*smooth.Len()/count:], bitmapAt(out, p, frame)
		var rows [3][]gradient
		for i := range rows {
			rows[i] = make([]gradient, p.work.X+2)
			gradients(rows[i], values, p.work, lo-2+i)
		}
		for y := lo; y < hi; y++ {
			rows[0], rows[1], rows[2] = rows[1], rows[2], rows[0]
			gradients(rows[2], values, p.work, y+1)
			found := edges.Row(y)[1:]
			for x, g := range rows[1][1:][:p.work.X] {
				if g.square <= limit {
					continue
				}
				dx, dy := 1, 1
				switch across, down := max(g.x, -g.x), max(g.y, -g.y); {
				case down <= slope*across:
					dy = 0
				case across < slope*down:
					dx = 0
				case g.x*g.y < 0:
					dx = -1
				}
				if g.square > rows[1+dy][1+x+dx].square && g.square >= rows[1-dy][1+x-dx].square {
					found[x/32] |= 1 << (x % 32)
				}
			}
			edges.trim(y, mask)
		}
	})
	return out
}

func (cpuKernels) tally(bits *gpu.Array, p *plan, g grid, counted launch.FrameCounted) []int32 {
	sums := make([]int32, bits.Shape()[0]*g.count())
	parallel.For(len(sums), 128, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			edges, r := bitmapAt(bits, p, i/g.count()), g.block(i%g.count()).Intersect(image.Rectangle{Max: p.work})
			if counted == launch.FrameLinks {
				sums[i] = int32(edges.links(r))
			} else {
				sums[i] = int32(edges.pixels(r, counted == launch.FrameIsolatedPixels))
			}
		}
	})
	return sums
}

func (cpuKernels) unpack(bits *gpu.Array, p *plan) *gpu.Array {
	return raw.Wrap(bitmapAt(bits, p, 0).Bytes(), p.work.Y, p.work.X)
}

func (k cpuKernels) laplacian(grey *gpu.Array, p *plan, mask *gpu.Array) []int64 {
	count, size := grey.Shape()[0], p.work
	sums := make([]int64, 2*count*size.Y)
	k.eachBand(count, size.Y, func(_ *workspace, frame, lo, hi int) {
		row := func(y int) []byte {
			return raw.Bytes(grey)[(frame*size.Y+min(max(y, 0), size.Y-1))*pitchOf(size.X):][:size.X]
		}
		for y := lo; y < hi; y++ {
			var sum, squares int64
			var allowed []uint32
			if mask != nil {
				allowed = bitmapAt(mask, p, 0).Row(y)[1:]
			}
			above, here, below := row(y-1), row(y), row(y+1)
			for x, centre := range here {
				if allowed == nil || allowed[x/32]>>(x%32)&1 != 0 {
					l := int64(above[x]) + int64(below[x]) + int64(here[max(x-1, 0)]) + int64(here[min(x+1, size.X-1)]) - 4*int64(centre)
					sum, squares = sum+l, squares+l*l
				}
			}
			sums[2*(frame*size.Y+y)], sums[2*(frame*size.Y+y)+1] = sum, squares
		}
	})
	return sums
}
