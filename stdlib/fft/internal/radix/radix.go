// Package radix holds the arithmetic of lengths and angles that the transforms of both devices share.
package radix

import (
	"math"
	"slices"
)

// Turn returns exp(-2πi·k/n).
func Turn(k, n int) complex128 {
	if k %= n; 2*k > n {
		k -= n
	}
	sin, cos := math.Sincos(-2 * math.Pi * float64(k) / float64(n))
	return complex(cos, sin)
}

// Rough returns what is left of n without its factors up to largest.
func Rough(n, largest int) int {
	for factor := 2; factor <= largest && n > 1; factor++ {
		for n%factor == 0 {
			n /= factor
		}
	}
	return n
}

// Stages returns the fewest radices whose product is n, as even as can be and the largest first, or nil if there are none.
func Stages(n int, radices []int) []int {
	best := map[int][]int{1: {}}
	var of func(n int) []int
	of = func(n int) []int {
		if known, ok := best[n]; ok {
			return known
		}
		var found []int
		for _, r := range radices {
			if n%r != 0 || of(n/r) == nil {
				continue
			}
			stages := append([]int{r}, of(n/r)...)
			if found == nil || len(stages) < len(found) || len(stages) == len(found) && spread(stages) < spread(found) {
				found = stages
			}
		}
		best[n] = found
		return found
	}
	if n == 1 {
		return []int{1}
	}
	stages := of(n)
	slices.Sort(stages)
	slices.Reverse(stages)
	return stages
}

// spread is least, for a given product, where the radices are equal.
func spread(stages []int) (sum int) {
	for _, r := range stages {
		sum += r
	}
	return sum
}
