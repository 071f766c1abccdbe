package paint

import (
	"image/color"
	"math"
	"slices"
	"sync"
)

// chosen starts with Okabe and Ito's colours, which colour-blind readers can tell apart.
var chosen = []color.RGBA{
	rgb(0x56b4e9), rgb(0xf0e442), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0x0072b2), rgb(0xe69f00), rgb(0x9a6bff),
	rgb(0x8ce04a), rgb(0xff4d6d), rgb(0x2ee6d6), rgb(0xa87a4f), rgb(0xff9ff3), rgb(0x6b8e23), rgb(0xb01e8c), rgb(0xffc9a3), rgb(0x4b4be0),
}

// Palette returns the colours of the labels from 1 to 255. After the chosen ones, each is as far as can be from all before
// it, as Glasbey and others proposed (2007), and none is grey, very dark or very light.
func Palette() []color.RGBA { return palette() }

var palette = sync.OnceValue(func() []color.RGBA {
	type candidate struct {
		color.RGBA
		lab     [3]float64
		nearest float64
	}
	var candidates []candidate
	for i := range 1 << 12 {
		c := color.RGBA{uint8(i >> 8 * 17), uint8(i >> 4 & 15 * 17), uint8(i & 15 * 17), 0xff}
		if lab := oklab(c); lab[0] > 0.48 && lab[0] < 0.88 && math.Hypot(lab[1], lab[2]) > 0.1 {
			candidates = append(candidates, candidate{c, lab, apart(lab, oklab(Missing))})
		}
	}
	palette := slices.Clone(chosen)
	for i := 0; len(palette) < 255; i++ {
		lab, farthest := oklab(palette[i]), &candidates[0]
		for k := range candidates {
			c := &candidates[k]
			if c.nearest = min(c.nearest, apart(c.lab, lab)); c.nearest > farthest.nearest {
				farthest = c
			}
		}
		if i == len(palette)-1 {
			palette = append(palette, farthest.RGBA)
		}
	}
	return palette
})

// oklab returns a colour in Ottosson's space, in which distances are about as the eye sees them.
func oklab(c color.RGBA) [3]float64 {
	linear := func(v uint8) float64 { return math.Pow(float64(v)/255, 2.2) }
	r, g, b := linear(c.R), linear(c.G), linear(c.B)
	l, m, s := math.Cbrt(0.4122*r+0.5363*g+0.0514*b), math.Cbrt(0.2119*r+0.6807*g+0.1074*b), math.Cbrt(0.0883*r+0.2817*g+0.6300*b)
	return [3]float64{0.2105*l + 0.7936*m - 0.0041*s, 1.9780*l - 2.4286*m + 0.4506*s, 0.0259*l + 0.7828*m - 0.8087*s}
}

func apart(a, b [3]float64) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return math.Sqrt(x*x + y*y + z*z)
}

// LabelColor returns the colour of a label. Those beyond the palette stride through the cube of colours, so that
// neighbours differ; labelPixel in the viewers' common.js does the same.
func LabelColor(label int) color.RGBA {
	if label >= 1 && label <= len(chosen) {
		return chosen[label-1]
	}
	if palette := palette(); label >= 1 && label <= len(palette) {
		return palette[label-1]
	}
	// The strides are 2^32 over the powers of the root of x⁴ = x + 1, which fill a cube most evenly.
	channel := func(stride uint32) uint8 { return uint8(32 + (uint32(label)*stride)>>24*7/8) }
	return color.RGBA{channel(0xd1b54a33), channel(0xabc98389), channel(0x8cb92ba7), 0xff}
}

// SeriesColor returns the colour of a chart's i'th series: the palette's, with those first that stand out on white.
func SeriesColor(i int) color.RGBA {
	order := []int{5, 2, 3, 6, 4, 0, 7, 11, 14, 13}
	if i < len(order) {
		return chosen[order[i]]
	}
	return LabelColor(1 + len(chosen) + i - len(order))
}
