package show

import (
	"fmt"
	"image"
	"image/color"
	"maps"
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

// A plane is a way to slice a block, by the block's axes that cross it and that run to the right and down.
type plane struct {
	name                  string
	through, across, down int
	marks                 string // the anatomical letters at its left, right, top and bottom
}

var planes = []plane{{"axial", 0, 2, 1, "RLAP"}, {"coronal", 1, 2, 0, "RLSI"}, {"sagittal", 2, 1, 0, "APSI"}}

// of returns the plane as it is named and marked for a block.
func (p plane) of(b *block) plane {
	if !b.oriented {
		p.name, p.marks = []string{"plane", "row", "column"}[b.axes[p.through].source], ""
	}
	return p
}

// A slice is the values of one plane, in the screen's order.
type slice struct {
	size     image.Point
	channels int
	values   []float64
	labels   []int32   // nil if there are none
	tints    []float64 // likewise
}

// cut returns the slice at an index of the data, with at most longestSide voxels each way.
func (y layers) cut(p plane, index int) slice {
	l, size := p.lattice(y.block, index, longestSide)
	if y.tints == nil {
		return slice{size, y.channels, y.sample(l), y.labels.sampleLabels(l), nil}
	}
	// Values on another grid keep their edges only where the picture has pixels enough.
	const fewest = 800
	own := y.tintsAt(l)
	for _, k := range []int{p.across, p.down} {
		n := len(l[k])
		if y.tints.axes[k].n != y.axes[k].n {
			n *= 1 + (fewest-1)/n
		}
		l[k], own[k] = y.axes[k].spread(n), y.tints.axes[k].spread(n)
	}
	return slice{image.Pt(len(l[p.across]), len(l[p.down])), y.channels, y.sample(l), nil, y.tints.sample(own)}
}

func (p plane) lattice(b *block, index, longest int) (l lattice, size image.Point) {
	for k, a := range b.axes {
		l[k] = a.spread(min(a.n, longest))
	}
	l[p.through] = []int{index}
	return l, image.Pt(len(l[p.across]), len(l[p.down]))
}

// photograph returns the picture of a flat block of 8-bit colours as they are, without the detour through float64.
func photograph(b *block, p plane, index int) *image.RGBA {
	l, size := p.lattice(b, index, longestSide)
	a := b.pick(l)
	defer a.Free()
	from, picture := a.ToSlice().([]uint8), image.NewRGBA(image.Rectangle{Max: size})
	for i := range size.X * size.Y {
		pixel := from[i*b.channels:][:b.channels]
		c := color.RGBA{pixel[0], pixel[1], pixel[2], 0xff}
		if len(pixel) == 4 && pixel[3] != 0xff {
			c = overWhite(c, pixel[3])
		}
		to := picture.Pix[4*i:][:4]
		to[0], to[1], to[2], to[3] = c.R, c.G, c.B, c.A
	}
	return picture
}

func overWhite(c color.RGBA, alpha uint8) color.RGBA {
	return paint.Blend(color.RGBA{0xff, 0xff, 0xff, 0xff}, c, float64(alpha)/255)
}

// picture returns the values in colour, with nothing over them.
func (s slice) picture(scale *paint.Scale) *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: s.size})
	for i := range s.size.X * s.size.Y {
		picture.SetRGBA(i%s.size.X, i/s.size.X, pixelColor(s.values[i*s.channels:][:s.channels], scale))
	}
	return picture
}

func (s slice) blend(picture *image.RGBA, i int, over color.RGBA, opacity float64) {
	x, y := i%s.size.X, i/s.size.X
	picture.SetRGBA(x, y, paint.Blend(picture.RGBAAt(x, y), over, opacity))
}

func (s slice) fillLabels(picture *image.RGBA, o Options) {
	colorOf := o.labelColors()
	for i, label := range s.labels {
		if label != 0 {
			s.blend(picture, i, colorOf(label), o.Opacity)
		}
	}
}

func (s slice) fillTints(picture *image.RGBA, scale *paint.Scale, opacity float64) {
	for i, x := range s.tints {
		if paint.Finite(x) {
			s.blend(picture, i, scale.Color(x), opacity)
		}
	}
}

func (s slice) outlines(o Options) *paint.Outlines {
	if !o.Outline || s.labels == nil {
		return nil
	}
	return &paint.Outlines{Size: s.size, Labels: s.labels, Color: o.labelColors()}
}

// pixelColor returns the colour of one value, or of red, green, blue and perhaps alpha, over white.
func pixelColor(channels []float64, scale *paint.Scale) color.RGBA {
	if len(channels) == 1 {
		return scale.Color(channels[0])
	}
	c := [4]uint8{3: 0xff}
	for k, x := range channels {
		if !paint.Finite(x) {
			return paint.Missing
		}
		c[k] = uint8(255*scale.Level(x) + 0.5)
	}
	return overWhite(color.RGBA{c[0], c[1], c[2], 0xff}, c[3])
}

// pictureScale returns the scale for pixels of the given type, and that scale again if it needs a colour bar.
func (o Options) pictureScale(values []float64, channels int, t gpu.DType) (scale, bar *paint.Scale) {
	if channels == 1 {
		scale = o.scale(values, Gray, outlierTail)
		return scale, scale
	}
	switch scale = o.scale(values, Gray, 0); {
	case o.windowed() || o.Log:
	case t != gpu.Uint8 && !slices.ContainsFunc(values, func(x float64) bool { return x < 0 || x > 1 }):
		scale.Low, scale.High = 0, 1
	case !slices.ContainsFunc(values, func(x float64) bool { return x < 0 || x > 255 }):
		scale.Low, scale.High = 0, 255
	}
	return scale, nil
}

func describe(b *block, scale *paint.Scale) string {
	return fmt.Sprintf("%s, from %.4g to %.4g", b.summary, scale.Low, scale.High)
}

// legend returns a key for each label that occurs. Label 0 has one if it has a name.
func (o Options) legend(labels ...[]int32) (keys []paint.Key) {
	names := o.Names
	const mostKeys = 40
	present := map[int]bool{}
	for _, list := range labels {
		for i, label := range list {
			if i == 0 || label != list[i-1] {
				present[int(label)] = true
			}
		}
	}
	if delete(present, 0); len(present) == 1 && len(names) == 0 {
		return nil // a mask needs none
	}
	if len(names) > 0 && names[0] != "" {
		present[0] = true
	}
	for i, label := range slices.Sorted(maps.Keys(present)) {
		key := paint.Key{Name: strconv.Itoa(label)}
		switch {
		case i == mostKeys:
			return append(keys, paint.Key{Name: fmt.Sprintf("and %d more", len(present)-i)})
		case label >= 0 && label < len(names) && names[label] != "":
			key.Name = names[label]
		}
		if label != 0 {
			key.Color = o.colorAt(label, paint.LabelColor(label))
		}
		keys = append(keys, key)
	}
	return keys
}
