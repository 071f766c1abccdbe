package saliency

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
)

// A Preset is a way to chain the stages.
type Preset int

const (
	// Robust finds what moves against the scene, and follows it. It is the one for real video.
	Robust Preset = iota
	// Paper is the reconstruction of the paper's method.
	Paper
)

var presetNames = []string{"robust", "paper"}

// String returns "robust" or "paper".
func (p Preset) String() string {
	if p < Robust || p > Paper {
		return fmt.Sprintf("Preset(%d)", int(p))
	}
	return presetNames[p]
}

// ParsePreset returns the preset of a name, in any letter case.
func ParsePreset(name string) (Preset, error) {
	for i, known := range presetNames {
		if strings.EqualFold(strings.TrimSpace(name), known) {
			return Preset(i), nil
		}
	}
	return 0, fmt.Errorf("saliency: the preset is robust or paper, not %q", name)
}

// A Box is a rectangle of pixels. X and Y are the column and row of its top left corner, from 0.
type Box struct{ X, Y, Width, Height int }

// Options are the settings of [Each], [Segment], [WriteMasks] and [Cut]. With none, Robust finds the object by itself.
type Options struct {
	Preset Preset

	// Guidance says what the object is in the first frame. The arrays have that frame's rows and columns, may be on any
	// device, and mark the pixels that are not 0. Box and strokes may go together.
	Box                Box        // holds all of the object; what lies outside the frame is dropped
	Object, Background *gpu.Array // strokes: pixels that are surely object, and surely not
	Mask               *gpu.Array // the object itself

	// Lookahead is the number of later frames that Robust weighs before it gives a mask: from 1 to 64, and 24 by default.
	// A live source gets its masks so many frames late.
	Lookahead int

	NoUpdate   bool // Paper leaves out the sequential update of its prior
	CentreOnly bool // Paper attends to the centre and ignores saliency: a control
	Seed       int  // of Paper's particles

	// Inspect keeps each frame's intermediate maps and times its stages, for which it waits for the device.
	Inspect bool
}

const (
	usualLookahead = 24
	mostLookahead  = 64
)

func (o *Options) guided() bool {
	return o.Box != Box{} || o.Object != nil || o.Background != nil || o.Mask != nil
}

func (o *Options) check() error {
	switch {
	case o.Preset != Robust && o.Preset != Paper:
		return fmt.Errorf("saliency: %v is neither Robust nor Paper", o.Preset)
	case o.Lookahead < 0 || o.Lookahead > mostLookahead:
		return fmt.Errorf("saliency: want a lookahead from 1 to %d frames, have %d", mostLookahead, o.Lookahead)
	case o.Preset != Paper && (o.NoUpdate || o.CentreOnly):
		return errors.New("saliency: NoUpdate and CentreOnly belong to the preset Paper")
	case o.Box != Box{} && (o.Box.Width < 1 || o.Box.Height < 1):
		return fmt.Errorf("saliency: a box wants a positive width and height, have %d and %d", o.Box.Width, o.Box.Height)
	case o.Mask != nil && (o.Box != Box{} || o.Object != nil || o.Background != nil):
		return errors.New("saliency: a mask settles the first frame, so it takes no box or strokes beside it")
	case o.Background != nil && o.Object == nil && o.Box == Box{}:
		return errors.New("saliency: strokes on the background want a box, or strokes on the object, beside them")
	}
	return nil
}
