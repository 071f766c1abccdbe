package mesh_test

import (
	"fmt"
	"os"

	"github.com/gopherscope/gopherscope/stdlib/mesh"
)

func ExampleMesh_Surface() {
	m := &mesh.Mesh{
		Nodes:  [][3]float64{{0, 0, 0}, {3, 0, 0}, {0, 2, 0}, {0, 0, 1}, {0, 0, -4}},
		Tets:   [][4]int{{0, 1, 2, 3}, {0, 1, 2, 4}},
		Labels: []int{1, 7},
	}
	fmt.Println(m.Volume())
	fmt.Println(m.Surface())
	// Output:
	// 5
	// mesh of 5 nodes and 6 triangles, labels [1 7]
}

func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	m := &mesh.Mesh{Nodes: [][3]float64{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, Tets: [][4]int{{0, 1, 2, 3}}, Labels: []int{2}}
	m = m.WithNodeField("fluence", []float64{8, 4, 2, 1}).WithCellField("absorbed", []float64{0.5})
	if err := mesh.Write(dir+"/light.vtu", m); err != nil {
		panic(err)
	}
	back, err := mesh.Read(dir + "/light.vtu")
	if err != nil {
		panic(err)
	}
	fmt.Println(back, back.NodeFields["fluence"])
	// Output: mesh of 4 nodes and 1 tetrahedra, labels [2], fields ["absorbed" "fluence"] [8 4 2 1]
}
