package spn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/internal/progress"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/internal/tetra"
)

const (
	batches     = 32      // whose spread gives the standard errors
	mostPhotons = 1e11    // a batch's tally of 64 bits holds no more
	perWeight   = 1 << 32 // as in spn.cu
	patience    = 1 << 22 // as in PhotonRun
)

// MonteCarlo returns the light of each source by following photons through the mesh, on the model's device.
//
// It solves the transport equation with no error but noise, whose size is in the result's Errors. Scattering is
// Henyey-Greenstein; light is reflected and refracted by Fresnel's law at the skin and between tissues, and what has
// left the body does not come back. The value at a node is the mean over the cells round it, weighted by its hat function.
func MonteCarlo(ctx context.Context, m *Model, o Options) (result *Result, err error) {
	defer raw.Catch(&err)
	defer named(ctx, &err)
	if o.Frequency != 0 {
		return nil, errors.New("MonteCarlo is for steady light; use Solve with a Frequency")
	}
	return compose(ctx, m, o, monteCarlo)
}

func monteCarlo(ctx context.Context, m *Model, o Options) (*Result, error) {
	photons := cmp.Or(o.Photons, 1_000_000)
	if photons < batches || photons > mostPhotons {
		return nil, fmt.Errorf("want from %d to %g photons, have %d", batches, mostPhotons, o.Photons)
	}
	x, err := newExperiment(ctx, m, o, false)
	if err != nil {
		return nil, err
	}
	return x.follow(ctx, photons, o.Seed)
}

func (x *experiment) follow(ctx context.Context, photons, seed int) (*Result, error) {
	result := x.newResult()
	result.Errors, result.Photons = new(Light), photons
	task := progress.Start(ctx, "Monte Carlo", "photons", photons*len(x.emissions))
	defer task.Finish()
	for i, e := range x.emissions {
		w := x.newWalk(e, numeric.SplitMix(uint64(seed), uint64(i)))
		err := w.run(ctx, photons, func(done int) { task.Set(i*photons + done) })
		if err == nil {
			w.gather(e, photons, result)
		}
		if w.free(); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// A walk is the arguments of spnPhotons for one source.
type walk struct {
	*experiment
	settings                                     launch.PhotonRun
	tallies, cells, optics, emitters, thresholds *gpu.Array
}

func (w *walk) free() {
	for _, a := range []*gpu.Array{w.tallies, w.optics, w.emitters, w.thresholds} {
		a.Free()
	}
}

func narrowed(p tetra.Point) [3]float32 {
	return [3]float32{float32(p[0]), float32(p[1]), float32(p[2])}
}

func (x *experiment) newWalk(e emission, seed uint64) *walk {
	optics, perLength := make([]launch.PhotonTissue, len(x.tissues)), perWeight/x.bounds.Size()
	for i, t := range x.tissues {
		optics[i] = launch.PhotonTissue{Absorption: float32(t.Absorption), Scattering: float32(t.Scattering), Anisotropy: float32(t.Anisotropy), Index: float32(t.Index)}
	}
	emitters, thresholds, sum := make([]launch.PhotonEmitter, len(e.spots)), make([]uint64, len(e.spots)), 0.0
	for i, s := range e.spots {
		t, share := x.centred(s.tet), 0.0
		if !e.spread {
			t[0] = t.At(s.corners)
		}
		for k, corner := range t {
			*(*[3]float32)(emitters[i].Corners[3*k:]) = narrowed(corner)
		}
		for k := range emitters[i].Shares {
			share += s.corners[k] / (s.corners[0] + s.corners[1] + s.corners[2] + s.corners[3])
			emitters[i].Shares[k] = float32(share)
		}
		sum += s.power / e.power
		emitters[i].Cell, thresholds[i] = int32(s.tet), uint64(sum*(1<<63))
	}
	return &walk{
		experiment: x,
		settings: launch.PhotonRun{
			Seed: seed, Direction: narrowed(e.direction), PerLength: float32(perLength), Emitters: int32(len(emitters)),
			Spread: int32(numeric.Bit(e.spread)), Runs: int32(len(x.kinds)), Batches: batches, Patience: patience,
		},
		tallies: raw.Zeros(x.device, gpu.Uint64, batches*len(x.kinds)+1), cells: x.photonCells(), optics: onDevice(x.device, numeric.Cast[float32](optics)),
		emitters: onDevice(x.device, numeric.Cast[uint32](emitters)), thresholds: onDevice(x.device, thresholds),
	}
}

// centred returns a tetrahedron as seen from the middle of the mesh, where float32 is most exact.
func (b *body) centred(i int) tetra.Tet {
	t := b.tet(i)
	for k := range t {
		t[k] = tetra.Sub(t[k], b.bounds.Centre())
	}
	return t
}

func (m *Model) photonCells() *gpu.Array {
	m.walkLock.Lock()
	defer m.walkLock.Unlock()
	if m.walkable == nil {
		cells := raw.Make[launch.PhotonCell](len(m.mesh.Tets))
		parallel.For(len(cells), 4096, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				cells[i] = m.cellOf(i)
			}
		})
		m.walkable = onDevice(m.device, numeric.Cast[uint32](cells))
	}
	return m.walkable
}

// cellOf moves each face outwards by more than float32 can err. Cells then overlap a little, and a photon that runs
// along an edge cannot be handed round and round it.
func (b *body) cellOf(i int) (c launch.PhotonCell) {
	t := b.centred(i)
	var farthest tetra.Point
	for axis := range farthest {
		farthest[axis] = max(math.Abs(t[0][axis]), math.Abs(t[1][axis]), math.Abs(t[2][axis]), math.Abs(t[3][axis]))
	}
	for k, g := range t.Gradients() {
		margin := 4e-7 * dense.Dot(tetra.Point{math.Abs(g[0]), math.Abs(g[1]), math.Abs(g[2])}, farthest)
		for i, v := range [4]float64{g[0], g[1], g[2], 1 - dense.Dot(g, t[k]) + margin} {
			c.Planes[4*i+k] = float32(v)
		}
		switch next := b.next[i][k]; {
		case next == tetra.Outside:
			c.Next[k] = -1
		case b.tissueOf[next] == b.tissueOf[i]:
			c.Next[k] = 2 * next
		default:
			c.Next[k] = 2*next + 1
		}
		for c.Runs[k] = b.rows[b.mesh.Tets[i][k]]; b.kinds[c.Runs[k]] != 2*b.tissueOf[i]; {
			c.Runs[k]++
		}
	}
	return c
}

// run walks the photons in lots that grow until one takes as long as an interrupt may wait. The result does not depend on them.
func (w *walk) run(ctx context.Context, photons int, report func(done int)) error {
	const prompt = 40 * time.Millisecond
	lot := batches
	if raw.Stream(w.device) != nil {
		lot = 1 << 16
	}
	for done := 0; done < photons; report(done) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		start, end := time.Now(), min(done+lot, photons)
		w.photons(w, done, end)
		w.device.Wait()
		if done = end; time.Since(start) < prompt {
			lot *= 4
		}
	}
	return nil
}

// gather adds to the result the mean of the batches and its standard error.
func (w *walk) gather(e emission, photons int, r *Result) {
	host := w.tallies.To(gpu.CPU())
	defer host.Free()
	tallies, runs := raw.Slice[uint64](host), len(w.kinds)
	one, mean, spread, seen := w.newTally(), w.newTally(), w.newTally(), 0.0
	for batch := range batches {
		count := float64((photons - batch + batches - 1) / batches)
		scale := (1 - e.reflected) / count
		units := [2]float64{scale / float64(w.settings.PerLength), scale / perWeight}
		w.measure(one, e.power, func(_ int, run int32) float64 { return float64(tallies[batch*runs+int(run)]) * units[w.kinds[run]&1] })
		seen += count
		for k, values := range one.parts() {
			means, squares := mean.parts()[k], spread.parts()[k]
			for i, v := range values {
				step := v - means[i]
				means[i] += step * (count / seen)
				squares[i] += count * step * (v - means[i])
			}
		}
	}
	for _, squares := range spread.parts() {
		for i, sum := range squares {
			squares[i] = math.Sqrt(max(sum, 0) / ((batches - 1) * seen))
		}
	}
	r.record(e, mean)
	r.Errors.add(spread)
	if lost := tallies[batches*runs]; lost > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%d photons of source %d were given up after millions of steps, in tissue that hardly absorbs", lost, len(r.Escape)-1))
	}
}
