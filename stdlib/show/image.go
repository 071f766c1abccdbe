package show

import (
	"fmt"
	"image"
	"image/color"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/show/internal/paint"
)

const (
	longestSide  = 2048 // the most voxels of a slice that are drawn each way
	pictureWidth = 640
	tallestImage = 440
)

// Image returns a picture of two-dimensional data, or a viewer of three planes through a volume, with a colour bar.
//
// Pixels have their true aspect. Slices lie as radiologists expect, with the patient's left on the right and the head
// up, and are marked so if the file gave an orientation. They follow the array's axes, so an oblique scan is not
// resampled. An array whose last axis has 3 or 4 elements, after a longer one, is a colour picture: from 0 to 255
// for uint8, else from 0 to 1 if its values fit that. Of a series of volumes the first is shown.
func Image(data any, options ...Options) *Figure { return Overlay(data, nil, options...) }

// Overlay is [Image] with labels or a mask laid over the data in colour, and a legend. Label 0 is left clear.
// If both are volumes, the labels are brought onto the data's grid, as by a volume's AlignTo. It panics if that fails,
// or if labels has another shape in space than data.
func Overlay(data, labels any, options ...Options) *Figure {
	o := settle(options)
	b := newBlock(data, true)
	if b == nil {
		return blank("no values", o)
	}
	defer b.free()
	labels, free := alignedTo(data, labels)
	defer free()
	l := b.labelBlock(labels)
	defer l.free()
	for _, p := range planes {
		if b.axes[p.through].n == 1 {
			return flatFigure(b, l, p, o)
		}
	}
	return planesFigure(b, l, o)
}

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
	labels   []int32 // nil if there are none
}

// cut returns the slice at an index of the data, with at most longest voxels each way.
func cut(b, labels *block, p plane, index, longest int) slice {
	l, size := p.lattice(b, index, longest)
	return slice{size, b.channels, b.sample(l), labels.sampleLabels(l)}
}

func (p plane) lattice(b *block, index, longest int) (l lattice, size image.Point) {
	for k, a := range b.axes {
		l[k] = a.spread(min(a.n, longest))
	}
	l[p.through] = []int{index}
	return l, image.Pt(len(l[p.across]), len(l[p.down]))
}

// photograph returns the picture of a flat block of 8-bit colours as they are, without the detour through float64.
func photograph(b *block, p plane) *image.RGBA {
	l, size := p.lattice(b, 0, longestSide)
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

func (s slice) picture(scale *paint.Scale, opacity float64) *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: s.size})
	for i := range s.size.X * s.size.Y {
		c := pixelColor(s.values[i*s.channels:][:s.channels], scale)
		if s.labels != nil && s.labels[i] != 0 {
			c = paint.Blend(c, paint.LabelColor(int(s.labels[i])), opacity)
		}
		picture.SetRGBA(i%s.size.X, i/s.size.X, c)
	}
	return picture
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

func flatFigure(b, labels *block, p plane, o Options) *Figure {
	frame := paint.Frame{Title: o.Title, Note: b.note}
	scale, picture, lost := &paint.Scale{High: 255}, (*image.RGBA)(nil), ""
	if b.channels > 1 && b.data.DType() == gpu.Uint8 && labels == nil && !o.windowed() && !o.Log {
		picture, frame.Legend = photograph(b, p), legend(o.Names)
	} else {
		l, _ := p.lattice(b, 0, longestSide)
		k := newKeeper(b, l)
		var extremes []float64
		if b.reduction(l) != "" {
			if extremes = b.extremes(o.Log); labels != nil {
				lost = k.keep(labels.census("labels"))
			}
		}
		l = k.lattice
		s := slice{image.Pt(len(l[p.across]), len(l[p.down])), b.channels, b.sample(l), labels.sampleLabels(l)}
		scale, frame.Bar = o.pictureScale(append(s.values, extremes...), b.channels, b.data.DType())
		picture, frame.Legend = s.picture(scale, o.Opacity), legend(o.Names, s.labels)
	}
	if across, down := b.axes[p.across].n, b.axes[p.down].n; max(across, down) > longestSide {
		frame.Note = fmt.Sprintf("Drawn from %d × %d of %d × %d pixels%s. %s",
			picture.Rect.Dy(), picture.Rect.Dx(), down, across, strings.TrimSuffix(", "+lost, ", "), b.note)
	}
	panel := paint.Panel{Picture: picture, Width: b.axes[p.across].length, Height: b.axes[p.down].length, Marks: p.of(b).marks}
	tallest := tallestImage * max(1, float64(o.Width)/pictureWidth)
	return newFigure("picture of "+describe(b, scale), frame.Around(paint.Row(vg.Length(tallest), panel)), pictureWidth, o)
}

func describe(b *block, scale *paint.Scale) string {
	return fmt.Sprintf("%s, from %.4g to %.4g", b.summary, scale.Low, scale.High)
}

// legend returns a key for each label that occurs. Label 0 has one if it has a name.
func legend(names []string, labels ...[]int32) (keys []paint.Key) {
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
			key.Color = paint.LabelColor(label)
		}
		keys = append(keys, key)
	}
	return keys
}
