package core

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Percentiles returns those of the n real elements of type t in the arrays that each passes to visit. None is NaN.
// If n is 0 the percentiles are.
func Percentiles(t Type, n int, p []float64, each func(visit func(*Array)) error) ([]float64, error) {
	if t.Parts() > 1 {
		return nil, fmt.Errorf("Percentiles wants real numbers, have %v; use Real, Imag or Abs", t)
	}
	place := func(percent float64) (rank int, fraction float64) {
		whole, fraction := math.Modf(percent / 100 * float64(n-1))
		return int(whole), fraction
	}
	values := map[int]float64{} // by rank
	for _, percent := range p {
		if !(percent >= 0 && percent <= 100) {
			return nil, fmt.Errorf("a percentile lies from 0 to 100, have %g", percent)
		}
		rank, fraction := place(percent)
		values[rank], values[rank+int(math.Ceil(fraction))] = 0, 0
	}
	if n == 0 {
		return slices.Repeat([]float64{math.NaN()}, len(p)), nil
	}
	s := selection{dtype: t, each: each}
	for _, rank := range slices.Sorted(maps.Keys(values)) {
		if values[rank] = s.at(rank); s.err != nil {
			return nil, s.err
		}
	}
	out := make([]float64, len(p))
	for i, percent := range p {
		rank, fraction := place(percent)
		if out[i] = values[rank]; fraction > 0 && values[rank+1] != out[i] {
			out[i] = (1-fraction)*out[i] + fraction*values[rank+1]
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

// A selection finds elements by rank, a digit of their keys at a time. It remembers the way to the last one,
// so ranks in rising order repeat no pass.
type selection struct {
	dtype   Type
	each    func(visit func(*Array)) error
	way     []branch // one for each digit
	longest int      // of the parts; no more elements are set aside, so that a stream stays within its budget
	err     error
}

// A branch is the elements whose keys start with some digits.
type branch struct {
	key    digits
	counts []int  // of their next digit
	few    *Array // all of them, if the CPU has set them aside
}

// count returns the branch of the so many elements whose keys start as given. If from is not nil, it has them all.
func (s *selection) count(key digits, size int, from *Array) branch {
	const most = 1 << 20
	b, aside := branch{key: key, counts: make([]int, 1<<digitBits)}, size <= min(most, s.longest) && key.known+digitBits < 8*s.dtype.Size()
	if from != nil {
		from.countDigits(b.counts, key)
		return b
	}
	var kept []byte
	var host *Device
	s.err = s.each(func(part *Array) {
		s.longest = max(s.longest, part.header.Len)
		if d := part.header.Device; aside && d.stream == nil {
			host, kept = d, countersByType[s.dtype].appendWith(slices.Grow(kept, max(size*s.dtype.Size()-len(kept), 0)), part, key)
		} else {
			part.countDigits(b.counts, key)
			aside = false
		}
	})
	if host != nil {
		few := host.Wrap(s.dtype, []int{len(kept) / s.dtype.Size()}, kept)
		if few.countDigits(b.counts, key); aside {
			b.few = few
		}
	}
	return b
}

func (s *selection) at(rank int) float64 {
	var key digits
	var from *Array
	for size := math.MaxInt; key.known < 8*s.dtype.Size(); key.known += digitBits {
		depth := key.known / digitBits
		if depth == len(s.way) || s.way[depth].key != key {
			s.way = slices.Delete(s.way, depth, len(s.way))
			if s.way = append(s.way, s.count(key, size, from)); s.err != nil {
				return 0
			}
		}
		digit, counts := 0, s.way[depth].counts
		for ; rank >= counts[digit]; digit++ {
			rank -= counts[digit]
		}
		from, size = cmp.Or(from, s.way[depth].few), counts[digit]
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
