package symbols_test

import (
	"fmt"
	"log"

	"github.com/gopherscope/gopherscope/symbols"
	"github.com/traefik/yaegi/interp"
	"github.com/traefik/yaegi/stdlib"
)

func ExampleYaegi() {
	yaegi := interp.New(interp.Options{})
	for _, exports := range []interp.Exports{stdlib.Symbols, symbols.Yaegi()} {
		if err := yaegi.Use(exports); err != nil {
			log.Fatal(err)
		}
	}
	_, err := yaegi.Eval(`package main

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"gonum.org/v1/plot/plotter"
)

type squares int

func (s squares) Len() int            { return int(s) }
func (s squares) Value(i int) float64 { return float64(i * i) }

func main() {
	fmt.Println(gpu.FromSlice([]int16{1, 2, 3}, 3).As(gpu.Float32).Sum().Item())

	chest, _ := phantom.Chest(phantom.ChestOptions{Size: 16})
	result, err := levelset.Segment(context.Background(), chest, levelset.Options{Classes: 2, Iterations: 3})
	fmt.Println(result.Labels.Data.Shape(), err)

	low, high := plotter.Range(squares(4))
	fmt.Println(low, high)
}`)
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 6
	// [16 16 16] <nil>
	// 0 9
}

func ExampleDoc() {
	declaration, _ := symbols.Doc("strings", "Builder.Len")
	fmt.Println(declaration)
	// Output: func (b *Builder) Len() int
}
