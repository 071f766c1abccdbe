package zarr

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/gopherscope/gopherscope/internal/atomicfile"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/chunks"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Options have the fields of volume.ZarrOptions, which documents them.
type Options struct {
	Version        int
	Chunks, Shards []int
	Levels         int
	Codec          Codec
	Plain          bool
}

// A Codec is a way to compress chunks.
type Codec int

// The codecs.
const (
	Blosc Codec = iota
	Zstd
	Gzip
	Uncompressed
)

// A Writer writes an array's values in order. Nothing is replaced before [Writer.Commit].
type Writer struct {
	Warnings []string

	path   string
	folder *atomicfile.Folder
	first  *layer
	left   int64
	err    error // after which nothing more is written
}

// Create starts to write an array, whose geometry is filled in, with about so much memory or with any for 0.
// The caller defers [Writer.Close].
func Create(name string, h dense.Header, o Options, memory int) (_ *Writer, err error) {
	w := &Writer{path: name}
	if w.left, err = h.Size(); err != nil {
		return nil, dense.WriteFailure(name, err)
	}
	h.Geometry = h.AsITK()
	a := arrange(h)
	switch {
	case a == nil && !o.Plain && (h.Placed() || slices.ContainsFunc(h.Spacing, func(x float64) bool { return x != 1 })):
		w.Warnings = []string{"OME-Zarr needs 2 or 3 axes in space and at most 2 others, so it is a plain array, without its geometry"}
	case o.Plain:
		a = nil
	case a != nil && turned(h.Geometry):
		w.Warnings = []string{"OME-Zarr has no directions, so other programs will show it with its axes along z, y and x"}
	}
	if err := o.complete(h, a != nil, cmp.Or(memory, 1<<29)); err != nil {
		return nil, dense.WriteFailure(name, err)
	} else if w.folder, err = atomicfile.CreateFolder(name, checkOld); err != nil {
		return nil, err
	} else if err := w.describe(h, o, a, cmp.Or(memory, 1<<29)); err != nil {
		w.Close()
		return nil, dense.WriteFailure(name, err)
	}
	return w, nil
}

// complete checks the options and fills in their defaults.
func (o *Options) complete(h dense.Header, isImage bool, memory int) error {
	o.Version = cmp.Or(o.Version, 3)
	for _, shape := range [][]int{o.Chunks, o.Shards} {
		if shape != nil && (len(shape) != len(h.Shape) || slices.ContainsFunc(shape, func(n int) bool { return n < 1 })) {
			return fmt.Errorf("want a positive length for each axis of the shape %v, have chunks or shards of %v", h.Shape, shape)
		}
	}
	switch {
	case o.Version != 2 && o.Version != 3:
		return fmt.Errorf("want the Version 2 or 3, have %d", o.Version)
	case o.Codec < Blosc || o.Codec > Uncompressed:
		return fmt.Errorf("there is no Codec %d", o.Codec)
	case o.Levels < 0 || o.Levels > 32 || o.Levels > 1 && !isImage:
		return fmt.Errorf("want up to 32 Levels for an image and 1 for a plain array, have %d", o.Levels)
	case o.Shards != nil && (o.Version == 2 || o.Chunks == nil):
		return errors.New("shards need Version 3, and the shape of their Chunks")
	case o.Chunks == nil:
		o.Chunks = defaultChunk(h, memory)
	}
	for axis, n := range o.Shards {
		if n%o.Chunks[axis] != 0 {
			return fmt.Errorf("the shards of %v are not whole numbers of the chunks of %v", o.Shards, o.Chunks)
		}
	}
	if size, err := input.Product(append([]int{h.Type.Size()}, o.Chunks...)...); err != nil || size > 1<<30 {
		return fmt.Errorf("the chunks of %v are larger than 1 GiB", o.Chunks)
	}
	size, err := input.Product(append([]int{h.Type.Size()}, o.Shards...)...)
	return cmp.Or(err, input.Check(size))
}

// defaultChunk returns a box in space of a megabyte or two, so thin that a layer of them takes a part of the memory.
func defaultChunk(h dense.Header, memory int) []int {
	chunk, space := slices.Repeat([]int{1}, len(h.Shape)), h.SpaceAxes()
	room := max(min(2<<20, memory/32), 1<<12) / h.Type.Size()
	for k, axis := range slices.Backward(space) {
		side := 1 << int(math.Log2(float64(room))/float64(k+1))
		if k == len(space)-1 {
			side = min(side, memory/2/max(chunks.Count(h.Shape[axis+1:])*h.Type.Size(), 1))
		}
		chunk[axis] = max(min(side, h.Shape[axis]), 1)
		room /= chunk[axis]
	}
	return chunk
}

func levelKey(number int) string { return strconv.Itoa(number) }

// halved returns 2 for the axes that the next level halves, which are the finest of those in space, and 1 for the others.
func halved(h dense.Header, every, shape []int) []int {
	finest, steps := math.Inf(1), slices.Repeat([]int{1}, len(shape))
	long := slices.DeleteFunc(h.SpaceAxes(), func(axis int) bool { return shape[axis] == 1 })
	for _, axis := range long {
		finest = min(finest, h.Spacing[axis]*float64(every[axis]))
	}
	for _, axis := range long {
		if h.Spacing[axis]*float64(every[axis]) < 2*finest {
			steps[axis] = 2
		}
	}
	return steps
}

// describe writes all metadata, and makes a layer for each level.
func (w *Writer) describe(h dense.Header, o Options, a *arrangement, memory int) error {
	if a == nil {
		w.first = newLayer(w.folder, "", h, o, dense.InOrder(len(h.Shape)), memory)
		return w.first.describe(nil)
	}
	const smallEnough = 256
	every, names := slices.Repeat([]int{1}, len(h.Shape)), []string{}
	for _, axis := range a.axes {
		names = append(names, axis.Name)
	}
	var steps [][]int
	for next, level := &w.first, h; ; {
		l := newLayer(w.folder, levelKey(len(steps)), level, o, a.order, memory)
		*next, next, steps = l, &l.next, append(steps, slices.Clone(every))
		if err := l.describe(names); err != nil {
			return err
		} else if len(steps) == o.Levels || o.Levels == 0 && slices.Max(chunks.Pick(level.Shape, h.SpaceAxes())) <= smallEnough {
			break
		}
		l.steps = halved(h, every, level.Shape)
		level.Shape = chunks.Cover(level.Shape, l.steps)
		for axis, step := range l.steps {
			every[axis] *= step
		}
	}
	attributes := a.describe(h, steps, o.Version)
	if o.Version == 2 {
		return cmp.Or(writeJSON(w.folder, group2, object{"zarr_format": 2}), writeJSON(w.folder, attributes2, attributes))
	}
	return writeJSON(w.folder, metadata3, object{"zarr_format": 3, "node_type": "group", "attributes": attributes})
}

type object = map[string]any

func writeJSON(folder *atomicfile.Folder, key string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return folder.WriteFile(key, append(text, '\n'))
}

// Write appends values, which are whole elements.
func (w *Writer) Write(data []byte) (int, error) {
	if int64(len(data)) > w.left {
		return 0, dense.WriteFailure(w.path, errors.New("there is more data than its shape holds"))
	} else if w.err == nil {
		w.left, w.err = w.left-int64(len(data)), dense.WriteFailure(w.path, w.first.write(data))
	}
	return len(data), w.err
}

// Commit puts the finished store in place.
func (w *Writer) Commit() error {
	if w.err != nil || w.left > 0 {
		return cmp.Or(w.err, dense.WriteFailure(w.path, fmt.Errorf("%d bytes of its data are still missing", w.left)))
	}
	return w.folder.Commit()
}

// Close discards what has not been committed.
func (w *Writer) Close() error { return w.folder.Close() }

var chunkName = regexp.MustCompile(`^(c|(c\.)?\d+(\.\d+)*|\.DS_Store)$`)

// checkOld refuses to replace a folder that is more than one array or one image.
func checkOld(dir string) error {
	s := &store{FS: os.DirFS(dir), root: dir, file: input.Glance}
	var root metadata
	if root.file = s.describes(""); root.file == metadata3 {
		_ = s.readJSON(metadata3, &root) // a damaged store has no levels to spare
	} else {
		_ = s.readJSON(attributes2, &root.Attributes)
	}
	levels := resolutions(root.Attributes)
	isArray := root.file == array2 || root.Kind == "array"
	return fs.WalkDir(s, ".", func(name string, entry fs.DirEntry, err error) error {
		_, isLevel := levels[name]
		if err != nil || name == "." || isLevel || root.file != "" && IsMetadata(entry.Name()) || entry.Name() == ".DS_Store" ||
			chunkName.MatchString(entry.Name()) && (isArray || path.Dir(name) != ".") {
			return err
		}
		return fmt.Errorf("it holds %.200q, which is no part of one Zarr array or image and would be lost; move it, or choose another name", name)
	})
}
