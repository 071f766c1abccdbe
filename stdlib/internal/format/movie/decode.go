package movie

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/ffmpeg"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

const fastestRate = 500 // frames a second

// A decoder is a way to run ffmpeg on a video.
type decoder struct {
	path     string
	input    []string
	timing   string
	stretch  string // the filter that makes the pixels square, if they are not
	filter   string // that gives planes of luma and chroma; if it is empty, ffmpeg makes the RGB
	luma     luma
	rate     float64
	count    int  // as the file states it, or 0
	edited   bool // the file says where to start, which need not be at a key frame
	inOrder  bool // it decodes one frame at a time, which is slower
	warnings *Warnings
}

func (d decoder) arguments() []string {
	output := []string{"-pix_fmt", "rgb24", "-c:v", "ppm", "-f", "image2pipe"}
	if d.filter != "" {
		output = []string{"-f", "yuv4mpegpipe"}
	}
	// ffmpeg complains of times that repeat or go back, so the frames are put further apart than those of any time lapse.
	const apart = ",setpts=N*100000/TB"
	options := []string{"-nostdin", "-max_error_rate", "1"}
	if d.inOrder {
		options = append(options, "-thread_type", "slice")
	}
	return slices.Concat(logOptions, options, d.input,
		[]string{"-map", "0:V:0", d.timing, "passthrough", "-vf", noteFilter + apart + d.stretch + d.filter}, output, []string{"pipe:1"})
}

var errUnplaced = errors.New("a frame is damaged, and ffmpeg may not say which")

// playFile decodes several frames at once. ffmpeg's threads then race to mark a damaged frame, and now and then the mark
// is lost. So at the first damage it starts again, one frame at a time, and passes over those that it has given.
func (d decoder) playFile(ctx context.Context, visit func(Frame) error) error {
	for given := 0; ; d.inOrder = true {
		f, err := input.Open(d.path)
		if err != nil {
			return err
		}
		seen := 0
		err = func() error {
			defer f.Close()
			return d.play(ctx, f.File, nil, func(frame Frame) error {
				if seen++; seen <= given {
					frame.Recycle()
					return nil
				}
				return visit(frame)
			})
		}()
		if !errors.Is(err, errUnplaced) {
			return err
		}
		given = seen
	}
}

// play decodes a file, or else a stream.
func (d decoder) play(ctx context.Context, file *os.File, stream io.Reader, visit func(Frame) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	p, err := ffmpeg.Command(running, "ffmpeg", file, d.arguments()...)
	if err != nil {
		return input.Failure(d.path, err)
	}
	p.Stdin, p.Stderr = stream, nil
	pipe, errOut := p.StdoutPipe()
	entries, errLog := p.StderrPipe()
	if err = cmp.Or(errOut, errLog); err == nil {
		err = p.Start()
	}
	if err != nil {
		return input.Failure(d.path, err)
	}
	defer func() { // also when visit panics
		stop()
		_ = p.Wait()
	}()
	l := &log{notes: make(chan note, 1<<12), bad: map[[2]string]bool{}}
	go l.follow(entries, running.Done())
	widenPipe(pipe)
	r := bufio.NewReader(pipe)
	next := func() (Frame, error) { return readPPM(r) }
	if d.filter != "" {
		next = (&y4mReader{r: r, luma: d.luma}).next
	}
	s := &sieve{rate: d.rate, visit: visit, warn: d.warnings.addf}
	for {
		frame, err := next()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, io.EOF) || errors.Is(err, input.ErrCutOff):
			for range l.notes { //nolint:revive // the log ends when ffmpeg does
			}
			return d.finish(s, l, p.Wait())
		case err != nil:
			return atFrame(d.path, s.given+s.skipped, err)
		}
		if frame.Rate > fastestRate {
			frame.Rate = 0 // where ffmpeg knows none, it gives the ticks of its clock
		}
		s.rate = cmp.Or(s.rate, frame.Rate)
		select {
		case n := <-l.notes: // it was logged before the frame was written
			if n.concealed && !d.inOrder {
				return errUnplaced
			} else if err := s.add(frame, n, !d.edited); err != nil {
				return err
			}
		case <-time.After(patience):
			return input.Failure(d.path, errors.New("this ffmpeg does not log its frames as others do; install another version"))
		}
	}
}

// finish tells a video that ended well from one that is cut off, once ffmpeg has ended with the given error.
func (d decoder) finish(s *sieve, l *log, ending error) error {
	if ending != nil || s.given == 0 && s.spoilt || l.isCutOff(s.endsInDamage()) {
		cause := errors.New("the video is cut off or damaged")
		if said := cmp.Or(l.cutOff, l.complaint); said != "" {
			cause = fmt.Errorf("%w (%w)", cause, ffmpeg.Quote(said))
		} else if ending != nil {
			cause = fmt.Errorf("ffmpeg failed: %w", ending)
		}
		return atFrame(d.path, s.given+s.skipped, cause)
	}
	if s.spoilt || len(l.spoilt) > 0 {
		s.warn("the frames from %d, counting from 0, to the end are damaged and left out", s.given+s.skipped)
		return nil
	} else if l.complaint != "" && !s.reported {
		s.warn("it may start between key frames, or lack frames (%v)", ffmpeg.Quote(l.complaint))
	}
	if accounted := s.given + s.skipped + len(s.held); s.reported && accounted < d.count {
		s.warn("%d more of the %d frames that it states are missing, so the numbers of later frames may be too low", d.count-accounted, d.count)
	}
	return s.flush()
}

// readPPM returns the next picture, or io.EOF.
func readPPM(r *bufio.Reader) (f Frame, err error) {
	if _, err := r.Peek(1); err != nil {
		return f, err
	}
	if _, err := fmt.Fscanf(r, "P6\n%d %d\n255\n", &f.Width, &f.Height); err != nil {
		return f, input.ErrCutOff
	} else if err := checkSize(f.Height, f.Width); err != nil {
		return f, err
	}
	f = newFrame(f.Height, f.Width)
	_, err = io.ReadFull(r, f.RGB)
	return f, input.Cause(err)
}
