package ndimage

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// spread is the sum of squared deviations within the intervals.
func spread(histogram, cuts []int) (total float64) {
	edges := slices.Concat([]int{0}, cuts, []int{len(histogram)})
	for i := range len(edges) - 1 {
		var n, sum, squares float64
		for level := edges[i]; level < edges[i+1]; level++ {
			count, v := float64(histogram[level]), float64(level)
			n, sum, squares = n+count, sum+count*v, squares+count*v*v
		}
		total += squares - sum*sum/max(n, 1)
	}
	return total
}

func TestCutsMatchAnExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		histogram := make([]int, 20)
		for i := range histogram {
			histogram[i] = max(0, random.IntN(30)-8)
		}
		best := math.Inf(1)
		for a := range 20 {
			for b := range a {
				for c := range b {
					best = min(best, spread(histogram, []int{c, b, a}))
				}
			}
		}
		if cuts := OtsuCuts(histogram, 4); len(cuts) != 3 || math.Abs(spread(histogram, cuts)-best) > 1e-9 {
			t.Errorf("cuts %v of %v are not the best", cuts, histogram)
		}
	}
}

func TestFewLevels(t *testing.T) {
	if cuts := OtsuCuts([]int{5, 0, 0, 0, 0, 0, 2}, 4); !slices.Equal(cuts, []int{3}) {
		t.Errorf("two levels: %v", cuts)
	}
	if cuts := OtsuCuts([]int{0, 9}, 2); cuts != nil {
		t.Errorf("one level: %v", cuts)
	}
}
