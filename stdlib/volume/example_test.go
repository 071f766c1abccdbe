package volume_test

import (
	"fmt"
	"os"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleNew() {
	v := volume.New(gpu.Zeros(gpu.Int16, 30, 64, 64))
	v.Spacing = []float64{2.5, 0.5, 0.5}
	fmt.Println(v.Position(2, 0, 10), v.VoxelVolume())
	// Output: [5 0 5] 0.625
}

func ExampleVolume_WithData() {
	ct := volume.New(gpu.FromSlice([]int16{-1000, 40, 700}, 1, 1, 3))
	ct.Spacing[0] = 5
	scaled := ct.WithData(ct.Data.As(gpu.Float32))
	fmt.Println(scaled.Data.DType(), scaled.Spacing)
	// Output: float32 [5 1 1]
}

func ExampleRead() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	v := volume.New(gpu.FromSlice([]int16{1, 2, 3, 4, 5, 6}, 1, 2, 3))
	v.Spacing = []float64{2, 0.7, 0.7}
	if err := volume.Write(dir+"/scan.nii.gz", v); err != nil {
		panic(err)
	}
	back, err := volume.Read(dir + "/scan.nii.gz")
	fmt.Println(back.Data.Shape(), back.Spacing, back.Data.Sum().Item(), err)
	// Output: [1 2 3] [2 0.7 0.7] 21 <nil>
}

func ExampleReadWith() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	if err := os.WriteFile(dir+"/scan.raw", []byte{0, 1, 0, 2, 1, 0, 1, 1}, 0o600); err != nil {
		panic(err)
	}
	v, err := volume.ReadWith(dir+"/scan.raw", volume.Options{Shape: []int{2, 2}, Type: gpu.Uint16, BigEndian: true})
	fmt.Println(v.Data.ToSlice(), err)
	// Output: [1 2 256 257] <nil>
}

func ExampleCreate() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	w, err := volume.Create(dir+"/large.nrrd", gpu.Uint8, []int{3, 1, 2}, volume.Geometry{})
	if err != nil {
		panic(err)
	}
	defer w.Close()
	for plane := uint8(0); plane < 3; plane++ {
		if err := w.Append(gpu.FromSlice([]uint8{plane, 10 * plane}, 1, 1, 2)); err != nil {
			panic(err)
		}
	}
	if err := w.Commit(); err != nil {
		panic(err)
	}

	r, err := volume.Open(dir+"/large.nrrd", volume.Options{})
	if err != nil {
		panic(err)
	}
	defer r.Close()
	slab, err := r.Slab(1, 3)
	fmt.Println(r.Shape(), slab.Data.ToSlice(), slab.Origin, err)
	// Output: [3 1 2] [1 10 2 20] [0 0 1] <nil>
}
