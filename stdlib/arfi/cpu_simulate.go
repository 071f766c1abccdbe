package arfi

import (
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/simd"
)

// A plane is the fields of the grid. The velocity is split by direction for the absorbing layer.
type plane[T float32 | float64] struct {
	v, vx, vy, strainX, strainY, stressX, stressY [gridRows][gridColumns]T
}

// A layer says how a step takes a value to keep*value + gain*difference.
type layer[T float32 | float64] struct{ keep, gain [gridColumns]T }

// tiny keeps fields that have died away from becoming denormal, which is slow.
const tiny = 1e-20

func (p *plane[T]) accelerate(across, down *layer[T], push [][gridColumns]T, strength T) {
	for y := range gridRows - 1 {
		v, vx, vy, tx, ty, f := &p.v[y], &p.vx[y], &p.vy[y], &p.stressX[y], &p.stressY[y], &push[y]
		below, keep, gain := &p.stressY[max(y-1, 0)], down.keep[y], down.gain[y]
		if y == 0 {
			below, gain = new([gridColumns]T), 2*gain // the mirror image pulls as hard
		}
		for x := 1; x < gridColumns-1; x++ {
			a := across.keep[x]*vx[x] + across.gain[x]*(tx[x]-tx[x-1]+strength*f[x]) + tiny
			b := keep*vy[x] + gain*(ty[x]-below[x]) + tiny
			vx[x], vy[x], v[x] = a, b, a+b
		}
	}
}

func (p *plane[T]) strain(across, down *layer[T], moduli [][gridColumns]T, drag T) {
	for y := range gridRows - 1 {
		v, ex, tx, mu := &p.v[y], &p.strainX[y], &p.stressX[y], &moduli[y]
		for x := range gridColumns - 1 {
			e := across.keep[x]*ex[x] + across.gain[x]*(v[x+1]-v[x]) + tiny
			tx[x], ex[x] = mu[x]*e+drag*(e-ex[x]), e
		}
		above, ey, ty, mu, keep, gain := &p.v[y+1], &p.strainY[y], &p.stressY[y], &moduli[gridRows+y], down.keep[y], down.gain[y]
		for x := range gridColumns - 1 {
			e := keep*ey[x] + gain*(above[x]-v[x]) + tiny
			ty[x], ey[x] = mu[x]*e+drag*(e-ey[x]), e
		}
	}
}

func (k cpuKernels[T]) propagate(m *medium, interrupted func() bool) *gpu.Array {
	type row = [gridColumns]T
	out := raw.Zeros(gpu.CPU(), k.t, m.planes, m.frames, gridColumns)
	frames, layers := numeric.Cast[row](raw.Bytes(out)), numeric.Cast[layer[T]](converted[T](m.layers))
	push, moduli := numeric.Cast[row](converted[T](m.push)), numeric.Cast[row](converted[T](m.moduli))
	parallel.For(m.planes, 1, func(i, _ int) {
		p, u := new(plane[T]), row{}
		m.run(interrupted, func(strength float64) {
			p.accelerate(&layers[0], &layers[1], push, T(strength))
			p.strain(&layers[2], &layers[3], moduli[2*i*gridRows:], T(m.drag))
			for x := range u {
				u[x] += T(m.gain) * p.v[0][x]
			}
		}, func(frame int) { frames[i*m.frames+frame] = u })
	})
	return out
}

// echo adds up the pulses of a cell at a time, as a weighted sum of rows of the table.
func (cpuKernels[T]) echo(rf, waves *gpu.Array, s *speckle) {
	lines, frames := length(rf, -3), length(rf, -2)
	scatterers, pulses := numeric.Cast[[4]T](converted[T](s.scatterers)), converted[T](s.pulses)
	out, all := raw.Slice[T](rf), numeric.Cast[[gridColumns]T](raw.Bytes(waves))
	parallel.For(rf.Len()/samples, 50, func(lo, hi int) {
		part, record := make([]T, s.span()), make([]T, cells*cellSamples+s.span())
		var offsets []int
		var weights []T
		for item := lo; item < hi; item++ {
			line := item / frames
			wave, starts := &all[line/lines*frames+item%frames], s.starts[line*(cells+1):]
			clear(record)
			for cell := range cells {
				offsets, weights = offsets[:0], weights[:0]
				for _, c := range scatterers[starts[cell]:starts[cell+1]] {
					node := int(c[2])
					fine := (c[0] + c[3]*(wave[node]+(c[2]-T(node))*(wave[node+1]-wave[node])) + T(s.reach)) * phases
					steps := uint(int(fine))
					at, late := int(steps%phases)*s.pulsePitch+s.pulseStart-int(steps/phases), c[1]*(fine-T(int(steps)))
					offsets, weights = append(offsets, at, at+s.pulsePitch), append(weights, c[1]-late, late)
				}
				simd.WeightedSum(part, pulses, offsets, weights)
				to := record[cell*cellSamples:][:len(part)]
				for i, v := range part {
					to[i] += v
				}
			}
			copy(out[item*samples:][:samples], record[margin+pulseLead+s.reach:])
		}
	})
}
