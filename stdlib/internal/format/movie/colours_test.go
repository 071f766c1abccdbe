package movie

import (
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestBothFormsGiveTheSameColours(t *testing.T) {
	matrix := newColourMatrix([3][4]int32{{9539, 0, 13075, -1822000}, {9539, -3209, -6660, 1114000}, {9539, 16525, 0, -2264000}})
	for _, n := range []int{9, 31, 32, 33, 64, 97, 250} {
		src := simdtest.RandomBytes(n, 3*n)
		simdtest.Same(t, &simd.UseAVX2, "toColours", make([]byte, 4*n), func(dst []byte) { toColours(dst, src[:n], src[n:], src[2*n:], matrix) })
	}
}
