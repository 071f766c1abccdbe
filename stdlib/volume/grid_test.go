package volume_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// ramp is linear in the world, so a voxel's value tells whether it lies in its place, even after interpolation.
func ramp(p [3]float64) float64 { return p[0] + math.Sqrt2*p[1] - math.Pi*p[2] }

func eachVoxel(v *volume.Volume, visit func(i int, p [3]float64)) {
	shape := v.Data.Shape()
	for i := range v.Data.Len() {
		index, rest := make([]float64, len(shape)), i
		for axis, n := range slices.Backward(shape) {
			index[axis], rest = float64(rest%n), rest/n
		}
		visit(i, v.Position(index...))
	}
}

// oblique returns a volume of the ramp, turned by an angle round z.
func oblique(d *gpu.Device, angle float64, shape ...int) *volume.Volume {
	sin, cos := math.Sincos(angle)
	v := volume.New(d.Zeros(gpu.Float64, shape...))
	v.Spacing, v.Origin, v.Frame = []float64{2.5, 0.7, 1.1}, [3]float64{-20, 30, 7}, "scanner"
	v.Direction = [][3]float64{{0, 0, 1}, {-sin, cos, 0}, {cos, sin, 0}}
	values := make([]float64, v.Data.Len())
	eachVoxel(v, func(i int, p [3]float64) { values[i] = ramp(p) })
	return v.WithData(d.FromSlice(values, shape...))
}

func inPlace(t *testing.T, name string, v *volume.Volume) {
	t.Helper()
	want := make([]float64, v.Data.Len())
	eachVoxel(v, func(i int, p [3]float64) { want[i] = ramp(p) })
	devicetest.Close(t, name, v.Data, nil, want, 1e-7) // ResampleOnto nudges its positions by 1e-9
}

func TestVoxelsKeepTheirPlaces(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		v := oblique(d, 0.3, 8, 12, 10)
		series := v.WithData(gpu.Stack(0, v.Data, v.Data))
		vectors := v.WithData(gpu.Stack(3, v.Data, v.Data, v.Data))
		inner := oblique(d, 0.5, 3, 4, 4)
		inner.Origin = v.Position(2.3, 3.4, 2.2)
		low, high := []int{1, -9, 3}, []int{7, 11, -2}
		for name, got := range map[string]*volume.Volume{
			"Crop": v.Crop(low, high), "Crop of a series": series.Crop(low, high), "SliceStep": v.SliceStep(-2, -7, 12, 3),
			"Index": v.Index(1, -3), "Index twice": v.Index(0, 2).Index(0, 5), "Index of time": series.Index(0, 1),
			"Flip": v.Flip(-1), "Transpose": v.Transpose(), "Transpose of vectors": vectors.Transpose(3, 1, -4, 2),
			"Reorient": vectors.Reorient("air"), "Reorient a slice": v.Index(1, 3).Reorient("IRA"),
			"Resize": v.Resize(ndimage.Linear, 4, 5, 7), "Resize vectors": vectors.Transpose(0, 3, 1, 2).Resize(ndimage.Linear, 3, 6, 10),
			"ResampleOnto": v.ResampleOnto(inner, ndimage.Linear), "ResampleOnto of a series": series.ResampleOnto(inner.Reorient("SRA"), ndimage.Linear),
			"ResampleOnto a slice": vectors.ResampleOnto(inner.Index(2, 1), ndimage.Linear),
		} {
			inPlace(t, name, got)
		}
		size := func(v *volume.Volume) float64 { return v.VoxelVolume() * float64(v.Data.Len()) }
		if got := size(v.Resize(ndimage.Nearest, 16, 24, 20)); math.Abs(got/size(v)-1) > 1e-12 || math.Abs(v.Index(1, 0).VoxelVolume()-v.VoxelVolume()) > 1e-12 {
			t.Errorf("resized, %v mm³ became %v; or a slice lost its thickness", size(v), got)
		}
		devicetest.Panics(t, func() { v.WithData(ndimage.Resize(v.Data, ndimage.Nearest, 16, 24, 20)) }, "[16 24 20]", "Resize")
		devicetest.Panics(t, func() { v.WithData(v.Data.Transpose()) }, "[10 12 8]")
		devicetest.Panics(t, func() { v.Reorient("LRS") }, `"LRS"`)
		devicetest.Panics(t, func() { v.Reorient("LP") }, `"LP"`)
		devicetest.Panics(t, func() { v.Crop([]int{-20, 0, 0}, high) }, "-20")
		devicetest.Panics(t, func() { v.Crop(low[1:], high) }, "3 indices")
		devicetest.Panics(t, func() { v.Resize(ndimage.Linear, 4, 0, 4) }, "[4 0 4]")
		inner.Origin[2] = 1000
		devicetest.Panics(t, func() { v.ResampleOnto(inner, ndimage.Linear) }, "do not overlap")
	})
}

func TestAlignToUndoesAnyFlipsAndSwaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		v := oblique(gpu.CPU(), 6*random.Float64(), []int{1, 9, 9, 40}[random.IntN(4)], 9, []int{9, 31}[random.IntN(2)])
		turned := v.Transpose(random.Perm(3)...)
		for range random.IntN(4) {
			turned = turned.Flip(random.IntN(3))
		}
		turned.Origin[0] += 1e-3 // as a file may round it
		o := volume.StreamOptions{Budget: 80 << 10, Device: gpu.CPU()}
		stream, other := ok(volume.NewStream(v, o)), ok(volume.NewStream(turned, o))
		beside := ok(stream.MapBricks(t.Context(), 0, func(b volume.Brick) *gpu.Array { return b.With[0] }, other))
		for _, got := range []*volume.Volume{turned.AlignTo(v), ok(ok(other.AlignTo(t.Context(), v)).Load(t.Context())), ok(beside.Load(t.Context()))} {
			devicetest.Close(t, fmt.Sprint(turned.Orientation(), " onto ", v.Orientation()), got.Data, v.Data.Shape(), v.Data.Float64s(), 0)
			inPlace(t, "aligned", got)
		}
	}
}

func TestOtherGridsAreRefused(t *testing.T) {
	v := oblique(gpu.CPU(), 0.3, 8, 9, 10)
	shifted, stretched, sized := v.WithData(v.Data), v.WithData(v.Data), volume.New(v.Data)
	shifted.Origin[1] += 0.35
	stretched.Spacing[0] *= 1.05
	sized.Spacing[0] = 2
	for _, other := range []*volume.Volume{shifted, stretched, sized, oblique(gpu.CPU(), 0.35, 8, 9, 10), v.Slice(0, 0, 7), volume.New(v.Data.Transpose())} {
		devicetest.Panics(t, func() { other.AlignTo(v) }, "grids differ", "ResampleOnto")
		_, err := volume.Map(t.Context(), func(a, b float64) float64 { return a + b },
			ok(volume.NewStream(v, volume.StreamOptions{})), ok(volume.NewStream(other, volume.StreamOptions{})))
		wantError(t, err, "grids differ")
	}
	devicetest.Panics(t, func() { v.Index(0, 1).AlignTo(v.Index(0, 2)) }, "grids differ")
	bare := volume.New(v.Data)
	devicetest.Close(t, "turned from no place", bare.Flip(1).AlignTo(bare).Data, nil, v.Data.Float64s(), 0)
	devicetest.Close(t, "onto a turn of it", bare.AlignTo(bare.Flip(1)).Data, nil, v.Data.Flip(1).Float64s(), 0)
	inPlace(t, "with no place", volume.New(v.Data).AlignTo(v))
	devicetest.Close(t, "a slice", v.Index(0, 3).Flip(0).AlignTo(v.Slice(0, 3, 4)).Data, []int{1, 9, 10}, v.Data.Index(0, 3).Float64s(), 0)
}

func TestReorientAndResampleOntoMatchSimpleITK(t *testing.T) {
	dir := t.TempDir()
	v, onto := oblique(gpu.CPU(), 0.3, 8, 12, 10), oblique(gpu.CPU(), -0.4, 11, 17, 13)
	v, onto.Spacing = v.WithData(gpu.CPU().Uniform(gpu.Float64, 1, 8, 12, 10)), []float64{1.9, 0.6, 0.9}
	onto.Origin = v.Position(-1, 0.3, -2)
	for name, w := range map[string]*volume.Volume{
		"in": v, "onto": onto, "PIR": v.Reorient("PIR"),
		"linear": v.ResampleOnto(onto, ndimage.Linear, volume.ResampleOptions{Outside: -5}), "nearest": v.ResampleOnto(onto, ndimage.Nearest),
	} {
		ok(0, volume.Write(filepath.Join(dir, name+".nrrd"), w))
	}
	python := exec.Command(testenv.Tool(t, "python"), "-c", `
import SimpleITK as sitk
from numpy.testing import assert_allclose
v, onto = sitk.ReadImage("in.nrrd"), sitk.ReadImage("onto.nrrd")
for name, want in (("PIR", sitk.DICOMOrient(v, "PIR")), ("nearest", sitk.Resample(v, onto, interpolator=sitk.sitkNearestNeighbor)),
                   ("linear", sitk.Resample(v, onto, defaultPixelValue=-5))):
    got = sitk.ReadImage(name + ".nrrd")
    for part in sitk.GetArrayFromImage, sitk.Image.GetOrigin, sitk.Image.GetSpacing, sitk.Image.GetDirection:
        assert_allclose(part(got), part(want), atol=1e-6, err_msg=name)`)
	python.Dir = dir
	if output, err := python.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
