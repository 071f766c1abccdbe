package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/gopherscope/gopherscope/internal/format/dense"
)

// EmbeddedJPEG decodes a JPEG stream of a TIFF or DICOM file, which must be no larger than height by width.
// If the file says that its colours are RGB, they are not converted, unless the stream is JFIF and so must be YCbCr.
func EmbeddedJPEG(data []byte, height, width int, rgb bool) (*dense.Array, error) {
	if config, err := jpeg.DecodeConfig(bytes.NewReader(data)); err == nil && (config.Height > height || config.Width != width) {
		return nil, fmt.Errorf("its JPEG data is %d by %d, and its header says %d by %d", config.Width, config.Height, width, height)
	}
	img, err := Decode(data)
	if err != nil {
		return nil, err
	}
	a := ToArray(img, false)
	m, ok := img.(*image.YCbCr)
	if ok && rgb && m.SubsampleRatio == image.YCbCrSubsampleRatio444 && !bytes.Contains(data[:min(len(data), 16)], []byte("JFIF")) {
		for y := range a.Shape[0] {
			for x := range a.Shape[1] {
				c := m.YCbCrAt(x, y)
				copy(a.Data[3*(y*a.Shape[1]+x):], []byte{c.Y, c.Cb, c.Cr})
			}
		}
	}
	return a, nil
}
