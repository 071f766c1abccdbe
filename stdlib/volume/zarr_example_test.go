package volume_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleWriteZarr() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "cells.ome.zarr")
	cells := volume.New(gpu.Arange(gpu.Uint16, 4096).Reshape(16, 16, 16))
	_ = volume.WriteZarr(context.Background(), path, cells, volume.ZarrOptions{Chunks: []int{8, 8, 8}, Levels: 2})
	half, _ := volume.ReadWith(path, volume.Options{Variable: "1"})
	fmt.Println(half.Data.Shape(), half.Spacing)
	// Output: [8 8 8] [2 2 2]
}
