package levelset

import (
	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct {
	model
	device *gpu.Device
	s      *cuda.Stream

	tally, jobs, wakes *gpu.Array
	counts             *gpu.Array // of jobs: two, used in turn
	turn               int
}

const threads = 256

// cudaTile is as in levelset.cu.
var cudaTile = [3]int{16, 16, 32}

func (k *cudaKernels) free() {
	for _, a := range []*gpu.Array{k.tally, k.jobs, k.wakes, k.counts} {
		a.Free()
	}
}

func (k *cudaKernels) eachVoxel() cuda.Grid { return cuda.Blocks(k.voxels(), 8*threads) }

func (k *cudaKernels) boxMean(out, image *gpu.Array) {
	launch.LevelsetBoxMean(k.s, k.eachVoxel(), raw.Buffer(out), raw.Buffer(image), cuda.ExtentOf(k.n))
}

func (k *cudaKernels) seeds(codes *gpu.Array, seed uint64) {
	launch.LevelsetSeeds(k.s, k.eachVoxel(), raw.Buffer(codes), cuda.ExtentOf(k.n), cuda.ExtentOf(k.origin), cuda.ExtentOf(k.whole),
		k.fieldCount, seed)
}

func (k *cudaKernels) lookUp(in *gpu.Array, table *[256]uint8) *gpu.Array {
	out := like(in)
	launch.LevelsetLookUp(k.s, k.eachVoxel(), raw.Buffer(out), raw.Buffer(in), launch.LevelsetTable{To: *table}, k.voxels())
	return out
}

func (k *cudaKernels) totals(values, codes *gpu.Array, coarse float64) (t totals) {
	const mostBlocks = 2048
	blocks := min(k.eachVoxel().X, mostBlocks)
	parts := raw.Empty(k.device, gpu.Float64, blocks, 2*maxClasses)
	defer parts.Free()
	launch.LevelsetTotals(k.s, cuda.Blocks(blocks, 1), cuda.Type(values.DType()), raw.Buffer(parts), raw.Buffer(values), raw.Buffer(codes),
		coarse, k.voxels())
	sums := parts.Sum(0)
	defer sums.Free()
	all := sums.Float64s()
	for q := range maxClasses {
		t.counts[q], t.sums[q] = int(all[q]), all[maxClasses+q]
	}
	return t
}

func (k *cudaKernels) begin(t tally) {
	var tally launch.LevelsetTally
	for q := range maxClasses {
		tally.Counts[q], tally.Sums[q], tally.Means[q] = int64(t.counts[q]), int64(t.sums[q]), t.means[q]
	}
	_, tiles := k.tilesOf(cudaTile)
	k.tally = k.device.FromSlice(numeric.Cast[int64]([]launch.LevelsetTally{tally}))
	k.jobs, k.wakes = raw.Empty(k.device, gpu.Uint32, tiles), raw.Full(k.device, gpu.Int32, -1, tiles, 4)
	k.counts = raw.Zeros(k.device, gpu.Int32, 2)
}

func (k *cudaKernels) onDevice() launch.LevelsetModel {
	return launch.LevelsetModel{
		N: cuda.ExtentOf(k.n), Fields: int32(k.fieldCount), Allowed: int32(k.allowed), Mu: k.Mu, Rate: k.Rate, Focus: k.Focus, Reach: k.reach,
		CoreLo: cuda.ExtentOf(k.core.Lo), CoreHi: cuda.ExtentOf(k.core.Hi), Scales: k.Scales,
	}
}

func (k *cudaKernels) count(turn int) cuda.Buffer { return raw.Buffer(k.counts).At(turn % 2 * 4) }

// eachJob is a block for each tile. The host does not know how many of them have a job.
func (k *cudaKernels) eachJob(layers int) cuda.Grid {
	_, tiles := k.tilesOf(cudaTile)
	return cuda.Grid{X: tiles, Y: layers}
}

func (k *cudaKernels) schedule() {
	_, tiles := k.tilesOf(cudaTile)
	k.turn++
	launch.LevelsetSchedule(k.s, cuda.Blocks(tiles, threads), raw.Buffer(k.jobs), k.count(k.turn), k.count(k.turn+1),
		raw.Buffer(k.wakes), raw.Buffer(k.tally), k.onDevice())
}

func (k *cudaKernels) step(out, phi, shape, image, mask *gpu.Array) {
	shared := 4 * k.fieldCount * 4 * (cudaTile[1] + 2) * (cudaTile[2] + 3)
	launch.LevelsetStep(k.s, k.eachJob(1), shared, int(bit(k.Spline)), int(bit(k.soft)), int(bit(k.Uneven)), raw.Buffer(out), raw.Buffer(phi),
		raw.Buffer(shape), raw.Buffer(image), raw.Buffer(mask), raw.Buffer(k.tally), raw.Buffer(k.jobs), k.count(k.turn), k.onDevice())
}

func (k *cudaKernels) distances(phi, spare *gpu.Array, keep float32) {
	stages := [2]int{2 * int(bit(keep == 0)), 1}
	for i, pass := range [2][2]*gpu.Array{{spare, phi}, {phi, spare}} {
		launch.LevelsetDistances(k.s, k.eachJob(k.fieldCount), stages[i], raw.Buffer(pass[0]), raw.Buffer(pass[1]), raw.Buffer(k.wakes),
			raw.Buffer(k.jobs), k.count(k.turn), keep, k.onDevice())
	}
}

func (k *cudaKernels) read() (t tally) {
	onDevice := make([]launch.LevelsetTally, 1)
	k.s.Download(numeric.Cast[byte](onDevice), raw.Buffer(k.tally))
	for q := range maxClasses {
		t.counts[q], t.sums[q] = int(onDevice[0].Counts[q]), float64(onDevice[0].Sums[q])
	}
	for i, count := range onDevice[0].Changed {
		t.changed[i] = int(count)
	}
	t.means = onDevice[0].Means
	return t
}
