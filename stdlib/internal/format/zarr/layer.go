package zarr

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A layer writes one level. It gathers values until they fill a band, which is one step of its files along an axis.
type layer struct {
	dense.Header
	Options
	folder  *atomicfile.Folder
	key     string
	order   []int // the array's axis that each stored one is
	file    []int // the shape of a chunk or a shard
	axis    int   // before which files have the length 1
	done    int   // elements before the band
	band    []byte
	workers chan *[2][]byte // a chunk before and after it is compressed

	next  *layer
	steps []int // it takes every so many voxels
	few   []byte
}

func newLayer(folder *atomicfile.Folder, key string, h dense.Header, o Options, order []int, memory int) *layer {
	l := &layer{Header: h, Options: o, folder: folder, key: key, order: order, file: o.Shards}
	if o.Shards == nil {
		l.Chunks = slices.Clone(o.Chunks)
		for axis, n := range h.Shape {
			l.Chunks[axis] = min(l.Chunks[axis], n)
		}
		l.file = l.Chunks
	}
	for l.axis < len(h.Shape)-1 && l.file[l.axis] == 1 && !h.InSpace(l.axis) {
		l.axis++
	}
	l.workers = make(chan *[2][]byte, max(min(memory/8/(chunks.Count(l.file)*h.Type.Size()), parallel.Workers()), 1))
	for range cap(l.workers) {
		l.workers <- new([2][]byte)
	}
	return l
}

// describe writes the array's metadata.
func (l *layer) describe(names []string) error {
	var fill any = 0
	if dense.IsComplex(l.Type) {
		fill = []int{0, 0}
	}
	name := []string{"blosc", "zstd", "gzip", ""}[l.Codec]
	setting := []object{{"cname": "zstd", "clevel": 1, "shuffle": 1, "blocksize": 0}, {"level": 1}, {"level": gzipLevel}, nil}[l.Codec]
	m := object{"zarr_format": l.Version, "shape": chunks.Pick(l.Shape, l.order), "fill_value": fill}
	if l.Version == 2 {
		if m["dtype"] = fmt.Sprintf("<%c%d", l.Type.String()[0], l.Type.Size()); l.Type.Size() == 1 {
			m["dtype"] = fmt.Sprintf("|%c1", l.Type.String()[0])
		}
		if setting != nil {
			setting["id"] = name
		}
		m["chunks"], m["order"], m["filters"], m["compressor"], m["dimension_separator"] = chunks.Pick(l.Chunks, l.order), "C", nil, setting, "/"
		return writeJSON(l.folder, path.Join(l.key, array2), m)
	}
	named := func(name string, configuration object) object {
		return object{"name": name, "configuration": configuration}
	}
	little := named("bytes", object{"endian": "little"})
	switch l.Codec {
	case Blosc:
		setting["shuffle"], setting["typesize"] = "shuffle", l.Type.Size()
	case Zstd:
		setting["checksum"] = true
	}
	codecs := []object{little}
	if setting != nil {
		codecs = append(codecs, named(name, setting))
	}
	if l.Shards != nil {
		codecs = []object{named("sharding_indexed", object{
			"chunk_shape": chunks.Pick(l.Chunks, l.order), "codecs": codecs, "index_codecs": []object{little, {"name": "crc32c"}}, "index_location": "end",
		})}
	}
	m["node_type"], m["data_type"], m["codecs"], m["attributes"] = "array", l.Type.String(), codecs, object{}
	m["chunk_grid"], m["chunk_key_encoding"] = named("regular", object{"chunk_shape": chunks.Pick(l.file, l.order)}), named("default", object{"separator": "/"})
	if names != nil {
		m["dimension_names"] = names
	}
	return writeJSON(l.folder, path.Join(l.key, metadata3), m)
}

func (l *layer) write(data []byte) (err error) {
	for len(data) > 0 && err == nil {
		lo := chunks.Index(l.done, l.Shape)
		box := slices.Concat(slices.Repeat([]int{1}, l.axis), l.Shape[l.axis:])
		box[l.axis] = min(l.file[l.axis], l.Shape[l.axis]-lo[l.axis])
		size := chunks.Count(box) * l.Type.Size()
		n := min(size-len(l.band), len(data))
		band := data[:n]
		if data = data[n:]; n < size {
			if cap(l.band) < size {
				if l.band, err = input.Alloc(int64(size)); err != nil {
					return fmt.Errorf("a layer of its chunks is too large: %w", err)
				}
				l.band = l.band[:0]
			}
			if l.band = append(l.band, band...); len(l.band) < size {
				return nil
			}
			band, l.band = l.band, l.band[:0]
		}
		l.done += chunks.Count(box)
		if err = l.store(band, lo, box); err == nil && l.next != nil {
			err = l.thin(band, lo, box)
		}
	}
	return err
}

// thin passes the next level its voxels of a band.
func (l *layer) thin(band []byte, lo, box []int) error {
	strides, size := chunks.Strides(box, nil), l.Type.Size()
	skip := lo[l.axis] % l.steps[l.axis]
	band, box = band[skip*strides[l.axis]*size:], slices.Clone(box)
	box[l.axis] -= skip
	box = chunks.Cover(box, l.steps)
	for axis, step := range l.steps {
		strides[axis] *= step
	}
	if l.few = slices.Grow(l.few[:0], chunks.Count(box)*size)[:chunks.Count(box)*size]; len(l.few) > 0 {
		chunks.Copy(chunks.View{Data: l.few, Strides: chunks.Strides(box, nil)}, chunks.View{Data: band, Strides: strides}, box, size)
	}
	return l.next.write(l.few)
}

// store writes the files of a band, which starts at lo, on all cores.
func (l *layer) store(band []byte, lo, box []int) error {
	var (
		mu      sync.Mutex
		failure error
	)
	counts, inShard := chunks.Cover(box, l.file), chunks.Pick(chunks.Cover(l.file, l.Chunks), l.order)
	parallel.For(chunks.Count(counts), 1, func(n, _ int) {
		buffers := <-l.workers
		defer func() { l.workers <- buffers }()
		index, corner := chunks.Index(n, counts), make([]int, len(box))
		content, entries := buffers[1][:0], []uint64{}
		for k := range chunks.Count(inShard) {
			for stored, i := range chunks.Index(k, inShard) {
				axis := l.order[stored]
				corner[axis] = index[axis]*l.file[axis] + i*l.Chunks[axis]
			}
			if start := len(content); l.cut(&buffers[0], band, box, corner) {
				content = l.compress(content, buffers[0])
				entries = append(entries, uint64(start), uint64(len(content)-start))
			} else {
				entries = append(entries, math.MaxUint64, math.MaxUint64)
			}
		}
		if len(content) == 0 {
			return
		} else if l.Shards != nil {
			content = append(content, codec.AppendCRC32C(dense.View[byte](entries))...)
		}
		for axis := range index {
			index[axis] += lo[axis] / l.file[axis]
		}
		buffers[1] = content
		err := l.folder.WriteFile(path.Join(l.key, map[int]string{3: "c"}[l.Version], dense.Join(chunks.Pick(index, l.order), "/")), content)
		mu.Lock()
		defer mu.Unlock()
		failure = cmp.Or(failure, err)
	})
	return failure
}

// cut copies the chunk at a corner of a band, and reports whether it has anything but zeros, which need not be stored.
func (l *layer) cut(chunk *[]byte, band []byte, box, corner []int) bool {
	size, part := l.Type.Size(), make([]int, len(box))
	for axis := range part {
		if part[axis] = min(l.Chunks[axis], box[axis]-corner[axis]); part[axis] <= 0 {
			return false
		}
	}
	if *chunk == nil {
		*chunk = make([]byte, chunks.Count(l.Chunks)*size)
	} else if !slices.Equal(part, l.Chunks) {
		clear(*chunk)
	}
	strides := chunks.Strides(box, nil)
	from := chunks.View{Data: band[chunks.Offset(corner, strides)*size:], Strides: strides}
	chunks.Copy(chunks.View{Data: *chunk, Strides: chunks.Strides(l.Chunks, l.order)}, from, part, size)
	return (*chunk)[0] != 0 || !bytes.Equal((*chunk)[1:], (*chunk)[:len(*chunk)-1])
}

const gzipLevel = 4

var zippers = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzipLevel) // the level is valid
	return w
}}

func (l *layer) compress(dst, chunk []byte) []byte {
	switch l.Codec {
	case Blosc:
		return codec.AppendBlosc(dst, chunk, l.Type.Size())
	case Zstd:
		return codec.AppendZstd(dst, chunk)
	case Gzip:
		out, w := bytes.NewBuffer(dst), zippers.Get().(*gzip.Writer)
		defer zippers.Put(w)
		w.Reset(out)
		_, _ = w.Write(chunk) // a buffer takes everything
		_ = w.Close()
		return out.Bytes()
	}
	return append(dst, chunk...)
}
