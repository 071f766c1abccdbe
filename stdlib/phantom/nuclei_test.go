package phantom_test

import (
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func ExampleNuclei() {
	_, truth := phantom.Nuclei()
	fmt.Println(truth.Data.Max().Item(), ndimage.Label(truth.Data, ndimage.Faces).Count() < 30)
	// Output: 40 true
}
