package tiff

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
)

// The compressions.
const (
	none       = 1
	fax3       = 3
	fax4       = 4
	lzwCodes   = 5
	jpegStream = 7
	deflate    = 8
	packBits   = 32773
	oldDeflate = 32946
	lzma       = 34925
	zstandard  = 50000
)

// A tiling is how a page is cut into strips or tiles, and how those are coded.
type tiling struct {
	plane
	t                                   gpu.DType
	tileDepth, tileHeight, tileWidth    int
	deep, down, across, planes          int // the numbers of tiles, and of planes of them
	tileSamples                         int
	strips                              bool
	offsets, counts                     []int
	compression, predictor, photometric int
	reversed, bigEndian                 bool
	tables                              []byte
}

func ceil(a, b int) int { return (a-1)/b + 1 }

func (p *page) tiling(t gpu.DType) (*tiling, error) {
	g := &tiling{
		plane: p.plane, t: t, tileDepth: p.int(tileDepth, 1), tileHeight: p.int(tileLength, 0), tileWidth: p.int(tileWidth, 0),
		planes: 1, tileSamples: p.samples, compression: p.int(compression, none), predictor: p.int(predictor, 1),
		photometric: p.int(photometric, 1), reversed: p.int(fillOrder, 1) == 2, bigEndian: p.order == binary.BigEndian,
	}
	if g.strips = g.tileWidth == 0; g.strips {
		g.tileDepth, g.tileHeight, g.tileWidth = 1, min(cmp.Or(p.int(rowsPerStrip, 0), p.height), p.height), p.width
	}
	if p.separate {
		g.planes, g.tileSamples = p.samples, 1
	}
	size, err := input.Product(g.tileDepth, g.tileHeight, g.tileWidth, g.tileSamples, t.Size())
	if err = cmp.Or(err, input.Check(size*int64(parallel.Workers())/2)); err != nil {
		return nil, err
	} else if size == 0 {
		return nil, errDamaged
	}
	g.deep, g.down, g.across = ceil(p.depth, g.tileDepth), ceil(p.height, g.tileHeight), ceil(p.width, g.tileWidth)
	n := g.planes * g.deep * g.down * g.across
	const spare = 64 << 20 // bytes of padding, for a small picture in large tiles
	if padded := float64(n) * float64(size); padded > 8*float64(p.depth*p.height*p.width*p.samples*t.Size())+spare {
		return nil, errors.New("its tiles are far larger than its picture, like a compression bomb")
	}
	if g.offsets, g.counts = p.ints(tileOffsets, n), p.ints(tileCounts, n); len(g.offsets) == 0 {
		g.offsets, g.counts = p.ints(stripOffsets, n), p.ints(stripCounts, n)
	}
	g.tables, _ = p.field(jpegTables, 1<<16)
	if p.err != nil {
		return nil, p.err
	} else if len(g.offsets) < n || len(g.counts) < n && g.compression != none {
		return nil, fmt.Errorf("%w or damaged: a page has %d of its %d strips or tiles", input.ErrCutOff, len(g.offsets), n)
	}
	return g, nil
}

// decode fills dst with the page, in this machine's byte order.
func (p *page) decode(dst []byte, t gpu.DType) error {
	g, err := p.tiling(t)
	if err != nil {
		return err
	}
	errs := make([]error, parallel.Workers())
	parallel.ForWorker(len(g.offsets), 1+1<<16/(g.tileHeight*g.tileWidth), func(worker, lo, hi int) {
		for i := lo; i < hi && errs[worker] == nil; i++ {
			errs[worker] = g.place(dst, p.File, i)
		}
	})
	return cmp.Or(errs...)
}

// place decodes tile i into its part of the page.
func (g *tiling) place(dst []byte, file *input.File, i int) error {
	x, y := i%g.across*g.tileWidth, i/g.across%g.down*g.tileHeight
	z, sample := i/g.across/g.down%g.deep*g.tileDepth, i/g.across/g.down/g.deep
	rows := g.tileDepth * g.tileHeight
	if g.strips {
		rows = min(rows, g.height-y)
	}
	size := rows * ceil(g.tileWidth*g.tileSamples*g.bits, 8)
	stored := size
	if g.compression != none {
		stored = g.counts[i]
	}
	pixel := g.tileSamples * g.t.Size()
	var tile []byte // stays nil for a tile that a sparse file leaves out
	if g.offsets[i] != 0 && stored != 0 {
		packed, err := file.Bytes(int64(g.offsets[i]), int64(stored))
		if err != nil {
			return err
		}
		if tile, err = g.expand(packed, rows, size); err != nil {
			return err
		}
		if tile, err = g.samples(tile, rows); err != nil {
			return err
		}
	}
	for row := range rows {
		if plane, line := z+row/g.tileHeight, y+row%g.tileHeight; plane < g.depth && line < g.height {
			to := dst[(((sample*g.depth+plane)*g.height+line)*g.width+x)*pixel:][:min(g.tileWidth, g.width-x)*pixel]
			if tile == nil {
				clear(to)
			} else {
				copy(to, tile[row*g.tileWidth*pixel:])
			}
		}
	}
	return nil
}

// expand returns the size bytes that a tile holds compressed.
func (g *tiling) expand(packed []byte, rows, size int) ([]byte, error) {
	if g.reversed {
		for i, b := range packed {
			packed[i] = bits.Reverse8(b)
		}
	}
	var r io.Reader = bytes.NewReader(packed)
	switch g.compression {
	case none:
		return packed, nil
	case packBits:
		if size/128 > len(packed) {
			return nil, input.ErrCutOff
		}
		tile := make([]byte, size)
		return tile, input.UnpackBits(tile, packed)
	case jpegStream:
		return g.expandJPEG(packed, size)
	case deflate, oldDeflate:
		return input.Expand(packed, input.Zlib, int64(size))
	case lzma:
		return input.Expand(packed, input.XZ, int64(size))
	case lzwCodes:
		r = lzw.NewReader(r, lzw.MSB, 8)
	case fax3, fax4:
		group := map[int]ccitt.SubFormat{fax3: ccitt.Group3, fax4: ccitt.Group4}[g.compression]
		r = ccitt.NewReader(r, ccitt.MSB, group, g.tileWidth, rows, &ccitt.Options{Invert: true})
	case zstandard:
		z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<27))
		if err != nil {
			return nil, err
		}
		defer z.Close()
		r = z
	default:
		return nil, fmt.Errorf("its compression %d is not supported; convert it with: tiffcp -c zip IN.tif OUT.tif", g.compression)
	}
	tile, err := input.ReadN(r, int64(size))
	if err != nil && !errors.Is(err, input.ErrCutOff) {
		err = fmt.Errorf("its compressed data is damaged (%w)", err)
	}
	return tile, err
}

func (g *tiling) expandJPEG(packed []byte, size int) ([]byte, error) {
	if len(g.tables) > 4 && len(packed) > 2 {
		packed = slices.Concat(g.tables[:len(g.tables)-2], packed[2:])
	}
	const rgb = 2
	a, err := picture.EmbeddedJPEG(packed, g.tileHeight, g.tileWidth, g.photometric == rgb)
	if err != nil {
		return nil, err
	} else if len(a.Data) < size || len(a.Data) != a.Shape[0]*g.tileWidth*g.tileSamples {
		return nil, errDamaged
	}
	return a.Data[:size], nil
}

// samples turns a tile's bytes into elements: it unpacks them, orders their bytes and undoes the predictor.
func (g *tiling) samples(tile []byte, rows int) ([]byte, error) {
	const ycbcr, horizontal, floating = 6, 2, 3
	n, size := g.tileWidth*g.tileSamples, dense.Part(g.t).Size()
	half := g.format == 3 && g.bits == 16
	if half {
		size = 2
	}
	switch {
	case g.photometric == ycbcr && g.compression != jpegStream:
		return nil, errors.New("its colours are YCbCr without JPEG, which is not supported; convert it with: tiff2rgba IN.tif OUT.tif")
	case g.bits != 8*g.t.Size() && !half:
		tile = g.unpack(tile, rows)
	case g.predictor == floating && !dense.IsComplex(g.t):
		for row := range slices.Chunk(tile, n*size) {
			accumulate(row, g.tileSamples)
			copy(row, dense.RowMajor(row, []int{n, size}, 1))
		}
		dense.Swap(tile, size)
	case g.bigEndian:
		dense.Swap(tile, size)
	}
	if g.predictor == horizontal {
		for row := range slices.Chunk(tile, len(tile)/rows) {
			switch size {
			case 1:
				accumulate(row, g.tileSamples)
			case 2:
				accumulate(dense.View[uint16](row), g.tileSamples)
			case 4:
				accumulate(dense.View[uint32](row), g.tileSamples)
			default:
				accumulate(dense.View[uint64](row), g.tileSamples)
			}
		}
	}
	if half {
		values := make([]float32, len(tile)/2)
		for i, h := range dense.View[uint16](tile) {
			values[i] = dense.Half(h)
		}
		tile = dense.View[byte](values)
	}
	return tile, nil
}

func accumulate[T uint8 | uint16 | uint32 | uint64](row []T, stride int) {
	for i := stride; i < len(row); i++ {
		row[i] += row[i-stride]
	}
}

// unpack widens samples that do not fill their type. Each row starts on a byte.
func (g *tiling) unpack(tile []byte, rows int) []byte {
	values := make([]uint32, g.tileWidth*g.tileSamples)
	out := make([]byte, rows*len(values)*g.t.Size())
	for y := range rows {
		row, held, count := tile[y*len(tile)/rows:], uint64(0), 0
		for i := range values {
			for ; count < g.bits; count += 8 {
				held, row = held<<8|uint64(row[0]), row[1:]
			}
			count -= g.bits
			values[i] = uint32(held >> count & (1<<g.bits - 1))
			if g.bits == 24 && !g.bigEndian {
				values[i] = bits.ReverseBytes32(values[i]) >> 8
			}
		}
		dense.Store(out[y*len(values)*g.t.Size():], g.t, values)
	}
	return out
}
