package flow

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// A sample is the motion at a place, which runs from -1 to 1 along the longer side.
type sample struct{ x, y, u, v, weight float64 }

// A planar motion is that of a flat scene: u = p0 + p1 x + p2 y + p6 x² + p7 xy, v = p3 + p4 x + p5 y + p6 xy + p7 y².
type planar [8]float64

// misfit returns the squared distance from a sample's motion.
func (p *planar) misfit(s sample) float64 {
	bend := p[6]*s.x + p[7]*s.y
	du, dv := p[0]+p[1]*s.x+p[2]*s.y+bend*s.x-s.u, p[3]+p[4]*s.x+p[5]*s.y+bend*s.y-s.v
	return du*du + dv*dv
}

// fitPlanar returns the weighted least-squares motion. A small ridge settles what the samples leave open.
func fitPlanar(samples []sample, weight func(sample) float64) (p planar) {
	var normal [64]float64
	var right planar
	for _, s := range samples {
		w := weight(s)
		if w == 0 {
			continue
		}
		u, v := planar{1, s.x, s.y, 0, 0, 0, s.x * s.x, s.x * s.y}, planar{0, 0, 0, 1, s.x, s.y, s.x * s.y, s.y * s.y}
		for i := range 8 {
			right[i] += w * (u[i]*s.u + v[i]*s.v)
			for j := i; j < 8; j++ {
				normal[8*i+j] += w * (u[i]*u[j] + v[i]*v[j])
			}
		}
	}
	for i, ridge := range (planar{1e-9, 1e-5, 1e-5, 1e-9, 1e-5, 1e-5, 1e-2, 1e-2}) {
		normal[9*i] += ridge
	}
	var factors mat.Cholesky
	if !factors.Factorize(mat.NewSymDense(8, normal[:])) || factors.SolveVecTo(mat.NewVecDense(8, p[:]), mat.NewVecDense(8, right[:])) != nil {
		return planar{}
	}
	return p
}

// dominant returns the motion that the greatest weight of samples agrees with: the best of some random fits, refined.
func dominant(samples []sample) (best planar) {
	const trials, drawn, refinements = 48, 4, 6
	if len(samples) == 0 {
		return best
	}
	speed := 0.0
	for _, s := range samples {
		speed += math.Hypot(s.u, s.v) / float64(len(samples))
	}
	tolerance, most := square(0.3+0.05*speed), 0.0
	for trial := range uint64(trials) {
		var few [drawn]sample
		for i := range few {
			few[i] = samples[numeric.SplitMix(trial, uint64(i))%uint64(len(samples))]
		}
		p, support := fitPlanar(few[:], func(sample) float64 { return 1 }), 0.0
		for _, s := range samples {
			support += s.weight * tolerance / (tolerance + p.misfit(s))
		}
		if support > most {
			best, most = p, support
		}
	}
	for range refinements {
		best = fitPlanar(samples, func(s sample) float64 {
			agreement := tolerance / (tolerance + best.misfit(s))
			return s.weight * agreement * agreement
		})
	}
	return best
}

// Camera returns the part of a field that a moving camera explains, so that field.Sub(Camera(field)) is the motion of
// things in the scene. It is the motion of a flat scene, with eight parameters, that most of the field agrees with; the
// middle of the picture counts less, since subjects are there. The fit is made on the host, to about 1,000 of the pixels.
func Camera(field *gpu.Array) *gpu.Array {
	const wanted = 1000
	checkField("Camera", field)
	var s raw.Scope
	defer s.Free()
	_, h, w := plane.Size(field)
	step := max(1, int(math.Sqrt(float64(h*w)/wanted)))
	top, left, half := (h-1)%step/2, (w-1)%step/2, float64(max(h, w))/2
	few := s.Keep(s.Keep(field.SliceStep(1, top, h, step)).SliceStep(2, left, w, step))
	place := func(i, n int) float64 { return (float64(i) - float64(n-1)/2) / half }
	var samples []sample
	values, columns := few.Float64s(), few.Shape()[2]
	for i, u := range values[:len(values)/2] {
		x, y, v := place(left+i%columns*step, w), place(top+i/columns*step, h), values[len(values)/2+i]
		if edge := 2 * half * max(math.Abs(x)/float64(w), math.Abs(y)/float64(h)); math.Abs(u)+math.Abs(v) <= math.MaxFloat32 {
			samples = append(samples, sample{x, y, u, v, 0.1 + edge*edge})
		}
	}
	p := dominant(samples)

	// The field is a quadratic in y, whose coefficients depend on the column.
	constant, linear, ys, square := make([]float32, 2*w), make([]float32, 2*w), make([]float32, h), make([]float32, 2*h)
	for i := range w {
		x := place(i, w)
		constant[i], constant[w+i] = float32(p[0]+p[1]*x+p[6]*x*x), float32(p[3]+p[4]*x)
		linear[i], linear[w+i] = float32(p[2]+p[7]*x), float32(p[5]+p[6]*x)
	}
	for j := range h {
		y := place(j, h)
		ys[j], square[h+j] = float32(y), float32(p[7]*y*y)
	}
	table := func(values []float32, shape ...int) *gpu.Array {
		return s.Keep(field.Device().FromSlice(values, shape...))
	}
	return s.Keep(s.Keep(table(linear, 2, 1, w).Mul(table(ys, h, 1))).Add(table(constant, 2, 1, w))).Add(table(square, 2, h, 1)).Compute()
}

func square(x float64) float64 { return x * x }
