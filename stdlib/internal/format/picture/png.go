package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// WritePNG writes an array of uint8 or uint16, height by width, with up to 4 channels.
// Package image/png would change the channels: it drops an opaque alpha, and has no grey with alpha.
func WritePNG(w io.Writer, a *dense.Array) error {
	shape := append(slices.Clone(a.Shape), 1)
	if len(a.Shape) < 2 || len(a.Shape) > 3 || shape[2] > 4 || len(a.Data) == 0 {
		return fmt.Errorf("PNG holds height by width with up to 4 channels, and the shape is %v; use TIFF", a.Shape)
	} else if a.Type != gpu.Uint8 && a.Type != gpu.Uint16 {
		return fmt.Errorf("PNG holds uint8 or uint16, and the type is %v; use TIFF, or convert it with As", a.Type)
	}
	colourTypes := [...]byte{1: 0, 2: 4, 3: 2, 4: 6}
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(shape[1])), uint32(shape[0]))
	header = append(header, byte(8*a.Type.Size()), colourTypes[shape[2]], 0, 0, 0)

	var packed bytes.Buffer
	zip := zlib.NewWriter(&packed)
	const filterUp = 2
	stride := len(a.Data) / shape[0]
	above, line := make([]byte, stride), make([]byte, 1+stride)
	for row := range slices.Chunk(a.Data, stride) {
		line[0] = filterUp
		for i, b := range row {
			line[1+i] = b - above[i]
		}
		dense.Swap(line[1:], a.Type.Size())
		if _, err := zip.Write(line); err != nil {
			return err
		}
		above = row
	}
	if err := zip.Close(); err != nil {
		return err
	}

	file := appendChunk([]byte(codecs[0].mark), "IHDR", header)
	for part := range slices.Chunk(packed.Bytes(), 1<<24) {
		file = appendChunk(file, "IDAT", part)
	}
	_, err := w.Write(appendChunk(file, "IEND", nil))
	return err
}

func appendChunk(file []byte, name string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, name...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
