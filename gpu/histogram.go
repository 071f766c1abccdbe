package gpu

import "math"

const maxBins = 1 << 24

// Histogram returns the int64 counts of all elements in equal bins from low to high. Each bin holds its lower edge,
// and the last holds high too. NaN and values outside are not counted. There are at most 2^24 bins.
func (a *Array) Histogram(bins int, low, high float64) *Array {
	needReal("Histogram", a.DType())
	if width := (high - low) * float64(bins); bins < 1 || bins > maxBins || !(width > 0) || math.IsInf(width, 0) {
		failf("Histogram wants 1 to %d bins over a finite range, have %d from %g to %g", maxBins, bins, low, high)
	}
	a.memory()
	counts := a.device.Zeros(Int64, bins)
	a.device.kernels.histogram(counts, a, low, high)
	return counts
}

// Percentiles returns, for each p from 0 to 100, the value below which p percent of all elements lie, interpolated
// linearly between the two nearest. They are exact, and NaN if any element is NaN or there is none.
func (a *Array) Percentiles(p ...float64) []float64 {
	needReal("Percentiles", a.DType())
	a.memory()
	n := a.n
	if n > 0 && !a.dtype.isInteger() {
		top := a.Max()
		defer top.Free()
		if math.IsNaN(top.Item()) {
			n = 0
		}
	}
	out, _ := percentiles(int(a.dtype), n, p, func(visit func(any)) error { visit(a); return nil })
	return out
}

// percentiles is core.Percentiles. If n is 0 they are NaN.
func percentiles(dtype, n int, p []float64, each func(visit func(any)) error) ([]float64, error) {
	needReal("Percentiles", DType(dtype))
	s := selection{dtype: DType(dtype), each: each, counts: map[digits][]int{}}
	out := make([]float64, len(p))
	for i, percent := range p {
		if !(percent >= 0 && percent <= 100) {
			failf("a percentile lies from 0 to 100, have %g", percent)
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
	dtype  DType
	each   func(visit func(any)) error
	counts map[digits][]int
	err    error
}

func (s *selection) count(key digits) []int {
	sums := make([]int, 1<<digitBits)
	s.err = s.each(func(part any) {
		a := part.(*Array)
		counts := a.device.Zeros(Int64, len(sums))
		defer counts.Free()
		a.device.kernels.countDigits(counts, a, key.prefix, key.known)
		for digit, count := range counts.Ints() {
			sums[digit] += count
		}
	})
	return sums
}

func (s *selection) at(rank int) float64 {
	var key digits
	for ; key.known < 8*s.dtype.Size(); key.known += digitBits {
		if s.counts[key] == nil && s.err == nil {
			s.counts[key] = s.count(key)
		}
		if s.err != nil {
			return 0
		}
		digit := 0
		for counts := s.counts[key]; rank >= counts[digit]; digit++ {
			rank -= counts[digit]
		}
		key.prefix |= uint64(digit) << (64 - digitBits) >> key.known
	}
	return valueOfKey(key.prefix, s.dtype)
}

const topBit = 1 << 63

// valueOfKey undoes keyOf.
func valueOfKey(key uint64, t DType) float64 {
	spare := 64 - 8*t.Size()
	switch t {
	case Int8, Int16, Int32, Int64:
		return float64(int64(key^topBit) >> spare)
	case Uint8, Uint16, Uint32, Uint64:
		return float64(key >> spare)
	}
	if key&topBit == 0 {
		key = ^key
	} else {
		key ^= topBit
	}
	if t == Float32 {
		return float64(math.Float32frombits(uint32(key >> spare)))
	}
	return math.Float64frombits(key)
}
