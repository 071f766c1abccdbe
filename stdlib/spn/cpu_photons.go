package spn

import (
	"math"
	"sort"
	"sync/atomic"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/internal/raw"
	"github.com/gopherscope/gopherscope/internal/splitmix"
	"github.com/gopherscope/gopherscope/internal/storage"
)

// This file follows spnPhotons in cuda/spn.cu, draw for draw.

type point = xyz[float32]

type plane struct {
	normal point
	offset float32
}

// A photonCell is a cuda.PhotonCell.
type photonCell struct {
	planes     [4]plane
	next, runs [4]int32
}

const lightest = 0.02

// A walker walks the photons of one batch.
type walker struct {
	*walk
	cells  []photonCell
	optics []cuda.PhotonTissue
	tally  []uint64
}

func (cpuKernels) photons(w *walk, first, end int) {
	tallies, runs := raw.Slice[uint64](w.tallies), len(w.kinds)
	parallel.For(batches, 1, func(offset, _ int) {
		k := walker{w, storage.Cast[photonCell](raw.Bytes(w.cells)), storage.Cast[cuda.PhotonTissue](raw.Bytes(w.optics)), tallies[(first+offset)%batches*runs:]}
		for photon := first + offset; photon < end; photon += batches {
			if !k.follow(splitmix.At(w.settings.Seed, uint64(photon))) {
				atomic.AddUint64(&tallies[batches*runs], 1)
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

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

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

func (k *walker) launch(key uint64) (at, d point, depth float32, cell int32) {
	emitters, thresholds := storage.Cast[cuda.PhotonEmitter](raw.Bytes(k.emitters)), raw.Slice[uint64](k.thresholds)
	e := &emitters[sort.Search(len(emitters)-1, func(i int) bool { return splitmix.At(key, 0)>>1 < thresholds[i] })]
	corners := storage.Cast[point](e.Corners[:])
	if at = corners[0]; k.settings.Spread != 0 {
		// Exponential numbers over their sum are uniform in a tetrahedron. One more for a corner weights by its hat function.
		some, more := splitmix.At(key, 1), splitmix.At(key, 2)
		u, shares := uniform(more>>21), [4]float32{uniform(some), uniform(some >> 21), uniform(some >> 42), uniform(more)}
		shares[count(u > e.Shares[0])+count(u > e.Shares[1])+count(u > e.Shares[2])] *= uniform(more >> 42)
		var offset point
		var sum float32
		for i, share := range shares {
			share = exponential(share)
			offset, sum = offset.plus(corners[i].minus(at).times(share)), sum+share
		}
		at = at.plus(offset.times(1 / sum))
	}
	bits := splitmix.At(key, 3)
	if d = storage.Cast[point](k.settings.Direction[:])[0]; d.dot(d) == 0 {
		d = deflect(point{0, 0, 1}, 2*uniform(bits)-1, uniform(bits>>21))
	}
	return at, d, exponential(uniform(bits >> 42)), e.Cell
}

func (k *walker) tissueIn(cell int32) cuda.PhotonTissue { return k.optics[k.tissueOf[cell]] }

// corner draws one by the barycentric coordinates at the given distance.
func corner(height, slope *[4]float32, distance, u float32) int {
	a := height[0] + distance*slope[0]
	b := a + height[1] + distance*slope[1]
	c := b + height[2] + distance*slope[2]
	return count(u > a) + count(u > b) + count(u > c)
}

// follow walks one photon, and returns false if it gave the photon up.
func (k *walker) follow(key uint64) bool {
	at, d, depth, cell := k.launch(key)
	tissue, weight := k.tissueIn(cell), float32(1)
	for draws := uint64(4); draws <= uint64(k.settings.Patience); {
		c := &k.cells[cell]
		var height, slope [4]float32
		// The nearest event is found without branches: a distance's bits rise with it, and the event's number goes below them.
		const scatters = 4
		nearest := uint64(math.Float32bits(depth/tissue.Scattering)&^(1<<31))<<3 | scatters
		for i := range c.planes {
			p := &c.planes[i]
			h, s := p.normal.dot(at)+p.offset, p.normal.dot(d)
			height[i], slope[i] = h, s
			nearest = min(nearest, uint64(math.Float32bits(atLeast0(h)/-s))<<3|uint64(i))
		}
		length, face := math.Float32frombits(uint32(nearest>>3)), int(nearest&7)

		bits := splitmix.At(key, draws)
		draws++
		mean, middle := decayOver(tissue.Absorption * length)
		path := weight * length * mean
		k.tally[c.runs[corner(&height, &slope, length*middle, uniform(bits))]] += uint64(int64(path*k.settings.PerLength + 0.5))
		weight, at = weight-tissue.Absorption*path, at.plus(d.times(length))

		if face == scatters {
			more := splitmix.At(key, draws)
			draws++
			d, depth = deflect(d, scatteringCosine(tissue.Anisotropy, 2*uniform(more)-1), uniform(more>>21)), exponential(uniform(more>>42))
		} else if depth = atLeast0(depth - length*tissue.Scattering); c.next[face]&1 == 0 {
			cell = c.next[face] >> 1
		} else {
			beyond, other, through := c.next[face]>>1, cuda.PhotonTissue{Index: 1}, true
			if beyond >= 0 {
				other = k.tissueIn(beyond)
			}
			if other.Index != tissue.Index {
				d, through = transmit(d, c.planes[face].normal, tissue.Index/other.Index, uniform(bits>>21))
			}
			if through && beyond < 0 {
				i := corner(&height, &slope, length, uniform(bits>>42))
				k.tally[c.runs[(i+count(i == face))%4]+1] += uint64(atLeast0(weight)*perWeight + 0.5)
				return true
			}
			if through {
				cell, tissue = beyond, other
			}
		}
		if weight < lightest {
			if bits>>63 == 0 || weight <= 0 {
				return true
			}
			weight *= 2
		}
	}
	return false
}
