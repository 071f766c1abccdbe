package levelset

import (
	"fmt"
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/raw"
)

// intensities are the input as the method sees it.
type intensities struct {
	image        *gpu.Array // uint8: the window, from 0 to 255
	values       *gpu.Array // float32: the input is offset + unit*values
	offset, unit float64
}

func (in *intensities) free() {
	in.image.Free()
	in.values.Free()
}

func item(a *gpu.Array) float64 {
	defer a.Free()
	return a.Item()
}

// chain applies steps in turn and frees what they make on the way.
func chain(a *gpu.Array, steps ...func(*gpu.Array) *gpu.Array) *gpu.Array {
	for i, step := range steps {
		next := step(a)
		if i > 0 {
			a.Free()
		}
		a = next
	}
	return a
}

func as(t gpu.DType) func(*gpu.Array) *gpu.Array {
	return func(a *gpu.Array) *gpu.Array { return a.As(t) }
}

// window returns the intensities that map to 0 and 255.
func window(data *gpu.Array, o Options) (low, high float64, err error) {
	least, most := item(data.Min()), item(data.Max())
	switch {
	case math.IsNaN(least) || math.IsInf(least, 0) || math.IsInf(most, 0):
		finite := data.IsFinite()
		defer finite.Free()
		return 0, 0, fmt.Errorf("levelset: the volume holds NaN or infinity in %.0f of its %d voxels; replace them with gpu.Where",
			float64(data.Len())-item(finite.Sum()), data.Len())
	case least == most:
		return 0, 0, fmt.Errorf("levelset: the volume is constant: every voxel is %g", least)
	case o.Low == o.High:
		// In a nearly empty volume the percentiles meet.
		if p := data.Percentiles(0.1, 99.9); p[0] < p[1] {
			return p[0], p[1], nil
		}
		return least, most, nil
	case o.High <= least || o.Low >= most:
		return 0, 0, fmt.Errorf("levelset: the window %g to %g misses the volume's values, %g to %g", o.Low, o.High, least, most)
	}
	return o.Low, o.High, nil
}

func quantise(k kernels, data *gpu.Array, o Options) (*intensities, error) {
	low, high, err := window(data, o)
	if err != nil {
		return nil, err
	}
	in := &intensities{unit: 1}
	if width := high - low; data.DType().Size() <= 2 || data.DType() == gpu.Float32 && width > 1e-30 && width < 1e30 {
		in.values = data.As(gpu.Float32)
	} else {
		// float32 may not hold the values themselves, but it holds their place in the window.
		in.offset, in.unit, low, high = low, width/255, 0, 255
		in.values = chain(data, as(gpu.Float64), func(a *gpu.Array) *gpu.Array { return a.Sub(in.offset) },
			func(a *gpu.Array) *gpu.Array { return a.Div(in.unit) }, as(gpu.Float32))
	}
	in.image = raw.Empty(data.Device(), gpu.Uint8, data.Len())
	k.quantise(in.image, in.values, float32(low), float32(255/(high-low)))
	return in, nil
}
