package ndimage_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/tools/devicetest"
	"github.com/gopherscope/gopherscope/tools/testenv"
)

// The oracle evaluates expressions in x, the image, and y, a second array that a case may have.
const oracle = `
import json, sys
import numpy as np
import skimage as ski
from scipy import ndimage as ni

def run(case):
    x, y = (np.reshape(case[k]["Values"], case[k]["Shape"]).astype(float) for k in "XY")
    out = eval(case["Code"], {"np": np, "ni": ni, "ski": ski, "x": x, "y": y})
    return {"Shape": out.shape, "Values": out.astype(float).ravel().tolist()}

json.dump([run(case) for case in json.load(sys.stdin)], sys.stdout)
`

type plain struct {
	Shape  []int
	Values []float64
}

type comparison struct {
	X, Y  plain
	Code  string
	keeps bool // the type, and so is exact
	ours  func(x, y *gpu.Array) *gpu.Array
}

func comparisons() (all []comparison) {
	random := func(seed int, shape ...int) *gpu.Array { return gpu.CPU().Uniform(gpu.Float64, seed, shape...) }
	for seed, shape := range [][]int{{1, 1}, {2, 3}, {31, 17}, {7, 257}, {1, 5, 4}, {5, 13, 33}, {160, 3, 53}} {
		x, rank := random(seed, shape...).Mul(100).Floor(), len(shape)
		add := func(code string, keeps bool, y *gpu.Array, ours func(x, y *gpu.Array) *gpu.Array) {
			all = append(all, comparison{plain{shape, x.Float64s()}, plain{y.Shape(), y.Float64s()}, code, keeps, ours})
		}
		filter := func(code string, ours func(x *gpu.Array) *gpu.Array) {
			add(code, false, random(0, 1), func(x, _ *gpu.Array) *gpu.Array { return ours(x) })
		}
		filter("ni.gaussian_filter(x, 2.3)", func(x *gpu.Array) *gpu.Array { return ndimage.Gaussian(x, 2.3) })
		filter("ni.gaussian_filter(x, [1, 0, 0.6][-x.ndim:])", func(x *gpu.Array) *gpu.Array { return ndimage.Gaussian(x, []float64{1, 0, 0.6}[3-rank:]...) })
		filter("ni.sobel(x, -2)", func(x *gpu.Array) *gpu.Array { return ndimage.Sobel(x, -2) })
		filter("ni.spline_filter(x, 3, mode='mirror')", ndimage.SplineCoefficients)
		filter("ni.correlate(x, np.prod(np.meshgrid(*[np.array([1, 4, 6, 4, 1]) / 16] * x.ndim), 0), mode='mirror')[(slice(None, None, 2),) * x.ndim]",
			func(x *gpu.Array) *gpu.Array { return ndimage.Pyramid(x, 2)[1] })
		for border, mode := range []string{"reflect", "mirror", "nearest", "wrap", "constant"} {
			code := fmt.Sprintf("ni.correlate1d(ni.correlate1d(x, y, 0, mode='%s'), y[:3], -1, mode='%[1]s')", mode)
			add(code, false, random(border, 8).Sub(0.4), func(x, y *gpu.Array) *gpu.Array {
				weights := make([][]float64, rank)
				weights[0], weights[rank-1] = y.Float64s(), y.Float64s()[:3]
				return ndimage.Separable(x, ndimage.Border(border), weights...)
			})
		}
		for i, size := range [][]int{{3, 3, 3}, {2, 4, 2}, {3, 7, 7}} {
			if x.Len() > 3000 || i > 0 && x.Len() < 100 { // SciPy misreads a footprint that is much longer than the array
				continue
			}
			mask := random(i, size[3-rank:]...).Greater(0.2 * float64(i))
			add("ni.median_filter(x, footprint=y)", true, mask, ndimage.Median)
			add("ni.grey_erosion(x, footprint=y)", true, mask, ndimage.Erode)
			add("ni.grey_dilation(x, footprint=y)", true, mask, ndimage.Dilate)
		}
		// Odd sizes from these keep every centre off the midpoint of two voxels, where Nearest may go either way.
		to := []int{5, 19, 11}[3-rank:]
		positions := random(seed, rank, 9, 29).Mul(1.2).Sub(0.1).Mul(gpu.CPU().FromSlice(shape, rank, 1, 1).Sub(1))
		for how, order := range []int{ndimage.Linear: 1, ndimage.Nearest: 0, ndimage.Cubic: 3} {
			how := ndimage.Interpolation(how)
			add(fmt.Sprintf("ni.map_coordinates(x, y, order=%d)", order), order == 0, positions,
				func(x, y *gpu.Array) *gpu.Array { return ndimage.Resample(x, how, y) })
			if order == 0 && strings.ContainsAny(fmt.Sprint(shape), "024") {
				continue
			}
			add(fmt.Sprintf("ni.zoom(x, y / x.shape, order=%d, mode='mirror', grid_mode=True)", order), order == 0, gpu.CPU().FromSlice(to),
				func(x, _ *gpu.Array) *gpu.Array { return ndimage.Resize(x, how, to...) })
		}
		for touching := range 3 {
			for _, density := range []float64{12, 35, 62, 100} {
				code := fmt.Sprintf("(lambda l: np.append(l, np.bincount(l.ravel())))(ni.label(x < y, ni.generate_binary_structure(x.ndim, %d))[0])", touching+1)
				add(code, false, gpu.CPU().Full(gpu.Float64, density, 1), func(x, y *gpu.Array) *gpu.Array {
					return labelsAndSizes(x.Less(y), ndimage.Connectivity(touching))
				})
			}
		}
	}
	return all
}

func TestAgainstSciPy(t *testing.T) {
	cases := slices.Concat(comparisons(), randomComparisons(), floodComparisons())
	input, err := json.Marshal(cases)
	if err != nil {
		t.Fatal(err)
	}
	python := exec.Command(testenv.Tool(t, "python"), "-c", oracle)
	python.Stdin, python.Stderr = bytes.NewReader(input), t.Output()
	output, err := python.Output()
	var answers []plain
	if err != nil || json.Unmarshal(output, &answers) != nil || len(answers) != len(cases) {
		t.Fatalf("SciPy gave %d answers to %d cases: %v", len(answers), len(cases), err)
	}
	// Values reach 100, and the spline's filter and Sobel's multiply their rounding by about 30.
	tolerances := map[gpu.DType]float64{gpu.Float32: 100 * 30 * 6e-8, gpu.Float64: 100 * 30 * 1e-15}
	devicetest.Each(t, func(t *testing.T, d *gpu.Device) {
		for i, c := range cases {
			for _, dtype := range []gpu.DType{[]gpu.DType{gpu.Uint8, gpu.Int16, gpu.Int32, gpu.Float32}[i%4], gpu.Float64} {
				got, name := c.ours(d.FromSlice(c.X.Values, c.X.Shape...).As(dtype), d.FromSlice(c.Y.Values, c.Y.Shape...)), fmt.Sprint(c.Code, c.X.Shape, dtype)
				tolerance := tolerances[got.DType()]
				if c.keeps {
					if tolerance = 0; got.DType() != dtype {
						t.Errorf("%s gave %v", name, got.DType())
					}
				}
				devicetest.Close(t, name, got, answers[i].Shape, answers[i].Values, tolerance)
			}
		}
	})
}
