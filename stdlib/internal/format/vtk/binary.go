package vtk

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/pierrec/lz4/v4"

	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

var errBlocks = errors.New("its compressed blocks do not have the sizes in their header")

// binary returns the size bytes of an array that is base64 or raw.
func (d *document) binary(a dataArray, size int64) (data []byte, err error) {
	if data = a.Text; a.Format == "appended" {
		end := len(d.appended)
		if next, _ := slices.BinarySearch(d.offsets, a.Offset+1); next < len(d.offsets) {
			end = min(end, d.offsets[next])
		}
		if a.Offset < 0 || a.Offset > end {
			return nil, input.ErrCutOff
		}
		data = d.appended[a.Offset:end]
	}
	if a.Format != "appended" || d.Appended.Encoding != "raw" {
		if data, err = decodeBase64(data); err != nil {
			return nil, err
		}
	}
	width := map[bool]int{true: 8, false: 4}[d.HeaderType == "UInt64"]
	next := func() (n int64) { // a number of the header, or -1
		if len(data) < width {
			return -1
		}
		for i := range width {
			if d.ByteOrder != "BigEndian" {
				i = width - 1 - i
			}
			n = n<<8 | int64(data[i])
		}
		data = data[width:]
		return n
	}
	if d.Compressor == "" {
		if next() < size || int64(len(data)) < size {
			return nil, input.ErrCutOff
		}
		return bytes.Clone(data[:size]), nil
	}

	blocks, blockSize, _ := next(), next(), next()
	if blocks < 0 || blocks > int64(len(data)/width) || blockSize < 1 {
		return nil, errBlocks
	}
	lengths := make([]int64, blocks)
	for i := range lengths {
		lengths[i] = next()
	}
	var out []byte
	for _, length := range lengths {
		if length < 0 || length > int64(len(data)) {
			return nil, input.ErrCutOff
		}
		block, err := d.expand(data[:length], min(blockSize, size-int64(len(out))))
		if err != nil {
			return nil, err
		}
		if out, data = append(out, block...), data[length:]; int64(len(out)) == size {
			return out, nil
		}
	}
	return nil, errBlocks
}

func (d *document) expand(packed []byte, n int64) ([]byte, error) {
	switch d.Compressor {
	case "vtkZLibDataCompressor":
		return input.Expand(packed, input.Zlib, n)
	case "vtkLZMADataCompressor":
		return input.Expand(packed, input.XZ, n)
	case "vtkLZ4DataCompressor":
		const bestRatio = 256
		block := make([]byte, min(n, bestRatio*int64(len(packed))))
		if have, err := lz4.UncompressBlock(packed, block); err != nil || int64(have) != n {
			return nil, errBlocks
		}
		return block, nil
	}
	return nil, fmt.Errorf("its compressor %.40q is not supported", d.Compressor)
}

// decodeBase64 decodes text in which the header and the data may each have been padded.
func decodeBase64(text []byte) (data []byte, err error) {
	text = bytes.Join(bytes.Fields(text), nil)
	for len(text) > 0 && err == nil {
		end := len(text)
		if i := bytes.IndexByte(text, '='); i >= 0 {
			end = min(end, i/4*4+4)
		}
		data, err = base64.StdEncoding.AppendDecode(data, text[:end])
		text = text[end:]
	}
	return data, err
}
