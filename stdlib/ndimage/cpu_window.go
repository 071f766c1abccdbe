package ndimage

import (
	"unsafe"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/stdlib/ndimage/internal/avx2"
)

type ordered interface{ uint8 | float }

// stepBytes is what the AVX2 loops that compare take at a time, and the least that they can.
const stepBytes = 128

func stepOf[T ordered]() int { return stepBytes / int(unsafe.Sizeof(T(0))) }

// eachSpan has fill make all of out, in spans for which the window of dst[i] has its corner at src[i].
// A span runs on through the padding between rows, so that short rows fill vectors too.
func eachSpan[T ordered](out, in *gpu.Array, w window, fill func(worker int, dst, src []T)) {
	const longest = 1 << 12
	values, src, width, pitch := raw.Slice[T](out), raw.Slice[T](in), w.n[2], w.padded[2]
	area := (w.n[1]-1)*pitch + width
	spans := numeric.CeilDiv(area, longest)
	scratch := make([][]T, parallel.Workers())
	parallel.ForWorker(w.n[0]*spans, 8*taskElements/(area/spans*len(w.offsets)), func(worker, lo, hi int) {
		if scratch[worker] == nil {
			scratch[worker] = make([]T, numeric.CeilDiv(area, spans))
		}
		for task := lo; task < hi; task++ {
			z, first, end := task/spans, task%spans*area/spans, (task%spans+1)*area/spans
			made := scratch[worker][:end-first]
			fill(worker, made, src[z*w.padded[1]*pitch+first:])
			for y := first / pitch; y*pitch < end; y++ {
				if from, to := max(y*pitch, first), min(y*pitch+width, end); from < to {
					copy(values[(z*w.n[1]+y)*width+from-y*pitch:], made[from-first:to-first])
				}
			}
		}
	})
}

// A picker sets dst[i] to the least or the greatest of src[offsets[k]+i], or to NaN if there is one.
type picker[T ordered] func(dst, src []T, offsets []int)

func pickerOf[T ordered](greatest bool, vectorLeast, vectorGreatest func(dst, src *T, offsets *int, taps, n int)) picker[T] {
	vector := vectorLeast
	if greatest {
		vector = vectorGreatest
	}
	return func(dst, src []T, offsets []int) {
		if simd.UseAVX2 && len(dst) >= stepOf[T]() {
			vector(&dst[0], &src[0], &offsets[0], len(offsets), len(dst))
			return
		}
		copy(dst, src[offsets[0]:])
		for _, offset := range offsets[1:] {
			if line := src[offset:][:len(dst)]; greatest {
				for x, v := range line {
					dst[x] = max(dst[x], v)
				}
			} else {
				for x, v := range line {
					dst[x] = min(dst[x], v)
				}
			}
		}
	}
}

// extremes are the kernels of a picker of any type.
type extremes interface {
	window(out, in *gpu.Array, w window)
	along(out, in *gpu.Array, taps, before int, l lines)
	sweep(in *gpu.Array, n [3]int, b box) *gpu.Array
}

func extremesOf(t gpu.DType, greatest bool) extremes {
	switch t {
	case gpu.Uint8:
		return pickerOf(greatest, avx2.Least8, avx2.Greatest8)
	case gpu.Float32:
		return pickerOf(greatest, avx2.Least32, avx2.Greatest32)
	}
	return pickerOf(greatest, avx2.Least64, avx2.Greatest64)
}

func (cpuKernels) windowExtreme(out, in *gpu.Array, w window, greatest bool) {
	extremesOf(in.DType(), greatest).window(out, in, w)
}

func (cpuKernels) extremeAlong(out, in *gpu.Array, taps, before int, greatest bool, l lines) {
	extremesOf(in.DType(), greatest).along(out, in, taps, before, l)
}

// spreadBits never applies: a vector already holds 32 voxels of a mask.
func (cpuKernels) spreadBits(*gpu.Array, [3]int, footprint, bool) *gpu.Array { return nil }

func (pick picker[T]) window(out, in *gpu.Array, w window) {
	eachSpan(out, in, w, func(_ int, dst, src []T) { pick(dst, src, w.offsets) })
}

// along makes windows four times as long in each pass over a strip, until a few of them cover the one that is wanted.
func (pick picker[T]) along(out, in *gpu.Array, taps, before int, l lines) {
	const radix = 4
	values := raw.Slice[T](out)
	eachStrip(raw.Slice[T](in), taps, before, Replicate, l, func() func(strip[T]) {
		var offsets []int
		var scratch []T
		return func(s strip[T]) {
			if len(scratch) < len(s.padded) {
				scratch = make([]T, len(s.padded))
			}
			covered := 1
			for spare := scratch; taps > 2*radix*covered; covered *= radix {
				offsets = multiples(offsets, radix, covered*s.width)
				spare = spare[:len(s.padded)-offsets[radix-1]]
				pick(spare, s.padded, offsets)
				s.padded, spare = spare, s.padded
			}
			offsets = append(multiples(offsets, (taps-1)/covered, covered*s.width), (taps-covered)*s.width)
			s.write(values, func(dst, src []T) { pick(dst, src, offsets) })
		}
	})
}
