package files_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/files"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleConvert() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	in, out := filepath.Join(folder, "ramp.npy"), filepath.Join(folder, "ramp.nrrd")
	_ = volume.Write(in, volume.New(gpu.Arange(gpu.Int16, 24).Reshape(2, 3, 4)))
	_, _ = files.Convert(context.Background(), in, out)
	description, _ := files.Describe(context.Background(), out)
	fmt.Println(strings.Contains(description.String(), "int16"))
	// Output: true
}

func ExampleWriteMAT() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "results.mat")
	_ = files.WriteMAT(path, map[string]any{"image": gpu.Zeros(gpu.Float32, 4, 5), "speed": 1540})
	fmt.Println(volume.List(path))
	// Output: [image speed] <nil>
}

func ExampleVariables() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "scan.mat")
	_ = files.WriteMAT(path, map[string]any{"param": map[string]any{"fs": 4e7}})
	fmt.Println(files.Variables(path))
	// Output: [param: struct 1x1 param.fs: double 1x1] <nil>
}

func ExampleNumber() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "scan.mat")
	_ = files.WriteMAT(path, map[string]any{"param": map[string]any{"fs": 4e7}})
	fmt.Println(files.Number(path, "param.fs"))
	// Output: 4e+07 <nil>
}

func ExampleNumbers() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "scan.mat")
	_ = files.WriteMAT(path, map[string]any{"angles": []float64{-5, 0, 5}})
	fmt.Println(files.Numbers(path, "angles"))
	// Output: [-5 0 5] <nil>
}

func ExampleText() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "scan.mat")
	_ = files.WriteMAT(path, map[string]any{"probes": []string{"L7-4", "P4-2"}})
	fmt.Println(files.Text(path, "probes{2}"))
	// Output: P4-2 <nil>
}
