package fft

import (
	"math"
	"math/bits"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

type cudaKernels struct{ s *cuda.Stream }

// A block's lines should be narrow enough for several blocks to share a multiprocessor, so that some load while others
// compute, and wide enough to read whole sectors.
const (
	tileElements = 4096
	columnBytes  = 32
)

const (
	sectorBytes = 32
	mostShared  = 100 << 10
)

var cudaRadices = []int{16, 8, 10, 12, 9, 6, 4, 13, 11, 7, 5, 3, 2}

// lineBytes bounds the shared memory for one line, with its padding.
func lineBytes(n int, t gpu.DType) int { return (n + cudaRadices[0]) * t.Size() }

func (k cudaKernels) room() int { return min(k.s.Info().SharedMemory, mostShared) }

func (k cudaKernels) radices(n int, t gpu.DType, columns bool) []int {
	lines := 1
	if columns {
		lines = sectorBytes / t.Size()
	}
	if n > k.room() || lines*lineBytes(n, t) > k.room() {
		return nil
	}
	return factorise(n, cudaRadices)
}

func reciprocal(divisor int) uint32 { return uint32((1<<32 + divisor - 1) / divisor) }

func flag(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// busiestWidth returns the number of rows, from wanted to a quarter more, whose butterflies leave the fewest threads idle.
func busiestWidth(wanted, n int, radices []int) (best int) {
	const threads = 256
	least := math.Inf(1)
	for width := wanted; width <= wanted+wanted/4; width++ {
		work := 0
		for _, r := range radices {
			work += (width*n/r + threads - 1) / threads * r
		}
		if each := float64(work) / float64(width); each < least {
			best, least = width, each
		}
	}
	return best
}

func (k cudaKernels) transform(out, in *gpu.Array, p pass, l lines, radices []int) {
	plan := launch.FFTPlan{
		Outer: int64(l.outer), Inner: int64(l.inner), N: int32(p.n), InLength: int32(l.length), OutLength: int32(p.keep),
		RealIn: flag(!isComplex(in)), RealOut: flag(p.real), Inverse: flag(p.inverse), Scale: p.scale(),
		Pitch: int32(p.n/radices[0]) | 1, Stages: int32(len(radices)), PerLength: reciprocal(p.n),
	}
	stride, twiddles := p.n, 0
	for s, r := range radices {
		plan.Radix[s], plan.Twiddles[s] = int32(r), int32(twiddles)
		plan.PerLine[s], plan.PerPart[s] = reciprocal(p.n/r), reciprocal(max(p.n/radices[0]/stride, 1))
		stride /= r
		plan.Stride[s], plan.PerStride[s] = int32(stride), reciprocal(stride)
		twiddles += stride * (r - 1)
	}

	t, columns := complexType(in), l.inner > 1
	wanted, most := max(tileElements*8/t.Size()/p.n, 1), k.room()/lineBytes(p.n, t)
	width := min(busiestWidth(wanted, p.n, radices), most, l.outer)
	grid := cuda.Grid{X: (l.outer-1)/width + 1, Y: 1}
	if columns {
		shift := min(bits.Len(uint(min(max(wanted, columnBytes/t.Size()), most)))-1, bits.Len(uint(l.inner-1)))
		plan.Shift, width, grid.X = int32(shift), 1<<shift, ((l.inner-1)>>shift+1)*l.outer
	}
	plan.Width = int32(width)
	transform := launch.FftSingle
	if t == gpu.Complex128 {
		transform = launch.FftDouble
	}
	transform(k.s, grid, radices[0]*int(plan.Pitch)*t.Size()*width, int(flag(columns)), raw.Buffer(out), raw.Buffer(in),
		raw.Buffer(stageTwiddles(in, p.n, radices)), raw.Buffer(places(in.Device(), p.n, int(plan.Pitch), radices)), plan)
}
