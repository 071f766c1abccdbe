package framefilter

import (
	"testing"

	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
	"github.com/gopherscope/gopherscope/tools/simdtest"
)

func TestGreyOfEveryColour(t *testing.T) {
	rgb, grey := make([]byte, 3<<16), make([]byte, 1<<16)
	for r := range 256 {
		for i := range grey {
			rgb[3*i], rgb[3*i+1], rgb[3*i+2] = byte(r), byte(i>>8), byte(i)
		}
		toGrey(grey, rgb)
		for i, g := range grey {
			if want := (299*r + 587*(i>>8) + 114*(i&255) + 500) / 1000; int(g) != want {
				t.Fatalf("the grey of %v is %d, want %d", rgb[3*i:][:3], g, want)
			}
		}
	}
}

func TestLoopsOnPixelsGiveTheSameBytes(t *testing.T) {
	for _, n := range []int{9, 31, 32, 33, 64, 97, 250} {
		src := simdtest.RandomBytes(n, 9*n)
		simdtest.Same(t, &simd.UseAVX2, "toGrey", make([]byte, 2*n), func(dst []byte) { toGrey(dst[:n], src[6*n:]) })
		simdtest.Same(t, &simd.UseAVX2, "sobelBits", make([]uint32, n), func(dst []uint32) { sobelBits(dst[:n/32], src, src[2*n:], src[4*n:], 200000) })
	}
}
