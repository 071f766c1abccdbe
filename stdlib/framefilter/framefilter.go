package framefilter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strconv"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/video"
)

// A Verdict is the answer for one frame.
type Verdict struct {
	Index       int    // from 0
	Name        string // of its file, or empty for a frame of a video
	Score       float64
	Informative bool
	Number      int // its place in the recording, as in video.Frame
}

// label returns what the frame is called in a table.
func (v Verdict) label() string { return cmp.Or(v.Name, strconv.Itoa(v.Number)) }

// A Result has the verdict on each frame.
type Result struct {
	Scores      []float64
	Informative []bool
	Names       []string // of the frames' files; nil for a video
	Numbers     []int    // each frame's place in the recording, which skips those that damage has spoilt
	Kept        int      // the number of informative frames

	Mode      Mode
	Method    Method
	Threshold float64  // 0 where IFF1 followed its own rule
	Warnings  []string // what the user should know before trusting the scores

	// The contact sheets that Options.Sheet asks for, of frames spread evenly through those kept and those dropped;
	// nil if there are none. Blocks that pass are green, those that fail are red, and what is not judged is dimmed.
	KeptSheet, DroppedSheet image.Image

	blind   int // frames with no block of tissue
	damaged bool
}

// String returns a summary on one line.
func (r *Result) String() string {
	return fmt.Sprintf("%d of %d frames are informative (%v; %v)", r.Kept, len(r.Scores), r.Method, r.Mode)
}

func (s *scorer) newResult() *Result {
	return &Result{Mode: s.Mode, Method: s.Method, Threshold: s.Threshold}
}

func (r *Result) add(name string, skipped int, j judgement) Verdict {
	number := len(r.Scores) + skipped
	r.Numbers = append(r.Numbers, number)
	r.Scores, r.Informative = append(r.Scores, j.score), append(r.Informative, j.informative)
	if name != "" {
		r.Names = append(r.Names, name)
	}
	if j.informative {
		r.Kept++
	}
	if j.field.blocks == 0 {
		r.blind++
	}
	return Verdict{len(r.Scores) - 1, name, j.score, j.informative, number}
}

func (r *Result) warn() {
	if r.blind > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%d of the %d frames have no block of tissue: they are dark, or masked", r.blind, len(r.Scores)))
	}
}

// Score judges the frames of an array on the device that holds it: one frame, or a video along its first axis.
// Three axes are one frame if the last is no longer than 4.
func Score(ctx context.Context, frames *gpu.Array, o Options) (_ *Result, err error) {
	defer raw.Catch(&err)
	if o.Output != "" || o.Video != "" || o.Sheet != 0 || o.Answer != nil {
		return nil, errors.New("framefilter: Output, Video, Sheet and Answer are for Filter; video.New makes a clip of an array")
	}
	var temp raw.Scope
	defer temp.Free()
	b := batchOf(&temp, frames)
	s, err := newScorer(frames.Device(), o)
	if err != nil {
		return nil, err
	}
	defer s.free()
	const mostBytes, mostFrames = 1 << 29, 1 << 10 // between looks at ctx
	r, step := s.newResult(), min(max(mostBytes/b.frameBytes(), 1), mostFrames)
	for lo := 0; lo < b.count; lo += step {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		for _, j := range s.score(b.part(lo, min(lo+step, b.count)), false) {
			r.add("", 0, j)
		}
	}
	r.warn()
	return r, nil
}

// Filter judges every frame of a video, a folder or a pipe on the default device, while the next frames are decoded.
// Frames go to a GPU as grey, and their field of view is found on the CPU.
// Only the scores take memory that grows with the clip. The pictures of a folder may differ in size.
//
// Frames that damage has spoilt get no verdict, and the clip's Warnings name them.
// If the clip is cut off, Filter writes its files and returns the Result for the frames before the cut,
// together with an error that names the frame. So it does for a live clip when ctx ends. Where nothing is written the
// Result is nil.
func Filter(ctx context.Context, clip *video.Clip, o Options) (_ *Result, err error) {
	defer raw.Catch(&err)
	source, err := movie.ClipOf(clip)
	if err != nil {
		return nil, err
	}
	s, err := newScorer(gpu.Default(), o)
	if err != nil {
		return nil, err
	}
	defer s.free()
	out := &outputs{Options: o, live: clip.Live, result: s.newResult()}
	defer out.close()
	if err := out.open(ctx, ledger.Of(source.Files...), clip.Rate); err != nil {
		return nil, err
	}
	if clip.Live && s.device != gpu.CPU() {
		s.warmUp()
	}
	task := progress.Start(ctx, "frame filter", "frames", clip.Len)
	defer task.Finish()

	ending := source.PlayAhead(ctx, func(frames []movie.Frame) error {
		for len(frames) > 0 {
			b := firstOfOneSize(frames)
			found, err := s.try(b, frames[0].Name != "")
			if err != nil {
				return fmt.Errorf("at frame %s: %w", Verdict{Number: len(out.result.Scores) + frames[0].Skipped, Name: frames[0].Name}.label(), err)
			}
			for i, j := range found {
				if err := out.add(frames[i], s.plan, j); err != nil {
					return err
				}
			}
			frames = frames[b.count:]
			task.Set(len(out.result.Scores))
		}
		return nil
	})
	if errors.Is(ending, video.ErrStop) {
		ending = nil
	} else if ending != nil && ctx.Err() != nil {
		if ending = context.Cause(ctx); !clip.Live {
			return nil, ending
		}
	}
	if len(out.result.Scores) == 0 {
		return nil, cmp.Or(ending, errors.New("framefilter: the clip has no frames"))
	}
	out.result.damaged = clip.Warnings() != nil
	return out.result, errors.Join(ending, out.finish())
}

func firstOfOneSize(frames []movie.Frame) batch {
	b := batch{channels: 3, size: image.Pt(frames[0].Width, frames[0].Height)}
	for _, f := range frames {
		if image.Pt(f.Width, f.Height) != b.size {
			break
		}
		b.host, b.count = append(b.host, f.RGB), b.count+1
	}
	return b
}
