package arfi

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Phantom describes tissue and a scan of it. The zero Phantom is uniform, and has the paper's 10 by 10 boxes.
type Phantom struct {
	Modulus       float64 // Young's, kPa; 10 by default
	LesionModulus float64 // of a ball at the centre of the image, kPa; 0 for none
	LesionRadius  float64 // mm; 5 by default
	Viscosity     float64 // η, Pa·s; 0.2 by default, and negative for none

	PushLength float64 // µs; 200 by default
	Intensity  float64 // of the push, W/cm²; 1000 by default, and negative for no push
	SNR        float64 // of the RF, dB; 30 by default, and +Inf for no noise

	Rows, Columns int // of boxes, each 2 mm deep and as wide as its lines span; 10 by default
	Lines         int // of a box, 0.52 mm apart from 3.12 mm right of its push; 4 by default, and at most 13
	Frames        int // from the end of the push; 100 by default

	Seed   int         // of the scatterers and the noise
	Double bool        // compute in float64
	Device *gpu.Device // by default gpu.Default()
}

func (p Phantom) settled() Phantom {
	setting("Modulus", &p.Modulus, 10, 0.5, 1000, " kPa")
	if p.LesionModulus != 0 {
		within("LesionModulus", p.LesionModulus, 0.5, 1000, " kPa")
	}
	setting("LesionRadius", &p.LesionRadius, 5, 0.1, 1000, " mm")
	setting("Viscosity", &p.Viscosity, 0.2, math.Inf(-1), 10, " Pa·s")
	setting("PushLength", &p.PushLength, 200, 1, 2000, " µs")
	setting("Intensity", &p.Intensity, 1000, math.Inf(-1), 1e4, " W/cm²")
	setting("SNR", &p.SNR, 30, -10, math.Inf(1), " dB")
	setting("Rows", &p.Rows, 10, 1, 100, "")
	setting("Columns", &p.Columns, 10, 1, 100, "")
	setting("Lines", &p.Lines, 4, 1, 13, "")
	setting("Frames", &p.Frames, 100, 1, 1000, "")
	within("the number of samples in all", float64(p.Rows*p.Columns*p.Lines*p.Frames*samples), 0, 1e9, "")
	p.Viscosity, p.Intensity = max(0, p.Viscosity), max(0, p.Intensity)
	if p.Device == nil {
		p.Device = gpu.Default()
	}
	return p
}

// A Scan is simulated data with their truth.
type Scan struct {
	// RF is int16, with the axes (rows, columns, lines, frames, 512 samples). It has a carrier of 5 MHz, and the rates
	// and the pitch of the zero [Options]. A box is centred on its middle sample.
	RF *gpu.Array

	// Wave is the true displacement in µm at the depth of each box, with the axes (rows, columns, 80 places, frames).
	// The places are 0.13 mm apart from the axis of the push, so the lines are at places 24, 28, and so on.
	Wave *gpu.Array

	// Inside and Outside are masks of the boxes that lie wholly in the lesion, and wholly out of it.
	Inside, Outside *gpu.Array
}

// String returns a summary on one line.
func (s *Scan) String() string {
	n := s.RF.Shape()
	return fmt.Sprintf("simulated scan of %d × %d boxes, each of %d lines × %d frames × %d samples", n[0], n[1], n[2], n[3], n[4])
}

// Simulate returns the echoes of a phantom's scatterers as the shear wave of each box's push moves them.
//
// The wave is solved on a grid across the beam at the box's depth, in viscoelastic tissue. The model leaves out
// refraction in depth, attenuation of the ultrasound, heating, and any other motion. Devices and precisions agree to
// rounding, so a few samples of the RF differ by 1. A scan has at most 1e9 samples.
func Simulate(ctx context.Context, p Phantom) (_ *Scan, err error) {
	defer raw.Catch(&err)
	p = p.settled()
	d, t, boxes := p.Device, gpu.Float32, p.Rows*p.Columns
	if p.Double {
		t = gpu.Float64
	}
	var s, parts raw.Scope
	defer s.Free()
	defer parts.Free()
	task := progress.Start(ctx, "simulation", "boxes", boxes)
	defer task.Finish()
	k, l := kernelsFor(d, t), p.layOut()
	waves := s.Keep(k.propagate(newMedium(p, l.discs), func() bool { return ctx.Err() != nil }))
	largest := s.Keep(s.Keep(waves.Abs()).Max()).Item()
	waves = s.Keep(waves.Take(0, table(&s, d, gpu.Int32, l.planes)))

	const batch = 10 // boxes; the noise depends on it
	for first := 0; first < boxes; first += batch {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		n := min(batch, boxes-first)
		parts.Keep(p.record(k, s.Keep(waves.Slice(0, first, first+n)), newSpeckle(p, first, n, largest), first))
		task.Set(first + n)
	}
	beside := s.Keep(s.Keep(waves.Slice(-1, pushColumn, gridColumns-absorbingCells)).Transpose(0, 2, 1))
	return &Scan{
		RF:      s.Keep(gpu.Concat(0, parts.Scope...)).Reshape(p.Rows, p.Columns, p.Lines, p.Frames, samples).Compute(),
		Wave:    beside.Reshape(p.Rows, p.Columns, -1, p.Frames).Compute(),
		Inside:  d.FromSlice(l.inside, p.Rows, p.Columns),
		Outside: d.FromSlice(l.outside, p.Rows, p.Columns),
	}, nil
}

// record returns the RF of a batch of boxes as a scanner would store it.
func (p Phantom) record(k kernels, waves *gpu.Array, scatterers *speckle, firstBox int) *gpu.Array {
	const level = 2048 // the echoes' root mean square
	var s raw.Scope
	defer s.Free()
	d, t, shape := p.Device, waves.DType(), []int{waves.Shape()[0], p.Lines, p.Frames, samples}
	rf := s.Keep(raw.Empty(d, t, shape...))
	k.echo(rf, waves, scatterers)
	unit := s.Keep(s.Keep(rf.Norm(1, 2, 3)).Div(level * math.Sqrt(float64(rf.Len()/shape[0]))))
	rf = s.Keep(rf.Div(s.Keep(unit.Reshape(-1, 1, 1, 1))))
	if !math.IsInf(p.SNR, 1) {
		noise := s.Keep(d.Normal(t, int(numeric.SplitMix(uint64(p.Seed), uint64(firstBox))), shape...))
		rf = s.Keep(rf.Add(s.Keep(noise.Mul(level * math.Pow(10, -p.SNR/20)))))
	}
	return s.Keep(rf.Round()).As(gpu.Int16)
}

// A layout says where the boxes lie against the lesion. Boxes that see the same disc share a plane of the grid.
type layout struct {
	discs           []disc
	planes          []int32
	inside, outside []bool
}

func (p Phantom) layOut() (l layout) {
	const depth = 2e-3
	span, radius := float64((p.Lines-1)*linePitch)*gridStep, 1e-3*p.LesionRadius
	width, uniform := max(span, linePitch*gridStep), p.LesionModulus == 0
	for box := range p.Rows * p.Columns {
		z, x := math.Abs(float64(box/p.Columns)-float64(p.Rows-1)/2)*depth, (float64(box%p.Columns)-float64(p.Columns-1)/2)*width
		var section disc
		if !uniform && z < radius*(1-1e-9) {
			section = disc{firstLine*gridStep + span/2 - x, math.Sqrt(radius*radius - z*z)}
		}
		if !slices.Contains(l.discs, section) {
			l.discs = append(l.discs, section)
		}
		l.planes = append(l.planes, int32(slices.Index(l.discs, section)))
		l.inside = append(l.inside, !uniform && math.Hypot(z+depth/2, math.Abs(x)+width/2) <= radius)
		l.outside = append(l.outside, uniform || math.Hypot(max(z-depth/2, 0), max(math.Abs(x)-width/2, 0)) >= radius)
	}
	return l
}
