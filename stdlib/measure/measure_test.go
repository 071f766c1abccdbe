package measure_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/measure"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/table"
	"github.com/gopherscope/gopherscope/stdlib/volume"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// The oracle takes the files of labels, an image and a reference, three at a time.
const oracle = `
import json, sys
import numpy as np, SimpleITK as sitk
from scipy import ndimage as ni

def columns(paths):
    labels, image, reference = (sitk.ReadImage(path) for path in paths)
    reference = sitk.Resample(reference, labels, interpolator=sitk.sitkNearestNeighbor)
    a, x, b = (sitk.GetArrayFromImage(v) for v in (labels, image, reference))
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.ComputeFeretDiameterOn()
    shapes.Execute(labels)
    rows = []
    for k in shapes.GetLabels():
        n, box = a.ndim, shapes.GetBoundingBox(k)
        row = {"label": k, "voxels": shapes.GetNumberOfPixels(k), "volume" if n == 3 else "area": shapes.GetPhysicalSize(k),
               "surface": shapes.GetPerimeter(k), "diameter": shapes.GetFeretDiameter(k)}
        row |= zip(("minor", "middle", "major") if n == 3 else ("minor", "major"), 2 * np.sqrt((n + 2) * np.array(shapes.GetPrincipalMoments(k))))
        major = np.array(shapes.GetPrincipalAxes(k)[-n:])
        major *= np.sign(major[abs(major).argmax()])
        for i, c in enumerate("xyz"[:n]):
            row |= {"centre_" + c: shapes.GetCentroid(k)[i], "major_" + c: major[i], "first_" + c: box[i], "last_" + c: box[i] + box[n + i] - 1}
        for name, f in dict(mean=ni.mean, std=ni.standard_deviation, min=ni.minimum, median=ni.median, max=ni.maximum).items():
            row[name] = f(x.astype(float), a, k)
        overlap, hausdorff = sitk.LabelOverlapMeasuresImageFilter(), sitk.HausdorffDistanceImageFilter()
        overlap.Execute(labels == k, reference == k)
        hausdorff.Execute(labels == k, reference == k)
        p, q = (m & ~ni.binary_erosion(m) for m in (a == k, b == k))
        d = np.concatenate([ni.distance_transform_edt(~u, labels.GetSpacing()[::-1])[v] for u, v in ((p, q), (q, p))])
        rows.append(row | dict(dice=overlap.GetDiceCoefficient(), hausdorff_solid=hausdorff.GetHausdorffDistance(),
                               hausdorff=d.max(), hausdorff95=np.percentile(d, 95), mean_distance=d.mean()))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}

json.dump([columns(sys.argv[i:i + 3]) for i in range(1, len(sys.argv), 3)], sys.stdout)
`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func agreeWithTheOracle(t *testing.T, paths []string, devices ...*gpu.Device) {
	const tolerance = 1e-6 // SimpleITK's distances and NIfTI's geometry are float32
	python := exec.Command(testenv.Tool(t, "python"), append([]string{"-c", oracle}, paths...)...)
	python.Stderr = t.Output()
	var answers []map[string][]float64
	if err := json.Unmarshal(must(python.Output()), &answers); err != nil || 3*len(answers) != len(paths) {
		t.Fatalf("%d answers: %v", len(answers), err)
	}
	for i, want := range answers {
		for _, d := range devices {
			read := func(k int) *volume.Volume {
				v := must(volume.Read(paths[3*i+k]))
				return v.WithData(v.Data.To(d))
			}
			got := must(measure.Labels(t.Context(), read(0), measure.Options{Image: read(1), Reference: read(2)}))
			for name, values := range want {
				devicetest.Close(t, fmt.Sprint(name, " of ", paths[3*i], " on ", d), gpu.CPU().FromSlice(must(got.Floats(name))), []int{len(values)}, values, tolerance)
			}
		}
	}
}

func TestAgainstSimpleITKAndSciPy(t *testing.T) {
	var paths []string
	for seed, shape := range [][]int{{9, 14, 17}, {31, 23}} {
		noise := func(seed int) *gpu.Array {
			a := ndimage.Gaussian(gpu.CPU().Normal(gpu.Float64, seed, shape...), 1.5)
			return a.Sub(a.Mean()).Div(a.Std())
		}
		labelled := func(field *gpu.Array) *volume.Volume {
			v := volume.New(gpu.CPU().FromSlice([]uint16{3, 0, 1, 300}).Take(0, field.Add(2).Clamp(0, 3).As(gpu.Int32)))
			v.Spacing, v.Origin = []float64{2.5, 0.7, 1.1}[3-len(shape):], [3]float64{10, -20}
			v.Direction[len(shape)-1], v.Direction[len(shape)-2] = [3]float64{0.6, 0.8}, [3]float64{-0.8, 0.6}
			return v
		}
		labels := labelled(noise(seed))
		reference := labelled(noise(seed).Add(noise(seed+5).Div(3))).Resize(ndimage.Nearest, []int{13, 37, 29}[3-len(shape):]...).Flip(0)
		for k, v := range []*volume.Volume{labels, labels.WithData(noise(seed + 9).Mul(100).As(gpu.Int16)), reference} {
			paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(seed, k, ".mha")))
			if err := volume.Write(paths[len(paths)-1], v); err != nil {
				t.Fatal(err)
			}
		}
	}
	agreeWithTheOracle(t, paths, gpu.CPU(), devicetest.CUDA(t))
}

func TestARealLesionAgainstSimpleITKAndSciPy(t *testing.T) {
	labels, moved := testenv.Data(t, "volumes/breast_mr_label.nrrd"), filepath.Join(t.TempDir(), "moved.nrrd")
	v := must(volume.Read(labels))
	if err := volume.Write(moved, v.WithData(v.Data.Roll(1, 2))); err != nil {
		t.Fatal(err)
	}
	agreeWithTheOracle(t, []string{labels, testenv.Data(t, "volumes/breast_mr.nrrd"), moved}, gpu.CPU())
}

func TestABallHasItsClosedForms(t *testing.T) {
	const r = 20.0
	at := func(n int, step float64, shape ...int) *gpu.Array {
		return gpu.Arange(gpu.Float64, n).Mul(step).Sub(22.2).Reshape(shape...)
	}
	v := volume.New(at(23, 2, -1, 1, 1).Hypot(at(45, 1, -1, 1)).Hypot(at(60, 0.75, -1)).Less(r))
	v.Spacing = []float64{2, 1, 0.75}
	got := must(measure.Labels(t.Context(), v))
	for name, want := range map[string]float64{"volume": 4 * math.Pi * r * r * r / 3, "surface": 4 * math.Pi * r * r, "diameter": 2 * r, "major": 2 * r, "minor": 2 * r, "centre_z": 22.2} {
		if have := must(got.Floats(name))[0]; math.Abs(have/want-1) > 0.01 {
			t.Errorf("%s is %g, want %g", name, have, want)
		}
	}
}

func TestWhatIsMissing(t *testing.T) {
	row := func(values ...float64) *gpu.Array { return gpu.FromSlice(values, 1, len(values)) }
	expect := func(got *table.Table, name, want string) {
		t.Helper()
		if have := fmt.Sprint(must(got.Floats(name))); have != want {
			t.Errorf("%s is %s, want %s", name, have, want)
		}
	}
	got := must(measure.Labels(t.Context(), row(1, 1, 2, 0), measure.Options{Image: row(4, math.NaN(), math.NaN(), 9), Reference: row(1, 0, 0, 3)}))
	for name, want := range map[string]string{
		"label": "[1 2 3]", "volume": "[2 1 0]", "mean": "[4 NaN NaN]", "hausdorff": "[1 +Inf +Inf]", "reference_volume": "[1 0 1]", "diameter": "[1 0 NaN]",
	} {
		expect(got, name, want)
	}
	expect(must(measure.Labels(t.Context(), row(1, 1, 0), measure.Options{Reference: row(0, 255, 255)})), "dice", "[0.5]")
	if empty := must(measure.Labels(t.Context(), row(0, 0), measure.Options{Image: row(1, 2), Reference: row(0, 0)})); empty.Len() != 0 || !slices.Contains(empty.Names(), "dice") {
		t.Errorf("no labels gave %v", empty)
	}
}

func TestRefusals(t *testing.T) {
	ones := gpu.Full(gpu.Float32, 1, 2, 3)
	near, far := volume.New(ones), volume.New(ones)
	near.Origin[0], far.Origin[0] = 1, 100
	for cause, c := range map[string][2]any{
		"fractions": {ones.Div(2)}, "have -1": {ones.Neg()}, "have NaN": {ones.Neg().Sqrt()}, "two or three axes": {ones.Reshape(-1)},
		"take one with Index": {ones.Reshape(2, 1, 1, 3)}, "does not say where": {ones, ones.Slice(1, 0, 2)}, "do not overlap": {near, far},
		"move one with To": {ones.To(gpu.CPU()), ones.To(devicetest.CUDA(t))},
	} {
		if _, err := measure.Labels(t.Context(), c[0], measure.Options{Reference: c[1]}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error about %q, have %v", cause, err)
		}
	}
}
