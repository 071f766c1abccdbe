package tiff

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/picture"
)

// Open opens the only series of a file, not counting smaller pictures such as previews. Pages are decoded as they are read.
func Open(path string) (*dense.File, error) { return OpenSeries(path, "") }

// OpenSeries opens one of [Names], or for "" does as [Open].
func OpenSeries(path, name string) (*dense.File, error) {
	b := new(body)
	f, err := b.open(path, name)
	if err != nil || b.planes == nil {
		b.Close()
	}
	return f, err
}

// Names returns the names of a file's series, if it has several.
func Names(path string) (names []string, err error) {
	b := new(body)
	defer b.Close()
	if err := b.use(path); err != nil {
		return nil, err
	}
	list, err := split(path, b.pages)
	for i := 1; i <= len(list) && len(list) > 1; i++ {
		names = append(names, strconv.Itoa(i))
	}
	return names, err
}

// choose returns the series with a name, and for "" the only one whose planes are the largest.
func choose(list []*series, name string) (*series, error) {
	area := func(s *series) int { return s.first.height * s.first.width }
	if n, _ := strconv.Atoi(name); n >= 1 && n <= len(list) {
		return list[n-1], nil
	}
	best := slices.MaxFunc(list, func(a, b *series) int { return cmp.Compare(area(a), area(b)) })
	if name == "" && !slices.ContainsFunc(list, func(s *series) bool { return s != best && (2*area(s) > area(best) || s.count() > best.count()) }) {
		return best, nil
	}
	var words []string
	for i, s := range list[:min(len(list), 20)] {
		words = append(words, fmt.Sprintf("%d (%s)", i+1, dense.Join(s.shape, "x")))
	}
	return nil, fmt.Errorf("it holds %d series; name the series to read: %s", len(list), strings.Join(words, ", "))
}

func (b *body) open(path, name string) (*dense.File, error) {
	if err := b.use(path); err != nil {
		return nil, err
	}
	list, err := split(path, b.pages)
	if err != nil {
		return nil, err
	}
	s, err := choose(list, name)
	if err != nil {
		return nil, err
	}
	first, f := s.first, &dense.File{Format: "TIFF"}
	if f.Type, err = first.elementType(); err != nil {
		return nil, err
	}
	if first.format == 3 && first.bits == 16 {
		f.Stored = "float16"
	}
	b.t, b.plane = f.Type, first.plane
	if b.each, err = input.Product(first.depth, first.height, first.width, first.samples, f.Type.Size()); err != nil || b.each == 0 {
		return nil, cmp.Or(err, errDamaged)
	}
	order := s.restore()
	f.Shape, f.Geometry = s.shape, s.geometry()
	_, err = f.Size()
	if err = cmp.Or(err, first.err); err != nil {
		return nil, err
	}
	if len(list) > 1 && name == "" {
		f.Warnf("it has %d series, of which the others are smaller pictures such as previews, and are read by their numbers", len(list))
	}
	if err := b.hold(f, s, path); err != nil {
		return nil, err
	}
	if order != nil {
		f.Reorder(order)
	} else if s.letters == "YX" || s.letters == "YXS" {
		picture.Upright(f, first.int(orientation, 1))
	}
	return f, nil
}

// hold makes the planes of a series the file's body, having checked that they can be there.
func (b *body) hold(f *dense.File, s *series, path string) error {
	first, count := s.first, s.count()
	plain := first.int(compression, none) == none
	if count > len(s.planes) && len(s.planes) == 1 && plain && first.bits == 8*f.Type.Size() {
		// ImageJ, past 4 GiB, writes one directory and then all the planes.
		f.BigEndian = first.order == binary.BigEndian
		return f.SetExtents(path, dense.Extent{Path: path, Offset: int64(first.int(stripOffsets, 0)), Within: true})
	}
	b.stored = first.Size
	held, seen := 0, map[string]bool{path: true}
	for _, p := range s.planes {
		if p.path != path || p.page < len(b.pages) {
			held++
		}
		if !seen[p.path] {
			file, err := input.Open(p.path)
			if err != nil {
				return err
			}
			seen[p.path], f.Sources, b.stored = true, append(f.Sources, p.path), b.stored+file.Size
			file.Close()
		}
	}
	if count > held {
		return fmt.Errorf("%w: it holds %d of the %d pages in its description", input.ErrCutOff, held, count)
	}
	if size := b.each * int64(count) / int64(8*f.Type.Size()) * int64(first.bits); plain && first.int(tileWidth, 0) == 0 && size > b.stored {
		return fmt.Errorf("%w: its header asks for %s of data", input.ErrCutOff, input.Size(size))
	}
	b.planes, f.Body = s.planes, b
	return nil
}

// A body reads planes as one run of values. It keeps one file open, and the last plane that was read in part.
type body struct {
	planes       []place
	plane        plane
	t            gpu.DType
	each, stored int64
	path         string
	file         *input.File
	pages        []*page // of that file
	kept         place
	data         []byte
}

// use makes path the open file.
func (b *body) use(path string) (err error) {
	if path == b.path {
		return nil
	}
	b.Close()
	if b.file, err = input.Open(path); err != nil {
		return err
	}
	if b.pages, err = (&reader{File: b.file}).pages(); err == nil {
		b.path = path
	}
	return err
}

// Close closes the open file, if there is one.
func (b *body) Close() error {
	file := b.file
	if b.file, b.path = nil, ""; file == nil {
		return nil
	}
	return file.Close()
}

func (b *body) decode(dst []byte, p place) error {
	err := b.use(p.path)
	switch {
	case err != nil:
	case p.page < 0 || p.page >= len(b.pages):
		err = fmt.Errorf("%w: it has no page %d", input.ErrCutOff, p.page)
	case b.pages[p.page].plane != b.plane:
		err = fmt.Errorf("its page %d differs in size or type from the others of the series", p.page)
	default:
		err = b.pages[p.page].decode(dst, b.t)
	}
	return input.Failure(p.path, err)
}

// CheckExpansion refuses pages that look like a compression bomb.
func (b *body) CheckExpansion() error {
	return input.CheckExpansion(b.each*int64(len(b.planes)), b.stored)
}

func (b *body) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		i, within := (offset+int64(n))/b.each, (offset+int64(n))%b.each
		if i >= int64(len(b.planes)) {
			return n, io.EOF
		}
		switch page := b.planes[i]; {
		case within == 0 && int64(len(p)-n) >= b.each:
			err = b.decode(p[n:][:b.each], page)
			n += int(b.each)
		case page == b.kept:
			n += copy(p[n:], b.data[within:])
		case b.data == nil:
			b.data, err = input.Alloc(b.each)
		default:
			b.kept = place{}
			if err = b.decode(b.data, page); err == nil {
				b.kept = page
			}
		}
		if err != nil {
			return 0, err
		}
	}
	return n, nil
}
