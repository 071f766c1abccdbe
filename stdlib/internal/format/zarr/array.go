package zarr

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/codec"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/tree"
)

// An array is how the chunks of one are found and decoded.
type array struct {
	element
	key    func(index []int) string
	levels []level // the files, then the chunks within each that is a shard, and so on
	order  []int   // of the axes as the next codec sees them
	steps  []codec.Step
}

// A level is a grid of chunks or of shards.
type level struct {
	chunk []int

	// The rest is for the index of the shard that these chunks lie in.
	order      []int
	indexFirst bool
	indexSteps []codec.Step
	bigEndian  bool
}

// An element is a stored type of number.
type element struct {
	gpu.DType
	name      string // as stored
	bigEndian bool
}

var numPyType = regexp.MustCompile(`^([<>|=])([biufc])(\d+)$`)

// elementOf takes a type as either version names it. It gives one with only a name if that is no number.
func elementOf(text json.RawMessage) (e element, ok bool) {
	if json.Unmarshal(text, &e.name) != nil {
		return element{name: "other"}, false
	}
	if m := numPyType.FindStringSubmatch(e.name); m != nil {
		size, _ := strconv.Atoi(m[3])
		e.name, e.bigEndian = map[string]string{"i": "int", "u": "uint", "f": "float", "c": "complex"}[m[2]]+strconv.Itoa(8*size), m[1] == ">"
		if m[2] == "b" {
			e.name = "bool"
		}
	}
	e.DType, ok = dense.TypeNamed(cmp.Or(map[string]string{"bool": "uint8", "float16": "float32"}[e.name], e.name))
	return e, ok
}

// size returns the bytes in a stored element.
func (e element) size() int {
	if e.name == "float16" {
		return 2
	}
	return e.Size()
}

// fill returns the element that a value of the metadata stands for.
func (e element) fill(text json.RawMessage) ([]byte, error) {
	var parts []json.RawMessage
	if json.Unmarshal(text, &parts) != nil {
		parts = []json.RawMessage{text}
	}
	t, data := dense.Part(e.DType), make([]byte, e.Size())
	for k, part := range parts[:min(len(parts), len(data)/t.Size())] {
		word, into := strings.Trim(string(part), `"`), data[k*t.Size():][:t.Size()]
		word = cmp.Or(map[string]string{"true": "1", "false": "0", "": "0"}[word], word)
		if bits, err := strconv.ParseUint(word, 0, 64); err == nil && e.name == "float16" && strings.HasPrefix(word, "0x") {
			dense.Store(into, t, []float32{dense.Half(uint16(bits))})
		} else if err == nil && (!dense.IsFloat(t) || strings.HasPrefix(word, "0x")) {
			copy(into, binary.LittleEndian.AppendUint64(nil, bits))
		} else if n, err := strconv.ParseInt(word, 10, 64); err == nil {
			dense.Store(into, t, []int64{n})
		} else if x, err := strconv.ParseFloat(word, 64); err == nil && (dense.IsFloat(t) || x == math.Trunc(x)) {
			dense.Store(into, t, []float64{x})
		} else {
			return nil, fmt.Errorf("its fill value %.40q is no %s", word, e.name)
		}
	}
	return data, nil
}

// plan reads how an array is stored.
func (m *metadata) plan(e element) (*array, error) {
	a := &array{element: e, order: dense.InOrder(len(m.Shape))}
	if m.Format == 2 {
		a.levels = []level{{chunk: m.Chunks}}
		a.key = func(index []int) string { return cmp.Or(dense.Join(index, cmp.Or(m.Separator, ".")), "0") }
		if m.Order == "F" {
			slices.Reverse(a.order)
		}
		codecs := m.Filters
		if m.Compressor != nil {
			codecs = append(codecs, *m.Compressor)
		}
		return a, cmp.Or(checkSeparator(m.Separator), a.add(codecs))
	}
	if m.Grid.Name != "regular" || len(m.Transformers) > 0 || m.Keys.Name != "default" && m.Keys.Name != "v2" {
		return nil, tree.Unread("its chunks are not a regular grid of files, which is all that is read")
	}
	a.levels = []level{{chunk: m.Grid.ChunkShape}}
	a.key = func(index []int) string {
		if m.Keys.Name == "v2" {
			return cmp.Or(dense.Join(index, cmp.Or(m.Keys.Separator, ".")), "0")
		} else if separator := cmp.Or(m.Keys.Separator, "/"); len(index) > 0 {
			return "c" + separator + dense.Join(index, separator)
		}
		return "c"
	}
	return a, cmp.Or(checkSeparator(m.Keys.Separator), a.add(m.Codecs))
}

func checkSeparator(s string) error {
	if s != "" && s != "." && s != "/" {
		return fmt.Errorf("the names of its chunks have the separator %.20q", s)
	}
	return nil
}

func isPermutation(order []int, n int) bool {
	return slices.Equal(slices.Sorted(slices.Values(order)), dense.InOrder(n))
}

var plainSteps = map[string]codec.Step{
	"blosc": codec.Blosc, "zstd": codec.Zstd, "zlib": codec.Zlib, "gzip": codec.Stream(input.Gzip), "bz2": codec.Stream(input.Bzip2),
	"lzma": codec.Stream(input.XZ), "lz4": codec.SizedLZ4, "crc32c": codec.CRC32C, "fletcher32": codec.Fletcher32,
}

// add takes in codecs, in the order in which they were applied.
func (a *array) add(codecs []extension) error {
	for k, c := range codecs {
		name, step := strings.TrimPrefix(c.Name, "numcodecs."), codec.Step(nil)
		switch name {
		case "transpose":
			if !isPermutation(c.Order, len(a.order)) {
				return errors.New("the order of its transposed axes is damaged")
			}
			a.order = chunks.Pick(a.order, c.Order)
		case "bytes", "endian":
			a.bigEndian = c.Endian == "big"
		case "sharding_indexed":
			if k < len(codecs)-1 || a.steps != nil {
				return tree.Unread("its shards are encoded as wholes, which is not read")
			}
			return a.addShards(c)
		case "bitround", "quantize": // they only drop digits
			if c.AsType != c.Type {
				return unknownCodec(c)
			}
		case "shuffle":
			step = codec.Unshuffle(cmp.Or(c.ElementSize, 4))
		case "delta":
			if step = a.delta(c); step == nil {
				return unknownCodec(c)
			}
		default:
			if step = plainSteps[name]; step == nil || c.Location == "start" {
				return unknownCodec(c)
			}
		}
		if step != nil {
			a.steps = slices.Insert(a.steps, 0, step)
		}
	}
	return nil
}

func unknownCodec(c extension) error {
	return tree.Unread(fmt.Sprintf("it needs the codec %.40q in a form that is not read; save it again with Blosc or Zstandard", c.Name))
}

// delta returns the step for differences that have the type of the values, or else nil.
func (a *array) delta(c extension) codec.Step {
	e, ok := elementOf(json.RawMessage(strconv.Quote(c.Type)))
	if !ok || e.bigEndian || e.size() != e.Size() || dense.IsComplex(e.DType) || cmp.Or(c.AsType, c.Type) != c.Type {
		return nil
	}
	sum := map[int]func([]byte){1: accumulate[uint8], 2: accumulate[uint16], 4: accumulate[uint32], 8: accumulate[uint64]}[e.Size()]
	if dense.IsFloat(e.DType) {
		sum = map[int]func([]byte){4: accumulate[float32], 8: accumulate[float64]}[e.Size()]
	}
	return func(_, src []byte) ([]byte, error) {
		sum(src)
		return src, nil
	}
}

func accumulate[T dense.Real](data []byte) {
	for values, i := dense.View[T](data), 1; i < len(values); i++ {
		values[i] += values[i-1]
	}
}

func (a *array) addShards(c extension) error {
	outer := a.levels[len(a.levels)-1].chunk
	errShape := errors.New("its shards are not whole numbers of chunks")
	if len(c.ChunkShape) != len(a.order) || len(outer) != len(a.order) || len(a.levels) > 4 {
		return errShape
	}
	l := level{chunk: make([]int, len(outer)), order: a.order, indexFirst: c.IndexLocation == "start"}
	for k, axis := range a.order {
		if l.chunk[axis] = c.ChunkShape[k]; l.chunk[axis] < 1 || outer[axis] < 1 || outer[axis]%l.chunk[axis] != 0 {
			return errShape
		}
	}
	if _, err := input.Product(outer...); err != nil {
		return err
	}
	for _, c := range c.IndexCodecs {
		if c.Name == "crc32c" {
			l.indexSteps = append(l.indexSteps, codec.CRC32C)
		} else if l.bigEndian = c.Endian == "big"; c.Name != "bytes" {
			return unknownCodec(c)
		}
	}
	a.levels = append(a.levels, l)
	return a.add(c.Codecs)
}

// A reader loads the chunks of an array.
type reader struct {
	*array
	store   *store
	folder  string
	indexes *lru.Cache[shardKey, []uint64]
}

// A shardKey is a file, a level, and the place in the file of a shard of that level.
type shardKey struct {
	file   string
	level  int
	offset int64
}

// grid returns an array's chunks.
func (m *metadata) grid(s *store, folder string, e element) (g chunks.Grid, err error) {
	r := &reader{store: s, folder: folder}
	if r.array, err = m.plan(e); err != nil {
		return g, err
	}
	entries := 1
	for k, l := range r.levels[1:] {
		entries = max(entries, chunks.Count(chunks.Cover(r.levels[k].chunk, l.chunk)))
	}
	r.indexes, _ = lru.New[shardKey, []uint64](max(min(1<<18/entries, 1<<12), 1)) // the size is positive
	g = chunks.Grid{
		Shape: m.Shape, Chunk: r.levels[len(r.levels)-1].chunk, Order: r.order, Load: r.load,
		Holds: func(n int64) bool { return s.holds(folder, n) }, Check: s.watch(path.Join(folder, m.file)),
	}
	if len(g.Chunk) != len(g.Shape) {
		return g, fmt.Errorf("it has %d axes, and its chunks have %d", len(g.Shape), len(g.Chunk))
	}
	g.Fill, err = e.fill(m.Fill)
	return g, err
}

func (r *reader) load(index []int, b *codec.Buffers) ([]byte, error) {
	chunk := r.levels[len(r.levels)-1].chunk
	corner, outer := make([]int, len(index)), make([]int, len(index))
	for axis, i := range index {
		corner[axis] = i * chunk[axis]
		outer[axis] = corner[axis] / r.levels[0].chunk[axis]
	}
	key := path.Join(r.folder, r.key(outer))
	stored, closer, err := r.store.open(key)
	if stored == nil || err != nil {
		return nil, err
	}
	defer closer.Close()
	for k := 1; k < len(r.levels) && stored != nil && err == nil; k++ {
		stored, err = r.within(key, stored, k, corner, b)
	}
	var data []byte
	if stored != nil && err == nil {
		data, err = b.Decode(stored, r.steps, int64(chunks.Count(chunk)*r.size()))
	}
	if err != nil {
		return nil, fmt.Errorf("its chunk %.200q: %w", key, err)
	} else if r.bigEndian {
		dense.Swap(data, min(r.size(), dense.Part(r.DType).Size()))
	}
	if data == nil || r.size() == r.Size() {
		return data, nil
	}
	wide, err := b.Spare(int64(2 * len(data)))
	for values, i := dense.View[float32](wide), 0; i < len(values); i++ {
		values[i] = dense.Half(binary.LittleEndian.Uint16(data[2*i:]))
	}
	return wide, err
}

// within returns the part of a shard that is the chunk of level k at a corner, or nil if that is missing.
func (r *reader) within(file string, shard *io.SectionReader, k int, corner []int, b *codec.Buffers) (*io.SectionReader, error) {
	outer, l := r.levels[k-1].chunk, r.levels[k]
	counts := chunks.Cover(outer, l.chunk)
	whole, start, _ := shard.Outer()
	index, ok := r.indexes.Get(shardKey{file, k, start})
	if !ok {
		size := int64(16 * chunks.Count(counts))
		stored := size + 4*int64(len(l.indexSteps))
		at := shard.Size() - stored
		if at < 0 {
			return nil, input.ErrCutOff
		} else if l.indexFirst {
			at = 0
		}
		data, err := b.Decode(io.NewSectionReader(shard, at, stored), l.indexSteps, size)
		if err != nil {
			return nil, err
		} else if l.bigEndian {
			dense.Swap(data, 8)
		}
		index = slices.Clone(dense.View[uint64](data))
		r.indexes.Add(shardKey{file, k, start}, index)
	}
	n := 0
	for _, axis := range l.order {
		n = n*counts[axis] + corner[axis]%outer[axis]/l.chunk[axis]
	}
	offset, size := index[2*n], index[2*n+1]
	if offset&size == math.MaxUint64 {
		return nil, nil
	} else if offset > uint64(shard.Size()) || size > uint64(shard.Size())-offset {
		return nil, input.ErrCutOff
	}
	return io.NewSectionReader(whole, start+int64(offset), int64(size)), nil
}
