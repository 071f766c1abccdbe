package numeric

// SplitMix returns SplitMix64's output for the i-th step from seed.
// It gives random bits by position, so that threads and devices agree, and is mix in cuda/src/types.cuh.
func SplitMix(seed, i uint64) uint64 {
	z := seed + (i+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
