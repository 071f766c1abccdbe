package levelset

import (
	"fmt"
	"strings"
	"time"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/show"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// A Result is a segmentation.
type Result struct {
	// Labels has the input's geometry. Its uint8 classes are numbered from 0 by rising mean; classes that ended empty are
	// dropped. It is on the device that did the work, or on the CPU after streaming. It is nil only if the input was
	// a stream and the labels went to scratch.
	Labels *volume.Volume

	// LabelStream holds the same labels if the input was a stream or was streamed, and is nil otherwise.
	LabelStream *volume.Stream

	// Means and Counts are by label. Means are in the input's units, without the window's clipping.
	// With a mask, label 0 is the outside, and its mean is NaN.
	Means  []float64
	Counts []int

	Iterations int
	Converged  bool     // less than the tolerance changed class in each of the last 5 iterations
	Bricks     int      // in each iteration; 1 if the work was held whole
	Devices    int      // that shared the bricks
	Stages     Stages   // only with TimeStages
	Warnings   []string // what the user should know before trusting the labels
}

// String returns a summary on one line.
func (r *Result) String() string {
	means := make([]string, len(r.Means))
	for i, mean := range r.Means {
		means[i] = fmt.Sprintf("%.4g", mean)
	}
	state := "converged"
	if !r.Converged {
		state = "not converged"
	}
	text := fmt.Sprintf("%d classes with means %s; %s after %d iterations", len(means), strings.Join(means, ", "), state, r.Iterations)
	if r.Bricks > 1 {
		text += fmt.Sprintf(", streamed in %d bricks", r.Bricks)
	}
	if r.Devices > 1 {
		text += fmt.Sprintf(" on %d GPUs", r.Devices)
	}
	return text
}

// Render shows the labels when the result is a cell's last expression.
func (r *Result) Render() (shown struct{ Data, Metadata, Transient map[string]any }) {
	shown.Data = map[string]any{}
	// Labels that are missing, freed or a mere line leave the text.
	_ = gpu.Try(func() { shown = show.Image(r.Labels, show.Options{Title: r.String(), Colormap: show.Viridis}).Render() })
	shown.Data["text/plain"] = r.String()
	return shown
}

// Surface returns the closed surface of the voxels with any of the given labels, as [mesh.Boundary] makes it.
// It panics if there is no such label, or if Labels is nil.
func (r *Result) Surface(labels ...int) *mesh.Mesh {
	if r.Labels == nil {
		raw.Failf("levelset: the labels are in scratch; give mesh.Boundary a part of LabelStream, such as its Preview")
	}
	if len(labels) == 0 {
		raw.Failf("levelset: name at least one label for a surface")
	}
	inside := r.Labels.Data.Device().Zeros(gpu.Uint8)
	for _, label := range labels {
		if label < 0 || label >= len(r.Means) {
			raw.Failf("levelset: want a label from 0 to %d, have %d", len(r.Means)-1, label)
		}
		one := r.Labels.Data.Equal(label)
		defer one.Free()
		defer inside.Free()
		inside = inside.Or(one)
	}
	defer inside.Free()
	return mesh.Boundary(r.Labels.WithData(inside))
}

// Stages are the wall times of a run's parts, over all its iterations. To be timed, several GPUs work one after another.
type Stages struct {
	Start        time.Duration // the window, the first classes and their fields
	Coefficients time.Duration // of the spline, for Cubic
	Step         time.Duration // with the class means, which it keeps up to date
	Distances    time.Duration
	Copies       time.Duration // in a streamed run, waiting for bricks
	Labels       time.Duration
}

const (
	startStage = iota
	coefficientStage
	stepStage
	distanceStage
	copyStage
	labelStage
)

// A stopwatch adds up the time of each stage. A nil one does nothing.
type stopwatch struct {
	device *gpu.Device
	last   time.Time
	times  [labelStage + 1]time.Duration
}

func newStopwatch(d *gpu.Device) *stopwatch {
	d.Wait()
	return &stopwatch{device: d, last: time.Now()}
}

// turnTo has the next laps wait for another device.
func (w *stopwatch) turnTo(d *gpu.Device) {
	if w != nil {
		w.device = d
	}
}

// lap gives a stage the time since the last lap.
func (w *stopwatch) lap(stage int) {
	if w != nil {
		w.device.Wait()
		now := time.Now()
		w.times[stage], w.last = w.times[stage]+now.Sub(w.last), now
	}
}

func (w *stopwatch) stages() Stages {
	if w == nil {
		return Stages{}
	}
	t := w.times
	return Stages{t[startStage], t[coefficientStage], t[stepStage], t[distanceStage], t[copyStage], t[labelStage]}
}
