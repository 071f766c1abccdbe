package arfi

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// The simulated scanner and tissue, in SI units.
const (
	density    = 1000.0
	frameRate  = 10e3
	pushRadius = 0.4e-3 // the deviation of its Gaussian
	unitForce  = 370.0  // N/m³ for 1 W/cm², at an absorption of 2.5 dB/cm
)

// The grid is half of the plane across the beam, mirrored at row 0. Its outer cells absorb.
const (
	gridColumns, gridRows = 144, 64
	gridNodes             = gridColumns * gridRows
	gridStep              = 0.13e-3
	pushColumn            = 48
	absorbingCells        = 16
)

// A disc is the lesion's section at one depth: its centre from the push, and its radius, in metres.
type disc struct{ centre, radius float64 }

// A medium is the planes in which to solve ρ·u_tt = div(μ·grad u + η·grad u_t) + f. Stresses are divided by the density.
type medium struct {
	planes, frames int
	stepsPerFrame  int
	pushSteps      float64
	drag           float64   // the viscosity over the time step
	gain           float64   // µm in one step at 1 m/s
	layers         []float64 // what a step keeps and gains at each index: along x and y on nodes, then between them
	push           []float64
	moduli         []float64 // for each plane, between columns and then between rows
}

func newMedium(p Phantom, discs []disc) *medium {
	background, lesion := 1e3*p.Modulus/3/density, 1e3*p.LesionModulus/3/density
	fastest, m := math.Sqrt(max(background, lesion)), &medium{planes: len(discs), frames: p.Frames}
	var dt float64
	for stable := false; !stable; {
		m.stepsPerFrame += 2
		dt = 1 / frameRate / float64(m.stepsPerFrame)
		stable = (2*fastest*fastest*dt*dt+4*p.Viscosity*dt/density)/(gridStep*gridStep) <= 0.8
	}
	m.pushSteps, m.drag, m.gain = 1e-6*p.PushLength/dt, p.Viscosity/density/dt, 1e6*dt

	for _, offset := range []float64{0, 0.5} {
		for _, depth := range []func(at float64) float64{
			func(x float64) float64 { return max(absorbingCells-x, x-(gridColumns-1-absorbingCells)) },
			func(y float64) float64 { return y - (gridRows - 1 - absorbingCells) },
		} {
			layer := make([]float64, 2*gridColumns)
			for i := range gridColumns {
				share := max(0, depth(float64(i)+offset)) / absorbingCells
				q := 10 * fastest / (absorbingCells * gridStep) * share * share * dt / 2
				layer[i], layer[gridColumns+i] = (1-q)/(1+q), dt/gridStep/(1+q)
			}
			m.layers = append(m.layers, layer...)
		}
	}
	squaredDistance := func(node int, from float64) float64 {
		x, y := float64(node%gridColumns-pushColumn)*gridStep-from, float64(node/gridColumns)*gridStep
		return x*x + y*y
	}
	m.push = numeric.Tabulate(gridNodes, func(node int) float64 {
		if exponent := squaredDistance(node, 0) / (2 * pushRadius * pushRadius); exponent < 40 { // beyond, it would be denormal
			return unitForce * p.Intensity * gridStep / density * math.Exp(-exponent)
		}
		return 0
	})
	for _, d := range discs {
		mu := func(node int) float64 {
			if squaredDistance(node, d.centre) < d.radius*d.radius {
				return lesion
			}
			return background
		}
		for _, next := range []int{1, gridColumns} {
			m.moduli = append(m.moduli, numeric.Tabulate(gridNodes, func(node int) float64 { return 2 / (1/mu(node) + 1/mu(node+next)) })...)
		}
	}
	return m
}

// run steps through the push and the frames that follow it. A push that is not a whole number of steps starts weakly.
func (m *medium) run(interrupted func() bool, step func(strength float64), record func(frame int)) {
	for left := math.Ceil(m.pushSteps); left > 0; left-- {
		step(min(1, m.pushSteps-left+1))
	}
	record(0)
	for frame := 1; frame < m.frames && !interrupted(); frame++ {
		for range m.stepsPerFrame {
			step(0)
		}
		record(frame)
	}
}

// ExactWave returns the displacement in µm of a uniform phantom at distances in mm from the push, as (distances, frames).
// It is the closed form, an integral over Bessel functions, and so a check on the grid of [Simulate]. The result is
// float64 on the phantom's device. It panics for a phantom with a lesion.
func ExactWave(p Phantom, distances []float64) *gpu.Array {
	if p = p.settled(); p.LesionModulus != 0 {
		raw.Failf("arfi: ExactWave wants a uniform phantom, have a LesionModulus of %g kPa", p.LesionModulus)
	}
	const points = 2000
	const dk = 6 / pushRadius / points
	wavenumber := func(i int) float64 { return (float64(i) + 0.5) * dk }
	spectra := numeric.Tabulate(p.Frames, func(frame int) []float64 {
		return numeric.Tabulate(points, func(i int) float64 {
			k, t := wavenumber(i), float64(frame)/frameRate
			w2, g := 1e3*p.Modulus/3/density*k*k, p.Viscosity/density*k*k/2
			change := ringing(w2, g, t) - ringing(w2, g, t+1e-6*p.PushLength)
			return 1e6 * unitForce * p.Intensity / density * pushRadius * pushRadius * math.Exp(-k*k*pushRadius*pushRadius/2) * change / w2 * k * dk
		})
	})
	var u []float64
	for _, r := range distances {
		within("a distance", r, -100, 100, " mm")
		bessel := numeric.Tabulate(points, func(i int) float64 { return math.J0(wavenumber(i) * r * 1e-3) })
		for _, spectrum := range spectra {
			u = append(u, floats.Dot(spectrum, bessel))
		}
	}
	return p.Device.FromSlice(u, len(distances), p.Frames)
}

// ringing is the motion of an oscillator with the squared frequency w2 and the damping g, let go from 1.
// Each exponential decays, so that heavy damping does not overflow.
func ringing(w2, g, t float64) float64 {
	root := cmplx.Sqrt(complex(g*g-w2, 0))
	if root == 0 {
		return math.Exp(-g*t) * (1 + g*t)
	}
	damping, time := complex(g, 0), complex(t, 0)
	return real((1+damping/root)*cmplx.Exp((root-damping)*time)+(1-damping/root)*cmplx.Exp(-(root+damping)*time)) / 2
}
