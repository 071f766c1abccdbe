// Package video reads videos, pipes and folders of pictures, and writes videos, one frame at a time, so that their length
// does not matter.
//
// Y4M files and pictures need nothing else. Other videos need the programs ffmpeg and ffprobe on the PATH.
package video

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Clip is frames that [Each] can play any number of times. One from a file holds no frames and needs no closing.
type Clip struct {
	Height, Width int     // of the first frame; the pictures of a folder may differ
	Len           int     // the number of frames as the file states it, or 0 if it states none
	Rate          float64 // frames a second, or 0 if it is not known

	// Live is set for a pipe. It plays only once, and its size, length and rate are 0, since opening it reads nothing.
	Live bool

	source
}

type source = movie.Handle

func clipOf(c *movie.Clip) *Clip {
	return &Clip{Height: c.Height, Width: c.Width, Len: c.Count, Rate: c.Rate, source: movie.HandleOf(c)}
}

// Warnings returns what playing the clip has found so far, such as which frames are damaged. A notebook shows them unasked.
func (c *Clip) Warnings() []string {
	played, err := movie.ClipOf(c)
	if err != nil {
		return nil
	}
	return played.Warnings.List()
}

// A Frame is one picture of a clip.
type Frame struct {
	Index  int    // from 0
	Number int    // its place in the recording: Index, plus the damaged frames that were left out before it
	Name   string // of its file, such as "00012.png", or empty for a frame of a video

	// Data is height by width by 3, the uint8 red, green and blue, on the default device. Grey is repeated, alpha is
	// dropped, and 16 bits become their top 8, or the top 8 of 8, 10 or 12 if no picture in the clip's files uses more.
	// volume.Read gives a picture's values as they are.
	Data *gpu.Array
}

// Open returns the clip in a video, in a folder of PNG, JPEG, TIFF or BMP pictures, which go by name in natural order,
// or in any file of volume.Read that holds one picture or a stack of them. It decodes at most the first frame.
// A video is turned and stretched to square pixels, as players show it.
//
// path may also be a named pipe, or "-" for standard input. Y4M from a pipe gives each frame as soon as its last byte
// has come. Other streams go through ffmpeg, which may hold a frame back until the next begins.
func Open(path string) (_ *Clip, err error) {
	live := movie.IsPipe(path)
	var c *movie.Clip
	if live {
		c = movie.OpenPipe(path)
	} else if c, err = format.OpenClip(path, format.Options{}); err != nil {
		return nil, err
	}
	format.Announce(path, nil, nil)
	if c.Warnings != nil {
		c.Warnings.Show = func(warning string) { format.Warn(path, []string{warning}) }
	}
	clip := clipOf(c)
	clip.Live = live
	return clip, nil
}

// New returns a clip of the given frames: uint8 or uint16, frames by height by width, perhaps by 2 to 4 channels.
// It keeps a copy in host memory. rate is in frames a second, and may be 0. New panics for another shape or type.
func New(frames *gpu.Array, rate float64) *Clip {
	shape := frames.Shape()
	if len(shape) < 3 || frames.Len() == 0 {
		raw.Failf("video: want frames by height by width, perhaps by channels; have the shape %v", shape)
	}
	all, _ := dense.FromDevice(raw.HostCopy(frames)) // the clip's own, and in huge pages
	list := make([]movie.Frame, shape[0])
	for i := range list {
		size := len(all.Data) / len(list)
		one := &dense.Array{Header: dense.Header{Type: all.Type, Shape: shape[1:]}, Data: all.Data[i*size:][:size:size]}
		var err error
		if list[i], err = movie.FromArray(one); err != nil {
			raw.Failf("video: %v", err)
		}
		list[i].Shared = true
	}
	play := func(ctx context.Context, visit func(movie.Frame) error) error {
		return movie.PlayEach(ctx, len(list), func(i int) (movie.Frame, error) { return list[i], nil }, visit)
	}
	return clipOf(&movie.Clip{Height: shape[1], Width: shape[2], Count: shape[0], Rate: rate, Play: play})
}

// String describes the clip in one line.
func (c *Clip) String() string {
	if c.Live {
		return "live clip from a pipe"
	}
	text := fmt.Sprintf("clip of %dx%d", c.Width, c.Height)
	if c.Len > 0 {
		text += fmt.Sprintf(", %d frames", c.Len)
	}
	if c.Rate > 0 {
		text += fmt.Sprintf(", %.5g a second", c.Rate)
	}
	return text
}

// ErrStop ends a clip early without an error, if the function that [Each] calls returns it.
var ErrStop = errors.New("video: stop")

// Each calls visit with every frame in turn, and returns its first error, unless that is [ErrStop].
// visit may keep the frames; if it does not, memory stays flat. The frames that damage has spoilt are left out, and
// [Clip.Warnings] names them. A video that is cut off gives the frames before the cut, then an error that names the frame.
func Each(ctx context.Context, clip *Clip, visit func(Frame) error) (err error) {
	defer raw.Catch(&err)
	played, err := movie.ClipOf(clip)
	if err != nil {
		return err
	}
	index := -1
	err = played.Play(ctx, func(f movie.Frame) error {
		if index++; f.Shared {
			f.RGB = slices.Clone(f.RGB) // its receiver may free it
		}
		return visit(Frame{index, index + f.Skipped, f.Name, f.Array().ToDevice(gpu.Default())})
	})
	if errors.Is(err, ErrStop) {
		return nil
	}
	return err
}
