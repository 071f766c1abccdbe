package levelset

import (
	"math"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
)

// kernels is the work on one brick, or on a whole volume. The methods are named after the kernels of
// cuda/levelset_start.cu and levelset.cu, which say what each computes.
type kernels interface {
	boxMean(out, image *gpu.Array)
	seeds(codes *gpu.Array, seed uint64)
	lookUp(in *gpu.Array, table *[256]uint8) *gpu.Array
	totals(values, codes *gpu.Array, coarse float64) totals

	// begin sets the tally and wakes every tile. The methods below need it, and then free.
	begin(t tally)
	schedule()
	step(out, phi, shape, image, mask *gpu.Array)
	// distances rebuilds phi in place, but for values smaller than keep that are nearly distances.
	// In every tile that is not woken next, it leaves spare equal to phi.
	distances(phi, spare *gpu.Array, keep float32)
	read() tally
	free()
}

func kernelsFor(d *gpu.Device, m model) kernels {
	if s := raw.Stream(d); s != nil {
		return &cudaKernels{model: m, device: d, s: s}
	}
	return &cpuKernels{model: m}
}

func like(a *gpu.Array) *gpu.Array { return raw.Empty(a.Device(), a.DType(), a.Shape()...) }

// totals are the number of voxels with each code, and the sum of their values.
type totals struct {
	counts [maxClasses]int
	sums   [maxClasses]float64
}

func (t *totals) add(other *totals) {
	for q := range t.counts {
		t.counts[q] += other.counts[q]
		t.sums[q] += other.sums[q]
	}
}

// mean returns the mean of a code, or of everything if no voxel has that code.
func (t *totals) mean(code int) float64 {
	if t.counts[code] > 0 {
		return t.sums[code] / float64(t.counts[code])
	}
	sum, count := 0.0, 0
	for q := range t.counts {
		sum, count = sum+t.sums[q], count+t.counts[q]
	}
	return sum / float64(count)
}

// A history is the number of voxels whose class changed in each of the last steps, the latest first.
type history [quietIterations]int

// A tally follows the classes. One that has only means keeps them through a step, and then holds what the step changed.
type tally struct {
	totals
	means   [maxClasses]float32
	changed history
}

func newTally(t totals) tally {
	first := tally{totals: t}
	for q := range first.means {
		first.means[q] = float32(t.mean(q))
	}
	return first
}

// turn begins a step. It leaves an empty class its last mean.
func (t *tally) turn() {
	copy(t.changed[1:], t.changed[:])
	t.changed[0] = 0
	for q, count := range t.counts {
		if count > 0 {
			t.means[q] = float32(t.mean(q))
		}
	}
}

// An evolution is fields on their way, all on a device.
type evolution struct {
	model
	k           kernels
	image, mask *gpu.Array // not its own; the mask may be nil
	phi, spare  *gpu.Array // float32 (field, plane, row, column)
	watch       *stopwatch
}

// evolve returns an evolution that writes to phi, and frees it.
func evolve(m model, phi, image, mask *gpu.Array, t tally, watch *stopwatch) *evolution {
	e := &evolution{model: m, k: kernelsFor(phi.Device(), m), image: image, mask: mask, phi: phi, spare: like(phi), watch: watch}
	e.k.begin(t)
	return e
}

// firstFields returns fields of ±1, for [evolution.settle].
func firstFields(m model, codes *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	bits := s.Keep(codes.Device().FromSlice([]uint8{1, 2, 4, 8}[:m.fieldCount], m.fieldCount, 1, 1, 1))
	set := s.Keep(s.Keep(s.Keep(codes.BitwiseAnd(bits)).NotEqual(0)).As(gpu.Float32))
	return s.Keep(set.Mul(2)).Sub(1).Compute()
}

// codesOf returns the code of each voxel of some fields.
func codesOf(phi *gpu.Array) *gpu.Array {
	var s raw.Scope
	defer s.Free()
	codes := s.Keep(phi.Device().Zeros(gpu.Int32))
	for f := range phi.Shape()[0] {
		codes = s.Keep(codes.Add(s.Keep(s.Keep(s.Keep(phi.Index(0, f)).Greater(0)).Mul(1 << f))))
	}
	return codes.As(gpu.Uint8).Compute()
}

func (e *evolution) free() {
	e.k.free()
	e.phi.Free()
	e.spare.Free()
}

// fields returns the fields as an array of the caller's own.
func (e *evolution) fields() *gpu.Array { return e.phi.As(gpu.Float32) }

// settle makes the first fields distances.
func (e *evolution) settle() {
	e.k.schedule()
	e.k.distances(e.phi, e.spare, 0)
}

func (e *evolution) iterate() {
	e.k.schedule()
	shape := e.phi
	if e.scheme == Cubic {
		shape = e.coefficients()
		defer shape.Free()
		e.watch.lap(coefficientStage)
	}
	e.k.step(e.spare, e.phi, shape, e.image, e.mask)
	e.watch.lap(stepStage)
	e.phi, e.spare = e.spare, e.phi
	e.k.distances(e.phi, e.spare, keptSize)
	e.watch.lap(distanceStage)
}

// splineRadius is where the filter that turns samples into cubic B-spline coefficients is cut off. The exact one never
// ends; this one errs by 4e-4 of a voxel, far below the ripple of the distances, and stays local.
const splineRadius = 8

var splineWeights = func() (weights []float64) {
	z := math.Sqrt(3) - 2
	sum := (1 + z - 2*math.Pow(z, splineRadius+1)) / (1 - z)
	for k := -splineRadius; k <= splineRadius; k++ {
		weights = append(weights, math.Pow(z, math.Abs(float64(k)))/sum)
	}
	return weights
}()

func (e *evolution) coefficients() *gpu.Array {
	return ndimage.Separable(e.phi, ndimage.Mirror, nil, splineWeights, splineWeights, splineWeights)
}
