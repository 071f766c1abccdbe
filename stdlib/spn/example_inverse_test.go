package spn_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/stdlib/mesh"
	"github.com/gopherscope/gopherscope/stdlib/spn"
)

func ExampleFindSources() {
	body := mesh.Box(10, 8, 6, 1)
	model, err := spn.NewModel(body)
	if err != nil {
		panic(err)
	}
	o := spn.Options{Order: 1, Tissues: []spn.Tissue{{Absorption: 0.02, Scattering: 10, Anisotropy: 0.9, Index: 1.37}}}
	lit := o
	lit.Sources = []spn.Source{spn.Point(6.5, 3.2, 2.4)}
	light, err := spn.Solve(context.Background(), model, lit)
	if err != nil {
		panic(err)
	}
	skin := light.Mesh(0).Surface()
	var readings []spn.Reading
	for i, p := range skin.Nodes {
		readings = append(readings, spn.Reading{At: p, Value: 50 * skin.NodeFields["exitance"][i]})
	}
	found, err := spn.FindSources(context.Background(), model, readings, o)
	if err != nil {
		panic(err)
	}
	fmt.Printf("power %.0f at %.1f\n", found.Spots[0].Power, found.Spots[0].At)
	// Output: power 50 at [6.5 3.2 2.4]
}

func ExampleFindAbsorption() {
	body := mesh.Cylinder(8, 8, 5)
	for _, c := range body.Centroids() {
		body.Labels = append(body.Labels, 0)
		if (c[0]-4)*(c[0]-4)+c[1]*c[1]+c[2]*c[2] < 4 {
			body.Labels[len(body.Labels)-1] = 1
		}
	}
	model, err := spn.NewModel(body)
	if err != nil {
		panic(err)
	}
	o := spn.Options{Order: 1}
	for _, p := range mesh.Ring([3]float64{}, [3]float64{0, 0, 1}, 8, 10) {
		o.Sources = append(o.Sources, spn.Beam(p, [3]float64{-p[0], -p[1], 0}))
		o.Detectors = append(o.Detectors, spn.Detector{At: p, Radius: 1})
	}
	var readings [][][]float64
	for _, absorption := range []float64{0.05, 0.01} {
		o.Tissues = []spn.Tissue{{Absorption: 0.01, Scattering: 1, Index: 1.37}, {Label: 1, Absorption: absorption, Scattering: 1, Index: 1.37}}
		light, err := spn.Solve(context.Background(), model, o)
		if err != nil {
			panic(err)
		}
		readings = append(readings, light.Readings)
	}
	found, err := spn.FindAbsorption(context.Background(), model, readings[0], readings[1], o)
	if err != nil {
		panic(err)
	}
	fmt.Println("the peak is in the absorber:", math.Hypot(found.Peak[0]-4, math.Hypot(found.Peak[1], found.Peak[2])) < 2)
	// Output: the peak is in the absorber: true
}

// The mean length of a reading's paths is how fast its logarithm falls with the absorption.
func ExampleSensitivities() {
	model, err := spn.NewModel(mesh.Box(10, 10, 10, 1))
	if err != nil {
		panic(err)
	}
	s, err := spn.Sensitivities(context.Background(), model, spn.Options{
		Tissues: []spn.Tissue{{Absorption: 0.02, Scattering: 10, Anisotropy: 0.9, Index: 1.37}},
		Sources: []spn.Source{spn.Point(5, 5, 5)}, Detectors: []spn.Detector{{At: [3]float64{5, 5, 10}}},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%v: paths of %.0f mm\n", s, -s.AbsorptionIn.Item()/s.Readings[0][0])
	// Output: sensitivities of 1 detectors, for 1 sources, at 1331 nodes: paths of 19 mm
}

func ExampleInOrgan() {
	fmt.Println(spn.InOrgan(18, 1.7))
	// Output: source of radius 1.7 in label 18
}

func ExampleReadBands() {
	dir, err := os.MkdirTemp("", "tissues")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "tissues.csv")
	if err := os.WriteFile(path, []byte("wavelength,label,mua,mus,g,n\n660,1,0.02,9,0.9,1.37\n600,1,0.15,11,0.9,1.37\n"), 0o600); err != nil {
		panic(err)
	}
	bands, err := spn.ReadBands(path)
	if err != nil {
		panic(err)
	}
	fmt.Println(len(bands), bands[0].Wavelength, bands[0].Tissues[0].Absorption)
	// Output: 2 600 0.15
}

func ExampleReadReadings() {
	dir, err := os.MkdirTemp("", "readings")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "readings.csv")
	if err := os.WriteFile(path, []byte("x (cm),y (cm),z (cm),value\n1,2,0.5,0.003\n"), 0o600); err != nil {
		panic(err)
	}
	readings, err := spn.ReadReadings(path)
	if err != nil {
		panic(err)
	}
	fmt.Println(readings[0].At, readings[0].Value)
	// Output: [10 20 5] 0.003
}
