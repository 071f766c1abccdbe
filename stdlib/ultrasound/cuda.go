package ultrasound

import (
	"sync"

	"github.com/gopherscope/gopherscope/cuda"
	"github.com/gopherscope/gopherscope/cuda/launch"
	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ultrasound/internal/loops"
)

type cudaKernels struct {
	Setup
	pixels, fronts, elements *gpu.Array
	filter                   func() []float64 // lowPass, kept
}

func newCUDAKernels(d *gpu.Device, s Setup, pixels []loops.Pixel, fronts []front) cudaKernels {
	return cudaKernels{
		s, d.FromSlice(numeric.Cast[float32](pixels)), d.FromSlice(numeric.Cast[float32](fronts)),
		d.FromSlice(numeric.Tabulate(s.Elements, func(i int) complex64 {
			x, z, _ := s.element(i)
			return complex64(complex(x, z))
		})),
		sync.OnceValue(s.lowPass),
	}
}

func (k cudaKernels) free() { raw.Free(k.pixels, k.fronts, k.elements) }

func (k cudaKernels) baseband(data *gpu.Array, group int) *gpu.Array {
	var scope raw.Scope
	defer scope.Free()
	n := data.Shape()
	groups := numeric.CeilDiv(n[2], group)
	if iq := k.demodulate(data, group); iq != nil {
		return iq
	}
	data = scope.Keep(scope.Keep(data.PadWith(0, 0, 0, 0, 0, 0, groups*group-n[2], 0, 0)).Reshape(n[0], n[1], groups, group, n[3]))
	iq := scope.Keep(k.Setup.baseband(scope.Keep(scope.Keep(data.Transpose(2, 4, 1, 0, 3)).Reshape(-1, n[0], group)), k.filter))
	return scope.Keep(iq.Reshape(-1, n[0], group/2, 4)).Transpose(0, 2, 1, 3).Compute()
}

// demodulate is baseband of RF in one pass. It returns nil for IQ, and where the filter is too long for that.
func (k cudaKernels) demodulate(rf *gpu.Array, group int) *gpu.Array {
	if dense.IsComplex(rf.DType()) {
		return nil
	}
	d, n, weights, length := rf.Device(), rf.Shape(), k.filter(), 2048/group
	shared := 4 * 2 * group * (length + len(weights) - 1)
	if shared > raw.Stream(d).Info().SharedMemory {
		return nil
	}
	var scope raw.Scope
	defer scope.Free()
	if rf.DType() != gpu.Int16 {
		rf = scope.Keep(rf.As(gpu.Float32))
	}
	table := k.mixer(n[0])
	for _, weight := range weights {
		table = append(table, float32(weight))
	}
	tables, traces := raw.Buffer(scope.Keep(d.FromSlice(table))), numeric.CeilDiv(n[2], group)*n[3]*n[1]
	iq := raw.Empty(d, gpu.Float32, traces, group/2, n[0], 4)
	launch.BeamDemodulate(raw.Stream(d), cuda.Grid{X: traces * numeric.CeilDiv(n[0], length), Y: 1}, shared, cuda.Type(rf.DType()), group,
		raw.Buffer(iq), raw.Buffer(rf), tables, tables.At(4*2*n[0]), len(weights),
		launch.BeamLayout{Frames: int32(n[2]), Waves: int32(n[3]), Elements: int32(n[1]), Samples: int32(n[0])})
	return iq
}

func (k cudaKernels) sum(images, iq *gpu.Array, firstWave, waves int) {
	frames, pixels, samples, group := images.Shape()[0], images.Shape()[1], iq.Shape()[2], 2*iq.Shape()[1]
	launch.BeamSum(raw.Stream(iq.Device()), cuda.Blocks(pixels*numeric.CeilDiv(frames, group), 128), group,
		raw.Buffer(images), raw.Buffer(iq), raw.Buffer(k.pixels), raw.Buffer(k.fronts).At(firstWave*k.fronts.Bytes()/len(k.Waves)), raw.Buffer(k.elements),
		launch.BeamLayout{
			Pixels: int32(pixels), Frames: int32(frames), Waves: int32(waves), Elements: int32(k.Elements), Samples: int32(samples), Adds: int32(min(firstWave, 1)),
			Rate: float32(k.SamplingRate / k.speed()), Start: float32(-k.Start * k.SamplingRate), Cycles: float32(1 / k.Wavelength()),
		})
}
