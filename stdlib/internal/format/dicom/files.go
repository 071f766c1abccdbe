package dicom

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gopherscope/gopherscope/internal/numeric"
	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dicom/jpeg2000"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/input"
)

// A visitor gets the values of a frame, which are its own only until it returns.
type visitor func(f *frame, values []byte)

// byFile groups frames by their files.
func byFile(frames []*frame) (files [][]*frame) {
	number := map[*object]int{}
	for _, f := range frames {
		if _, seen := number[f.object]; !seen {
			number[f.object], files = len(files), append(files, nil)
		}
		files[number[f.object]] = append(files[number[f.object]], f)
	}
	return files
}

// decodeFrames visits the frames on all cores.
func (s *Series) decodeFrames(frames []*frame, visit visitor) error {
	files, together := byFile(frames), 1
	if frames[0].object.isJPEG2000() { // ffmpeg takes longer to start than to decode a slice
		const mostValues = 1 << 25
		together = max(1, min(numeric.CeilDiv(len(files), parallel.Workers()), mostValues/(s.values()*len(files[0]))))
	}
	batches := slices.Collect(slices.Chunk(files, together))
	errs := make([]error, len(batches))
	parallel.For(len(batches), 1, func(i, _ int) {
		errs[i] = s.decodeFiles(batches[i], numeric.CeilDiv(parallel.Workers(), len(batches)), visit)
	})
	return cmp.Or(errs...)
}

// decodeFiles reads some files, and visits the given frames of each. ffmpeg may use so many threads.
func (s *Series) decodeFiles(files [][]*frame, threads int, visit visitor) error {
	objects := make([]*object, len(files))
	for i, frames := range files {
		var err error
		if objects[i], err = frames[0].object.load(); err != nil {
			return input.Failure(frames[0].object.path, err)
		}
	}
	if err := expandJPEG2000(objects, threads); err != nil {
		return err
	}
	for i, o := range objects {
		if err := s.visitFrames(o, files[i], visit); err != nil {
			return input.Failure(o.path, err)
		}
	}
	return nil
}

// load reads a file again, with its pixels.
func (o *object) load() (*object, error) {
	stored, count, _ := o.grid()
	whole, err := parse(o.path, int64(count)*int64(stored.bytes()))
	if err != nil {
		return nil, err
	}
	if g, n, err := whole.grid(); err != nil || g != stored || n != count || whole.shown(g) != o.shown(g) {
		return nil, errors.New("it changed while it was being read")
	}
	return whole, input.Check(8 * int64(stored.values()))
}

// expandJPEG2000 sets the pictures of those objects that are in JPEG 2000.
func expandJPEG2000(objects []*object, threads int) error {
	var (
		pictures []*jpeg2000.Picture
		owners   []*object
	)
	for _, o := range objects {
		if !o.isJPEG2000() || o.native != nil {
			continue
		}
		g, count, _ := o.grid()
		packed, err := o.packed(count)
		o.pictures = make([]jpeg2000.Picture, len(packed))
		for i := 0; i < len(packed) && err == nil; i++ {
			o.pictures[i], err = jpeg2000.Parse(packed[i], g.rows, g.columns, g.samples)
			pictures, owners = append(pictures, &o.pictures[i]), append(owners, o)
		}
		if err != nil {
			return input.Failure(o.path, err)
		}
	}
	if culprit, err := jpeg2000.Decode(pictures, threads); err != nil {
		return input.Failure(owners[culprit].path, err)
	}
	return nil
}

func (s *Series) visitFrames(o *object, frames []*frame, visit visitor) error {
	stored, count, _ := o.grid()
	m, _ := frames[0].object.mosaic(stored)
	decode, err := o.decoder(stored, count)
	if err != nil {
		return err
	}
	present, err := o.presenter(stored)
	if err != nil {
		return err
	}
	var whole, tile []byte
	buffer, current := make([]byte, stored.bytes()), -1
	for _, f := range frames {
		if f.index != current {
			if err := decode(buffer, f.index); err != nil {
				return err
			}
			whole, current = present(buffer), f.index
		}
		if m.side == 1 {
			visit(f, whole)
			continue
		}
		tile = slices.Grow(tile[:0], s.bytes())[:s.bytes()]
		m.cut(tile, whole, stored.rows, f.tile, s.grid)
		visit(f, tile)
	}
	return nil
}
