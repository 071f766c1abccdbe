package arfi

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct {
	d *gpu.Device
	s *cuda.Stream
	t gpu.DType
}

const warp = 32

// covering returns a grid that has a block for every perBlock of n items.
func covering(n, perBlock int) cuda.Grid { return cuda.Grid{X: (n + perBlock - 1) / perBlock, Y: 1} }

func (k cudaKernels) track(shifts, coefficients, signal *gpu.Array, w windows) {
	if !dense.IsComplex(signal.DType()) {
		signal = Analytic(signal)
		defer signal.Free()
	}
	pairs := shifts.Len() / w.count
	all := launch.ARFIWindows{
		Pairs: int64(pairs), Frames: int32(length(signal, -2)), Samples: int32(length(signal, -1)), First: int32(w.first), Count: int32(w.count),
		Length: int32(w.length), Hop: int32(w.hop), Lags: int32(w.lags), Estimator: int32(w.estimator), Carrier: w.carrier,
	}
	// These follow the layout of shared memory in arfiSlide.
	const mostWindows = 56
	top, rounds := (min(w.count, mostWindows)-1)/2, (w.lags+w.hop-1)/w.hop
	shared := (2*(2*(top+5)+rounds) + top + rounds + 1) * (2*w.hop + 1) * k.t.Size()
	if w.estimator == Correlation && w.length == 8*w.hop && (w.hop == 2 || w.hop == 4 || w.hop == 8) && shared <= k.s.Info().SharedMemory {
		launch.ArfiSlide(k.s, covering(pairs*covering(w.count, mostWindows).X, 1), shared, cuda.Type(k.t), w.hop,
			raw.Buffer(shifts), raw.Buffer(coefficients), raw.Buffer(signal), all)
		return
	}
	launch.ArfiTrack(k.s, covering(shifts.Len(), 128/8), cuda.Type(k.t), raw.Buffer(shifts), raw.Buffer(coefficients), raw.Buffer(signal), all)
}

func (k cudaKernels) reduce(curvatures, traces *gpu.Array, factors []float64) bool {
	n := length(traces, -1)
	shared := 2 * n * k.t.Size()
	if shared > k.s.Info().SharedMemory {
		return false
	}
	var s raw.Scope
	defer s.Free()
	launch.ArfiReduce(k.s, covering(traces.Len(), n), shared, cuda.Type(k.t), raw.Buffer(curvatures), raw.Buffer(traces),
		raw.Buffer(table(&s, k.d, k.t, factors)), n, len(factors)/(2*n))
	return true
}

func (k cudaKernels) eliminate(curvatures, traces *gpu.Array, factors []float64) {
	var s raw.Scope
	defer s.Free()
	n := length(traces, -1)
	launch.ArfiEliminate(k.s, cuda.Blocks(traces.Len()/n, warp), cuda.Type(k.t), raw.Buffer(curvatures), raw.Buffer(traces),
		raw.Buffer(table(&s, k.d, k.t, factors)), n, traces.Len()/n)
}

func (k cudaKernels) interpolate(fine, traces, curvatures *gpu.Array, factor int) {
	n := length(traces, -1)
	launch.ArfiInterpolate(k.s, cuda.Blocks(fine.Len(), 256), cuda.Type(k.t), raw.Buffer(fine), raw.Buffer(traces), raw.Buffer(curvatures),
		n, factor, traces.Len()/n)
}

func (p paths) onDevice() launch.ARFIPaths {
	return launch.ARFIPaths{
		Boxes: int64(p.boxes), Lines: int32(p.lines), Points: int32(p.points), Shortest: int32(p.shortest), Delays: int32(p.delays), Pace: p.pace,
	}
}

func (k cudaKernels) radon(speeds, traces *gpu.Array, p paths) {
	sums := raw.Empty(k.d, k.t, p.boxes, p.delays)
	defer sums.Free()
	launch.ArfiRadon(k.s, cuda.Blocks(sums.Len(), 128/warp), cuda.Type(k.t), raw.Buffer(sums), raw.Buffer(traces), p.onDevice())
	launch.ArfiCrest(k.s, covering(p.boxes, 1), cuda.Type(k.t), raw.Buffer(speeds), raw.Buffer(sums), raw.Buffer(traces), p.onDevice())
}

func (k cudaKernels) likeness(out, traces, speeds *gpu.Array, p paths) {
	launch.ArfiLikeness(k.s, cuda.Blocks(out.Len(), 128/warp), cuda.Type(k.t), raw.Buffer(out), raw.Buffer(traces), raw.Buffer(speeds), p.onDevice())
}

func (k cudaKernels) propagate(m *medium, interrupted func() bool) *gpu.Array {
	const fields = 7 // of a Plane in arfi_simulate.cu
	var s raw.Scope
	defer s.Free()
	planes, now := s.Keep(raw.Zeros(k.d, k.t, m.planes, fields, gridNodes)), s.Keep(raw.Zeros(k.d, k.t, m.planes, gridColumns))
	layers, push, moduli := table(&s, k.d, k.t, m.layers), table(&s, k.d, k.t, m.push), table(&s, k.d, k.t, m.moduli)
	frames, grid := s.Keep(raw.Zeros(k.d, k.t, m.frames, m.planes, gridColumns)), cuda.Blocks(m.planes*gridNodes, 256)
	m.run(interrupted, func(strength float64) {
		launch.ArfiAccelerate(k.s, grid, cuda.Type(k.t), raw.Buffer(planes), raw.Buffer(layers), raw.Buffer(push), strength, m.planes)
		launch.ArfiStrain(k.s, grid, cuda.Type(k.t), raw.Buffer(planes), raw.Buffer(now), raw.Buffer(layers), raw.Buffer(moduli), m.drag, m.gain, m.planes)
	}, func(frame int) { k.s.Copy(raw.Buffer(frames).At(frame*now.Bytes()), raw.Buffer(now), now.Bytes()) })
	return frames.Transpose(1, 0, 2)
}

func (k cudaKernels) echo(rf, waves *gpu.Array, p *speckle) {
	var s raw.Scope
	defer s.Free()
	launch.ArfiEcho(k.s, cuda.Blocks(rf.Len(), 256), cuda.Type(k.t), raw.Buffer(rf), raw.Buffer(waves), raw.Buffer(table(&s, k.d, k.t, p.scatterers)),
		raw.Buffer(table(&s, k.d, gpu.Int32, p.starts)), raw.Buffer(table(&s, k.d, k.t, p.pulses)), launch.ARFISpeckle{
			Boxes: int32(length(rf, -4)), Lines: int32(length(rf, -3)), Frames: int32(length(rf, -2)),
			Reach: int32(p.reach), PulsePitch: int32(p.pulsePitch), PulseStart: int32(p.pulseStart),
		})
}
