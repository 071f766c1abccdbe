// Package movie reads Y4M itself, and reads and writes other videos through ffmpeg. Frames pass one at a time.
package movie

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A Frame is a picture as rows of red, green and blue bytes. Its receiver may keep it.
type Frame struct {
	Name          string // of its file, if it has one of its own
	Height, Width int
	RGB           []byte
	Rate          float64 // frames a second, where only playing the clip tells
	Skipped       int     // the damaged frames that were left out before it
	Shared        bool    // the clip keeps RGB, and will play it again

	recyclable bool
}

var recycled sync.Pool // of *[]byte

// newFrame returns a frame of arbitrary colours.
func newFrame(height, width int) Frame {
	f := Frame{Height: height, Width: width, recyclable: true}
	if old, ok := recycled.Get().(*[]byte); ok && len(*old) == 3*height*width {
		f.RGB = *old
	} else {
		f.RGB = make([]byte, 3*height*width)
	}
	return f
}

// Recycle lets a later frame use the memory of f, which its receiver has finished with.
func (f Frame) Recycle() {
	if f.recyclable {
		recycled.Put(&f.RGB)
	}
}

// A Clip is frames that can be played any number of times.
type Clip struct {
	Format        string
	Files         []string  // that hold its frames
	Named         bool      // each frame has a file, and its name
	Warnings      *Warnings // may be nil
	Height, Width int       // of the first frame
	Count         int       // 0 if it is not known
	Rate          float64   // frames a second; 0 if it is not known

	// Play calls visit with each frame in turn, and stops at its first error, which it returns as it is.
	Play func(ctx context.Context, visit func(Frame) error) error
}

// Warnings are what playing a clip has found wrong with it. Each is kept once, however often the clip is played.
type Warnings struct {
	Show func(warning string) // if set, it is told of each new one

	mu   sync.Mutex
	list []string
}

func (w *Warnings) addf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.Contains(w.list, text) {
		return
	}
	if w.list = append(w.list, text); w.Show != nil {
		w.Show(text)
	}
}

// List returns the warnings so far.
func (w *Warnings) List() []string {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.list)
}

// A Handle is what a video.Clip embeds. It shows users nothing, and gives the project's packages the clip's frames.
type Handle struct{ frames *Clip }

// HandleOf returns the handle of a clip.
func HandleOf(c *Clip) Handle { return Handle{c} }

func (h Handle) clip() *Clip { return h.frames }

// ClipOf returns what a *video.Clip plays.
func ClipOf[C interface{ clip() *Clip }](c *C) (*Clip, error) {
	if c == nil || (*c).clip() == nil {
		return nil, errors.New("video: want a clip from Open or New")
	}
	return (*c).clip(), nil
}

// PlayEach plays frames that can be had by their index.
func PlayEach(ctx context.Context, count int, frame func(int) (Frame, error), visit func(Frame) error) error {
	for i := 0; i < count && ctx.Err() == nil; i++ {
		f, err := frame(i)
		if err == nil {
			err = visit(f)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// MostPixels is the most pixels in a frame of a video, twice those of 8K.
const MostPixels = 1 << 26

func checkSize(height, width int) error {
	if height < 1 || width < 1 || height > MostPixels/width {
		return fmt.Errorf("its frames are %d by %d; want 1 to %d pixels", width, height, MostPixels)
	}
	return input.Check(12 * int64(height) * int64(width))
}

// atFrame returns the error of a frame that could not be read.
func atFrame(path string, index int, err error) error {
	return input.Failure(path, fmt.Errorf("at frame %d, counting from 0: %w", index, input.Cause(err)))
}

// marks gives what the usual kinds of video have at the offsets 0, 4 and 8.
var marks = map[int][]string{
	0: {"\x1a\x45\xdf\xa3", "GIF87a", "GIF89a", "FLV\x01", "OggS", "\x30\x26\xb2\x75", "\x00\x00\x01\xba", "\x00\x00\x01\xb3"},
	4: {"ftyp", "moov", "mdat"},
	8: {"AVI "},
}

// Matches reports whether a file that starts with head is one of the usual kinds of video.
func Matches(head []byte) bool {
	for offset, list := range marks {
		for _, mark := range list {
			if bytes.HasPrefix(head[min(offset, len(head)):], []byte(mark)) {
				return true
			}
		}
	}
	const packet = 188 // of a transport stream, each of which starts with G
	return len(head) > 3*packet && string([]byte{head[0], head[packet], head[2*packet], head[3*packet]}) == "GGGG" && bytes.IndexByte(head, 0) >= 0
}

// FromArray returns a picture as a frame: grey is repeated, alpha is dropped, and 16 bits become their top 8.
func FromArray(a *dense.Array) (Frame, error) {
	if len(a.Shape) < 2 || len(a.Shape) > 3 || len(a.Data) == 0 || len(a.Shape) == 3 && a.Shape[2] > 4 || a.Type != gpu.Uint8 && a.Type != gpu.Uint16 {
		return Frame{}, fmt.Errorf("a frame is height by width, with up to 4 channels, of uint8 or uint16; have %v %v", a.Type, a.Shape)
	}
	f, size := Frame{Height: a.Shape[0], Width: a.Shape[1], RGB: a.Data}, a.Type.Size()
	pixel := len(a.Data) / (f.Height * f.Width)
	if size == 1 && pixel == 3 {
		return f, nil
	}
	next := size // the bytes from one colour to the next
	if pixel < 3*size {
		next = 0
	}
	f.RGB = make([]byte, 3*f.Height*f.Width)
	for i := range f.Height * f.Width {
		from := a.Data[i*pixel+size-1:]
		f.RGB[3*i], f.RGB[3*i+1], f.RGB[3*i+2] = from[0], from[next], from[2*next]
	}
	return f, nil
}

// Array returns the frame as an array that shares its memory.
func (f Frame) Array() *dense.Array {
	header := dense.Header{Type: gpu.Uint8, Shape: []int{f.Height, f.Width, 3}}
	header.Direction = dense.Axes(3, true)
	return &dense.Array{Header: header, Data: f.RGB}
}
