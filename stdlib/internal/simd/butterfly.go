package simd

import (
	"math"
	"unsafe"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd/avx2"
)

// RowBytes is the size of a row of a Fourier tile, which holds one element of each of several lines as (re, im) pairs.
const RowBytes = 64

// Radices are the sizes of butterfly that [Butterflies] has, best first.
func Radices() []int {
	if UseAVX2 {
		return []int{8, 4, 2, 3, 5, 7, 11, 13}
	}
	return []int{4, 2, 3, 5, 7, 11, 13}
}

// Butterflies does one stage of a forward decimation in frequency on a tile, in place. Rows form groups of radix*stride.
// In each, rows i, i + stride, ... are replaced by their transform, and result j > 0 is then multiplied by
// twiddles[i*(radix-1) + j-1]. A stride of 1 needs no twiddles. The two forms agree to rounding only.
// The last bits of its two forms differ.
func Butterflies[T float32 | float64](tile []T, twiddles [][2]T, radix, stride int) {
	size := int(unsafe.Sizeof(tile[0]))
	width := RowBytes / size
	groups := len(tile) / (width * radix * stride)
	if radix == 1 || groups == 0 {
		return
	}
	var factors *T
	if stride > 1 {
		factors = &twiddles[:stride*(radix-1)][0][0]
	}
	if UseAVX2 {
		butterfliesAVX2[size/8][radix]((*byte)(unsafe.Pointer(&tile[0])), (*byte)(unsafe.Pointer(factors)), groups, stride)
		return
	}
	var circle, v [13][2]T
	for k := range radix {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(radix))
		circle[k] = [2]T{T(cos), T(sin)}
	}
	for b := range groups * stride {
		i := b % stride
		for at := ((b-i)*radix + i) * width; ; {
			for j := range radix {
				v[j] = [2]T(tile[at+j*stride*width:])
			}
			butterfly(v[:radix], circle[:radix])
			for j, z := range v[:radix] {
				if j > 0 && stride > 1 {
					w := twiddles[i*(radix-1)+j-1]
					z = [2]T{z[0]*w[0] - z[1]*w[1], z[0]*w[1] + z[1]*w[0]}
				}
				tile[at+j*stride*width], tile[at+j*stride*width+1] = z[0], z[1]
			}
			if at += 2; at%width == 0 {
				break
			}
		}
	}
}

func butterfly[T float32 | float64](v, circle [][2]T) {
	pair := func(a, b [2]T) (sum, difference [2]T) {
		return [2]T{a[0] + b[0], a[1] + b[1]}, [2]T{a[0] - b[0], a[1] - b[1]}
	}
	timesMinusI := func(z [2]T) [2]T { return [2]T{z[1], -z[0]} }
	switch r := len(v); r {
	case 2:
		v[0], v[1] = pair(v[0], v[1])
	case 4:
		a, b := pair(v[0], v[2])
		c, d := pair(v[1], v[3])
		v[0], v[2] = pair(a, c)
		v[1], v[3] = pair(b, timesMinusI(d))
	default:
		var sums, differences [7][2]T
		first := v[0]
		for j := 1; j <= r/2; j++ {
			sums[j], differences[j] = pair(v[j], v[r-j])
			v[0], _ = pair(v[0], sums[j])
		}
		for k := 1; k <= r/2; k++ {
			along, across := first, [2]T{}
			for j := 1; j <= r/2; j++ {
				w := circle[j*k%r]
				along = [2]T{along[0] + sums[j][0]*w[0], along[1] + sums[j][1]*w[0]}
				across = [2]T{across[0] + differences[j][0]*w[1], across[1] + differences[j][1]*w[1]}
			}
			v[k], v[r-k] = pair(along, timesMinusI(across))
		}
	}
}

// butterfliesAVX2 is indexed by precision and radix.
var butterfliesAVX2 = [2][14]func(tile, twiddles *byte, groups, stride int){
	{2: avx2.Radix2Of32, 3: avx2.Radix3Of32, 4: avx2.Radix4Of32, 5: avx2.Radix5Of32, 7: avx2.Radix7Of32, 8: avx2.Radix8Of32, 11: avx2.Radix11Of32, 13: avx2.Radix13Of32},
	{2: avx2.Radix2Of64, 3: avx2.Radix3Of64, 4: avx2.Radix4Of64, 5: avx2.Radix5Of64, 7: avx2.Radix7Of64, 8: avx2.Radix8Of64, 11: avx2.Radix11Of64, 13: avx2.Radix13Of64},
}
