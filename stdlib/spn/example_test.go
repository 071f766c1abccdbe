package spn_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/spn"
)

func ExampleSolve() {
	model, err := spn.NewModel(mesh.Cylinder(5, 10, 4))
	if err != nil {
		panic(err)
	}
	light, err := spn.Solve(context.Background(), model, spn.Options{
		Tissues: []spn.Tissue{{Absorption: 0.3, Scattering: 5, Anisotropy: 0.9, Index: 1.37}},
		Sources: []spn.Source{spn.Point(0, 1.5, 0)},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f escapes and %.2f is absorbed\n", light.Escape[0], light.Absorbed[0])
	fmt.Println(light.Method)
	// Output:
	// 0.06 escapes and 0.94 is absorbed
	// Monte Carlo was chosen, since the body is small for SPN, at 4 transport mean free paths in radius.
}

// One call gives the matrix of a tomograph: a row for each beam, and a column for each detector.
func ExampleBeam() {
	model, err := spn.NewModel(mesh.Cylinder(10, 20, 6))
	if err != nil {
		panic(err)
	}
	o := spn.Options{Photons: 1000, Tissues: []spn.Tissue{{Absorption: 0.01, Scattering: 10, Anisotropy: 0.9, Index: 1.37}}}
	for _, p := range mesh.Ring([3]float64{}, [3]float64{0, 0, 1}, 10, 6) {
		o.Sources = append(o.Sources, spn.Beam(p, [3]float64{-p[0], -p[1], 0}))
		o.Detectors = append(o.Detectors, spn.Detector{At: p, Radius: 1})
	}
	light, err := spn.MonteCarlo(context.Background(), model, o)
	if err != nil {
		panic(err)
	}
	fmt.Println(len(light.Readings), "by", len(light.Readings[0]), "in", light.Unit)
	// Output: 6 by 6 in 1/mm²
}

func ExampleMonteCarlo() {
	model, err := spn.NewModel(mesh.Box(2, 2, 1, 1))
	if err != nil {
		panic(err)
	}
	light, err := spn.MonteCarlo(context.Background(), model, spn.Options{
		Photons: 1000,
		Tissues: []spn.Tissue{{Absorption: 0.5, Index: 1}},
		Sources: []spn.Source{spn.Beam([3]float64{1, 1, 0}, [3]float64{0, 0, 1})},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.4f ± %.4f; Beer's law gives %.4f\n", light.Escape[0], light.Errors.Escape[0], math.Exp(-0.5))
	// Output: 0.6065 ± 0.0000; Beer's law gives 0.6065
}

func ExampleNewModel() {
	body := mesh.Box(1, 1, 1, 1)
	body.Tets[2] = [4]int{0, 1, 2, 3}
	_, err := spn.NewModel(body)
	fmt.Println(err)
	// Output: spn: tetrahedron 2, counting from 0, is flat: its nodes [0 1 2 3] lie in one plane, near [0 0.5 0.5]
}

func ExampleModel_To() {
	model, err := spn.NewModel(mesh.Box(3, 2, 1, 1))
	if err != nil {
		panic(err)
	}
	fmt.Println(model.To(gpu.CPU()))
	// Output: model on cpu of a mesh of 24 nodes and 36 tetrahedra, with x from 0 to 3, y from 0 to 2 and z from 0 to 1 mm
}

func ExampleAssemble() {
	model, err := spn.NewModel(mesh.Box(1, 1, 1, 1))
	if err != nil {
		panic(err)
	}
	a, b, err := spn.Assemble(context.Background(), model, spn.Options{
		Order:   5,
		Tissues: []spn.Tissue{{Absorption: 0.3, Scattering: 5, Anisotropy: 0.9, Index: 1.37}},
		Sources: []spn.Source{spn.Point(0.5, 0.5, 0.5)},
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(a.Stored(), b.Shape())
	// Output: 414 [1 24]
}

func ExamplePoint() {
	fmt.Println(spn.Point(0, 1.5, 0))
	// Output: point at [0 1.5 0]
}

func ExampleBall() {
	fmt.Println(spn.Ball(0, 1.5, 0, 1.7))
	// Output: ball of radius 1.7 at [0 1.5 0]
}

func ExampleNodal() {
	body := mesh.Ball(5, 3)
	var density []float64
	for _, p := range body.Nodes {
		density = append(density, math.Exp(-p[0]*p[0]-p[1]*p[1]-p[2]*p[2]))
	}
	fmt.Println(spn.Nodal(density))
	// Output: density at 343 nodes
}

func ExampleMouseTissues() {
	fmt.Println(spn.MouseTissues()[1])
	// Output: {2 liver 0.47078 6.999 0.9 1.37}
}

func ExampleReadTissues() {
	dir, err := os.MkdirTemp("", "tissues")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "tissues.csv")
	if err := os.WriteFile(path, []byte("label,name,mua (1/cm),mus (1/cm),g,n\n2,liver,4.7,70,0.9,1.37\n"), 0o600); err != nil {
		panic(err)
	}
	tissues, err := spn.ReadTissues(path)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s: %.2f and %.1f per mm\n", tissues[0].Name, tissues[0].Absorption, tissues[0].Scattering)
	// Output: liver: 0.47 and 7.0 per mm
}
