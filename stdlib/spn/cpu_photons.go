package spn

import (
	"math"
	"sort"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// This file follows spnPhotons in cuda/spn.cu, draw for draw.

type point = xyz[float32]

func pointOf(v *[3]float32) point { return point{v[0], v[1], v[2]} }

func put(v *[3]float32, p point) { v[0], v[1], v[2] = p.x, p.y, p.z }

// A rayCell has the memory of a launch.PhotonCell. These are its Links.
const nextLinks, runLinks = 0, 1

const lightest = 0.02

// A walker walks the photons of one batch.
type walker struct {
	*walk
	cells  []rayCell
	optics []launch.PhotonTissue
	tally  []uint64
	lost   *uint64
}

// A photon is one on its way. Its ray reaches to where it next scatters, until that is clipped to its cell.
type photon struct {
	weight, depth float32 // depth is the scattering lengths left to go
	key, draws    uint64
	tissue        launch.PhotonTissue
}

func (p *photon) aim(r *ray) {
	r.Length = math.Float32frombits(math.Float32bits(p.depth/p.tissue.Scattering) &^ (1 << 31))
}

func (cpuKernels) photons(w *walk, first, end int) {
	tallies, runs := raw.Slice[uint64](w.tallies), len(w.kinds)
	parallel.For(batches, 1, func(offset, _ int) {
		k := walker{
			w, numeric.Cast[rayCell](raw.Bytes(w.cells)), numeric.Cast[launch.PhotonTissue](raw.Bytes(w.optics)),
			tallies[(first+offset)%batches*runs:], &tallies[batches*runs],
		}
		// A step waits on memory and on a long chain of arithmetic, so several photons take theirs in turn.
		var rays [16]ray
		var photons [len(rays)]photon
		for flying, next := 0, first+offset; next < end || flying > 0; {
			for ; next < end && flying < len(rays); next, flying = next+batches, flying+1 {
				photons[flying] = k.launch(&rays[flying], numeric.SplitMix(w.settings.Seed, uint64(next)))
			}
			clip(rays[:flying], k.cells)
			for i := flying - 1; i >= 0; i-- {
				if !k.step(&photons[i], &rays[i]) {
					flying--
					photons[i], rays[i] = photons[flying], rays[flying]
				}
			}
		}
	})
}

func uniform(bits uint64) float32 { return (float32(int32(bits)&0x1fffff) + 0.5) * (1. / 0x200000) }

func exponential(u float32) float32 { return float32(-math.Log(float64(u))) }

// atLeast0 is max(x, 0) without its care for NaN, which costs time.
func atLeast0(x float32) float32 {
	bits := math.Float32bits(x)
	return math.Float32frombits(bits &^ uint32(int32(bits)>>31))
}

func root(x float32) float32 { return float32(math.Sqrt(float64(atLeast0(x)))) }

func deflect(d point, cosine, turn float32) point {
	// Series for a quarter of the angle, which is doubled twice.
	x := math.Pi / 2 * (turn - 0.5)
	square := x * x
	s, c := x*(1-square*(1./6-square*(1./120-square*(1./5040)))), 1-square*(1./2-square*(1./24-square*(1./720-square*(1./40320))))
	s, c = 2*s*c, c*c-s*s
	s, c = 2*s*c, c*c-s*s

	sine, sign := root(1-cosine*cosine), math.Float32frombits(math.Float32bits(d.z)&(1<<31)|math.Float32bits(1))
	a := -1 / (sign + d.z)
	b := d.x * d.y * a
	across, along := point{1 + sign*d.x*d.x*a, sign * b, -sign * d.x}, point{b, sign + d.y*d.y*a, -d.y}
	d = d.times(cosine).plus(across.times(sine * c)).plus(along.times(sine * s))
	return d.times(1.5 - 0.5*d.dot(d))
}

func scatteringCosine(g, h float32) float32 {
	t := (h + g) / (1 + g*h)
	return t + 0.5*g*(1-t*t)
}

func transmit(d, inward point, ratio, chance float32) (_ point, through bool) {
	inward = inward.times(1 / root(inward.dot(inward)))
	cosine := -d.dot(inward)
	reflected, beyond := fresnel(float64(cosine), float64(ratio))
	if float64(chance) > reflected {
		return d.times(ratio).plus(inward.times(ratio*cosine - float32(beyond))), true
	}
	return d.plus(inward.times(2 * cosine)), false
}

func decayOver(x float32) (mean, middle float32) {
	if x < 0.25 {
		return 1 - x*(1./2-x*(1./6-x*(1./24-x*(1./120-x*(1./720))))), 0.5 - x*(1./12)
	}
	left := float32(math.Exp(-float64(x)))
	return (1 - left) / x, 1/x - left/(1-left)
}

func (k *walker) launch(r *ray, key uint64) photon {
	var at, d point
	emitters, thresholds := numeric.Cast[launch.PhotonEmitter](raw.Bytes(k.emitters)), raw.Slice[uint64](k.thresholds)
	e := &emitters[sort.Search(len(emitters)-1, func(i int) bool { return numeric.SplitMix(key, 0)>>1 < thresholds[i] })]
	corners := numeric.Cast[point](e.Corners[:])
	if at = corners[0]; k.settings.Spread != 0 {
		// Exponential numbers over their sum are uniform in a tetrahedron. One more for a corner weights by its hat function.
		some, more := numeric.SplitMix(key, 1), numeric.SplitMix(key, 2)
		u, shares := uniform(more>>21), [4]float32{uniform(some), uniform(some >> 21), uniform(some >> 42), uniform(more)}
		shares[numeric.Bit(u > e.Shares[0])+numeric.Bit(u > e.Shares[1])+numeric.Bit(u > e.Shares[2])] *= uniform(more >> 42)
		var offset point
		var sum float32
		for i, share := range shares {
			share = exponential(share)
			offset, sum = offset.plus(corners[i].minus(at).times(share)), sum+share
		}
		at = at.plus(offset.times(1 / sum))
	}
	bits := numeric.SplitMix(key, 3)
	if d = pointOf(&k.settings.Direction); d.dot(d) == 0 {
		d = deflect(point{0, 0, 1}, 2*uniform(bits)-1, uniform(bits>>21))
	}
	put(&r.At, at)
	put(&r.Direction, d)
	r.Cell = e.Cell
	p := photon{weight: 1, depth: exponential(uniform(bits >> 42)), key: key, draws: 4, tissue: k.tissueIn(e.Cell)}
	p.aim(r)
	return p
}

func (k *walker) tissueIn(cell int32) launch.PhotonTissue { return k.optics[k.tissueOf[cell]] }

// corner draws one by the barycentric coordinates at the given distance ahead.
func corner(r *ray, distance, u float32) int {
	a := r.Heights[0] + distance*r.Slopes[0]
	b := a + r.Heights[1] + distance*r.Slopes[1]
	c := b + r.Heights[2] + distance*r.Slopes[2]
	return numeric.Bit(u > a) + numeric.Bit(u > b) + numeric.Bit(u > c)
}

func (p *photon) draw() uint64 {
	p.draws++
	return numeric.SplitMix(p.key, p.draws-1)
}

// step moves a photon to its next event, and reports whether it goes on.
func (k *walker) step(p *photon, r *ray) bool {
	c, bits := &k.cells[r.Cell], p.draw()
	mean, middle := decayOver(p.tissue.Absorption * r.Length)
	path := p.weight * r.Length * mean
	k.tally[c.Links[runLinks][corner(r, r.Length*middle, uniform(bits))&3]] += uint64(int64(path*k.settings.PerLength + 0.5))
	p.weight -= p.tissue.Absorption * path
	put(&r.At, pointOf(&r.At).plus(pointOf(&r.Direction).times(r.Length)))

	if r.Plane == noPlane {
		more := p.draw()
		put(&r.Direction, deflect(pointOf(&r.Direction), scatteringCosine(p.tissue.Anisotropy, 2*uniform(more)-1), uniform(more>>21)))
		p.depth = exponential(uniform(more >> 42))
	} else if p.depth = atLeast0(p.depth - r.Length*p.tissue.Scattering); c.Links[nextLinks][r.Plane]&1 == 0 {
		r.Cell = c.Links[nextLinks][r.Plane] >> 1
	} else if !k.cross(p, r, c, bits) {
		return false
	}
	if p.weight < lightest {
		if bits>>63 == 0 || p.weight <= 0 {
			return false
		}
		p.weight *= 2
	}
	if p.draws > uint64(k.settings.Patience) {
		atomic.AddUint64(k.lost, 1)
		return false
	}
	p.aim(r)
	return true
}

// cross meets the skin or another tissue, and reports whether the photon is still in the body.
func (k *walker) cross(p *photon, r *ray, c *rayCell, bits uint64) bool {
	beyond, other, through := c.Links[nextLinks][r.Plane]>>1, launch.PhotonTissue{Index: 1}, true
	if beyond >= 0 {
		other = k.tissueIn(beyond)
	}
	if other.Index != p.tissue.Index {
		var d point
		d, through = transmit(pointOf(&r.Direction), point{c.X[r.Plane], c.Y[r.Plane], c.Z[r.Plane]}, p.tissue.Index/other.Index, uniform(bits>>21))
		put(&r.Direction, d)
	}
	if through && beyond < 0 {
		i := corner(r, r.Length, uniform(bits>>42))
		k.tally[c.Links[runLinks][(i+numeric.Bit(i == int(r.Plane)))%4]+1] += uint64(atLeast0(p.weight)*perWeight + 0.5)
		return false
	}
	if through {
		r.Cell, p.tissue = beyond, other
	}
	return true
}
