package ndimage

import "math"

// OtsuCuts is [MultiOtsu] for a histogram, such as one summed over many slabs. It returns the first bin of every class
// but the first, for the exact split with the least variance within the classes.
// A cut that falls among empty bins goes in their middle. With fewer occupied bins than classes, there are fewer cuts.
func OtsuCuts(histogram []int, classes int) []int {
	// Running counts and sums over the occupied bins.
	var levels []int
	counts, sums := []float64{0}, []float64{0}
	for level, n := range histogram {
		if n > 0 {
			counts, sums = append(counts, counts[len(levels)]+float64(n)), append(sums, sums[len(levels)]+float64(n)*float64(level))
			levels = append(levels, level)
		}
	}
	n := len(levels)
	if classes = min(classes, n); classes < 2 {
		return nil
	}
	score := func(lo, hi int) float64 {
		return (sums[hi] - sums[lo]) * (sums[hi] - sums[lo]) / (counts[hi] - counts[lo])
	}

	// best[hi] is the best score of the first hi levels in the classes so far; from[c][hi] is where class c starts then.
	best, from := make([]float64, n+1), make([][]int, classes)
	for hi := 1; hi <= n; hi++ {
		best[hi] = score(0, hi)
	}
	for c := 1; c < classes; c++ {
		from[c] = make([]int, n+1)
		for hi := n; hi > c; hi-- {
			best[hi] = math.Inf(-1)
			for lo := c; lo < hi; lo++ {
				if s := best[lo] + score(lo, hi); s > best[hi] {
					best[hi], from[c][hi] = s, lo
				}
			}
		}
	}
	cuts := make([]int, classes-1)
	for c, hi := classes-1, n; c > 0; c-- {
		hi = from[c][hi]
		cuts[c-1] = (levels[hi-1] + levels[hi] + 1) / 2
	}
	return cuts
}
