package tiff

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/gopherscope/gopherscope/gpu"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// Open opens the first series of a file. Pages are decoded as they are read.
func Open(path string) (*dense.File, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := open(path, &reader{File: file})
	if err != nil {
		file.Close()
	}
	return f, err
}

func open(path string, r *reader) (*dense.File, error) {
	all, err := r.pages()
	if err != nil {
		return nil, err
	}
	isThumbnail := func(p *page) bool { return p.int(subfileType, 0)&1 != 0 }
	if slices.ContainsFunc(all, func(p *page) bool { return !isThumbnail(p) }) {
		all = slices.DeleteFunc(all, isThumbnail)
	}
	first := all[0]
	pages := slices.DeleteFunc(slices.Clone(all), func(p *page) bool { return p.plane != first.plane })
	f := &dense.File{Format: "TIFF"}
	if f.Type, err = first.elementType(); err != nil {
		return nil, err
	}
	if first.format == 3 && first.bits == 16 {
		f.Stored = "float16"
	}
	each, err := input.Product(first.depth, first.height, first.width, first.samples, f.Type.Size())
	if err != nil || each == 0 {
		return nil, cmp.Or(err, errDamaged)
	}

	s := describe(first, len(pages))
	f.Shape, f.Geometry = s.shape, s.geometry(first)
	size, err := f.Size()
	if err = cmp.Or(err, r.err); err != nil {
		return nil, err
	}
	count := int(size / each)
	if count > len(pages) && len(pages) == 1 && first.int(compression, none) == none && first.bits == 8*f.Type.Size() {
		// ImageJ, past 4 GiB, writes one directory and then all the planes.
		f.BigEndian = r.order == binary.BigEndian
		err := f.SetExtents(path, dense.Extent{Path: path, Offset: int64(first.int(stripOffsets, 0))})
		return f, cmp.Or(err, r.Close())
	} else if count > len(pages) {
		return nil, fmt.Errorf("%w: it holds %d of the %d pages in its description", input.ErrCutOff, len(pages), count)
	}
	if count < len(all) {
		f.Warnf("only the first series is read, which is %d of the %d pages", count, len(all))
	}
	if stored := size / int64(8*f.Type.Size()) * int64(first.bits); first.int(compression, none) == none && first.int(tileWidth, 0) == 0 && stored > r.Size {
		return nil, fmt.Errorf("%w: its header asks for %s of data", input.ErrCutOff, input.Size(stored))
	}
	if s.order != nil {
		stored := pages
		pages = make([]*page, count)
		for i, k := range s.order {
			pages[i] = stored[k]
		}
	}
	f.Body = &body{reader: r, pages: pages[:count], t: f.Type, each: each}
	return f, nil
}

// A body reads pages as one run of values. It keeps the last page that was read in part.
type body struct {
	*reader
	pages []*page
	t     gpu.DType
	each  int64
	kept  *page
	data  []byte
}

// CheckExpansion refuses pages that look like a compression bomb.
func (b *body) CheckExpansion() error {
	return input.CheckExpansion(b.each*int64(len(b.pages)), b.Size)
}

func (b *body) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		i, within := (offset+int64(n))/b.each, (offset+int64(n))%b.each
		if i >= int64(len(b.pages)) {
			return n, io.EOF
		}
		switch page := b.pages[i]; {
		case within == 0 && int64(len(p)-n) >= b.each:
			err = page.decode(p[n:][:b.each], b.t)
			n += int(b.each)
		case page == b.kept:
			n += copy(p[n:], b.data[within:])
		case b.data == nil:
			b.data, err = input.Alloc(b.each)
		default:
			b.kept = nil
			if err = page.decode(b.data, b.t); err == nil {
				b.kept = page
			}
		}
		if err != nil {
			return 0, err
		}
	}
	return n, nil
}
