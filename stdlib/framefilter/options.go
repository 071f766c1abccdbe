package framefilter

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
)

// A Mode says which part of a frame is judged.
type Mode int

const (
	// Tissue judges the field of view without its rim, with the frame's shorter side scaled to 512 pixels.
	//
	// Each picture of a folder has its own field. In a video the field carries over and grows as more of it is lit,
	// so that a dark lumen does not eat into it; a frame with a sharp black rim inside it starts a new one.
	Tissue Mode = iota
	// WholeFrame is the paper to the letter: every pixel, at the frame's own size.
	WholeFrame
)

// String returns "tissue" or "whole frame".
func (m Mode) String() string { return nameOf(int(m), "tissue", "whole frame") }

// A Method is a way to score a frame. A higher score means a more informative frame.
type Method int

const (
	// IFF2 is the paper's. The score is α, the share of blocks that have connected edges.
	IFF2 Method = iota
	// IFF1 is the authors' method of 2007, reconstructed without its text. The score is the percentage of Canny's edge
	// pixels that touch another. A frame is kept above 98 and dropped below 95; between them, most blocks must be above 98.
	IFF1
	// Laplacian scores the variance of the 4-neighbour Laplacian.
	Laplacian
)

// String returns the method's name.
func (m Method) String() string {
	return nameOf(int(m), "IFF#2", "IFF#1, reconstructed", "variance of the Laplacian")
}

func nameOf(i int, names ...string) string {
	if i < 0 || i >= len(names) {
		return fmt.Sprint("unknown ", i)
	}
	return names[i]
}

// A Rectangle is a part of a frame, measured from its top left corner: in pixels, or if no value exceeds 1 in fractions
// of its width and height, which suits frames of several sizes.
type Rectangle struct{ Left, Top, Right, Bottom float64 }

// scaled returns the pixels that the box touches, once a frame has been scaled from one size to another.
func (b Rectangle) scaled(from, to image.Point) image.Rectangle {
	if b.Right <= 1 && b.Bottom <= 1 {
		from = image.Pt(1, 1)
	}
	x := func(v float64) float64 { return min(v, float64(from.X)) * float64(to.X) / float64(from.X) }
	y := func(v float64) float64 { return min(v, float64(from.Y)) * float64(to.Y) / float64(from.Y) }
	return image.Rect(int(x(b.Left)), int(y(b.Top)), int(math.Ceil(x(b.Right))), int(math.Ceil(y(b.Bottom))))
}

// Options are the filter's settings. The zero Options give the paper's thresholds in the mode [Tissue].
type Options struct {
	Mode   Mode
	Method Method

	// Threshold is the least score of an informative frame. By default it is 0.3 (the paper's φ) for IFF2 and 15 for
	// Laplacian, and IFF1 follows its own rule.
	Threshold float64

	Ignore []Rectangle // burnt-in text and insets, whose edges are sharp in every frame
	Field  *gpu.Array  // a picture that is not zero where there is tissue, in place of the field that would be found; it is stretched to fit

	// Size is the shorter side that frames are scaled to, since the score depends on it. 0 is the mode's own, and -1 is no scaling.
	Size int

	EdgeThreshold  float64 // ε: an edge's gradient exceeds 255 times this; 0.33 by default
	BlockSize      int     // m, in pixels after scaling; 64 by default
	BlockThreshold float64 // the root of an informative block's connectivity exceeds this; 5 by default

	// The rest are for [Filter] alone.

	// Output is a CSV file to write, with the columns frame, score and informative. It is replaced in one step at the end,
	// but from a live clip it gets each row at once.
	Output string
	Video  string              // an .mp4 file to write, of the informative frames, at the size of the first; if none is, an old file is removed
	Sheet  int                 // the most frames on each of the Result's contact sheets, up to 400; 0 for no sheets
	Answer func(Verdict) error // is called with each frame's verdict as soon as it is known; video.ErrStop ends the clip
}

const (
	workingSize   = 512
	longestSide   = 1 << 13 // of a block, and the shorter one of a scaled frame
	mostOnASheet  = 400
	paperEdge     = 0.33
	paperBlock    = 64
	paperLinks    = 5
	paperShare    = 0.3
	usualVariance = 15 // parts clear frames from blurred ones at the working size
)

// settled returns the options with their defaults filled in.
func (o Options) settled() (Options, error) {
	if o.Mode == Tissue {
		o.Size = cmp.Or(o.Size, workingSize)
	}
	o.EdgeThreshold, o.BlockSize, o.BlockThreshold = cmp.Or(o.EdgeThreshold, paperEdge), cmp.Or(o.BlockSize, paperBlock), cmp.Or(o.BlockThreshold, paperLinks)
	highest := math.MaxFloat64
	switch o.Method {
	case IFF2:
		o.Threshold, highest = cmp.Or(o.Threshold, paperShare), 1
	case IFF1:
		highest = 100
	case Laplacian:
		o.Threshold = cmp.Or(o.Threshold, usualVariance)
	}
	err := cmp.Or(
		between("Mode", o.Mode, Tissue, WholeFrame), between("Method", o.Method, IFF2, Laplacian),
		between("Threshold", o.Threshold, 0, highest), between("Size", o.Size, -1, longestSide),
		between("EdgeThreshold", o.EdgeThreshold, 0, 1), between("BlockSize", o.BlockSize, 1, longestSide),
		between("BlockThreshold", o.BlockThreshold, 0, 3*longestSide), between("Sheet", o.Sheet, 0, mostOnASheet))
	for _, b := range o.Ignore {
		if err == nil && !(0 <= b.Left && b.Left < b.Right && 0 <= b.Top && b.Top < b.Bottom) {
			err = fmt.Errorf("framefilter: the box %v is not left, top, right, bottom, with 0 ≤ left < right and 0 ≤ top < bottom", b)
		}
	}
	return o, err
}

func between[T cmp.Ordered](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("framefilter: %s is %v; want from %v to %v", name, value, low, high)
}

// edgeLimit returns the greatest Gx² + Gy² that is no edge.
func edgeLimit(threshold float64) int { return square(255 * threshold) }

// square rounds x² down, but not from just short of a whole number, where the rounding of x has left it.
func square(x float64) int { return int(x*x + 1e-6) }
