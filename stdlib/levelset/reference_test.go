package levelset

import "math"

// A grid is a float64 field for the reference: the method written out plainly, voxel by voxel, with nothing skipped.
type grid struct {
	n [3]int
	v []float64
}

func newGrid(n [3]int, value func(z, y, x int) float64) grid {
	g := grid{n, make([]float64, n[0]*n[1]*n[2])}
	for i := range g.v {
		g.v[i] = value(i/n[2]/n[1], i/n[2]%n[1], i%n[2])
	}
	return g
}

func (g grid) at(z, y, x int) float64 {
	p := [3]int{z, y, x}
	for axis, n := range g.n {
		for n > 1 && (p[axis] < 0 || p[axis] >= n) {
			if p[axis] = max(p[axis], -p[axis]); p[axis] >= n {
				p[axis] = 2*(n-1) - p[axis]
			}
		}
		p[axis] = max(0, min(p[axis], n-1))
	}
	return g.v[(p[0]*g.n[1]+p[1])*g.n[2]+p[2]]
}

// distances is the rebuilding that follows a step.
func (g grid) distances() grid {
	const flattest, steepest, within = 0.75, 1.6, 1.6
	first := newGrid(g.n, func(z, y, x int) float64 {
		v, slope, on := g.at(z, y, x), 0.0, false
		for _, s := range [][3]int{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} {
			before, after, jump := g.at(z-s[0], y-s[1], x-s[2]), g.at(z+s[0], y+s[1], x+s[2]), 0.0
			for _, w := range []float64{before, after} {
				if (w > 0) != (v > 0) {
					jump, on = max(jump, math.Abs(v)+math.Abs(w)), true
				}
			}
			if jump == 0 {
				jump = (after - before) / 2
			}
			slope += jump * jump
		}
		switch slope = math.Sqrt(slope); {
		case math.Abs(v) < within && slope > flattest && slope < steepest:
			return max(math.Abs(v), 1e-6)
		case on:
			return max(math.Abs(v)/slope, 1e-6)
		}
		return band
	})
	d := first
	for range band - 1 {
		last := d
		d = newGrid(g.n, func(z, y, x int) float64 {
			best := last.at(z, y, x)
			for k := range 27 {
				a, b, c := k/9-1, k/3%3-1, k%3-1
				best = min(best, last.at(z+a, y+b, x+c)+math.Sqrt(float64(a*a+b*b+c*c)))
			}
			return best
		})
	}
	for i, v := range g.v {
		if v <= 0 {
			d.v[i] = -d.v[i]
		}
	}
	return d
}

// coefficients is the spline's prefilter, cut off at a radius of 8.
func (g grid) coefficients() grid {
	for _, s := range [][3]int{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} {
		last := g
		g = newGrid(g.n, func(z, y, x int) float64 {
			sum, total := 0.0, 0.0
			for k := -8; k <= 8; k++ {
				w := math.Pow(math.Sqrt(3)-2, math.Abs(float64(k)))
				sum, total = sum+w*last.at(z+k*s[0], y+k*s[1], x+k*s[2]), total+w
			}
			return sum / total
		})
	}
	return g
}

// curvature returns κ|∇φ|, and the squared gradient: where that is tiny, float32 cannot follow.
func (g grid) curvature(z, y, x int, scheme Scheme, h [3]float64) (kappa, norm float64) {
	taps := [3][3]float64{{1. / 6, 4. / 6, 1. / 6}, {-0.5, 0, 0.5}, {1, -2, 1}}
	if scheme == Linear {
		taps[0] = [3]float64{0, 1, 0}
	}
	d := func(inX, inY, inZ int) (sum float64) {
		for k := range 27 {
			sum += taps[inZ][k/9] * taps[inY][k/3%3] * taps[inX][k%3] * g.at(z+k/9-1, y+k/3%3-1, x+k%3-1)
		}
		return sum / math.Pow(h[0], float64(inZ)) / math.Pow(h[1], float64(inY)) / math.Pow(h[2], float64(inX))
	}
	gx, gy, gz := d(1, 0, 0), d(0, 1, 0), d(0, 0, 1)
	top := d(2, 0, 0)*(gy*gy+gz*gz) + d(0, 2, 0)*(gx*gx+gz*gz) + d(0, 0, 2)*(gx*gx+gy*gy) -
		2*(gx*gy*d(1, 1, 0)+gx*gz*d(1, 0, 1)+gy*gz*d(0, 1, 1))
	norm = gx*gx + gy*gy + gz*gz
	return min(max(top/(norm+1e-8), -2), 2), norm
}

func referenceMeans(phi []grid, image grid) []float64 {
	sums, counts := make([]float64, 1<<len(phi)), make([]float64, 1<<len(phi))
	for i, intensity := range image.v {
		q := 0
		for f := range phi {
			q |= int(bit(phi[f].v[i] > 0)) << f
		}
		sums[q] += intensity
		counts[q]++
	}
	for q := range sums {
		sums[q] /= counts[q]
	}
	return sums
}

// referenceStep gives NaN where the curvature is ill-conditioned.
func referenceStep(phi []grid, image grid, f int, scheme Scheme, soft bool, mu, dt float64, spacing [3]float64) grid {
	shape, means := phi[f], referenceMeans(phi, image)
	epsilon := 0.5
	if soft {
		epsilon = 1
	}
	if scheme == Cubic {
		shape = shape.coefficients()
	}
	return newGrid(image.n, func(z, y, x int) float64 {
		force := 0.0
		for q, mean := range means {
			term := math.Pow(image.at(z, y, x)-mean, 2)
			for p := range phi {
				h := float64(bit(phi[p].at(z, y, x) > 0))
				if soft {
					h = 0.5 + math.Atan(phi[p].at(z, y, x))/math.Pi
				}
				switch on := q>>p&1 == 1; {
				case p == f && !on:
					term = -term
				case p != f && on:
					term *= h
				case p != f:
					term *= 1 - h
				}
			}
			force += term
		}
		v := phi[f].at(z, y, x)
		kappa, norm := shape.curvature(z, y, x, scheme, spacing)
		_, perVoxel := shape.curvature(z, y, x, scheme, cubes)
		if norm < 1e-4 {
			return math.NaN()
		}
		return v + dt/math.Pi*(mu*kappa-force/(1+v*v/(epsilon*epsilon))*math.Sqrt((norm+1e-8)/(perVoxel+1e-8)))
	})
}
