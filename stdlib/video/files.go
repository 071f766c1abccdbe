package video

import (
	"errors"
	"slices"

	"github.com/gopherscope/gopherscope/stdlib/internal/format"
)

// OpenPictures returns the clip whose frames are the given picture files, in that order. It decodes only the first.
func OpenPictures(paths []string) (*Clip, error) {
	if len(paths) == 0 {
		return nil, errors.New("video: OpenPictures was given no files")
	}
	c, err := format.OpenPictures(slices.Clone(paths))
	if err != nil {
		return nil, err
	}
	return clipOf(c), nil
}
