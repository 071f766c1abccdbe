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
