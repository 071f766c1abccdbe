package simd

import (
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd/avx2"
)

// PixelLanes is the number of pixels that the loops on bytes take at a time.
const PixelLanes = 32

// WeightBits is the number of binary places in the weights of [BlendRows] and [Resampler]. Weights are not negative,
// and add up to 1.
const WeightBits = 14

const halfWeight = 1 << (WeightBits - 1)

// BlendRows sets dst[i] to the sum over k of weights[k] * src[offsets[k]+i], rounded. The number of offsets is even.
func BlendRows(dst, src []byte, offsets []int, weights []int16) {
	weights = weights[:len(offsets)]
	if UseAVX2 && len(dst) >= PixelLanes {
		_ = src[slices.Min(offsets) : slices.Max(offsets)+len(dst) : len(src)]
		avx2.BlendRows(&dst[0], &src[0], &offsets[0], &weights[0], len(offsets)&^1, len(dst))
		return
	}
	for i := range dst {
		sum := int32(halfWeight)
		for k, offset := range offsets {
			sum += int32(weights[k]) * int32(src[offset+i])
		}
		dst[i] = byte(sum >> WeightBits)
	}
}

// A Resampler makes each pixel of a row from a few neighbouring pixels of another.
type Resampler struct {
	starts  []int32
	weights []int16
	taps    int

	// For AVX2, which takes four pixels from one load of 16 bytes, and 16 pixels at a time. Empty if they lie too far apart.
	bases  []int   // of each load
	tables []int16 // for each 16 pixels: which bytes to pick, then the weights of each pair of taps
}

// NewResampler returns the resampler whose pixel i is the sum over t < taps of weights[i*taps+t] * src[starts[i]+t], rounded.
// taps is even, and starts never fall.
func NewResampler(starts []int32, weights []int16, taps int) *Resampler {
	const group, loaded, zero = 16, 16, -0x100 // a byte with its top bit set picks 0
	r := &Resampler{starts: starts, weights: weights, taps: taps}
	for first := 0; first < len(starts); first += group {
		table := make([]int16, 2*group*(1+taps/2))
		for slot := range group {
			// Packing two vectors interleaves their halves, so the middle fours change places.
			four := first + []int{0, 8, 4, 12}[slot/4]
			i, base := min(four+slot%4, len(starts)-1), starts[min(four, len(starts)-1)]
			if starts[i]-base+2 > loaded {
				return &Resampler{starts: starts, weights: weights, taps: taps}
			} else if slot%4 == 0 {
				r.bases = append(r.bases, int(base))
			}
			table[2*slot], table[2*slot+1] = zero|int16(starts[i]-base), zero|int16(starts[i]-base+1)
			for t, w := range weights[i*taps:][:taps] {
				table[2*group*(1+t/2)+2*slot+t%2] = w
			}
		}
		r.tables = append(r.tables, table...)
	}
	return r
}

// Slack returns the bytes that both rows of [Resampler.Apply] need after their last pixel.
func (r *Resampler) Slack() int { return r.taps + 16 }

// Apply resamples src into dst, whose slack it may overwrite.
func (r *Resampler) Apply(dst, src []byte) {
	n := len(r.starts)
	_, _ = dst[n+r.Slack()-1], src[int(r.starts[n-1])+r.Slack()-1]
	if UseAVX2 && r.tables != nil {
		avx2.Resample(&dst[0], &src[0], &r.bases[0], &r.tables[0], r.taps, n)
		return
	}
	for i, start := range r.starts {
		sum, from := int32(halfWeight), src[start:][:r.taps]
		for t, w := range r.weights[i*r.taps:][:r.taps] {
			sum += int32(w) * int32(from[t])
		}
		dst[i] = byte(sum >> WeightBits)
	}
}
