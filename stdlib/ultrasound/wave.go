package ultrasound

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A Wave is one transmission. The zero Wave is plane, runs straight down, and leaves the array's centre at time 0.
type Wave struct {
	Origin float64 // where its axis leaves the array, in mm along it from the centre
	Angle  float64 // of its axis from the array's normal there, in degrees; positive towards the last element
	Delay  float64 // the time at which it passes the Origin, s

	// Focus is the distance along the axis to its focus, in mm. It is 0 for a plane wave, and negative for a wave that
	// diverges from behind the array.
	Focus float64

	// Aperture is the width of the elements that send a focused wave, in mm; by default all. The wave counts only within its beam.
	Aperture float64
}

// PlaneWaves returns a plane wave for each angle, in degrees.
func PlaneWaves(angles ...float64) []Wave {
	return numeric.Tabulate(len(angles), func(i int) Wave { return Wave{Angle: angles[i]} })
}

func (w Wave) check(s Setup) {
	within("a wave's angle", w.Angle, -89, 89, " degrees")
	within("a wave's origin", w.Origin, -s.width(), s.width(), " mm")
	within("a wave's focus", w.Focus, -1e4, 1e4, " mm")
	within("a wave's aperture", w.Aperture, 0, 2*s.width(), " mm")
	within("a wave's delay", w.Delay, -0.01, 0.01, " s (not µs)")
}

// A front is a wave as the kernels take it, in mm: it leaves (x, z) along (dx, dz), once sound has gone as far as lead.
// A focused one is a cone of the given slope, with a waist.
type front struct{ x, z, dx, dz, focus, slope, waist, lead float32 }

func (s Setup) front(w Wave) front {
	x, z, normal := s.onArray(w.Origin)
	dx, dz := math.Sincos(normal + w.Angle*math.Pi/180)
	f := front{x: float32(x), z: float32(z), dx: float32(dx), dz: float32(dz), focus: float32(w.Focus), lead: float32(w.Delay * s.speed())}
	if w.Focus > 0 {
		fNumber := w.Focus / (cmp.Or(w.Aperture, s.width()) * math.Cos(w.Angle*math.Pi/180))
		f.slope, f.waist = float32(0.5/fNumber), float32(s.Wavelength()*max(fNumber, 0.5))
	}
	return f
}

// path returns how far sound has gone when the wave reaches a place, and how much the wave counts there.
// Beside the cone of a focused wave its front is taken as flat, so the path has no jump at the depth of the focus.
func (f *front) path(x, z float32) (length, weight float32) {
	along, across := (x-f.x)*f.dx+(z-f.z)*f.dz-f.focus, (x-f.x)*f.dz-(z-f.z)*f.dx
	if f.focus == 0 {
		return f.lead + along, 1
	}
	if across, weight = max(across, -across), 1; f.focus > 0 {
		cone := max(along, -along) * f.slope
		share := across / max(cone, f.waist)
		across, weight = min(across, cone), max(0, 1-share*share)
	}
	return f.lead + f.focus + float32(math.Copysign(math.Sqrt(float64(along*along+across*across)), float64(along))), weight
}

// WaveOf returns the wave that the elements send if each fires at its time, in s; NaN is for one that stays silent.
// It is an error if no plane, diverging or focused wave fits them within an eighth of a cycle, as a root mean square.
func (s Setup) WaveOf(delays []float64) (_ Wave, err error) {
	defer raw.Catch(&err)
	if s.Elements = cmp.Or(s.Elements, len(delays)); s.Elements != len(delays) {
		return Wave{}, fmt.Errorf("ultrasound: there are %d delays for %d elements", len(delays), s.Elements)
	}
	s = s.settled()
	var f firing
	for i, t := range delays {
		if x, z, _ := s.element(i); !math.IsNaN(t) {
			f.x, f.z, f.paths = append(f.x, x), append(f.z, z), append(f.paths, t*s.speed())
			f.places = append(f.places, s.Pitch*(float64(i)-float64(s.Elements-1)/2))
		}
	}
	if len(f.x) < 4 {
		return Wave{}, errors.New("ultrasound: a wave needs the delays of 4 elements or more")
	}
	origin := (f.places[0] + f.places[len(f.x)-1]) / 2
	x, z, normal := s.onArray(origin)
	toward := func(dx, dz, focus float64) Wave {
		w := Wave{Origin: origin, Angle: (math.Atan2(dx, dz) - normal) * 180 / math.Pi, Focus: focus}
		if focus > 0 {
			w.Aperture = 2*(origin-f.places[0]) + s.Pitch
		}
		return w
	}
	dx, dz := f.direction(s.Radius != 0)
	best, least := f.timed(s, toward(dx, dz, 0))
	for _, source := range f.sources(s.Radius) {
		if least > s.Wavelength()/100 {
			sign := math.Copysign(1, (source[0]-x)*math.Sin(normal)+(source[1]-z)*math.Cos(normal))
			dx, dz := sign*(source[0]-x), sign*(source[1]-z)
			if w, miss := f.timed(s, toward(dx, dz, sign*math.Hypot(dx, dz))); miss < least {
				best, least = w, miss
			}
		}
	}
	if !(least <= s.Wavelength()/8) {
		return Wave{}, errors.New("ultrasound: the delays are those of no plane, diverging or focused wave; they must be in seconds")
	}
	best.check(s)
	return best, nil
}

// A firing is the elements that send a wave: their places in the plane and along the array, and how far sound has gone as each fires.
type firing struct{ x, z, places, paths []float64 }

// fit returns the least-squares weights of the columns, and of a constant, that give the target; NaN if there are none.
func fit(target []float64, columns ...[]float64) []float64 {
	a := mat.NewDense(len(target), len(columns)+1, numeric.Tabulate(len(target)*(len(columns)+1), func(int) float64 { return 1 }))
	for k, column := range columns {
		a.SetCol(k, column)
	}
	var weights mat.VecDense
	if weights.SolveVec(a, mat.NewVecDense(len(target), target)) != nil {
		return numeric.Tabulate(len(columns)+1, func(int) float64 { return math.NaN() })
	}
	return weights.RawVector().Data
}

// direction returns that of the plane wave that fits best.
func (f firing) direction(curved bool) (dx, dz float64) {
	if curved {
		w := fit(f.paths, f.x, f.z)
		return w[0], w[1]
	}
	dx = fit(f.paths, f.x)[0]
	return dx, math.Sqrt(1 - dx*dx)
}

// sources returns the two points from which, or to which, a circular wave may run. They are each other's images in the array.
// With the path p₀ at a source, (p - p₀)² is an element's squared distance from it, which is linear in the unknowns.
func (f firing) sources(radius float64) [][2]float64 {
	if radius != 0 && stat.StdDev(f.paths, nil) < 1e-6 {
		return [][2]float64{{0, -radius}}
	}
	squares := numeric.Tabulate(len(f.x), func(i int) float64 { return f.paths[i]*f.paths[i] - f.x[i]*f.x[i] - f.z[i]*f.z[i] })
	if radius != 0 {
		w := fit(numeric.Tabulate(len(f.x), func(i int) float64 { return f.paths[i] * f.paths[i] }), f.paths, f.x, f.z)
		// On the circle, x² + z² = -2·radius·z.
		return [][2]float64{{-w[1] / 2, -w[2]/2 - radius}}
	}
	w := fit(squares, f.paths, f.x)
	depth := math.Sqrt(w[2] + w[0]*w[0]/4 - w[1]*w[1]/4)
	return [][2]float64{{-w[1] / 2, depth}, {-w[1] / 2, -depth}}
}

// timed returns a wave with the delay that fits best, and by how far it then misses the elements' paths.
func (f firing) timed(s Setup, w Wave) (_ Wave, miss float64) {
	wave := s.front(w)
	wave.slope = math.MaxFloat32 / 1e6 // the whole front is circular
	lead, miss := stat.PopMeanStdDev(numeric.Tabulate(len(f.x), func(i int) float64 {
		length, _ := wave.path(float32(f.x[i]), float32(f.z[i]))
		return f.paths[i] - float64(length)
	}), nil)
	if w.Delay = lead / s.speed(); math.IsNaN(miss) {
		return w, math.Inf(1)
	}
	return w, miss
}
