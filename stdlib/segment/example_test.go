package segment_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/ndimage"
	"github.com/gopherscope/gopherscope/stdlib/phantom"
	"github.com/gopherscope/gopherscope/stdlib/segment"
)

func ExampleFromSeeds() {
	ct, truth := phantom.Chest(phantom.ChestOptions{Size: 48, Noise: 10})
	found, _ := segment.FromSeeds(context.Background(), ct, segment.Seeds{{Label: 1, Z: 24, Y: 34, X: 24}})
	spine := truth.Data.Equal(3).Mul(gpu.Arange(gpu.Int32, 48).Sub(24).Abs().Less(5))
	fmt.Println(ndimage.Dice(found.Labels.Data, spine) > 0.95)
	// Output: true
}

func ExampleSegmenter() {
	picture := gpu.Zeros(gpu.Uint8, 8, 8).PadWith(100, 4, 4, 4, 4).Tile(1, 3) // three dark squares
	s, _ := segment.New(picture)
	defer s.Free()
	one := segment.Seeds{}.Click(1, 0, 8, 8)
	for _, seeds := range []segment.Seeds{one, one.Click(1, 0, 8, 24), one} {
		found, _ := s.Update(context.Background(), seeds)
		fmt.Println(found.Labels.Data.CountNonzero())
	}
	// Output:
	// 64
	// 128
	// 64
}

func ExampleSeeds_Stroke() {
	fmt.Println(segment.Seeds{}.Stroke(2, [3]int{5, 0, 0}, [3]int{5, 2, 2}).Click(0, 5, 2, 2))
	// Output: [{2 5 0 0} {2 5 1 1} {0 5 2 2}]
}

func ExampleSeeds_Box() {
	seeds := segment.Seeds{}.Box(1, [3]int{0, 0, 0}, [3]int{0, 2, 2}, []int{3, 9})
	fmt.Println(seeds)
	// Output: [{1 0 1 1} {0 0 0 3} {0 0 1 3} {0 0 2 3}]
}

func ExampleStrokes() {
	seeds, _ := segment.Strokes(gpu.FromSlice([][]int8{{0, 3}, {-1, 0}}))
	fmt.Println(seeds, seeds.Labels())
	// Output: [{3 0 0 1} {0 0 1 0}] [3]
}

func ExampleWriteSeeds() {
	dir, _ := os.MkdirTemp("", "seeds")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "seeds.csv")
	if err := segment.WriteSeeds(path, segment.Seeds{{Label: 1, Z: 2, Y: 3, X: 4}}); err == nil {
		fmt.Println(segment.ReadSeeds(path))
	}
	// Output: [{1 2 3 4}] <nil>
}
