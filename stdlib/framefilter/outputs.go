package framefilter

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/image/draw"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/ledger"
	"github.com/gopherscope/gopherscope/stdlib/internal/format"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/csvfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/movie"
)

// outputs is everything that Filter makes of its verdicts.
type outputs struct {
	Options
	live   bool
	result *Result

	table *atomicfile.File
	rows  *bufio.Writer
	grown *os.File // the table of a live clip, once it is in its place

	encoder       *movie.Encoder
	videoSize     image.Point
	videoFailed   bool
	kept, dropped sampler
}

// open finds out at once, and not after hours of video, whether the files can be written.
func (o *outputs) open(ctx context.Context, inputs *ledger.Ledger, rate float64) (err error) {
	if err := cmp.Or(inputs.Check(o.Output), inputs.Check(o.Video)); err != nil {
		return err
	} else if ledger.Same(o.Video, o.Output) {
		return fmt.Errorf("framefilter: writing %s would replace %s", o.Video, o.Output)
	}
	if o.Video != "" {
		if o.live {
			ctx = context.WithoutCancel(ctx) // an interrupt is how a live clip ends, and its frames cannot be had again
		}
		if o.encoder, err = format.CreateVideo(ctx, o.Video, rate); err != nil {
			return err
		}
	}
	if o.Output == "" {
		return nil
	}
	if o.table, err = atomicfile.Create(o.Output); err != nil {
		return err
	}
	o.rows = bufio.NewWriter(o.table)
	return o.writeRow("frame", "score", "informative")
}

func (o *outputs) writeRow(cells ...string) error {
	// In a struct the buffer is a plain writer, which package csv does not take for its own and flush.
	if err := csvfile.Write(struct{ *bufio.Writer }{o.rows}, &csvfile.Table{Names: cells}); err != nil {
		return dense.WriteFailure(o.Output, err)
	}
	return nil
}

func (o *outputs) add(f movie.Frame, p *plan, j judgement) error {
	v := o.result.add(f.Name, f.Skipped, j)
	flag, sample := "0", &o.dropped
	if v.Informative {
		flag, sample = "1", &o.kept
	}
	if o.rows != nil {
		err := o.writeRow(v.label(), strconv.FormatFloat(v.Score, 'f', -1, 64), flag)
		if err == nil && o.live {
			err = o.publish()
		}
		if err != nil {
			return err
		}
	}
	var answer error
	if o.Answer != nil {
		answer = o.Answer(v)
	}
	if o.Sheet > 0 {
		sample.offer(o.Sheet, func() *image.RGBA { return thumbnail(pictureOf(f), p, j, v) })
	}
	if o.encoder != nil && v.Informative {
		if err := o.encoder.Append(o.fitted(f)); err != nil {
			o.videoFailed = true
			return err
		}
	}
	return answer
}

// publish lets the table's readers see the rows so far. The first time, it replaces the old file, and carries on in the new.
func (o *outputs) publish() (err error) {
	if err := o.rows.Flush(); err != nil {
		return dense.WriteFailure(o.Output, err)
	}
	if o.grown != nil {
		return nil
	}
	// It is opened before the other closes, or the reader of a pipe would see its end.
	if o.grown, err = os.OpenFile(o.table.Name(), os.O_WRONLY|os.O_APPEND|syscall.O_NONBLOCK, 0); err != nil {
		return dense.WriteFailure(o.Output, err)
	}
	o.rows.Reset(o.grown)
	return o.table.Commit()
}

func pictureOf(f movie.Frame) picture { return picture{image.Pt(f.Width, f.Height), 3, f.RGB} }

// fitted returns a frame at the size of the video's first, between black bars if its shape differs.
func (o *outputs) fitted(f movie.Frame) movie.Frame {
	frame := pictureOf(f)
	if o.videoSize == (image.Point{}) {
		o.videoSize = frame.size
	}
	if frame.size == o.videoSize {
		return f
	}
	canvas := image.NewRGBA(image.Rectangle{Max: o.videoSize})
	scaled := frame.image(fit(frame.size, o.videoSize))
	draw.Draw(canvas, centred(scaled.Rect.Max, canvas.Rect), scaled, image.Point{}, draw.Src)
	f = movie.Frame{Height: o.videoSize.Y, Width: o.videoSize.X, RGB: make([]byte, 0, len(canvas.Pix)/4*3)}
	for i := 0; i < len(canvas.Pix); i += 4 {
		f.RGB = append(f.RGB, canvas.Pix[i:i+3]...)
	}
	return f
}

// finish completes the result, and puts the files in place.
func (o *outputs) finish() error {
	o.result.warn()
	o.result.KeptSheet, o.result.DroppedSheet = o.kept.sheet(o.Sheet), o.dropped.sheet(o.Sheet)
	if o.rows != nil && !o.live {
		if err := o.rows.Flush(); err != nil {
			return dense.WriteFailure(o.Output, err)
		} else if err := o.table.Commit(); err != nil {
			return err
		}
	}
	if o.encoder != nil && o.result.Kept == 0 {
		o.result.Warnings = append(o.result.Warnings, fmt.Sprintf("no frame was kept, so %s was not written", o.Video))
		return o.encoder.Withdraw()
	} else if o.encoder != nil && !o.videoFailed {
		return o.encoder.Commit()
	}
	return nil
}

func (o *outputs) close() {
	if o.table != nil {
		o.table.Close()
	}
	if o.grown != nil {
		o.grown.Close()
	}
	if o.encoder != nil {
		o.encoder.Close()
	}
}
