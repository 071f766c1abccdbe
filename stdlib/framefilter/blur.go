package framefilter

import (
	"cmp"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// BlurOptions are the settings of [Blur]. Lengths are fractions of the frame's width, up to 1.
type BlurOptions struct {
	Defocus float64     // the standard deviation of a Gaussian, such as 0.006
	Motion  float64     // the length of a horizontal smear, such as 0.04
	Noise   float64     // the standard deviation of the noise that is then added, in grey levels
	Seed    int         // of the noise
	Ignore  []Rectangle // text and insets, which stay sharp
}

// Blur returns a frame spoilt by a known amount, to try the filter on. As in a real scope only the tissue is blurred,
// and the rim of the field of view stays sharp. The result is uint8, height by width by 1 or 3.
func Blur(frame *gpu.Array, o BlurOptions) *gpu.Array {
	_, err := Options{Ignore: o.Ignore}.settled()
	if err = cmp.Or(err, between("Defocus", o.Defocus, 0, 1), between("Motion", o.Motion, 0, 1), between("Noise", o.Noise, 0, 255)); err != nil {
		raw.Failf("%v", err)
	}
	var temp raw.Scope
	defer temp.Free()
	d, b := frame.Device(), frameOf(&temp, frame)
	sharp, p, width := b.picture(0), newPlan(b.size, 0, 1), float64(b.size.X)
	tissue := sharp.markAbove(newBitmap(b.size), dark).solid().without(o.Ignore, p)
	inside, colours := temp.Keep(d.FromSlice(tissue.Bytes(), b.size.Y, b.size.X, 1)), temp.Keep(d.FromSlice(sharp.bytes, b.size.Y, b.size.X, b.channels))
	smear := slices.Repeat([]float64{1}, max(1, int(math.Round(o.Motion*width))))
	blur := func(a *gpu.Array) *gpu.Array {
		a = temp.Keep(ndimage.Gaussian(temp.Keep(a.As(gpu.Float32)), o.Defocus*width, o.Defocus*width, 0))
		return temp.Keep(ndimage.Separable(a, ndimage.Reflect, nil, smear, nil))
	}
	// Dividing by the blurred mask keeps the border's black out of the tissue.
	blurred := temp.Keep(blur(temp.Keep(colours.Mul(inside))).Div(blur(inside)))
	noisy := temp.Keep(blurred.Add(temp.Keep(temp.Keep(d.Normal(gpu.Float32, o.Seed, colours.Shape()...)).Mul(o.Noise))))
	return gpu.Where(inside, temp.Keep(temp.Keep(noisy.Round()).As(gpu.Uint8)), colours).Compute()
}
