package flow

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/plane"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cpuKernels struct{}

func (cpuKernels) warp(out, in, field *gpu.Array) {
	dst, src, f := raw.Slice[float32](out), raw.Slice[float32](in), plane.Of(field)
	h, w := f[0].H, f[0].W
	channels := len(src) / (h * w)
	plane.Rows(h, w, func(y int) {
		vs := f[1].Row(y)
		for x, u := range f[0].Row(y) {
			toX, toY, pixel := float32(x)+u, float32(y)+vs[x], dst[(y*w+x)*channels:][:channels]
			if inside := toX >= -0.5 && toY >= -0.5 && toX <= float32(w)-0.5 && toY <= float32(h)-0.5; !inside {
				clear(pixel)
				continue
			}
			x0, x1, fx := plane.Between(toX, w)
			y0, y1, fy := plane.Between(toY, h)
			at, right, down := (y0*w+x0)*channels, (x1-x0)*channels, (y1-y0)*w*channels
			for c := range pixel {
				a, b := src[at+c], src[at+c+down]
				a, b = a+fx*(src[at+c+right]-a), b+fx*(src[at+c+down+right]-b)
				pixel[c] = a + fy*(b-a)
			}
		}
	})
}

func (cpuKernels) terms(terms, a, b, field *gpu.Array) {
	t, from, to, f := plane.Of(terms), plane.Of(a)[0], plane.Of(b)[0], plane.Of(field)
	plane.Rows(from.H, from.W, func(y int) {
		for x := range from.W {
			i := y*from.W + x
			t[0].Values[i], t[1].Values[i], t[2].Values[i] = (from.At(y, x+1)-from.At(y, x-1))/2, (from.At(y+1, x)-from.At(y-1, x))/2, 0
			if toX, toY := float32(x)+f[0].Values[i], float32(y)+f[1].Values[i]; to.Holds(toY, toX) {
				t[2].Values[i] = to.Bilinear(toY, toX) - from.Values[i]
			}
		}
	})
}

// withinOne clamps a step, and makes NaN 0.
func withinOne(v float32) float32 {
	switch {
	case v > 1:
		return 1
	case v < -1:
		return -1
	case v >= -1:
		return v
	}
	return 0
}

// equations are the sums of the products of the derivatives along x, y and t.
type equations struct{ xx, xy, yy, xt, yt float32 }

func (e equations) plus(f equations) equations {
	return equations{e.xx + f.xx, e.xy + f.xy, e.yy + f.yy, e.xt + f.xt, e.yt + f.yt}
}

// step returns m, less the least-squares step.
func (e equations) step(m motion, ridge float32) motion {
	xx, yy := e.xx+ridge, e.yy+ridge
	det := xx*yy - e.xy*e.xy
	return motion{m.u - withinOne((yy*e.xt-e.xy*e.yt)/det), m.v - withinOne((xx*e.yt-e.xy*e.xt)/det)}
}

func (cpuKernels) step(out, field, terms *gpu.Array) {
	dst, f, t := plane.Of(out), plane.Of(field), plane.Of(terms)
	h, w := f[0].H, f[0].W
	plane.Rows(h, w, func(y int) {
		column := func(x int) (e equations) {
			for dy := -2; dy <= 2; dy++ {
				i := min(max(y+dy, 0), h-1)*w + min(x, w-1)
				ix, iy, it := t[0].Values[i], t[1].Values[i], t[2].Values[i]
				e.xx, e.xy, e.yy, e.xt, e.yt = e.xx+ix*ix, e.xy+ix*iy, e.yy+iy*iy, e.xt+ix*it, e.yt+iy*it
			}
			return e
		}
		window := [5]equations{column(0), column(0), column(0), column(1)}
		for x := range w {
			window[(x+4)%5] = column(x + 2)
			i := y*w + x
			m := window[0].plus(window[1]).plus(window[2]).plus(window[3]).plus(window[4]).step(motion{f[0].Values[i], f[1].Values[i]}, 25e-4)
			dst[0].Values[i], dst[1].Values[i] = m.u, m.v
		}
	})
}

type motion struct{ u, v float32 }

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func (m motion) apart(n motion) float32 { return abs(m.u-n.u) + abs(m.v-n.v) }

// A patch is the search for one patch's motion.
type patch struct {
	a         []plane.Plane // the grey picture and its gradients
	b         *plane.Plane
	top, left int
	near      [4]motion
	best      motion
	least     float32

	// The differences under the best motion, and under the one being tried, over the part that is in both pictures.
	fits [2]struct {
		differences    [patchSide * patchSide]float32
		x0, x1, y0, y1 int
	}
	kept int
}

// cost returns the RMS difference between the patch and the place that m takes it to.
func (p *patch) cost(m motion) float32 {
	floorU, floorV := float32(math.Floor(float64(m.u))), float32(math.Floor(float64(m.v)))
	fx, fy, du, dv, h, w, fit := m.u-floorU, m.v-floorV, int(floorU), int(floorV), p.b.H, p.b.W, &p.fits[1-p.kept]
	x0, x1, y0, y1 := max(p.left, 0, -du), min(p.left+patchSide, w, w-1-du), max(p.top, 0, -dv), min(p.top+patchSide, h, h-1-dv)
	if fit.x0, fit.x1, fit.y0, fit.y1 = x0, x1, y0, y1; x1-x0 < 3 || y1-y0 < 3 {
		fit.y1 = y0
		return lostCost
	}
	var t, tt float32
	for y := y0; y < y1; y++ {
		row, at := p.a[0].Values[y*w+x0:y*w+x1], (y+dv)*w+du+x0
		above, below, out := p.b.Values[at+1:][:len(row)], p.b.Values[at+w+1:][:len(row)], fit.differences[(y-y0)*patchSide:][:len(row)]
		first := p.b.Values[at] + fy*(p.b.Values[at+w]-p.b.Values[at])
		for x, value := range row {
			second := above[x] + fy*(below[x]-above[x])
			it := first + fx*(second-first) - value
			first, out[x], t, tt = second, it, t+it, tt+it*it
		}
	}
	n := float32((x1 - x0) * (y1 - y0))
	return float32(math.Sqrt(float64(max(tt-meanShare/n*t*t, 0) / n)))
}

// better returns the Gauss-Newton step from the best motion.
func (p *patch) better() motion {
	fit, w := &p.fits[p.kept], p.b.W
	if fit.y1 <= fit.y0 {
		return p.best
	}
	var t, gx, gy, xx, xy, yy, xt, yt float32
	for y := fit.y0; y < fit.y1; y++ {
		xs := p.a[1].Values[y*w+fit.x0 : y*w+fit.x1]
		ys, ts := p.a[2].Values[y*w+fit.x0:][:len(xs)], fit.differences[(y-fit.y0)*patchSide:][:len(xs)]
		for x, ix := range xs {
			iy, it := ys[x], ts[x]
			t, gx, gy, xx, xy, yy, xt, yt = t+it, gx+ix, gy+iy, xx+ix*ix, xy+ix*iy, yy+iy*iy, xt+ix*it, yt+iy*it
		}
	}
	n := float32((fit.x1 - fit.x0) * (fit.y1 - fit.y0))
	k := meanShare / n
	return equations{xx - k*gx*gx, xy - k*gx*gy, yy - k*gy*gy, xt - k*gx*t, yt - k*gy*t}.step(p.best, damping*n)
}

// attempt keeps m if it is the best so far.
func (p *patch) attempt(m motion) bool {
	var cost float32
	for _, n := range p.near {
		cost += stiffness * min(m.apart(n), tear)
	}
	if cost < p.least {
		cost += p.cost(m)
	}
	if !(cost < p.least) {
		return false
	}
	p.least, p.best, p.kept = cost, m, 1-p.kept
	return true
}

func (p *patch) consider(m motion) {
	if m.apart(p.best) > sameMotion {
		p.attempt(m)
	}
}

func (cpuKernels) search(out, patches, a, b *gpu.Array, reach, radius int) {
	dst, src, from, to := plane.Of(out), plane.Of(patches), plane.Of(a), plane.Of(b)
	motionAt := func(j, i int) motion { return motion{src[0].At(j, i), src[1].At(j, i)} }
	plane.Rows(src[0].H, src[0].W*patchSide*patchSide, func(j int) {
		p := patch{a: from, b: &to[0], top: min(j*patchStride-2, to[0].H-6)}
		for i := range src[0].W {
			p.left, p.best, p.least = min(i*patchStride-2, to[0].W-6), motionAt(j, i), float32(math.Inf(1))
			p.near = [4]motion{motionAt(j, i-1), motionAt(j, i+1), motionAt(j-1, i), motionAt(j+1, i)}
			finite := p.attempt(p.best)
			for _, m := range [8]motion{p.near[0], p.near[1], p.near[2], p.near[3], motionAt(j, i-reach), motionAt(j, i+reach), motionAt(j-reach, i), motionAt(j+reach, i)} {
				p.consider(m)
			}
			for v := -radius; v <= radius; v++ {
				for u := -radius; u <= radius; u++ {
					p.consider(motion{float32(u), float32(v)})
				}
			}
			for step := 0; finite && step < patchSteps && p.attempt(p.better()); {
				step++
			}
			dst[0].Row(j)[i], dst[1].Row(j)[i] = p.best.u, p.best.v
		}
	})
}

func (cpuKernels) blend(field, patches, a, b *gpu.Array) {
	dst, src, from, to := plane.Of(field), plane.Of(patches), plane.Of(a), plane.Of(b)
	h, w, planes := dst[0].H, dst[0].W, float32(len(from))
	plane.Rows(h, w, func(y int) {
		var over [4]motion
		for x := range w {
			if x == 0 || (x+2)%patchStride == 0 {
				for k := range over {
					j, i := (y+2)/patchStride-k/2, (x+2)/patchStride-k%2
					over[k] = motion{src[0].At(j, i), src[1].At(j, i)}
				}
			}
			var sumU, sumV, total float32
			for _, m := range over {
				var misfit float32
				if toY, toX := float32(y)+m.v, float32(x)+m.u; toY >= 0 && toX >= 0 && toY < float32(h-1) && toX < float32(w-1) {
					at, fy, fx := int(toY)*w+int(toX), toY-float32(int(toY)), toX-float32(int(toX))
					for c := range from {
						v := to[c].Values[at : at+w+2]
						above, below := v[0]+fx*(v[1]-v[0]), v[w]+fx*(v[w+1]-v[w])
						d := above + fy*(below-above) - from[c].Values[y*w+x]
						misfit += d * d
					}
				} else {
					for c := range from {
						d := to[c].Bilinear(toY, toX) - from[c].Values[y*w+x]
						misfit += d * d
					}
				}
				if !(misfit < planes) {
					misfit = planes
				}
				weight := 1 / (1e-4 + misfit/planes)
				sumU, sumV, total = sumU+weight*m.u, sumV+weight*m.v, total+weight
			}
			dst[0].Values[y*w+x], dst[1].Values[y*w+x] = sumU/total, sumV/total
		}
	})
}
