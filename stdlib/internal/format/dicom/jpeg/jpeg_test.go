package jpeg

import (
	"slices"
	"testing"
)

// Package format tests every predictor against libjpeg-turbo. This picture, coded by hand, has what that cannot write:
// a restart after each row, and a point transform.
func TestRestartsAndPointTransform(t *testing.T) {
	data := slices.Concat(
		[]byte{0xff, 0xd8, 0xff, losslessFrame, 0, 11, 8, 0, 2, 0, 2, 1, 1, 0x11, 0},
		[]byte{0xff, huffman, 0, 22, 0, 0, 3}, make([]byte, 14), []byte{0, 1, 2}, // the codes 00, 01 and 10
		[]byte{0xff, restarts, 0, 4, 0, 2, 0xff, scanStart, 0, 8, 1, 1, 0, 2, 0, 1},
		[]byte{0b10_11_01_0_1, 0xff, restart0}, // +3 and -1, from 64
		[]byte{0b10_01_00_11, 0xff, imageEnd},  // -2 and 0, from 64 again
	)
	got, _, err := Decode(data, 2, 2, 1)
	if want := []uint16{134, 132, 124, 124}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
