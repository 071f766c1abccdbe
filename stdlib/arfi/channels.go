package arfi

import (
	"context"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound"
)

// Displacements returns the displacement in µm from the first frame, of beamformed images on an even rectangle. Its axes
// are (depth, lateral, time), as [MeasureField] takes them, and its places those of the grid that it also returns.
//
// Each step is the phase of the correlation of one frame with the next, over 3 wavelengths of depth and 1 across.
// So it must be under a quarter of a wavelength. The places are about a wavelength apart.
// Those whose echoes are under 10 dB above the noise are given no motion.
func Displacements(m *ultrasound.Images) (*gpu.Array, ultrasound.Grid) {
	const leastCoherence = 0.9
	checkAxes("Displacements", m.IQ, axis{"frames", 2}, axis{"depth", 1}, axis{"lateral", 1})
	var s raw.Scope
	defer s.Free()
	k, n, wavelength := s.Keep, m.IQ.Shape(), m.Setup.Wavelength()
	steps := m.Place(m.IQ).Spacing
	down, across := min(max(1, int(math.Round(wavelength/steps[1]))), n[1]), min(max(1, int(math.Round(wavelength/steps[2]))), n[2])
	rows, columns := n[1]/down, n[2]/across
	iq := k(k(m.IQ.Slice(1, 0, rows*down)).Slice(2, 0, columns*across))
	turns := k(k(iq.Slice(0, 0, n[0]-1)).Mul(k(k(iq.Slice(0, 1, n[0])).Conj())))
	sum := func(part *gpu.Array) *gpu.Array {
		return k(ndimage.Uniform(k(k(k(part).Reshape(-1, rows, down, columns, across)).Sum(2, 4)), 1, 3, 1))
	}
	re, im, power := sum(turns.Real()), sum(turns.Imag()), sum(k(iq.Mul(k(iq.Conj()))).Real())
	coherent := k(k(k(re.Hypot(im)).Mean(0)).Greater(k(k(power.Mean(0)).Mul(leastCoherence))))
	moves := k(gpu.Where(coherent, k(k(im.Atan2(re)).Mul(1e3*wavelength/(4*math.Pi))), 0))
	middles := func(places *gpu.Array, count, each int) *gpu.Array {
		return k(k(places.Slice(0, 0, count*each)).Reshape(count, each)).Mean(1).Compute()
	}
	return k(k(moves.CumSum(0)).PadWith(0, 1, 0, 0, 0, 0, 0)).Transpose(1, 2, 0).Compute(),
		ultrasound.Grid{Depth: middles(m.Grid.Depth, rows, down), Lateral: middles(m.Grid.Lateral, columns, across)}
}

// The tissue of SimulateChannels, in mm. The wave's grid reaches further, into a border that absorbs.
const (
	channelStep                = 0.15
	channelTop, channelBottom  = 6.0, 24.0
	channelSide, channelBorder = 11.0, 6.0
	channelPush                = -9.0
)

// LesionDepth is that of the lesion's centre in [SimulateChannels], in mm. It lies under the middle of the array.
const LesionDepth = 15.0

// SimulateChannels returns int16 channel data of plane waves that watch a shear wave cross a phantom.
//
// The array has 96 elements 0.25 mm apart, at 5 MHz, sampled at 20 MHz, with 10,000 frames a second. The tissue is from
// 6 to 24 mm deep and 22 mm wide, and is pushed along a line 9 mm left of its middle. The wave is solved in the plane of the
// image, so the lesion is a rod, and refracts it. Of the phantom, Rows, Columns, Lines and Double are not used.
func SimulateChannels(ctx context.Context, p Phantom) (_ *ultrasound.Recording, err error) {
	const density, level = 25, 2048 // scatterers in a mm², and the echoes' root mean square
	defer raw.Catch(&err)
	p = p.settled()
	var s raw.Scope
	defer s.Free()
	k, d := s.Keep, p.Device
	waves, err := p.planeWave(ctx)
	if err != nil {
		return nil, err
	}
	count := int(density * 2 * channelSide * (channelBottom - channelTop))
	seed := func(i uint64) int { return int(numeric.SplitMix(uint64(p.Seed), i)) }
	z := k(k(d.Uniform(gpu.Float64, seed(0), count)).Mul(channelBottom - channelTop))
	x := k(k(d.Uniform(gpu.Float64, seed(1), count)).Mul(2 * channelSide))
	onGrid := func(places *gpu.Array) *gpu.Array {
		return k(k(k(places.Add(channelBorder)).Div(channelStep)).BroadcastTo(p.Frames, count))
	}
	times := k(k(k(d.Arange(gpu.Float64, p.Frames)).Reshape(-1, 1)).BroadcastTo(p.Frames, count))
	moves := k(ndimage.Resample(k(waves), ndimage.Linear, k(gpu.Stack(0, times, onGrid(z), onGrid(x)))))

	r := &ultrasound.Recording{Setup: ultrasound.Setup{
		SamplingRate: 20e6, Carrier: 5e6, Start: 7e-6, SoundSpeed: 1540, Elements: 96, Pitch: 0.25, Waves: ultrasound.PlaneWaves(0), PRF: frameRate,
	}}
	rf, err := ultrasound.Simulate(ctx, r.Setup, ultrasound.Scene{
		Depth: k(k(z.Add(channelTop)).Add(k(k(moves.As(gpu.Float64)).Div(1e3)))), Lateral: k(x.Sub(channelSide)),
		Amplitude: k(d.Normal(gpu.Float32, seed(2), count)), Samples: 540, Noise: math.Pow(10, -p.SNR/20), Seed: seed(3),
	})
	if err != nil {
		return nil, err
	}
	r.Data = k(k(k(rf).Mul(level * math.Sqrt(float64(rf.Len())) / raw.Item(rf.Norm()))).Round()).As(gpu.Int16).Compute()
	return r, nil
}

// planeWave returns the displacement in µm in the plane of the image, with the axes (frames, depth, lateral).
// It solves the equation of [medium] by central differences. A push in a plane would leave the tissue displaced, so a slow recoil
// follows it, which stands for the spreading of a real wave out of the plane.
func (p Phantom) planeWave(ctx context.Context) (*gpu.Array, error) {
	const h, recoil = 1e-3 * channelStep, 1e-3 // m, s
	rows, columns := int(math.Round((channelBottom-channelTop+2*channelBorder)/channelStep)), int(math.Round(2*(channelSide+channelBorder)/channelStep))
	fastest := math.Sqrt(1e3 * max(p.Modulus, p.LesionModulus) / 3 / density)
	steps := 1
	for dt := 1 / frameRate; (2*fastest*fastest*dt*dt+4*p.Viscosity*dt/density)/(h*h) > 0.8; dt = 1 / frameRate / float64(steps) {
		steps++
	}
	dt := 1 / frameRate / float64(steps)
	var s, frames raw.Scope
	defer s.Free()
	defer frames.Free()
	// plane tabulates a function of the place in mm, on the nodes or half a step after them.
	plane := func(down, across int, value func(z, x float64) float64) *gpu.Array {
		return s.Keep(p.Device.FromSlice(numeric.Tabulate((rows-down)*(columns-across), func(i int) float32 {
			row, column := float64(i/(columns-across))+float64(down)/2, float64(i%(columns-across))+float64(across)/2
			return float32(value(channelTop-channelBorder+row*channelStep, column*channelStep-channelSide-channelBorder))
		}), rows-down, columns-across))
	}
	stiffness := func(z, x float64) float64 {
		if p.LesionModulus != 0 && math.Hypot(z-LesionDepth, x) < p.LesionRadius {
			return 1e3 * p.LesionModulus / 3 / density * dt * dt / (h * h)
		}
		return 1e3 * p.Modulus / 3 / density * dt * dt / (h * h)
	}
	moduli, drag := []*gpu.Array{plane(1, 0, stiffness), plane(0, 1, stiffness)}, p.Viscosity/density*dt/(h*h)
	keep := plane(0, 0, func(_, x float64) float64 {
		inside := max(0, math.Abs(x)-channelSide) / channelBorder // the top and the bottom are free, which suits a wave that runs across
		return math.Exp(-4000 * inside * inside * dt)
	})
	push := plane(0, 0, func(_, x float64) float64 {
		off := 1e-3 * (x - channelPush) / pushRadius
		return 1e6 * unitForce * p.Intensity / density * dt * dt * max(math.Exp(-off*off/2), 1e-12)
	})
	u, v := p.Device.Zeros(gpu.Float32, rows, columns), p.Device.Zeros(gpu.Float32, rows, columns)
	defer func() { raw.Free(u, v) }()
	pushSteps := 1e-6 * p.PushLength / dt
	for step := -int(math.Ceil(pushSteps)); len(frames.Scope) < p.Frames; step++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if step >= 0 && step%steps == 0 {
			frames.Keep(raw.Share(u))
		}
		var s raw.Scope
		k := s.Keep
		force := min(1, pushSteps+float64(step)+1)
		if step >= 0 {
			force = -pushSteps * dt / recoil * math.Exp(-(float64(step)+0.5)*dt/recoil)
		}
		next := k(v.Add(k(push.Mul(force))))
		for axis, mu := range moduli {
			stress := k(k(mu.Mul(k(u.Diff(axis)))).Add(k(k(v.Diff(axis)).Mul(drag))))
			next = k(next.Add(k(k(stress.PadWith(0, 1-axis, axis)).Diff(axis))))
		}
		v = raw.Then(v, next.Mul(keep).Compute())
		u = raw.Then(u, u.Add(v).Compute())
		s.Free()
	}
	return gpu.Stack(0, frames.Scope...).Compute(), nil
}
