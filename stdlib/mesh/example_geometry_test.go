package mesh_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/volume"
)

func ExampleCylinder() {
	fmt.Println(mesh.Cylinder(5, 10, 4))
	// Output: mesh of 549 nodes and 2304 tetrahedra
}

func ExampleBall() {
	fmt.Printf("%.1f mm³\n", mesh.Ball(5, 6).Volume())
	// Output: 519.4 mm³
}

func ExampleBox() {
	fmt.Println(mesh.Box(4, 3, 2, 1))
	// Output: mesh of 60 nodes and 144 tetrahedra
}

func ExampleFromLabels() {
	labels := volume.New(gpu.Full(gpu.Uint8, 7, 20, 20, 20))
	body, err := mesh.FromLabels(context.Background(), labels, mesh.Options{Size: 2})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.0f ml with the label %d\n", body.Volume()/1000, body.Labels[0])
	// Output: 8 ml with the label 7
}

func ExampleFromSurface() {
	body, err := mesh.FromSurface(context.Background(), mesh.Box(20, 20, 20, 10).Surface(), mesh.Options{Size: 2})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.0f ml with the label %d\n", body.Volume()/1000, body.Labels[0])
	// Output: 8 ml with the label 1
}

func ExampleMesh_Bounds() {
	fmt.Println(mesh.Box(4, 3, 2, 1).Bounds())
	// Output: [0 0 0] [4 3 2]
}

func ExampleMesh_Centroids() {
	slab := mesh.Box(4, 4, 2, 1)
	for _, centre := range slab.Centroids() {
		slab.Labels = append(slab.Labels, 1+int(centre[2]))
	}
	fmt.Printf("%v; label 2 is round %.1f\n", slab, slab.Centroid(2))
	// Output: mesh of 75 nodes and 192 tetrahedra, labels [1 2]; label 2 is round [2.0 2.0 1.5]
}

func ExampleMesh_Centroid() {
	fmt.Printf("%.1f\n", mesh.Box(4, 3, 2, 1).Centroid())
	// Output: [2.0 1.5 1.0]
}

func ExampleMesh_SkinFaces() {
	fmt.Println(len(mesh.Box(2, 2, 2, 1).SkinFaces()))
	// Output: 48
}

func ExampleMesh_Locate() {
	places := mesh.Box(1, 1, 1, 1).Locate([3]float64{0.75, 0.5, 0.25}, [3]float64{2, 0, 0})
	fmt.Println(places[0], places[1].Tet)
	// Output: {0 [0.25 0.25 0.25 0.25]} -1
}

func ExampleMesh_Sample() {
	cube := mesh.Box(1, 1, 1, 1)
	height := []float64{0, 1, 0, 1, 0, 1, 0, 1}
	fmt.Println(cube.Sample(height, mesh.Line([3]float64{0.5, 0.5, 0}, [3]float64{0.5, 0.5, 1.5}, 4)))
	// Output: [0 0.5 1 NaN]
}

func ExampleMesh_SampleSkin() {
	cube := mesh.Box(1, 1, 1, 1)
	height := []float64{0, 1, 0, 1, 0, 1, 0, 1}
	fmt.Printf("%.2f\n", cube.SampleSkin(height, [][3]float64{{2, 0.5, 0.25}}))
	// Output: [0.25]
}

func ExampleLine() {
	fmt.Println(mesh.Line([3]float64{0, 0, 0}, [3]float64{2, 4, 0}, 3))
	// Output: [[0 0 0] [1 2 0] [2 4 0]]
}

func ExampleRing() {
	fmt.Printf("%.0f\n", mesh.Ring([3]float64{5, 5, 1}, [3]float64{0, 0, 1}, 2, 4))
	// Output: [[7 5 1] [5 7 1] [3 5 1] [5 3 1]]
}

func ExampleMesh_SkinRing() {
	fmt.Printf("%.0f\n", mesh.Box(6, 4, 2, 1).SkinRing([3]float64{3, 2, 1}, [3]float64{0, 0, 1}, 4)[:2])
	// Output: [[6 2 1] [3 4 1]]
}

func ExampleMesh_Quality() {
	fmt.Println(mesh.Box(2, 2, 2, 1).Quality())
	// Output:
	// 27 nodes, 48 tetrahedra and 48 skin faces; volume 8 mm³, skin 24 mm²
	// edges from 1 to 1.73 mm, 1.26 on average; angles between faces from 45.0° to 90.0°
	// shapes, of 1 at best: median 0.76, lowest 0.76 in tetrahedron 0
}

func ExampleMesh_Voxels() {
	labels := volume.New(gpu.Full(gpu.Uint8, 1, 9, 9, 9))
	body, err := mesh.FromLabels(context.Background(), labels, mesh.Options{Size: 2})
	if err != nil {
		panic(err)
	}
	var x []float64
	for _, p := range body.Nodes {
		x = append(x, p[0])
	}
	fmt.Printf("%.3f\n", body.Voxels(x, labels).Data.At(4, 4, 3))
	// Output: 3.000
}
