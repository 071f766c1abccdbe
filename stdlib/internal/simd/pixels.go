package simd

import "slices"

// PixelLanes is the number of pixels that the loops on bytes take at a time.
const PixelLanes = 32

// Grey sets dst[i] to (299 R + 587 G + 114 B + 500) / 1000 of pixel i of rgb.
func Grey(dst, rgb []byte) {
	rgb = rgb[: 3*len(dst) : len(rgb)]
	if useAVX2 && len(dst) >= PixelLanes {
		greyAVX2(&dst[0], &rgb[0], len(dst))
		return
	}
	for i := range dst {
		p := rgb[3*i : 3*i+3]
		dst[i] = byte((299*uint32(p[0]) + 587*uint32(p[1]) + 114*uint32(p[2]) + 500) / 1000)
	}
}

// SobelBits sets bit x%32 of dst[x/32] to whether Gx² + Gy² exceeds limit at pixel x + 1 of the row here.
// Each row has 32*len(dst) + 2 pixels.
func SobelBits(dst []uint32, above, here, below []byte, limit int32) {
	n := PixelLanes * len(dst)
	above, here, below = above[:n+2], here[:n+2], below[:n+2]
	if useAVX2 && n > 0 {
		sobelBitsAVX2(&dst[0], &above[0], &here[0], &below[0], &limit, n)
		return
	}
	column := func(i int) (sum, rise int32) {
		a, c := int32(above[i]), int32(below[i])
		return a + 2*int32(here[i]) + c, c - a
	}
	leftSum, leftRise := column(0)
	sum, rise := column(1)
	for word := range dst {
		var found uint32
		for x := range PixelLanes {
			rightSum, rightRise := column(PixelLanes*word + x + 2)
			gx, gy := rightSum-leftSum, leftRise+2*rise+rightRise
			found = found>>1 | uint32(limit-gx*gx-gy*gy)&(1<<31)
			leftSum, leftRise, sum, rise = sum, rise, rightSum, rightRise
		}
		dst[word] = found
	}
}

// WeightBits is the number of binary places in the weights of [BlendRows] and [Resampler]. Weights are not negative,
// and add up to 1.
const WeightBits = 14

const halfWeight = 1 << (WeightBits - 1)

// BlendRows sets dst[i] to the sum over k of weights[k] * src[offsets[k]+i], rounded. The number of offsets is even.
func BlendRows(dst, src []byte, offsets []int, weights []int16) {
	weights = weights[:len(offsets)]
	if useAVX2 && len(dst) >= PixelLanes {
		_ = src[slices.Min(offsets) : slices.Max(offsets)+len(dst) : len(src)]
		blendRowsAVX2(&dst[0], &src[0], &offsets[0], &weights[0], len(offsets)&^1, len(dst))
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
	if useAVX2 && r.tables != nil {
		resampleAVX2(&dst[0], &src[0], &r.bases[0], &r.tables[0], r.taps, n)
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

// ColourBits is the number of binary places in a [ColourMatrix].
const ColourBits = 13

// A ColourMatrix turns luma and chroma into colours.
type ColourMatrix struct {
	rows  [3][4]int32
	lanes [3][3][8]int32 // for AVX2, in every lane: the factor of Y, those of the pair U and V, and the constant
}

// NewColourMatrix returns the matrix whose rows, for red, green and blue, hold the factors of Y, U and V and then a constant.
// The factors fit 16 bits, and that of Y is positive and the same in each row.
func NewColourMatrix(rows [3][4]int32) *ColourMatrix {
	m := &ColourMatrix{rows: rows}
	for c, row := range rows {
		for lane := range 8 {
			m.lanes[c][0][lane], m.lanes[c][1][lane], m.lanes[c][2][lane] = row[0], row[1]&0xffff|row[2]<<16, row[3]
		}
	}
	return m
}

// Colours sets rgb to the colours of a row of luma y whose chroma u and v have half as many samples, rounded up.
func Colours(rgb, y, u, v []byte, m *ColourMatrix) {
	rgb, u, v = rgb[:3*len(y)], u[:(len(y)+1)/2], v[:(len(y)+1)/2]
	done := 0
	if useAVX2 && len(y) >= PixelLanes {
		done = len(y) &^ 1
		coloursAVX2(&rgb[0], &y[0], &u[0], &v[0], &m.lanes[0][0][0], done)
	}
	for x := done; x < len(y); x++ {
		for c := range m.rows {
			row := &m.rows[c]
			sum := row[0]*int32(y[x]) + row[1]*int32(u[x/2]) + row[2]*int32(v[x/2]) + row[3]
			rgb[3*x+c] = byte(min(max(sum>>ColourBits, 0), 255))
		}
	}
}
