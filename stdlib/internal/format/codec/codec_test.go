package codec

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// The codecs are held to those of h5py and zarr-python by the tests of package format.

func TestBloscOfOddSizes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 7, 1009, bloscBlockSize, 2*bloscBlockSize + 48} {
		for _, size := range []int{1, 2, 4, 8, 16} {
			want, noise := make([]byte, n), 1+255*rng.IntN(2)
			for i := range want {
				want[i] = byte(i/99 + rng.IntN(noise))
			}
			if got, err := Blosc(make([]byte, n), AppendBlosc([]byte{9}, want, size)[1:]); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%d bytes in elements of %d come back changed: %v", n, size, err)
			}
		}
	}
}

func TestChecksumsSeeEveryBit(t *testing.T) {
	// The sums of the words 0x6162, 0x6364 and 0x6500 are 0x29c7, and of those sums 0x4ff0.
	for name, c := range map[string]struct {
		step Step
		data []byte
	}{"CRC-32C": {CRC32C, []byte("123456789\x83\x92\x06\xe3")}, "Fletcher": {Fletcher32, []byte("abcde\xc7\x29\xf0\x4f")}} {
		for bit := -1; bit < 8*len(c.data); bit++ {
			data := bytes.Clone(c.data)
			if bit >= 0 {
				data[bit/8] ^= 1 << (bit % 8)
			}
			if _, err := c.step(nil, data); (err == nil) != (bit < 0) {
				t.Errorf("%s with bit %d turned gives %v", name, bit, err)
			}
		}
	}
}

func FuzzSteps(f *testing.F) {
	frame := "\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x10\x00\x00\x00\x12\xf0\x010123456789abcdef"
	for i, data := range []string{string(AppendBlosc(nil, make([]byte, 999), 2)), "\x01ab\xe0\x09\x01", "\x01ab\xff\xff\x01\xff\x00\x00", frame, frame,
		"\x40\x00\x00\x00\x25\x55\x93\x10\x08", "\x03\x00\x00\x00\x08" + string(make([]byte, 40)), "abcdefgh", "abcdefgh"} {
		f.Add(uint8(i), []byte([]string{"\x00\x00\x02\x00\x02", "\x20\x08\x10\x20", "\x02\x00\x04\x01\x02\x00\x09\x01"}[min(max(i-4, 0), 2)]), []byte(data))
	}
	f.Fuzz(func(t *testing.T, i uint8, settings, data []byte) {
		var values []uint32
		for _, b := range settings {
			values = append(values, uint32(int8(b)))
		}
		steps := []Step{Blosc, LZF, bloscLZ, FramedLZ4, Bitshuffle(values), SZIP(values), ScaleOffset(values), NBit(values), Unshuffle(len(values))}
		const room = 1 << 12
		if out, err := steps[int(i)%len(steps)](make([]byte, room), bytes.Clone(data)); err == nil && len(out) > max(room, len(data)) {
			t.Errorf("%d bytes came out", len(out))
		}
	})
}
