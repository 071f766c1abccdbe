package saliency

import (
	"math"
	"slices"

	"github.com/gopherscope/gopherscope/internal/parallel"
)

// A tie draws the belief of one region towards that of another.
type tie struct {
	from, to int32
	strength float32
}

// fading returns a factor that falls from 1 with a distance, to 1/e at the given scale.
func fading(squaredDistance, scale float32) float32 {
	return float32(math.Exp(-math.Sqrt(float64(squaredDistance)) / float64(scale)))
}

// A tangle sums the strengths of the ties from each region, of which there are few.
type tangle [][]tie

func newTangle(m *mosaic) tangle {
	const usual = 8
	t, room := make(tangle, len(m.regions)), make([]tie, usual*len(m.regions))
	for i := range t {
		t[i] = room[usual*i:][:0:usual]
	}
	return t
}

func (t tangle) add(from, to int32, strength float32) {
	for i := range t[from] {
		if t[from][i].to == to {
			t[from][i].strength += strength
			return
		}
	}
	t[from] = append(t[from], tie{from, to, strength})
}

// ties returns them all, weakened by the difference in colour of their ends.
func (t tangle) ties(from, to *mosaic, scale float32) []tie {
	all := slices.Concat(t...)
	for i, k := range all {
		all[i].strength *= fading(from.regions[k.from].colour.squaredDistance(to.regions[k.to].colour), scale)
	}
	return all
}

// borderTies ties the regions of a frame that touch, by the length of their border.
func borderTies(m *mosaic) []tie {
	t, strength := newTangle(m), float32(borderTie/regionSide)
	for y := range m.h {
		for x, here := range m.labels[y*m.w:][:m.w] {
			for _, there := range [2]int32{m.labels[y*m.w+min(x+1, m.w-1)], m.labels[min(y+1, m.h-1)*m.w+x]} {
				if there != here {
					t.add(here, there, strength)
					t.add(there, here, strength)
				}
			}
		}
	}
	return t.ties(m, m, tieColour)
}

// flowTies ties the regions of one frame to those of another that the flow takes their pixels to, as far as it is trusted.
func flowTies(from, to *mosaic, l *link) []tie {
	const step = 2
	t, strength := newTangle(from), float32(flowTie*step*step/(regionSide*regionSide))
	field, trust := l.field.Float32s(), l.trust.Float32s()
	for y := 0; y < from.h; y += step {
		for x := 0; x < from.w; x += step {
			p := y*from.w + x
			if u, v := float32(x)+field[p]+0.5, float32(y)+field[len(trust)+p]+0.5; u >= 0 && v >= 0 && u < float32(to.w) && v < float32(to.h) {
				t.add(from.labels[p], to.labels[int(v)*to.w+int(u)], strength*trust[p])
			}
		}
	}
	return t.ties(from, to, 2*tieColour)
}

// A look is what tells a region from others: its colour, its texture, the colour round it, and its place.
type look struct {
	colour, setting hue
	texture         [2]float32
	x, y            float32
}

// looksOf returns the look of each region, scaled so that the distance between two is their difference.
func looksOf(m *mosaic) []look {
	looks := make([]look, len(m.regions))
	for i, r := range m.regions {
		l, area := &looks[i], float32(0)
		l.colour, l.x, l.y = r.colour, lookPlace*r.x, lookPlace*r.y
		m.around(i, 1, func(j int) {
			near := &m.regions[j]
			dx, dy := near.x-r.x, near.y-r.y
			share := near.area * fading(dx*dx+dy*dy, regionSide)
			for c, v := range near.colour {
				l.setting[c] += share * v
			}
			area += share
		})
		for c := range l.setting {
			l.setting[c] *= lookSetting / (area + 1e-9)
		}
		for c, v := range r.texture {
			l.texture[c] = lookTexture * float32(math.Sqrt(float64(v)))
		}
	}
	return looks
}

// lookTies ties each region of one frame to the two of another, or of the same, that look most like it.
// Where there are fewer, the ties that are left over have no strength.
func lookTies(from, to *opinion) []tie {
	ties := make([]tie, 2*len(from.looks))
	parallel.For(len(from.looks), 64, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if from.regions[i].area == 0 {
				continue
			}
			l, best, least := &from.looks[i], [2]int32{}, [2]float32{math.MaxFloat32, math.MaxFloat32}
			to.around(i, lookReach, func(j int) {
				k := &to.looks[j]
				dx, dy := l.x-k.x, l.y-k.y
				d := l.colour.squaredDistance(k.colour) + dx*dx + dy*dy
				if d >= least[1] || k == l {
					return
				}
				across, down := l.texture[0]-k.texture[0], l.texture[1]-k.texture[1]
				if d += l.setting.squaredDistance(k.setting) + across*across + down*down; d < least[0] {
					best, least = [2]int32{int32(j), best[0]}, [2]float32{d, least[0]}
				} else if d < least[1] {
					best[1], least[1] = int32(j), d
				}
			})
			for n, j := range best {
				ties[2*i+n] = tie{int32(i), j, lookTie * fading(least[n], lookScale)}
			}
		}
	})
	return ties
}
