package dicom

import (
	"slices"

	"github.com/gopherscope/gopherscope/internal/parallel"
	"github.com/gopherscope/gopherscope/stdlib/internal/format/dense"
)

// segmentsClash reports whether the frames of a segmentation cannot be one volume of labels: two segments share a
// voxel, or the values are fractions.
func (s *Series) segmentsClash(frames []*frame) bool {
	if !slices.ContainsFunc(frames, func(f *frame) bool { return f.segment != frames[0].segment }) {
		return false
	} else if frames[0].object.isFractional() {
		return true
	}
	places := s.places(frames)
	if places == nil {
		return true
	} else if len(places) == len(frames) {
		return false
	}
	_, clash, _ := s.paint(places) // reading the series reports any error
	return clash
}

// paint returns a plane for each place, in which each voxel of a segment holds that segment's number.
func (s *Series) paint(places [][]*frame) (data []byte, clash bool, err error) {
	if data, err = s.alloc(len(places)); err != nil {
		return nil, false, err
	}
	plane := map[*frame]int{}
	for k, place := range places {
		for _, f := range place {
			plane[f] = k
		}
	}
	labels, mask := make([]int32, s.values()), make([]int32, s.values())
	for _, file := range byFile(slices.Concat(places...)) {
		err := s.decodeFiles([][]*frame{file}, parallel.Workers(), func(f *frame, values []byte) {
			dst := data[plane[f]*s.bytes():][:s.bytes()]
			dense.Convert(labels, dst, s.t)
			dense.Convert(mask, values, s.t)
			for i, inside := range mask {
				if inside != 0 {
					clash, labels[i] = clash || labels[i] != 0 && labels[i] != int32(f.segment), int32(f.segment)
				}
			}
			dense.Store(dst, s.t, labels)
		})
		if err != nil {
			return nil, false, err
		}
	}
	return data, clash, nil
}
