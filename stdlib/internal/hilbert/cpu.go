package hilbert

import (
	"math"
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// A Plan is the Hilbert transform of an even length. That has only odd taps, so it is one real filter on
// the even samples and on the odd ones: a complex convolution of half the length.
type Plan[T float32 | float64] struct {
	radices         []int
	twiddles, gains [][2]T
	places          []int // where the butterflies leave each frequency, in pairs from the start of a tile
}

// NewPlan returns nil unless half of n is a product of radices.
func NewPlan[T float32 | float64](n int) *Plan[T] {
	const longest = 1 << 15
	if n%2 != 0 || n > longest {
		return nil
	}
	h, half := &Plan[T]{}, n/2
	rest := half
	for _, r := range simd.Radices() {
		for ; rest%r == 0; rest /= r {
			h.radices = append(h.radices, r)
			for k := range rest / r * (r - 1) {
				sin, cos := math.Sincos(-2 * math.Pi * float64(k/(r-1)*(1+k%(r-1))) / float64(rest))
				h.twiddles = append(h.twiddles, [2]T{T(cos), T(sin)})
			}
		}
	}
	if rest > 1 {
		return nil
	}
	for k := range half {
		g, place, stride := gain(k, half), 0, half
		for _, r := range h.radices {
			stride /= r
			place, k = place+k%r*stride, k/r
		}
		h.gains, h.places = append(h.gains, [2]T{T(real(g)), T(imag(g))}), append(h.places, place*tileWidth[T]())
	}
	return h
}

func (h *Plan[T]) transform(tile [][2]T) {
	stride, factors := len(h.gains), h.twiddles
	for _, r := range h.radices {
		stride /= r
		simd.Butterflies(numeric.Cast[T](tile), factors, r, stride)
		factors = factors[stride*(r-1):]
	}
}

// A Reader gives one worker a span of the analytic signal of frame after frame, so that it never leaves the cache.
type Reader[T float32 | float64] struct {
	signal            *gpu.Array
	plan              *Plan[T] // nil for a complex signal
	samples, at, span int
	withMean          bool
	tile, spare       [][2]T
	frames            [2]simd.Split[T] // used in turn
}

// NewReader reads span samples from at on, without their frame's mean. So many zeros as slack follow them.
func NewReader[T float32 | float64](signal *gpu.Array, plan *Plan[T], at, span, slack int) *Reader[T] {
	r := &Reader[T]{signal: signal, plan: plan, samples: signal.Shape()[len(signal.Shape())-1], at: at, span: span}
	for i := range r.frames {
		r.frames[i] = simd.Split[T]{Re: make([]T, span+slack), Im: make([]T, span+slack)}
	}
	if plan != nil {
		r.tile, r.spare = make([][2]T, r.samples/2*tileWidth[T]()), make([][2]T, r.samples/2*tileWidth[T]())
	}
	return r
}

// Each visits frames lo to hi, each with the one visited before it.
func (r *Reader[T]) Each(lo, hi int, visit func(frame int, before, now simd.Split[T])) {
	switch {
	case r.plan == nil:
		for frame := lo; frame < hi; frame++ {
			now := r.frames[frame%2]
			for i, z := range numeric.Cast[[2]T](raw.Bytes(r.signal))[frame*r.samples+r.at:][:r.span] {
				now.Re[i], now.Im[i] = z[0], z[1]
			}
			visit(frame, r.frames[1-frame%2], now)
		}
	case r.signal.DType() == gpu.Int16:
		analyse(r, raw.Slice[int16](r.signal), lo, hi, visit)
	default:
		analyse(r, raw.Slice[T](r.signal), lo, hi, visit)
	}
}

func analyse[T float32 | float64, S int16 | float32 | float64](r *Reader[T], rf []S, lo, hi int, visit func(int, simd.Split[T], simd.Split[T])) {
	h, n, width := r.plan, r.samples, tileWidth[T]()
	tile, spare, half := r.tile, r.spare, n/2
	for ; lo < hi; lo += width {
		count := min(width, hi-lo)
		if count < width {
			clear(tile)
		}
		for j := range count {
			x, column := numeric.Cast[[2]S](rf[(lo+j)*n:][:n]), tile[j:]
			offset := T(x[0][0]) // so that a constant frame gives exact zeros
			for m, v := range x {
				column[m*width] = [2]T{T(v[0]) - offset, T(v[1]) - offset}
			}
		}
		h.transform(tile)
		// With the frequencies reversed, a second forward transform is the inverse.
		for k, g := range h.gains {
			to := spare[min(k, 1)*(half-k)*width:][:width]
			for j, z := range tile[h.places[k]:][:width] {
				to[j] = [2]T{z[0]*g[0] - z[1]*g[1], z[0]*g[1] + z[1]*g[0]}
			}
		}
		h.transform(spare)
		for j := range count {
			x, now := rf[(lo+j)*n:][:n], r.frames[(lo+j)%2]
			offset, mean, re := T(x[0]), (tile[j][0]+tile[j][1])/T(n), now.Re[:r.span]
			if r.withMean {
				offset, mean = 0, 0
			}
			for i, v := range x[r.at:][:len(re)] {
				re[i] = T(v) - offset - mean
			}
			// Element m of the convolution is samples 2m + 1 and 2m + 2.
			column, im, m := spare[j:], now.Im[:r.span], r.at/2
			if r.at%2 == 0 {
				im[0], im = column[h.places[(m+half-1)%half]][1], im[1:]
			}
			whole := numeric.Cast[[2]T](im)
			for i, place := range h.places[m:][:len(whole)] {
				whole[i] = column[place]
			}
			if len(im)%2 == 1 {
				im[len(im)-1] = column[h.places[m+len(whole)]][0]
			}
			visit(lo+j, r.frames[1-(lo+j)%2], now)
		}
	}
}

// tileWidth is how many frames are transformed side by side.
func tileWidth[T float32 | float64]() int { return simd.RowBytes / 2 / int(unsafe.Sizeof(T(0))) }

func onCPU[T float32 | float64](rf *gpu.Array, n int, t gpu.DType, withMean bool) *gpu.Array {
	h := NewPlan[T](n)
	if h == nil {
		return nil
	}
	out := raw.Empty(rf.Device(), t, rf.Shape()...)
	dst, readers := numeric.Cast[[2]T](raw.Bytes(out)), make([]*Reader[T], parallel.Workers())
	parallel.ForWorker(rf.Len()/n, 64, func(worker, lo, hi int) {
		if readers[worker] == nil {
			readers[worker] = NewReader(rf, h, 0, n, 0)
			readers[worker].withMean = withMean
		}
		readers[worker].Each(lo, hi, func(frame int, _, z simd.Split[T]) {
			row := dst[frame*n:][:n]
			for i := range row {
				row[i] = [2]T{z.Re[i], z.Im[i]}
			}
		})
	})
	return out
}
