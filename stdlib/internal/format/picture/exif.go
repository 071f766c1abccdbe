package picture

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// exif returns the EXIF block of a JPEG or PNG file, or nil.
func exif(data []byte) []byte {
	if rest, ok := bytes.CutPrefix(data, []byte(codecs[0].mark)); ok {
		for len(rest) >= 12 {
			end := min(12+int(binary.BigEndian.Uint32(rest)), len(rest))
			if string(rest[4:8]) == "eXIf" {
				return rest[8:end]
			}
			rest = rest[end:]
		}
		return nil
	}
	const application1, startOfScan = 0xe1, 0xda
	for rest := data[2:]; len(rest) >= 4 && rest[0] == 0xff && rest[1] != startOfScan; {
		end := min(2+max(2, int(binary.BigEndian.Uint16(rest[2:]))), len(rest))
		if block, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == application1 {
			return block
		}
		rest = rest[end:]
	}
	return nil
}

// orientation returns the tag of that name in an EXIF block, which is laid out as a TIFF file is, or 0.
func orientation(block []byte) int {
	if len(block) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.LittleEndian
	if block[0] == 'M' {
		order = binary.BigEndian
	}
	const tag, entry = 274, 12
	directory := block[min(int(order.Uint32(block[4:])), len(block)-2):]
	for e := range slices.Chunk(directory[2:min(2+entry*int(order.Uint16(directory)), len(directory))], entry) {
		if len(e) == entry && order.Uint16(e) == tag {
			return int(order.Uint16(e[8:]))
		}
	}
	return 0
}

// Upright turns and mirrors a picture, whose first axes are its rows and columns, as an orientation from 2 to 8 asks.
func Upright(f *dense.File, orientation int) {
	if orientation < 2 || orientation > 8 {
		return
	}
	if orientation > 4 {
		order, direction := dense.InOrder(len(f.Shape)), f.Direction
		order[0], order[1] = 1, 0
		f.Reorder(order)
		f.Direction = direction
	}
	size, _ := f.Size()
	row, turn := int(size)/f.Shape[0], (orientation-1)%4
	pixel := row / f.Shape[1]
	f.Rework(func(data []byte) []byte {
		if turn >= 2 {
			reverse(data, row)
		}
		for line := range slices.Chunk(data, row) {
			if turn == 1 || turn == 2 {
				reverse(line, pixel)
			}
		}
		return data
	})
}

// reverse reverses the order of the runs of so many bytes.
func reverse(data []byte, run int) {
	slices.Reverse(data)
	for part := range slices.Chunk(data, run) {
		slices.Reverse(part)
	}
}
