package dicom

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strings"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A mosaic is how Siemens lays the slices of a volume side by side in one frame. Any other frame is one tile.
type mosaic struct {
	tiles, side int
	normal      [3]float64 // from tile to tile, or zero
}

func (o *object) mosaic(g grid) (mosaic, error) {
	if !strings.Contains(o.text(imageType), "MOSAIC") {
		return mosaic{tiles: 1, side: 1}, nil
	}
	m := mosaic{tiles: o.short(mosaicCount, 0)}
	if count := o.siemens("NumberOfImagesInMosaic"); len(count) > 0 {
		m.tiles = int(min(count[0], math.MaxUint16))
	}
	copy(m.normal[:], o.siemens("SliceNormalVector"))
	if m.side = int(math.Ceil(math.Sqrt(float64(m.tiles)))); m.tiles < 1 || min(g.rows, g.columns) < m.side {
		return m, errors.New("it is a Siemens mosaic, but the private header that counts its slices is missing or wrong")
	}
	return m, nil
}

// siemens returns the numbers of a field of the private CSA header. A field has a name of 64 bytes, five words of
// which the fourth counts its items, and the items: four words of which the second is a length, then padded text.
func (o *object) siemens(name string) (values []float64) {
	for _, t := range []tag{siemensHeader, siemensHeader + 0x100} {
		data := o.dataset[t].data
		at := bytes.Index(data, []byte(name+"\x00"))
		if at < 0 || len(data) < at+84 {
			continue
		}
		count := binary.LittleEndian.Uint32(data[at+76:])
		for data = data[at+84:]; count > 0 && len(data) >= 16; count-- {
			length := min(int(binary.LittleEndian.Uint32(data[4:])), len(data)-16)
			if x, ok := input.ParseFloat(strings.Trim(string(data[16:16+length]), " \x00")); ok && length > 0 && math.Abs(x) < math.MaxInt32 {
				values = append(values, x)
			}
			data = data[min(16+(length+3)&^3, len(data)):]
		}
	}
	return values
}

// cut copies a tile with the grid g out of the values of a whole frame, which has so many rows.
func (m mosaic) cut(dst, whole []byte, rows, tile int, g grid) {
	row, stride := g.bytes()/g.rows, len(whole)/rows
	for y := range g.rows {
		copy(dst[y*row:][:row], whole[(tile/m.side*g.rows+y)*stride+tile%m.side*row:])
	}
}
