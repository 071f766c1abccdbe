package movie

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/ffmpeg"
)

// DefaultRate is the frames a second of a video made from frames that have no rate.
const DefaultRate = 25

// An Encoder writes an MP4 file. Nothing is replaced before [Encoder.Commit].
type Encoder struct {
	path          string
	file          *atomicfile.File
	rate          float64
	codec         []string
	height, width int
	start         func(args ...string) (*ffmpeg.Process, error)
	process       *ffmpeg.Process // once the first frame has given the size
	pipe          io.WriteCloser
}

// Create starts an MP4 file of H.264, or of MPEG-4 if ffmpeg was built without x264. The caller defers [Encoder.Close].
func Create(ctx context.Context, path string, rate float64) (*Encoder, error) {
	if rate != 0 && !(rate >= 1e-3 && rate <= 1e4) {
		return nil, dense.WriteFailure(path, fmt.Errorf("want a rate from 0.001 to 10000 frames a second, have %v", rate))
	}
	e := &Encoder{path: path, rate: rate, codec: []string{"-c:v", "mpeg4", "-q:v", "2"}}
	e.start = func(args ...string) (*ffmpeg.Process, error) { return ffmpeg.Command(ctx, "ffmpeg", nil, args...) }
	p, err := e.start("-encoders")
	if err != nil {
		return nil, dense.WriteFailure(path, err)
	}
	if encoders, _ := p.Output(); bytes.Contains(encoders, []byte(" libx264 ")) {
		e.codec = []string{"-c:v", "libx264", "-crf", "18", "-preset", "fast"}
	}
	if e.file, err = atomicfile.Create(path); err != nil {
		return nil, err
	}
	return e, nil
}

// Append encodes the next frame, which has the size of the first.
func (e *Encoder) Append(f Frame) error {
	if e.process == nil {
		if err := e.begin(f); err != nil {
			return dense.WriteFailure(e.path, err)
		}
	} else if f.Height != e.height || f.Width != e.width {
		return dense.WriteFailure(e.path, fmt.Errorf("a frame is %d by %d, and the first was %d by %d", f.Width, f.Height, e.width, e.height))
	}
	if _, err := e.pipe.Write(f.RGB); err != nil {
		_ = e.process.Wait()
		return dense.WriteFailure(e.path, e.process.Failure(err))
	}
	return nil
}

func (e *Encoder) begin(f Frame) error {
	target, err := filepath.Abs(e.file.Name())
	if err != nil {
		return err
	}
	pixels := "yuv420p"
	if (f.Height|f.Width)&1 != 0 && e.codec[1] == "libx264" {
		pixels = "yuv444p" // H.264 cannot halve an odd size
	}
	args := []string{
		"-f", "rawvideo", "-pix_fmt", "rgb24", "-s", fmt.Sprintf("%dx%d", f.Width, f.Height),
		"-framerate", strconv.FormatFloat(cmp.Or(e.rate, f.Rate, DefaultRate), 'f', -1, 64), "-i", "pipe:0",
	}
	args = append(append(args, e.codec...), "-pix_fmt", pixels, "-colorspace", "smpte170m", "-movflags", "+faststart", "-f", "mp4", "-y", "file:"+target)
	p, err := e.start(args...)
	if err == nil {
		p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // the context, and not the terminal's Ctrl-C, says when it stops
		e.pipe, err = p.StdinPipe()
	}
	if err == nil {
		err = p.Start()
	}
	if err == nil {
		e.process, e.height, e.width = p, f.Height, f.Width
	}
	return err
}

// Commit finishes the video and puts it in place.
func (e *Encoder) Commit() error {
	if e.process == nil {
		return dense.WriteFailure(e.path, errors.New("a video needs at least one frame"))
	}
	e.pipe.Close()
	if err := e.process.Wait(); err != nil {
		return dense.WriteFailure(e.path, e.process.Failure(err))
	}
	return e.file.Commit()
}

// Close stops ffmpeg and discards what has not been committed.
func (e *Encoder) Close() error {
	if e.process != nil && e.process.ProcessState == nil {
		_ = e.process.Process.Kill() // it may have ended by itself
		_ = e.process.Wait()
	}
	return e.file.Close()
}

// Withdraw stands for [Encoder.Commit] where there are no frames: it removes the old video, which would pass for the new.
func (e *Encoder) Withdraw() error {
	if info, err := os.Stat(e.path); err == nil && info.Mode().IsRegular() {
		return dense.WriteFailure(e.path, os.Remove(e.path))
	}
	return nil
}
