package core

import (
	"cmp"
	"fmt"
	"math"
)

// Percentiles returns those of the n real elements of type t in the arrays that each passes to visit. None is NaN.
// If n is 0 the percentiles are.
func Percentiles(t Type, n int, p []float64, each func(visit func(*Array)) error) ([]float64, error) {
	if t.Parts() > 1 {
		return nil, fmt.Errorf("Percentiles wants real numbers, have %v; use Real, Imag or Abs", t)
	}
	s := selection{dtype: t, each: each, counts: map[digits][]int{}, few: map[digits]*Array{}}
	out := make([]float64, len(p))
	for i, percent := range p {
		if !(percent >= 0 && percent <= 100) {
			return nil, fmt.Errorf("a percentile lies from 0 to 100, have %g", percent)
		}
		if n == 0 {
			out[i] = math.NaN()
			continue
		}
		rank, fraction := math.Modf(percent / 100 * float64(n-1))
		if out[i] = s.at(int(rank)); fraction > 0 {
			if next := s.at(int(rank) + 1); next != out[i] {
				out[i] = (1-fraction)*out[i] + fraction*next
			}
		}
		if s.err != nil {
			return nil, s.err
		}
	}
	return out, nil
}

// digitBits is how much of a key one pass of countDigits finds.
const digitBits = 12

// digits are the first known bits of a key.
type digits struct {
	prefix uint64
	known  int
}

// A selection finds elements by rank, a digit of their keys at a time, and remembers the passes it has made.
type selection struct {
	dtype  Type
	each   func(visit func(*Array)) error
	counts map[digits][]int
	few    map[digits]*Array // all the elements whose keys start so, where the CPU has set them aside
	err    error
}

// count counts the next digit among the so many elements whose keys start as given. If from is not nil, it has them all.
func (s *selection) count(key digits, size int, from *Array) []int {
	const most = 1 << 20
	sums, aside := make([]int, 1<<digitBits), size <= most && key.known+digitBits < 8*s.dtype.Size()
	if from != nil {
		from.countDigits(sums, key)
		return sums
	}
	var kept []byte
	var host *Device
	s.err = s.each(func(part *Array) {
		if d := part.header.Device; aside && d.stream == nil {
			host, kept = d, countersByType[s.dtype].appendWith(kept, part, key)
		} else {
			part.countDigits(sums, key)
			aside = false
		}
	})
	if host != nil {
		few := host.Wrap(s.dtype, []int{len(kept) / s.dtype.Size()}, kept)
		if few.countDigits(sums, key); aside {
			s.few[key] = few
		}
	}
	return sums
}

func (s *selection) at(rank int) float64 {
	var key digits
	var from *Array
	for size := math.MaxInt; key.known < 8*s.dtype.Size(); key.known += digitBits {
		if s.counts[key] == nil && s.err == nil {
			s.counts[key] = s.count(key, size, from)
		}
		if s.err != nil {
			return 0
		}
		digit, counts := 0, s.counts[key]
		for ; rank >= counts[digit]; digit++ {
			rank -= counts[digit]
		}
		from, size = cmp.Or(from, s.few[key]), counts[digit]
		key.prefix |= uint64(digit) << (64 - digitBits) >> key.known
	}
	return valueOfKey(key.prefix, s.dtype)
}

const topBit = 1 << 63

// valueOfKey undoes keyOf.
func valueOfKey(key uint64, t Type) float64 {
	spare := 64 - 8*t.Size()
	switch part := t.Part(); {
	case part.IsSigned():
		return float64(int64(key^topBit) >> spare)
	case !part.IsFloat():
		return float64(key >> spare)
	}
	if key&topBit == 0 {
		key = ^key
	} else {
		key ^= topBit
	}
	if t.Size() == 4 {
		return float64(math.Float32frombits(uint32(key >> spare)))
	}
	return math.Float64frombits(key)
}
