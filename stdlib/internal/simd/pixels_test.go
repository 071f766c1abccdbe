package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomBytes has many of the extremes, where an overflow would show.
func randomBytes(seed, n int) []byte {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	values := make([]byte, n)
	for i := range values {
		values[i] = byte(min(max(random.IntN(400)-72, 0), 255))
	}
	return values
}

func TestGreyOfEveryColour(t *testing.T) {
	rgb, grey := make([]byte, 3<<16), make([]byte, 1<<16)
	for r := range 256 {
		for i := range grey {
			rgb[3*i], rgb[3*i+1], rgb[3*i+2] = byte(r), byte(i>>8), byte(i)
		}
		Grey(grey, rgb)
		for i, g := range grey {
			if want := (299*r + 587*(i>>8) + 114*(i&255) + 500) / 1000; int(g) != want {
				t.Fatalf("the grey of %v is %d, want %d", rgb[3*i:][:3], g, want)
			}
		}
	}
}

func TestLoopsOnPixelsGiveTheSameBytes(t *testing.T) {
	matrix := NewColourMatrix([3][4]int32{{9539, 0, 13075, -1822000}, {9539, -3209, -6660, 1114000}, {9539, 16525, 0, -2264000}})
	weights := []int16{1000, 9000, 6000, 384}
	resample := func(dst, src []byte, ratio float64) {
		starts := make([]int32, len(dst)/4)
		for i := range starts {
			starts[i] = int32(ratio * float64(i))
		}
		NewResampler(starts, slices.Repeat(weights, len(starts)), len(weights)).Apply(dst, src)
		clear(dst[len(starts):])
	}
	for _, n := range []int{9, 31, 32, 33, 64, 97, 250} {
		src := randomBytes(n, 9*n)
		for name, run := range map[string]func(dst []byte){
			"Grey":      func(dst []byte) { Grey(dst[:n], src[6*n:]) },
			"BlendRows": func(dst []byte) { BlendRows(dst[:n], src, []int{3, 0, 8 * n, n}, weights) },
			"Colours":   func(dst []byte) { Colours(dst, src[:n], src[n:], src[2*n:], matrix) },
			"enlarging": func(dst []byte) { resample(dst, src, 0.6) },
			"shrinking": func(dst []byte) { resample(dst, src, 4.6) },
			"far apart": func(dst []byte) { resample(dst, src, 5) },
			"SobelBits": func(dst []byte) {
				words := make([]uint32, n/32)
				SobelBits(words, src, src[2*n:], src[4*n:], 200000)
				for x := range 32 * len(words) {
					dst[x] = byte(words[x/32] >> (x % 32) & 1)
				}
			},
		} {
			plain, vector := bothForms(t, func() []byte {
				dst := slices.Repeat([]byte{3}, 4*n)
				run(dst)
				return dst
			})
			if !slices.Equal(plain, vector) {
				t.Errorf("%s of %d:\n%v\n%v", name, n, plain, vector)
			}
		}
	}
}
