package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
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
	a := toArray(img, false)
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

// halvings gives, for the usual kinds of JPEG, whether the colours have half the columns and half the rows.
var halvings = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {0, 0}, image.YCbCrSubsampleRatio422: {1, 0},
	image.YCbCrSubsampleRatio440: {0, 1}, image.YCbCrSubsampleRatio420: {1, 1},
}

// fromYCbCr returns RGB. It interpolates halved colours as libjpeg does, and so as most programs do; package image
// repeats them, which differs by tens of levels at a coloured edge.
func fromYCbCr(m *image.YCbCr, half image.Point) *dense.Array {
	size := m.Rect.Size()
	a := &dense.Array{Header: header(gpu.Uint8, size.Y, size.X, 3), Data: make([]byte, 3*size.X*size.Y)}
	width, height := (size.X-1)>>half.X+1, (size.Y-1)>>half.Y+1
	parallel.For(size.Y, 64, func(lo, hi int) {
		sums, colours := make([]int32, width+2), [2][]byte{make([]byte, 2*width), make([]byte, 2*width)}
		for y := lo; y < hi; y++ {
			near := y >> half.Y
			far := min(max(near+half.Y*(y%2*2-1), 0), height-1)
			for k, plane := range [2][]byte{m.Cb, m.Cr} {
				other := plane[far*m.CStride:][:width]
				for i, c := range plane[near*m.CStride:][:width] {
					sums[i+1] = 3*int32(c) + int32(other[i])
				}
				sums[0], sums[width+1] = sums[1], sums[width]
				for i, out := 0, colours[k]; i < width; i++ {
					if half.X == 0 {
						out[i] = byte((sums[i+1] + 2) >> 2)
					} else {
						out[2*i], out[2*i+1] = byte((3*sums[i+1]+sums[i]+8)>>4), byte((3*sums[i+1]+sums[i+2]+7)>>4)
					}
				}
			}
			row := a.Data[3*y*size.X:][:3*size.X]
			for x, grey := range m.Y[y*m.YStride:][:size.X] {
				row[3*x], row[3*x+1], row[3*x+2] = RGB(grey, colours[0][x], colours[1][x])
			}
		}
	})
	return a
}

// RGB converts a colour from the YCbCr of JPEG, rounding to the nearest level.
func RGB(y, cb, cr byte) (r, g, b byte) {
	const one = 1 << 16
	grey, u, v := int32(y)*one+one/2, int32(cb)-128, int32(cr)-128
	level := func(x int32) byte { return byte(min(max(x>>16, 0), 255)) }
	return level(grey + 91881*v), level(grey - 22554*u - 46802*v), level(grey + 116130*u)
}
