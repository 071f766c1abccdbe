package levelset_test

import (
	"context"
	"fmt"

	"github.com/gopherscope/gopherscope/stdlib/levelset"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
)

func ExampleSegment() {
	image, truth := phantom.Chest(phantom.ChestOptions{Noise: 20})
	seg, err := levelset.Segment(context.Background(), image, levelset.Options{Classes: 4})
	if err != nil {
		panic(err)
	}
	fmt.Printf("means %.0f\n", seg.Means)
	fmt.Printf("%.1f%% of the voxels are right\n", 100*seg.Labels.Data.Equal(truth.Data).Mean().Item())
	// Output:
	// means [31 90 150 221]
	// 99.8% of the voxels are right
}
