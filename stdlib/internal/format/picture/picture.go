// Package picture converts between arrays and PNG, JPEG and BMP pictures.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"golang.org/x/image/bmp"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

type codec struct {
	name, mark string
	config     func(io.Reader) (image.Config, error)
	decode     func(io.Reader) (image.Image, error)
	perByte    int64 // the most pixels that a byte of the file can describe
}

var codecs = []codec{
	{"PNG", "\x89PNG\r\n\x1a\n", png.DecodeConfig, png.Decode, 8 * input.DeflateRatio},
	{"JPEG", "\xff\xd8\xff", jpeg.DecodeConfig, jpeg.Decode, 1024},
	{"BMP", "BM", bmp.DecodeConfig, bmp.Decode, 8},
}

func find(head []byte) int {
	return slices.IndexFunc(codecs, func(c codec) bool {
		// Text can start with BM too, but has no zeros where a BMP file gives the length of its header.
		return bytes.HasPrefix(head, []byte(c.mark)) && (c.name != "BMP" || len(head) > 17 && head[16]|head[17] == 0)
	})
}

// Matches reports whether a file that starts with head is a PNG, JPEG or BMP picture.
func Matches(head []byte) bool { return find(head) >= 0 }

// Open reads a picture into memory, upright, as height by width, and by 2, 3 or 4 channels unless it is plain grey.
func Open(path string) (*dense.File, error) {
	f, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := f.Bytes(0, f.Size)
	if err != nil {
		return nil, err
	}
	img, err := Decode(data)
	if err != nil {
		return nil, err
	}
	name := codecs[find(data)].name
	const colourType, greyAndAlpha = 25, 4
	a := toArray(img, name == "PNG" && data[colourType]&^greyAndAlpha == 0)
	file := a.File(name)
	Upright(file, orientation(exif(data)))
	return file, nil
}

// Decode decodes a picture, having checked that its size is within the limits.
func Decode(data []byte) (image.Image, error) {
	i := find(data)
	if i < 0 {
		return nil, errors.New("it is not a PNG, JPEG or BMP picture")
	}
	c := codecs[i]
	config, err := c.config(bytes.NewReader(data))
	if err != nil {
		return nil, c.explain(err)
	}
	pixels, err := input.Product(config.Width, config.Height)
	const working = 12 // bytes a pixel, for the decoder's picture and the array
	switch {
	case err != nil:
	case pixels == 0:
		err = errors.New("the picture is empty")
	case pixels/c.perByte > int64(len(data)):
		err = fmt.Errorf("%w: %s cannot hold %d by %d pixels", input.ErrCutOff, input.Size(int64(len(data))), config.Width, config.Height)
	default:
		err = input.Check(working * pixels)
	}
	if err != nil {
		return nil, err
	}
	img, err := c.decode(bytes.NewReader(data))
	return img, c.explain(err)
}

func (c codec) explain(err error) error {
	if err = input.Cause(err); err == nil || errors.Is(err, input.ErrCutOff) {
		return err
	}
	return fmt.Errorf("it is a %s picture that is cut off, damaged or of a rare kind (%w)", c.name, err)
}

// toArray returns a picture's pixels. A palette is looked up. If grey is set, one colour channel stands for all three.
func toArray(img image.Image, grey bool) *dense.Array {
	if m, ok := img.(*image.YCbCr); ok {
		if half, usual := halvings[m.SubsampleRatio]; usual {
			return fromYCbCr(m, half)
		}
	}
	var (
		pixels         []byte
		stride, stored int
		t              = gpu.Uint8
		alpha          bool
	)
	switch m := img.(type) {
	case *image.Gray:
		pixels, stride, stored, grey = m.Pix, m.Stride, 1, true
	case *image.Gray16:
		pixels, stride, stored, grey, t = m.Pix, m.Stride, 1, true, gpu.Uint16
	case *image.NRGBA:
		pixels, stride, stored, alpha = m.Pix, m.Stride, 4, true
	case *image.NRGBA64:
		pixels, stride, stored, alpha, t = m.Pix, m.Stride, 4, true, gpu.Uint16
	case *image.RGBA64:
		pixels, stride, stored, t = m.Pix, m.Stride, 4, gpu.Uint16
	case *image.Paletted:
		var table [256]color.NRGBA
		grey = true
		for i, c := range m.Palette[:min(len(m.Palette), len(table))] {
			table[i] = color.NRGBAModel.Convert(c).(color.NRGBA)
			grey, alpha = grey && table[i].R == table[i].G && table[i].G == table[i].B, alpha || table[i].A != 0xff
		}
		colours := make([]color.NRGBA, len(m.Pix))
		for i, index := range m.Pix {
			colours[i] = table[index]
		}
		pixels, stride, stored = dense.View[byte](colours), 4*m.Stride, 4
	default:
		rgba, ok := img.(*image.RGBA)
		if !ok {
			rgba = image.NewRGBA(img.Bounds())
			draw.Draw(rgba, rgba.Rect, img, rgba.Rect.Min, draw.Src)
		}
		pixels, stride, stored = rgba.Pix, rgba.Stride, 4
	}
	channels := []int{0, 1, 2}
	if grey {
		channels = channels[:1]
	}
	if alpha {
		channels = append(channels, 3)
	}
	size := img.Bounds().Size()
	a := &dense.Array{Header: header(t, size.Y, size.X, len(channels))}
	if t == gpu.Uint8 {
		a.Data = pick(pixels, size, stride, stored, channels)
	} else {
		a.Data = dense.View[byte](pick(dense.View[uint16](pixels), size, stride/2, stored, channels))
		dense.Swap(a.Data, 2)
	}
	return a
}

// header returns the header of a picture, which has no third axis if it has one channel.
func header(t gpu.DType, height, width, channels int) dense.Header {
	h := dense.Header{Type: t, Shape: []int{height, width}}
	if channels > 1 {
		h.Shape = append(h.Shape, channels)
	}
	h.Direction = dense.Axes(len(h.Shape), channels > 1)
	return h
}

// pick copies the chosen channels of pixels that have so many stored.
func pick[T any](pixels []T, size image.Point, stride, stored int, channels []int) []T {
	out := make([]T, size.X*size.Y*len(channels))
	for y := range size.Y {
		from, to := pixels[y*stride:][:size.X*stored], out[y*size.X*len(channels):][:size.X*len(channels)]
		if len(channels) == stored {
			copy(to, from)
			continue
		}
		for k, c := range channels {
			for x := range size.X {
				to[x*len(channels)+k] = from[x*stored+c]
			}
		}
	}
	return out
}
