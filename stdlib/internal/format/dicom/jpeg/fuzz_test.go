package jpeg

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"
)

// FuzzDecode takes the size from the data, so that it reaches the coded samples far sooner than a whole DICOM file does.
func FuzzDecode(f *testing.F) {
	for _, name := range []string{"ls-1", "ls-2", "ls-3", "extended1", "lossless1", "lossless-rgb"} {
		file, err := os.ReadFile("../../testdata/seeds/" + name + ".dcm")
		if err != nil {
			f.Fatal(err)
		}
		start := []byte{0xff, 0xd8, 0xff}
		_, rest, _ := bytes.Cut(file, start)
		f.Add(append(start, rest...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, marker := range []byte{extendedFrame, losslessFrame, lsFrame} {
			_, frame, _ := bytes.Cut(data, []byte{0xff, marker})
			if len(frame) < 8 {
				continue
			}
			height, width, components := int(binary.BigEndian.Uint16(frame[3:])), int(binary.BigEndian.Uint16(frame[5:])), int(frame[7])
			if n := height * width * components; n > 0 && n <= 1<<14 && components <= 4 { // as package dicom makes sure
				if samples, _, err := Decode(data, height, width, components); err == nil && len(samples) != n {
					t.Errorf("%d samples for %d by %d by %d", len(samples), height, width, components)
				}
			}
		}
	})
}
