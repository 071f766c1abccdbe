package ultrasound

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// Options say how to beamform.
type Options struct {
	Grid Grid // by default that of [Setup.Cover]

	// FNumber is a pixel's depth over the width of the elements that are summed for it: 1 by default, and negative for all elements.
	// A point is 1.21 wavelengths times it wide at half its height, under one plane wave.
	FNumber float64

	// Taper is the share of the aperture over which the weights fall as a cosine: 0 for equal weights, and 1 for Hann's window,
	// which lowers the side lobes and makes a point 1.65 times as wide.
	Taper float64

	// Device is where the work is done; by default where the data are, or for [NewBeamformer] gpu.Default(). The images go where
	// the data are, so a recording in host memory may be larger than the device.
	Device *gpu.Device

	// Budget is the bytes that a batch of frames may take on that device: 256 MiB by default. A batch is at least one wave of 4 frames.
	Budget int
}

// Images are beamformed frames.
type Images struct {
	// IQ is complex64, with the axes (frames, the grid's). It is mixed down along depth: the analytic signal times
	// exp(-4πi·depth/wavelength). Its magnitude is the envelope.
	IQ *gpu.Array

	Grid  Grid
	Setup Setup
}

// String returns a summary on one line.
func (m *Images) String() string {
	depths, laterals := m.Grid.Depth.Float64s(), m.Grid.Lateral.Float64s()
	return fmt.Sprintf("%d frames of %v pixels, %.3g to %.3g mm deep and %.3g to %.3g mm across", m.IQ.Shape()[0], m.IQ.Shape()[1:],
		slices.Min(depths), slices.Max(depths), slices.Min(laterals), slices.Max(laterals))
}

// Beamform returns the images of channel data, by delay-and-sum.
//
// data has the axes (samples, elements, transmissions), or (samples, elements) for one. It is real RF of any type, which is
// demodulated as by [Demodulate], or complex IQ. Echoes are interpolated linearly, turned by the carrier, and summed over a
// pixel's aperture. A frame is the mean of as many transmissions as the setup has Waves, weighted by their beams if they are focused.
func Beamform(ctx context.Context, data *gpu.Array, s Setup, options ...Options) (_ *Images, err error) {
	defer raw.Catch(&err)
	o := raw.Options(options)
	if s = s.of(data); o.Grid == (Grid{}) {
		o.Grid = s.Cover(data.Shape()[0], 0)
	}
	o.Device = cmp.Or(o.Device, data.Device())
	b, err := NewBeamformer(s, o)
	if err != nil {
		return nil, err
	}
	defer b.Free()
	return b.Form(ctx, data)
}

// A Beamformer holds what is the same for all recordings of one setup and grid. Goroutines may share it.
type Beamformer struct {
	setup   Setup
	options Options
	shape   []int // of an image
	kernels kernels
}

// kernels is the arithmetic of one device.
type kernels interface {
	// baseband takes channel data with the axes (samples, elements, frames, waves), and returns their IQ as sum wants it:
	// for each group of frames, wave and element, all the group's samples.
	baseband(data *gpu.Array, group int) *gpu.Array

	// sum sets images, with the axes (frames, pixels), from the first waves, and adds the later ones to them.
	sum(images, iq *gpu.Array, firstWave, waves int)

	free()
}

// NewBeamformer returns one for a setup that gives Elements, and options that give a Grid. It serves data that come piece by piece.
func NewBeamformer(s Setup, options ...Options) (_ *Beamformer, err error) {
	defer raw.Catch(&err)
	s = s.settled()
	o := raw.Options(options)
	if o.FNumber = cmp.Or(o.FNumber, 1); !(o.FNumber < 0) {
		within("the f-number", o.FNumber, 0.1, 100, ", or a negative one for all elements")
	}
	if o.Budget = cmp.Or(o.Budget, 256<<20); o.Device == nil {
		o.Device = gpu.Default()
	}
	within("the taper", o.Taper, 0, 1, "")
	within("the budget", float64(o.Budget), 1, 1<<50, " bytes")
	b := &Beamformer{setup: s, options: o, shape: o.Grid.shape()}
	fronts := numeric.Tabulate(len(s.Waves), func(i int) front { return s.front(s.Waves[i]) })
	if pixels := s.pixels(o, fronts); o.Device == gpu.CPU() {
		b.kernels = cpuKernels{s, pixels, fronts}
	} else {
		b.kernels = newCUDAKernels(o.Device, s, pixels, fronts)
	}
	return b, nil
}

// Free releases the beamformer's memory on a GPU without waiting for the collector.
func (b *Beamformer) Free() { b.kernels.free() }

// Frames are summed in groups, which share the work on delays.
const smallGroup, largeGroup = 4, 16

// Form returns the images of channel data, as [Beamform] does.
func (b *Beamformer) Form(ctx context.Context, data *gpu.Array) (_ *Images, err error) {
	defer raw.Catch(&err)
	b.setup.of(data)
	var s, parts raw.Scope
	defer s.Free()
	defer parts.Free()
	data = s.Keep(data.Reshape(data.Shape()[0], b.setup.Elements, -1, len(b.setup.Waves)))
	frames := data.Shape()[2]
	step, waves := b.batch(data)
	task := progress.Start(ctx, "beamforming", "frames", frames)
	defer task.Finish()
	for first := 0; first < frames; first += step {
		batch := data.Slice(2, first, min(first+step, frames))
		images, err := b.formBatch(ctx, batch, waves)
		if batch.Free(); err != nil {
			return nil, err
		}
		parts.Keep(raw.Then(images, images.To(data.Device())))
		task.Set(min(first+step, frames))
	}
	all := parts.Scope[0]
	if len(parts.Scope) > 1 {
		all = s.Keep(gpu.Concat(0, parts.Scope...))
	}
	return &Images{all.Reshape(append([]int{frames}, b.shape...)...).Compute(), b.options.Grid, b.setup}, nil
}

// batch returns how many frames, and how many of their waves, fit the budget.
func (b *Beamformer) batch(data *gpu.Array) (frames, waves int) {
	const working = 8 + 8 // bytes of a sample's IQ, before and after the filter
	n, budget := data.Shape(), b.options.Budget
	wave, image := n[0]*n[1]*(working+data.DType().Size()), 8*numeric.Product(b.shape)
	if frames = budget / (n[3]*wave + image); frames >= largeGroup {
		return frames - frames%largeGroup, n[3]
	}
	return smallGroup, min(max((budget/smallGroup-image)/wave, 1), n[3])
}

func (b *Beamformer) formBatch(ctx context.Context, data *gpu.Array, waves int) (*gpu.Array, error) {
	var s raw.Scope
	defer s.Free()
	n, group := data.Shape(), smallGroup
	if padding := -n[2] & (largeGroup - 1); 3*padding <= n[2] {
		group = largeGroup
	}
	images := s.Keep(raw.Empty(b.options.Device, gpu.Complex64, n[2], numeric.Product(b.shape)))
	for first := 0; first < n[3]; first += waves {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		func() {
			var s raw.Scope
			defer s.Free()
			some := s.Keep(s.Keep(data.Slice(3, first, min(first+waves, n[3]))).To(b.options.Device))
			b.kernels.sum(images, s.Keep(b.kernels.baseband(some, group)), first, some.Shape()[3])
		}()
	}
	return raw.Share(images), nil
}
