package levelset

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/otsu"
	"github.com/gopherscope/gopherscope/internal/raw"
	"github.com/gopherscope/gopherscope/internal/simd"
	"github.com/gopherscope/gopherscope/internal/splitmix"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

const band = simd.Band

// kernels is one run on one device. The methods are named after the kernels of cuda/levelset_start.cu and levelset.cu,
// which say what each computes. It keeps the tally of the classes, and the list of tiles to work on.
type kernels interface {
	quantise(image, values *gpu.Array, low, scale float32)
	boxMean(out, image *gpu.Array)
	seeds(codes *gpu.Array, seed uint64)
	lookUp(in *gpu.Array, table *[256]uint8) *gpu.Array
	fields(phi, codes *gpu.Array)
	codes(codes, phi *gpu.Array)
	totals(values, codes *gpu.Array) totals

	// begin sets the tally and wakes every tile.
	begin(t totals)
	schedule()
	step(out, phi, shape, image *gpu.Array)
	// distances rebuilds phi in place. In every tile that is not woken next, it leaves spare equal to phi.
	distances(phi, spare *gpu.Array)
	changed() int
	free()
}

func kernelsFor(d *gpu.Device, m model) kernels {
	if s := raw.Stream(d); s != nil {
		return &cudaKernels{model: m, device: d, s: s}
	}
	return &cpuKernels{model: m}
}

// totals are the number of voxels with each code, and the sum of their values.
type totals struct {
	counts [maxClasses]int
	sums   [maxClasses]float64
}

// mean returns the mean of a code, or of everything if no voxel has that code.
func (t totals) mean(code int) float64 {
	if t.counts[code] > 0 {
		return t.sums[code] / float64(t.counts[code])
	}
	sum, count := 0.0, 0
	for q := range t.counts {
		sum, count = sum+t.sums[q], count+t.counts[q]
	}
	return sum / float64(count)
}

// An evolution is the fields on their way.
type evolution struct {
	model
	k          kernels
	image      *gpu.Array
	phi, spare *gpu.Array // float32 (field, plane, row, column)
	moving     float64    // the share of the voxels that changed class when that was last read
}

func (e *evolution) free() {
	e.phi.Free()
	e.spare.Free()
}

func start(k kernels, m model, image *gpu.Array, o Options) *evolution {
	var codes *gpu.Array
	switch {
	case o.Preset == Tuned:
		codes = thresholdCodes(k, m, image)
	case m.fieldCount == 1:
		codes = ellipsoidCodes(image.Device(), m)
	default:
		codes = seedCodes(k, m, image.Device(), o.Seed)
	}
	defer codes.Free()
	return startFrom(k, m, image, codes)
}

func startFrom(k kernels, m model, image, codes *gpu.Array) *evolution {
	field := func() *gpu.Array { return raw.Empty(image.Device(), gpu.Float32, m.fieldCount, m.n[0], m.n[1], m.n[2]) }
	e := &evolution{model: m, k: k, image: image, phi: field(), spare: field()}
	k.fields(e.phi, codes)
	k.begin(k.totals(image, codes))
	k.schedule()
	k.distances(e.phi, e.spare)
	return e
}

// thresholdCodes splits the locally averaged image by multi-Otsu.
func thresholdCodes(k kernels, m model, image *gpu.Array) *gpu.Array {
	smooth := raw.Empty(image.Device(), gpu.Uint8, image.Len())
	defer smooth.Free()
	k.boxMean(smooth, image)
	histogram := smooth.Histogram(256, 0, 256)
	defer histogram.Free()
	var table [256]uint8
	for class, first := range otsu.Cuts(histogram.Ints(), m.classes) {
		for level := first; level < len(table); level++ {
			table[level] = uint8(gray(class + 1))
		}
	}
	return k.lookUp(smooth, &table)
}

// ellipsoidCodes is the paper's start for one field: the ellipsoid that comes within 5 voxels of the faces.
func ellipsoidCodes(d *gpu.Device, m model) *gpu.Array {
	const offset = 5
	sum := d.Zeros(gpu.Float32)
	for axis, n := range m.n {
		centre, squares, shape := float64(n-1)/2, make([]float32, n), []int{1, 1, 1}
		radius := max(centre-offset, centre/2, 1)
		for i := range squares {
			squares[i] = float32(math.Pow((float64(i)-centre)/radius, 2))
		}
		shape[axis] = n
		term := d.FromSlice(squares, shape...)
		defer term.Free()
		defer sum.Free()
		sum = sum.Add(term)
	}
	defer sum.Free()
	return sum.Less(1)
}

func seedCodes(k kernels, m model, d *gpu.Device, seed int) *gpu.Array {
	codes := raw.Empty(d, gpu.Uint8, m.voxels())
	defer codes.Free()
	k.seeds(codes, splitmix.At(uint64(seed), 0))
	// A code that is no class has the top bit set, and is one without it.
	var table [256]uint8
	for q := range 1 << m.fieldCount {
		if table[q] = uint8(q); m.allowed>>q&1 == 0 {
			table[q] -= 1 << (m.fieldCount - 1)
		}
	}
	return k.lookUp(codes, &table)
}

// splineWeights turn samples into cubic B-spline coefficients. The exact filter never ends; cut off at a radius of 8 it
// errs by 4e-4 of a voxel, far below the ripple of the distances, and stays local.
var splineWeights = func() (weights []float64) {
	const radius = 8
	z := math.Sqrt(3) - 2
	sum := (1 + z - 2*math.Pow(z, radius+1)) / (1 - z)
	for k := -radius; k <= radius; k++ {
		weights = append(weights, math.Pow(z, math.Abs(float64(k)))/sum)
	}
	return weights
}()

func (e *evolution) coefficients() *gpu.Array {
	return ndimage.Separable(e.phi, ndimage.Mirror, nil, splineWeights, splineWeights, splineWeights)
}

func (e *evolution) iterate() {
	e.k.schedule()
	shape := e.phi
	if e.scheme == Cubic {
		shape = e.coefficients()
		defer shape.Free()
	}
	e.k.step(e.spare, e.phi, shape, e.image)
	e.phi, e.spare = e.spare, e.phi
	e.k.distances(e.phi, e.spare)
}
