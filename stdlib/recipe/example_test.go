package recipe_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/recipe"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleStart() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	header, values := filepath.Join(dir, "ct.mhd"), filepath.Join(dir, "ct.raw")
	if err := volume.Write(header, volume.New(gpu.Zeros(gpu.Uint8, 2, 2, 2))); err != nil {
		panic(err)
	}
	recipe.Start()
	defer recipe.Stop()
	ct, _ := volume.Read(header)
	err := volume.Write(values, ct)
	fmt.Println(strings.ReplaceAll(err.Error(), dir+"/", ""))
	// Output: cannot write ct.raw: that would replace ct.raw, which is an input; choose another name
}

func ExampleRecord() {
	recipe.Start()
	defer recipe.Stop()
	recipe.Assume("The voxels are taken to be %g mm wide.", 1.0)
	recipe.Warn("the last class is nearly empty")
	recipe.Record()
}

func ExampleUnused() {
	scale, spacing := 1.0, []float64{0.5}
	err := recipe.Unused("on a mesh", map[string]bool{"spacing": len(spacing) > 0, "scale": scale != 1})
	fmt.Println(err)
	// Output: spacing has no effect on a mesh; leave it out
}

func ExampleCheckOutput() {
	err := recipe.CheckOutput("light.vtk", ".vtu")
	fmt.Println(err)
	// Output: cannot write light.vtk: its name must end in .vtu
}

func ExampleCheckVolume() {
	err := recipe.CheckVolume("labels.png", []int{30, 64, 64}, volume.Geometry{})
	fmt.Println(err)
	// Output: cannot write labels.png: a .png file holds one slice, and the shape is [30 64 64]; use .nii.gz
}

func ExampleOpenSurfaces() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	for _, name := range []string{"part-1", "part-2"} {
		surfaces, _ := recipe.OpenSurfaces(dir, "part-*")
		if err := surfaces.Write(name, mesh.Box(1, 1, 1, 1)); err != nil {
			panic(err)
		}
	}
	left, _ := filepath.Glob(filepath.Join(dir, "*.ply"))
	fmt.Println(len(left), filepath.Base(left[0]))
	// Output: 1 part-2.ply
}

func ExampleSave() {
	v := volume.New(gpu.Zeros(gpu.Uint8, 2, 2, 2))
	fmt.Println(recipe.Save("", v), recipe.Save("absent/a.nii", v) != nil)
	// Output: <nil> true
}

func ExampleReadBody() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "labels.npy")
	if err := volume.Write(path, volume.New(gpu.Full(gpu.Uint8, 1, 8, 8, 8))); err != nil {
		panic(err)
	}
	_, err := recipe.ReadBody(context.Background(), path, recipe.BodyOptions{})
	fmt.Println(strings.ReplaceAll(err.Error(), dir+"/", ""))
	// Output: labels.npy does not say how large its voxels are: give spacing in mm
}

func ExampleBodyOf() {
	body, err := recipe.BodyOf(context.Background(), volume.New(gpu.Full(gpu.Uint8, 1, 10, 10, 10)), recipe.BodyOptions{Spacing: []float64{2}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.0f ml\n", body.Mesh.Volume()/1000)
	// Output: 8 ml
}

func ExampleRead() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "a.npy")
	if err := volume.Write(path, volume.New(gpu.Zeros(gpu.Uint8, 4, 5))); err != nil {
		panic(err)
	}
	_, err := recipe.Read(path, 3)
	fmt.Println(strings.ReplaceAll(err.Error(), dir+"/", ""))
	// Output: recipe: a.npy has shape [4 5], but its number of axes must be among [3]
}
