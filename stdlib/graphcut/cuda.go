package graphcut

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct {
	*problem
	s      *cuda.Stream
	device *gpu.Device
	grid   launch.CutGrid
	tiles  int
}

const tileNodes = 1024 // as in graphcut.cu

// Between waits for the device go this many rounds of a search, or sweeps.
const (
	roundsTogether = 4
	sweepsTogether = 16
)

var buffer = raw.Buffer

func newCUDAKernels(p *problem, s *cuda.Stream) *cudaKernels {
	tile := [3]int{8, 8, 16}
	if len(p.shape) == 2 {
		tile = [3]int{1, 32, 32}
	}
	k := &cudaKernels{p, s, p.links.Device(), launch.CutGrid{
		N: cuda.ExtentOf(p.n), Nodes: int32(p.nodes), Directions: int32(len(p.steps)), Tile: cuda.ExtentOf(tile),
	}, 1}
	for d, step := range p.steps {
		k.grid.Dz[d], k.grid.Dy[d], k.grid.Dx[d], k.grid.Offset[d] = int32(step.z), int32(step.y), int32(step.x), int32(p.offset(d))
	}
	for axis, n := range p.n {
		k.tiles *= (n + tile[axis] - 1) / tile[axis]
	}
	return k
}

func (k *cudaKernels) eachNode() cuda.Grid { return cuda.Blocks(k.nodes, tileNodes) }

func (k *cudaKernels) terminals(given, hard *gpu.Array) (terminals *gpu.Array, sum, overflows int) {
	terminals, sums := raw.Empty(k.device, gpu.Int32, k.nodes), raw.Zeros(k.device, gpu.Int64, 2)
	defer sums.Free()
	launch.CutTerminals(k.s, k.eachNode(), buffer(terminals), buffer(sums), buffer(given), buffer(hard), buffer(k.links), buffer(k.backs), k.grid)
	totals := sums.Ints()
	return terminals, totals[0], totals[1]
}

func signOf(reversed bool) int {
	if reversed {
		return -1
	}
	return 1
}

func (k *cudaKernels) certify(object, residuals *gpu.Array, reversed bool) (flow, energy, faults int) {
	sums := raw.Zeros(k.device, gpu.Int64, 3)
	defer sums.Free()
	launch.CutCertify(k.s, k.eachNode(), buffer(sums), buffer(object), buffer(residuals), buffer(k.problem.terminals),
		buffer(k.links), buffer(k.backs), signOf(reversed), k.grid)
	totals := sums.Ints()
	return totals[0], totals[1], totals[2]
}

// A preflow is the state of push-relabel.
type preflow struct {
	*cudaKernels
	excess, arriving, residuals *gpu.Array
	heights, lifted, open       *gpu.Array
	woken, busy                 *gpu.Array
	sweep                       int // a stamp for busy, which only rises
	launchesLeft                int
	keepGoing                   func() bool
	stopped                     bool
}

// latest waits for the device and returns the first element of woken or busy.
func (f *preflow) latest(stamps *gpu.Array) int {
	stamp := make([]int32, 1)
	f.s.Download(numeric.Cast[byte](stamp), buffer(stamps))
	return int(stamp[0])
}

// search sets the heights to the steps to a deficit, or from an excess. It reports whether it finished.
func (f *preflow) search(fromExcess int) bool {
	launch.CutSeed(f.s, f.eachNode(), buffer(f.heights), buffer(f.open), buffer(f.excess), buffer(f.residuals), fromExcess, f.grid)
	f.s.Zero(buffer(f.woken), f.woken.Bytes())
	for round := 0; ; {
		for range roundsTogether {
			round++
			launch.CutRelax(f.s, cuda.Blocks(f.tiles, 1), buffer(f.heights), buffer(f.woken), buffer(f.open), round, f.grid)
		}
		f.launchesLeft -= roundsTogether
		settled := f.latest(f.woken) < round
		if f.stopped = !f.keepGoing(); settled || f.stopped || f.launchesLeft <= 0 {
			return settled && !f.stopped
		}
	}
}

// run reports whether the flow became a maximum, which is known only straight after a search.
func (f *preflow) run(r *Result) bool {
	for f.search(0) {
		f.sweep += 2
		launch.CutActive(f.s, f.eachNode(), buffer(f.busy), buffer(f.lifted), buffer(f.heights), buffer(f.excess), f.sweep, f.nodes)
		if f.latest(f.busy) < f.sweep {
			return true
		}
		if f.launchesLeft <= 0 {
			break
		}
		for range sweepsTogether {
			f.sweep++
			launch.CutPush(f.s, f.eachNode(), buffer(f.excess), buffer(f.arriving), buffer(f.residuals), buffer(f.busy), buffer(f.heights), f.sweep, f.grid)
			launch.CutRelabel(f.s, f.eachNode(), buffer(f.lifted), buffer(f.excess), buffer(f.arriving), buffer(f.heights),
				buffer(f.residuals), buffer(f.busy), f.sweep, f.grid)
			f.heights, f.lifted = f.lifted, f.heights
		}
		f.launchesLeft -= 2 * sweepsTogether
		r.Iterations += sweepsTogether
	}
	return false
}

func (k *cudaKernels) solve(r *Result, budget int, keepGoing func() bool) (residuals *gpu.Array, reversed bool) {
	d := k.device
	nodes := func() *gpu.Array { return raw.Empty(d, gpu.Int32, k.shape...) }
	f := &preflow{
		cudaKernels: k, excess: nodes(), arriving: raw.Zeros(d, gpu.Int32, k.nodes), residuals: raw.Empty(d, gpu.Int32, len(k.steps), k.nodes),
		heights: nodes(), lifted: nodes(), open: raw.Empty(d, gpu.Uint8, k.nodes),
		woken: raw.Empty(d, gpu.Int32, 1+k.tiles), busy: raw.Zeros(d, gpu.Int32, 2+k.nodes/tileNodes), launchesLeft: budget, keepGoing: keepGoing,
	}
	defer raw.Free(f.excess, f.arriving, f.residuals, f.heights, f.lifted, f.open, f.woken, f.busy)

	// Excess that cannot drain wanders until a search cuts it off, so it is put on the side that has less.
	along, against := k.links, k.backs
	if reversed = k.surplus; reversed {
		along, against = against, along
	}
	launch.CutBegin(k.s, k.eachNode(), buffer(f.excess), buffer(f.residuals), buffer(k.problem.terminals), buffer(along), buffer(against), signOf(reversed), k.grid)
	// The smallest object is what the positive terminals can still reach; reversed, the last search has just found that.
	switch done := f.run(r) && (reversed || f.search(1)); {
	case done:
		r.Object = f.heights.Less(k.nodes)
	case f.stopped && reversed:
		r.Object = f.excess.Less(0)
	case f.stopped:
		r.Object = f.excess.Greater(0)
	default:
		excess, residuals := f.excess.To(gpu.CPU()), f.residuals.To(gpu.CPU())
		defer raw.Free(excess, residuals)
		finish(k.problem, r, raw.Slice[int32](excess), residuals, reversed, keepGoing)
		r.Object, r.FinishedOnCPU = raw.Then(r.Object, r.Object.To(d)), true
		return residuals.To(d), reversed
	}
	return f.residuals.To(d), reversed
}
