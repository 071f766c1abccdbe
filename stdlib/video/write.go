package video

import (
	"context"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Write replaces the .mp4 file at path with a clip, in one step, so that a failure leaves the old file whole.
// The video is H.264 of high quality, but not lossless. It has the clip's Rate, or 25 frames a second.
func Write(ctx context.Context, path string, clip *Clip) error {
	played, err := movie.ClipOf(clip)
	if err != nil {
		return err
	}
	return format.WriteClip(ctx, path, &movie.Clip{Rate: clip.Rate, Play: played.Play})
}

// A Writer writes a video frame by frame.
type Writer struct {
	path    string
	encoder *movie.Encoder
}

// Create returns a writer of a .mp4 file like that of [Write], at rate frames a second, or 25 if rate is 0.
// The caller defers [Writer.Close], appends the frames, and calls [Writer.Commit]; until then path is untouched.
// Cancelling ctx stops the encoder.
func Create(ctx context.Context, path string, rate float64) (*Writer, error) {
	encoder, err := format.CreateVideo(ctx, path, rate)
	if err != nil {
		return nil, err
	}
	return &Writer{path, encoder}, nil
}

// Append adds a frame of the first frame's size: uint8 or uint16, height by width, perhaps by 2 to 4 channels.
func (w *Writer) Append(frame *gpu.Array) (err error) {
	defer raw.Catch(&err)
	a, release := dense.FromDevice(frame)
	defer release()
	f, err := movie.FromArray(a)
	if err != nil {
		return dense.WriteFailure(w.path, err)
	}
	return w.encoder.Append(f)
}

// Commit finishes the video and replaces the file with it, in one step.
func (w *Writer) Commit() error { return w.encoder.Commit() }

// Close discards what was written, unless it was committed.
func (w *Writer) Close() error { return w.encoder.Close() }
