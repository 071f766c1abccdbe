package framefilter

import (
	"github.com/gopherscope/gopherscope/stdlib/framefilter/internal/avx2"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// toGrey sets dst[i] to (299 R + 587 G + 114 B + 500) / 1000 of pixel i of rgb.
func toGrey(dst, rgb []byte) {
	rgb = rgb[: 3*len(dst) : len(rgb)]
	if simd.UseAVX2 && len(dst) >= simd.PixelLanes {
		avx2.Grey(&dst[0], &rgb[0], len(dst))
		return
	}
	for i := range dst {
		p := rgb[3*i : 3*i+3]
		dst[i] = byte((299*uint32(p[0]) + 587*uint32(p[1]) + 114*uint32(p[2]) + 500) / 1000)
	}
}

// sobelBits sets bit x%32 of dst[x/32] to whether Gx² + Gy² exceeds limit at pixel x + 1 of the row here.
// Each row has 32*len(dst) + 2 pixels.
func sobelBits(dst []uint32, above, here, below []byte, limit int32) {
	n := simd.PixelLanes * len(dst)
	above, here, below = above[:n+2], here[:n+2], below[:n+2]
	if simd.UseAVX2 && n > 0 {
		avx2.SobelBits(&dst[0], &above[0], &here[0], &below[0], &limit, n)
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
		for x := range simd.PixelLanes {
			rightSum, rightRise := column(simd.PixelLanes*word + x + 2)
			gx, gy := rightSum-leftSum, leftRise+2*rise+rightRise
			found = found>>1 | uint32(limit-gx*gx-gy*gy)&(1<<31)
			leftSum, leftRise, sum, rise = sum, rise, rightSum, rightRise
		}
		dst[word] = found
	}
}
