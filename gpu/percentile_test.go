package gpu

import (
	"slices"
	"testing"

	"github.com/gopherscope/gopherscope/gpu/core"
)

// A stream's parts are as large as its budget allows, so that must bound what is remembered between passes.
func TestPercentilesOfPartsHoldLittleMoreThanAPart(t *testing.T) {
	const parts, each = 16, 1 << 15
	all := CPU().Uniform(Float64, 1, parts*each).Add(1).Compute()
	sorted := all.Float64s()
	slices.Sort(sorted)
	var percents, want []float64
	for k := range 16 {
		percent := 6.25 * float64(7*k%16)
		rank := percent / 100 * (parts*each - 1)
		fraction := rank - float64(int(rank))
		percents, want = append(percents, percent), append(want, (1-fraction)*sorted[int(rank)]+fraction*sorted[int(rank)+1])
	}
	CPU().Memory() // which empties pools
	before, most := CPU().Memory().InUse, 0
	got, err := core.Percentiles(core.Type(Float64), all.Len(), percents, func(visit func(*core.Array)) error {
		for lo := 0; lo < all.Len(); lo += each {
			visit(all.Slice(0, lo, lo+each).core())
		}
		most = max(most, CPU().Memory().InUse-before)
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("want %v, have %v, %v", want, got, err)
	}
	if part := all.Bytes() / parts; most > 3*part {
		t.Errorf("%d bytes were held, for parts of %d", most, part)
	}
}
