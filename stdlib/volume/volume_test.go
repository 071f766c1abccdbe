package volume_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

// float32Error bounds, in mm, what NIfTI-1's float32 fields lose of positions within a metre of the origin.
const float32Error = 2e-4

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %v, want one line with %q", err, words)
	}
}

// random returns a volume with random values, and axes that are oblique, sheared and of either handedness.
func random(rng *rand.Rand, t gpu.DType, shape ...int) *volume.Volume {
	values := gpu.Zeros(gpu.Float64, shape...).Float64s()
	for i := range values {
		values[i] = float64(rng.IntN(120))
	}
	v := volume.New(gpu.FromSlice(values, shape...).As(t))
	vector := func() [3]float64 { return [3]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()} }
	v.Origin, v.Frame, v.FileUnit = dense.Scale(vector(), 100), "scanner", "mm"
	for axis := max(0, len(shape)-3); axis < len(shape); axis++ {
		v.Spacing[axis], v.Direction[axis] = 0.1+3*rng.Float64(), dense.Unit(vector())
	}
	return v
}

func sameValues(t *testing.T, name string, got, want *gpu.Array) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) || !reflect.DeepEqual(got.ToSlice(), want.ToSlice()) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

// samePlace compares the positions of the first voxel and of the last along each axis.
func samePlace(t *testing.T, name string, got, want *volume.Volume) {
	t.Helper()
	for axis, n := range append(want.Data.Shape(), 0) {
		index := make([]float64, len(want.Spacing)+1)
		index[axis] = float64(n)
		index = index[:len(want.Spacing)]
		if p, q := got.Position(index...), want.Position(index...); !(dense.Length(dense.Add(p, -1, q)) < float32Error) {
			t.Errorf("%s: voxel %v is at %v, want %v", name, index, p, q)
		}
	}
}

func TestFilesKeepValuesAndGeometry(t *testing.T) {
	rng, dir := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	for _, ext := range []string{".nii", ".nii.gz", ".hdr", ".img.gz", ".nrrd", ".nhdr", ".mha", ".mhd", ".npy", ".tif"} {
		for _, dtype := range dense.Types {
			for _, shape := range [][]int{{3, 5, 7}, {1, 1, 1}, {2, 3, 4, 3}, {5, 4}, {9}} {
				name, path := fmt.Sprint(ext, " ", dtype, shape), filepath.Join(dir, "a b"+ext)
				v := random(rng, dtype, shape...)
				err := volume.Write(path, v)
				meta := ext == ".mha" || ext == ".mhd"
				if dense.IsComplex(dtype) && (meta || ext == ".nrrd" || ext == ".nhdr") {
					wantError(t, err, "cannot hold complex")
					continue
				}
				must(t, err)
				back, err := volume.Read(path)
				must(t, err)
				sameValues(t, name, back.Data, v.Data)
				if ext != ".npy" && ext != ".tif" {
					samePlace(t, name, back, v)
				}
				for axis, want := range v.Spacing {
					if got := back.Spacing[axis]; ext != ".npy" && math.Abs(got-want) > 1e-6*want {
						t.Errorf("%s: spacing %v, want %v", name, back.Spacing, v.Spacing)
					}
				}
			}
		}
	}
}

func TestSlabsMakeUpTheVolume(t *testing.T) {
	v := random(rand.New(rand.NewPCG(2, 2)), gpu.Int16, 11, 5, 3)
	for _, ext := range []string{".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".npy", ".tif", ".raw"} {
		path := filepath.Join(t.TempDir(), "v"+ext)
		w, err := volume.Create(path, gpu.Int16, v.Data.Shape(), v.Geometry)
		must(t, err)
		planes := func(lo, hi int) *gpu.Array {
			return gpu.FromSlice(v.Data.ToSlice().([]int16)[15*lo:15*hi], hi-lo, 5, 3)
		}
		must(t, w.Append(planes(0, 4)))
		wantError(t, w.Append(planes(0, 8)), "does not fit after 4 planes")
		wantError(t, w.Append(planes(4, 5).As(gpu.Uint16)), "does not fit")
		wantError(t, w.Commit(), "only 4 of its 11 planes")
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s exists before Commit", ext)
		}
		must(t, w.Append(planes(4, 11)))
		must(t, w.Commit())
		must(t, w.Close())

		var options volume.Options
		if ext == ".raw" {
			options = volume.Options{Shape: []int{11, 5, 3}, Type: gpu.Int16}
		}
		r, err := volume.Open(path, options)
		must(t, err)
		for _, span := range [][2]int{{0, 3}, {3, 4}, {7, 11}, {2, 9}, {5, 5}} {
			slab, err := r.Slab(span[0], span[1])
			must(t, err)
			sameValues(t, fmt.Sprint(ext, span), slab.Data, planes(span[0], span[1]))
			if want := r.Position(float64(span[0]), 0, 0); slab.Origin != want {
				t.Errorf("%s %v: origin %v, want %v", ext, span, slab.Origin, want)
			}
		}
		_, err = r.Slab(9, 12)
		wantError(t, err, "outside its first axis")
		must(t, r.Close())
	}
}

func TestVoxelVolumeAllowsForShear(t *testing.T) {
	v := volume.New(gpu.Zeros(gpu.Uint8, 2, 2, 2))
	v.Spacing = []float64{5, 2, 3}
	v.Direction[0] = [3]float64{0, 0.6, 0.8}
	if got := v.VoxelVolume(); math.Abs(got-24) > 1e-12 {
		t.Errorf("got %v, want 5 x 0.8 x 2 x 3", got)
	}
}

func TestWithDataFollowsTheAxesInSpace(t *testing.T) {
	v := random(rand.New(rand.NewPCG(3, 3)), gpu.Uint8, 2, 3, 4, 5)
	labels := v.WithData(gpu.Zeros(gpu.Uint8, 3, 4, 5))
	vectors := labels.WithData(gpu.Zeros(gpu.Float32, 3, 4, 5, 3))
	if want := v.Position(1, 2, 3, 4); labels.Position(2, 3, 4) != want || vectors.Position(2, 3, 4, 1) != want {
		t.Errorf("got %v and %v, want the axes of %v", labels.Geometry, vectors.Geometry, v.Geometry)
	}
	if v.WithData(v.Data).Spacing[1] = -1; v.Spacing[1] == -1 {
		t.Error("the copy shares its spacing")
	}
	wantError(t, gpu.Try(func() { v.WithData(gpu.Zeros(gpu.Uint8, 7)) }), "does not fit the geometry")
}

func TestBadFilesGiveOneLine(t *testing.T) {
	dir := t.TempDir()
	_, err := volume.Read(filepath.Join(dir, "none.nii"))
	wantError(t, err, "cannot read "+dir+"/none.nii: no such file")
	v := random(rand.New(rand.NewPCG(4, 4)), gpu.Float32, 6, 7, 8)
	for _, ext := range []string{".nii", ".nii.gz", ".nrrd", ".mha", ".npy", ".tif"} {
		path := filepath.Join(dir, "v"+ext)
		must(t, volume.Write(path, v))
		whole, err := os.ReadFile(path)
		must(t, err)
		for _, n := range []int{len(whole) - 1, len(whole) / 2, 30} {
			must(t, os.WriteFile(path, whole[:n], 0o600))
			_, err = volume.Read(path)
			wantError(t, err, "cannot read "+path+": the file is cut off")
		}
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v.nii")
	v := volume.New(gpu.FromSlice([]uint8{1, 2, 3}))
	must(t, volume.Write(path, v))
	v.Spacing[0] = 0
	wantError(t, volume.Write(path, v), "spacing above 0")
	wantError(t, volume.Write(path+".txt", v), "its name must end in")
	wantError(t, volume.Write(path, nil), "no data")
	back, err := volume.Read(path)
	must(t, err)
	sameValues(t, path, back.Data, v.Data)
}

func TestOtherFormatsMeetANIfTIFileWhoseFormsDiffer(t *testing.T) {
	dir, v := t.TempDir(), oblique(gpu.CPU(), 0.3, 8, 12, 10)
	reread := func(name string, v *volume.Volume) *volume.Volume {
		must(t, volume.Write(filepath.Join(dir, name), v))
		back, err := volume.Read(filepath.Join(dir, name))
		must(t, err)
		return back
	}
	shift := [3]float64{3, -4, 5}
	v.Frame, v.FileDetails = "aligned", dense.Details{Qform: 1, Sform: 2, ToQform: dense.Affine{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, shift}}
	scan := reread("scan.nii", v)
	for _, name := range []string{"mask.nrrd", "mask.mha"} {
		mask := reread(name, scan)
		if apart := dense.Length(dense.Add(dense.Add(mask.Origin, -1, v.Origin), -1, shift)); apart > float32Error {
			t.Errorf("%s lies %v mm from the qform", name, apart)
		}
		sameValues(t, name+" aligned", mask.AlignTo(scan).Data, v.Data)
		sameValues(t, name+" resampled", mask.ResampleOnto(scan, ndimage.Nearest).Data, v.Data)
	}
	slice := reread("slice.nii", scan.Index(0, 5))
	if head, _ := os.ReadFile(filepath.Join(dir, "slice.nii")); head[40] != 3 {
		t.Errorf("a slice is written with %d axes, and ITK needs 3 to place it", head[40])
	}
	samePlace(t, "slice", slice, scan.Index(0, 5))
}
