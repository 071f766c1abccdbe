package volume

import (
	"context"
	"errors"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/zarr"
	"github.com/gopherscope/gopherscope/stdlib/internal/raw"
)

// ZarrOptions say how [WriteZarr] stores a volume. The zero ZarrOptions give what [Write] makes of a name that ends in .zarr.
type ZarrOptions struct {
	// Version is Zarr's: 3, the default, for OME-Zarr 0.5, or 2 for OME-Zarr 0.4, which older viewers need.
	Version int

	// Chunks is the shape of a chunk, along the volume's own axes. By default it is a box in space of up to 2 MiB.
	// Shards, a multiple of that, is the shape of a file of chunks. One layer of chunks or shards is held in memory.
	Chunks, Shards []int

	// Levels is the number of resolutions. Each takes every second voxel of the last along its finest axes, so that labels
	// stay labels. By default they go on until no axis in space is longer than 256.
	Levels int

	// Codec compresses the chunks.
	Codec Codec

	// Plain writes one array with no levels and no geometry, in place of an image of OME-Zarr.
	Plain bool
}

// A Codec is a way to compress the chunks of a Zarr store.
type Codec int

// The codecs.
const (
	Blosc        = Codec(zarr.Blosc) // Zstandard over shuffled bytes
	Zstd         = Codec(zarr.Zstd)
	Gzip         = Codec(zarr.Gzip)
	Uncompressed = Codec(zarr.Uncompressed)
)

// WriteZarr replaces the folder at path with a volume or a stream as OME-Zarr, chunk by chunk on all cores, and in one step.
// It refuses to replace a folder that holds more than one array or image.
func WriteZarr(ctx context.Context, path string, source Source, options ...ZarrOptions) (err error) {
	defer raw.Catch(&err)
	s, _ := source.(*Stream)
	if v, ok := source.(*Volume); ok {
		if s, err = NewStream(v, StreamOptions{Device: gpu.CPU()}); err != nil {
			return dense.WriteFailure(path, err)
		}
		defer s.Close()
	} else if s == nil {
		return dense.WriteFailure(path, errors.New("the volume has no data"))
	}
	o := raw.Options(options)
	return s.write(ctx, path, &zarr.Options{Version: o.Version, Chunks: o.Chunks, Shards: o.Shards, Levels: o.Levels, Codec: zarr.Codec(o.Codec), Plain: o.Plain})
}
