package ultrasound

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// A Scene is point scatterers, which may move.
type Scene struct {
	// Depth and Lateral are their places in mm, with the axes (transmissions, scatterers), or (scatterers) for one that stays the same.
	// If both stay, there is one frame. Give moving ones in float64.
	Depth, Lateral *gpu.Array

	Amplitude *gpu.Array // of each; 1 by default. Normal values, 10 or more to a resolution cell, give speckle

	Samples   int     // by default enough for the deepest echo
	Bandwidth float64 // of the pulse at half its height, as a share of the carrier; 0.6 by default
	Noise     float64 // the deviation of white noise, over the root mean square of the first transmission's echoes
	Seed      int     // of the noise
}

// Simulate returns the float32 RF of a scene, with the axes (samples, elements, transmissions), on the device of its places.
// The setup must give Elements.
//
// Each scatterer returns a Gaussian pulse when the wave's front passes it. An element is a pitch wide, and so has a directivity.
// The model leaves out the edge waves of the transmission, elevation, spreading, attenuation and multiple scattering.
func Simulate(ctx context.Context, s Setup, scene Scene) (_ *gpu.Array, err error) {
	defer raw.Catch(&err)
	s = s.settled()
	var scope, parts raw.Scope
	defer scope.Free()
	defer parts.Free()
	transmissions := scene.settle(s)
	d, amplitudes := scene.Depth.Device(), slices.Repeat([]float64{1}, scene.Depth.Shape()[len(scene.Depth.Shape())-1])
	if scene.Amplitude != nil {
		amplitudes = scene.Amplitude.Float64s()
	}
	r := newRecorder(&scope, d, s, scene)
	task := progress.Start(ctx, "simulation", "transmissions", transmissions)
	defer task.Finish()
	at := func(places *gpu.Array, transmission int) []float64 {
		if len(places.Shape()) == 2 {
			places = places.Index(0, transmission)
			defer places.Free()
		}
		return places.Float64s()
	}
	for i := range transmissions {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		parts.Keep(r.record(s.front(s.Waves[i%len(s.Waves)]), at(scene.Lateral, i), at(scene.Depth, i), amplitudes))
		task.Set(i + 1)
	}
	rf := scope.Keep(scope.Keep(gpu.Stack(0, parts.Scope...)).Transpose())
	if scene.Noise > 0 {
		level := scene.Noise * raw.Item(parts.Scope[0].Norm()) / math.Sqrt(float64(parts.Scope[0].Len()))
		rf = scope.Keep(rf.Add(scope.Keep(scope.Keep(d.Normal(gpu.Float32, scene.Seed, rf.Shape()...)).Mul(level))))
	}
	return raw.Share(rf).Compute(), nil
}

// settle checks a scene and gives it its defaults, and returns the number of transmissions.
func (c *Scene) settle(s Setup) (transmissions int) {
	if c.Depth == nil || c.Lateral == nil {
		raw.Failf("ultrasound: a scene needs both Depth and Lateral")
	}
	z, x := c.Depth.Shape(), c.Lateral.Shape()
	if len(z) < 1 || len(z) > 2 || len(x) < 1 || len(x) > 2 || z[len(z)-1] != x[len(x)-1] || len(z) == 2 && len(x) == 2 && z[0] != x[0] ||
		c.Depth.Len()*c.Lateral.Len() == 0 || c.Amplitude != nil && c.Amplitude.Len() != z[len(z)-1] {
		raw.Failf("ultrasound: want places with the axes (transmissions, scatterers) or (scatterers), and an amplitude for each; Depth has shape %v, and Lateral %v", z, x)
	}
	if transmissions = len(s.Waves); len(z) == 2 || len(x) == 2 {
		transmissions = max(c.Depth.Len(), c.Lateral.Len()) / z[len(z)-1]
	}
	c.Bandwidth = cmp.Or(c.Bandwidth, 0.6)
	within("the pulse's bandwidth", c.Bandwidth, 0.02, 1.5, " of the carrier")
	within("the noise", c.Noise, 0, 1e6, "")
	extent := func(a *gpu.Array) float64 {
		size := a.Abs()
		defer size.Free()
		if !(raw.Item(size.Sum()) < math.Inf(1)) {
			raw.Failf("ultrasound: a scatterer's place is NaN or infinite")
		}
		return raw.Item(size.Max())
	}
	depth, side := extent(c.Depth), extent(c.Lateral)
	within("the furthest scatterer's distance", max(depth, side), 0, 1e4, " mm")
	if c.Samples == 0 {
		var out float32
		for _, w := range s.Waves {
			f := s.front(w)
			left, _ := f.path(float32(-side), float32(depth))
			right, _ := f.path(float32(side), float32(depth))
			out = max(out, left, right)
		}
		back := min(math.Hypot(depth, side+s.width()/2), math.Sqrt2*depth+side)
		c.Samples = max(16, int(((float64(out)+back)/s.speed()+pulseReach*c.duration(s)-s.Start)*s.SamplingRate))
	}
	within("the number of samples", float64(c.Samples), 1, float64(mostTraceSamples/s.Elements), fmt.Sprintf(" for %d elements", s.Elements))
	within("the number of samples in all", float64(c.Samples)*float64(s.Elements)*float64(transmissions), 0, 1<<31, "")
	return transmissions
}

// pulseReach is where the pulse is cut off, in deviations.
const pulseReach = 4

// duration returns the deviation of the pulse's envelope, in s.
func (c *Scene) duration(s Setup) float64 {
	return math.Sqrt(2*math.Ln2) / (math.Pi * c.Bandwidth * s.Carrier)
}

// A recorder shares each echo between two neighbours on a fine line in time, which it then filters by the pulse.
// Delays are so never rounded, and motion of a thousandth of a sample shows.
type recorder struct {
	Setup
	samples, fineness, margin int
	pulse                     []float64
	x, z, sin, cos, firsts    *gpu.Array // of each element, as columns: its place, its normal, and the start of its line
}

func newRecorder(scope *raw.Scope, d *gpu.Device, s Setup, scene Scene) *recorder {
	const perCycle = 20
	r := &recorder{Setup: s, samples: scene.Samples, fineness: int(math.Ceil(perCycle * s.Carrier / s.SamplingRate))}
	rate, deviation := s.SamplingRate*float64(r.fineness), scene.duration(s)
	reach, turn := int(pulseReach*deviation*rate), math.Pi*s.Carrier/rate
	r.margin = reach + 2
	r.pulse = numeric.Tabulate(2*reach+1, func(i int) float64 {
		t := float64(i-reach) / rate
		return math.Exp(-t*t/(2*deviation*deviation)) * math.Cos(2*math.Pi*s.Carrier*t) * math.Pow(turn/math.Sin(turn), 2) // which sharing loses
	})
	column := func(value func(x, z, normal float64) float64) *gpu.Array {
		return scope.Keep(d.FromSlice(numeric.Tabulate(s.Elements, func(i int) float32 { return float32(value(s.element(i))) }), s.Elements, 1))
	}
	r.x, r.z = column(func(x, _, _ float64) float64 { return x }), column(func(_, z, _ float64) float64 { return z })
	r.sin, r.cos = column(func(_, _, a float64) float64 { return math.Sin(a) }), column(func(_, _, a float64) float64 { return math.Cos(a) })
	r.firsts = scope.Keep(d.FromSlice(numeric.Tabulate(s.Elements, func(i int) int64 { return int64(i * r.length()) }), s.Elements, 1))
	return r
}

// length is that of an element's fine line. Echoes beyond its margins gather at its ends, where no sample sees them.
func (r *recorder) length() int { return r.samples*r.fineness + 2*r.margin }

// record returns the echoes of one wave, with the axes (elements, samples).
func (r *recorder) record(wave front, x, z, amplitudes []float64) *gpu.Array {
	const piece = 1 << 21 // echoes
	var s raw.Scope
	defer s.Free()
	d, rate := r.x.Device(), r.SamplingRate*float64(r.fineness)
	lines := d.Zeros(gpu.Float32, r.Elements*r.length())
	for first, step := 0, piece/r.Elements; first < len(x); first += step {
		n := min(step, len(x)-first)
		rows := make([]float32, 4*n)
		for i := range n {
			rows[i], rows[n+i] = float32(x[first+i]), float32(z[first+i])
			length, weight := wave.path(rows[i], rows[n+i])
			rows[2*n+i], rows[3*n+i] = float32((float64(length)/r.speed()-r.Start)*rate+float64(r.margin)), weight*float32(amplitudes[first+i])
		}
		lines = raw.Then(lines, r.add(lines, d.FromSlice(rows, 4, n)))
	}
	filtered := s.Keep(ndimage.Separable(s.Keep(s.Keep(lines).Reshape(r.Elements, -1)), ndimage.Zero, nil, r.pulse))
	return filtered.SliceStep(1, r.margin, r.length()-r.margin, r.fineness).Compute()
}

// add returns the lines with the echoes of some scatterers, whose rows it frees: lateral places, depths, arrivals on the fine line, and strengths.
func (r *recorder) add(lines, rows *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	k := s.Keep
	dx, dz := k(k(k(rows).Index(0, 0)).Sub(r.x)), k(k(rows.Index(0, 1)).Sub(r.z))
	distance := k(k(k(k(dx.Mul(dx)).Add(k(dz.Mul(dz)))).Sqrt()).Maximum(1e-6))
	ahead, aside := k(k(dx.Mul(r.sin)).Add(k(dz.Mul(r.cos)))), k(k(dx.Mul(r.cos)).Sub(k(dz.Mul(r.sin))))
	phase := k(k(k(k(aside.Abs()).Div(distance)).Mul(math.Pi * r.Pitch / r.Wavelength())).Maximum(1e-6))
	strength := k(k(k(k(k(ahead.Maximum(0)).Div(distance)).Mul(k(phase.Sin()))).Div(phase)).Mul(k(rows.Index(0, 3))))

	at := k(k(k(distance.Mul(r.SamplingRate*float64(r.fineness)/r.speed())).Add(k(rows.Index(0, 2)))).Clamp(0, r.length()-2))
	whole := k(at.Floor())
	late, bins := k(strength.Mul(k(at.Sub(whole)))), k(k(whole.As(gpu.Int64)).Add(r.firsts))
	gpu.Compute(bins, strength, late)
	all, later := k(k(bins.BinSum(strength, lines.Len())).As(gpu.Float32)), k(k(bins.BinSum(late, lines.Len())).As(gpu.Float32))
	return k(k(lines.Add(all)).Sub(later)).Add(k(later.Roll(0, 1))).Compute()
}
