package framefilter

import (
	"image"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/bitmask"
)

const dark = 20 // no channel of the border round the field of view is brighter

// Edges within a margin of the field's rim are not counted. It is in pixels after scaling, and wider if the rim is soft.
const leastMargin, mostMargin = 8, 24

// A field is the part of a frame that is judged, at the working size.
type field struct {
	tissue  bitmap
	mask    *gpu.Array // the bits of the pixels whose edges count; nil for all
	pixels  int        // in mask
	counted []bool     // for each block, whether half of it is tissue
	blocks  int        // that are counted
}

func wholeFrame(p *plan) *field {
	return &field{pixels: p.work.X * p.work.Y, counted: slices.Repeat([]bool{true}, p.blocks.count()), blocks: p.blocks.count()}
}

func newField(d *gpu.Device, p *plan, view bitmap, margin int, ignore []Rectangle) *field {
	f := &field{tissue: view.without(ignore, p), counted: make([]bool, p.blocks.count())}
	runs := f.tissue.Runs(true)
	for i, pixels := range p.blocks.cover(runs) {
		if f.counted[i] = 2*pixels >= p.blocks.size*p.blocks.size; f.counted[i] {
			f.blocks++
		}
	}
	inner := bitmask.Erode(runs, p.work, image.Pt(margin, margin))
	f.mask, f.pixels = d.FromSlice(inner.Words), inner.Count()
	return f
}

// without returns the bitmap with the boxes clear.
func (b bitmap) without(boxes []Rectangle, p *plan) bitmap {
	if len(boxes) == 0 {
		return b
	}
	b.Words = slices.Clone(b.Words)
	for _, box := range boxes {
		r := box.scaled(p.source, p.work).Intersect(image.Rectangle{Max: p.work})
		for y := r.Min.Y; y < r.Max.Y; y++ {
			b.Fill(y, r.Min.X, r.Max.X, false)
		}
	}
	return b
}

func (f *field) free() {
	if f != nil {
		f.mask.Free()
	}
}

// A picture is a frame in host memory, of 1 or 3 channels.
type picture struct {
	size     image.Point
	channels int
	bytes    []byte
}

// grey fills dst with the grey levels of the pixels from first on, in reading order.
func (p picture) grey(dst []byte, first int) {
	if from := p.bytes[first*p.channels:]; p.channels == 1 {
		copy(dst, from)
	} else {
		toGrey(dst, from)
	}
}

// light returns the brightest channel of the pixel that starts at byte i.
func (p picture) light(i int) int32 {
	if p.channels == 1 {
		return int32(p.bytes[i])
	}
	rgb := p.bytes[i : i+3]
	return max(int32(rgb[0]), int32(rgb[1]), int32(rgb[2]))
}

func (p picture) offset(at image.Point) int { return (at.Y*p.size.X + at.X) * p.channels }

func (p picture) lightAt(at image.Point) int32 { return p.light(p.offset(at)) }

// nearest returns the place, among so many, that holds the centre of place i of n.
func nearest(i, n, among int) int { return (2*i + 1) * among / (2 * n) }

// markAbove sets the bits of b whose nearest pixel has a channel above level.
func (p picture) markAbove(b bitmap, level int32) bitmap {
	columns := make([]int, b.Size.X)
	for x := range columns {
		columns[x] = nearest(x, b.Size.X, p.size.X) * p.channels
	}
	parallel.For(b.Size.Y, band, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			row, start := b.Row(y)[1:], nearest(y, b.Size.Y, p.size.Y)*p.size.X*p.channels
			for first := 0; first < len(columns); first += 32 {
				var word uint32
				for x, column := range columns[first:min(first+32, len(columns))] {
					word |= uint32(level-p.light(start+column)) >> 31 << (x & 31)
				}
				row[first/32] |= word
			}
		}
	})
	return b
}

// Finding a field costs more than judging a frame, so rays from the frame's sides tell when that is needed.
const (
	raysPerSide = 32
	rayCount    = 4 * raysPerSide
)

// A hit is where a ray first meets a pixel that is not dark: after so many steps, or -1 for never, with the light one
// step before and after it. The layout is that of frameRays.
type hit struct{ steps, before, after int32 }

// A ray crosses a frame from its left, right, top or bottom.
type ray struct {
	start, step image.Point
	steps       int
}

func (r ray) at(i int) image.Point { return r.start.Add(r.step.Mul(min(max(i, 0), r.steps-1))) }

// rayStep returns about two pixels of the working size, in those of the source.
func (p *plan) rayStep() int { return max(1, 2*p.source.Y/p.work.Y) }

func (p *plan) ray(i int) ray {
	size, step, side := p.source, p.rayStep(), i/raysPerSide
	if side >= 2 {
		size.X, size.Y = size.Y, size.X
	}
	r := ray{image.Pt(0, nearest(i%raysPerSide, raysPerSide, size.Y)), image.Pt(step, 0), (size.X-1)/step + 1}
	if side%2 == 1 {
		r.start.X, r.step.X = size.X-1, -step
	}
	if side >= 2 {
		r.start, r.step = image.Pt(r.start.Y, r.start.X), image.Pt(0, r.step.X)
	}
	return r
}

// A survey is what the field is found from, so that a frame on a GPU can stay there.
type survey struct {
	lit   bitmap                    // the pixels that are not dark, at the working size
	light func(ray, step int) int32 // the brightest channel along each ray
}

// A tracker follows the field of view through a video.
type tracker struct {
	view   bitmap // empty before the first frame
	margin int
	enters [rayCount]int32 // the steps of each ray to the view, or all its steps
	lit    [rayCount]int32 // its fewest steps to light, in the frames that made the view
}

// compare reports whether a frame is lit where none of the view's frames was, and whether it has a rim inside the view.
func (t *tracker) compare(hits []hit) (wider, moved bool) {
	const (
		slack     = 2        // steps, which the margin covers
		sharp     = 2 * dark // a rim rises by more within two steps; the side of a dark lumen seldom does
		fewestLit = 3
		fewestRim = 6
	)
	lit, rim := 0, 0
	for i, h := range hits {
		if h.steps >= 0 && h.steps < t.lit[i]-slack {
			lit++
		}
		if h.steps > t.enters[i]+slack && h.after-h.before > sharp {
			rim++
		}
	}
	return lit >= fewestLit, rim >= fewestRim || t.view.Words == nil
}

// add widens the view by a frame's, or starts afresh from it.
func (t *tracker) add(p *plan, frame survey, hits []hit, afresh bool) {
	if afresh {
		t.view, t.margin = bitmap{}, leastMargin
	}
	for i, word := range t.view.Words {
		frame.lit.Words[i] |= word
	}
	t.view = frame.lit.solid()
	var rims []int
	var along []int // for the rays of one side, the bits of the view from the start to each step
	for i, h := range hits {
		r, steps := p.ray(i), 0
		start := p.bitOf(r.start)
		if i%raysPerSide == 0 {
			along = along[:0]
			for step := range r.steps {
				along = append(along, p.bitOf(r.at(step))-start)
			}
		}
		for steps < r.steps && t.view.Words[(start+along[steps])>>5]>>((start+along[steps])&31)&1 == 0 {
			steps++
		}
		if t.enters[i] = int32(steps); afresh {
			t.lit[i] = int32(r.steps)
		}
		if h.steps >= 0 {
			t.lit[i] = min(t.lit[i], h.steps)
		}
		if steps > 0 && steps < r.steps {
			rims = append(rims, rimWidth(p, frame, i, steps))
		}
	}
	if slices.Sort(rims); rims != nil {
		t.margin = min(max(t.margin, rims[len(rims)/2]), mostMargin)
	}
}

// bitOf returns the bit of a bitmap at the working size that holds a pixel of the source.
func (p *plan) bitOf(at image.Point) int {
	return 32*(nearest(at.Y, p.source.Y, p.work.Y)*bitmask.Pitch(p.work.X)+1) + nearest(at.X, p.source.X, p.work.X)
}

// rimWidth returns how far the light keeps rising along a ray, from the step at which it enters the view.
func rimWidth(p *plan, frame survey, ray, enters int) int {
	const rising = 3 // levels a pixel, which is under a third of an edge's slope
	pixels := float64(p.rayStep()*p.work.Y) / float64(p.source.Y)
	steps := enters
	for float64(frame.light(ray, steps+1)-frame.light(ray, steps)) > rising*pixels {
		steps++
	}
	return int(float64(steps-enters) * pixels)
}
